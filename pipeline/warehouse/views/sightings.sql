-- One row is a finding seen in one pair: a changed element, a region of `parts` such elements, or a whole step
-- or trace that differs. What a rule ignores, what varies and what only scrolled is no finding. `kind` is
-- `element`, or the pair's `finding_kind`, which is worked out for a run of schema 1.
with elements as not materialized (
    select
        run_id, trace, pair_index, fingerprint, change, element_type, before_text, after_text, description,
        drift, ignored_by is not null as accepted, region, y0, x0
    from changes
    where change not in ('scrolled_in', 'scrolled_out') and coalesce(ignored_by, 'accepted') = 'accepted'
),

-- The worst of a region's changes speaks for it, and words come before looks.
regions as (
    select *, count(*) over region_rows as parts
    from elements
    where region is not null
    window region_rows as (partition by run_id, trace, pair_index, region)
    qualify 1 = row_number() over (
        region_rows
        order by accepted, nullif(drift, 'none') desc nulls last, change = 'visual', y0, x0, fingerprint
    )
),

steps as (
    select
        run_id, trace, pair_index, fingerprint, drift, ignored_by, reason,
        case when candidate_index is null then 'lost' else 'added' end as fate,
        case when candidate_index is null then 'baseline' else 'candidate' end as side,
        coalesce(', after ' || coalesce(candidate_action, baseline_action), '') as after_action,
        case
            when finding_kind is not null then finding_kind
            when one_sided then 'unmatched_trace'
            when candidate_index is null or baseline_index is null then 'unmatched'
            when context_changed then 'navigation'
            else 'blank'
        end as kind
    from pair_verdicts
    left join (
        select run_id, trace, true as one_sided from traces where status in ('baseline_only', 'candidate_only')
    ) as alone using (run_id, trace)
    where fingerprint is not null and coalesce(ignored_by, 'accepted') = 'accepted'
)

select
    run_id, trace, pair_index, fingerprint, change, element_type, before_text, after_text, description,
    drift, accepted, false as whole_screen, 'element' as kind, region, 1::bigint as parts
from elements
where region is null

union all

select
    run_id, trace, pair_index, region, change, element_type, before_text, after_text,
    description || case when parts > 1 then concat(', and ', parts - 1, ' more beside it') else '' end,
    drift, accepted, false, 'element', region, parts
from regions

union all

select
    run_id, trace, pair_index, fingerprint,
    case kind
        when 'unmatched_trace' then 'trace_' || fate
        when 'unmatched' then 'step_' || fate
        else kind
    end,
    null, null, null,
    case kind
        when 'unmatched_trace' then 'trace only in the ' || side
        when 'unmatched' then 'step only in the ' || side || after_action
        when 'navigation' then 'another page altogether' || after_action
        when 'blank' then 'blank screen' || after_action
        else coalesce(replace(reason, ' (accepted)', ''), replace(kind, '_', ' '))
    end,
    drift, ignored_by is not null, true, kind, null, 1
from steps
