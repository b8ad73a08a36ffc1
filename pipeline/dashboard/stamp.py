"""Says whether a run's pages still hold: they show the decisions, and print commands that name `OUT`."""

import hashlib

import msgspec

import pipeline
from pipeline.storage import Location

_FILE = "data/stamp.json"


class _Stamp(msgspec.Struct):
    version: str
    out: str
    accepted: str
    decisions: str | None


def _now(out: Location, accepted: Location) -> _Stamp:
    try:
        digest = hashlib.sha256(accepted.read()).hexdigest()
    except OSError:
        digest = None
    return _Stamp(pipeline.__version__, out.url, accepted.url, digest)


def stamp(folder: Location, out: Location, accepted: Location) -> None:
    (folder / _FILE).write(msgspec.json.encode(_now(out, accepted)))


def unstamp(folder: Location) -> None:
    (folder / _FILE).remove()


def is_current(folder: Location, out: Location) -> bool:
    try:
        then = msgspec.json.decode((folder / _FILE).read(), type=_Stamp)
    except (OSError, msgspec.DecodeError):
        return False
    return then.out == out.url and then == _now(out, Location(then.accepted))
