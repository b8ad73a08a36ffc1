"""The cause of a shift is reported, and not everything that it pushed along."""

import pytest

from tests.screens.scenes import drawn, insert, jpeg, retext, said

SCROLL = "scrollTo(0, 137);"
BANNER = '<div style="padding: 14px; margin-bottom: 12px; background: {}; color: {}">{}</div>'


@pytest.mark.parametrize("dark", [False, True])
def test_a_scroll_beside_a_fixed_header_and_sidebar_is_minor(shoot, compare, dark):
    diff = compare(shoot(dark=dark), shoot(SCROLL, dark=dark))

    assert (diff.drift, diff.scroll_dy, diff.reason) == ("minor", -137, "scrolled down by 137 px")
    assert {change.change for change in diff.changes} == {"scrolled_in", "scrolled_out"}
    assert "Arrivals this week" in [change.before_text for change in diff.changes]


def test_a_scroll_back_up_is_minor(shoot, compare):
    diff = compare(shoot(SCROLL), shoot())

    assert (diff.drift, diff.scroll_dy) == ("minor", 137)


@pytest.mark.parametrize("save", [lambda data: data, jpeg], ids=["png", "jpeg"])
def test_a_digit_shows_through_a_scroll(shoot, compare, save):
    diff = compare(shoot(), save(shoot(retext("12,659", "12,656") + SCROLL)))

    assert said(diff) == [("changed", "12,659", "12,656")]
    assert diff.scroll_dy == -137


def test_a_line_that_changed_just_under_the_header_has_not_scrolled_away(shoot, compare):
    diff = compare(shoot(), shoot(retext("Expected vessels", "Delayed ships") + "scrollTo(0, 90);"))

    assert said(diff) == [("changed", "Expected vessels", "Delayed ships")]


def test_a_pane_that_scrolls_inside_the_page_is_minor(shoot, compare):
    pane = "$('section').style.cssText = 'margin-top: 120px; height: 200px; overflow: hidden';"

    diff = compare(shoot(pane), shoot(pane + "$('section').scrollTop = 77;"))

    assert (diff.drift, said(diff)) == ("minor", [])


def test_a_banner_that_pushes_one_column_is_the_only_row(shoot, compare):
    diff = compare(
        shoot(),
        shoot(insert("beforebegin", "table", BANNER.format("#fde8e8", "#9b1c1c", "The port is closed"))),
    )

    assert [(c.change, c.element_type, c.after_text) for c in diff.changes] == [
        ("appeared", "error", "The port is closed")
    ]
    assert (diff.drift, diff.reason, diff.scroll_dy) == ("severe", "an error appeared", 0)


@pytest.mark.parametrize("colours", [("#c62828", "white"), ("#fff3cd", "#664d03")])
def test_a_banner_right_under_the_header_is_no_scroll(shoot, compare, colours):
    banner = BANNER.format(*colours, "Payments are paused").replace(
        "padding", "margin: 52px 0 -52px 190px !important; padding"
    )

    diff = compare(shoot(), shoot(insert("beforebegin", "main", banner)))

    assert said(diff) == [("appeared", None, "Payments are paused")]


@pytest.mark.parametrize("row", [1, 3])
def test_a_removed_row_is_its_cells_and_nothing_else(shoot, compare, row):
    cells = {
        1: {"Northern Tern", "Tallinn", "8,306", "€1,980.50"},
        3: {"Blue Kestrel", "Cork", "963", "€418.75"},
    }

    diff = compare(shoot(), shoot(f"$('tbody tr:nth-child({row})').remove();"))

    assert {(c.change, c.before_text) for c in diff.changes} == {("removed", cell) for cell in cells[row]}


def test_the_same_text_elsewhere_has_moved(compare):
    diff = compare(
        drawn((40, 30, "Basket"), (40, 90, "Check out")), drawn((40, 30, "Basket"), (300, 180, "Check out"))
    )

    assert [(c.change, c.after_text) for c in diff.changes] == [("moved", "Check out")]
    assert diff.drift == "minor"


