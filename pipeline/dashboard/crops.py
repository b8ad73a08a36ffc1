"""Which part of a screenshot shows a change best."""

from collections.abc import Mapping
from typing import Any, NamedTuple

# Wide enough for a label beside its value, and narrow enough to read when shown at half a card's width.
MIN_WIDTH = 380
ASPECT = 2.0  # Also that of `.crop` in the style sheet.
MARGIN = 24

Edges = tuple[float, float, float, float]


class Crop(NamedTuple):
    """`window` and `box` are x, y, width and height. There is no box on a side that lacks the element."""

    size: tuple[int, int]
    window: Edges
    box: Edges | None


def crop(example: Mapping[str, Any], side: str) -> Crop | None:
    """The crop of one side of a finding's example. None if the finding is about the whole screen."""
    width, height = example[f"{side}_width"], example[f"{side}_height"]
    home = "baseline" if example["change"] == "removed" else "candidate"
    if example["x0"] is None or not width or not example[f"{home}_width"]:
        return None
    box = _edges(example, "") if side == home else _edges(example, "before_") if side == "baseline" else None
    # Both sides show the same part of the page, at the same size, so the eye can jump between them.
    scale = width / example[f"{home}_width"]
    x0, y0, x1, y1 = (example[edge] * scale for edge in ("x0", "y0", "x1", "y1"))
    span = max(MIN_WIDTH * scale, x1 - x0 + 2 * MARGIN, (y1 - y0 + 2 * MARGIN) * ASPECT)
    if box:
        x0, y0, x1, y1 = box
        span = max(span, x1 - x0 + 2 * MARGIN)
    else:
        shift = (example["scroll_dy"] or 0) * (1 if side == "candidate" else -1)
        y0, y1 = y0 + shift, y1 + shift
    left, top = _inside((x0 + x1) / 2, span, width), _inside((y0 + y1) / 2, span / ASPECT, height)
    outline = (x0 - 3, y0 - 3, x1 - x0 + 6, y1 - y0 + 6) if box else None
    return Crop((width, height), (left, top, round(span), round(span / ASPECT)), outline)


def _edges(example: Mapping[str, Any], prefix: str) -> Edges | None:
    x0, y0, x1, y1 = (example[prefix + edge] for edge in ("x0", "y0", "x1", "y1"))
    return None if x0 is None else (x0, y0, x1, y1)


def _inside(centre: float, span: float, limit: int) -> int:
    """Where a window around `centre` starts, if it is to stay within the image."""
    return round((limit - span) / 2 if span > limit else min(max(centre - span / 2, 0), limit - span))
