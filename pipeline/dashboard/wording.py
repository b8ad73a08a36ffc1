"""A run's row of `run_summary`, put into sentences."""

from collections.abc import Mapping
from typing import Any

from pipeline.dashboard.summary import DRIFTED, NOT_FULLY_CHECKED


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def headline(run: Mapping[str, Any]) -> str:
    drifted, gaps = (sum(run[verdict] for verdict in group) for group in (DRIFTED, NOT_FULLY_CHECKED))
    traces = plural(run["traces"], "trace")
    if drifted and gaps:
        return f"{drifted:,} of {traces} drifted, and {gaps:,} more could not be fully checked."
    if drifted:
        return f"{drifted:,} of {traces} drifted."
    if gaps:
        return f"{gaps:,} of {traces} could not be fully checked."
    return f"No drift in {traces}."


def warnings(run: Mapping[str, Any], element_statuses: Mapping[str, int]) -> list[str]:
    """What went wrong with the run as a whole, each with its likely mend."""
    found = []
    paired = sum(run[verdict] for verdict in (*DRIFTED, "incomplete", "clean"))
    if run["baseline_only"] and run["candidate_only"] and not paired:
        found.append(
            "No trace pairs up. Point --baseline and --candidate at the same level of their archives, or, "
            "if file names differ between runs, use --pair-by tag:NAME or --pair-by session_tag."
        )
    if run["unreadable"] + run["ambiguous"] == run["traces"]:
        found.append("No trace could be read and paired. The `problems` table gives the cause for each file.")
    elif not run["baseline_blobs"] and not run["candidate_blobs"]:
        found.append(
            "No trace has a blob, so nothing was compared. Record screenshots as `blob_ref` records or "
            "inside the messages, or make traces from folders of screenshots with `pipeline pack`."
        )
    elif not (run["baseline_blobs"] and run["candidate_blobs"]):
        side = "candidate" if run["baseline_blobs"] else "baseline"
        found.append(
            f"No {side} trace has a blob. Check that its recording keeps screenshots: "
            "`shadow replay` drops them all."
        )
    if element_statuses.get("missing") and not element_statuses.get("compared"):
        found.append(
            "No blob was found for the screens that differ, so none was compared. "
            "Name the stores with --blobs DIR, once for each."
        )
    return found
