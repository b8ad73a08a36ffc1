"""Tells what only crossed the edge of the view from what was really added or taken away."""

from functools import cached_property
from itertools import product

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import (
    JITTER,
    Offset,
    covered,
    grown,
    same_line,
    shifted,
    touches,
    union,
)
from pipeline.screens.pixels.misfit import difference
from pipeline.screens.pixels.screen import Screen, cut
from pipeline.screens.read.frames import BORDER, FRAME_EDGE, Frame, frame_around
from pipeline.screens.register.correspondence import Match, Motion

# The widest classic scrollbar.
SCROLLBAR = 18
# Fixed headers end within this share of the screen's height. A seam lower down is a removed row.
HEADER_ZONE = 0.22
# A fixed bar reaches this far beyond its own text.
BAR_PADDING = 36
# This many grey levels of the page may show through a fixed bar.
SEE_THROUGH = 48
# What is left of a cut line fits its part of the whole one this well, the pane's edge being in the picture.
STUMP = 0.5
# Window borders and toolbars change a screenshot's size by up to this much. More is a longer page.
SIZE_SLACK = 40
# A banner holds little: an icon, a line or two, a close button. A navigation bar holds more.
BANNER_PIECES = 4
# Its colour is its own: less than this share of the other screen has it. A strip of bare page fails that.
OWN_COLOUR = 0.02


def in_scrollbar(box: Box, screen: Screen) -> bool:
    """Whether a box lies along the right edge, and is an arrow or a thumb by its shape and its grey."""
    if box.x0 < max(screen.box.x1 - SCROLLBAR - 1, 10 * SCROLLBAR):
        return False
    pixels = screen.crop(box)
    return int((pixels.max(axis=2) - pixels.min(axis=2)).mean()) < 20


