import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from pipeline.screens.noise.overlays import bare, mended
from pipeline.screens.noise.pointer import find_pointers
from pipeline.screens.pixels.screen import Screen

SHAPES = {
    "arrow": "0,0 0,17 4,13.5 7,20 9.5,19 6.7,12.3 12,12.3",
    "tailless": "0,0 0,19 6,14 14,14",
    "hand": "5,0 8.5,0 8.5,6 13,6.5 17,9 17,16 15,22 6,22 0,13 0,10.5 2.5,10.5 5,13",
    "beam": "0,0 9,0 9,3 6,3 6,17 9,17 9,20 0,20 0,17 3,17 3,3 0,3",
}
LINES = ("Canvas tent and poles $420.00", "Camp stove, two burners $85.50", "Head torch with strap $19.90")


def page(lines=LINES, top=40, size=15):
    image = Image.new("RGB", (400, 200), "white")
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((20, top + 34 * row), line, "#222", ImageFont.load_default(size))
    return image


def pointed(image, at, shape="arrow", body="black", scale=1):
    fine = 8
    sprite = Image.new("RGBA", (24 * fine, 24 * fine))
    corners = [tuple(float(n) * fine for n in corner.split(",")) for corner in SHAPES[shape].split()]
    ImageDraw.Draw(sprite).polygon(corners, body, "white" if body == "black" else "black", fine)
    sprite = sprite.resize((round(24 * scale),) * 2, Image.Resampling.BOX)
    image = image.copy()
    image.paste(sprite, at, sprite)
    return image


def screen(image):
    return Screen(np.asarray(image))


def without_pointer(shown):
    return bare(shown, live=True, marks=False).screen


def without_pointers(*both):
    return mended(*(bare(shown, live=True, marks=False) for shown in both))


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize("body", ["black", "white"])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_usual_pointer_is_found_on_a_bare_a_written_and_a_dimmed_page(shape, body, scale):
    for under, at in ((page(), (300, 130)), (page(), (60, 70)), (page().point(lambda v: v // 2), (90, 36))):
        shown = screen(pointed(under, at, shape, body, scale))
        hidden = without_pointer(shown).painted

        assert hidden is not None
        assert np.abs(shown.grey.astype(int) - screen(under).grey)[hidden == 0].max() < 16
        assert np.count_nonzero(hidden) < 1000 * scale**2


def test_it_is_found_under_jpeg_and_at_the_edge():
    pointed(page(), (0, 0)).save(packed := io.BytesIO(), "JPEG", quality=70)

    assert len(find_pointers(screen(Image.open(packed)))) == 1


def test_letters_and_icons_are_no_pointers():
    image = page(["Ibid. 4 Alphabet Part II", "LI WIN 1 & bdhkp"], size=30)
    pen = ImageDraw.Draw(image)
    pen.polygon([(20, 130), (20, 154), (32, 142)], "black")
    pen.polygon([(60, 130), (60, 150), (79, 150)], "black")
    pen.pieslice((80, 130, 130, 180), 45, 90, "black")
    pen.rectangle((200, 130, 200, 150), "black")
    shown = screen(image)

    assert without_pointer(shown) is shown


def test_a_row_of_pictured_pointers_is_content():
    image = page()
    for x in (40, 80, 120):
        image = pointed(image, (x, 160))

    assert not find_pointers(screen(image))


@pytest.mark.parametrize("top", [40, 17], ids=["still", "scrolled"])
def test_a_hidden_line_is_made_whole_from_the_other_screen(top):
    before, after = pointed(page(), (50, 72)), pointed(page(top=top), (120, top + 2))
    old, new = without_pointers(screen(before), screen(after))

    assert np.array_equal(old.rgb, page())
    assert np.array_equal(new.rgb, page(top=top))


def test_the_rest_of_a_hidden_line_keeps_its_change():
    dearer = page([line.replace("420", "480") for line in LINES])
    old, new = without_pointers(screen(page()), screen(pointed(dearer, (135, 40))))

    assert np.array_equal(old.rgb, page())
    assert np.array_equal(new.rgb, dearer)


def test_nothing_is_borrowed_from_another_page():
    other = page(["Wholly other words stand here"] * 3)
    _, new = without_pointers(screen(other), screen(pointed(page(), (100, 72))))

    assert new.painted[80, 103]
