"""Arguments that name files and folders."""

from collections.abc import Iterable
from os import PathLike

from pipeline.storage import Location, Where

DEFAULT_OUT = "drift"


def locations(places: Where | Iterable[Where]) -> list[Location]:
    return [Location.of(place) for place in ([places] if isinstance(places, str | PathLike) else places)]
