"""What one screen shows, as plain values: all that learning needs, so that no image is decoded twice."""

import hashlib
import zlib
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from pipeline.baseline.phrases import shape, timeless
from pipeline.media import Shot
from pipeline.screens.engine import Engine
from pipeline.screens.model import Box, ElementType

Boxes = NDArray[np.int64]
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

    @cached_property
    def title(self) -> str:
        """The tallest line of words, the highest of equals."""
        worded = [self.lines[at] for at in self.texts if sum(map(str.isalpha, self.lines[at].words)) > 2]
        lines = [line for line in worded if line.box.width > 2 * line.box.height] or worded
        return min(lines, key=lambda line: (-(line.box.height // 3), line.box.y0)).words if lines else ""

    def shows(self, box: Box) -> bool:
        """Whether a box lies clear of the edges, which cut a line and so change how it reads."""
        return box.x0 >= 0 and box.y0 > 0 and box.x1 <= self.size[0] and box.y1 < self.size[1]


_Stored = tuple[tuple[int, int], tuple[Line, ...]]


def known_view(shot: Shot, engine: Engine) -> View | None:
    stored = engine.cache.get(_key(shot, engine))
    return _unpacked(shot.digest, stored) if stored else None


def read_view(shot: Shot, engine: Engine) -> View:
    """Raises `ImageError`."""
    page = engine.page(shot, live=True)
    screen, texts = page.screen, page.source.texts(page.pieces)
    read = np.array([text.box for text in texts], int).reshape(-1, 4)

    def line(box: Box, words: str = "", kind: ElementType | None = None) -> Line:
        look, shade = zlib.crc32(screen.crop(box).tobytes()), int(screen.background(box).mean())
        return Line(words, box, kind, look, shade, screen.unknown(box) > 0)

    lines = [line(text.box, text.words, text.type) for text in texts]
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


def _key(shot: Shot, engine: Engine) -> str:
    given = hashlib.sha256(msgspec.json.encode([engine.settings, shot.elements])).hexdigest()[:16]
    return f"view:{engine.version}:{_recipe()}:{shot.digest}:{given}"


@cache
def _recipe() -> str:
    return hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]
