"""Which screens are of one page, whatever is scrolled, half typed or new in its lists."""

import re
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass
from itertools import pairwise, product
from statistics import median
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from pipeline.baseline.places import places
from pipeline.baseline.views import View
from pipeline.screens.pixels.geometry import Offset

# Screens that share this much of what tells pages apart are one page. Taking two pages for one costs
# little, since their lines are still compared.
SAME_PAGE = 0.5
# Screens that share this much are near copies, and count once in weighing a line.
NEAR_COPY = 0.7
# What other runs seldom show too is mostly live content, and an icon says less than a line.
UNSTEADY_WEIGHT, PICTURE_WEIGHT = 0.15, 0.25
# Weighing compares every two screens, so a longer run is sampled.
WEIGHED_SCREENS = 100
# A heading counts for more, by its height against an ordinary line's, up to this many times.
LINE_HEIGHT, HEADING_WEIGHT = 15, 3.0
# Another path is a sign of another page, and no proof: an id or a slug may be part of it.
OTHER_PATH = 0.7
# A screen with under this share of its run's usual text may be still loading.
LOADING = 0.15
# Fewer letters name nothing.
TITLE_LETTERS = 4

Weights = dict[str, float]


@dataclass(frozen=True)
class Run:
    """The screens of one run of a trace."""

    views: Sequence[View]
    urls: Sequence[str | None]
    era: int = 0


class States:
    """The pages of some runs, numbered. `of_runs` has each screen's number, or None for a loading screen."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs = runs
        self._weights = _weights(runs)
        # What every run shows on a screen of few words is a short page, such as a question to confirm.
        short = ([lines for lines in _sparse(run).values() if len(lines) > 1] for run in runs)
        self._short_pages = set.intersection(*(set().union(*screens) for screens in short))
        self._screens = [(view, url) for run in runs for view, url in zip(run.views, run.urls, strict=True)]
        self._owners: dict[str, list[int]] = {}
        vectors = [self._vector(view) for view, _ in self._screens]
        for at, vector in enumerate(vectors):
            for key in vector:
                self._owners.setdefault(key, []).append(at)
        self._totals = np.array([sum(vector.values()) for vector in vectors])
        self._paths = np.array([_path(url) for _, url in self._screens])
        starts = np.cumsum([0, *(len(run.views) for run in runs)]).tolist()
        stretches = [
            [start + at for at in stretch]
            for run, start in zip(runs, starts, strict=False)
            for stretch in self._stretches(run)
        ]
        self._numbers: list[int | None] = [None] * len(self._screens)
        rows = (np.max([self._likeness(*self._screens[at]) for at in it], axis=0) for it in stretches)
        table = np.array([[row[stretch].max() for stretch in stretches] for row in rows])
        for stretch, number in zip(stretches, _clusters(table), strict=True):
            for at in stretch:
                self._numbers[at] = number
        self.of_runs = [self._numbers[a:b] for a, b in pairwise(starts)]

    def of(self, run: Run) -> list[int | None]:
        """The page of each screen of another run. A page that no baseline shows has a number below zero."""
        numbers: list[int | None] = [None] * len(run.views)
        known = np.array([number is not None for number in self._numbers])
        last, unknown = None, 0
        for stretch in self._stretches(run):
            likeness = np.max([self._likeness(run.views[at], run.urls[at]) for at in stretch], axis=0) * known
            number = self._numbers[int(likeness.argmax())]
            if likeness.max() < SAME_PAGE:
                stays = last is not None and self.alike(run.views[last], run.views[stretch[0]]) >= SAME_PAGE
                unknown -= not stays
                number = numbers[last] if stays and last is not None else unknown
            for at in stretch:
                numbers[at] = number
            last = stretch[-1]
        return numbers

    def title(self, view: View) -> str:
        """The line that best tells a page from the others: large, its own and always there."""
        weights = self._vector(view)
        worded = [
            at
            for at in view.texts
            if view.lines[at].legible and sum(map(str.isalpha, view.lines[at].words)) >= TITLE_LETTERS
        ]

        def rank(at: int) -> tuple[bool, float, int]:
            line = view.lines[at]
            return (
                line.box.width > 2 * line.box.height,
                weights[view.shapes[at] or view.keys[at]],
                -line.box.y0,
            )

        return view.lines[max(worded, key=rank)].words if worded else ""

    def alike(self, a: View, b: View) -> float:
        """From 0 to 1, on as much of the page as both screens show."""
        return max(_cosine(self._vector(a), self._vector(b)), self._scrolled(a, b))

    def _scrolled(self, a: View, b: View) -> float:
        there, back = places(a, b), places(b, a)
        if not there.scroll:
            return 0.0
        ours, theirs = (
            self._vector(it.here, [at for at, line in enumerate(it.here.lines) if it.visible(line.box, by)])
            for it, by in ((there, Offset(0, there.scroll)), (back, Offset(0, -there.scroll)))
        )
        return _cosine(ours, theirs)

    def _stretches(self, run: Run) -> list[list[int]]:
        """The run's screens but those that are loading, each with those that only scroll it."""
        sparse = _sparse(run)
        stretches: list[list[int]] = []
        for at, view in enumerate(run.views):
            if at in sparse and not sparse[at] & self._short_pages:
                continue
            if stretches and self._scrolled(run.views[stretches[-1][-1]], view) >= NEAR_COPY:
                stretches[-1].append(at)
            else:
                stretches.append([at])
        return stretches

    def _likeness(self, view: View, url: str | None) -> NDArray[np.float64]:
        """To each screen of the baselines."""
        vector, shared = self._vector(view), np.zeros(len(self._screens))
        for key, weight in vector.items():
            shared[self._owners.get(key, [])] += weight
        total = sum(vector.values())
        likeness = shared / np.sqrt(total * self._totals).clip(1e-9) if total else 1.0 * (self._totals == 0)
        other_path = (self._paths != "") & (self._paths != _path(url)) & bool(url)
        return np.asarray(np.where(other_path, OTHER_PATH * likeness, likeness))

    def _vector(self, view: View, lines: Sequence[int] | None = None) -> Weights:
        unseen = UNSTEADY_WEIGHT if len(self._runs) > 1 else 1.0
        sizes = _sizes(view, range(len(view.lines)) if lines is None else lines)
        return {key: self._weights.get(key, unseen * size) for key, size in sizes.items()}


