"""Turns finished shards into a run's Parquet files, which readers see all at once or not at all."""

import os
import re
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

import msgspec

from pipeline.errors import PipelineError
from pipeline.locks import try_lock
from pipeline.runner.dispatch import for_each, with_retries
from pipeline.runner.executor import Beat, Executor
from pipeline.runner.shard import Finished, Rows
from pipeline.runner.work import RUN_ID, Work, lock_file
from pipeline.storage import Location

if TYPE_CHECKING:
    import pyarrow as pa

# The rows that a worker holds to write one file a table. Most runs fit one, which keeps queries fast.
PART_BYTES = 16 << 20
# An id names a folder, a URL and an object key, so it keeps to what is plain in all three.
VALID_RUN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:+-]{0,99}")


@dataclass(frozen=True)
class Part:
    number: int
    shards: Sequence[Location]
    folder: Location
    run_id: str


def new_run_id(now: datetime) -> str:
    return f"{now:%Y%m%dT%H%M%SZ}-{os.urandom(3).hex()}"


def is_published(out: Location, run_id: str) -> bool:
    """In a bucket there is no rename: the `runs` table is written last, and marks the run as whole."""
    folder = out / "runs" / run_id
    return (folder if out.is_local else folder / "runs").exists()


@contextmanager
def claim_run_id(out: Location, run_id: str) -> Iterator[None]:
    if not VALID_RUN_ID.fullmatch(run_id):
        raise PipelineError(
            f"--run-id {run_id!r}: start with a letter or digit; then add up to 99 of those or ._:+-"
        )
    with try_lock(lock_file(out, RUN_ID + run_id)) as held:
        if not held or is_published(out, run_id):
            state = "already exists" if held else "is being written"
            raise PipelineError(f"Run {run_id} {state} in {out}. Give another --run-id, or none.")
        yield


def publish(
    executor: Executor, shards: Sequence[Finished], work: Work, out: Location, row: Mapping[str, object]
) -> None:
    """`row` is the run's row of `runs`, less the stage times. The caller holds the run's id."""
    run_id = str(row["run_id"])
    home = out / "runs" / run_id
    folder = work.staging if out.is_local else home
    folder.remove()  # What a killed attempt left.
    parts = [Part(number, files, folder, run_id) for number, files in enumerate(_grouped(shards))]
    try:
        seconds: Counter[str] = Counter()
        for spent in for_each(executor, partial(with_retries, executor, write_part), parts):
            seconds.update({f"{stage}_seconds": value for stage, value in spent.items()})
        executor.stop()
        _seal(folder, len(parts), {**row, **seconds})
        if out.is_local:
            os.makedirs(home.parent.url, exist_ok=True)
            os.rename(folder.url, home.url)
    except BaseException:
        with suppress(Exception):
            (folder / "runs").remove()
            folder.remove()
        raise


def write_part(part: Part, beat: Beat) -> dict[str, float]:
    """Runs in a worker. Shards lack the run's id, so that a later run can reuse them; it is added here."""
    import pyarrow as pa

    started = time.perf_counter()
    shards = []
    for file in part.shards:
        shards.append(msgspec.msgpack.decode(file.read(), type=Rows))
        beat()
    for name in shards[0].tables:
        table = pa.concat_tables(pa.ipc.open_stream(shard.tables[name]).read_all() for shard in shards)
        stamped = table.set_column(0, "run_id", pa.repeat(part.run_id, len(table)))
        _write(stamped, part.folder / name, part.number)
        beat()
    seconds = {stage: sum(shard.seconds[stage] for shard in shards) for stage in shards[0].seconds}
    return seconds | {"write": time.perf_counter() - started}


def _grouped(shards: Sequence[Finished]) -> list[list[Location]]:
    groups: list[list[Location]] = []
    size = PART_BYTES
    for shard in shards:
        if size + shard.size > PART_BYTES:
            groups.append([])
            size = 0
        groups[-1].append(shard.file)
        size += shard.size
    return groups


def _seal(folder: Location, parts: int, row: Mapping[str, object]) -> None:
    import pyarrow as pa

    from pipeline.tables import RUNS, SCHEMA_VERSION, TABLES

    for table in TABLES:
        written = {file.name for file in (folder / table.name).children()}
        if table is not RUNS and not written.issuperset(map(_part_name, range(parts))):
            raise PipelineError(
                f"Files vanished from {folder / table.name}. Nothing was published; run again."
            )
    _write(
        pa.Table.from_pylist([{**row, "schema_version": SCHEMA_VERSION}], RUNS.schema), folder / RUNS.name, 0
    )


def _write(table: "pa.Table", folder: Location, number: int) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    sink = pa.BufferOutputStream()
    pq.write_table(table, sink)
    (folder / _part_name(number)).write(sink.getvalue().to_pybytes(), durable=True)


def _part_name(number: int) -> str:
    return f"part-{number:05}.parquet"
