"""Reads one line from its own pixels, less the outline, icon or caret that came with it."""

from typing import NamedTuple

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.noise.caret import MIN_HEIGHT
from pipeline.screens.pixels.familiar import by_pixels
from pipeline.screens.pixels.geometry import Offset, grown, shifted
from pipeline.screens.pixels.pieces import MIN_PIECE
from pipeline.screens.pixels.screen import Screen
from pipeline.screens.read.cents import with_cents
from pipeline.screens.read.legibility import SQUARISH, is_foreign, is_text, tidy
from pipeline.screens.read.source import Reading, Recogniser

# The recogniser was trained on lines with about this much margin, as a share of their height.
MARGIN = 0.25
# The height of ordinary text, with its descenders, where a screen has too little to tell.
USUAL_LINE = 15
# Below the baseline, a row has at most this share of the ink of the fullest row.
DESCENDERS = 0.15


class Letters(NamedTuple):
    """Its boxes count from the corner of the piece."""

    words: str
    box: Box
    with_caret: Box
    confidence: float
    legible: bool


# Each of two trims may end a pixel further out, and the ground is taken a pixel beyond that.
@by_pixels(margin=3)
def letters_in(screen: Screen, piece: Box, ocr: Recogniser) -> Letters | None:
    """None if it is no text."""
    span = _without_icon(screen, _inside_outline(screen, piece), ocr)
    reading = reading_of(screen, box := _without_caret(screen, span), ocr)
    legible = not is_foreign(reading, screen, box)
    if legible and not is_text(reading, box):
        return None
    sharp, there = screen.sharpest(box)
    words, back = with_cents(sharp.ink(there), tidy(reading.text)), Offset(-piece.x0, -piece.y0)
    return Letters(
        words, shifted(box, back), shifted(box._replace(x1=span.x1), back), reading.confidence, legible
    )


def reading_of(screen: Screen, box: Box, ocr: Recogniser, margin: float = MARGIN) -> Reading:
    # A margin of plain background keeps neighbours out, and makes equal lines equal crops.
    screen, box = screen.sharpest(box)
    patch = screen.crop(grown(box, 1))
    pad = max(2, round(margin * box.height), (USUAL_LINE + 1 - box.height) // 2) - 1
    ground = screen.background(box).tolist()
    line = cv2.copyMakeBorder(patch, pad, pad, pad + 1, pad + 1, cv2.BORDER_CONSTANT, value=ground)
    return ocr.read(line)


def _inside_outline(screen: Screen, piece: Box) -> Box:
    """A small badge or button is one piece with its text. This is the text alone."""
    if min(piece.width, piece.height) < 13 or piece.width > 5 * piece.height:
        return piece
    ink = screen.ink(piece)
    quarter = piece.width // 4
    if not (ink[:2, quarter:-quarter].any(axis=0) & ink[-3:, quarter:-quarter].any(axis=0)).all():
        return piece
    inner = Box(piece.x0 + 3, piece.y0 + 3, piece.x1 - 4, piece.y1 - 4)
    return screen.tight(inner) if screen.ink(inner).mean() > 0.08 else piece


def _without_icon(screen: Screen, piece: Box, ocr: Recogniser) -> Box:
    """Leaves out an icon or a check box at the start of a line, which would be read as a letter."""
    ink = screen.ink(piece)
    columns = np.flatnonzero(ink.any(axis=0))
    gaps = np.flatnonzero(np.diff(columns) > max(4, piece.height // 4))
    if not len(gaps):
        return piece
    end, start = int(columns[gaps[0]]) + 1, int(columns[gaps[0] + 1])
    rows, weight = np.flatnonzero(ink[:, :end].any(axis=1)), ink[:, start:].sum(axis=1)
    width, height = end - int(columns[0]), int(rows[-1] - rows[0]) + 1
    if not SQUARISH * height <= width <= 1.7 * height or height < 8:
        return piece
    first = screen.tight(piece._replace(x1=piece.x0 + end))
    reading = reading_of(screen, first, ocr)
    on_baseline = rows[-1] <= np.flatnonzero(weight > 0.4 * weight.max())[-1]
    if is_text(reading, first) or (on_baseline and reading.text.isalnum() and reading.text.isascii()):
        return piece
    return screen.tight(piece._replace(x0=piece.x0 + start))


def _without_caret(screen: Screen, piece: Box) -> Box:
    """Leaves out a bar at the end of a line that spans its letters, and reaches below their baseline."""
    ink = screen.ink(piece)
    full = np.flatnonzero(ink[:-1].all(axis=0))
    if not len(full) or full[0] < max(piece.width - 4, MIN_PIECE) or piece.height < MIN_HEIGHT:
        return piece
    rest = ink[:, : full[0] - 1].sum(axis=1)
    # No taller than the letters, it may be the stem of a q, a J or a bracket. Those turn in at an end.
    beside = ink[:, full[0] - 2 : full[0]]
    plain = not (beside[:2].any() or beside[-4:].any()) and rest[-4] <= DESCENDERS * rest.max()
    if (rest[0] and not plain) or rest[-3] > 0.4 * rest.max() or not rest.any():
        return piece
    letters = screen.tight(piece._replace(x1=(bar := piece.x0 + int(full[0]))))
    # A crop is a pixel larger than its box, which gives a tall last letter its stem back.
    return letters._replace(x1=min(letters.x1, bar - 1)) if plain else letters
