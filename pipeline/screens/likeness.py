"""How far two pieces differ, once font smoothing, compression and sub-pixel shifts are allowed for."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pipeline.screens.geometry import grown
from pipeline.screens.model import Box
from pipeline.screens.screen import Pixels, Screen, cut

# Wide enough to hide how an edge was smoothed, narrow enough to keep the gap that tells 3 from 8.
BLUR = 0.8
# Each stretch of about one letter finds its own best fit, up to this far away, in half pixels.
LETTER, SLIDE_X, SLIDE_Y = 7, 4, 3
# Room for sliding and for the blur.
MARGIN = 4
# Rounding in a compositor or a colour profile moves a channel by this much.
SAME_PIXEL = 4
# A fill must change by this much in some channel to count. Table stripes and JPEG stay below.
FILL_CHANGE = 20
# Ink has another colour beyond this angle in RGB (cosine of 14 degrees), or this ratio of strength.
INK_ANGLE, INK_STRENGTH = 0.97, 1.6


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
    fixed = _ink(a, box_a)[MARGIN:-MARGIN, MARGIN:-MARGIN]
    loose = _ink(b, box_b)
    energy_a = float(np.linalg.norm(fixed))
    energy_b = float(np.linalg.norm(loose[MARGIN:-MARGIN, MARGIN:-MARGIN]))
    if min(energy_a, energy_b) < max(energy_a, energy_b) / 8:
        return 1.0
    if not energy_b:
        return 0.0
    loose *= energy_a / energy_b
    plain = _misfit(fixed, loose, box_b, stretch=1.0)
    if abs(box_a.width - box_b.width) <= 1:
        return plain
    return min(plain, _misfit(fixed, loose, box_b, stretch=box_b.width / box_a.width))


def _ink(screen: Screen, box: Box) -> Pixels:
    """Distance from the background, signed so that most ink is positive."""
    patch = cut(screen.grey, grown(box, MARGIN)).astype(np.float32)
    patch -= float(screen.background(box) @ (0.299, 0.587, 0.114))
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
    errors = (slides - fixed).reshape(-1, height, width)
    cost = cv2.blur(np.einsum("shw,shw->sw", errors, errors), (max(LETTER, height // 2) | 1, 1))
    best = np.abs(errors[cost.argmin(axis=0), :, np.arange(width)])
    return float(cv2.blur(best, (2, 2)).max() / max(float(np.abs(fixed).max()), 1.0))


def recoloured(a: Screen, box_a: Box, b: Screen, box_b: Box) -> bool:
    """Whether the same shape has another fill or another ink."""
    if equal(a, box_a, b, box_b):
        return False
    if np.abs(a.background(box_a) - b.background(box_b)).max() > FILL_CHANGE:
        return True
    ink_a, ink_b = ink_total(a, box_a), ink_total(b, box_b)
    weak, strong = sorted(float(np.linalg.norm(ink)) for ink in (ink_a, ink_b))
    if np.abs(ink_a - ink_b).max() < FILL_CHANGE / 2 * grown(box_a, 1).area:
        return False
    return strong > INK_STRENGTH * weak or float(ink_a @ ink_b) < INK_ANGLE * weak * strong


def ink_total(screen: Screen, box: Box) -> Pixels:
    """The summed distance from the background in each channel, which blurring and JPEG both keep."""
    padded = grown(box, 1)
    total: Pixels = np.array(cv2.sumElems(screen.crop(padded))[:3]) - screen.background(box) * padded.area
    return total
