"""What the baselines show of one page, asked place by place."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np
from rapidfuzz.distance import Indel

from pipeline.baseline.phrases import placeholders, spelling
from pipeline.baseline.places import places
from pipeline.baseline.template import OPEN_ENDED, Value, differ, rotates
from pipeline.baseline.views import Line, View, one_column, overlapping
from pipeline.screens.pixels.geometry import JITTER, union

# A line that is partly hidden and still reads this much like another is that line.
HALF_READ = 0.6
# A pointer covers up to this many letters.
UNDER_A_POINTER = 3
# A mean colour has crept if it moved this far in all, and by under this share of that on any one night.
CREEP, SMALL_STEP = 4, 0.7


@dataclass(frozen=True, eq=False)
class Stay:
    """One baseline run's screens of a page, in order. `run` and `steps` say where they are from."""

    run: int
    era: int
    steps: Sequence[int]
    views: Sequence[View]

    @cached_property
    def settled(self) -> Sequence[View]:
        """The page as the run left it: the last screen, and those before it that were only scrolled."""
        first = len(self.views) - 1
        while first and places(self.views[first - 1], self.views[first]).scroll:
            first -= 1
        return self.views[first:]


@dataclass(frozen=True, eq=False)
class Evidence:
    """For one screen of the candidate. If `final`, it left the page so, and is held to how others left it."""

    view: View
    stays: Sequence[Stay]
    final: bool
    site: Sequence[Sequence[Stay]] = ()
    """The stays at every milestone."""

    @cached_property
    def era(self) -> int:
        return max(stay.era for stay in self.stays)

    @cached_property
    def screens(self) -> dict[Stay, list[View]]:
        """Each run's screens that may stand for the candidate's, the nearest first."""
        own = {stay: stay.settled if self.final else stay.views for stay in self.stays}
        # Of equals, the later.
        return {stay: sorted(views, key=self._nearness)[::-1] for stay, views in own.items()}

    @cached_property
    def witnesses(self) -> list[tuple[int, View]]:
        """Each run's era and nearest screen."""
        return [(stay.era, views[0]) for stay, views in self.screens.items()]

    @cached_property
    def partner_stay(self) -> Stay:
        newest = [stay for stay in reversed(self.stays) if stay.era == self.era]
        if self.creeping:
            return newest[-1]
        anchor = self.screens[newest[-1]][0]

        def merit(stay: Stay) -> tuple[float, bool, bool]:
            """Of equals, the oldest run's screen: against it, steps too small to see add up."""
            view = self.screens[stay][0]
            return self._nearness(view), view.digest == self.view.digest, view.digest == anchor.digest

        return max(newest, key=merit)

    @property
    def partner(self) -> View:
        return self.screens[self.partner_stay][0]

    @cached_property
    def creeping(self) -> set[int]:
        """The lines whose colour has left the oldest run's by small steps. They are held to that run."""
        views, found = [view for era, view in self.witnesses if era == self.era], set()
        same = [places(self.view, view).same for view in views]
        for at in set(same[0]).intersection(*same) if len(views) > 1 else ():
            lines = [*(view.lines[it[at]] for view, it in zip(views, same, strict=True)), self.view.lines[at]]
            if lines[0].look != lines[-1].look and not any(line.hidden for line in lines):
                tones = np.array([line.tone for line in lines])
                away, steps = np.abs(tones - tones[0]).max(axis=1), np.abs(np.diff(tones, axis=0))
                # Promotion drops the nights after the anchor, so the first step may be many small ones.
                receding = (np.diff(away) >= 0).all() and away[-1] > away[1]
                if away[-1] > CREEP and steps[int(receding) :].max() < SMALL_STEP * away[-1]:
                    found.add(at)
        return found

    @cached_property
    def placeholders(self) -> set[str]:
        """Those that are normal on this page, such as `None` in a column."""
        lines = (line for stay in self.stays for view in stay.views for line in view.lines)
        return placeholders("\n".join({line.words for line in lines}))

    def values(self, view: View, at: int) -> list[Value]:
        """What each run that shows the place of a line has there. It is the line itself, if it ever is."""
        line, values = view.lines[at], []
        for stay, screens in self.screens.items():
            if any(places(view, screen).holds(at) for screen in screens):
                values.append(Value(stay.era, line.words))
                continue
            # A run that left the page scrolled past the place still saw it before.
            for screen in (*screens, *stay.views[::-1]):
                if (lines := places(view, screen).instead(at)) is not None:
                    values.append(Value(stay.era, _read(line, [screen.lines[it] for it in lines])))
                    break
        return values

    def fixture(self, view: View, at: int) -> bool:
        """Whether every run has a line, numbers aside, and it is no entry that others push along."""
        seen = [places(view, other) for _, other in self.witnesses]
        if not all(at in where.alike and where.anchors for where in seen):
            return False
        for where in seen if view.evenly_set(at) else ():
            top = min(where.anchors, key=lambda it: view.lines[it].box.y0)
            moves = [where.there.lines[where.alike[it]].box.y0 - view.lines[it].box.y0 for it in (at, top)]
            if abs(moves[0] - moves[1]) > JITTER:
                return False
        return True

    def elsewhere(self, view: View, at: int) -> list[Value]:
        """What other pages have in the very place of a line, if it varies on several, as a banner does."""
        box, found = view.lines[at].box, []
        for stays in self.site:
            values = [
                Value(stay.era, line.words)
                for stay in stays
                for it in overlapping(stay.views[0].boxes, box).nonzero()[0]
                if (line := stay.views[0].lines[it]).words and one_column(line.box, box, 2 * JITTER)
            ]
            found += [values] * differ(values)
        return list(dict.fromkeys(it for values in found for it in values)) if len(found) > 1 else []

    def alongside(self, view: View, at: int, own: Sequence[Value]) -> list[Value]:
        """What a row of cards shows, if a line is on one: its wordings turn up beside it as they rotate."""
        box = view.lines[at].box
        row = view.lines_at(box._replace(x0=0, x1=view.size[0]))
        level = [
            it
            for it in row
            if it != at and view.lines[it].words and abs(view.lines[it].box.y0 - box.y0) <= JITTER
        ]
        found = [values for it in level if rotates(values := self.values(view, it))]
        pool = [value for values in found for value in values]
        shared = {it.words for it in own if it.words} & {it.words for it in pool}
        return [*pool, *own] if len(found) > 1 and shared else []

    @cached_property
    def comers(self) -> list[tuple[int, Line]]:
        """The lines that one run has and another of its era has no place for, as in a list that grows."""
        found = {}
        for (era, view), (other_era, other) in permutations(self.witnesses, 2):
            where = places(view, other)
            for at in view.texts if era == other_era else ():
                if not ((view, at) in found or at in where.same or view.lines[at].hidden or where.holds(at)):
                    lines = where.instead(at)
                    if lines == [] or (
                        lines and other.shapes[lines[0]] != view.shapes[at] and _repeats(view, at)
                    ):
                        found[view, at] = era, view.lines[at]
        # One run more shows one entry more. The entries beside it show whether each is worded anew.
        for (view, at), (era, _) in list(found.items()) if len(self.stays) <= OPEN_ENDED else ():
            three = view.evenly_set(at)
            if len({view.shapes[it] for it in three}) == len(three):
                found |= {(view, it): (era, view.lines[it]) for it in three}
        return list(found.values())

    def _nearness(self, other: View) -> float:
        where = places(self.view, other)
        looks = sum(self.view.lines[a].look == other.lines[b].look for a, b in where.same.items())
        shared = len(where.alike) + looks - bool(where.scroll)
        return shared / (len(self.view.lines) + len(other.lines) + 1)


