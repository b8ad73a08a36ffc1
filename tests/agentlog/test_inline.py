import base64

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


def test_inline_images_are_used_only_without_a_blob_ref(seen):
    assert seen([request(user("A")), ref("", blob_id=blob_id(SCREENS["B"]))]) == "B"


@pytest.mark.parametrize(
    ("name", "count"), [("anthropic", 3), ("openai_chat", 3), ("openai_responses", 1), ("mcp", 1)]
)
def test_shadows_own_recordings(name, count):
    trace = read_trace(str(SHADOW / f"inline/{name}.agentlog"))
    assert (len({blob.blob_id for blob in trace.blobs}), len(trace.blobs), trace.problems) == (
        count,
        count,
        [],
    )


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
