"""`pipeline` and its commands."""

from typing import Annotated

import typer
from typer import Option

import pipeline
from pipeline.cli.commands import deciding, diffing, history, packing, reviewing, running
from pipeline.cli.terminal import show

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

for module in (running, diffing, reviewing, deciding, history, packing):
    for command in module.COMMANDS:
        app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        show(f"pipeline {pipeline.__version__}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Finds visual drift in AI-agent traces."""
