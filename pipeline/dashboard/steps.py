"""The data behind the list of traces and the film strips, as scripts: a page on disk may fetch nothing else.

DuckDB writes the JSON. Rendering a page for each of 10,000 traces would take longer than the run.
"""

from duckdb import DuckDBPyConnection

from pipeline.storage import Location

# The worst 1,000 traces of 20 steps: more than anyone opens in a morning, and a few megabytes.
MAX_STEPS = 20_000
# A strip without pictures tells little, and a run without them is over in seconds.
MAX_BARE_STEPS = 5_000
# A trace's page loads one such file.
TRACES_PER_FILE = 100
# A long scroll can list hundreds of elements. Those that count come first.
CHANGES_PER_STEP = 100
# A file of another format can have a bad line for every line.
PROBLEMS_PER_TRACE = 20


def choose_traces(db: DuckDBPyConnection, *, with_pictures: bool) -> None:
    """Defines `detailed`, the traces that get a film strip, and `steps`, their pairs."""
    db.execute(f"""
        create table detailed as
        select trace, rank, first_drift_index,
            (row_number() over (order by rank) - 1) // {TRACES_PER_FILE} as file
        from (select *, sum(greatest(pairs, 1)) over (order by rank) - pairs as steps_before from trace_drift)
        where steps_before < {MAX_STEPS if with_pictures else MAX_BARE_STEPS}
            or trace in (select example_trace from listed_findings where last_seen_runs_ago = 0);

        create view steps as select * from pairs join detailed using (trace)""")


def write_trace_list(db: DuckDBPyConnection, folder: Location) -> None:
    listed = db.execute("""
        with tags as (
            select trace, list(distinct concat(key, '=', value)) as tags from trace_tags group by trace
        ),
        found as (
            select trace, string_agg(distinct fingerprint, ' ') as fingerprints
            from sightings semi join listed_findings using (fingerprint)
            group by trace
        )
        select json_array(
            trace, verdict, drift, summary, pairs, drifted_pairs, coalesce(tags, []), fingerprints, file
        )
        from trace_drift
        left join tags using (trace)
        left join found using (trace)
        left join (select trace, file from detailed) using (trace)
        order by rank""").fetchall()
    (folder / "data/traces.js").write(_call("receiveTraces", listed))


def write_steps(db: DuckDBPyConnection, folder: Location) -> None:
    """Needs the table `pictures`."""
    result = db.execute(f"""
        with listed_changes as (
            select trace, pair_index, count(*) as change_count, to_json(list(
                struct_pack(change, description, drift, fingerprint, ignored_by, box := [x0, y0, x1, y1],
                    before_box := [before_x0, before_y0, before_x1, before_y1])
                order by nullif(drift, 'none') desc, y0, x0, fingerprint
            )[:{CHANGES_PER_STEP}]) as changes
            from changes semi join detailed using (trace)
            group by trace, pair_index
        ),
        strips as (
            -- `readStep` in trace.js takes this array apart.
            select trace, list(json_array(
                pair_index, drift, reason, severity, tier, hamming, round(cosine, 4), element_status, mime,
                fingerprint, scroll_dy, changes, change_count,
                baseline_index, baseline_action, baseline_picture.file,
                candidate_index, candidate_action, candidate_picture.file
            )) as steps
            from steps
            left join listed_changes using (trace, pair_index)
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
        select file, to_json(struct_pack(trace, first_drift_index, steps, problems, problem_count))
        from detailed
        left join strips using (trace)
        left join listed_problems using (trace)
        order by rank""")
    while batch := result.fetchmany(TRACES_PER_FILE):
        (folder / f"data/steps-{batch[0][0]}.js").write(_call("receiveSteps", batch))


def _call(function: str, rows: list[tuple[str, ...]]) -> bytes:
    items = ",\n".join(row[-1] for row in rows)
    return f"{function}([\n{items}\n]);\n".encode()
