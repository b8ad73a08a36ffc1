"""Compares a screen with its partner, leaving out what varies and keeping a row for it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from pipeline.baseline.evidence import Evidence
from pipeline.baseline.lists import ENTRY_GAP
from pipeline.baseline.places import places
from pipeline.baseline.shading import varied_rows
from pipeline.baseline.survey import Side, Survey, survey
from pipeline.baseline.template import Value, Variation, fit
from pipeline.baseline.views import View, overlapping
from pipeline.media import Shot
from pipeline.screens.engine import Engine
from pipeline.screens.model import MOVEMENTS, VARIES, Box, Change, ScreenDiff, Stance
from pipeline.screens.pixels.geometry import JITTER, covered, grown, shifted, touches, union
from pipeline.settings import IgnoreRule

# A frame or a pill hugs its text this closely, and grows and shrinks with it.
FRAME = 16
# A dialog dims a page, and a spinner pales it, by this many grey levels behind this share of its lines.
VEIL, VEILED_SHARE = 24, 0.6

# A row over this share of the screen says that the whole page is laid out anew, which no list explains.
WHOLE = 0.8
_PRICE = re.compile("[$€£¥₹₩₽]")


@dataclass(frozen=True, eq=False)
class Tolerance:
    """For one screen of the candidate. `earlier` and `later` are the others of the same visit."""

    evidence: Evidence
    earlier: Sequence[View]
    later: Sequence[View]
    new_errors: set[int]
    shot: Callable[[View], Shot]
    engine: Engine

    @cached_property
    def survey(self) -> Survey:
        return survey(self.evidence, self.earlier, self.later, self.new_errors)

    def compare(self, rules: Sequence[IgnoreRule], *, same_page: bool = True) -> ScreenDiff:
        before, after = self.survey.before, self.survey.after
        stance = Stance(
            live=True, same_page=same_page, masks_before=_masks(before), masks_after=_masks(after)
        )
        diff = self.engine.compare(self.shot(before.view), self.shot(after.view), rules, stance)
        if diff.level == "severe":
            return diff
        varied = varied_rows(self.survey)
        kept = [self._judged(it) for it in diff.changes if not self._only_moved(it, bool(varied))]
        told = [it.box for it in kept if it.drift == "severe" or it.ignored_by not in (None, VARIES)]
        errors = [
            it
            for it in error_rows(self.shot(after.view), after.view, self.new_errors, rules, self.engine)
            if not any(touches(it.box, b) for b in told)
        ]
        diff = replace(diff, changes=(*errors, *kept, *varied))
        if any(it.variation == "passing" for it in diff.changes):
            return replace(diff, level="minor", cause="a passing state", fingerprint=None, finding_kind=None)
        if varied and diff.level == "minor" and diff.finding_kind != "resized":
            return replace(diff, level="none", fingerprint=None, finding_kind=None)
        return diff

    @cached_property
    def veiled(self) -> bool:
        """Whether a dialog or a spinner lies over the page, and has gone by the end of the visit."""
        view, partner = self.evidence.view, self.evidence.partner
        return bool(self.later) and _reshaded(view, partner) and _reshaded(view, self.later[-1])

    @cached_property
    def plain(self) -> bool:
        """Whether at most one line differs, reworded or repriced. That needs no more evidence."""
        before, after = self.survey.before, self.survey.after
        if len(before.suspects) != 1 or len(after.suspects) != 1:
            return not before.suspects and not after.suspects
        (old,), (new,) = before.suspects, after.suspects
        counts = before.view.shapes[old] == after.view.shapes[new] and not _PRICE.search(
            after.view.shapes[new]
        )
        return places(before.view, after.view).instead(old) == [new] and not counts

    def _only_moved(self, change: Change, varied: bool) -> bool:
        """What varies pushes the rest about, and a list's likeness to itself can hide a scroll."""
        before, after = self.survey.before, self.survey.after
        if change.change in MOVEMENTS or change.drift == "severe":
            return varied and change.drift != "severe"
        side, other = (before, after) if change.change == "removed" else (after, before)
        where, lines = places(side.view, other.view), _lines_at(side.view, change.box)
        if change.change == "visual":
            at_an_edge = not side.view.shows(change.box) and change.box.height < ENTRY_GAP
            return at_an_edge and where.offsets(change.box)[0].dy != 0
        words = [at for at in lines if side.view.lines[at].words]
        listed = bool(self.evidence.comers) and change.change != "changed"
        return bool(words) and all(at in side.out_of_view or (listed and where.holds(at)) for at in words)

    def _judged(self, change: Change) -> Change:
        kind = None if change.drift in ("none", "minor") else self._variation(change)
        return replace(change, ignored_by=VARIES, variation=kind) if kind else change

    def _variation(self, change: Change) -> Variation | None:
        before, after = self.survey.before, self.survey.after
        gone = change.change == "removed"
        sides = [(before, change.box if gone else change.before_box), (after, None if gone else change.box)]
        lines = [(side, at) for side, box in sides if box for at in _lines_at(side.view, box)]
        if change.change != "visual":
            if any(at in side.suspects for side, at in lines):
                return None
            if kinds := [side.varied[at] for side, at in lines if at in side.varied]:
                return kinds[0]
        if change.aspect == "layout" and change.box.area > WHOLE * after.view.size[0] * after.view.size[1]:
            return None
        box = (
            shifted(change.box, places(before.view, after.view).offsets(change.box)[0])
            if gone
            else change.box
        )
        if any(side is after and at in self.evidence.creeping for side, at in lines):
            return None
        named = any(side.view.lines[at].words and at not in side.varied for side, at in lines)
        for zone in self._lists:
            inside = covered(box, grown(zone, ENTRY_GAP, FRAME)) > 0.5 and change.drift != "severe"
            if inside or (
                not named and touches(box, grown(zone, ENTRY_GAP, FRAME)._replace(y1=after.view.size[1]))
            ):
                return "list"
        for side in (after, before):
            for at, kind in side.varied.items():
                if (
                    not named
                    and change.aspect != "colour"
                    and covered(box, grown(side.view.lines[at].box, 3 * FRAME, FRAME)) > 0.8
                ):
                    return kind
        from pipeline.baseline.looks import Looks

        return Looks(self.evidence, self.later, self.shot).variation(box)

    @cached_property
    def _lists(self) -> list[Box]:
        sides = (self.survey.before, self.survey.after)
        boxes = [
            side.view.lines[at].box for side in sides for at, kind in side.varied.items() if kind == "list"
        ]
        return [union(boxes)] if boxes else []