def test_two_prices_that_traded_places_have_changed(compare):
    names = (40, 30, "Apples"), (40, 60, "Plums")

    diff = compare(
        drawn(*names, (200, 30, "$4.20"), (200, 60, "$17.95")),
        drawn(*names, (200, 30, "$17.95"), (200, 60, "$4.20")),
    )

    assert said(diff) == [("changed", "$4.20", "$17.95"), ("changed", "$17.95", "$4.20")]


def test_what_a_longer_page_gained_at_its_foot_has_appeared(compare):
    diff = compare(
        drawn((40, 30, "Receipt")), drawn((40, 30, "Receipt"), (40, 280, "Refund due"), size=(480, 330))
    )

    assert said(diff) == [("appeared", None, "Refund due")]


def test_a_change_without_text_shows_through_a_scroll(shoot, compare):
    diff = compare(shoot(), shoot("$('button').style.background = '#9e9e9e';" + SCROLL))

    assert said(diff) == [("visual", None, None)]
    assert diff.scroll_dy == -137


def test_a_line_inserted_at_the_top_of_the_page_is_no_scroll(shoot, compare):
    line = '<p style="grid-column: 1 / -1">Figures are provisional</p>'

    diff = compare(shoot(), shoot(insert("beforebegin", "h1", line)))

    assert said(diff) == [("appeared", None, "Figures are provisional")]


def test_what_a_banner_pushed_off_the_foot_of_the_screen_was_not_removed(shoot, compare):
    banner = insert("afterend", "section:nth-child(2) h2", BANNER.format("#e3f2fd", "#0d47a1", "Gale due"))

    diff = compare(shoot(size=(1280, 560)), shoot(banner, size=(1280, 560)))

    assert said(diff) == [("appeared", None, "Gale due")]


@pytest.mark.parametrize(("end", "words"), [("left", "{} Berths Customs"), ("right", "Berths Customs {}")])
def test_a_longer_link_at_the_end_of_a_row_has_not_left_the_screen(shoot, compare, end, words):
    def links(label):
        row = "".join(f"<span>{word}</span>" for word in words.format(label).split())
        style = f"position: fixed; z-index: 9; top: 14px; {end}: 8px; display: flex; gap: 28px; color: white"
        return "$('header').textContent = '';" + insert(
            "beforeend", "body", f'<div style="{style}">{row}</div>'
        )

    assert said(compare(shoot(links("Home")), shoot(links("Timetable")))) == [
        ("changed", "Home", "Timetable")
    ]


def test_a_sticky_sidebar_may_scroll_less_far_than_the_page(compare):
    menu = ["Overview", "Arrivals", "Departures", "Crew lists", "Invoices", "Weather", "Contact us"]
    ports = "Antwerp Bergen Cadiz Dover Esbjerg Faro Genoa Hamburg Izmir Jurmala Kiel Lisbon Malmo Naples"

    def scrolled(by):
        lines = [(20, 20 + max(90 - by, 0) + 40 * n, word) for n, word in enumerate(menu)]
        lines += [(170, 20 - by + 50 * n, f"{port} harbour") for n, port in enumerate(ports.split())]
        return drawn(*lines, size=(640, 600))

    diff = compare(scrolled(0), scrolled(200))

    assert (said(diff), diff.drift) == ([], "minor")


def test_a_search_box_that_scrolled_away_with_its_row_was_no_banner(compare):
    ports = ["Antwerp", "Bergen", "Cadiz", "Dover", "Esbjerg", "Faro", "Genoa", "Hamburg"]
    columns = [(20, "harbour"), (490, "pilots")]
    lines = [(x, 120 + 60 * n, f"{port} {word}") for n, port in enumerate(ports) for x, word in columns]
    page = drawn((20, 24, "Harbours"), *lines, size=(800, 700))
    page.paste(drawn((14, 9, "Search"), size=(260, 40), fill="#9ec5e8"), (480, 14))

    diff = compare(page.crop((0, 0, 800, 520)), page.crop((0, 56, 800, 576)))

    assert (said(diff), diff.scroll_dy) == ([], -56)


