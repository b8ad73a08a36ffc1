"""The data behind a trace's page, as scripts.

DuckDB writes the JSON. Rendering a page for each of 10,000 traces would take longer than the run.
"""

from duckdb import DuckDBPyConnection

from pipeline.dashboard.agenda import QUEUED
from pipeline.dashboard.lists import array
from pipeline.storage import Location

# The worst 1,000 traces of 20 steps: more than anyone opens in a morning, and a few megabytes.
MAX_STEPS = 20_000
# A strip without pictures tells little, and a run without them is over in seconds.
MAX_BARE_STEPS = 5_000
# Forty rows for each of those 1,000 traces, and ten megabytes more.
MAX_CHANGES = 40_000
# A trace's page loads one such file.
TRACES_PER_FILE = 100
# A long scroll can list hundreds of elements. Those that count come first.
FINDINGS_PER_STEP = 200
ROWS_PER_FINDING = 50
# A file of another format can have a bad line for every line.
PROBLEMS_PER_TRACE = 20


def choose_traces(db: DuckDBPyConnection, *, with_pictures: bool) -> None:
    """Defines `detailed`, the traces that get a film strip, and `steps`, their pairs."""
    db.execute(f"""
        create table detailed as
        with sized as (
            select trace, rank, coalesce(cause_index, first_drift_index) as start,
                sum(greatest(pairs, 1)) over earlier as steps_before,
                sum(changes) over earlier as changes_before
            from verdicts
            left join (select trace, count(*) as changes from element_changes group by trace) using (trace)
            window earlier as (order by rank rows between unbounded preceding and 1 preceding)
        )
        select trace, rank, start, (row_number() over (order by rank) - 1) // {TRACES_PER_FILE} as file
        from sized
        where coalesce(steps_before, 0) < {MAX_STEPS if with_pictures else MAX_BARE_STEPS}
                and coalesce(changes_before, 0) < {MAX_CHANGES}
            or trace in (select trace from agenda where place <= {QUEUED} union select trace from examples)
            or trace in (select example_trace from listed_findings where last_seen_runs_ago = 0);

        create table steps as
        select * replace (coalesce(reference_blob_id, baseline_blob_id) as baseline_blob_id)
        from pair_verdicts join detailed using (trace)""")


_FINDINGS = f"""
    with grouped as (
        select trace, pair_index, key, ignored_by, bool_or(region is not null) as region,
            coalesce(max(nullif(drift, 'none')), 'none') as drift, min(variation) as variation,
            count(*) as row_count, bool_and(change = 'visual') as wordless,
            min(y0) as top,
            list(struct_pack(change, description, baseline, candidate)
                order by nullif(drift, 'none') desc, change = 'visual', y0, x0, description
            )[:{ROWS_PER_FINDING}] as rows
        from boxes semi join detailed using (trace)
        group by trace, pair_index, key, ignored_by
    ),
    named as (
        select trace, pair_index, fingerprint as key, if(accepted, 'accepted', null) as ignored_by,
            min(description) as description, max(drift) as drift
        from seen semi join detailed using (trace)
        group by all
    ),
    every as (
        select coalesce(grouped.trace, named.trace) as trace,
            coalesce(grouped.pair_index, named.pair_index) as pair_index,
            coalesce(grouped.key, named.key) as key,
            coalesce(grouped.ignored_by, named.ignored_by) as ignored_by,
            coalesce(grouped.drift, named.drift) as drift,
            coalesce(named.description, rows[1].description) as description,
            coalesce(rows, []) as rows, region, variation, row_count, wordless, top
        from grouped full join named
            on (grouped.trace, grouped.pair_index, grouped.key) = (named.trace, named.pair_index, named.key)
            and grouped.ignored_by is not distinct from named.ignored_by
    )
    select trace, pair_index, count(*) as finding_count, list(
        struct_pack(
            key, description, drift, ignored_by, variation, region, rows, row_count, traces, can_vary,
            decision := case when ignored_by is not null then decision end
        )
        order by nullif(drift, 'none') desc, wordless nulls first, top, key
    )[:{FINDINGS_PER_STEP}] as findings
    from every
    left join (select key, traces, can_vary from undecided) using (key)
    left join covered using (trace, pair_index, key)
    left join (select entry, struct_pack(entry, kind, who, day, note) as decision from decided) using (entry)
    group by trace, pair_index"""


def _screen(side: str) -> str:
    run = (
        "if(reference_blob_id is null, baseline_run, 'an accepted screen')" if side == "baseline" else "null"
    )
    return f"""struct_pack(
        index := {side}_index, action := {side}_action, url := {side}_url, run := {run},
        file := {side}_picture.file, lost := {side}_picture.blob_id is not null
    )"""


def _ending(side: str) -> str:
    columns = (f"{name} := {side}_{name}" for name in ("answer", "success", "final_action"))
    return f"struct_pack({', '.join(columns)})"


def write_steps(db: DuckDBPyConnection, folder: Location) -> None:
    """Needs the table `pictures`."""
    result = db.execute(f"""
        with strips as (
            select trace, list(struct_pack(
                index := pair_index, drift, reason, severity, tier, hamming, cosine := round(cosine, 4),
                status := element_status, mime, scroll := scroll_dy, milestone, detour, page, varied_share,
                stand_in := case when other is not null then struct_pack(side, other) end,
                findings := coalesce(findings, []), finding_count := coalesce(finding_count, 0),
                baseline := {_screen("baseline")}, candidate := {_screen("candidate")}
            ) order by pair_index) as steps
            from steps
            left join ({_FINDINGS}) using (trace, pair_index)
            left join stand_ins using (trace, pair_index)
            left join pictures as baseline_picture on baseline_picture.blob_id = baseline_blob_id
            left join pictures as candidate_picture on candidate_picture.blob_id = candidate_blob_id
            group by trace
        ),
        listed_problems as (
            select trace, count(*) as problem_count, list(
                struct_pack(side, path, line, code, message, incomplete)
                order by incomplete desc, side, line, message
            )[:{PROBLEMS_PER_TRACE}] as problems
            from problems semi join detailed using (trace)
            group by trace
        )
        select file, to_json(struct_pack(
            trace, start, task, ends := [baseline_end, candidate_end],
            baseline := {_ending("baseline")}, candidate := {_ending("candidate")},
            steps := coalesce(steps, []), problems := coalesce(problems, []), problem_count
        ))
        from detailed
        join traces using (trace)
        left join strips using (trace)
        left join endings using (trace)
        left join listed_problems using (trace)
        order by rank""")
    while batch := result.fetchmany(TRACES_PER_FILE):
        (folder / f"data/steps-{batch[0][0]}.js").write(f"receiveSteps({array(batch)});\n".encode())
