"""One screen on its own. It is cut up and read only as far as it is asked to be."""

from collections.abc import Iterable
from functools import cached_property

from pipeline.screens.model import Box, Element
from pipeline.screens.pixels.pieces import Layout, layout_of
from pipeline.screens.pixels.screen import Screen
from pipeline.screens.read.reader import Reader
from pipeline.screens.read.source import Recogniser


class Page:
    def __init__(self, screen: Screen, recogniser: Recogniser) -> None:
        self.screen, self._recogniser = screen, recogniser

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.screen)

    @property
    def pieces(self) -> list[Box]:
        """Its lines, icons and pictures."""
        return self.layout.pieces

    @cached_property
    def source(self) -> Reader:
        return Reader(self.layout, self._recogniser)

    def read(self, pieces: Iterable[Box]) -> list[Element]:
        return [self.source.element(text) for text in self.source.texts(pieces)]

    def errors(self) -> list[Element]:
        """Its error messages, wherever they are."""
        return [element for element in self.read(self.pieces) if element.type == "error"]
