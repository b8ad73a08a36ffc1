"""How alike two steps are by their records alone: ids, dHashes and embeddings."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pipeline.agentlog.blobs import Blob
from pipeline.agentlog.embeddings import parse_embedding
from pipeline.align.chain import Scores, Steps, nearest

# Distances are in bits of dHash. Screens this far apart have nothing in common; chance gives 32.
UNRELATED_BITS = 20
# Shadow's bound for a near-duplicate. A nearer rival breaks a tie, but is no reason to open a gap.
NOISE_BITS = 10
TIE_BREAK = 0.02
# A pairing's score halves when it is this much further than its best rival.
RIVAL_BITS = 2
# Equal bytes beat an equal dHash by this much.
OTHER_BYTES_BITS = 4
# One minus the cosine, in bits: Shadow's bound of 0.85 meets NOISE_BITS.
BITS_PER_COSINE = 64
# Strangers still pair when nothing else wants them.
STRANGERS = 0.1


class RecordLikeness:
    def __init__(self, before: Sequence[Blob], after: Sequence[Blob]) -> None:
        self._split = len(before)
        blobs = [*before, *after]
        ids: dict[object, int] = {}
        self._ids = np.array([ids.setdefault(b.blob_id if b.known else at, at) for at, b in enumerate(blobs)])
        self._hashed = np.array([blob.dhash is not None for blob in blobs])
        self._hashes = np.array([blob.dhash or 0 for blob in blobs], np.uint64)
        self._embedded, self._vectors = _unit_vectors(blobs)

    def __call__(self, rows: Steps, cols: Steps) -> Scores:
        bits = self.bits(rows, cols)
        beyond_noise = (bits - NOISE_BITS).clip(0)
        other_bytes = self._ids[rows, None] != self._ids[cols + self._split]
        distance = beyond_noise + TIE_BREAK * bits + OTHER_BYTES_BITS * other_bytes
        resemblance = (1 - beyond_noise / (UNRELATED_BITS - NOISE_BITS)).clip(STRANGERS)
        scores: Scores = RIVAL_BITS / (RIVAL_BITS + distance - nearest(distance)) * resemblance
        return scores

    def bits(self, rows: Steps, cols: Steps) -> Scores:
        """0 for equal bytes. Otherwise the mean of the signals that both steps have."""
        a, b = rows[:, None], cols + self._split
        hashed, embedded = self._hashed[a] & self._hashed[b], self._embedded[a] & self._embedded[b]
        by_hash = np.bitwise_count(self._hashes[a] ^ self._hashes[b])
        by_vector = (1 - self._vectors[rows] @ self._vectors[b].T) * BITS_PER_COSINE
        return np.select(
            [self._ids[a] == self._ids[b], hashed & embedded, hashed, embedded],
            [0, (by_hash + by_vector) / 2, by_hash, by_vector],
            UNRELATED_BITS,
        )


def _unit_vectors(blobs: Sequence[Blob]) -> tuple[NDArray[np.bool_], Scores]:
    """Only vectors of the first one's model and length can be compared."""
    parsed = [blob.embedding and parse_embedding(blob.embedding) for blob in blobs]
    kinds = [(found.model, len(found.vec)) if found and found.vec else None for found in parsed]
    kind = next(filter(None, kinds), (None, 0))
    vectors = np.array(
        [p.vec if p and k == kind else [0.0] * kind[1] for p, k in zip(parsed, kinds, strict=True)]
    )
    with np.errstate(all="ignore"):
        norms = np.linalg.norm(vectors, axis=1)
        usable = np.isfinite(norms) & (norms > 0)
        return usable, np.where(usable[:, None], vectors / norms[:, None], 0.0)
