"""Settles what the pixels can, and leaves the spots that have to be read."""

from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import (
    JITTER,
    STILL,
    Offset,
    common,
    covered,
    grown,
    same_line,
    shifted,
    union,
)
from pipeline.screens.pixels.misfit import FILL_CHANGE, difference, recoloured
from pipeline.screens.pixels.screen import Screen
from pipeline.screens.register.correspondence import Match, Motion
from pipeline.screens.register.viewport import Viewport, in_scrollbar

# With one renderer and no loss, any misfit above rounding is worth reading.
CRISP = 0.04
# Another renderer leaves misfits up to about here, and a changed digit starts just above.
MAX_NOISE = 0.30
# No renderer leaves a misfit this large: something else is drawn there, whatever OCR makes of it.
REDRAWN = 0.55
# A piece taller than this is a picture, or holds one.
PICTURE = 48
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
    redrawn: list[Box] = field(default_factory=list)
    """Places in the later screen that look different and read the same, or hold no text."""
    unchanged: list[Match] = field(default_factory=list)
    left: list[Box] = field(default_factory=list)
    """Pieces of the earlier screen that went out of view."""
    entered: list[Box] = field(default_factory=list)

    @property
    def noisy(self) -> bool:
        return self.tolerance > CRISP

    def add_alike(self, match: Match, before: Screen, after: Screen) -> None:
        """Files two pieces of one shape by whether their colours agree too."""
        differs = recoloured(before, match.here, after, match.there, noisy=self.noisy)
        (self.recoloured if differs else self.unchanged).append(match)

    def allows(self, misfit: float, piece: Box) -> bool:
        # The worst spot of a whole picture is worse than that of a word.
        return misfit <= (MAX_NOISE if self.noisy and piece.height > PICTURE else self.tolerance)


def settle(motion: Motion) -> Findings:
    before, after = motion.here.screen, motion.there.screen
    misfits = [difference(before, match.here, after, match.there) for match in motion.matches]
    found = Findings(_tolerance(misfits) if after.painted is None else MAX_NOISE)
    view, view_back = Viewport(motion), Viewport(motion.back)
    links: list[Spot] = []
    for match, misfit in zip(motion.matches, misfits, strict=True):
        if misfit and (view.clipped(match) or view_back.clipped(Match(match.there, match.here))):
            found.unchanged.append(match)
        elif found.allows(misfit, match.here):
            found.add_alike(match, before, after)
        else:
            links.append(Spot([match.here], [match.there], STILL if match.offset.still else match.offset))
    gone, explained = _unexplained(motion, found)
    come, explained_back = _unexplained(motion.back, found)
    for match in explained + [Match(match.there, match.here) for match in explained_back]:
        found.add_alike(match, before, after)

    found.left, found.entered = view.crossing(gone), view_back.crossing(come)
    # A line that the edge cuts is whole in one screen only. Both halves have merely crossed it.
    found.left += [p for p in gone if p not in found.left and _is_stump(motion, p, found.entered)]
    found.entered += [p for p in come if p not in found.entered and _is_stump(motion.back, p, found.left)]
    others_before = [piece for piece in motion.unmatched() if piece not in found.left]
    others_after = [piece for piece in motion.back.unmatched() if piece not in found.entered]
    links += [_link(motion, piece, others_after) for piece in gone if piece not in found.left]
    backward = [_link(motion.back, piece, others_before) for piece in come if piece not in found.entered]
    links += [Spot(link.after, link.before, -link.offset) for link in backward]
    found.spots = [_rejoined(spot, before, after) for spot in _gathered(links)]
    if found.noisy:
        for spot in [spot for spot in found.spots if _cut_off(spot, before, after)]:
            found.spots.remove(spot)
            found.unchanged.append(Match(union(spot.before), union(spot.after)))
        found.spots = [_evened(spot, before, after) for spot in found.spots]
    return found


def _cut_off(spot: Spot, before: Screen, after: Screen) -> bool:
    """Whether the screen's edge cuts a line. Another renderer cuts it elsewhere, and OCR reads nonsense."""
    return all(
        any(piece.y0 <= 0 or piece.y1 >= screen.box.y1 for piece in pieces)
        and union(pieces).height <= PICTURE
        for pieces, screen in ((spot.before, before), (spot.after, after))
    )


