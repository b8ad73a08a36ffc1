"""The commands as functions. Each imports what it needs when called, so `import pipeline` stays light."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.errors import InputError, PipelineError
from pipeline.levels import LEVELS, Level
from pipeline.settings import Align, ExecutorName, FailOn
from pipeline.settings_file import Config, load_settings
from pipeline.storage import Location, Where, storage_errors

if TYPE_CHECKING:
    import pyarrow as pa

    from pipeline.adhoc.results import ScreenshotDiff, TraceDiff
    from pipeline.dashboard.summary import Summary
    from pipeline.runner.prune import Pruned

DEFAULT_OUT = "drift"


class DashboardError(PipelineError):
    """The run is published, but its dashboard and summaries could not be written."""

    exit_code = 5


@dataclass(frozen=True)
class RunResult:
    """A published run. `exit_code` is what the command exits with: 0, 4 (`fail_on`) or 5 (incomplete)."""

    run_id: str
    folder: str
    exit_code: int
    summary: "Summary"


def run(
    baseline: Where,
    candidate: Where,
    *,
    out: Where = DEFAULT_OUT,
    blobs: Where | Iterable[Where] = (),
    cache: Where | None = None,
    config: Config = None,
    align: Align | None = None,
    elements: bool | None = None,
    pair_by: str | None = None,
    fail_on: FailOn | None = None,
    workers: int | None = None,
    executor: ExecutorName | None = None,
    run_id: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> RunResult:
    """Compares two archives and publishes one run. `progress` is told the traces done and their total."""
    from pipeline.runner.job import Job, run_job

    settings = load_settings(
        config,
        align=align,
        elements=elements,
        pair_by=pair_by,
        fail_on=fail_on,
        workers=workers,
        executor=executor,
    )
    job = Job(
        baseline=Location.of(baseline),
        candidate=Location.of(candidate),
        out=Location.of(out),
        blobs=_locations(blobs),
        cache=None if cache is None else Location.of(cache),
        settings=settings,
        run_id=run_id,
    )
    run_id = run_job(job, progress or (lambda done, total: None), meanwhile=_preload)
    try:
        summary = _rebuild(job.out, run_id, force=False)
    except Exception as error:  # Whatever it was, exit code 2 would say that nothing is published.
        raise DashboardError(f"Run {run_id} is published, but not its dashboard. {error}") from error
    code = exit_code(summary.drift, summary.incomplete, settings.fail_on)
    return RunResult(run_id, (job.out / "runs" / run_id).url, code, summary)


def diff(
    before: Where,
    after: Where,
    *,
    blobs: Where | Iterable[Where] = (),
    config: Config = None,
    align: Align | None = None,
) -> "ScreenshotDiff | TraceDiff":
    """Compares two screenshots, or two `.agentlog` files."""
    from pipeline.agentlog.files import is_trace_name
    from pipeline.decisions import file as accepted

    settings = load_settings(config, align=align)
    files = Location.of(before), Location.of(after)
    with storage_errors("Cannot read the input", "Nothing was compared."):
        for file in files:
            if not file.fs.isfile(file.url):
                raise InputError(f"{file} is not a file. For two folders, use `pipeline run`.")
        known = accepted.read(Location(settings.accepted)) if settings.accepted else frozenset()
        if is_trace_name(files[0].name) != is_trace_name(files[1].name):
            raise InputError("Give two screenshots or two .agentlog files, not one of each.")
        if is_trace_name(files[0].name):
            from pipeline.adhoc.traces import diff_traces

            return diff_traces(*files, _locations(blobs), settings, known)
        from pipeline.adhoc.screenshots import diff_screenshots

        return diff_screenshots(*files, settings, known)


def query(sql: str, *, out: Where = DEFAULT_OUT) -> "pa.Table":
    """Runs SQL over the views of every published run."""
    from pipeline.warehouse import connection

    with storage_errors(f"Cannot read {out}", "Check --out."):
        return connection.query(sql, Location.of(out))


def report(*, out: Where = DEFAULT_OUT) -> "Summary":
    """Rebuilds the dashboard, the summaries and `drift.duckdb`, and returns the latest run's summary."""
    folder = Location.of(out)
    with storage_errors(f"Cannot read {out}", "Check --out."):
        if not (folder / "runs").exists():  # Asked first, so that a mistyped folder is not created.
            raise InputError(f"No run is published in {folder}. Check --out.")
    return _rebuild(folder, None, force=True)


def accept(
    *fingerprints: str, out: Where = DEFAULT_OUT, config: Config = None, note: str | None = None
) -> dict[str, str]:
    """Marks changes as intended. Returns those that were not yet accepted, each with its description."""
    from pipeline.decisions import file as accepted
    from pipeline.runner.plan import accepted_file
    from pipeline.runner.work import output_lock
    from pipeline.warehouse.connection import describe

    folder = Location.of(out)
    file = accepted_file(load_settings(config), folder)
    with storage_errors(f"Cannot write {file}", "Nothing was accepted."):
        changes = describe(folder, [fingerprint.strip().lower() for fingerprint in fingerprints])
        with output_lock(folder):
            return {fingerprint: changes[fingerprint] for fingerprint in accepted.add(file, changes, note)}


def pack(src: Where, *, out: Where) -> dict[str, int]:
    """Makes a trace of each folder of screenshots. Returns how many screenshots each trace holds."""
    from pipeline.agentlog import pack

    folders = Location.of(src), Location.of(out)
    if not all(folder.is_local for folder in folders):
        raise InputError("`pack` reads and writes local folders. Copy the result to the bucket afterwards.")
    with storage_errors(f"Cannot pack {src}", "Mend that and pack again."):
        return pack.pack(*(Path(folder.url) for folder in folders))


def prune(*, keep: int, out: Where = DEFAULT_OUT, dry_run: bool = False) -> "Pruned":
    """Removes all but the newest `keep` runs, their dashboard files, and work that no run is using."""
    from pipeline.runner import prune

    with storage_errors(f"Cannot prune {out}", "Mend that and prune again."):
        return prune.prune(Location.of(out), keep, dry_run=dry_run)


def exit_code(drift: Level | None, incomplete: bool, fail_on: FailOn | None) -> int:
    if drift and fail_on and LEVELS.index(drift) >= LEVELS.index(fail_on):
        return 4
    return 5 if incomplete else 0


def _preload() -> None:
    """What the end of a run needs, where it would otherwise load while every other core is idle."""
    import pyarrow.parquet  # noqa: F401

    import pipeline.dashboard.build  # noqa: F401
    from pipeline.dashboard.render import load_templates

    load_templates()


def _rebuild(out: Location, run_id: str | None, *, force: bool) -> "Summary":
    from concurrent.futures import ThreadPoolExecutor

    from pipeline.dashboard.build import build
    from pipeline.runner.work import output_lock
    from pipeline.warehouse.database import write_database

    advice = "Mend that, then run `pipeline report`."
    with storage_errors(f"Cannot write to {out}", advice), output_lock(out), ThreadPoolExecutor(1) as thread:
        database = thread.submit(write_database, out, force=force)
        summary = build(out, run_id)
        database.result()
    return summary


def _locations(places: Where | Iterable[Where]) -> list[Location]:
    return [Location.of(place) for place in ([places] if isinstance(places, str | PathLike) else places)]
