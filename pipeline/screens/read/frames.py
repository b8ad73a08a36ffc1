"""What is drawn around a text, and the element type that follows from it. No words are consulted."""

import colorsys
from dataclasses import dataclass

import numpy as np

from pipeline.screens.model import Box, ElementType
from pipeline.screens.pixels.geometry import common, grown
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
# Channels this close together are a grey.
GREY = 30
# Red lies within this many degrees of hue 0, short of orange and of pink.
RED_HUE = 17
# An error says something. Fewer letters in red are a badge, a falling figure or a required-field star.
MIN_ERROR_LETTERS = 6
# A heading's letters are this much taller than a typical line, which includes descenders.
HEADING = 1.3
# A badge hugs its text: the frame is at most this many text heights, and this many pixels, tall.
BADGE_RATIO, BADGE_HEIGHT = 2.2, 26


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
    span = (text.x0, min(text.x1, text.x0 + 60))
    above = _rows(screen, span, text.y0 - reach, text.y0, fill)[::-1]
    below = _rows(screen, span, text.y1, text.y1 + TEXT_AREA * text.height, fill)
    up, down = _edge(above, fill), _edge(below, fill)
    if up is None:
        return None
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
    rows = [y0 + inset, y1 - 1 - inset]
    strips = screen.rgb[rows].astype(np.float32)
    nearer = np.abs(strips - fill).max(axis=2).argmin(axis=0)
    line = strips[nearer, np.arange(strips.shape[1])]
    left, right = _edge(line[: text.x0][::-1], fill), _edge(line[text.x1 :], fill)
    if left is None or right is None:
        if down > reach or np.abs(edge[-1] - fill).max() < FRAME_EDGE:
            return None
        # A bar that runs to the edge of the screen.
        left, right = text.x0 if left is None else left, len(line) - text.x1 if right is None else right
        return Frame(Box(text.x0 - left, y0, text.x1 + right, y1), fill, False, edge[-1])
    box = Box(text.x0 - left, y0, text.x1 + right, y1)
    # A border stands out from both sides of it; a plain fill only steps from one colour to the next.
    bordered = (np.minimum(np.abs(edge - fill).max(axis=1), np.abs(edge - edge[-1]).max(axis=1)) > 12).any()
    frame = Frame(box, fill, bool(bordered), edge[-1])
    if down > reach and not (bordered and left < 1.4 * text.height):
        return None
    return frame if frame.stands_out or not _is_cell(screen, box, fill) else None


