"""An element's type, from what is drawn around it."""

import numpy as np

from pipeline.screens.model import Box, ElementType
from pipeline.screens.pixels.frames import (
    BORDER,
    FRAME_EDGE,
    TINT,
    Frame,
    apart,
    edge_in,
    ink_on,
)
from pipeline.screens.pixels.geometry import common, grown
from pipeline.screens.pixels.screen import Pixels, Screen
from pipeline.screens.read.alarm import is_error

# Channels this close together are a grey.
GREY = 30
# A heading's letters are this much taller than a typical line, which includes descenders.
HEADING = 1.3
# A badge hugs its text: the frame is at most this many text heights, and this many pixels, tall.
BADGE_RATIO, BADGE_HEIGHT = 2.2, 26


def type_of(
    screen: Screen, box: Box, words: str | None, frame: Frame | None, line_height: float
) -> ElementType:
    """`line_height` is that of the screen's ordinary text. `words` is None if they cannot be read."""
    drawn = _drawn_as(screen, box, frame, line_height)
    return "error" if is_error(screen, box, words, frame, drawn) else drawn


def _drawn_as(screen: Screen, box: Box, frame: Frame | None, line_height: float) -> ElementType:
    fill = screen.background(box)
    plain: ElementType = "heading" if box.height >= HEADING * line_height + 1 else "label"
    if frame is None:
        return "input" if plain == "label" and _on_a_line(screen, box, fill) else plain
    left, right = box.x0 - frame.box.x0, frame.box.x1 - box.x1
    if right <= left + 1.5 * box.height:
        if frame.box.height <= min(BADGE_HEIGHT, BADGE_RATIO * box.height + 2):
            return "badge"
        return plain if left > right + 4 * box.height else "button"
    enclosed = frame.box.x0 > 0 and frame.box.x1 < screen.box.x1
    alone = not _ink(screen, box._replace(x0=box.x1 + 2, x1=frame.box.x1 - 3 * box.height - 16), fill).any()
    near_start = left <= (4 if frame.bordered else 2.2) * max(box.height, 12)
    # A field is grey or white. A tint with no border is a notice.
    neutral = np.ptp(fill) <= GREY and (frame.bordered or np.ptp(fill - frame.surround) < TINT)
    if enclosed and alone and near_start and neutral:
        return "select" if _has_chevron(screen, frame) else "input"
    return plain


def _has_chevron(screen: Screen, frame: Frame) -> bool:
    """Whether a small mark stands at the right end: smaller than an icon would be."""
    inner = grown(frame.box, -2, -frame.box.height // 5)
    ink = _ink(screen, inner._replace(x0=max(inner.x0, inner.x1 - frame.box.height)), frame.fill)
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    return (
        len(rows) > 2 and len(rows) <= 0.3 * frame.box.height and 3 < len(columns) <= 0.5 * frame.box.height
    )


def _ink(screen: Screen, box: Box, fill: Pixels) -> Pixels:
    return ink_on(screen.crop(common(box, screen.box)), fill)


def _on_a_line(screen: Screen, box: Box, fill: Pixels) -> bool:
    """Whether a text starts exactly where a short rule under it starts: a field drawn as an underline."""
    _, down = edge_in(screen, Box(box.x0 + 2, box.y1, box.x1 + 20, box.y1 + box.height + 2), fill)
    if down is None or down < 2:
        return False
    drawn = apart(screen.rgb[box.y1 + down], fill) >= FRAME_EDGE
    # The top of a box under its label looks the same, but for the side that runs down from it.
    beneath = screen.crop(Box(box.x0 - BORDER, box.y1 + down + 3, box.x0 + BORDER, box.y1 + down + 8))
    starts_here = not drawn[max(box.x0 - BORDER, 0)] and np.abs(beneath - fill).max() < FRAME_EDGE
    length = int(drawn[box.x0 + 2 :].argmin())
    rest = box._replace(x0=box.x1 + 2, x1=box.x0 + length - 2 * box.height)
    return bool(starts_here and length > box.width + 2 * box.height and not _ink(screen, rest, fill).any())
