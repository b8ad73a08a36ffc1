"""Which runs of a trace stay, and the removal of what none of them needs."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec

from pipeline.baseline.promotion.ledger import BLOB_LIST, BLOBS, READERS, RUNS, Ledger, Version
from pipeline.locks import try_lock
from pipeline.storage import Location


def worth_keeping(history: Sequence[Version], keep: int) -> list[Version]:
    """The newest, then its era's anchor, then its other runs, then older eras that still show what varies."""
    eras: dict[int, list[Version]] = defaultdict(list)
    for version in reversed(history):
        eras[version.era].append(version)
    current, *older = eras.values()
    ranked = [current[0], current[-1], *current]
    # One run alone shows no variation, so an older era is worth its place only with two.
    for runs in older:
        if len(runs) > 1 and len(set(ranked)) + 2 <= keep:
            ranked += runs
    chosen = list(dict.fromkeys([*ranked, *reversed(history)]))[:keep]
    return [version for version in history if version in chosen]


def sweep(folder: Location, ledger: Ledger) -> bool:
    """Also removes what a killed promotion left. False, with nothing removed, while a run is reading."""
    for reader in (folder / READERS).children():
        with try_lock(reader) as gone:  # Releasing it removes what a killed run left.
            if not gone:
                return False
    paths: dict[Location, set[str]] = defaultdict(set)
    for version in (*ledger.kept, *(ledger.dropped or ())):
        paths[folder / RUNS / ledger.promotions[version.promotion].name].add(version.path)
    blobs: set[str] = set()
    for run, wanted in paths.items():
        named = msgspec.json.decode((run / BLOB_LIST).read(), type=dict[str, list[str]])
        blobs.update(digest for path in wanted for digest in named[path])
    for run in (folder / RUNS).children():
        if run not in paths:
            run.remove()
            continue
        for path in set(files_in(run)) - paths[run] - {BLOB_LIST}:
            (run / path).remove()
    for path in files_in(folder / BLOBS):
        if path.replace("/", "") not in blobs:
            (folder / BLOBS / path).remove()
    for shelf in (folder / BLOBS).children() if folder.is_local else ():
        with suppress(OSError):
            os.rmdir(shelf.url)
    return True


def files_in(folder: Location) -> Iterator[str]:
    """By their relative paths."""
    start = len(folder.url.removeprefix("s3://")) + 1
    return (name[start:] for name in folder.fs.find(folder.url) if len(name) > start)