def _rows(screen: Screen, span: tuple[int, int], top: int, bottom: int, fill: Pixels) -> Pixels:
    """The colour of each row. A row of text, which has no one colour, counts as the fill."""
    patch = np.sort(screen.rgb[max(top, 0) : max(bottom, 0), span[0] : span[1]], axis=1).astype(np.float32)
    width = patch.shape[1]
    uneven = (patch[:, width - 1 - width // 10] - patch[:, width // 10]).max(axis=1, keepdims=True) > UNEVEN
    return np.where(uneven, fill, patch[:, width // 2])


def _edge(colours: Pixels, fill: Pixels) -> int | None:
    """How far a run of colours stays the fill. A gradient drifts, and an edge steps."""
    previous = np.vstack([fill, fill, colours])[: len(colours)]
    stepped = np.abs(colours - previous).max(axis=1, initial=0) >= FRAME_EDGE
    found = np.flatnonzero(stepped & (np.abs(colours - fill).max(axis=1, initial=0) >= FRAME_EDGE))
    return int(found[0]) if len(found) else None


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


def type_of(screen: Screen, box: Box, text: str, frame: Frame | None, line_height: float) -> ElementType:
    """`line_height` is that of the screen's ordinary text."""
    fill = screen.background(box)
    # A character of a wide script says about as much as two letters.
    letters = sum(1 + (letter >= "\u2e80") for letter in text if letter.isalpha())
    says_something = letters >= MIN_ERROR_LETTERS
    alarming = says_something and _alarming(_ink_colour(screen, box, fill), fill)
    large = box.height >= HEADING * line_height + 1
    if frame is None:
        return (
            "error"
            if alarming
            else "heading"
            if large
            else "input"
            if _on_a_line(screen, box, fill)
            else "label"
        )
    left, right = box.x0 - frame.box.x0, frame.box.x1 - box.x1
    from_the_left = right > left + 1.5 * box.height
    if frame.box.height <= min(BADGE_HEIGHT, BADGE_RATIO * box.height + 2) and not from_the_left:
        return "badge"
    neutral = np.ptp(fill) <= GREY and not _is_red(fill, 0.06)
    if alarming and (from_the_left or not neutral or not frame.bordered):
        return "error"
    # A solid red box is a button if it holds a few centred words, and an error if it holds a sentence.
    if says_something and _is_red(fill, 0.5) and (from_the_left or letters >= 4 * MIN_ERROR_LETTERS):
        return "error"
    enclosed = frame.box.x0 > 0 and frame.box.x1 < screen.box.x1
    alone = not _ink(screen, box._replace(x0=box.x1 + 2, x1=frame.box.x1 - 3 * box.height - 16), fill).any()
    if (
        enclosed
        and alone
        and from_the_left
        and neutral
        and left <= (4 if frame.bordered else 2.2) * max(box.height, 12)
    ):
        return "select" if _has_chevron(screen, frame) else "input"
    if from_the_left or left > right + 4 * box.height:
        return "heading" if large else "label"
    return "button"


def _ink_colour(screen: Screen, box: Box, fill: Pixels) -> Pixels:
    pixels = screen.crop(box).reshape(-1, 3).astype(np.float32)
    contrast = np.abs(pixels - fill).sum(axis=1)
    colour: Pixels = pixels[contrast >= 0.7 * contrast.max()].mean(axis=0)
    return colour


def _alarming(ink: Pixels, fill: Pixels) -> bool:
    """Red letters, or any letters on a red tint."""
    tinted = _is_red(fill, 0.06) and not (_is_red(fill, 0.5) and fill.max() > 140)
    return tinted or (_is_red(ink, 0.35) and ink.max() > 90 and not _is_red(fill, 0.5))


def _is_red(colour: Pixels, saturation: float) -> bool:
    hue, strength, _ = colorsys.rgb_to_hsv(*colour.tolist())
    return bool(min(hue, 1 - hue) * 360 <= RED_HUE and strength >= saturation and np.ptp(colour) >= 10)


def _has_chevron(screen: Screen, frame: Frame) -> bool:
    """Whether a small mark stands at the right end: smaller than an icon would be."""
    inner = grown(frame.box, -2, -frame.box.height // 5)
    ink = _ink(screen, inner._replace(x0=max(inner.x0, inner.x1 - frame.box.height)), frame.fill)
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    return (
        len(rows) > 2 and len(rows) <= 0.3 * frame.box.height and 3 < len(columns) <= 0.5 * frame.box.height
    )


def _ink(screen: Screen, box: Box, fill: Pixels) -> Pixels:
    inside = screen.crop(common(box, screen.box))
    ink: Pixels = np.abs(inside - fill).max(axis=2, initial=0) > INK
    return ink


def _on_a_line(screen: Screen, box: Box, fill: Pixels) -> bool:
    """Whether a text starts exactly where a short rule under it starts: a field drawn as an underline."""
    down = _edge(_rows(screen, (box.x0 + 2, box.x1 + 20), box.y1, box.y1 + box.height + 2, fill), fill)
    if down is None or down < 2:
        return False
    drawn = np.abs(screen.rgb[box.y1 + down] - fill).max(axis=1) >= FRAME_EDGE
    # The top of a box under its label looks the same, but for the side that runs down from it.
    beneath = screen.crop(Box(box.x0 - BORDER, box.y1 + down + 3, box.x0 + BORDER, box.y1 + down + 8))
    starts_here = not drawn[max(box.x0 - BORDER, 0)] and np.abs(beneath - fill).max() < FRAME_EDGE
    length = int(drawn[box.x0 + 2 :].argmin())
    rest = box._replace(x0=box.x1 + 2, x1=box.x0 + length - 2 * box.height)
    return bool(starts_here and length > box.width + 2 * box.height and not _ink(screen, rest, fill).any())
