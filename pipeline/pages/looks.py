"""Compares how two screens of one page look: the style of their lines, their pictures and their colours."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pipeline.pages.match import Match
from pipeline.pages.model import CELL, Line, apart
from pipeline.screens.model import Box

Mask = NDArray[np.bool_]

# Smoothing and compression move the colour of thin strokes by up to this, and a flat colour by up to that.
SAME_INK, SAME_GROUND = 45, 14
# The mean colour of a picture is this steady when its box is a pixel off.
SAME_TONE = 24
# Bold text has at least this much more ink. Another size or font is at least that much wider.
SAME_WEIGHT, SAME_WIDTH = 1.25, 1.12
# Fewer lines than this in another style are no new style of the page.
ENOUGH_LINES = 4


def same_look(old: Line, new: Line, scale: float) -> bool:
    if apart(old.ink, new.ink) > SAME_INK or apart(old.ground, new.ground) > SAME_GROUND:
        return False
    if old.text != new.text:
        return True
    weights = sorted((old.weight, new.weight))
    return same_width(old, new, scale) and (scale != 1 or weights[1] <= SAME_WEIGHT * weights[0])


def same_width(old: Line, new: Line, scale: float) -> bool:
    widths = sorted((old.box.width * scale + 4, new.box.width + 4))
    return widths[1] <= SAME_WIDTH * widths[0]


def is_faded(old: Line, new: Line) -> bool:
    """Returns whether a line differs only in how far it stands out from its ground."""
    first, second = (np.subtract(line.ink, line.ground) for line in (old, new))
    lengths = float(np.linalg.norm(first)), float(np.linalg.norm(second))
    return min(lengths) < 0.9 * max(lengths) and float(first @ second) > 0.98 * lengths[0] * lengths[1]


def is_restyled(laid: Match, among: list[int], share: float) -> bool:
    """Returns whether some share of these lines of the source look different. An agent's boxes tint them."""
    pairs = ((laid.source.lines[index], laid.target.lines[laid.same[index]]) for index in among)
    other = sum(not same_look(old, new, laid.scale) for old, new in pairs)
    return other >= max(share * len(among), ENOUGH_LINES) and not (laid.source.marked or laid.target.marked)


def other_pictures(laid: Match, among: tuple[int, ...] | range) -> list[int]:
    """Returns those of the source's pictures that the target has in view, and lacks or shows otherwise."""
    boxes = np.array([picture.box for picture in laid.target.pictures], int).reshape(-1, 4).T.copy()
    own = [laid.source.pictures[index] for index in among]
    places = laid.follow_all([picture.box for picture in own]).tolist()
    found = []
    for index, picture, place in zip(among, own, places, strict=True):
        if not laid.target.shows(Box(*place)):
            continue
        # A fixed bar and the content under it move apart, so either place will do.
        near = (
            np.abs(boxes - np.array([place, picture.box])[..., None]).max(axis=1).min(axis=0)
            <= 4 * laid.scale
        )
        if not any(
            apart(laid.target.pictures[at].tone, picture.tone) <= SAME_TONE for at in np.flatnonzero(near)
        ):
            found.append(index)
    return found


def steady_surfaces(laid: Match) -> Mask:
    """Returns the source's flat cells whose colour the target has in the same place, or does not show."""
    cells = laid.source.cells
    if not _comparable(laid):
        return np.zeros(cells.shape[:2], bool)
    rows = _rows(laid, len(cells))
    shown = (rows >= 0) & (rows < len(laid.target.cells))
    steady: Mask = np.broadcast_to(~shown[:, None], cells.shape[:2]).copy()
    for tried in (rows, rows - 1, rows + 1, np.arange(len(cells))):
        other = laid.target.cells[tried.clip(0, len(laid.target.cells) - 1)]
        near = np.abs(other - cells) <= SAME_GROUND
        steady |= near[..., 0] & near[..., 1] & near[..., 2]
    steady &= cells[..., 3] > 0
    return steady


def grow(cells: Mask, reach: int) -> Mask:
    """Returns the cells that lie within some steps of these, across and down."""
    if not cells.size:
        return cells
    grown = np.pad(cells, reach)
    for axis in (0, 1):
        grown = np.asarray(sliding_window_view(grown, 2 * reach + 1, axis).any(axis=2))
    return grown


def other_surfaces(laid: Match, steady: Mask) -> Box | None:
    """Returns where the target has lost a steady colour, or has a new one in its place.

    A colour that lies elsewhere in the same column of cells is neither, since lists push things up and down.
    """
    if not _comparable(laid):
        return None
    old, new = laid.source.cells, laid.target.cells
    rows = _rows(laid, len(old))
    differs = steady & ~steady_surfaces(laid)
    found = np.zeros(differs.shape, bool)
    for row, column in zip(*np.nonzero(differs), strict=True):
        now = new[rows[row], column]
        lost = np.abs(new[:, column] - old[row, column])[:, :3].max(axis=1).min() > SAME_GROUND
        novel = now[3] and np.abs(old[:, column] - now)[:, :3].max(axis=1).min() > SAME_GROUND
        found[row, column] = lost or novel
    # One cell alone is the edge of something else.
    found[:, 1:] &= found[:, :-1]
    found[:, 0] = False
    down, across = np.nonzero(found)
    if len(down) < 2:
        return None
    edges = across.min() - 1, rows[down].min(), across.max() + 1, rows[down].max() + 1
    return Box(*(int(edge) * CELL for edge in edges))


def _comparable(laid: Match) -> bool:
    return bool(laid.source.surfaces and laid.target.surfaces) and laid.source.size[0] == laid.target.size[0]


def _rows(laid: Match, count: int) -> NDArray[np.int64]:
    return np.arange(count) + round(laid.scroll / CELL)
