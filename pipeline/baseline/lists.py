"""Lists that the baselines show to grow, shrink or turn over, and what they push along."""

from collections import defaultdict
from collections.abc import Sequence

from rapidfuzz.distance import Indel

from pipeline.baseline.evidence import Evidence
from pipeline.baseline.phrases import placeholders, shape
from pipeline.baseline.places import BAR_ZONE, NUDGE, places
from pipeline.baseline.template import OPEN_ENDED, Value, fit, rotates
from pipeline.baseline.views import Line, View
from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import JITTER, grown, touches, union

# Descenders make one line of a style this much taller than another, as a share of the taller.
SAME_STYLE = 0.4
# A line this much like a numbered line that recurs, and yet not the same, is that line with a word changed.
NEAR_MISS = 0.65
# The next entry of a list starts within this many pixels of the last.
ENTRY_GAP = 90


def entries(evidence: Evidence, view: View, differing: Sequence[int]) -> set[int]:
    """Those of some lines that are entries of such a list."""
    if not evidence.comers:
        return set()
    found = {at for at in differing if _like_a_comer(evidence, view, at)}
    # The other cells of a new row may repeat what their columns always hold. The edge may cut the last row.
    rows = [view.lines[at].box for at in found]
    for at in set(differing) - found:
        line = view.lines[at]
        in_row = any(abs(row.y0 + row.y1 - line.box.y0 - line.box.y1) <= line.box.height for row in rows)
        if (in_row and _in_its_column(evidence, view, at)) or _cut_off(view, line.box, rows):
            found.add(at)
    return found


def pushed_out(view: View, at: int, other: View, ours: Sequence[Box], theirs: Sequence[Box]) -> bool:
    """Whether the other screen's longer list leaves no room for a line. The boxes are each one's entries."""
    box, where = view.lines[at].box, places(view, other)
    if not theirs:
        return False
    top = min(it.y0 for it in theirs) - where.offsets(union(theirs))[0].dy * (not ours)
    above = [it for it in ours if it.y0 <= box.y0]
    if box.y0 < min([top, *(it.y0 for it in ours)]) - JITTER:
        return False
    foot = (1 - BAR_ZONE) * other.size[1]
    beside = (
        other.lines[b].box.y1 < foot
        and view.lines[a].box.y1 > box.y0
        and touches(grown(box, ENTRY_GAP), view.lines[a].box)
        for a, b in where.anchors.items()
    )
    lowest = max(it.y1 for it in theirs) + box.y1 - max((it.y1 for it in above), default=top)
    return lowest > foot and not any(beside)


def _like_a_comer(evidence: Evidence, view: View, at: int) -> bool:
    line = view.lines[at]
    column = [(era, it) for era, it in evidence.comers if _one_column(it.box, line.box, NUDGE)]
    if not column or placeholders(line.words) - {word for _, it in column for word in placeholders(it.words)}:
        return False
    if any(shape(it.words) == view.shapes[at] for _, it in column):
        return True
    alike = {Value(era, it.words): None for era, it in column if _one_column(it.box, line.box, 2 * JITTER)}
    recurring = defaultdict(set)
    for _, it in column:
        recurring[shape(it.words)].add(it.words)
    for form, lines in recurring.items():
        if len(lines) >= OPEN_ENDED and Indel.normalized_similarity(form, view.shapes[at]) >= NEAR_MISS:
            return line.hidden or bool(fit([Value(0, words) for words in sorted(lines)], line.words))
    return rotates([*alike]) and _joins(evidence, view, line) and bool(fit([*alike], line.words))


def _joins(evidence: Evidence, view: View, line: Line) -> bool:
    """Whether an unbroken column of lines leads from a line to where the baselines' entries come and go."""
    reach = grown(line.box, 0, ENTRY_GAP)
    column = [it.box for it in view.lines if _one_column(it.box, line.box, 2 * JITTER)]
    for box in sorted(column, key=lambda it: abs(it.y0 - line.box.y0)):
        reach = union([reach, grown(box, 0, ENTRY_GAP)]) if touches(reach, box) else reach
    return any(touches(reach, it.box) for _, it in evidence.comers)


def _in_its_column(evidence: Evidence, view: View, at: int) -> bool:
    return any(
        screen.shapes[it] == view.shapes[at] and _one_column(screen.lines[it].box, view.lines[at].box, NUDGE)
        for _, screen in evidence.witnesses
        for it in screen.texts
    )


def _cut_off(view: View, box: Box, rows: Sequence[Box]) -> bool:
    """Whether a line is the stump of an entry, at an edge of the screen or of a bar."""
    at_an_end = not BAR_ZONE * view.size[1] < box.y1 < (1 - BAR_ZONE) * view.size[1]
    column = [row for row in rows if row.x0 < box.x1 and box.x0 < row.x1]
    if not (at_an_end and any(touches(grown(box, 0, ENTRY_GAP), row) for row in column)):
        return False
    beyond = all(box.y0 > row.y0 for row in column) or all(box.y1 < row.y1 for row in column)
    return beyond and (not view.shows(box) or any(box.height < row.height - 1 for row in column))


def _one_column(a: Box, b: Box, slack: int) -> bool:
    aligned = min(abs(a.x0 - b.x0), abs(a.x1 - b.x1), abs(a.x0 + a.x1 - b.x0 - b.x1) // 2) <= slack
    return aligned and abs(a.height - b.height) <= SAME_STYLE * max(a.height, b.height)
