-- One row is a kind of action in a run, with how many of the screens after it drifted. `flagged` is moderate or
-- severe drift. A run of schema 1 has only the action as written, `name(arguments)`.
with steps as (
    select
        run_id, trace, drift,
        coalesce(
            candidate_action_name, baseline_action_name, split_part(coalesce(candidate_action, baseline_action), '(', 1)
        ) as action
    from pair_verdicts
)

select
    run_id,
    action,
    count(*) as steps,
    count(*) filter (drift in ('moderate', 'severe')) as flagged,
    count(*) filter (drift = 'minor') as minor,
    count(distinct trace) filter (drift in ('moderate', 'severe')) as flagged_traces,
    flagged / count(*) as flagged_share
from steps
where action <> ''
group by run_id, action
