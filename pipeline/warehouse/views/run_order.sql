-- One row is a run, with its distance from the latest: 0 is the latest, 1 the one before.
select
    run_id,
    finished_at,
    row_number() over (order by finished_at desc, run_id desc) - 1 as runs_ago,
    coalesce(json_extract_string(settings, '$.elements') = 'true', true) as pixels_compared
from runs
