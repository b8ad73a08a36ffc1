"""The recorder of nights, its scorer and the demo, on the sample shop."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image, ImageChops

import pipeline

pytest.importorskip("playwright.sync_api", reason="needs the `dev` extra")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium on PATH")

from benchmarks.nights import recording, scoring  # noqa: E402
from benchmarks.nights.apps.shop import Site  # noqa: E402

NIGHTS = ("baseline",) * 3 + ("harmless", "broken", "error", "gave_up")


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    shop = Site(tmp_path_factory.mktemp("shop"))
    shop.tasks = [task for task in shop.tasks if task.name == "orders/track_parcel"]
    folder = tmp_path_factory.mktemp("nights")
    recording.record(shop, folder, NIGHTS)
    return folder


def test_each_run_has_the_answers_of_its_fault(nights):
    runs = [json.loads(line) for line in (nights / "runs.jsonl").read_text().splitlines()]
    assert [(run["kind"], run["cause"]) for run in runs] == list(
        zip(NIGHTS, [None] * 4 + ["site", "site", "agent"], strict=True)
    )
    harmless, broken, error, gave_up = runs[3:]
    assert broken["expect"] in ("undefined", "NaN", "null")
    assert [run["same_ending"] for run in (harmless, error, gave_up)] == [True, False, False]
    assert [run["steps"][-1]["url"].split("=")[1] for run in (harmless, gave_up)] == ["tracking", "orders"]
    before, after = (Image.open(nights / run["steps"][-1]["image"]) for run in (harmless, error))
    assert ImageChops.difference(before.convert("RGB"), after.convert("RGB")).getbbox()


def test_the_job_is_scored_on_them(nights, tmp_path):
    figures = scoring.measure(nights, tmp_path, baselines=3)
    assert figures.keys() == {"false_alarm", "caught", "named", "focused", "cause", "ending"}
    assert [figures[measure] for measure in ("caught", "named", "focused")] == [1, 1, 1]


def test_a_wrong_verdict_earns_no_marks():
    run = {"kind": "text", "expect": "Archived", "cause": "site", "same_ending": True}
    verdict = {"drift": "minor", "cause": None, "ending": None}
    marks = scoring.marks_of(run, verdict, [{"fingerprint": "a", "texts": ["Archive", None]}])
    assert marks == dict.fromkeys(("ending", "caught", "cause", "named", "focused"), False)
    unchecked = verdict | {"drift": "unchecked"}
    assert scoring.marks_of(run | {"kind": "harmless"}, unchecked, [])["false_alarm"]


def test_the_demo_ends_in_a_red_night_with_both_causes(tmp_path):
    script = Path(__file__).parents[1] / "sample_data/demo.sh"
    done = subprocess.run(["sh", script, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[-1] == str(tmp_path / "dashboard/index.html")
    green = "select distinct drift from traces where run_id <> 'night-6'"
    assert set(pipeline.query(green, out=tmp_path)["drift"].to_pylist()) == {"none", "minor"}
    flagged = "select trace, cause from traces where run_id = 'night-6' and drift in ('moderate', 'severe')"
    assert {row["trace"]: row["cause"] for row in pipeline.query(flagged, out=tmp_path).to_pylist()} == {
        "catalog/grinder_price": "site",
        "checkout/buy_kettle": "agent",
    }
