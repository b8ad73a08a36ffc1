import pytest

from tests.warehouse.nights import (
    ACCEPTED,
    BLANK,
    CHANGED,
    CLEAN,
    CUT,
    MISSING,
    NO_BLOBS,
    UNREADABLE,
    ask,
    change,
    publish,
    trace,
)

# One letter a night. `_` is a trace in neither archive.
NIGHT = {
    "x": CHANGED,
    ".": CLEAN,
    "a": ACCEPTED,
    "u": UNREADABLE,
    "m": MISSING,
    "c": CUT,
    "n": NO_BLOBS,
    "b": BLANK,
}
# Each case is the nights of one or two traces, and the state of their one finding after the last.
CASES = {
    "x": "new",
    "xx": "recurring",
    "x.": "resolved",
    "x.u": "resolved",
    "xu.": "resolved",
    "xu": "unchecked",
    "xm": "unchecked",
    "xc": "unchecked",
    "xn": "unchecked",
    "x_": "unchecked",
    "xb": "unchecked",
    "x.x": "flaky",
    "x.x.": "flaky",
    "xux": "recurring",
    "xbx": "recurring",
    "x.xxxxxxxx": "flaky",
    "x.xxxxxxxxx": "recurring",
    "xa": "accepted",
    "x.a": "accepted",
    "xau": "accepted",
    "xa.": "resolved",
    "xax": "recurring",
    "x. xu": "unchecked",
    "xx. xuu": "unchecked",
    "xx. xu.": "resolved",
    "x.. ..x": "flaky",
    "x.. xux": "recurring",
    "xxxxxxxxxx. x__________": "unchecked",
    "xxxxxxxxxxx. x___________": "resolved",
}


@pytest.fixture(scope="module")
def states(tmp_path_factory):
    """All cases in one history, each with a fingerprint of its own, and all ending on the same night."""
    out = tmp_path_factory.mktemp("out")
    for ago in range(12, 0, -1):
        traces = {}
        for case in CASES:
            for number, nights in enumerate(case.split()):
                if rows := NIGHT.get(nights.rjust(12, ".")[-ago]):
                    changes = [row | {"fingerprint": case} for row in rows["element_changes"]]
                    traces[f"{case}/{number}"] = rows | {"element_changes": changes}
        publish(out, traces)
    return dict(ask(out, "select fingerprint, state from findings"))


@pytest.mark.parametrize("case", CASES)
def test_the_state_after_a_history(states, case):
    assert states[case] == CASES[case]


def test_one_change_in_400_traces_is_one_line(tmp_path):
    publish(tmp_path, {"t000": CHANGED})
    twice = trace("moderate", pairs=[{}, {}], changes=[change(pair_index=1), change()])
    publish(tmp_path, {f"t{number:03}": twice for number in range(400)})
    columns = "description, traces, sightings, runs_seen, columns('_seen_run$'), columns('^example_')"
    assert ask(tmp_path, f"select {columns} from findings") == [
        ('button changed: "Pay" → "Buy"', 400, 800, 2, "n0", "n1", "t000", 0)
    ]


def test_a_run_that_opens_no_image_resolves_no_changed_element(tmp_path):
    publish(tmp_path, {"t": CHANGED})
    publish(tmp_path, {"t": CLEAN}, settings='{"elements": false}')
    assert ask(tmp_path, "select state from findings") == [("unchecked",)]


def test_what_a_rule_hides_or_only_scrolled_is_no_finding(tmp_path):
    changes = [change("clock", ignored_by="clock"), change("edge", change="scrolled_in"), change("real")]
    publish(tmp_path, {"t": trace("moderate", changes=changes)})
    assert ask(tmp_path, "select fingerprint from findings") == [("real",)]


def test_whole_steps_and_traces_are_findings_too(tmp_path):
    pairs = [
        {"fingerprint": "1", "baseline_index": None, "candidate_action": "click()"},
        {"fingerprint": "2", "candidate_index": None},
        {"fingerprint": "3", "context_changed": True},
    ]
    publish(tmp_path, {"steps": trace("severe", pairs=pairs), "blank": BLANK, "gone": MISSING})
    assert ask(tmp_path, "select change, description from findings order by fingerprint") == [
        ("step_added", "step only in the candidate, after click()"),
        ("step_lost", "step only in the baseline"),
        ("navigation", "another page altogether"),
        ("blank", "blank screen"),
        ("trace_lost", "trace only in the baseline"),
    ]
