"""The few lines that end a run."""

from collections.abc import Sequence

from pipeline.cli.terminal import show, tell
from pipeline.dashboard.summary import Summary, TraceLine


def show_summary(summary: Summary, tables: str | None = None) -> None:
    tell(
        *(f"Warning: {warning}" for warning in summary.warnings), *(f"Note: {hint}" for hint in summary.hints)
    )
    colour = "green" if summary.green else "red" if summary.counts["severe"] else "yellow"
    show(f"Run {summary.run_id}: {summary.headline}", colour=colour)
    show("  " + ", ".join(f"{count:,} {verdict}" for verdict, count in summary.counts.items() if count))
    _show_traces("Worst traces", summary.worst)
    _show_traces(
        "Not fully checked", [line for line in summary.not_fully_checked if line.verdict != "missing"]
    )
    if summary.missing_traces:
        show("", summary.missing_traces.replace("`", ""))
    show("")
    if tables:
        show(f"Tables:    {tables}")
    show(f"Dashboard: {summary.dashboard}")
    if summary.dashboard_url:
        show(f"Hosted at: {summary.dashboard_url}")


def _show_traces(heading: str, traces: Sequence[TraceLine]) -> None:
    if traces:
        width = max(len(trace.verdict) for trace in traces)
        show("", heading, *(f"  {line.verdict:{width}}  {line.trace}: {line.summary}" for line in traces))
