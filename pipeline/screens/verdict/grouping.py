"""Gives the rows that are one thing to a reader one `region`."""

import numpy as np
from msgspec.structs import replace

from pipeline.screens.model import Box, Change, fingerprint
from pipeline.screens.pixels.pieces import Layout, groups
from pipeline.screens.verdict.sidebars import sidebars

# The parts of a card or a paragraph lie within this many line heights of each other, across and down.
ACROSS, DOWN = 1.5, 0.8
# A picture's reach is that of a line of this height.
LINE = 20
# With this many findings in it, it is the sidebar that changed.
SEVERAL = 3


def grouped(
    rows: list[tuple[Change, Box]], layout: Layout | None = None, *, as_one: bool = False
) -> list[Change]:
    """Each row comes with its place in the later screen. A new error is a thing apart from any other row."""
    changes = [change for change, _ in rows]
    counted = [index for index, change in enumerate(changes) if change.drift in ("moderate", "severe")]
    if len(counted) < 2:
        return changes
    x0, y0, x1, y1 = np.array([rows[index][1] for index in counted], np.int32).T
    kind = np.array([f"{changes[index].change} {changes[index].aspect}" for index in counted])
    severe = np.array([changes[index].drift == "severe" for index in counted])
    line = np.minimum(y1 - y0, LINE)
    across, down = (
        np.maximum(x0 - x1[:, None], x0[:, None] - x1),
        np.maximum(y0 - y1[:, None], y0[:, None] - y1),
    )
    joined = (across <= ACROSS * line) & (down <= DOWN * line)
    # A row of a table comes or goes whole, and one control of a set is switched on as another goes off.
    in_sets = np.isin(kind, ("appeared None", "removed None", "visual state"))
    joined |= (kind == kind[:, None]) & in_sets & (down < -line / 2)
    joined |= (kind == kind[:, None]) & (kind == "visual layout")
    group = groups(len(counted), *np.nonzero((joined | as_one) & (severe == severe[:, None])))
    mild = np.flatnonzero(~severe)
    for aside in sidebars([rows[counted[at]][1] for at in mild], layout) if layout else ():
        if len(found := np.unique(group[mild[aside]])) >= SEVERAL:
            group[np.isin(group, found)] = found[0]
    for members in (np.array(counted)[group == it] for it in np.flatnonzero(np.bincount(group) > 1)):
        region = fingerprint("region", *sorted(changes[index].fingerprint for index in members))
        for index in members:
            changes[index] = replace(changes[index], region=region)
    return changes
