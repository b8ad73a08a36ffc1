"""Writes traces, for agents that do not use Shadow's SDK."""

import hashlib
import math
import threading
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self, SupportsFloat

import msgspec

from pipeline import media
from pipeline.agentlog.blobs import ID_PREFIX
from pipeline.agentlog.files import is_trace_name
from pipeline.agentlog.records import VERSION
from pipeline.agentlog.store import put_blob
from pipeline.media import ImageError, Shot
from pipeline.storage import Location, Where


class Recorder:
    """One session: a trace file, and a store for its blobs, by default `blobs` beside the file.

    Each call appends one whole line, so an agent that crashes leaves a readable trace. An existing file
    raises `FileExistsError`, unless `overwrite` is true.
    """

    def __init__(
        self,
        path: Where,
        *,
        blobs: Where | None = None,
        tags: Mapping[str, str] | None = None,
        session_tag: str | None = None,
        overwrite: bool = False,
    ) -> None:
        target = Location.of(path)
        if not target.is_local or not is_trace_name(target.name) or target.name.lower().endswith(".gz"):
            raise ValueError(f"{target} must be a local file whose name ends in .agentlog.")
        self._store = target.parent / "blobs" if blobs is None else Location.of(blobs)
        self._meta = {} if session_tag is None else {"meta": {"session_tag": session_tag}}
        self._parent: str | None = None
        self._lock = threading.Lock()
        sdk = {"name": "pipeline", "version": version("pipeline")}
        labels = {str(key): str(value) for key, value in (tags or {}).items()}
        Path(target.parent.url).mkdir(parents=True, exist_ok=True)
        self._file = open(target.url, "wb" if overwrite else "xb")  # noqa: SIM115
        self._append("metadata", {"sdk": sdk, "tags": labels})

    def record_blob(
        self,
        data: bytes,
        mime: str | None = None,
        *,
        dhash: bool = True,
        embedding: Iterable[SupportsFloat] | None = None,
        model: str | None = None,
    ) -> str:
        """Stores a screenshot or any other blob as the next step, and returns its `blob_id`.

        `embedding` is a list or a numpy array, and needs the name of the `model` that made it.
        """
        if not isinstance(data, bytes | bytearray | memoryview):
            raise TypeError(f"`data` must be the bytes of a file, not {type(data).__name__}.")
        data = bytes(data)
        payload: dict[str, Any] = {} if embedding is None else {"embedding": _embedding(embedding, model)}
        # Stored first, so that no record ever names a blob that is not there.
        digest = put_blob(self._store, data)
        payload |= {
            "mime": mime or media.media_type(data) or "application/octet-stream",
            "size_bytes": len(data),
            "blob_id": ID_PREFIX + digest,
            "uri": f"agentlog-blob://default/{digest}",
        }
        if dhash and media.media_type(data):
            # A damaged screenshot must not stop the agent. The run that compares it reports it.
            with suppress(ImageError):
                payload["phash"] = {"algo": "dhash64", "hex": f"{media.dhash(Shot(digest, data)):016x}"}
        self._append("blob_ref", payload)
        return ID_PREFIX + digest

    def record_action(self, name: str, arguments: Mapping[str, Any] | None = None) -> None:
        """Notes what the agent did. The dashboard shows it beside the next screen."""
        call = {
            "tool_name": name,
            "tool_call_id": f"call_{self._file.tell()}",
            "arguments": dict(arguments or {}),
        }
        self._append("tool_call", call)

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _append(self, kind: str, payload: dict[str, Any]) -> None:
        record = {"version": VERSION, "id": content_id(payload), "kind": kind}
        with self._lock:
            now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
            line = record | {"ts": now, "parent": self._parent} | self._meta | {"payload": payload}
            self._file.write(msgspec.json.encode(line) + b"\n")
            self._file.flush()
            self._parent = record["id"]


def content_id(payload: object) -> str:
    """The digest of canonical JSON: sorted keys, NFC strings, no spaces, whole numbers without a fraction."""
    text = msgspec.json.encode(_canonical(payload), order="sorted")
    return ID_PREFIX + hashlib.sha256(text).hexdigest()


def _canonical(value: object) -> object:
    match value:
        case str():
            return unicodedata.normalize("NFC", value)
        case float() if value.is_integer():
            return int(value)
        case dict():
            return {_canonical(str(key)): _canonical(item) for key, item in value.items()}
        case list() | tuple():
            return [_canonical(item) for item in value]
    return value


def _embedding(numbers: Iterable[SupportsFloat], model: str | None) -> dict[str, object]:
    if not model:
        raise ValueError("An embedding needs `model`: only vectors of one model can be compared.")
    if getattr(numbers, "ndim", 1) != 1:
        raise ValueError("An embedding is one vector. Take one row of the batch, as in `vectors[0]`.")
    vector = [float(number) for number in numbers]
    if not any(vector) or not all(map(math.isfinite, vector)):
        raise ValueError("An embedding must hold finite numbers, and not only zeros.")
    return {"model": model, "dim": len(vector), "vec": vector}
