"""Notices and erases the numbered boxes that many agents draw on their screenshots.

A mark is a thin outline around a control, and beside it a small tag of the same colour with a number in it.
"""

from dataclasses import replace
from itertools import compress, islice
from statistics import median_low
from typing import NamedTuple

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.noise.hidden import Patch
from pipeline.screens.noise.marks_glance import bold_lines
from pipeline.screens.noise.marks_outlines import APART, THICK, Outline, exact_outlines, outline_of
from pipeline.screens.noise.marks_tags import (
    DIGIT_HEIGHTS,
    PART_WIDTHS,
    TINT,
    Tag,
    alike,
    digits_of,
    numbered_tags,
    parts_of_tags,
)
from pipeline.screens.pixels.geometry import Offset, common, grown, shifted, touches
from pipeline.screens.pixels.screen import Pixels, Screen, cut, kernel

# A page may have a numbered badge on an outlined box, or two. An agent marks every control.
ENOUGH = 3
# A screenshot this wide is from a dense display, where marks are twice the size.
DENSE = 2200
# Some agents also wash the inside of a box with this much of its colour.
WASH = 0.102
# No tag's colour fills this share of a screen.
GROUND = 0.03


class Marks(NamedTuple):
    tags: list[Box]
    lines: Pixels
    washes: list[tuple[Box, Pixels]]


def find_marks(screen: Screen, *, expected: bool = False) -> Marks | None:
    """The marks on one screen. Unless they are `expected`, it takes several clear ones to believe in any."""
    if screen.box.width < DENSE or screen.box.height < 2:
        return _find(screen, expected)
    width, height = (screen.box.width + 1) // 2, (screen.box.height + 1) // 2
    even = screen.crop(Box(0, 0, 2 * width, 2 * height))
    marks = _find(Screen(cv2.resize(even, (width, height), interpolation=cv2.INTER_NEAREST)), expected)
    if marks is None:
        return _find(screen, expected)
    lines = cut(marks.lines.repeat(2, axis=0).repeat(2, axis=1), screen.box)
    washes = [(_doubled(box), colour) for box, colour in marks.washes]
    return Marks([_doubled(box) for box in marks.tags], cv2.dilate(lines, kernel(3, 3)), washes)


def painted_out(screen: Screen, marks: Marks) -> Screen:
    """The screen with its marks painted out, and their places marked as unknown."""
    rgb, hidden = screen.rgb.copy(), np.zeros_like(screen.grey)
    for (x0, y0, x1, y1), colour in marks.washes:
        rgb[y0:y1, x0:x1] = np.rint((rgb[y0:y1, x0:x1] - WASH * colour) / (1 - WASH)).clip(0, 255)
    for (x0, y0, x1, y1), _ in (patches := patches_of(screen, marks)):
        hidden[y0:y1, x0:x1] = 1
    unknown: Pixels = hidden | marks.lines
    # Under a tag there is nothing to go by but the background.
    for box, _ in patches:
        near = grown(box, 2 * THICK)
        if len(around := cut(rgb, near)[cut(unknown, near) == 0]):
            _, at, counts = np.unique((around >> 2) @ (4096, 64, 1), return_index=True, return_counts=True)
            rgb[box.y0 : box.y1, box.x0 : box.x1] = around[at[counts.argmax()]]
    # Strokes carry on under a thin line.
    mended = cv2.inpaint(rgb, cv2.subtract(marks.lines, hidden), 1, cv2.INPAINT_NS)
    return replace(screen, rgb=mended, painted=cv2.dilate(unknown, kernel(3, 3)))


def patches_of(screen: Screen, marks: Marks) -> list[Patch]:
    """What the tags hide, with their smoothed edges."""
    boxes = [common(grown(box, 1), screen.box) for box in marks.tags]
    return [Patch(box, np.ones((box.height, box.width), np.uint8)) for box in boxes]


