"""`drift.duckdb`, as BI tools open it: from another process, in another folder, with an older DuckDB."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import pipeline
from pipeline.tables import TABLES
from pipeline.warehouse.definitions import VIEWS
from tests.warehouse.nights import CHANGED, CLEAN, MISSING, ask, publish, store

SAMPLE = Path(__file__).parents[2] / "sample_data"
OLD_DUCKDB = Path(sys.prefix, "duckdb1")
# Answers each line of SQL with a line of JSON, and keeps the file open in between.
CLIENT = """
import duckdb, json, sys
db = duckdb.connect(sys.argv[1], sys.argv[2] == "read", {"autoinstall_known_extensions": False})
db.execute("set enable_progress_bar = false")
for sql in sys.stdin:
    print(json.dumps(db.execute(sql).fetchall()), flush=True)
"""


@pytest.fixture
def client():
    processes = []

    def connect(out, mode="read", **env):
        command = [sys.executable, "-c", CLIENT, out / "drift.duckdb", mode]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = subprocess.Popen(command, cwd=os.sep, env=os.environ | env, text=True, **pipes)
        processes.append(process)

        def send(sql):
            print(sql, file=process.stdin, flush=True)
            return [tuple(row) for row in json.loads(process.stdout.readline())]

        return send

    yield connect
    for process in processes:
        process.communicate()


def run_sample(out):
    pipeline.run(SAMPLE / "baseline", SAMPLE / "candidate", out=out, elements=False, workers=1)


def test_a_run_publishes_while_the_file_is_open_and_its_reader_sees_the_run(tmp_path, client):
    publish(tmp_path, {"t": CLEAN})
    store(tmp_path)
    send = client(tmp_path, "write")  # The strongest lock that a tool can take.
    assert send("select traces from run_summary") == [(1,)]
    before = (tmp_path / "drift.duckdb").stat()

    run_sample(tmp_path)

    assert send("select traces from run_summary order by traces") == [(1,), (10,)]
    assert (tmp_path / "drift.duckdb").stat().st_ino == before.st_ino


@pytest.mark.skipif(not OLD_DUCKDB.exists(), reason="needs DuckDB 1.x, which `make dev` installs")
def test_duckdb_1_gives_the_same_answers(tmp_path, client):
    out = tmp_path / "it's [1] *"
    for night in (CHANGED, CLEAN, CHANGED):
        publish(out, {"t": night, "gone": MISSING})
    store(out)
    send = client(out, PYTHONPATH=str(OLD_DUCKDB))
    assert send("select version()")[0][0].startswith("v1.")
    assert send("select count(*) from duckdb_tables()") == [(0,)]
    send("set TimeZone = 'UTC'")
    with duckdb.connect(out / "drift.duckdb", read_only=True) as current:
        current.execute("set TimeZone = 'UTC'")
        for view in (*(table.name for table in TABLES), *VIEWS):
            sql = f"select columns(*)::varchar from {view} order by all"
            assert send(sql) == current.execute(sql).fetchall(), view
    sql = "select fingerprint, state from findings order by 1"
    assert send(sql) == ask(out, sql) == [("f", "flaky"), ("lost", "recurring")]


@pytest.mark.parametrize("mend", [lambda out: pipeline.report(out=out), run_sample], ids=["report", "run"])
def test_a_moved_folder_is_mended(tmp_path, client, mend):
    publish(tmp_path / "old", {"t": CHANGED})
    store(tmp_path / "old")
    moved = (tmp_path / "old").rename(tmp_path / "new")
    with duckdb.connect(moved / "drift.duckdb", read_only=True) as db, pytest.raises(duckdb.IOException):
        db.execute("from traces")

    mend(moved)

    assert client(moved)("select drift from traces where trace = 't'") == [("moderate",)]


def test_every_parquet_column_has_a_type_that_bi_tools_accept(tmp_path):
    allowed = {
        pa.string(),
        pa.bool_(),
        pa.int32(),
        pa.int64(),
        pa.float64(),
        pa.date32(),
        pa.timestamp("us", "UTC"),
    }
    run_sample(tmp_path)
    files = list(tmp_path.glob("runs/*/*/*.parquet"))
    assert {file.parent.name for file in files} == {table.name for table in TABLES}
    for file in files:
        assert set(pq.ParquetFile(file).schema.to_arrow_schema().types) <= allowed, file


@pytest.mark.parametrize("dropped", [(), ("blob_stores", "baseline_action", "candidate_width", "before_x0")])
def test_a_stored_run_of_schema_1_opens_alone_and_beside_a_new_one(tmp_path, client, dropped):
    """Never regenerate the stored run. Dropping columns from it plays a release that has added them."""
    shutil.copytree(Path(__file__).with_name("schema_1"), tmp_path / "runs/stored")
    for file in tmp_path.glob("runs/*/*/*.parquet"):
        table = pq.read_table(file)
        pq.write_table(table.select([name for name in table.column_names if name not in dropped]), file)

    summary = pipeline.report(out=tmp_path)
    assert (summary.counts["severe"], summary.counts["missing"]) == (3, 1)
    assert "Your card was declined" in (tmp_path / "dashboard/index.html").read_text("utf-8")
    send = client(tmp_path)
    sql = "select count(baseline_action) > 0 from pairs group by run_id order by run_id = 'stored'"
    assert send(sql) == ask(tmp_path, sql) == [(not dropped,)]

    run_sample(tmp_path)
    assert send(sql) == ask(tmp_path, sql) == [(True,), (not dropped,)]
