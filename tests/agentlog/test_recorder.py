import subprocess
import sys

import numpy as np
import pytest
from shadow import _core
from shadow.multimodal_diff import multimodal_diff
from shadow.v02_records import BlobStore, compute_phash_dhash64

from pipeline.agentlog.canonical import content_id
from pipeline.agentlog.reader import read_trace
from pipeline.agentlog.recorder import Recorder
from tests.compare.archive import blob_id, screen

HOME, CART = screen("Home"), screen("Cart", "Two lamps", "One shade")


def parsed(path):
    return _core.parse_agentlog(path.read_bytes())


def ids(path):
    return [blob.blob_id for blob in read_trace(str(path)).blobs]


def test_the_specifications_content_id():
    digest = "93a23971a914e5eacbf0a8d25154cda309c3c1c72fbb9914d47c60f3cb681588"
    assert content_id({"hello": "world"}) == f"sha256:{digest}"


def test_content_ids_equal_shadows():
    payload = {
        "é": "e\u0301 \u2028\n/",
        "z": [1.0, -0.0, 0.25, 0.1, None, True],
        "😀": {"b": 1, "B": 2},
        "\uff5e": 3,
    }
    assert content_id(payload) == _core.content_id(payload)


def test_shadow_parses_and_diffs_what_the_recorder_writes(tmp_path):
    for name, second, vector in (("a", HOME, [1, 0.5]), ("b", CART, np.array([0.5, 1], np.float32))):
        with Recorder(tmp_path / f"{name}.agentlog", tags={"task": "buy"}, session_tag="nightly") as recorder:
            recorder.record_action("goto", {"page": "home"})
            assert recorder.record_blob(HOME) == blob_id(HOME)
            recorder.record_blob(second, embedding=vector, model="toy")
            recorder.record_blob(name.encode(), "audio/wav")
    a, b = parsed(tmp_path / "a.agentlog"), parsed(tmp_path / "b.agentlog")
    assert [delta.severity for delta in multimodal_diff(a, b).deltas] == ["none", "minor", "moderate"]
    assert [one["id"] for one in b] == [_core.content_id(one["payload"]) for one in b]
    assert [one["parent"] for one in b] == [None, *(one["id"] for one in b[:-1])]
    assert b[3]["payload"]["phash"] == compute_phash_dhash64(CART)
    assert BlobStore.at(tmp_path / "blobs").get(blob_id(CART)) == CART
    trace = read_trace(str(tmp_path / "b.agentlog"))
    assert (trace.tags, trace.blobs[0].action.words) == ({"task": "buy"}, 'goto(page="home")')


def test_a_crashed_agent_leaves_a_readable_trace(tmp_path):
    agent = (
        "import os, sys; from pipeline import Recorder\n"
        "log = Recorder(sys.argv[1]); log.record_blob(b'one'); log.record_blob(b'two'); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", agent, tmp_path / "run.agentlog"]).returncode == 9
    assert ids(tmp_path / "run.agentlog") == [blob_id(b"one"), blob_id(b"two")]


def test_a_trace_is_overwritten_only_on_request(tmp_path):
    path = tmp_path / "run.agentlog"
    with Recorder(path) as recorder:
        recorder.record_blob(HOME, dhash=False)
    with pytest.raises(FileExistsError):
        Recorder(path)
    assert "phash" not in parsed(path)[1]["payload"]
    Recorder(path, overwrite=True).close()
    assert ids(path) == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"embedding": [1.0]}, "needs `model`"),
        ({"embedding": [1.0, float("nan")], "model": "toy"}, "finite"),
        ({"embedding": [], "model": "toy"}, "finite"),
        ({"embedding": np.ones((1, 4)), "model": "toy"}, "one vector"),
    ],
)
def test_an_unusable_embedding_is_refused(tmp_path, options, cause):
    with Recorder(tmp_path / "run.agentlog") as recorder, pytest.raises(ValueError, match=cause):
        recorder.record_blob(HOME, **options)
    assert ids(tmp_path / "run.agentlog") == []


def test_a_task_an_outcome_a_url_and_elements_are_read_back(tmp_path):
    with Recorder(tmp_path / "run.agentlog", task="Buy a lamp") as recorder:
        recorder.record_action("click", {"x": np.int64(3), "scale": 1e-7})
        element = {"role": "button", "text": "Pay", "box": np.array([1, 2, 30.2, 40])}
        recorder.record_blob(HOME, url="https://shop.test/", elements=[element])
        recorder.record_outcome(answer="42.00")
        recorder.record_outcome(success=False)
    trace, records = read_trace(str(tmp_path / "run.agentlog")), parsed(tmp_path / "run.agentlog")
    assert (trace.task, trace.answer, trace.success) == ("Buy a lamp", "42.00", False)
    assert trace.blobs[0].url == "https://shop.test/"
    assert trace.blobs[0].elements == b'[{"role":"button","text":"Pay","box":[1,2,30,40]}]'
    assert [one["id"] for one in records] == [_core.content_id(one["payload"]) for one in records]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda log: log.record_action("click", "a string"), "must map names to values"),
        (lambda log: log.record_action(None), "`name` must be a str"),
        (lambda log: log.record_action("click", {"on": object()}), "cannot be recorded"),
        (lambda log: log.record_outcome(success="yes"), "`success` must be a bool"),
        (lambda log: log.record_blob(HOME, elements=[{"text": "Pay"}]), "needs a `role`"),
        (lambda log: log.record_page(HOME), "must be a Playwright page"),
    ],
)
def test_a_wrong_argument_is_named_and_writes_nothing(tmp_path, call, words):
    with Recorder(tmp_path / "run.agentlog") as log, pytest.raises((TypeError, ValueError), match=words):
        call(log)
    assert len(parsed(tmp_path / "run.agentlog")) == 1
