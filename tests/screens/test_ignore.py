"""A rule hides its own part of a line, keeps the row, and hides nothing else."""

import pytest
from PIL import ImageDraw

from pipeline.settings import IgnoreRule
from tests.screens.scenes import drawn


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("Updated 09:15:02", "Updated 23:48:57", "clock"),
        ("9:59:58 AM", "12:00:03 PM", "clock"),
        ("3f2b8c1e-9d4a-4e7b-8a21-5c6d7e8f9a0b", "b81d44f0-27ce-4a93-9f55-e02c7d3a6b18", "uuid"),
        ("Opens 09:15", "Opens 10:45", None),
        ("Due 2026-03-01", "Due 2026-03-08", None),
        ("09:15:02 total $42.00", "23:48:57 total $48.00", None),
    ],
)
def test_the_default_rules(compare, old, new, rule):
    diff = compare(drawn((40, 40, old)), drawn((40, 40, new)))

    assert [(c.before_text, c.after_text, c.ignored_by) for c in diff.changes] == [(old, new, rule)]
    assert (diff.drift, diff.reason) == (
        ("none", f"only ignored changes: {rule}") if rule else ("moderate", "1 changed")
    )


def test_a_price_beside_a_clock_has_one_fingerprint_at_any_time(compare):
    def name(time):
        return compare(drawn((40, 40, "09:15:02 $42")), drawn((40, 40, f"{time} $48"))).changes[0].fingerprint

    assert name("23:48:57") == name("11:20:36")


def test_a_pattern_of_the_user(compare):
    rules = [IgnoreRule(name="order", text=r"#\d+")]

    assert (
        compare(drawn((40, 40, "Order #1041 sent")), drawn((40, 40, "Order #2577 sent")), rules).drift
        == "none"
    )
    assert (
        compare(drawn((40, 40, "Order #1041 sent")), drawn((40, 40, "Order #2577 lost")), rules).drift
        == "moderate"
    )


def test_a_rectangle_hides_only_the_part_of_a_line_inside_it(compare):
    rules, before = (
        [IgnoreRule(name="visitors", rect=(35, 35, 75, 65))],
        drawn((40, 40, "120 online, 3 waiting")),
    )

    inside = compare(before, drawn((40, 40, "485 online, 3 waiting")), rules)
    both = compare(before, drawn((40, 40, "485 online, 9 waiting")), rules)

    assert ([change.ignored_by for change in inside.changes], inside.drift) == (["visitors"], "none")
    assert both.drift == "moderate"


def test_a_rectangle_hides_an_advert_and_not_its_neighbour(compare):
    def page(colour, words, price):
        image = drawn(
            (20, 20, price), *((260, 100 + 24 * row, word) for row, word in enumerate(words.split()))
        )
        ImageDraw.Draw(image).rectangle((250, 10, 469, 89), colour)
        return image

    rules, before = (
        [IgnoreRule(name="advert", rect=(250, 10, 470, 230))],
        page("teal", "Sunny beaches await today", "$42"),
    )

    assert (
        compare(before, page("orange", "Refinance your mortgage cheaply online", "$42"), rules).drift
        == "none"
    )
    assert (
        compare(before, page("orange", "Refinance your mortgage cheaply online", "$48"), rules).reason
        == "1 changed"
    )


def test_an_ignored_clock_does_not_hide_the_colour_behind_it(compare):
    diff = compare(
        drawn((20, 10, "09:15:02"), size=(110, 40)), drawn((20, 10, "23:48:57"), size=(110, 40), fill="gold")
    )

    assert diff.drift == "moderate"