class Viewport:
    """The edges of the view, for the pieces of one screen that the other lacks."""

    def __init__(self, motion: Motion) -> None:
        self.motion = motion
        self.here, self.there = motion.here.screen, motion.there.screen
        self._shifted = bool(motion.moving) or self.here.box != self.there.box

    def crossing(self, pieces: list[Box]) -> list[Box]:
        """Those that would be out of view, or under something fixed, had they moved with their neighbours."""
        if not self._shifted:
            return []
        banners = self._banners(pieces)
        return [
            p for p in pieces if not any(covered(p, banner) > 0.8 for banner in banners) and self.crossed(p)
        ]

    def crossed(self, box: Box) -> bool:
        above, below = self.motion.neighbours(box)
        if below and below.offset.dy < -JITTER and self._left_by_the_top(box, below.offset, above):
            return True
        if above and above.offset.dy > JITTER and self._left_by_the_bottom(box, above.offset, below):
            return True
        if below is None and self._pushed_out_by_another_column(box):
            return True
        offset = self.motion.likely_offsets(box)[0]
        target = shifted(box, offset)
        if not offset.still and (box.y0 <= 0 or box.y1 >= self.here.box.y1):
            return True
        if offset.still:
            longer_page = self.here.box.height - self.there.box.height > SIZE_SLACK
            return covered(target, self.there.box) < 1 and not (
                longer_page and target.x1 <= self.there.box.x1
            )
        if covered(target, grown(self.there.box, -1)) < 1:
            return abs(offset.dy) > JITTER or not self._relabelled(box)
        # A floating button hides one part of the page in this screen, and another part in that one.
        return abs(offset.dy) > JITTER and any(
            touches(it, box) or touches(it, target) for it in self._floating
        )

    def clipped(self, match: Match) -> bool:
        """Whether a piece that moved is only partly in view where it went."""
        at_edge = match.there.y0 <= 0 or match.there.y1 >= self.there.box.y1
        if match.offset.still:
            return at_edge and match.there.height < match.here.height and self._shifted
        return at_edge or (match.there.height < match.here.height and self.crossed(match.here))

    def _left_by_the_top(self, box: Box, offset: Offset, above: Match | None) -> bool:
        target = shifted(box, offset)
        if above is None and target.y0 <= 0:
            return True
        if above and not above.offset.still:
            # A sticky sidebar moves less far than the page beside it.
            return target.y0 <= 0 and (above.here.x1 < box.x0 or above.here.x0 > box.x1)
        # A fixed bar with nothing on it in this column still ends somewhere in the header zone.
        zone = HEADER_ZONE * self.here.box.height
        bar_text = above.there.y1 if above else 0
        in_pane = offset.dy in self._cutting_offsets
        if bar_text > zone and not in_pane:
            return False
        in_reach = in_pane or target.y0 < bar_text + BAR_PADDING or (above is None and target.y0 < zone / 2)
        return target.y0 < bar_text or (in_reach and self._fixed(target._replace(y1=target.y0 + 1)))

    def _left_by_the_bottom(self, box: Box, offset: Offset, below: Match | None) -> bool:
        target = shifted(box, offset)
        if below and not below.offset.still:
            return False
        bar_text = below.there.y0 if below else self.there.box.y1
        in_reach = target.y1 > bar_text - BAR_PADDING or (below is not None and self._fixed(target))
        return target.y1 >= bar_text or (in_reach and self._fixed(target._replace(y0=target.y1 - 2)))

    def _pushed_out_by_another_column(self, box: Box) -> bool:
        """A card that grew pushes down the whole next row of a grid, under its neighbours too."""
        moving = self.motion.moving
        pushing = [match for match in moving if match.offset.dy > JITTER and match.here.y1 <= box.y0]
        scrolled = len(moving) * 3 > len(self.motion.matches)
        return not scrolled and any(box.y1 + match.offset.dy >= self.there.box.y1 for match in pushing)

    def _relabelled(self, box: Box) -> bool:
        """Whether another text starts or ends where this one does: it pushed its row aside, and stayed."""
        return any(
            same_line(box, other) and min(abs(other.x0 - box.x0), abs(other.x1 - box.x1)) <= JITTER
            for other in self.motion.back.unmatched()
            if other.x0 > 0 and other.x1 < self.there.box.x1
        )

    def _fixed(self, box: Box) -> bool:
        """Whether both screens show the same in a box, as on a bar that the page slides under."""
        return cv2.norm(cut(self.here.grey, box), cut(self.there.grey, box), cv2.NORM_INF) <= SEE_THROUGH

    @cached_property
    def _floating(self) -> list[Box]:
        """What stayed in place while the content just above it moved."""
        still = [match.here for match in self.motion.matches if match.offset.still]
        above = [self.motion.neighbours(box)[0] for box in still]
        return [
            grown(box, BAR_PADDING // 2)
            for box, match in zip(still, above, strict=True)
            if match and abs(match.offset.dy) > JITTER
        ]

    @cached_property
    def _cutting_offsets(self) -> set[int]:
        """Offsets at which a pane's edge cut a line in two. Scrolling does that, and a removal does not."""
        found = set()
        for motion, from_the_top in ((self.motion, True), (self.motion.back, False)):
            here, there = motion.here.screen, motion.there.screen
            wholes = [piece for piece in motion.unmatched() if piece.width > 2 * piece.height]
            for stump, whole in product(motion.back.unmatched(), wholes):
                in_line = abs(stump.x0 - whole.x0) + abs(stump.x1 - whole.x1) <= 2 * JITTER
                if not in_line or stump.height > whole.height - 3 or stump.y1 >= there.box.y1:
                    continue
                top = whole.y1 - stump.height if from_the_top else whole.y0
                part = whole._replace(y0=top, y1=top + stump.height)
                if difference(here, part, there, stump) < STUMP:
                    dy = stump.y0 - top if from_the_top else top - stump.y0
                    found |= set(range(dy - JITTER, dy + JITTER + 1))
        return found

    def _banners(self, pieces: list[Box]) -> list[Box]:
        """Lines and bars about as tall as the shift beneath them: they pushed the page, and no scroll did."""
        banners = []
        for piece in pieces:
            below = self.motion.neighbours(piece)[1]
            if below is None or below.offset.dy >= -JITTER:
                continue
            if self._took_its_place(piece, below) and sum(other.y0 < below.here.y0 for other in pieces) <= 2:
                banners.append(piece)
            if not (frame := frame_around(self.here, piece)):
                continue
            bar, shift = frame.box, -below.offset.dy
            if not (0.55 * shift <= bar.height <= shift + JITTER and bar.width > 5 * bar.height):
                continue
            # Everything that the shift hides must be in the bar.
            pushed = union([bar, *(it.here for it in self.motion.moving if it.offset == below.offset)])
            band = Box(pushed.x0, bar.y0 + 1, pushed.x1, bar.y0 + shift)
            inside = [other for other in pieces if touches(other, band)]
            if (
                self._has_own_colour(frame)
                and not any(covered(match.here, bar) == 1 for match in self.motion.moving)
                and len(inside) <= BANNER_PIECES
                and all(covered(other, grown(bar, JITTER)) == 1 for other in inside)
            ):
                banners.append(bar)
        return banners

    def _took_its_place(self, piece: Box, below: Match) -> bool:
        """Whether a line starts where the page used to start. A scroll stops there only by chance."""
        first = below.there
        # A paragraph brings a margin of its own, about as tall as its letters.
        margin = piece.y0 - first.y0
        same_start = abs(piece.x0 - first.x0) <= 2 * JITTER and -2 * JITTER <= margin <= 1.5 * piece.height
        room = 4 * piece.height + 2 * max(margin, 0)
        one_line = piece.width > 3 * piece.height and -below.offset.dy <= room
        return same_start and one_line and below.offset.dy not in self._cutting_offsets

    def _has_own_colour(self, frame: Frame) -> bool:
        """Whether a frame is no strip of bare page, whose colour runs on beneath it and elsewhere."""
        beneath = self.here.crop(frame.box._replace(y0=frame.box.y1 + BORDER, y1=frame.box.y1 + BORDER + 1))
        samples = (beneath, self.there.rgb[::8, ::8])
        return all((np.abs(it - frame.fill).max(axis=2) < FRAME_EDGE).mean() < OWN_COLOUR for it in samples)


def pushed_out(box: Box, bar: Box, motion: Motion) -> bool:
    """Whether a new bar near the foot pushed a box out, leaving nothing in view to show the shift."""
    beneath = Box(bar.x0, bar.y0, bar.x1, motion.there.screen.box.y1)
    return (
        bar.width > 5 * bar.height
        and covered(box, beneath) > 0.5
        and box.y1 + bar.height + BAR_PADDING / 2 >= beneath.y1
        and not any(match.offset.still and covered(match.there, beneath) == 1 for match in motion.matches)
    )
