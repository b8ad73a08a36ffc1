"""What several good runs of one trace show to be normal, and another run laid along it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median

from pipeline.baseline import route
from pipeline.baseline.evidence import Stay
from pipeline.baseline.phrases import shape, timeless
from pipeline.baseline.places import places
from pipeline.baseline.route import Visit
from pipeline.baseline.states import Run, States
from pipeline.baseline.template import Value, fit
from pipeline.baseline.views import View

# Where a milestone is due, a page that no baseline shows is taken for it at this likeness.
STANDS_IN = 0.35
# A page without its styles has this share of known words, and under this share of lines that look as ever.
KNOWN_WORDS, KNOWN_LOOKS = 0.6, 0.05
# A dialog or a step of a wizard has at least this many lines of its own. Fewer may be a toast.
OWN_LINES = 3
# To go the same way this many times, and two more than any baseline, is to go round in circles.
LOOP, LOOP_MARGIN = 3, 2
# A screen is less like the usual ones by this much if it is another page, and not if a line or two changed.
CLEARLY = 0.2

# For each milestone that a run passes, its visits there.
Passed = dict[int, list[int]]


@dataclass(frozen=True)
class Leg:
    """One visit of the candidate, with what the baselines show of that page."""

    visit: Visit
    stays: Sequence[Stay] = ()
    milestone: int | None = None
    final: bool = False
    """Whether the run then left the page for good."""
    well_known: bool = False
    """Whether enough runs show the page to tell what varies on it."""


@dataclass(frozen=True)
class Course:
    legs: list[Leg]
    missed: list[int]
    ended_as_usual: bool


@dataclass(frozen=True, eq=False)
class Normal:
    """Content and route are those of the newest era. Older runs only add to what is known to vary."""

    runs: Sequence[Run]

    @cached_property
    def states(self) -> States:
        return States(self.runs)

    @cached_property
    def newest(self) -> list[int]:
        era = max(run.era for run in self.runs)
        return [at for at, run in enumerate(self.runs) if run.era == era]

    @cached_property
    def ways(self) -> list[list[Visit]]:
        return [route.visits(run, pages) for run, pages in zip(self.runs, self.states.of_runs, strict=True)]

    @cached_property
    def milestones(self) -> list[int]:
        """A new era starts with one run. The older ones still know which of its pages are detours."""
        optional: set[int] = set()
        for era in {run.era for run in self.runs} - {self.runs[self.newest[0]].era}:
            seen = [
                {it.page for it in way}
                for run, way in zip(self.runs, self.ways, strict=True)
                if run.era == era
            ]
            optional |= set.union(*seen) - set.intersection(*seen)
        ways = [self.ways[run] for run in self.newest]
        direct = [[*(it for it in way[:-1] if it.page not in optional), way[-1]] for way in ways]
        return route.milestones(direct, [way for at, way in enumerate(self.ways) if at not in self.newest])

    @cached_property
    def _passed(self) -> list[Passed]:
        found = [route.stays(self.milestones, way) for way in self.ways]
        return [
            self._without_lookalikes(run, way, passed, [None if it is passed else it for it in found])
            for run, way, passed in zip(self.runs, self.ways, found, strict=True)
        ]

    @cached_property
    def stays(self) -> list[list[Stay]]:
        """At each milestone."""
        return [
            [self._stay(run, passed[at]) for run, passed in enumerate(self._passed) if at in passed]
            for at in range(len(self.milestones))
        ]

    @cached_property
    def endings(self) -> list[Stay]:
        return [self._stay(run, [len(way) - 1]) for run, way in enumerate(self.ways)]

    def follow(self, run: Run) -> Course:
        way = self._with_stand_ins(run, route.visits(run, self.states.of(run)))
        passed = self._without_lookalikes(run, way, route.stays(self.milestones, way), self._passed)
        legs = {
            at: Leg(way[at], self.stays[milestone], milestone, at == own[-1], well_known=True)
            for milestone, own in passed.items()
            for at in own
        }
        last, page = len(way) - 1, way[-1].page
        usual = any(self.ways[it][-1].page == page for it in self.newest)
        if self.milestones[-1:] == [page] and len(self.milestones) - 1 not in passed:
            usual = False
        if usual and last not in legs:
            endings = [stay for stay in self.endings if self.ways[stay.run][-1].page == page]
            legs[last] = Leg(way[last], endings, final=True, well_known=True)
        elif not usual and last in legs:
            # It stopped here, so what is half done is no further fault.
            legs[last] = Leg(way[last], legs[last].stays, legs[last].milestone, well_known=True)
        missed = [at for at in range(len(self.milestones)) if at not in passed]
        return Course(
            [legs.get(at) or self._aside(run, visit) for at, visit in enumerate(way)], missed, usual
        )

    def title(self, stay: Stay) -> str:
        return self.states.title(stay.views[0])

    def new_errors(self, view: View) -> set[int]:
        """A known error is held to its numbers, unless the baselines differ in them."""
        found = set()
        for at in (at for at in view.texts if view.lines[at].type == "error"):
            line, known = view.lines[at], self._errors.get(view.shapes[at], [])
            seen = line.look in self._looks or any(view.keys[at] == timeless(it.words) for it in known)
            if not seen and not fit(known, line.words):
                found.add(at)
        return found

    def restyled(self, view: View) -> bool:
        """Whether a screen says what the baselines' screens say, and looks like none of them."""
        words = _words(view)
        looks = sum(view.lines[at].look in self._looks for at in view.texts)
        return len(words & self._words) > KNOWN_WORDS * len(words) and looks <= KNOWN_LOOKS * len(view.texts)

    def skipped(
        self, milestone: int, seen: Sequence[View], partners: Sequence[View]
    ) -> tuple[Stay, int, str] | None:
        """A screen within a page, such as a dialog, that every baseline shows and the candidate never did."""
        stays = [stay for stay in self.stays[milestone] if stay.run in self.newest]
        if len(stays) < 2:
            return None
        always = set.intersection(*({it for view in stay.views for it in view.shapes} for stay in stays))
        unseen = always.difference(*(view.shapes for view in (*seen, *partners)))
        for at, view in enumerate(stays[-1].views):
            lines = [it for it in view.texts if view.shapes[it] in unseen]
            if (
                sum(any(places(view, own).instead(it) is not None for own in seen) for it in lines)
                >= OWN_LINES
            ):
                return (
                    stays[-1],
                    at,
                    max((view.lines[it] for it in lines), key=lambda it: it.box.height).words,
                )
        return None

    def loop(self, course: Course) -> Leg | None:
        """The visit with which the run had gone one way too often."""
        usual = [Counter(pairwise(visit.page for visit in way)) for way in self.ways]
        gone: Counter[tuple[int, int]] = Counter()
        for a, b in pairwise(course.legs):
            gone[step := (max(a.visit.page, -1), max(b.visit.page, -1))] += 1
            if max(step) >= 0 and gone[step] >= max(LOOP, LOOP_MARGIN + max(it[step] for it in usual)):
                return b
        return None

    def _without_lookalikes(
        self, run: Run, way: list[Visit], passed: Passed, others: Sequence[Passed | None]
    ) -> Passed:
        """Two short pages under one header may be taken for one. The milestone is the one that most show."""
        found = dict(passed)
        for milestone, own in passed.items():
            usual = [
                self.runs[at].views[self.ways[at][theirs[milestone][-1]].steps[-1]]
                for at in self.newest
                if (theirs := others[at]) and milestone in theirs
            ]
            claimed = {at for other, visits in found.items() if other != milestone for at in visits}
            rivals = [at for at in range(own[-1]) if way[at].page == way[own[-1]].page and at not in claimed]
            if len(usual) < 2 or not rivals or own[-1] == len(way) - 1:
                continue
            likeness = {
                at: median(self.states.alike(run.views[way[at].steps[-1]], it) for it in usual)
                for at in (own[-1], *reversed(rivals))
            }
            best = max(likeness, key=likeness.__getitem__)
            if likeness[best] > likeness[own[-1]] + CLEARLY and not way[own[-1]].worked:
                found[milestone] = [*(at for at in own if at < best), best]
        return found

    def _with_stand_ins(self, run: Run, way: list[Visit]) -> list[Visit]:
        passed = route.stays(self.milestones, way)
        for milestone, page in enumerate(self.milestones):
            if milestone in passed:
                continue
            start = max((own[-1] + 1 for at, own in passed.items() if at < milestone), default=0)
            stop = min((own[0] for at, own in passed.items() if at > milestone), default=len(way))
            likeness = {at: self._standing_in(run, way[at], milestone) for at in range(start, stop)}
            if likeness and max(likeness.values()) >= STANDS_IN:
                at = max(likeness, key=likeness.__getitem__)
                way[at], passed[milestone] = Visit(page, way[at].steps, way[at].worked), [at]
        return way

    def _standing_in(self, run: Run, visit: Visit, milestone: int) -> float:
        view = run.views[visit.steps[-1]]
        if self.restyled(view):
            return 1.0
        if visit.page >= 0:
            return 0.0
        return max(self.states.alike(view, it) for stay in self.stays[milestone] for it in stay.settled)

    def _aside(self, run: Run, visit: Visit) -> Leg:
        """A visit off the route. It is compared with the baselines' own such visits, if it can be."""
        view, stays, aside = run.views[visit.steps[-1]], [], 0
        for number, (way, passed) in enumerate(zip(self.ways, self._passed, strict=True)):
            on_route = {at for own in passed.values() for at in own}
            found = [at for at, it in enumerate(way) if it.page == visit.page]
            if found:
                views = self.runs[number].views
                at = max(
                    found,
                    key=lambda at: (at not in on_route, self.states.alike(view, views[way[at].steps[-1]])),
                )
                stays.append(self._stay(number, [at]))
                aside += at not in on_route
        if not any(stay.run in self.newest for stay in stays):
            return Leg(visit)
        # Two short pages under one header are much alike.
        titled = all(shape(self.title(stay)) in view.shapes for stay in stays)
        return Leg(visit, stays, well_known=titled and aside > 1 and 2 * aside > len(self.runs))

    def _stay(self, run: int, visits: Sequence[int]) -> Stay:
        steps = [step for at in visits for step in self.ways[run][at].steps]
        return Stay(run, self.runs[run].era, steps, [self.runs[run].views[step] for step in steps])

    @cached_property
    def _errors(self) -> dict[str, list[Value]]:
        """By shape."""
        lines = [line for run in self.newest for view in self.runs[run].views for line in view.lines]
        found = defaultdict(list)
        for words in {line.words for line in lines if line.type == "error"}:
            found[shape(words)].append(Value(0, words))
        return {form: sorted(values) for form, values in found.items()}

    @cached_property
    def _looks(self) -> set[int]:
        return {line.look for run in self.newest for view in self.runs[run].views for line in view.lines}

    @cached_property
    def _words(self) -> set[str]:
        return {word for run in self.runs for view in run.views for word in _words(view)}


def _words(view: View) -> set[str]:
    return {word for line in view.lines for word in re.findall(r"[^\W\d]{3,}", line.words.casefold())}
