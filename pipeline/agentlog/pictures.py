"""Finds the images behind blob ids again, for display."""

from collections.abc import Iterable, Sequence
from contextlib import closing, suppress

from pipeline.agentlog.blobs import ID_PREFIX, is_blob_id
from pipeline.agentlog.problems import Refusal
from pipeline.agentlog.reader import read_trace
from pipeline.agentlog.store import BlobStore
from pipeline.storage import Location


def find_pictures(
    blob_ids: Iterable[str], stores: Sequence[Location], trace_paths: Iterable[str]
) -> dict[str, bytes]:
    """Looks in the stores, then inline in the traces. What is not found, or is no image, is left out."""
    wanted = set(filter(is_blob_id, blob_ids))
    store, found = BlobStore(stores), {}
    for blob_id in wanted:
        with suppress(Refusal):
            if data := store.read_image(blob_id.removeprefix(ID_PREFIX)):
                found[blob_id] = data
    for path in trace_paths:
        if len(found) == len(wanted):
            break
        with closing(read_trace(path)) as trace:
            for blob in trace.blobs:
                if trace.images and blob.inline and blob.blob_id in wanted:
                    found[blob.blob_id] = trace.images.read(blob.digest)
    return found
