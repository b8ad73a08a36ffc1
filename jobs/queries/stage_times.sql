-- One row is a run, with its wall time and the seconds of each stage summed over shards.
select
    run_id,
    round(epoch(finished_at) - epoch(started_at), 1) as wall_seconds,
    round(read_seconds, 1) as read_seconds,
    round(align_seconds, 1) as align_seconds,
    round(score_seconds, 1) as score_seconds,
    round(screens_seconds, 1) as screens_seconds
from runs
order by finished_at desc, run_id desc
