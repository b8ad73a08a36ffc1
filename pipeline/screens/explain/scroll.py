"""Sums up what kept its look and changed its place: a scroll, or a few elements that moved."""

from dataclasses import dataclass, replace
from statistics import median_low

from pipeline.screens.detect.spots import Findings
from pipeline.screens.explain.text_changes import Edit
from pipeline.screens.model import Change
from pipeline.screens.pixels.geometry import JITTER
from pipeline.screens.register.correspondence import Match
from pipeline.screens.verdict.changes import Rows

# An offset is the page's scroll when this share of what moved shares it.
SCROLL_SHARE = 0.5
# A few moved elements are named. More are a layout that shifted, and the pair's reason says so.
MAX_MOVED = 12


@dataclass(frozen=True)
class Movement:
    moved: bool
    scroll: int
    changes: list[Change]


def movement_of(found: Findings, changes: list[Change], ignored: list[Edit], rows: Rows) -> Movement:
    hidden = [text.extent for edit in ignored for text in (edit.before, edit.after) if text]

    def excused(match: Match) -> bool:
        """A clock that grew by a digit nudges its neighbours. That is part of the ignored change."""
        beside = any(box.y0 < match.there.y1 and match.there.y0 < box.y1 for box in hidden)
        return (beside and abs(match.offset.dy) <= JITTER) or bool(rows.rules.covering(match.there))

    moved = [match for match in found.unchanged if not match.offset.still and not excused(match)]
    real = {change.change for change in changes if not change.ignored_by}
    # What a banner or a removed row pushed along is no news of its own. A scroll crosses both edges.
    pushed = real - {"changed"} and not (found.left and found.entered)
    scroll = 0 if pushed else _scroll(moved, found)
    named = []
    if scroll:
        named += [rows.of_edit(Edit(text, None), "scrolled_out") for text in rows.before.texts(found.left)]
        named += [rows.of_edit(Edit(None, text), "scrolled_in") for text in rows.after.texts(found.entered)]
    strays = [match for match in moved if not scroll or abs(match.offset.dy - scroll) > JITTER]
    if not real and len(strays) <= MAX_MOVED:
        named += _moves(strays, rows)
    return Movement(bool(moved), scroll, named)


def _scroll(moved: list[Match], found: Findings) -> int:
    """The vertical offset that most of what moved shares, if it took anything across the edge."""
    steps = [match.offset.dy for match in moved if abs(match.offset.dy) > JITTER]
    if not steps or not (found.left or found.entered or len(steps) > MAX_MOVED):
        return 0
    typical = median_low(steps)
    return typical if sum(abs(step - typical) <= JITTER for step in steps) >= SCROLL_SHARE * len(moved) else 0


def _moves(matches: list[Match], rows: Rows) -> list[Change]:
    return [
        rows.of_edit(Edit(replace(text, box=match.here), text, match.offset), "moved")
        for match in matches
        for text in rows.after.texts([match.there])[:1]
    ]
