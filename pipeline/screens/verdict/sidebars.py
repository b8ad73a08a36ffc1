"""Finds the changes that lie together in a sidebar."""

from collections.abc import Iterator, Sequence

from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import JITTER, union
from pipeline.screens.pixels.pieces import Layout

# A sidebar lies within this share of the screen's width from its edge.
SIDE = 0.25
# The least width of the empty strip that parts it from the page.
GUTTER = 16


def sidebars(places: Sequence[Box], layout: Layout) -> Iterator[list[int]]:
    """The indexes of the places in the left sidebar, and then in the right one, where the page has them."""
    width = layout.screen.box.width

    def mirrored(boxes: Sequence[Box]) -> list[Box]:
        return [box._replace(x0=width - box.x1, x1=width - box.x0) for box in boxes]

    for boxes, pieces in ((places, layout.pieces), (mirrored(places), mirrored(layout.pieces))):
        aside = [at for at, box in enumerate(boxes) if box.x1 <= SIDE * width]
        if len(aside) > 1 and _set_apart(union(boxes[at] for at in aside), pieces, SIDE * width):
            yield aside


def _set_apart(span: Box, pieces: Sequence[Box], limit: float) -> bool:
    """Whether a gutter runs down the right of a span, and what lies beyond it keeps other rows."""
    level = sorted(it for it in pieces if it.y1 > span.y0 and it.y0 < span.y1)
    edge = span.x1
    for piece in level:
        if piece.x0 < edge + GUTTER:
            edge = max(edge, piece.x1)
    inside, beyond = [it for it in level if it.x0 < edge], [it for it in level if it.x0 >= edge]
    if edge > limit or sum(it.area for it in beyond) <= sum(it.area for it in inside):
        return False
    # A table's outer column and a form's labels are level with what they belong to.
    in_rows = sum(any(_level(own, other) for other in beyond) for own in inside)
    return 2 * in_rows < len(inside)


def _level(a: Box, b: Box) -> bool:
    return abs(a.y0 + a.y1 - b.y0 - b.y1) <= 2 * JITTER
