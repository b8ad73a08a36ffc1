"""A memory of bounded size, and an order of work for those who share one."""

import random
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar

from cachetools import LRUCache

K = TypeVar("K")
V = TypeVar("V")

_chance = random.Random()


class Recent(LRUCache[K, V]):
    """Takes a limit and a function that gives a value's size."""

    def put(self, key: K, value: V) -> None:
        with suppress(ValueError):  # It alone is over the limit.
            self[key] = value


def in_any_order(work: Sequence[V]) -> list[V]:
    """Two workers that go through the same work in step each do all of it. Out of step, they share it."""
    return _chance.sample(work, len(work))
