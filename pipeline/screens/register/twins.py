"""Finds the pieces of two screens that look alike, by their size and a thumbnail."""

import cv2
import numpy as np

from pipeline.screens.pixels.geometry import JITTER
from pipeline.screens.pixels.pieces import CHUNK, Layout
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
    by_width = np.argsort(a[:, 2] - a[:, 0], kind="stable")
    found = [
        _nearest(by_width[start : start + CHUNK], a, b, looks_a, looks_b) for start in range(0, len(a), CHUNK)
    ]
    i_of, j_of, unlike = (np.concatenate(column) for column in zip(*found, strict=True))
    order = np.lexsort((j_of, i_of))
    i_of, j_of, gap = i_of[order], j_of[order], unlike[order].clip(0).astype(float) + ALIKE
    best_a, best_b = np.ones(len(a)), np.ones(len(b))
    np.minimum.at(best_a, i_of, gap)
    np.minimum.at(best_b, j_of, gap)
    quality = np.sqrt(np.minimum(best_a[i_of], best_b[j_of]) / gap)
    # However poor its rivals, a loose likeness is weak evidence.
    return i_of, j_of, quality * (1 - gap / (1 - TWIN)).clip(0.1)


def _nearest(
    chunk: Pixels, a: Pixels, b: Pixels, looks_a: Pixels, looks_b: Pixels
) -> tuple[Pixels, Pixels, Pixels]:
    """The best twins of some pieces of about one width, and how unlike each is."""
    (width, height), size_b = (a[chunk, 2:] - a[chunk, :2]).T[..., None], b[:, 2:] - b[:, :2]
    slack = JITTER + 1 + STRETCH * width
    others = np.flatnonzero((size_b[:, 0] >= (width - slack).min()) & (size_b[:, 0] <= (width + slack).max()))
    # Not `@`, whose threads cost more than so small a product.
    apart = 1 - np.abs(np.einsum("ik,jk->ij", looks_a[chunk], looks_b[others]))
    i, j = np.nonzero(apart <= 1 - TWIN)
    step = np.abs(b[others[j], :2] - a[chunk[i], :2])
    fits = (np.abs(size_b[others[j], 0] - width[i, 0]) <= slack[i, 0]) & (step[:, 1] < REACH)
    fits &= np.abs(size_b[others[j], 1] - height[i, 0]) <= JITTER + 1
    i, j, distance = i[fits], j[fits], step[fits] @ (SIDEWAYS, 1)
    ranked = np.lexsort((distance, apart[i, j].round(3), i))
    rank = np.arange(len(i)) - np.searchsorted(i, i)
    kept = ranked[(rank < MAX_TWINS) | (distance[ranked] <= SIDEWAYS * JITTER)]
    return chunk[i[kept]], others[j[kept]], apart[i[kept], j[kept]]


def _thumbnails(layout: Layout) -> Pixels:
    patches = [cut(layout.screen.grey, piece) for piece in layout.pieces]
    small = np.array([cv2.resize(patch, THUMBNAIL, interpolation=cv2.INTER_AREA) for patch in patches])
    centred = small.astype(np.float32)
    # Every line of text is dark in its middle rows. Taking that out leaves what tells lines apart.
    centred -= 0.5 * centred.mean(axis=2, keepdims=True) + 0.5 * centred.mean(axis=(1, 2), keepdims=True)
    flat = centred.reshape(len(patches), -1)
    unit: Pixels = flat / (np.linalg.norm(flat, axis=1, keepdims=True) + 1e-3)
    return unit
