"""The data behind a trace's page, as scripts.

DuckDB writes the JSON. Rendering a page for each of 10,000 traces would take longer than the run.
"""

from itertools import chain, groupby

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


# A finding is the changes of a step that share a key, or a sighting of the whole step.
_FINDINGS = f"""
    create table parts as
    select trace, pair_index, key, ignored_by, region, variation, drift, y0, change, description,
        baseline, candidate,
        count(*) over finding as row_count,
        row_number() over (
            finding order by nullif(drift, 'none') desc, change = 'visual', y0, x0, description
        ) as part
    from boxes semi join detailed using (trace)
    window finding as (partition by trace, pair_index, key, ignored_by)
    qualify part <= {ROWS_PER_FINDING};

    create table step_findings as
    with named as (
        select distinct on (trace, pair_index, fingerprint, accepted) trace, pair_index, fingerprint as key,
            if(accepted, 'accepted', null) as ignored_by, description, drift, whole_screen
        from seen semi join detailed using (trace)
    ),
    every as (
        select parts.* replace (coalesce(named.description, parts.description) as description)
        from (from parts where part = 1) as parts
        left join named
            on (named.trace, named.pair_index, named.key) = (parts.trace, parts.pair_index, parts.key)
            and named.ignored_by is not distinct from parts.ignored_by
            and parts.region is not null
        union all by name
        from named where whole_screen
    )
    select *, count(*) over step as finding_count, row_number() over (
        step order by nullif(drift, 'none') desc, change is not distinct from 'visual', y0, key, ignored_by
    ) as finding
    from every
    window step as (partition by trace, pair_index)
    qualify finding <= {FINDINGS_PER_STEP}"""


def _screen(side: str) -> str:
    reference = "if(reference_blob_id is null, baseline_run, 'an accepted screen')"
    return f"""struct_pack(
        index := {side}_index, action := {side}_action, url := {side}_url,
        run := {reference if side == "baseline" else "null"},
        file := {side}_picture.file, lost := {side}_picture.blob_id is not null
    )"""


def _ending(side: str) -> str:
    columns = (f"{name} := {side}_{name}" for name in ("answer", "success", "final_action"))
    return f"struct_pack({', '.join(columns)})"


# One flat list, in which each record follows the one that it belongs to; `receiveSteps` in trace.js nests
# them. DuckDB can sort more than fits in memory, but cannot nest it.
_RECORDS = f"""
    with records as (
        select trace, -1 as pair_index, 0 as finding, 0 as part, json_array('trace', struct_pack(
            trace, start, task, ends := [baseline_end, candidate_end],
            baseline := {_ending("baseline")}, candidate := {_ending("candidate")}
        )) as record
        from detailed join traces using (trace) left join endings using (trace)

        union all
        select trace, -1, row_number() over (
            partition by trace order by incomplete desc, side, line, message
        ) as place, 0, json_array('problem', struct_pack(
            path, line, code, message, incomplete, total := count(*) over (partition by trace)
        ))
        from problems semi join detailed using (trace)
        qualify place <= {PROBLEMS_PER_TRACE}

        union all
        select trace, pair_index, 0, 0, json_array('step', struct_pack(
            index := pair_index, drift, reason, severity, tier, hamming, cosine := round(cosine, 4),
            status := element_status, mime, scroll := scroll_dy, milestone, detour, page, varied_share,
            stand_in := case when other is not null then struct_pack(side, other) end,
            baseline := {_screen("baseline")}, candidate := {_screen("candidate")}
        ))
        from steps
        left join stand_ins using (trace, pair_index)
        left join pictures as baseline_picture on baseline_picture.blob_id = baseline_blob_id
        left join pictures as candidate_picture on candidate_picture.blob_id = candidate_blob_id

        union all
        select trace, pair_index, finding, 0, json_array('finding', struct_pack(
            key, description, drift, ignored_by, variation, region := region is not null, row_count, traces,
            can_vary, total := finding_count, decision := case when ignored_by is not null then decision end
        ))
        from step_findings
        left join (select key, traces, can_vary from undecided) using (key)
        left join covered using (trace, pair_index, key)
        left join (select entry, struct_pack(entry, kind, who, day, note) as decision from decided)
            using (entry)

        union all
        select parts.trace, parts.pair_index, finding, parts.part, json_array('row', struct_pack(
            parts.change, parts.description, parts.baseline, parts.candidate
        ))
        from parts join step_findings as own
            on (own.trace, own.pair_index) = (parts.trace, parts.pair_index)
            and (own.key, own.ignored_by) is not distinct from (parts.key, parts.ignored_by)
    )
    select file, record from records join detailed using (trace) order by rank, pair_index, finding, part"""


def write_steps(db: DuckDBPyConnection, folder: Location) -> None:
    """Needs the table `pictures`."""
    db.execute(_FINDINGS)
    result = db.execute(_RECORDS)
    records = chain.from_iterable(iter(lambda: result.fetchmany(10_000), []))
    for file, own in groupby(records, lambda record: record[0]):
        (folder / f"data/steps-{file}.js").write(f"receiveSteps({array(own)});\n".encode())
