"""A memory of bounded size."""

from collections.abc import Callable
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Recent(Generic[K, V]):
    """Forgets what was used longest ago, once the sizes of its values pass a limit."""

    def __init__(self, limit: int, size: Callable[[V], int]) -> None:
        self._room, self._size = limit, size
        self._values: dict[K, V] = {}

    def get(self, key: K) -> V | None:
        if key in self._values:
            self._values[key] = self._values.pop(key)
        return self._values.get(key)

    def put(self, key: K, value: V) -> None:
        if key in self._values:
            self._room += self._size(self._values.pop(key))
        self._values[key] = value
        self._room -= self._size(value)
        while self._room < 0:
            self._room += self._size(self._values.pop(next(iter(self._values))))
