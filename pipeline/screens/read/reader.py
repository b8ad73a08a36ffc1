"""Reads pieces of a screen as elements."""

import unicodedata
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from pipeline.screens.model import Box, Element
from pipeline.screens.noise.caret import MIN_HEIGHT
from pipeline.screens.pixels.geometry import Offset, common, covered, grown, same_line, shifted
from pipeline.screens.pixels.misfit import ink_total, other_hue
from pipeline.screens.pixels.pieces import MIN_PIECE, Layout
from pipeline.screens.pixels.screen import Pixels, cut
from pipeline.screens.read.frames import frame_around, type_of
from pipeline.screens.read.source import FIELDS, Reading, Recogniser, Text

# A taller piece may hold several lines or a picture, so the detector looks at it first.
ONE_LINE = 34
# The recogniser was trained on lines with about this much margin, as a share of their height.
MARGIN = 0.25
# It reads icons and photographs as letters too, but seldom with this confidence. A lone character
# has no neighbours to bear it out, and needs more.
CONFIDENT, CONFIDENT_ALONE = 0.7, 0.9
# A line read this well is what it seems, whatever the loops of its letters read as.
READS_WELL = 0.8
# Letters and digits are narrower than this share of their height; check boxes and icons are not.
SQUARISH = 0.82
# The count on a badge is less tall than this.
TINY = 9
# The height of ordinary text, with its descenders, where a screen has too little to tell.
USUAL_LINE = 15


