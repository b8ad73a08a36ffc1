"""Where the pieces of one screen are in the other. A screen may hold many offsets."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import JITTER, STILL, Offset, shifted
from pipeline.screens.pixels.pieces import Layout
from pipeline.screens.pixels.screen import Pixels

# What shares a row nearly always moves together, unless a vertical rule parts it: both in pixels across.
ROW_WEIGHT, RULE_WEIGHT = 10, 500
# A neighbour this far away counts half.
NEAR = 200
# Being out of a column counts this many times as much as being far along it.
OUT_OF_COLUMN = 8


@dataclass(frozen=True)
class Match:
    here: Box
    there: Box

    @property
    def reversed(self) -> "Match":
        return Match(self.there, self.here)

    @cached_property
    def offset(self) -> Offset:
        a, b = self.here, self.there
        return Offset(min(b.x0 - a.x0, b.x1 - a.x1, key=abs), min(b.y1 - a.y1, b.y0 - a.y0, key=abs))


@dataclass(frozen=True, eq=False)
class Correspondence:
    """The matched pieces, seen from one of the two screens."""

    here: Layout
    there: Layout
    matches: list[Match]

    @cached_property
    def back(self) -> "Correspondence":
        return Correspondence(self.there, self.here, [match.reversed for match in self.matches])

    @cached_property
    def moving(self) -> list[Match]:
        return [match for match in self.matches if not match.offset.still]

    @cached_property
    def _boxes(self) -> Pixels:
        return np.array([match.here for match in self.matches], int).reshape(-1, 4)

    def _parted(self, box: Box) -> Pixels:
        """How many vertical rules stand between a box and each match."""
        rules = self.here.rules_left_of(box)
        middle = np.clip((box.x0 + box.x1) // 2, 0, len(rules) - 1)
        parted: Pixels = np.abs(rules[(self._boxes[:, 0] + self._boxes[:, 2]) // 2] - rules[middle])
        return parted

    def spoken_for(self, box: Box, offset: Offset) -> bool:
        """Whether what the other screen shows at an offset from a box came from elsewhere."""
        target, theirs = shifted(box, offset), self.back._boxes
        shared = np.minimum(theirs[:, 2:], target[2:]) - np.maximum(theirs[:, :2], target[:2])
        there = np.flatnonzero(shared.clip(0).prod(axis=1) > target.area / 2)
        claims = [self.matches[index].offset for index in there]
        above = self.neighbours(box)[0] if claims else None
        if above and not offset.still and abs(above.offset.dy - offset.dy) <= JITTER:
            # In the midst of what moved, a cell that seems to have stayed is one that the rows repeat.
            claims = [claim for claim in claims if not claim.still]
        return any(abs(claim.dy - offset.dy) > box.height / 2 for claim in claims)

    def unmatched(self) -> list[Box]:
        taken = {match.here for match in self.matches}
        return [piece for piece in self.here.pieces if piece not in taken]

    def offsets(self) -> list[tuple[Offset, int]]:
        """The offsets of what moved, the commonest first, each with its count."""
        return Counter(match.offset for match in self.moving).most_common()

    def neighbours(self, box: Box) -> tuple[Match | None, Match | None]:
        """The nearest matches above and below a box, in its own column."""
        if box not in self._neighbours:
            self._neighbours[box] = self._nearest(box)
        return self._neighbours[box]

    @cached_property
    def _neighbours(self) -> dict[Box, tuple[Match | None, Match | None]]:
        return {}

    def _nearest(self, box: Box) -> tuple[Match | None, Match | None]:
        x0, y0, x1, y1 = self._boxes.T
        aside = np.maximum(x0 - box.x1, box.x0 - x1).clip(0)
        parted = self._parted(box)
        cost = OUT_OF_COLUMN * aside + NEAR * parted + np.maximum(y0 - box.y1, box.y0 - y1).clip(0)
        # What stands in another panel says nothing about this one.
        in_panel = (aside <= NEAR) | (parted == 0)

        def nearest(allowed: Pixels) -> Match | None:
            found = np.flatnonzero(allowed & in_panel)
            return self.matches[found[cost[found].argmin()]] if len(found) else None

        return nearest(y1 <= box.y0 + JITTER), nearest(y0 >= box.y1 - JITTER)

    def likely_offsets(self, box: Box) -> list[Offset]:
        """How a box would have moved along with its neighbours, the likeliest first."""
        if not self.moving:
            return [STILL]
        beside = self.matches[int(distances(np.array(box), self._boxes, self._parted(box)).argmin())]
        found = [match.offset for match in (beside, *self.neighbours(box)) if match]
        return list(dict.fromkeys(STILL if offset.still else offset for offset in found))


def distances(a: Pixels, b: Pixels, rules_between: Pixels) -> Pixels:
    """How unlikely two boxes are to move together, in pixels."""
    across = np.maximum(b[..., 0] - a[..., 2], a[..., 0] - b[..., 2]).clip(0)
    down = np.maximum(b[..., 1] - a[..., 3], a[..., 1] - b[..., 3]).clip(0)
    distance: Pixels = across + ROW_WEIGHT * down + RULE_WEIGHT * rules_between
    return distance
