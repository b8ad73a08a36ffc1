"""Finds where each piece of one screen went in the other. A screen may hold many offsets."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from pipeline.screens.geometry import JITTER, STILL, Offset
from pipeline.screens.model import Box
from pipeline.screens.pieces import Layout
from pipeline.screens.screen import Pixels, cut

# Coarse enough that two renderings of a line agree, fine enough that different words do not.
THUMBNAIL = (24, 6)
# Thumbnails that correlate this well may show the same thing.
TWIN = 0.75
# Hinting changes the width of a line by up to this share.
STRETCH = 0.05
# A table of equal cells makes every cell a twin of every other. The nearest few are enough.
MAX_TWINS = 12
# What shares a row nearly always moves together, unless a vertical rule parts it: both in pixels across.
ROW_WEIGHT, RULE_WEIGHT = 10, 500
# A neighbour this far away counts half.
NEAR = 200
# Pieces that stayed are the usual case, so they need no neighbour to vouch for them.
STILL_SUPPORT = 0.02
# A piece that moved needs a distinct neighbour that moved with it, anywhere on an ordinary screen.
MIN_SUPPORT = 0.004
# The weight of a twin that is nearly equal and has no rival.
UNMISTAKABLE = 0.9


@dataclass(frozen=True)
class Match:
    here: Box
    there: Box

    @cached_property
    def offset(self) -> Offset:
        a, b = self.here, self.there
        return Offset(min(b.x0 - a.x0, b.x1 - a.x1, key=abs), min(b.y1 - a.y1, b.y0 - a.y0, key=abs))


@dataclass(frozen=True, eq=False)
class Motion:
    """The matched pieces, seen from one of the two screens."""

    here: Layout
    there: Layout
    matches: list[Match]

    @cached_property
    def back(self) -> "Motion":
        return Motion(self.there, self.here, [Match(match.there, match.here) for match in self.matches])

    @cached_property
    def moving(self) -> list[Match]:
        return [match for match in self.matches if not match.offset.still]

    @cached_property
    def _boxes(self) -> Pixels:
        return np.array([match.here for match in self.matches]).reshape(-1, 4)

    def unmatched(self) -> list[Box]:
        taken = {match.here for match in self.matches}
        return [piece for piece in self.here.pieces if piece not in taken]

    def offsets(self) -> list[tuple[Offset, int]]:
        """The offsets of what moved, the commonest first, each with its count."""
        return Counter(match.offset for match in self.moving).most_common()

    def neighbours(self, box: Box) -> tuple[Match | None, Match | None]:
        """The nearest matches above and below a box, in its own column."""
        x0, y0, x1, y1 = self._boxes.T
        aside = np.maximum(x0 - box.x1, box.x0 - x1).clip(0)
        rules = self.here.rules_left_of(box)
        parted = np.abs(rules[(x0 + x1) // 2] - rules[(box.x0 + box.x1) // 2])
        cost = 2 * aside + NEAR * parted + np.maximum(y0 - box.y1, box.y0 - y1).clip(0)
        cost = np.where(
            (aside > 0) & (parted > 0) & (cost > 2 * NEAR + self.here.screen.box.height), -1, cost
        )

        def nearest(allowed: Pixels) -> Match | None:
            found = np.flatnonzero(allowed & (cost >= 0))
            return self.matches[found[cost[found].argmin()]] if len(found) else None

        return nearest(y1 <= box.y0 + JITTER), nearest(y0 >= box.y1 - JITTER)

    def likely_offsets(self, box: Box) -> list[Offset]:
        """How a box would have moved along with its neighbours, the likeliest first."""
        if not self.moving:
            return [STILL]
        beside = self.matches[int(_distances(self.here, box, self._boxes).argmin())]
        found = [match.offset for match in (beside, *self.neighbours(box)) if match]
        return list(dict.fromkeys(STILL if offset.still else offset for offset in found))


def track(before: Layout, after: Layout) -> Motion:
    """Pairs pieces one to one. Of several look-alikes, it takes the one that moved as its neighbours did."""
    if not before.pieces or not after.pieces:
        return Motion(before, after, [])
    rows, columns, quality = _twins(before, after)
    twins = [Match(before.pieces[i], after.pieces[j]) for i, j in zip(rows, columns, strict=True)]
    offsets = np.array([twin.offset for twin in twins]).reshape(-1, 2)
    boxes = np.array([twin.here for twin in twins]).reshape(-1, 4)
    # A piece with many equally good twins says little about where things went.
    rivals = np.maximum(np.bincount(rows, quality)[rows], np.bincount(columns, quality)[columns])
    weight = quality * (quality / rivals) ** 2
    support = np.array([STILL_SUPPORT * twin.offset.still for twin in twins])
    for index, twin in enumerate(twins):
        if weight[index] > UNMISTAKABLE and twin.here.width > 2 * twin.here.height:
            # A word that a longer or shorter neighbour pushed along its row.
            support[index] += MIN_SUPPORT * (abs(twin.offset.dy) <= JITTER and abs(twin.offset.dx) <= NEAR)
        along = np.flatnonzero((np.abs(offsets - offsets[index]) <= (JITTER + 1, JITTER)).all(axis=1))
        along = along[(rows[along] != rows[index]) & (columns[along] != columns[index])]
        if len(along):
            distance = _distances(before, twin.here, boxes[along])
            support[index] += weight[along] @ (1 / (1 + (distance / NEAR) ** 2))
    matches, taken_before, taken_after = [], set(), set()
    rank = (support + weight) * quality
    for index in np.argsort(-rank, kind="stable"):
        free = rows[index] not in taken_before and columns[index] not in taken_after
        if free and support[index] >= MIN_SUPPORT:
            matches.append(twins[index])
            taken_before.add(rows[index])
            taken_after.add(columns[index])
    return Motion(before, after, matches)


def _distances(layout: Layout, box: Box, others: Pixels) -> Pixels:
    x0, y0, x1, y1 = others.T
    rules = layout.rules_left_of(box)
    across = np.maximum(x0 - box.x1, box.x0 - x1).clip(0)
    down = np.abs(y0 + y1 - box.y0 - box.y1) / 2
    parted = np.abs(rules[(x0 + x1) // 2] - rules[(box.x0 + box.x1) // 2])
    distance: Pixels = across + ROW_WEIGHT * (down - box.height).clip(0) + RULE_WEIGHT * parted
    return distance


def _twins(before: Layout, after: Layout) -> tuple[Pixels, Pixels, Pixels]:
    """The indexes of pieces that look alike, and how alike: 1 for the best that either piece has."""
    a, b = np.array(before.pieces), np.array(after.pieces)
    looks_a, looks_b = _thumbnails(before), _thumbnails(after)
    size_a, size_b = a[:, 2:] - a[:, :2], b[:, 2:] - b[:, :2]
    rows, columns, unlike = [], [], []
    for i in range(len(a)):
        slack = (JITTER + 1 + STRETCH * size_a[i, 0], JITTER + 1)
        fitting = np.flatnonzero((np.abs(size_b - size_a[i]) <= slack).all(axis=1))
        apart = 1 - np.abs(looks_b[fitting] @ looks_a[i])
        distance = np.abs(b[fitting, :2] - a[i, :2]) @ (ROW_WEIGHT, 1)
        best = np.lexsort((distance, apart.round(3)))[:MAX_TWINS]
        best = np.union1d(best, np.flatnonzero(distance <= ROW_WEIGHT * JITTER))
        best = best[apart[best] <= 1 - TWIN]
        rows += [i] * len(best)
        columns += fitting[best].tolist()
        unlike += apart[best].clip(0).tolist()
    i_of, j_of, gap = np.array(rows, int), np.array(columns, int), np.array(unlike) + 0.002
    best_a, best_b = np.ones(len(a)), np.ones(len(b))
    np.minimum.at(best_a, i_of, gap)
    np.minimum.at(best_b, j_of, gap)
    quality = np.sqrt(np.minimum(best_a[i_of], best_b[j_of]) / gap)
    # However poor its rivals, a loose likeness is weak evidence.
    return i_of, j_of, quality * (1 - gap / (1 - TWIN)).clip(0.1)


def _thumbnails(layout: Layout) -> Pixels:
    patches = [cut(layout.screen.grey, piece) for piece in layout.pieces]
    small = np.array([cv2.resize(patch, THUMBNAIL, interpolation=cv2.INTER_AREA) for patch in patches])
    centred = small.astype(np.float32)
    # Every line of text is dark in its middle rows. Taking that out leaves what tells lines apart.
    centred -= 0.5 * centred.mean(axis=2, keepdims=True) + 0.5 * centred.mean(axis=(1, 2), keepdims=True)
    flat = centred.reshape(len(patches), -1)
    unit: Pixels = flat / (np.linalg.norm(flat, axis=1, keepdims=True) + 1e-3)
    return unit
