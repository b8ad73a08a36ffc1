"""WebVoyager: `interact_messages.json`, and a `screenshotN.png` from before each action."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from pipeline.agentlog.story import text_of
from pipeline.importers.model import Damage, Event, Folder, LeftOut, Move, Outcome, Result, Task
from pipeline.importers.passwords import HIDDEN, Passwords
from pipeline.importers.reading import DAMAGE, damage, number_of, read_json, screen_of

TITLE = "WebVoyager"

_MESSAGES = "interact_messages.json"
_SCREENSHOT = r"screenshot\d+\.png"
_TASK = re.compile(r"Now given a task: *(.+?)\s*(?:Please interact with|Observation:|\Z)", re.DOTALL)
# The agent carries out a reply's first action. Models often go on to imagine further turns.
_ACTION = re.compile(r"Action:\s*(.+?)\s*(?:Thought:|Action:|Observation:|\Z)", re.DOTALL)
_PARTS = re.compile(r"(?P<name>\w+) *(?:\[?(?P<element>\d+|WINDOW)\b\]?)?[;: ]*(?P<rest>.*)", re.DOTALL)
_ANSWER = re.compile(r"ANSWER[;: ]+(.*)", re.DOTALL)


def find(folders: list[Folder], forced: bool) -> Iterator[Result | LeftOut]:
    # The messages are written last, so a task that crashed has only its screenshots and its log.
    sure = forced or any(_MESSAGES in folder.files for folder in folders)
    for folder in folders:
        if _MESSAGES in folder.files or (sure and folder.holds(_SCREENSHOT, "agent.log")):
            yield Result(folder.path, partial(_read, folder.files.get(_MESSAGES), folder.take(_SCREENSHOT)))
            yield LeftOut("images that are no step", len(folder.take_images()))


def _read(file: Path | None, screenshots: list[Path]) -> Iterator[Event]:
    try:
        if file is None:
            raise OSError("it is not there, as when the agent crashed")
        messages = [(message["role"], message["content"]) for message in read_json(file)]
    except DAMAGE as error:
        yield damage(_MESSAGES, error)
        yield from map(screen_of, screenshots)
        return
    turns, passwords = _turns(messages)
    first = next((text_of(content) for role, content in messages if role == "user"), "")
    if task := _TASK.search(first):
        yield Task(passwords.hidden_in(task[1]))
    left = list(screenshots)
    # A turn that only reports a failed action has no screenshot, and forks add others. Where the messages do
    # not tell which, screenshot N belongs to turn N.
    by_sight = sum(seen for seen, _ in turns) == len(screenshots)
    for number, (seen, move) in enumerate(turns, 1):
        if left and (seen if by_sight else number_of(left[0]) <= number):
            yield screen_of(left.pop(0))
        elif seen:
            yield Damage(f"The screenshot of turn {number} is missing")
        else:
            yield LeftOut("turns without a screenshot")
        if move:
            yield move._replace(arguments=passwords.hidden_in(move.arguments))
    yield from map(screen_of, left)
    if turns and (last := turns[-1][1]) and last.name == "answer":
        yield Outcome(passwords.hidden_in(last.arguments.get("text")))


def _turns(messages: list[tuple[str, Any]]) -> tuple[list[tuple[bool, Move | None]], Passwords]:
    """For each reply, whether a screenshot came before it, and its action."""
    turns, passwords, observation, seen = [], Passwords(), "", False
    for role, content in messages:
        if role == "user":
            observation = text_of(content)
            pictured = isinstance(content, list) and any("image_url" in part for part in content)
            seen |= pictured or "Observation: A screenshot" in observation
        elif role == "assistant":
            move = _move(text_of(content))
            if move and move.name == "type" and _is_password(move.arguments.get("element"), observation):
                passwords.add(move.arguments.get("text", ""))
                move = move._replace(arguments={**move.arguments, "text": HIDDEN})
            turns.append((seen, move))
            seen = False
    return turns, passwords


def _move(reply: str) -> Move | None:
    action = _ACTION.search(reply)
    if not action or not (parts := _PARTS.search(action[1])):
        return None
    if answer := _ANSWER.search(action[1].partition("\n")[0]) and _ANSWER.search(action[1]):
        return Move("answer", {"text": _unbracketed(answer[1])})
    name, rest = parts["name"].lower(), _unbracketed(parts["rest"].partition("\n")[0])
    arguments = {"element": parts["element"], "direction" if name == "scroll" else "text": rest}
    return Move(name, {key: value for key, value in arguments.items() if value})


def _unbracketed(text: str) -> str:
    return re.sub(r"\A\[([^\]]*)\]\Z", r"\1", text.strip())


def _is_password(element: object, observation: str) -> bool:
    """The observation lists each numbered element, until it is dropped from the history."""
    return bool(re.search(rf"\[{element}\]: *<input[^\t\n\[]*password", observation, re.IGNORECASE))
