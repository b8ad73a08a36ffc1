"""Tells an error by its words and its look together. The more alarming the look, the less need be said."""

import colorsys
from typing import Literal

import cv2
import numpy as np

from pipeline.screens.model import Box, ElementType
from pipeline.screens.pixels.frames import TINT, Frame, frame_around, ink_on
from pipeline.screens.pixels.geometry import grown
from pipeline.screens.pixels.screen import Pixels, Screen
from pipeline.screens.read.trouble import FAILURE, GOOD_NEWS, OBJECTION

# Hues in degrees. Red stops short of orange and of pink; amber runs on from it to yellow.
RED, AMBER, GREEN = (-17, 17), (17, 58), (75, 170)
# The least saturation of a tint, of coloured ink, and of a solid fill.
TINTED, INKED, SOLID = 0.04, 0.35, 0.5
# A message has at least this many letters and words. Fewer in red are a badge, a price or a link.
MIN_LETTERS, SENTENCE = 5, 3
# Unread writing, or a single word, is a message if it is this many times as long as it is tall.
LONG = 4
# An outline is no thicker than this.
OUTLINE = 2

Tone = Literal["red ground", "red ink", "amber", "set apart"]


def tone_of(screen: Screen, box: Box) -> Tone | None:
    """How alarming a line looks, from its colours alone. Cheap enough to ask of every piece."""
    fill = screen.background(box)
    own = np.abs(fill - screen.paper).max() >= TINT / 2
    if not own and _is_grey(screen.crop(box)):
        return None
    # An outline drawn tightly round a line passes for its ground, and ends a little farther out.
    own = own and np.abs(screen.background(grown(box, OUTLINE)) - fill).max() <= TINT
    if own and _is(fill, RED, TINTED):
        return "red ground"
    ink = _ink_colour(screen, box, fill)
    if _is(ink, RED, INKED) and ink.max() > 90:
        return "red ink"
    if (own and _is(fill, AMBER, TINTED)) or _is(ink, AMBER, SOLID):
        return "amber"
    if not own or box.width < 2 * LONG * box.height or _is(fill, GREEN, TINTED):
        return None
    frame = frame_around(screen, box)
    return "set apart" if frame and frame.stands_out else None


def is_error(screen: Screen, box: Box, words: str | None, frame: Frame | None, drawn: ElementType) -> bool:
    """`words` is None if they cannot be read. `drawn` is the type that it has otherwise."""
    # A character of a wide script says about as much as two letters, and two of them make a word.
    wide = sum(letter >= "\u2e80" and letter.isalpha() for letter in words or "")
    if words is not None and wide + sum(letter.isalpha() for letter in words) < MIN_LETTERS - bool(wide):
        return False
    fails = bool(words and FAILURE.search(GOOD_NEWS.sub("", words)))
    objects = bool(words and OBJECTION.search(words))
    # Most lines end here, which spares looking at their ink.
    if not (fails or objects or _is(screen.background(box), RED, TINTED)):
        return False
    tone = tone_of(screen, box)
    if words is None:
        count = SENTENCE * (box.width > LONG * box.height or bool(frame and drawn not in ("badge", "button")))
    else:
        count = len(words.split()) + wide // 2
    if (
        tone is None
        or (drawn in ("badge", "button") and count < 2)
        or (drawn == "badge" and count < SENTENCE)
    ):
        return False
    good = bool(words and GOOD_NEWS.search(words))
    if fails:
        return True
    if tone not in ("red ground", "red ink"):
        return False
    if objects and count + (tone == "red ink") > 1:
        return True
    says = count >= SENTENCE or bool(frame and drawn != "button" and box.width > LONG * box.height)
    return tone == "red ground" and says and not good and _is_alert(screen, box, frame, drawn)


def _is_alert(screen: Screen, box: Box, frame: Frame | None, drawn: ElementType) -> bool:
    """Whether a red ground is there for this line, and is no table row, button, headline or site's name."""
    fill = screen.background(box)
    solid = _is(fill, RED, SOLID) and fill.max() > 110
    if frame is None:
        return not solid and _is(_ink_colour(screen, box, fill), RED, INKED) and _alone(screen, box, 8)
    if solid and drawn == "button":
        return box.width > 3 * LONG * box.height > frame.box.width - box.width
    if solid and drawn == "heading" and frame.box.y0 <= OUTLINE:
        return False
    return _alone(screen, box, (frame.box.x1 - box.x1) // box.height - 4)


def _alone(screen: Screen, box: Box, heights: int) -> bool:
    """Whether the row is mostly empty after a line. There may be a link, or a cross to close it."""
    rest = screen.crop(box._replace(x0=box.x1, x1=box.x1 + max(heights, 1) * box.height))
    drawn = ink_on(rest, screen.background(box))
    return bool(np.count_nonzero(drawn.any(axis=0) & ~drawn.all(axis=0)) < LONG * box.height)


def _is_grey(pixels: Pixels) -> bool:
    red, green, blue = cv2.split(pixels)
    return max(cv2.norm(red, green, cv2.NORM_INF), cv2.norm(red, blue, cv2.NORM_INF)) < TINT


def _ink_colour(screen: Screen, box: Box, fill: Pixels) -> Pixels:
    pixels = screen.crop(box).reshape(-1, 3)
    contrast = np.abs(pixels - fill) @ np.ones(3, np.float32)
    colour: Pixels = pixels[contrast >= 0.7 * contrast.max()].mean(axis=0)
    return colour


def _is(colour: Pixels, hues: tuple[int, int], saturation: float) -> bool:
    channels = colour.tolist()
    hue, strength, _ = colorsys.rgb_to_hsv(*channels)
    in_range = (hue * 360 - hues[0]) % 360 <= hues[1] - hues[0]
    return bool(in_range and strength >= saturation and max(channels) - min(channels) >= 10)
