import json
import random
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from pipeline.runner.reporting import rebuild, report_new_run
from pipeline.storage import Location
from pipeline.warehouse.listing import FINDING_RUNS
from tests.warehouse.nights import (
    BLANK,
    CHANGED,
    CLEAN,
    CUT,
    MISSING,
    NO_BLOBS,
    UNREADABLE,
    ask,
    change,
    problem,
    publish,
    trace,
)

MIXED = {
    "blank": BLANK,
    "changed": CHANGED,
    "clean": CLEAN,
    "cut": CUT,
    "gone": MISSING,
    "no blobs": NO_BLOBS,
    "scrolled": trace("minor"),
    "unreadable": UNREADABLE,
}


def built(out, traces, **options):
    return report_new_run(Location.of(out), publish(out, traces, **options))


def read(out, name):
    return (out / "dashboard" / name).read_text("utf-8")


def test_the_summaries_agree_with_the_views(tmp_path):
    publish(tmp_path, {"clean": CLEAN})
    built(tmp_path, MIXED)
    summary = json.loads(read(tmp_path, "summary.json"))
    assert summary["headline"] == "3 of 8 traces drifted, and 4 more could not be fully checked."
    assert (summary["drift"], summary["incomplete"], summary["warnings"]) == ("severe", True, [])
    assert ask(tmp_path, f"select {', '.join(summary['counts'])} from run_summary order by runs_ago") == [
        tuple(summary["counts"].values()),
        tuple(summary["previous_counts"].values()),
    ]
    markdown = read(tmp_path, "summary.md")
    assert "| This run | 1 | 1 | 1 | 1 | 1 | 2 | 1 |" in markdown
    assert all(f"`{name}`" in markdown for name in MIXED.keys() - {"clean"})


@pytest.mark.parametrize(
    ("fail_on", "failures"),
    [(None, "blank changed gone"), ("minor", "blank changed gone scrolled"), ("severe", "blank gone")],
)
def test_junit_fails_from_fail_on_and_passes_no_unchecked_trace(tmp_path, fail_on, failures):
    built(tmp_path, MIXED, settings=json.dumps({"fail_on": fail_on}))
    suite = ElementTree.fromstring(read(tmp_path, "junit.xml")).find("testsuite")
    assert sorted(case.get("name") for case in suite.findall("testcase[failure]")) == failures.split()
    assert sorted(case.get("name") for case in suite.findall("testcase[error]")) == [
        "cut",
        "no blobs",
        "unreadable",
    ]
    assert [int(suite.get(name)) for name in ("tests", "failures", "errors")] == [8, len(failures.split()), 3]


def test_text_stays_text_in_markdown_xml_and_json(tmp_path):
    name = "`a`` | <b>x</b> [y](z) ![i](j) @all ]]>&\n# h \x00\x1b\uffff"
    built(
        tmp_path,
        {name: trace("moderate", changes=[change(after_text=name)], problems=[problem(name, False)])},
    )
    shown = name.replace("\x00\x1b\uffff", "\ufffd" * 3)
    assert json.loads(read(tmp_path, "summary.json"))["worst"][0]["trace"] == name
    assert shown in ElementTree.fromstring(read(tmp_path, "junit.xml")).findtext(".//failure")
    blocks = MarkdownIt("commonmark").enable("table").parse(read(tmp_path, "summary.md"))
    inline = [token for block in blocks for token in block.children or ()]
    assert {token.type for token in inline if "@all" in token.content} == {"code_inline"}
    assert shown.replace("\n", " ") in [token.content for token in inline]


@pytest.mark.parametrize(
    ("traces", "warning", "mend"),
    [
        ({"a": MISSING, "b": trace("severe", "candidate_only")}, "No trace pairs up", "--pair-by"),
        ({"a": NO_BLOBS}, "No trace has a blob", "pipeline pack"),
        ({"a": trace("severe", candidate_blobs=0)}, "No candidate trace has a blob", "shadow replay"),
        ({"a": trace("moderate", pairs=[{"element_status": "missing"}])}, "No blob was found", "--blobs"),
        ({"a": UNREADABLE}, "No trace could be read", "problems"),
    ],
)
def test_a_run_that_compared_nothing_says_so_with_the_mend(tmp_path, traces, warning, mend):
    summary = built(tmp_path, traces)
    assert [text.startswith(warning) and mend in text for text in summary.warnings] == [True]
    assert summary.counts["clean"] == 0
    assert all(warning in read(tmp_path, name) for name in ("index.html", "summary.md"))


@pytest.mark.parametrize(
    ("traces", "incomplete"), [({"a": NO_BLOBS}, True), ({"a": NO_BLOBS, "b": CLEAN}, False)]
)
def test_traces_without_blobs_make_a_run_incomplete_only_if_all_are(tmp_path, traces, incomplete):
    assert built(tmp_path, traces).incomplete is incomplete


