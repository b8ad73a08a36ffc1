"""Turns the `--baseline` arguments into runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from pipeline.agentlog.files import find_traces
from pipeline.agentlog.pairing import Archive
from pipeline.settings import Mode
from pipeline.storage import Location


@dataclass(frozen=True)
class Sources:
    """`runs` come oldest first. `mode` is the one to use if the settings name none."""

    runs: tuple[Archive, ...]
    mode: Mode


def find_sources(baselines: Sequence[Location]) -> Sources:
    runs = tuple(
        {path: replace(file, run=folder.url) for path, file in find_traces(folder).items()}
        for folder in dict.fromkeys(baselines)
    )
    return Sources(runs, "live" if len(runs) > 1 else "exact")
