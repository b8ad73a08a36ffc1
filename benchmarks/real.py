"""Speed on what agents really record: reruns of one task, whole nights, and steps with recorded elements."""

import random
import shutil
from itertools import combinations
from pathlib import Path

import pipeline
from benchmarks.archives import run
from benchmarks.corpus import OWN_VIEWS, browsers, opened
from benchmarks.cost import PIPELINE, SIDES, cost_of
from benchmarks.nights.scoring import build_archives
from benchmarks.whole_screens import report, screens_of, seconds_a_screen

RECORDED_TRACES, RECORDED_STEPS = 20, 10
# Gives one number in a table cell or a paragraph another value.
RENUMBER = """([which, digits]) => {
    const cells = [...document.querySelectorAll('td, p')]
        .filter(it => !it.children.length && /\\d/.test(it.textContent));
    const cell = cells[which % Math.min(cells.length, 12)];
    cell.textContent = cell.textContent.replace(/\\d+/, digits);
}"""


def reruns(folder: Path, work: Path) -> None:
    """`folder` holds several runs of one task, in a layout that `pack` takes. Each meets each, exactly."""
    names = [name for name, steps in pipeline.pack(folder, out=work / "packed").items() if steps > 2]
    (work / "packed/blobs").rename(work / "blobs")
    for number, pair in enumerate(combinations(sorted(names), 2)):
        for side, name in zip(SIDES, pair, strict=True):
            (work / side).mkdir(exist_ok=True)
            shutil.copy(work / f"packed/{name}.agentlog", work / side / f"{number}.agentlog")
    cost = run(work, "out", "cache")
    screens = screens_of(work, "out", *SIDES)
    each = seconds_a_screen(screens, work)
    report("Reruns against each other", cost, len(screens), each)
    sql = "select count(baseline_blob_id) + count(candidate_blob_id) as steps from pairs"
    steps = pipeline.query(sql, out=work / "out")["steps"][0].as_py()
    report("The same, against reading a screen for each trace that has it", cost, steps, each)


def nights(folder: Path, work: Path) -> None:
    """`folder` is one that `benchmarks.nights` recorded."""
    build_archives(folder, work)
    baselines = sorted(path.name for path in work.glob("baseline*"))

    def judge(candidate: str, out: str, cache: str):
        sides = [f"--baseline={name}" for name in baselines]
        return cost_of(
            [PIPELINE, "run", *sides, "--candidate", candidate, "--out", out, "--cache", cache], work
        )

    cold = judge("candidate", "cold", "empty")
    shutil.copytree(work / baselines[-1], work / "last-night")
    judge("last-night", "learning", "learned")
    warm = judge("candidate", "warm", "learned")
    everything = [path for path in (work / "blobs").rglob("*") if path.is_file()]
    each = seconds_a_screen(everything, work)
    report("Nights, learning included", cold, len(everything), each)
    report("Nights, baselines already learned", warm, len(screens_of(work, "warm", "candidate")), each)


def recorded_elements(work: Path) -> None:
    """Our own pages, on which one number differs in every pair."""
    chance, views = random.Random(0), [view for view in OWN_VIEWS if view.size == (1280, 720)]
    with browsers() as (browser, _):
        for trace in range(RECORDED_TRACES):
            paths = [work / side / f"{trace}.agentlog" for side in SIDES]
            recorders = [pipeline.Recorder(path, blobs=work / "blobs") for path in paths]
            with opened(browser, views[trace % len(views)]) as page, recorders[0], recorders[1]:
                for step in range(RECORDED_STEPS):
                    for recorder, digits in zip(recorders, chance.sample(range(100, 1000), 2), strict=True):
                        page.evaluate(RENUMBER, [step, str(digits)])
                        recorder.record_page(page)
    cost = run(work, "out", "cache")
    screens = screens_of(work, "out", *SIDES)
    report("Steps with recorded elements", cost, len(screens), seconds_a_screen(screens, work))
