"""Puts the decimal point back into a price whose cents are written small and raised."""

import re

import numpy as np

from pipeline.screens.pixels.screen import Pixels, boxes_of

# Raised cents end this far above the foot of the digit before them, and start near its top, in its heights.
RAISED, LEVEL = 0.34, 0.2
# They are at least this tall, which a quotation mark is not, and follow within this gap.
SMALLEST, GAP = 0.33, 0.45
# The digit before them is a large one, and wider for its height than a table's rule or a bracket.
LARGE, WIDTHS = 12, (0.25, 1.0)

_WHOLE = re.compile(r"(?<![\d.,A-Za-z])\d[\d,]*?(?P<cut> ?)\d\d(?![.,]?\d| \d\d\b|[a-zA-Z°\"™®])")


def with_cents(ink: Pixels, words: str) -> str:
    """`ink` is a mask of the line that was read as `words`."""
    prices = list(_WHOLE.finditer(words))
    if not prices:
        return words
    shapes = sorted(boxes_of(np.ascontiguousarray(ink).view(np.uint8)))
    for at, digit in enumerate(shapes):
        if digit.height < LARGE or not WIDTHS[0] <= digit.width / digit.height <= WIDTHS[1]:
            continue
        small = [
            it
            for it in shapes[at + 1 : at + 4]
            if it.y1 <= digit.y1 - RAISED * digit.height
            and abs(it.y0 - digit.y0) <= LEVEL * digit.height
            and it.height >= SMALLEST * digit.height
            and digit.x1 - 1 <= it.x0 <= digit.x1 + 1.3 * digit.height
        ]
        if not small or small[0].x0 - digit.x1 > GAP * digit.height:
            continue
        # Two digits, which may touch. One alone is an exponent or a footnote.
        if small[-1].x1 - small[0].x0 >= 0.95 * small[0].height and len(small) <= 2:
            price = min(prices, key=lambda it: abs(it.end() / len(words) - small[-1].x1 / ink.shape[1]))
            if abs(price.end() / len(words) - small[-1].x1 / ink.shape[1]) < 0.25:
                return f"{words[: price.start('cut')]}.{words[price.end('cut') :]}"
    return words
