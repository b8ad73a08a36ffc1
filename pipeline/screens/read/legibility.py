"""Whether a reading is to be believed. The recogniser reads icons, photographs and other scripts too."""

import re
import unicodedata

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.pixels.screen import Screen
from pipeline.screens.read.source import Reading

# What is no text is seldom read with this confidence. A lone character has no neighbours to bear it out.
CONFIDENT, CONFIDENT_ALONE, CONFIDENT_IDEOGRAPH = 0.7, 0.9, 0.99
# Letters and digits are narrower than this share of their height; check boxes and icons are not.
SQUARISH = 0.82
# The count on a badge is less tall than this.
TINY = 9
# Ideographs that are also the shapes of common icons: a menu, a box, a cross, an arrow, a person.
ICON_LIKE = "一二三十口回田目日曰中个人入八大小品区凶图国王工丨丁上下山凸凹曲自血皿囗"
# An icon within a line leaves less of it unread than this. Another script leaves more.
UNREAD = 0.25
# A whole word, and what is left of one whose accented vowels were dropped.
WORD, STUB = re.compile(r"[^\W\d]{4}"), re.compile(r"\b[B-DF-HJ-NP-TV-XZ]?[b-df-hj-np-tv-xz]{1,3}\b")
# What the curls of another script are taken for: rare accents, and capitals or brackets within a word.
ODD = re.compile(r"[\u0100-\u024f]|[a-z][A-Z(][a-z]")
# Writing covers between these shares of its line, and the rest is nearly all one plain colour.
INK_SHARE, PLAIN_SHARE = (0.08, 0.55), 0.3


def tidy(words: str) -> str:
    """Drops what icons at either end were read as."""
    symbols = {letter for letter in words if unicodedata.category(letter) in ("So", "Co")} - set("©®°™")
    return words.strip("".join(symbols) + " |")


def is_text(reading: Reading, box: Box) -> bool:
    words = tidy(reading.text)
    if not any(letter.isalnum() for letter in words):
        return False
    if len(words) > 1:
        return reading.confidence >= CONFIDENT
    if unicodedata.east_asian_width(words) == "W":
        return reading.confidence >= CONFIDENT_IDEOGRAPH and words not in ICON_LIKE
    # Icons are seldom read as digits, and a ring never earns much confidence as either 0 or O.
    needed = CONFIDENT_ALONE / 2 if words.isdigit() or words in "Oo" else CONFIDENT_ALONE
    # Smoothing makes a tiny bold digit as wide as it is tall. No check box is that small.
    narrow = box.width < SQUARISH * box.height + 1 or (words.isdigit() and box.width <= box.height < TINY)
    return reading.confidence >= needed and narrow and words.isascii()


def is_foreign(reading: Reading, screen: Screen, box: Box) -> bool:
    """Whether a box holds writing that the recogniser has no letters for."""
    # An icon beside a short word leaves much unread too, but then the word is whole and certain.
    whole = (
        reading.confidence >= CONFIDENT_ALONE and reading.unread < 2 * UNREAD and WORD.search(reading.text)
    )
    stubs = len(STUB.findall(reading.text)) if not any(map(str.isdigit, reading.text)) else 0
    sparse = 2 * len(reading.text.replace(" ", "")) < box.width / box.height
    doubtful = (reading.unread >= UNREAD and not whole) or reading.confidence < CONFIDENT or sparse
    doubtful |= reading.confidence < CONFIDENT_ALONE and bool(ODD.search(reading.text))
    doubtful |= stubs >= max(3, len(reading.text.split()) / 2)
    return doubtful and box.height > TINY and box.width > 1.5 * box.height and _is_writing(screen, box)


def _is_writing(screen: Screen, box: Box) -> bool:
    """Thin strokes on a plain ground, which do not repeat as a row of stars or dots does."""
    ink = screen.ink(box).view(np.uint8)
    plain = np.abs(screen.crop(box) - screen.background(box)).max(axis=2) < 16
    if not INK_SHARE[0] < ink.mean() < INK_SHARE[1] or plain.mean() < PLAIN_SHARE or screen.unknown(box):
        return False
    stroke = box.height // 4 + 2
    if cv2.erode(ink, np.ones((stroke, stroke), np.uint8), borderValue=0).sum() > 0.01 * ink.sum():
        return False
    crossings = np.count_nonzero(np.diff(ink, axis=1), axis=1).max()
    columns = ink.sum(axis=0) - ink.sum(axis=0).mean()
    repeats = np.correlate(columns, columns, "full")[len(columns) + 3 :].max(initial=0)
    return bool(crossings >= 2.5 * box.width / box.height and repeats < 0.65 * (columns @ columns))
