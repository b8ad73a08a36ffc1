"""A reviewer's decisions."""

from typing import TYPE_CHECKING

from pipeline.settings_file import Config, load_settings
from pipeline.storage import Location, Where, storage_errors

if TYPE_CHECKING:
    pass

from pipeline.api.places import DEFAULT_OUT


def accept(
    *fingerprints: str, out: Where = DEFAULT_OUT, config: Config = None, note: str | None = None
) -> dict[str, str]:
    """Marks changes as intended. Returns those that were not yet accepted, each with its description."""
    from pipeline.decisions import file as accepted
    from pipeline.decisions.file import accepted_file
    from pipeline.runner.work import output_lock
    from pipeline.warehouse.connection import describe

    folder = Location.of(out)
    file = accepted_file(load_settings(config), folder)
    with storage_errors(f"Cannot write {file}", "Nothing was accepted."):
        changes = describe(folder, [fingerprint.strip().lower() for fingerprint in fingerprints])
        with output_lock(folder):
            return {fingerprint: changes[fingerprint] for fingerprint in accepted.add(file, changes, note)}
