-- One row is a change that the latest run saw for the first time, the most widespread first.
select fingerprint, drift, description, traces, example_trace
from findings
where state = 'new'
order by traces desc, description, fingerprint
