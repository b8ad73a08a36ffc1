"""What a format's reader is given, and what it yields."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

IMAGE_EXTENSIONS = (".png", ".jpg", ".jpeg", ".webp", ".gif")
_IMAGE = f".*({'|'.join(map(re.escape, IMAGE_EXTENSIONS))})"


class Task(NamedTuple):
    """Comes first, if at all."""

    text: str


class Move(NamedTuple):
    name: str
    arguments: Mapping[str, Any]
    at: datetime | None = None


class Screen(NamedTuple):
    data: bytes
    name: str
    url: str | None = None
    title: str | None = None
    elements: list[dict[str, Any]] | None = None
    at: datetime | None = None


class Outcome(NamedTuple):
    answer: str | None = None
    success: bool | None = None


class Damage(NamedTuple):
    """Something is lost, so the trace can never be clean."""

    message: str


class LeftOut(NamedTuple):
    """Nothing is wrong, but the user should know. `what` is a plural noun phrase."""

    what: str
    many: int = 1


Event = Task | Move | Screen | Outcome | Damage | LeftOut


class Result(NamedTuple):
    """One run of one task. `path` is the trace's name so far, which is empty for the source itself."""

    path: str
    read: Callable[[], Iterable[Event]]


@dataclass
class Folder:
    """`path` is relative to the source. A format removes from `files` those that it accounts for."""

    path: str
    files: dict[str, Path] = field(default_factory=dict)

    def take(self, pattern: str) -> list[Path]:
        """In natural order: 2 comes before 10."""
        return sorted(map(self.files.pop, self.named(pattern)), key=_natural_order)

    def named(self, pattern: str) -> list[str]:
        return [name for name in self.files if re.fullmatch(pattern, name, re.IGNORECASE | re.DOTALL)]

    def take_images(self) -> list[Path]:
        return self.take(_IMAGE)

    def holds(self, screenshot: str, *names: str) -> bool:
        """A file with a common name counts only where it would not claim a plain folder of screenshots."""
        return bool(self.named(screenshot) or (self.files.keys() & names and not self.named(_IMAGE)))

    def path_of(self, file: Path, usual_name: str) -> str:
        """A file with the tool's usual name is known by its folder, and any other by its own name."""
        return self.path if self.path and file.name == usual_name else f"{self.path}/{file.stem}".lstrip("/")


def _natural_order(file: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"(\d+)", file.stem.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], file.name
