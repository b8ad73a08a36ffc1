"""What the server asks of the rest of the product, and what a page and the server say to each other."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta, Struct

from pipeline.storage import Location


class Decision(Struct, frozen=True, forbid_unknown_fields=True):
    """Is about `findings`, or else `trace`, or else the whole run. A slip must not widen it."""

    run: str
    findings: Annotated[tuple[str, ...], Meta(min_length=1)] = ()
    trace: str | None = None
    note: str | None = None


class Receipt(Struct, frozen=True):
    """`taken` are the fingerprints that would undo the decision if revoked."""

    message: str
    details: tuple[str, ...] = ()
    taken: tuple[str, ...] = ()


@dataclass(frozen=True)
class Desk:
    """`runs` lists the runs, oldest first, and `rebuild` brings the pages of one up to date."""

    dashboard: Location
    runs: Callable[[], list[str]]
    rebuild: Callable[[str], object]
    verbs: Mapping[str, Callable[[Decision], Receipt]]
    promote_to: str | None
