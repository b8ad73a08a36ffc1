import os
from itertools import permutations

import pytest
from fsspec.implementations.local import LocalFileSystem

from pipeline.agentlog.files import find_traces
from pipeline.agentlog.store import find_stores
from pipeline.storage import Location
from tests.compare.archive import pick, ref

STEPS = [ref("a", 1)]


@pytest.mark.parametrize("target", ["../not/mounted", "suite"], ids=["nowhere", "itself"])
def test_a_link_that_leads_nowhere_on_both_sides_is_not_clean(archive, target):
    archive.pair(STEPS, STEPS)
    for side in ("baseline", "candidate"):
        (archive.root / side / "suite").symlink_to(target)
    result = archive.compare(elements=False)
    assert pick(result.traces, "trace", "drift") == [("suite", None), ("trace", "none")]
    assert pick(result.problems, "code", "incomplete") == [("cannot_open", True)] * 2
    assert f"a link to {target!r}" in result.problems[0]["message"]


def test_a_folder_that_cannot_be_listed_is_a_row_and_the_rest_is_compared(archive, monkeypatch):
    archive.pair(STEPS, STEPS).pair(STEPS, STEPS, "locked/one")

    def denying(function):  # Root may list any folder, whatever its mode.
        def call(path):
            if str(path).endswith("locked"):
                raise PermissionError(13, "Permission denied")
            return function(path)

        return call

    with monkeypatch.context() as patch:
        for name in ("scandir", "listdir"):
            patch.setattr(os, name, denying(getattr(os, name)))
        result = archive.compare(elements=False)
    assert pick(result.traces, "trace", "drift") == [("locked", None), ("trace", "none")]
    assert "cannot be listed (Permission denied)" in result.problems[0]["message"]


def test_folders_that_link_to_each_other_are_listed_once_each(archive):
    for name in "abcdefghi":
        archive.write(f"{name}/run.agentlog", STEPS)
    for folder, other in permutations("abcdefghi", 2):
        (archive.root / folder / other).symlink_to(archive.root / other)
    assert list(find_traces(Location.of(archive.root))) == [f"{name}/run.agentlog" for name in "abcdefghi"]
    assert len(find_traces(Location.of(archive.root / "a"))) == 9


def test_a_second_name_for_a_plain_folder_is_listed_too(archive):
    archive.write("shop/run.agentlog", STEPS)
    (archive.root / "latest").symlink_to("shop")
    assert list(find_traces(Location.of(archive.root))) == ["latest/run.agentlog", "shop/run.agentlog"]


def test_a_default_store_that_may_not_be_looked_at_is_passed_over(tmp_path, monkeypatch):
    def isdir(self, path):
        if not path.startswith(str(tmp_path / "ours")):
            raise PermissionError("Access Denied")
        return os.path.isdir(path)

    (tmp_path / "ours/blobs").mkdir(parents=True)
    monkeypatch.setattr(LocalFileSystem, "isdir", isdir)
    assert find_stores(Location.of(tmp_path / "ours")) == (Location.of(tmp_path / "ours/blobs"),)
