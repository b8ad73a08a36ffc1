"""Measures on the sketches of two runs of steps."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pipeline.align.chain import Scores
from pipeline.align.sketch import COLUMNS, Sketch

Screens = NDArray[np.uint8]  # step x row x column
_Cell = TypeVar("_Cell", bound=np.generic)

# A cell in which partners usually differ by this much ink counts half.
NOISY_INK = 2
# Two steps whose ink correlates this well show one page. A typed field leaves 0.99, a scroll under 0.5.
SAME_PAGE = 0.8
# A field is entered and left once on each side. What changes more often is restless, like a clock.
FIELD_CHANGES = 4
# As a share of the steps, that bound stays between these, for long runs and for short ones.
RESTLESS_SHARES = (0.3, 0.7)
# How many columns a clock's slow digits lie from its fast ones.
PATCH_REACH = 3
# Noise in a restless patch counts this many times over, so that only an exact match there (a counter) tells.
RESTLESS_NOISE = 12
# Noise is measured on at most this many steps a side.
NOISE_SAMPLES = 32
# A banner may push down one column of the page and not the next, so each of these strips decides for itself.
STRIPS = 8
# A shift must bring this share of the ink into line, or it is chance.
SHIFT_GAIN = 0.1
# Sketches become floats this many at a time, to bound memory.
BATCH = 128


def stack(sketches: Sequence[Sketch | None], height: int) -> Screens:
    screens = np.zeros((len(sketches), height, COLUMNS), np.uint8)
    for screen, sketch in zip(screens, sketches, strict=True):
        if sketch is not None:
            screen[: len(sketch)] = sketch
    return screens


def distances(a: Screens, b: Screens, weights: Scores) -> Scores:
    """The squared, weighted distance of each of `a` from each of `b`."""

    def measure(rows: Screens, cols: Screens) -> Scores:
        left, right = ((screens * weights).reshape(len(screens), -1) for screens in (rows, cols))
        squared: Scores = np.vecdot(left, left)[:, None] + np.vecdot(right, right) - 2 * (left @ right.T)
        return squared

    return _in_batches(measure, a, b)


def correlations(a: Screens, b: Screens) -> Scores:
    def measure(rows: Screens, cols: Screens) -> Scores:
        # The root keeps one detailed picture from ruling the page.
        left, right = (
            np.sqrt(screens.reshape(len(screens), -1), dtype=np.float32) for screens in (rows, cols)
        )
        for ink in (left, right):
            ink -= ink.mean(axis=1, keepdims=True)
            ink /= np.sqrt(np.vecdot(ink, ink)).clip(1)[:, None]
        return (left @ right.T).astype(np.float64)

    return _in_batches(measure, a, b)


def reliability(a: Screens, b: Screens) -> Scores:
    """A weight for each cell: 1 where a step and its nearest partner agree, near 0 where they seldom do."""
    shorter, longer = sorted((a, b), key=len)
    some, restless = shorter[:: len(shorter) // NOISE_SAMPLES + 1], _restless(a, b)
    weights = np.ones(a.shape[1:])
    # The first round's partners may have been chosen by the clock. The second's are not.
    for _ in range(2):
        partners = longer[distances(some, longer, weights).argmin(axis=1)]
        noise = np.quantile(np.abs(some.astype(np.int16) - partners), 0.5, axis=0, method="lower")
        # Two clocks agree on some digits by chance, so a restless patch is as noisy as its worst cell.
        noise = np.where(restless, RESTLESS_NOISE * _spread(_spread(noise)), noise)
        weights = 1 / (1 + (noise / NOISY_INK) ** 2)
    return weights


def undo_shift(a: Screens, b: Screens) -> None:
    """Moves the candidate's content back, in place, if a banner has pushed it down on every screen."""
    usual = [np.sqrt(screens.mean(axis=0)) for screens in (a, b)]
    # Less each column's mean, since a vertical line fits at any shift.
    left, right = (np.stack(np.hsplit(ink - ink.mean(axis=0), STRIPS)) for ink in usual)
    products = left @ right.swapaxes(1, 2)
    reach = a.shape[1] // 2
    fits = np.array([np.trace(products, by, axis1=1, axis2=2) for by in range(-reach, reach + 1)])
    gains = fits - fits[reach]
    best = int(gains.clip(0).sum(axis=1).argmax())
    if gains[best].clip(0).sum() <= SHIFT_GAIN * np.linalg.norm(left) * np.linalg.norm(right):
        return
    moved = gains[best] >= 0
    # A parabola through the peak finds the shift to a fraction of a row.
    low, peak, high = np.pad(fits[:, moved].sum(axis=1), 1)[best : best + 3]
    fraction = np.clip((high - low) / max(2 * (2 * peak - low - high), 1), -0.5, 0.5)
    whole, part = divmod(best - reach + fraction, 1)
    columns = np.repeat(moved, COLUMNS // STRIPS)
    for screen in b:
        above, below = (np.roll(screen[:, columns], -int(whole) - by, axis=0) for by in (0, 1))
        screen[:, columns] = np.rint((1 - part) * above + part * below)


def _restless(a: Screens, b: Screens) -> NDArray[np.bool_]:
    """The cells in and around what keeps changing while the page stays."""
    moves = [
        np.abs(after.astype(np.int16) - before) > 1
        for side in (a, b)
        for before, after in list(pairwise(side))[:: len(side) // NOISE_SAMPLES + 1]
        if correlations(before[None], after[None]) > SAME_PAGE
    ]
    least, most = (share * len(moves) for share in RESTLESS_SHARES)
    calm = min(max(FIELD_CHANGES, least), most)
    return _spread(sum(moves, np.zeros(a.shape[1:])) > calm)


def _spread(cells: NDArray[_Cell]) -> NDArray[_Cell]:
    """Each cell becomes the greatest in its patch."""
    for axis, reach in enumerate((1, PATCH_REACH)):
        margins = [(reach, reach) if at == axis else (0, 0) for at in (0, 1)]
        cells = sliding_window_view(np.pad(cells, margins), 2 * reach + 1, axis).max(axis=-1)
    return cells


def _in_batches(measure: Callable[[Screens, Screens], Scores], a: Screens, b: Screens) -> Scores:
    down, across = ([side[at : at + BATCH] for at in range(0, len(side), BATCH)] for side in (a, b))
    return np.block([[measure(rows, cols) for cols in across] for rows in down])
