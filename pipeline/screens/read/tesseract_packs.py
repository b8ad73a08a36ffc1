"""Which of Tesseract's language packs the setting `languages` needs, and whether they are installed."""

import shutil
import subprocess
from collections.abc import Sequence
from functools import cache

from pipeline.errors import SettingsError

# The bundled model reads these, so naming one asks for nothing.
BUNDLED = (
    "af az bs ca cs cy da de en es et eu fi fr ga gl hr hu id is it ja la lt lv ms mt nb nl nn no pl pt ro "
    "sk sl sq sv sw tl tr uz zh"
)
PACKS = {
    "am": "amh", "ar": "ara", "be": "bel", "bg": "bul", "bn": "ben", "el": "ell", "fa": "fas", "gu": "guj",
    "he": "heb", "hi": "hin", "hy": "hye", "ka": "kat", "kk": "kaz", "km": "khm", "kn": "kan", "ko": "kor",
    "ky": "kir", "lo": "lao", "mk": "mkd", "ml": "mal", "mn": "mon", "mr": "mar", "my": "mya", "ne": "nep",
    "or": "ori", "pa": "pan", "ps": "pus", "ru": "rus", "si": "sin", "sr": "srp", "ta": "tam", "te": "tel",
    "tg": "tgk", "th": "tha", "uk": "ukr", "ur": "urd", "vi": "vie", "yi": "yid",
}  # fmt: skip
# Pages in any script have Latin names and codes in their lines.
LATIN = "eng"


def require_languages(languages: Sequence[str]) -> tuple[str, ...]:
    """The packs to load. Raises `SettingsError` for an unknown code, or for what is not installed."""
    if unknown := [code for code in languages if code not in PACKS and code not in BUNDLED.split()]:
        raise SettingsError(
            f"screens.languages: `{unknown[0]}` is no language that can be read. Choose from "
            f"{', '.join(PACKS)}. Chinese, Japanese and most languages in Latin letters need no setting."
        )
    packs = tuple(dict.fromkeys(PACKS[code] for code in languages if code in PACKS))
    if not packs:
        return ()
    program = shutil.which("tesseract")
    missing = [pack for pack in (*packs, LATIN) if not program or pack not in installed(program)]
    if missing:
        lacking = f"it has no pack for {', '.join(missing)}" if program else "it is not on PATH"
        raise SettingsError(
            f"screens.languages needs Tesseract, and {lacking}. On Debian or Ubuntu, run: "
            f"sudo apt-get install {' '.join(f'tesseract-ocr-{pack}' for pack in missing)}"
        )
    return (*packs, LATIN)


@cache
def installed(program: str) -> list[str]:
    return _said(program, "--list-langs").splitlines()[1:]


@cache
def release() -> str:
    """Names the program's version, since another may read a line otherwise."""
    return _said("tesseract", "--version").partition("\n")[0].replace(" ", "-")


def _said(program: str, option: str) -> str:
    return subprocess.run([program, option], capture_output=True, text=True, check=False).stdout
