"""Tells text that the agent typed from the site's, by the actions or by the screens alone."""

from collections.abc import Sequence
from itertools import pairwise

from rapidfuzz.fuzz import partial_ratio

from pipeline.baseline.phrases import spelling
from pipeline.baseline.places import places
from pipeline.baseline.tolerance import Tolerance
from pipeline.baseline.views import View
from pipeline.screens.model import Change
from pipeline.screens.pixels.geometry import touches

# A field shows what was typed this closely, allowing for a caret and a slip of the OCR.
AS_TYPED = 0.8
# Typing adds a line, or two if it wraps or a counter follows. A click on a live page brings more.
TYPED_LINES = 2
_FIELDS = ("input", "select")


def by_the_agent(
    tolerance: Tolerance, changes: Sequence[Change], visit: Sequence[View], texts: Sequence[str] | None
) -> bool:
    """Whether all the words that count were typed on this visit. `texts` are what actions typed, if any."""
    before, after = tolerance.survey.before, tolerance.survey.after
    counted = [it for it in changes if it.drift == "moderate" and it.change != "visual"]
    sides = (
        (after, visit, [it.box for it in counted if it.change != "removed"]),
        (before, tolerance.evidence.partner_stay.views, [it.before_box or it.box for it in counted]),
    )
    for side, views, boxes in sides:
        if lines := [at for at in side.suspects if any(touches(side.view.lines[at].box, it) for it in boxes)]:
            # With no action to go by, a line that is missing was typed only if it stood in a field.
            fields = (
                texts is not None or side is after or all(side.view.lines[at].type in _FIELDS for at in lines)
            )
            return bool(fields) and all(_typed(side.view, at, views, texts) for at in lines)
    return False


def _typed(view: View, at: int, visit: Sequence[View], texts: Sequence[str] | None) -> bool:
    line = view.lines[at]
    for earlier, screen in reversed(list(pairwise(visit[: visit.index(view) + 1]))):
        where = places(view, earlier)
        if not where.holds(at) and where.instead(at) is not None:
            if texts is not None:
                return any(_shows(spelling(line.words), spelling(text)) for text in texts)
            step = places(screen, earlier)
            came = [it for it in screen.texts if it not in step.same and step.instead(it) is not None]
            return line.type in _FIELDS or len(came) <= TYPED_LINES
    return False


def _shows(line: str, text: str) -> bool:
    """A field may show a part of its text, and a label close by may be read with it."""
    return partial_ratio(line, text) >= 100 * AS_TYPED
