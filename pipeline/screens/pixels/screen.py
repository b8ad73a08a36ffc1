"""A screenshot's pixels, at the scale on which a pair is compared."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import common, grown

# OpenCV's stubs do not keep track of element types.
Pixels = NDArray[Any]

LUMA = (0.299, 0.587, 0.114)
# Following outlines takes quadratic time in a mask full of holes. With more pixels than this, and half as
# many edges, labelling is safer.
BUSY = 200_000


@dataclass(frozen=True, eq=False)
class Screen:
    rgb: Pixels
    scale: float = 1.0
    """Pixels of the file for each pixel here."""
    painted: Pixels | None = None
    """A mask of where a pointer or an agent's marks were painted out. Nothing there is known."""
    dense: "Screen | None" = None
    """The screen that this one is a smaller copy of. Letters are read from that."""

    @cached_property
    def grey(self) -> Pixels:
        return cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY)

    @cached_property
    def box(self) -> Box:
        return Box(0, 0, self.rgb.shape[1], self.rgb.shape[0])

    def crop(self, box: Box) -> Pixels:
        return cut(self.rgb, box)

    def background(self, box: Box) -> Pixels:
        """The colour around a box."""
        if box not in self._backgrounds:
            patch = self.crop(grown(box, 1))
            rim = np.concatenate([patch[0], patch[-1], patch[:, 0], patch[:, -1]])
            middle = len(rim) // 2
            self._backgrounds[box] = np.sort(rim, axis=0, kind="stable")[middle].astype(np.float32)
        return self._backgrounds[box]

    @cached_property
    def _backgrounds(self) -> dict[Box, Pixels]:
        return {}

    @cached_property
    def paper(self) -> Pixels:
        """The commonest colour."""
        colours = self.rgb[::16, ::16].reshape(-1, 3)
        bins = (colours >> 2) @ (4096, 64, 1)
        usual: Pixels = colours[bins == np.bincount(bins).argmax()].mean(axis=0)
        return usual

    def ink(self, box: Box) -> Pixels:
        """A mask of what stands out from the background of a box."""
        red, green, blue = self.background(box).tolist()
        ground, patch = red * LUMA[0] + green * LUMA[1] + blue * LUMA[2], cut(self.grey, box)
        darkest, lightest, _, _ = cv2.minMaxLoc(patch)
        step = 0.3 * max(ground - darkest, lightest - ground) + 1e-6
        ink: Pixels = (patch < math.ceil(ground - step)) | (patch > math.floor(ground + step))
        return ink

    def tight(self, box: Box) -> Box:
        """The part of a box that holds its ink."""
        x, y, width, height = cv2.boundingRect(self.ink(box).view(np.uint8))
        inner = Box(box.x0 + x, box.y0 + y, box.x0 + x + width + 1, box.y0 + y + height + 1)
        return common(inner, self.box) if width else box

    def unknown(self, box: Box) -> float:
        """The share of a box that was painted out."""
        return 0.0 if self.painted is None else float(cut(self.painted, box).mean())

    def from_file(self, box: Box) -> Box:
        return Box(*(round(edge / self.scale) for edge in box))

    def in_file(self, box: Box) -> Box:
        scaled = Box(*(round(edge * self.scale) for edge in common(box, self.box)))
        return common(scaled, self.dense.box) if self.dense else scaled

    def shrunk(self, times: int) -> "Screen":
        """A smaller copy, in which each pixel stands for a whole square of these."""
        small = Box(0, 0, math.ceil(self.box.width / times), math.ceil(self.box.height / times))
        painted = self.painted
        if painted is not None:
            painted = (_averaged(painted * np.uint8(255), small, times) > 0).view(np.uint8)
        return Screen(_averaged(self.rgb, small, times), times, painted, dense=self)

    def sharpest(self, piece: Box) -> "tuple[Screen, Box]":
        """The screen that shows a piece best, and its box there. What was mended here is only here."""
        times = int(self.scale)
        if not self.dense or not np.array_equal(self.crop(piece), _averaged(self.dense.rgb, piece, times)):
            return self, piece
        # A piece ends one pixel past its ink, at any scale.
        x0, y0, x1, y1 = (times * edge for edge in piece)
        return self.dense, Box(x0, y0, x1 - times + 1, y1 - times + 1)


def _averaged(dense: Pixels, box: Box, times: int) -> Pixels:
    area = cut(dense, Box(*(times * edge for edge in box)))
    return cv2.resize(area, (box.width, box.height), interpolation=cv2.INTER_AREA)


def cut(pixels: Pixels, box: Box) -> Pixels:
    """The pixels of a box. Beyond the image, its outermost pixels repeat."""
    height, width = pixels.shape[:2]
    if box.x0 >= 0 and box.y0 >= 0 and box.x1 <= width and box.y1 <= height:
        return pixels[box.y0 : box.y1, box.x0 : box.x1]
    if box.x1 > 0 and box.x0 < width and box.y1 > 0 and box.y0 < height and box.area:
        inside = pixels[max(box.y0, 0) : box.y1, max(box.x0, 0) : box.x1]
        beyond = (max(edge, 0) for edge in (-box.y0, box.y1 - height, -box.x0, box.x1 - width))
        top, bottom, left, right = beyond
        return cv2.copyMakeBorder(inside, top, bottom, left, right, cv2.BORDER_REPLICATE)
    rows = np.arange(box.y0, box.y1).clip(0, height - 1)
    columns = np.arange(box.x0, box.x1).clip(0, width - 1)
    padded: Pixels = pixels[rows[:, None], columns]
    return padded


def strongest(channels: Pixels) -> Pixels:
    """The largest of each pixel's three channels."""
    red, green, blue = cv2.split(channels)
    return cv2.max(cv2.max(red, green), blue)


def median_colour(pixels: Pixels, mask: Pixels | None = None) -> Pixels:
    """Each channel's median. Counting the levels is several times as fast as sorting them."""
    counts = np.array([cv2.calcHist([pixels], [at], mask, [256], [0, 256]).ravel() for at in range(3)], int)
    below, total = counts.cumsum(axis=1), counts[0].sum()
    middle: Pixels = ((below <= (total - 1) // 2).sum(axis=1) + (below <= total // 2).sum(axis=1)) / 2
    return middle


def outlines_of(mask: Pixels) -> list[Pixels]:
    """The outer contour of each connected part of a mask. On sparse masks this beats labelling threefold."""
    contours, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    return [contours[index] for index in np.flatnonzero(family[0, :, 3] < 0)[::-1]] if contours else []


def boxes_of(mask: Pixels) -> list[Box]:
    """The bounds of each connected part of a mask."""
    if cv2.countNonZero(mask) > BUSY and np.count_nonzero(mask[:, 1:] != mask[:, :-1]) > BUSY // 2:
        bounds = labelled(mask)[1].tolist()
    else:
        bounds = map(cv2.boundingRect, outlines_of(mask))
    return [Box(x, y, x + width, y + height) for x, y, width, height in bounds]


def labelled(mask: Pixels) -> tuple[Pixels, Pixels]:
    """Numbers the connected parts from 1, and gives the x, y, width and height of each."""
    # OpenCV's default algorithm takes three times as long over the bounds.
    _, labels, stats, _ = cv2.connectedComponentsWithStatsWithAlgorithm(mask, 8, cv2.CV_32S, cv2.CCL_BBDT)
    return labels, stats[1:, :4]


def kernel(width: int, height: int) -> Pixels:
    return np.ones((height, width), np.uint8)
