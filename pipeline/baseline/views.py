"""What one screen shows, as plain values: all that learning needs, so that no image is decoded twice."""

import hashlib
import zlib
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import combinations
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from pipeline.baseline.phrases import shape, timeless
from pipeline.media import Shot
from pipeline.screens.engine import Engine
from pipeline.screens.model import Box, ElementType
from pipeline.screens.pixels.geometry import JITTER

Boxes = NDArray[np.int64]
# Descenders make one line of a style this much taller than another, as a share of the taller.
SAME_STYLE = 0.4
# The screens of a few traces, with all their baselines.
_REMEMBERED = 512


class Line(msgspec.Struct, frozen=True, gc=False):
    """A line of text or, with no `words`, an icon or a picture. `look` is a checksum of its pixels."""

    words: str
    box: Box
    type: ElementType | None
    look: int
    shade: int
    """The grey behind it."""
    tone: tuple[int, int, int]
    """Its mean colour."""
    legible: bool
    """If not, `words` is a steady misreading of another script: fit to compare, and not to show."""
    hidden: bool
    """Whether the pointer or an agent's mark covers some of it."""


@dataclass(frozen=True, eq=False)
class View:
    digest: str
    size: tuple[int, int]
    lines: tuple[Line, ...]

    @cached_property
    def boxes(self) -> Boxes:
        return np.array([line.box for line in self.lines], np.int64).reshape(-1, 4)

    @cached_property
    def texts(self) -> list[int]:
        return [at for at, line in enumerate(self.lines) if line.words]

    @cached_property
    def keys(self) -> list[str]:
        """Equal for one line on two nights, whatever time it tells."""
        return [timeless(line.words) if line.words else f"\0{line.look}" for line in self.lines]

    @cached_property
    def shapes(self) -> list[str]:
        """Equal for lines that differ only in their numbers, times and ids."""
        return [shape(line.words) for line in self.lines]

    @cached_property
    def by_key(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for at, key in enumerate(self.keys):
            found.setdefault(key, []).append(at)
        return found

    def lines_at(self, box: Box) -> list[int]:
        """Do not change the list. The same places are asked about for every run that is compared."""
        if box not in self._lines_at:
            self._lines_at[box] = overlapping(self.boxes, box).nonzero()[0].tolist()
        return self._lines_at[box]

    @cached_property
    def _lines_at(self) -> dict[Box, list[int]]:
        return {}

    def evenly_set(self, at: int) -> list[int]:
        """Three lines of one column at equal steps, a line among them, as entries of a list are. Or none."""
        box = self.lines[at].box
        column = [it for it in self.texts if one_column(self.lines[it].box, box, JITTER)]
        near = sorted(column, key=lambda it: abs(self.lines[it].box.y0 - box.y0))[1:5]
        for pair in combinations(near, 2):
            a, b, c = sorted(self.lines[it].box.y0 for it in (at, *pair))
            between = sum(a < self.lines[it].box.y0 < c for it in column)
            if abs(a + c - 2 * b) <= 2 * JITTER and between == 1:
                return [at, *pair]
        return []

    def shows(self, box: Box) -> bool:
        """Whether a box lies clear of the edges, which cut a line and so change how it reads."""
        return box.x0 >= 0 and box.y0 > 0 and box.x1 <= self.size[0] and box.y1 < self.size[1]


_Stored = tuple[tuple[int, int], tuple[Line, ...]]


def known_view(shot: Shot, engine: Engine) -> View | None:
    stored = engine.cache.get(_key(shot, engine))
    return _unpacked(shot.digest, stored) if stored else None


def read_view(shot: Shot, engine: Engine) -> View:
    """Raises `ImageError`."""
    import cv2

    page = engine.page(shot, live=True)
    screen, texts = page.screen, page.texts
    read = np.array([text.box for text in texts], int).reshape(-1, 4)

    def line(box: Box, words: str = "", kind: ElementType | None = None, legible: bool = True) -> Line:
        look, shade = zlib.crc32(screen.crop(box).tobytes()), int(screen.background(box).mean())
        red, green, blue, _ = (round(it) for it in cv2.mean(screen.crop(box)))
        return Line(words, box, kind, look, shade, (red, green, blue), legible, screen.unknown(box) > 0)

    lines = [line(text.box, text.words, text.type, text.legible) for text in texts]
    lines += [line(piece) for piece in page.pieces if not overlapping(read, piece).any()]
    stored = msgspec.msgpack.encode(((screen.box.width, screen.box.height), lines))
    engine.cache.put(_key(shot, engine), stored)
    return _unpacked(shot.digest, stored)


@lru_cache(_REMEMBERED)
def _unpacked(digest: str, stored: bytes) -> View:
    """One screen is one object, so that what is worked out about it holds for every trace that has it."""
    return View(digest, *msgspec.msgpack.decode(stored, type=_Stored))


def overlapping(boxes: Boxes, box: Box) -> NDArray[np.bool_]:
    """Which boxes share a stretch of one line with a box."""
    x0, y0, x1, y1 = boxes.T
    shared = np.minimum(y1, box.y1) - np.maximum(y0, box.y0)
    found: NDArray[np.bool_] = (x0 < box.x1) & (x1 > box.x0) & (2 * shared > np.minimum(y1 - y0, box.height))
    return found


def one_column(a: Box, b: Box, slack: int) -> bool:
    """Whether two lines are set alike: of one size, and aligned by either end or the middle."""
    aligned = min(abs(a.x0 - b.x0), abs(a.x1 - b.x1), abs(a.x0 + a.x1 - b.x0 - b.x1) // 2) <= slack
    return aligned and abs(a.height - b.height) <= SAME_STYLE * max(a.height, b.height)


def _key(shot: Shot, engine: Engine) -> str:
    given = hashlib.sha256(msgspec.json.encode([engine.settings, shot.elements])).hexdigest()[:16]
    return f"view:{engine.version}:{_recipe()}:{shot.digest}:{given}"


@cache
def _recipe() -> str:
    return hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]
