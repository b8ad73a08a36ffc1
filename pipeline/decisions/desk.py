"""Takes a reviewer's decisions on published runs, and files them with the screens that they need."""

import json
import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pipeline.agentlog.blobs import ID_PREFIX
from pipeline.agentlog.pictures import find_pictures
from pipeline.decisions import file as accepted
from pipeline.decisions import making, references
from pipeline.decisions.entries import Entry, Varying, digests
from pipeline.decisions.sighted import Sighted, newest_runs, sighted, stand_ins
from pipeline.errors import InputError
from pipeline.media import Shot
from pipeline.screens.model import Box
from pipeline.storage import Location

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

log = logging.getLogger(__name__)

# By the fingerprint that names it: the run that a finding was seen in, and its rows there.
Chosen = dict[str, tuple[str, list[Sighted]]]


@dataclass(frozen=True)
class Desk:
    """`run` is the one under review. Unless it is `pinned`, a fingerprint may be from an earlier one."""

    db: "DuckDBPyConnection"
    out: Location
    file: Location
    run: str
    pinned: bool
    trace: str | None
    signed: dict[str, Any]

    def accept(self, names: Sequence[str]) -> list[Entry]:
        """Without names, all that is open."""
        chosen = self._named(names) if names else self._open()
        for run, rows in chosen.values():
            rows += [shown for row in rows for shown in stand_ins(self.db, run, row)]
        with accepted.locked(self.file):
            held = defaultdict(list)
            for entry in accepted.entries(self.file).standing():
                for name in entry.fingerprints:
                    held[name].append(entry)
            made = [
                making.acceptance(name, rows, self.trace, held[name], self.signed)
                for name, (_, rows) in chosen.items()
            ]
            return self._file([entry for entry in made if entry], chosen)

    def vary(self, names: Sequence[str], box: Box | None) -> list[Entry]:
        chosen = self._named(names)
        others = {run: sighted(self.db, run, self.trace, None) for run in {run for run, _ in chosen.values()}}
        made = [
            making.mark(name, rows, others[run], box, self.signed) for name, (run, rows) in chosen.items()
        ]
        with accepted.locked(self.file):
            held = [entry for entry in accepted.entries(self.file).varies if not entry.revoked]
            return self._file(
                [mark for mark in made if not any(_includes(one, mark) for one in held)], chosen
            )

    def revoke(self, names: Sequence[str]) -> list[Entry]:
        """Without names, what was decided for the trace alone."""
        # A region that the pages show as one finding may have been decided change by change.
        parts = {name: {name} for name in names}
        for row in sighted(self.db, self.run, self.trace, names) if names else ():
            parts.get(row.region or "", set()).add(row.fingerprint)
        wanted = set[str]().union(*parts.values())

        def chosen(entry: Entry) -> bool:
            if not names:
                return entry.covers.traces == (self.trace,)
            return not wanted.isdisjoint(entry.fingerprints) and (
                self.trace is None or entry.holds_in(self.trace)
            )

        with accepted.locked(self.file):
            found = accepted.entries(self.file)
            known = {name for entry in (*found.accepted, *found.varies) for name in entry.fingerprints}
            if unknown := [name for name in names if known.isdisjoint(parts[name])]:
                raise InputError(f"{self.file} holds no decision on {', '.join(unknown)}. Check --out.")
            return accepted.revoke(self.file, chosen, self.signed)

    def _named(self, names: Sequence[str]) -> Chosen:
        runs = dict.fromkeys(names, self.run) if self.pinned else newest_runs(self.db, names, self.trace)
        found: Chosen = {}
        for run in set(runs.values()):
            for row in sighted(self.db, run, self.trace, names):
                for name in {row.fingerprint, row.region or ""}:
                    if runs.get(name) == run:
                        found.setdefault(name, (run, []))[1].append(row)
        if unknown := [name for name in names if name not in found]:
            runs_named = (
                f"Run {self.run} in {self.out} has no" if self.pinned else f"No run in {self.out} has a"
            )
            where = "" if self.trace is None else f" in the trace {self.trace}"
            raise InputError(
                f"{runs_named} finding with the fingerprint {', '.join(unknown)}{where}. "
                "Copy it from the dashboard or the `findings` view, and check --out."
            )
        return {name: found[name] for name in names}

    def _open(self) -> Chosen:
        known = "select 1 from traces where run_id = ? and trace = ?"
        if self.trace is not None and not self.db.execute(known, [self.run, self.trace]).fetchall():
            raise InputError(f"Run {self.run} has no trace {self.trace!r}. Name it as the dashboard does.")
        found: Chosen = {}
        for row in sighted(self.db, self.run, self.trace, None):
            if not row.decided:
                found.setdefault(row.region or row.fingerprint, (self.run, []))[1].append(row)
        return found

    def _file(self, entries: list[Entry], chosen: Chosen) -> list[Entry]:
        """Screens first, so that no entry is ever without its own."""
        file = accepted.resolved(self.file)
        have = set(references.listed(file))
        for entry in entries:
            run, rows = chosen[entry.fingerprint]
            for digest in digests(entry):
                if digest not in have and (shot := self._screen(digest, run, rows)):
                    references.keep(file, shot)
                    have.add(digest)
        if entries:
            accepted.add(self.file, entries)
        return entries

    def _screen(self, digest: str, run: str, rows: Sequence[Sighted]) -> Shot | None:
        blob_id = ID_PREFIX + digest
        ((stores,),) = self.db.execute("select blob_stores from runs where run_id = ?", [run]).fetchall()
        paths = [row.candidate_path for row in rows if row.candidate_blob_id == blob_id]
        paths += [row.baseline_path for row in rows if row.before_blob_id == blob_id]
        places = [*map(Location, json.loads(stores)), self.out / accepted.REFERENCES]
        if data := find_pictures([blob_id], places, filter(None, paths)).get(blob_id):
            return Shot(digest, data)
        log.warning(
            "Warning: no image %s is where the run found it, so the decision covers only the same bytes.",
            digest,
        )
        return None


def _includes(held: Varying, mark: Varying) -> bool:
    same = mark.fingerprint in held.fingerprints and all(map(held.holds_in, mark.covers.traces))
    return same and (
        held.place == mark.place or (held.fingerprint != mark.fingerprint and bool(mark.place.text))
    )
