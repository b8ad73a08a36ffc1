"""The traces that a run or an archive offers to a promoted folder."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

import msgspec

from pipeline.agentlog.files import find_traces, printable
from pipeline.agentlog.pairing import pair_traces
from pipeline.agentlog.store import find_stores
from pipeline.baseline.sources import is_promoted, rule_name, tolerances
from pipeline.decisions.model import Decisions
from pipeline.errors import InputError
from pipeline.settings import IgnoreRule, Settings
from pipeline.storage import Location

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_TRACES = """
    with steps as (
        select
            trace,
            list(candidate_blob_id order by candidate_index) as blob_ids,
            list([candidate_action, candidate_arguments] order by candidate_index) as actions
        from pairs where run_id = $run and candidate_index is not null group by trace
    ),
    hidden as (
        select trace, list(distinct ignored_by) as rules
        from element_changes where run_id = $run and ignored_by is not null group by trace
    )
    select
        trace, status, judged.drift, candidate_path, baseline_path, blob_ids, actions, rules,
        candidate_answer, traces.candidate_success, candidate_final_action,
        trace in (select trace from problems where run_id = $run and incomplete) as has_gap,
        trace in (select trace from sightings where run_id = $run and accepted) as has_accepted
    from traces
    join (select run_id, trace, drift from trace_verdicts) as judged using (run_id, trace)
    left join steps using (trace)
    left join hidden using (trace)
    where run_id = $run
    order by trace
"""


@dataclass(frozen=True)
class Seen:
    """What a run made of a trace: its screens, the actions before them, and how it ended."""

    blob_ids: Sequence[str]
    actions: Sequence[tuple[str | None, ...]] | None
    ending: tuple[object, ...]

    def matches(self, now: "Seen") -> bool:
        """The first release recorded only the screens as today's does."""
        return self == now if self.actions is not None else self.blob_ids == now.blob_ids


@dataclass(frozen=True)
class Offer:
    """`judge` is the baseline's file, if it had one. `changed` says that the trace differs from that."""

    key: str
    path: str
    url: str
    changed: bool
    judge: str | None = None
    seen: Seen | None = None
    tolerated: frozenset[str] = frozenset()


@dataclass
class Offers:
    source: str
    archive: Location
    pair_by: str
    stores: Sequence[Location]
    needs_images: bool
    in_force: frozenset[str] | None = None
    """The tolerances of the run that judged them. None for an archive."""
    taken: list[Offer] = field(default_factory=list)
    gone: dict[str, str] = field(default_factory=dict)
    """The traces whose absence was accepted, each with its file in the baseline."""
    flagged: dict[str, str] = field(default_factory=dict)
    unfit: dict[str, str] = field(default_factory=dict)


def from_archive(
    archive: Location, blobs: Sequence[Location], settings: Settings, glob: str, *, force: bool
) -> Offers:
    if is_promoted(archive):
        raise InputError(f"{archive} is a promoted folder already. Copy it, or name a folder in its `runs`.")
    offers = Offers(archive.url, archive, settings.pair_by, blobs or find_stores(archive), settings.elements)
    for pair in pair_traces([], find_traces(archive), settings.pair_by):
        if pair.fault and _chosen(pair.key, glob):
            offers.unfit[pair.key] = pair.fault.message
        elif pair.candidate and _chosen(pair.key, glob):
            url = pair.candidate.url
            offers.taken.append(Offer(pair.key, printable(url).removeprefix(f"{archive}/"), url, force))
    return _some(offers, glob)


def from_run(
    db: "DuckDBPyConnection",
    run_id: str,
    blobs: Sequence[Location],
    decisions: Decisions,
    glob: str,
    *,
    force: bool,
) -> Offers:
    (run,) = _rows(db, "select * from runs where run_id = $run", run_id)
    stored = json.loads(run["settings"])
    rules = msgspec.convert(stored.get("ignore", ()), tuple[IgnoreRule, ...])
    settings = Settings(ignore=rules, elements=stored.get("elements", True))
    stores = [*blobs, *map(Location, json.loads(run["blob_stores"]))]
    offers = Offers(
        run_id,
        Location(run["candidate"]),
        stored.get("pair_by", "path"),
        stores,
        settings.elements,
        tolerances(settings, decisions),
    )
    for row in _rows(db, _TRACES, run_id):
        key, drift = row["trace"], row["drift"]
        flagged = drift in ("moderate", "severe")
        if not _chosen(key, glob):
            continue
        if row["has_gap"] or drift is None or row["status"] in ("unreadable", "ambiguous"):
            offers.flagged[key] = "it was not checked in full"
        elif row["status"] == "baseline_only" and flagged:
            offers.flagged[key] = "it is not in the candidate. Accept that to retire it"
        elif row["status"] == "baseline_only":
            offers.gone[key] = row["baseline_path"]
        elif flagged and not force:
            offers.flagged[key] = f"it has open findings ({drift})"
        else:
            actions = list(map(tuple, row["actions"] or ())) if run["schema_version"] > 1 else None
            ending = row["candidate_answer"], row["candidate_success"], row["candidate_final_action"]
            unused = {rule_name(rule) for rule in rules if rule.name not in (row["rules"] or ())}
            own = tolerances(settings, Decisions(marks=tuple(decisions.marks_for(key))))
            url = row["candidate_path"]
            path, changed = url.removeprefix(f"{run['candidate']}/"), flagged or row["has_accepted"]
            seen = Seen(row["blob_ids"] or [], actions, ending)
            offers.taken.append(Offer(key, path, url, changed, row["baseline_path"], seen, own - unused))
    return _some(offers, glob)


def _rows(db: "DuckDBPyConnection", sql: str, run_id: str) -> list[dict[str, Any]]:
    return list(db.sql(sql, params={"run": run_id}).to_arrow_table().to_pylist())


def _chosen(key: str, glob: str) -> bool:
    return key == glob or fnmatchcase(key, glob)


def _some(offers: Offers, glob: str) -> Offers:
    if not (offers.taken or offers.gone or offers.flagged or offers.unfit):
        raise InputError(f"No trace of {offers.source} matches {glob!r}. Check --traces.")
    return offers
