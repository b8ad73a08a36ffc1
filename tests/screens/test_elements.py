"""Types, values and changes without text come from what is drawn."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from pipeline.media import Shot
from tests.screens.scenes import drawn, insert, jpeg, opened, retext, said

FIELD = "document.querySelectorAll('input')[1].value = '{}';"


@pytest.mark.parametrize("dark", [False, True])
def test_types_follow_from_the_drawing(shoot, engine, dark):
    script = FIELD.format("QX-5068") + insert(
        "afterend", "button", '<p style="color: #e5322d">Ungültige Eingabe</p>'
    )
    shot = Shot.of(shoot(script, dark=dark))

    found = {
        element.text: (element.type, element.value) for element in engine.inspect(shot, shot, ()).elements
    }

    assert found["Arrivals this week"] == ("heading", None)
    assert found["Reserve berth"] == ("button", None)
    assert found["On schedule"] == ("badge", None)
    assert found["Ungültige Eingabe"] == ("error", None)
    assert found["Northern Tern"] == ("label", None)
    assert found["Needs shore power"] == ("label", None)
    assert found["Reference"] == ("input", "QX-5068")
    assert found["Quay"] == ("select", "North quay")


def test_words_alone_make_no_error(compare):
    diff = compare(drawn((40, 30, "Log")), drawn((40, 30, "Log"), (40, 90, "Error: payment failed")))

    assert [(c.element_type, c.drift) for c in diff.changes] == [("label", "moderate")]


@pytest.mark.parametrize(("old", "new"), [("12", "0"), ("", "Lisbon"), ("Lisbon", "")])
def test_a_field_reports_its_label_and_both_values(shoot, compare, old, new):
    (change,) = compare(shoot(FIELD.format(old)), shoot(FIELD.format(new))).changes

    assert (change.change, change.element_type) == ("changed", "input")
    assert (change.before_text, change.after_text) == ("Reference", "Reference")
    assert (change.before_value, change.after_value) == (old, new)


@pytest.mark.parametrize("restyle", ["", "$('button').style.background = '#15803d';"])
def test_a_relabelled_button_is_one_row(shoot, compare, restyle):
    (change,) = compare(shoot(), shoot(retext("Reserve berth", "Wait") + restyle)).changes

    assert (change.change, change.element_type) == ("changed", "button")
    assert (change.before_text, change.after_text) == ("Reserve berth", "Wait")


def test_a_toast_over_other_text_has_appeared(shoot, compare):
    style = "position: fixed; left: 330px; top: 222px; padding: 14px 40px; background: #333; color: white"
    toast = f'<div style="{style}">Link copied</div>'

    diff = compare(shoot(), shoot(insert("beforeend", "body", toast)))

    assert ("appeared", None, "Link copied") in said(diff)
    assert "changed" not in [change.change for change in diff.changes]


def test_a_count_on_a_small_badge_is_read(shoot, compare):
    style = "font: 10px/16px Liberation Sans; padding: 0 5px; border-radius: 8px; background: #d33"
    badge = f'<i style="{style}">{{}}</i>'
    before, after = (shoot(insert("beforeend", "header", badge.format(count))) for count in (6, 8))

    assert said(compare(before, after)) == [("changed", "6", "8")]


VISUAL = {
    "a button turned grey": ("button", "$('button').style.background = '#999';"),
    "a box was ticked": ("[type=checkbox]", "$('[type=checkbox]').checked = true;"),
    "a border turned red": ("select", "$('select').style.borderColor = 'red';"),
    "a heading turned green": ("h1", "$('h1').style.color = 'green';"),
}


@pytest.mark.parametrize("save", [lambda data: data, jpeg], ids=["png", "jpeg"])
@pytest.mark.parametrize("case", VISUAL)
def test_a_change_without_text_is_one_visual_row_on_the_spot(shoot, compare, case, save):
    selector, script = VISUAL[case]
    painted = opened(shoot(f"$('{selector}').style.cssText = 'outline: 4px solid #f0f';"))
    ys, xs = np.nonzero((np.asarray(painted) == (255, 0, 255)).all(axis=2))

    (change,) = compare(shoot(), save(shoot(script))).changes

    assert (change.change, change.drift) == ("visual", "moderate")
    assert xs.min() - 4 <= change.box.x0 < change.box.x1 <= xs.max() + 4
    assert ys.min() - 4 <= change.box.y0 < change.box.y1 <= ys.max() + 4


def with_patch(patch):
    image = drawn((40, 20, "Product"))
    image.paste(patch, (100, 80))
    return image


def photo(seed):
    blots = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), np.uint8)
    return with_patch(Image.fromarray(blots).resize((160, 120), Image.Resampling.BICUBIC))


def test_a_swapped_picture_is_visual_and_has_a_fingerprint_of_its_own(compare):
    (one,), (other,) = compare(photo(1), photo(2)).changes, compare(photo(1), photo(3)).changes

    assert one.change == "visual"
    assert one.box == pytest.approx((100, 80, 260, 200), abs=8)
    assert one.fingerprint != other.fingerprint


def test_another_colour_of_equal_brightness_is_a_change(compare):
    red, green = (with_patch(Image.new("RGB", (40, 40), colour)) for colour in ((200, 60, 60), (40, 141, 60)))

    assert red.convert("L").tobytes() == green.convert("L").tobytes()
    assert said(compare(red, green)) == [("visual", None, None)]


def test_a_switch_that_was_flipped_is_a_change_and_no_movement(compare):
    def switch(x):
        image = drawn((40, 40, "Alerts"))
        pen = ImageDraw.Draw(image)
        pen.rounded_rectangle((200, 38, 250, 62), 12, "#888")
        pen.ellipse((x, 41, x + 18, 59), "white")
        return image

    assert compare(switch(204), switch(228)).drift == "moderate"


def test_a_digit_at_the_foot_of_a_very_long_page_is_named(compare):
    def page(total):
        rows = [(40, y, f"Entry {y} of the ledger") for y in range(20, 19_900, 160)]
        return drawn(*rows, (900, 19_950, total), (900, 10, total[::-1]), size=(1280, 20_000))

    diff = compare(page("Sum 4860"), page("Sum 4360"))

    assert said(diff)[-1] == ("changed", "Sum 4860", "Sum 4360")
    assert diff.changes[-1].box.y0 > 19_900


def test_a_fingerprint_names_the_change_wherever_it_is(compare):
    def name(x, y, new):
        return compare(drawn((x, y, "Pay now")), drawn((x, y, new))).changes[0].fingerprint

    assert name(40, 40, "Pay later") == name(200, 150, "Pay later") != name(40, 40, "Pay never")


def test_a_field_with_round_ends_is_an_input(shoot, compare):
    pill = (
        "for (const it of document.querySelectorAll('input'))"
        " it.style.cssText = 'border-radius: 30px; padding: 10px 18px; border-color: #e3e3e3';"
    )

    (change,) = compare(*(shoot(pill + FIELD.format(it)) for it in ("4 nights", "5 nights"))).changes

    assert (change.element_type, change.after_text, change.after_value) == ("input", "Reference", "5 nights")


def test_a_change_of_colour_has_one_fingerprint_through_jpeg_and_a_shift(shoot, compare):
    def name(colour, save=lambda data: data, shift=""):
        after = save(shoot(f"$('button').style.background = '{colour}';{shift}"))
        (change,) = (change for change in compare(shoot(shift), after).changes if change.drift != "minor")
        return change.fingerprint

    names = {name("#999"), name("#999", jpeg), name("#999", lambda data: jpeg(data, 90))}
    names.add(name("#999", shift="$('button').style.translate = '3px 3px';"))

    assert len(names) == 1
    assert name("#2a7") not in names


def test_thin_text_in_another_colour_is_a_change(compare):
    def line(colour):
        image = drawn()
        ImageDraw.Draw(image).text((40, 40), "Seats are being held", colour, ImageFont.load_default(13))
        return image

    (change,) = compare(line("#444"), line("#2e8b57")).changes

    assert (change.aspect, change.after_text) == ("colour", "Seats are being held")


def test_a_link_that_went_from_a_row_of_links_is_named_alone(compare):
    diff = compare(drawn((40, 40, "Terms | Privacy | Careers")), drawn((40, 40, "Terms | Privacy")))

    assert said(diff) == [("removed", "Careers", None)]


def test_a_field_drawn_as_an_underline_is_an_input(compare):
    def field(value):
        image = drawn((40, 20, "Town"), (40, 50, value))
        ImageDraw.Draw(image).line((40, 75, 300, 75), "#777")
        return image

    (change,) = compare(field("Bergen"), field("Esbjerg")).changes

    assert (change.element_type, change.after_text, change.after_value) == ("input", "Town", "Esbjerg")


def test_the_arc_of_a_spinner_is_no_letter(compare):
    image = drawn((40, 20, "Loading"))
    ImageDraw.Draw(image).arc((200, 100, 228, 128), -50, 110, "black", 3)

    assert said(compare(drawn((40, 20, "Loading")), image)) == [("visual", None, None)]


def test_changes_far_apart_are_two_findings_and_a_removed_row_is_one(shoot, compare):
    apart = compare(shoot(), shoot(retext("Reserve berth", "Wait") + retext("Tallinn", "Oslo")))
    row = compare(shoot(), shoot("$('tbody tr:nth-child(3)').remove();"))

    assert [change.region for change in apart.changes] == [None, None]
    assert len(row.changes) == 4
    assert {change.region for change in row.changes} == {row.changes[0].region} != {None}
