"""How far two pieces differ, once font smoothing, compression and sub-pixel shifts are allowed for."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import JITTER, Offset, grown, shifted
from pipeline.screens.pixels.screen import LUMA, Pixels, Screen, cut, strongest

# Wide enough to hide how an edge was smoothed, narrow enough to keep the gap that tells 3 from 8.
BLUR = 0.8
# Each stretch of about one letter finds its own best fit, up to this far away, in half pixels.
LETTER, SLIDE_X, SLIDE_Y = 7, 4, 3
# Ink fainter than this is measured as if it had this contrast, or its noise would loom large.
FAINT = 24.0
# A misfit this small, with nothing slid, needs no closer look.
IN_PLACE = 0.1
# Over a square of this side, no slide accounts for this share of the contrast.
SMEAR, UNLIKE = 7, 0.7
# Room for sliding and for the blur.
MARGIN = 4
# Rounding in a compositor or a colour profile moves a channel by this much.
SAME_PIXEL = 4
# A pixel that differs by this much is ink that came or went, and no ringing beside it.
INK_CHANGE = 48
# A fill must change by this much in some channel to count. Table stripes and JPEG stay below.
FILL_CHANGE = 20
# Ink has another colour beyond this angle in RGB (cosine of 14 degrees), or this ratio of strength.
INK_ANGLE, INK_STRENGTH, INK_STRENGTH_IN_NOISE = 0.97, 1.2, 1.6
# Without noise it is enough that one channel of it differs by this share.
INK_IN_PLACE = 0.15


def equal(a: Screen, box_a: Box, b: Screen, box_b: Box) -> bool:
    if (box_a.width, box_a.height) != (box_b.width, box_b.height):
        return False
    return cv2.norm(a.crop(box_a), b.crop(box_b), cv2.NORM_INF) <= SAME_PIXEL


def difference(a: Screen, box_a: Box, b: Screen, box_b: Box) -> float:
    """The worst local misfit of shape, as a share of the ink's contrast: 0 is equal, 1 a missing stroke.

    Colour plays no part. The boxes may differ a little in size, as hinted and unhinted text does.
    """
    if equal(a, box_a, b, box_b):
        return 0.0
    if box_b.width > box_a.width + JITTER:
        # Only the first box is looked at, and a sign at the end of the other would be missed.
        a, box_a, b, box_b = b, box_b, a, box_a
    fixed = _ink(a, box_a)[MARGIN:-MARGIN, MARGIN:-MARGIN]
    direct = np.inf
    if fixed.shape == (box_b.height, box_b.width):
        # Compression leaves every stroke where it was, so there is nothing to slide.
        step = cv2.subtract(cut(a.grey, box_a), cut(b.grey, box_b), dtype=cv2.CV_32F)
        direct = cv2.norm(cv2.GaussianBlur(step, (5, 5), BLUR), cv2.NORM_INF) / _contrast(fixed)
        if direct < IN_PLACE:
            return max(direct, 1e-3)
    # Part of a photograph has no one background, and so no ink to slide: it fits best as it lies.
    return min(direct, _slid(fixed, box_a, b, box_b))


def _slid(fixed: Pixels, box_a: Box, b: Screen, box_b: Box) -> float:
    loose = _ink(b, box_b)
    energy_a = float(np.linalg.norm(fixed))
    energy_b = float(np.linalg.norm(loose[MARGIN:-MARGIN, MARGIN:-MARGIN]))
    if min(energy_a, energy_b) < max(energy_a, energy_b) / 8:
        return 1.0
    if not energy_b:
        return 0.0
    loose *= energy_a / energy_b
    if fixed.shape == (box_b.height, box_b.width):
        # What still differs this much when smeared over the farthest slide is another drawing.
        smeared = cv2.blur(
            fixed - loose[MARGIN:-MARGIN, MARGIN:-MARGIN], (SMEAR, SMEAR), borderType=cv2.BORDER_CONSTANT
        )
        if cv2.norm(smeared, cv2.NORM_INF) > UNLIKE * _contrast(fixed):
            return 1.0
    plain = _misfit(fixed, loose, box_b, stretch=1.0)
    if abs(box_a.width - box_b.width) <= 1:
        return plain
    return min(plain, _misfit(fixed, loose, box_b, stretch=box_b.width / box_a.width))


def _ink(screen: Screen, box: Box) -> Pixels:
    """Distance from the background, signed so that most ink is positive."""
    patch = cut(screen.grey, grown(box, MARGIN)).astype(np.float32)
    patch -= float(screen.background(box) @ LUMA)
    if patch[MARGIN:-MARGIN, MARGIN:-MARGIN].sum() < 0:
        patch = -patch
    return cv2.GaussianBlur(patch, (5, 5), BLUR)


def _misfit(fixed: Pixels, loose: Pixels, box: Box, stretch: float) -> float:
    height, width = fixed.shape
    # Sample `loose` at every half pixel, centred on `fixed`, so that each slide is a strided view.
    left = MARGIN + (box.width - width * stretch) / 2 - SLIDE_X / 2
    top = MARGIN + (box.height - height) / 2 - SLIDE_Y / 2
    fine = cv2.warpAffine(
        loose,
        np.array([[stretch / 2, 0, left], [0, 0.5, top]]),
        (2 * (width + SLIDE_X) - 1, 2 * (height + SLIDE_Y) - 1),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    slides = sliding_window_view(fine, (2 * height - 1, 2 * width - 1))[:, :, ::2, ::2]
    # Arithmetic on the view itself is four times slower.
    errors = slides.copy().reshape(-1, height, width)
    errors -= fixed
    cost = cv2.blur(np.einsum("shw,shw->sw", errors, errors), (max(LETTER, height // 2) | 1, 1))
    best = np.abs(errors[cost.argmin(axis=0), :, np.arange(width)])
    return float(cv2.blur(best, (2, 2)).max() / _contrast(fixed))


def _contrast(ink: Pixels) -> float:
    return max(float(np.abs(ink).max()), FAINT)


def recoloured(a: Screen, box_a: Box, b: Screen, box_b: Box, *, noisy: bool) -> bool:
    """Whether the same shape has another fill, or another colour or weight of ink."""
    if equal(a, box_a, b, box_b):
        return False
    if np.abs(a.background(box_a) - b.background(box_b)).max() > FILL_CHANGE:
        return True
    ink_a, ink_b = ink_total(a, box_a), ink_total(b, box_b)
    # With one renderer, a line that stayed in its column has the very same ink, however little of it.
    in_place = not noisy and (box_a.x0, box_a.x1, box_a.height) == (box_b.x0, box_b.x1, box_b.height)
    if in_place and np.abs(ink_a - ink_b).max() > INK_IN_PLACE * np.abs([ink_a, ink_b]).max():
        return cv2.norm(a.crop(box_a), b.crop(box_b), cv2.NORM_INF) > 1.5 * FILL_CHANGE
    weak, strong = sorted(float(np.linalg.norm(ink)) for ink in (ink_a, ink_b))
    if np.abs(ink_a - ink_b).max() < FILL_CHANGE / 2 * grown(box_a, 1).area:
        return False
    return strong > (INK_STRENGTH_IN_NOISE if noisy else INK_STRENGTH) * weak or other_hue(ink_a, ink_b)


def other_hue(ink_a: Pixels, ink_b: Pixels) -> bool:
    return bool(ink_a @ ink_b < INK_ANGLE * np.linalg.norm(ink_a) * np.linalg.norm(ink_b))


def ink_total(screen: Screen, box: Box) -> Pixels:
    """The summed distance from the background in each channel, which blurring and JPEG both keep."""
    padded = grown(box, 1)
    total: Pixels = np.array(cv2.sumElems(screen.crop(padded))[:3]) - screen.background(box) * padded.area
    return total


def changed_part(a: Screen, box: Box, b: Screen, offset: Offset) -> Box | None:
    """The part of a box in `b` where ink came or went, taking `a` to have moved by exactly `offset`."""
    delta = cv2.absdiff(a.crop(shifted(box, -offset)), b.crop(box))
    x, y, width, height = cv2.boundingRect((strongest(delta) > INK_CHANGE).view(np.uint8))
    return shifted(Box(x, y, x + width, y + height), Offset(box.x0, box.y0)) if width else None
