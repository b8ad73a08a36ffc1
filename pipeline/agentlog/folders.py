"""Walks a local folder. fsspec's walk skips linked and unreadable folders in silence."""

import os
from collections import deque
from collections.abc import Generator, Iterator

Found = tuple[str, os.DirEntry[str]]


def walk(root: str) -> Iterator[Found]:
    """Every file with its relative path, and whatever `is_out_of_reach`. Raises `OSError` only for `root`.

    Links are followed last, and a folder that holds a link to a folder is entered only once. So folders that
    link to each other each keep their own name, while a second name for a plain folder is listed too.
    """
    links: deque[Found] = deque()
    entered: set[str] = set()

    def enter(folder: str, prefix: str) -> Generator[Found, None, bool]:
        """Returns whether there is a link to a folder in it, at any depth."""
        real, linking = os.path.realpath(folder), False
        if real in entered:
            return True
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            if entry.is_symlink() and os.path.isdir(entry.path):
                links.append((prefix + entry.name, entry))
                linking = True
            elif entry.is_dir(follow_symlinks=False):
                linking |= yield from try_to_enter(prefix + entry.name, entry)
            else:
                yield prefix + entry.name, entry
        if linking:
            entered.add(real)
        return linking

    def try_to_enter(path: str, entry: os.DirEntry[str]) -> Generator[Found, None, bool]:
        try:
            return (yield from enter(entry.path, f"{path}/"))
        except OSError:
            # Every volume has one, which only its administrator may read.
            if entry.name != "lost+found":
                yield path, entry
            return False

    yield from enter(root, "")
    while links:
        yield from try_to_enter(*links.popleft())


def is_out_of_reach(entry: os.DirEntry[str]) -> bool:
    """Whether what `walk` gave is a folder that cannot be listed, or a link that leads nowhere."""
    if entry.is_symlink():
        return os.path.isdir(entry.path) or not os.path.exists(entry.path)
    return entry.is_dir()


def why_out_of_reach(path: str) -> OSError:
    """The error to give for a path that is not a regular file."""
    try:
        os.listdir(path) if os.path.isdir(path) else os.stat(path)
    except OSError as error:
        if os.path.isdir(path):
            return OSError(f"it is a folder that cannot be listed ({error.strerror})")
        if os.path.islink(path):
            target = os.readlink(path)
            return OSError(f"it is a link to {target!r} ({error.strerror}). Mount that, or remove the link")
        return error
    return OSError("it is not a regular file")
