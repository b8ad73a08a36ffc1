"""A small map of where a screen has ink: enough to tell two steps apart without reading either."""

import hashlib
import zlib
from functools import reduce
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pipeline.media import Shot
from pipeline.screens.pixels.decode import decode

Sketch = NDArray[np.uint8]
# Part of a cached sketch's key, so that an edit here never meets an old one.
RECIPE = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]

# Edges are found at one width, so that a screen shot at twice the scale has the same ink.
EDGE_WIDTH = 640
# A cell is 16x4 pixels of a screen 1280 wide: two letters long, and low enough to follow a shift.
CELL_WIDTH, CELL_HEIGHT = 8, 2
COLUMNS = EDGE_WIDTH // CELL_WIDTH
# Three screens high. A taller page is squeezed, which bounds the memory that a long trace takes.
MAX_ROWS = 540
# JPEG's ripples and soft shadows are steps of fewer grey levels than this.
FAINT_EDGE = 4
# Further than a caret is wide, and no further than the next letter.
COMPANY = (-4, -3, -2, 2, 3, 4)


def sketch(shot: Shot) -> bytes:
    """Packed for the cache. Raises `ImageError`."""
    from PIL import Image

    pixels = decode(shot)
    height, width, _ = pixels.shape
    rows = min(max(round(height / width * EDGE_WIDTH / CELL_HEIGHT), 1), MAX_ROWS)
    small = (
        Image.fromarray(pixels).convert("L").resize((EDGE_WIDTH, rows * CELL_HEIGHT), Image.Resampling.BOX)
    )
    grey = np.asarray(small, np.int16)
    # Edges, not brightness: they are alike in light and dark themes, and no flat colour outweighs a word.
    edges = np.abs(np.diff(grey, axis=0, prepend=grey[:1]))
    # Only level ones with company in their row: a word has many, and a blinking caret none.
    edges = np.minimum(edges, reduce(np.maximum, (np.roll(edges, by, axis=1) for by in COMPANY)))
    ink = Image.fromarray(np.clip(edges - FAINT_EDGE, 0, 255).astype(np.uint8))
    # The bilinear filter overlaps the cells, so that a shift of half a cell changes little.
    return zlib.compress(ink.resize((COLUMNS, rows), Image.Resampling.BILINEAR).tobytes(), 1)


def unpack(packed: bytes) -> Sketch:
    return np.frombuffer(zlib.decompress(packed), np.uint8).reshape(-1, COLUMNS)
