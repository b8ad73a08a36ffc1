-- One row is a change, however many traces and runs hold it, with its state as of the latest run.
-- `traces`, `sightings` and the example are from the last run that saw it.
with history as (
    select fingerprint, min(runs_ago) as newest, max(runs_ago) as oldest, count(distinct run_id) as runs_seen
    from sightings
    join run_order using (run_id)
    group by fingerprint
),

examples as (
    select
        sightings.fingerprint, change, element_type, before_text, after_text, description, drift, accepted,
        trace, pair_index, run_id, finished_at, newest, oldest, runs_seen,
        count(distinct trace) over same_finding as traces,
        count(*) over same_finding as sightings
    from sightings
    join run_order using (run_id)
    join history on history.fingerprint = sightings.fingerprint and history.newest = run_order.runs_ago
    window same_finding as (partition by sightings.fingerprint)
    qualify row_number() over (partition by sightings.fingerprint order by trace, pair_index) = 1
),

open_findings as (
    select distinct fingerprint from finding_traces where not cleared
),

flaky as (
    select distinct fingerprint from comebacks
)

select
    examples.fingerprint,
    case
        when accepted and open_findings.fingerprint is not null then 'accepted'
        when newest > 0 and open_findings.fingerprint is not null then 'unchecked'
        when flaky.fingerprint is not null and not accepted then 'flaky'
        when newest > 0 then 'resolved'
        when runs_seen = 1 then 'new'
        else 'recurring'
    end as state,
    description, drift, change, element_type, before_text, after_text, traces, sightings, runs_seen,
    first_run.run_id as first_seen_run,
    first_run.finished_at as first_seen,
    examples.run_id as last_seen_run,
    examples.finished_at as last_seen,
    newest as last_seen_runs_ago,
    trace as example_trace,
    pair_index as example_pair_index
from examples
join run_order as first_run on first_run.runs_ago = examples.oldest
left join open_findings on open_findings.fingerprint = examples.fingerprint
left join flaky on flaky.fingerprint = examples.fingerprint
