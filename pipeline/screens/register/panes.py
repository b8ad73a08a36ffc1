"""The parts of a screen that slid as one, and the window through which each is seen."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import JITTER, Offset, grown, shifted, union
from pipeline.screens.pixels.misfit import difference
from pipeline.screens.pixels.screen import Pixels, Screen, cut
from pipeline.screens.register.correspondence import Correspondence, Match

# Fixed headers end within this share of the screen's height. A seam lower down is a removed row.
HEADER_ZONE = 0.22
# A fixed bar reaches this far beyond its own text.
BAR_PADDING = 36
# The rim of a bar is a step of this many greys, along this share of its length. Text may cross the rest.
RIM, RIM_SHARE = 3, 0.85
# What is left of a cut line fits its part of the whole one this well, the pane's edge being in the picture.
STUMP = 0.5
# This many grey levels of the page may show through any fixed bar, as through its shadow.
SEE_THROUGH = 48
# A bar lets the page show through if what changed in it correlates this well with what passed under it.
SHOWS_THROUGH = 0.3
# The pieces this near a pane's end say how wide it is there.
END = 150
# A pane with less than this share of the pieces is a card, and not the page.
PAGE = 0.3


@dataclass(frozen=True)
class Pane:
    """Pieces that went up or down by one distance. The window is the same in both screens."""

    dy: int
    count: int
    span: tuple[int, int]
    top: int | None
    """Where the screen or a fixed bar hides it. None at a seam: what was above it has not slid away."""
    bottom: int | None
    """Where something fixed hides its foot, if anything does."""
    bars: tuple[Box, ...]
    """The parts of the bars at its top and foot that a rim or a text vouches for. They may reach farther."""
    cut: bool
    """Whether an edge cut one of its lines in two. Scrolling does that, and a removal does not."""
    clear: bool
    """Whether it shows through the bar at its top."""


def panes_of(pairing: Correspondence) -> list[Pane]:
    """The largest first."""
    rest, groups = [match for match in pairing.moving if abs(match.offset.dy) > JITTER], []
    while rest:
        steps = [match.offset.dy for match in rest]
        dy = max(sorted(set(steps)), key=steps.count)
        groups.append((dy, [match for match in rest if abs(match.offset.dy - dy) <= JITTER]))
        rest = [match for match in rest if abs(match.offset.dy - dy) > JITTER]
    cuts = _cuts(pairing, [dy for dy, _ in groups])
    return [_pane(pairing, dy, matches, dy in cuts) for dy, matches in groups]


def _pane(pairing: Correspondence, dy: int, matches: list[Match], is_cut: bool) -> Pane:
    # In `high` the pane stands higher than in `low`.
    low, high = (pairing.here.screen, pairing.there.screen)[:: 1 if dy < 0 else -1]
    boxes = [box for match in matches for box in (match.here, match.there)]
    whole, own = union(boxes), set(matches)
    head = union(box for box in boxes if box.y0 < whole.y0 + END)
    foot = union(box for box in boxes if box.y1 > whole.y1 - END)
    others = [(union([match.here, match.there]), match) for match in pairing.matches if match not in own]
    above = [match for box, match in others if box.y1 <= whole.y0 + JITTER and _shares_column(box, head)]
    below = [
        box
        for box, match in others
        if box.y0 >= whole.y1 - JITTER
        and _shares_column(box, foot)
        and abs(match.offset.dy) <= JITTER
        # A cell that every row repeats seems to stay, and is no sign of anything fixed.
        and difference(low, box, high, shifted(box, Offset(0, -abs(dy)))) > STUMP
    ]
    top, rimmed = _top(low, high, whole, abs(dy), above, large=len(matches) >= PAGE * len(pairing.matches))
    if is_cut and not top:
        top, rimmed = whole.y0 if above else 0, True
    end = min(low.box.y1, high.box.y1)
    text = min((box.y0 for box in below), default=end)
    rims = _rims(low, high, Box(whole.x0, whole.y1, whole.x1, text), abs(dy))
    bottom = rims[0] if rims else max(whole.y1, text - BAR_PADDING) if below else None
    bars = []
    if top:
        x0, _, x1, _ = low.box if rimmed else grown(union(match.here for match in above), BAR_PADDING)
        bars.append(Box(x0, 0, x1, top))
    if bottom:
        x0, _, x1, _ = grown(whole if rims else union(below), BAR_PADDING)
        bars.append(Box(x0, bottom, x1, end))
    clear = bool(top) and _shows_through(low, high, Box(whole.x0, 0, whole.x1, top or 0), abs(dy))
    return Pane(dy, len(matches), (whole.x0, whole.x1), top, bottom, tuple(bars), is_cut, clear)


def is_bar(strip: Box, a: Screen, b: Screen, step: int) -> bool:
    """Whether a bar reaches some other columns: its rim runs on there, or nothing there has changed."""
    y = strip.y0 or strip.y1
    rim = _rims(a, b, strip._replace(y0=y - JITTER, y1=y + JITTER), step)
    return bool(rim) or cv2.norm(a.crop(strip), b.crop(strip), cv2.NORM_INF) <= SEE_THROUGH


def _shares_column(a: Box, b: Box) -> bool:
    return a.x0 < b.x1 and b.x0 < a.x1


def _top(
    low: Screen, high: Screen, pane: Box, step: int, above: list[Match], *, large: bool
) -> tuple[int | None, bool]:
    """Where a pane is hidden from, and whether a rim says so."""
    zone = round(HEADER_ZONE * low.box.height)
    text = max((match.here.y1 for match in above), default=0)
    if text > zone or any(abs(match.offset.dy) > JITTER for match in above):
        return None, False
    # A bar runs on to the side of the screen, as the top of a card does not.
    width = min(low.box.x1, high.box.x1)
    rims = _rims(low, high, Box(pane.x0, 0, max(width, pane.x0 + 1), zone), step)
    if rims and rims[-1] >= text:
        return rims[-1], True
    if not above:
        return 0, False
    # Text that stayed beneath a header is the page's own. With no header in sight, it may be a plain one.
    plain = large and not rims and text <= (zone + BAR_PADDING) / 2
    return min(text + BAR_PADDING, pane.y0) if plain else None, False


def _rims(low: Screen, high: Screen, area: Box, step: int) -> list[int]:
    """The rows at which both screens have an edge right across an area, unless the pane brought it."""
    if area.height < 2:
        return []

    def edges(screen: Screen, dy: int) -> Pixels:
        grey = cut(screen.grey, shifted(area._replace(y0=area.y0 - 2), Offset(0, dy)))[:, ::4]
        found: Pixels = (cv2.absdiff(grey[2:], grey[:-2]) >= RIM).mean(axis=1) >= RIM_SHARE
        return found

    fixed = edges(low, 0) & edges(high, 0)
    if fixed.any():
        fixed &= ~(edges(low, step) & edges(high, -step))
    rows: list[int] = (np.flatnonzero(fixed) + area.y0).tolist()
    return rows


def _shows_through(low: Screen, high: Screen, bar: Box, step: int) -> bool:
    change = cv2.subtract(cut(high.grey, bar), cut(low.grey, bar), dtype=cv2.CV_32F)
    beneath = cut(low.grey, shifted(bar, Offset(0, step))).astype(np.float32)
    for image in (change, beneath):
        image -= np.median(image, axis=1, keepdims=True)
    scale = float(np.linalg.norm(change) * np.linalg.norm(beneath))
    return float(np.vdot(change, beneath)) > SHOWS_THROUGH * scale > 0


def _cuts(pairing: Correspondence, steps: list[int]) -> set[int]:
    """The distances at which a line of one screen is only a stump in the other."""
    found: set[int] = set()
    for side, sign in ((pairing, 1), (pairing.back, -1)) if steps else ():
        here, there = side.here.screen, side.there.screen
        wholes = [piece for piece in side.unmatched() if piece.wordlike]
        for stump, whole in product(side.back.unmatched(), wholes):
            in_line = abs(stump.x0 - whole.x0) + abs(stump.x1 - whole.x1) <= 2 * JITTER
            if not in_line or stump.height > whole.height - 3 or stump.y1 >= there.box.y1:
                continue
            for top in (whole.y1 - stump.height, whole.y0):
                fitting = {dy for dy in steps if abs(sign * (stump.y0 - top) - dy) <= JITTER}
                part = whole._replace(y0=top, y1=top + stump.height)
                if fitting - found and difference(here, part, there, stump) < STUMP:
                    found |= fitting
    return found
