"""Removes old runs and abandoned work. Safe beside a running job, and if it is killed itself."""

import os
from dataclasses import dataclass

from pipeline.dashboard import build
from pipeline.errors import InputError, PipelineError
from pipeline.locks import is_locked, try_lock
from pipeline.runner.publish import is_published
from pipeline.runner.work import LOCK, RUN_ID, WORK, lock_file, output_lock
from pipeline.storage import Location
from pipeline.warehouse.connection import run_ids


@dataclass(frozen=True)
class Pruned:
    """What was removed or, in a dry run, would be."""

    runs: tuple[str, ...]
    abandoned: tuple[str, ...]


def prune(out: Location, keep: int, *, dry_run: bool) -> Pruned:
    if keep < 1:
        raise PipelineError("--keep must be at least 1. To remove every run, delete the folder.")
    published = run_ids(out)
    if not published and not (out / WORK).exists():
        raise InputError(f"{out} holds no run and no unfinished work. Check --out.")
    old, abandoned = published[:-keep], _find_abandoned(out)
    if dry_run:
        return Pruned(tuple(old), tuple(abandoned))
    abandoned = [name for name in abandoned if _remove_abandoned(out, name)]
    if old:
        with output_lock(out):
            # Pages first: if this is killed, the runs are still listed, and the next prune finishes the job.
            build.remove(out, old)
            old = [run_id for run_id in old if _remove_run(out, run_id)]
            build.build(out)
    return Pruned(tuple(old), tuple(abandoned))


def _find_abandoned(out: Location) -> list[str]:
    names = {entry.name.removesuffix(LOCK) for entry in (out / WORK).children()}
    return [name for name in sorted(names) if not is_locked(lock_file(out, name))]


def _remove_abandoned(out: Location, name: str) -> bool:
    """False if a run has taken the work up again in the meantime."""
    with try_lock(lock_file(out, name)) as held:
        if held:
            (out / WORK / name).remove()
            run_id = name.removeprefix(RUN_ID)
            if run_id and run_id != name and not is_published(out, run_id):
                (out / "runs" / run_id).remove()  # In a bucket, the tables of a run killed as it published.
        return held


def _remove_run(out: Location, run_id: str) -> bool:
    """Hides the run from readers in one step, and only then deletes it."""
    folder, name = out / "runs" / run_id, RUN_ID + run_id
    with try_lock(lock_file(out, name)) as held:
        if held and out.is_local and folder.exists():
            (out / WORK / name).remove()
            os.rename(folder.url, (out / WORK / name).url)
            (out / WORK / name).remove()
        elif held:
            (folder / "runs").remove()
            folder.remove()
        return held
