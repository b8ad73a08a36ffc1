"""OSWorld: `traj.jsonl`, a screenshot from after each action, and the score in `result.txt`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from pipeline.importers.model import Damage, Event, Folder, LeftOut, Move, Outcome, Result, Task
from pipeline.importers.reading import DAMAGE, damage, number_of, parse_json, read_file, screen_of

TITLE = "OSWorld"

_LOG, _SCORE = "traj.jsonl", "result.txt"
_SCREENSHOT = r"step_\d+_\d{8}@\d{6,}\.png"
_CALL = re.compile(r"pyautogui\.(\w+)\(")

Row = dict[str, Any]


def find(folders: list[Folder], forced: bool) -> Iterator[Result]:
    sure = forced or any(_LOG in folder.files for folder in folders)
    for folder in folders:
        if _LOG in folder.files or folder.named(_SCREENSHOT) or (sure and folder.holds(_SCREENSHOT, _SCORE)):
            images = {file.name: file for file in folder.take_images()}
            rows, faults = _rows(folder.files.get(_LOG), images)
            unlisted = len(images.keys() - {str(row.get("screenshot_file")) for row in rows})
            *earlier, last = _episodes(rows)
            for episode in earlier:
                yield Result(folder.path, partial(_steps, episode, images, faults))
            yield Result(
                folder.path, partial(_scored, last, images, faults, folder.files.get(_SCORE), unlisted)
            )


def _rows(log: Path | None, images: dict[str, Path]) -> tuple[list[Row], list[Damage]]:
    """Without a log, the screenshots' names give their order."""
    rows: list[Row] = []
    try:
        if log is None:
            raise OSError("it is not there")
        for line in filter(bytes.strip, read_file(log).splitlines()):
            rows.append({**parse_json(line)})
    except DAMAGE as error:
        listed = {str(row.get("screenshot_file")) for row in rows}
        rest = [name for name in images if name not in listed and re.fullmatch(_SCREENSHOT, name)]
        for name in sorted(rest, key=lambda name: name.rpartition("_")[2]):
            rows.append({"step_num": number_of(images[name]), "screenshot_file": name})
        return rows, [damage(_LOG, error)]
    return rows, []


def _episodes(rows: list[Row]) -> list[list[Row]]:
    """The log is appended to, so it holds every run into this folder. Each counts its steps afresh."""
    episodes: list[list[Row]] = [[]]
    last, done = 0, False
    for row in rows:
        if isinstance(number := row.get("step_num"), int):
            if number < last or (done and number == last == 1):
                episodes.append([])
            last, done = number, row.get("done") is True
        episodes[-1].append(row)
    return episodes


def _steps(rows: list[Row], images: dict[str, Path], faults: list[Damage]) -> Iterator[Event]:
    if task := next(filter(None, (row.get("instruction") for row in rows)), None):
        yield Task(task)
    yield from faults
    for row in rows:
        at = None
        with suppress(ValueError):  # It is the machine's local time, whose zone is not recorded.
            at = datetime.strptime(str(row.get("action_timestamp"))[:15], "%Y%m%d@%H%M%S").replace(tzinfo=UTC)
        if row.get("action"):
            yield _move(row["action"])._replace(at=at)
        if name := row.get("screenshot_file"):
            file = images.get(Path(name).name)
            yield screen_of(file, at=at) if file else Damage(f"The screenshot {name} is missing")


def _scored(
    rows: list[Row], images: dict[str, Path], faults: list[Damage], score: Path | None, unlisted: int
) -> Iterator[Event]:
    yield from _steps(rows, images, faults)
    yield LeftOut(f"images that {_LOG} does not name", unlisted)
    if score:
        text = read_file(score).decode("utf-8-sig").strip()
        yield Outcome(success=text == "True" or (text != "False" and float(text) >= 1))
    elif any("Error" in row for row in rows):
        yield Outcome(success=False)
    else:
        yield Damage(f"There is no {_SCORE}: the task was not finished, or not scored")


def _move(action: Any) -> Move:
    """An action is Python for pyautogui, a word such as `DONE`, or the model's own call."""
    match action:
        case {"input": {"action": str(name), **arguments}} | {"action_type": str(name), **arguments}:
            return Move(name.lower(), {str(key): value for key, value in arguments.items()})
        case str() if action.isidentifier():
            return Move(action.lower(), {})
        case str():
            return Move(next(iter(_CALL.findall(action)), "execute"), {"code": action})
    return Move("execute", {"action": action})
