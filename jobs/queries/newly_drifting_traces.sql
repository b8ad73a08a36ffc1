-- One row is a trace that was clean in the run before the latest, and is not now.
with clean_before as (
    select trace
    from trace_verdicts
    join run_order using (run_id)
    where runs_ago = 1 and verdict = 'clean'
)

select trace, verdict, summary
from trace_drift
join run_order using (run_id)
join clean_before using (trace)
where runs_ago = 0 and verdict <> 'clean'
order by rank
