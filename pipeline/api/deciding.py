"""A reviewer's decisions."""

from pipeline.api.places import DEFAULT_OUT
from pipeline.settings_file import Config, load_settings
from pipeline.storage import Location, Where, storage_errors


def accept(
    *fingerprints: str, out: Where = DEFAULT_OUT, config: Config = None, note: str | None = None
) -> dict[str, str]:
    """Marks changes as intended. Returns those that were not yet accepted, each with its description."""
    from pipeline.decisions import file as accepted
    from pipeline.decisions.entries import Entry
    from pipeline.decisions.making import signature
    from pipeline.warehouse.connection import describe

    folder = Location.of(out)
    file = accepted.accepted_file(load_settings(config), folder)
    with storage_errors(f"Cannot write {file}", "Nothing was accepted."):
        changes = describe(folder, [fingerprint.strip().lower() for fingerprint in fingerprints])
        with accepted.locked(file):
            held = {entry.fingerprint for entry in accepted.entries(file).standing()}
            new = {name: change for name, change in changes.items() if name not in held}
            signed = signature(None, note)
            accepted.add(file, [Entry(fingerprint=name, change=new[name], **signed) for name in new])
    return new
