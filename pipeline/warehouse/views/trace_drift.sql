-- One row is a trace in a run, with what happened to it in words. `rank` 1 is the run's worst.
with steps as (
    select
        run_id,
        trace,
        count(*) as pairs,
        count(*) filter (drift <> 'none') as drifted_pairs,
        coalesce(
            arg_min(reason, pair_index) filter (drift = 'severe'),
            arg_min(reason, pair_index) filter (drift = 'moderate'),
            arg_min(reason, pair_index) filter (drift = 'minor')
        ) as reason
    from pairs
    group by run_id, trace
),

seen as (
    select run_id, trace, description, min(pair_index) as pair_index, max(drift) as drift
    from sightings
    where not accepted
    group by run_id, trace, description
),

words as (
    select
        run_id,
        trace,
        -- 'minor' < 'moderate' < 'severe' as text too.
        array_to_string(list(description order by drift desc, pair_index, description)[1:3], '; ')
        || case when count(*) > 3 then concat('; and ', count(*) - 3, ' more') else '' end as changes
    from seen
    group by run_id, trace
),

causes as (
    select
        run_id,
        trace,
        -- A whole digest would push the cause out of a one-line summary.
        regexp_replace(
            first(message order by incomplete desc, side, line, message), '([0-9a-f]{12})[0-9a-f]{52}', '\1…'
        ) as cause
    from problems
    group by run_id, trace
)

select
    run_id, trace, verdict, status, drift, severity, first_drift_index,
    coalesce(steps.pairs, 0) as pairs,
    coalesce(drifted_pairs, 0) as drifted_pairs,
    case
        when verdict = 'missing' then 'trace only in the ' || replace(status, '_only', '')
        when verdict = 'unchecked' then coalesce(cause, status)
        when verdict = 'incomplete' then concat_ws('; ', rtrim(cause, '.'), words.changes)
        else coalesce(words.changes, reason)
    end as summary,
    row_number() over (
        partition by run_id
        order by
            list_position(
                ['severe', 'unchecked', 'missing', 'incomplete', 'moderate', 'minor', 'clean'],
                case when verdict = 'incomplete' and drift = 'severe' then 'severe' else verdict end
            ),
            drifted_pairs desc,
            trace
    ) as rank
from trace_verdicts
left join steps using (run_id, trace)
left join words using (run_id, trace)
left join causes using (run_id, trace)