def test_builds_at_once_leave_the_latest_run_on_top_and_each_its_own_summary(tmp_path):
    out = Location.of(tmp_path)
    run_ids = [publish(tmp_path, {"t": night}) for night in (CHANGED, CLEAN)]
    with ThreadPoolExecutor() as threads:
        early, late = threads.map(lambda run_id: report_new_run(out, run_id), run_ids)
    assert (early.findings["new"], late.findings["resolved"]) == (1, 1)
    assert early.dashboard == str(tmp_path / "dashboard/runs/n0/index.html")
    report_new_run(out, "n0")
    assert read(tmp_path, "summary.json") == read(tmp_path, "runs/n1/summary.json")


def test_states_match_the_view_although_the_dashboard_reads_only_recent_runs_closely(tmp_path):
    rng = random.Random(0)
    spans = {f"t{number}": (rng.randrange(45), rng.randrange(20, 70)) for number in range(60)}
    for night in range(45):
        traces = {}
        for number, (name, (mended, retired)) in enumerate(spans.items()):
            changed = trace("moderate", changes=[change(str(number // 2))])
            if night < retired:
                traces[name] = rng.choice([changed, changed, CLEAN, UNREADABLE]) if night < mended else CLEAN
        publish(tmp_path, traces)
    summary = rebuild(Location.of(tmp_path))
    recent = f"from findings where last_seen_runs_ago < {FINDING_RUNS}"
    assert {state: n for state, n in summary.findings.items() if n} == dict(
        ask(tmp_path, f"select state, count(*) {recent} group by all")
    )
    history = {(f.fingerprint, f.state, f.first_seen_run, f.runs_seen) for f in summary.top_findings}
    assert len(history) > 3
    assert history <= set(ask(tmp_path, f"select fingerprint, state, first_seen_run, runs_seen {recent}"))


def test_junit_has_the_same_names_every_night(tmp_path):
    names = []
    for _ in range(2):
        built(tmp_path, {"t": CHANGED})
        names.append(
            [node.get("name") for node in ElementTree.fromstring(read(tmp_path, "junit.xml")).iter()]
        )
    assert names[0] == names[1]


def test_a_detour_is_part_of_a_green_night_in_live_mode_only(tmp_path):
    night = {"a": CLEAN, "b": trace("minor", route="detour", outcome="ended as usual after a detour")}
    live = built(tmp_path, night, mode="live")
    assert (live.green, live.worst) == (True, [])
    assert repr(live) == "<Summary of run n0: Nothing changed in 2 traces. 1 ended as usual after a detour.>"
    assert live._repr_markdown_() == read(tmp_path, "summary.md")
    assert not built(tmp_path, night, mode="live", settings='{"fail_on": "minor"}').green
    assert not built(tmp_path, night, mode="exact").green


def test_a_red_night_leads_with_its_cause_and_says_each_other_thing_once(tmp_path):
    outcome = 'the site changed at step 1: button changed: "Pay" → "Buy"'
    hint = [problem("unread_script", incomplete=False)]
    night = {
        "pay": trace(
            "moderate", changes=[change()], outcome=outcome, cause="site", cause_index=0, problems=hint
        ),
        "feed": trace(pairs=[{"page": "@news`", "varied_share": 0.8}], problems=hint),
        **{f"gone {number:02}": MISSING for number in range(60)},
    }
    summary = built(tmp_path, night, mode="live", settings='{"dashboard_url": "https://drift.example.com/"}')
    assert [(line.summary, line.cause, line.cause_index) for line in summary.worst] == [(outcome, "site", 0)]
    assert (summary.hints, summary.top_findings[0].fingerprint) == (["The cause is unread_script."], "f")
    markdown = read(tmp_path, "summary.md")
    assert [line for line in markdown.split("\n") if "gone" in line] == [
        "**Missing:** 60 traces only in the baseline: `gone 00`, `gone 01`, `gone 02` and 57 more."
    ]
    assert "(<https://drift.example.com/runs/n0/trace.html#trace=pay>)" in markdown
    for name in ("summary.md", "summary.json", "junit.xml"):
        assert "little was checked there: up to 80% of the screen, on `@news" in read(tmp_path, name)


def test_a_gap_that_belongs_to_no_trace_is_not_green(tmp_path):
    summary = built(tmp_path, {"t": CLEAN, None: {"problems": [problem("cannot_open")]}})
    assert (summary.green, summary.incomplete, "could not be read" in summary.headline) == (False, True, True)
    assert "cannot_open" in ElementTree.fromstring(read(tmp_path, "junit.xml")).findtext(".//error")
