"""How each trace ended, whether it left the usual route and who is the cause, as column operations."""

import polars as pl

from pipeline.compare.findings import Finding
from pipeline.screens.model import MOVEMENTS, Change

# As much of a text as fits in a sentence.
MAX_WORDS = 80

_KIND = pl.col("finding_kind")
_COUNTS = pl.col("drift").is_in(["moderate", "severe"])
_LIVE = pl.col("detour").is_not_null()
_ALONE = pl.col("baseline_index").is_null() | pl.col("candidate_index").is_null()
_ANOTHER_PAGE = _COUNTS & (_KIND.is_in(["navigation", "blank"]) | (_ALONE & ~_LIVE)).fill_null(False)


def with_outcomes(traces: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """A trace that could not be judged has none. Exact mode has no `blame`, and goes by the rows."""
    other_action = (pl.col("baseline_action") != pl.col("candidate_action")).fill_null(False)
    blame = pl.coalesce(
        "blame",
        pl.when(~_LIVE & (_ALONE | (_ANOTHER_PAGE & other_action))).then(pl.lit("agent")),
        pl.lit("site"),
    )
    is_screen = pl.col("candidate_index").is_not_null() & (pl.col("element_status") != "not_image")
    changed = _COUNTS & (pl.col("told").is_not_null() | ~_LIVE)
    order = (pl.col("pair_index") + pl.len() * pl.col("aside").fill_null(False)).filter(_COUNTS)
    by_trace = (
        pairs.with_columns(blame=blame)
        .group_by("trace")
        .agg(
            *(
                pl.col(name).filter(_COUNTS).sort_by(order).first()
                for name in ("blame", "lead", "told", "reason", "finding_kind")
            ),
            cause_index=pl.col("pair_index").filter(_COUNTS).sort_by(order).first(),
            elsewhere=_ANOTHER_PAGE.last() | (_COUNTS & (_KIND == "ended_elsewhere")).any(),
            changed=changed.filter(is_screen).last(),
            missed=(_COUNTS & (_KIND == "missed_milestone")).any(),
            wandered=(pl.col("detour") | _ANOTHER_PAGE).any(),
        )
    )
    ending = pl.when("elsewhere").then(pl.lit("elsewhere")).when("changed").then(pl.lit("changed"))
    route = (
        pl.when(pl.col("elsewhere") | pl.col("missed"))
        .then(pl.lit("diverged"))
        .when("wandered")
        .then(pl.lit("detour"))
    )
    who = (
        pl.when(pl.col("blame") == "site")
        .then(pl.lit("the site changed"))
        .otherwise(pl.lit("the agent went another way"))
    )
    step, what = pl.col("cause_index") + 1, pl.coalesce("told", "reason")
    sentence = pl.coalesce(
        pl.when(pl.col("lead").is_not_null() & (pl.col("told").is_null() | _KIND.is_not_null())).then("lead"),
        pl.format("{} at step {}: {}", pl.coalesce("lead", who), step, what),
        pl.when("wandered").then(pl.lit("ended as usual after a detour")),
        pl.lit("ended as usual"),
    )
    columns = {
        "ending": ending.otherwise(pl.lit("same")),
        "route": route.otherwise(pl.lit("same")),
        "cause": pl.col("blame"),
        "cause_index": pl.col("cause_index"),
        "outcome": sentence,
    }
    judged = (pl.col("status") == "compared") & pl.col("drift").is_not_null()
    return traces.join(by_trace, on="trace", how="left", maintain_order="left").with_columns(
        **{name: pl.when(judged).then(value) for name, value in columns.items()}
    )


def told(finding: Finding) -> str | None:
    """The worst change of a step in a few words, if any counts."""
    counted = [it for it in finding.changes if not it.ignored_by and it.change not in MOVEMENTS]
    if not counted:
        return None
    first = min(counted, key=lambda it: (it.drift != "severe", it.change == "visual", it.change != "changed"))
    others = len({it.region or it.fingerprint for it in counted}) - 1
    return _in_words(first) + (f", and {others} more" if others else "")


def _in_words(change: Change) -> str:
    old, new = change.before_value or change.before_text, change.after_value or change.after_text
    before, after = (
        f'"{it if len(it) <= MAX_WORDS else it[: MAX_WORDS - 1] + "…"}"' if it else None for it in (old, new)
    )
    if change.change == "visual":
        return (
            f"{after or before or ('the layout' if change.aspect == 'layout' else 'a part')} looks different"
        )
    if change.change == "changed":
        return f"{before or 'a text'} → {after or 'another text'}"
    if change.change == "removed":
        return f"{before or 'a text'} is gone"
    return f"{'the error ' * (change.element_type == 'error')}{after or 'a text'} appeared"
