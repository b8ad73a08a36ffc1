"""Two screenshots, through the same comparison as a run."""

from msgspec.structs import asdict, replace

from pipeline.adhoc.results import ElementChange, ScreenshotDiff
from pipeline.adhoc.text import screenshot_lines
from pipeline.agentlog.store import MAX_IMAGE_BYTES
from pipeline.compare.decided import decided_diff
from pipeline.decisions.model import Decisions
from pipeline.errors import InputError
from pipeline.media import ImageError, Shot
from pipeline.screens.engine import Engine
from pipeline.screens.model import Change
from pipeline.settings import Settings
from pipeline.storage import Location

# What vision models charge for an image, and the usual rule of thumb for text.
PIXELS_PER_TOKEN = 750
BYTES_PER_TOKEN = 4


def diff_screenshots(
    before: Location, after: Location, settings: Settings, decisions: Decisions
) -> ScreenshotDiff:
    shots = _shot(before), _shot(after)
    try:
        seen = Engine(settings.screens).inspect(*shots, settings.rules_for(""))
    except ImageError as error:
        raise InputError(f"{after if error.digest == shots[1].digest else before}: {error}") from error
    screens = decided_diff(seen.diff, decisions)
    diff = ScreenshotDiff(
        state_id=f"phash:{seen.after_phash}",
        delta_from=f"phash:{seen.before_phash}",
        context_similarity=screens.context_similarity,
        context_changed=screens.context_changed,
        drift=screens.drift,
        reason=screens.reason,
        scroll_dy=screens.scroll_dy,
        fingerprint=screens.fingerprint,
        changes=tuple(map(_row, screens.changes)),
        elements=seen.elements if screens.context_changed else (),
        unchanged=seen.unchanged,
        tokens_saved=0,
        debug=seen.debug,
    )
    images = sum(width * height for width, height in (screens.before_size, screens.after_size))
    text = len("\n".join(screenshot_lines(diff)).encode())
    return replace(diff, tokens_saved=max(0, images // PIXELS_PER_TOKEN - text // BYTES_PER_TOKEN))


def _shot(file: Location) -> Shot:
    if file.fs.size(file.url) > MAX_IMAGE_BYTES:
        raise InputError(f"{file} is past the limit of {MAX_IMAGE_BYTES >> 20} MiB an image.")
    return Shot.of(file.read())


def _row(change: Change) -> ElementChange:
    fields = asdict(change)
    del fields["box"], fields["before_box"]
    if change.before_box:
        fields |= {f"before_{edge}": value for edge, value in change.before_box._asdict().items()}
    return ElementChange(**fields, **change.box._asdict(), drift=change.drift)
