-- One row is a finding, with how many runs ago it was first and last seen.
select
    fingerprint,
    max(runs_ago) as first_seen_runs_ago,
    min(runs_ago) as last_seen_runs_ago,
    count(distinct runs_ago) as runs_seen
from sightings
join run_order using (run_id)
group by fingerprint
