"""The commands that take a reviewer's decisions."""

from typing import Annotated

from typer import Argument, Option

from pipeline.api import deciding
from pipeline.api.places import DEFAULT_OUT
from pipeline.cli.options import ConfigFile, Out
from pipeline.cli.terminal import show


def accept(
    fingerprints: Annotated[list[str], Argument(metavar="FINGERPRINT", help="From the dashboard or a view.")],
    out: Out = DEFAULT_OUT,
    config: ConfigFile = None,
    note: Annotated[str | None, Option(metavar="TEXT", help="Why, for whoever reads the file.")] = None,
) -> None:
    """Mark changes as intended, so that later runs do not count them."""
    added = deciding.accept(*fingerprints, out=out, config=config, note=note)
    show(*(f"Accepted {fingerprint}: {change}" for fingerprint, change in added.items()))
    if not added:
        show("Already accepted.")


COMMANDS = (accept,)
