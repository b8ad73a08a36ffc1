"""Finds the trace files of an archive, and opens files."""

import io
import os
import re
import stat
import unicodedata
from collections.abc import Iterator

from msgspec import Struct

from pipeline.errors import InputError
from pipeline.storage import Location

_EXTENSION = re.compile(r"\.agentlog(\.gz)?\Z", re.IGNORECASE)
# Lines are found about twice as fast as with the default 8 KiB.
_BUFFER_BYTES = 2**16


class TraceFile(Struct, frozen=True, gc=False):
    """`stamp` changes whenever the file does."""

    url: str
    size: int
    stamp: str
    run: str = ""
    """The baseline run that it is part of."""
    era: int = 0
    """Grows each time that a change to this trace is promoted. What differs across eras is no variation."""


def is_trace_name(name: str) -> bool:
    # macOS puts a `._name` of extended attributes beside each file that it archives.
    return bool(_EXTENSION.search(name)) and not name.startswith("._")


def printable(path: str) -> str:
    """A file name as valid Unicode, which a name written under another locale is not."""
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")


def path_key(relative_path: str) -> str:
    """macOS and Linux spell an accent differently, and both must pair."""
    return unicodedata.normalize("NFC", printable(_EXTENSION.sub("", relative_path)))


def find_traces(archive: Location) -> dict[str, TraceFile]:
    """Every trace at any depth, by its relative path, sorted."""
    try:
        found = dict(sorted(_list_folder(archive) if archive.is_local else _list_bucket(archive)))
    except FileNotFoundError as error:
        raise InputError(f"Finding traces: there is no folder {archive}. Check the path.") from error
    except NotADirectoryError as error:
        raise InputError(
            f"Finding traces: {archive} is a file. Name its folder, or use `pipeline diff`."
        ) from error
    except OSError as error:
        raise InputError(f"Finding traces in {archive}: {error}. Every folder must be readable.") from error
    if not found:
        raise InputError(
            f"Finding traces: there is no .agentlog or .agentlog.gz file in {archive}. Check the path, or "
            "turn folders of screenshots into traces with `pipeline pack`."
        )
    return found


def trace_file(location: Location) -> TraceFile:
    if not location.fs.isfile(location.url):
        raise InputError(f"Reading a trace: there is no file {location}. Check the path.")
    return TraceFile(location.url, location.fs.size(location.url), location.fs.ukey(location.url))


def open_file(url: str) -> io.BufferedReader:
    """Raises `OSError`."""
    location = Location(url)
    if not location.is_local:
        return io.BufferedReader(location.fs.open(url, "rb"), _BUFFER_BYTES)
    # Opening a pipe would wait for ever.
    if not stat.S_ISREG(os.stat(url).st_mode):
        raise OSError(f"not a regular file: {printable(url)}")
    return io.BufferedReader(io.FileIO(url), _BUFFER_BYTES)


def _list_bucket(archive: Location) -> Iterator[tuple[str, TraceFile]]:
    prefix = len(archive.url.removeprefix("s3://")) + 1
    for name, info in archive.fs.find(archive.url, detail=True).items():
        if len(name) > prefix and is_trace_name(name.rpartition("/")[2]):
            yield name[prefix:], TraceFile(f"s3://{name}", info["size"], info["ETag"])


def _list_folder(archive: Location) -> Iterator[tuple[str, TraceFile]]:
    for path, entry in walk(archive.url):
        if is_trace_name(entry.name):
            # A broken link is listed too, so that reading it gives a problem row.
            info = entry.stat(follow_symlinks=entry.is_file())
            yield path, TraceFile(entry.path, info.st_size, f"{info.st_mtime_ns}:{info.st_ctime_ns}")


def walk(
    folder: str, prefix: str = "", above: tuple[str, ...] = ()
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Every file, with its relative path. fsspec's walk skips linked and unreadable folders in silence."""
    real = os.path.realpath(folder)
    if real in above:
        return
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                yield from walk(entry.path, f"{prefix}{entry.name}/", (*above, real))
            else:
                yield prefix + entry.name, entry
