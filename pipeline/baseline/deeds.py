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
    field: str


def typed(trace: Trace) -> list[Typed]:
    """What was left in each field: of several texts typed into one, the last."""
    left: dict[object, Typed] = {}
    for number, (step, action) in enumerate(trace.actions):
        for target, text in _typing(action):
            left[target or number] = Typed(step, text, target)
    return sorted(left.values())


def other_value(baselines: Sequence[Trace], candidate: Trace) -> tuple[str, Typed] | None:
    """A value that every baseline typed and the candidate did not, with what it typed instead."""
    usual, own = [typed(trace) for trace in baselines], typed(candidate)
    texts = [it.text for it in own]
    joined = [it for at in range(len(own)) for it in accumulate(texts[at : at + MAX_PARTS])]
    for value in usual[-1]:
        # A date that several runs agree on is held. One run's may be that day's.
        agreed = len(usual) > 1 and all(value.text in [it.text for it in run] for run in usual)
        form = as_written if agreed else timeless
        if not all(form(value.text) in [form(it.text) for it in run] for run in usual):
            continue
        in_its_field = [it for it in own if it.field and it.field == value.field]
        if in_its_field and form(value.text) not in map(
            form, joined if len(own) > len(usual[-1]) else [in_its_field[0].text]
        ):
            return value.text, in_its_field[0]
        new = [
            it for it in own if not any(form(it.text) == form(known.text) for run in usual for known in run)
        ]
        if new and form(value.text) not in map(form, joined):
            return value.text, new[-1]
    return None


def other_answer(eras: Sequence[Sequence[Trace]], candidate: Trace) -> bool:
    """The last era is the newest. Runs that agree to the letter are held to it, and others to their sense."""
    answers = [trace.answer for trace in eras[-1] if trace.answer]
    if len(answers) < len(eras[-1]) or not all(_same_sense(a, b) for a, b in combinations(answers, 2)):
        return False
    # A new era starts with one run, and an older one knows how steadily this agent words its answer.
    told = next(([it.answer or "" for it in era] for era in reversed(eras) if len(era) > 1), [])
    for form in (as_written, timeless):
        if len(set(map(form, told))) == 1:
            return form(candidate.answer or "") != form(answers[-1])
    return not any(_same_sense(answer, candidate.answer or "") for answer in answers)


def missing_last_action(baselines: Sequence[Trace], candidate: Trace) -> Action | None:
    """What several baselines all did last, with no screenshot to show for it, if the candidate did not."""
    usual = {trace.final_action for trace in baselines}
    if len(baselines) < 2 or len(usual) > 1 or any(trace.answer for trace in baselines):
        return None
    action = usual.pop()
    return (
        None
        if action in [it for step, it in candidate.actions if step >= len(candidate.blobs) - 1]
        else action
    )


def as_written(text: str) -> str:
    return " ".join(text.split()).rstrip(".")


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
