"""What the agent typed and answered, where a trace records it."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations
from typing import NamedTuple

import msgspec

from pipeline.agentlog.actions import Action
from pipeline.agentlog.reader import Trace
from pipeline.baseline.phrases import timeless, tokens

_TYPING = re.compile(r"type|fill|input|write|enter_?text|set_?value|select", re.IGNORECASE)
_TEXT_KEYS = ("text", "value", "content", "option")
_NEGATION = re.compile(r"\b(?:no|not|never|cannot|unable|none)\b|n['\u2019]t\b", re.IGNORECASE)
# An agent types one value in at most this many goes.
MAX_PARTS = 8
# Two wordings of one answer share this much of the shorter one's words.
SAME_ANSWER = 0.6


class Typed(NamedTuple):
    """`step` is the first screenshot after it."""

    step: int
    text: str


def typed(trace: Trace) -> list[Typed]:
    """What was left in each field: of several texts typed into one, the last."""
    left: dict[object, Typed] = {}
    for number, (step, action) in enumerate(trace.actions):
        for target, text in _typing(action):
            left[target or number] = Typed(step, text)
    return sorted(left.values())


def other_value(baselines: Sequence[Trace], candidate: Trace) -> tuple[str, Typed] | None:
    """A value that every baseline typed and the candidate did not, with what it typed instead."""
    usual = [{timeless(it.text): it.text for it in typed(trace)} for trace in baselines]
    own = typed(candidate)
    texts = [it.text for it in own]
    joined = {timeless(it) for at in range(len(own)) for it in accumulate(texts[at : at + MAX_PARTS])}
    missing = [
        text for key, text in usual[-1].items() if key not in joined and all(key in it for it in usual)
    ]
    new = [it for it in own if not any(timeless(it.text) in known for known in usual)]
    return (missing[0], new[-1]) if missing and new else None


def other_answer(baselines: Sequence[Trace], candidate: Trace) -> bool:
    """Baselines that agree to the letter are held to it. A model that words it anew is held to its sense."""
    answers = [trace.answer for trace in baselines if trace.answer]
    if len(answers) < len(baselines) or not all(_same_sense(a, b) for a, b in combinations(answers, 2)):
        return False
    if len(answers) > 1 and len(set(map(timeless, answers))) == 1:
        return timeless(candidate.answer or "") != timeless(answers[0])
    return not any(_same_sense(answer, candidate.answer or "") for answer in answers)


def _same_sense(a: str, b: str) -> bool:
    words, figures = (
        [{token.text for token in tokens(text) if token.kind == kind} for text in (a, b)]
        for kind in ("word", "number")
    )
    if figures[0] != figures[1] or bool(_NEGATION.search(a)) != bool(_NEGATION.search(b)):
        return False
    return bool(a and b) and len(words[0] & words[1]) >= SAME_ANSWER * min(map(len, words))


def _typing(action: Action) -> Iterator[tuple[str, str]]:
    """The field, if the action names one, and the text."""
    arguments = msgspec.json.decode(action.arguments)
    if not isinstance(arguments, dict):
        return
    # A computer-use tool has one name, and says what to do in an argument.
    verbs = [action.name, *(str(arguments.pop(key, "")) for key in ("action", "type"))]
    key = next((key for key in _TEXT_KEYS if isinstance(arguments.get(key), str)), None)
    if key and any(map(_TYPING.search, verbs)) and (text := arguments.pop(key).strip()):
        # A field's number or place on the screen is another field's on the next page.
        names = [value for value in arguments.values() if isinstance(value, str) and not value.isdigit()]
        yield " ".join(names), text
