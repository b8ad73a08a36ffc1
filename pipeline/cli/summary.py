"""The few lines that end a run."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pipeline.cli.terminal import show, tell

if TYPE_CHECKING:
    from pipeline.dashboard.summary import Summary, TraceLine


def show_summary(summary: "Summary", tables: str | None = None) -> None:
    tell(*(f"Warning: {warning}" for warning in summary.warnings))
    clean = summary.counts["clean"] == summary.traces
    show(f"Run {summary.run_id}: {summary.headline}", colour="green" if clean else "yellow")
    show("  " + ", ".join(f"{count:,} {verdict}" for verdict, count in summary.counts.items() if count))
    _show_traces("Worst traces", summary.worst)
    _show_traces("Not fully checked", summary.not_fully_checked)
    show("")
    if tables:
        show(f"Tables:    {tables}")
    show(f"Dashboard: {summary.dashboard}")


def _show_traces(heading: str, traces: Sequence["TraceLine"]) -> None:
    if traces:
        width = max(len(trace.verdict) for trace in traces)
        show("", heading, *(f"  {line.verdict:{width}}  {line.trace}: {line.summary}" for line in traces))
