"""Remembers what was worked out about a patch of pixels. Most lines of a screen were on an earlier one."""

import hashlib
from collections.abc import Callable, Hashable
from functools import wraps
from threading import Lock
from typing import Concatenate, ParamSpec, TypeVar

from cachetools import LRUCache, cached

from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import Offset, common, grown, shifted
from pipeline.screens.pixels.screen import Screen, cut

Rest = ParamSpec("Rest")
Result = TypeVar("Result")
OfPatch = Callable[Concatenate[Screen, Box, Rest], Result]

# The lines of about a hundred unlike screens, in a few megabytes.
REMEMBERED = 8192


def by_pixels(margin: int) -> Callable[[OfPatch[Rest, Result]], OfPatch[Rest, Result]]:
    """For a function that looks no further than `margin` beyond its box, wherever that box lies."""

    def key(screen: Screen, box: Box, *rest: Hashable) -> Hashable:
        area = common(grown(box, margin), screen.box)
        digest = hashlib.sha256(screen.crop(area).tobytes())
        if screen.painted is not None:
            digest.update(cut(screen.painted, area).tobytes())
        if screen.dense:
            digest.update(screen.dense.crop(Box(*(int(screen.scale) * edge for edge in area))).tobytes())
        return digest.digest(), box.width, box.height, shifted(area, Offset(-box.x0, -box.y0)), rest

    def remembering(function: OfPatch[Rest, Result]) -> OfPatch[Rest, Result]:
        return wraps(function)(cached(LRUCache(REMEMBERED), key, Lock())(function))

    return remembering
