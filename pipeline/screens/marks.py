"""Erases the numbered boxes that many agents draw on their screenshots.

A mark is a small flat tag with a white number, and a thin outline of the same colour around a control.
"""

import cv2
import numpy as np

from pipeline.screens.geometry import Offset, shifted
from pipeline.screens.model import Box
from pipeline.screens.screen import Pixels, Screen, boxes_of, cut, kernel

# A tag holds one to three digits. Later tags may hide the lower part of an earlier one.
TAG_WIDTH, TAG_HEIGHT = range(10, 48), range(6, 44)
# The least outline that tells a mark from a badge of the page's own, in pixels.
MIN_OUTLINE = 20
# Outlines are thinner than this, and tags thicker.
STROKE = 5
# Compression and scaling move a mark's colour by up to this much.
SAME_COLOUR = 6
# Greys are the page's own borders and text.
MIN_CHROMA = 12


def without_marks(before: Screen, after: Screen) -> tuple[Screen, Screen]:
    """Both screens with their own marks painted out, and with what the other's tags hide painted out too."""
    (tags_before, lines_before), (tags_after, lines_after) = _marks(before), _marks(after)
    offset = _offset(before, after)
    return (
        _erased(before, lines_before, tags_before | cut(tags_after, shifted(before.box, offset))),
        _erased(after, lines_after, tags_after | cut(tags_before, shifted(after.box, -offset))),
    )


def _marks(screen: Screen) -> tuple[Pixels, Pixels]:
    """Masks of the tags and of the outlines."""
    tags, lines = np.zeros_like(screen.grey), np.zeros_like(screen.grey)
    for colour in _tag_colours(screen):
        low, high = (np.array(colour) + sign * SAME_COLOUR for sign in (-1, 1))
        own = cv2.inRange(screen.rgb, low, high)
        x, y, width, height = cv2.boundingRect(own)
        area = np.s_[y : y + height, x : x + width]
        own = own[area]
        solid = cv2.morphologyEx(own, cv2.MORPH_CLOSE, kernel(9, 11), borderValue=0)
        solid = cv2.morphologyEx(solid, cv2.MORPH_OPEN, kernel(STROKE + 2, STROKE))
        straight = cv2.morphologyEx(own, cv2.MORPH_OPEN, kernel(9, 1)) | cv2.morphologyEx(own, cv2.MORPH_OPEN, kernel(1, 9))
        outline = straight & ~solid
        found = [
            box
            for box in boxes_of(solid)
            if box.width in TAG_WIDTH and box.height in TAG_HEIGHT and cut(own, box).mean() > 255 * 0.4
        ]
        # A colour that also fills large areas is the page's own.
        large = np.count_nonzero(solid) - sum(box.area for box in found)
        if found and np.count_nonzero(outline) >= max(MIN_OUTLINE, large):
            lines[area] |= outline
            for box in found:
                tags[area][box.y0 : box.y1, box.x0 : box.x1] = 255
    return tags, lines


def _tag_colours(screen: Screen) -> list[tuple[int, ...]]:
    """The colours of small flat patches."""
    spread = cv2.morphologyEx(screen.rgb, cv2.MORPH_GRADIENT, kernel(3, 3))
    flat = cv2.inRange(spread, np.zeros(3), np.full(3, SAME_COLOUR / 3))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(flat, connectivity=4)
    colours = set()
    for label, (x, y, width, height, area) in enumerate(stats.tolist()):
        if label and area >= 16 and width < TAG_WIDTH.stop and height < TAG_HEIGHT.stop:
            colour = screen.rgb[y, x + int((labels[y, x : x + width] == label).argmax())]
            if np.ptp(colour) >= MIN_CHROMA:
                colours.add(tuple(colour.tolist()))
    return sorted(colours)


def _offset(before: Screen, after: Screen) -> Offset:
    """How far the page as a whole scrolled. Tags move with it."""
    both = Box(0, 0, min(before.box.x1, after.box.x1), min(before.box.y1, after.box.y1))
    if min(both.width, both.height) < 2:
        return Offset(0, 0)
    (dx, dy), _ = cv2.phaseCorrelate(*(cut(screen.grey, both).astype(np.float32) for screen in (before, after)))
    return Offset(round(dx), round(dy))


def _erased(screen: Screen, lines: Pixels, tags: Pixels) -> Screen:
    if not (lines.any() or tags.any()):
        return screen
    # Strokes carry on under a thin outline. Under a tag there is nothing to go by but the background.
    rgb = cv2.inpaint(screen.rgb, lines & ~tags, 2, cv2.INPAINT_NS)
    hidden = cv2.dilate(tags, kernel(3, 3)) > 0
    weight = (~hidden).astype(np.float32)
    window = (TAG_WIDTH.stop | 1, TAG_WIDTH.stop | 1)
    around = cv2.blur(cv2.medianBlur(rgb, 9) * weight[..., None], window)[hidden]
    rgb[hidden] = around / cv2.blur(weight, window)[hidden, None].clip(1e-3)
    return Screen(rgb, screen.scale)
