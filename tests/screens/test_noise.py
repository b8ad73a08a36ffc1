"""Each kind of noise is quiet, and none of them hides one changed digit."""

import pytest
from PIL import ImageDraw, ImageOps

from pipeline.media import Shot
from pipeline.screens.explain.confirm import figures, plain
from pipeline.screens.model import Stance
from tests.screens.scenes import drawn, insert, jpeg, opened, png, retext, said

DIGIT = retext("€3,085.00", "€3,035.00")
SUBPIXEL = (
    "document.documentElement.style.cssText = 'text-rendering: geometricPrecision; translate: .4px .3px';"
)
LOOKS = {
    "light": {},
    "dark": {"dark": True, "font": '14px/1.4 "Liberation Sans"'},
    "phone": {"size": (390, 844), "font": '16px/1.3 "Liberation Serif"'},
}


def with_scrollbar(data):
    image = opened(data)
    pen = ImageDraw.Draw(image)
    pen.rectangle((image.width - 8, 0, image.width, image.height), "#f1f1f1")
    pen.rounded_rectangle((image.width - 7, 60, image.width - 2, 300), 3, "#8b8b8b")
    return image


NOISES = {
    "jpeg": lambda shoot, edit, look: jpeg(shoot(edit, **look)),
    "smoothing": lambda shoot, edit, look: shoot(SUBPIXEL + edit, **look),
    "retina": lambda shoot, edit, look: shoot(edit, scale=2, **look),
    "scrollbar": lambda shoot, edit, look: with_scrollbar(shoot(edit, **look)),
    "size": lambda shoot, edit, look: (it := opened(shoot(edit, **look))).crop(
        (0, 0, it.width - 3, it.height - 5)
    ),
}


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize("noise", NOISES)
def test_noise_is_quiet_and_a_digit_shows_through_it(shoot, compare, noise, look):
    before = shoot(**LOOKS[look])

    quiet = compare(before, NOISES[noise](shoot, "", LOOKS[look]))
    loud = compare(before, NOISES[noise](shoot, DIGIT, LOOKS[look]))

    assert (quiet.drift, quiet.reason) == (
        ("minor", "rescaled") if noise == "retina" else ("none", "rendering noise")
    )
    assert said(loud) == [("changed", "€3,085.00", "€3,035.00")]


def test_boxes_are_in_the_pixels_of_each_file(shoot, compare):
    (change,) = compare(shoot(), shoot(DIGIT, scale=2)).changes

    assert change.box == pytest.approx([2 * edge for edge in change.before_box], abs=4)


def test_two_dense_screenshots_are_read_as_they_are(shoot, compare):
    diff = compare(shoot(scale=2), shoot(DIGIT + retext("Arrivals this", "Sailings this"), scale=2))

    assert said(diff) == [
        ("changed", "Arrivals this week", "Sailings this week"),
        ("changed", "€3,085.00", "€3,035.00"),
    ]


def with_caret(image, x):
    ImageDraw.Draw(image).line((x, 40, x, 60), "black")
    return image


@pytest.mark.parametrize("x", [88, 58, 300], ids=["after the text", "inside it", "alone"])
def test_a_caret_is_noise(compare, x):
    plain, blinking = drawn((40, 40, "Berlin")), with_caret(drawn((40, 40, "Berlin")), x)

    assert compare(plain, blinking).drift == "none"
    assert compare(blinking, plain).drift == "none"


def test_a_caret_is_not_read_as_a_letter(compare):
    diff = compare(drawn((40, 40, "150")), with_caret(drawn((40, 40, "180")), 72))

    assert said(diff) == [("changed", "150", "180")]


@pytest.mark.parametrize("gap", [0, 1, 2])
@pytest.mark.parametrize("words", ["Harper Lane", "Copy three", "Bridge 40"])
def test_a_caret_no_taller_than_the_letters_is_not_read(engine, words, gap):
    image = drawn((40, 40, words))
    _, top, right, foot = ImageOps.invert(image).getbbox()
    ImageDraw.Draw(image).line((right + gap, top, right + gap, foot - 1), "black")
    ImageDraw.Draw(image).rectangle((32, top - 6, 400, foot + 5), outline="grey")

    assert [(it.words, it.type) for it in engine.page(Shot.of(png(image))).texts] == [(words, "input")]


