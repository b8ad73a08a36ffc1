-- One row is a trace that a run checked well enough to say that an earlier finding is gone from it.
-- `every_screen` is false if a step was lost, blank or another page, or the agent never got to the end.
with obscured as (
    select distinct run_id, trace, true as is_obscured
    from pair_verdicts
    where ignored_by is null and (
        candidate_index is null and detour is not true
        or finding_kind in ('navigation', 'blank', 'missed_milestone', 'ended_elsewhere', 'loop')
        or finding_kind is null and fingerprint is not null and baseline_index is not null
    )
)

select run_id, runs_ago, trace, pixels_compared, is_obscured is null as every_screen
from trace_verdicts
join run_order using (run_id)
left join obscured using (run_id, trace)
where complete and candidate_blobs > 0
