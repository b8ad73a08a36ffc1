-- One row is a trace of the latest run that is missing, unreadable or only partly compared.
select trace, verdict, summary
from trace_drift
join run_order using (run_id)
where runs_ago = 0 and not complete
order by rank
