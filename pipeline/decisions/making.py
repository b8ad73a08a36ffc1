"""Turns what a reviewer chose into entries that cover that, and no more."""

import getpass
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from pipeline.agentlog.blobs import ID_PREFIX, is_blob_id
from pipeline.decisions.entries import Covers, Entry, Place, Seen, Varying
from pipeline.decisions.model import STAND_IN, WITH_REFERENCE
from pipeline.decisions.sighted import Sighted
from pipeline.decisions.varying import template
from pipeline.errors import InputError
from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import covered, touches, union

# A change belongs to a place that was drawn around it if this much of it lies there.
DRAWN_AROUND = 0.8
# Past this share of a screen it is no place but the page, as when its stylesheet is lost.
MAX_MARKED_SHARE = 0.75


def signature(by: str | None, note: str | None) -> dict[str, Any]:
    signed = {"date": datetime.now(UTC).replace(microsecond=0), "by": by or _reviewer(), "note": note}
    # A command line in another encoding leaves lone surrogates, which no file can hold.
    return {
        key: value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value
        for key, value in signed.items()
        if value
    }


def acceptance(
    name: str, rows: Sequence[Sighted], trace: str | None, held: Sequence[Entry], signed: dict[str, Any]
) -> Entry | None:
    """None if the entries `held` cover it already."""
    held = [entry for entry in held if not isinstance(entry, Varying) and (name in entry.fingerprints)]
    reaching = [entry for entry in held if not entry.covers.traces or trace in entry.covers.traces]
    error = any(row.is_new_error for row in rows)
    if any(not entry.covers.screens and (entry.covers_error or not error) for entry in reaching):
        return None
    known = {seen for entry in held for seen in entry.covers.screens}
    screens = _screens([row for row in rows if row.kind in WITH_REFERENCE])
    # One that was found equal to an accepted screen must not become one: it may hold an open change.
    settled = {(row.trace, row.candidate_index) for row in rows if row.decided and held}
    fresh = tuple(seen for seen in screens if seen not in known and (seen.trace, seen.step) not in settled)
    if screens and not fresh:
        return None
    covers = Covers(
        traces=(trace,) if trace is not None else (),
        changes=tuple(dict.fromkeys(row.fingerprint for row in rows if row.fingerprint != name)),
        error=error,
        kind=rows[0].kind if fresh else "",
        screens=fresh,
        instead=_screens([row for row in rows if row.kind == STAND_IN]),
    )
    return Entry(fingerprint=name, change=described(rows), covers=covers, **signed)


def mark(
    name: str, rows: Sequence[Sighted], others: Sequence[Sighted], box: Box | None, signed: dict[str, Any]
) -> Varying:
    """`others` are the run's changes. Those at the same place of the same screen are covered too."""
    if any(row.kind != "element" or row.is_new_error for row in rows):
        raise InputError(
            f"{name} ({described(rows)}) is an error or concerns a whole step, so it is no place that can "
            "vary. Accept it, if it is intended."
        )
    first = [row for row in rows if (row.trace, row.pair_index) == (rows[0].trace, rows[0].pair_index)]
    shown = [row.box for row in first if row.box and row.change != "removed"]
    blob_id = first[0].candidate_blob_id if shown or box else first[0].before_blob_id
    area = union(shown or [row.box for row in first if row.box])
    # What went from the place was part of it, unless the page has moved since.
    gone = [row.before_box for row in first if row.before_box and touches(row.before_box, area)]
    area = union([area, *gone, *([box] if box else [])])
    if first[0].pixels and area.area > MAX_MARKED_SHARE * first[0].pixels:
        raise InputError(
            f"{name} takes up most of its screen, so little would be checked. Mark a part of it."
        )
    words = _words(first[0]) if len(first) == 1 and not box else None
    alike = [
        other
        for other in others
        if other.kind == "element" and not other.is_new_error
        if _same_line(other, first[0], words) or (not words and _same_area(other, first[0], area))
    ]
    kinds = {row.change for row in first}
    place = Place(
        image=(blob_id or "").removeprefix(ID_PREFIX),
        box=area,
        text=words,
        may_be_empty="changed" not in kinds and ("appeared" in kinds) != ("removed" in kinds),
    )
    covers = Covers(
        traces=tuple(sorted({row.trace for row in (*rows, *alike)})),
        changes=tuple(sorted({row.fingerprint for row in (*rows, *alike)} - {name})),
        screens=_screens([*rows, *alike]),
    )
    return Varying(fingerprint=name, change=described(rows), covers=covers, place=place, **signed)


def described(rows: Sequence[Sighted]) -> str:
    ranked = sorted(rows, key=lambda row: (not row.is_new_error, row.change == "visual"))
    words = list(dict.fromkeys(row.description for row in ranked))
    is_region = len({row.fingerprint for row in rows}) > 1
    return words[0] + (f", and {len(words) - 1} more beside it" if is_region and len(words) > 1 else "")


def _screens(rows: Sequence[Sighted]) -> tuple[Seen, ...]:
    found = (
        Seen(row.trace, row.candidate_index, row.candidate_blob_id.removeprefix(ID_PREFIX))
        for row in rows
        if row.candidate_index is not None and row.candidate_blob_id and is_blob_id(row.candidate_blob_id)
    )
    return tuple(dict.fromkeys(found))


def _words(row: Sighted) -> str | None:
    is_field = row.before_value != row.after_value
    before, after = (row.before_value, row.after_value) if is_field else (row.before_text, row.after_text)
    return template(before, after) if row.change == "changed" and before and after else None


def _same_line(other: Sighted, row: Sighted, words: str | None) -> bool:
    same_start = (other.before_text, other.before_value) == (row.before_text, row.before_value)
    if not (words and same_start and other.before_box and row.before_box):
        return False
    return (
        _words(other) == words
        and other.before_blob_id == row.before_blob_id
        and other.before_box == row.before_box
    )


def _same_area(other: Sighted, row: Sighted, area: Box) -> bool:
    same_screens = (other.before_blob_id, other.candidate_blob_id) == (
        row.before_blob_id,
        row.candidate_blob_id,
    )
    return same_screens and other.box is not None and covered(other.box, area) >= DRAWN_AROUND


def _reviewer() -> str | None:
    """As git would sign the commit that this ends up in."""
    with suppress(OSError):
        asked = subprocess.run(
            ["git", "config", "user.name"], capture_output=True, text=True, errors="replace"
        )
        if name := asked.stdout.strip():
            return name
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return None
