"""The commands. Each makes one call to the library and prints what comes back."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

import msgspec
import typer
from typer import Argument, Option

import pipeline
from pipeline import api
from pipeline.adhoc.results import ScreenshotDiff, TraceDiff
from pipeline.adhoc.text import screenshot_lines, trace_lines
from pipeline.cli.rows import Format, show_rows
from pipeline.cli.summary import show_summary
from pipeline.cli.terminal import progress_bar, show, show_json, tell
from pipeline.settings import PAIR_BY, Align, ExecutorName, FailOn
from pipeline.settings_file import load_settings

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

Out = Annotated[str, Option(metavar="DIR", help="The output folder, or an s3:// URL.")]
Blobs = Annotated[
    list[str] | None,
    Option(
        metavar="DIR",
        help="A blob store. Repeatable. Default: .shadow/blobs or blobs, in or beside each archive "
        "(for diff, the nearest above each file).",
    ),
]
ConfigFile = Annotated[str | None, Option(metavar="FILE", help="A TOML settings file. Flags override it.")]
Alignment = Annotated[Align | None, Option(help="How steps are paired. Default: best.")]
Failing = Annotated[FailOn | None, Option(help="Exit with 4 if drift reaches this level.")]


def _show_version(asked: bool) -> None:
    if asked:
        show(f"pipeline {pipeline.__version__}")
        raise typer.Exit


def _check_pair_by(value: str | None) -> str | None:
    if value is not None and not PAIR_BY.fullmatch(value):
        raise typer.BadParameter(f"{value!r} is not path, session_tag or tag:NAME.")
    return value


@app.callback()
def root(
    version: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Finds visual drift in AI-agent traces."""


@app.command()
def run(
    baseline: Annotated[str, Option(metavar="DIR", help="The archive to compare against, or an s3:// URL.")],
    candidate: Annotated[str, Option(metavar="DIR", help="The archive to check, or an s3:// URL.")],
    out: Out = api.DEFAULT_OUT,
    blobs: Blobs = None,
    cache: Annotated[
        str | None,
        Option(metavar="DIR", help="A local folder. Default: OUT/cache, or ~/.cache/pipeline for a bucket."),
    ] = None,
    config: ConfigFile = None,
    align: Alignment = None,
    no_elements: Annotated[
        bool, Option("--no-elements", help="Hashes and embeddings only. Opens no image.")
    ] = False,
    pair_by: Annotated[
        str | None,
        Option(metavar="KEY", callback=_check_pair_by, help="path, session_tag or tag:NAME. Default: path."),
    ] = None,
    fail_on: Failing = None,
    workers: Annotated[
        int | None, Option(metavar="N", min=1, help="Worker processes. Default: one a core.")
    ] = None,
    executor: Annotated[ExecutorName | None, Option(help="Where shards run. Default: local.")] = None,
    run_id: Annotated[
        str | None, Option(metavar="ID", help="A new name for the run. Default: the time.")
    ] = None,
) -> None:
    """Compare two archives and publish one run."""
    try:
        # Ray prints its warnings to stdout, which is for results.
        with redirect_stdout(sys.stderr), progress_bar() as progress:
            result = api.run(
                baseline,
                candidate,
                out=out,
                blobs=blobs or (),
                cache=cache,
                config=config,
                align=align,
                elements=False if no_elements else None,
                pair_by=pair_by,
                fail_on=fail_on,
                workers=workers,
                executor=executor,
                run_id=run_id,
                progress=progress,
            )
    except (KeyboardInterrupt, SystemExit):
        tell("Stopped. The same command resumes from the finished shards.")
        raise
    show_summary(result.summary, result.folder)
    raise typer.Exit(result.exit_code)


@app.command()
def diff(
    before: Annotated[str, Argument(metavar="BEFORE", help="The earlier screenshot or .agentlog file.")],
    after: Annotated[str, Argument(metavar="AFTER", help="The later one.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    verbose: Annotated[
        bool, Option("-v", "--verbose", help="List unchanged and moved elements, with boxes.")
    ] = False,
    debug: Annotated[bool, Option("--debug", help="Add scores, offsets and timings.")] = False,
    blobs: Blobs = None,
    config: ConfigFile = None,
    align: Alignment = None,
    fail_on: Failing = None,
) -> None:
    """Compare two screenshots, or two .agentlog files."""
    result = api.diff(before, after, blobs=blobs or (), config=config, align=align)
    if as_json:
        show_json({k: v for k, v in msgspec.structs.asdict(result).items() if debug or k != "debug"})
    else:
        if isinstance(result, ScreenshotDiff):
            show(*screenshot_lines(result, verbose=verbose))
            show("", f"Token savings: ~{result.tokens_saved} tokens saved vs re-sending both images")
        else:
            show(*trace_lines(result, verbose=verbose, debug=debug))
        if debug:
            show("", "debug:", *(f"  {name}: {value}" for name, value in result.debug.items()))
    incomplete = isinstance(result, TraceDiff) and result.incomplete
    raise typer.Exit(api.exit_code(result.drift, incomplete, fail_on or load_settings(config).fail_on))


@app.command()
def query(
    sql: Annotated[str, Argument(metavar="SQL", help="The query, or - to read it from standard input.")],
    out: Out = api.DEFAULT_OUT,
    form: Annotated[Format, Option("--format", help="How to print the rows.")] = "table",
) -> None:
    """Run SQL over the views of every run."""
    text = typer.get_text_stream("stdin", encoding="utf-8-sig").read() if sql == "-" else sql
    show_rows(api.query(text, out=out), form)


@app.command()
def report(out: Out = api.DEFAULT_OUT) -> None:
    """Rebuild the dashboard, the summaries and drift.duckdb."""
    show_summary(api.report(out=out))


@app.command()
def accept(
    fingerprints: Annotated[list[str], Argument(metavar="FINGERPRINT", help="From the dashboard or a view.")],
    out: Out = api.DEFAULT_OUT,
    config: ConfigFile = None,
    note: Annotated[str | None, Option(metavar="TEXT", help="Why, for whoever reads the file.")] = None,
) -> None:
    """Mark changes as intended, so that later runs do not count them."""
    added = api.accept(*fingerprints, out=out, config=config, note=note)
    show(*(f"Accepted {fingerprint}: {change}" for fingerprint, change in added.items()))
    if not added:
        show("Already accepted.")


@app.command()
def pack(
    src: Annotated[str, Argument(metavar="SRC", help="A folder of screenshots, or of such folders.")],
    out: Annotated[str, Option(metavar="DIR", help="The archive to write.")],
) -> None:
    """Turn each folder of screenshots into a trace."""
    show(*(f"{trace}: {count} screenshots" for trace, count in api.pack(src, out=out).items()))


@app.command()
def prune(
    keep: Annotated[int, Option(metavar="N", min=1, help="How many of the newest runs to keep.")],
    out: Out = api.DEFAULT_OUT,
    dry_run: Annotated[bool, Option("--dry-run", help="List what would go, and remove nothing.")] = False,
) -> None:
    """Remove old runs, their dashboard files and abandoned work."""
    pruned = api.prune(keep=keep, out=out, dry_run=dry_run)
    verb = "Would remove" if dry_run else "Removed"
    lines = [f"{verb} run {run_id}" for run_id in pruned.runs]
    lines += [f"{verb} abandoned work {name}" for name in pruned.abandoned]
    show(*(lines or ["Nothing to remove."]))
