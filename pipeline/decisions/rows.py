"""The accepted file as rows, which the views lay over published runs."""

from datetime import UTC, date, datetime, time

from pipeline.decisions.entries import Entry, Varying
from pipeline.decisions.file import entries
from pipeline.screens.model import ACCEPTED, VARIES
from pipeline.storage import Location


def rows(file: Location) -> list[dict[str, object]]:
    """One for each fingerprint of each entry, in each trace or screen that it is limited to."""
    found = entries(file)
    return [
        _signed(entry) | {"fingerprint": fingerprint, "trace": trace, "blob_id": blob_id}
        for entry in (*found.accepted, *found.varies)
        for fingerprint in entry.fingerprints
        for trace, blob_id in _reach(entry)
    ]


def _reach(entry: Entry) -> list[tuple[str | None, str | None]]:
    if screens := entry.covers.screens:
        return list(dict.fromkeys((seen.trace, f"sha256:{seen.image}") for seen in screens))
    return [(trace, None) for trace in entry.covers.traces or [None]]


def _signed(entry: Entry) -> dict[str, object]:
    revoked = entry.revoked if isinstance(entry.revoked, dict) else {}
    varies = isinstance(entry, Varying)
    return {
        "decision": VARIES if varies else ACCEPTED,
        "covers_error": entry.covers_error and not varies,
        "revoked": bool(entry.revoked),
        "entry": entry.fingerprint,
        "description": _text(entry.change),
        "decided_by": _text(entry.by),
        "decided_at": _time(entry.date),
        "note": _text(entry.note),
        "revoked_by": _text(revoked.get("by")),
        "revoked_at": _time(revoked.get("date")),
        "revoked_note": _text(revoked.get("note")),
    }


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def _time(value: object) -> datetime | None:
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=UTC)
    return datetime.combine(value, time(), UTC) if isinstance(value, date) else None
