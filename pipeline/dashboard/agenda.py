"""What a run leaves to decide, in the order in which a person should meet it.

Findings that show in exactly the same traces are one case. A trace with eighty changes is then one card,
and so is a price that changed in forty traces.
"""

from dataclasses import dataclass
from itertools import groupby

from duckdb import DuckDBPyConnection

from pipeline.warehouse.connection import Row, rows

# What a person gets through at one sitting. The list of traces and the views hold the rest.
CASES = 12
FINDINGS_PER_CASE = 4
# How far "next finding" reaches. Each decision makes room for another.
QUEUED = 500


@dataclass(frozen=True)
class Agenda:
    """`cases` are those listed, each a list of findings. `one_sided` has a row for each side."""

    open: int
    unlisted: int
    cases: list[list[Row]]
    one_sided: list[Row]
    queue: list[tuple[str, str, int]]


def draw_up(db: DuckDBPyConnection, *, minor_counts: bool) -> Agenda:
    """Needs the tables `verdicts` and `seen`. Leaves `undecided`, `agenda` and `examples`."""
    db.execute(f"""
        -- A finding's example is its mildest trace, where it is least likely to stand among others.
        create table undecided as
        select key, traces, company, drift, example.*,
            example.kind = 'element' and drift <> 'severe' as can_vary,
            example.change in ('trace_lost', 'trace_added') as one_sided
        from (
            select
                fingerprint as key,
                count(distinct trace) as traces,
                bit_xor(distinct hash(trace)) as company,
                max(seen.drift) as drift,
                min(struct_pack(
                    mildness := -rank, aside := pair_index is distinct from cause_index, pair_index,
                    trace, top, description, kind, change, cause
                )) as example
            from seen
            join verdicts using (trace)
            left join (
                select trace, pair_index, key as fingerprint, min(y0) as top from boxes group by all
            ) using (trace, pair_index, fingerprint)
            where not accepted and seen.drift <> 'none'
            group by fingerprint
        );

        -- The gravest cases, the new and the most widespread take turns, so that none are crowded out.
        create table agenda as
        with counting as (
            from undecided where drift <> 'minor' or {minor_counts}
        ),
        cases as (
            select company, one_sided, max(drift) as drift, max(traces) as traces, max(mildness) as mildness,
                count(*) as in_case, min(cause) as cause,
                bool_or(key in (select fingerprint from listed_findings where state = 'new')) as is_new
            from counting group by company, one_sided
        ),
        ranked as (
            select *, least(
                row_number() over (order by one_sided, drift desc, traces desc, mildness desc, company),
                case when is_new then
                    row_number() over (order by one_sided, is_new desc, drift desc, mildness desc, company)
                end,
                case when traces > 1 then
                    row_number() over (order by one_sided, traces desc, drift desc, mildness desc, company)
                end
            ) as turn
            from cases
        ),
        chosen as (
            select *,
                not one_sided and row_number() over (order by one_sided, turn, company) <= {CASES} as listed
            from ranked
        )
        select counting.* replace (chosen.cause as cause), in_case, listed, row_number() over (
            order by listed desc, one_sided, list_position(['site', 'agent'], chosen.cause),
                chosen.drift desc, is_new desc, chosen.traces desc, chosen.mildness desc, company,
                aside, counting.drift desc, change = 'visual', pair_index, top, key
        ) as place
        from counting join chosen using (company, one_sided);

        create table examples as
        from agenda where listed
        qualify row_number() over (partition by company order by place) <= {FINDINGS_PER_CASE}""")
    ((total, unlisted),) = db.execute(
        "select count(*), count(*) filter (not listed and not one_sided) from agenda"
    ).fetchall()
    return Agenda(
        open=total,
        unlisted=unlisted,
        cases=[list(case) for _, case in groupby(rows(db, _EXAMPLES), lambda row: row["company"])],
        one_sided=rows(db, _ONE_SIDED),
        queue=db.execute(
            f"select key, trace, pair_index from agenda order by place limit {QUEUED}"
        ).fetchall(),
    )


_EXAMPLES = """
    with places as (
        select trace, pair_index, key,
            [min(baseline[1]), min(baseline[2]), max(baseline[3]), max(baseline[4])] as baseline_box,
            [min(candidate[1]), min(candidate[2]), max(candidate[3]), max(candidate[4])] as candidate_box
        from boxes semi join examples using (trace, pair_index, key)
        where ignored_by is null
        group by trace, pair_index, key, case when region is null then [baseline, candidate] end
        qualify row_number() over (partition by key order by min(y0), min(x0), baseline_box) = 1
    ),
    others as (
        select stand_ins.trace, stand_ins.pair_index, side as stand_in_side,
            if(side = 'baseline', baseline_blob_id, candidate_blob_id) as stand_in
        from stand_ins join pairs on pairs.trace = stand_ins.trace and pairs.pair_index = other
    )
    select examples.*, outcome, state, first_seen_run, baseline_box, candidate_box, scroll_dy,
        coalesce(reference_blob_id, baseline_blob_id) as baseline_blob_id, baseline_width, baseline_height,
        candidate_blob_id, candidate_width, candidate_height,
        stand_in, case when kind <> 'element' then stand_in_side end as stand_in_side
    from examples
    join pair_verdicts using (trace, pair_index)
    join (select trace, outcome from verdicts) using (trace)
    left join places using (trace, pair_index, key)
    left join others using (trace, pair_index)
    left join (select fingerprint as key, state, first_seen_run from listed_findings) using (key)
    order by place"""

_ONE_SIDED = f"""
    select
        if(change = 'trace_lost', 'baseline', 'candidate') as side,
        count(*) as traces,
        min(trace, 3) as names,
        min(key, {QUEUED}) as keys
    from agenda where one_sided
    group by side order by side"""
