"""Tells a change in a success rate from chance."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from math import comb
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Shift = Literal["worse", "better", "same"]

# The tasks and the suite are each tested at this level, so that chance fails at most 5% of nights.
ALPHA = 0.025
# Equal probabilities may differ in their last bits.
_TOLERANCE = 1 + 1e-9


class Counts(NamedTuple):
    """One task's attempts, and how many were right, on each side."""

    baseline_right: int
    baseline_attempts: int
    candidate_right: int
    candidate_attempts: int

    def swapped(self) -> "Counts":
        return Counts(*self[2:], *self[:2])


def task_shifts(tasks: Sequence[Counts]) -> dict[Counts, tuple[float, Shift]]:
    """Returns, for each distinct task of one suite, Fisher's one-sided p-value and its shift."""
    swapped = [task.swapped() for task in tasks]
    worse, better = _cutoff(tasks), _cutoff(swapped)
    shifts: dict[Counts, tuple[float, Shift]] = {}
    for task in set(tasks):
        fell, rose = _p_value(task), _p_value(task.swapped())
        shifts[task] = min(fell, rose), "worse" if fell <= worse else "better" if rose <= better else "same"
    return shifts


def _cutoff(tasks: Sequence[Counts]) -> float:
    """Returns the largest p-value that counts as a fall, or 0.

    This is Benjamini and Hochberg's rule, with each task weighed by how often chance alone could bring it
    that low. One that both sides always pass cannot, so steady tasks hide no single one that breaks.
    """
    times = Counter(tasks)
    observed = Counter(map(_p_value, tasks))
    found, cutoff = 0, 0.0
    for p_value in sorted(p_value for p_value in observed if p_value < 0.5):
        found += observed[p_value]
        by_chance = sum(
            count * _p_values(task).max(initial=0, where=_p_values(task) <= p_value * _TOLERANCE)
            for task, count in times.items()
        )
        if by_chance <= ALPHA * found:
            cutoff = p_value
    return cutoff


def _p_value(task: Counts) -> float:
    return float(_p_values(task)[task.candidate_right])


@cache
def _p_values(task: Counts) -> NDArray[np.float64]:
    """Returns the chance that the candidate has at most 0, 1, 2... of the task's right attempts."""
    attempts, own = task.baseline_attempts + task.candidate_attempts, task.candidate_attempts
    right = task.baseline_right + task.candidate_right
    # SciPy has this, and takes longer to load than a small night takes to summarise.
    wrong = attempts - right
    fewest = max(own - wrong, 0)
    ways = [0] * fewest + [comb(right, fewest) * comb(wrong, own - fewest)]
    for n in range(fewest, own):  # Each from the last, since `comb` is slow on thousands.
        ways.append(ways[-1] * (right - n) * (own - n) // ((n + 1) * (wrong - own + n + 1)))
    total = sum(ways)
    return np.array([count / total for count in accumulate(ways)])
