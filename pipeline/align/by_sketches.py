"""How alike two steps are by their pixels, where a hash cannot tell them apart.

Cells in which even partners differ (a clock, a new header, an agent's coloured boxes) hardly count. What is
left is measured in steps of the trace itself, so a typed field weighs as much on a form as a new page does
on a tour.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from pipeline.align.by_records import STRANGERS
from pipeline.align.chain import Scores, Steps, nearest
from pipeline.align.ink import Screens, correlations, distances, reliability, stack, undo_shift
from pipeline.align.sketch import Sketch

# A pairing's score halves when it is this share of a step further than its best rival.
STEP_SHARE = 0.15
# Where even the best rival is a step away, the ranking is less sure, and that share grows by this.
DOUBT_SHARE = 0.3
# The least that counts as a step, in squared ink: about one small letter.
SMALLEST_STEP = 100


class SketchLikeness:
    """Each side needs one sketch at least. A step without one is a stranger to all."""

    def __init__(self, before: Sequence[Sketch | None], after: Sequence[Sketch | None]) -> None:
        height = max(len(sketch) for sketch in (*before, *after) if sketch is not None)
        self._a, self._b = stack(before, height), stack(after, height)
        undo_shift(self._a, self._b)
        self._weights = reliability(self._a, self._b)
        self._units = self._step_sizes(self._a), self._step_sizes(self._b)

    def __call__(self, rows: Steps, cols: Steps) -> Scores:
        a, b = self._a[rows], self._b[cols]
        distance = distances(a, b, self._weights)
        unit, least = np.minimum(self._units[0][rows, None], self._units[1][cols]), nearest(distance)
        # Far more than a step is no doubt, but a difference that all rivals share.
        doubt = np.minimum(least, unit**2 / least.clip(1))
        margin = STEP_SHARE * unit + DOUBT_SHARE * doubt
        scores: Scores = margin / (margin + distance - least) * correlations(a, b).clip(STRANGERS)
        return scores

    def _step_sizes(self, screens: Screens) -> Scores:
        """How far each step is from the nearer of its neighbours."""
        moves = [distances(a[None], b[None], self._weights).item() for a, b in pairwise(screens)]
        sizes: Scores = np.minimum([np.inf, *moves], [*moves, np.inf]).clip(SMALLEST_STEP)
        return sizes
