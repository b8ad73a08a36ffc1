"""Cuts a screen into pieces (lines of text, icons, pictures) from its edges alone, with no model."""

from dataclasses import dataclass

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.screen import Pixels, Screen, kernel

# Grey levels between neighbours: under the faintest placeholder text, over JPEG ringing and shadows.
EDGE = 28
# A straight edge this long belongs to a border or a rule. Letters of ordinary sizes have none.
RULE_WIDTH, RULE_HEIGHT = 41, 25
# No letter is taller, even in a headline on a dense display.
MAX_LETTER = 110
# Text fills more of a small square than a line or a rounded corner passing through it does.
INK_WINDOW, INK_DENSITY = 11, 0.42
# A gap up to this share of the letters' height is a space; a wider one parts two columns.
WORD_GAP, MAX_GAP = 0.8, 32
# Capitals with descenders are up to this much taller than small letters. An icon tile is taller still.
HEIGHT_RATIO = 2.1
# Dots and accents float this far from their letters.
ACCENT_GAP = 1
# Words are joined this many at a time, which keeps a very long page near-linear.
CHUNK = 128
# Anything smaller is a speck of noise or the tip of a corner.
MIN_PIECE = 5


@dataclass(frozen=True, eq=False)
class Layout:
    """The pieces of a screen, between two of its rows."""

    screen: Screen
    pieces: list[Box]
    rules: Pixels
    """A mask of long vertical edges, from row `top` down. They part panels that move independently."""
    top: int

    def rules_left_of(self, box: Box) -> Pixels:
        """For each x on the row of a box, how many vertical rules lie to the left."""
        row = self.rules[np.clip((box.y0 + box.y1) // 2 - self.top, 0, len(self.rules) - 1)] > 0
        return np.cumsum(row & ~np.roll(row, 1))


def layout_of(screen: Screen, top: int = 0, bottom: int | None = None) -> Layout:
    grey = screen.grey[top:bottom]
    if not grey.size:
        return Layout(screen, [], np.zeros((1, screen.box.width), np.uint8), top)
    gradient = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, kernel(2, 2))
    edges = cv2.threshold(gradient, EDGE, 1, cv2.THRESH_BINARY)[1]
    words = _words(edges)
    pieces = [Box(x0, y0 + top, x1, y1 + top) for x0, y0, x1, y1 in _lines(words).tolist()]
    faint = cv2.threshold(gradient, EDGE // 4, 1, cv2.THRESH_BINARY)[1]
    return Layout(screen, pieces, cv2.erode(faint, kernel(1, 2 * RULE_HEIGHT + 1)), top)


def _words(edges: Pixels) -> Pixels:
    """The bounds of every connected shape, less borders and rules."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(edges)
    x, y, width, height, _ = stats.T
    across = _runs(edges, RULE_WIDTH, 1)
    ruled = np.bincount(labels[across.view(bool)], minlength=len(stats)) > 0
    is_frame = (ruled & (width > 1.3 * height)) | (height > MAX_LETTER)
    is_frame |= ((height > RULE_HEIGHT) & (width <= 3)) | ((height > 2 * RULE_HEIGHT) & (height > 7 * width))
    is_frame[0] = False
    is_word = ~is_frame
    is_word[0] = False
    found = [np.stack([x, y, x + width, y + height], axis=1)[is_word]]

    # What touches a frame is part of its shape: underlined text, a tight label, the detail of a picture.
    rest = edges & ~(across | _runs(edges, 1, RULE_HEIGHT))
    loose = np.flatnonzero(rest.view(bool))
    rest.flat[loose[~is_frame[labels.flat[loose]]]] = 0
    window = (INK_WINDOW, INK_WINDOW)
    dense = cv2.boxFilter(rest, -1, window, normalize=False, borderType=cv2.BORDER_CONSTANT)
    core = (dense > INK_DENSITY * INK_WINDOW**2).view(np.uint8)
    if core.any():
        x, y, width, height, _ = cv2.connectedComponentsWithStats(rest & cv2.dilate(core, kernel(15, 15)))[
            2
        ].T
        found.append(np.stack([x, y, x + width, y + height], axis=1)[1:])
    return np.concatenate(found)


def _runs(mask: Pixels, width: int, height: int) -> Pixels:
    shape = kernel(width, height)
    return cv2.dilate(cv2.erode(mask, shape, borderValue=0), shape)


def _lines(words: Pixels) -> Pixels:
    """Joins words that stand side by side, and are of a kind, into lines."""
    words = words[np.argsort(words[:, 1], kind="stable")].astype(np.int32)
    line = np.arange(len(words))
    if not len(words):
        return words
    first, second = np.hstack([_joins(words, start) for start in range(0, len(words), CHUNK)])
    while (line[first] != line[second]).any():
        np.minimum.at(line, first, line[second])
        np.minimum.at(line, second, line[first])
        line = line[line]
    low, high = np.full((len(words), 2), 1 << 30), np.zeros((len(words), 2), int)
    np.minimum.at(low, line, words[:, :2])
    np.maximum.at(high, line, words[:, 2:])
    size = high - low
    lines: Pixels = np.hstack([low, high])[(size.min(axis=1) >= 3) & (size.max(axis=1) > MIN_PIECE)]
    return lines


def _joins(words: Pixels, start: int) -> Pixels:
    """The pairs that join, for one chunk of words sorted by their tops."""
    chunk = words[start : start + CHUNK]
    below = words[start : np.searchsorted(words[:, 1], chunk[:, 3].max() + ACCENT_GAP, side="right")]
    gap = np.maximum(below[:, 0] - chunk[:, 2, None], chunk[:, 0, None] - below[:, 2])
    i, j = np.nonzero((gap <= MAX_GAP) & (below[:, 1] <= chunk[:, 3, None] + ACCENT_GAP))
    a, b, gap = chunk[i], below[j], gap[i, j]
    shared = np.minimum(a[:, 3], b[:, 3]) - np.maximum(a[:, 1], b[:, 1])
    heights = np.sort([a[:, 3] - a[:, 1], b[:, 3] - b[:, 1]], axis=0)
    short, tall = heights
    alike = (tall <= HEIGHT_RATIO * short) & (shared * 2 >= short)
    alike &= gap <= WORD_GAP * np.minimum(tall, 1.4 * short)
    tiny = (short <= np.maximum(MIN_PIECE + 2, tall // 4)) & (tall <= MAX_LETTER)
    stop = tiny & (shared > 0) & (gap <= np.minimum(WORD_GAP * tall, 2 * short + 3))
    narrow = np.minimum(a[:, 2] - a[:, 0], b[:, 2] - b[:, 0]) <= tall
    accent = tiny & narrow & (shared >= -ACCENT_GAP) & (gap < 0) & (short * 3 <= tall + 3)
    return np.stack([i, j])[:, alike | stop | accent] + start
