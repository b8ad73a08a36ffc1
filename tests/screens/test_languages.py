# ruff: noqa: RUF001
import shutil
from pathlib import Path

import pytest

from pipeline.errors import SettingsError
from pipeline.screens.engine import Engine
from pipeline.screens.read.tesseract_packs import PACKS, installed
from pipeline.settings import ScreenSettings
from tests.screens.scenes import retext, said

SCRIPTS = Path(__file__).with_name("scripts")


def reading(*languages):
    program = shutil.which("tesseract")
    if not program or any(PACKS[code] not in installed(program) for code in languages):
        pytest.skip(f"install Tesseract with its packs for {', '.join(languages)}")
    return Engine(ScreenSettings(languages=languages))


def pair(code):
    return [(SCRIPTS / f"{code}.{side}.png").read_bytes() for side in ("before", "after")]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("ru", "Заказ отменён"),
        ("ko", "결제 취소"),
        ("th", "ยกเลิกแล้ว"),
        ("ar", "تم الإلغاء"),
        ("hi", "भुगतान बाकी"),
        ("vi", "Đã hủy đơn"),
    ],
)
def test_a_named_language_is_read(compare, code, words):
    diff = compare(*pair(code), using=reading(code))

    assert [after for _, _, after in said(diff)] == [words]
    assert not diff.unreadable


def test_another_script_is_not_given_in_the_letters_of_a_named_one(compare):
    diff = compare(*pair("hi"), using=reading("ru"))

    assert diff.drift == "moderate"
    assert diff.unreadable
    assert {after for _, _, after in said(diff)} == {None}


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("ru", "Срок оплаты 14 мая, Visa"),
        ("el", "Η παραγγελία ακυρώθηκε"),
        ("he", "ההזמנה בוטלה"),
    ],
)
def test_latin_lines_and_figures_read_as_ever_beside_it(shoot, compare, code, words):
    changed = shoot(retext("Northern Tern", words) + retext("418.75", "478.75"))
    afters = {after for _, _, after in said(compare(shoot(), changed, using=reading(code)))}

    assert afters == {words, "€478.75"}


def test_a_language_that_the_bundled_model_reads_needs_no_program(monkeypatch):
    monkeypatch.setenv("PATH", "")

    assert Engine(ScreenSettings(languages=("de", "zh"))).version == Engine(ScreenSettings()).version


def test_a_missing_program_names_the_command_that_installs_it(monkeypatch):
    monkeypatch.setenv("PATH", "")

    with pytest.raises(
        SettingsError, match=r"not on PATH.*apt-get install tesseract-ocr-rus tesseract-ocr-eng"
    ):
        Engine(ScreenSettings(languages=("ru",)))


def test_a_missing_pack_is_named_alone():
    reading("ru")
    code = next(code for code, pack in PACKS.items() if pack not in installed(shutil.which("tesseract")))

    with pytest.raises(SettingsError, match=f"apt-get install tesseract-ocr-{PACKS[code]}$"):
        Engine(ScreenSettings(languages=("ru", code)))


def test_an_unknown_code_lists_the_known_ones():
    with pytest.raises(SettingsError, match=r"`xx` is no language.* ru, "):
        Engine(ScreenSettings(languages=("xx",)))
