-- One row is a cause of problems in a run. `incomplete` is false if every one of them was repaired.
select
    run_id,
    code,
    coalesce(bool_or(incomplete), false) as incomplete,
    count(*) as problems,
    count(distinct trace) as traces,
    first(trace order by trace, side, line, message) as example_trace,
    first(path order by trace, side, line, message) as example_path,
    first(line order by trace, side, line, message) as example_line,
    first(message order by trace, side, line, message) as example_message
from problems
group by run_id, code
