"""One run, from two archives to a published folder of Parquet."""

import json
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise

import msgspec

import pipeline
from pipeline.baseline.sources import reading
from pipeline.dashboard.build import write_failure
from pipeline.decisions.file import accepted_file
from pipeline.errors import PipelineError
from pipeline.runner.cache import default_folder, make_folder
from pipeline.runner.dispatch import ShardRunner, for_each
from pipeline.runner.executor import Executor
from pipeline.runner.inline import InlineExecutor
from pipeline.runner.local import LocalExecutor
from pipeline.runner.plan import Plan, in_lanes, make_plan
from pipeline.runner.publish import check_run_id, claim_run_id, new_run_id, publish
from pipeline.runner.shard import Finished, Shard
from pipeline.runner.work import Work, claim_work
from pipeline.settings import Settings
from pipeline.storage import Location, storage_errors

log = logging.getLogger(__name__)

# Told how many traces are done, and how many there are.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Job:
    baselines: Sequence[Location]
    candidates: Sequence[Location]
    out: Location
    blobs: Sequence[Location]
    cache: Location | None
    settings: Settings
    run_id: str | None
    patterns: Sequence[str] = ()
    """If there are any, only the traces whose names match one are run."""


def run_job(job: Job, progress: Progress, meanwhile: Callable[[], None]) -> str:
    """Publishes a run and returns its id. `meanwhile` is called once the workers are busy."""
    started_at, clock = datetime.now(UTC), time.perf_counter()
    run_id = new_run_id(started_at) if job.run_id is None else job.run_id
    settings = job.settings
    if "\\" in job.out.url:
        raise PipelineError(
            f"--out {job.out}: DuckDB reads a backslash as a slash. Choose a name without one."
        )
    advice = "Nothing was published; earlier runs are unharmed. Fix that, and the same command resumes."
    with storage_errors(f"Cannot write to {job.out}", advice):
        check_run_id(job.out, run_id)
    # A kill leaves no time to say so, and last night's green summaries would then stand for tonight.
    with suppress(Exception):  # An output that cannot be written is reported below.
        write_failure(job.out, f"Run {run_id} is still going, or was killed.", "The run has not finished.")
    with ExitStack() as stack:
        executor = _executor(settings)
        stack.callback(executor.stop)
        with storage_errors("Cannot read the archives", "Nothing was published."):
            stack.enter_context(reading(job.baselines))
            plan = make_plan(job.baselines, job.candidates, job.blobs, settings, job.out, job.patterns)
        plan_seconds = time.perf_counter() - clock
        stack.enter_context(storage_errors(f"Cannot write to {job.out}", advice))
        stack.enter_context(claim_run_id(job.out, run_id))
        work = stack.enter_context(claim_work(job.out, plan.key()))
        shards, reused = _do_shards(executor, plan, work, _cache_folder(job), progress, meanwhile)
        row = {
            "run_id": run_id,
            "started_at": started_at,
            "finished_at": datetime.now(UTC),
            "baseline": job.baselines[-1].url,
            "baselines": json.dumps([folder.url for folder in job.baselines], ensure_ascii=False),
            "mode": plan.rules.settings.mode,
            "candidate": job.candidates[0].url,
            "candidates": json.dumps([folder.url for folder in job.candidates], ensure_ascii=False),
            "suite": settings.suite,
            "attempts": plan.attempts,
            "trace_patterns": json.dumps(list(job.patterns), ensure_ascii=False),
            "traces_not_run": len(plan.not_run),
            "blob_stores": json.dumps([store.url for store in plan.rules.stores], ensure_ascii=False),
            "tool_version": pipeline.__version__,
            "settings": msgspec.json.encode(settings).decode(),
            "accepted_file": accepted_file(settings, job.out).url,
            "same_files": plan.same_files(),
            "shards": len(shards),
            "shards_reused": reused,
            "plan_seconds": plan_seconds,
        }
        publish(executor, shards, work, job.out, row, plan.not_run)
        with suppress(Exception):  # The run is published. What is left here, `prune` removes.
            work.folder.remove()
    return run_id


def _do_shards(
    executor: Executor,
    plan: Plan,
    work: Work,
    cache: str | None,
    progress: Progress,
    meanwhile: Callable[[], None],
) -> tuple[list[Finished], int]:
    """Every shard's file, in order, and how many of them an earlier attempt had left."""
    spans = pairwise([0, *work.cuts(lambda: plan.cut(executor.workers))])
    shards = [Shard(n, plan.pairs[a:b], plan.rules, work, cache) for n, (a, b) in enumerate(spans)]
    sizes = work.finished()
    finished = {
        s.number: Finished(file, sizes[file]) for s in shards if (file := work.rows(s.number)) in sizes
    }
    reused = len(finished)
    if reused:
        log.info("Resuming: %d of %d shards were already finished.", reused, len(shards))
    todo = in_lanes([shard for shard in shards if shard.number not in finished], executor.workers)
    done = len(plan.pairs) - sum(len(shard.pairs) for shard in todo)
    progress(done, len(plan.pairs))

    def count(shard: Shard) -> None:
        nonlocal done
        done += len(shard.pairs)
        progress(done, len(plan.pairs))

    results = for_each(executor, ShardRunner(executor, len(plan.pairs)).finish, todo, count, meanwhile)
    finished.update(zip((shard.number for shard in todo), results, strict=True))
    return [finished[shard.number] for shard in shards], reused


def _executor(settings: Settings) -> Executor:
    if settings.executor == "ray":
        from pipeline.runner.cluster import RayExecutor

        return RayExecutor(settings.workers, settings.stall_seconds)
    if settings.executor == "inline":
        return InlineExecutor()
    return LocalExecutor(settings.workers, settings.stall_seconds)


def _cache_folder(job: Job) -> str | None:
    """Returns the folder that `--cache` named, if any. Naming one that can never work is an error."""
    if job.cache and not job.cache.is_local:
        raise PipelineError(f"--cache {job.cache}: the cache needs a local folder.")
    if job.settings.executor != "ray" and job.cache:
        with storage_errors("Cannot use the cache", "Give --cache a folder that you can write to."):
            make_folder(job.cache.url)
    elif job.settings.executor != "ray" and job.settings.elements and job.settings.cache_megabytes:
        try:
            make_folder(Location.of(default_folder()).url)
        except OSError as error:  # A container's user may have no home. That costs time, and not the night.
            log.warning("Running without a cache, which is slower: %s. Give --cache a folder.", error)
    return job.cache.url if job.cache else None
