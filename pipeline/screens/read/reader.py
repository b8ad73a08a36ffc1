"""Reads pieces of a screen as elements."""

from collections.abc import Iterable
from functools import cached_property

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.noise.caret import MIN_HEIGHT
from pipeline.screens.pixels.frames import frame_around
from pipeline.screens.pixels.geometry import ByRow, Offset, common, covered, grown, same_line, shifted
from pipeline.screens.pixels.pieces import MIN_PIECE, Layout
from pipeline.screens.read.cents import with_cents
from pipeline.screens.read.legibility import CONFIDENT_ALONE, SQUARISH, is_foreign, is_text, tidy
from pipeline.screens.read.source import Reading, Recogniser, Text
from pipeline.screens.read.types import type_of

# A taller piece may hold several lines or a picture, so the detector looks at it first.
ONE_LINE = 34
# A lower piece is a dash, a row of dots or the edge of a border. No letter fits in it.
LOWEST = 5
# The recogniser was trained on lines with about this much margin, as a share of their height.
MARGIN = 0.25
# A line read this well is what it seems, whatever the loops of its letters read as.
READS_WELL = 0.8
# The height of ordinary text, with its descenders, where a screen has too little to tell.
USUAL_LINE = 15
# Below the baseline, a row has at most this share of the ink of the fullest row.
DESCENDERS = 0.15


