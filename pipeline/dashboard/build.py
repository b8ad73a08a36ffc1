"""Writes `OUT/dashboard`.

Each run has a folder that stands alone, `runs/<run_id>`. The four files above it are copies for the latest
run, and are replaced last and one by one, so a reader never meets a page whose parts are not yet there.
"""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from importlib.resources import files
from urllib.parse import quote

import msgspec
from duckdb import DuckDBPyConnection

from pipeline.dashboard import steps
from pipeline.dashboard.chart import trend_chart
from pipeline.dashboard.figures import Figures, gather
from pipeline.dashboard.pictures import Pictures, copy_pictures
from pipeline.dashboard.render import render
from pipeline.dashboard.summary import Summary
from pipeline.errors import InputError
from pipeline.levels import LEVELS
from pipeline.storage import Location
from pipeline.warehouse.connection import engine, open_tables, ordered_runs


def build(out: Location, run_id: str | None = None) -> Summary:
    """Writes the pages and summaries of a run, by default the latest, with its history up to then.

    Callers take turns, so that the last to write the top page has seen every run.
    """
    top = out / "dashboard"
    with engine(out) as db:
        open_tables(db, out)
        history = ordered_runs(db)
        run_id = run_id or history[-1]
        if run_id not in history:
            raise InputError(f"{out} holds no run {run_id}.")
        folder = top / "runs" / run_id
        page = (top if run_id == history[-1] else folder) / "index.html"
        figures = gather(db, out, history[: history.index(run_id) + 1], page)
        pictures = _write_traces(db, figures, folder)
        summaries = _summaries(db, figures)
        overview = partial(
            render,
            "overview.html",
            run=figures.summary,
            figures=figures,
            pictures=pictures,
            chart=trend_chart(figures.trend),
        )
        _write(folder, summaries | {"index.html": overview(root="")})
        if run_id == history[-1]:
            _write(top, summaries | {"index.html": overview(root=f"runs/{quote(run_id)}/")})
    return figures.summary


def remove(out: Location, run_ids: Iterable[str]) -> None:
    for run_id in run_ids:
        (out / "dashboard" / "runs" / run_id).remove()


def _write_traces(db: DuckDBPyConnection, figures: Figures, folder: Location) -> Pictures:
    """The list of traces, the page of a trace, and all that they load."""
    steps.choose_traces(db, with_pictures=figures.has_pictures)
    pictures = copy_pictures(db, figures.stores, folder) if figures.has_pictures else Pictures()
    pictures.register(db)
    steps.write_trace_list(db, folder)
    steps.write_steps(db, folder)
    _write(folder, {file.name: file.read_bytes() for file in (files(__package__) / "static").iterdir()})
    context = {"run": figures.summary, "figures": figures, "pictures": pictures, "root": ""}
    _write(folder, {name: render(name, **context) for name in ("traces.html", "trace.html")})
    return pictures


def _summaries(db: DuckDBPyConnection, figures: Figures) -> dict[str, bytes]:
    failing = LEVELS[LEVELS.index(figures.settings.get("fail_on") or "moderate") :]
    cases = db.execute(f"""
        select trace, verdict, coalesce(summary, ''), case
            when verdict in ('incomplete', 'unchecked') then 'error'
            when drift in {list(failing)} then 'failure'
            when verdict = 'missing' then 'skipped'
        end
        from trace_drift order by rank""").fetchall()
    return {
        "summary.json": msgspec.json.format(msgspec.json.encode(figures.summary)) + b"\n",
        "summary.md": render("summary.md", run=figures.summary),
        "junit.xml": render(
            "junit.xml", run=figures.summary, cases=cases, results=Counter(c[-1] for c in cases)
        ),
    }


def _write(folder: Location, contents: dict[str, bytes]) -> None:
    for name, data in contents.items():
        (folder / name).write(data)
