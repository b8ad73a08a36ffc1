"""Where the lines of one screen are on another. Variation belongs to content, so it follows these offsets."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
from rapidfuzz.distance import Indel

from pipeline.baseline.phrases import spelling, within
from pipeline.baseline.views import Boxes, View
from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import JITTER, STILL, Offset, shifted

# A table lays its columns out afresh, and a longer word pushes its neighbours, by up to this much.
NUDGE = 80
# What shares a row nearly always moves together, so a step down counts this many steps across.
ROW_WEIGHT = 6
# Fixed bars lie within this share of the screen's top or foot, and reach this far beyond their text.
BAR_ZONE, BAR_PADDING = 0.2, 20
# Fewer lines that move alike are chance.
SCROLL_LINES = 3
# A dialog dims a page, and a spinner pales it, by this many grey levels behind this share of its lines.
VEIL, VEILED_SHARE = 24, 0.6
# A line this much like another is that line reworded, and beats one that only stands nearer.
REWORDED = 0.5
# The pairs among the screens of a few pages, in five baselines and a candidate.
_REMEMBERED = 4096


@dataclass(frozen=True, eq=False)
class Places:
    """`anchors` are lines that each screen has once, by their indexes here and there."""

    here: View
    there: View
    anchors: dict[int, int]
    _offsets: dict[Box, list[Offset]] = field(default_factory=dict)

    @cached_property
    def same(self) -> dict[int, int]:
        """The anchors, and the repeated lines that moved as their neighbours did."""
        return self._followed(self.anchors, self.here.keys, self.there.keys, range(len(self.here.lines)))

    @cached_property
    def alike(self) -> dict[int, int]:
        """Those, and the lines that are in their places with other numbers."""
        return self._followed(self.same, self.here.shapes, self.there.shapes, self.here.texts)

    @cached_property
    def taken(self) -> set[int]:
        return set(self.alike.values())

    def _followed(
        self, known: dict[int, int], ours: list[str], theirs: list[str], lines: Iterable[int]
    ) -> dict[int, int]:
        found, taken = dict(known), set(known.values())
        free: dict[str, list[int]] = {}
        for at, key in enumerate(theirs):
            if at not in taken:
                free.setdefault(key, []).append(at)
        for at in lines:
            if at in found or not (twins := free.get(ours[at])):
                continue
            box = self.here.lines[at].box
            moves = [(_offset(box, self.there.lines[twin].box), twin) for twin in twins]
            for by in self.offsets(box):
                near = [(abs(dx - by.dx), twin) for (dx, dy), twin in moves if abs(dy - by.dy) <= JITTER + 1]
                if near and min(near)[0] <= NUDGE:
                    found[at] = min(near)[1]
                    twins.remove(found[at])
                    break
        return found

    @cached_property
    def scroll(self) -> int:
        """The vertical offset that most of what moved shares."""
        steps = Counter(dy for dy in self._moves[:, 1].tolist() if abs(dy) > JITTER).most_common(1)
        return int(steps[0][0]) if steps and steps[0][1] >= SCROLL_LINES else 0

    @cached_property
    def veiled(self) -> bool:
        """Whether something dims or pales one of the two screens."""
        steps = [abs(self.here.lines[a].shade - self.there.lines[b].shade) for a, b in self.same.items()]
        return sum(step > VEIL for step in steps) > VEILED_SHARE * len(steps)

    def offsets(self, box: Box) -> list[Offset]:
        """How a box would have moved with the nearest anchor, and with those above and below it."""
        if box not in self._offsets:
            self._offsets[box] = self._moved_with(box) if self._moves.any() else [STILL]
        return self._offsets[box]

    def _moved_with(self, box: Box) -> list[Offset]:
        x0, y0, x1, y1 = self._boxes.T
        across, down = (
            np.maximum(x0 - box.x1, box.x0 - x1).clip(0),
            np.maximum(y0 - box.y1, box.y0 - y1).clip(0),
        )
        nearest = int((across + ROW_WEIGHT * down).argmin())
        # Only what shares a row says how far aside it went.
        found = [Offset(int(self._moves[nearest, 0]) * (down[nearest] == 0), int(self._moves[nearest, 1]))]
        if self._bar is not None and box.y0 >= self._bar - BAR_PADDING / 2:
            found.insert(0, STILL)
        for side in (y1 <= box.y0 + JITTER, y0 >= box.y1 - JITTER):
            if side.any():
                found.append(Offset(0, int(self._moves[side, 1][(2 * across + down)[side].argmin()])))
        return list(dict.fromkeys(Offset(int(dx), dy) for dx, dy in found))

    def visible(self, box: Box, by: Offset) -> bool:
        """Whether the other screen shows the place of a box that moved so, clear of any fixed bar."""
        target, height = shifted(box, Offset(0, by.dy)), self.there.size[1]
        if not self.there.shows(target):
            return False
        if abs(by.dy) <= JITTER:
            return True
        still = self._boxes[np.abs(self._moves[:, 1]) <= JITTER]
        along = self._boxes[np.abs(self._moves[:, 1] - by.dy) <= JITTER] + by.dy
        if by.dy < 0:
            bar = still[(still[:, 3] < BAR_ZONE * height) & (still[:, 3] <= box.y0), 3]
            return not len(bar) or target.y0 > min(
                bar.max() + BAR_PADDING, along[:, 1].min(initial=height) - 3
            )
        bar = still[(still[:, 1] > (1 - BAR_ZONE) * height) & (still[:, 1] >= box.y1), 1]
        return not len(bar) or target.y1 < max(bar.min() - BAR_PADDING, along[:, 3].max(initial=0) + 3)

    def cut(self, box: Box) -> bool:
        """Whether an edge of the screen, or a bar at its foot, cuts through something that has moved."""
        moved = self._boxes[np.abs(self._moves[:, 1]) > JITTER]
        near = (np.abs(moved[:, 1] - box.y0) <= NUDGE).any()
        return self.at_an_end(box) and bool(near or any(abs(by.dy) > JITTER for by in self.offsets(box)))

    def at_an_end(self, box: Box) -> bool:
        return not self.here.shows(box) or (self._bar is not None and 0 <= self._bar - box.y1 <= BAR_PADDING)

    def instead(self, at: int) -> list[int] | None:
        """The other screen's lines of text in a line's place. None if it does not show the place."""
        if at in self.alike:
            return [self.alike[at]]
        box, found = self.here.lines[at].box, []
        offsets = self.offsets(box)
        seen = [by for by in offsets if self.visible(box, by)]
        for by in seen:
            for place in dict.fromkeys((shifted(box, by), shifted(box, Offset(0, by.dy)))):
                over = self.there.lines_at(place)
                if lines := [it for it in over if self.there.lines[it].words and it not in self.taken]:
                    found.append(sorted(lines, key=lambda it: self.there.lines[it].box.x0))
        if not found:
            return [] if seen == offsets else None

        def likeness(lines: list[int]) -> float:
            words = " ".join(self.there.lines[it].words for it in lines)
            return Indel.normalized_similarity(self.here.lines[at].words, words, score_cutoff=REWORDED)

        return max(found, key=likeness)

    def holds(self, at: int) -> bool:
        """Whether the other screen has a line's words in its place, if only as part of a longer line."""
        line = self.here.lines[at]
        if at in self.same:
            return spelling(line.words) == spelling(self.there.lines[self.same[at]].words)
        for by in self.offsets(line.box):
            over = self.there.lines_at(shifted(line.box, by))
            free = [self.there.lines[it] for it in over if it not in self.taken or it == self.alike.get(at)]
            row = " ".join(it.words for it in sorted(free, key=lambda it: it.box.x0))
            if within(line.words, row):
                return True
        return False

    @cached_property
    def _bar(self) -> int | None:
        """Where the lines begin that stay at the foot, beneath all that has moved."""
        still = np.abs(self._moves[:, 1]) <= JITTER
        foot = max((1 - BAR_ZONE) * self.here.size[1], self._boxes[~still, 1].max(initial=0))
        tops = self._boxes[still & (self._boxes[:, 1] > foot), 1]
        return int(tops.min()) if len(tops) else None

    @cached_property
    def _boxes(self) -> Boxes:
        return self.here.boxes[list(self.anchors)]

    @cached_property
    def _moves(self) -> Boxes:
        moves = [_offset(self.here.lines[a].box, self.there.lines[b].box) for a, b in self.anchors.items()]
        return np.array(moves, np.int64).reshape(-1, 2)


@lru_cache(_REMEMBERED)
def places(here: View, there: View) -> Places:
    lone = {
        ours[0]: theirs[0]
        for key, ours in here.by_key.items()
        if len(ours) == 1 and len(theirs := there.by_key.get(key, [])) == 1
    }
    moves = {a: _offset(here.lines[a].box, there.lines[b].box) for a, b in lone.items()}
    company = Counter(moves.values())
    # One card's name on another card is no anchor.
    kept = (a for a, by in moves.items() if company[by] >= SCROLL_LINES or _in_line(by))
    return Places(here, there, {a: lone[a] for a in kept})


def _in_line(by: Offset) -> bool:
    return abs(by.dx) <= (NUDGE if abs(by.dy) <= JITTER else NUDGE / 4)


def _offset(a: Box, b: Box) -> Offset:
    """By the edge that moved less, so that a line may be longer or shorter."""
    return Offset(min(b.x0 - a.x0, b.x1 - a.x1, key=abs), min(b.y0 - a.y0, b.y1 - a.y1, key=abs))
