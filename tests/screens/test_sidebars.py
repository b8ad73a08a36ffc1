"""Several changes in a sidebar are one finding. Those of a table's column or of the page itself are not."""

import pytest

from tests.screens.scenes import drawn

MENU = ["Anchors", "Buoys", "Cleats", "Davits", "Fenders", "Hatches", "Keels", "Lanterns", "Masts", "Oars"]
PROSE = ["rope", "canvas", "varnish", "timber", "brass", "copper", "pitch", "twine", "resin", "paint"]
REWORDED = {0: "Winches", 4: "Pulleys", 8: "Rudders"}
LEFT, RIGHT, MIDDLE = (20, 260), (880, 60), (480, 20)


def page(places, reworded, pitch):
    aside, main = places
    menu = [(aside, 30 + 44 * at, reworded.get(at, word)) for at, word in enumerate(MENU)]
    prose = [
        (main, 30 + pitch * at, f"The yard keeps {word} in the long shed by the slip")
        for at, word in enumerate(PROSE)
    ]
    return drawn(*menu, *prose, size=(1000, 600))


def findings(compare, places, reworded=REWORDED, pitch=57):
    changes = compare(page(places, {}, pitch), page(places, reworded, pitch)).changes
    assert [change.after_text for change in changes] == list(reworded.values())
    return len({change.region or change.fingerprint for change in changes})


@pytest.mark.parametrize("places", [LEFT, RIGHT])
def test_three_changes_in_a_sidebar_are_one_finding(compare, places):
    assert findings(compare, places) == 1


def test_two_stay_apart(compare):
    assert findings(compare, LEFT, {0: "Winches", 8: "Rudders"}) == 2


@pytest.mark.parametrize("places", [LEFT, RIGHT])
def test_a_tables_outer_column_is_no_sidebar(compare, places):
    assert findings(compare, places, pitch=44) == 3


def test_a_column_in_the_middle_is_no_sidebar(compare):
    assert findings(compare, MIDDLE) == 3


def test_short_lines_with_nothing_beside_them_are_no_sidebar(compare):
    assert findings(compare, (20, 2000)) == 3
