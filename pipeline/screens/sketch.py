"""A small grey copy of a screen: enough to tell two steps apart without reading either."""

import zlib

import numpy as np
from numpy.typing import NDArray

from pipeline.screens.image import decode
from pipeline.screens.model import Shot

Sketch = NDArray[np.uint8]

# Part of the cache key: raise it with any change to the recipe, or to `decode`.
VERSION = 1
# A cell is 8x4 pixels of a screen 1280 wide, about half a letter, at whatever scale it was shot.
COLUMNS = 160
CELL_ASPECT = 2
# Three screens high. A taller page is squeezed, which bounds the memory that a long trace takes.
MAX_ROWS = 540


def sketch(shot: Shot) -> bytes:
    """Packed for the cache. Raises `ImageError`."""
    from PIL import Image

    pixels = decode(shot)
    height, width, _ = pixels.shape
    rows = min(max(round(height / width * COLUMNS * CELL_ASPECT), 1), MAX_ROWS)
    # The bilinear filter overlaps the cells, so that a shift of half a cell changes little.
    small = Image.fromarray(pixels).convert("L").resize((COLUMNS, rows), Image.Resampling.BILINEAR)
    return zlib.compress(small.tobytes(), 1)


def unpack(packed: bytes) -> Sketch:
    return np.frombuffer(zlib.decompress(packed), np.uint8).reshape(-1, COLUMNS)
