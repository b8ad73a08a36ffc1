"""One comparison on its own."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from pipeline.errors import InputError
from pipeline.settings import Align, Mode
from pipeline.settings_file import Config, load_settings
from pipeline.storage import Location, Where, storage_errors

if TYPE_CHECKING:
    from pipeline.adhoc.results import ScreenshotDiff, TraceDiff

from pipeline.api.places import locations


def diff(
    before: Where,
    after: Where,
    *,
    blobs: Where | Iterable[Where] = (),
    config: Config = None,
    mode: Mode | None = None,
    align: Align | None = None,
) -> "ScreenshotDiff | TraceDiff":
    """Compares two screenshots, or two `.agentlog` files."""
    from pipeline.agentlog.files import is_trace_name
    from pipeline.decisions import file as accepted
    from pipeline.decisions.model import NO_DECISIONS

    settings = load_settings(config, mode=mode, align=align)
    files = Location.of(before), Location.of(after)
    with storage_errors("Cannot read the input", "Nothing was compared."):
        for file in files:
            if not file.fs.isfile(file.url):
                raise InputError(f"{file} is not a file. For two folders, use `pipeline run`.")
        known = accepted.read(Location(settings.accepted)) if settings.accepted else NO_DECISIONS
        if is_trace_name(files[0].name) != is_trace_name(files[1].name):
            raise InputError("Give two screenshots or two .agentlog files, not one of each.")
        if is_trace_name(files[0].name):
            from pipeline.adhoc.traces import diff_traces

            return diff_traces(*files, locations(blobs), settings, known)
        from pipeline.adhoc.screenshots import diff_screenshots

        return diff_screenshots(*files, settings, known)
