"""Turns the `--baseline` arguments into runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from msgspec.structs import replace

from pipeline.agentlog.files import TraceFile, find_traces
from pipeline.agentlog.pairing import Archive
from pipeline.baseline.promotion.ledger import BLOBS, RUNS, as_reader, is_promoted, read_ledger
from pipeline.decisions.model import Decisions
from pipeline.errors import InputError
from pipeline.screens.model import fingerprint
from pipeline.settings import IgnoreRule, Mode, Settings
from pipeline.storage import Location

__all__ = ["Sources", "find_sources", "is_promoted", "reading", "rule_name", "tolerances"]


@dataclass(frozen=True)
class Sources:
    """`runs` come oldest first. `mode` is the one to use if the settings name none."""

    runs: tuple[Archive, ...]
    mode: Mode
    stores: tuple[Location, ...] = ()
    """Those of the promoted folders."""


def find_sources(baselines: Sequence[Location], in_force: frozenset[str] | None = None) -> Sources:
    """`in_force` are tonight's `tolerances`."""
    runs: list[Archive] = []
    stores = []
    eras: dict[str, int] = {}
    for folder in dict.fromkeys(baselines):
        if is_promoted(folder):
            found = _promoted(folder, in_force, max(eras.values(), default=-1) + 1)
            eras |= {path: file.era for run in found for path, file in run.items()}
            runs += found
            stores.append(folder / BLOBS)
        else:
            # An archive named after a promoted folder is a later good run of the same site.
            files = find_traces(folder).items()
            runs.append({path: replace(file, run=folder.url, era=eras.get(path, 0)) for path, file in files})
    return Sources(tuple(runs), "live" if len(runs) > 1 or stores else "exact", tuple(stores))


def tolerances(settings: Settings, decisions: Decisions) -> frozenset[str]:
    """What users have said to overlook. A run that passed by one of these counts only while that holds."""
    names = [*map(rule_name, settings.ignore), *(f"mark {mark.fingerprint}" for mark in decisions.marks)]
    return frozenset(names if settings.elements else [*names, "no elements"])


def rule_name(rule: IgnoreRule) -> str:
    return "rule " + fingerprint(rule.text, str(rule.rect), rule.traces, rule.url)


@contextmanager
def reading(baselines: Sequence[Location]) -> Iterator[None]:
    """Hold this from before `find_sources` until the files have been read."""
    with ExitStack() as stack:
        for folder in filter(is_promoted, baselines):
            stack.enter_context(as_reader(folder))
        yield


def _promoted(folder: Location, in_force: frozenset[str] | None, first_era: int) -> list[Archive]:
    """A run that passed by a tolerance that is gone becomes an era of its own, just before its anchor's."""
    ledger = read_ledger(folder)
    if not ledger.kept:
        raise InputError(f"The baseline {folder} holds no trace. Add some with `pipeline promote`.")
    runs: dict[tuple[bool, int], dict[str, TraceFile]] = defaultdict(dict)
    for version in ledger.kept:
        stands = in_force is None or in_force.issuperset(version.tolerated)
        runs[stands, version.promotion][version.path] = TraceFile(
            ledger.place(folder, version).url,
            version.size,
            version.digest,
            run=(folder / RUNS / ledger.promotions[version.promotion].name).url,
            era=first_era + 2 * version.era + stands,
        )
    return [runs[key] for key in sorted(runs)]
