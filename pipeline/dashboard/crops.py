"""Which part of a screenshot shows a change best."""

from collections.abc import Mapping
from typing import Any, NamedTuple

# Wide enough for a label beside its value, and narrow enough to read when shown at a third of a card's width.
MIN_WIDTH = 340
ASPECT = 2.0  # Also that of `.crop` in the style sheet.
MARGIN = 24
# An outline stands this far off, so that it touches no letter.
GAP = 4

Edges = tuple[float, float, float, float]


class Crop(NamedTuple):
    """`window` and `box` are x, y, width and height. A side that lacks the element has a `ghost` box."""

    size: tuple[int, int]
    window: Edges
    box: Edges
    ghost: bool


def crop(example: Mapping[str, Any], side: str) -> Crop | None:
    """The crop of one side of a finding's example. None if the finding is about the whole screen."""
    other = "candidate" if side == "baseline" else "baseline"
    width, height = example[f"{side}_width"], example[f"{side}_height"]
    if not width:
        return None
    scale = _scale(example, side, other)
    own, theirs = _box(example, side, 1), _box(example, other, scale)
    shift = 0 if own else (example["scroll_dy"] or 0) * (1 if side == "candidate" else -scale)
    if not (box := own or theirs):
        return None
    x0, y0, x1, y1 = box[0], box[1] + shift, box[2], box[3] + shift
    # Both sides show the same part of the page, at the same size, so the eye can jump between them.
    boxes = [each for each in (own, theirs) if each]
    unit = scale if side == "baseline" else 1
    wide, tall = (max(each[far] - each[far - 2] for each in boxes) + 2 * MARGIN * unit for far in (2, 3))
    span = max(MIN_WIDTH * unit, wide, tall * ASPECT)
    if theirs and theirs[0] < x1 and x0 < theirs[2]:
        middle = (min(x0, theirs[0]) + max(x1, theirs[2])) / 2
    else:
        middle = (x0 + x1) / 2
    left, top = _inside(middle, span, width), _inside((y0 + y1) / 2, span / ASPECT, height)
    outline = (x0 - GAP, y0 - GAP, x1 - x0 + 2 * GAP, y1 - y0 + 2 * GAP)
    return Crop((width, height), (left, top, round(span), round(span / ASPECT)), outline, ghost=not own)


def _scale(example: Mapping[str, Any], side: str, other: str) -> float:
    """Pictures of one shape are one page at two scales. Otherwise a pixel is a pixel."""
    if not example[f"{other}_width"]:
        return 1
    wide, tall = (
        example[f"{side}_{length}"] / example[f"{other}_{length}"] for length in ("width", "height")
    )
    return float(wide) if abs(wide / tall - 1) < 0.01 else 1


def _box(example: Mapping[str, Any], side: str, scale: float) -> Edges | None:
    if None in (box := example[f"{side}_box"] or [None]):
        return None
    return box[0] * scale, box[1] * scale, box[2] * scale, box[3] * scale


def _inside(centre: float, span: float, limit: int) -> int:
    """Where a window around `centre` starts, if it is to stay within the image."""
    return round((limit - span) / 2 if span > limit else min(max(centre - span / 2, 0), limit - span))
