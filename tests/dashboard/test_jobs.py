"""What jobs/ holds for operators is run here as they would run it, on the demo's nights."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from pipeline.settings_file import load_settings
from tests.warehouse.nights import ask

ROOT = Path(__file__).parents[2]
JOBS = ROOT / "jobs"
# A value that each query's answer must hold.
ANSWERS = {
    "ignored_changes": "clock",
    "longest_open_findings": "flaky",
    "missed_by_hashes": "catalog/grinder_price",
    "new_findings": "checkout/pay_by_card",
    "newly_drifting_traces": "orders/track_parcel",
    "not_fully_checked": "account/newsletter",
    "stage_times": "night-5",
}


@pytest.mark.parametrize("file", sorted(JOBS.glob("queries/*.sql")), ids=lambda file: file.stem)
def test_a_ready_query_answers(demo, file):
    assert any(ANSWERS[file.stem] in row for row in ask(demo, file.read_text("utf-8")))


def test_the_nightly_settings_load():
    settings = load_settings(JOBS / "nightly.toml")
    assert (settings.fail_on, settings.accepted) == ("moderate", str(JOBS / "accepted.toml"))


def deploy(folder, archives, demo):
    for name in ("baseline", "candidate", "blobs"):
        shutil.copytree(ROOT / "sample_data" / name, archives / name)
    shutil.copytree(demo / "cache", folder / "drift/cache")
    shutil.copy(JOBS / "nightly.toml", folder)


def exit_codes(commands, folder, **env):
    return [
        subprocess.run(["sh", "-ec", command], cwd=folder, env=os.environ | env).returncode
        for command in commands
    ]


def test_the_cron_lines_run(demo, tmp_path):
    deploy(tmp_path, tmp_path, demo)
    (tmp_path / ".venv").symlink_to(sys.prefix)
    lines = (JOBS / "crontab").read_text().splitlines()
    commands = [line.split(maxsplit=5)[5] for line in lines if line[:1].isdigit()]
    assert exit_codes(commands, os.sep, DRIFT=str(tmp_path)) == [4, 0]


def test_the_steps_of_the_workflow_run(demo, tmp_path):
    deploy(tmp_path, tmp_path / "traces", demo)
    steps = yaml.safe_load((JOBS / "github-actions.yml").read_text())["jobs"]["drift"]["steps"]
    commands = [step["run"] for step in steps if "run" in step and step["name"] != "Install"]
    assert exit_codes(commands, tmp_path, GITHUB_STEP_SUMMARY="step.md") == [4, 0]
    assert "Your card was declined" in (tmp_path / "step.md").read_text("utf-8")
    kept = [path for step in steps for path in step.get("with", {}).get("path", "").split()]
    assert [path for path in kept if not (tmp_path / path).is_dir()] == []
