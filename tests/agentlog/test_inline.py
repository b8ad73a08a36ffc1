import base64
import json

import pytest

from pipeline.agentlog.pictures import find_pictures
from pipeline.agentlog.reader import read_trace
from pipeline.storage import Location
from tests.compare.archive import SHADOW, blob_id, inline, pick, record, ref, screen

SCREENS = {name: screen(name) for name in "ABCDT"}
NAMES = {blob_id(data): name for name, data in SCREENS.items()}
DIGITS = base64.b64encode(SCREENS["A"]).decode()
URL = f"data:image/png;base64,{DIGITS}"
ANSWER = record("chat_response", {"content": [{"type": "text", "text": "next"}]})


def user(names):
    return {"role": "user", "content": [inline(SCREENS[name]) for name in names] or "[image removed]"}


def request(*messages):
    return record("chat_request", {"messages": list(messages)})


def conversation(steps, shape):
    """One request a step. `shape` makes its messages from the screens so far."""
    return [one for at in range(len(steps)) for one in (request(*shape(steps[: at + 1])), ANSWER)]


def turns(names):
    replies = ({"role": "assistant", "content": f"click {at}"} for at in range(len(names)))
    return [
        message for reply, name in zip(replies, names, strict=True) for message in (reply, user(name.strip()))
    ][1:]


@pytest.fixture
def seen(archive):
    def read(records):
        trace = read_trace(str(archive.write("trace.agentlog", records)))
        return "".join(NAMES[blob.blob_id] for blob in trace.blobs)

    return read


@pytest.mark.parametrize(
    "block",
    [
        {"type": "tool_result", "content": [inline(SCREENS["A"])]},
        {"type": "image_url", "image_url": {"url": URL}},
        {"type": "input_image", "image_url": URL},
        {"type": "computer_call_output", "output": {"type": "computer_screenshot", "image_url": URL}},
        {"type": "image", "mimeType": "image/jpeg", "data": DIGITS},
        {"type": "image", "data": base64.encodebytes(SCREENS["A"]).decode().rstrip("=\n")},
        {"inline_data": {"mime_type": "image/png", "data": base64.urlsafe_b64encode(SCREENS["A"]).decode()}},
        {"inlineData": {"mimeType": "image/png", "data": DIGITS}},
        {"image": {"format": "png", "source": {"bytes": DIGITS}}},
        {"type": "image", "image": DIGITS},
        {"type": "image", "image": URL},
        {"type": "file", "mediaType": "image/png", "data": DIGITS},
        {"type": "image", "base64": DIGITS, "mime_type": "image/png"},
        {"type": "resource", "resource": {"uri": "shot://1", "blob": DIGITS}},
        {"type": "json", "value": {"screenshot": DIGITS}},
        {"type": "tool_result", "content": json.dumps({"picture": DIGITS})},
    ],
)
@pytest.mark.parametrize("kind", ["chat_request", "chat_response", "tool_result"])
def test_every_shape_is_found(seen, kind, block):
    holder = (
        {"messages": [{"role": "user", "content": [block]}]}
        if kind == "chat_request"
        else {"content": [block]}
    )
    assert seen([record(kind, holder)]) == "A"


HISTORIES = {
    "resent whole": turns,
    "old images replaced by a note": lambda names: turns(" " * (len(names) - 2) + names[-2:]),
    "only the latest image kept": lambda names: turns(" " * (len(names) - 1) + names[-1]),
    "old turns dropped": lambda names: turns(names)[-3:],
    "no history": lambda names: [user(names[-1])],
    "no turns of the model": lambda names: [user(name) for name in names],
    "a window in one message": lambda names: [user(names[-3:])],
}


@pytest.mark.parametrize("steps", ["ABCD", "AABA", "AAAAA", "ABABC"])
@pytest.mark.parametrize("history", HISTORIES)
def test_a_screen_counts_as_often_as_the_agent_saw_it(seen, history, steps):
    assert seen(conversation(steps, HISTORIES[history])) == steps


def test_a_reference_picture_in_every_prompt_counts_once(seen):
    assert seen(conversation("ABBC", lambda names: [user("T"), user(names[-2:])])) == "TABBC"


def test_a_retried_request_adds_nothing(seen):
    first, second = request(user("A")), request(*turns("AB"))
    assert seen([first, record("error", {}), first, ANSWER, second, ANSWER, second]) == "AB"


def test_a_result_and_the_request_that_quotes_it_are_one_screen(seen):
    result = record("tool_result", {"output": [inline(SCREENS["A"])]})
    assert seen([result, request(user("A")), ANSWER, result, request(*turns("AA"))]) == "AA"


def test_a_recording_that_starts_in_mid_conversation_keeps_the_history(seen):
    assert seen([request(*turns("AAB")), ANSWER, request(*turns("AABC"))]) == "AABC"


def stored(name, **fields):
    return ref("", 1, **{"blob_id": blob_id(SCREENS[name])} | fields)


def test_an_inline_image_is_a_step_unless_a_blob_ref_records_it(seen):
    assert seen([request(user("A")), stored("B"), request(*turns("ABC"))]) == "ABC"
    assert seen([request(user("A")), ANSWER, stored("A")]) == "A"


def test_a_redacted_blob_ref_still_records_its_inline_image(archive):
    whole = blob_id(SCREENS["A"])
    side = [stored("A", blob_id=f"{whole[:30]}[REDACTED:credit_card]{whole[46:]}"), request(user("A"))]
    trace = read_trace(str(archive.write("trace.agentlog", side)))
    assert [blob.inline for blob in trace.blobs] == [False]