class Reader:
    """Reads one screen."""

    def __init__(self, layout: Layout, ocr: Recogniser) -> None:
        self.layout, self.screen, self.ocr = layout, layout.screen, ocr
        self._known: dict[Box, Text | None] = {}

    def texts(self, pieces: Iterable[Box]) -> list[Text]:
        lines = [
            box for piece in pieces for box in ([piece] if piece.height <= ONE_LINE else self._detect(piece))
        ]
        read = [text for box in lines if (text := self._text(box))]
        # Of a piece and the pieces inside it, the whole is right if it reads well, and else a part is.
        texts: list[Text] = []
        for text in sorted(
            read,
            key=lambda text: (
                len(text.words) < 3 or text.confidence < READS_WELL,
                -min(text.confidence, CONFIDENT_ALONE),
                -len(text.words),
            ),
        ):
            if not any(
                same_line(text.box, other.box)
                and max(covered(text.box, other.box), covered(other.box, text.box)) > 0.6
                for other in texts
            ):
                texts.append(text)
        return sorted(texts, key=lambda text: (text.box.y0, text.box.x0))

    def element(self, text: Text) -> Element:
        if text.type in FIELDS:
            return Element(self.label(text), text.type, self.screen.in_file(text.extent), text.words)
        return Element(text.words, text.type, self.screen.in_file(text.box))

    def label(self, field: Text) -> str:
        """The text just above a field, or else the one to its left."""
        box, reach = field.extent, 2 * max(field.box.height, USUAL_LINE)
        lines = [piece for piece in self.layout.pieces if piece.height <= ONE_LINE]
        above = [p for p in lines if 0 <= box.y0 - p.y1 <= reach * 0.7 and abs(p.x0 - box.x0) <= reach / 2]
        beside = [p for p in lines if 0 <= box.x0 - p.x1 <= 6 * reach and box.y0 <= p.y0 and p.y1 <= box.y1]
        rules = self.layout.rules_left_of(field.box)
        beside = [p for p in beside if rules[p.x1 - 1] == rules[max(box.x0 - 4, p.x1 - 1)]]
        for piece in sorted(above, key=lambda p: -p.y1)[:1] + sorted(beside, key=lambda p: -p.x1)[:1]:
            if (text := self._text(piece)) and text.type in ("label", "heading", "error"):
                return text.words
        return ""

    def second_reading(self, text: Text) -> str:
        """The same line with another margin. A misreading seldom survives that, and the truth does."""
        return _tidy(self._read(text.box, MARGIN * 1.8).text)

    def stands_apart(self, part: Box, rest: Box) -> bool:
        """Whether one end of a line has an ink of its own, or more than a space between it and the rest."""
        inner = self._tight(part)
        gap = max(inner.x0 - rest.x1, rest.x0 - inner.x1)
        return gap > 0.6 * part.height or other_hue(
            ink_total(self.screen, inner), ink_total(self.screen, rest)
        )

    def _text(self, piece: Box) -> Text | None:
        if piece not in self._known:
            self._known[piece] = self._line(piece)
        return self._known[piece]

    def _line(self, piece: Box) -> Text | None:
        box = self._without_caret(self._without_icon(self._inside_outline(piece)))
        reading = self._read(box)
        if not _is_text(reading, box):
            return None
        words, frame = _tidy(reading.text), frame_around(self.screen, box)
        if words in "Oo":
            # It passed as narrower than it is tall, which the letter is not.
            words = "0"
        return Text(
            words, box, type_of(self.screen, box, words, frame, self._line_height), frame, reading.confidence
        )

    def _read(self, box: Box, margin: float = MARGIN) -> Reading:
        # A margin of plain background keeps neighbours out, and makes equal lines equal crops.
        patch = self.screen.crop(grown(box, 1))
        pad = max(2, round(margin * box.height), (USUAL_LINE + 1 - box.height) // 2) - 1
        line = np.empty((patch.shape[0] + 2 * pad, patch.shape[1] + 2 * pad + 2, 3), np.uint8)
        line[:] = self.screen.background(box)
        line[pad:-pad, pad + 1 : -pad - 1] = patch
        return self.ocr.read(line)

    def _detect(self, piece: Box) -> list[Box]:
        area = common(grown(piece, 8), self.screen.box)
        lines = self.ocr.find_lines(self.screen.crop(area))
        return [self._tight(common(shifted(line, Offset(area.x0, area.y0)), area)) for line in lines]

    def _ink(self, box: Box) -> Pixels:
        distance = np.abs(cut(self.screen.grey, box) - self.screen.background(box) @ (0.299, 0.587, 0.114))
        ink: Pixels = distance > 0.3 * distance.max()
        return ink

    def _tight(self, box: Box) -> Box:
        ink = self._ink(box)
        rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
        if not len(rows):
            return box
        inner = Box(int(columns[0]), int(rows[0]), int(columns[-1]) + 2, int(rows[-1]) + 2)
        return common(shifted(inner, Offset(box.x0, box.y0)), self.screen.box)

    def _inside_outline(self, piece: Box) -> Box:
        """A small badge or button is one piece with its text. This is the text alone."""
        if min(piece.width, piece.height) < 13 or piece.width > 5 * piece.height:
            return piece
        ink = self._ink(piece)
        quarter = piece.width // 4
        if not (ink[:2, quarter:-quarter].any(axis=0) & ink[-3:, quarter:-quarter].any(axis=0)).all():
            return piece
        inner = Box(piece.x0 + 3, piece.y0 + 3, piece.x1 - 4, piece.y1 - 4)
        return self._tight(inner) if self._ink(inner).mean() > 0.08 else piece

    def _without_icon(self, piece: Box) -> Box:
        """Leaves out an icon or a check box at the start of a line, which would be read as a letter."""
        ink = self._ink(piece)
        columns = np.flatnonzero(ink.any(axis=0))
        gaps = np.flatnonzero(np.diff(columns) > max(4, piece.height // 4))
        if not len(gaps):
            return piece
        end, start = int(columns[gaps[0]]) + 1, int(columns[gaps[0] + 1])
        rows, weight = np.flatnonzero(ink[:, :end].any(axis=1)), ink[:, start:].sum(axis=1)
        width, height = end - int(columns[0]), int(rows[-1] - rows[0]) + 1
        if not SQUARISH * height <= width <= 1.7 * height or height < 8:
            return piece
        first = self._tight(piece._replace(x1=piece.x0 + end))
        reading = self._read(first)
        on_baseline = rows[-1] <= np.flatnonzero(weight > 0.4 * weight.max())[-1]
        if _is_text(reading, first) or (on_baseline and reading.text.isalnum() and reading.text.isascii()):
            return piece
        return self._tight(piece._replace(x0=piece.x0 + start))

    def _without_caret(self, piece: Box) -> Box:
        """Leaves out a bar at the end of a line that overshoots its letters both above and below."""
        ink = self._ink(piece)
        full = np.flatnonzero(ink[:-1].all(axis=0))
        if not len(full) or full[0] < max(piece.width - 4, MIN_PIECE) or piece.height < MIN_HEIGHT:
            return piece
        rest = ink[:, : full[0] - 1].sum(axis=1)
        if rest[0] or rest[-3] > 0.4 * rest.max() or not rest.any():
            return piece
        return self._tight(piece._replace(x1=piece.x0 + int(full[0])))

    @cached_property
    def _line_height(self) -> float:
        heights = [piece.height for piece in self.layout.pieces if piece.width > 2 * piece.height]
        return max(float(np.median([*heights, *[USUAL_LINE] * 4])), USUAL_LINE - 2)


def _tidy(words: str) -> str:
    """Drops what icons at either end were read as."""
    symbols = {letter for letter in words if unicodedata.category(letter) in ("So", "Co")} - set("©®°™")
    return words.strip("".join(symbols) + " |")


def _is_text(reading: Reading, box: Box) -> bool:
    words = _tidy(reading.text)
    if not any(letter.isalnum() for letter in words):
        return False
    if len(words) > 1:
        return reading.confidence >= CONFIDENT
    # Icons are seldom read as digits, and a ring never earns much confidence as either 0 or O.
    needed = CONFIDENT_ALONE / 2 if words.isdigit() or words in "Oo" else CONFIDENT_ALONE
    # Smoothing makes a tiny bold digit as wide as it is tall. No check box is that small.
    narrow = box.width < SQUARISH * box.height + 1 or (words.isdigit() and box.width <= box.height < TINY)
    return reading.confidence >= needed and narrow and words.isascii()
