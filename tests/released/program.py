"""A user's nightly script, written against the first release. It must keep running as it is.

Run it in a copy of `stored/`.
"""

import csv
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pipeline
from pipeline import (
    ElementChange,
    InputError,
    PipelineError,
    RunResult,
    ScreenshotDiff,
    SettingsError,
    TraceDiff,
)


def command(line, *more, code=0):
    done = subprocess.run(
        [sys.executable, "-m", "pipeline", *line.split(), *more], capture_output=True, text=True
    )
    assert done.returncode == code, (line, done.returncode, done.stderr)
    return done.stdout


def blob(blob_id):
    return Path("blobs", blob_id[7:9], blob_id[9:])


seen = []
result = pipeline.run(
    baseline="baseline",
    candidate=Path("candidate"),
    out="mine",
    blobs=["blobs"],
    cache="cache",
    config={"thresholds": {"hamming_none": 8}, "screens": {"agent_marks": False}, "default_ignores": True},
    align="best",
    elements=True,
    pair_by="path",
    fail_on="severe",
    workers=1,
    executor="local",
    run_id="first",
    progress=lambda done, total: seen.append((done, total)),
)
summary = result.summary
assert isinstance(result, RunResult)
assert (result.run_id, result.exit_code, Path(result.folder).name, seen[-1]) == (
    "first",
    4,
    "first",
    (10, 10),
)
assert (summary.drift, summary.incomplete, summary.traces, summary.previous_run_id) == (
    "severe",
    True,
    10,
    None,
)
assert list(summary.counts) == ["severe", "moderate", "minor", "missing", "incomplete", "unchecked", "clean"]
assert ("declined", "severe", "severe") in [(line.trace, line.verdict, line.drift) for line in summary.worst]
assert {line.trace for line in summary.not_fully_checked} == {"lost_trace", "unreadable"}
assert [cause.code for cause in summary.problems if cause.incomplete] == ["empty_file"]
assert summary.findings["new"] >= len(summary.top_findings) > 5
assert Path(summary.dashboard).exists()
written = json.loads(Path("mine/dashboard/summary.json").read_text())
assert written.keys() >= json.loads(Path("summary.json").read_text()).keys()
assert len(ElementTree.parse("mine/dashboard/junit.xml").findall(".//testcase")) == 10

(price,) = pipeline.query("from findings where after_text like '%74.00'", out="mine").to_pylist()
assert pipeline.accept(price["fingerprint"], out="mine", config=None, note="New price") == {
    price["fingerprint"]: price["description"]
}
assert command(f"accept {price['fingerprint']} --out mine --note again") == "Already accepted.\n"

traces = pipeline.diff("baseline/text.agentlog", "candidate/text.agentlog", blobs="blobs", align="positional")
assert isinstance(traces, TraceDiff)
assert (traces.drift, traces.first_drift_index, traces.incomplete) == ("moderate", 1, False)
before, after = (blob(traces.pairs[1][f"{side}_blob_id"]) for side in ("baseline", "candidate"))
screens = pipeline.diff(before, after, config="settings.toml")
assert isinstance(screens, ScreenshotDiff)
(change,) = screens.changes
assert isinstance(change, ElementChange)
assert (change.change, change.before_text, change.after_text) == ("changed", "Total $64.00", "Total $74.00")
assert (screens.state_id[:6], screens.context_changed, screens.tokens_saved > 0) == ("phash:", False, True)
flags = "--json -v --debug --blobs blobs --config settings.toml --align best --fail-on moderate"
assert json.loads(command(f"diff {before} {after} {flags}", code=4))["changes"][0]["fingerprint"]

Path("shots/basket").mkdir(parents=True)
shutil.copy(before, "shots/basket/1.png")
assert pipeline.pack("shots", out="packed") == {"basket": 1}
assert "basket: 1 screenshot" in command("pack shots --out packed-again")
with pipeline.Recorder(
    "own/a.agentlog", blobs="blobs", tags={"a": "b"}, session_tag="s", overwrite=True
) as trace:
    trace.record_action("click", {"target": "Pay"})
    trace.record_blob(before.read_bytes(), "image/png", dhash=True)

command(
    "run --baseline baseline --candidate candidate --out mine --blobs blobs --cache cache "
    "--config settings.toml --align positional --no-elements --pair-by path --fail-on severe "
    "--workers 1 --executor local --run-id second",
    code=4,
)
listed = command("query --out mine --format csv", "select run_id, traces from run_summary order by runs_ago")
assert list(csv.reader(io.StringIO(listed))) == [["run_id", "traces"], ["second", "10"], ["first", "10"]]
assert pipeline.report(out="mine").run_id == "second"
assert "second" in command("report --out mine")
assert command("prune --keep 1 --out mine --dry-run") == "Would remove run first\n"
pruned = pipeline.prune(keep=1, out="mine", dry_run=False)
assert (pruned.runs, pruned.abandoned) == (("first",), ())

codes = []
for options in ({"baseline": "absent"}, {"run_id": "second"}, {"config": {"alignment": "best"}}):
    try:
        pipeline.run(
            **{"baseline": "baseline", "candidate": "candidate", "out": "mine", "workers": 1} | options
        )
    except PipelineError as error:
        codes.append((error.exit_code, isinstance(error, InputError), isinstance(error, SettingsError)))
assert codes == [(1, True, False), (2, False, False), (3, False, True)]
