"""The SQL behind every view: one view for each table's Parquet files, and `views/*.sql` on top of those."""

import glob
from importlib.resources import files

from pipeline import tables
from pipeline.storage import Location
from pipeline.tables import RUNS, TABLES, Table

# Each view may read those before it. BI drivers run them on DuckDB 1.x, so they use no newer SQL.
VIEWS = (
    "run_order",
    "trace_verdicts",
    "run_summary",
    "drift_trend",
    "tag_drift",
    "problem_causes",
    "changes",
    "sightings",
    "trace_drift",
    "checks",
    "finding_history",
    "finding_traces",
    "comebacks",
    "findings",
)

SQL_TYPES = {
    tables.TEXT: "varchar",
    tables.BOOL: "boolean",
    tables.INT: "integer",
    tables.LONG: "bigint",
    tables.FLOAT: "double",
    tables.TIME: "timestamptz",
}


def view_sql(name: str) -> str:
    return (files(__package__) / "views" / f"{name}.sql").read_text("utf-8")


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def run_folder(out: Location, run_id: str | None = None) -> str:
    """The glob for one run's folder, or for all, as an SQL literal."""
    return literal(f"{glob.escape(out.url)}/runs/{'*' if run_id is None else glob.escape(run_id)}")


def empty_views() -> list[str]:
    """Every view, over no rows.

    Creating a view opens the files beneath it. Creating them all over nothing, and then replacing
    the six at the bottom, opens those files once.
    """
    return [
        *(f"create view {table.name} as {_no_rows(table)}" for table in TABLES),
        *(f"create view {name} as\n{view_sql(name)}" for name in VIEWS),
    ]


def table_view(table: Table) -> str:
    """A table over the globs in the variable `run_folders`.

    With the schema given, files open one at a time, so memory is flat in their number.
    """
    columns = ", ".join(
        f"'{c.name}': {{name: '{c.name}', type: '{SQL_TYPES[c.type]}', default_value: null}}"
        for c in table.columns
    )
    paths = f"[folder || '/{table.name}/*.parquet' for folder in getvariable('run_folders')]"
    return _view(table, f"read_parquet({paths}, hive_partitioning = false, schema = map {{{columns}}})")


def portable_table_view(table: Table, out: Location) -> str:
    """The same over all runs, in SQL that DuckDB 1.x knows. It opens every file before it reads one."""
    paths = f"{run_folder(out)} || '/{table.name}/*.parquet'"
    scan = f"read_parquet({paths}, hive_partitioning = false, union_by_name = true)"
    return _view(table, f"({_no_rows(table)} union all by name select * from {scan})")


def _no_rows(table: Table) -> str:
    columns = ", ".join(f'null::{SQL_TYPES[c.type]} as "{c.name}"' for c in table.columns)
    return f"select {columns} where false"


def _view(table: Table, source: str) -> str:
    columns = ", ".join(f'"{c.name}"' for c in table.columns)
    # A bucket cannot publish a folder at once. There `runs` is written last, and decides what exists.
    published = "" if table is RUNS else " where run_id in (select run_id from runs)"
    return f"create or replace view {table.name} as select {columns} from {source}{published}"
