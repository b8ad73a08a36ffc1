"""`pack`."""

from typing import Annotated

from typer import Argument, Option

from pipeline.api import packing
from pipeline.cli.terminal import show


def pack(
    src: Annotated[str, Argument(metavar="SRC", help="A folder of screenshots, or of such folders.")],
    out: Annotated[str, Option(metavar="DIR", help="The archive to write.")],
) -> None:
    """Turn each folder of screenshots into a trace."""
    show(*(f"{trace}: {count} screenshots" for trace, count in packing.pack(src, out=out).items()))


COMMANDS = (pack,)
