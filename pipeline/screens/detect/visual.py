"""Finds changes that have no text: a colour, an icon, a picture."""

import cv2
import numpy as np

from pipeline.screens.detect.spots import Findings
from pipeline.screens.explain.text_changes import Edit
from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import (
    STILL,
    Offset,
    common,
    covered,
    grown,
    merged,
    shifted,
    touches,
    union,
)
from pipeline.screens.pixels.misfit import FILL_CHANGE
from pipeline.screens.pixels.screen import Pixels, Screen, boxes_of, cut, kernel, strongest
from pipeline.screens.register.correspondence import Motion
from pipeline.screens.register.viewport import SCROLLBAR, Viewport, in_scrollbar, pushed_out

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
# With more of it painted out than this, a piece that has no text cannot be judged.
MOSTLY_KNOWN = 0.2
# A shadow or a focus ring reaches this far beyond its control.
HALO = 14


def visual_changes(
    motion: Motion, found: Findings, edits: list[Edit], area: Box, ignored: list[Edit]
) -> list[Box]:
    """Boxes in the later screen, within `area`. `ignored` are the edits that a rule hides."""
    after = motion.there.screen
    regions = _new_regions(motion, found, area, resized=any(not (it.before and it.after) for it in edits))
    # JPEG smears the colour of thin strokes, so there a new colour has to show in the pixels too.
    regions += [
        match.there
        for match in found.recoloured
        if not found.noisy or sum(covered(match.there, region) for region in regions) > 0.3
    ]
    # New pixels give the tighter box: the check box, and not the line that it stands in.
    redrawn = [common(box, after.box) for box in found.redrawn if after.unknown(box) < MOSTLY_KNOWN]
    regions += [box for box in redrawn if box.area and not any(touches(box, region) for region in regions)]
    if found.noisy or motion.moving:
        # Another renderer, or a scroll, cuts the first and last line elsewhere.
        regions = [box for box in regions if box.height > HALO or (box.y0 > 0 and box.y1 < after.box.y1)]
    return [
        region
        for region in merged(regions, ONE_THING)
        if not any(_goes_with(region, edit, motion, edit in ignored) for edit in edits)
    ]


