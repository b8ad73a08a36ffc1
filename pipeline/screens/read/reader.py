"""Reads pieces of a screen as elements."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.pixels.frames import frame_around
from pipeline.screens.pixels.geometry import ByRow, Offset, common, covered, grown, same_line, shifted
from pipeline.screens.pixels.pieces import Layout
from pipeline.screens.read.legibility import CONFIDENT_ALONE, tidy
from pipeline.screens.read.line import MARGIN, USUAL_LINE, letters_in, reading_of
from pipeline.screens.read.source import Recogniser, Text
from pipeline.screens.read.types import type_of
from pipeline.screens.recent import in_any_order

# A taller piece may hold several lines or a picture, so the detector looks at it first.
ONE_LINE = 34
# A lower piece is a dash, a row of dots or the edge of a border. No letter fits in it.
LOWEST = 5
# A line read this well is what it seems, whatever the loops of its letters read as.
READS_WELL = 0.8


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
        return tidy(reading_of(self.screen, text.box, self.ocr, MARGIN * 1.8).text)

    def _texts(self, lines: list[Box]) -> list[Text]:
        for line in in_any_order(lines):
            if line not in self._known and line.height >= LOWEST:
                self._known[line] = self._line(line)
        return [text for line in lines if (text := self._known.get(line))]

    def _line(self, piece: Box) -> Text | None:
        if (letters := letters_in(self.screen, piece, self.ocr)) is None:
            return None
        words, legible, corner = letters.words, letters.legible, Offset(piece.x0, piece.y0)
        # A caret would pass for the end of the field.
        box, taken = shifted(letters.box, corner), shifted(letters.with_caret, corner)
        frame = frame_around(self.screen, taken)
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
        return Text(words, box, kind, frame, letters.confidence, legible=legible)

    def _lines_in(self, piece: Box) -> list[Box]:
        if piece not in self._lines:
            self._lines[piece] = [piece] if piece.height <= ONE_LINE else self._detect(piece)
        return self._lines[piece]

    def _detect(self, piece: Box) -> list[Box]:
        area = common(grown(piece, 8), self.screen.box)
        lines = self.ocr.find_lines(self.screen.crop(area))
        return [self.screen.tight(common(shifted(line, Offset(area.x0, area.y0)), area)) for line in lines]

    @cached_property
    def _line_height(self) -> float:
        heights = [piece.height for piece in self.layout.pieces if piece.wordlike]
        return max(float(np.median([*heights, *[USUAL_LINE] * 4])), USUAL_LINE - 2)
