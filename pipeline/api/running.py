"""A night's run, and the report of it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pipeline.errors import InputError, PipelineError
from pipeline.levels import exit_code
from pipeline.settings import Align, ExecutorName, FailOn, Mode
from pipeline.settings_file import Config, load_settings
from pipeline.storage import Location, Where, storage_errors

if TYPE_CHECKING:
    from pipeline.dashboard.summary import Summary

from pipeline.api.places import DEFAULT_OUT, locations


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
    baseline: Where | Iterable[Where],
    candidate: Where,
    *,
    out: Where = DEFAULT_OUT,
    blobs: Where | Iterable[Where] = (),
    cache: Where | None = None,
    config: Config = None,
    mode: Mode | None = None,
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
        mode=mode,
        align=align,
        elements=elements,
        pair_by=pair_by,
        fail_on=fail_on,
        workers=workers,
        executor=executor,
    )
    if not (baselines := locations(baseline)):
        raise InputError("The list of baselines is empty. Name at least one archive.")
    job = Job(
        baselines=baselines,
        candidate=Location.of(candidate),
        out=Location.of(out),
        blobs=locations(blobs),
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


def report(*, out: Where = DEFAULT_OUT) -> "Summary":
    """Rebuilds the dashboard, the summaries and `drift.duckdb`, and returns the latest run's summary."""
    folder = Location.of(out)
    with storage_errors(f"Cannot read {out}", "Check --out."):
        if not (folder / "runs").exists():  # Asked first, so that a mistyped folder is not created.
            raise InputError(f"No run is published in {folder}. Check --out.")
    return _rebuild(folder, None, force=True)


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