def without_evidence(diff: ScreenDiff) -> ScreenDiff:
    """Tolerates the times, dates and ids of two screens that have no other runs behind them."""
    changes = tuple(
        replace(it, ignored_by=VARIES, variation=kind) if (kind := _by_its_words(it)) else it
        for it in diff.changes
    )
    return replace(diff, changes=changes)


def _by_its_words(change: Change) -> Variation | None:
    old, new = change.before_value or change.before_text, change.after_value or change.after_text
    return (
        fit([Value(0, old)], new)
        if change.change == "changed" and old and new and not change.ignored_by
        else None
    )


def error_rows(
    shot: Shot, view: View, errors: set[int], rules: Sequence[IgnoreRule], engine: Engine
) -> tuple[Change, ...]:
    if not errors:
        return ()
    from pipeline.screens.verdict.rows import error_row

    page, boxes = engine.page(shot, live=True), {view.lines[at].box for at in errors}
    return tuple(error_row(page, text, rules) for text in page.texts if text.box in boxes)


def _masks(side: Side) -> tuple[Box, ...]:
    return tuple(grown(side.view.lines[at].box, JITTER) for at in sorted(side.varied))


def _lines_at(view: View, box: Box) -> list[int]:
    found: list[int] = overlapping(view.boxes, box).nonzero()[0].tolist()
    return found


def _reshaded(view: View, other: View) -> bool:
    same = places(view, other).same
    shifted_shades = sum(abs(view.lines[a].shade - other.lines[b].shade) > VEIL for a, b in same.items())
    return shifted_shades > VEILED_SHARE * len(same)
