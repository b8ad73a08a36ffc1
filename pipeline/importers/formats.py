"""Finds the results in a source, and names their traces."""

import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pipeline.agentlog.files import NoTraces
from pipeline.agentlog.folders import is_out_of_reach, walk, why_out_of_reach
from pipeline.errors import InputError
from pipeline.importers import agentlab, browser_use, osworld, playwright, screenshots, webvoyager
from pipeline.importers.model import IMAGE_EXTENSIONS, Event, Folder, LeftOut, Result
from pipeline.importers.reading import damage

# Each takes its files out of the folders, so plain screenshots come last.
FORMATS = {
    "playwright": playwright,
    "webvoyager": webvoyager,
    "browser-use": browser_use,
    "osworld": osworld,
    "agentlab": agentlab,
    "screenshots": screenshots,
}

_DATE = r"20\d\d-?(?:0[1-9]|1[0-2])-?(?:[0-2]\d|3[01])"
_TIME = r"[T_@ -]?[0-2]\d[-_:.]?[0-5]\d(?:[-_:.]?[0-5]\d(?:[.,]\d+)?)?Z?"
# A date with or without its time, or seconds or milliseconds since 1970; and browser-use's random id.
_TIMESTAMP = re.compile(
    rf"(?<![A-Za-z0-9])(?:{_DATE}(?:{_TIME})?|1[5-9]\d{{8}}(?:\d{{3}})?)(?![A-Za-z0-9])[-_ .]?"
    r"|(?<=browser_use_agent)_[0-9a-f-]{36}"
)


class Found(NamedTuple):
    format: str
    read: Callable[[], Iterable[Event]]


def find_results(src: Path, forced: str | None, left_out: Counter[str]) -> dict[str, Found]:
    """By the name of the trace, sorted."""
    if forced is not None and forced not in FORMATS:
        raise InputError(f"Packing: there is no format {forced!r}. Use one of {', '.join(FORMATS)}.")
    folders, lost = _folders(src)
    own = (src.stem if src.is_file() else src.resolve().name) or "screenshots"
    results: list[tuple[str, str, Found]] = []
    for name in [forced] if forced else FORMATS:
        for result in FORMATS[name].find(folders, forced is not None):
            if isinstance(result, LeftOut):
                left_out[result.what] += result.many
            else:
                path = result.path or own
                trace = path if name == "screenshots" else _timeless(path) or name
                results.append((trace, result.path, Found(name, result.read)))
    left_out["images that belong to no result"] += sum(len(folder.take_images()) for folder in folders)
    if not results:
        what = "PNG, JPEG, WebP or GIF file, and no result of a tool that `pack` knows,"
        if forced:
            what = "screenshot" if forced == "screenshots" else f"result of {FORMATS[forced].TITLE}"
        raise InputError(f"Packing: there is no {what} in {src}. Check the path.")
    if [found.format for trace, _, found in results if trace == own].count("screenshots") > 1:
        raise InputError(f"Packing: {src} and its folder {own} would make the same trace. Rename one.")
    results += [(result.path, result.path, Found("screenshots", result.read)) for result in lost]
    named: dict[str, Found] = {}
    taken = {trace for trace, _, _ in results}
    # Runs that differ only in their time are numbered, oldest first.
    for trace, _, found in sorted(results, key=lambda result: result[:2]):
        name, copy = trace, 1
        while name in named or (copy > 1 and name in taken):
            copy += 1
            name = f"{trace} ({copy})"
        named[name] = found
    return dict(sorted(named.items()))


def advice(error: NoTraces) -> InputError:
    """The error, or one that names the tool whose results are there, and the command that packs them."""
    if error.archive is None or not error.archive.is_local:
        return error
    with suppress(InputError):
        src = error.archive.url
        formats = {found.format for found in find_results(Path(src), None, Counter()).values()}
        held = " and ".join(
            module.TITLE if name == "screenshots" else f"{module.TITLE} results"
            for name, module in FORMATS.items()
            if name in formats
        )
        out = shlex.quote(f"{src.removesuffix('.zip')}-traces")
        return InputError(
            f"Finding traces: there is no .agentlog file in {src}, which holds {held}. Make traces of "
            f"them, and name that folder instead: pipeline pack {shlex.quote(src)} --out {out}"
        )
    return error


def _timeless(path: str) -> str:
    parts = (
        cut.strip("-_ .") if (cut := _TIMESTAMP.sub("", part)) != part else part for part in path.split("/")
    )
    return "/".join(filter(None, parts))


def _folders(src: Path) -> tuple[list[Folder], list[Result]]:
    """Also, for each link or folder that is out of reach, a result that is nothing but damage."""
    if src.is_file():
        return [Folder("", {src.name: src})], []
    folders: dict[str, Folder] = {}
    lost = []
    try:
        for path, entry in walk(str(src)):
            if "/." in f"/{path}":
                continue
            if is_out_of_reach(entry) and not entry.name.lower().endswith((*IMAGE_EXTENSIONS, ".zip")):
                lost.append(Result(path, partial(iter, [damage(path, why_out_of_reach(entry.path))])))
            else:
                parent = path.rpartition("/")[0]
                folders.setdefault(parent, Folder(parent)).files[entry.name] = Path(entry.path)
    except OSError as error:
        raise InputError(
            f"Packing: cannot list {error.filename}: {error.strerror}. Check the path."
        ) from error
    return [folders[path] for path in sorted(folders)], lost
