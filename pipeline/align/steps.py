"""Says which step of the baseline belongs to which step of the candidate."""

from collections.abc import Callable, Sequence
from itertools import pairwise, zip_longest

import numpy as np

from pipeline.agentlog.blobs import Blob
from pipeline.align.by_records import RecordLikeness
from pipeline.align.by_sketches import SketchLikeness
from pipeline.align.chain import Link, Steps, fill, link
from pipeline.align.sketch import Sketch

Row = tuple[int | None, int | None]
# The sketches of some baseline steps and of some candidate steps.
Sketcher = Callable[[range, range], tuple[list[Sketch | None], list[Sketch | None]]]

# dHashes this close are one page, and a rival this much further is another. Between, the pixels decide.
SAME_PAGE_BITS = 6
OTHER_PAGE_BITS = 10
# Screens this far apart never tempt a step off the diagonal. Two random hashes are closer once in 100,000.
NO_RIVAL_BITS = 16
# How many steps to either side are searched for rivals.
RIVAL_REACH = 64
# A stretch of more steps than this, on both sides together, keeps the alignment that its records give.
MAX_SKETCHES = 8_000


def by_position(before: Sequence[Blob], after: Sequence[Blob]) -> list[Row]:
    return list(zip_longest(range(len(before)), range(len(after))))


def by_best_match(before: Sequence[Blob], after: Sequence[Blob], sketcher: Sketcher | None) -> list[Row]:
    """Records settle what they can. Only the stretches that they leave in doubt are sketched."""
    if not before or not after or _plainly_in_step(before, after, trust_hashes=sketcher is None):
        return by_position(before, after)
    shorter = min(len(before), len(after))
    head = next((at for at in range(shorter) if not same_bytes(before[at], after[at])), shorter)
    tail = next(
        (at for at in range(shorter - head) if not same_bytes(before[~at], after[~at])), shorter - head
    )
    rows, cols = range(head, len(before) - tail), range(head, len(after) - tail)

    records = RecordLikeness(before, after)
    links = link(rows, cols, records)
    if sketcher:
        links = _checked(links, rows, cols, records, sketcher)
    ends = zip(range(rows.stop, len(before)), range(cols.stop, len(after)), strict=True)
    return _with_gaps([*((at, at) for at in range(head)), *links, *ends], len(before), len(after))


def same_bytes(a: Blob, b: Blob) -> bool:
    return a.known and a.blob_id == b.blob_id


def _plainly_in_step(before: Sequence[Blob], after: Sequence[Blob], trust_hashes: bool) -> bool:
    """The common case, decided in microseconds: no step that differs has a likely partner elsewhere."""
    if len(before) != len(after):
        return False
    differing = [(a.dhash, b.dhash) for a, b in zip(before, after, strict=True) if not same_bytes(a, b)]
    if len(differing) <= 1:
        return True
    if not trust_hashes or len(differing) > RIVAL_REACH or any(None in hashes for hashes in differing):
        return False
    hashes = np.array(differing, np.uint64)
    near = np.bitwise_count(hashes[:, :1] ^ hashes[:, 1]) < NO_RIVAL_BITS
    in_place = np.count_nonzero(near.diagonal())
    return bool(np.count_nonzero(near) == in_place and len(differing) - in_place <= len(before) / 2)


def _checked(
    links: list[Link], rows: range, cols: range, records: RecordLikeness, sketcher: Sketcher
) -> list[Link]:
    def by_pixels(some_rows: range, some_cols: range) -> list[Link]:
        if not some_rows or not some_cols or len(some_rows) == len(some_cols) == 1:
            return list(zip(some_rows, some_cols, strict=False))
        if len(some_rows) + len(some_cols) <= MAX_SKETCHES:
            before, after = sketcher(some_rows, some_cols)
            if all(any(sketch is not None for sketch in side) for side in (before, after)):
                found = link(range(len(before)), range(len(after)), SketchLikeness(before, after))
                return [(some_rows[i], some_cols[j]) for i, j in found]
        return [(i, j) for i, j in links if i in some_rows and j in some_cols]

    return fill([(i, j) for i, j in links if _beyond_doubt(i, j, rows, cols, records)], rows, cols, by_pixels)


def _beyond_doubt(i: int, j: int, rows: range, cols: range, records: RecordLikeness) -> bool:
    own = records.bits(np.array([i]), np.array([j])).item()
    across, down = (
        records.bits(np.array([i]), _around(j, cols)),
        records.bits(_around(i, rows), np.array([j])),
    )
    rivals = np.count_nonzero(np.append(across, down) <= own + OTHER_PAGE_BITS) - 2
    return bool(own <= SAME_PAGE_BITS and not rivals)


def _around(step: int, steps: range) -> Steps:
    return np.arange(max(step - RIVAL_REACH, steps.start), min(step + RIVAL_REACH, steps.stop))


def _with_gaps(links: list[Link], before: int, after: int) -> list[Row]:
    rows: list[Row] = []
    for (i0, j0), (i1, j1) in pairwise([(-1, -1), *links, (before, after)]):
        rows += [(i, None) for i in range(i0 + 1, i1)]
        rows += [(None, j) for j in range(j0 + 1, j1)]
        rows.append((i1, j1))
    return rows[:-1]
