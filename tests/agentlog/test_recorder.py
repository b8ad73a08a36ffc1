import subprocess
import sys

import numpy as np
import pytest
from shadow import _core
from shadow.multimodal_diff import multimodal_diff
from shadow.v02_records import BlobStore, compute_phash_dhash64

from pipeline.agentlog.reader import read_trace
from pipeline.agentlog.recorder import Recorder, content_id
from pipeline.errors import InputError
from pipeline.importers.pack import pack
from tests.compare.archive import blob_id, compare, pick, screen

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


def test_pack_makes_one_trace_a_folder_in_natural_order(archive):
    shots = {f"step_{n}.PNG": screen(str(n)) for n in (1, 2, 10)}
    for name, data in (shots | {"log.txt": b"", "._step_1.png": b""}).items():
        archive.write(f"src/site/task [1]/{name}", data)
    archive.write("src/cover.png", HOME)
    out = archive.root / "out"
    assert pack(archive.root / "src", out) == {"src": 1, "site/task [1]": 3}
    assert sorted(path.name for path in out.iterdir()) == ["blobs", "site", "src.agentlog"]
    assert ids(out / "site/task [1].agentlog") == list(map(blob_id, shots.values()))
    diff = multimodal_diff(parsed(out / "src.agentlog"), parsed(out / "site/task [1].agentlog"))
    assert (diff.candidate_blob_count, diff.deltas[0].cheap_tier["algo"]) == (3, "dhash64")


def test_a_damaged_screenshot_is_packed_and_then_reported(archive):
    archive.write("src/task/1.png", HOME[:200])
    for side in ("baseline", "candidate"):
        pack(archive.root / "src", archive.root / side)
    result = compare(archive.root, [archive.root / "baseline/blobs"])
    assert pick(result.problems, "code", incomplete=True) == ["blob_corrupt"] * 2
    assert pick(result.traces, "drift") == [None]


def test_pack_refuses_a_folder_without_screenshots(tmp_path):
    for src, cause in ((tmp_path, "no PNG"), (tmp_path / "absent", "cannot list")):
        with pytest.raises(InputError, match=cause):
            pack(src, tmp_path / "out")
    assert not (tmp_path / "out").exists()
