"""Takes a blinking text cursor out of a pair."""

from dataclasses import replace

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import grown
from pipeline.screens.pixels.pieces import RULE_WIDTH
from pipeline.screens.pixels.screen import Pixels, Screen, boxes_of, cut, kernel

# A caret is a plain bar: up to this wide, and about as tall as a line.
MAX_WIDTH, MIN_HEIGHT, MAX_HEIGHT = 3, 12, 64
# It has the colour of text, so it differs this much from the field behind it.
CONTRAST = 70


def without_caret(before: Screen, after: Screen, area: Box) -> tuple[Screen, Screen]:
    """Each screen with its caret painted over by what the other screen has there."""
    area = grown(area, MAX_HEIGHT, 4)
    changed = (cv2.absdiff(cut(before.grey, area), cut(after.grey, area)) > CONTRAST).view(np.uint8)
    # A focus ring comes and goes with the caret, and passes just above and below it.
    strokes = cv2.morphologyEx(changed, cv2.MORPH_TOPHAT, kernel(RULE_WIDTH, 1))
    # A letter under the caret interrupts the difference.
    closed = cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, kernel(1, 5))
    upright = cv2.morphologyEx(closed, cv2.MORPH_OPEN, kernel(1, MIN_HEIGHT - 1))
    if not upright.any():
        return before, after
    bars = [
        Box(box.x0 + area.x0, box.y0 + area.y0, box.x1 + area.x0, box.y1 + area.y0)
        for box in boxes_of(upright)
        if box.width <= MAX_WIDTH and MIN_HEIGHT <= box.height <= MAX_HEIGHT and _alone(box, changed)
    ]
    return _painted(before, after, bars), _painted(after, before, bars)


def _alone(bar: Box, changed: Pixels) -> bool:
    """Whether nothing else changed around a bar. The stem of a new letter has company."""
    rows = cut(changed, grown(bar, bar.height, 3))
    around = np.count_nonzero(rows[~rows.all(axis=1)])
    return bool(around - np.count_nonzero(cut(changed, bar)) <= 0.4 * bar.height)


def _painted(screen: Screen, other: Screen, bars: list[Box]) -> Screen:
    carets = [bar for bar in bars if _is_caret(screen, bar)]
    # A screen has one caret. Several bars are content.
    if len(carets) != 1:
        return screen
    x0, y0, x1, y1 = (max(edge, 0) for edge in grown(carets[0], 1))
    x1, y1 = min(x1, screen.box.x1, other.box.x1), min(y1, screen.box.y1, other.box.y1)
    rgb = screen.rgb.copy()
    rgb[y0:y1, x0:x1] = other.rgb[y0:y1, x0:x1]
    return replace(screen, rgb=rgb)


def _is_caret(screen: Screen, bar: Box) -> bool:
    """Whether this screen draws the bar, and it reaches below the baseline, as no l, I or 1 does."""
    around = grown(bar, bar.height, 0)
    patch = cut(screen.grey, around).astype(np.int16)
    ink = np.abs(patch - np.median(cut(screen.grey, grown(around, 0, 3)))) > CONTRAST
    own = slice(bar.height, bar.height + bar.width)
    if not ink[:, own].any(axis=1).all():
        return False
    ink[:, bar.height - 1 : own.stop + 1] = False
    weight = ink[:, ~ink.all(axis=0)].sum(axis=1)
    return not weight.any() or bool(np.flatnonzero(weight > 0.4 * weight.max())[-1] < bar.height - 2)
