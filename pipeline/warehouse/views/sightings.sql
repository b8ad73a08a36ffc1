-- One row is a finding seen in one pair: a changed element, or a whole step or trace that differs.
-- What a rule ignores, or what only scrolled, is no finding.
with steps as (
    select
        run_id, trace, pair_index, fingerprint, drift, ignored_by,
        coalesce(candidate_action, baseline_action) as last_action,
        case
            when reason like 'trace only in the baseline%' then 'trace_lost'
            when reason like 'trace only in the candidate%' then 'trace_added'
            when candidate_index is null then 'step_lost'
            when baseline_index is null then 'step_added'
            when context_changed then 'navigation'
            else 'blank'
        end as change
    from pairs
    where fingerprint is not null
)

select
    run_id, trace, pair_index, fingerprint, change, element_type, before_text, after_text, description,
    drift, ignored_by is not null as accepted, false as whole_screen
from changes
where change not in ('scrolled_in', 'scrolled_out') and coalesce(ignored_by, 'accepted') = 'accepted'

union all

select
    run_id, trace, pair_index, fingerprint, change, null, null, null,
    case change
        when 'trace_lost' then 'trace only in the baseline'
        when 'trace_added' then 'trace only in the candidate'
        when 'step_lost' then concat('step only in the baseline', ', after ' || last_action)
        when 'step_added' then concat('step only in the candidate', ', after ' || last_action)
        when 'navigation' then concat('another page altogether', ', after ' || last_action)
        else concat('blank screen', ', after ' || last_action)
    end,
    drift, ignored_by is not null, true
from steps
