"""Finds where each piece of one screen went in the other."""

from collections import Counter
from dataclasses import replace

import numpy as np

from pipeline.screens.pixels.geometry import JITTER, same_line
from pipeline.screens.pixels.pieces import CHUNK, Layout
from pipeline.screens.pixels.screen import Pixels
from pipeline.screens.register.correspondence import NEAR, Correspondence, Match, distances
from pipeline.screens.register.twins import twins

# Pieces farther up or down than this have no say, which keeps a very long page near-linear.
EARSHOT = 400
# With no neighbour to go by, a piece has stayed. This is less than any real neighbour's vote.
STILL_SUPPORT = 0.0001
# Enough for certainty to cross a row.
ROUNDS = 4
# A piece that moved needs a distinct neighbour that moved with it, anywhere on an ordinary screen.
MIN_SUPPORT = 0.004
# The least weight of such a witness: it may have one equal rival, and not a column of them.
DISTINCT = 0.2
# Where this share of the pieces have a column of rivals, no witness is to be had.
REPETITIVE = 0.9
# Only the nearest few neighbours vote, which bounds memory on a very long table.
MAX_VOTERS = 24
# The weight of a twin that is nearly equal and has no rival.
UNMISTAKABLE = 0.75
# A table that loses a row lays its columns out afresh, up to this far aside.
NUDGE = 40
# This many pieces that move as one are a panel, such as a sticky sidebar. It may slide past its neighbour.
PANEL = 6


def track(before: Layout, after: Layout) -> Correspondence:
    pairing = Correspondence(before, after, _in_order(_paired(before, after)))
    # With one of two equal tables accounted for, the other's cells are distinct.
    rest = _paired(
        replace(before, pieces=pairing.unmatched()),
        replace(after, pieces=pairing.back.unmatched()),
        reflowed=sum(bool(match.offset.dx) for match in pairing.moving) > 2,
    )
    return Correspondence(before, after, _in_order(pairing.matches + rest)) if rest else pairing


def _in_order(matches: list[Match]) -> list[Match]:
    """Drops what would have overtaken a larger group in its column: a look-alike, and not the same thing."""
    moving = [match for match in matches if abs(match.offset.dy) > JITTER]
    if not moving:
        return matches
    group = Counter(match.offset.dy + step for match in moving for step in range(-JITTER, JITTER + 1))
    size = np.array([group[match.offset.dy] for match in moving])
    here, there = np.array([match.here for match in moving]), np.array([match.there for match in moving])
    dropped = set()
    for index in np.flatnonzero(size < size.max()):
        a, b = moving[index].here, moving[index].there
        reach = NEAR if size[index] < PANEL else 0
        column = (here[:, 0] < a.x1 + reach) & (here[:, 2] > a.x0 - reach) & (size > size[index])
        overtaken = (here[:, 1] >= a.y1) & (there[:, 3] <= b.y0) | (here[:, 3] <= a.y0) & (
            there[:, 1] >= b.y1
        )
        if (column & overtaken).any():
            dropped.add(moving[index].offset)
    return [match for match in matches if match.offset not in dropped]


