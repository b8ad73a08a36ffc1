"""Plain folders of screenshots."""

from collections.abc import Iterator
from functools import partial

from pipeline.importers.model import Folder, Result
from pipeline.importers.reading import screen_of

TITLE = "screenshots"


def find(folders: list[Folder], forced: bool) -> Iterator[Result]:
    for folder in folders:
        if files := folder.take_images():
            yield Result(folder.path, partial(map, screen_of, files))
