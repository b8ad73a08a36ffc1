"""Two traces, through the same comparison as a run."""

from collections.abc import Sequence

import msgspec

from pipeline.adhoc.results import TraceDiff
from pipeline.agentlog.pairing import pair_files
from pipeline.agentlog.store import find_stores
from pipeline.compare.traces import compare_traces
from pipeline.decisions.model import Decisions
from pipeline.errors import InputError
from pipeline.screens.engine import Engine
from pipeline.settings import Settings
from pipeline.storage import Location


def diff_traces(
    before: Location, after: Location, blobs: Sequence[Location], settings: Settings, decisions: Decisions
) -> TraceDiff:
    stores = blobs or list(dict.fromkeys([*_nearest_stores(before), *_nearest_stores(after)]))
    compared = compare_traces(
        [pair_files(before, after)],
        settings=settings,
        stores=stores,
        engine=Engine(settings.screens),
        decisions=decisions,
    )
    rows = {
        name: table.drop_columns(["run_id", "trace"]).to_pylist() for name, table in compared.tables.items()
    }
    (trace,), pairs, problems = rows["traces"], rows["pairs"], rows["problems"]
    if trace["status"] == "unreadable":
        raise InputError("\n".join(f"{p['path']}: {p['message']}" for p in problems if p["incomplete"]))
    details = {
        "incomplete": not pairs or any(problem["incomplete"] for problem in problems),
        "pairs": pairs,
        "changes": rows["element_changes"],
        "problems": problems,
        "debug": {f"{stage}_seconds": round(seconds, 3) for stage, seconds in compared.seconds.items()},
    }
    return msgspec.convert(trace | details, TraceDiff)


def _nearest_stores(file: Location) -> tuple[Location, ...]:
    """A trace may lie at any depth of its archive, whose stores are the ones that `run` would use."""
    folder = file.parent
    while not (stores := find_stores(folder)) and folder.parent.url not in (folder.url, "s3:"):
        folder = folder.parent
    return stores
