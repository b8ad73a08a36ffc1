"""Takes off a screenshot what is no part of the page: the mouse pointer, and an agent's numbered boxes."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.noise.hidden import Patch, borrowed, erased
from pipeline.screens.noise.marks import find_marks, painted_out, patches_of
from pipeline.screens.noise.pointer import find_pointers
from pipeline.screens.pixels.geometry import Offset, common
from pipeline.screens.pixels.screen import Screen, cut


class Bare(NamedTuple):
    """One screen without its overlays. `screen.painted` is where its pixels are guesses."""

    screen: Screen
    original: Screen
    pointers: list[Patch]
    tags: list[Patch]
    live: bool

    @property
    def pointed(self) -> list[Box]:
        return [patch.box for patch in self.pointers]


def bare(screen: Screen, *, live: bool, marks: bool) -> Bare:
    """`marks` says that the agent draws boxes. Live mode looks for them, and for the pointer, unasked."""
    found = find_marks(screen, expected=marks) if live or marks else None
    unmarked = painted_out(screen, found) if found else screen
    pointers = find_pointers(screen) if live else []
    return Bare(
        erased(unmarked, pointers), screen, pointers, patches_of(screen, found) if found else [], live
    )


def mended(before: Bare, after: Bare) -> tuple[Screen, Screen]:
    """Each screen with what the other shows where it was hidden itself, so that a hidden line is whole."""
    if bool(before.tags) != bool(after.tags):
        # The agent is now known to draw marks, so one or two will do.
        before, after = (
            it if it.tags else bare(it.original, live=it.live, marks=True) for it in (before, after)
        )
    # What a pointer hid is known again once it is borrowed. Marks crowd too much to be as sure.
    old, new = (
        replace(it.screen, painted=None) if it.pointers and not it.tags else it.screen
        for it in (before, after)
    )
    if before.tags or after.tags:
        scroll = _scroll(old, new)
        old = borrowed(old, before.tags, new, scroll)
        new = borrowed(new, after.tags, old, -scroll)
    old = borrowed(old, before.pointers, new)
    return old, borrowed(new, after.pointers, old)


def _scroll(before: Screen, after: Screen) -> Offset:
    """How far the page as a whole moved, to within a few pixels."""
    both = common(before.box, after.box)
    if min(both.width, both.height) < 4:
        return Offset(0, 0)
    (dx, dy), _ = cv2.phaseCorrelate(
        *(cv2.pyrDown(cut(it.grey, both)).astype(np.float32) for it in (before, after))
    )
    return Offset(round(2 * dx), round(2 * dy))
