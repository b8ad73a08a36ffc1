"""The findings that a reviewer chose, as a published run holds them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pipeline.decisions.model import STAND_IN
from pipeline.screens.model import Box

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_STEP = """
    join (
        select
            run_id, trace, pair_index, candidate_index, candidate_blob_id,
            candidate_width::bigint * candidate_height as pixels,
            coalesce(reference_blob_id, baseline_blob_id) as before_blob_id, partner_path, finding_kind,
            if(context_changed, 'navigation', if(baseline_index is null, 'unmatched', 'blank')) as former_kind
        from pairs
    ) as step using (run_id, trace, pair_index)
    join (select run_id, trace, status, baseline_path, candidate_path from traces) using (run_id, trace)
"""
_COMMON = """
    trace, pair_index, description, candidate_index, candidate_blob_id, before_blob_id, candidate_path,
    coalesce(partner_path, baseline_path) as baseline_path, pixels
"""
_CHANGES = f"""
    select
        {_COMMON}, fingerprint, region, 'element' as kind, ignored_by is not null as decided,
        change, element_type, before_text, after_text, before_value, after_value, [x0, y0, x1, y1] as box,
        if(before_x0 is null, null, [before_x0, before_y0, before_x1, before_y1]) as before_box
    from changes {_STEP}
    where run_id = $run and ($trace is null or trace = $trace)
        and change not in ('scrolled_in', 'scrolled_out')
        and (coalesce(ignored_by, 'accepted') = 'accepted' or variation = 'marked')
        and ($names is null or list_contains($names, fingerprint) or list_contains($names, region))
    order by trace, pair_index, y0, x0
"""
_STEPS = f"""
    select
        {_COMMON}, fingerprint, accepted as decided,
        coalesce(finding_kind, if(status = 'compared', former_kind, 'unmatched_trace')) as kind
    from sightings {_STEP}
    where whole_screen and run_id = $run and ($trace is null or trace = $trace)
        and ($names is null or list_contains($names, fingerprint))
    order by trace, pair_index
"""
_STAND_INS = """
    with before as (from pairs where run_id = $run and trace = $trace and pair_index < $pair)
    select candidate_index, candidate_blob_id
    from before
    where baseline_index is null and fingerprint is null and pair_index > (
        select coalesce(max(pair_index), -1) from before where baseline_index + candidate_index is not null
    )
    order by pair_index
"""
_NEWEST = """
    select name, arg_min(run_id, runs_ago)
    from (
        select run_id, trace, unnest([fingerprint, region]) as name from element_changes
        union all select run_id, trace, fingerprint from pairs
    ) join run_order using (run_id)
    where list_contains($names, name) and ($trace is null or trace = $trace)
    group by name
"""


class Sighted(Struct, frozen=True, kw_only=True):
    """A change or a whole-step finding in one pair. `kind` is `element`, or the pair's `finding_kind`."""

    trace: str
    pair_index: int
    fingerprint: str
    kind: str
    description: str
    decided: bool
    candidate_index: int | None
    candidate_blob_id: str | None
    before_blob_id: str | None
    candidate_path: str | None
    baseline_path: str | None
    pixels: int | None
    region: str | None = None
    change: str | None = None
    element_type: str | None = None
    before_text: str | None = None
    after_text: str | None = None
    before_value: str | None = None
    after_value: str | None = None
    box: Box | None = None
    before_box: Box | None = None

    @property
    def is_new_error(self) -> bool:
        return self.element_type == "error" and self.change not in ("removed", "moved")


def sighted(
    db: "DuckDBPyConnection", run: str, trace: str | None, names: Sequence[str] | None
) -> list[Sighted]:
    """Those of a run or of one of its traces: all, or those whose fingerprint or region is in `names`."""
    given = {"run": run, "trace": trace, "names": None if names is None else list(names)}
    rows = [
        row for sql in (_STEPS, _CHANGES) for row in db.sql(sql, params=given).to_arrow_table().to_pylist()
    ]
    return msgspec.convert(rows, list[Sighted])


def stand_ins(db: "DuckDBPyConnection", run: str, row: Sighted) -> list[Sighted]:
    """The pages that no baseline shows, and that came where a missed milestone was due."""
    if row.kind not in ("missed_milestone", "ended_elsewhere"):
        return []
    found = db.execute(_STAND_INS, {"run": run, "trace": row.trace, "pair": row.pair_index}).fetchall()
    return [
        replace(row, kind=STAND_IN, candidate_index=index, candidate_blob_id=blob) for index, blob in found
    ]


def newest_runs(db: "DuckDBPyConnection", names: Sequence[str], trace: str | None) -> dict[str, str]:
    """For each fingerprint, the newest run that holds it."""
    return dict(db.execute(_NEWEST, {"names": list(names), "trace": trace}).fetchall())
