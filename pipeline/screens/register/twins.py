"""Finds the pieces of two screens that look alike, by their size and a thumbnail."""

import cv2
import numpy as np

from pipeline.screens.pixels.geometry import JITTER
from pipeline.screens.pixels.pieces import Layout
from pipeline.screens.pixels.screen import Pixels, cut

# Coarse enough that two renderings of a line agree, fine enough that different words do not.
THUMBNAIL = (24, 6)
# Thumbnails that correlate this well may show the same thing.
TWIN = 0.75
# Correlations closer than this are equally good: a table's stripes make that much difference.
ALIKE = 0.01
# Hinting changes the width of a line by up to this share.
STRETCH = 0.05
# A table of equal cells makes every cell a twin of every other. The nearest few are enough.
MAX_TWINS = 12
# Nothing is followed farther up or down than two screens, which keeps a very long page near-linear.
REACH = 2200
# Pages scroll up and down, so a step sideways counts this many times over.
SIDEWAYS = 10


def twins(before: Layout, after: Layout) -> tuple[Pixels, Pixels, Pixels]:
    """The indexes of pieces that look alike, and how alike: 1 for the best that either piece has."""
    a, b = np.array(before.pieces), np.array(after.pieces)
    looks_a, looks_b = _thumbnails(before), _thumbnails(after)
    size_a, size_b = a[:, 2:] - a[:, :2], b[:, 2:] - b[:, :2]
    by_top = np.argsort(b[:, 1], kind="stable")
    tops = b[by_top, 1]
    rows, columns, unlike = [], [], []
    for i in range(len(a)):
        slack = (JITTER + 1 + STRETCH * size_a[i, 0], JITTER + 1)
        near = by_top[slice(*np.searchsorted(tops, [a[i, 1] - REACH, a[i, 1] + REACH]))]
        fitting = near[(np.abs(size_b[near] - size_a[i]) <= slack).all(axis=1)]
        apart = 1 - np.abs(looks_b[fitting] @ looks_a[i])
        distance = np.abs(b[fitting, :2] - a[i, :2]) @ (SIDEWAYS, 1)
        best = np.lexsort((distance, apart.round(3)))[:MAX_TWINS]
        best = np.union1d(best, np.flatnonzero(distance <= SIDEWAYS * JITTER))
        best = best[apart[best] <= 1 - TWIN]
        rows += [i] * len(best)
        columns += fitting[best].tolist()
        unlike += apart[best].clip(0).tolist()
    i_of, j_of, gap = np.array(rows, int), np.array(columns, int), np.array(unlike) + ALIKE
    best_a, best_b = np.ones(len(a)), np.ones(len(b))
    np.minimum.at(best_a, i_of, gap)
    np.minimum.at(best_b, j_of, gap)
    quality = np.sqrt(np.minimum(best_a[i_of], best_b[j_of]) / gap)
    # However poor its rivals, a loose likeness is weak evidence.
    return i_of, j_of, quality * (1 - gap / (1 - TWIN)).clip(0.1)


def _thumbnails(layout: Layout) -> Pixels:
    patches = [cut(layout.screen.grey, piece) for piece in layout.pieces]
    small = np.array([cv2.resize(patch, THUMBNAIL, interpolation=cv2.INTER_AREA) for patch in patches])
    centred = small.astype(np.float32)
    # Every line of text is dark in its middle rows. Taking that out leaves what tells lines apart.
    centred -= 0.5 * centred.mean(axis=2, keepdims=True) + 0.5 * centred.mean(axis=(1, 2), keepdims=True)
    flat = centred.reshape(len(patches), -1)
    unit: Pixels = flat / (np.linalg.norm(flat, axis=1, keepdims=True) + 1e-3)
    return unit