def whole_line(view: View, at: int, other: View) -> str:
    """A line with the rest of what the other screen has as one line: a wider space cuts a line in two."""
    theirs = places(view, other).instead(at)
    if not theirs:
        return view.lines[at].words
    back = places(other, view)
    ours = {at, *(it for line in theirs for it in back.instead(line) or ())}
    near = overlapping(view.boxes, union(view.lines[it].box for it in ours))
    return " ".join(
        view.lines[it].words for it in sorted(ours, key=lambda it: view.lines[it].box.x0) if near[it]
    )


def _read(line: Line, found: Sequence[Line]) -> str:
    words = " ".join(it.words for it in found)
    if line.hidden:
        return line.words if _lost_letters(words, line.words) else words
    covered = any(it.hidden for it in found)
    return line.words if covered and Indel.normalized_similarity(words, line.words) >= HALF_READ else words


def _lost_letters(whole: str, part: str) -> bool:
    """Whether a reading only lacks what a pointer may have covered."""
    full = spelling(whole)
    edits = Indel.editops(full, spelling(part))
    return len(edits) <= UNDER_A_POINTER and all(
        edit.tag == "delete" and full[edit.src_pos].isalpha() for edit in edits
    )


def _repeats(view: View, at: int) -> bool:
    """Whether a line is one of several of its shape in its column."""
    box, shape = view.lines[at].box, view.shapes[at]
    return any(it != at and view.shapes[it] == shape and view.lines[it].box.x0 == box.x0 for it in view.texts)
