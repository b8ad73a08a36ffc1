"""Finds the filled or outlined box that holds a text."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.pixels.familiar import REMEMBERED, by_pixels
from pipeline.screens.pixels.geometry import common
from pipeline.screens.pixels.screen import Pixels, Screen

# The faintest edge of a control: a pale field on a white card, with no border.
FRAME_EDGE = 6
# A control pads its text by at most this many text heights. A text area leaves more room below.
PADDING, TEXT_AREA = 2.4, 12
# An edge is even along its length, to within this much noise.
UNEVEN = 40
# Text and icons differ from their fill by more than this.
INK = 60
# A border and its smoothing are no thicker than this.
BORDER = 4
# A fill whose channels differ by this much has a colour, however pale.
TINT = 12


@dataclass(frozen=True)
class Frame:
    """The filled or outlined box that holds a text."""

    box: Box
    fill: Pixels
    bordered: bool
    surround: Pixels

    @property
    def stands_out(self) -> bool:
        """Whether the fill is a colour or a shade of its own, as a white card on a pale page is not."""
        step = self.fill - self.surround
        return bool(np.ptp(step) >= TINT or np.abs(step).max() > INK)


def frame_around(screen: Screen, text: Box) -> Frame | None:
    """Looks outward from a text for four edges that close a box of its own, as a table cell's do not."""
    fill = screen.background(text)
    reach = round(PADDING * max(text.height, 10))
    strip = text._replace(x1=min(text.x1, text.x0 + 60))
    above, up = edge_in(screen, strip._replace(y0=text.y0 - reach, y1=text.y0), fill, upward=True)
    if up is None:
        return None
    below, down = edge_in(screen, strip._replace(y0=text.y1, y1=text.y1 + reach + 2 * BORDER), fill)
    if down is None or down > reach:
        below, down = edge_in(screen, strip._replace(y0=text.y1, y1=text.y1 + TEXT_AREA * text.height), fill)
    if down is not None:
        edge = below[down : down + BORDER + 1]
    elif len(below) <= up + BORDER and np.ptp(fill) >= TINT:
        # A coloured box that the foot of the screen cuts off. Its top edge stands in for the lost one.
        down, edge = len(below), above[up : up + BORDER + 1]
    else:
        return None
    y0, y1 = text.y0 - up, text.y1 + down
    # Rows next to the text's own pass over other text in the frame. Being equally far in,
    # both meet a rounded end at the same place.
    inset = max(0, min(up, down) - 3)
    rows = screen.rgb[[y0 + inset, y1 - 1 - inset]]
    left, right = _sides(rows.tobytes(), text.x0, text.x1, tuple(fill.tolist()))
    if left is None or right is None:
        if down > reach or np.abs(edge[-1] - fill).max() < FRAME_EDGE:
            return None
        # A bar that runs to the edge of the screen.
        left, right = text.x0 if left is None else left, screen.box.x1 - text.x1 if right is None else right
        return Frame(Box(text.x0 - left, y0, text.x1 + right, y1), fill, False, edge[-1])
    box = Box(text.x0 - left, y0, text.x1 + right, y1)
    # A border stands out from both sides of it; a plain fill only steps from one colour to the next.
    bordered = (np.minimum(np.abs(edge - fill).max(axis=1), np.abs(edge - edge[-1]).max(axis=1)) > 12).any()
    frame = Frame(box, fill, bool(bordered), edge[-1])
    if down > reach and not (bordered and left < 1.4 * text.height):
        return None
    return frame if frame.stands_out or not _is_cell(screen, box, fill) else None


def edge_in(screen: Screen, strip: Box, fill: Pixels, *, upward: bool = False) -> tuple[Pixels, int | None]:
    """The colour of each row, and how many rows stay the fill. A row of text counts as the fill."""
    if not (strip := common(strip, screen.box)).area:
        return np.zeros((0, 3), np.float32), None
    return _edge_in(screen, strip, tuple(fill.tolist()), upward)


@by_pixels(margin=0)
def _edge_in(
    screen: Screen, strip: Box, channels: tuple[float, ...], upward: bool
) -> tuple[Pixels, int | None]:
    patch, width, fill = (
        screen.crop(strip)[:: -1 if upward else 1],
        strip.width,
        np.array(channels, np.float32),
    )
    ranked = patch.transpose(0, 2, 1).astype(np.float32, order="C")
    ranked.sort()
    low, middle, high = (ranked[..., at] for at in (width // 10, width // 2, width - 1 - width // 10))
    colours = np.where(apart(high, low)[:, None] > UNEVEN, fill, middle)
    return colours, _first_step(colours, fill)


@lru_cache(REMEMBERED // 8)
def _sides(rows: bytes, x0: int, x1: int, channels: tuple[float, ...]) -> tuple[int | None, int | None]:
    """How far to the left and right of a span either of two whole rows stays the fill."""
    fill, (first, second) = (
        np.array(channels, np.float32),
        np.frombuffer(rows, np.uint8).reshape(2, -1, 3).astype(np.float32),
    )
    line = np.where((apart(second, fill) < apart(first, fill))[:, None], second, first)
    return _first_step(line[:x0][::-1], fill), _first_step(line[x1:], fill)


def _first_step(colours: Pixels, fill: Pixels) -> int | None:
    """How far a run of colours stays the fill. A gradient drifts, and an edge steps."""
    stepped = apart(colours, fill) >= FRAME_EDGE
    stepped[2:] &= apart(colours[2:], colours[:-2]) >= FRAME_EDGE
    return int(stepped.argmax()) if stepped.any() else None


def apart(colours: Pixels, others: Pixels) -> Pixels:
    """The largest difference in any channel. NumPy's own `max` is ten times slower along so short an axis."""
    step = np.abs(colours - others)
    largest: Pixels = np.maximum(np.maximum(step[..., 0], step[..., 1]), step[..., 2])
    return largest


def ink_on(pixels: Pixels, fill: Pixels) -> Pixels:
    """A mask of the text and icons on a fill."""
    if not pixels.size:
        return np.zeros(pixels.shape[:2], bool)
    low, high = (tuple((fill + step).tolist()) for step in (-INK, INK))
    ink: Pixels = cv2.inRange(pixels, low, high) == 0
    return ink


def _is_cell(screen: Screen, box: Box, fill: Pixels) -> bool:
    """Whether the left edge carries on above or below, as in a table, a list or the head of a card."""
    inside = screen.crop(Box(box.x0 - 2, box.y0 + box.height // 2, box.x0 + 1, box.y0 + box.height // 2 + 1))
    if np.abs(inside - fill).max() < FRAME_EDGE:
        return False
    for y in (box.y0 - BORDER - 3, box.y1 + BORDER + 2):
        row = screen.crop(Box(box.x0 - 2, y, box.x0 + 3, y + 1)).astype(np.float32)
        if np.abs(row - row[:, -1:]).max() >= FRAME_EDGE and 0 <= y < screen.box.y1:
            return True
    return False
