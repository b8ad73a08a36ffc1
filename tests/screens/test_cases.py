"""One page with one edit each: the verdicts allowed, the words to report, and the most rows."""

import json
from pathlib import Path

import pytest

from tests.screens.scenes import said

FOLDER = Path(__file__).with_name("cases")
CASES = {
    case["id"]: case for case in map(json.loads, (FOLDER / "cases.jsonl").read_text("utf-8").splitlines())
}


@pytest.fixture
def diff_of(compare):
    return lambda name: compare(*((FOLDER / CASES[name][side]).read_bytes() for side in ("before", "after")))


@pytest.mark.parametrize("name", CASES)
def test_a_case(diff_of, name):
    diff, case = diff_of(name), CASES[name]

    assert diff.drift in case["drift"]
    assert len(said(diff)) <= case["rows"]
    if "says" in case:
        assert any(case["says"] in f"{change.before_text} {change.after_text}" for change in diff.changes)


@pytest.mark.parametrize(
    ("name", "looks"),
    [
        ("disabled_button", [("colour", "Place order")]),
        ("text_colour", [("colour", "Ready to order")]),
        ("faint_background", [("colour", None)]),
        ("bold", [("style", "$420.00")]),
        ("struck", [("style", "$420.00")]),
        ("underlined", [("style", "$420.00")]),
        ("radio", [("state", "Standard"), ("state", "Express")]),
        ("broken_image", [("picture", None)]),
        ("thicker_rule", [("layout", None)]),
        ("reordered_rows", [("layout", "Canvas tent")]),
        ("no_stylesheet", [("layout", None)]),
    ],
)
def test_a_change_of_look_names_its_aspect_and_its_element(diff_of, name, looks):
    assert [(change.aspect, change.after_text) for change in diff_of(name).changes] == looks


def test_bold_struck_and_underlined_are_three_findings(diff_of):
    assert len({diff_of(name).changes[0].fingerprint for name in ("bold", "struck", "underlined")}) == 3


@pytest.mark.parametrize("name", ["dialog", "radio"])
def test_the_rows_of_one_thing_share_a_region(diff_of, name):
    first, second = diff_of(name).changes

    assert first.region == second.region != None  # noqa: E711


@pytest.mark.parametrize("script", ["ru", "ko", "th", "ar", "hi", "vi"])
def test_a_script_that_cannot_be_read_is_given_as_no_letters(diff_of, script):
    diff = diff_of(f"{script}_error")

    assert [(change.element_type, change.after_text) for change in diff.changes] == [("error", None)]
    assert diff.unreadable
