"""The data behind the list of traces, as scripts: a page on disk may fetch nothing else."""

from collections.abc import Iterable
from typing import Any

from duckdb import DuckDBPyConnection

from pipeline.storage import Location

# Some ten megabytes of words, which a browser still searches as one types.
MAX_SEARCHED = 150_000


def array(results: Iterable[tuple[Any, ...]]) -> str:
    """The JSON in each row's last column, as one array."""
    return "[\n" + ",\n".join(row[-1] for row in results) + "\n]"


def write_trace_list(db: DuckDBPyConnection, folder: Location) -> None:
    listed = db.execute("""
        with tags as (
            select trace, list_sort(list(distinct concat(key, '=', value))) as tags
            from trace_tags group by trace
        ),
        codes as (
            select trace, list_sort(list(distinct code)) as codes from problems group by trace
        )
        -- `readTrace` in common.js takes this array apart.
        select json_array(
            trace, verdict, partly, outcome, detail, pairs, drifted_pairs, cause, status,
            coalesce(tags, []), coalesce(codes, []), file
        )
        from verdicts
        left join tags using (trace)
        left join codes using (trace)
        left join (select trace, file from detailed) using (trace)
        order by rank""").fetchall()
    (folder / "data/traces.js").write(f"const traceRows = {array(listed)};\n".encode())


def write_words(db: DuckDBPyConnection, folder: Location) -> int:
    """What the search looks in, beyond a trace's own row. Returns how many changes it leaves out."""
    db.execute("""
        create view words as
        select trace, concat_ws(' ', fingerprint, description) as words, fingerprint as key
        from seen
        union
        select trace, concat_ws(' ', fingerprint, description), region
        from boxes where region is not null and coalesce(ignored_by, 'accepted') = 'accepted'""")
    # The overview links to the traces of a finding by searching for it, so those come first.
    found = db.execute(f"""
        with searched as (
            select trace, words, count(*) over () as total
            from words join (select trace, rank from verdicts) using (trace)
            order by key in (select key from examples union select fingerprint from listed_findings) desc,
                rank, words
            limit {MAX_SEARCHED}
        ),
        every as (
            from searched union all select trace, task, 0 from verdicts where task is not null
        )
        select max(total), json_array(trace, array_to_string(list_sort(list(words)), ' '))
        from every group by trace order by trace""").fetchall()
    (folder / "data/words.js").write(f"const traceWords = {array(found)};\n".encode())
    return max([0, *(total - MAX_SEARCHED for total, _ in found)])
