-- One row is a trace in a run, with exactly one verdict. Only a trace checked in full can be `clean`.
with gaps as (
    select distinct run_id, trace from problems where incomplete
)

select
    traces.run_id,
    traces.trace,
    case
        when traces.status in ('baseline_only', 'candidate_only') then 'missing'
        when traces.status <> 'compared' then 'unchecked'
        when gaps.trace is not null then 'incomplete'
        when traces.drift is null then 'unchecked'
        when traces.drift = 'none' then 'clean'
        else traces.drift
    end as verdict,
    traces.status,
    traces.drift,
    traces.severity,
    traces.first_drift_index,
    traces.baseline_blobs,
    traces.candidate_blobs
from traces
left join gaps on gaps.run_id = traces.run_id and gaps.trace = traces.trace
