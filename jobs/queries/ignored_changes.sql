-- One row is an ignore rule, or `accepted`, with what it hid in the latest run. Read it for rules that hide too much.
select ignored_by, count(*) as changes, count(distinct trace) as traces, min(description) as example
from changes
join run_order using (run_id)
where runs_ago = 0 and ignored_by is not null
group by ignored_by
order by changes desc, ignored_by
