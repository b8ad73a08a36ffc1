"""Finds the mouse pointer on one screen.

A pointer is a black or a white body that a rim of the other colour parts from the page. So its body is a
small shape of its own, and the outline of that shape says whether it is an arrow, a hand or an I-beam.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.noise.hidden import Patch
from pipeline.screens.noise.pointer_shapes import arrow, beam, hand
from pipeline.screens.pixels.geometry import common, grown, touches
from pipeline.screens.pixels.screen import Pixels, Screen, boxes_of, cut, kernel, outlines_of

# How far from pure black or white a body's core is. A dimmed page is further.
CORE = 56
# Its smoothed edge and its shading reach one of these levels, and the rim stays beyond that level.
EDGES = (110, 64, 150)
# From a small pointer on a scaled-down screenshot to a large one on a dense display.
HEIGHTS = range(11, 100)
# A pointer is drawn in greys. This allows for JPEG's tint.
MAX_CHROMA = 40
# The stem of an I-beam stands out this much from what is beside it, and is narrower than this.
STEM_CONTRAST, STEM_WIDTH = 64, 5
# It is at least this tall, and the letters of body text are not.
STEM_HEIGHT = 13
# The rim and the shadow reach about this share of the body's height beyond it.
RIM = 0.1
# A page may picture a pointer beside the real one. More than this many are a row of icons.
MOST = 2
# Most bodies are bold or large letters, and the same ones come again and again.
REMEMBERED = 2048


def find_pointers(screen: Screen) -> list[Patch]:
    """What the pointer hides: nearly always one patch or none."""
    dark, light = screen.grey, cv2.bitwise_not(screen.grey)
    for find in (_solid, _beams):
        found: list[Patch] = []
        for patch in (patch for grey in (dark, light) for patch in find(screen, grey)):
            if not any(touches(patch.box, other.box) for other in found):
                found.append(patch)
        if 0 < len(found) <= MOST:
            return found
    return []


def _solid(screen: Screen, grey: Pixels) -> Iterator[Patch]:
    """Arrows and hands that are dark in `grey`. Ordinary letters are too thin to have a core."""
    cores = cv2.erode(cv2.threshold(grey, CORE, 1, cv2.THRESH_BINARY_INV)[1], kernel(3, 3))
    # Cores lie at least three pixels apart, so every other pixel will do.
    for contour in outlines_of(np.ascontiguousarray(cores[::2, ::2])):
        x, y, width, height = cv2.boundingRect(contour)
        if width == height == 1 or max(width, height) >= HEIGHTS.stop / 2:
            continue
        core, seed = Box(2 * x, 2 * y, 2 * (x + width), 2 * (y + height)), (2 * contour[0, 0]).tolist()
        area = common(grown(core, max(core.width, core.height) + HEIGHTS.start), screen.box)
        channels = screen.rgb[seed[1], seed[0]].tolist()
        if max(channels) - min(channels) > MAX_CHROMA:
            continue
        near = cut(grey, area).tobytes(), area.width, (seed[0] - area.x0, seed[1] - area.y0)
        if (outline := _outline_at(*near)) is not None:
            yield _patch(screen, outline + np.array([area.x0, area.y0]))


@lru_cache(REMEMBERED)
def _outline_at(grey: bytes, width: int, seed: tuple[int, int]) -> Pixels | None:
    for box, body in _bodies(np.frombuffer(grey, np.uint8).reshape(-1, width), seed):
        sized = box.height in HEIGHTS and box.width <= box.height + 1
        if sized and (outline := _outline(body.tobytes(), box.width)) is not None:
            return np.add(outline, (box.x0, box.y0))
    return None


@lru_cache(REMEMBERED)
def _outline(mask: bytes, width: int) -> Pixels | None:
    body = np.frombuffer(mask, bool).reshape(-1, width)
    outline = arrow(body)
    return hand(body) if outline is None else outline


def _bodies(grey: Pixels, seed: tuple[int, int]) -> Iterator[tuple[Box, Pixels]]:
    """The shape around a seed, cut from the page in several ways. A weak rim lets it run into letters."""
    for level, trimmed in (*((level, False) for level in EDGES), (EDGES[0], True)):
        mask: Pixels = cv2.threshold(grey, level - 1, 1, cv2.THRESH_BINARY_INV)[1]
        if trimmed:
            mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.tri(3, dtype=np.uint8))
        x, y, width, height = cv2.floodFill(mask, None, seed, 2)[3]
        if level == min(EDGES) and (width == grey.shape[1] or height == grey.shape[0]):
            # Even its darkest part is open to the page.
            return
        yield Box(x, y, x + width, y + height), mask[y : y + height, x : x + width] == 2


def _beams(screen: Screen, grey: Pixels) -> Iterator[Patch]:
    ridges = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, kernel(STEM_WIDTH, 1))
    stems = cv2.erode(cv2.threshold(ridges, STEM_CONTRAST, 1, cv2.THRESH_BINARY)[1], kernel(1, STEM_HEIGHT))
    for core in boxes_of(stems):
        stem = grown(core, 0, STEM_HEIGHT // 2)
        if stem.height in HEIGHTS and (box := beam(grey, stem)):
            x0, y0, x1, y1 = box
            yield _patch(screen, np.array([(x0, y0), (x1 - 1, y0), (x1 - 1, y1 - 1), (x0, y1 - 1)]))


def _patch(screen: Screen, outline: Pixels) -> Patch:
    """A body with its rim, and with the shadow that falls down and to the right."""
    x, y, width, height = cv2.boundingRect(outline.astype(np.int32))
    rim = max(2, math.ceil(RIM * height))
    box = common(Box(x - rim, y - rim, x + width + 2 * rim, y + height + 2 * rim), screen.box)
    mask = np.zeros((box.height, box.width), np.uint8)
    cv2.fillConvexPoly(mask, cv2.convexHull((outline - box[:2]).astype(np.int32)), 1)
    return Patch(box, cv2.dilate(mask, kernel(3 * rim + 1, 3 * rim + 1), anchor=(2 * rim, 2 * rim)))
