"""The commands over stored runs."""

from typing import Annotated

import typer
from typer import Argument, Option

from pipeline.api import history
from pipeline.api.places import DEFAULT_OUT
from pipeline.cli.options import Out
from pipeline.cli.rows import Format, show_rows
from pipeline.cli.terminal import show


def query(
    sql: Annotated[str, Argument(metavar="SQL", help="The query, or - to read it from standard input.")],
    out: Out = DEFAULT_OUT,
    form: Annotated[Format, Option("--format", help="How to print the rows.")] = "table",
) -> None:
    """Run SQL over the views of every run."""
    text = typer.get_text_stream("stdin", encoding="utf-8-sig").read() if sql == "-" else sql
    show_rows(history.query(text, out=out), form)


def prune(
    keep: Annotated[int, Option(metavar="N", min=1, help="How many of the newest runs to keep.")],
    out: Out = DEFAULT_OUT,
    dry_run: Annotated[bool, Option("--dry-run", help="List what would go, and remove nothing.")] = False,
) -> None:
    """Remove old runs, their dashboard files and abandoned work."""
    pruned = history.prune(keep=keep, out=out, dry_run=dry_run)
    verb = "Would remove" if dry_run else "Removed"
    lines = [f"{verb} run {run_id}" for run_id in pruned.runs]
    lines += [f"{verb} abandoned work {name}" for name in pruned.abandoned]
    show(*(lines or ["Nothing to remove."]))


COMMANDS = (
    query,
    prune,
)
