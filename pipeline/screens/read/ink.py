"""The colour and weight of a line's letters."""

from typing import NamedTuple

import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.pixels.familiar import by_pixels
from pipeline.screens.pixels.geometry import grown
from pipeline.screens.pixels.screen import Pixels, Screen, cut

# The greys around a line differ by more than this if it is part of a picture.
BUSY = 30


class Ink(NamedTuple):
    colour: Pixels
    ground: Pixels
    weight: float
    """The share of the box that it covers."""
    on_a_picture: bool


@by_pixels(margin=2)
def ink_of(screen: Screen, line: Box) -> Ink:
    # Thin strokes are paler in a smaller copy, and not every screen of a page need be read at one size.
    sharp, box = screen.sharpest(line)
    pixels, ground = sharp.crop(box).reshape(-1, 3), sharp.background(box)
    contrast = np.abs(pixels - ground) @ np.ones(3, np.float32)
    strongest = float(contrast.max())
    around = cut(screen.grey, grown(line, 2))
    rim = np.concatenate([around[0], around[-1]])
    busy = np.ptp(rim) > BUSY and np.ptp(np.percentile(rim, (20, 80))) > BUSY
    return Ink(
        pixels[contrast >= 0.7 * strongest].mean(axis=0),
        ground,
        round(float(contrast.mean()) / max(strongest, 1), 3),
        bool(busy and np.ptp(around[0]) and np.ptp(around[-1])),
    )
