"""Records sample_data/live: six nights of a wandering agent in live_shop.html.

Run `python -m sample_data.record_live` with the development dependencies, and Chromium on PATH.
"""

import shutil
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.nights.apps.shop import Site
from benchmarks.nights.camera import chromium
from benchmarks.nights.faults import Fault
from benchmarks.nights.recording import Run, play
from benchmarks.nights.tasks import Task
from pipeline import Recorder

LIVE = Path(__file__).resolve().parent / "live"
LAST = 6


def write(run: Run, task: Task, night: int) -> None:
    path = LIVE / f"night-{night}" / f"{task.name}.agentlog"
    tags = {"suite": task.name.split("/")[0]}
    with Recorder(path, blobs=LIVE / "blobs", tags=tags, task=task.goal) as recorder:
        for shot in run.shots:
            recorder.record_action(shot.action, shot.arguments)
            recorder.record_blob(shot.png, url=shot.url)
        recorder.record_outcome(answer=run.answer, success=run.answer is not None)


def main() -> None:
    shutil.rmtree(LIVE, ignore_errors=True)
    with TemporaryDirectory() as home, chromium() as browser:
        shop = Site(Path(home))
        shop.install()
        for night in range(1, LAST + 1):
            if night == LAST:
                shop.prices["grinder"] = 74
            with shop.serving(night):
                for task in shop.tasks:
                    fault = Fault("gave_up") if (night, task.name) == (LAST, "checkout/buy_kettle") else None
                    write(
                        play(browser, shop, task, night, fault, Random(f"{task.name} {night}")), task, night
                    )


if __name__ == "__main__":
    main()
