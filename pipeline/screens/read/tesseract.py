"""Reads with Tesseract the lines that the bundled model cannot."""

import hashlib
import os
import re
import subprocess
import unicodedata

import cv2
import msgspec
import numpy as np

from pipeline.errors import PipelineError
from pipeline.screens.model import Box, Cache
from pipeline.screens.pixels.screen import Pixels
from pipeline.screens.read.source import Reading, Recogniser
from pipeline.screens.read.tesseract_packs import LATIN

# Tesseract's models were trained on print, which is about this tall with its margins.
HEIGHT, OTHER_HEIGHT, MARGIN = 64, 80, 12
# A line that the bundled model reads this well is in one of its scripts.
SURE, ALL_READ = 0.97, 0.1
# Tesseract gives letters for an icon, or for a script that it has not loaded, with less confidence than this.
BELIEVED = 0.7
# It reads screen text in the right pack with at least this much.
CLEAR = 0.87
# One line takes a fraction of a second.
TIMEOUT = 120
# The Latin letters that the bundled model takes Cyrillic and Greek ones for.
LOOKALIKE = re.compile(r"[\W\dABCEHIKMNOPTXYZabcekmnopruvxy]*")
# Tesseract's table parts the letters of Thai, Lao, Burmese, Khmer and Korean as if they were words.
SPLIT_BY_LETTER = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\uac00-\ud7af]")
BEYOND_LATIN = re.compile(r"[^\W\d_A-Za-z]")


class Tesseract:
    """A recogniser for more scripts. The bundled one still finds the lines, and reads what it can."""

    def __init__(self, bundled: Recogniser, packs: tuple[str, ...], cache: Cache, version: str) -> None:
        self.bundled, self.packs, self.cache, self.version = bundled, packs, cache, version

    def find_lines(self, area: Pixels) -> list[Box]:
        return self.bundled.find_lines(area)

    def read(self, line: Pixels) -> Reading:
        first = self.bundled.read(line)
        if _is_settled(first):
            return first
        digest = hashlib.sha256(line.tobytes()).hexdigest()
        key = f"tesseract:{self.version}:{'+'.join(self.packs)}:{line.shape[1]}:{digest}"
        if known := self.cache.get(key):
            second = msgspec.json.decode(known, type=Reading)
        else:
            second = _run(_as_print(line, HEIGHT), self.packs)
            if second.confidence < CLEAR:
                # Its reading turns on the size, and it may have taken a word for English.
                again = _run(_as_print(line, OTHER_HEIGHT), tuple(it for it in self.packs if it != LATIN))
                second = max(second, again, key=lambda it: it.confidence)
            self.cache.put(key, msgspec.json.encode(second))
        return second if second.confidence >= BELIEVED and BEYOND_LATIN.search(second.text) else first


def _is_settled(reading: Reading) -> bool:
    if reading.confidence < SURE or reading.unread >= ALL_READ:
        return False
    letters = [letter for letter in reading.text if letter.isalpha()]
    if all(unicodedata.east_asian_width(letter) == "W" for letter in letters):
        return True
    return not (LOOKALIKE.fullmatch(reading.text) or BEYOND_LATIN.search(reading.text))


def _as_print(line: Pixels, height: int) -> bytes:
    """Black on white, and larger."""
    grey = cv2.cvtColor(line, cv2.COLOR_RGB2GRAY)
    ink = cv2.absdiff(grey, np.full_like(grey, grey[0, 0]))
    width = max(1, round(line.shape[1] * height / line.shape[0]))
    large = cv2.resize(ink, (width, height), interpolation=cv2.INTER_CUBIC)
    page = 255 - np.pad(cv2.convertScaleAbs(large, alpha=255 / max(int(ink.max()), 1)), MARGIN)
    return cv2.imencode(".pgm", page)[1].tobytes()


def _run(image: bytes, packs: tuple[str, ...]) -> Reading:
    options = (
        "tessedit_create_tsv=1",
        "tessedit_create_txt=1",
        "preserve_interword_spaces=1",
        "invert_threshold=0",
    )
    command = ["tesseract", "stdin", "stdout", "--psm", "7", "-l", "+".join(packs)]
    try:
        done = subprocess.run(
            command + [part for option in options for part in ("-c", option)],
            input=image,
            capture_output=True,
            check=True,
            timeout=TIMEOUT,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        )
    except (OSError, subprocess.SubprocessError) as error:
        said = getattr(error, "stderr", None) or b""
        raise PipelineError(f"Tesseract failed: {said.decode(errors='replace').strip() or error}") from error
    rows = [row.split("\t") for row in done.stdout.decode().splitlines()]
    words = [(float(row[10]), row[11]) for row in rows if row[0] == "5" and row[11:] and row[11].strip()]
    plain = " ".join(row[0] for row in rows if len(row) == 1)
    text = plain if SPLIT_BY_LETTER.search(plain) else " ".join(word for _, word in words)
    # Without the marks of direction that it puts around words in Arabic and Hebrew.
    text = " ".join(unicodedata.normalize("NFC", re.sub("[\u200e\u200f]", "", text)).split())
    if not (words and text):
        return Reading("", 0.0)
    confidences, lengths = [it for it, _ in words], [len(word) for _, word in words]
    return Reading(text, round(float(np.average(confidences, weights=lengths)) / 100, 3))
