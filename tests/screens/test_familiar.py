"""What is remembered by a patch's pixels must depend on nothing else."""

import numpy as np
import pytest

from pipeline.media import Shot
from pipeline.screens.model import Box
from pipeline.screens.pixels.familiar import by_pixels
from pipeline.screens.pixels.geometry import Offset, common, grown, shifted
from pipeline.screens.pixels.screen import Screen, cut
from pipeline.screens.read.ink import ink_of
from pipeline.screens.read.line import letters_in

BOX = Box(10, 10, 30, 20)


def amid_noise(screen, area, by):
    """The same patch in another place, on a screen that has nothing else in common."""
    rgb = np.random.default_rng(0).integers(0, 256, np.add(screen.rgb.shape, (by.dy, by.dx, 0)), np.uint8)
    cut(rgb, shifted(area, by))[:] = screen.crop(area)
    return Screen(rgb)


@pytest.mark.parametrize(("function", "margin"), [(letters_in, 3), (ink_of, 2)])
def test_a_line_reads_the_same_wherever_it_lies_and_whatever_is_around(shoot, engine, function, margin):
    page, by = engine.page(Shot.of(shoot())), Offset(7, 5)
    rest = [page.source.ocr] if function is letters_in else []
    inner = [piece for piece in page.pieces if common(grown(piece, 3), page.screen.box) == grown(piece, 3)]
    assert len(inner) > 45
    for piece in inner:
        moved = amid_noise(page.screen, grown(piece, margin), by)
        afresh = function.__wrapped__(moved, shifted(piece, by), *rest)
        np.testing.assert_equal(afresh, function(page.screen, piece, *rest))


@pytest.fixture
def asked():
    """Gives the number of the call that answered."""
    calls = []
    return by_pixels(margin=2)(lambda screen, box, *rest: calls.append(box) or len(calls))


def white(*marks, size=(40, 60)):
    rgb = np.full((*size, 3), 255, np.uint8)
    for x, y in marks:
        rgb[y, x, 2] = 254
    return rgb


def test_equal_pixels_are_looked_at_once(asked):
    assert asked(Screen(white((12, 12))), BOX) == 1
    assert asked(Screen(white((17, 13), (0, 0))), shifted(BOX, Offset(5, 1))) == 1


def test_any_other_pixel_edge_or_argument_is_looked_at_again(asked):
    plain, hidden = Screen(white()), np.zeros((40, 60), np.uint8)
    hidden[8, 8] = 1
    cases = [
        (plain, BOX),
        (plain, BOX, "another argument"),
        (plain, Box(10, 10, 20, 30)),
        (plain, Box(1, 10, 21, 20)),
        (plain, Box(39, 10, 59, 20)),
        (Screen(white((31, 21))), BOX),
        (Screen(white(), painted=hidden), BOX),
        (Screen(white(), 2, dense=Screen(white(size=(80, 120)))), BOX),
        (Screen(white(), 2, dense=Screen(white((40, 30), size=(80, 120)))), BOX),
    ]
    assert [asked(*case) for case in cases] == list(range(1, len(cases) + 1))
