"""Does each page say what it should? The pages are literals, so these need no OCR."""

from datetime import date, timedelta

import pytest
from msgspec.structs import replace

from pipeline.expectations.learn import learn
from pipeline.pages.model import Line
from pipeline.screens.model import Box
from tests.live.pages import checked, judge, kinds, nights, page, run

PRICES = ["$38.50", "$46.20", "$41.00", "$39.95", "$44.10"]
OFFERS = [
    "Poetry is half price",
    "Meet the author tonight",
    "Maps have arrived",
    "Gift cards are back",
    "Join the reading club",
]
STEADY = ("We wrap every parcel by hand", "Returns within 45 days", "Postage $4.00", "Keep browsing")


def day(night):
    return f"{date(2027, 3, 1) + timedelta(night):%b %d, %Y}"


def receipt(night, steady=STEADY, **changed):
    parts = {
        "offer": OFFERS[night % 5],
        "total": f"Total: {PRICES[night % 5]}",
        "order": f"Order number: {9100 + 130 * night}",
        "placed": f"Placed on: {day(night)}",
        "reference": f"Reference: a{night}f3c{night}9e1",
        "stock": f"In stock: {(31, 12, 25, 8, 40)[night % 5]}",
        "timing": "Page built in 10 ms",
    }
    options = {name: changed.pop(name) for name in list(changed) if name not in parts}
    offer, *rest = (parts | changed).values()
    return page("Thank you", offer, None, None, *rest, None, *steady, **options)


GOOD = learn(nights(receipt))


def tonight(**changed):
    return run(receipt(5, **changed), night=5)


@pytest.mark.parametrize(
    "changed",
    [
        {},
        {"total": "Total: $58.00"},
        {"order": "Order number: 10450"},
        {"placed": "Placed on: Jan 02, 2028"},
        {"timing": "Page built in 840 ms"},
        {"offer": "Nothing like this was ever offered"},
        {"stock": "In stock: 1"},
        {"total": "~Tol: $41.00"},
        {"scroll": 90},
        {"scale": 2},
        {"height": 400},
    ],
    ids=str,
)
def test_what_varies_within_its_kind_passes(changed):
    assert judge(GOOD, tonight(**changed)) == []


@pytest.mark.parametrize(
    ("part", "text", "kind"),
    [
        ("total", "Total: $4,180.00", "number"),
        ("total", "Total: $0.42", "number"),
        ("total", "Total: $0.00", "number"),
        ("total", "Total: -$41.00", "number"),
        ("total", "Total: €41.00", "number"),
        ("total", "Total:", "number"),
        ("total", "Refund: $41.00", "text"),
        ("order", "Order number: 0", "number"),
        ("order", "Order number: undefined", "text"),
        ("reference", "Reference: 0", "id"),
        ("placed", "Placed on: Jan 01, 1970", "date"),
        ("placed", "Placed on: Mar 06, 2037", "date"),
        ("stock", "In stock: 0", "number"),
        ("offer", "We could not load the offers", "error"),
    ],
)
@pytest.mark.parametrize("view", [{}, {"scroll": 90}, {"scale": 2}], ids=str)
def test_a_fault_inside_what_varies_is_one_finding_that_names_it(part, text, kind, view):
    (finding,) = judge(GOOD, tonight(**{part: text}, **view))

    assert (finding.kind, finding.seen, finding.cause) == (kind, text, "site")


def test_a_finding_says_what_was_expected_and_on_what_evidence():
    (finding,) = judge(GOOD, tonight(total="Total: $4,180.00"))

    assert (finding.expected, finding.evidence) == ("$38.50 to $46.20", "5 good runs had $38.50 to $46.20")
    assert [example.value for example in finding.examples] == [f"Total: {price}" for price in PRICES]


def test_one_fault_keeps_its_fingerprint_while_its_value_moves():
    names = [
        judge(GOOD, tonight(total=f"Total: {text}"))[0].fingerprint
        for text in ("$4,180.00", "$3,995.00", "$0.00")
    ]

    assert names[0] == names[1] != names[2]


def test_rotating_content_must_be_there():
    assert kinds(GOOD, tonight(offer=None)) == ["rotating"]


@pytest.mark.parametrize(
    ("index", "text"),
    [(0, "We wrap every parcel by robot"), (1, "Returns within 14 days"), (2, "Postage $5.00"), (3, None)],
)
def test_steady_text_is_held_to_the_letter(index, text):
    (finding,) = judge(GOOD, tonight(steady=(*STEADY[:index], text, *STEADY[index + 1 :])))

    assert (finding.expected, finding.seen) == (STEADY[index], text)


