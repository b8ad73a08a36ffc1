"""How alike two steps are by their pixels, where a hash cannot tell them apart.

Screens are cut into blocks of about one word. A block counts against a pairing only so far as another
partner fits it better. What differs from every partner (a new header, noise, an agent's coloured boxes)
therefore drops out, and one typed field decides.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pipeline.compare.chain import Scores, Steps, relative
from pipeline.compare.likeness import STRANGERS
from pipeline.screens.sketch import COLUMNS, Sketch

Blocks = NDArray[np.uint8]  # step x block x cell
Differences = NDArray[np.float32]

# In cells: 64x24 pixels of a screen 1280 wide.
BLOCK_ROWS, BLOCK_COLUMNS = 6, 8
# JPEG and font smoothing move a cell by up to this many grey levels.
CELL_NOISE = 6
# What one faint letter adds to a block, in grey levels summed over its cells.
BLOCK_NOISE = 60
# The weight of a block that changes at every step, as a clock does, against 1 for a field filled in once.
RESTLESS_WEIGHT = 0.05
# In blocks: a rival must fit this much better to halve a pairing's score.
RIVAL_MARGIN = 0.2
# A banner that pushes the page down moves at least this share of its edges.
SHIFTED_SHARE = 0.15


class SketchLikeness:
    """A step without a sketch is a stranger to all."""

    def __init__(self, before: Sequence[Sketch | None], after: Sequence[Sketch | None]) -> None:
        self._drawn = [np.array([sketch is not None for sketch in side]) for side in (before, after)]
        height = max((len(sketch) for sketch in (*before, *after) if sketch is not None), default=1)
        a, b = (_stack(side, -(-height // BLOCK_ROWS) * BLOCK_ROWS) for side in (before, after))
        shift = _common_shift(a, b)
        layers = [_blocks(screens) for screens in (a, b, *([np.roll(b, -shift, axis=1)] if shift else []))]
        # A block that is the same at every step tells no two apart, and on a form most are.
        varies = np.any([(np.ptp(layer, axis=0) > 2 * CELL_NOISE).any(axis=1) for layer in layers], axis=0)
        self._a, self._b, *self._shifted = (layer[:, varies] for layer in layers)
        self._weights = _weights(self._a, self._b)
        inked = [(np.ptp(layer, axis=2) > 2 * CELL_NOISE).sum(axis=1) for layer in layers]
        self._inked = inked[0], inked[1]

    def __call__(self, rows: Steps, cols: Steps) -> Scores:
        scores = np.full((len(rows), len(cols)), STRANGERS)
        drawn = self._drawn[0][rows], self._drawn[1][cols]
        if drawn[0].any() and drawn[1].any():
            scores[np.ix_(*drawn)] = self._scores(rows[drawn[0]], cols[drawn[1]])
        return scores

    def _scores(self, rows: Steps, cols: Steps) -> Scores:
        a = self._a[rows]
        apart = _all_differences(a, self._b[cols])
        for shifted in self._shifted:
            # Block by block, since a sidebar may stay. The surcharge lets a true scroll step find its equal.
            np.minimum(apart, _all_differences(a, shifted[cols]) + BLOCK_NOISE, out=apart)
        best_for_col = apart.min(axis=0)
        distance, unlike = np.empty(apart.shape[:2]), np.empty(apart.shape[:2])
        for at, row in enumerate(apart):
            excess = (row - np.minimum(row.min(axis=0), best_for_col)) / (row + BLOCK_NOISE)
            distance[at] = (excess**2 * self._weights).sum(axis=1)
            unlike[at] = (row / (row + 4 * BLOCK_NOISE)).sum(axis=1)
        inked = np.maximum(self._inked[0][rows, None], self._inked[1][cols]).clip(1)
        resemblance = np.maximum(1 - (unlike / inked) ** 2, STRANGERS)
        scores: Scores = relative(distance, RIVAL_MARGIN) * resemblance
        return scores


def _stack(sketches: Sequence[Sketch | None], height: int) -> NDArray[np.uint8]:
    screens = np.full((len(sketches), height, COLUMNS), 255, np.uint8)
    for screen, sketch in zip(screens, sketches, strict=True):
        if sketch is not None:
            screen[: len(sketch)] = sketch
    return screens


def _blocks(screens: NDArray[np.uint8]) -> Blocks:
    cut = screens.reshape(len(screens), -1, BLOCK_ROWS, COLUMNS // BLOCK_COLUMNS, BLOCK_COLUMNS)
    return cut.swapaxes(2, 3).reshape(len(screens), -1, BLOCK_ROWS * BLOCK_COLUMNS)


def _differences(a: Blocks, b: Blocks) -> Differences:
    apart = np.maximum(a, b) - np.minimum(a, b)
    above_noise = np.maximum(apart, CELL_NOISE) - CELL_NOISE
    return np.asarray(above_noise.sum(axis=-1, dtype=np.uint16), np.float32)


def _all_differences(a: Blocks, b: Blocks) -> Differences:
    if len(a) > len(b):
        return _all_differences(b, a).swapaxes(0, 1)
    return np.stack([_differences(screen, b) for screen in a])


def _weights(a: Blocks, b: Blocks) -> Scores:
    changes = np.concatenate([_differences(side[1:], side[:-1]) > BLOCK_NOISE / 4 for side in (a, b)])
    calm = 1 - changes.sum(axis=0) / max(len(changes), 1)
    return np.maximum(calm**2, RESTLESS_WEIGHT)


def _common_shift(a: NDArray[np.uint8], b: NDArray[np.uint8]) -> int:
    """How many rows lower the candidate's content lies throughout, or 0."""
    edges_a, edges_b = (np.abs(np.diff(screens.mean(axis=0), axis=0)) for screens in (a, b))
    lost, gained = (edges_a - edges_b).clip(0), (edges_b - edges_a).clip(0)
    if lost.sum() <= SHIFTED_SHARE * edges_a.sum():
        return 0
    # Entry (i, j) says how well row i's lost edges fit row j's gained ones, so a diagonal is one shift.
    fit = np.sqrt(lost) @ np.sqrt(gained).T
    return max(range(-len(fit) // 2, len(fit) // 2), key=lambda shift: float(np.trace(fit, shift)))
