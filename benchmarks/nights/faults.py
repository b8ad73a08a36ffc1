"""Chooses what goes wrong on a night, from what the good runs showed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from benchmarks.nights.tasks import Task

SITE = ("text", "remove", "beside", "broken", "error", "unstyled")
AGENT = ("gave_up", "stuck", "wrong_value")

NEW_TEXTS = ("Coming soon", "Ask a manager", "Archived", "Members only", "See details")
NEW_WORDS = ("Cancelled", "Postponed", "Reversed", "Retired")
PLACEHOLDERS = ("undefined", "NaN", "null")
ERRORS = (
    "Something went wrong. Please try again later.",
    "The request failed: the database is locked.",
    "Error 503: the service did not answer.",
)
NUMBER = re.compile(r"\S*\d\S*")
# A word of a date or a duration is part of what varies, so it is never the steady word.
STEADY_WORD = re.compile(r"\b(?!second|minute|hour|day|week|month|year|yesterday|today)[A-Za-z]{4,}\b")
# A number varies if the baselines show this many values of it.
VALUES = 3


class Spot(NamedTuple):
    """Where a text is: its page, its place in the document, and its words with `#` for each number."""

    page: str
    path: str
    shape: str


class Sighting(NamedTuple):
    text: str
    line: str


Survey = dict[Spot, Sighting]


@dataclass(frozen=True)
class Fault:
    """With a `spot`, the `index`th match of `pattern` there becomes `words`."""

    kind: str
    expect: str | None = None
    page: str | None = None
    spot: Spot | None = None
    pattern: str = ".+"
    index: int = 0
    words: str = ""


def choose(kind: str, task: Task, good: list[Survey], baselines: int, dice: Random) -> Fault | None:
    """None where the task has nothing that this kind could break."""
    options = list(_options(kind, task, good, baselines, dice))
    if not options:
        return None
    # The page first, or a long page would get every fault.
    page = dice.choice(sorted({option.page or "" for option in options}))
    return dice.choice([option for option in options if (option.page or "") == page])


def _options(kind: str, task: Task, good: list[Survey], baselines: int, dice: Random) -> Iterator[Fault]:
    always = sorted(set.intersection(*map(set, good)))
    match kind:
        case "gave_up" | "stuck":
            yield Fault(kind)
        case "wrong_value":
            yield from (Fault(kind, field.wrong) for field in task.fields if field.wrong)
        case "error":
            error = dice.choice(ERRORS)
            yield Fault(kind, error, words=error)
        case "unstyled":
            yield from (Fault(kind, page=spot.page) for spot in always)
        case "text" | "remove":
            needed = {task.steps[index].target for index in task.clicks} | {f.text for f in task.fields}
            words = dice.choice(NEW_TEXTS) if kind == "text" else ""
            for spot in always:
                label = 5 <= len(spot.shape) <= 40 and STEADY_WORD.search(spot.shape)
                if label and spot.shape not in needed and len({run[spot].line for run in good}) == 1:
                    text = good[0][spot].text
                    yield Fault(kind, words or text, spot.page, spot, words=words)
        case "beside":
            word = dice.choice(NEW_WORDS)
            for spot in always:
                same_words = len({NUMBER.sub("#", run[spot].line) for run in good}) == 1
                varies = len({run[spot].line for run in good[:baselines]}) >= VALUES
                if same_words and varies and STEADY_WORD.search(spot.shape):
                    yield Fault(kind, word, spot.page, spot, STEADY_WORD.pattern, words=word)
        case "broken":
            word = dice.choice(PLACEHOLDERS)
            for spot in always:
                numbers = zip(*(NUMBER.findall(run[spot].text) for run in good[:baselines]), strict=True)
                for index, values in enumerate(numbers):
                    if len(set(values)) >= VALUES:
                        yield Fault(kind, word, spot.page, spot, NUMBER.pattern, index, word)
