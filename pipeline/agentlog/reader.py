"""Reads one trace file into its tags and its steps."""

from dataclasses import dataclass, field

import msgspec

from pipeline.agentlog import inline
from pipeline.agentlog.actions import Action, action_of
from pipeline.agentlog.blobs import Blob, read_blob_ref
from pipeline.agentlog.problems import Problem, Refusal
from pipeline.agentlog.records import Record, decode_json, read_records

# Fifty times the longest runs that agents make. Aligning holds a sketch of each step in memory.
MAX_BLOBS = 100_000


@dataclass
class Trace:
    """Close it to free its inline images."""

    url: str
    readable: bool = True
    tags: dict[str, str] = field(default_factory=dict)
    blobs: list[Blob] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    images: inline.InlineImages | None = None
    task: str | None = None
    answer: str | None = None
    success: bool | None = None
    actions: list[tuple[int, Action]] = field(default_factory=list)
    """Every action, with how many steps came before it. Several may lie between two screenshots."""

    @property
    def final_action(self) -> Action | None:
        """The last action, if no screenshot follows it."""
        return self.actions[-1][1] if self.actions and self.actions[-1][0] == len(self.blobs) else None

    def close(self) -> None:
        if self.images:
            self.images.close()


def read_trace(url: str) -> Trace:
    """Never raises for what the file holds: see `readable` and `problems`."""
    trace = Trace(url)
    try:
        _read_steps(trace)
        if not trace.blobs:
            trace = Trace(url, images=inline.InlineImages())
            _read_steps(trace)
    except Refusal as refusal:
        trace.close()
        return Trace(url, readable=False, problems=[refusal.problem])
    return trace


def tags_of(metadata: Record) -> dict[str, str]:
    payload = decode_json(metadata.payload)
    tags = payload.get("tags") if isinstance(payload, dict) else None
    if not isinstance(tags, dict):
        return {}
    return {
        key: value if isinstance(value, str) else msgspec.json.encode(value).decode()
        for key, value in sorted(tags.items())
        if value is not None
    }


def _read_steps(trace: Trace) -> None:
    """Takes inline images if the trace has a place for them, and else its `blob_ref` records."""
    blobs, problems, images = trace.blobs, trace.problems, trace.images
    action = None
    for line, record in read_records(trace.url, problems):
        kind = record.kind
        if kind == "blob_ref":
            blobs.append(read_blob_ref(record.payload, line, action, problems))
        elif kind == "chat_response" or kind == "tool_call":
            if called := action_of(kind, record.payload):
                action = called
                trace.actions.append((len(blobs), called))
        elif kind == "metadata":
            trace.tags = tags_of(record) | trace.tags
        if images and kind in inline.KINDS:
            blobs += images.new_blobs(record, line, action, problems)
        if len(blobs) > MAX_BLOBS:
            raise Refusal("past_limit", f"The trace is past the limit of {MAX_BLOBS:,} blobs.", line)
