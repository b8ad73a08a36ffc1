"""Whatever is written is read back, and whatever is damaged gives the same result or is not clean."""

import base64
import json
import shutil

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from shadow import _core

from pipeline.agentlog.canonical import content_id
from pipeline.agentlog.reader import read_trace
from pipeline.agentlog.recorder import Recorder
from pipeline.agentlog.shapes import Requests, has_sign, mentions
from tests.compare.archive import Archive, inline, jsonl, metadata, record, screen

quick = settings(
    max_examples=100,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
DIGITS = base64.b64encode(screen()).decode()
KEYS = st.sampled_from(
    [
        *(
            "type",
            "content",
            "messages",
            "role",
            "source",
            "data",
            "image",
            "image_url",
            "file_id",
            "mimeType",
        ),
        *(
            "blob_id",
            "phash",
            "size_bytes",
            "url",
            "elements",
            "tool_name",
            "arguments",
            "name",
            "input",
            "text",
        ),
        *("action", "attributes", "answer", "task", "tags", "stop_reason", "id", "tool_call_id", "output"),
    ]
)
WORDS = st.sampled_from(
    [
        "image",
        "image/png",
        "user",
        "text",
        "tool_use",
        "computer_call",
        "computer_screenshot",
        "done",
        DIGITS,
        "",
    ]
)
PAYLOADS = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 1) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=10,
)
KINDS = st.sampled_from(
    ["metadata", "chat_request", "chat_response", "tool_call", "tool_result", "harness_event", "blob_ref"]
)


@quick
@given(st.lists(st.tuples(KINDS, PAYLOADS), max_size=5))
def test_no_payload_breaks_the_reader_or_loses_a_blob_ref(archive, records):
    trace = read_trace(str(archive.write("any.agentlog", [record(*one) for one in records])))
    assert trace.readable
    assert sum(not blob.inline for blob in trace.blobs) == [kind for kind, _ in records].count("blob_ref")
    assert all(blob.known or blob.line in [one.line for one in trace.problems] for blob in trace.blobs)
    assert all(0 <= step <= len(trace.blobs) for step, _ in trace.actions)


@quick
@given(st.lists(PAYLOADS, max_size=6), st.integers(0, 300))
def test_skipping_plain_requests_never_skips_an_image(messages, padding):
    requests = Requests()
    for size in range(len(messages) + 1):
        request = {"messages": ["x" * 200, *messages[:size]], "model": "m" * padding}
        text = json.dumps(request).encode()
        assert requests.has_sign(text) == has_sign(text)
        assert has_sign(text) or not list(mentions(request))


@quick
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False) | st.text(), max_size=4))
def test_content_ids_equal_shadows_for_any_number_and_text(values):
    assert content_id([1e-7, *values]) == _core.content_id([1e-7, *values])


@quick
@given(st.lists(st.binary(min_size=1, max_size=9) | st.text(max_size=9), max_size=6))
def test_what_is_recorded_is_read_back(tmp_path, events):
    blobs, actions = [], []
    with Recorder(tmp_path / "run.agentlog", overwrite=True) as recorder:
        for event in events:
            if isinstance(event, bytes):
                blobs.append(recorder.record_blob(event))
            else:
                recorder.record_action("type", {"text": event})
                actions.append((len(blobs), {"text": event}))
    trace = read_trace(str(tmp_path / "run.agentlog"))
    assert ([blob.blob_id for blob in trace.blobs], trace.problems) == (blobs, [])
    assert [(step, json.loads(action.arguments)) for step, action in trace.actions] == actions


@settings(quick, max_examples=60)
@given(st.data())
def test_no_damage_to_one_file_turns_a_change_clean(tmp_path, data):
    shutil.rmtree(tmp_path / "night", ignore_errors=True)
    archive, held = Archive(tmp_path / "night"), data.draw(st.booleans())
    start = archive.stored(screen("Basket"))
    for side, last in (("baseline", screen("Total 42.00")), ("candidate", screen("Total 47.00"))):
        step = record("tool_result", {"output": [inline(last)]}) if held else archive.stored(last)
        archive.write(f"{side}/pay.agentlog", jsonl([metadata(), start, step]))
        archive.write(f"{side}/same.agentlog", [start])
    files = [file for file in sorted(archive.root.rglob("*")) if file.is_file() and file.stem != "same"]
    file = data.draw(st.sampled_from(files))
    whole = file.read_bytes()
    at, bit = data.draw(st.integers(0, len(whole) - 1)), 1 << data.draw(st.integers(0, 7))
    flipped = whole[:at] + bytes([whole[at] ^ bit]) + whole[at + 1 :]
    damaged = data.draw(st.sampled_from([flipped, whole[:at], whole[:at] + whole[at + 40 :], None]))
    file.unlink() if damaged is None else file.write_bytes(damaged)
    assert archive.compare().traces[0]["drift"] not in ("none", "minor")
