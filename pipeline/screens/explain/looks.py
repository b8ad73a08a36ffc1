"""Gathers the changes that have no text of their own, less those that only come with a change of text."""

import numpy as np

from pipeline.screens.detect.regions import HALO, ONE_THING
from pipeline.screens.explain.edits import Edit
from pipeline.screens.explain.surfaces import pushed_out
from pipeline.screens.model import Box
from pipeline.screens.noise.model import PICTURE, NoiseModel
from pipeline.screens.pixels.geometry import common, covered, grown, merged, shifted, touches, union
from pipeline.screens.pixels.misfit import FILL_CHANGE, equal, recoloured
from pipeline.screens.pixels.screen import Pixels
from pipeline.screens.pixels.style import BELOW, restyled
from pipeline.screens.register.correspondence import Correspondence, Match

# With more of it painted out than this, a piece that has no text cannot be judged.
MOSTLY_KNOWN = 0.2
# So many samples along its longer side tell whether a large region is plain.
SAMPLES = 100


def sorted_by_look(alike: list[Match], noise: NoiseModel) -> tuple[list[Match], list[Match], list[Match]]:
    """Pieces of about one shape: the unchanged, those in other colours, and those set otherwise."""
    unchanged, coloured, styled = [], [], []
    for match in alike:
        places = noise.before, match.here, noise.after, match.there
        beneath = [box._replace(y1=box.y1 + BELOW) for box in (match.here, match.there)]
        if (
            equal(noise.before, beneath[0], noise.after, beneath[1])
            or noise.before.unknown(match.here)
            or noise.after.unknown(match.there)
        ):
            unchanged.append(match)
        elif recoloured(*places, noisy=(noisy := noise.noisy(match))):
            coloured.append(match)
        elif match.here.wordlike and restyled(*places, noisy=noisy):
            styled.append(match)
        else:
            unchanged.append(match)
    return unchanged, coloured, styled


def changed_looks(
    regions: list[Box],
    coloured: list[Match],
    redrawn: list[Match],
    pairing: Correspondence,
    noise: NoiseModel,
) -> list[Box]:
    """Boxes in the later screen, one for each thing. `regions` are those whose pixels are new."""
    before, after = noise.before, noise.after
    # JPEG smears the colour of thin strokes, so there a new colour has to show in the pixels too.
    regions = regions + [
        match.there
        for match in coloured
        if not noise.noisy(match) or sum(covered(match.there, region) for region in regions) > 0.3
    ]
    known = [it for it in redrawn if max(before.unknown(it.here), after.unknown(it.there)) < MOSTLY_KNOWN]
    # New pixels give the tighter box: the check box, and not the line that it stands in.
    regions += [
        box
        for box in (common(match.there, after.box) for match in known)
        if box.area and not any(touches(box, region) for region in regions)
    ]
    for line in (match.there for match in known if match.there.height <= PICTURE):
        # A word that grew has pushed along every letter after it.
        if len(parts := [box for box in regions if covered(box, grown(line, ONE_THING)) == 1]) > 2:
            regions.append(union(parts))
    if noise.widespread or pairing.moving:
        # Another renderer, or a scroll, cuts the first and last line elsewhere.
        regions = [box for box in regions if box.height > HALO or (box.y0 > 0 and box.y1 < after.box.y1)]
    return merged(regions, ONE_THING)


def goes_with(region: Box, edit: Edit, pairing: Correspondence, ignored: bool) -> bool:
    """Whether a region is only the rest of a change that its text already names."""
    before, after = pairing.here.screen, pairing.there.screen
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
    if edit.after and edit.after.frame and pushed_out(region, extent, pairing):
        return True
    line = max(extent.height, HALO)
    if abs(region.y0 + region.y1 - extent.y0 - extent.y1) <= 2 * line and region.height <= 5 * line:
        # The icons and rules of a row come and go with its text.
        rules = (pairing.there if edit.after else pairing.here).rules_left_of(extent)
        x0, x1 = (min(max(x, 0), len(rules) - 1) for x in ((region.x0 + region.x1) // 2, extent.x0 + HALO))
        one_sided = _is_plain((before if edit.after else after).crop(grown(region, -2)))
        if pairing.moving or (one_sided and rules[x0] == rules[x1]):
            return True
    # The foot of the card that a banner or a row made longer or shorter.
    column = Box(extent.x0, extent.y0, extent.x1, after.box.y1)
    wide = 0.8 * extent.width <= region.width and region.width > 4 * min(region.height, extent.height)
    return wide and touches(region, column) and _is_plain(after.crop(grown(region, -4, 0)), share=0.8)


def _is_plain(pixels: Pixels, share: float = 1.0) -> bool:
    if not pixels.size:
        return True
    step = 2 + max(pixels.shape) // SAMPLES
    colours = pixels[::step, ::step].reshape(-1, 3)
    return bool((np.abs(colours - np.median(colours, axis=0)).max(axis=1) <= FILL_CHANGE).mean() >= share)
