"""What the baselines show of one page, asked place by place."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

from rapidfuzz.distance import Indel

from pipeline.baseline.places import places
from pipeline.baseline.template import Value
from pipeline.baseline.views import Line, View, overlapping
from pipeline.screens.pixels.geometry import union

# A line that is partly hidden and still reads this much like another is that line.
HALF_READ = 0.6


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
        return max(newest, key=lambda stay: self._nearness(self.screens[stay][0]))

    @property
    def partner(self) -> View:
        return self.screens[self.partner_stay][0]

    def values(self, view: View, at: int) -> list[Value]:
        """What each run that shows the place of a line has there. It is the line itself, if it ever is."""
        line, values = view.lines[at], []
        for stay, screens in self.screens.items():
            found = [(it, lines) for it in screens if (lines := places(view, it).instead(at)) is not None]
            exact = (it for it in found if [it[0].lines[n].words for n in it[1]] == [line.words])
            for screen, lines in [next(exact, None) or found[0]] if found else []:
                values.append(Value(stay.era, _read(line, [screen.lines[n] for n in lines])))
        return values

    @cached_property
    def comers(self) -> list[tuple[int, Line]]:
        """The lines that one run has and another of its era has no place for, as in a list that grows."""
        found = {}
        for (era, view), (other_era, other) in permutations(self.witnesses, 2):
            where = places(view, other)
            for at in view.texts if era == other_era else ():
                if (view, at) not in found and at not in where.same and not view.lines[at].hidden:
                    lines = where.instead(at)
                    if lines == [] or (
                        lines and other.shapes[lines[0]] != view.shapes[at] and _repeats(view, at)
                    ):
                        found[view, at] = era, view.lines[at]
        return list(found.values())

    def _nearness(self, other: View) -> float:
        where = places(self.view, other)
        alike = sum(self.view.lines[a].look == other.lines[b].look for a, b in where.same.items())
        return (len(where.same) + alike - bool(where.scroll)) / (len(self.view.lines) + len(other.lines) + 1)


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
    covered = any(it.hidden for it in found) and not line.hidden
    return line.words if covered and Indel.normalized_similarity(words, line.words) >= HALF_READ else words


def _repeats(view: View, at: int) -> bool:
    """Whether a line is one of several of its shape in its column."""
    box, shape = view.lines[at].box, view.shapes[at]
    return any(it != at and view.shapes[it] == shape and view.lines[it].box.x0 == box.x0 for it in view.texts)
