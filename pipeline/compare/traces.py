"""Read, align, compare screens, score: all that is done to a shard's traces."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from time import perf_counter

import pyarrow as pa

from pipeline.agentlog.pairing import TracePair
from pipeline.agentlog.problems import Problem
from pipeline.agentlog.reader import Trace, read_trace
from pipeline.agentlog.store import BlobStore
from pipeline.align.sketch import Sketch
from pipeline.align.steps import Row, by_best_match, by_position, same_bytes
from pipeline.compare.decided import Sighting, decided
from pipeline.compare.findings import Finding, compare_steps, unmatched
from pipeline.compare.images import Images, MayOpen, Step
from pipeline.compare.mend import mend
from pipeline.compare.tabulate import Rows
from pipeline.decisions.model import NO_DECISIONS, Decisions
from pipeline.media import Shot
from pipeline.screens.engine import Engine
from pipeline.screens.model import Cache
from pipeline.settings import Settings
from pipeline.storage import Location

_NO_BLOBS = Problem(
    "no_blobs",
    "Neither side holds a `blob_ref` or an inline image, so nothing was compared. Record screenshots.",
    incomplete=False,
)


@dataclass(frozen=True)
class Compared:
    """Every table but `runs`, with `run_id` null, and the seconds spent in each stage."""

    tables: dict[str, pa.Table]
    seconds: dict[str, float]


def compare_traces(
    pairs: Sequence[TracePair],
    *,
    settings: Settings,
    stores: Sequence[Location],
    engine: Engine,
    decisions: Decisions = NO_DECISIONS,
    cache: Cache | None = None,
    may_open: MayOpen | None = None,
) -> Compared:
    """Writes nothing but the cache. `may_open` is asked, with their digests, before images are decoded."""
    seconds = dict.fromkeys(("read", "align", "score", "screens"), 0.0)

    @contextmanager
    def stage(name: str) -> Iterator[None]:
        start = perf_counter()
        yield
        seconds[name] += perf_counter() - start

    store, rows = BlobStore(stores), Rows()
    # Trace by trace, so that only one trace's images are ever in memory.
    for pair in pairs:
        images = Images(store, cache, may_open) if settings.elements else None
        with stage("read"):
            traces = [read_trace(file.url) if file else None for file in (pair.baseline, pair.candidate)]
            status = _settle_status(pair, *traces)
            judged = status not in ("unreadable", "ambiguous")
            before, after = (trace if trace and judged else Trace("") for trace in traces)
            mend(before, store, images)
            mend(after, store, images)
        with stage("align"):
            if settings.align == "best":
                sketcher = partial(_sketches, images, before, after) if images else None
                aligned = by_best_match(before.blobs, after.blobs, sketcher)
            else:
                aligned = by_position(before.blobs, after.blobs)
        with stage("screens"):
            findings = _unmatched(pair, before, after, aligned, images)
            if images:
                for index, (i, j) in enumerate(aligned):
                    if i is not None and j is not None and not same_bytes(before.blobs[i], after.blobs[j]):
                        steps = Step(before, before.blobs[i]), Step(after, after.blobs[j])
                        rules = settings.rules_for(pair.key, after.blobs[j].url)
                        findings[index] = compare_steps(*steps, images, engine, rules)
            for index, finding in findings.items():
                j = aligned[index][1]
                step = None if j is None else Step(after, after.blobs[j])
                findings[index] = decided(
                    finding, decisions, _sighting(pair.key, step, images, engine, settings)
                )
        rows.add(pair.key, status, traces, aligned, findings)
        for trace in filter(None, traces):
            trace.close()
    with stage("score"):
        tables = rows.tables(settings.thresholds)
    return Compared(tables, seconds)


def _sighting(
    key: str, step: Step | None, images: Images | None, engine: Engine, settings: Settings
) -> Sighting:
    def after() -> Shot | None:
        shot = images.load(step) if images and step else None
        return shot if isinstance(shot, Shot) else None

    def against(reference: Shot) -> Finding:
        shot = after()
        assert shot
        assert step
        return Finding.of(engine.compare(reference, shot, settings.rules_for(key, step.blob.url)))

    return Sighting(key, after, against)


def _settle_status(pair: TracePair, before: Trace | None, after: Trace | None) -> str:
    """Also adds the problems that only show with both sides at hand."""
    present = [trace for trace in (before, after) if trace]
    if pair.fault:
        for trace in present:
            trace.problems += [pair.fault] if trace.readable or pair.fault.code != "no_key" else []
    if not all(trace.readable for trace in present):
        return "unreadable"
    if pair.fault:
        return "ambiguous"
    if not before or not after:
        return "baseline_only" if before else "candidate_only"
    if not before.blobs and not after.blobs:
        after.problems.append(_NO_BLOBS)
    return "compared"


def _sketches(
    images: Images, before: Trace, after: Trace, rows: range, cols: range
) -> tuple[list[Sketch | None], list[Sketch | None]]:
    return (
        [images.sketch(Step(before, before.blobs[i])) for i in rows],
        [images.sketch(Step(after, after.blobs[j])) for j in cols],
    )


def _unmatched(
    pair: TracePair,
    before: Trace,
    after: Trace,
    aligned: Sequence[Row],
    images: Images | None,
) -> dict[int, Finding]:
    findings: dict[int, Finding] = {}
    if len(aligned) == len(before.blobs) == len(after.blobs):
        return findings
    for index, (i, j) in enumerate(aligned):
        if i is not None and j is None:
            side, step = "baseline", Step(before, before.blobs[i])
        elif i is None and j is not None:
            side, step = "candidate", Step(after, after.blobs[j])
        else:
            continue
        if images:
            images.load(step)  # Only to report it, if it is lost.
        # A whole trace that came or went is one finding, however many steps it has.
        what, identity = (
            ("step", step.blob.blob_id) if pair.baseline and pair.candidate else ("trace", pair.key)
        )
        findings[index] = unmatched(what, side, identity)
    return findings
