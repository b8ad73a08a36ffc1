"""Navigation, blank screens, and what must not be taken for either."""

import io

import numpy as np
import pytest
from PIL import Image

from tests.screens.scenes import drawn, insert, jpeg, retext, said

CLOCK = '<span style="margin-left: auto">{}</span>'


def test_another_page_behind_the_same_header_and_sidebar_is_navigation(shoot, compare):
    diff = compare(shoot(), shoot(page="library"))

    assert (diff.drift, diff.context_changed, diff.changes) == ("severe", True, ())
    assert diff.context_similarity < 0.2
    assert "Chart library" in diff.reason


def test_a_navigation_keeps_its_fingerprint_whatever_the_clock_says(shoot, compare):
    def name(time, source="freight", target="library"):
        clock = insert("beforeend", "header", CLOCK.format(time))
        return compare(shoot(page=source), shoot(clock, page=target)).fingerprint

    assert name("09:15:02") == name("23:48:57") != name("09:15:02", "library", "freight")


def test_a_table_whose_values_all_changed_is_the_same_page(shoot, compare):
    script = """for (const cell of document.querySelectorAll('td, p'))
        cell.textContent = cell.textContent.replace(/[0-9]/g, digit => (+digit + 3) % 10);"""

    diff = compare(shoot(), shoot(script))

    assert not diff.context_changed
    assert ("changed", "8,306", "1,639") in said(diff)


def test_another_theme_is_visual_and_rewords_nothing(shoot, compare):
    diff = compare(shoot(), shoot(dark=True))

    assert (diff.drift, {change.change for change in diff.changes}) == ("moderate", {"visual"})


def test_a_dialog_over_a_dimmed_page_has_appeared(shoot, compare):
    dialog = (
        '<div style="position: fixed; inset: 0; z-index: 5; background: #0006">'
        '<div style="margin: 440px 0 0 10px;'
        ' width: 170px; padding: 40px 10px; background: white">Leave this page?</div></div>'
    )

    diff = compare(shoot(), shoot(insert("beforeend", "body", dialog)))

    assert [row for row in said(diff) if row[0] != "visual"] == [("appeared", None, "Leave this page?")]


def test_a_screen_that_went_blank_is_severe(shoot, compare):
    diff = compare(shoot(), Image.new("RGB", (1280, 720), "white"))

    assert (diff.drift, diff.reason) == ("severe", "the screen went blank")
    assert diff.fingerprint
    assert diff.accepting({diff.fingerprint}).drift == "none"


def test_plain_blue_and_plain_white_differ(compare):
    assert compare(drawn(fill="blue"), drawn(fill="white")).drift == "moderate"


def test_heavy_compression_is_no_navigation(shoot, compare):
    assert not compare(shoot(), jpeg(shoot(), quality=25)).context_changed


@pytest.mark.parametrize("seed", range(12))
def test_unrelated_images_of_any_size_are_never_clean(compare, seed):
    random = np.random.default_rng(seed)
    sizes = random.choice([1, 2, 9, 40, 130, 400], (2, 2))
    before, after = (
        Image.fromarray(random.integers(low, low + 100, (*size, 3), np.uint8))
        for size, low in zip(sizes, (0, 155), strict=True)
    )

    assert compare(before, after).drift in ("moderate", "severe")


