"""What a promoted folder holds. Only what `baseline.json` lists exists, so replacing it is the commit.

baseline.json
runs/<promotion>/<path>.agentlog   the traces that one promotion added
runs/<promotion>/blobs.json        the blobs that each of them names
blobs/                             one store for all
.readers/  .promote.lock           who is using the folder
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime

import msgspec
from msgspec import Struct

from pipeline.errors import InputError
from pipeline.locks import wait_for_lock
from pipeline.storage import Location

LEDGER, RUNS, BLOBS, BLOB_LIST, READERS = "baseline.json", "runs", "blobs", "blobs.json", ".readers"
FORMAT = "pipeline baseline 1"


class Version(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One run of one trace. `promotion` and `era` are places in the ledger's `promotions`."""

    key: str
    path: str
    promotion: int
    era: int
    """The promotion that last brought a change to this trace."""
    size: int
    digest: str
    judged_by: str | None = None
    """The digest of the trace that it was found equal to, if that lay outside this folder."""
    tolerated: tuple[str, ...] = ()
    """The rules and marks without which it might not have passed."""

    @property
    def is_anchor(self) -> bool:
        return self.promotion == self.era


class Promotion(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    date: datetime
    source: str
    undone: bool = False


class Ledger(Struct, frozen=True, kw_only=True):
    format: str = FORMAT
    pair_by: str = "path"
    promotions: tuple[Promotion, ...] = ()
    kept: tuple[Version, ...] = ()
    """Oldest first."""
    dropped: tuple[Version, ...] | None = None
    """What the last promotion pushed out, and going back restores. None if there is no step to go back."""

    def place(self, folder: Location, version: Version) -> Location:
        return folder / RUNS / self.promotions[version.promotion].name / version.path


def is_promoted(folder: Location) -> bool:
    """An archive may hold a `baseline.json` of its own. A damaged ledger must not make a plain archive."""
    file = folder / LEDGER
    if not file.exists():
        return any((run / BLOB_LIST).exists() for run in _runs(folder)[:1])
    return FORMAT.rpartition(" ")[0].encode() in file.fs.head(file.url, 100) or bool(_runs(folder))


def read_ledger(folder: Location) -> Ledger:
    try:
        ledger = msgspec.json.decode((folder / LEDGER).read(), type=Ledger)
    except (FileNotFoundError, msgspec.DecodeError) as error:
        raise InputError(
            f"{folder / LEDGER} is missing or damaged: {error}. Restore it, or start another folder from the "
            f"archives in {folder / RUNS} with `pipeline promote --from ARCHIVE --blobs {folder / BLOBS}`."
        ) from error
    if ledger.format != FORMAT:
        raise InputError(f"{folder} was written by a later release of pipeline. Upgrade.")
    return ledger


def write_ledger(folder: Location, ledger: Ledger) -> None:
    (folder / LEDGER).write(msgspec.json.format(msgspec.json.encode(ledger), indent=1) + b"\n", durable=True)


@contextmanager
def as_reader(folder: Location) -> Iterator[None]:
    """Keeps promotions from deleting files meanwhile. One who may not write has only the step back."""
    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(wait_for_lock(folder / READERS / f"{os.urandom(8).hex()}.lock"))
        yield


def _runs(folder: Location) -> list[Location]:
    try:
        return [run for run in (folder / RUNS).children() if run.name[:6].isdigit() and run.name[6:7] == "_"]
    except OSError:
        return []
