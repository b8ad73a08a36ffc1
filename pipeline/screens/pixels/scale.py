"""Brings two screenshots to one scale."""

import cv2

from pipeline.screens.pixels.pieces import layout_of
from pipeline.screens.pixels.screen import Screen

# Below this, a difference in size is a window border or a scrollbar, and not another pixel density.
MIN_RESCALE = 1.08
# Width and height must grow alike, to within this share, for one screen to be a scaled copy of the other.
RESCALE_SLACK = 0.03
# The pixel densities that displays have. A full-page screenshot shows its density in its width alone.
DENSITIES = (2, 3)
# Thumbnails of this size that correlate this well show one layout, so there is no need to measure the text.
THUMBNAIL, COPY = (320, 180), 0.95
# If this share of the lines have the very same size in both, the window is larger and the page is not.
SAME_SIZE = 0.4


def at_one_scale(before: Screen, after: Screen) -> tuple[Screen, Screen]:
    """Shrinks the denser screenshot, if one is a scaled copy of the other."""
    small, large = sorted((before, after), key=lambda screen: screen.box.width)
    across, down = large.box.width / small.box.width, large.box.height / small.box.height
    alike = across >= MIN_RESCALE and abs(down / across - 1) <= RESCALE_SLACK
    denser = round(across) in DENSITIES and abs(across / round(across) - 1) <= RESCALE_SLACK / 3
    if not (alike or denser):
        return before, after
    scale = round(across) if denser else across
    size = max(1, round(large.box.width / scale)), max(1, round(large.box.height / scale))
    shrunk = Screen(cv2.resize(large.rgb, size, interpolation=cv2.INTER_AREA), scale)
    if not _is_copy(small, shrunk) and _same_text_size(small, large):
        return before, after
    return (shrunk, after) if large is before else (before, shrunk)


def _is_copy(a: Screen, b: Screen) -> bool:
    first, second = (cv2.resize(screen.grey, THUMBNAIL, interpolation=cv2.INTER_AREA) for screen in (a, b))
    # Edges, because a dark header on a white page would correlate at any zoom.
    edges = [cv2.Laplacian(it, cv2.CV_32F) for it in (first, second)]
    return bool(cv2.matchTemplate(edges[0], edges[1], cv2.TM_CCOEFF_NORMED)[0, 0] > COPY)


def _same_text_size(small: Screen, large: Screen) -> bool:
    ours, theirs = (
        {
            (piece.width, piece.height)
            for piece in layout_of(screen, 0, small.box.height).pieces
            if piece.wordlike
        }
        for screen in (small, large)
    )
    return len(ours & theirs) >= max(2, SAME_SIZE * len(ours))
