"""The baseline for screens: RapidOCR, as it comes, on each distinct screen once."""

import random
import sys
from collections.abc import Sequence
from pathlib import Path

import pipeline
from benchmarks.cost import Cost, cost_of

# The baseline takes over a second a screen, so a larger set is timed on a seeded sample.
SAMPLE = 30
WHOLE_SCREEN_OCR = """
import pathlib, sys, time
from rapidocr import RapidOCR

engine = RapidOCR(params={"Global.use_cls": False})
start = time.perf_counter()
for path in sys.argv[1:]:
    engine(pathlib.Path(path).read_bytes())
pathlib.Path("ocr-seconds").write_text(str(time.perf_counter() - start))
"""


def seconds_a_screen(screens: Sequence[Path], work: Path) -> float:
    """Loading the models is left out, so that the sample scales."""
    sample = random.Random(0).sample(sorted(screens), min(SAMPLE, len(screens)))
    cost_of([sys.executable, "-c", WHOLE_SCREEN_OCR, *map(str, sample)], work)
    return float((work / "ocr-seconds").read_text()) / len(sample)


def screens_of(work: Path, out: str, *sides: str) -> list[Path]:
    """The distinct screens that a run's pairs name."""
    sql = " union ".join(f"select distinct {side}_blob_id[8:] as digest from pairs" for side in sides)
    digests = filter(None, pipeline.query(sql, out=work / out)["digest"].to_pylist())
    return [work / "blobs" / digest[:2] / digest[2:] for digest in digests]


def report(title: str, cost: Cost, screens: int, each: float) -> None:
    print(
        f"{title}: {cost.wall:.1f} s, {cost.cpu:.1f} s of CPU, {cost.megabytes:.0f} MB. RapidOCR on "
        f"{screens} screens, at {each:.2f} s each: {screens * each:.0f} s. "
        f"{screens * each / cost.wall:.1f}x as fast"
    )
