"""Compares a screen with its partner, leaving out what varies and keeping a row for it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from pipeline.baseline.evidence import Evidence
from pipeline.baseline.excuses import Excuses
from pipeline.baseline.leftovers import Leftovers
from pipeline.baseline.passage import Passage
from pipeline.baseline.places import places
from pipeline.baseline.shading import varied_rows
from pipeline.baseline.survey import Side, Survey, survey
from pipeline.baseline.template import Value, Variation, fit
from pipeline.baseline.views import View
from pipeline.media import Shot
from pipeline.screens.engine import Engine
from pipeline.screens.model import VARIES, Box, Change, ScreenDiff, Stance
from pipeline.screens.pixels.geometry import JITTER, grown, touches
from pipeline.settings import IgnoreRule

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
        return survey(Passage(self.evidence, self.earlier, self.later), self.new_errors)

    def compare(self, rules: Sequence[IgnoreRule]) -> ScreenDiff:
        before, after = self.survey.before, self.survey.after
        stance = Stance(live=True, same_page=True, masks_before=_masks(before), masks_after=_masks(after))
        diff = self.engine.compare(self.shot(before.view), self.shot(after.view), rules, stance)
        if diff.level == "severe":
            return diff
        excuses = Excuses(self.evidence, self.survey, self.later, self.shot)
        rows = [
            it if it.drift in ("none", "minor") else _varying(it, excuses.variation(it))
            for it in diff.changes
            if not excuses.only_pushed(it)
        ]
        leftovers = Leftovers(self.shot, self.engine, rules)
        told = [it.box for it in rows if it.drift == "severe" or it.ignored_by not in (None, VARIES)]
        errors = leftovers.errors(after.view, self.new_errors)
        rows[:0] = [it for it in errors if not any(touches(it.box, box) for box in told)]
        rows += leftovers.unnamed(self.evidence, self.survey, [it for it in rows if it.variation != "hover"])
        varied = varied_rows(self.survey)
        diff = replace(diff, changes=(*rows, *varied))
        if any(it.variation == "passing" for it in diff.changes):
            return replace(diff, level="minor", cause="a passing state", fingerprint=None, finding_kind=None)
        if varied and diff.level == "minor" and diff.finding_kind != "resized":
            return replace(diff, level="none", fingerprint=None, finding_kind=None)
        return diff

    @cached_property
    def veiled(self) -> bool:
        """Whether a dialog or a spinner lies over the page, and has gone by the end of the visit."""
        view, partner = self.evidence.view, self.evidence.partner
        return bool(self.later) and places(view, partner).veiled and places(view, self.later[-1]).veiled

    @cached_property
    def seen_earlier(self) -> bool:
        """Whether a screen that is wrong as the last is one that the baselines show on the way there."""
        evidence = Evidence(self.evidence.view, self.evidence.stays, False, self.evidence.site)
        on_the_way = survey(Passage(evidence, self.earlier, ()), set())
        wrong = [
            sum(len(side.suspects - side.out_of_view) for side in (it.before, it.after))
            for it in (on_the_way, self.survey)
        ]
        return 2 * wrong[0] < wrong[1]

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


def without_evidence(diff: ScreenDiff) -> ScreenDiff:
    """Tolerates the times, dates and ids of two screens that have no other runs behind them."""
    return replace(diff, changes=tuple(_varying(it, _by_its_words(it)) for it in diff.changes))


def _varying(change: Change, kind: Variation | None) -> Change:
    return replace(change, ignored_by=VARIES, variation=kind) if kind else change


def _by_its_words(change: Change) -> Variation | None:
    old, new = change.before_value or change.before_text, change.after_value or change.after_text
    return (
        fit([Value(0, old)], new)
        if change.change == "changed" and old and new and not change.ignored_by
        else None
    )


def _masks(side: Side) -> tuple[Box, ...]:
    return tuple(grown(side.view.lines[at].box, JITTER) for at in sorted(side.varied))
