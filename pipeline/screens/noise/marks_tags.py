"""Finds the tags of an agent's marks: small blocks of one colour, with a light number in them."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import Offset, common, grown, shifted
from pipeline.screens.pixels.screen import Pixels, Screen, boxes_of, cut, kernel

# Agents write their numbers in 8 to 24 px type, and seldom count past 999.
DIGIT_HEIGHTS, MOST_WIDTH = range(5, 20), 2.8
# A digit is this much lighter than its tag, and its strokes are thinner than this.
CONTRAST, STROKE = 36, 5
# A tag may let a tenth of the page show through, and JPEG does about as much.
TINT = 30
# In a window on a digit, this share of the pixels has the tag's colour. Between dark letters, far fewer do.
WINDOW, SOLID = (9, 13), 0.45
# A tag reaches no further beyond its number than this, in heights of a digit. A button does.
PADDING = 0.9
# No tag is narrower or lower, and this share of each row of its margin has its colour.
SMALLEST, FULL = 9, 0.8
# What is left in view of a tag that later ones overlap.
PART_WIDTHS, PART_HEIGHTS = range(7, 48), range(5, 44)


class Tag(NamedTuple):
    box: Box
    colour: Pixels


def digits_of(screen: Screen) -> list[Box]:
    """Light shapes of a digit's size on a darker ground, which ends not far to their left and right."""
    grey = screen.grey
    ground = cv2.morphologyEx(grey, cv2.MORPH_OPEN, kernel(STROKE, STROKE))
    lighter = cv2.subtract(grey, ground)
    level = cv2.min(_below(lighter, TINT), _below(ground, 255 - CONTRAST))
    solid = cv2.threshold(cv2.blur(level, WINDOW), 255 * SOLID, 1, cv2.THRESH_BINARY)[1]
    strokes = cv2.min(
        cv2.threshold(lighter, CONTRAST, 1, cv2.THRESH_BINARY)[1], cv2.dilate(solid, kernel(*WINDOW))
    )
    boxes = np.array([box for box in boxes_of(strokes) if box.height in DIGIT_HEIGHTS], int).reshape(-1, 4)
    x0, y0, x1, y1 = boxes.T[..., None]
    steps = np.arange(round((MOST_WIDTH + PADDING) * DIGIT_HEIGHTS.stop))
    above = (y0 - 2).clip(0)
    shade = grey[above, x0].astype(np.int16)
    kept = (x1 - x0 <= MOST_WIDTH * (y1 - y0)) & (shade < 255 - CONTRAST)
    for xs in (x0 - steps, x1 + steps):
        top, middle, foot, lower = (
            np.abs(grey[y.clip(0, len(grey) - 1), xs.clip(0, grey.shape[1] - 1)] - shade) > TINT
            for y in (above, (y0 + y1) // 2, y1 + 1, y1 + STROKE - 1)
        )
        # Its own outline may leave it just under the number.
        ends = (top & middle & (foot | lower)) | (xs < 0) | (xs >= grey.shape[1])
        kept &= (ends & (steps <= (MOST_WIDTH + PADDING) * (y1 - y0))).any(axis=1, keepdims=True)
    return [Box(*box) for box in boxes[kept[:, 0]].tolist()]


def numbered_tags(screen: Screen, digits: list[Box], under: Pixels | None = None) -> Iterator[Tag]:
    """The tags around some digits, a page's own badges among them. A tag's foot may lie `under` others."""
    edges, tagged = np.array(digits).reshape(-1, 4), np.zeros(len(digits), bool)
    for index, digit in enumerate(digits):
        if not tagged[index] and (tag := _around(screen, digit, under)):
            yield tag
            tagged |= ((edges[:, :2] >= tag.box[:2]) & (edges[:, 2:] <= tag.box[2:])).all(axis=1)


def parts_of_tags(rgb: Pixels, colour: Pixels, outline: Pixels) -> list[Box]:
    """Blocks of a known outline's colour that touch it: tags too pale, or too hidden, to show a number."""
    same = alike(rgb, colour)
    # Without the outline, which would tie the tag to its neighbours; with the strokes of the number.
    apart: Pixels = cv2.subtract(same, outline)
    body: Pixels = cv2.morphologyEx(apart, cv2.MORPH_OPEN, kernel(3, 3))
    body |= apart & cv2.dilate(body, kernel(9, 9))
    solid = cv2.morphologyEx(
        cv2.morphologyEx(body, cv2.MORPH_CLOSE, kernel(9, 9)), cv2.MORPH_OPEN, kernel(7, 5)
    )
    return [
        box
        for box in boxes_of(solid)
        if box.width in PART_WIDTHS
        and box.height in PART_HEIGHTS
        and np.count_nonzero(cut(same, box)) > SOLID * box.area
        and cut(outline, grown(box, STROKE + 1)).any()
    ]


def alike(rgb: Pixels, colour: Pixels, tint: int = TINT) -> Pixels:
    mask: Pixels = cv2.inRange(rgb, colour.astype(float) - tint, colour.astype(float) + tint)
    return mask & np.uint8(1)


def _around(screen: Screen, digit: Box, under: Pixels | None) -> Tag | None:
    # By brightness first, since that is cheap and JPEG keeps little of so small a thing's colour.
    near = cut(screen.grey, grown(digit, 0, 2))
    shade = int(near[0, 0])
    if (under is None and abs(int(near[-1, 0]) - shade) > TINT) or 255 - int(near.max()) > (255 - shade) / 3:
        return None
    wide, high = round((MOST_WIDTH + PADDING) * digit.height), round(PADDING * digit.height) + 2
    area = grown(digit, wide, high)
    rgb = screen.crop(area)
    colour = np.median(rgb[high - 2, wide:-wide], axis=0)
    same = (np.abs(cut(screen.grey, area).astype(int) - shade) <= TINT) & (alike(rgb, colour, 3 * TINT) > 0)
    inside = shifted(common(area, screen.box), Offset(-area.x0, -area.y0))
    same[: inside.y0] = same[inside.y1 :] = same[:, : inside.x0] = same[:, inside.x1 :] = False
    if under is not None:
        same[-high - 2 :] |= cut(under, area)[-high - 2 :] & same[high - 2] > 0
    columns = same[high - 2] & same[1 - high]
    x0, x1 = wide - _reach(columns[:wide][::-1]), wide + digit.width + _reach(columns[-wide:])
    rows = same[:, x0:x1].mean(axis=1) > FULL
    y0 = high - 1 - _reach(rows[: high - 1][::-1])
    y1 = high + digit.height + 1 + _reach(rows[1 - high :])
    block = same[y0:y1, x0:x1]
    if (
        x0 == 0
        or x1 == len(columns)
        or min(block.shape) < SMALLEST
        or not (rows[high - 2] and rows[1 - high])
    ):
        return None
    # Rounded corners end the margins a little before the tag ends.
    columns = same[y0:y1].mean(axis=0) > SOLID
    left, right = _reach(columns[:x0][::-1]), _reach(columns[x1:])
    if max(left, right) > STROKE:
        return None
    # Letters between two lines on a dark bar are no tag: the bar goes on behind the lines.
    if alike(rgb, colour, TINT // 3)[high:-high, np.r_[:x0, x1 : area.width]].mean() > SOLID / 2:
        return None
    # Nor is a word in a tight outline.
    if alike(rgb, colour, 2 * TINT)[y0:y1, x0:x1][2:-2, 2:-2].mean() < SOLID:
        return None
    inked = np.flatnonzero(~same[high:-high, x0:x1].all(axis=0))
    # It has a margin on both sides of its number, and corners, which the loop of a letter has not.
    square = block[[1, 1, -2, -2], [1, -2, 1, -2]].all() and block[1:-1, [1, -2]].mean() > FULL
    if not square or not len(inked) or block.shape[1] > (MOST_WIDTH + PADDING) * digit.height:
        return None
    return Tag(shifted(Box(x0 - left, y0, x1 + right, y1), Offset(area.x0, area.y0)), colour)


def _reach(line: Pixels) -> int:
    return len(line) if line.all() else int(line.argmin())


def _below(grey: Pixels, level: int) -> Pixels:
    return cv2.threshold(grey, level, 255, cv2.THRESH_BINARY_INV)[1]
