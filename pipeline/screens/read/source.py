"""What stands between reading a screen and explaining its changes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from pipeline.screens.model import Box, ElementType
from pipeline.screens.pixels.frames import Frame
from pipeline.screens.pixels.screen import Pixels

FIELDS = ("input", "select")


@dataclass(frozen=True, eq=False)
class Text:
    """A line on a screen. For a field, the words are its value."""

    words: str
    box: Box
    type: ElementType
    frame: Frame | None
    confidence: float
    exact: bool = False
    """The page itself gave the words, so no misreading has to be allowed for."""
    legible: bool = True
    """If not, it is in a script that no loaded model reads. Its words may be compared, and never shown."""

    @property
    def extent(self) -> Box:
        return self.frame.box if self.frame else self.box


class ElementSource(Protocol):
    """Says what the pieces of one screen read. Boxes are in that screen's pixels, not in its file's."""

    def texts(self, pieces: Iterable[Box]) -> list[Text]:
        """The lines in these pieces, from the top down. An icon or a picture yields none."""

    def label(self, field: Text) -> str:
        """What a field is called, or nothing."""

    def second_reading(self, text: Text) -> str:
        """The same line, read another way. A misreading seldom survives that, and the truth does."""


class Reading(NamedTuple):
    text: str
    confidence: float
    unread: float = 0.0
    """The share of the line that holds ink and gave no letter."""


class Recogniser(Protocol):
    """Turns pixels into letters, for a source that has only pixels to go by."""

    def read(self, line: Pixels) -> Reading:
        """The text of an RGB image that holds one line, with a margin."""

    def find_lines(self, area: Pixels) -> list[Box]:
        """The lines of text in an image that may hold anything."""
