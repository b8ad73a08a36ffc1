"""Settles what the pixels can, and leaves the spots that have to be read."""

from dataclasses import dataclass, field
from statistics import median

from pipeline.screens.geometry import STILL, Offset, covered, same_line, shifted
from pipeline.screens.likeness import difference, recoloured
from pipeline.screens.model import Box
from pipeline.screens.motion import Match, Motion
from pipeline.screens.viewport import Viewport, in_scrollbar

# With one renderer and no loss, any misfit above rounding is worth reading.
CRISP = 0.04
# Another renderer leaves misfits up to about here, and a changed digit starts just above.
MAX_NOISE = 0.30
# Noise is what most pieces show. A piece stands out at this multiple of the typical misfit.
STANDS_OUT = 1.6
# It takes this many slightly rough pieces, or this share of at least three, to call a pair noisy.
NOISY_COUNT, NOISY_SHARE = 8, 0.4


@dataclass
class Spot:
    """Pieces in one place that differ between the screens. Either side may have none."""

    before: list[Box]
    after: list[Box]
    offset: Offset


@dataclass
class Findings:
    tolerance: float
    spots: list[Spot] = field(default_factory=list)
    recoloured: list[Match] = field(default_factory=list)
    unchanged: list[Match] = field(default_factory=list)
    left: list[Box] = field(default_factory=list)
    """Pieces of the earlier screen that went out of view."""
    entered: list[Box] = field(default_factory=list)

    @property
    def noisy(self) -> bool:
        return self.tolerance > CRISP


def settle(motion: Motion) -> Findings:
    before, after = motion.here.screen, motion.there.screen
    misfits = [difference(before, match.here, after, match.there) for match in motion.matches]
    found = Findings(_tolerance(misfits))
    links: list[Spot] = []
    for match, misfit in zip(motion.matches, misfits, strict=True):
        if misfit > found.tolerance:
            offset = STILL if match.offset.still else match.offset
            links.append(Spot([match.here], [match.there], offset))
        elif recoloured(before, match.here, after, match.there):
            found.recoloured.append(match)
        else:
            found.unchanged.append(match)
    gone, explained = _unexplained(motion, found.tolerance)
    come, explained_back = _unexplained(motion.back, found.tolerance)
    found.unchanged += explained + [Match(match.there, match.here) for match in explained_back]

    found.left, found.entered = Viewport(motion).crossing(gone), Viewport(motion.back).crossing(come)
    # A line that the edge cuts is whole in one screen only. Both halves have merely crossed it.
    found.left += [p for p in gone if p not in found.left and _link(motion, p, found.entered).after]
    found.entered += [p for p in come if p not in found.entered and _link(motion.back, p, found.left).after]
    others_before = [piece for piece in motion.unmatched() if piece not in found.left]
    others_after = [piece for piece in motion.back.unmatched() if piece not in found.entered]
    links += [_link(motion, piece, others_after) for piece in gone if piece not in found.left]
    backward = [_link(motion.back, piece, others_before) for piece in come if piece not in found.entered]
    found.spots = _gathered(links + [Spot(link.after, link.before, -link.offset) for link in backward])
    return found


def _tolerance(misfits: list[float]) -> float:
    rough = [misfit for misfit in misfits if CRISP / 2 < misfit <= MAX_NOISE]
    if len(rough) < min(NOISY_COUNT, max(3, NOISY_SHARE * len(misfits))):
        return CRISP
    return min(MAX_NOISE, max(3 * CRISP, STANDS_OUT * median(rough)))


def _unexplained(motion: Motion, tolerance: float) -> tuple[list[Box], list[Match]]:
    """Sorts unmatched pieces into those that differ, and those the other screen merely cut up otherwise."""
    here, there = motion.here.screen, motion.there.screen
    differing, explained = [], []
    for piece in motion.unmatched():
        if in_scrollbar(piece, here):
            continue
        for offset in motion.likely_offsets(piece):
            target = shifted(piece, offset)
            # A look-alike that came from elsewhere is spoken for.
            taken = any(
                covered(target, match.there) > 0.5 and abs(match.offset.dy - offset.dy) > piece.height / 2
                for match in motion.matches
            )
            if (
                not taken
                and covered(target, there.box) > 0.8
                and difference(here, piece, there, target) <= tolerance
                and not recoloured(here, piece, there, target)
            ):
                explained.append(Match(piece, target))
                break
        else:
            differing.append(piece)
    return differing, explained


def _link(motion: Motion, piece: Box, others: list[Box]) -> Spot:
    """A piece with whatever took its place."""
    offsets = motion.likely_offsets(piece)
    for offset in offsets:
        if partners := [other for other in others if same_line(shifted(piece, offset), other)]:
            return Spot([piece], partners, offset)
    return Spot([piece], [], offsets[0])


def _gathered(links: list[Spot]) -> list[Spot]:
    """Joins the links that share a piece."""
    spots: list[Spot] = []
    for link in links:
        for other in [s for s in spots if {*s.before} & {*link.before} or {*s.after} & {*link.after}]:
            spots.remove(other)
            link = Spot(
                sorted({*other.before, *link.before}), sorted({*other.after, *link.after}), other.offset
            )
        spots.append(link)
    return spots
