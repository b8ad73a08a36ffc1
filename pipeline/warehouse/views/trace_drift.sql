-- One row is a trace in a run, with what happened to it in words: first its `outcome`, then the changes that
-- this does not name. `rank` 1 is the run's worst.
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
    from pair_verdicts
    group by run_id, trace
),

-- The outcome speaks for the step that shows the cause. Only an error there that it does not quote is added.
seen as (
    select run_id, trace, description, min(pair_index) as pair_index, max(drift) as drift
    from sightings
    left join (select run_id, trace, outcome, cause_index from trace_verdicts) as said using (run_id, trace)
    left join (
        select distinct run_id, trace, pair_index as cause_index, fingerprint, true as is_cause
        from sightings where whole_screen
    ) as causes using (run_id, trace, cause_index, fingerprint)
    where not accepted and (
        outcome is null
        or is_cause is null
        and not contains(outcome, coalesce('"' || after_text || '"', description))
        and (pair_index is distinct from cause_index or drift = 'severe' and kind = 'element')
    )
    group by run_id, trace, description
),

-- 'minor' < 'moderate' < 'severe' as text too.
placed as (
    select *, row_number() over (partition by run_id, trace order by drift desc, pair_index, description) as place
    from seen
),

words as (
    select
        run_id,
        trace,
        string_agg(description, '; ' order by place) filter (place <= 3)
        || case when count(*) > 3 then concat('; and ', count(*) - 3, ' more') else '' end as changes
    from placed
    group by run_id, trace
),

gaps as (
    select
        run_id,
        trace,
        -- A whole digest would push the cause out of a one-line summary.
        regexp_replace(
            first(message order by incomplete desc, side, line, message), '([0-9a-f]{12})[0-9a-f]{52}', '\1…'
        ) as gap
    from problems
    group by run_id, trace
),

told as (
    select
        *,
        nullif(concat_ws('; ', case when drift <> 'none' then outcome end, words.changes), '') as story
    from trace_verdicts
    left join steps using (run_id, trace)
    left join words using (run_id, trace)
    left join gaps using (run_id, trace)
)

select
    run_id, trace, verdict, status, drift, severity, first_drift_index,
    coalesce(told.pairs, 0) as pairs,
    coalesce(drifted_pairs, 0) as drifted_pairs,
    case
        when verdict = 'missing' then 'trace only in the ' || replace(status, '_only', '')
        when verdict = 'unchecked' then coalesce(gap, status)
        when not complete then concat_ws('; ', rtrim(gap, '.'), story)
        else coalesce(story, reason)
    end as summary,
    row_number() over (
        partition by run_id
        order by
            list_position(['severe', 'unchecked', 'missing', 'incomplete', 'moderate', 'minor', 'clean'], verdict),
            drifted_pairs desc,
            trace
    ) as rank,
    complete, outcome, ending, route, cause, cause_index, task
from told
