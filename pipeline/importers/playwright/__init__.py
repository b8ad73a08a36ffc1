"""Playwright's `trace.zip`, from the library or from the test runner."""

import re
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pipeline.agentlog.files import open_file
from pipeline.importers.model import Folder, LeftOut, Result
from pipeline.importers.playwright.steps import read

TITLE = "Playwright"

_USUAL_NAME = "trace.zip"
_RETRY = re.compile(r"(.+?)(?:-retry(\d+))?", re.DOTALL)


def find(folders: list[Folder], forced: bool) -> Iterator[Result | LeftOut]:
    zips = [(folder, file, _is_trace(file)) for folder in folders for file in folder.take(r".*\.zip")]
    # A zip that cannot be opened is a damaged trace if its name or its company says so.
    sure = forced or any(known for _, _, known in zips)
    attempts: dict[str, list[tuple[int, Path]]] = {}
    for folder, file, known in zips:
        if known or forced or file.name == _USUAL_NAME or (known is None and (sure or "trace" in file.name)):
            retry = _RETRY.fullmatch(folder.path_of(file, _USUAL_NAME))
            assert retry
            attempts.setdefault(retry[1], []).append((int(retry[2] or 0), file))
            if file.name == _USUAL_NAME:
                yield LeftOut(f"images beside a {_USUAL_NAME}", len(folder.take_images()))
        else:
            yield LeftOut("zip files that hold no trace")
    for path, tries in attempts.items():
        last = max(number for number, _ in tries)
        for number, file in tries:
            yield (
                Result(path, partial(read, file)) if number == last else LeftOut("attempts that were retried")
            )


def _is_trace(file: Path) -> bool | None:
    try:
        with open_file(str(file)) as opened, zipfile.ZipFile(opened) as archive:
            return any(name.endswith(".trace") for name in archive.namelist())
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return None