def test_a_scroll_of_a_page_with_a_chart_in_its_middle_is_no_navigation(compare):
    """Nearly all the text that both screens share lies near their edges, where bars would be."""
    figures = ["Visitors", "Orders", "Refunds", "Returns", "Baskets", "Reviews", "Coupons", "Parcels"]
    ports = ["Antwerp", "Bergen", "Cadiz", "Dover", "Esbjerg", "Faro", "Genoa", "Hamburg"]
    spots = [(420 + 120 * (n % 4), 40 * (n // 4)) for n in range(8)]
    lines = [(x, 80 + y, word) for (x, y), word in zip(spots, figures, strict=True)]
    lines += [(x, 735 + y, word) for (x, y), word in zip(spots, ports, strict=True)]
    lines += [(420 + 120 * n, 200, word) for n, word in enumerate(["Traffic", "by day", "in March"])]
    lines += [(30, 200 + 50 * n, f"Shelf {word}") for n, word in enumerate(ports)]
    page = drawn(*lines, size=(1280, 900))

    diff = compare(page.crop((0, 0, 1280, 720)), page.crop((0, 150, 1280, 870)))

    assert (diff.drift, diff.scroll_dy) == ("minor", -150)


@pytest.mark.parametrize("size", [(1, 1), (3, 3), (1280, 1), (1, 720), (2, 40)])
def test_white_and_black_differ_at_any_size(compare, size):
    assert compare(Image.new("RGB", size, "white"), Image.new("RGB", size, "black")).drift == "moderate"


@pytest.mark.parametrize("form", ["PNG", "WEBP", "GIF"])
def test_an_animation_is_compared_past_its_first_frame(compare, form):
    def animation(last, **options):
        frames = [drawn((40, 40, "Paying")), drawn((40, 40, last))]
        frames[0].save(
            packed := io.BytesIO(), form, save_all=True, append_images=frames[1:], lossless=True, **options
        )
        return packed.getvalue()

    assert compare(animation("Paid"), animation("Refused")).drift == "moderate"
    assert compare(animation("Paid"), animation("Paid", loop=3)).drift == "none"


def listing(*words, size=(480, 400)):
    header = (20, 4, "Harbour Office"), (180, 4, "Timetables"), (320, 4, "Your profile")
    return drawn(*header, *((160, 110 + 36 * n, word) for n, word in enumerate(words)), size=size)


PORTS = "antwerp", "sea crews", "near cove", "was unseen", "ocean crane"
WARES = "onions", "raw cocoa", "sour cream", "warm scones", "eww a moose"


@pytest.mark.parametrize("blank", [drawn(size=(480, 400)), listing()], ids=["wholly", "under its header"])
def test_two_pages_that_went_blank_are_two_findings(compare, blank):
    one, other = (compare(listing(*words), blank) for words in (PORTS, WARES))

    assert (one.finding_kind, other.finding_kind) == ("blank", "blank")
    assert one.fingerprint != other.fingerprint


def test_a_blank_baseline_is_called_that(compare):
    diff = compare(drawn(size=(480, 400)), listing(*PORTS))

    assert (diff.drift, diff.reason) == ("severe", "the baseline's screen was blank")


def test_a_move_and_another_size_can_be_accepted(compare):
    page = drawn((40, 30, "Basket"), (40, 90, "Check out"))
    moved = compare(page, drawn((40, 30, "Basket"), (40, 120, "Check out")))
    resized = compare(page, page.crop((0, 0, 400, 240)))

    assert (moved.finding_kind, resized.finding_kind) == ("moved", "resized")
    for diff in (moved, resized):
        assert (diff.drift, diff.accepting({diff.fingerprint}).drift) == ("minor", "none")


def test_a_larger_window_of_the_same_shape_is_no_zoom(shoot, compare):
    diff = compare(shoot(size=(1280, 800)), shoot(retext("8,306", "8,806"), size=(1440, 900)))

    assert said(diff) == [("changed", "8,306", "8,806")]


def test_a_block_at_the_foot_of_a_longer_page_is_a_change(compare):
    longer = drawn((40, 30, "Receipt"), size=(480, 400))
    longer.paste("teal", (20, 260, 460, 380))

    assert said(compare(drawn((40, 30, "Receipt")), longer)) == [("visual", None, None)]


def test_a_price_that_changed_with_the_font_is_named(shoot, compare):
    diff = compare(shoot(), shoot(retext("€3,085.00", "€3,035.00"), font='13px/1.2 "Liberation Mono"'))

    assert said(diff) == [("visual", None, None), ("changed", "€3,085.00", "€3,035.00")]


def test_a_list_of_other_items_under_its_headings_is_the_same_page(compare):
    filters = "Brands Colours Sizes Ratings Sellers Offers Delivery Condition Materials Weights Origins Packs"

    def results(words, x):
        side = [(10, 10 + 40 * n, word) for n, word in enumerate(filters.split())]
        side += [(110, 10 + 40 * n, word[::-1]) for n, word in enumerate(filters.split())]
        kept = [
            (300, 120, "Results for you"),
            (480, 120, "Sorted by price"),
            (300, 150, "Check each product"),
        ]
        items = [(x + 190 * (n % 2), 190 + 28 * (n // 2), f"{words[n % 5]} {n}") for n in range(14)]
        return drawn(*side, *kept, *items, size=(900, 500))

    diff = compare(results(PORTS, 300), results(WARES, 390))

    assert (diff.drift, diff.context_changed) == ("moderate", False)


def test_an_accepted_style_does_not_hide_a_new_line(shoot, compare):
    mono = '13px/1.2 "Liberation Mono"'
    accepted = {change.fingerprint for change in compare(shoot(), shoot(font=mono)).changes}

    diff = compare(shoot(), shoot(retext("Tallinn", "Tallinn, delayed"), font=mono))

    assert diff.accepting(accepted).drift == "moderate"


def test_a_card_on_a_page_that_turned_darker_is_no_dialog(compare):
    def page(fill, *lines):
        image = drawn((10, 4, "Harbour Office"), fill=fill)
        image.paste(drawn((10, 10, "Your berth"), *lines, size=(200, 100)), (140, 80))
        return image

    diff = compare(page("white", (10, 50, "Paid in full")), page("#ccc"))

    assert ("removed", "Paid in full", None) in said(diff)
