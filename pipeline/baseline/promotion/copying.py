"""Copies a trace and its blobs into a promoted folder, checking both on the way."""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from pipeline.agentlog.blobs import ID_PREFIX
from pipeline.agentlog.files import open_file
from pipeline.agentlog.reader import Trace, read_trace
from pipeline.agentlog.store import BlobStore
from pipeline.baseline.promotion.keeping import files_in
from pipeline.baseline.promotion.offers import Offer, Seen
from pipeline.storage import Location


class Unfit(Exception):
    """Why a trace cannot be part of a baseline."""


@dataclass(frozen=True)
class Copied:
    size: int
    digest: str
    blobs: list[str]


class Copier:
    """Safe in threads. Without `needs_images`, a trace whose screenshots are in no store is fit."""

    def __init__(self, store: Location, sources: Sequence[Location], *, needs_images: bool) -> None:
        self._store, self._sources, self._needs_images = store, sources, needs_images
        self._finder = BlobStore([*sources, store])
        self._held = {path.replace("/", "") for path in files_in(store)}

    def copy(self, offer: Offer, target: Location) -> Copied:
        """The copy is what is checked, since the original may change at any moment."""
        try:
            with open_file(offer.url) as file:
                data = file.read()
        except OSError as error:
            raise Unfit(f"its file cannot be read: {error.strerror or error}") from error
        target.write(data, durable=True)
        with closing(read_trace(target.url)) as trace:
            self._recover_ids(trace)
            if offer.seen and not offer.seen.matches(_seen(trace)):
                raise Unfit("it has changed since the run judged it")
            if faults := [problem.message for problem in trace.problems if problem.incomplete]:
                raise Unfit(faults[0])
            blobs = set()
            for blob in (blob for blob in trace.blobs if not blob.inline):
                if blob.known and self._copy_blob(blob.digest):
                    blobs.add(blob.digest)
                elif blob.may_be_image and self._needs_images:
                    raise Unfit(f"its blob {blob.digest} is damaged or in no store. Name one with --blobs")
        return Copied(len(data), hashlib.sha256(data).hexdigest(), sorted(blobs))

    def _recover_ids(self, trace: Trace) -> None:
        for blob in trace.blobs:
            if not blob.known and len(digests := self._finder.matches(blob.blob_id)) == 1:
                blob.blob_id, blob.known = ID_PREFIX + digests.pop(), True

    def _copy_blob(self, digest: str) -> bool:
        path = f"{digest[:2]}/{digest[2:]}"
        for source in self._sources if digest not in self._held else ():
            try:
                with open_file((source / path).url) as file:
                    data = file.read()
            except OSError:
                continue
            if hashlib.sha256(data).hexdigest() == digest:
                (self._store / path).write(data, durable=True)
                self._held.add(digest)
                break
        return digest in self._held


def digest_of(url: str) -> str | None:
    try:
        with open_file(url) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def _seen(trace: Trace) -> Seen:
    actions = [blob.action for blob in trace.blobs]
    return Seen(
        [blob.blob_id for blob in trace.blobs],
        [(action.words, action.arguments) if action else (None, None) for action in actions],
        (trace.answer, trace.success, trace.final_action.words if trace.final_action else None),
    )
