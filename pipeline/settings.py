"""Every setting that can change a result, with its default."""

from fnmatch import fnmatchcase
from typing import Literal

import msgspec


class Section(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A misspelt key is an error, never a silent default."""


class Thresholds(Section, frozen=True, kw_only=True):
    """The bounds of `severity`. The defaults are Shadow's."""

    hamming_none: int = 10
    hamming_minor: int = 16
    cosine_none: float = 0.85
    cosine_minor: float = 0.75
    cosine_moderate: float = 0.5


class IgnoreRule(Section, frozen=True, kw_only=True):
    """Hides what matches `text`, what lies in `rect`, or, given both, matching text in the rectangle."""

    name: str
    text: str | None = None
    rect: tuple[int, int, int, int] | None = None
    traces: str = "*"


DEFAULT_IGNORES = (
    IgnoreRule(name="clock", text=r"(?<!\d)[0-2]?\d:[0-5]\d:[0-6]\d(?:[.,]\d+)?(?: ?[AaPp]\.?[Mm]\b\.?)?"),
    IgnoreRule(name="uuid", text=r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
)


class ScreenSettings(Section, frozen=True, kw_only=True):
    """How two screenshots are compared."""

    ocr_models: str | None = None
    agent_marks: bool = False


class Settings(Section, frozen=True, kw_only=True):
    align: Literal["best", "positional"] = "best"
    elements: bool = True
    pair_by: str = "path"
    thresholds: Thresholds = Thresholds()
    screens: ScreenSettings = ScreenSettings()
    default_ignores: bool = True
    ignore: tuple[IgnoreRule, ...] = ()

    def rules_for(self, trace: str) -> tuple[IgnoreRule, ...]:
        """The ignore rules that apply to one trace."""
        own = tuple(rule for rule in self.ignore if fnmatchcase(trace, rule.traces))
        return own + DEFAULT_IGNORES if self.default_ignores else own
