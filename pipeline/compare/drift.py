"""The verdict to act on, for each pair and each trace, as column operations."""

import polars as pl

from pipeline.compare.severity import LEVEL, level


def judge_pairs(pairs: pl.DataFrame) -> pl.DataFrame:
    """Joins `severity` and the findings into `drift`, `reason` and `element_status`."""
    tier, status, severity = pl.col("tier"), pl.col("element_status"), pl.col("severity")
    seen = pl.col("level").cast(LEVEL).fill_null(level("none"))
    # Once the pixels have been compared, a dHash has nothing to add. An embedding may.
    counts = pl.col("severity_counts").fill_null(True) & (
        status.ne_missing("compared") | (tier == "semantic")
    )
    outweighs = counts & (severity > seen)
    by_records = pl.coalesce(
        pl.when(tier == "identical").then(pl.lit("same bytes")),
        pl.when(tier == "semantic").then(pl.format("embedding cosine {}", pl.col("cosine").round(3))),
        pl.when(tier == "phash").then(pl.format("dHash distance {}", "hamming")),
        pl.lit("other bytes, and no hash or embedding"),
    )
    return pairs.with_columns(
        drift=pl.when(outweighs).then(severity).otherwise(seen),
        reason=pl.when(outweighs).then(by_records).otherwise(pl.coalesce("reason", by_records)),
        element_status=pl.coalesce(status, pl.when(tier == "identical").then(tier), pl.lit("skipped")),
        mime=pl.coalesce("candidate_mime", "baseline_mime"),
    )


def judge_traces(traces: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """A trace takes the worst of its pairs, but is never clean while a part of it went unchecked."""
    worst = pairs.group_by("trace").agg(
        pl.col("severity", "drift").max(),
        first_drift_index=pl.col("pair_index").filter(pl.col("drift") != "none").min(),
    )
    one_sided = pl.when(pl.col("status").str.ends_with("_only")).then(level("severe"))
    unproven = pl.col("incomplete") & (pl.col("drift") == "none")
    return traces.join(worst, on="trace", how="left", maintain_order="left").with_columns(
        pl.when(unproven).then(None).otherwise(pl.coalesce(name, one_sided)).alias(name)
        for name in ("severity", "drift")
    )
