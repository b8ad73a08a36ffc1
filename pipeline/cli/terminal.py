"""Writes to the terminal. Results go to stdout; progress and messages go to stderr."""

import logging
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec
import typer

# Where stderr is a log file there is no bar, only a line this often.
PROGRESS_LINE_SECONDS = 30

# Characters that a terminal obeys rather than shows: controls, line breaks and direction overrides.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """Text from a trace or a screen, made harmless. The escapes are JSON's, so JSON stays valid."""
    return _ACTIVE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def show(*lines: str, colour: str | None = None) -> None:
    for line in lines:
        typer.secho(inert(line), fg=colour)


def show_json(value: object) -> None:
    data = msgspec.json.Encoder(decimal_format="number", enc_hook=str).encode(value)
    typer.echo("\n".join(map(inert, msgspec.json.format(data).decode().split("\n"))).encode())


def tell(*lines: str) -> None:
    for line in lines:
        print(inert(line), file=sys.stderr)


def show_log() -> None:
    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            tell(record.getMessage())

    logger = logging.getLogger("pipeline")
    logger.handlers, logger.propagate = [Handler()], False
    logger.setLevel(logging.INFO)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    if not sys.stderr.isatty():
        yield _progress_lines()
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

    columns = (BarColumn(), MofNCompleteColumn(), "traces", TimeElapsedColumn(), TimeRemainingColumn())
    with Progress("{task.description}", *columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Pairing", total=None)
        yield lambda done, total: bar.update(
            task, completed=done, total=total, description="Comparing" if done < total else "Publishing"
        )


def _progress_lines() -> Callable[[int, int], None]:
    due = 0.0

    def update(done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due or done == total:
            tell(f"Compared {done:,} of {total:,} traces")
            due = time.monotonic() + PROGRESS_LINE_SECONDS

    return update
