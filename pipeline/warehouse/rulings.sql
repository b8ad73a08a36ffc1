-- The rows of `rulings`. As text, 'minor' < 'moderate' < 'severe', and null stands for 'none'.
with findings as not materialized (
    select
        run_id, trace, pair_index, 'change' as subject, fingerprint, region, element_type, ignored_by,
        coalesce(nullif(drift, 'none'), case
            when change = 'moved' then 'minor'
            when element_type = 'error' and change in ('appeared', 'changed') then 'severe'
            else 'moderate'
        end) as level
    from element_changes
    where change not in ('scrolled_in', 'scrolled_out')

    union all

    select run_id, trace, pair_index, 'pair', fingerprint, null, null, ignored_by, null
    from pairs
    where fingerprint is not null
),

terms as (
    select fingerprint as name, decision, trace as only_trace, blob_id, covers_error, revoked from decisions
),

matches as materialized (
    from (
        from findings join terms on name = fingerprint
        union all
        from findings join terms on name = region
    )
    where coalesce(only_trace, trace) = trace and coalesce(ignored_by, 'accepted') in ('accepted', 'varies')
),

-- Steps that the candidate never reached go with the screen that it showed instead.
placed as (
    select
        matches.*,
        blob_id is null or coalesce(
            blob_id = candidate_blob_id,
            bool_or(blob_id = candidate_blob_id) over (partition by run_id, trace, name)
        ) as as_seen
    from matches
    join pairs using (run_id, trace, pair_index)
),

weighed as (
    select
        run_id, trace, pair_index, subject, fingerprint, element_type, max(level) as level,
        ignored_by as was_ignored_by,
        min(decision) filter (
            revoked is not true
            and as_seen
            and (covers_error or (element_type = 'error' and level = 'severe') is not true)
        ) as standing,
        bool_or(revoked and decision = ignored_by) as taken_back
    from placed
    group by all
),

turned as materialized (
    select
        run_id, trace, pair_index, subject, fingerprint, element_type, was_ignored_by,
        standing as ignored_by,
        case when standing is null then level else 'none' end as drift
    from weighed
    where case when was_ignored_by is null then standing is not null else standing is null and taken_back end
),

changes_now as (
    select
        stored.run_id, stored.trace, stored.pair_index,
        max(nullif(stored.drift, 'none')) as worst_before,
        max(nullif(coalesce(turned.drift, stored.drift), 'none')) as worst
    from (from element_changes semi join turned using (run_id, trace, pair_index)) as stored
    left join turned
        on subject = 'change'
        and turned.run_id = stored.run_id
        and turned.trace = stored.trace
        and turned.pair_index = stored.pair_index
        and turned.fingerprint = stored.fingerprint
        and turned.element_type is not distinct from stored.element_type
        and turned.was_ignored_by is not distinct from stored.ignored_by
    group by all
),

pair_parts as (
    select
        stored.*,
        worst,
        own.subject is not null and own.ignored_by is null as reopened,
        case when own.subject is null then stored.ignored_by else own.ignored_by end as ignored_now,
        -- What the pair's changes did not account for: its own finding, an embedding, or a scroll.
        case when nullif(stored.drift, 'none') > coalesce(worst_before, '') then stored.drift end as rest,
        case
            when finding_kind in ('resized', 'moved') then 'minor'
            when finding_kind in ('other_value', 'other_answer') then 'moderate'
            when finding_kind = 'records' then severity
            else 'severe'
        end as own_level
    from (from pairs semi join turned using (run_id, trace, pair_index)) as stored
    left join changes_now using (run_id, trace, pair_index)
    left join (from turned where subject = 'pair') as own using (run_id, trace, pair_index)
),

pairs_now as materialized (
    select
        run_id, trace, pair_index, 'pair' as subject, ignored_now as ignored_by,
        coalesce(greatest(
            worst,
            case
                when reopened then own_level
                when fingerprint is not null and ignored_now is null
                    then coalesce(rest, least(own_level, nullif(drift, 'none')))
                when fingerprint is not null and ignored_by is null then null
                -- An embedding would otherwise keep an accepted redesign flagged.
                when tier = 'semantic' and rest = severity and coalesce(worst, 'minor') = 'minor' then null
                else rest
            end,
            case when detour or scroll_dy <> 0 and fingerprint is null then 'minor' end
        ), 'none') as drift
    from pair_parts
),

steps_now as (
    select
        run_id, trace, pair_index,
        nullif(stored.drift, 'none') as before,
        nullif(coalesce(pairs_now.drift, stored.drift), 'none') as level
    from (from pairs semi join turned using (run_id, trace)) as stored
    left join pairs_now using (run_id, trace, pair_index)
),

traces_now as (
    select
        run_id, trace, 'trace' as subject,
        -- A verdict that none of the pairs accounted for stands.
        coalesce(greatest(
            max(level), case when nullif(drift, 'none') > coalesce(max(before), '') then drift end
        ), 'none') as drift_now,
        min(pair_index) filter (level is not null) as first_drift_index,
        first(pair_index order by level desc nulls last, pair_index) filter (level > 'minor') as pair_index
    from steps_now
    join (select run_id, trace, drift from traces) using (run_id, trace)
    group by run_id, trace, drift
)

from turned where subject = 'change'
union all by name
from pairs_now
union all by name
select * rename (drift_now as drift) from traces_now
