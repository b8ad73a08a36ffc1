"""Tells what only crossed the edge of the view from what was really added or taken away."""

from functools import cached_property

from pipeline.screens.frames import frame_around
from pipeline.screens.geometry import JITTER, Offset, covered, grown, shifted, touches
from pipeline.screens.likeness import difference
from pipeline.screens.model import Box
from pipeline.screens.motion import Match, Motion
from pipeline.screens.screen import Screen

# The widest classic scrollbar.
SCROLLBAR = 18
# Fixed headers end within this share of the screen's height. A seam lower down is a removed row.
HEADER_ZONE = 0.22
# A fixed bar reaches this far beyond its own text.
BAR_PADDING = 36
# Window borders and toolbars change a screenshot's size by up to this much. More is a longer page.
SIZE_SLACK = 40
# A banner holds little: an icon, a line or two, a close button. A navigation bar holds more.
BANNER_PIECES = 4


def in_scrollbar(box: Box, screen: Screen) -> bool:
    """Whether a box lies along the right edge, and is an arrow or a thumb by its shape and its grey."""
    if box.x0 < screen.box.x1 - SCROLLBAR - 1:
        return False
    pixels = screen.crop(box)
    return int((pixels.max(axis=2) - pixels.min(axis=2)).mean()) < 20


class Viewport:
    """The edges of the view, for the pieces of one screen that the other lacks."""

    def __init__(self, motion: Motion) -> None:
        self.motion = motion
        self.here, self.there = motion.here.screen, motion.there.screen

    def crossing(self, pieces: list[Box]) -> list[Box]:
        """Those that would be out of view, or under something fixed, had they moved with their neighbours."""
        if not self.motion.moving and self.here.box == self.there.box:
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
        offset = self.motion.likely_offsets(box)[0]
        target = shifted(box, offset)
        if offset.still:
            longer_page = self.here.box.height - self.there.box.height > SIZE_SLACK
            return covered(target, self.there.box) < 1 and not (
                longer_page and target.x1 <= self.there.box.x1
            )
        if covered(target, grown(self.there.box, -1)) < 1:
            return True
        # A floating button hides one part of the page in this screen, and another part in that one.
        floating = (grown(match.here, 8) for match in self._still)
        return abs(offset.dy) > JITTER and any(touches(it, box) or touches(it, target) for it in floating)

    def _left_by_the_top(self, box: Box, offset: Offset, above: Match | None) -> bool:
        top = box.y0 + offset.dy
        if above is None:
            return top <= 0
        if not above.offset.still or top >= above.there.y1 + BAR_PADDING:
            return False
        return above.there.y1 <= HEADER_ZONE * self.here.box.height or offset.dy in self._cutting_offsets

    def _left_by_the_bottom(self, box: Box, offset: Offset, below: Match | None) -> bool:
        bottom = box.y1 + offset.dy
        if below is None:
            return bottom >= self.there.box.y1 - BAR_PADDING / 2
        return below.offset.still and bottom > below.there.y0 - BAR_PADDING

    @cached_property
    def _still(self) -> list[Match]:
        return [match for match in self.motion.matches if match.offset.still]

    @cached_property
    def _cutting_offsets(self) -> set[int]:
        """Offsets at which a line lost its upper part. Only a scrolling pane does that, never a removal."""
        found = set()
        for stump in self.motion.back.unmatched():
            for whole in self.motion.unmatched():
                dy = stump.y1 - whole.y1
                lower = whole._replace(y0=whole.y1 - stump.height)
                if (
                    dy < 0
                    and stump.height <= whole.height - 3
                    and stump.width > 2 * whole.height
                    and abs(stump.x0 - whole.x0) + abs(stump.x1 - whole.x1) <= 2 * JITTER
                    and difference(self.here, lower, self.there, stump) < 0.5
                ):
                    found |= set(range(dy - JITTER, dy + JITTER + 1))
        return found

    def _banners(self, pieces: list[Box]) -> list[Box]:
        """Filled bars about as tall as the shift beneath them: they pushed the page, and no scroll did."""
        banners = []
        for piece in pieces:
            below = self.motion.neighbours(piece)[1]
            if below is None or below.offset.dy >= -JITTER or not (frame := frame_around(self.here, piece)):
                continue
            bar, shift = frame.box, -below.offset.dy
            # Everything that the shift hides must be in the bar.
            band = Box(bar.x0, bar.y0 + 1, bar.x1, bar.y0 + shift)
            inside = [other for other in pieces if touches(other, band)]
            if (
                0.55 * shift <= bar.height <= shift + JITTER
                and bar.width > 5 * bar.height
                and frame.stands_out
                and len(inside) <= BANNER_PIECES
                and all(covered(other, grown(bar, JITTER)) == 1 for other in inside)
            ):
                banners.append(bar)
        return banners