def _sparse(run: Run) -> dict[int, set[str]]:
    """The screens with few words, but for the last, each with the lines that the next screen lacks."""
    usual = median(len(view.texts) for view in run.views)
    return {
        at: set(view.shapes) - set(following.shapes) - {""}
        for at, (view, following) in enumerate(pairwise(run.views))
        if len(view.texts) < LOADING * usual
    }


def _sizes(view: View, lines: Sequence[int]) -> Weights:
    sizes = {}
    for at in lines:
        line = view.lines[at]
        heading = min(max(line.box.height / LINE_HEIGHT, 1) ** 2, HEADING_WEIGHT)
        sizes[view.shapes[at] or view.keys[at]] = heading if line.words else PICTURE_WEIGHT
    return sizes


def _weights(runs: Sequence[Run]) -> Weights:
    """A header that every page has says little about which page this is, nor does a rotating offer."""
    own = [[_sizes(view, range(len(view.lines))) for view in _sample(run.views)] for run in runs]
    asked: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for screens in own:
        for lines, others in product(screens, (it for it in own if it is not screens)):
            asked.update(lines.keys())
            found.update(lines.keys() & max(others, key=lambda it: _shared(it.keys(), lines.keys())).keys())
    everything = [lines for screens in own for lines in screens]
    steadiness = {key: max((found[key] / asked[key]) ** 2, UNSTEADY_WEIGHT) for key in asked}
    weights = {key: size * steadiness.get(key, 1) for lines in everything for key, size in lines.items()}
    # Pages are not known yet, so near copies are first told by the lines that not every screen has.
    on_screens = Counter(key for lines in everything for key in lines)
    pages: list[tuple[Weights, set[str]]] = []
    for lines in everything:
        vector = {
            key: weights[key] * (1 + UNSTEADY_WEIGHT - on_screens[key] / len(everything)) for key in lines
        }
        copy = (page for first, page in pages if _cosine(first, vector) > NEAR_COPY)
        if (page := next(copy, None)) is None:
            pages.append((vector, page := set()))
        page.update(lines)
    on_pages = Counter(key for _, page in pages for key in page)
    return {key: weight / on_pages[key] for key, weight in weights.items()}


def _sample(views: Sequence[View]) -> Sequence[View]:
    return views[:: len(views) // WEIGHED_SCREENS + 1]


def _shared(a: Set[str], b: Set[str]) -> float:
    both = len(a & b)
    return both / max(len(a) + len(b) - both, 1)


def _cosine(a: Weights, b: Weights) -> float:
    shared = sum(weight for key, weight in a.items() if key in b)
    return float(shared / (sum(a.values()) * sum(b.values())) ** 0.5) if shared else float(not a and not b)


def _clusters(likeness: NDArray[np.float64]) -> list[int]:
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(likeness) == 1:
        return [0]
    distances = (1 - likeness[np.triu_indices(len(likeness), 1)]).clip(0)
    numbers: list[int] = fcluster(linkage(distances, "average"), 1 - SAME_PAGE, "distance").tolist()
    return numbers


def _path(url: str | None) -> str:
    try:
        return re.sub(r"[^/]*\d[^/]*", "#", urlsplit(url).path or "/") if url else ""
    except ValueError:
        return ""
