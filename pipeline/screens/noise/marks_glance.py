"""A glance that tells most screens from one with marks, since live mode has to ask of every screenshot."""

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.noise.marks_outlines import DASHED, THICK
from pipeline.screens.noise.marks_tags import TINT
from pipeline.screens.pixels.screen import Screen, boxes_of, kernel

# Every so many columns are looked at, which no usual length of dash is a multiple of, and so many at a time.
STEP, STRETCH = 7, 7
# Two rows of one line are this much alike, under JPEG too.
ALIKE = 12


def bold_lines(screen: Screen) -> list[Box]:
    """Level lines of two pixels or a little more. A page's own rules, and the bars of letters, have one."""
    grey = np.ascontiguousarray(screen.grey[:, ::STEP])
    if len(grey) <= THICK:
        return []
    shape = kernel(1, THICK + 1)
    ridge = cv2.max(*(cv2.morphologyEx(grey, how, shape) for how in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT)))
    bold = (cv2.min(ridge[1:], ridge[:-1]) > TINT) & (cv2.absdiff(grey[1:], grey[:-1]) <= ALIKE)
    # A line has one shade all along, and no letters in the gaps between its dashes.
    shades = np.where(bold, grey[1:], 0), np.where(bold, 255 - grey[1:], 0)
    lightest, darkest = (cv2.dilate(it, kernel(STRETCH, 1)) for it in shades)
    even = cv2.subtract(lightest, cv2.bitwise_not(darkest)) <= 2 * ALIKE
    inked = ((ridge[1:] > TINT) & ~bold).view(np.uint8)
    counts = [cv2.boxFilter(it, -1, (STRETCH, 1), normalize=False) for it in (bold.view(np.uint8), inked)]
    lines = (counts[0] > DASHED * STRETCH + 1) & (counts[1] == 0) & even
    return [
        Box((box.x0 - STRETCH // 2) * STEP, box.y0, (box.x1 + STRETCH // 2) * STEP, box.y1 + 1)
        for box in boxes_of(lines.view(np.uint8))
    ]
