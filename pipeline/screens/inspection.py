"""Reads both screens whole, to list what did not change beside what did."""

import imagehash
from msgspec.structs import replace
from PIL import Image

from pipeline.screens.model import Element, Inspection, ScreenDiff
from pipeline.screens.pixels.geometry import covered
from pipeline.screens.pixels.pieces import layout_of
from pipeline.screens.pixels.screen import Screen
from pipeline.screens.read.reader import Reader
from pipeline.screens.stages import Comparison


def inspect(comparison: Comparison) -> Inspection:
    diff = comparison.run()
    elements = _elements(Reader(layout_of(comparison.after), comparison.ocr))
    unchanged = () if diff.fingerprint else _unchanged(elements, diff)
    if diff.context_similarity is None:
        kinds = [change.change for change in diff.changes]
        matched = len(unchanged) + kinds.count("changed") + kinds.count("moved")
        only_before = kinds.count("removed") + kinds.count("scrolled_out")
        most = max(matched + only_before, len(elements))
        diff = replace(diff, context_similarity=round(matched / most, 3) if most else 1.0)
    return Inspection(
        diff=diff,
        before_phash=_phash(comparison.before),
        after_phash=_phash(comparison.after),
        elements=elements,
        unchanged=unchanged,
        debug=comparison.notes,
    )


def _elements(reader: Reader) -> tuple[Element, ...]:
    return tuple(reader.element(text) for text in reader.texts(reader.layout.pieces))


def _unchanged(elements: tuple[Element, ...], diff: ScreenDiff) -> tuple[Element, ...]:
    told = [c.box for c in diff.changes if c.change in ("appeared", "changed", "moved", "scrolled_in")]
    return tuple(element for element in elements if not any(covered(element.box, box) > 0.5 for box in told))


def _phash(screen: Screen) -> str:
    return str(imagehash.phash(Image.fromarray(screen.rgb)))