class Reader:
    """Reads one screen."""

    def __init__(self, layout: Layout, ocr: Recogniser) -> None:
        self.layout, self.screen, self.ocr = layout, layout.screen, ocr
        self._known: dict[Box, Text | None] = {}
        self._lines: dict[Box, list[Box]] = {}

    def texts(self, pieces: Iterable[Box]) -> list[Text]:
        read = self._texts([line for piece in pieces for line in self._lines_in(piece)])
        # Of a piece and the pieces inside it, the whole is right if it reads well, and else a part is.
        texts: list[Text] = []
        taken = ByRow()
        for text in sorted(
            read,
            key=lambda text: (
                not text.legible,
                len(text.words) < 3 or text.confidence < READS_WELL,
                -min(text.confidence, CONFIDENT_ALONE),
                -len(text.words),
            ),
        ):
            if not any(
                same_line(text.box, other) and max(covered(text.box, other), covered(other, text.box)) > 0.6
                for other in taken.touching(text.box)
            ):
                taken.add(text.box)
                texts.append(text)
        return sorted(texts, key=lambda text: (text.box.y0, text.box.x0))

    def label(self, field: Text) -> str:
        """The text just above a field, or else the one to its left."""
        box, reach = field.extent, 2 * max(field.box.height, USUAL_LINE)
        lines = [piece for piece in self.layout.pieces if piece.height <= ONE_LINE]
        above = [p for p in lines if 0 <= box.y0 - p.y1 <= reach * 0.7 and abs(p.x0 - box.x0) <= reach / 2]
        beside = [p for p in lines if 0 <= box.x0 - p.x1 <= 6 * reach and box.y0 <= p.y0 and p.y1 <= box.y1]
        rules = self.layout.rules_left_of(field.box)
        beside = [p for p in beside if rules[p.x1 - 1] == rules[max(box.x0 - 4, p.x1 - 1)]]
        for piece in sorted(above, key=lambda p: -p.y1)[:1] + sorted(beside, key=lambda p: -p.x1)[:1]:
            for text in self._texts([piece]):
                if text.legible and text.type in ("label", "heading", "error"):
                    return text.words
        return ""

    def second_reading(self, text: Text) -> str:
        """The same line with another margin. A misreading seldom survives that, and the truth does."""
        return tidy(self._read(text.box, MARGIN * 1.8).text)

    def _texts(self, lines: list[Box]) -> list[Text]:
        for line in lines:
            if line not in self._known and line.height >= LOWEST:
                self._known[line] = self._line(self._without_icon(self._inside_outline(line)))
        return [text for line in lines if (text := self._known.get(line))]

    def _line(self, span: Box) -> Text | None:
        """`span` takes in the caret, which would pass for the end of the field."""
        reading = self._read(box := self._without_caret(span))
        legible = not is_foreign(reading, self.screen, box)
        if legible and not is_text(reading, box):
            return None
        sharp, there = self.screen.sharpest(box)
        words = with_cents(sharp.ink(there), tidy(reading.text))
        frame = frame_around(self.screen, taken := box._replace(x1=span.x1))
        if words in ("O", "o"):
            # It passed as narrower than it is tall, which the letter is not.
            words = "0"
        elif (
            len(words) == 1
            and words.isascii()
            and words.isalpha()
            and not frame
            and box.height > 1.2 * self._line_height
        ):
            # A large stroke on its own is an icon, or a spinner's arc.
            return None
        kind = type_of(self.screen, taken, words if legible else None, frame, self._line_height)
        return Text(words, box, kind, frame, reading.confidence, legible=legible)

    def _read(self, box: Box, margin: float = MARGIN) -> Reading:
        # A margin of plain background keeps neighbours out, and makes equal lines equal crops.
        screen, box = self.screen.sharpest(box)
        patch = screen.crop(grown(box, 1))
        pad = max(2, round(margin * box.height), (USUAL_LINE + 1 - box.height) // 2) - 1
        ground = screen.background(box).tolist()
        line = cv2.copyMakeBorder(patch, pad, pad, pad + 1, pad + 1, cv2.BORDER_CONSTANT, value=ground)
        return self.ocr.read(line)

    def _lines_in(self, piece: Box) -> list[Box]:
        if piece not in self._lines:
            self._lines[piece] = [piece] if piece.height <= ONE_LINE else self._detect(piece)
        return self._lines[piece]

    def _detect(self, piece: Box) -> list[Box]:
        area = common(grown(piece, 8), self.screen.box)
        lines = self.ocr.find_lines(self.screen.crop(area))
        return [self.screen.tight(common(shifted(line, Offset(area.x0, area.y0)), area)) for line in lines]

    def _inside_outline(self, piece: Box) -> Box:
        """A small badge or button is one piece with its text. This is the text alone."""
        if min(piece.width, piece.height) < 13 or piece.width > 5 * piece.height:
            return piece
        ink = self.screen.ink(piece)
        quarter = piece.width // 4
        if not (ink[:2, quarter:-quarter].any(axis=0) & ink[-3:, quarter:-quarter].any(axis=0)).all():
            return piece
        inner = Box(piece.x0 + 3, piece.y0 + 3, piece.x1 - 4, piece.y1 - 4)
        return self.screen.tight(inner) if self.screen.ink(inner).mean() > 0.08 else piece

    def _without_icon(self, piece: Box) -> Box:
        """Leaves out an icon or a check box at the start of a line, which would be read as a letter."""
        ink = self.screen.ink(piece)
        columns = np.flatnonzero(ink.any(axis=0))
        gaps = np.flatnonzero(np.diff(columns) > max(4, piece.height // 4))
        if not len(gaps):
            return piece
        end, start = int(columns[gaps[0]]) + 1, int(columns[gaps[0] + 1])
        rows, weight = np.flatnonzero(ink[:, :end].any(axis=1)), ink[:, start:].sum(axis=1)
        width, height = end - int(columns[0]), int(rows[-1] - rows[0]) + 1
        if not SQUARISH * height <= width <= 1.7 * height or height < 8:
            return piece
        first = self.screen.tight(piece._replace(x1=piece.x0 + end))
        reading = self._read(first)
        on_baseline = rows[-1] <= np.flatnonzero(weight > 0.4 * weight.max())[-1]
        if is_text(reading, first) or (on_baseline and reading.text.isalnum() and reading.text.isascii()):
            return piece
        return self.screen.tight(piece._replace(x0=piece.x0 + start))

    def _without_caret(self, piece: Box) -> Box:
        """Leaves out a bar at the end of a line that spans its letters, and reaches below their baseline."""
        ink = self.screen.ink(piece)
        full = np.flatnonzero(ink[:-1].all(axis=0))
        if not len(full) or full[0] < max(piece.width - 4, MIN_PIECE) or piece.height < MIN_HEIGHT:
            return piece
        rest = ink[:, : full[0] - 1].sum(axis=1)
        # No taller than the letters, it may be the stem of a q, a J or a bracket. Those turn in at an end.
        beside = ink[:, full[0] - 2 : full[0]]
        plain = not (beside[:2].any() or beside[-4:].any()) and rest[-4] <= DESCENDERS * rest.max()
        if (rest[0] and not plain) or rest[-3] > 0.4 * rest.max() or not rest.any():
            return piece
        letters = self.screen.tight(piece._replace(x1=(bar := piece.x0 + int(full[0]))))
        # A crop is a pixel larger than its box, which gives a tall last letter its stem back.
        return letters._replace(x1=min(letters.x1, bar - 1)) if plain else letters

    @cached_property
    def _line_height(self) -> float:
        heights = [piece.height for piece in self.layout.pieces if piece.wordlike]
        return max(float(np.median([*heights, *[USUAL_LINE] * 4])), USUAL_LINE - 2)