PORTS = "Antwerp Bergen Cadiz Dover Esbjerg Faro Genoa Hamburg Izmir Jurmala Kiel Lisbon Malmo Naples".split()  # noqa: SIM905


def harbours(by, *fixed, size=(640, 480)):
    return drawn(
        *((170, 20 - by + 44 * n, f"{port} harbour") for n, port in enumerate(PORTS)), *fixed, size=size
    )


def test_a_floating_button_hides_another_line_after_a_scroll(compare):
    def scrolled(by):
        image = harbours(by)
        image.paste(drawn((14, 8, "Chat with us"), size=(170, 38), fill="#9ec5e8"), (160, 320))
        return image

    diff = compare(scrolled(0), scrolled(132))

    assert (said(diff), diff.scroll_dy) == ([], -132)


def test_a_count_on_a_fixed_header_changes_through_a_scroll(compare):
    def scrolled(by, count):
        image = harbours(by - 60)
        image.paste(drawn((20, 12, "Harbours"), (180, 12, f"Basket {count}"), size=(640, 46), fill="#9ec5e8"))
        return image

    assert said(compare(scrolled(0, 2), scrolled(150, 12))) == [("changed", "Basket 2", "Basket 12")]


def test_a_sidebar_with_a_scroll_of_its_own_is_minor(compare):
    topics = (
        "Overview Arrivals Departures Crews Invoices Weather Contact Tides Pilots Customs Fuel Repairs Tugs"
    )

    def scrolled(page, menu):
        image = harbours(
            page - 60, *((20, 70 - menu + 38 * n, word) for n, word in enumerate(topics.split()))
        )
        image.paste(drawn((20, 12, "The manual"), size=(640, 46), fill="#9ec5e8"))
        return image

    diff = compare(scrolled(0, 0), scrolled(170, 65))

    assert (said(diff), diff.drift) == ([], "minor")


def test_a_tall_block_that_went_has_not_scrolled_away(compare):
    def page(ports):
        return drawn(*((40, 20 + 44 * n, f"{port} harbour") for n, port in enumerate(ports)), size=(480, 640))

    diff = compare(page(PORTS), page(PORTS[:4] + PORTS[11:]))

    assert said(diff) == [("removed", f"{port} harbour", None) for port in PORTS[4:11]]


def test_a_card_that_grew_pushes_its_neighbours_next_row_out_of_view(compare):
    def grid(by):
        side = [(20, 10 + 26 * n, port) for n, port in enumerate(PORTS[:7])]
        extra = [(240, 70, "Gale due")] * bool(by)
        lower = [
            (240, 110 + by, "Pilot on duty"),
            (240, 140 + by, "Tugs at hand"),
            (20, 212 + by, "Next row"),
        ]
        return drawn(*side, (240, 10, "Weather"), *extra, *lower)

    assert said(compare(grid(0), grid(40))) == [("appeared", None, "Gale due")]


def test_a_fixed_footer_changes_along_its_whole_width_through_a_scroll(compare):
    def scrolled(by, offer, colour):
        image = harbours(by, size=(900, 480))
        image.paste(drawn((170, 24, "You may like"), (700, 24, offer), size=(900, 70), fill="#eee"), (0, 410))
        image.paste(colour, (600, 420, 650, 470))
        return image

    diff = compare(scrolled(0, "Oak lamp", "teal"), scrolled(110, "Steel fan", "purple"))

    assert said(diff) == [("visual", None, None), ("changed", "Oak lamp", "Steel fan")]


def test_the_first_of_a_row_has_not_left_by_the_side(compare):
    def row(words):
        return drawn((10, 10, "Sizes"), *((10 + 110 * n, 60, word) for n, word in enumerate(words)))

    assert said(compare(row(PORTS[:4]), row(PORTS[1:4]))) == [("removed", "Antwerp", None)]