def test_a_new_line_counts_where_no_good_run_has_one():
    assert [one.seen for one in judge(GOOD, tonight(steady=(*STEADY, "Your trial has ended")))] == [
        "Your trial has ended"
    ]


@pytest.mark.parametrize("text", ["~We wrap evry parcel b hand", "We wrap every par"])
def test_a_line_under_the_pointer_or_half_drawn_passes(text):
    assert judge(GOOD, tonight(steady=(text, *STEADY[1:]))) == []


def test_a_page_in_another_style_is_one_finding():
    assert kinds(GOOD, tonight(ink=(0, 0, 238))) == ["look"]


def test_a_line_in_another_colour_counts_and_one_caught_fading_does_not():
    def inked(ink):
        return tonight(steady=(*STEADY[:3], (STEADY[3], {"ink": ink})))

    assert (kinds(GOOD, inked((200, 0, 120))), kinds(GOOD, inked((120, 120, 120)))) == (["look"], [])


def test_a_desktops_clock_varies_with_no_evidence():
    def desktop(clock):
        return run(page("Files", clock, "Documents", "Pictures"))

    assert judge([desktop("Mar 3 09:12")] * 3, desktop("Mar 3 09:15")) == []
    assert judge([desktop("Mar 3 09:12")] * 3, desktop("Mar 9 11:40")) == []


def test_a_step_counter_burned_into_the_picture_passes():
    assert judge([run(page("Results", "First hit", "2"))] * 4, run(page("Results", "First hit", "13"))) == []


def test_with_one_good_run_what_is_only_unknown_passes_and_is_not_called_checked():
    one = nights(receipt, 1)

    assert judge(one, tonight(total="Total: $44.00", offer=OFFERS[1])) == []
    assert "unproven" in {one.variation for one in checked(one, tonight(total="Total: $44.00")).differences}
    assert kinds(one, tonight(total="Total: $3,850.00")) == ["number"]
    assert kinds(one, tonight(steady=(*STEADY[:3], "Members only"))) == ["text"]


def test_runs_that_were_only_promoted_cannot_widen_a_range():
    crept = [
        run(receipt(night, total=f"Total: ${price}.00"), night=night, approved=False)
        for night, price in ((5, 80), (6, 130))
    ]
    dear = run(receipt(7, total="Total: $200.00"), night=7)

    assert kinds([*nights(receipt), *crept], dear) == ["number"]


def test_a_counter_goes_on():
    def visits(night, count=None):
        return page("Statistics", f"Visits: {count or 200 + 300 * night}", "Since the opening")

    promoted = [run(visits(night), night=night, approved=night < 3) for night in (0, 1, 2, 200, 201)]

    assert judge(promoted, run(visits(202), night=202)) == []


def test_an_accepted_change_is_no_variation_once_it_is_promoted():
    def priced(price, era=0):
        return run(page("Atlas", f"Price {price}", "In the shop"), era=era)

    good = [priced("$64.00")] * 3 + [priced("$74.00", era=1)]

    assert [kinds(good, priced(price)) for price in ("$74.00", "$84.00", "$64.00")] == [
        [],
        ["number"],
        ["number"],
    ]


def test_on_a_restless_page_only_a_lone_clean_change_counts():
    def news(night, *last):
        lines = [f"Section {word}" for word in ("north", "south", "east", "west", "centre")]
        lines[night] = f"Breaking story number {'abcde'[night] * 5}"
        return page(
            "Front page",
            *(row for gap, line in enumerate(lines) for row in (line, *[None] * (gap % 3))),
            *[None] * 4,
            *(last or ("Weather", "Crossword", "Contact the desk")),
        )

    good = learn(nights(news))

    assert judge(good, run(news(0, "Weather", "Crossword", "Contact the desk", "Win a holiday"))) == []
    assert kinds(good, run(news(0, "Weather", "Archived", "Contact the desk"))) == ["text"]


NAMES = [
    "Ada Lane",
    "Bo Marsh",
    "Cy North",
    "Di Oakes",
    "Ed Price",
    "Flo Quinn",
    "Gus Reed",
    "Hal Stone",
    "Ivy Tate",
]


def loans(night, count=None, edit=lambda number, row: row):
    rows = [
        (
            f"LN-{2040 + 9 * night - number}",
            NAMES[(number * 2 + night) % 9],
            f"${120 + 37 * ((number * 5 + night * 3) % 11)}.50",
            ("Out", "Back")[(number + night) % 3 > 0],
        )
        for number in range(7 + night % 3 if count is None else count)
    ]
    header = ("Loan", "Reader", "Deposit", "State")
    return page(
        "Loans",
        header,
        *(edit(number, row) for number, row in enumerate(rows)),
        None,
        None,
        "Export as a sheet",
    )


