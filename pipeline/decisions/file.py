"""The file of decisions. People edit it and keep it in version control."""

import json
import logging
import os
import tomllib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from datetime import datetime

import msgspec
from msgspec.structs import replace

from pipeline.agentlog.store import put_blob
from pipeline.decisions import editing, references
from pipeline.decisions.entries import Entries, Entry, Varying, digests, in_force
from pipeline.decisions.model import Decisions
from pipeline.errors import SettingsError
from pipeline.locks import wait_for_lock
from pipeline.settings import Settings
from pipeline.storage import Location

log = logging.getLogger(__name__)

HEADER = "# Intended changes. They no longer count toward drift. Delete an entry to have it count again.\n"
# The blob store in OUT from which workers and the dashboard read the screens of decisions.
REFERENCES = "references"


def accepted_file(settings: Settings, out: Location) -> Location:
    return Location(settings.accepted) if settings.accepted else out / "accepted.toml"


def resolved(file: Location) -> Location:
    """Where a link leads. The screens lie there, and writing there keeps the link."""
    return Location(os.path.realpath(file.url)) if file.is_local else file


def entries(file: Location) -> Entries:
    """There are none if the file does not exist."""
    return _parse(_text(file), file)


def read(file: Location) -> Decisions:
    found = entries(file)
    wanted = any(map(digests, found.standing()))
    return in_force(found, references.listed(resolved(file)) if wanted else {})


def for_workers(decisions: Decisions, out: Location) -> Decisions:
    """Copies the screens to OUT, the one place that every machine of a run is known to see."""
    store, shared = out / REFERENCES, {}
    for digest in {one.digest for one in decisions.references} | {mark.digest for mark in decisions.marks}:
        if shot := references.load(digest, decisions.images.get(digest)):
            put_blob(store, shot.data)
            shared[digest] = (store / digest[:2] / digest[2:]).url
        else:
            log.warning(
                "The screen %s of a decision is missing or altered, so the decision covers only the bytes "
                "that were seen. Keep the .screens folder with the accepted file.",
                digest,
            )
    return replace(decisions, images=shared)


def locked(file: Location) -> AbstractContextManager[None]:
    """Hold this from reading the entries until they are written."""
    file = resolved(file)
    return wait_for_lock(file.parent / f".{file.name}.lock")


def add(file: Location, new: Sequence[Entry]) -> None:
    text = _text(file)
    _parse(text, file)
    for name, kind in (("accepted", Entry), ("varies", Varying)):
        tables = [
            msgspec.to_builtins(entry, builtin_types=(datetime,)) for entry in new if type(entry) is kind
        ]
        text = editing.appended(text, name, tables) if tables else text
    _write(file, text)


def revoke(file: Location, chosen: Callable[[Entry], bool], signature: dict[str, object]) -> list[Entry]:
    """The entries stay, saying who revoked them. Screens that nothing else needs go."""
    text = _text(file)
    found, revoked = _parse(text, file), []
    for name, listed in (("accepted", found.accepted), ("varies", found.varies)):
        if places := [at for at, entry in enumerate(listed) if not entry.revoked and chosen(entry)]:
            text = editing.with_key(text, name, places, "revoked", signature)
            revoked += [listed[at] for at in places]
    if revoked:
        _write(file, text)
        needed = {digest for entry in _parse(text, file).standing() for digest in digests(entry)}
        references.discard(resolved(file), {digest for one in revoked for digest in digests(one)} - needed)
    return revoked


def _write(file: Location, text: str) -> None:
    _parse(text, file)
    file = resolved(file)
    mode = os.stat(file.url).st_mode if file.is_local and file.exists() else None
    file.write(text.encode(), durable=True)
    if mode is not None:
        os.chmod(file.url, mode)


def _text(file: Location) -> str:
    data = file.read() if file.exists() else HEADER.encode()
    try:
        return data.decode(json.detect_encoding(data))  # As for settings: UTF-8 or 16, with or without a BOM.
    except UnicodeDecodeError as error:
        raise SettingsError(f"Cannot read the accepted changes in {file}. Save it as UTF-8.") from error


def _parse(text: str, file: Location) -> Entries:
    try:
        return msgspec.convert(tomllib.loads(text), Entries)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise SettingsError(
            f"Cannot read the accepted changes in {file}: {error}. Each entry is "
            'a line `[[accepted]]` followed by `fingerprint = "<16 hex digits>"`.'
        ) from error
