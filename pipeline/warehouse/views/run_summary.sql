-- One row is a run, with its traces counted by verdict. The seven counts add up to `traces`.
select
    run_id,
    runs.started_at,
    runs.finished_at,
    runs_ago,
    baseline,
    candidate,
    -- 'minor' < 'moderate' < 'severe' as text too. Null if no trace could be judged.
    coalesce(max(nullif(drift, 'none')), max(drift)) as drift,
    count(trace) as traces,
    count(*) filter (verdict = 'severe') as severe,
    count(*) filter (verdict = 'moderate') as moderate,
    count(*) filter (verdict = 'minor') as minor,
    count(*) filter (verdict = 'missing') as missing,
    count(*) filter (verdict = 'incomplete') as incomplete,
    count(*) filter (verdict = 'unchecked') as unchecked,
    count(*) filter (verdict = 'clean') as clean,
    count(*) filter (status = 'baseline_only') as baseline_only,
    count(*) filter (status = 'candidate_only') as candidate_only,
    count(*) filter (status = 'unreadable') as unreadable,
    count(*) filter (status = 'ambiguous') as ambiguous,
    coalesce(sum(baseline_blobs), 0)::bigint as baseline_blobs,
    coalesce(sum(candidate_blobs), 0)::bigint as candidate_blobs
from runs
join run_order using (run_id)
left join trace_verdicts using (run_id)
group by run_id, runs.started_at, runs.finished_at, runs_ago, baseline, candidate
