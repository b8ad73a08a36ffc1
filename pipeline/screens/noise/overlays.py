"""Takes off a screenshot what is no part of the page: the mouse pointer, and an agent's numbered boxes."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.noise.hidden import Patch, erased, evened
from pipeline.screens.noise.marks import find_marks, painted_out, patches_of
from pipeline.screens.noise.marks_tags import CONTRAST, PART_HEIGHTS, SMALLEST, TINT
from pipeline.screens.noise.pointer import find_pointers
from pipeline.screens.pixels.geometry import Offset, common, grown
from pipeline.screens.pixels.screen import Screen, boxes_of, cut, kernel, strongest

# Two tags of different colours differ everywhere but in their numbers: in this share of their pixels.
FILLED = 0.7


class Bare(NamedTuple):
    """One screen without its overlays. `screen.painted` is where its pixels are guesses."""

    screen: Screen
    original: Screen
    pointers: list[Patch]
    tags: list[Patch]
    live: bool

    @property
    def pointed(self) -> list[Box]:
        return [patch.box for patch in self.pointers]


def bare(screen: Screen, *, live: bool, marks: bool) -> Bare:
    """`marks` says that the agent draws boxes. Live mode looks for them, and for the pointer, unasked."""
    found = find_marks(screen, expected=marks) if live or marks else None
    unmarked = painted_out(screen, found) if found else screen
    pointers = find_pointers(screen) if live else []
    return Bare(
        erased(unmarked, pointers), screen, pointers, patches_of(screen, found) if found else [], live
    )


def mended(before: Bare, after: Bare) -> tuple[Screen, Screen]:
    """Each screen with what the other shows where it was hidden itself, so that a hidden line is whole."""
    if bool(before.tags) != bool(after.tags):
        # The agent is now known to draw marks, so one or two will do.
        before, after = (
            it if it.tags else bare(it.original, live=it.live, marks=True) for it in (before, after)
        )
    # What a pointer hid is known again once it is borrowed. Marks crowd too much to be as sure.
    old, new = (
        replace(it.screen, painted=None) if it.pointers and not it.tags else it.screen
        for it in (before, after)
    )
    if before.tags or after.tags:
        scroll = _scroll(old, new)
        old, new = evened(old, before.tags, new, scroll)
        new, old = evened(new, after.tags, old, -scroll)
        new = _without_missed_tags(old, new)
    old, new = evened(old, before.pointers, new)
    new, old = evened(new, after.pointers, old)
    return old, new


def _without_missed_tags(before: Screen, after: Screen) -> Screen:
    """A tag that other marks cross may go unnoticed. It is a numbered block whose colour is new each run."""
    if before.box != after.box or before.painted is None or after.painted is None:
        return after
    differs = (strongest(cv2.absdiff(before.rgb, after.rgb)) > TINT // 2).view(np.uint8)
    solid = cv2.morphologyEx(
        cv2.morphologyEx(differs, cv2.MORPH_CLOSE, kernel(3, 3)), cv2.MORPH_OPEN, kernel(5, 3)
    )
    rgb, painted = after.rgb.copy(), after.painted.copy()
    for block in boxes_of(cv2.morphologyEx(solid, cv2.MORPH_CLOSE, kernel(13, 13))):
        x0, y0, x1, y1 = box = common(grown(block, 1), after.box)
        if (
            SMALLEST < min(block.width, block.height) <= max(block.width, block.height) < PART_HEIGHTS.stop
            and cut(differs, block).mean() > FILLED
            and cut(after.painted, grown(block, 2)).any()
            and all(_is_numbered(it, block) for it in (before, after))
        ):
            rgb[y0:y1, x0:x1], painted[y0:y1, x0:x1] = before.crop(box), 1
    return replace(after, rgb=rgb, painted=painted)


def _is_numbered(screen: Screen, block: Box) -> bool:
    """Whether a block is coloured, with something lighter on it. A box that is not ticked is white."""
    grey = cut(screen.grey, grown(block, -2))
    coloured = np.ptp(np.median(screen.crop(block), axis=(0, 1))) > TINT / 2
    return bool(coloured and grey.max() - np.median(grey) > CONTRAST)


def _scroll(before: Screen, after: Screen) -> Offset:
    """How far the page as a whole moved, to within a few pixels."""
    both = common(before.box, after.box)
    if min(both.width, both.height) < 4:
        return Offset(0, 0)
    (dx, dy), _ = cv2.phaseCorrelate(
        *(cv2.pyrDown(cut(it.grey, both)).astype(np.float32) for it in (before, after))
    )
    return Offset(round(2 * dx), round(2 * dy))
