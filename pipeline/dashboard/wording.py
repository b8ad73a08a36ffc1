"""A run's figures, put into sentences. Users' text stands between backticks, where Markdown leaves it be."""

from collections.abc import Mapping, Sequence
from typing import Any

from pipeline.dashboard.summary import DRIFTED, NOT_FULLY_CHECKED
from pipeline.warehouse.faults import LeftOut

Row = Mapping[str, Any]

# More would crowd out the verdict. `pipeline verify` lists them all.
NAMED_RUNS = 5


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: object) -> str:
    return "`" + (" ".join(str(text).replace("`", "'").split()) or " ") + "`"


def headline(run: Row) -> str:
    """`run` is a row of `run_summary`, with `detours`, `minor_is_green`, `same_files` and `has_gap`."""
    drifted, gaps = (sum(run[verdict] for verdict in group) for group in (DRIFTED, NOT_FULLY_CHECKED))
    harmless = run["minor"] if run["minor_is_green"] else 0
    drifted -= harmless
    traces = plural(run["traces"], "trace")
    if drifted and gaps:
        return f"{drifted:,} of {traces} drifted, and {gaps:,} more could not be fully checked."
    if drifted and run["partly_checked"]:
        return (
            f"{drifted:,} of {traces} drifted, and {run['partly_checked']:,} of those had a part unchecked."
        )
    if drifted:
        return f"{drifted:,} of {traces} drifted."
    if gaps:
        return f"{gaps:,} of {traces} could not be fully checked."
    if run["has_gap"]:
        return f"No drift in {traces}, but some input could not be read."
    if run["same_files"]:
        return f"No drift in {traces}, but {run['same_files']:,} of them met only the same file again."
    if harmless and run["detours"] == harmless:
        return f"Nothing changed in {traces}. {harmless:,} ended as usual after a detour."
    if harmless:
        return f"Nothing changed in {traces}. {harmless:,} only scrolled, moved or took a detour."
    return f"No drift in {traces}."


def missing(run: Row, examples: Mapping[str, Sequence[str]]) -> str | None:
    """All the traces that are on one side only, in one line. `examples` names a few, by status."""
    parts = []
    for side in ("baseline", "candidate"):
        if count := run[f"{side}_only"]:
            names = examples[f"{side}_only"]
            more = f" and {count - len(names):,} more" if count > len(names) else ""
            parts.append(
                f"{plural(count, 'trace')} only in the {side}: {', '.join(map(quoted, names))}{more}"
            )
    return "; ".join(parts) or None


def warnings(run: Row, element_statuses: Mapping[str, int]) -> list[str]:
    """What went wrong with the run as a whole, each with its likely mend."""
    found = []
    if run["same_files"]:
        found.append(
            f"For {run['same_files']:,} of {plural(run['traces'], 'trace')}, the candidate and a baseline "
            "are the same file, by one path or through a link, so nothing can differ. Check --baseline "
            "and --candidate."
        )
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


def little_checked(pages: int, worst: Row) -> str:
    where = f"{quoted(worst['page'])} in " if worst["page"] else ""
    return (
        f"So much varies on {plural(pages, 'page')} that little was checked there: up to "
        f"{worst['varied_share']:.0%} of the screen, on {where}{quoted(worst['trace'])}. The view "
        "`variation` lists what was learned. Check that the baselines are good runs of one version of a site."
    )


def left_out(folders: Sequence[LeftOut]) -> list[str]:
    named = [
        f"Run {quoted(folder.name)} is {folder.fault} and left out: {quoted(folder.detail)}. {folder.remedy}"
        for folder in folders[:NAMED_RUNS]
    ]
    more = len(folders) - len(named)
    return [*named, f"{more:,} more are left out. `pipeline verify` lists them."] if more else named
