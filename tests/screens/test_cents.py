import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from pipeline.screens.read.cents import with_cents


def ink(*runs):
    """A run is its text, its size and its top."""
    image, x = Image.new("L", (300, 40)), 2
    for words, size, top in runs:
        font = ImageFont.load_default(size)
        ImageDraw.Draw(image).text((x, top), words, 255, font)
        x += font.getlength(words) + 1
    return np.asarray(image)[:, : round(x)] > 100


@pytest.mark.parametrize(
    ("runs", "read", "meant"),
    [
        ([("$17", 28, 0), ("99", 14, 4)], "$1799", "$17.99"),
        ([("1,249", 28, 0), ("00", 14, 4)], "1,249 00", "1,249.00"),
        (
            [("17", 28, 0), ("99", 14, 4), (" was $29.99 or 350", 14, 13)],
            "1799 was $29.99 or 350",
            "17.99 was $29.99 or 350",
        ),
        ([("Logitech G502 Lightspeed", 20, 0)], "Logitech G502 Lightspeed", "Logitech G502 Lightspeed"),
        ([("type 502 supply", 28, 0)], "type 502 supply", "type 502 supply"),
        ([("$1799", 28, 0)], "$1799", "$1799"),
        ([("140", 28, 0), ("2", 14, 4)], "1402", "1402"),
        ([("120", 28, 0), ("th", 14, 4)], "120th", "120th"),
        ([('1799"', 28, 0)], '1799"', '1799"'),
    ],
)
def test_only_two_small_raised_digits_are_cents(runs, read, meant):
    assert with_cents(ink(*runs), read) == meant
