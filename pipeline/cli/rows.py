"""Prints a query's result as a table, CSV or JSON."""

import re
import sys
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Literal

import typer

from pipeline.cli.terminal import inert, show, show_json

if TYPE_CHECKING:
    import pyarrow as pa

Format = Literal["table", "csv", "json"]

# A spreadsheet runs a cell that starts like this as a formula.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
# Rows become Python objects this many at a time, which keeps a large CSV's memory flat.
BATCH_ROWS = 10_000


def show_rows(table: "pa.Table", form: Format) -> None:
    if form == "csv":
        _show_csv(table)
    elif form == "json":
        names = _distinct(table.column_names)
        show_json([dict(zip(names, row, strict=True)) for rows in _batches(table) for row in rows])
    else:
        _show_table(table)


def _batches(table: "pa.Table") -> Iterator[list[tuple[object, ...]]]:
    for batch in filter(len, table.to_batches(BATCH_ROWS)):
        yield list(zip(*(column.to_pylist() for column in batch.columns), strict=True))


def _distinct(names: list[str]) -> list[str]:
    """A join can repeat a column's name, and an object would keep only one of them."""
    return [f"{name}:{n}" if (n := names[:place].count(name)) else name for place, name in enumerate(names)]


def _show_csv(table: "pa.Table") -> None:
    on_screen = sys.stdout.isatty()
    for rows in chain([[tuple(table.column_names)]], _batches(table)):
        lines = (",".join(map(_cell, row)) for row in rows)
        typer.echo("\n".join(map(inert, lines) if on_screen else lines).encode())


def _cell(value: object) -> str:
    """Not the csv module's: with Unix line ends it leaves a CR unquoted, and so lets text start a row."""
    text = "" if value is None else str(value)
    if isinstance(value, str) and _FORMULA.match(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _show_table(table: "pa.Table") -> None:
    """Columns are as wide as they need to be: a cut fingerprint or path would be of no use."""
    from rich.cells import cell_len

    header = [inert(name) for name in table.column_names]
    rows = [
        ["NULL" if v is None else inert(str(v)) for v in row] for batch in _batches(table) for row in batch
    ]
    widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, ["-" * width for width in widths], *rows):
        show(
            "  ".join(
                text + " " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)
            ).rstrip()
        )
