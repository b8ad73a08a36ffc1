-- One row is a tag in a run, with how often the agent recorded a success and how many steps it took, on each
-- side, and the candidate's change since the tag's run before. A trace that records neither is not averaged in.
with tags as (
    select distinct run_id, trace, key, value from trace_tags
),

totals as (
    select
        run_id, key, value,
        count(*) as traces,
        avg(baseline_success::integer) as baseline_success,
        avg(candidate_success::integer) as candidate_success,
        avg(baseline_blobs) as baseline_steps,
        avg(candidate_blobs) as candidate_steps
    from tags
    join traces using (run_id, trace)
    group by run_id, key, value
)

select
    run_id, finished_at, runs_ago, key, value, traces,
    baseline_success, candidate_success, baseline_steps, candidate_steps,
    candidate_success - lag(candidate_success) over in_time as success_change,
    candidate_steps - lag(candidate_steps) over in_time as steps_change
from totals
join run_order using (run_id)
window in_time as (partition by key, value order by runs_ago desc)
