"""What the accepted file holds, and what that puts in force."""

from collections import defaultdict
from typing import Annotated, Any

from msgspec import Meta, Struct

from pipeline.decisions.model import STAND_IN, Decisions, Mark, Reference
from pipeline.screens.model import Box

Fingerprint = Annotated[str, Meta(pattern=r"^\s*[0-9a-fA-F]{16}\s*$")]
Digest = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]


class Seen(Struct, frozen=True, forbid_unknown_fields=True):
    """The screen that the reviewer saw at one step."""

    trace: str
    step: int
    image: Digest


class Covers(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """How far a decision reaches. A misspelt key is an error, since it would widen that."""

    traces: tuple[str, ...] = ()
    changes: tuple[Fingerprint, ...] = ()
    error: bool = False
    kind: str = ""
    screens: tuple[Seen, ...] = ()
    instead: tuple[Seen, ...] = ()
    """What was shown in the place of missed milestones."""


class Place(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    image: Digest
    box: Box
    text: str | None = None
    may_be_empty: bool = False


class Entry(Struct, kw_only=True, omit_defaults=True):
    """The loosely typed keys are for people, who may write anything there and add keys of their own."""

    fingerprint: Fingerprint
    change: Any = None
    date: Any = None
    by: Any = None
    note: Any = None
    revoked: Any = None
    covers: Covers = Covers()

    def __post_init__(self) -> None:
        self.fingerprint = tidy(self.fingerprint)

    @property
    def fingerprints(self) -> tuple[str, ...]:
        """Its own and, for a region or a place, those of the changes in it."""
        return tuple(dict.fromkeys((self.fingerprint, *map(tidy, self.covers.changes))))

    @property
    def covers_error(self) -> bool:
        """Entries without `covers` say so only in their words."""
        return self.covers.error or str(self.change).startswith("error ")

    def holds_in(self, trace: str) -> bool:
        return not self.covers.traces or trace in self.covers.traces


class Varying(Entry, kw_only=True, omit_defaults=True):
    place: Place


class Entries(Struct, forbid_unknown_fields=True):
    accepted: list[Entry] = []
    varies: list[Varying] = []

    def standing(self) -> list[Entry]:
        return [entry for entry in (*self.accepted, *self.varies) if not entry.revoked]


def tidy(fingerprint: str) -> str:
    return fingerprint.strip().lower()


def digests(entry: Entry) -> list[str]:
    """The screens that an entry needs."""
    if isinstance(entry, Varying):
        return [entry.place.image]
    return [seen.image for seen in (*entry.covers.screens, *entry.covers.instead)]


def in_force(entries: Entries, images: dict[str, str]) -> Decisions:
    accepted: set[str] = set()
    errors: set[str] = set()
    scoped: dict[str, set[str]] = defaultdict(set)
    references: list[Reference] = []
    for entry in entries.accepted:
        covers = entry.covers
        if entry.revoked:
            continue
        references += [
            Reference(entry.fingerprint, kind, seen.trace, seen.step, seen.image, not covers.traces)
            for kind, screens in ((covers.kind, covers.screens), (STAND_IN, covers.instead))
            for seen in screens
        ]
        if not covers.screens:
            for names in [scoped[trace] for trace in covers.traces] or [accepted]:
                names.update(entry.fingerprints)
            errors.update(entry.fingerprints if entry.covers_error else ())
    marks = tuple(
        Mark(
            fingerprint=entry.fingerprint,
            traces=entry.covers.traces,
            digest=entry.place.image,
            box=entry.place.box,
            text=entry.place.text,
            may_be_empty=entry.place.may_be_empty,
        )
        for entry in entries.varies
        if not entry.revoked
    )
    needed = {one.digest for one in references} | {mark.digest for mark in marks}
    return Decisions(
        frozenset(accepted),
        frozenset(errors),
        {trace: frozenset(names) for trace, names in scoped.items()},
        tuple(references),
        marks,
        {digest: url for digest, url in images.items() if digest in needed},
    )