def _evened(spot: Spot, before: Screen, after: Screen) -> Spot:
    """Noise cuts a faint line up differently in each screen. This reads the same stretch of both."""
    if not (spot.before and spot.after):
        return spot
    old, new = shifted(union(spot.before), spot.offset), union(spot.after)
    if len(spot.before) == len(spot.after) and all(
        abs(a.width - b.width) < b.height / 2 for a, b in zip(spot.before, spot.after, strict=True)
    ):
        return spot
    whole = common(union([old, new]), common(after.box, shifted(before.box, spot.offset)))
    earlier = shifted(whole, -spot.offset)
    if not whole.area or difference(before, earlier, after, whole) > REDRAWN:
        return spot
    # A count on a badge is read apart, even if noise has fused it with the badge in one screen.
    inner = _enclosed([shifted(piece, spot.offset) for piece in spot.before]) or _enclosed(spot.after)
    return Spot([earlier, *(shifted(piece, -spot.offset) for piece in inner)], [whole, *inner], spot.offset)


def _enclosed(pieces: list[Box]) -> list[Box]:
    return [piece for piece in pieces if any(covered(grown(piece, 1), other) == 1 for other in pieces)]


def _tolerance(misfits: list[float]) -> float:
    rough = [misfit for misfit in misfits if 0 < misfit <= MAX_NOISE]
    if len(rough) < min(NOISY_COUNT, max(3, NOISY_SHARE * len(misfits))):
        return CRISP
    return min(MAX_NOISE, max(3 * CRISP, STANDS_OUT * median(rough)))


def _unexplained(motion: Motion, found: Findings) -> tuple[list[Box], list[Match]]:
    """Sorts unmatched pieces into those that differ, and those the other screen merely cut up otherwise."""
    here, there = motion.here.screen, motion.there.screen
    differing, explained = [], []
    for piece in motion.unmatched():
        if in_scrollbar(piece, here):
            continue
        for offset in motion.likely_offsets(piece):
            target = shifted(piece, offset)
            if (
                not motion.spoken_for(piece, offset)
                and covered(target, there.box) > 0.8
                and found.allows(difference(here, piece, there, target), piece)
            ):
                explained.append(Match(piece, target))
                break
        else:
            differing.append(piece)
    return differing, explained


def _is_stump(motion: Motion, piece: Box, crossed: list[Box]) -> bool:
    """Whether a piece is what the edge of the view left of a line in the other screen."""
    offsets = motion.likely_offsets(piece) + [offset for offset, _ in motion.offsets()[:3]]
    return any(covered(shifted(piece, by), grown(whole, JITTER)) > 0.8 for by in offsets for whole in crossed)


def _link(motion: Motion, piece: Box, others: list[Box]) -> Spot:
    """A piece with whatever took its place."""
    offsets = motion.likely_offsets(piece)
    # A word that grew pushed its neighbours aside, and stayed where it was itself.
    for offset in offsets + [STILL] * (abs(offsets[0].dy) <= JITTER):
        if partners := [other for other in others if same_line(shifted(piece, offset), other)]:
            return Spot([piece], partners, offset)
    return Spot([piece], [], offsets[0])


def _gathered(links: list[Spot]) -> list[Spot]:
    """Joins the links that share a piece, or whose pieces lie one in the other, as a badge's text does."""

    def overlap(ours: list[Box], theirs: list[Box]) -> bool:
        return any(same_line(a, b) for a in ours for b in theirs)

    def places(spot: Spot) -> list[Box]:
        return spot.after + [shifted(piece, spot.offset) for piece in spot.before]

    spots: list[Spot] = []
    for link in links:
        own = places(link)
        for other in spots[:]:
            shared = overlap(other.before, link.before) or overlap(other.after, link.after)
            if shared or (other.offset == link.offset and overlap(places(other), own)):
                spots.remove(other)
                before, after = sorted({*other.before, *link.before}), sorted({*other.after, *link.after})
                link = Spot(before, after, other.offset)
        spots.append(link)
    return spots


def _rejoined(spot: Spot, before: Screen, after: Screen) -> Spot:
    """Where one screen has a line whole and the other has it in parts, makes it whole in both."""
    if min(len(spot.before), len(spot.after)) != 1 or len(spot.before) == len(spot.after):
        return spot
    old, new = union(spot.before), union(spot.after)
    one_line = max(old.height, new.height) <= 1.5 * min(old.height, new.height, PICTURE / 2)
    parts = sorted(spot.before if len(spot.before) > 1 else spot.after)
    fill = (before if len(spot.before) > 1 else after).background
    close = all(
        b.x0 - a.x1 <= 1.5 * new.height and abs(fill(a) - fill(b)).max() <= FILL_CHANGE
        for a, b in pairwise(parts)
    )
    return Spot([old], [new], spot.offset) if one_line and close else spot
