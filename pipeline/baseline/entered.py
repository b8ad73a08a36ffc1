"""Tells text that the agent typed from the site's, by the actions or by the screens alone."""

from collections.abc import Sequence
from itertools import pairwise

from rapidfuzz.distance import Indel

from pipeline.baseline.phrases import spelling
from pipeline.baseline.places import places
from pipeline.baseline.tolerance import Tolerance
from pipeline.baseline.views import View

# A field shows what was typed this closely, allowing for a caret and a slip of the OCR.
AS_TYPED = 0.8
# Typing adds a line, or two if it wraps or a counter follows. A click on a live page brings more.
TYPED_LINES = 2


def by_the_agent(tolerance: Tolerance, visit: Sequence[View], texts: Sequence[str]) -> bool:
    """Whether all that is wrong with a screen was typed on this visit. `texts` are what actions typed."""
    before, after = tolerance.survey.before, tolerance.survey.after
    side, views = (after, visit) if after.suspects else (before, tolerance.evidence.partner_stay.views)
    return bool(side.suspects) and all(_typed(side.view, at, views, texts) for at in side.suspects)


def _typed(view: View, at: int, visit: Sequence[View], texts: Sequence[str]) -> bool:
    line = view.lines[at]
    for earlier, screen in reversed(list(pairwise(visit[: visit.index(view) + 1]))):
        where = places(view, earlier)
        if at not in where.same and where.instead(at) is not None:
            if texts:
                return any(_shows(spelling(line.words), spelling(text)) for text in texts)
            step = places(screen, earlier)
            came = [it for it in screen.texts if it not in step.same and step.instead(it) is not None]
            return line.type in ("input", "select") or len(came) <= TYPED_LINES
    return False


def _shows(line: str, text: str) -> bool:
    return line in text or Indel.normalized_similarity(line, text) >= AS_TYPED
