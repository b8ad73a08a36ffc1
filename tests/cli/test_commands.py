import csv
import io
import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

import pipeline
from tests.runner.harness import make_archives, published, record, run_args, screen

HOSTILE = "=cmd [bold] \x1b[2J\u202e"


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    """A run, made on a terminal, in which one trace with a hostile name is lost."""
    root = make_archives(tmp_path_factory.mktemp("night"), traces=2)
    record(root, "baseline", HOSTILE, screen("Basket"))
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "pipeline", *run_args(root), "--workers", "1", "--fail-on", "severe"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=theirs, text=True, env=environment
    ) as process:
        os.close(theirs)
        drawn = b""
        with open(ours, "rb", 0) as terminal, suppress(OSError):  # How a terminal says that it has closed.
            while chunk := terminal.read(4096):
                drawn += chunk
        return root, process.wait(), process.stdout.read(), drawn.decode()


def test_a_run_ends_with_counts_the_worst_traces_and_where_to_look(night):
    root, code, summary, drawn = night
    assert code == 4
    assert "1 severe, 1 missing, 1 clean" in summary
    assert "t0: " in summary
    assert "1 trace only in the baseline: =cmd [bold] \\u001b[2J\\u202e\n" in summary
    assert summary.endswith(f"Dashboard: {root}/out/dashboard/index.html\n")
    assert "3/3" in drawn


def test_csv_holds_no_live_formula_and_json_holds_the_exact_text(night, cli):
    sql = "select min(trace) as '@name', -1 as n, ' +1\r=2' as padded, null as nothing from traces"

    def query(form):
        return cli("query", sql, "--out", night[0] / "out", "--format", form)[1]

    assert list(csv.reader(io.StringIO(query("csv")))) == [
        ["'@name", "n", "padded", "nothing"],
        [f"'{HOSTILE}", "-1", "' +1\r=2", ""],
    ]
    assert json.loads(query("json")) == [{"@name": HOSTILE, "n": -1, "padded": " +1\r=2", "nothing": None}]
    assert query("json").isascii()
    assert query("table").split("\n")[2].split("  ")[0] == "=cmd [bold] \\u001b[2J\\u202e"


def test_json_keeps_every_column_and_type(night, cli):
    sql = "select 1 as a, 2 as a, sum(shards_reused), date '2026-01-02', [1.5] from runs"
    (row,) = json.loads(cli("query", sql, "--out", night[0] / "out", "--format", "json")[1])
    assert list(row.values()) == [1, 2, 0, "2026-01-02", [1.5]]


def test_an_accepted_change_no_longer_fails_the_run(tmp_path, cli):
    make_archives(tmp_path, traces=1)
    out, args = tmp_path / "out", [*run_args(tmp_path), "--workers", 1, "--fail-on", "minor"]
    assert cli(*args)[0] == 4
    (fingerprint,) = pipeline.query("select fingerprint from findings", out=out)["fingerprint"].to_pylist()
    assert cli("accept", "0" * 16, "--out", out)[0] == 1
    assert cli("accept", fingerprint.upper(), "--out", out)[1].startswith(f"Accepted {fingerprint}: ")
    assert cli("accept", fingerprint, "--out", out)[1] == "Already accepted.\n"
    assert cli(*args)[0] == 0


@pytest.mark.parametrize(
    ("drift", "incomplete", "fail_on", "code"),
    [
        ("severe", False, None, 0),
        ("minor", False, "moderate", 0),
        ("moderate", False, "moderate", 4),
        ("severe", True, "minor", 4),
        ("minor", True, "severe", 5),
        (None, True, "minor", 5),
    ],
)
def test_exit_codes_of_a_published_run(drift, incomplete, fail_on, code):
    assert pipeline.levels.exit_code(drift, incomplete, fail_on) == code


def test_a_wrong_blob_store_does_not_turn_a_night_green(night, cli, tmp_path):
    code, summary, messages = cli(
        *run_args(night[0], tmp_path), "--blobs", tmp_path / "wrong", "--workers", 1
    )
    assert code == 5
    assert "clean" not in summary.split("\n")[1]
    assert "--blobs" in messages


def test_a_dashboard_that_cannot_be_written_is_not_success(night, cli, tmp_path):
    (tmp_path / "dashboard").touch()
    code, _, messages = cli(*run_args(night[0], tmp_path), "--no-elements", "--workers", 1)
    assert (code, len(published(tmp_path))) == (5, 1)
    assert "is published, but not its dashboard" in messages


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        (["--baseline", "absent"], 1, "absent"),
        (["--candidate", "."], 1, "no .agentlog"),
        (["--baseline", ""], 1, "neither a local path"),
        (["--out", "gs://bucket/drift"], 1, "neither a local path"),
        (["--out", "caf\udce9"], 1, "not UTF-8"),
        (["--out", "reports\\drift"], 2, "backslash"),
        (["--run-id", ""], 2, "--run-id"),
        (["--workers", "0"], 2, "--workers"),
        (["--pair-by", "name"], 2, "tag:NAME"),
        (["--run-id", "../up"], 2, "--run-id"),
        (["--out", "wrong.toml"], 2, "Cannot write to"),
        (["--cache", "wrong.toml"], 2, "Cannot use the cache"),
        (["--config", "wrong.toml"], 3, "`alignment`"),
    ],
)
def test_a_refused_run_says_why_and_publishes_nothing(night, cli, tmp_path, monkeypatch, flags, code, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wrong.toml").write_text('alignment = "best"')
    result = cli(*run_args(night[0], tmp_path / "out"), *flags)
    assert result[:2] == (code, "")
    assert words in result[2]
    assert "Traceback" not in result[2]
    assert published(tmp_path / "out") == []


@pytest.mark.parametrize(
    "args", [["query", "from runs"], ["report"], ["prune", "--keep", 1], ["accept", "0" * 16]]
)
def test_a_wrong_out_is_bad_input_and_is_not_created(cli, tmp_path, args):
    code, _, messages = cli(*args, "--out", tmp_path / "typo")
    assert (code, "Check --out" in messages, (tmp_path / "typo").exists()) == (1, True, False)


def test_pack_lists_the_traces_it_made(cli, tmp_path):
    (tmp_path / "shots/login").mkdir(parents=True)
    for name in ("1.png", "2.png"):
        (tmp_path / "shots/login" / name).write_bytes(screen(name))
    assert cli("pack", tmp_path / "shots", "--out", tmp_path / "traces")[:2] == (0, "login: 2 screenshots\n")
    assert (tmp_path / "traces/login.agentlog").exists()


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "pipeline", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.split("\n")}
    assert "typer" in imported
    assert imported.isdisjoint(
        {"polars", "duckdb", "onnxruntime", "pyarrow", "numpy", "cv2", "PIL", "fsspec"}
    )
