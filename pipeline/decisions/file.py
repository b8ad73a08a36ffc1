"""The file of changes that were made on purpose. People edit it and keep it in version control."""

import json
import tomllib
from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import Annotated

import msgspec

from pipeline.decisions.model import Decisions
from pipeline.errors import SettingsError
from pipeline.settings import Settings
from pipeline.storage import Location

HEADER = "# Intended changes. They no longer count toward drift. Delete an entry to have it count again.\n"


class Entry(msgspec.Struct):
    """Only the fingerprint is read. The other keys are for people, who may add their own."""

    fingerprint: Annotated[str, msgspec.Meta(pattern=r"^\s*[0-9a-fA-F]{16}\s*$")]


class File(msgspec.Struct, forbid_unknown_fields=True):
    accepted: list[Entry] = []


def accepted_file(settings: Settings, out: Location) -> Location:
    return Location(settings.accepted) if settings.accepted else out / "accepted.toml"


def read(file: Location) -> Decisions:
    """There are none if the file does not exist."""
    return Decisions(_parse(_text(file), file))


def add(file: Location, changes: Mapping[str, str], note: str | None = None) -> list[str]:
    """Appends each fingerprint with its description, and returns those that were not there yet.

    What the file holds already, comments included, stays as it is.
    """
    text = _text(file)
    known = _parse(text, file)
    added = [fingerprint for fingerprint in changes if fingerprint not in known]
    if added:
        today = datetime.now(UTC).date()
        entries = "".join(_entry(fingerprint, changes[fingerprint], today, note) for fingerprint in added)
        newline = "\r\n" if "\r\n" in text else "\n"
        text = text.rstrip() + f"\n{entries}".replace("\n", newline)
        _parse(text, file)  # Entries written as an inline array cannot be appended to.
        file.write(text.encode(), durable=True)
    return added


def _entry(fingerprint: str, change: str, day: date, note: str | None) -> str:
    lines = [f"fingerprint = {_string(fingerprint)}", f"change = {_string(change)}", f"date = {day}"]
    if note:
        lines.append(f"note = {_string(note)}")
    return "\n[[accepted]]\n" + "".join(f"{line}\n" for line in lines)


def _string(text: str) -> str:
    """TOML's strings are JSON's, except that DEL must be escaped."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f")


def _text(file: Location) -> str:
    data = file.read() if file.exists() else HEADER.encode()
    try:
        return data.decode(json.detect_encoding(data))  # As for settings: UTF-8 or 16, with or without a BOM.
    except UnicodeDecodeError as error:
        raise SettingsError(f"Cannot read the accepted changes in {file}. Save it as UTF-8.") from error


def _parse(text: str, file: Location) -> frozenset[str]:
    try:
        entries = msgspec.convert(tomllib.loads(text), File).accepted
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise SettingsError(
            f"Cannot read the accepted changes in {file}: {error}. Each entry is "
            'a line `[[accepted]]` followed by `fingerprint = "<16 hex digits>"`.'
        ) from error
    return frozenset(entry.fingerprint.strip().lower() for entry in entries)
