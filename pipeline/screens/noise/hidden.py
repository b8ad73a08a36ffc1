"""Mends what was drawn over the page: from the page around, or from the other screen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import Offset, common, grown, shifted
from pipeline.screens.pixels.screen import Pixels, Screen, cut

# This much of the page on each side of a patch holds a few letters, and so tells one place from another.
ACROSS, DOWN = 28, 6
# A page is taken to have scrolled no further than this, nor to lie further from where it is expected.
FURTHEST, SIDEWAYS = 1200, 8
# Greys this close are the same, whatever JPEG did to them.
ALIKE = 40
# Two places are one if no more than this share of what is drawn around them differs. A word may have changed.
MOSTLY = 0.35


class Patch(NamedTuple):
    """A hidden place: the pixels of `box` that are set in `mask`."""

    box: Box
    mask: Pixels


def erased(screen: Screen, patches: Sequence[Patch]) -> Screen:
    """Fills each row of a patch with the usual colour beside it, which carries borders and fills through."""
    if not patches:
        return screen
    rgb = screen.rgb.copy()
    for (x0, y0, x1, y1), mask in patches:
        sides = [cut(screen.rgb, Box(x, y0, x + ACROSS // 2, y1)) for x in (x0 - ACROSS // 2, x1)]
        beside = np.sort(np.hstack(sides), axis=1)[:, ACROSS // 2, None]
        np.copyto(rgb[y0:y1, x0:x1], beside, where=mask[..., None] > 0)
    return replace(screen, rgb=rgb, painted=_marked(screen, patches))


def evened(
    screen: Screen, patches: Sequence[Patch], other: Screen, scroll: Offset | None = None
) -> tuple[Screen, Screen]:
    """Both screens, with each patch filled from the same place of the page in `other`.

    A patch whose surroundings are not found there stays unknown. Given the page's `scroll`, that place of
    `other` is blanked too: what only one screen could show has not appeared.
    """
    if not patches:
        return screen, other
    rgb, left = screen.rgb.copy(), []
    for patch in patches:
        x0, y0, x1, y1 = patch.box
        if there := _same_place(screen, patch, other, scroll):
            np.copyto(rgb[y0:y1, x0:x1], other.crop(there), where=patch.mask[..., None] > 0)
        else:
            left.append(patch)
    filled = replace(screen, rgb=rgb, painted=_marked(screen, left))
    # Where most are not found, it is another page.
    if scroll is None or not 0 < len(left) <= len(patches) / 2:
        return filled, other
    theirs, blanks = other.rgb.copy(), []
    for patch in left:
        x0, y0, x1, y1 = box = common(shifted(patch.box, scroll), other.box)
        if box.area:
            theirs[y0:y1, x0:x1] = screen.crop(shifted(box, -scroll))
            blanks.append(Patch(box, np.ones((box.height, box.width), np.uint8)))
    return filled, replace(other, rgb=theirs, painted=_marked(other, blanks))


def _same_place(screen: Screen, patch: Patch, other: Screen, scroll: Offset | None) -> Box | None:
    box, around = patch.box, grown(patch.box, ACROSS, DOWN)
    ours = cut(screen.grey, around)
    known = np.pad(patch.mask == 0, ((DOWN, DOWN), (ACROSS, ACROSS)), constant_values=True)
    drawn = np.count_nonzero(np.abs(ours[known] - np.median(ours)) > ALIKE)

    def differing(at: Box) -> int:
        return int(np.count_nonzero(cv2.absdiff(ours, cut(other.grey, at))[known] > ALIKE))

    places = [around]
    if differing(around) and drawn:
        likely = grown(shifted(around, scroll), SIDEWAYS) if scroll else grown(around, SIDEWAYS, FURTHEST)
        strip = common(likely, grown(other.box, ACROSS, DOWN))
        if strip.width >= around.width and strip.height >= around.height:
            misfit = cv2.matchTemplate(cut(other.grey, strip), ours, cv2.TM_SQDIFF, mask=known.view(np.uint8))
            x, y = np.add(cv2.minMaxLoc(misfit)[2], strip[:2]).tolist()
            places.append(Box(x, y, x + around.width, y + around.height))
    # Rows of a table look alike. Another place has to fit far better than the patch's own.
    best = min(places, key=lambda at: differing(at) * (1 if at == around else 4))
    if differing(best) > MOSTLY * drawn:
        return None
    there = grown(best, -ACROSS, -DOWN)
    # On a bare stretch of page nothing says that the other screen shows the same stretch.
    bare = not drawn and np.ptp(cut(other.grey, there)) > ALIKE and not _rows_agree(screen, other, box)
    return None if bare else there


def _rows_agree(screen: Screen, other: Screen, box: Box) -> bool:
    rows = Box(0, box.y0, screen.box.x1, box.y1)
    differing = cv2.absdiff(cut(screen.grey, rows), cut(other.grey, rows)) > ALIKE
    return bool(np.count_nonzero(differing) <= box.area)


def _marked(screen: Screen, patches: Sequence[Patch]) -> Pixels | None:
    if not patches:
        return screen.painted
    painted = np.zeros_like(screen.grey) if screen.painted is None else screen.painted.copy()
    for (x0, y0, x1, y1), mask in patches:
        painted[y0:y1, x0:x1] |= mask
    return painted
