"""Cuts what differs into lines on both screens at once, so that the same stretch of each is read."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from pipeline.screens.model import Box
from pipeline.screens.noise.model import PICTURE, REDRAWN, NoiseModel
from pipeline.screens.pixels.geometry import Offset, common, covered, grown, shifted, union
from pipeline.screens.pixels.misfit import FILL_CHANGE, difference
from pipeline.screens.pixels.screen import Screen
from pipeline.screens.register.correspondence import Match

# The parts of one line differ in height by up to this factor, and lie up to this many heights apart.
ONE_LINE = 1.5


@dataclass(frozen=True, eq=False)
class Spot:
    """Pieces in one place that differ between the screens. Either side may have none."""

    before: list[Box]
    after: list[Box]
    offset: Offset

    @cached_property
    def places(self) -> list[Box]:
        """All of its pieces, where the later screen would have them."""
        return list(dict.fromkeys(self.after + [shifted(piece, self.offset) for piece in self.before]))


def cut_alike(spot: Spot, noise: NoiseModel) -> Spot:
    """Each screen alone may break a faint line, or take an icon for part of it, where the other does not."""
    if not (spot.before and spot.after) or (
        len(spot.before) == len(spot.after)
        and all(abs(a.width - b.width) < b.height / 2 for a, b in zip(spot.before, spot.after, strict=True))
    ):
        return spot
    before, after = noise.before, noise.after
    whole = common(union(spot.places), common(after.box, shifted(before.box, spot.offset)))
    both = Match(shifted(whole, -spot.offset), whole)
    if whole.area and noise.noisy(both) and difference(before, both.here, after, whole) <= REDRAWN:
        # A count on a badge is read apart, even if noise has fused it with the badge in one screen.
        inner = _enclosed([shifted(piece, spot.offset) for piece in spot.before]) or _enclosed(spot.after)
        return Spot([both.here, *(shifted(it, -spot.offset) for it in inner)], [whole, *inner], spot.offset)
    old, new = union(spot.before), union(spot.after)
    one_line = max(old.height, new.height) <= ONE_LINE * min(old.height, new.height, PICTURE / 2)
    whole_in_one = min(len(spot.before), len(spot.after)) == 1
    if one_line and whole_in_one and _run_on(spot.before, before, new) and _run_on(spot.after, after, new):
        return Spot([old], [new], spot.offset)
    return spot


def _run_on(parts: list[Box], screen: Screen, line: Box) -> bool:
    return all(
        b.x0 - a.x1 <= ONE_LINE * line.height
        and abs(screen.background(a) - screen.background(b)).max() <= FILL_CHANGE
        for a, b in pairwise(sorted(parts))
    )


def _enclosed(pieces: list[Box]) -> list[Box]:
    return [piece for piece in pieces if any(covered(grown(piece, 1), other) == 1 for other in pieces)]
