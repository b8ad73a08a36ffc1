"""Read, align, compare screens, score: all that is done to a shard's traces."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter

import pyarrow as pa
from msgspec.structs import replace

from pipeline.agentlog.pairing import TracePair
from pipeline.agentlog.problems import Problem
from pipeline.agentlog.reader import Trace, read_trace
from pipeline.agentlog.store import BlobStore
from pipeline.compare import exact
from pipeline.compare.decided import Sighting, decided
from pipeline.compare.findings import Finding
from pipeline.compare.images import Images, MayOpen, Step
from pipeline.compare.judged import Judged
from pipeline.compare.mend import mend
from pipeline.compare.tabulate import Rows
from pipeline.decisions.model import NO_DECISIONS, Decisions
from pipeline.media import Shot
from pipeline.screens.engine import Engine
from pipeline.screens.model import Cache, Stance
from pipeline.settings import Settings
from pipeline.storage import Location

_NO_BLOBS = Problem(
    "no_blobs",
    "Neither side holds a `blob_ref` or an inline image, so nothing was compared. Record screenshots.",
    incomplete=False,
)
_UNREAD_SCRIPT = Problem(
    "unread_script",
    "A changed text is in a script that no loaded model reads. Name its language in `[screens] languages`.",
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
        live = images is not None and settings.mode == "live" and pair.candidate is not None
        with stage("read"):
            older = [read_trace(file.url) for file in pair.earlier] if live else []
            before, after = (
                read_trace(file.url) if file else None for file in (pair.baseline, pair.candidate)
            )
            present = [trace for trace in (*older, before, after) if trace]
            if not pair.fault and (live or all(trace.readable for trace in present)):
                for trace in present:
                    mend(trace, store, images)
        judged = None
        if live and images and before and after and after.readable and not pair.fault:
            from pipeline.compare.live import judge_live  # Exact mode does without all that it imports.

            with stage("screens"):
                judged = judge_live(pair, [*older, before], after, images, engine, settings)
        status = "compared" if judged else _settle_status(pair, before, after)
        if judged is None and status in ("unreadable", "ambiguous"):
            judged = Judged(baseline_runs=0)
        elif judged is None:
            sides = before or Trace(""), after or Trace("")
            with stage("align"):
                aligned = exact.align(*sides, images, settings)
            with stage("screens"):
                findings = exact.findings_of(pair, *sides, aligned, images, engine, settings)
            judged = Judged(aligned, findings, baseline_runs=int(before is not None))
        with stage("screens"):
            for row, finding in judged.findings.items():
                index = judged.aligned[row][1]
                step = Step(after, after.blobs[index]) if after and index is not None else None
                place = index if judged.partners is None else None
                where = _sighting(pair.key, place, step, images, engine, settings)
                judged.findings[row] = left = decided(finding, decisions, where)
                if row in judged.places and (left.ignored_by or left.fingerprint != finding.fingerprint):
                    # What was accepted is no longer the cause of whatever else counts on that screen.
                    judged.places[row] = replace(judged.places[row], blame=None, lead=None)
        if after and any(finding.diff and finding.diff.unreadable for finding in judged.findings.values()):
            after.problems.append(_UNREAD_SCRIPT)
        rows.add(pair, status, (before, after), older, judged)
        for trace in present:
            trace.close()
    with stage("score"):
        tables = rows.tables(settings.thresholds, decisions)
    return Compared(tables, seconds)


def _sighting(
    key: str, index: int | None, step: Step | None, images: Images | None, engine: Engine, settings: Settings
) -> Sighting:
    def after() -> Shot | None:
        shot = images.load(step) if images and step else None
        return shot if isinstance(shot, Shot) else None

    def against(reference: Shot) -> Finding:
        from pipeline.baseline.tolerance import without_evidence

        shot = after()
        assert shot
        assert step
        rules, live = settings.rules_for(key, step.blob.url), settings.mode == "live"
        diff = engine.compare(reference, shot, rules, Stance(live=live))
        return Finding.of(without_evidence(diff) if live else diff)

    return Sighting(key, after, against, index)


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
