"""Asks the views for every figure that the first page and the summaries show."""

import json
from dataclasses import dataclass
from typing import Any

import msgspec
from duckdb import DuckDBPyConnection

from pipeline.dashboard import wording
from pipeline.dashboard.summary import DRIFTED, NOT_FULLY_CHECKED, STATES, VERDICTS, Summary
from pipeline.storage import Location
from pipeline.warehouse.connection import define, read_runs
from pipeline.warehouse.definitions import literal, view_sql

Row = dict[str, Any]

# A month of nights still gives bars that can be told apart.
TREND_RUNS = 30
# A finding last seen longer ago is left to the view. Its state rests on ten runs before that one.
FINDING_RUNS = TREND_RUNS - 10
# What a person takes in at a glance. The list of traces and the views hold the rest.
LISTED = 10
# These three keep the first page at a few hundred kilobytes, whatever the run holds.
FINDINGS_PER_STATE = 50
PICTURED_FINDINGS = 12
TAGS = 20

_TIME = "strftime(finished_at, '%Y-%m-%d %H:%M UTC')"


@dataclass(frozen=True)
class Figures:
    summary: Summary
    settings: Row
    stores: list[Location]
    trend: list[Row]
    findings: list[Row]
    examples: list[Row]
    tags: list[Row]

    @property
    def has_pictures(self) -> bool:
        """`--no-elements` promises to open no image."""
        return bool(self.settings.get("elements", True))


def rows(db: DuckDBPyConnection, sql: str) -> list[Row]:
    result = db.execute(sql)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def gather(db: DuckDBPyConnection, out: Location, history: list[str], page: Location) -> Figures:
    """The figures of the last run in `history`.

    Leaves the views on that run alone, with `trace_drift` as a table, and the findings that the first
    page lists in the table `listed_findings`.
    """
    read_runs(db, out, history)
    define(db, "table", "run_order")
    read_runs(db, out, history[-TREND_RUNS:])
    define(db, "view", "trace_verdicts", "changes")
    define(db, "table", "sightings", "checks", "finding_traces", "comebacks")
    summaries = (
        f"select * exclude (started_at) replace ({_TIME} as finished_at) from ({view_sql('run_summary')})"
    )
    trend = rows(db, f"{summaries} order by runs_ago desc")
    read_runs(db, out, history)
    _list_findings(db)
    read_runs(db, out, history[-1:])
    db.execute(f"delete from sightings where run_id <> {literal(history[-1])}")
    define(db, "table", "trace_drift")
    (run,) = rows(db, "select settings, blob_stores from runs")
    findings = rows(db, "from listed_findings order by place")
    return Figures(
        summary=_summarise(db, trend, findings, page),
        settings=json.loads(run["settings"] or "{}"),
        stores=[Location(url) for url in json.loads(run["blob_stores"] or "[]")],
        trend=trend,
        findings=findings,
        examples=_examples(db),
        tags=rows(
            db,
            f"select *, count(*) over () as total from ({view_sql('tag_drift')}) "
            f"order by traces - clean desc, severe desc, key, value limit {TAGS}",
        ),
    )


def _list_findings(db: DuckDBPyConnection) -> None:
    """Older runs only say how old a recent finding is, so memory does not grow with history."""
    db.execute(f"""
        create table finding_history as
        with sightings as (from ({view_sql("sightings")}) semi join finding_traces using (fingerprint))
        from ({view_sql("finding_history")});

        create table listed_findings as
        with placed as (
            select
                * exclude (first_seen, last_seen),
                count(*) over (partition by state) as in_state,
                row_number() over (
                    order by list_position({list(STATES)}, state), last_seen_runs_ago,
                        nullif(drift, 'none') desc, traces desc, element_type is null,
                        example_trace, example_pair_index, fingerprint
                ) as place
            from ({view_sql("findings")})
            where last_seen_runs_ago < {FINDING_RUNS}
        )
        from placed qualify row_number() over (partition by state order by place) <= {FINDINGS_PER_STATE}""")


def _examples(db: DuckDBPyConnection) -> list[Row]:
    """The new findings, or on a night without any those still open, each with its pair and its boxes."""
    return rows(
        db,
        f"""
        select listed.*, baseline_blob_id, candidate_blob_id, baseline_width, baseline_height,
            candidate_width, candidate_height, scroll_dy,
            x0, y0, x1, y1, before_x0, before_y0, before_x1, before_y1
        from listed_findings as listed
        join pairs on pairs.trace = example_trace and pairs.pair_index = example_pair_index
        left join changes on changes.trace = example_trace and changes.pair_index = example_pair_index
            and changes.fingerprint = listed.fingerprint and changes.ignored_by is null
        where last_seen_runs_ago = 0 and (
            state = 'new' or state <> 'accepted' and 'new' not in (select state from listed_findings)
        )
        qualify row_number() over (partition by listed.fingerprint order by y0, x0) = 1
        order by place
        limit {PICTURED_FINDINGS}""",
    )


def _summarise(db: DuckDBPyConnection, trend: list[Row], findings: list[Row], page: Location) -> Summary:
    run, previous = trend[-1], trend[-2] if len(trend) > 1 else None
    problems = rows(db, f"from ({view_sql('problem_causes')}) order by incomplete desc, problems desc, code")
    statuses = dict(db.execute("select element_status, count(*) from pairs group by all").fetchall())
    in_state = {finding["state"]: finding["in_state"] for finding in findings}

    def traces(verdicts: tuple[str, ...]) -> list[Row]:
        return rows(db, f"from trace_drift where verdict in {verdicts} order by rank limit {LISTED}")

    fields = run | {
        "headline": wording.headline(run),
        "incomplete": any(cause["incomplete"] for cause in problems) or not statuses,
        "warnings": wording.warnings(run, statuses),
        "counts": {verdict: run[verdict] for verdict in VERDICTS},
        "previous_run_id": previous and previous["run_id"],
        "previous_counts": previous and {verdict: previous[verdict] for verdict in VERDICTS},
        "worst": traces(DRIFTED),
        "not_fully_checked": traces(NOT_FULLY_CHECKED),
        "findings": {state: in_state.get(state, 0) for state in STATES},
        "top_findings": [row for row in findings if row["state"] not in ("resolved", "accepted")][:LISTED],
        "problems": problems,
        "dashboard": page.url,
    }
    return msgspec.convert(fields, Summary)
