"""Adds what is offered to a promoted folder, or takes the last addition back."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from pipeline.agentlog.files import TraceFile
from pipeline.agentlog.pairing import pair_traces
from pipeline.baseline.promotion import ledger as ledgers
from pipeline.baseline.promotion.copying import Copier, Unfit, digest_of
from pipeline.baseline.promotion.keeping import sweep, worth_keeping
from pipeline.baseline.promotion.ledger import BLOB_LIST, BLOBS, RUNS, Ledger, Promotion, Version
from pipeline.baseline.promotion.offers import Offer, Offers
from pipeline.baseline.promotion.result import Promoted
from pipeline.errors import InputError
from pipeline.locks import wait_for_lock
from pipeline.storage import Location

log = logging.getLogger(__name__)

# Copying is all waiting, in a bucket.
_THREADS = 8
_STALE = "the baseline has changed since the run judged it. Run again"


def add(folder: Location, offers: Offers, keep: int, *, force: bool) -> Promoted:
    if any(
        f"{folder}/".startswith(f"{place}/")
        for place in (offers.archive, *offers.stores)
        if place != folder / BLOBS
    ):
        raise InputError(
            f"{folder} lies in the archive or the store that it is to be made from. Name another."
        )
    with _opened(folder) as ledger:
        ledger = _keyed(folder, ledger, offers.pair_by)
        label = re.sub(r"[^\w.-]", "_", offers.source.rpartition("/")[2], flags=re.ASCII)[:100]
        name = f"{len(ledger.promotions):06}_{label}"
        draft = Draft(folder / RUNS / name, ledger, offers, force)
        copier = Copier(folder / BLOBS, offers.stores, needs_images=offers.needs_images)
        with ThreadPoolExecutor(_THREADS) as pool:
            added = list(filter(None, pool.map(lambda offer: draft.take(offer, copier), offers.taken)))
        retired = {key for key, judge in offers.gone.items() if draft.may_retire(key, judge)}
        if added or retired:
            (draft.place / BLOB_LIST).write(msgspec.json.encode(draft.blobs, order="sorted"), durable=True)
            histories = {key: runs for key, runs in draft.histories.items() if key not in retired}
            for version in added:
                histories[version.key] = worth_keeping([*histories.get(version.key, ()), version], keep)
            kept = {version for history in histories.values() for version in history}
            promotion = Promotion(
                name=name, date=datetime.now(UTC).replace(microsecond=0), source=offers.source
            )
            ledger = replace(
                ledger,
                promotions=(*ledger.promotions, promotion),
                kept=tuple(version for version in (*ledger.kept, *added) if version in kept),
                dropped=tuple(version for version in ledger.kept if version not in kept),
            )
            ledgers.write_ledger(folder, ledger)
        _tidy(folder, ledger)
    return Promoted(
        added=tuple(version.key for version in added),
        changed=tuple(
            version.key for version in added if version.is_anchor and version.key in draft.histories
        ),
        retired=tuple(sorted(retired)),
        left_out=dict(sorted((offers.flagged | draft.known | offers.unfit | draft.unfit).items())),
        exit_code=5 if offers.unfit or draft.unfit else 0,
    )


def undo(folder: Location) -> Promoted:
    if not ledgers.is_promoted(folder):
        raise InputError(f"Nothing was ever promoted to {folder}. Check --to.")
    with _opened(folder) as ledger:
        if ledger.dropped is None:
            raise InputError(f"{folder} keeps one step to go back, and has none left.")
        *earlier, last = ledger.promotions
        removed = [version.key for version in ledger.kept if version.promotion == len(earlier)]
        kept = [version for version in (*ledger.kept, *ledger.dropped) if version.promotion < len(earlier)]
        kept.sort(key=lambda version: (version.promotion, version.key))
        ledger = replace(
            ledger, promotions=(*earlier, replace(last, undone=True)), kept=tuple(kept), dropped=None
        )
        ledgers.write_ledger(folder, ledger)
        _tidy(folder, ledger)
    return Promoted(undone=last.source, retired=tuple(removed))


@dataclass
class Draft:
    """A promotion that the ledger does not list yet."""

    place: Location
    ledger: Ledger
    offers: Offers
    force: bool
    histories: dict[str, list[Version]] = field(default_factory=dict)
    blobs: dict[str, list[str]] = field(default_factory=dict)
    known: dict[str, str] = field(default_factory=dict)
    unfit: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._numbers = {one.name: number for number, one in enumerate(self.ledger.promotions)}
        for version in self.ledger.kept:
            self.histories.setdefault(version.key, []).append(version)

    def take(self, offer: Offer, copier: Copier) -> Version | None:
        history, number = self.histories.get(offer.key, []), len(self.ledger.promotions)
        if self._has(offer, history):
            self.known[offer.key] = "it is there already"
            return None
        stale = self._is_stale(offer.judge, history)
        try:
            if stale and not self.force:
                raise Unfit(_STALE)
            copied = copier.copy(offer, self.place / offer.path)
        except Unfit as reason:
            self.unfit[offer.key] = str(reason)
            return None
        self.blobs[offer.path] = copied.blobs
        ours = offer.seen is None or self._promotion_of(offer.judge) is not None
        judged_by = None if ours or offer.changed or not offer.judge else digest_of(offer.judge)
        era = [version for version in history if version.era == history[-1].era]
        # Found equal to some other folder, it is known to be like these only if that one is.
        alike = ours or (judged_by and any(judged_by in (one.digest, one.judged_by) for one in era))
        joins = era and alike and not offer.changed and not stale
        inherited = set(era[-1].tolerated) & (self.offers.in_force or set()) if joins else set()
        return Version(
            key=offer.key,
            path=offer.path,
            promotion=number,
            era=era[-1].era if joins else number,
            size=copied.size,
            digest=copied.digest,
            judged_by=judged_by,
            tolerated=tuple(sorted(offer.tolerated | inherited)) if joins else (),
        )

    def may_retire(self, key: str, judge: str) -> bool:
        if key in self.histories and self._is_stale(judge, self.histories[key]):
            self.unfit[key] = _STALE
        return key in self.histories and key not in self.unfit

    def _has(self, offer: Offer, history: Sequence[Version]) -> bool:
        """So that a job may repeat the command. A folder or a run's id may be used anew each night."""
        same = [one for one in history if self.ledger.promotions[one.promotion].source == self.offers.source]
        if not offer.seen:
            same = [one for one in same if one.era == history[-1].era and (one.is_anchor or not self.force)]
        return bool(same) and digest_of(offer.url) in [one.digest for one in same]

    def _is_stale(self, judge: str | None, history: Sequence[Version]) -> bool:
        """Judged by content that has been replaced since. Taking it would teach both as normal."""
        number = self._promotion_of(judge)
        if number is None:
            return False
        return not history or number < history[-1].era or self.ledger.promotions[number].undone

    def _promotion_of(self, url: str | None) -> int | None:
        """By its name, so that the folder may have been moved or reached through a link."""
        return next((self._numbers[part] for part in (url or "").split("/") if part in self._numbers), None)