def _goes_with(region: Box, edit: Edit, motion: Motion, ignored: bool) -> bool:
    """Whether a region is only the rest of a change that its text already names."""
    before, after = motion.here.screen, motion.there.screen
    extents = [edit.after.extent] if edit.after else []
    if edit.before:
        extents += [edit.before.extent, shifted(edit.before.extent, edit.offset)]
    extent = union(extents) if edit.before and edit.after and edit.offset.still else extents[0]
    if any(covered(region, grown(box, HALO)) > 0.6 for box in (extent, *extents)):
        if not (ignored and edit.before and edit.after):
            return True
        # A rule that hides a clock does not hide the colour of the bar that the clock is in.
        return bool(
            abs(before.background(edit.before.box) - after.background(edit.after.box)).max() <= FILL_CHANGE
        )
    if ignored or (edit.before and edit.after):
        return False
    if edit.after and edit.after.frame and pushed_out(region, extent, motion):
        return True
    line = max(extent.height, HALO)
    if abs(region.y0 + region.y1 - extent.y0 - extent.y1) <= 2 * line and region.height <= 5 * line:
        # The icons and rules of a row come and go with its text.
        rules = (motion.there if edit.after else motion.here).rules_left_of(extent)
        x0, x1 = (min(max(x, 0), len(rules) - 1) for x in ((region.x0 + region.x1) // 2, extent.x0 + HALO))
        one_sided = _is_plain((before if edit.after else after).crop(grown(region, -2)))
        if motion.moving or (one_sided and rules[x0] == rules[x1]):
            return True
    # The foot of the card that a banner or a row made longer or shorter.
    column = Box(extent.x0, extent.y0, extent.x1, after.box.y1)
    wide = 0.8 * extent.width <= region.width and region.width > 4 * min(region.height, extent.height)
    return wide and touches(region, column) and _is_plain(after.crop(grown(region, -4, 0)), share=0.8)


def _is_plain(pixels: Pixels, share: float = 1.0) -> bool:
    if not pixels.size:
        return True
    colours = pixels[::2, ::2].reshape(-1, 3)
    return bool((np.abs(colours - np.median(colours, axis=0)).max(axis=1) <= FILL_CHANGE).mean() >= share)


def _new_regions(motion: Motion, found: Findings, area: Box, resized: bool) -> list[Box]:
    """`resized` says that something came or went, so that the boxes around it have other sizes."""
    before, after = motion.here.screen, motion.there.screen
    # A shift of part of a pixel uncovers the outermost row.
    area = common(grown(area, NEAR), grown(common(before.box, after.box), -1 if found.noisy else 0))
    if not area.area:
        return []
    offsets = [offset for offset, _ in motion.offsets()[:MAX_OFFSETS]]
    as_one = all(abs(it.dx) <= 1 and abs(it.dy - offsets[0].dy) <= 1 for it in offsets)
    only_scrolled = as_one and bool(found.left or found.entered) and not resized
    new = _unexplained(after, before, area, STILL, found.noisy, both_ways=not motion.moving)
    for match in found.unchanged:
        for box in (match.there,) if motion.moving else (match.there, match.here):
            x0, y0, x1, y1 = shifted(common(grown(box, 2), area), Offset(-area.x0, -area.y0))
            new[y0:y1, x0:x1] = 0
    if after.painted is not None:
        new &= ~cut(after.painted, area)
    if motion.moving:
        for offset in offsets:
            x, y, width, height = cv2.boundingRect(new)
            if width:
                part = shifted(Box(x, y, x + width, y + height), Offset(area.x0, area.y0))
                new[y : y + height, x : x + width] &= _unexplained(after, before, part, -offset, found.noisy)
        if not only_scrolled:
            new = cv2.morphologyEx(new, cv2.MORPH_OPEN, kernel(THICKNESS_IN_MOTION, THICKNESS_IN_MOTION))
    if not new.any():
        return []
    least = MIN_PIXELS_IN_NOISE if found.noisy else MIN_PIXELS
    parts = merged(boxes_of(cv2.morphologyEx(new, cv2.MORPH_CLOSE, kernel(5, 5))), ONE_THING)
    parts = [box for box in parts if np.count_nonzero(new[box.y0 : box.y1, box.x0 : box.x1]) >= least]
    regions = [shifted(box, Offset(area.x0, area.y0)) for box in parts]
    regions = [box for box in regions if not (in_scrollbar(box, after) or in_scrollbar(box, before))]
    if found.noisy:
        # Another renderer snaps a picture's hairlines to other pixels.
        regions = [box for box in regions if min(box.width, box.height) > 1]
    if motion.moving:
        viewport = Viewport(motion.back)
        carried = [
            grown(match.there, HALO)
            for match in found.unchanged
            if not match.offset.still and match.offset not in offsets
        ]
        regions = [
            box
            for box in regions
            if not (box.width <= SCROLLBAR and box.height > 2 * box.width)
            and not any(touches(box, near) for near in carried)
            and not viewport.crossed(box)
        ]
    return regions


def _unexplained(
    here: Screen, there: Screen, area: Box, offset: Offset, noisy: bool, both_ways: bool = False
) -> Pixels:
    """A mask of the pixels in `area` whose colour the other screen does not have nearby, at an offset."""
    mask = np.zeros((area.height, area.width), np.uint8)
    seen = common(area, shifted(there.box, -offset))
    if min(seen.width, seen.height) < 2:
        return mask
    step, other = NEW_COLOUR_IN_NOISE if noisy else NEW_COLOUR, shifted(seen, offset)
    grey = _beyond(cut(here.grey, seen), cut(there.grey, other), 3, NEAR, both_ways)
    # JPEG keeps colour at half the resolution, and smears it further.
    half = (seen.width // 2, seen.height // 2)
    ours, theirs = (
        cv2.resize(pixels[: 2 * half[1], : 2 * half[0]], half, interpolation=cv2.INTER_AREA)
        for pixels in (here.crop(seen), there.crop(other))
    )
    colour = strongest(_beyond(ours, theirs, 7 if noisy else 3, 3, both_ways))
    x0, y0, x1, y1 = shifted(seen, Offset(-area.x0, -area.y0))
    beyond = cv2.max(grey, cv2.resize(colour, (seen.width, seen.height))) > step
    if beyond.any():
        # Blurring spreads a change beyond its own pixels.
        mask[y0:y1, x0:x1] = beyond & (strongest(cv2.absdiff(here.crop(seen), there.crop(other))) > step / 2)
    return mask


def _beyond(ours: Pixels, theirs: Pixels, blur: int, near: int, both_ways: bool) -> Pixels:
    """How far each pixel lies outside the range of those near it in the other image."""
    ours, theirs = (cv2.GaussianBlur(pixels, (blur, blur), 0) for pixels in (ours, theirs))

    def outside(a: Pixels, b: Pixels) -> Pixels:
        shape = kernel(near, near)
        return cv2.max(cv2.subtract(a, cv2.dilate(b, shape)), cv2.subtract(cv2.erode(b, shape), a))

    return cv2.max(outside(ours, theirs), outside(theirs, ours)) if both_ways else outside(ours, theirs)