def _paired(before: Layout, after: Layout, *, reflowed: bool = False) -> list[Match]:
    """Pairs pieces one to one. Of several look-alikes, it takes the one that moved as its neighbours did."""
    if not before.pieces or not after.pieces:
        return []
    rows, columns, quality = twins(before, after)
    if not len(rows):
        return []
    candidates = [Match(before.pieces[i], after.pieces[j]) for i, j in zip(rows, columns, strict=True)]
    offsets = np.array([match.offset for match in candidates])
    still = np.array([match.offset.still for match in candidates])
    voter, voted, nearness = _votes(before, rows, columns, offsets)

    def shares(claim: Pixels) -> Pixels:
        """A piece with many equally good twins says little about where things went."""
        rivals = np.maximum(np.bincount(rows, claim)[rows], np.bincount(columns, claim)[columns])
        share: Pixels = quality * (claim / rivals) ** 2
        return share

    weight = shares(quality)
    vouched = np.bincount(voted, nearness * (weight[voter] >= DISTINCT), len(rows)) >= MIN_SUPPORT
    wordlike = np.array([match.here.wordlike for match in candidates])
    # A word that only one other resembles needs no witness, if it was pushed along its row or its column.
    in_line = (np.abs(offsets) <= (NEAR, JITTER)).all(axis=1) | (np.abs(offsets) <= (NUDGE, NEAR)).all(axis=1)
    nudged = (quality > UNMISTAKABLE) & (np.abs(offsets) <= (NUDGE, JITTER)).all(axis=1)
    # An icon that slid by itself is a switch or a slider, unless the page was laid out to another width.
    alone = wordlike & (weight > UNMISTAKABLE) & in_line | nudged & (wordlike | reflowed)
    allowed = still | vouched | alone
    if not vouched.any() and len(np.unique(rows[weight < DISTINCT])) > REPETITIVE * len(before.pieces):
        allowed |= quality > UNMISTAKABLE
    belief = weight
    # Certainty spreads along a row, from its one distinct cell to the cells that every row repeats.
    for _ in range(ROUNDS):
        support = np.bincount(voted, nearness**2 * belief[voter], len(rows))
        claim = quality**2 * (support + STILL_SUPPORT * (1 + 9 * still)) * np.where(allowed, 1, 1e-6)
        belief = shares(claim)
    chosen, taken_before, taken_after = np.zeros(len(rows), bool), set(), set()
    for index in np.argsort(-belief, kind="stable"):
        if allowed[index] and rows[index] not in taken_before and columns[index] not in taken_after:
            chosen[index] = True
            taken_before.add(rows[index])
            taken_after.add(columns[index])
    accompanied = still | (np.bincount(voted, chosen[voter], len(rows)) > 0)
    loners = [candidates[index] for index in np.flatnonzero(chosen & alone & ~accompanied)]
    # Two values that traded places have changed, whatever else they did.
    loners = [
        a
        for a in loners
        if not any(a is not b and same_line(a.there, b.here) and same_line(b.there, a.here) for b in loners)
    ]
    return [candidates[index] for index in np.flatnonzero(chosen & accompanied)] + loners


def _votes(layout: Layout, rows: Pixels, columns: Pixels, offsets: Pixels) -> tuple[Pixels, Pixels, Pixels]:
    """Which candidates share an offset with which others, and how near they are, from 0 to 1."""
    pieces = np.array(layout.pieces)
    order = np.lexsort((pieces[rows, 1], offsets[:, 1]))
    steps = offsets[order, 1]
    rules = np.array([layout.rules_left_of(piece) for piece in layout.pieces], np.int16)
    middle = (pieces[:, 0] + pieces[:, 2]) // 2
    votes = []
    for start in range(0, len(order), CHUNK):
        chunk = order[start : start + CHUNK]
        low, high = np.searchsorted(steps, [steps[start] - JITTER, offsets[chunk[-1], 1] + JITTER + 1])
        tops, others = pieces[rows[chunk], 1], order[low:high]
        theirs = pieces[rows[others], 1]
        others = others[(theirs >= tops.min() - EARSHOT) & (theirs <= tops.max() + EARSHOT)]
        alike = np.abs(offsets[chunk, 0, None] - offsets[others, 0]) <= JITTER + 1
        alike &= np.abs(offsets[chunk, 1, None] - offsets[others, 1]) <= JITTER
        alike &= (rows[chunk, None] != rows[others]) & (columns[chunk, None] != columns[others])
        i, j = np.nonzero(alike)
        own, other = rows[chunk[i]], rows[others[j]]
        parted = np.abs(rules[own, middle[other]] - rules[own, middle[own]]).astype(int)
        distance = distances(pieces[own], pieces[other], parted)
        ranked = np.lexsort((distance, i))
        kept = ranked[np.arange(len(i)) - np.searchsorted(i, i) < MAX_VOTERS]
        votes.append((others[j[kept]], chunk[i[kept]], 1 / (1 + (distance[kept] / NEAR) ** 2)))
    voter, voted, nearness = (np.concatenate(column) for column in zip(*votes, strict=True))
    return voter, voted, nearness
