"""Tests each task's rate, and works out from the rates what counts against the gate."""

from importlib.resources import files
from itertools import groupby

import pyarrow as pa
from duckdb import DuckDBPyConnection

from pipeline.warehouse.derived import TASK_TESTS
from pipeline.warehouse.statistics import Counts, task_shifts

_TASKS = """
    select run_id, trace, baseline_right, baseline_attempts, candidate_right, candidate_attempts
    from task_rates where run_id in (select run_id from runs where attempts > 1) order by run_id"""


def apply_rates(db: DuckDBPyConnection, *, several_attempts: bool) -> None:
    """Call it after the decisions are applied. A run of one attempt has no tests, and counts as it is."""
    db.execute("delete from task_tests; delete from gate_levels")
    if not several_attempts:
        return
    tests = []
    for run_id, rows in groupby(db.execute(_TASKS).fetchall(), lambda row: row[0]):
        tasks = {trace: Counts(*counts) for _, trace, *counts in rows}
        shifts = task_shifts(list(tasks.values()))
        tests += [(run_id, trace, *shifts[counts]) for trace, counts in tasks.items()]
    named = [dict(zip(TASK_TESTS.schema.names, test, strict=True)) for test in tests]
    db.from_arrow(pa.Table.from_pylist(named, TASK_TESTS.schema)).insert_into(TASK_TESTS.name)
    db.execute("insert into gate_levels\n" + (files(__package__) / "gate_levels.sql").read_text("utf-8"))
