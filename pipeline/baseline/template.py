"""Whether a line fits what the baselines show in its place. Only the parts that vary may differ."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from pipeline.baseline.phrases import Token, placeholders, shape, spelling, tokens

Variation = Literal["time", "date", "id", "number", "text", "list", "look", "passing"]


class Value(NamedTuple):
    """What one run shows in a place: "" for nothing. Only runs of one era can show that it varies."""

    era: int
    words: str


class _Difference(NamedTuple):
    """Tokens `start` to `stop` of one line, and what the other has for them."""

    start: int
    stop: int
    other: Sequence[Token]
    in_kind: bool


# Two wordings in five runs take turns. This many, or a new one most nights, and any may come next.
OPEN_ENDED = 3
# In rotating text, a word may be common to all runs by chance. Words times wordings must reach this.
BEYOND_CHANCE = 4
# The letters that OCR takes for one another. Any other difference in a word is a change.
_CONFUSED = {frozenset(pair) for pair in ("oq", "jl", "ag", "gq", "ce", "vy", "ao", "hn", "bh", "ft", "lt")}
# Shorter words are held even to those.
SLIP_LETTERS = 4


def fit(values: Sequence[Value], words: str) -> Variation | None:
    """The kind of variation by which `words` differs from `values`, or None if it is a change."""
    shown = [value for value in values if value.words]
    newest = max((value.era for value in values), default=0)
    if not words or placeholders(words) - {found for value in shown for found in placeholders(value.words)}:
        return None
    for base in dict.fromkeys(value.words for value in reversed(shown) if value.era == newest):
        if kind := _fit_one(shown, tokens(base), tokens(words)):
            return kind
    return None


def differ(values: Sequence[Value]) -> bool:
    """Whether any two runs of one era disagree."""
    return len({(value.era, spelling(value.words)) for value in values}) > len(
        {value.era for value in values}
    )


def rotates(values: Sequence[Value]) -> bool:
    """Whether the wording itself is new from run to run."""
    shown = [value for value in values if value.words]
    eras = len({value.era for value in shown})
    wordings = _wordings(shown)
    return wordings >= OPEN_ENDED or (wordings > 1 and 2 * wordings > len(shown) - eras + 1)


def _wordings(values: Sequence[Value]) -> int:
    """A wording that only came with a new era is not counted."""
    distinct: list[Value] = []
    for value in values:
        if not any(it.era == value.era and _slip(shape(it.words), shape(value.words)) for it in distinct):
            distinct.append(value)
    return len(distinct) - len({value.era for value in distinct}) + 1


def _fit_one(values: Sequence[Value], base: Sequence[Token], line: Sequence[Token]) -> Variation | None:
    counting, rewording = _varying(values, base)
    if not rotates(values):
        rewording = set()
    steady = sum(token.kind == "word" and 2 * at + 1 not in rewording for at, token in enumerate(base))
    if rewording and min(steady, BEYOND_CHANCE) + _wordings(values) <= BEYOND_CHANCE:
        return "text"
    agreed = len(values) > len({value.era for value in values})
    kinds: list[Variation] = []
    for start, stop, other, in_kind in _differences(base, line):
        own = base[start].kind if in_kind else "word"
        if (
            own == "time"
            or (own != "word" and start in counting)
            or (not agreed and (own == "date" or (own == "id" and other[0].kind == "id")))
        ):
            kinds.append(own)
        elif _another_id(base[start:stop], other) and start in counting:
            kinds.append("id")
        elif other and _reworded(start, stop, rewording):
            kinds.append("text")
        elif in_kind or not _slip(_joined(base[start:stop]), _joined(other)):
            return None
    # A slip alone is for the pixels to judge.
    return kinds[0] if kinds else "number" if counting else "text" if rewording else None


def _varying(values: Sequence[Value], base: Sequence[Token]) -> tuple[set[int], set[int]]:
    """The tokens of `base` that vary within their kind, and the places where the wording varies.

    Token n is place 2n + 1, and the gap before it place 2n.
    """
    counting: set[int] = set()
    rewording: set[int] = set()
    for era in {value.era for value in values}:
        lines = [tokens(value.words) for value in values if value.era == era]
        first = tuple(base) if tuple(base) in lines else lines[-1]
        onto = _aligned(first, base)
        if len(lines) > 1 and not set.intersection(*({token.stands_for for token in line} for line in lines)):
            rewording.update(range(2 * len(base) + 1))
        for line in lines:
            for start, stop, other, in_kind in _differences(first, line):
                if in_kind:
                    counting.add(onto[start])
                elif not _slip(_joined(first[start:stop]), _joined(other)):
                    rewording.update(range(2 * onto[start], 2 * onto[stop] + 1))
    # A random id is now letters, now digits, now both.
    rewording.update(2 * at + 1 for at in counting if {2 * at, 2 * at + 2} & rewording)
    return counting, rewording


def _another_id(old: Sequence[Token], new: Sequence[Token]) -> bool:
    """A random id may come out as letters alone, or as a word and a number. Its length gives it away."""
    return [token.kind for token in old] == ["id"] and abs(len(old[0].text) - len(_joined(new))) <= 1


def _reworded(start: int, stop: int, rewording: set[int]) -> bool:
    places = range(2 * start + 1, 2 * stop, 2) or [2 * start]
    return rewording.issuperset(places)


def _differences(base: Sequence[Token], line: Sequence[Token]) -> Iterator[_Difference]:
    start = other = 0
    for block in Indel.opcodes(_classes(base), _classes(line)).as_matching_blocks():
        if block.a > start or block.b > other:
            yield _Difference(start, block.a, line[other : block.b], False)
        for step in range(block.size):
            if base[block.a + step].text != line[block.b + step].text:
                yield _Difference(block.a + step, block.a + step + 1, [line[block.b + step]], True)
        start, other = block.a + block.size, block.b + block.size


def _aligned(line: Sequence[Token], base: Sequence[Token]) -> list[int]:
    """For each token of a line, and for its end, the token of `base` that it stands at."""
    onto = [len(base)] * (len(line) + 1)
    for edit in Levenshtein.opcodes(_classes(line), _classes(base)):
        for at in range(edit.src_start, edit.src_end):
            onto[at] = min(edit.dest_start + at - edit.src_start, edit.dest_end)
    return onto


def _classes(line: Sequence[Token]) -> list[str]:
    return [token.stands_for for token in line]


def _joined(line: Sequence[Token]) -> str:
    return "".join(token.text for token in line)


def _slip(a: str, b: str) -> bool:
    """Whether two words are one, read otherwise or in the plural."""
    short, long = sorted((a, b), key=len)
    if a == b or (short and long in (f"{short}s", f"{short}es", f"{short[:-1]}les")):
        return True
    slips = [frozenset(pair) for pair in zip(a, b, strict=False) if pair[0] != pair[1]]
    return len(a) == len(b) >= SLIP_LETTERS and len(slips) == 1 and slips[0] in _CONFUSED
