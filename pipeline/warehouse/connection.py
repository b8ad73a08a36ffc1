"""An in-memory DuckDB that sees every published run."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import Any, Literal

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection

from pipeline.errors import InputError, PipelineError
from pipeline.storage import Location
from pipeline.tables import RUNS, TABLES
from pipeline.warehouse.definitions import empty_views, run_folder, table_view, view_sql


@contextmanager
def engine(out: Location) -> Iterator[DuckDBPyConnection]:
    """A DuckDB that can read `out`, downloads no extension, and spills outside the working folder."""
    with TemporaryDirectory(prefix="pipeline-") as spill:
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": spill,
        }
        with duckdb.connect(config=config) as db:
            db.execute("set TimeZone = 'UTC'")
            with suppress(duckdb.InvalidInputException):  # A notebook without ipywidgets has no bar.
                db.execute("set enable_progress_bar = false")
            if not out.is_local:
                from pipeline.warehouse.bucket import PublishedRuns

                db.register_filesystem(PublishedRuns(out))
            try:
                yield db
            except duckdb.Error as error:
                raise PipelineError(f"Cannot read the runs in {out}: {error}") from error


@contextmanager
def connect(out: Location) -> Iterator[DuckDBPyConnection]:
    """Every view, over all runs in `out`. Raises `InputError` if there is none."""
    with engine(out) as db:
        db.execute(";\n".join(empty_views()))
        open_tables(db, out)
        yield db


def open_tables(db: DuckDBPyConnection, out: Location) -> None:
    """Defines the views of the six tables, over all runs. Raises `InputError` if there is none."""
    require_runs(db, out)
    read_runs(db, out)
    db.execute(";\n".join(map(table_view, TABLES)))


def require_runs(db: DuckDBPyConnection, out: Location) -> None:
    if not _has_runs(db, out):
        raise InputError(f"No run is published in {out}. Check --out, or start with `pipeline run`.")


def read_runs(db: DuckDBPyConnection, out: Location, run_ids: Sequence[str] | None = None) -> None:
    """Points the views at the given runs, or at all. The files of other runs are then never opened."""
    folders = [run_folder(out)] if run_ids is None else [run_folder(out, run_id) for run_id in run_ids]
    db.execute(f"set variable run_folders = [{', '.join(folders)}]")


def define(db: DuckDBPyConnection, kind: Literal["view", "table"], *names: str) -> None:
    """Defines some of `views/*.sql`. A view is computed at each mention, and a table once, now."""
    for name in names:
        db.execute(f"create or replace {kind} {name} as\n{view_sql(name)}")


def query(sql: str, out: Location) -> pa.Table:
    with connect(out) as db:
        try:
            if not db.extract_statements(sql):
                raise InputError("The query is empty.")
            result = db.sql(sql)
            return pa.table({}) if result is None else result.to_arrow_table()
        except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
            raise InputError(f"The query failed: {error}\n`show tables` lists the views.") from error


def run_ids(out: Location) -> list[str]:
    """The published runs, oldest first."""
    with engine(out) as db:
        if not _has_runs(db, out):
            return []
        read_runs(db, out)
        db.execute(table_view(RUNS))
        return ordered_runs(db)


def ordered_runs(db: DuckDBPyConnection) -> list[str]:
    ordered = db.execute(f"select run_id from ({view_sql('run_order')}) order by runs_ago desc")
    return [run_id for (run_id,) in ordered.fetchall()]


def describe(out: Location, fingerprints: Collection[str]) -> dict[str, str]:
    """Each finding in words. Raises `InputError` for a fingerprint that no run holds: a typing slip."""
    with connect(out) as db:
        sql = "select fingerprint, min(description) from sightings where fingerprint in ? group by all"
        known = dict(db.execute(sql, [list(fingerprints)]).fetchall())
    if unknown := [fingerprint for fingerprint in fingerprints if fingerprint not in known]:
        raise InputError(
            f"No run in {out} has a finding with the fingerprint {', '.join(unknown)}. "
            "Copy it from the dashboard or the `findings` view, and check --out."
        )
    return {fingerprint: known[fingerprint] for fingerprint in fingerprints}


def _has_runs(db: DuckDBPyConnection, out: Location) -> bool:
    return bool(db.execute(f"select 1 from glob({run_folder(out)} || '/runs/*.parquet') limit 1").fetchall())
