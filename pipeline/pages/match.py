"""Lays one page over another by their text, so that a place follows a scroll, a banner or another scale."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from pipeline.pages.model import Boxes, Page, apart
from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import same_line

# Two lines this alike, of 100, are one line that was misread or has one word changed.
ALIKE = 72
# OCR gets up to this share of a line's letters wrong, and seldom more.
MISREAD = 0.13
# A template with fewer letters, such as a bare number, is known by its place alone.
MIN_LETTERS = 3
# A line is looked for where each of this many neighbours would put it.
NEIGHBOURS = 4
# A table's columns shift by up to this many heights of a line, with what they hold.
STRAYED = 10
# A dialog's backdrop or a loading screen leaves less than this share of the contrast behind it.
VEILED = 0.65
# Learning lays the same two screens over each other several times.
_REMEMBERED = 256
# Turns an offset into that of a box's four edges.
_CORNERS = np.array([0, 1, 0, 1])


@dataclass(frozen=True, eq=False)
class Match:
    source: Page
    target: Page
    scale: float
    same: dict[int, int]
    """For lines of the source, the target's line that says the same or nearly, apart from its values."""
    replaced: dict[int, int]
    """For other lines of the source, the target's line that stands in their place."""
    entries: frozenset[int] = frozenset()
    """Lines of the source that move on their own, and so say nothing of where their neighbours are."""

    def partner(self, index: int) -> int | None:
        return self.same.get(index, self.replaced.get(index))

    @cached_property
    def taken(self) -> dict[int, int]:
        """For lines of the target, their partner in the source."""
        return {there: here for here, there in (self.replaced | self.same).items()}

    @cached_property
    def scroll(self) -> int:
        """How far most lines moved down."""
        return round(float(np.median(self._guides[1][:, 1])))

    def follow(self, box: Box) -> Box:
        return Box(*self.follow_all([box])[0].tolist())

    def follow_all(self, boxes: Sequence[Box]) -> NDArray[np.int64]:
        """Returns where boxes of the source lie in the target, going by the nearest line."""
        places, offsets = self._guides
        scaled = np.array(boxes, np.float64).reshape(-1, 4) * self.scale
        return np.asarray(np.rint(scaled + offsets[_nearest(scaled, places, 1), _CORNERS]), np.int64)

    def follow_back(self, box: Box) -> Box:
        places, offsets = self._guides
        own = np.array([box], np.float64)
        offset = offsets[_nearest(own, places + offsets[:, _CORNERS], 1), _CORNERS]
        return Box(*map(round, ((own - offset)[0] / self.scale).tolist()))

    def strayed(self, index: int) -> bool:
        """Whether a line that both have lies in quite another column, on screens of one width."""
        old, new = self.source.lines[index].box, self.target.lines[self.same[index]].box
        return self.source.size[0] == self.target.size[0] and abs(new.x0 - old.x0) > STRAYED * old.height

    def texts_at(self, box: Box) -> list[str]:
        """Returns what the target says in a box, from left to right."""
        lines = (line for line in self.target.lines if line.box.y0 < box.y1 and same_line(line.box, box))
        return [line.text for line in sorted(lines, key=lambda line: line.box.x0)]

    @cached_property
    def in_view(self) -> list[bool]:
        """For each line of the source, whether the target shows its place."""
        places, offsets = self._guides
        found = _shown(self.source.boxes * self.scale, places, offsets, self.target.size)
        return [shown or index in self.same for index, shown in enumerate(found)]

    @cached_property
    def was_in_view(self) -> list[bool]:
        """For each line of the target, whether the source shows its place."""
        places, offsets = self._guides
        size = self.source.size[0] * self.scale, self.source.size[1] * self.scale
        found = _shown(self.target.boxes, places + offsets[:, _CORNERS], -offsets, size)
        return [shown or index in self.taken for index, shown in enumerate(found)]

    @cached_property
    def veil(self) -> float:
        """The contrast of the target's text as a share of the source's. See `VEILED`."""
        pairs = [(self.source.lines[here], self.target.lines[there]) for here, there in self.same.items()]
        shares = [(apart(new.ink, new.ground) + 1) / (apart(old.ink, old.ground) + 1) for old, new in pairs]
        return float(np.median(shares)) if shares else 1.0

    @property
    def equally_lit(self) -> bool:
        return VEILED < self.veil < 1 / VEILED

    @cached_property
    def _guides(self) -> tuple[Boxes, Boxes]:
        return _guides(self.source.boxes * self.scale, self.target.boxes, self.same, self.entries)


