"""Applies reviewers' decisions to what was found."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from pipeline.compare.findings import Finding
from pipeline.decisions.model import Decisions
from pipeline.media import Shot
from pipeline.screens.model import ACCEPTED, ScreenDiff


@dataclass(frozen=True)
class Sighting:
    """Where a finding was made."""

    trace: str
    after: Callable[[], Shot | None]
    """The candidate's screen, if it has one that can be opened."""
    against: Callable[[Shot], Finding]
    """Compares that screen with another, by the rules of this run."""


def decided(finding: Finding, decisions: Decisions, where: Sighting) -> Finding:
    if finding.diff:
        diff = decided_diff(finding.diff, decisions)
        if diff == finding.diff:
            return finding
        # Otherwise an embedding would keep an accepted redesign flagged for ever.
        all_accepted = diff.drift != finding.diff.drift and diff.drift in ("none", "minor")
        return replace(Finding.of(diff), severity_counts=finding.severity_counts and not all_accepted)
    if finding.fingerprint in decisions.accepted:
        reason = f"{finding.reason} ({ACCEPTED})"
        return replace(finding, level="none", reason=reason, severity_counts=False, ignored_by=ACCEPTED)
    return finding


def decided_diff(diff: ScreenDiff, decisions: Decisions) -> ScreenDiff:
    return diff.accepting(decisions.accepted)
