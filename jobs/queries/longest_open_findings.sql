-- One row is a finding that is neither new, resolved nor accepted, the oldest first.
select fingerprint, state, description, first_seen_run, runs_seen, traces
from findings
where state in ('recurring', 'flaky', 'unchecked')
order by first_seen, fingerprint
