"""Sorts the rows of a masked comparison: what variation pushed about, what it explains, and what counts."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pipeline.baseline.evidence import Evidence
from pipeline.baseline.lists import ENTRY_GAP
from pipeline.baseline.places import places
from pipeline.baseline.survey import Side, Survey
from pipeline.baseline.template import Variation
from pipeline.baseline.views import View
from pipeline.media import Shot
from pipeline.screens.model import MOVEMENTS, Box, Change
from pipeline.screens.pixels.geometry import covered, grown, merged, shifted, touches, union

# A frame or a pill hugs its text this closely, and grows and shrinks with it.
FRAME = 16
# A row over this share of the screen says that the whole page is laid out anew, which no list explains.
WHOLE = 0.8
# The grey behind a line is measured to within this.
SAME_FILL = 3


@dataclass(frozen=True)
class Excuses:
    evidence: Evidence
    survey: Survey
    later: Sequence[View]
    shot: Callable[[View], Shot]

    def only_pushed(self, change: Change) -> bool:
        """What varies pushes the rest about, and a list's likeness to itself can hide a scroll."""
        before, after = self.survey.before, self.survey.after
        if change.change in MOVEMENTS:
            return bool(before.varied or after.varied)
        side, other = (before, after) if change.change == "removed" else (after, before)
        where = places(side.view, other.view)
        in_a_list = where.at_an_end(change.box) and any(touches(change.box, it) for it in self._lists)
        if (
            change.box.height < ENTRY_GAP
            and (in_a_list or where.cut(change.box))
            and change.drift != "severe"
        ):
            return True
        if change.change == "visual":
            return False
        words = [at for at in side.view.lines_at(change.box) if side.view.lines[at].words]
        listed = bool(self.evidence.comers) and change.change != "changed"
        gone = all(at in side.out_of_view or (listed and where.holds(at)) for at in words)
        return bool(words) and gone and change.drift != "severe"

    def variation(self, change: Change) -> Variation | None:
        before, after = self.survey.before, self.survey.after
        gone = change.change == "removed"
        sides = [(before, change.box if gone else change.before_box), (after, None if gone else change.box)]
        lines = [(side, at) for side, box in sides if box for at in side.view.lines_at(box)]
        if (
            change.change == "changed"
            and _without_borders(change.before_text) == _without_borders(change.after_text)
            and change.before_value == change.after_value
        ):
            return "look"
        if change.change != "visual":
            if any(at in side.suspects for side, at in lines):
                return None
            if kinds := [side.varied[at] for side, at in lines if at in side.varied]:
                return kinds[0]
        whole = (
            change.aspect == "layout" and change.box.area > WHOLE * after.view.size[0] * after.view.size[1]
        )
        if whole or any(side is after and at in self.evidence.creeping for side, at in lines):
            return None
        box = (
            shifted(change.box, places(before.view, after.view).offsets(change.box)[0])
            if gone
            else change.box
        )
        named = [(side, at) for side, at in lines if side.view.lines[at].words and at not in side.varied]
        if change.drift != "severe" and (kind := self._goes_with(change, box, named)):
            return kind
        from pipeline.baseline.looks import Looks

        restyled = change.aspect in ("colour", "style") and change.after_text
        if restyled and Looks(self.evidence, self.later, self.shot).only_moved(box):
            return "look"
        # The field that was filled last still has the focus, and which that is depends on the order.
        first = places(after.view, self.evidence.partner_stay.views[0])
        filled = [
            at for side, at in lines if side is after and after.view.lines[at].words and not first.holds(at)
        ]
        evidence = self.evidence
        if filled and change.change == "visual" and change.aspect != "state":
            if all(map(self._tinted_by_focus, filled)):
                return "passing"
            evidence = replace(evidence, final=False)
        return Looks(evidence, self.later, self.shot).variation(box)

    def _tinted_by_focus(self, at: int) -> bool:
        """Whether a field's fill is not the partner's, and is one that fields here take in turn."""
        view, partner = self.evidence.view, self.evidence.partner
        screens, shade = self.evidence.partner_stay.views, view.lines[at].shade
        own = [partner.lines[it].shade for it in places(view, partner).instead(at) or ()]
        fills = [
            it.lines[line].shade
            for it in screens[1:]
            for line in it.texts
            if not places(it, screens[0]).holds(line)
        ]
        return (
            bool(own)
            and abs(own[0] - shade) > SAME_FILL
            and any(abs(it - shade) <= SAME_FILL for it in fills)
        )

    def _goes_with(self, change: Change, box: Box, named: Sequence[tuple[Side, int]]) -> Variation | None:
        """The stripes and rules of a list, what it pushes down, and the frame of a line that varies."""
        if named and (change.before_text or change.after_text):
            entries = all(side.view.evenly_set(at) for side, at in named)
            reordered = change.aspect in (None, "layout") and not any(
                self.evidence.fixture(it.view, at) for it, at in named
            )
            return (
                "list"
                if entries and (reordered or any(covered(box, it) > 0.5 for it in self._lists))
                else None
            )
        if any(touches(box, zone._replace(y1=self.evidence.view.size[1])) for zone in self._lists):
            return "list"
        for side in (self.survey.after, self.survey.before) if change.aspect != "colour" else ():
            for at, kind in side.varied.items():
                if covered(box, grown(side.view.lines[at].box, 3 * FRAME, FRAME)) > 0.8:
                    return kind
        return None

    @cached_property
    def _lists(self) -> list[Box]:
        """Entries that follow one another, with all their columns."""
        sides = (self.survey.before, self.survey.after)
        boxes = [
            side.view.lines[at].box for side in sides for at, kind in side.varied.items() if kind == "list"
        ]
        bands = merged((box._replace(x0=0, x1=1) for box in boxes), 2 * ENTRY_GAP)
        return [
            grown(union(it for it in boxes if band.y0 <= it.y0 < band.y1), ENTRY_GAP, FRAME) for band in bands
        ]


def _without_borders(words: str | None) -> object:
    """The edge of a field beside its label is read now as a bar, now as a space."""
    return re.sub(r"[|\[\] ]", "", words) if words else object()
