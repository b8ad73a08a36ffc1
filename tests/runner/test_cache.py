import shutil
import sqlite3
import subprocess
import sys

from pipeline.runner.cache import DiskCache
from tests.runner.harness import wait_for

MEGABYTE = 1 << 20
WRITER = """
import itertools, sys
from pipeline.runner.cache import DiskCache
cache = DiskCache(sys.argv[1], 1 << 28)
for n in itertools.count():
    cache.put(f"{sys.argv[2]}{n}", b"%d" % n * 50)
"""


def test_an_entry_outlives_its_process(tmp_path):
    DiskCache(str(tmp_path), MEGABYTE).put("key", b"value")
    cache = DiskCache(str(tmp_path), MEGABYTE)
    assert (cache.get("key"), cache.get("other")) == (b"value", None)


def test_the_cap_holds_and_what_was_used_lately_stays(tmp_path):
    cache = DiskCache(str(tmp_path), MEGABYTE)
    for n in range(700):
        cache.put(f"old{n}", bytes(1000))
    with sqlite3.connect(tmp_path / "cache.sqlite") as db:
        db.execute("update entries set used = used - 48")
    assert cache.get("old0")
    for n in range(600):
        cache.put(f"new{n}", bytes(1000))
    assert all(cache.get(key) for key in ("old0", "new0", "new599"))
    assert cache.get("old1") is None
    db.execute("pragma wal_checkpoint(truncate)")
    assert sum(file.stat().st_size for file in tmp_path.glob("*.sqlite")) <= MEGABYTE


def test_writers_killed_at_once_leave_it_whole(tmp_path):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, tmp_path, name]) for name in "ab"]
    cache = DiskCache(str(tmp_path), 256 * MEGABYTE)
    try:
        wait_for(lambda: cache.get("a1000") and cache.get("b1000"))
    finally:
        for writer in writers:
            writer.kill()
            writer.wait()
    cache = DiskCache(str(tmp_path), 256 * MEGABYTE)
    assert {cache.get(f"{name}{n}") == b"%d" % n * 50 for name in "ab" for n in range(100, 1000)} == {True}


def test_it_can_be_deleted_while_in_use(tmp_path):
    folder = tmp_path / "cache"
    first = DiskCache(str(folder), MEGABYTE)
    first.put("early", b"1")
    shutil.rmtree(folder)
    second = DiskCache(str(folder), MEGABYTE)
    first.put("late", b"2")
    second.put("fresh", b"3")
    assert first.get("late") in (b"2", None)
    del first
    assert (second.get("early"), second.get("fresh")) == (None, b"3")


def test_a_damaged_value_is_a_miss(tmp_path):
    cache = DiskCache(str(tmp_path), MEGABYTE)
    cache.put("key", b"severe")
    with sqlite3.connect(tmp_path / "cache.sqlite") as db:
        db.execute("update entries set value = ?", (b"none",))
    assert cache.get("key") is None


def test_a_corrupt_file_is_replaced(tmp_path):
    (tmp_path / "cache.sqlite").write_bytes(b"no database" * 1000)
    cache = DiskCache(str(tmp_path), MEGABYTE)
    assert cache.get("key") is None
    cache.put("key", b"value")
    assert cache.get("key") == b"value"


def test_a_folder_that_cannot_exist_only_makes_misses(tmp_path):
    (tmp_path / "file").touch()
    cache = DiskCache(str(tmp_path / "file/cache"), MEGABYTE)
    cache.put("key", b"value")
    assert cache.get("key") is None
