"""What the pointers of every system have in common, as proportions: none is known by its pixels."""

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import grown
from pipeline.screens.pixels.screen import Pixels, cut

# An arrow's head widens by about a pixel a row, for at least this many rows.
SLOPES, MIN_HEAD = (0.6, 1.3), 6
# Where an arrow's barbs and tail may reach, in heights of its head. A thin tail is often cut off the body.
ARROW = np.array([(0, -0.1), (0, 1.5), (0.55, 1.85), (0.9, 1.7), (1.1, 1.05)])
# A triangle that means "play" or "open" differs from its mirror image by less than this share of itself.
LOPSIDED = 0.3
# Under its head, an arrow fills no more than this share of its hull.
NOTCHED = 0.78
# A raised finger: its least share of the hand's height, its most of the width, and where it stands in that.
FINGER_LENGTH, FINGER_WIDTH, FINGER_PLACE = 0.2, 0.28, (0.15, 0.47)
# A palm fills at least this share of its bounds, and no letter does.
PALM = 0.62
# An I-beam is at least this many times as tall as its stem is wide, and its serifs span this share of it.
SLENDER, SERIFS = 6, (0.22, 0.65)
# Small letters are at least this tall, as a share of a capital.
SMALL_LETTERS = 0.64


def arrow(body: Pixels) -> Pixels | None:
    """The corners of all that a body may cover, if it has an upright left edge and a tip of about 45°."""
    left, right = _edges(body)
    head = int(right[: round(0.85 * len(body))].argmax()) + 1
    if head < MIN_HEAD or len(body) < 1.15 * head:
        return None
    slope, slack = (right[head - 1] - right[0]) / (head - 1), 1 + head / 12
    if (
        SLOPES[0] <= slope <= SLOPES[1]
        and right[0] - left[0] <= 1 + slack
        and left[: round(1.15 * head)].max() <= slack
        and np.abs(right[:head] - right[0] - slope * np.arange(head)).max() <= slack + 0.5
        and body[:head].sum() >= 0.92 * (right - left)[:head].sum()
        and (body ^ body[::-1]).sum() > LOPSIDED * body.sum()
        and right[head : head + 2 + head // 4].min() <= 0.85 * right[head - 1]
        and _is_notched(body, head)
    ):
        return np.vstack([np.rint(ARROW * (right[head - 1], head)), _corners(body)])
    return None


def hand(body: Pixels) -> Pixels | None:
    """The corners of a body, if it is one straight finger, left of the middle, above a palm."""
    height, width = body.shape
    left, right = _edges(body)
    finger = int((right - left > FINGER_WIDTH * width + 0.5).argmax())
    if not (height <= 1.7 * width and FINGER_LENGTH * height <= finger <= height / 2):
        return None
    middle, palm = (left + right)[:finger] / 2, body[finger:]
    spans = (right - left)[finger:]
    if (
        np.ptp(middle) <= 1 + width / 24
        and FINGER_PLACE[0] <= middle.mean() / width <= FINGER_PLACE[1]
        and palm.mean() >= PALM
        # The knuckles fall away from the finger, the thumb stands out lower down, and it ends in a wrist.
        and right[finger] < width
        and left[finger:].argmin() > 0
        and spans[-1 - height // 12] >= 0.3 * width
    ):
        return _corners(body)
    return None


def beam(grey: Pixels, stem: Box) -> Box | None:
    """The bounds of a dark I-beam with this stem. Letters may cross its middle."""
    if stem.height < SLENDER * stem.width:
        return None
    reach, ends = stem.height, 2 + stem.height // 8
    patch = cut(grey, grown(stem, reach, ends + 1))
    own = slice(reach, reach + stem.width)
    beside = patch[ends:-ends, reach - 2 : own.stop + 2].max(axis=1)
    # Nearer to the stem than its shadow is.
    ink = patch < 0.75 * np.median(patch[ends:-ends, own].min(axis=1)) + 0.25 * np.median(beside)
    top, foot = _serif(ink[: 2 * ends], own, reach), _serif(ink[::-1][: 2 * ends], own, reach)
    if not top or not foot or abs(top[1] - foot[1]) > 1:
        return None
    # A capital I stands on one line with the letters beside it.
    last, arm = len(ink) - 1 - foot[0], max(top[1], foot[1])
    others = np.delete(ink, np.s_[reach - arm - 1 : own.stop + arm + 1], axis=1).sum(axis=1)
    level = others[last - 1 : last + 1].max() > 2 * others[last + 1 :].min() + 1
    if level and others[last - round(SMALL_LETTERS * (last - top[0]))] > others.min():
        return None
    return Box(stem.x0 - arm, stem.y0 - ends - 1 + top[0], stem.x1 + arm, stem.y1 + ends + 1 - foot[0])


def _is_notched(body: Pixels, head: int) -> bool:
    """Whether it is hollow under the head, as a sail or a slice of a pie is not."""
    hull = cv2.fillConvexPoly(np.zeros(body.shape, np.uint8), _corners(body), 1)
    return bool(body[head:].sum() <= NOTCHED * hull[head:].sum())


def _serif(ink: Pixels, stem: slice, height: int) -> tuple[int, int] | None:
    """The first row with a short bar on both sides of the stem, and how far that reaches."""
    for row in range(1, len(ink)):
        # Some serifs curl, and meet the stem a row further in.
        left, right = (int(side.argmin()) for side in (ink[row, : stem.start][::-1], ink[row, stem.stop :]))
        span = left + right + stem.stop - stem.start
        if min(left, right) > 1 and abs(left - right) <= 1 and SERIFS[0] <= span / height <= SERIFS[1]:
            return None if ink[max(row - 2, 0) : row, stem].any(axis=1).all() else (row, max(left, right))
    return None


def _edges(body: Pixels) -> tuple[Pixels, Pixels]:
    return body.argmax(axis=1), body.shape[1] - body[:, ::-1].argmax(axis=1)


def _corners(body: Pixels) -> Pixels:
    return cv2.convexHull(cv2.findNonZero(body.astype(np.uint8))).reshape(-1, 2)
