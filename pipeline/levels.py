"""The four levels that `severity` and `drift` share."""

from collections.abc import Iterable
from typing import Literal, get_args

Level = Literal["none", "minor", "moderate", "severe"]
LEVELS: tuple[Level, ...] = get_args(Level)


def worst(levels: Iterable[Level]) -> Level:
    return max(levels, key=LEVELS.index, default="none")


def exit_code(drift: Level | None, incomplete: bool, fail_on: Level | None) -> int:
    if drift and fail_on and LEVELS.index(drift) >= LEVELS.index(fail_on):
        return 4
    return 5 if incomplete else 0
