"""Reads the later screen whole, to list what did not change beside what did."""

import imagehash
from msgspec.structs import replace
from PIL import Image

from pipeline.screens.model import Element, Inspection, ScreenDiff
from pipeline.screens.pair import Pair
from pipeline.screens.pixels.geometry import covered
from pipeline.screens.pixels.screen import Screen


def inspect(pair: Pair, diff: ScreenDiff, notes: dict[str, object]) -> Inspection:
    elements = tuple(pair.after.element(text) for text in pair.after.texts if text.legible)
    unchanged = () if diff.finding_kind in ("navigation", "blank") else _unchanged(elements, diff)
    if diff.context_similarity is None:
        kinds = [change.change for change in diff.changes]
        matched = len(unchanged) + kinds.count("changed") + kinds.count("moved")
        only_before = kinds.count("removed") + kinds.count("scrolled_out")
        most = max(matched + only_before, len(elements))
        diff = replace(diff, context_similarity=round(matched / most, 3) if most else 1.0)
    return Inspection(
        diff=diff,
        before_phash=_phash(pair.before.screen),
        after_phash=_phash(pair.after.screen),
        elements=elements,
        unchanged=unchanged,
        debug=notes,
    )


def _unchanged(elements: tuple[Element, ...], diff: ScreenDiff) -> tuple[Element, ...]:
    told = [c.box for c in diff.changes if c.change in ("appeared", "changed", "moved", "scrolled_in")]
    return tuple(element for element in elements if not any(covered(element.box, box) > 0.5 for box in told))


def _phash(screen: Screen) -> str:
    return str(imagehash.phash(Image.fromarray(screen.rgb)))
