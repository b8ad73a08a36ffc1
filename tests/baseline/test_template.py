"""Only the part of a line that varies may differ, and only within its kind."""

import pytest

from pipeline.baseline.phrases import shape, within
from pipeline.baseline.template import Value, fit


def runs(*lines, era=0):
    return [Value(era, words) for words in lines]


@pytest.mark.parametrize(
    ("usual", "tonight", "kind"),
    [
        ("Opened 3 days ago", "Opened an hour ago", "time"),
        ("Edited 2 weeks, 1 day ago by Kim", "Edited just now by Kim", "time"),
        ("Synced 5m ago", "Synced yesterday", "time"),
        ("Vor 3 Minuten gespeichert", "Vor einer Stunde gespeichert", "time"),
        ("3分鐘前更新", "2天前更新", "time"),
        ("Signed in at 9:41 PM", "Signed in at 10:07 AM", "time"),
        ("Printed on 4 March 2026", "Printed on 1 April 2026", "date"),
        ("Dec. 31, 2026, 9:03 a.m.", "Jan. 1, 2027, noon", "date"),
        ("Due 2026-12-31T23:59:01Z", "Due 2027-01-01T00:00:07Z", "date"),
        ("01/08/27: Today", "01/06/27:", "date"),
        ("2026/12/30 11:18notices", "2027/01/07 11:37 notices", "date"),
        ("Request 9c1e77ab20", "Request 0f4a2b9d61", "id"),
        ("Order #10432", "Order #10518", "id"),
        ("Opened 3 days ago", "Withdrawn 4 days ago", None),
        ("Opened 3 days ago", "Opened", None),
        ("Opened 3 days ago", "Opened NaN days ago", None),
        ("Request 9c1e77ab20", "Request undefined", None),
        ("Request 9c1e77ab20", "Request", None),
        ("Total $420.00", "Total $480.00", None),
        ("Total $420.00 at 9:41", "Total -$420.00 at 9:42", None),
        ("Total $420.00 at 9:41", "Total €420.00 at 9:42", None),
        ("12 items", "13 items", None),
        ("Ships in 3 days", "Ships in 5 days", None),
        ("Open 9:00-17:00", "Open 9:00-16:00", None),
        ("Model G502", "Model G203", None),
    ],
)
def test_with_one_run_only_times_dates_and_ids_vary(usual, tonight, kind):
    assert fit(runs(usual), tonight) == kind


@pytest.mark.parametrize(
    ("usual", "tonight", "kind"),
    [
        (["3 of 20 done", "5 of 20 done"], "11 of 20 done", "number"),
        (["3 of 20 done", "5 of 20 done"], "11 of 21 done", None),
        (["3 of 20 done", "5 of 20 done"], "11 of 20 failed", None),
        (["3 of 20 done", "5 of 20 done"], "of 20 done", None),
        (["Ticket 4 fixed", "Ticket 5 fixed"], "Ticket 9 fired", None),
        (["4 days folding", "5 days folding"], "9 days foldina", "number"),
        (["2 matches", "3 matches"], "1 match", "number"),
        (["$8.21", "$65.48"], "$91.i1", "number"),
        (["$8.21", "$65.48"], "$NaN", None),
        (["Renews 4 March 2027"] * 2, "Renews 5 March 2027", None),
        (["Part 4x9k2b7"] * 2, "Part 8x1k2b3", None),
        (["Salt h49m2p", "Salt w7u2h1"], "Salt kskhxg", "id"),
        (["Salt h49m2p", "Salt w7u2h1"], "Salt not available", None),
        (["Saved 1 minute ago"] * 3, "Saved 2 minutes ago", "time"),
        (["Oak stool", "Tall lamp", "Quiet mat"], "Folding easel", "text"),
        (["Oak stool", "Tall lamp", "Quiet mat"], "undefined", None),
        (["Oak stool", "Tall lamp", "Quiet mat"], "", None),
        (["Oak stool", "Oak lamp", "Oak mat"], "Folding easel", "text"),
        (["In stock"] * 4 + ["Few left"], "Discontinued", None),
        (["Your guide is Ann", "Your guide is Bo", "Your guide is Cy"], "Your guide is Dee", "text"),
        (["Your guide is Ann", "Your guide is Bo", "Your guide is Cy"], "Your driver is Dee", None),
        (["Your guide is Ann", "Your guide is Bo", "Your guide is Cy"], "Your guide is", None),
    ],
)
def test_several_runs_show_which_part_varies(usual, tonight, kind):
    assert fit(runs(*usual), tonight) == kind


def test_what_differs_only_across_eras_is_not_variation():
    values = runs("Order 17: $64", "Order 18: $64") + runs("Order 19: $74", era=1)

    assert [fit(values, f"Order 25: ${price}") for price in (74, 84, 64)] == ["number", None, None]


def test_a_wording_of_an_older_era_does_not_make_the_line_rotate():
    values = runs("Pay now", "Pay now") + runs("Buy", era=1) + runs("Check out", era=2)

    assert [fit(values, words) for words in ("Pay now", "Sold out")] == [None, None]


def test_a_line_is_within_a_row_only_as_whole_words_and_numbers():
    assert within("Change note", "Change note|Water on the floor")
    assert not within("$42", "Total $420")
    assert not within("Add", "Address")
    assert shape("Ticket #4 at 09:30") == shape("Ticket #13 at 11:02")
