"""Takes off a screenshot what is no part of the page: the mouse pointer, and an agent's numbered boxes."""

from typing import NamedTuple

from pipeline.screens.model import Box
from pipeline.screens.noise.hidden import Patch, borrowed, erased
from pipeline.screens.noise.marks import without_marks
from pipeline.screens.noise.pointer import find_pointers
from pipeline.screens.pixels.screen import Screen


class Bare(NamedTuple):
    """One screen without its overlays. `screen.painted` is where its pixels are guesses."""

    screen: Screen
    original: Screen
    pointers: list[Patch]
    marks: bool

    @property
    def pointed(self) -> list[Box]:
        return [patch.box for patch in self.pointers]


def bare(screen: Screen, *, live: bool, marks: bool) -> Bare:
    """`marks` says that the agent draws boxes. Live mode looks for them, and for the pointer, unasked."""
    pointers = find_pointers(screen) if live else []
    return Bare(erased(screen, pointers), screen, pointers, marks)


def mended(before: Bare, after: Bare) -> tuple[Screen, Screen]:
    """Each screen with what the other shows where it was hidden itself, so that a hidden line is whole."""
    old = borrowed(Screen(before.screen.rgb, before.screen.scale), before.pointers, after.screen)
    new = borrowed(Screen(after.screen.rgb, after.screen.scale), after.pointers, old)
    return without_marks(old, new) if before.marks else (old, new)
