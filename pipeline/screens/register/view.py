"""Answers, for every later stage, where a box would be in the other screen and whether it could be seen."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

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
    touches,
)
from pipeline.screens.pixels.pieces import EDGE, MIN_PIECE
from pipeline.screens.pixels.screen import cut
from pipeline.screens.register.correspondence import Correspondence, Match
from pipeline.screens.register.panes import BAR_PADDING, SEE_THROUGH, Pane, is_bar, panes_of
from pipeline.screens.register.pushers import pushers

# Window borders and toolbars change a screenshot's size by up to this much. More is a longer page.
SIZE_SLACK = 40
# The page shows through a clear bar by up to this many greys. The bar's own text is stronger.
GHOST = 130
# A pane is the page itself when it holds this share of what moved.
SCROLL_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class View:
    """The other screen, as seen from one."""

    pairing: Correspondence
    panes: list[Pane]

    @classmethod
    def of(cls, pairing: Correspondence) -> "View":
        return cls(pairing, panes_of(pairing))

    @cached_property
    def back(self) -> "View":
        return View(self.pairing.back, [replace(pane, dy=-pane.dy) for pane in self.panes])

    @cached_property
    def scroll(self) -> int:
        """How far the page went, unless something that came or went has pushed it."""
        page = self.panes[0] if self.panes else None
        if not page or page.top is None or page.count < SCROLL_SHARE * len(self.pairing.moving):
            return 0
        return 0 if self._pushers or self.back._pushers else page.dy

    @property
    def longer(self) -> bool:
        """Whether this is a longer page, and not the same page in a larger window."""
        here, there = self.pairing.here.screen.box, self.pairing.there.screen.box
        return here.height - there.height > SIZE_SLACK >= abs(here.width - there.width)

    def offsets(self, box: Box) -> list[Offset]:
        """How a box would have moved, the likeliest first. What is on a fixed bar has stayed."""
        likely = self.pairing.likely_offsets(box)
        pane = self._pane(likely[0])
        fixed = pane and self._on_a_bar(box, self._over(box, pane))
        return list(dict.fromkeys([STILL, *likely])) if fixed else likely

    def fixed(self, box: Box) -> bool:
        """Whether a box is on a bar that the page slides under."""
        return any(self._on_a_bar(box, self._over(box, pane)) for pane in self.panes if pane.bars)

    def hidden(self, box: Box) -> bool:
        """Whether the other screen cannot show a box: it would be beyond an edge, or covered."""
        here, there = self.pairing.here.screen.box, self.pairing.there.screen.box
        if not (self.pairing.moving or here != there) or any(covered(box, it) > 0.8 for it in self._pushers):
            return False
        if any(self._slid_away(box, self._over(box, pane)) for pane in self._panes_around(box)):
            return True
        offset = self.offsets(box)[0]
        if abs(offset.dy) > JITTER:
            return box.x0 + offset.dx < 0 or box.x1 + offset.dx > there.x1
        if offset.still:
            return covered(box, there) < 1 and not (self.longer and box.x1 <= there.x1)
        # The first of a row has gone, and not slid out of view, if the next stands exactly in its place.
        closed_up = offset.dx < 0 and any(
            abs(it.there.x0 - box.x0) <= JITTER + 1 and same_line(it.there, box) for it in self.pairing.moving
        )
        return covered(shifted(box, offset), grown(there, -1)) < 1 and not (closed_up or self._replaced(box))

    def clipped(self, match: Match) -> bool:
        """Whether a piece is only partly in view where it went."""
        here, there = self.pairing.here.screen.box, self.pairing.there.screen.box
        at_edge = match.there.y0 <= 0 or match.there.y1 >= there.y1
        shorter = match.there.height < match.here.height
        if match.offset.still:
            return at_edge and shorter and bool(self.pairing.moving or here != there)
        pane = self._pane(match.offset)
        veiled = pane is not None and pane.clear and match.there.y0 < (pane.top or 0)
        return at_edge or veiled or (shorter and self.hidden(match.here))

    def _pane(self, offset: Offset) -> Pane | None:
        return next((pane for pane in self.panes if abs(pane.dy - offset.dy) <= JITTER), None)

    def _panes_around(self, box: Box) -> list[Pane]:
        """Those that a box may belong to: what rose beneath it, what sank above it, and what is beside it."""
        above, below = self.pairing.neighbours(box)
        offsets = [self.pairing.likely_offsets(box)[0]]
        if above and any(covered(above.here, it) == 1 for it in self._floating):
            above = self.pairing.neighbours(above.here)[0]
        offsets += [below.offset] if below and below.offset.dy < 0 else []
        offsets += [above.offset] if above and above.offset.dy > 0 else []
        if below is None and 3 * len(self.pairing.moving) <= len(self.pairing.matches):
            # A card that grew pushes down the whole next row of a grid, under its neighbours too.
            offsets += [it.offset for it in self.pairing.moving if it.offset.dy > 0 and it.here.y1 <= box.y0]
        behind = [pane for pane in self.panes if pane.clear and box.y1 <= (pane.top or 0)]
        return behind + [pane for offset in set(offsets) if (pane := self._pane(offset))]

    def _over(self, box: Box, pane: Pane) -> Pane:
        """The pane as it is in a box's own columns, which a bar may not reach."""
        here, there = self.pairing.here.screen, self.pairing.there.screen
        for bar in pane.bars:
            strip = bar._replace(x0=box.x0, x1=box.x1)
            if not (touches(strip, bar) or is_bar(strip, here, there, abs(pane.dy))):
                pane = replace(pane, bottom=None) if bar.y0 else replace(pane, top=0)
        return pane

    def _on_a_bar(self, box: Box, pane: Pane) -> bool:
        if box.y1 <= (pane.top or 0):
            return not pane.cut or box.y1 < (pane.top or 0) - BAR_PADDING / 2
        return pane.bottom is not None and box.y0 >= pane.bottom

    def _slid_away(self, box: Box, pane: Pane) -> bool:
        here, there = self.pairing.here.screen, self.pairing.there.screen
        if self._on_a_bar(box, pane):
            change = cv2.norm(cut(here.grey, box), cut(there.grey, box), cv2.NORM_INF)
            if pane.clear and box.y0 < (pane.top or 0):
                return change <= GHOST or not self._replaced(box)
            return change <= SEE_THROUGH and not self._replaced(box)
        target = shifted(box, Offset(0, pane.dy))
        # A floating button hides one part of the page in this screen, and another part in that one.
        if any(
            touches(it, target) or (touches(it, box) and not self._replaced(box)) for it in self._floating
        ):
            return True
        # At a seam nothing slides away, however far it would have to go.
        top = min(box.y0, target.y0) - 2 if pane.top is None else pane.top
        if box.y0 <= top + 1 or box.y1 >= (pane.bottom or here.box.y1) - 1:
            return True
        window = Box(target.x0, top + 1, target.x1, (pane.bottom or there.box.y1) - 1)
        seen = common(target, window)
        if seen.height > max(MIN_PIECE, box.height / 2) and seen != target:
            # Enough of it would be left in view to show that it is gone.
            ours, theirs = (
                cut(here.grey, shifted(seen, Offset(0, -pane.dy))),
                cut(there.grey, grown(seen, 0, -1)),
            )
            return bool(np.ptp(theirs) > EDGE or np.ptp(ours) <= 2 * EDGE)
        return seen != target

    def _replaced(self, box: Box) -> bool:
        """Whether another text starts or ends where this one does, and so stands in its place."""
        return any(
            same_line(box, other)
            and min(abs(other.x0 - box.x0), abs(other.x1 - box.x1)) <= JITTER
            and min(abs(other.y0 - box.y0), abs(other.y1 - box.y1)) <= 1
            for other in self._theirs
            if other.x0 > 0 and other.x1 < self.pairing.there.screen.box.x1
        )

    @cached_property
    def _theirs(self) -> list[Box]:
        return self.pairing.back.unmatched()

    @cached_property
    def _pushers(self) -> list[Box]:
        return pushers(self.pairing, [pane for pane in self.panes if pane.top is not None and pane.dy < 0])

    @cached_property
    def _floating(self) -> list[Box]:
        """What stayed in place while the content just above it moved."""
        still = [match.here for match in self.pairing.matches if match.offset.still]
        above = [self.pairing.neighbours(box)[0] for box in still]
        return [
            grown(box, BAR_PADDING // 2)
            for box, match in zip(still, above, strict=True)
            if match and abs(match.offset.dy) > JITTER
        ]
