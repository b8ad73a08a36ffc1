import gzip
import os
import unicodedata

import pytest

from pipeline.agentlog.store import find_stores
from pipeline.errors import InputError
from pipeline.storage import Location
from tests.compare.archive import jsonl, metadata, pick, ref

STEPS = [ref("a", 1)]


def tagged(task):
    return jsonl([metadata({"task": task}, meta={"session_tag": task}), *STEPS])


def verdicts(archive, **settings):
    return pick(archive.compare(elements=False, **settings).traces, "trace", "status", "drift")


def test_traces_pair_by_relative_path_at_any_depth(archive):
    archive.pair(STEPS, STEPS, "a/.hidden/run").write("baseline/b/run.agentlog", STEPS)
    archive.write("candidate/c/run.agentlog", [])
    for other in ("notes.txt", "._run.agentlog", "run.agentlog.bak"):
        archive.write(f"candidate/{other}", b"not a trace")
    assert verdicts(archive) == [
        ("a/.hidden/run", "compared", "none"),
        ("b/run", "baseline_only", "severe"),
        ("c/run", "candidate_only", "severe"),
    ]


@pytest.mark.parametrize("name", ["my run", 'it\'s "so"', "[a-z]*?", "日本語", "v1.2", "a\nb", "50%_{x}"])
def test_any_name_works(archive, name):
    assert verdicts(archive.pair(STEPS, STEPS, f"{name}/{name}")) == [(f"{name}/{name}", "compared", "none")]


def test_a_name_pairs_across_spellings_of_an_accent_and_compression(archive):
    archive.write(unicodedata.normalize("NFD", "baseline/café.agentlog"), STEPS)
    archive.write("candidate/café.AGENTLOG.gz", gzip.compress(tagged("x")))
    assert verdicts(archive) == [("café", "compared", "none")]


def test_a_name_that_is_not_utf8_is_escaped(archive):
    assert verdicts(archive.pair(STEPS, STEPS, os.fsdecode(b"caf\xe9"))) == [("caf\\xe9", "compared", "none")]


def test_linked_folders_are_followed_but_not_in_circles(archive):
    archive.pair(STEPS, STEPS).write("elsewhere/run.agentlog", STEPS)
    (archive.root / "baseline/linked").symlink_to(archive.root / "elsewhere")
    (archive.root / "baseline/loop").symlink_to(archive.root / "baseline")
    (archive.root / "baseline/broken.agentlog").symlink_to("nowhere")
    assert verdicts(archive) == [
        ("broken", "unreadable", None),
        ("linked/run", "baseline_only", "severe"),
        ("trace", "compared", "none"),
    ]


@pytest.mark.parametrize("pair_by", ["tag:task", "session_tag"])
def test_traces_pair_by_tag_whatever_their_names(archive, pair_by):
    archive.write("baseline/monday.agentlog", tagged("buy"))
    archive.write("candidate/tuesday.agentlog", tagged("buy"))
    assert verdicts(archive, pair_by=pair_by) == [("buy", "compared", "none")]


def test_a_shared_key_keeps_every_file_and_judges_none(archive):
    archive.pair(tagged("buy"), tagged("buy"), "a").pair(tagged("buy (2)"), tagged("buy (2)"), "z")
    archive.write("baseline/b.agentlog", tagged("buy"))
    result = archive.compare(elements=False, pair_by="tag:task")
    assert pick(result.traces, "trace", "status", "drift") == [
        ("buy", "ambiguous", None),
        ("buy (2)", "compared", "none"),
        ("buy (3)", "ambiguous", None),
    ]
    assert pick(result.problems, "code", "incomplete") == [("shared_key", True)] * 3
    assert all(name in result.problems[0]["message"] for name in ("a.agentlog", "b.agentlog"))


def test_a_plain_and_a_compressed_file_share_a_key(archive):
    archive.pair(STEPS, STEPS).write("candidate/trace.agentlog.gz", gzip.compress(tagged("x")))
    assert verdicts(archive) == [("trace", "ambiguous", None), ("trace (2)", "ambiguous", None)]


def test_a_missing_or_redacted_tag_pairs_nothing(archive):
    archive.pair(STEPS, STEPS, "bare").pair(*[tagged("for [REDACTED:email]")] * 2, "hit").pair(
        b"", b"", "void"
    )
    result = archive.compare(elements=False, pair_by="tag:task")
    assert pick(result.traces, "status", "drift") == [("ambiguous", None)] * 2 + [("unreadable", None)]
    assert pick(result.problems, "code", side="baseline") == ["no_key", "no_key", "empty_file"]


def test_an_archive_that_is_absent_a_file_or_empty_is_an_error(archive):
    archive.write("baseline/run.agentlog", STEPS)
    with pytest.raises(InputError, match="no folder"):
        archive.compare()
    file = archive.write("candidate", STEPS)
    with pytest.raises(InputError, match="is a file"):
        archive.compare()
    file.unlink()
    file.mkdir()
    with pytest.raises(InputError, match=r"no \.agentlog"):
        archive.compare()


def test_default_stores_lie_in_or_beside_each_archive(tmp_path):
    stores = [tmp_path / name for name in ("old/.shadow/blobs", "blobs", "new/blobs")]
    for store in stores:
        store.mkdir(parents=True)
    found = find_stores(Location.of(tmp_path / "old"), Location.of(tmp_path / "new"))
    assert found == tuple(map(Location.of, stores))
