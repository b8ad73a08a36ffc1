-- One row is a trace that a run checked well enough to say that an earlier finding is gone from it.
-- `every_screen` is false if a step was lost, blank or another page: that may hide a changed element.
with obscured as (
    select distinct run_id, trace
    from sightings
    where change in ('step_lost', 'navigation', 'blank') and not accepted
)

select
    verdicts.run_id,
    run_order.runs_ago,
    verdicts.trace,
    run_order.pixels_compared,
    obscured.trace is null as every_screen
from trace_verdicts as verdicts
join run_order on run_order.run_id = verdicts.run_id
left join obscured on obscured.run_id = verdicts.run_id and obscured.trace = verdicts.trace
where verdicts.verdict not in ('missing', 'incomplete', 'unchecked') and verdicts.candidate_blobs > 0
