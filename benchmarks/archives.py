"""Turns a corpus of screenshot pairs into archives, and runs the real command on them."""

import json
from collections.abc import Iterable
from pathlib import Path

from benchmarks.cost import PIPELINE, SIDES, Cost, cost_of
from pipeline import Recorder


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
    sides = [f"--{side}={side}" for side in SIDES]
    return cost_of([PIPELINE, "run", *sides, "--out", out, "--cache", cache, *flags], work)
