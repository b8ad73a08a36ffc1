"""The best order-preserving pairing of two runs of steps, given how alike any two steps are."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Link = tuple[int, int]
Steps = NDArray[np.intp]
Scores = NDArray[np.float64]
# For each of some baseline steps and each of some candidate steps: 1 for sure partners, near 0 for strangers.
Likeness = Callable[[Steps, Steps], Scores]

# Leaving the diagonal and coming back costs 0.36. One sure pair pays for that; strangers never do, so a
# replaced screen stays one pair. Longer gaps cost little more, since agents take whole detours.
GAP_OPEN = 0.16
GAP_EXTEND = 0.02
# Breaks ties, so that of several visits to one screen, the extra one is the last.
LATE_GAPS = 1e-7
# Up to this many steps on the shorter side, every pairing is scored. Past it, this many are landmarks.
LANDMARKS = 24
# Only the most promising pairings enter the search, whose time is their square.
MAX_CANDIDATES = 1024
# A partner scores at least this share of a step's best score, even when a clock favours another.
PARTNER_SHARE = 0.6
# Below this likeness, a landmark's best partner is only the least unlike of strangers.
SURE = 0.35


def link(rows: range, cols: range, likeness: Likeness) -> list[Link]:
    """Long runs are cut at landmarks that find their partner, so time grows as n log n."""
    if not rows or not cols:
        return []
    if len(rows) > len(cols):
        return [(i, j) for j, i in link(cols, rows, lambda a, b: likeness(b, a).T)]
    down, across = np.array(rows), np.array(cols)
    if len(rows) <= LANDMARKS:
        links = _best_chain(down, likeness(down, across), rows, cols)
        return fill(links, rows, cols, _in_step)
    landmarks = _landmarks(down, across, likeness, rows, cols)
    if not landmarks:
        return _in_step(rows, cols)
    return fill(landmarks, rows, cols, lambda some_rows, some_cols: link(some_rows, some_cols, likeness))


def fill(
    links: list[Link], rows: range, cols: range, between: Callable[[range, range], list[Link]]
) -> list[Link]:
    """`links`, and what `between` makes of each stretch before, between and after them."""
    filled: list[Link] = []
    for (i0, j0), (i1, j1) in pairwise([(rows.start - 1, cols.start - 1), *links, (rows.stop, cols.stop)]):
        filled += between(range(i0 + 1, i1), range(j0 + 1, j1))
        filled.append((i1, j1))
    return filled[:-1]


def nearest(distance: Scores) -> Scores:
    """For each pairing, the distance of the nearest one that shares a step with it, itself included."""
    least: Scores = np.minimum(distance.min(axis=1, keepdims=True), distance.min(axis=0, keepdims=True))
    return least


def _in_step(rows: range, cols: range) -> list[Link]:
    return list(zip(rows, cols, strict=False))


def _landmarks(down: Steps, across: Steps, likeness: Likeness, rows: range, cols: range) -> list[Link]:
    stride = len(down) / LANDMARKS
    samples = down[((np.arange(LANDMARKS) + 0.5) * stride).astype(np.intp)]
    # Scores become yes or no, so that among the visits to one page, order decides and noise does not.
    links = _best_chain(samples, stride * _partners(likeness(samples, across)), rows, cols)
    if not links:
        return []
    # An inserted step has a nearest partner too, but that one has a better partner elsewhere.
    returned = _partners(likeness(down, np.array([j for _, j in links])).T)
    return [(i, j) for at, (i, j) in enumerate(links) if returned[at, i - rows.start]]


def _partners(scores: Scores) -> Scores:
    return np.where(scores >= np.maximum(PARTNER_SHARE * scores.max(axis=1, keepdims=True), SURE), 1.0, 0.0)


def _gap_cost(shift: Steps) -> Scores:
    return np.where(shift == 0, 0.0, GAP_OPEN + GAP_EXTEND * np.abs(shift))


def _best_chain(down: Steps, scores: Scores, rows: range, cols: range) -> list[Link]:
    """The rising links whose scores, less the cost of the gaps between them, sum highest."""
    first, last = cols.start - rows.start, cols.stop - rows.stop
    offsets = np.array(cols) - down[:, None]
    row, col = _candidates(
        scores, np.minimum(_gap_cost(offsets - first), _gap_cost(offsets - last)) / len(rows)
    )
    if not len(row):
        return []
    offset = offsets[row, col]
    gain = scores[row, col] - LATE_GAPS * np.abs(offset - first)

    # For each candidate, the best chain that ends in it, and the link before it there.
    total, previous = gain - _gap_cost(offset - first), np.full(len(row), -1)
    for at in np.unique(row)[1:]:
        here, above = np.flatnonzero(row == at), np.flatnonzero(row < at)
        via = total[above] - _gap_cost(offset[here, None] - offset[above]) + gain[here, None]
        via[col[above] >= col[here, None]] = -np.inf
        previous[here] = np.where(via.max(axis=1) > total[here], via.argmax(axis=1), -1)
        total[here] = np.maximum(total[here], via.max(axis=1))

    links, at = [], np.argmax(total - _gap_cost(offset - last))
    while at >= 0:
        links.append((int(down[row[at]]), cols[col[at]]))
        at = previous[at]
    return links[::-1]


def _candidates(scores: Scores, detour: Scores) -> tuple[Steps, ...]:
    """The rows and columns of each row's most promising pairings, in reading order."""
    ranked = np.argsort(detour - scores, axis=1, kind="stable")
    promising = np.zeros(scores.shape, bool)
    np.put_along_axis(promising, ranked[:, : MAX_CANDIDATES // len(scores)], True, axis=1)
    return np.nonzero(promising & (scores > 0))
