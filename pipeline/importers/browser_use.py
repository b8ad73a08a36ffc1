"""browser-use: a saved history, whose steps each hold the state from before their actions."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

from pipeline.agentlog.files import open_file
from pipeline.importers.model import Damage, Event, Folder, LeftOut, Move, Outcome, Result, Screen, Task
from pipeline.importers.passwords import HIDDEN, Passwords
from pipeline.importers.reading import read_json, screen_of

TITLE = "browser-use"

_USUAL_NAME = "AgentHistory.json"
_HEAD = re.compile(rb'"history"\s*:\s*\[\s*\{\s*"(model_output|result|state|metadata)"')
_TASK = re.compile(r"<user_request>(.*?)</user_request>", re.DOTALL)
# Where the tool itself keeps screenshots. No other path in a history is followed out of its folder.
_OWN_FOLDER = re.compile(r"(?:^|.*/)browser_use_agent_[^/]*/screenshots")
_TYPED = ("text", "keys")


def find(folders: list[Folder], forced: bool) -> Iterator[Result]:
    homes = set()
    for folder in folders:
        for name in sorted(folder.named(r".*\.json")):
            if name == _USUAL_NAME or _is_history(file := folder.files[name]):
                file = folder.files.pop(name)
                homes |= {folder.path, f"{folder.path}/screenshots".lstrip("/")}
                yield Result(folder.path_of(file, _USUAL_NAME), partial(_read, file))
    for folder in folders:
        if folder.path in homes or (homes and _OWN_FOLDER.fullmatch(folder.path)):
            folder.take(r"step_\d+\.png|agent_history\.gif")


def _is_history(file: Path) -> bool:
    with suppress(OSError), open_file(str(file)) as opened:
        return bool(_HEAD.search(opened.peek()))
    return False


def _read(file: Path) -> Iterator[Event]:
    steps = read_json(file)["history"]
    moves, passwords = _moves(steps)
    if task := next(filter(None, (_TASK.search(step.get("state_message") or "") for step in steps)), None):
        yield Task(passwords.hidden_in(task[1].strip()))
    for step, made in zip(steps, moves, strict=True):
        state, start = step["state"], (step.get("metadata") or {}).get("step_start_time")
        at = datetime.fromtimestamp(start, UTC) if start else None
        about = passwords.hidden_in({"url": state.get("url"), "title": state.get("title"), "at": at})
        if state.get("screenshot"):
            yield Screen(base64.b64decode(state["screenshot"].rpartition(",")[2]), "screenshot.png", **about)
        elif not (path := state.get("screenshot_path")):
            yield LeftOut("steps without a screenshot")
        elif found := _screenshot(path, file.parent):
            yield screen_of(found, **about)
        else:
            yield Damage(f"The screenshot {path} is not there. Copy its folder to beside {file.name}")
        yield from (Move(move.name, passwords.hidden_in(move.arguments), at) for move in made)
    last = (steps[-1].get("result") or [{}])[-1] if steps else {}
    if last.get("is_done"):
        yield Outcome(passwords.hidden_in(last.get("extracted_content")), last.get("success"))


def _screenshot(recorded: str, home: Path) -> Path | None:
    """The recorded path is in a temporary folder, often of another machine."""
    parts = [part for part in PureWindowsPath(recorded).parts[-3:] if not re.search(r"\A\.\.\Z|[\\:]", part)]
    own = [Path(recorded)] if _OWN_FOLDER.fullmatch(recorded.rpartition("/")[0]) else []
    places = [
        home.joinpath(*parts),
        *own,
        home.joinpath("screenshots", *parts[-1:]),
        home.joinpath(*parts[-1:]),
    ]
    return next((place for place in places if place.is_file()), None)


def _moves(steps: list[Any]) -> tuple[list[list[Move]], Passwords]:
    """The actions of each step."""
    moves: list[list[Move]] = []
    passwords, in_password = Passwords(), False
    for step in steps:
        moves.append([])
        actions = (step.get("model_output") or {}).get("action") or []
        targets = step["state"].get("interacted_element") or []
        for at, action in enumerate(actions):
            target = (targets[at] if at < len(targets) else None) or {}
            attributes = target.get("attributes") or {}
            if target:  # Keys that are sent with no target go to the last one.
                in_password = str(attributes.get("type")).lower() == "password"
            for name, given in action.items():
                if given is None:
                    continue
                arguments = dict(given) if isinstance(given, dict) else {"value": given}
                types = name in ("input", "input_text", "send_keys") and given.get("keys") not in (
                    "Enter",
                    "Tab",
                )
                for key in arguments.keys() & _TYPED if in_password and types else ():
                    passwords.add(str(arguments[key]))
                    arguments[key] = HIDDEN
                # An element's index changes with the page, and its label does not.
                labels = (target.get("ax_name"), *map(attributes.get, ("aria-label", "placeholder", "name")))
                if label := next(filter(None, labels), None):
                    arguments.setdefault("target", label)
                moves[-1].append(Move(name, arguments))
    return moves, passwords
