"""Prints a query's result as a table, CSV or JSON."""

import csv
import io
import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import typer

from pipeline.cli.terminal import inert, show, show_json

if TYPE_CHECKING:
    import pyarrow as pa

Format = Literal["table", "csv", "json"]

# A spreadsheet runs a cell that starts like this as a formula.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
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
    for batch in table.to_batches(BATCH_ROWS):
        yield list(zip(*(column.to_pylist() for column in batch.columns), strict=True))


def _distinct(names: list[str]) -> list[str]:
    """A join can repeat a column's name, and an object would keep only one of them."""
    return [f"{name}:{n}" if (n := names[:place].count(name)) else name for place, name in enumerate(names)]


def _show_csv(table: "pa.Table") -> None:
    on_screen = sys.stdout.isatty()

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        text = "'" + value if _FORMULA.match(value) else value
        return inert(text) if on_screen else text

    def write(rows: list[tuple[object, ...]]) -> None:
        text = io.StringIO()
        # Quoting all text keeps `a;=1` one cell in spreadsheets that split on semicolons too.
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(
            map(cell, r) for r in rows
        )
        typer.echo(text.getvalue().encode(), nl=False)

    write([tuple(table.column_names)])
    for rows in _batches(table):
        write(rows)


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
