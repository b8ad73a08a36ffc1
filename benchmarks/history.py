"""What history costs: the `findings` view over a year of small runs, and the dashboard over large ones.

python -m benchmarks.history
"""

import hashlib
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

import pipeline
from benchmarks.cost import Cost, cost_of
from pipeline.storage import Location
from pipeline.tables import SCHEMA_VERSION, TABLES
from pipeline.warehouse.database import write_database
from pipeline.warehouse.digests import SUMS, sums_file

MONTH, YEAR = 30, 365
LARGE_RUN_FINDINGS = 100_000
REPEATS = 3
STATES = "select * from findings"


def write_run(out: Path, night: int, traces: int, changes_per_trace: int, *, recurring: bool) -> None:
    """A run in which every trace has changes: the same each night, or else all new."""
    run_id, when = f"night-{night:03}", datetime.now(UTC) - timedelta(days=YEAR - night)
    salt = 0 if recurring else night
    common = f"'{run_id}' as run_id, 'suite/task-' || (n % {traces}) as trace, 'moderate' as drift"
    selects = {
        "runs": f"select '{run_id}' as run_id, timestamptz '{when}' as finished_at, "
        f"'b' as baseline, 'c' as candidate, '{{}}' as settings, {SCHEMA_VERSION} as schema_version",
        "traces": f"select {common}, 'compared' as status, 1 as baseline_blobs, 1 as candidate_blobs "
        f"from range({traces}) t(n)",
        "pairs": f"select {common}, 0 as pair_index, 0 as baseline_index, 0 as candidate_index, "
        f"'compared' as element_status from range({traces}) t(n)",
        "element_changes": f"select {common}, 0 as pair_index, 'changed' as change, 'label' as element_type, "
        f"'Order total ' || n as before_text, 'Order total ' || (n + 1 + {salt}) as after_text, "
        f"0 as x0, 0 as y0, 99 as x1, 20 as y1, md5(n || '/{salt}')[:16] as fingerprint "
        f"from range({traces * changes_per_trace}) t(n)",
    }
    digests = {}
    for table in TABLES:
        rows = table.schema.empty_table()
        if table.name in selects:
            given = duckdb.sql(selects[table.name]).to_arrow_table()
            columns = [
                given[f.name] if f.name in given.column_names else pa.nulls(len(given)) for f in rows.schema
            ]
            rows = pa.Table.from_arrays(columns, schema=table.schema)
        file = out / "runs" / run_id / table.name / "part-00000.parquet"
        file.parent.mkdir(parents=True)
        pq.write_table(rows, file)
        digests[f"{table.name}/{file.name}"] = hashlib.sha256(file.read_bytes()).hexdigest()
    (out / "runs" / run_id / SUMS).write_bytes(sums_file(digests))


def findings_seconds(out: Path, runs: int) -> dict[str, float]:
    """The least CPU time of a few tries, with no start-up in it."""
    for night in range(runs):
        write_run(out, night, traces=4, changes_per_trace=2, recurring=True)
    assert len(pipeline.query(STATES, out=out)) == 8  # This also fills OUT/history, as each night's run does.
    write_database(Location.of(out))

    def through_database() -> None:
        with duckdb.connect(out / "drift.duckdb", read_only=True) as db:
            assert len(db.sql(STATES).to_arrow_table()) == 8

    return {
        "query": _least(lambda: pipeline.query(STATES, out=out)),
        "drift.duckdb": _least(through_database),
    }


def dashboard_cost(out: Path, runs: int = MONTH, findings: int = LARGE_RUN_FINDINGS) -> Cost:
    """Of a process that writes the last night's summaries and pages."""
    for night in range(runs):
        write_run(out, night, traces=findings // 100, changes_per_trace=100, recurring=False)
    script = (
        "import sys; from pipeline.api.running import refresh; from pipeline.storage import Location\n"
        f"assert refresh(Location.of(sys.argv[1])).findings['new'] == {findings}"
    )
    return cost_of([sys.executable, "-c", script, str(out)], out)


def _least(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def measure() -> None:
    with TemporaryDirectory(prefix="pipeline-") as scratch:
        cost = dashboard_cost(Path(scratch, "large"))
        month, year = (findings_seconds(Path(scratch, str(runs)), runs) for runs in (MONTH, YEAR))
    for way in month:
        print(
            f"`findings` through {way}: {month[way]:.2f} CPU s over {MONTH} runs and {year[way]:.2f} over "
            f"{YEAR}, {year[way] / month[way]:.2f}x"
        )
    print(
        f"The dashboard over {MONTH} runs of {LARGE_RUN_FINDINGS:,} new findings each: "
        f"{cost.megabytes:.0f} MB, {cost.cpu:.0f} CPU s"
    )


if __name__ == "__main__":
    measure()
