"""A census for the commands that only read."""

import os
from contextlib import suppress

from pipeline.errors import PipelineError
from pipeline.locks import try_lock
from pipeline.runner.work import OUTPUT, lock_file
from pipeline.storage import Location
from pipeline.warehouse.census import Census, take_census
from pipeline.warehouse.packs import read_index
from pipeline.warehouse.upkeep import is_current, keep_up


def current_census(out: Location, *, thorough: bool = False) -> Census:
    """If `OUT/history` is behind and is this user's to write, mends it, for BI tools and the next reader."""
    census = take_census(out, thorough=thorough)
    if census.runs and not is_current(census) and out.is_local and os.stat(out.url).st_uid == os.getuid():
        with suppress(OSError, PipelineError), try_lock(lock_file(out, OUTPUT)) as held:
            if held and read_index(out) == census.index:
                return keep_up(census)
    return census
