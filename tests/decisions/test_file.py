import tomllib

import pytest

from pipeline.decisions import file as accepted
from pipeline.errors import SettingsError
from pipeline.storage import Location

A, B = "0123456789abcdef", "fedcba9876543210"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "accepted.toml"


def test_any_text_is_stored_as_it_is_and_a_change_only_once(path):
    text = 'a "b" \\ \n[[accepted]] \x7f\x00 新增 😀'
    assert accepted.read(Location.of(path)).accepted == frozenset()
    assert accepted.add(Location.of(path), {A: text}, note=text) == [A]
    assert accepted.add(Location.of(path), {A: "again", B: "other"}) == [B]
    assert accepted.read(Location.of(path)).accepted == {A, B}
    first, second = tomllib.loads(path.read_text("utf-8"))["accepted"]
    assert (first["change"], first["note"], second["change"]) == (text, text, "other")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_edited_on_windows_is_read_and_keeps_its_comments(path, encoding):
    typed = f"# Café redesign\r\n[[accepted]]\r\nfingerprint = ' {A.upper()}'\r\nticket = 12  # agreed"
    path.write_bytes(typed.encode(encoding))
    accepted.add(Location.of(path), {B: "other"})
    assert accepted.read(Location.of(path)).accepted == {A, B}
    assert path.read_bytes().startswith(typed.encode() + b"\r\n\r\n[[accepted]]\r\n")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"[[accepted]]\nfingerprint = '0123'", "fingerprint"),
        (f"[[acepted]]\nfingerprint = '{A}'".encode(), "acepted"),
        (b"\n<<<<<<< HEAD\n", "line 2"),
        (b"# caf\xe9\n", "UTF-8"),
        (b"accepted = []\n", r"\[\[accepted\]\]"),
    ],
)
def test_a_malformed_file_is_named_and_left_alone(path, data, words):
    path.write_bytes(data)
    with pytest.raises(SettingsError, match=rf"accepted\.toml.*{words}"):
        accepted.add(Location.of(path), {B: "other"})
    assert path.read_bytes() == data
