"""Cosines of many pairs of embeddings at once."""

import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray


class Embedding(msgspec.Struct, gc=False):
    """`dim` is left out: writers let it disagree with `vec`."""

    vec: list[float]
    model: Any = None


_decode = msgspec.json.Decoder(Embedding).decode


def parse_embedding(raw: bytes) -> Embedding | None:
    try:
        return _decode(raw)
    except (RecursionError, ValueError):
        return None


class Vectors(NamedTuple):
    """A column of vectors of any lengths, end to end. One that is absent or malformed has length 0."""

    values: NDArray[np.float64]
    lengths: NDArray[np.intp]
    models: NDArray[np.str_]
    norms: NDArray[np.float64]

    @classmethod
    def parse(cls, column: Sequence[bytes | None]) -> "Vectors":
        packed, sizes, models = [], [], []
        for raw in column:
            embedding = (raw and parse_embedding(raw)) or Embedding([])
            packed.append(struct.pack(f"{len(embedding.vec)}d", *embedding.vec))  # Faster than numpy.
            sizes.append(len(embedding.vec))
            models.append(repr(embedding.model))
        values, lengths = np.frombuffer(b"".join(packed)), np.array(sizes, np.intp)
        return cls(values, lengths, np.array(models, np.str_), np.sqrt(_dots(values, values, lengths)))

    @property
    def usable(self) -> NDArray[np.bool_]:
        return np.isfinite(self.norms) & (self.norms > 0)


def cosines(a: Vectors, b: Vectors) -> NDArray[np.float64]:
    """NaN where the two cannot be compared."""
    comparable = a.usable & b.usable & (a.models == b.models) & (a.lengths == b.lengths)
    left, right = (side.values[np.repeat(comparable, side.lengths)] for side in (a, b))
    dots = _dots(left, right, a.lengths * comparable)
    norms: NDArray[np.float64] = np.multiply(
        a.norms, b.norms, where=comparable, out=np.full(len(dots), np.nan)
    )
    return dots / norms


def _dots(a: NDArray[np.float64], b: NDArray[np.float64], lengths: NDArray[np.intp]) -> NDArray[np.float64]:
    # `bincount` adds from left to right, as Shadow does, so a cosine on a threshold rounds to the same side.
    with np.errstate(over="ignore"):
        sums = np.bincount(np.repeat(np.arange(len(lengths)), lengths), a * b, len(lengths))
    return sums.astype(np.float64)