@lru_cache(_REMEMBERED)
def match(source: Page, target: Page, entries: frozenset[int] = frozenset()) -> Match:
    anchors = _anchors(source, target)
    scale = _scale(source, target, anchors)
    if not (source.lines and target.lines):
        return Match(source, target, scale, {}, {})
    boxes = source.boxes * scale
    anchors = _without_shuffled(anchors, boxes, target.boxes)
    alike = process.cdist(source.templates, target.templates, scorer=fuzz.ratio, score_cutoff=ALIKE) / 100
    alike[np.array([_letters(text) < MIN_LETTERS for text in source.templates])[:, None] & (alike < 1)] = 0
    here, there = np.nonzero(alike)
    unequal = np.array(source.spellings, object)[here] != np.array(target.spellings, object)[there]
    cost = 2 * (1 - alike[here, there]) + 0.3 * unequal
    same = _paired(boxes, target.boxes, anchors, entries, (here, there, cost), reach=4)
    left = np.delete(np.arange(len(source.lines)), list(same))
    free = np.delete(np.arange(len(target.lines)), list(same.values()))
    here, there = np.repeat(left, len(free)), np.tile(free, len(left))
    found = _paired(boxes, target.boxes, same, entries, (here, there, np.zeros(len(here))), reach=1.5)
    return Match(
        source, target, scale, same, {one: other for one, other in found.items() if one not in same}, entries
    )


def misread(first: str, second: str) -> bool:
    """Returns whether two templates or spellings may be two readings of one line."""
    if first == second:
        return True
    longer = max(len(first), len(second))
    allowed = max(int(MISREAD * longer), int(longer > MIN_LETTERS))
    distance = Levenshtein.distance(first, second, score_cutoff=allowed)
    if not MIN_LETTERS <= distance <= allowed:
        return distance <= allowed
    # Misread letters are scattered. Several in a row are another word.
    kept = Levenshtein.opcodes(first, second).as_matching_blocks()
    starts = [(0, 0), *((block.a + block.size, block.b + block.size) for block in kept)]
    return all(
        max(block.a - a, block.b - b) < MIN_LETTERS for block, (a, b) in zip(kept, starts, strict=False)
    )


def has_words(template: str) -> bool:
    return _letters(template) >= MIN_LETTERS


@lru_cache(2**15)
def _letters(template: str) -> int:
    """A character of a wide script says as much as two letters."""
    return sum(1 + (letter >= "\u2e80") for letter in template if letter not in "#@")


def _anchors(source: Page, target: Page) -> dict[int, int]:
    """The lines that each page has just once."""
    counts = Counter(source.templates), Counter(target.templates)
    places = {text: index for index, text in enumerate(target.templates)}
    return {
        index: places[text]
        for index, text in enumerate(source.templates)
        if counts[0][text] == counts[1][text] == 1 and has_words(text)
    }


def _without_shuffled(anchors: dict[int, int], source: Boxes, target: Boxes) -> dict[int, int]:
    """Where most lines keep their column, one that moved sideways along its row is another card's name."""
    moves = np.abs(target[list(anchors.values())] - source[list(anchors)])[:, :2]
    heights = source[list(anchors), 3] - source[list(anchors), 1]
    sideways = moves[:, 0] > STRAYED * heights
    if 2 * sideways.sum() >= len(anchors):
        return anchors
    shuffled = sideways & (np.abs(moves[:, 1] - np.median(moves[:, 1])) < heights / 2)
    return {here: there for (here, there), moved in zip(anchors.items(), shuffled, strict=True) if not moved}


def _scale(source: Page, target: Page, anchors: dict[int, int]) -> float:
    if source.size[0] == target.size[0] or not anchors:
        return 1.0
    ratios = [target.lines[there].box.width / source.lines[here].box.width for here, there in anchors.items()]
    measured, whole = float(np.median(ratios)), target.size[0] / source.size[0]
    return (
        min((1.0, whole), key=lambda exact: abs(exact - measured))
        if abs(measured - 1) < 0.05
        else (whole if abs(measured / whole - 1) < 0.05 else measured)
    )


