"""One step for each action of a Playwright trace, showing the page once it had settled."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Any

from pipeline.importers.model import Damage, Event, LeftOut, Move, Outcome, Screen, Task
from pipeline.importers.passwords import HIDDEN, Passwords
from pipeline.importers.playwright.archive import Archive, opened_zip
from pipeline.importers.playwright.aria import elements_of
from pipeline.importers.playwright.log import Call, Log
from pipeline.importers.reading import DAMAGE, damage, parse_json
from pipeline.media import ImageError, Shot, opened

# The calls that do something to a page. The rest wait, assert, read or set up.
_ACTIONS = frozenset(
    (
        *("goto", "goBack", "goForward", "reload", "setContent", "setViewportSize", "bringToFront"),
        *("click", "dblclick", "tap", "hover", "focus", "blur", "dragAndDrop", "drop", "dispatchEvent"),
        *("fill", "type", "press", "check", "uncheck", "selectOption", "selectText", "setInputFiles"),
        *("keyboardType", "keyboardInsertText", "keyboardPress", "keyboardDown", "keyboardUp"),
        *("mouseClick", "mouseMove", "mouseDown", "mouseUp", "mouseWheel", "touchscreenTap"),
        "scrollIntoViewIfNeeded",
    )
)
# Only these are kept: others are settings, or may hold a page's source, a file or a token.
_ARGUMENTS = (
    *("url", "selector", "source", "target", "value", "text", "key", "options", "type"),
    *("x", "y", "deltaX", "deltaY", "button", "modifiers", "viewportSize"),
)


def read(file: Path) -> Iterator[Event]:
    with opened_zip(file) as archive:
        log = Log(archive)
        spans = _spans(log.calls)
        passwords = Passwords(log.passwords)
        # Found before anything is written, since a password may show earlier than it is typed.
        arguments = [_arguments(span[0], passwords) for span in spans]
        if log.title:
            yield Task(passwords.hidden_in(log.title))
        yield from log.faults
        for at, span in enumerate(spans):
            action, following = span[0], spans[at + 1][0] if at + 1 < len(spans) else None
            if action.method in _ACTIONS:
                yield Move(action.method, passwords.hidden_in(arguments[at]), log.clock(action.start))
            until = (following.input_time or following.start) if following else inf
            yield from _screen(span, until, log, archive, passwords)
        yield LeftOut("calls that only wait, assert, read or set up", sum(len(span) - 1 for span in spans))
        if not log.faults and not log.frames and not any(call.screenshot for call in log.calls):
            yield Damage("The trace holds no screenshot. Start tracing with `screenshots=True`")
        yield Outcome(success=log.success)


def _spans(calls: list[Call]) -> list[list[Call]]:
    """Each action with the other calls that follow it. A trace without any action is one step."""
    spans: list[list[Call]] = []
    for call in calls:
        if call.method in _ACTIONS:
            spans.append([call])
        elif spans:
            spans[-1].append(call)
    return spans or ([calls] if calls else [])


def _arguments(call: Call, passwords: Passwords) -> dict[str, Any]:
    arguments = {name: call.params[name] for name in _ARGUMENTS if name in call.params}
    for name in ("value", "text", "key"):
        typed = arguments.get(name)
        if not isinstance(typed, str) or not typed or (name == "key" and _is_command(typed)):
            continue
        # The keyboard has no target, so only a snapshot can show that its text went into no password field.
        unseen = call.method.startswith("keyboard") and call.url is None
        if call.on_password or any(
            typed in held for held in call.passwords if unseen or "selector" not in arguments
        ):
            arguments[name] = HIDDEN
            if name != "key":
                passwords.add(typed)
        elif unseen:
            arguments[name] = HIDDEN
    return arguments


def _is_command(key: str) -> bool:
    """As `Enter` or `Control+a` is, and `a`, `Shift+a` or `KeyA` is not."""
    last = key.removeprefix("Shift+")
    return len(last) > 1 and not last.startswith(("Key", "Digit"))


def _screen(
    span: list[Call], until: float, log: Log, archive: Archive, passwords: Passwords
) -> Iterator[Event]:
    """The PNG from after the span's last call, or else the screencast's last frame by `until`."""
    page = span[0].page
    own = [call for call in reversed(span) if page is None or call.page == page]
    shown = next((call for call in own if call.screenshot), None)
    member = shown.screenshot if shown else None
    if member is None:
        earlier = log.frames[: bisect_right(log.frames, until, key=lambda frame: frame.time)]
        member = next((frame.member for frame in reversed(earlier) if page in (None, frame.page)), None)
    if member is None:
        yield LeftOut("actions without a screenshot")
        return
    try:
        data = archive.read(member)
    except ValueError as error:
        yield damage(member, error)
        return
    went_to = span[0].params.get("url") if span[0].method == "goto" else None
    url = next((call.url for call in own if call.url), went_to)
    elements = None
    if shown and shown.aria:
        with suppress(ImageError, *DAMAGE), opened(Shot("", data)) as image:
            zoom = image.width / (shown.width or log.width or image.width)
            elements = elements_of(parse_json(archive.read(shown.aria)), zoom, image.size, passwords)
        if elements is None:
            yield LeftOut("aria snapshots that cannot be read")
    yield Screen(data, member, passwords.hidden_in(url), elements=elements, at=log.clock(own[0].start))
