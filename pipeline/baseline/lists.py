"""Lists that the baselines show to grow, shrink or turn over, and what they push along."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from rapidfuzz.distance import Indel

from pipeline.baseline.evidence import Evidence
from pipeline.baseline.phrases import placeholders, shape
from pipeline.baseline.places import BAR_PADDING, BAR_ZONE, NUDGE, Places, places
from pipeline.baseline.template import OPEN_ENDED, Value, fit, rotates
from pipeline.baseline.views import Line, View, one_column, overlapping
from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import JITTER, grown, touches, union

# A line this much like a numbered line that recurs, and yet not the same, is that line with a word changed.
NEAR_MISS = 0.65
# The next entry of a list starts within this many pixels of the last.
ENTRY_GAP = 90
# The last entry in view ends within this many pixels of the foot, if the next would not fit.
ROW_PADDING = 20


def entries(evidence: Evidence, view: View, other: View, differing: Sequence[int]) -> set[int]:
    """Those of some lines that are entries of such a list."""
    if not evidence.comers:
        return set()
    found = {at for at in differing if _like_a_comer(evidence, view, at)}
    # The other cells of a new row may repeat what their columns always hold. The edge may cut the last row.
    rows = [view.lines[at].box for at in found]
    for at in set(differing) - found:
        line = view.lines[at]
        in_row = any(abs(row.y0 + row.y1 - line.box.y0 - line.box.y1) <= line.box.height for row in rows)
        cut_off = _cut_off(places(view, other), line.box, rows) and not evidence.fixture(view, at)
        if cut_off or (in_row and _in_its_column(evidence, view, at)):
            found.add(at)
    # An old entry drops off the end of a list that turns over, next to one that is known to come and go.
    for at in sorted(differing, key=lambda it: view.lines[it].box.y0) if view is evidence.partner else ():
        box = view.lines[at].box
        follows = any(touches(grown(box, 0, box.height), view.lines[it].box) for it in found)
        if follows and view.evenly_set(at) and not evidence.fixture(view, at):
            found.add(at)
    return found


def is_hole(view: View, at: int, other: View) -> bool:
    """Whether the other screen has a line's cell empty, in a row that is otherwise like its neighbours."""
    box = view.lines[at].box
    column = [
        other.lines[it].box
        for it in other.by_key.get(view.keys[at], ())
        if one_column(other.lines[it].box, box, NUDGE)
    ]
    for above, below in pairwise(sorted(column, key=lambda it: it.y0)):
        if above.y1 < box.y0 and box.y1 < below.y0 and abs(above.y0 + below.y0 - 2 * box.y0) <= 2 * JITTER:
            cells = [
                int(overlapping(other.boxes[other.texts], it._replace(x0=0, x1=other.size[0])).sum())
                for it in (above, box, below)
            ]
            return (
                cells[0] == cells[2] == cells[1] + 1 > 2
                and not overlapping(other.boxes, box._replace(x0=above.x0, x1=above.x1)).any()
            )
    return False


def pushed_out(view: View, at: int, other: View, ours: Sequence[Box], theirs: Sequence[Box]) -> bool:
    """Whether the other screen's longer list leaves no room for a line. The boxes are each one's entries."""
    box, where = view.lines[at].box, places(view, other)
    anchors = [(view.lines[a].box, other.lines[b].box) for a, b in where.anchors.items()]
    height = other.size[1]
    bar = [a.y0 - BAR_PADDING for a, b in anchors if a == b and a.y0 > (1 - BAR_ZONE) * height]
    foot = min(bar, default=height)
    if any(box.y0 < a.y1 and b.y1 < foot and touches(grown(box, ENTRY_GAP), a) for a, b in anchors):
        return False
    start, start_there = min(
        ((a.y1, b.y1) for a, b in anchors if a.y1 <= box.y0 and a.x0 < box.x1 and box.x0 < a.x1),
        key=lambda it: box.y0 - it[0],
        default=(0, where.offsets(box)[0].dy),
    )
    above = [it for it in ours if start <= it.y0 <= box.y0]
    longer = [it for it in theirs if it.y0 >= start_there]
    # Only a list that starts above a line, and spans it, pushes it.
    leading = [it for it in longer if it.y0 <= box.y1 + start_there - start]
    if not leading or not (box.y0 > max((it.y0 for it in ours), default=height) or _spans(leading, box)):
        return False
    return (
        max(it.y1 for it in longer) + box.y1 - max((it.y1 for it in above), default=start)
        >= foot - ROW_PADDING
    )


def _spans(entries: Sequence[Box], box: Box) -> bool:
    whole = union(entries)
    return whole.x0 < box.x1 + NUDGE and box.x0 < whole.x1 + NUDGE


def _like_a_comer(evidence: Evidence, view: View, at: int) -> bool:
    line = view.lines[at]
    column = [(era, it) for era, it in evidence.comers if one_column(it.box, line.box, NUDGE)]
    if not column or placeholders(line.words) - {word for _, it in column for word in placeholders(it.words)}:
        return False
    if any(shape(it.words) == view.shapes[at] for _, it in column):
        return True
    alike = {
        Value(era, it.words): None
        for era, it in column
        if it.box.x0 < line.box.x1 and line.box.x0 < it.box.x1
    }
    recurring = defaultdict(set)
    for _, it in column:
        recurring[shape(it.words)].add(it.words)
    for form, lines in recurring.items():
        if len(lines) >= OPEN_ENDED and Indel.normalized_similarity(form, view.shapes[at]) >= NEAR_MISS:
            return line.hidden or bool(fit([Value(0, words) for words in sorted(lines)], line.words))
    return (
        not evidence.fixture(view, at)
        and rotates([*alike])
        and _joins(evidence, view, line)
        and bool(fit([*alike], line.words))
    )


def _joins(evidence: Evidence, view: View, line: Line) -> bool:
    """Whether an unbroken column of lines leads from a line to where the baselines' entries come and go."""
    reach = grown(line.box, 0, ENTRY_GAP)
    column = [it.box for it in view.lines if one_column(it.box, line.box, 2 * JITTER)]
    for box in sorted(column, key=lambda it: abs(it.y0 - line.box.y0)):
        reach = union([reach, grown(box, 0, ENTRY_GAP)]) if touches(reach, box) else reach
    return any(touches(reach, it.box) for _, it in evidence.comers)


def _in_its_column(evidence: Evidence, view: View, at: int) -> bool:
    """Whether a column repeats a line's wording. A link in a sidebar only happens to be level with a row."""
    box, screen = view.lines[at].box, evidence.partner
    alike = [screen.lines[it].box for it in screen.texts if screen.shapes[it] == view.shapes[at]]
    return sum(one_column(it, box, NUDGE) for it in alike) > 1


def _cut_off(where: Places, box: Box, rows: Sequence[Box]) -> bool:
    """Whether a line is the stump of an entry, at an edge of the screen or of a bar."""
    height = where.here.size[1]
    at_an_end = not BAR_ZONE * height < box.y1 < (1 - BAR_ZONE) * height
    column = [row for row in rows if row.x0 < box.x1 and box.x0 < row.x1]
    if not (at_an_end and any(touches(grown(box, 0, ENTRY_GAP), row) for row in column)):
        return False
    beyond = all(box.y0 > row.y0 for row in column) or all(box.y1 < row.y1 for row in column)
    return beyond and (where.at_an_end(box) or any(box.height < row.height - 1 for row in column))