def _guides(
    source: Boxes, target: Boxes, pairs: dict[int, int], entries: frozenset[int]
) -> tuple[Boxes, Boxes]:
    """The places and offsets of the pairs that moved with another. One alone may have been re-sorted."""
    pairs = {here: there for here, there in pairs.items() if here not in entries} or pairs
    if not pairs:
        return np.zeros((1, 4)), np.zeros((1, 2))
    places = source[list(pairs)]
    offsets = target[list(pairs.values()), :2] - places[:, :2]
    slack = np.median(places[:, 3] - places[:, 1]) / 4
    down, across = (np.abs(offsets[:, axis, None] - offsets[:, axis]) for axis in (1, 0))
    together = ((down <= slack) & (across <= 16 * slack)).sum(axis=1) > 1
    return (places[together], offsets[together]) if together.any() else (places, offsets)


def _nearest(boxes: Boxes, places: Boxes, count: int) -> NDArray[np.intp]:
    """What is above or below a line moves with it more often than what is beside it."""
    across = np.maximum(np.maximum(places[:, 0] - boxes[:, 2, None], boxes[:, 0, None] - places[:, 2]), 0)
    down = places[:, 1] - boxes[:, 1, None]
    distance: Boxes = across + np.maximum(1.5 * down, -down)
    if count == 1:
        return np.asarray(distance.argmin(axis=1, keepdims=True))
    return distance.argsort(axis=1, kind="stable")[:, :count]


def _paired(
    source: Boxes,
    target: Boxes,
    known: dict[int, int],
    entries: frozenset[int],
    possible: tuple[NDArray[np.intp], NDArray[np.intp], Boxes],
    reach: float,
) -> dict[int, int]:
    """Adds the best of some possible pairs to those known. `reach` is sideways, in heights of the line."""
    # Most lines have their partner already, and most of the other pairs lie on other rows.
    alone = np.ones(len(source), bool), np.ones(len(target), bool)
    alone[0][list(known)] = alone[1][list(known.values())] = False
    if not (wanted := alone[0][possible[0]] & alone[1][possible[1]]).any():
        return dict(known)
    here, there, cost = possible[0][wanted], possible[1][wanted], possible[2][wanted]
    places, offsets = _guides(source, target, known, entries)
    usual = np.broadcast_to([np.median(offsets, axis=0), (0, 0)], (len(source), 2, 2))
    tried = np.concatenate([offsets[_nearest(source, places, NEIGHBOURS)], usual], axis=1).T
    (_, old_top, _, old_foot), (_, new_top, _, new_foot) = source.T, target.T
    height = np.minimum((old_foot - old_top)[here], (new_foot - new_top)[there])
    down = np.abs(((new_top + new_foot)[there] - (old_top + old_foot)[here]) / 2 - tried[1][:, here]) / height
    level = (down <= 0.7).any(axis=0)
    here, there, cost, height, down = here[level], there[level], cost[level], height[level], down[:, level]
    left, _, right, _ = (target[there] - source[here]).T
    across = np.abs(np.array([left, right, (left + right) / 2])[:, None] - tried[0][:, here]).min(axis=0)
    across /= reach * height
    later = 0.05 * np.arange(len(down))[:, None]
    total = cost + np.where((down <= 0.7) & (across <= 1), down + across + later, np.inf).min(axis=0)
    pairs, used = dict(known), set(known.values())
    order = np.argsort(total, kind="stable")[: np.isfinite(total).sum()]
    for one, other in zip(here[order].tolist(), there[order].tolist(), strict=True):
        if one not in pairs and other not in used:
            pairs[one] = other
            used.add(other)
    return pairs


def _shown(boxes: Boxes, places: Boxes, offsets: Boxes, size: tuple[float, float]) -> list[bool]:
    """Whether each box lands inside the other screen, and not under a bar that stayed while it scrolled."""
    if not len(boxes):
        return []
    own = offsets[_nearest(boxes, places, 1)[:, 0]]
    landed, height = boxes + own[:, _CORNERS], boxes[:, 3] - boxes[:, 1]
    inside = (landed[:, :2] > (-3, 1)).all(axis=1) & (landed[:, 2:] < np.subtract(size, (-3, 2))).all(axis=1)
    there = places + offsets[:, _CORNERS]
    other = _nearest(landed, there, 1)[:, 0]
    stayed = (np.abs(offsets[other, 1]) < 3) & (np.abs(own[:, 1]) > height)
    outward = (there[other, 1] - landed[:, 1]) * np.sign(own[:, 1]) < 2 * height
    shown: list[bool] = (
        inside & ~(stayed & outward & (np.abs(there[other, 1] - landed[:, 1]) < 4 * height))
    ).tolist()
    return shown
