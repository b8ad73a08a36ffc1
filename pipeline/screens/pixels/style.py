"""Tells bold, underlined and struck text from the same text drawn by another renderer."""

from typing import Literal

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import grown
from pipeline.screens.pixels.misfit import FAINT, FILL_CHANGE
from pipeline.screens.pixels.screen import LUMA, Pixels, Screen, cut, kernel

Style = Literal["bolder", "lighter", "underlined", "not underlined", "struck", "not struck"]

# A line runs on for this many pixels, as no stroke of a letter does. It lies at most this far under them.
RUN, BELOW = 21, 3
# Along that run it adds this share of a solid row of ink.
LINE = 0.55
# Bold has this many times the ink. Another system's smoothing can reach the first, and not the second.
BOLD, BOLD_IN_NOISE = 1.25, 1.42


def restyled(a: Screen, box_a: Box, b: Screen, box_b: Box, *, noisy: bool) -> Style | None:
    """How a line that reads the same is set differently, if it is."""
    if (
        min(box_a.width, box_b.width) < max(RUN, max(box_a.width, box_b.width) / BOLD)
        or box_a.y1 + BELOW > a.box.y1
        or box_b.y1 + BELOW > b.box.y1
        or abs(box_a.height - box_b.height) > BELOW + 1
        or np.abs(a.background(box_a) - b.background(box_b)).max() > FILL_CHANGE
    ):
        return None
    size = max(box_a.width, box_b.width), max(box_a.height, box_b.height) + 2 * BELOW
    new = _ink(b, box_b, size)
    # Either box may take in a row or two of its neighbour, so the letters themselves are brought level.
    rows = _ink(a, box_a, size, margin=BELOW + 2)
    strokes = [np.abs(np.diff(it, axis=1)).sum(axis=1) for it in (rows, new)]
    fit = np.correlate(strokes[0], strokes[1])
    old = rows[fit.argmax() :][: len(new)]
    sides = (new, old, True, b, box_b, 1), (old, new, False, a, box_a, BELOW + 2 - int(fit.argmax()))
    for ours, theirs, gained, screen, box, margin in sides:
        if (row := _line(ours, theirs)) is not None and not _runs_on(screen, box, box.y0 - margin + row):
            if row > 0.7 * min(box_a.height, box_b.height):
                return "underlined" if gained else "not underlined"
            return "struck" if gained else "not struck"
    letters = slice(1, box_b.height + 1)
    ratio = (new[letters, : box_b.width].sum() + 1) / (old[letters, : box_a.width].sum() + 1)
    if max(ratio, 1 / ratio) > (BOLD_IN_NOISE if noisy else BOLD) and (noisy <= (box_a.width != box_b.width)):
        return "bolder" if ratio > 1 else "lighter"
    return None


def _ink(screen: Screen, box: Box, size: tuple[int, int], margin: int = 1) -> Pixels:
    area = grown(Box(box.x0, box.y0, box.x0 + size[0], box.y0 + size[1]), 0, margin)
    ink: Pixels = np.abs(cut(screen.grey, area) - np.float32(screen.background(box) @ LUMA))
    return ink


def _runs_on(screen: Screen, box: Box, y: int) -> bool:
    """Whether a line passes both ends of a text, as a rule or the rim of a bar does."""
    ends = (Box(x, y - 1, x + 1, y + 2) for x in (box.x0 - BELOW, box.x1 + BELOW))
    return all(np.abs(screen.crop(end) - screen.background(box)).max() > FILL_CHANGE for end in ends)


def _line(ours: Pixels, theirs: Pixels) -> int | None:
    """The row of a line that only the first has."""
    contrast = max(float(ours.max()), float(theirs.max()), FAINT)
    runs = cv2.erode((ours > 0.4 * contrast).view(np.uint8), kernel(RUN, 1), borderValue=0).view(bool)
    # The edge of a bar or a badge is in both, give or take a row.
    edges = cv2.erode((theirs > 0.6 * contrast).view(np.uint8), kernel(RUN, 1), borderValue=0)
    runs &= ~cv2.dilate(edges, kernel(2 * RUN - 1, 2 * BELOW - 1)).view(bool)
    runs[0] = runs[-BELOW:] = False
    if not runs.any():
        return None
    # Summed over three rows, a line weighs the same however it was smoothed.
    mine, other = (3 * cv2.blur(ink, (RUN, 3)) / contrast for ink in (ours, theirs))
    gain = min((np.where(runs, mine - np.roll(other, dy, axis=0), 0) for dy in (-1, 0, 1)), key=np.max)
    return int(gain.max(axis=1).argmax()) if gain.max() > LINE else None
