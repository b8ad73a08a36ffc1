"""What `diff` returns. The fields are the keys of `pipeline diff --json`."""

from typing import Any

from msgspec import Struct

from pipeline.levels import Level
from pipeline.screens.model import Aspect, ChangeKind, Element, ElementType


class ElementChange(Struct, frozen=True, kw_only=True):
    """A row of `element_changes`, without its run and trace."""

    pair_index: int = 0
    change: ChangeKind
    element_type: ElementType | None
    before_text: str | None
    after_text: str | None
    before_value: str | None
    after_value: str | None
    x0: int
    y0: int
    x1: int
    y1: int
    before_x0: int | None = None
    before_y0: int | None = None
    before_x1: int | None = None
    before_y1: int | None = None
    drift: Level
    fingerprint: str
    ignored_by: str | None
    aspect: Aspect | None = None
    region: str | None = None
    variation: str | None = None


class ScreenshotDiff(Struct, frozen=True, kw_only=True):
    """`elements` is the new screen after a navigation, and otherwise empty."""

    state_id: str
    delta_from: str
    context_similarity: float | None
    context_changed: bool
    drift: Level
    reason: str
    scroll_dy: int
    fingerprint: str | None
    changes: tuple[ElementChange, ...]
    elements: tuple[Element, ...]
    unchanged: tuple[Element, ...]
    tokens_saved: int
    debug: dict[str, object]


class TraceDiff(Struct, frozen=True, kw_only=True):
    """`pairs` and `problems` are rows of those tables. A `drift` of None is not clean: it was not judged."""

    drift: Level | None
    severity: Level | None
    incomplete: bool
    first_drift_index: int | None
    baseline_blobs: int
    candidate_blobs: int
    pairs: tuple[dict[str, Any], ...]
    changes: tuple[ElementChange, ...]
    problems: tuple[dict[str, Any], ...]
    debug: dict[str, object]
