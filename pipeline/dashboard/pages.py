"""Writes the pages of a run."""

from functools import partial
from importlib.resources import files
from urllib.parse import quote

from pipeline.dashboard import steps
from pipeline.dashboard.chart import trend_chart
from pipeline.dashboard.figures import gather
from pipeline.dashboard.pictures import Pictures, copy_pictures
from pipeline.dashboard.render import render
from pipeline.dashboard.summary import Summary
from pipeline.storage import Location
from pipeline.warehouse.connection import engine, open_tables, ordered_runs


def write_pages(out: Location, summary: Summary, *, latest: bool) -> list[str]:
    """Writes a run's folder and, for the `latest` run, the top page. Returns what could not be shown."""
    top = out / "dashboard"
    folder = top / "runs" / summary.run_id
    with engine(out) as db:
        open_tables(db, out)
        history = ordered_runs(db)
        figures = gather(db, out, history[: history.index(summary.run_id) + 1], folder / "index.html")
        steps.choose_traces(db, with_pictures=figures.has_pictures)
        pictures = copy_pictures(db, figures.stores, folder) if figures.has_pictures else Pictures()
        pictures.register(db)
        steps.write_trace_list(db, folder)
        steps.write_steps(db, folder)
    for file in (files(__package__) / "static").iterdir():
        (folder / file.name).write(file.read_bytes())
    page = partial(render, run=summary, figures=figures, pictures=pictures, chart=trend_chart(figures.trend))
    for name in ("traces.html", "trace.html"):
        (folder / name).write(page(name, root=""))
    (folder / "index.html").write(page("overview.html", root=""))
    if latest:
        (top / "index.html").write(page("overview.html", root=f"runs/{quote(summary.run_id)}/"))
    return []


def has_pages(out: Location, run_id: str) -> bool:
    """The overview is written last."""
    return (out / "dashboard" / "runs" / run_id / "index.html").exists()


def write_nights(out: Location) -> None:
    """Lists the runs that have pages, for the pages of every run to link to."""
