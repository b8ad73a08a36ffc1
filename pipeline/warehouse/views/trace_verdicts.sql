-- One row is a trace in a run, with exactly one verdict, as today's decisions have it. Only a trace checked
-- in full is `complete`, and only that can be `clean` or `minor`. A gap hides no worse drift in the rest.
with gaps as (
    select distinct run_id, trace, true as has_gap from problems where incomplete
),

-- A lost image gives moderate drift too, without anything having been seen.
really_changed as (
    select distinct run_id, trace, true as has_change
    from pair_verdicts
    semi join gaps using (run_id, trace)
    where drift = 'moderate' and element_status in ('compared', 'skipped')
),

decided as (
    select
        traces.* replace (
            case
                when rulings.subject is null then traces.drift
                when has_gap is null or rulings.drift <> 'none' then rulings.drift
            end as drift,
            case when rulings.subject is null then traces.first_drift_index else rulings.first_drift_index end
                as first_drift_index,
            case when rulings.subject is null then cause_index else rulings.pair_index end as cause_index,
            case when rulings.subject is null or rulings.drift in ('moderate', 'severe') then cause end as cause,
            -- The stored sentence may name just what has been decided since.
            case when rulings.subject is null then outcome end as outcome
        ),
        has_gap,
        has_change
    from traces
    left join gaps using (run_id, trace)
    left join really_changed using (run_id, trace)
    left join rulings on rulings.subject = 'trace' and rulings.run_id = traces.run_id and rulings.trace = traces.trace
)

select
    run_id,
    trace,
    case
        when status in ('baseline_only', 'candidate_only') then 'missing'
        when status <> 'compared' then 'unchecked'
        when drift = 'severe' or drift = 'moderate' and has_change then drift
        when has_gap then 'incomplete'
        when drift is null then 'unchecked'
        when drift = 'none' then 'clean'
        else drift
    end as verdict,
    status, drift, severity, first_drift_index, baseline_blobs, candidate_blobs,
    status = 'compared' and has_gap is null and drift is not null as complete,
    outcome, ending, route, cause, cause_index, task, baseline_success, candidate_success
from decided
