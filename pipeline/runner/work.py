"""OUT/.work: unfinished work, kept for a resume, and the locks that say what is in use.

<key>/cuts.json    where the shards end
<key>/shards/      a file of rows for each finished shard
<key>/notes/       the images that a retried shard is opening
<key>/run/         the run's Parquet, before it is renamed into OUT/runs
<key>.lock  id-<run id>.lock  output.lock
"""

import itertools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

import msgspec

from pipeline.locks import try_lock, wait_for_lock
from pipeline.storage import Location

WORK = ".work"
LOCK = ".lock"
RUN_ID = "id-"
OUTPUT = "output"


@dataclass(frozen=True)
class Work:
    folder: Location

    @property
    def cuts_file(self) -> Location:
        return self.folder / "cuts.json"

    @property
    def staging(self) -> Location:
        return self.folder / "run"

    def rows(self, shard: int, *, reusable: bool = True) -> Location:
        return self.folder / "shards" / f"{shard:06}.{'rows' if reusable else 'once'}"

    def note(self, shard: int) -> Location:
        return self.folder / "notes" / f"{shard:06}"

    def cuts(self, fresh: Callable[[], list[int]]) -> list[int]:
        """An interrupted run's cuts stand, so that it resumes with any number of workers."""
        if self.cuts_file.exists():
            return msgspec.json.decode(self.cuts_file.read(), type=list[int])
        cuts = fresh()
        self.folder.remove()  # Shards whose cuts are lost could be any traces.
        self.cuts_file.write(msgspec.json.encode(cuts), durable=True)
        return cuts

    def finished(self) -> dict[Location, int]:
        """The shard files that are there, with their sizes."""
        shards = self.folder / "shards"
        return {shards / name: stat.size for name, stat in shards.files().items()}


@contextmanager
def claim_work(out: Location, key: str) -> Iterator[Work]:
    """The folder for this work or, while the same command is running there, a second one."""
    names = (f"{key}-{attempt}" if attempt else key for attempt in itertools.count())
    for name in names:
        with try_lock(lock_file(out, name)) as held:
            if held:
                yield Work(out / WORK / name)
                return


def lock_file(out: Location, name: str) -> Location:
    return out / WORK / (name + LOCK)


def output_lock(out: Location) -> AbstractContextManager[None]:
    """For the files that are rewritten. Runs that end together take turns, so the dashboard shows both."""
    return wait_for_lock(lock_file(out, OUTPUT))
