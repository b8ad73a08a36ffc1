-- One row is a change, however many traces and runs hold it, with its state as of the latest run.
-- `traces`, `sightings` and the example are from the last run that saw it.
with latest as (
    select
        fingerprint, run_id, finished_at, first_seen_runs_ago, last_seen_runs_ago, runs_seen,
        count(distinct trace) as traces,
        count(*) as sightings,
        bool_and(accepted) as accepted,
        min(struct_pack(trace, pair_index, description, drift, change, element_type, before_text, after_text))
            as example
    from sightings
    join run_order using (run_id)
    join finding_history using (fingerprint)
    where runs_ago = last_seen_runs_ago
    group by all
),

-- A trace that stayed away for ten runs, while others still showed the finding, is taken as retired.
still_open as (
    select distinct fingerprint, true as is_open
    from finding_traces as here
    join finding_history as anywhere using (fingerprint)
    where not cleared and here.last_seen_runs_ago < anywhere.last_seen_runs_ago + 10
),

flaky as (
    select distinct fingerprint, true as is_flaky from comebacks
)

select
    fingerprint,
    case
        when is_open and accepted then 'accepted'
        when is_open and last_seen_runs_ago > 0 then 'unchecked'
        when is_flaky and not accepted then 'flaky'
        when last_seen_runs_ago > 0 then 'resolved'
        when runs_seen = 1 then 'new'
        else 'recurring'
    end as state,
    example.description, example.drift, example.change, example.element_type,
    example.before_text, example.after_text,
    traces, sightings, runs_seen,
    first_run.run_id as first_seen_run,
    first_run.finished_at as first_seen,
    latest.run_id as last_seen_run,
    latest.finished_at as last_seen,
    last_seen_runs_ago,
    example.trace as example_trace,
    example.pair_index as example_pair_index
from latest
join run_order as first_run on first_run.runs_ago = first_seen_runs_ago
left join still_open using (fingerprint)
left join flaky using (fingerprint)
