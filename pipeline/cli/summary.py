"""The few lines that end a run."""

from typing import TYPE_CHECKING

from pipeline.cli.terminal import show, tell

if TYPE_CHECKING:
    from pipeline.dashboard.summary import Summary


def show_summary(summary: "Summary", tables: str | None = None) -> None:
    tell(*(f"Warning: {warning}" for warning in summary.warnings))
    clean = summary.drift == "none" and not summary.incomplete
    show(f"Run {summary.run_id}: {summary.headline}", colour="green" if clean else "yellow")
    show("  " + ", ".join(f"{count:,} {verdict}" for verdict, count in summary.counts.items() if count))
    if summary.worst:
        width = max(len(trace.verdict) for trace in summary.worst)
        show("", "Worst traces")
        show(*(f"  {trace.verdict:{width}}  {trace.trace}: {trace.summary}" for trace in summary.worst))
    show("")
    if tables:
        show(f"Tables:    {tables}")
    show(f"Dashboard: {summary.dashboard}")