def _find(screen: Screen, expected: bool) -> Marks | None:
    bold = bold_lines(screen)
    # Each has a top and a foot, and two may share one.
    if len(bold) < 2 * ENOUGH - 1 and not expected:
        return None
    digits = digits_of(screen)
    beside = [grown(line, PART_WIDTHS.stop, DIGIT_HEIGHTS.stop) for line in bold]
    if not expected and not any(islice(numbered_tags(screen, _touching(digits, beside)), ENOUGH - 1, None)):
        return None
    sample = screen.rgb[::8, ::8].copy()
    tags = [tag for tag in numbered_tags(screen, digits) if not _is_ground(sample, tag.colour)]
    if len(tags) < ENOUGH and not expected:
        return None
    covered = _mask(screen, [grown(tag.box, 1) for tag in tags])
    untried = iter(tags)
    traced = ((tag, outline) for tag in untried if (outline := outline_of(screen, tag, covered)))
    found = list(islice(traced, ENOUGH))
    if len(found) < ENOUGH and not expected:
        return None
    boxes, lines, done = _crowded(screen, tags if found else [])
    outlines = [outline for _, outline in found]
    boxes += [tag.box for tag, _ in found]
    washed = _is_washed(screen, outlines)
    for tag in untried:
        drawn = any(touches(tag.box, area) and abs(tag.colour - colour).max() < TINT for area, colour in done)
        if (washed or not drawn) and (outline := outline_of(screen, tag, covered)):
            outlines.append(outline)
            boxes.append(tag.box)
    among = _mask(screen, [grown(box, 1) for box in boxes])
    cut_off = [digit for digit in digits if cut(among, grown(digit, 0, 2))[[0, -1], 0].tolist() == [0, 1]]
    boxes += [tag.box for tag in numbered_tags(screen, cut_off, among)]
    for outline in outlines:
        # Where exact colours survive nothing is blurred, and such a fit has followed letters.
        if not (outline.blurred and len(done) >= ENOUGH):
            _draw(lines, screen, outline)
    washes = {outline.box: outline.colour for outline in outlines if washed}
    return Marks(list(dict.fromkeys(boxes)), lines, list(washes.items())) if boxes else None


def _crowded(screen: Screen, tags: list[Tag]) -> tuple[list[Box], Pixels, list[tuple[Box, Pixels]]]:
    """Where marks crowd, outlines are broken and numbers hidden. Their exact colours still give them away.

    Returns the tags, a mask of the lines, and the area and colour of each outline in that mask.
    """
    # One agent's tags are of one height, give or take the outlines that they touch.
    usual = median_low(tag.box.height for tag in tags) if tags else 0
    sure = [tag for tag in tags if -2 <= tag.box.height - usual < 2 * THICK]
    boxes, lines = [tag.box for tag in sure], np.zeros_like(screen.grey)
    exact = list(exact_outlines(screen, _mask(screen, boxes), sure))
    for area, mask, colour in exact:
        boxes += [shifted(it, Offset(*area[:2])) for it in parts_of_tags(screen.crop(area), colour, mask)]
    among, done = _mask(screen, [grown(box, APART + 1) for box in boxes]), []
    for area, mask, colour in exact:
        if (mask & cut(among, area)).any():
            lines[area.y0 : area.y1, area.x0 : area.x1] |= mask
            done.append((grown(area, THICK), colour))
    return boxes, lines, done


def _touching(boxes: list[Box], others: list[Box]) -> list[Box]:
    ours, theirs = np.array(boxes).reshape(-1, 1, 4), np.array(others).reshape(1, -1, 4)
    touch: Pixels = (ours[..., :2] < theirs[..., 2:]) & (theirs[..., :2] < ours[..., 2:])
    return list(compress(boxes, np.any(np.all(touch, axis=2), axis=1).tolist()))


def _is_ground(sample: Pixels, colour: Pixels) -> bool:
    """Whether the page has whole bars of a colour. Black is not counted: some agents use no other."""
    return bool(colour.max() > THICK and cv2.mean(alike(sample, colour, 2))[0] > GROUND)


def _draw(lines: Pixels, screen: Screen, outline: Outline) -> None:
    # JPEG and scaling leave a fringe of the line's colour beside it.
    outer, inner = (
        grown(outline.box, outline.blurred),
        grown(outline.box, -outline.thickness - outline.blurred),
    )
    for side in (
        outer._replace(y1=inner.y0),
        outer._replace(y0=inner.y1),
        outer._replace(x1=inner.x0),
        outer._replace(x0=inner.x1),
    ):
        x0, y0, x1, y1 = seen = common(side, screen.box)
        if seen.area:
            # The page shows between dashes, and wherever the rectangle was fitted wrongly.
            lines[y0:y1, x0:x1] |= (
                1 if outline.blurred else alike(screen.crop(seen), outline.colour, 2 * TINT)
            )


def _is_washed(screen: Screen, outlines: list[Outline]) -> bool:
    """Whether a box is nearer to its outline's colour inside than outside, by just that share."""
    for box, _, colour, _ in outlines:
        inside, outside = screen.background(grown(box, -THICK - 1)), screen.background(grown(box, THICK))
        if 3 * abs(inside - WASH * colour - (1 - WASH) * outside).max() < abs(inside - outside).max():
            return True
    return False


def _mask(screen: Screen, boxes: list[Box]) -> Pixels:
    mask = np.zeros_like(screen.grey)
    for x0, y0, x1, y1 in (common(box, screen.box) for box in boxes):
        mask[y0:y1, x0:x1] = 1
    return mask


def _doubled(box: Box) -> Box:
    return Box(*(2 * edge for edge in box))
