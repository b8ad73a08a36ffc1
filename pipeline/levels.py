"""The four levels that `severity` and `drift` share."""

from collections.abc import Iterable
from typing import Literal, get_args

Level = Literal["none", "minor", "moderate", "severe"]
LEVELS: tuple[Level, ...] = get_args(Level)


def worst(levels: Iterable[Level]) -> Level:
    return max(levels, key=LEVELS.index, default="none")
