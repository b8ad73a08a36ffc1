"""Which errors are usual, and so no finding."""

from collections.abc import Sequence
from functools import lru_cache

from pipeline.expectations.run import Run
from pipeline.pages.match import misread
from pipeline.pages.model import Line, Page
from pipeline.pages.trouble import trouble_in
from pipeline.pages.values import parse_values, template
from pipeline.screens.read.trouble import FAILURE, OBJECTION

# A red banner with no known word of failure is an error if it has this many words. Fewer are a button.
SENTENCE = 4
# Ink whose channels differ by more than this is coloured.
RED_INK = 60

# Most lines stand on every screen of a page.
_trouble_in = lru_cache(2**14)(trouble_in)


def usual_errors(runs: Sequence[Run]) -> tuple[str, ...]:
    pages = {page.digest: page for run in runs for page in run.pages}.values()
    return tuple(
        sorted({line.text for page in pages for line in page.lines if line.type == "error" or _says_so(line)})
    )


def is_new_error(line: Line, page: Page, usual: Sequence[str], *, known: bool, new_look: bool) -> bool:
    """On a `known` page, words alone will do, or a `new_look`. A usual error with another code is new."""
    if not (_looks_so(line, page, known=known, new_look=new_look) or (known and _says_so(line))):
        return False
    alike = [
        text for text in usual if misread(template(text), line.template) or line.template in template(text)
    ]
    codes = {_codes(text) for text in alike}
    return not alike or (
        len(codes) == 1 and template(alike[0]) == line.template and _codes(line.text) not in codes
    )


def _says_so(line: Line) -> bool:
    return _trouble_in(line.text) in ("error", "refusal", "not_found")


def _looks_so(line: Line, page: Page, *, known: bool, new_look: bool) -> bool:
    """An agent's boxes colour whatever they enclose, and shops use red for offers, so words must help."""
    if line.type != "error" or page.marked or line.doubtful:
        return line.type == "error" and _says_so(line)
    worded = FAILURE.search(line.text) or (known and OBJECTION.search(line.text))
    # Dark letters on a tint are what an agent's box leaves. An alert has red ones, or light ones on red.
    alert = max(line.ink) - min(line.ink) > RED_INK or min(line.ink) > min(line.ground) + RED_INK
    return bool(worded) or (new_look and alert and (not line.legible or len(line.text.split()) >= SENTENCE))


def _codes(text: str) -> tuple[str, ...]:
    return tuple(value.canonical for value in parse_values(text) if value.kind == "number")
