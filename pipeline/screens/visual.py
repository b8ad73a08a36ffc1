"""Finds changes that have no text: a colour, an icon, a picture."""

import cv2
import numpy as np

from pipeline.screens.geometry import STILL, Offset, common, covered, grown, merged, shifted, touches, union
from pipeline.screens.model import Box
from pipeline.screens.motion import Motion
from pipeline.screens.screen import Pixels, Screen, boxes_of, kernel, strongest
from pipeline.screens.spots import Findings
from pipeline.screens.text_changes import Edits
from pipeline.screens.viewport import SCROLLBAR, Viewport, in_scrollbar

# A pixel is new if its colour lies this far outside all that the other screen has near it.
NEW_COLOUR, NEW_COLOUR_IN_NOISE = 16, 28
# "Near" allows for an edge that another renderer puts a pixel or two away.
NEAR = 5
# Fewer new pixels are a speck. A tick or a notification dot has more.
MIN_PIXELS, MIN_PIXELS_IN_NOISE = 10, 24
# When a page shifts, borders and shadows land in new places. Only what is thicker than they are counts.
THICKNESS_IN_MOTION = 7
# More offsets than this cost time and explain little.
MAX_OFFSETS = 5
# Parts of one control lie closer together than two controls do.
ONE_THING = 4
# A shadow or a focus ring reaches this far beyond its control.
HALO = 14


def visual_changes(motion: Motion, found: Findings, edits: Edits, area: Box, hidden: list[Box]) -> list[Box]:
    """Boxes in the later screen, within `area`. `hidden` are the frames of texts whose change is ignored."""
    after = motion.there.screen
    regions = _new_regions(motion, found, edits, area)
    suspects = [match.there for match in found.recoloured]
    for spot in edits.redrawn:
        pieces = spot.after or [shifted(piece, spot.offset) for piece in spot.before]
        suspects += [common(piece, after.box) for piece in pieces]
    # New pixels give the tighter box: the check box, and not the line that it stands in.
    regions += [box for box in suspects if box.area and not any(touches(box, region) for region in regions)]
    told = [edit for edit in edits.edits if not edit.moved]
    extents = [edit.after.extent for edit in told if edit.after]
    extents += [shifted(edit.before.extent, edit.offset) for edit in told if edit.before]
    extents += [edit.before.extent for edit in told if edit.before and not edit.after]
    rows = [box for box in extents if box not in hidden] if motion.moving else []

    def is_told(region: Box) -> bool:
        if any(
            covered(region, grown(box, HALO)) > 0.6 and not _repaints(region, box, hidden) for box in extents
        ):
            return True
        # The icons and rules of a row or a banner come and go with its text.
        return any(
            abs(region.y0 + region.y1 - box.y0 - box.y1) < 3 * box.height + HALO
            and region.height < 6 * box.height
            for box in rows
        )

    return [region for region in merged(regions, ONE_THING) if not is_told(region)]


def _repaints(region: Box, extent: Box, hidden: list[Box]) -> bool:
    """Whether a region takes in all of a frame whose text is ignored. The rule does not hide its colour."""
    return (
        extent in hidden
        and covered(grown(extent, 2), grown(region, 4)) == 1
        and region.area > 1.0 * extent.area
    )


def _new_regions(motion: Motion, found: Findings, edits: Edits, area: Box) -> list[Box]:
    before, after = motion.here.screen, motion.there.screen
    area = common(grown(area, NEAR), common(before.box, after.box))
    if not area.area:
        return []
    step = NEW_COLOUR_IN_NOISE if found.noisy else NEW_COLOUR
    new = _unexplained(after, before, area, STILL, step, both_ways=not motion.moving)
    for match in found.unchanged + edits.unchanged:
        for box in (match.there,) if motion.moving else (match.there, match.here):
            x0, y0, x1, y1 = shifted(common(grown(box, 2), area), Offset(-area.x0, -area.y0))
            new[y0:y1, x0:x1] = 0
    if motion.moving:
        for offset, _ in motion.offsets()[:MAX_OFFSETS]:
            x, y, width, height = cv2.boundingRect(new)
            if width:
                part = shifted(Box(x, y, x + width, y + height), Offset(area.x0, area.y0))
                new[y : y + height, x : x + width] &= _unexplained(after, before, part, -offset, step)
        new = cv2.morphologyEx(new, cv2.MORPH_OPEN, kernel(THICKNESS_IN_MOTION, THICKNESS_IN_MOTION))
    if not new.any():
        return []
    least = MIN_PIXELS_IN_NOISE if found.noisy else MIN_PIXELS
    parts = merged(boxes_of(cv2.morphologyEx(new, cv2.MORPH_CLOSE, kernel(5, 5))), ONE_THING)
    parts = [box for box in parts if np.count_nonzero(new[box.y0 : box.y1, box.x0 : box.x1]) >= least]
    regions = [shifted(box, Offset(area.x0, area.y0)) for box in parts]
    regions = [box for box in regions if not (in_scrollbar(box, after) or in_scrollbar(box, before))]
    if motion.moving:
        viewport = Viewport(motion.back)
        carried = [grown(match.there, HALO) for match in found.unchanged if not match.offset.still]
        regions = [
            box
            for box in regions
            if not (box.width <= SCROLLBAR and box.height > 2 * box.width)
            and not any(touches(box, near) for near in carried)
            and not viewport.crossed(box)
        ]
    return regions


def _unexplained(
    here: Screen, there: Screen, area: Box, offset: Offset, step: int, both_ways: bool = False
) -> Pixels:
    """A mask of the pixels in `area` whose colour the other screen does not have nearby, at an offset."""
    mask = np.zeros((area.height, area.width), np.uint8)
    seen = common(area, shifted(there.box, -offset))
    if seen.area:
        ours = cv2.GaussianBlur(here.crop(seen), (3, 3), 0)
        theirs = cv2.GaussianBlur(there.crop(shifted(seen, offset)), (3, 3), 0)
        beyond = _beyond(ours, theirs)
        if both_ways:
            beyond = cv2.max(beyond, _beyond(theirs, ours))
        x0, y0, x1, y1 = shifted(seen, Offset(-area.x0, -area.y0))
        mask[y0:y1, x0:x1] = strongest(beyond) > step
    return mask


def _beyond(ours: Pixels, theirs: Pixels) -> Pixels:
    near = kernel(NEAR, NEAR)
    return cv2.max(cv2.subtract(ours, cv2.dilate(theirs, near)), cv2.subtract(cv2.erode(theirs, near), ours))
