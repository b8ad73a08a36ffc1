"""Removes old and unsound runs, and abandoned work. Safe beside a running job, and if it is killed itself."""

import os
from dataclasses import replace

from pipeline.dashboard import build
from pipeline.errors import InputError, UsageError
from pipeline.locks import is_locked, try_lock
from pipeline.runner.publish import is_published
from pipeline.runner.reporting import rebuild_from
from pipeline.runner.results import Pruned
from pipeline.runner.work import LOCK, RUN_ID, WORK, lock_file, output_lock
from pipeline.storage import Location
from pipeline.warehouse.census import Census, order, take_census
from pipeline.warehouse.faults import LeftOut
from pipeline.warehouse.upkeep import keep_up


def prune(out: Location, keep: int, *, dry_run: bool) -> Pruned:
    if keep < 1:
        raise UsageError("--keep must be at least 1. To remove every run, delete the folder.")
    census = take_census(out)
    if not census.runs and not census.left_out and not (out / WORK).exists():
        raise InputError(f"{out} holds no run and no unfinished work. Check --out.")
    (old, unsound), abandoned = _choose(census, keep), _find_abandoned(out)
    if not dry_run:
        abandoned = [name for name in abandoned if _remove_abandoned(out, name)]
    if old and not dry_run:
        with output_lock(out):
            census = take_census(out)
            old, unsound = _choose(census, keep)
            # The folders go last: if this is killed they are still there, and the next prune ends the job.
            renamed = [census.renamed[name].run_id for name in old if name in census.renamed]
            build.remove(out, [*old, *renamed])
            census = keep_up(census, forget=[*old, *renamed])
            old = [name for name in old if _remove_run(out, name)]
            if census.runs:
                rebuild_from(replace(census, left_out=[f for f in census.left_out if f.name not in old]))
            else:
                build.withdraw(out)
    return Pruned(tuple(old), tuple(abandoned), tuple(folder for folder in unsound if folder.name in old))


def _choose(census: Census, keep: int) -> tuple[list[str], list[LeftOut]]:
    """Only sound runs count toward `keep`. A renamed run is whole, so it stays while it is recent."""
    kept = [order(known.run) for known in census.runs.values()][-keep:]
    recent = {name for name, run in census.renamed.items() if len(kept) < keep or order(run) > kept[0]}
    unsound = [f for f in census.left_out if f.fault != "unreadable" and f.name not in recent]
    return [*list(census.runs)[:-keep], *(folder.name for folder in unsound)], unsound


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
