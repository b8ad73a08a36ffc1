"""Follows the outlines of an agent's marks: thin straight lines of one colour, solid or dashed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.noise.marks_tags import PART_HEIGHTS, TINT, Tag, alike
from pipeline.screens.pixels.geometry import Offset, common, grown, shifted
from pipeline.screens.pixels.screen import Pixels, Screen, cut, kernel

# An outline is straight for at least this long, and no thicker than this.
STRAIGHT, THICK = 11, 4
# A dash is at least this long, and a gap, or a line that crosses, is shorter than this.
DASH, GAP = 3, 9
# A tag stands no further than this from its outline.
APART = 5
# Dashes fill at least this share of a line.
DASHED = 0.42
# Channels this close together are a grey, which the page's own text and borders are too.
MIN_CHROMA = 10
# The outline of the smallest control has about this many pixels in view.
MIN_OUTLINE = 36


class Outline(NamedTuple):
    box: Box
    thickness: int
    colour: Pixels
    blurred: bool


class Lines(NamedTuple):
    """What is in view of an outline, as a mask of `area`."""

    area: Box
    mask: Pixels
    colour: Pixels


def outline_of(screen: Screen, tag: Tag, tags: Pixels) -> Outline | None:
    """The rectangle in a tag's colour that has a side at the tag. Its sides may pass under any of `tags`."""
    for blurred in (False, True):
        view = _View(screen, tag, tags, blurred)
        band = common(Box(0, tag.box.y0 - APART, screen.box.x1, tag.box.y1 + APART), screen.box)
        for row, left, right in _runs(*view.masks(band), (tag.box.x0 + tag.box.x1) // 2):
            if outline := _closed(view, band.y0 + row, left, right):
                return outline
    return None


def exact_outlines(screen: Screen, known: Pixels, tags: Sequence[Tag]) -> Iterator[Lines]:
    """Bold lines in colours that the screen uses for little else, whether or not a tag shows."""
    colours = cv2.cvtColor(screen.rgb, cv2.COLOR_RGB2RGBA).view(np.uint32)[..., 0]
    flat = np.zeros(colours.shape, np.uint8)
    first = colours[:-1, :-1]
    flat[:-1, :-1] = (first == colours[1:, :-1]) & (first == colours[:-1, 1:]) & (first == colours[1:, 1:])
    straight = _opened(flat, STRAIGHT, 1) | _opened(flat, 1, STRAIGHT)
    ys, xs = np.divmod(
        np.flatnonzero(straight > _opened(flat, THICK - 1, THICK - 1) | known), screen.box.width
    )
    in_lines = colours[ys, xs]
    found, first_at, counts = np.unique(in_lines, return_index=True, return_counts=True)
    for packed, at in zip(*(it[counts >= MIN_OUTLINE // 2] for it in (found, first_at)), strict=True):
        colour = screen.rgb[ys[at], xs[at]]
        if np.ptp(colour) < MIN_CHROMA and not (
            np.ptp(colour) and any(abs(tag.colour - colour).max() < TINT for tag in tags)
        ):
            continue
        own = np.flatnonzero(in_lines == packed)
        bounds = Box(int(xs[own].min()), int(ys[own].min()), int(xs[own].max()) + 2, int(ys[own].max()) + 2)
        area = common(grown(bounds, PART_HEIGHTS.stop), screen.box)
        exact = (cut(colours, area) == packed).view(np.uint8)
        loose = exact & ~(_opened(exact, THICK + 1, THICK + 1) | cut(known, area))
        bold: Pixels = _opened(loose, DASH, 2) | _opened(loose, 2, DASH)
        lines = np.count_nonzero(_opened(bold, STRAIGHT, 1) | _opened(bold, 1, STRAIGHT))
        # A colour that letters have, or whole areas, is the page's own. So are the bands of a gradient.
        if np.count_nonzero(loose) > 2 * lines or np.count_nonzero(exact) > 8 * lines:
            continue
        beside = cv2.dilate(bold, kernel(3, 3)) > exact
        if alike(screen.crop(area), colour, MIN_CHROMA)[beside].mean() < 0.5:
            yield Lines(area, loose, colour)


class _View(NamedTuple):
    screen: Screen
    tag: Tag
    tags: Pixels
    blurred: bool

    def masks(self, box: Box) -> tuple[Pixels, Pixels]:
        """Where thin things of the tag's colour are, and where tags hide the page."""
        same = alike(self.screen.crop(box), self.tag.colour, 4 * TINT if self.blurred else TINT)
        if self.blurred:
            # JPEG keeps a thin line's brightness, and little of its colour.
            shade = self.tag.colour @ (0.299, 0.587, 0.114)
            same &= cv2.inRange(cut(self.screen.grey, box), np.array(shade - TINT), np.array(shade + TINT))
        under = cut(self.tags, box)
        return same & ~(_opened(same, THICK + 1, THICK + 1) | under), under


def _runs(same: Pixels, under: Pixels, through: int) -> list[tuple[int, int, int]]:
    """The best lines that pass through a column, or end near it: the row of each, its start and its end."""
    joined: Pixels = same | under
    joined[:, max(through - APART, 0) : through + APART] = 1
    joined = cv2.morphologyEx(joined, cv2.MORPH_CLOSE, kernel(GAP, 1))
    joined = cv2.copyMakeBorder(joined, 0, 0, 1, 1, cv2.BORDER_CONSTANT, value=0)
    starts = through - joined[:, : through + 1][:, ::-1].argmin(axis=1)
    ends = through + joined[:, through + 1 :].argmin(axis=1)
    rows = np.arange(len(same))
    seen, hidden = (
        sums[rows + 1, ends] - sums[rows, ends] - sums[rows + 1, starts] + sums[rows, starts]
        for sums in map(cv2.integral, (same, under))
    )
    seen[seen < DASHED * (ends - starts - hidden)] = 0
    best: list[int] = []
    for row in np.argsort(-seen, kind="stable").tolist():
        if seen[row] < DASH or len(best) == 2:
            break
        if all(abs(row - other) >= THICK for other in best):
            best.append(row)
    return [(row, int(starts[row]), int(ends[row])) for row in best]


def _closed(view: _View, y: int, left: int, right: int) -> Outline | None:
    """The smallest rectangle near the tag that has this line for its top or its foot."""
    tag, height = view.tag.box, view.screen.box.y1
    for near in (tag, Box(left, 0, left + 1, 0), Box(right - 1, 0, right, 0)):
        band = common(Box(near.x0 - APART, 0, near.x1 + APART, height), view.screen.box)
        same, under = view.masks(band)
        for column, top, foot in _runs(same.T, under.T, y):
            x = band.x0 + column
            area = Box(min(left, x), top, max(right, x + 1), foot)
            if area.height > THICK and (outline := _fitted(view, grown(area, THICK), x, y)):
                return outline
    return None


def _fitted(view: _View, area: Box, x: int, y: int) -> Outline | None:
    """Finds the two other sides of the rectangle that has a corner at a point."""
    area = common(area, view.screen.box)
    same, under = view.masks(area)
    x, y = x - area.x0, y - area.y0
    across = 1 if area.width - x > x else -1
    down = 1 if area.height - y > y else -1
    # Turned so that the corner is at the top left, with room for the rest of the line's thickness.
    x, y = (x if across > 0 else area.width - 1 - x), (y if down > 0 else area.height - 1 - y)
    same, under = same[::down, ::across], under[::down, ::across]
    rows = _shares(same[:, x:-THICK], under[:, x:-THICK])
    foot = _side(rows, y)
    columns = _shares(same[y : foot or None].T, under[y : foot or None].T)
    right = _side(columns, x)
    rows = _shares(same[:, x : right or None], under[:, x : right or None])
    (y0, y1), (x0, x1) = _thickness(rows, y), _thickness(columns, x)
    thickness = max(y1 - y0, x1 - x0)
    # A side may lie beyond the screen.
    right = right or (area.width if (area.x1 == view.screen.box.x1 if across > 0 else area.x0 == 0) else 0)
    foot = foot or (area.height if (area.y1 == view.screen.box.y1 if down > 0 else area.y0 == 0) else 0)
    if not (right and foot and y1 > y0 and x1 > x0 and 1 < thickness <= THICK):
        return None
    # A page's own cards and fields have rounded corners.
    corners = np.ix_([y0, foot - 1], [x0, right - 1])
    if np.count_nonzero(same[corners] | under[corners]) < 2 or min(right - x0, foot - y0) < STRAIGHT:
        return None
    x0, right = (x0, right) if across > 0 else (area.width - right, area.width - x0)
    y0, foot = (y0, foot) if down > 0 else (area.height - foot, area.height - y0)
    box = shifted(Box(x0, y0, right, foot), Offset(area.x0, area.y0))
    return Outline(box, thickness, view.tag.colour, view.blurred)


def _shares(same: Pixels, under: Pixels) -> Pixels:
    """For each row, the share of what is in view of it that has the colour."""
    seen, hidden = (mask.sum(axis=1, dtype=np.int32) for mask in (same, under))
    shares: Pixels = seen / np.maximum(same.shape[1] - hidden, DASH)
    return shares


def _side(shares: Pixels, start: int) -> int:
    """Where the next line after the one at `start` ends, or 0. A row of letters is no line."""
    first = start + THICK + 1
    for at in (np.flatnonzero(shares[first:] >= DASHED) + first).tolist():
        low, high = _thickness(shares, at)
        around = shares[max(low - 2, 0) : low].min(initial=1), shares[high : high + 2].min(initial=0)
        if high - low <= THICK and max(around) < shares[at] / 2:
            return high
    return 0


def _thickness(shares: Pixels, at: int) -> tuple[int, int]:
    if shares[at] < DASHED:
        return at, at
    full = np.concatenate([[False], shares >= max(DASHED, 0.7 * shares[at]), [False]])
    return at - int(full[: at + 1][::-1].argmin()), at + int(full[at + 1 :].argmin())


def _opened(mask: Pixels, width: int, height: int) -> Pixels:
    """The pixels that belong to a full rectangle. OpenCV's own opening shifts those of even sizes."""
    shape = kernel(width, height)
    cores = cv2.erode(mask, shape, anchor=(0, 0), borderValue=0)
    return cv2.dilate(cores, shape, anchor=(width - 1, height - 1))
