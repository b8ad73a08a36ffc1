"""One comparison on its own."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias, get_args

from pipeline.adhoc.results import ScreenshotDiff, TraceDiff
from pipeline.api.places import locations
from pipeline.errors import InputError, SettingsError
from pipeline.levels import exit_code
from pipeline.settings import Align, FailOn, Mode
from pipeline.settings_file import Config, load_settings
from pipeline.storage import Location, Where, storage_errors

if TYPE_CHECKING:
    from PIL import Image

Side: TypeAlias = "Where | bytes | Image.Image"


def diff(
    before: Side,
    after: Side,
    *,
    blobs: Where | Iterable[Where] = (),
    config: Config = None,
    mode: Mode | None = None,
    align: Align | None = None,
    trace: str | None = None,
) -> ScreenshotDiff | TraceDiff:
    """Compares two `.agentlog` files, or two screenshots, each a file, its bytes or a PIL image.

    `trace` is the name that ignore rules know the trace by. By default it is taken from the paths.
    """
    from pipeline.agentlog.files import is_trace_name
    from pipeline.decisions import file as accepted
    from pipeline.decisions.model import NO_DECISIONS

    settings = load_settings(config, mode=mode, align=align)
    sides = [Location.of(side) if isinstance(side, str | os.PathLike) else side for side in (before, after)]
    files = [side for side in sides if isinstance(side, Location)]
    with storage_errors("Cannot read the input", "Nothing was compared."):
        for file in files:
            if not file.fs.isfile(file.url):
                raise InputError(f"{file} is not a file. For two folders, use `pipeline run`.")
        known = accepted.read(Location(settings.accepted)) if settings.accepted else NO_DECISIONS
        traces = [file for file in files if is_trace_name(file.name)]
        if len(traces) == 1:
            raise InputError("Give two screenshots or two .agentlog files, not one of each.")
        if traces:
            from pipeline.adhoc.traces import diff_traces

            return diff_traces(traces[0], traces[1], locations(blobs), settings, known, trace)
        from pipeline.adhoc.screenshots import diff_screenshots, given

        shots = given(sides[0], "`before`"), given(sides[1], "`after`")
        return diff_screenshots(*shots, settings, known, trace or "")


def assert_no_drift(
    before: Side,
    after: Side,
    *,
    fail_on: FailOn | None = None,
    blobs: Where | Iterable[Where] = (),
    config: Config = None,
    mode: Mode | None = None,
    align: Align | None = None,
    trace: str | None = None,
) -> ScreenshotDiff | TraceDiff:
    """Raises `AssertionError`, with the text of `pipeline diff`, if the drift reaches `fail_on`.

    That is the setting's, or else `moderate`. Traces that could not be checked whole fail too.
    """
    __tracebackhide__ = True  # pytest then points at the caller's line.
    level = fail_on or load_settings(config).fail_on or "moderate"
    if level not in get_args(FailOn):
        raise SettingsError(f"`fail_on` is one of {', '.join(get_args(FailOn))}, not {level!r}.")
    result = diff(before, after, blobs=blobs, config=config, mode=mode, align=align, trace=trace)
    code = exit_code(result.drift, isinstance(result, TraceDiff) and result.incomplete, level)
    if code:
        what = f"{result.drift} drift" if code == 4 else "the traces could not be checked whole"
        raise AssertionError(f"{what}\n{result}")
    return result