LOANS = learn(nights(loans))


def cell(column, text, rows=range(99)):
    return lambda number, row: (*row[:column], text, *row[column + 1 :]) if number in rows else row


@pytest.mark.parametrize(
    "changed",
    [
        {},
        {"count": 5},
        {"count": 25},
        {"edit": lambda number, row: (row[0], f"{NAMES[number][::-1]} Jr", *row[2:])},
        {"edit": cell(2, "$1,150.00", [3])},
        {"edit": cell(3, "Lost", [2])},
        {"edit": cell(2, "$0.00", [4])},
    ],
    ids=[
        "other rows",
        "fewer",
        "footer pushed away",
        "new names",
        "a large cell",
        "one new word",
        "one zero",
    ],
)
def test_a_list_may_have_other_rows(changed):
    assert judge(LOANS, run(loans(5, **changed))) == []


@pytest.mark.parametrize(
    ("changed", "says"),
    [
        ({"count": 1}, "1 row;"),
        ({"count": 0}, "0 rows"),
        ({"edit": cell(2, "$55,233.00", [3])}, "$55,233.00"),
        ({"edit": cell(2, "$0.00")}, 'a whole column says "$0.00"'),
        ({"edit": cell(3, "Lost")}, 'a whole column says "Lost"'),
        ({"edit": cell(1, None)}, "is empty"),
        ({"edit": cell(2, "NaN", [1])}, "NaN"),
        ({"edit": cell(1, "Could not load this loan", [2])}, "Could not load this loan"),
    ],
)
def test_a_broken_list_is_one_finding(changed, says):
    (finding,) = judge(LOANS, run(loans(5, **changed)))

    assert says in finding.message


def test_a_list_cannot_lose_a_row_a_night_unnoticed():
    shrunk = [run(loans(night, 11 - night), approved=False) for night in (5, 6, 7)]

    assert kinds([*nights(loans), *shrunk], run(loans(8, 3))) == ["list"]


def test_another_scroll_position_in_a_long_list_passes():
    def contacts(scroll):
        names = [f"{first.split()[0]} {last.split()[1]}" for first in NAMES[:6] for last in NAMES]
        return run(page("Contacts", *names, scroll=scroll))

    assert judge([contacts(scroll) for scroll in (300, 340, 420)], contacts(615)) == []


def test_places_that_always_agree_must_agree():
    def order(night, paid=None):
        cart = page("Your basket", f"To pay: {PRICES[night]}", "Go to the till")
        return run(cart, receipt(night, total=f"Total: {paid or PRICES[night]}"), night=night)

    good = [order(night) for night in range(4)]
    (finding,) = judge(good, order(4, "$40.00"))

    assert judge(good, order(4)) == []
    assert (finding.kind, finding.expected, finding.seen) == ("agreement", "$44.10", "Total: $40.00")


def test_named_rows_are_no_list_and_each_has_its_own_range():
    def booking(night, code=None, charge=None):
        rows = (
            ("Reference", code or f"BK-7F{night}A2C"),
            ("Service", "Next day"),
            ("Charged", charge or f"1.0{night}3,46 €"),
        )
        return page("Booked", *rows, ("Crates", str(20 + night)))

    good = learn(nights(booking))

    assert judge(good, run(booking(5))) == []
    assert kinds(good, run(booking(5, charge="0,00 €"))) == ["number"]
    assert kinds(good, run(booking(5, code="BK-000000"))) == ["id"]


def test_an_error_that_wraps_is_read_whole():
    broken = receipt(5, offer=None)
    lines = Line("We could not", Box(20, 110, 104, 124)), Line("load the offers", Box(20, 128, 125, 142))

    (finding,) = judge(GOOD, run(replace(broken, lines=broken.lines + lines), night=5))

    assert (finding.kind, finding.seen) == ("error", "We could not load the offers")


def test_a_count_that_changes_with_its_plural_is_a_change_of_the_count():
    def removed(text):
        return run(page("Readers", text, "Add a reader"))

    assert kinds([removed("1 reader removed")] * 3, removed("2 readers removed")) == ["number"]


