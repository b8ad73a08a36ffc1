"""Pairs the texts of two screens by wording, position and type."""

import math
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from pipeline.screens.pixels.geometry import JITTER, Offset, covered, same_line, shifted
from pipeline.screens.read.source import Text

TEXT_WEIGHT, POSITION_WEIGHT, TYPE_WEIGHT = 0.4, 0.4, 0.2
# The distance between centres, in pixels, at which the position score has fallen to 0.61.
SIGMA = 80
# Position and type alone reach this and no more, so a wholly new label never matches by score.
MIN_SCORE = 0.60
# Leftovers that share this much of the earlier box are one element. Neighbouring lines share less.
OVERLAP = 0.2

Shifted = tuple[Text, Offset]
"""An earlier text, with the offset by which its surroundings moved."""


def score(earlier: Shifted, later: Text) -> float:
    text, offset = earlier
    a, b = shifted(text.box, offset), later.box
    distance = math.hypot(a.x0 + a.x1 - b.x0 - b.x1, a.y0 + a.y1 - b.y0 - b.y1) / 2
    return (
        TEXT_WEIGHT * Levenshtein.normalized_similarity(text.words, later.words)
        + POSITION_WEIGHT * math.exp(-(distance**2) / (2 * SIGMA**2))
        + TYPE_WEIGHT * (1 if text.type == later.type else 0.5)
    )


def match(
    before: Sequence[Shifted], after: Sequence[Text], steps: Sequence[int]
) -> tuple[list[tuple[Shifted, Text]], list[Shifted], list[Text]]:
    """Greedily, best score first; then leftovers that overlap. Returns the pairs and each side's rest.

    A text whose own place holds a text of the other screen is matched there or not at all. Otherwise
    a column of prices that all changed would be matched across its rows. Only the same words at one of the
    `steps` by which panes moved come before that.
    """
    scored = [
        (score(a, b), i, j)
        for i, a in enumerate(before)
        for j, b in enumerate(after)
        if abs(a[0].box.y0 + a[1].dy - b.box.y0) < 3 * SIGMA or a[0].words == b.words != ""
    ]
    overlap = {
        (i, j) for _, i, j in scored if same_line(shifted(before[i][0].box, before[i][1]), after[j].box)
    }
    carried = {
        (i, j)
        for _, i, j in scored
        if before[i][0].words == after[j].words != ""
        and any(abs(after[j].box.y0 - before[i][0].box.y0 - dy) <= JITTER for dy in steps)
    }
    scored.sort(key=lambda entry: (entry[1:] not in carried, entry[1:] not in overlap, -entry[0]))
    rest_before, rest_after, pairs = dict(enumerate(before)), dict(enumerate(after)), []
    for points, i, j in scored:
        if i in rest_before and j in rest_after:
            same_words = before[i][0].words == after[j].words != ""
            if round(points, 9) > MIN_SCORE or same_words or (i, j) in overlap:
                pairs.append((rest_before.pop(i), rest_after.pop(j)))
    for i, (text, offset) in list(rest_before.items()):
        for j, other in rest_after.items():
            if covered(shifted(text.box, offset), other.box) > OVERLAP:
                pairs.append((rest_before.pop(i), rest_after.pop(j)))
                break
    return pairs, list(rest_before.values()), list(rest_after.values())
