"""Making traces."""

from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.errors import InputError
from pipeline.storage import Location, Where, storage_errors

if TYPE_CHECKING:
    pass


def pack(src: Where, *, out: Where) -> dict[str, int]:
    """Makes a trace of each folder of screenshots. Returns how many screenshots each trace holds."""
    from pipeline.agentlog import pack

    folders = Location.of(src), Location.of(out)
    if not all(folder.is_local for folder in folders):
        raise InputError("`pack` reads and writes local folders. Copy the result to the bucket afterwards.")
    with storage_errors(f"Cannot pack {src}", "Mend that and pack again."):
        return pack.pack(*(Path(folder.url) for folder in folders))