def test_a_link_that_is_lit_on_one_screen_only_is_hovered():
    def menu(title, ink=(0, 0, 0)):
        return page(
            title, ("Statistics", {"ink": ink}), "Reports", f"All about {title}", f"{title} this week"
        )

    good, lit = [run(menu("Budget"), menu("Ledger"))] * 3, (200, 0, 120)

    assert judge(good, run(menu("Budget", lit), menu("Ledger"))) == []
    assert set(kinds(good, run(menu("Budget", lit), menu("Ledger", lit)))) == {"look"}


def test_cards_rotate_and_their_prices_with_them():
    wares = ["Desk lamp", "Tea towel", "Umbrella", "Wall clock", "Notebook"]

    def shop(night, prices=None):
        names = tuple(wares[(night * 2 + place) % 5] for place in range(3))
        return page(
            "Shop",
            names,
            prices or tuple(f"${60 + night + place}.50" for place in range(3)),
            None,
            "Our story",
        )

    good = learn(nights(shop))

    assert judge(good, run(shop(6, ("$6.50", "$90.00", "$31.00")))) == []
    assert kinds(good, run(shop(6, ("$0.00", "$90.00", "$31.00")))) == ["number"]


def test_on_a_site_that_holds_still_one_good_run_is_enough_for_a_price():
    def atlas(price):
        return run(page("Atlas", f"Price {price}", "In the shop"))

    assert kinds([atlas("$64.00")], atlas("$74.00")) == ["number"]


def test_the_state_of_an_opened_row_may_be_any_of_its_columns_words():
    def opened(night, state):
        return run(loans(night), page("The loan", f"State: {state}", "Renew it", "Write to the reader"))

    good = [opened(night, "Out") for night in range(5)]

    assert judge(good, opened(5, "Back")) == []
    assert kinds(good, opened(5, "Shredded")) == ["text"]


def test_records_under_repeating_labels_may_differ_from_one_good_runs():
    def sightings(*birds):
        return run(
            page(
                "Sightings", *(row for bird in birds for row in ("Species", bird, "Place", "Old ferry", None))
            )
        )

    assert judge([sightings("Curlew", "Teal")], sightings("Bittern", "Teal")) == []


def alone(line, night=0):
    return run(page("Receipt", "We wrap by hand", None, line, None, "Keep browsing"), night=night)


@pytest.mark.parametrize(
    ("usual", "broken", "kind"),
    [
        *((lambda n: f"Total: {PRICES[n]}", text, "number") for text in ("Total: $", "Total: —")),
        (lambda n: f"Order: ORD-{7312 + 371 * n}", "Order: ORD-", "id"),
        *(
            (lambda n: f"Placed: {day(n)}", f"Placed: {text}", "date")
            for text in ("0", "Jan 01, 0001", "Dec 31, 9999", "0000-00-00", "1803859200")
        ),
        (lambda n: f"Updated: {n + 2} minutes ago", "Updated: 57 years ago", "date"),
        (lambda n: "Card ending 4242", "Card ending 4310", "number"),
        (lambda n: "Check-in from 3:00 PM", "Check-in from 6:00 PM", "date"),
    ],
)
def test_a_value_that_is_lost_broken_or_no_longer_the_steady_one_is_a_finding(usual, broken, kind):
    assert kinds([alone(usual(night), night) for night in range(5)], alone(broken, 5)) == [kind]


@pytest.mark.parametrize(
    ("usual", "now"),
    [
        (lambda n: "Built at 02:00", "Built at 02:20"),
        (lambda n: f"Built on {day(n)} 02:00", f"Built on {day(5)} 14:30"),
        (lambda n: "Seen 1,204 times", "Seen 1,230 times"),
    ],
)
def test_a_late_job_a_stamp_and_a_growing_count_pass(usual, now):
    assert kinds([alone(usual(night), night) for night in range(5)], alone(now, 5)) == []


def test_every_price_of_a_still_price_list_may_be_wrong_at_once():
    def plans(*prices):
        names = ("Basic", "Family", "Studio")
        return run(page("Plans", *(f"{a} costs ${b}.00 a month" for a, b in zip(names, prices, strict=True))))

    assert kinds([plans(9, 19, 49)] * 5, plans(12, 24, 59)) == ["number"] * 3


def test_small_numbers_that_always_agreed_must_agree():
    def order(night, ordered, packed):
        basket = page("Basket", f"Crates: {ordered}", "Go on")
        return run(basket, "Go on", page("Thank you", f"Packed: {packed}", "Bye now"), night=night)

    good = [order(night, crates, crates) for night, crates in enumerate((20, 31, 14, 26, 22))]
    assert kinds(good, order(5, 28, 28)) == []
    assert kinds(good, order(5, 28, 21)) == ["agreement"]


