"""A reviewer's decisions, and the promotion of what has passed."""

import logging
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from pipeline.api.places import DEFAULT_OUT, locations
from pipeline.baseline.promotion.result import Promoted
from pipeline.errors import InputError, PipelineError, UsageError
from pipeline.settings_file import Config, load_settings
from pipeline.storage import Location, Where, storage_errors

if TYPE_CHECKING:
    from pipeline.decisions.desk import Desk
    from pipeline.decisions.entries import Entry

__all__ = ["KEEP", "Promoted", "accept", "promote", "revoke", "vary"]

log = logging.getLogger(__name__)

# Enough runs to show what varies from night to night. Each one more is about one more comparison.
KEEP = 5


def accept(
    *fingerprints: str,
    out: Where = DEFAULT_OUT,
    config: Config = None,
    note: str | None = None,
    by: str | None = None,
    trace: str | None = None,
    run: str | None = None,
    everything: bool = False,
) -> dict[str, str]:
    """Marks findings as intended. Returns those that were not yet accepted, each with its description.

    With `trace`, they are accepted in that trace alone. Without fingerprints, `trace` or `everything`
    takes all that is open in that trace or in the run.
    """
    if fingerprints and everything:
        raise UsageError("Give fingerprints or --all, not both.")
    if not fingerprints and trace is None and not everything:
        return {}
    return _decide(lambda desk: desk.accept(_tidy(fingerprints)), out, config, note, by, trace, run)


def vary(
    *fingerprints: str,
    out: Where = DEFAULT_OUT,
    config: Config = None,
    note: str | None = None,
    by: str | None = None,
    trace: str | None = None,
    run: str | None = None,
    box: tuple[int, int, int, int] | None = None,
) -> dict[str, str]:
    """Marks the places of changes as varying. `box` widens a place, in the candidate's pixels."""
    from pipeline.screens.model import Box

    if box and not (len(box) == 4 and 0 <= box[0] < box[2] and 0 <= box[1] < box[3]):
        raise UsageError("--box is LEFT TOP RIGHT BOTTOM, in pixels from 0.")
    area = Box(*map(int, box)) if box else None
    return _decide(lambda desk: desk.vary(_tidy(fingerprints), area), out, config, note, by, trace, run)


def revoke(
    *fingerprints: str,
    out: Where = DEFAULT_OUT,
    config: Config = None,
    note: str | None = None,
    by: str | None = None,
    trace: str | None = None,
    run: str | None = None,
) -> dict[str, str]:
    """Takes back acceptances and marks. `trace` alone takes back those that hold in that trace only."""
    return _decide(lambda desk: desk.revoke(_tidy(fingerprints)), out, config, note, by, trace, run)


def promote(
    to: Where,
    *,
    out: Where = DEFAULT_OUT,
    run: str | None = None,
    traces: str | None = None,
    keep: int = KEEP,
    force: bool = False,
    archive: Where | None = None,
    blobs: Where | Iterable[Where] = (),
    config: Config = None,
    undo: bool = False,
) -> Promoted:
    """Adds a run's traces that passed, or an `archive` as it is, to the baseline in `to`."""
    from pipeline.baseline.promotion import adding, offers

    folder, glob = Location.of(to), "*" if traces is None else traces
    if keep < 1:
        raise UsageError("--keep must be at least 1.")
    if undo and (archive or run or traces or force):
        raise UsageError("--undo takes the whole last promotion back, and goes with --to alone.")
    if archive is not None and run is not None:
        raise UsageError("Give --from or --run, not both.")
    with storage_errors(f"Cannot promote to {folder}", "The baseline is as it was."):
        if undo:
            return adding.undo(folder)
        if archive is not None:
            settings = load_settings(config)
            offered = offers.from_archive(Location.of(archive), locations(blobs), settings, glob, force=force)
        else:
            from pipeline.decisions.file import read
            from pipeline.warehouse.census import take_census
            from pipeline.warehouse.connection import session
            from pipeline.warehouse.decided import apply_decisions, file_of

            census = take_census(Location.of(out))
            run = census.until(run)[-1]
            named = load_settings(config).accepted
            decisions = read(Location(named) if named else file_of(census, run))
            with session(census, run) as db:
                if named:
                    db.execute("delete from decisions; delete from rulings")
                    apply_decisions(db, Location(named))
                offered = offers.from_run(db, run, locations(blobs), decisions, glob, force=force)
        if keep == 1:
            log.warning("Warning: --keep 1 leaves no anchor, so a slow creep can pass unseen.")
        return adding.add(folder, offered, keep, force=force)


def _decide(
    act: "Callable[[Desk], Sequence[Entry]]",
    out: Where,
    config: Config,
    note: str | None,
    by: str | None,
    trace: str | None,
    run: str | None,
) -> dict[str, str]:
    from pipeline.api.running import refresh
    from pipeline.decisions.desk import Desk
    from pipeline.decisions.making import signature
    from pipeline.warehouse.census import take_census
    from pipeline.warehouse.connection import session
    from pipeline.warehouse.decided import file_of

    folder, named = Location.of(out), load_settings(config).accepted
    with storage_errors(f"Cannot read {folder}", "Check --out."):
        census = take_census(folder)
        run_id = census.until(run)[-1]
    file = _file(file_of(census, run_id), named)
    with storage_errors(f"Cannot write {file}", "Nothing was decided."), session(census, run_id) as db:
        entries = act(Desk(db, folder, file, run_id, run is not None, trace, signature(by, note)))
    try:
        refresh(folder, run_id)
    except PipelineError as error:
        log.warning("Warning: the decision is in %s, but the pages do not show it yet. %s", file, error)
    return {entry.fingerprint: str(entry.change or "") for entry in entries}


def _file(used: Location, named: str | None) -> Location:
    """The one that the run used, unless the settings given name another."""
    from pipeline.decisions.file import resolved

    if named and resolved(Location(named)) != resolved(used):
        log.warning(
            "Warning: the run used %s, so its views and pages will not show what is in %s.", used, named
        )
    if not named and used.is_local and not used.parent.exists():
        raise InputError(
            f"The run used the accepted file {used}, whose folder is not on this machine. "
            "Give --config the settings whose `accepted` names your copy."
        )
    return Location(named) if named else used


def _tidy(fingerprints: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(fingerprint.strip().lower() for fingerprint in fingerprints))