@contextmanager
def _opened(folder: Location) -> Iterator[Ledger]:
    def is_new() -> bool:
        return all(child.name.startswith(".") for child in folder.children())

    if not is_new() and not ledgers.is_promoted(folder):
        raise InputError(
            f"{folder} holds other files, and promotion deletes what it does not need. Name a new folder; "
            f"`pipeline promote --to NEW --from {folder}` starts one from an archive."
        )
    with wait_for_lock(folder / ".promote.lock"):
        if is_new():  # Written first, or a kill would leave what looks like a plain archive.
            ledgers.write_ledger(folder, Ledger())
        yield ledgers.read_ledger(folder)


def _keyed(folder: Location, ledger: Ledger, pair_by: str) -> Ledger:
    """Finds the kept traces again under the keys of another `pair_by`."""
    if pair_by == ledger.pair_by:
        return ledger
    kept, eras = [], defaultdict[str, dict[str, int]](dict)
    for version in ledger.kept:
        file = TraceFile(ledger.place(folder, version).url, version.size, version.digest)
        (pair,) = pair_traces([], {version.path: file}, pair_by)
        eras[pair.key][version.key] = version.era
        kept.append(replace(version, key=pair.key))
    # Archives whose files were named anew each night gave one trace several keys, and no change between them.
    merged = {key: min(found.values()) for key, found in eras.items() if len(found) > 1}
    kept = [replace(version, era=min(version.era, merged.get(version.key, version.era))) for version in kept]
    return replace(ledger, pair_by=pair_by, kept=tuple(kept))


def _tidy(folder: Location, ledger: Ledger) -> None:
    """The promotion stands, whatever happens here."""
    try:
        if not sweep(folder, ledger):
            log.info("A run is reading %s, so the next promotion removes what is no longer needed.", folder)
    except (OSError, msgspec.DecodeError, KeyError) as error:
        log.warning("Warning: what %s no longer needs was not removed: %s", folder, error)