@pytest.mark.parametrize("words", ["run seq", "Items [4]", "Open faq", "Plan J"])
def test_a_last_letter_that_hangs_below_the_line_is_read(engine, words):
    assert [text.words for text in engine.page(Shot.of(png(drawn((40, 40, words))))).texts] == [words]


def test_a_typed_letter_that_looks_like_a_caret_is_a_change(compare):
    assert said(compare(drawn((40, 40, "Seoul hote")), drawn((40, 40, "Seoul hotel")))) == [
        ("changed", "Seoul hote", "Seoul hotel")
    ]


def test_a_point_that_became_a_comma_is_a_change(compare):
    diff = compare(drawn((40, 40, "Total 1.250")), drawn((40, 40, "Total 1,250")))

    assert said(diff) == [("changed", "Total 1.250", "Total 1,250")]


def test_the_same_pixels_in_other_bytes_are_equal(shoot, compare):
    diff = compare(shoot(), opened(shoot()))

    assert (diff.drift, diff.reason, diff.pixels_changed) == ("none", "equal pixels", False)


@pytest.mark.parametrize("noise", ["jpeg", "smoothing"])
def test_a_count_on_a_badge_beside_a_picture_shows_through_noise(shoot, compare, noise):
    def inbox(count):
        html = (
            '<div style="position: fixed; top: 610px; left: 40px; font: 10px/17px Liberation Sans">'
            '<div style="position: absolute; top: 12px; width: 14px; height: 10px; border: 1px solid"></div>'
            '<div style="position: absolute; left: 10px; width: 17px; border-radius: 50%;'
            f' background: #1a9c84; color: white; text-align: center">{count}</div>'
            '<div style="position: absolute; left: 44px; top: 6px; width: 30px; height: 30px;'
            ' border-radius: 50%; background: #546"></div></div>'
        )
        return insert("beforeend", "body", html)

    before = shoot(inbox(3))

    assert said(compare(before, NOISES[noise](shoot, inbox(3), {}))) == []
    assert said(compare(before, NOISES[noise](shoot, inbox(7), {}))) == [("changed", "3", "7")]


@pytest.mark.parametrize("count", [4, 7])
def test_a_digit_too_small_to_read_well_is_still_a_change(shoot, compare, count):
    badge = (
        '<b style="position: fixed; z-index: 9; top: 10px; left: 900px; padding: 2px 3px; color: white;'
        ' border-radius: 3px; font: bold 8px/10px DejaVu Sans; background: #f39c12">{}</b>'
    )
    before, after = (shoot(insert("beforeend", "body", badge.format(it))) for it in (1, count))

    assert compare(before, after).drift == "moderate"


def test_a_caret_inside_a_focus_ring_is_noise(engine):
    plain, focused = drawn((48, 40, "Berlin")), with_caret(drawn((48, 40, "Berlin")), 96)
    ImageDraw.Draw(plain).rectangle((40, 35, 300, 65), outline="#ccc")
    ImageDraw.Draw(focused).rectangle((40, 35, 300, 65), outline="black", width=2)

    diff = engine.compare(Shot.of(png(plain)), Shot.of(png(focused)), (), Stance(live=True))

    assert diff.drift == "none"


@pytest.mark.parametrize(
    ("one", "other"), [("420.00", "-420.00"), ("$42", "€42"), ("10.00", "1000"), ("5", "5%"), ("काम", "कम")]
)
def test_signs_and_marks_are_kept_when_readings_are_compared(one, other):
    assert (plain(one), figures(one)) != (plain(other), figures(other))


def test_noise_in_one_corner_does_not_dull_the_rest(compare):
    def page(total, quality):
        image = drawn(
            *((20, 10 + 30 * n, f"Line {n} of the bill") for n in range(12)),
            (20, 380, total),
            size=(640, 420),
        )
        corner = drawn(*((10, 10 + 30 * n, f"Offer {n} ends soon") for n in range(9)), size=(200, 290))
        image.paste(opened(jpeg(png(corner), quality)), (420, 10))
        return image

    assert said(compare(page("Paid, thanks", 90), page("Paid. thanks", 50))) == [
        ("changed", "Paid, thanks", "Paid. thanks")
    ]
