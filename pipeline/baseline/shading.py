"""The rows that show what was taken as variation. A tolerance that nobody can see would not be trusted."""

from collections.abc import Sequence

import numpy as np

from pipeline.baseline.places import places
from pipeline.baseline.survey import Side, Survey
from pipeline.screens.model import VARIES, Box, Change, fingerprint
from pipeline.screens.pixels.geometry import covered, merged, union

# Lines this close are one block, such as a card or some rows of a table.
BLOCK_GAP = 14
# The share of a screen is counted in cells of this many pixels a side.
CELL = 4


def varied_rows(survey: Survey) -> list[Change]:
    """A row for each block of the candidate, with what stood there, and one for each that only went."""
    before, after = survey.before, survey.after
    rows, told = [], set()
    for block in _blocks(after, [*after.varied]):
        instead = {it for at in block for it in places(after.view, before.view).instead(at) or ()}
        earlier = sorted(instead & before.varied.keys())
        told.update(earlier)
        rows.append(_row(before, earlier, after, block))
    return rows + [_row(before, it, after, []) for it in _blocks(before, sorted(before.varied.keys() - told))]


def varied_share(changes: Sequence[Change], size: tuple[int, int]) -> float:
    """Of the candidate's screen. What was only passing is checked on a later screen, and is left out."""
    cells = np.zeros((-(-size[1] // CELL), -(-size[0] // CELL)), bool)
    for change in changes:
        if change.ignored_by == VARIES and change.variation != "passing" and change.change != "removed":
            x0, y0, x1, y1 = (max(edge, 0) // CELL for edge in change.box)
            cells[y0:y1, x0:x1] = True
    return round(float(cells.mean()), 4)


def _blocks(side: Side, lines: Sequence[int]) -> list[list[int]]:
    boxes = {at: side.view.lines[at].box for at in lines}
    return [
        [at for at in sorted(lines) if side.varied[at] == kind and covered(boxes[at], block) == 1]
        for kind in sorted({side.varied[at] for at in lines})
        for block in merged((boxes[at] for at in lines if side.varied[at] == kind), BLOCK_GAP)
    ]


def _row(before: Side, earlier: Sequence[int], after: Side, later: Sequence[int]) -> Change:
    (old_text, old_box), (new_text, new_box) = _said(before, earlier), _said(after, later)
    side, first = (after, later[0]) if later else (before, earlier[0])
    box = new_box or old_box
    assert box is not None
    return Change(
        change="changed" if earlier and later else "appeared" if later else "removed",
        box=box,
        before_box=old_box,
        element_type=side.view.lines[first].type,
        before_text=old_text,
        after_text=new_text,
        ignored_by=VARIES,
        variation=side.varied[first],
        fingerprint=fingerprint(VARIES, side.varied[first], side.view.shapes[first]),
    )


def _said(side: Side, lines: Sequence[int]) -> tuple[str | None, Box | None]:
    found = [side.view.lines[at] for at in lines]
    words = " ".join(line.words for line in found if line.legible)
    return words or None, union(line.box for line in found) if found else None
