"""Restores what a redactor or a recorder left out of a trace's records."""

from pipeline.agentlog.blobs import ID_PREFIX, REDACTION, Blob
from pipeline.agentlog.problems import Problem
from pipeline.agentlog.reader import Trace
from pipeline.agentlog.store import BlobStore
from pipeline.compare.images import Images, Step


def mend(trace: Trace, store: BlobStore, images: Images | None) -> None:
    """Without `images`, none is opened, and a missing dHash stays missing."""
    for blob in trace.blobs:
        if not blob.known and REDACTION.search(blob.blob_id):
            trace.problems.append(_recover_id(blob, store, needed=bool(images) and blob.may_be_image))
        if blob.dhash is not None:
            continue
        if images and blob.may_be_image:
            blob.dhash = images.dhash(Step(trace, blob))
        if not blob.inline and (blob.dhash is not None or (blob.mime or "").startswith("image/")):
            outcome = (
                "The step has no Hamming distance" if blob.dhash is None else "It was computed from the image"
            )
            message = f"The dHash is missing, redacted or malformed. {outcome}."
            trace.problems.append(Problem("missing_dhash", message, blob.line, incomplete=False))


def _recover_id(blob: Blob, store: BlobStore, needed: bool) -> Problem:
    digests = store.matches(blob.blob_id)
    if len(digests) == 1:
        blob.blob_id, blob.known = ID_PREFIX + digests.pop(), True
        message = f"`blob_id` is redacted. One stored file fits, and was used: {blob.digest}."
    else:
        fits = f"{len(digests)} stored files fit it" if digests else "no stored file fits it. Check --blobs"
        message = f"`blob_id` is redacted, and {fits}."
    return Problem("redacted_blob_id", message, blob.line, incomplete=needed and not blob.known)