def test_a_line_that_the_good_runs_showed_under_the_pointer_may_not_lose_half_its_words():
    good = [alone("~Forty plots beside the river. Read the ndbook first", night) for night in range(5)]
    assert kinds(good, alone("Forty plots beside the river. Read the handbook first", 5)) == []
    assert kinds(good, alone("handbook first", 5)) == ["text"]


ON_RED = {"ink": (255, 255, 255), "ground": (150, 20, 20)}
UNREAD_ALERT = ON_RED | {"type": "error", "legible": False}


@pytest.mark.parametrize("tonight", ["Wxqrtzvk", "Wxqrtzvh"])
def test_a_line_that_good_runs_show_alike_is_no_new_error_whatever_it_is_taken_for(tonight):
    good = nights(lambda _: page("Search", ("Wxqrtzvk", ON_RED), *STEADY))
    assert "error" not in kinds(good, run(page("Search", (tonight, UNREAD_ALERT), *STEADY)))


@pytest.mark.parametrize("usual", [None, "Wxqrtzvk", ("Opening hours", ON_RED)])
def test_an_unread_alert_is_an_error_where_good_runs_have_nothing_another_look_or_other_words(usual):
    good = nights(lambda _: page("Search", usual, *STEADY))
    worst = judge(good, run(page("Search", ("Wxqrtzvk", UNREAD_ALERT), *STEADY)))[0]
    assert (worst.kind, worst.level) == ("error", "severe")
    assert worst.message.endswith(": an error appeared")


def test_words_of_failure_count_in_a_line_that_looks_as_usual():
    def status(words, **style):
        return page("Search", (f"The card that you gave for this order is {words}", ON_RED | style), *STEADY)

    assert kinds(nights(lambda _: status("valid")), run(status("invalid", type="error"))) == ["error"]


def with_line(text, x0, x1, offer=None, **style):
    shown = page("Search", None, offer, None, *STEADY)
    return replace(shown, lines=(*shown.lines, Line(text, Box(x0, 110, x1, 124), **style)))


def test_an_alert_is_new_if_a_word_differs_beside_a_value_that_varies():
    good = nights(lambda night: with_line(f"Parcel {9100 + night} is marked as delivered", 20, 260, **ON_RED))
    alert = with_line("Parcel 9105 is marked as undelivered", 20, 274, type="error", **ON_RED)
    assert kinds(good, run(alert, night=5)) == ["error"]


def test_an_unread_alert_is_new_where_good_runs_have_a_small_logo():
    good = nights(lambda _: with_line("", 20, 60, legible=False, **ON_RED))
    assert "error" in kinds(good, run(with_line("..", 20, 420, **UNREAD_ALERT)))


def test_a_line_is_gone_if_a_longer_one_that_no_good_run_shows_has_its_words():
    good = nights(lambda night: with_line("In stock", 100, 156, OFFERS[night]))
    denied = with_line("No longer in stock at any of our shops", 20, 286, "Atlases are new")
    assert ["In stock" in finding.message for finding in judge(good, run(denied, night=5))] == [True]


def test_a_line_is_gone_if_the_longer_one_has_another_value():
    def whole(price):
        return run(with_line(f"The hardback edition of this book costs {price} with postage", 20, 400))

    assert kinds([whole("$40.00")] + [run(with_line("costs $40.00", 230, 310))] * 4, whole("$0.00")) != []


def test_a_line_that_is_read_as_part_of_a_longer_one_is_not_gone():
    whole = with_line("Your choices hold on this site, as our policy says", 20, 370)
    assert kinds([run(whole)] * 4 + [run(with_line("choices hold on", 55, 160))], run(whole)) == []


def test_a_line_is_gone_though_a_neighbour_with_its_words_takes_its_place():
    good = nights(lambda _: page("Search", ("Save draft", "Save draft and close"), *STEADY))
    found = judge(good, run(page("Search", "Save draft and close", *STEADY)))
    assert ["Save draft" in finding.message for finding in found] == [True]


def test_misreads_of_one_line_are_not_taken_for_a_reviewers_decision():
    # Each is a misreading of the first, and the last is too far from the second.
    texts = ["Written by the editors", "Wrixxen by the editors", "Written by the edixxrs"]
    (screen, *_) = learn([run(page("Search", text, *STEADY)) for text in texts]).screens
    assert [line.kind for line in screen.lines if len(line.samples) == 3] == ["steady"] * len(screen.lines)
    assert not any(line.decided for line in screen.lines)
