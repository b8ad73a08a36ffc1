"""What a browser draws by itself: a spelling mark, the highlight of selected text, and a pane's scrollbar."""

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.noise.model import SCROLLBAR
from pipeline.screens.noise.passing_controls import COLOURED, LOWEST, TINT, hue_of, is_red
from pipeline.screens.noise.passing_place import Place
from pipeline.screens.pixels.frames import FRAME_EDGE, ink_on
from pipeline.screens.pixels.geometry import grown
from pipeline.screens.pixels.screen import Pixels, boxes_of, kernel, median_colour, strongest

# A spelling mark is a wave or a row of dots no taller than this, on a dense display too.
WAVE = 9
# Its dots or crests are closer together than this, and no row of it is as full as a plain line's.
DOTS, SOLID = 5, 0.85
# Letters stand on at least this share of its length, and their tails reach into less than this share.
UNDER_LETTERS, TAILS = 0.5, 0.35
# Every system highlights in a blue between these hues, in degrees.
BLUE = (190, 235)
# A highlight starts at its first letter, and ends within a space of its last. A tab or a badge is padded.
BEFORE_LETTERS, AFTER_LETTERS = 3, 9
# Closing a highlight with a square of this size fills the strokes of its letters.
STROKES = 11
# A thumb lies this near to the side of its pane, and is at least this wide and this long.
MARGIN, THUMB = 8, (4, 18)
# It fills this share of its bounds, round ends and all, and its greys are this even.
FULL, EVEN = 0.75, 3


def is_spelling_mark(place: Place) -> bool:
    """Whether all that differs is a broken red line under some letters."""
    box = place.box
    if box.height > WAVE or box.width < LOWEST:
        return False
    difference = place.difference(box)
    drawn = difference >= max(place.floor, difference.max() / 2)
    before, after = place.crops(box)
    redder = _redder(before, after)
    marked, plain = np.where(redder, before, after), np.where(redder, after, before)
    ground = place.after.background(grown(box, 1))
    # Whatever differs is red: the tail of a letter that changed may lie in the same rows.
    if not all(is_red(colour, TINT // 2) for colour in marked[difference >= max(place.floor, COLOURED)]):
        return False
    above = place.after.crop(box._replace(y0=box.y0 - LOWEST, y1=box.y0))
    columns = drawn.max(axis=0)
    letters = ink_on(above, ground).max(axis=0)[columns]
    pieces = cv2.morphologyEx(columns[None].view(np.uint8), cv2.MORPH_CLOSE, kernel(DOTS, 1))
    words = boxes_of(pieces)
    return bool(
        is_red(marked[drawn].mean(axis=0), COLOURED)
        and ink_on(plain, ground).any(axis=0).mean() < TAILS
        and letters.mean() >= UNDER_LETTERS
        and all(word.width > DOTS for word in words)
        and all(drawn[:, word.x0 : word.x1].mean(axis=1).max() < SOLID for word in words)
    )


def is_selection(place: Place) -> bool:
    """Whether one screen has a tight blue highlight behind letters that both have."""
    if min(place.box.width, place.box.height) < LOWEST:
        return False
    area = grown(place.box, 2)
    before, after = place.crops(area)
    differs = place.difference(area) >= max(place.floor, TINT)
    if not differs.any():
        return False
    was, now = (median_colour(rgb, differs.view(np.uint8)) for rgb in (before, after))
    return _highlights(before, was, after, now, differs) or _highlights(after, now, before, was, differs)


def is_scrollbar(place: Place) -> bool:
    """Whether all that differs is grey, and lies in the track of a thumb along the right side of a pane."""
    box = place.box
    if box.width > SCROLLBAR or any(np.ptp(crop, axis=2).max() > TINT for crop in place.crops(box)):
        return False
    strip = Box(box.x1 - SCROLLBAR - 2, 0, box.x1 + MARGIN + 1, place.after.box.y1)
    old, new = (cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY) for crop in place.crops(strip))
    steps = cv2.min(*(cv2.absdiff(grey[:, 1:], grey[:, :-1]) for grey in (old, new))) >= FRAME_EDGE
    middle = (box.x0 + box.x1) // 2 - strip.x0
    for x in range(box.x1 - 1 - strip.x0, steps.shape[1]):
        for side in boxes_of(np.ascontiguousarray(steps[:, x : x + 1]).view(np.uint8)):
            along = side.y0 - MARGIN <= box.y0 and box.y1 <= side.y1 + MARGIN
            if along and any(_has_thumb(grey[side.y0 : side.y1, : x + 1], middle) for grey in (old, new)):
                return True
    return False


def _redder(first: Pixels, second: Pixels) -> Pixels:
    ours, theirs = (rgb[..., :1].astype(int) - rgb[..., 1:2] for rgb in (first, second))
    redder: Pixels = ours > theirs
    return redder


def _highlights(selected: Pixels, blue: Pixels, plain: Pixels, ground: Pixels, differs: Pixels) -> bool:
    if np.ptp(blue) < COLOURED or not BLUE[0] <= hue_of(blue) <= BLUE[1] or np.ptp(ground) >= COLOURED:
        return False
    new, old = (
        strongest(cv2.absdiff(rgb, np.array([*fill, 0]))) for rgb, fill in ((selected, blue), (plain, ground))
    )
    flat = np.pad((new < TINT).view(np.uint8), STROKES)
    lit = cv2.morphologyEx(flat, cv2.MORPH_CLOSE, kernel(STROKES, STROKES))[
        STROKES:-STROKES, STROKES:-STROKES
    ]
    inside = lit > 0
    if not inside.any() or min(old[inside].max(), new[inside].max()) < COLOURED:
        return False
    first, second = (np.where(inside, ink / ink[inside].max(), 0) for ink in (old, new))
    beyond = differs & (cv2.dilate(lit, kernel(5, 5)) == 0)
    if beyond.any() or np.count_nonzero(np.abs(first - second) > 0.5) > 1:
        return False
    for x0, y0, x1, y1 in boxes_of(np.ascontiguousarray(lit)):
        inked = np.flatnonzero((first[y0:y1, x0:x1] > 0.3).any(axis=0))
        if not len(inked) or inked[0] > BEFORE_LETTERS or x1 - x0 - inked[-1] > AFTER_LETTERS:
            return False
    return True


def _has_thumb(track: Pixels, middle: int) -> bool:
    """Whether an upright bar of one grey crosses a column. A chart's bar would stand on the track's foot."""
    return any(
        box.y1 < len(track) - 1
        for level in np.flatnonzero(np.bincount(track[:, middle]) >= THUMB[1] // 2).tolist()
        for even in [(np.abs(track.astype(int) - level) <= EVEN).view(np.uint8)]
        for box in boxes_of(even)
        if 0 < box.x0 <= middle < box.x1
        and THUMB[0] <= box.width <= SCROLLBAR
        and max(THUMB[1], 2 * box.width) <= box.height < len(track) - MARGIN
        and even[box.y0 : box.y1, box.x0 : box.x1].mean() >= FULL
    )