def test_a_shared_pdf_does_not_hide_inline_screenshots_that_differ(archive):
    pdf = archive.stored(b"%PDF-1.7", hashed=False, mime="application/pdf")
    result = archive.pair([pdf, request(user("A"))], [pdf, request(user("B"))]).compare(elements=False)
    assert pick(result.pairs, "drift") == ["none", "moderate"]


def test_an_image_beside_a_replys_text_is_found(seen):
    assert seen([record("chat_response", ANSWER["payload"] | {"images": [inline(SCREENS["A"])]})]) == "A"


def test_an_image_is_found_wherever_it_enters_a_long_history(seen):
    talk = [{"role": "user", "content": "and so on " * 40}] * 6
    for at in range(len(talk) + 1):
        requests = [request(*talk[:size]) for size in range(1, len(talk) + 1)]
        assert seen([*requests, request(*talk[:at], user("A"), *talk[at:])]) == "A"


@pytest.mark.parametrize(
    "block",
    [
        {"type": "image", "source": {"type": "file", "file_id": "file_1"}},
        {"type": "computer_screenshot", "file_id": "file_1", "image_url": None},
        {"type": "computer_screenshot"},
        {"type": "input_image", "file_id": "file_1"},
        {"type": "image_file", "image_file": {"file_id": "file_1"}},
        {"file_data": {"mime_type": "image/png", "file_uri": "gs://shots/1"}},
        {"image": {"format": "png", "source": {"s3Location": {"uri": "s3://shots/1"}}}},
        {"type": "resource_link", "mimeType": "image/png", "uri": "file:///1.png"},
    ],
)
@pytest.mark.parametrize("first", [request(user("A")), stored("A")], ids=["inline", "blob_ref"])
def test_an_image_that_is_only_named_is_not_clean(archive, first, block):
    side = [first, ANSWER, request({"role": "user", "content": [block]})]
    result = archive.pair(side, side).compare(elements=False)
    assert pick(result.problems, "code", "line", incomplete=True) == [("inline_named", 4)] * 2
    assert pick(result.traces, "drift") == ["moderate"]


@pytest.mark.parametrize(
    "block",
    [
        {"type": "image", "name": "logo"},
        {"inline_data": {"mime_type": "audio/wav", "data": "UklGRiQAAABXQVZFZm10IA=="}},
        {"name": "photo.png", "mimeType": "image/png", "url": "https://files.invalid/photo.png"},
        {"type": "text", "text": f'An image, null and <img src="{URL}">'},
    ],
)
def test_talk_of_images_is_no_screenshot(archive, block):
    silent = {"role": "assistant", "content": None}
    trace = read_trace(
        str(archive.write("a.agentlog", [request(silent, {"role": "user", "content": [block]})]))
    )
    assert (trace.blobs, trace.problems) == ([], [])


def test_outputs_that_shadow_emptied_are_not_clean(archive):
    content = (SHADOW / "inline/openai_responses.agentlog").read_bytes()
    result = archive.pair(content, content).compare(elements=False)
    assert pick(result.problems, "code", "line", side="candidate") == [("inline_lost", 4), ("inline_lost", 6)]
    assert pick(result.traces, "drift", "candidate_blobs") == [(None, 1)]


@pytest.mark.parametrize(("recorded", "lost"), [("ABC", []), ("AB", [8])])
def test_a_blob_ref_in_the_same_turn_stands_for_an_emptied_output(archive, recorded, lost):
    emptied, records = {"role": "user", "content": None}, []
    for turn in range(3):
        records += [*map(stored, recorded[turn : turn + 1]), request(*[emptied] * (2 * turn + 1)), ANSWER]
    trace = read_trace(str(archive.write("trace.agentlog", records)))
    assert [problem.line for problem in trace.problems if problem.incomplete] == lost
    assert (len(trace.blobs), len(trace.problems)) == (len(recorded), 3)


@pytest.mark.parametrize(("name", "count"), [("anthropic", 3), ("openai_chat", 3), ("mcp", 1)])
def test_shadows_own_recordings(name, count):
    trace = read_trace(str(SHADOW / f"inline/{name}.agentlog"))
    assert len({blob.blob_id for blob in trace.blobs}) == len(trace.blobs) == count
    assert trace.problems == []


def test_inline_images_get_hashes_diffs_and_pictures(archive):
    before, after = screen("Basket", "Total 42.00"), screen("Basket", "Total 47.00")
    sides = ([request({"role": "user", "content": [inline(data)]})] for data in (before, after))
    result = archive.pair(*sides).compare()
    assert pick(result.pairs, "tier", "element_status", "drift") == [("phash", "compared", "moderate")]
    assert pick(result.element_changes, "before_text", "after_text") == [("Total 42.00", "Total 47.00")]
    assert result.problems == []
    paths = pick(result.traces, "baseline_path", "candidate_path")[0]
    wanted = [blob_id(before), blob_id(after), blob_id(b"lost"), "sha256:../x"]
    assert list(find_pictures(wanted, [Location.of(archive.store)], paths).values()) == [before, after]


def test_an_image_destroyed_alike_on_both_sides_is_not_clean(archive):
    content = (SHADOW / "inline/redacted_base64.agentlog").read_bytes()
    result = archive.pair(content, content).compare()
    assert pick(result.pairs, "tier", "element_status", "drift") == [("no_signal", "corrupt", "moderate")]
    assert pick(result.problems, "code", "line", "incomplete") == [("inline_damaged", 2, True)] * 2


def test_an_image_given_by_url_is_reported(archive):
    block = {"type": "image_url", "image_url": {"url": "https://images.invalid/a.png"}}
    side = [request({"role": "user", "content": [block]})]
    result = archive.pair(side, side).compare()
    assert pick(result.problems, "code") == ["inline_remote"] * 2
    assert pick(result.traces, "drift") == ["moderate"]
