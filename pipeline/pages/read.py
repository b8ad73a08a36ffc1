"""Reads a screenshot into a `Page`, through the cache."""

import hashlib
import zlib
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from pipeline.media import Shot
from pipeline.pages.model import CELL, Colour, Line, Page, Picture
from pipeline.screens.engine import Engine
from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import ByRow, grown

if TYPE_CHECKING:
    from pipeline.screens.pixels.screen import Pixels, Screen
    from pipeline.screens.read.source import Text

# Clean text is read with more confidence than this, even when it is small.
SURE = 0.9
# A cell whose greys differ by no more than this is of one colour, whatever compression did to it.
FLAT = 10
# The screens of a few traces, with all their baselines.
_REMEMBERED = 256


def known_page(shot: Shot, engine: Engine) -> Page | None:
    """Returns the page if the cache has it. Nothing is decoded."""
    stored = engine.cache.get(_key(shot, engine))
    return _unpacked(stored) if stored else None


def read_page(shot: Shot, engine: Engine) -> Page:
    """Raises `ImageError`."""
    import cv2

    source = engine.page(shot, live=True)
    screen, texts = source.screen, source.texts
    pictures = [
        Picture(screen.in_file(box), _colour(cv2.mean(screen.crop(box))))
        for box in _without_text(source.pieces, [grown(text.box, -1) for text in texts])
        if not screen.unknown(box)
    ]
    size = screen.in_file(screen.box)
    page = Page(
        shot.digest,
        (size.width, size.height),
        tuple(_line(text, screen) for text in texts),
        tuple(pictures),
        _surfaces(screen, size),
        marked=bool(source.bare and source.bare.tags),
    )
    stored = zlib.compress(msgspec.msgpack.encode(page), 1)
    engine.cache.put(_key(shot, engine), stored)
    return _unpacked(stored)


def reading_version(engine: Engine) -> str:
    """Returns a name for all that decides what a screenshot reads as."""
    settings = hashlib.sha256(msgspec.json.encode(engine.settings)).hexdigest()[:8]
    return f"{engine.version}:{_code()}:{settings}"


def _without_text(pieces: list[Box], texts: list[Box]) -> Iterator[Box]:
    """Yields the pieces that hold no text, and the tick or icon at the start of those that do."""
    by_row = ByRow(texts)
    for piece in pieces:
        start = min((box.x0 for box in by_row.touching(piece)), default=None)
        if start is None:
            yield piece
        elif start - piece.x0 > piece.height:
            yield piece._replace(x1=piece.x0 + piece.height)


def _line(text: "Text", screen: "Screen") -> Line:
    from pipeline.screens.read.ink import ink_of

    ink = ink_of(screen, text.box)
    hard = (text.legible and text.confidence < SURE) or ink.on_a_picture
    return Line(
        text.words,
        screen.in_file(text.box),
        text.type,
        _colour(ink.colour),
        _colour(ink.ground),
        ink.weight,
        text.legible,
        hard or screen.unknown(grown(text.box, 1)) > 0,
    )


def _surfaces(screen: "Screen", size: Box) -> bytes:
    import cv2

    columns, rows = max(size.width // CELL, 1), max(size.height // CELL, 1)
    # Four by four samples a cell are enough to tell a flat one from text or a picture.
    whole = screen.crop(screen.from_file(Box(0, 0, columns * CELL, rows * CELL)))
    # Halving twice is several times as fast as quartering.
    half = cv2.resize(whole, (8 * columns, 8 * rows), interpolation=cv2.INTER_AREA)
    small = cv2.resize(half, (4 * columns, 4 * rows), interpolation=cv2.INTER_AREA)
    samples = small.reshape(rows, 4, columns, 4, 3).transpose(1, 3, 0, 2, 4).reshape(16, rows, columns, 3)
    low, high = samples.min(axis=0), samples.max(axis=0)
    flat = (high - low).max(axis=2, keepdims=True) <= FLAT
    return bytes(np.concatenate([low + (high - low) // 2, flat], axis=2).astype(np.uint8).tobytes())


def _colour(channels: "Pixels | tuple[float, ...]") -> Colour:
    return round(channels[0]), round(channels[1]), round(channels[2])


@lru_cache(_REMEMBERED)
def _unpacked(stored: bytes) -> Page:
    """One screen is one object, so that what is worked out about it holds for every trace that has it."""
    return msgspec.msgpack.decode(zlib.decompress(stored), type=Page)


def _key(shot: Shot, engine: Engine) -> str:
    elements = hashlib.sha256(shot.elements or b"").hexdigest()[:16]
    return f"page:{reading_version(engine)}:{shot.digest}:{elements}"


@cache
def _code() -> str:
    sources = (Path(__file__), Path(__file__).with_name("model.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:8]
