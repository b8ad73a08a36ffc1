"""Erases the numbered boxes that many agents draw on their screenshots.

A mark is a thin outline of one exact colour around a control, and a small tag of about that colour, with
a number in it, that touches the outline.
"""

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import Offset, common, grown, shifted
from pipeline.screens.pixels.screen import Pixels, Screen, boxes_of, cut, kernel

# A tag holds one to three digits. Later tags may hide much of an earlier one.
TAG_WIDTH, TAG_HEIGHT = range(7, 48), range(5, 44)
# A tag may let a tenth of the page show through.
TAG_TINT = 28
# An outline is straight for at least this long, and thinner than this.
STRAIGHT, THICK = 11, 4
# The outline of the smallest control has about this many pixels in view.
MIN_OUTLINE = 36
# Channels this close together are a grey: the page's own borders and text.
MIN_CHROMA = 10


def without_marks(before: Screen, after: Screen) -> tuple[Screen, Screen]:
    """Both screens with their own marks painted out, and with what the other's tags hide painted out too."""
    (tags_before, lines_before), (tags_after, lines_after) = _marks(before, after), _marks(after, before)
    offset = _offset(before, after)
    there, here = shifted(before.box, offset), shifted(after.box, -offset)
    return (
        _erased(before, tags_before | cut(tags_after, there), lines_before, cut(lines_after, there)),
        _erased(after, tags_after | cut(tags_before, here), lines_after, cut(lines_before, here)),
    )


def _marks(screen: Screen, other: Screen) -> tuple[Pixels, Pixels]:
    """Masks of the tags and of the outlines."""
    tags, lines = np.zeros_like(screen.grey), np.zeros_like(screen.grey)
    colours, theirs = _packed(screen), _packed(other)
    straight = _flat(screen, STRAIGHT, 1) | _flat(screen, 1, STRAIGHT)
    thin = straight & ~_flat(screen, THICK + 1, THICK + 1) & (np.ptp(screen.rgb, axis=2) >= MIN_CHROMA)
    ys, xs = np.nonzero(thin)
    found, counts = np.unique(colours[thin], return_counts=True)
    shared = np.isin(found, theirs[::2, ::2])
    for colour, is_shared in zip(found[counts >= MIN_OUTLINE], shared[counts >= MIN_OUTLINE], strict=True):
        own = colours[ys, xs] == colour
        bounds = Box(int(xs[own].min()), int(ys[own].min()), int(xs[own].max()) + 1, int(ys[own].max()) + 1)
        x0, y0, x1, y1 = common(grown(bounds, TAG_HEIGHT.stop), screen.box)
        area = np.s_[y0:y1, x0:x1]
        exact = (colours[area] == colour).view(np.uint8)
        outline = exact & thin[area]
        # A colour that also fills whole areas is the page's own, and so are the fine bands of a gradient.
        ridge = cv2.morphologyEx(screen.grey[area], cv2.MORPH_GRADIENT, kernel(3, 3))[outline > 0]
        if np.count_nonzero(exact) > 8 * np.count_nonzero(outline) or np.median(ridge) < MIN_CHROMA:
            continue
        own_tags = _tags(screen.rgb[area], screen.rgb[ys[own][0], xs[own][0]], outline)
        if is_shared:
            # The page may have this colour too, in its letters and icons. Only a whole tag will do.
            own_tags = [tag for tag in own_tags if _is_whole(cut(screen.rgb[area], tag))]
        # A tag may be out of view. A bold outline in a colour that the other run never drew is a mark too.
        bold = np.count_nonzero(cv2.erode(outline, kernel(2, 2))) > 0.3 * np.count_nonzero(outline)
        if own_tags or (bold and not is_shared and min(bounds.width, bounds.height) > THICK):
            lines[area] |= exact & ~_flat_mask(exact) if is_shared else exact
            for tag in own_tags:
                tags[area][tag.y0 : tag.y1, tag.x0 : tag.x1] = 1
    return tags, lines


def _tags(rgb: Pixels, colour: Pixels, outline: Pixels) -> list[Box]:
    alike = cv2.inRange(rgb, colour.astype(int) - TAG_TINT, colour.astype(int) + TAG_TINT)
    # Without the outline, which would tie the tag to its neighbours; with the strokes of the number.
    apart: Pixels = cv2.subtract(alike, outline * 255)
    body: Pixels = cv2.morphologyEx(apart, cv2.MORPH_OPEN, kernel(3, 3))
    body |= apart & cv2.dilate(body, kernel(9, 9))
    solid = cv2.morphologyEx(
        cv2.morphologyEx(body, cv2.MORPH_CLOSE, kernel(9, 9)), cv2.MORPH_OPEN, kernel(7, 5)
    )
    return [
        box
        for box in boxes_of(solid)
        if box.width in TAG_WIDTH
        and box.height in TAG_HEIGHT
        and np.count_nonzero(cut(alike, box)) > 0.45 * box.area
        and cut(outline, grown(box, THICK + 2)).any()
    ]


def _is_whole(tag: Pixels) -> bool:
    """Whether a patch is one colour all round its edge, with something else drawn inside."""
    alike = np.abs(tag.astype(int) - tag[1, tag.shape[1] // 2]).max(axis=2) <= TAG_TINT
    rim = np.concatenate([alike[1], alike[-2], alike[:, 1], alike[:, -2]])
    return bool(min(alike.shape) > STRAIGHT and rim.mean() > 0.95 and alike.mean() < 0.95)


def _packed(screen: Screen) -> Pixels:
    return cv2.cvtColor(screen.rgb, cv2.COLOR_RGB2RGBA).view(np.uint32)[..., 0]


def _flat(screen: Screen, width: int, height: int) -> Pixels:
    """The pixels that belong to a rectangle of one exact colour."""
    spread = cv2.morphologyEx(screen.rgb, cv2.MORPH_GRADIENT, kernel(width, height))
    return cv2.dilate(cv2.inRange(spread, np.zeros(3), np.zeros(3)), kernel(width, height)) > 0


def _flat_mask(mask: Pixels) -> Pixels:
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, kernel(THICK + 1, THICK + 1))


def _offset(before: Screen, after: Screen) -> Offset:
    """How far the page as a whole scrolled. Tags move with it."""
    both = Box(0, 0, min(before.box.x1, after.box.x1), min(before.box.y1, after.box.y1))
    if min(both.width, both.height) < 2:
        return Offset(0, 0)
    (dx, dy), _ = cv2.phaseCorrelate(
        *(cut(screen.grey, both).astype(np.float32) for screen in (before, after))
    )
    return Offset(round(dx), round(dy))


def _erased(screen: Screen, tags: Pixels, lines: Pixels, their_lines: Pixels) -> Screen:
    rgb, hidden = screen.rgb.copy(), cv2.dilate(tags, kernel(3, 3))
    # Under a tag there is nothing to go by but the background.
    for box in boxes_of(hidden):
        x0, y0, x1, y1 = common(grown(box, 2 * THICK), screen.box)
        patch, own = rgb[y0:y1, x0:x1], hidden[y0:y1, x0:x1] > 0
        around = patch[~own & (lines[y0:y1, x0:x1] == 0)]
        if len(around):
            shades, counts = np.unique(around, axis=0, return_counts=True)
            patch[own] = shades[counts.argmax()]
    # Strokes carry on under a thin outline.
    mended = cv2.inpaint(rgb, cv2.subtract(lines, hidden), 1, cv2.INPAINT_NS)
    return Screen(mended, screen.scale, painted=cv2.dilate(hidden | lines | their_lines, kernel(5, 5)))
