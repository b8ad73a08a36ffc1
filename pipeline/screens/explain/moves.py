"""Sums up what kept its look and changed its place: a scroll, a new order, or a few elements that moved."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from pipeline.screens.explain.edits import Edit, Look
from pipeline.screens.page import Page
from pipeline.screens.pixels.geometry import JITTER, union
from pipeline.screens.register.correspondence import Match

# A few moved elements are named. More are a layout that shifted, and the pair's reason says so.
MAX_MOVED = 12
# Overtaking is looked for among this many lines, which bounds memory on a very long page.
MAX_LINES = 1500


@dataclass(frozen=True)
class Moves:
    matches: list[Match]
    scroll: int

    def strays(self, after: Page) -> list[Edit]:
        """What moved otherwise than the page did, if it is little enough to list."""
        strays = [it for it in self.matches if not self.scroll or abs(it.offset.dy - self.scroll) > JITTER]
        return [
            Edit(replace(text, box=match.here), text, match.offset)
            for match in (strays if len(strays) <= MAX_MOVED else [])
            for text in after.source.texts([match.there])[:1]
        ]


def reordered(alike: list[Match], scroll: int, after: Page) -> list[Look]:
    """The rows that passed others in their own column. What a scroll passes is only fixed."""
    lines = [it for it in dict.fromkeys(alike) if it.here.wordlike and abs(it.offset.dx) <= JITTER + 1]
    lines = [it for it in lines if not (scroll and abs(it.offset.dy) <= JITTER)][:MAX_LINES]
    # Of three equal cells, nobody can say which went where.
    shapes = Counter(it.here._replace(y0=0, y1=it.here.height) for it in lines)
    lines = [it for it in lines if shapes[it.here._replace(y0=0, y1=it.here.height)] < 3]
    if len({it.offset.dy for it in lines}) < 2:
        return []
    here, there = np.array([it.here for it in lines]), np.array([it.there for it in lines])
    column = np.abs(here[:, 0, None] - here[:, 0]) <= JITTER
    passed = column & (here[:, 3, None] <= here[:, 1]) & (there[:, 1, None] >= there[:, 3])
    passed |= passed.T
    count = passed.sum(axis=1)
    # Of two that passed each other, the one that passed more has moved.
    movers = [lines[i] for i in np.flatnonzero((count > 0) & (count >= (passed * count).max(axis=1)))]
    rows: list[list[Match]] = []
    for match in sorted(movers, key=lambda it: it.there.y0):
        if rows and match.there.y0 < rows[-1][0].there.y1:
            rows[-1].append(match)
        else:
            rows.append([match])
    return [
        Look(
            union(it.there for it in row),
            first.offset,
            "layout",
            ("down" if first.offset.dy > 0 else "up",),
            text,
        )
        for row in rows
        for first in [min(row, key=lambda it: it.there.x0)]
        for text in after.source.texts([first.there])[:1]
    ]
