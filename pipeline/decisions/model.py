"""The decisions in force, as plain data that travels to workers."""

from msgspec import Struct


class Decisions(Struct, frozen=True):
    accepted: frozenset[str] = frozenset()

    def key(self) -> object:
        """Equal only for decisions that give the same rows."""
        return sorted(self.accepted)


NO_DECISIONS = Decisions()
