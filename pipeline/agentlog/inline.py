"""Screenshots that a trace holds as base64 in its messages."""

import binascii
import hashlib
import os
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple

from pipeline.agentlog.actions import Action
from pipeline.agentlog.blobs import ID_PREFIX, REDACTION, Blob
from pipeline.agentlog.history import History
from pipeline.agentlog.problems import Problem
from pipeline.agentlog.records import Record, decode_json
from pipeline.media import media_type

KINDS = ("chat_request", "chat_response", "tool_result")
# A trace's images go to a temporary file past this, so that a long one needs no more memory.
_SPOOL_BYTES = 64 * 2**20


class _Image(NamedTuple):
    blob_id: str
    mime: str | None
    fault: Problem | None = None


class InlineImages:
    """The inline images of one trace. Close it to free them."""

    def __init__(self) -> None:
        self._spool = SpooledTemporaryFile(_SPOOL_BYTES)  # noqa: SIM115
        self._places: dict[str, tuple[int, int]] = {}
        self._by_text: dict[tuple[int, int], _Image] = {}
        self._history = History(self._find)

    def new_blobs(
        self, record: Record, line: int, action: Action | None, problems: list[Problem]
    ) -> list[Blob]:
        """The screenshots that the agent first sees in this record."""
        blobs = []
        for blob_id, mime, fault in self._history.new_in(record.kind, decode_json(record.payload)):
            if fault:
                problems.append(Problem(fault.code, fault.message, line))
            blobs.append(Blob(line, blob_id, fault is None, mime, action, inline=True))
        return blobs

    def read(self, digest: str) -> bytes:
        offset, size = self._places[digest]
        self._spool.seek(offset)
        return self._spool.read(size)

    def close(self) -> None:
        self._spool.close()

    def _find(self, value: Any) -> list[_Image]:
        found = []
        for text in _image_texts(value):
            # The history repeats each image many times, and decoding costs far more than hashing.
            key = (len(text), hash(text))
            if key not in self._by_text:
                self._by_text[key] = self._keep(text)
            found.append(self._by_text[key])
        return found

    def _keep(self, text: str) -> _Image:
        try:
            digits = "".join((text.partition(",")[2] if text.startswith("data:") else text).split())
            data = binascii.a2b_base64(digits + "=" * (-len(digits) % 4), strict_mode=True)
        except ValueError:
            data = b""
        mime = media_type(data)
        if mime is None:
            return _Image(f"unreadable:{hashlib.sha256(text.encode()).hexdigest()}", None, _fault(text))
        digest = hashlib.sha256(data).hexdigest()
        self._places[digest] = (self._spool.seek(0, os.SEEK_END), len(data))
        self._spool.write(data)
        return _Image(ID_PREFIX + digest, mime)


def _fault(text: str) -> Problem:
    if text.startswith(("http://", "https://")):
        return Problem(
            "inline_remote", "An image is given by its URL, and is never fetched. Record its bytes."
        )
    if REDACTION.search(text):
        return Problem("inline_damaged", "The redactor destroyed an inline image. Record it as a `blob_ref`.")
    return Problem("inline_damaged", "An inline image is not the base64 of a PNG, JPEG, WebP or GIF.")


def _image_texts(value: Any) -> Iterator[str]:
    """The base64 or the URL of every image block, at any depth, in order."""
    stack = [value]
    while stack:
        match stack.pop():
            case (
                {"type": "image", "source": {"data": str(text)} | {"url": str(text)}}
                | {"type": "image", "data": str(text)}
                | {
                    "type": "image_url" | "input_image" | "computer_screenshot",
                    "image_url": str(text) | {"url": str(text)},
                }
            ):
                yield text
            case dict(fields):
                stack += [fields[key] for key in sorted(fields, reverse=True)]
            case list(items):
                stack += reversed(items)
