"""Turns a corpus of screenshot pairs into archives, and runs the real command on them."""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pipeline import Recorder

SIDES = ("baseline", "candidate")


class Cost(NamedTuple):
    wall: float
    cpu: float


def cases_of(corpus: Path) -> list[dict]:
    return [json.loads(line) for line in (corpus / "pairs.jsonl").read_text("utf-8").splitlines()]


def record(work: Path, name: str, steps: Iterable[tuple[bytes, bytes]]) -> None:
    """One trace on each side, from the two screenshots of each step."""
    for side, shots in zip(SIDES, zip(*steps, strict=True), strict=True):
        with Recorder(work / side / f"{name}.agentlog", blobs=work / "blobs") as recorder:
            for shot in shots:
                recorder.record_blob(shot)


def record_corpus(corpus: Path, work: Path) -> None:
    for case in cases_of(corpus):
        record(
            work,
            case["id"],
            [((corpus / case["before"]).read_bytes(), (corpus / case["after"]).read_bytes())],
        )


def run(work: Path, out: str, cache: str, *flags: str) -> Cost:
    """The whole process, with its workers, Parquet and dashboard."""
    command = [
        Path(sys.executable).with_name("pipeline"),
        "run",
        "--baseline",
        "baseline",
        "--candidate",
        "candidate",
    ]
    start, used = time.perf_counter(), _children_cpu()
    subprocess.run(
        [*command, "--out", out, "--cache", cache, *flags], cwd=work, check=True, capture_output=True
    )
    return Cost(time.perf_counter() - start, _children_cpu() - used)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
