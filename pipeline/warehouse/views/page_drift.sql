-- One row is a page in a run, with how many of the steps on it drifted. A page is its URL, less the query and
-- with each number as `{n}`, or else its most prominent line. `flagged` is moderate or severe drift.
with steps as (
    select
        run_id, trace, drift,
        coalesce(
            regexp_replace(
                regexp_replace(coalesce(baseline_url, candidate_url), '[?#].*', ''), '([^/]/)[0-9]+\b', '\1{n}', 'g'
            ),
            page
        ) as page
    from pair_verdicts
)

select
    run_id,
    page,
    count(*) as steps,
    count(*) filter (drift in ('moderate', 'severe')) as flagged,
    count(*) filter (drift = 'minor') as minor,
    count(distinct trace) filter (drift in ('moderate', 'severe')) as flagged_traces,
    flagged / count(*) as flagged_share
from steps
where page is not null
group by run_id, page
