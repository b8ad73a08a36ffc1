"""Rows for what the baselines show to be wrong, where two screens alone leave room for doubt."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pipeline.baseline.evidence import Evidence
from pipeline.baseline.places import NUDGE, places
from pipeline.baseline.survey import Side, Survey
from pipeline.baseline.views import View
from pipeline.media import Shot
from pipeline.screens.engine import Engine
from pipeline.screens.model import Change
from pipeline.screens.pixels.geometry import JITTER, grown, shifted, touches
from pipeline.settings import IgnoreRule

if TYPE_CHECKING:
    from pipeline.screens.page import Page

# A line that correlates this well with something near its place is still there, however it was read.
STILL_THERE = 0.7
# A detail of a picture can read as fewer.
MIN_LETTERS = 4


@dataclass(frozen=True)
class Leftovers:
    shot: Callable[[View], Shot]
    engine: Engine
    rules: Sequence[IgnoreRule]

    def errors(self, view: View, lines: set[int]) -> list[Change]:
        """A new error counts on a page that has no partner too, and where a scroll has brought it in."""
        if not lines:
            return []
        from pipeline.screens.verdict.rows import error_row

        page, boxes = self._page(view), {view.lines[at].box for at in lines}
        return [error_row(page, text, self.rules) for text in page.texts if text.box in boxes]

    def unnamed(self, evidence: Evidence, survey: Survey, rows: Sequence[Change]) -> Iterator[Change]:
        """Lines that came or went against every baseline, and that none of `rows` tells of."""
        for side, other in ((survey.before, survey.after), (survey.after, survey.before)):
            gone = side is survey.before
            told = [it.box if it.change == "removed" or not gone else it.before_box or it.box for it in rows]
            for at in sorted(side.suspects - side.out_of_view):
                line = side.view.lines[at]
                if not any(touches(line.box, box) for box in told) and self._absent(
                    evidence, side, at, other.view
                ):
                    yield from self._row(survey, at, gone)

    def _absent(self, evidence: Evidence, side: Side, at: int, other: View) -> bool:
        line, where = side.view.lines[at], places(side.view, other)
        offsets = where.offsets(line.box)
        values = {value.words for value in evidence.values(side.view, at) if value.era == evidence.era}
        agreed = values == {line.words} if side.view is evidence.partner else line.words not in values
        if line.hidden or len(evidence.stays) < 2 or not agreed or where.instead(at) is None:
            return False
        if len(line.words) < MIN_LETTERS or not all(where.visible(line.box, by) for by in offsets):
            return False
        import cv2

        from pipeline.screens.pixels.screen import cut

        here, there = self._page(side.view).screen, self._page(other).screen
        for place in (shifted(line.box, by) for by in offsets):
            around = cut(there.grey, grown(place, NUDGE, 2 * JITTER))
            fits = cv2.matchTemplate(around, cut(here.grey, line.box), cv2.TM_CCOEFF_NORMED)
            if there.unknown(grown(place, JITTER)) or abs(fits).max() >= STILL_THERE:
                return False
        return True

    def _row(self, survey: Survey, at: int, gone: bool) -> list[Change]:
        from pipeline.screens.explain.edits import Edit
        from pipeline.screens.noise.ignore import Rules
        from pipeline.screens.verdict.rows import Rows

        before, after = self._page(survey.before.view), self._page(survey.after.view)
        page, view = (before, survey.before.view) if gone else (after, survey.after.view)
        texts = [text for text in page.texts if text.box == view.lines[at].box]
        rows = Rows(before, after, Rules(self.rules, after.screen.scale))
        return [rows.of_edit(Edit(text, None) if gone else Edit(None, text)) for text in texts]

    def _page(self, view: View) -> "Page":
        return self.engine.page(self.shot(view), live=True)
