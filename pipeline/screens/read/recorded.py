"""Reads a screen from the elements that were recorded with it.

The elements give the words, and the pixels say which of them were in view: an element counts only where
there is ink of about its length. Writing that no element accounts for goes to another source.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.pixels.frames import frame_around
from pipeline.screens.pixels.geometry import common, covered, grown, union
from pipeline.screens.pixels.pieces import Layout
from pipeline.screens.pixels.screen import Pixels
from pipeline.screens.read.recorded_elements import FIELD_ROLES, PICTURES, PLAIN_ROLES, Stated, length_of
from pipeline.screens.read.source import ElementSource, Text
from pipeline.screens.read.types import type_of

# A line lies in an element's box if this share of its height does.
WITHIN = 0.7
# A letter is between these shares of its line's height wide. An icon or two may stand beside the words.
LETTER_WIDTHS, ICONS = (0.25, 1.3), 2.5
# A stretch of ink longer than this many heights of its line is more than an icon or a full stop.
UNACCOUNTED = 2.0
# The height of ordinary text, where a screen has too little to tell.
USUAL_LINE = 15


class Recorded:
    """The element source for one screen. `rest` is asked only about writing that was not recorded."""

    def __init__(self, layout: Layout, stated: Sequence[Stated], rest: ElementSource) -> None:
        self.layout, self.screen, self.stated, self.rest = layout, layout.screen, stated, rest
        self._boxes = [it.box_at(self.screen.scale) for it in stated]
        self._labels: dict[Box, str] = {}
        self._inks: dict[int, Box | None] = {}

    def texts(self, pieces: Iterable[Box]) -> list[Text]:
        lines: dict[tuple[int, ...], None] = {}
        unrecorded = []
        for piece in pieces:
            near = self._near(piece)
            chosen = self._accounting_for(piece, [at for at in near if self._ink(at)])
            if chosen:
                lines |= dict.fromkeys(chosen)
            elif piece.wordlike and not any(self._is_wordless(at, piece) for at in near):
                unrecorded.append(piece)
        whole = [line for line in lines if not any(set(line) < set(other) for other in lines)]
        texts = [self._text(line) for line in whole] + (self.rest.texts(unrecorded) if unrecorded else [])
        return sorted(texts, key=lambda text: (text.box.y0, text.box.x0))

    def label(self, field: Text) -> str:
        return self._labels.get(field.box, "") if field.exact else self.rest.label(field)

    def second_reading(self, text: Text) -> str:
        return text.words if text.exact else self.rest.second_reading(text)

    def _near(self, piece: Box) -> list[int]:
        """The elements that hold a stretch of a piece, or that the piece holds, as a badge does its count."""
        return _sharing_a_line(self._edges, piece).tolist()  # type: ignore[no-any-return]

    def _accounting_for(self, piece: Box, near: list[int]) -> list[tuple[int, ...]]:
        """The elements on top in a piece, as lines in the page's order. None, if they leave words out."""
        taken, chosen = np.zeros(piece.width, bool), list[int]()
        for at in sorted(near, key=lambda at: (-self._fit(at, piece), -at)):
            part = common(self._boxes[at], piece)
            stretch = taken[part.x0 - piece.x0 : part.x1 - piece.x0]
            if part.width and stretch.mean() < 0.5:
                stretch[:] = True
                chosen.append(at)
        if np.count_nonzero(~taken & self.screen.ink(piece).any(axis=0)) > UNACCOUNTED * piece.height:
            return []
        fields = [(at,) for at in chosen if self.stated[at].role in FIELD_ROLES]
        words = tuple(sorted(at for at in chosen if (at,) not in fields))
        return fields + [words] * bool(words)

    def _fit(self, at: int, piece: Box) -> float:
        """An element under a dialog, or around several others, fits the ink worse than the right one."""
        box = self._boxes[at]
        part = common(box, piece)
        off_centre = abs(box.y0 + box.y1 - piece.y0 - piece.y1) / (2 * max(box.height, 1))
        return round(part.width / piece.width + part.width / max(box.width, 1) / 2 - off_centre, 1)

    def _ink(self, at: int) -> Box | None:
        """Where an element's words are painted. None if what is there cannot be those words."""
        if at not in self._inks:
            self._inks[at] = self._painted(self.stated[at], self._boxes[at])
        return self._inks[at]

    def _painted(self, stated: Stated, box: Box) -> Box | None:
        pieces = [self.layout.pieces[at] for at in _sharing_a_line(self._pieces, box)]
        parts = [part for piece in pieces if (part := common(piece, grown(box, 1))).area]
        outer = [it for it in parts if not any(it != other and covered(it, other) == 1 for other in parts)]
        if not (outer and stated.shown):
            return None
        length, drawn = length_of(stated.shown), sum(part.width / part.height for part in outer)
        # A field scrolls, and the screen's edge or the band that was cut up may leave lines out.
        rows = Box(0, self.layout.top, self.screen.box.x1, self.layout.top + len(self.layout.rules))
        partial = stated.role in FIELD_ROLES or covered(box, rows) < 1
        if drawn > LETTER_WIDTHS[1] * length + ICONS or (drawn < LETTER_WIDTHS[0] * length and not partial):
            return None
        # An icon with a name, such as a cross called "Close".
        if length > 2 and not any(part.width > 1.2 * part.height for part in outer):
            return None
        return min(outer) if stated.role == "combobox" else union(outer)

    def _is_wordless(self, at: int, piece: Box) -> bool:
        """Whether a piece is in a picture, or is the hint or the dots in a field that gave no value."""
        it = self.stated[at]
        blank = it.role in PICTURES or (it.role in FIELD_ROLES and not it.shown)
        return blank and covered(piece, grown(self._boxes[at], 2)) > WITHIN

    def _text(self, line: tuple[int, ...]) -> Text:
        box = union(ink for at in line if (ink := self._ink(at)))
        words, first = self.stated[line[0]].shown, self.stated[line[0]]
        for previous, at in pairwise(line):
            a, b = self._boxes[previous], self._boxes[at]
            touching = max(a.x0 - b.x1, b.x0 - a.x1) <= box.height // 8
            words += ("" if touching else " ") + self.stated[at].shown
        frame = frame_around(self.screen, box)
        if kind := FIELD_ROLES.get(first.role):
            self._labels[box] = first.text or ""
            return Text(words, box, kind, frame, 1.0, exact=True)
        kind = type_of(self.screen, box, words, frame, self._line_height)
        if kind != "error":
            kind = PLAIN_ROLES.get(first.role, "badge" if kind == "badge" else "label")
        return Text(words, box, kind, frame, 1.0, exact=True)

    @cached_property
    def _edges(self) -> Pixels:
        return np.array(self._boxes, int).reshape(-1, 4)

    @cached_property
    def _pieces(self) -> Pixels:
        return np.array(self.layout.pieces, int).reshape(-1, 4)

    @cached_property
    def _line_height(self) -> float:
        return float(np.median([it.height for it in self.layout.pieces if it.wordlike] + [USUAL_LINE] * 4))


def _sharing_a_line(boxes: Pixels, box: Box) -> Pixels:
    low, high = np.maximum(boxes[:, :2], box[:2]), np.minimum(boxes[:, 2:], box[2:])
    across, down = (high - low).T
    return np.flatnonzero((across > 2) & (down >= WITHIN * np.minimum(boxes[:, 3] - boxes[:, 1], box.height)))
