"""Cuts a line into words, numbers, times and ids. The last two vary with no evidence needed."""

import re
import unicodedata
from functools import lru_cache
from itertools import accumulate
from typing import Literal, NamedTuple

Kind = Literal["word", "number", "time", "date", "id"]


class Token(NamedTuple):
    kind: Kind
    text: str

    @property
    def stands_for(self) -> str:
        """A word stands for itself, and anything else for its kind."""
        return self.text if self.kind == "word" else "@" if self.kind in ("time", "date") else "#"


_UNIT = r"(?:(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|month|y(?:ea)?r)s?|ms|mo|[smhdwy])"
_SPAN = rf"(?:\d+(?:\.\d+)? ?|(?:an?|one|a few|few|several) ){_UNIT}"
_ABOUT = r"(?:(?:about|almost|over|less than) )?"
_RELATIVE = (
    rf"{_ABOUT}{_SPAN}(?:,? ?{_SPAN})* ?ago|(?:a )?(?:moments?|seconds) ago|just now|today|yesterday|tomorrow"
    r"|last (?:week|month|year)"
    # German, French, Spanish, Portuguese, Italian and Dutch, then Russian, Chinese, Japanese and Korean.
    r"|(?:vor|il y a|hace|há) (?:\d+|eine[rm]|une?|una|uma?) [^\W\d]+"
    r"|\d+ [^\W\d]+ (?:fa|geleden|atrás|назад)"
    r"|\d+ ?(?:秒|分[钟鐘]?|小[时時]|時間|天|日|[周週]間?|[个個ヶか]月|年) ?前"
    r"|\d+ ?(?:초|분|시간|일|주|개월) ?전"
    r"|刚刚|剛剛|[今昨明][天日]"
)
_CLOCK = (
    r"(?:[0-2]?\d: ?[0-5]\d(?:: ?[0-6]\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\b\.?)?|[01]?\d [ap]\.m\.)"
    r"(?: ?(?:z|utc|gmt|[+-]\d\d:?\d\d)\b)?"
)
_MONTH = (
    r"(?:jan(?:uary?)?|feb(?:ruary?)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    r"|o[ck]t(?:ober)?|nov(?:ember)?|de[cz](?:ember)?)\.?"
)
_WEEKDAY = r"(?:mon|tue(?:s)?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?"
_DAY = r"[0-3]?\d(?:st|nd|rd|th|\.)?"
_DATE = (
    rf"(?:{_WEEKDAY},? ?)?(?:\d{{4}}[-/.][01]?\d[-/.][0-3]?\dt?|[0-3]?\d[-/][0-3]?\d[-/](?:\d\d){{1,2}}"
    rf"|[0-3]?\d\.[01]?\d\.\d{{4}}|[0-3]\d\.[01]\d\.\d\d|{_DAY}[ -]?(?:of )?{_MONTH}(?:[, -]{{0,2}}\d{{4}})?"
    rf"|{_MONTH} ?(?:{_DAY}(?:,? ?\d{{4}})?|\d{{4}}))(?:,? (?:at )?(?:noon|midnight))?"
    r"|(?:\d{4} ?[年년] ?)?\d\d? ?[月월] ?\d\d? ?[日일](?: ?(?:[週周]|星期)[一二三四五六日天])?"
)
# Letters and digits that alternate, a long run of hex digits, or a serial number behind a sign or a prefix.
_ID = (
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=[a-z\d]{6})[a-z\d]*?\d[a-z]+\d[a-z\d]*"
    r"|(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}|(?:(?<=#)|(?<=[a-z][-_]))\d{4,}(?:-\d+)*"
)
# A word of a script without spaces may begin right beside a number.
_START, _END = r"(?<![a-z\d])", r"(?![a-z\d])"
# Among digits, OCR may take a 1 for a letter.
_DIGITS = r"\d(?:[.,]?[il]?\d)*(?:[.,][il]\b)?"
_TOKEN = re.compile(
    # Opening hours are no clock.
    rf"(?P<hours>{_START}\d\d?:\d\d(?: ?[ap]m)? ?(?:[-\u2013]|to) ?\d\d?:\d\d(?![:\d]))"
    rf"|(?P<date>{_START}(?:{_DATE})(?:{_END}|(?={_CLOCK})))"
    rf"|(?P<time>{_START}(?:{_RELATIVE}){_END}|{_CLOCK}(?!\d))"
    rf"|(?P<id>{_START}(?:{_ID}){_END})"
    rf"|(?P<number>{_START}{_SPAN}{_END}|(?:{_START}[-+\u2212])?{_DIGITS})"
    r"|(?P<word>[\u3040-\u30ff\u3400-\u9fff]|[^\W\d_]+|[$€£¥₹₩₽%]|-(?=[$€£¥]))"
)
# What a program prints where it has no value.
_PLACEHOLDER = re.compile(
    # OCR may lose the space before one. No word ends as these do.
    r"undefined|null(?![a-z])|(?-i:NaN(?![a-z]))"
    r"|(?<![a-z])(?:nil|infinity|invalid date)(?![a-z])|(?-i:(?<![A-Za-z])None(?![a-z]))"
    r"|\[object \w+\]|\{\{.*\}\}|\$\{.*\}|%[sd]\b",
    re.IGNORECASE,
)
# OCR cannot tell i from l in many fonts, and reads the edge of a field now as a bar, now as a space.
_LOOKALIKES = str.maketrans("i", "l", " |[]")
# The lines of a few hundred screens.
_REMEMBERED = 2**15


@lru_cache(_REMEMBERED)
def tokens(words: str) -> tuple[Token, ...]:
    found: list[Token] = []
    for match in _TOKEN.finditer(unicodedata.normalize("NFKC", words).casefold()):
        kind: Kind = "number" if match.lastgroup == "hours" else match.lastgroup  # type: ignore[assignment]
        text = match[0].translate(_LOOKALIKES)
        if kind == "number" and text[-1].isdigit():
            text = text.replace("l", "1")
        if kind in ("time", "date") and found and found[-1].kind in ("time", "date"):
            # "1 May: today" and "30 April:" are one kind of thing, and the date says which day.
            last = found.pop()
            kind, text = last if last.kind == "date" else (kind, text)
        found.append(Token(kind, text))
    return tuple(found)


@lru_cache(_REMEMBERED)
def spelling(words: str) -> str:
    """Equal for two readings of one line."""
    return unicodedata.normalize("NFKC", words).casefold().translate(_LOOKALIKES)


@lru_cache(_REMEMBERED)
def timeless(words: str) -> str:
    """The line without its punctuation, times and dates."""
    return "".join("@" if token.stands_for == "@" else token.text for token in tokens(words)) or words


@lru_cache(_REMEMBERED)
def shape(words: str) -> str:
    """The line without its numbers and ids too."""
    return "".join(token.stands_for for token in tokens(words))


def within(words: str, row: str) -> bool:
    """Whether a row says some words, and not merely a longer word or number."""
    own, others = (tokens(it) for it in (words, row))
    ends = {0, *accumulate(len(token.text) for token in others)}
    part, whole = ("".join(token.text for token in it) for it in (own, others))
    return bool(part) and any(whole.startswith(part, start) and start + len(part) in ends for start in ends)


def placeholders(words: str) -> set[str]:
    return {found.casefold() for found in _PLACEHOLDER.findall(words)}
