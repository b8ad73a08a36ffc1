"""The pages that every good run passes, in order, and where another run leaves them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import groupby, pairwise

import numpy as np

from pipeline.baseline.places import places
from pipeline.baseline.states import Run

# Among equally long matches, work done on a page decides, then an unbroken start, then the later visit.
_WORK, _EARLY_MILESTONE, _LATE_VISIT = 1e-3, 1e-7, 1e-11

# From which page, to which.
Excursion = tuple[int, int]


@dataclass(frozen=True)
class Visit:
    """Steps in a row on one page. Loading screens belong to none."""

    page: int
    steps: tuple[int, ...]
    worked: bool
    """Whether the page came to show something that it did not at first, as when a field is filled."""


def visits(run: Run, pages: Sequence[int | None]) -> list[Visit]:
    found = []
    numbered = [(page, step) for step, page in enumerate(pages) if page is not None]
    for page, group in groupby(numbered, lambda it: it[0]):
        steps = tuple(step for _, step in group)
        pairs = (places(run.views[b], run.views[a]) for a, b in pairwise(steps))
        found.append(
            Visit(page, steps, any(not it.scroll and set(it.here.texts) - set(it.same) for it in pairs))
        )
    return found


def milestones(runs: Sequence[Sequence[Visit]], older: Sequence[Sequence[Visit]] = ()) -> list[int]:
    """A look at a page and straight back is one only if several runs, and all, take it from the same page."""
    voters = runs if len(runs) > 1 else [*older, *runs]
    everyones = set.intersection(*(_direct(run, set())[1] for run in voters)) if len(voters) > 1 else set()
    runs = [_direct(run, everyones)[0] for run in runs]
    ending = {run[-1].page for run in runs}
    ways = [run[:-1] for run in runs] if len(ending) == 1 else runs
    common = reduce(
        lambda pages, way: [pages[at] for at in _matched(pages, way)], ways[1:], [it.page for it in ways[0]]
    )
    return [page for page, _ in groupby([*common, *ending] if len(ending) == 1 else common)]


def stays(pages: Sequence[int], way: Sequence[Visit]) -> dict[int, list[int]]:
    """For each milestone that a run passes, its visits there: more than one if it left and came back."""
    matched = _matched(pages, way)
    found: dict[int, list[int]] = {}
    claimed = set(matched.values())
    for milestone, at in matched.items():
        own, neighbours = [at], pages[max(milestone - 1, 0) : milestone + 2]
        for others in (range(at - 1, -1, -1), range(at + 1, len(way))):
            for other in others:
                if other in claimed or (
                    way[other].page != pages[milestone] and way[other].page in neighbours
                ):
                    break
                own += [other] * (way[other].page == pages[milestone])
        claimed.update(own)
        found[milestone] = sorted(own)
    return found


def _direct(way: Sequence[Visit], needed: set[Excursion]) -> tuple[list[Visit], set[Excursion]]:
    """The way without its excursions, but for those needed, and the excursions that were left out."""
    kept: list[Visit] = []
    left_out: set[Excursion] = set()
    for visit in way:
        back = len(kept) > 1 and kept[-2].page == visit.page and not kept[-1].worked
        if back and (excursion := (visit.page, kept[-1].page)) not in needed:
            left_out.add(excursion)
            visit = replace(visit, worked=visit.worked or kept[-2].worked)
            del kept[-2:]
        kept.append(visit)
    return kept, left_out


def _matched(pages: Sequence[int], way: Sequence[Visit]) -> dict[int, int]:
    """The longest run of `pages` that the visits pass in order, each with its visit."""
    own = np.array([visit.page for visit in way])
    bonus = np.array([1 + _WORK * visit.worked + _LATE_VISIT * at for at, visit in enumerate(way)])
    best = np.zeros((len(pages) + 1, len(way) + 1))
    for at, page in enumerate(pages):
        taken = np.where(own == page, best[at, :-1] + bonus - _EARLY_MILESTONE * at, 0)
        best[at + 1, 1:] = np.maximum.accumulate(np.maximum(best[at, 1:], taken))
    matched, row, column = {}, len(pages), len(way)
    while row and column:
        if best[row, column] == best[row, column - 1]:
            column -= 1
        elif best[row, column] == best[row - 1, column]:
            row -= 1
        else:
            row, column = row - 1, column - 1
            matched[row] = column
    return dict(sorted(matched.items()))
