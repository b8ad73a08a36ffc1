"""One step of a trace, and how a `blob_ref` record becomes one."""

import re
from typing import Any

import msgspec

from pipeline.agentlog.actions import Action
from pipeline.agentlog.problems import Problem

ID_PREFIX = "sha256:"
REDACTION = re.compile(r"(?:\[REDACTED[^\]]*\])+", re.IGNORECASE)

_BLOB_ID = re.compile(r"sha256:[0-9a-f]{64}")
_DHASH = re.compile(r"[0-9a-fA-F]{16}")


class Blob(msgspec.Struct, gc=False):
    """`known` says that `blob_id` names the bytes. Two equal ids that do not, prove nothing."""

    line: int
    blob_id: str
    known: bool
    mime: str | None
    action: Action | None
    dhash: int | None = None
    embedding: bytes | None = None
    inline: bool = False
    url: str | None = None
    elements: bytes | None = None

    @property
    def digest(self) -> str:
        return self.blob_id.removeprefix(ID_PREFIX)

    @property
    def may_be_image(self) -> bool:
        """False only if the record gives no sign of an image. The bytes have the last word."""
        mime = (self.mime or "image/").lower()
        return self.dhash is not None or mime.startswith("image/") or mime.endswith("/octet-stream")


class _Payload(msgspec.Struct, gc=False):
    """Loosely typed, so that one odd field does not lose the step."""

    blob_id: Any = None
    mime: Any = None
    phash: Any = None
    embedding: msgspec.Raw = msgspec.Raw()


_decode_payload = msgspec.json.Decoder(_Payload).decode


def is_blob_id(text: str) -> bool:
    return _BLOB_ID.fullmatch(text) is not None


def read_blob_ref(raw: msgspec.Raw, line: int, action: Action | None, problems: list[Problem]) -> Blob:
    """`uri` is never read: it could name any path or host, and the id alone finds the bytes."""
    try:
        payload = _decode_payload(raw)
    except (RecursionError, ValueError):
        payload = _Payload()
    blob_id = payload.blob_id if isinstance(payload.blob_id, str) else ""
    if known := is_blob_id(lower := blob_id.lower()):
        blob_id = lower
    elif not REDACTION.search(blob_id):
        message = f"`blob_id` should be sha256: and 64 hex digits, but is {payload.blob_id!r:.100}."
        problems.append(Problem("bad_blob_id", message, line))
    mime = payload.mime if isinstance(payload.mime, str) else None
    embedding = bytes(payload.embedding) if payload.embedding else b"null"
    return Blob(
        line, blob_id, known, mime, action, _dhash(payload.phash), None if embedding == b"null" else embedding
    )


def _dhash(phash: Any) -> int | None:
    if isinstance(phash, dict) and phash.get("algo") == "dhash64":
        digits = phash.get("hex")
        if isinstance(digits, str) and _DHASH.fullmatch(digits):
            return int(digits, 16)
    return None
