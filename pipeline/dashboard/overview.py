"""Asks the views for what the overview shows beside the agenda."""

from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from pipeline.warehouse.connection import Row, rows

# A month of nights still gives bars that can be told apart.
TREND_RUNS = 30
# What a person takes in at a glance. The list of traces and the views hold the rest.
LISTED = 8
TABLE_ROWS = 20


@dataclass(frozen=True)
class Overview:
    """Each list but `findings` is cut short, and its rows hold the whole count as `total`."""

    gaps: list[Row]
    unexplained: list[Row]
    passed: list[Row]
    decided: list[Row]
    variation: list[Row]
    findings: list[Row]
    tags: list[Row]


def trend(db: DuckDBPyConnection) -> list[Row]:
    """The runs that the views are on, oldest first."""
    return rows(
        db,
        "select * exclude (started_at) replace (strftime(finished_at, '%Y-%m-%d %H:%M') as finished_at) "
        "from run_summary order by runs_ago desc",
    )


def gather(db: DuckDBPyConnection, *, minor_counts: bool) -> Overview:
    """Needs the tables of `tonight` and `agenda`."""

    def first(count: int, source: str, order: str) -> list[Row]:
        return rows(db, f"select *, count(*) over () as total from {source} order by {order} limit {count}")

    counts = f"verdict in ('severe', 'moderate') or verdict = 'minor' and {minor_counts}"
    return Overview(
        gaps=first(LISTED, "verdicts where verdict in ('incomplete', 'unchecked') or partly", "rank"),
        unexplained=first(
            LISTED,
            f"verdicts where ({counts}) and trace not in (select trace from seen "
            "where not accepted and fingerprint in (select key from agenda))",
            "rank",
        ),
        passed=first(LISTED, f"verdicts where verdict in ('minor', 'clean') and not ({counts})", "rank"),
        decided=first(TABLE_ROWS, "decided", "decided_at desc, trace is null, entry"),
        variation=first(TABLE_ROWS, f"({_VARIATION})", "varied_share desc, page"),
        findings=rows(db, "from listed_findings order by place"),
        tags=first(
            TABLE_ROWS, "tag_drift", "severe + moderate + missing desc, traces - clean desc, key, value"
        ),
    )


# One row is a page, with the step on which most of it varied.
_VARIATION = """
    select distinct on (pairs.page) pairs.page, trace, pair_index, pairs.varied_share, kinds
    from pairs
    join (
        select page, list_sort(list_distinct(flatten(list(distinct string_split(kinds, ', '))))) as kinds
        from variation group by page
    ) as varied on varied.page is not distinct from pairs.page
    where pairs.varied_share > 0
    order by pairs.varied_share desc, trace, pair_index"""
