-- One row is a run, among the last ten, that looked for a finding wherever it had been seen and found
-- it gone, although a later run saw it again. Ten runs let a finding that settles down stop being flaky.
with recent as (
    select distinct fingerprint, trace, runs_ago
    from sightings
    join run_order using (run_id)
    where runs_ago < 10
),

absences as (
    select spans.fingerprint, run_order.run_id, run_order.runs_ago
    from (
        select fingerprint, min(runs_ago) as newest, max(runs_ago) as oldest from recent group by fingerprint
    ) as spans
    join run_order on run_order.runs_ago > spans.newest and run_order.runs_ago < spans.oldest
    anti join recent on recent.fingerprint = spans.fingerprint and recent.runs_ago = run_order.runs_ago
)

select absences.fingerprint, absences.run_id
from absences
join recent on recent.fingerprint = absences.fingerprint and recent.runs_ago > absences.runs_ago
join finding_traces as places on places.fingerprint = recent.fingerprint and places.trace = recent.trace
left join checks
    on checks.run_id = absences.run_id
    and checks.trace = recent.trace
    and checks.pixels_compared >= places.needs_pixels
    and checks.every_screen >= places.needs_every_screen
group by absences.fingerprint, absences.run_id
having bool_and(checks.trace is not null)
