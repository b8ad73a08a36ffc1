"""Cuts a screen into pieces (lines of text, icons, pictures) from its edges alone, with no model."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.pixels.screen import Pixels, Screen, boxes_of, kernel, labelled

# Grey levels between neighbours: under the faintest placeholder text, over JPEG ringing and shadows.
EDGE = 28
# JPEG rings within a block of a strong edge, at less than a quarter of its strength.
JPEG_BLOCK, RINGING = 11, 4
# A straight edge this long belongs to a border or a rule. Letters of ordinary sizes have none.
RULE_WIDTH, RULE_HEIGHT = 41, 25
# No letter is taller, even in a headline on a dense display.
MAX_LETTER = 110
# Text fills more of a small square than a line or a rounded corner passing through it does.
INK_WINDOW, INK_DENSITY = 11, 0.42
# A gap up to this share of the letters' height is a space; a wider one parts two columns.
WORD_GAP, MAX_GAP = 1.0, 32
# Capitals with descenders are up to this much taller than small letters. An icon tile is taller still.
HEIGHT_RATIO = 2.1
# Dots and accents float this far from their letters.
ACCENT_GAP = 2
# Words are joined this many at a time, which keeps a very long page near-linear.
CHUNK = 128
# Anything smaller is a speck of noise or the tip of a corner.
MIN_PIECE = 5
# No page has a piece to every so many pixels; the densest spreadsheet has half as many. Of such a texture
# only the largest pieces are followed, and the rest is compared as a picture.
CROWDED, CROWD = 900, 1500


@dataclass(frozen=True, eq=False)
class Layout:
    """The pieces of a screen, between two of its rows."""

    screen: Screen
    pieces: list[Box]
    words: Pixels
    """The bounds of the connected shapes that the pieces are made of."""
    rules: Pixels
    """A mask of long vertical edges, from row `top` down. They part panels that move independently."""
    top: int

    def shapes_within(self, box: Box) -> list[Box]:
        inside = (self.words[:, :2] >= box[:2]).all(axis=1) & (self.words[:, 2:] <= box[2:]).all(axis=1)
        return [Box(*word) for word in self.words[inside].tolist()]

    def between(self, top: int, bottom: int) -> "Layout":
        return replace(self, pieces=[piece for piece in self.pieces if piece.y1 > top and piece.y0 < bottom])

    def rules_left_of(self, box: Box) -> Pixels:
        """For each x on the row of a box, how many vertical rules lie to the left."""
        row = self.rules[min(max((box.y0 + box.y1) // 2 - self.top, 0), len(self.rules) - 1)] > 0
        row[1:] &= ~row[:-1]
        return np.cumsum(row)


def layout_of(screen: Screen, top: int = 0, bottom: int | None = None) -> Layout:
    grey = screen.grey[top:bottom]
    if not grey.size:
        return Layout(screen, [], np.zeros((0, 4), int), np.zeros((1, screen.box.width), np.uint8), top)
    gradient = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, kernel(2, 2))
    least: Pixels = cv2.dilate(gradient, kernel(JPEG_BLOCK, JPEG_BLOCK))
    least //= RINGING
    edges = ((gradient > least) & (gradient > EDGE)).view(np.uint8)
    rules = cv2.erode((gradient > EDGE // 4).view(np.uint8), kernel(1, 2 * RULE_HEIGHT + 1))
    del gradient, least
    # Twice, because a run of small letters is taller, and reaches farther, once it is part of a line.
    words = _words(edges) + np.array([0, top, 0, top])
    lines = np.concatenate([_lines(_lines(words)), _lines(_enclosed(words))])
    pieces = list(dict.fromkeys(Box(*line) for line in lines.tolist()))
    if len(pieces) > max(CROWD, grey.size // CROWDED):
        pieces = sorted(pieces, key=lambda piece: -piece.area)[:CROWD]
    return Layout(screen, pieces, words, rules, top)


def _words(edges: Pixels) -> Pixels:
    """The bounds of every connected shape, less borders and rules."""
    labels, bounds = labelled(edges)
    x, y, width, height = bounds.astype(int).T
    across = _runs(edges, RULE_WIDTH, 1)
    ruled = np.bincount(labels[across.view(bool)], minlength=len(bounds) + 1)[1:] > 0
    upright = ((height > RULE_HEIGHT) & (width <= 3)) | ((height > 2 * RULE_HEIGHT) & (height > 7 * width))
    is_frame = (ruled & (width > 1.3 * height)) | (height > MAX_LETTER) | upright
    words: Pixels = np.stack([x, y, x + width, y + height], axis=1)[~is_frame]

    # What touches a frame is part of its shape: underlined text, a tight label, the detail of a picture.
    rest: Pixels = cv2.subtract(edges, cv2.max(across, _runs(edges, 1, RULE_HEIGHT)))
    loose = np.flatnonzero(rest.view(bool))
    rest.ravel()[loose] = is_frame[labels.ravel()[loose] - 1]
    del labels, across
    window = (INK_WINDOW, INK_WINDOW)
    dense = cv2.boxFilter(rest, -1, window, normalize=False, borderType=cv2.BORDER_CONSTANT)
    core = (dense > int(INK_DENSITY * INK_WINDOW**2)).view(np.uint8)
    if not cv2.countNonZero(core):
        return words
    # Closing mends the letters that a line was struck through.
    kept = cv2.morphologyEx(rest & cv2.dilate(core, kernel(15, 15)), cv2.MORPH_CLOSE, kernel(1, 5))
    return np.concatenate([words, np.array(boxes_of(kept), int).reshape(-1, 4)])


def _runs(mask: Pixels, width: int, height: int) -> Pixels:
    shape = kernel(width, height)
    return cv2.dilate(cv2.erode(mask, shape, borderValue=0), shape)


def _enclosed(words: Pixels) -> Pixels:
    """The shapes inside small shapes. A count on a badge is too fine to be judged along with the badge."""
    height = words[:, 3] - words[:, 1]
    small = words[(height > MIN_PIECE + 1) & (height < RULE_HEIGHT)]
    holders = words[(height > 2 * MIN_PIECE + 2) & (height < 2 * RULE_HEIGHT)]
    inside = np.zeros(len(small), bool)
    for start in range(0, len(holders), CHUNK):
        x0, y0, x1, y1 = holders[start : start + CHUNK].T[..., None]
        inside |= (
            (small[:, 0] > x0 + 1) & (small[:, 1] > y0 + 1) & (small[:, 2] < x1 - 1) & (small[:, 3] < y1 - 1)
        ).any(axis=0)
    enclosed: Pixels = small[inside]
    return enclosed


def _lines(words: Pixels) -> Pixels:
    """Joins words that stand side by side, and are of a kind, into lines."""
    words = words[np.argsort(words[:, 1], kind="stable")].astype(np.int32)
    if not len(words):
        return words
    line = groups(len(words), *np.hstack([_joins(words, start) for start in range(0, len(words), CHUNK)]))
    low, high = np.full((len(words), 2), 1 << 30), np.zeros((len(words), 2), int)
    np.minimum.at(low, line, words[:, :2])
    np.maximum.at(high, line, words[:, 2:])
    size = high - low
    lines: Pixels = np.hstack([low, high])[(size.min(axis=1) >= 3) & (size.max(axis=1) > MIN_PIECE)]
    return lines


def groups(count: int, first: Pixels, second: Pixels) -> Pixels:
    """For each of some things, the lowest index that a chain of these pairs joins it to."""
    group = np.arange(count)
    while (group[first] != group[second]).any():
        np.minimum.at(group, first, group[second])
        np.minimum.at(group, second, group[first])
        group = group[group]
    return group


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
    tiny &= np.where(a[:, 3] - a[:, 1] == short, a[:, 2] - a[:, 0], b[:, 2] - b[:, 0]) <= np.maximum(
        tall // 2, 16
    )
    stop = (
        tiny & (shared > 0) & (gap <= np.minimum(np.minimum(tall, 2 * short + 3), np.maximum(tall // 4, 10)))
    )
    narrow = np.minimum(a[:, 2] - a[:, 0], b[:, 2] - b[:, 0]) <= tall
    accent = tiny & narrow & (shared >= -ACCENT_GAP) & (gap < 0) & (short * 3 <= tall + 3)
    return np.stack([i, j])[:, alike | stop | accent] + start
