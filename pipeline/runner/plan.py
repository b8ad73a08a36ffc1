"""What a run has to do, a key that names that work, and its division into shards."""

import hashlib
import math
import os
from collections.abc import Container, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from itertools import accumulate, groupby
from operator import attrgetter
from pathlib import Path

import msgspec
from msgspec.structs import replace

import pipeline
from pipeline.agentlog.files import TraceFile, find_attempts, is_trace_name
from pipeline.agentlog.pairing import TracePair, pair_attempts, witnesses
from pipeline.agentlog.store import find_stores
from pipeline.baseline.sources import find_sources
from pipeline.decisions import file as accepted
from pipeline.decisions.model import Decisions
from pipeline.errors import InputError
from pipeline.runner.executor import Task
from pipeline.screens.engine import code_version
from pipeline.screens.read.ocr_models import model_files
from pipeline.settings import ScreenSettings, Settings
from pipeline.storage import Location

# A shard is what a worker holds in memory and what a kill loses: about a minute of screens, at most.
MAX_TRACES_WITH_SCREENS = 25
# Scoring any shard costs as much as reading some twenty-five traces, so these are not small.
MAX_TRACES_WITHOUT = 500
MAX_SHARD_BYTES = 128 << 20
# A shard takes at most this share of what is left for each worker. So shards shrink toward the end,
# and the workers finish together although a trace's size says little about its cost.
SHARE_OF_REMAINDER = 1 / 2
# Each shard has a fixed cost, so none is under this share of a worker's whole load.
MIN_SHARE = 1 / 32
# Opening a pair of files costs about as much as reading this many bytes.
PAIR_OVERHEAD_BYTES = 4096


@dataclass(frozen=True)
class RunOptions:
    """All that decides a pair's rows, besides its files."""

    settings: Settings
    stores: tuple[Location, ...]
    decisions: Decisions
    witnesses: tuple[TracePair, ...] = ()


@dataclass(frozen=True)
class Plan:
    pairs: Sequence[TracePair]
    rules: RunOptions
    attempts: int = 1
    not_run: frozenset[str] = frozenset()
    """The traces that `--traces` left out."""

    def key(self) -> str:
        """Equal only for work that gives the same rows."""
        settings = self.rules.settings
        context = (
            code_digest(),
            settings.affecting_rows(),
            self.rules.stores,
            self.rules.decisions.key(),
            _screens_version(settings.screens) if settings.elements else None,
        )
        digest = hashlib.sha256(msgspec.msgpack.encode(context))
        for pair in self.pairs:
            digest.update(repr(pair).encode(errors="backslashreplace"))
        return digest.hexdigest()[:24]

    def same_files(self) -> int:
        """How many candidates are a baseline's own file, by its path or through any kind of link."""
        return sum(
            any(_same_file(pair.candidate, file) for file in (pair.baseline, *pair.earlier) if file)
            for pair in self.pairs
            if pair.candidate
        )

    def cut(self, workers: int) -> list[int]:
        """Where each shard ends. Shards are runs of neighbours, which tend to share their images."""
        most = MAX_TRACES_WITH_SCREENS if self.rules.settings.elements else MAX_TRACES_WITHOUT
        if self.rules.settings.mode == "live":  # Each further baseline is about one more comparison.
            most = max(1, most // max(1 + len(pair.earlier) for pair in self.pairs))
        # A trace's attempts share a shard, where its baselines are learned once, unless that idles a worker.
        together = min(MAX_TRACES_WITH_SCREENS, math.ceil(len(self.pairs) / workers))
        counts = [len(list(group)) for _, group in groupby(self.pairs, attrgetter("key"))]
        spans = zip(accumulate(counts, initial=0), counts, strict=False)
        joined = {start + n for start, count in spans for n in range(1, count) if n % together}
        return cut([PAIR_OVERHEAD_BYTES + pair.size for pair in self.pairs], workers, most, joined)


def make_plan(
    baselines: Sequence[Location],
    candidates: Sequence[Location],
    blobs: Sequence[Location],
    settings: Settings,
    out: Location,
    patterns: Sequence[str] = (),
) -> Plan:
    decisions = accepted.read(accepted.accepted_file(settings, out))
    sources = find_sources(baselines, settings, decisions)
    settings = replace(settings, mode=sources.mode)
    found = [find_attempts(folder) for folder in candidates]
    pairs = pair_attempts(sources.runs, [list(attempts.values()) for attempts in found], settings.pair_by)
    chosen = _matching(pairs, patterns) if patterns else pairs
    runs = (Location(next(iter(run.values())).run) for run in sources.runs if run)
    folders = [*baselines, *candidates, *runs, *(folder for attempts in found for folder in attempts)]
    stores = tuple(dict.fromkeys([*sources.stores, *(blobs or find_stores(*folders))]))
    rules = RunOptions(settings, stores, accepted.for_workers(decisions, out), witnesses(chosen))
    not_run = frozenset(pair.key for pair in pairs) - {pair.key for pair in chosen}
    return Plan(chosen, rules, sum(map(len, found)), not_run)


def _matching(pairs: Sequence[TracePair], patterns: Sequence[str]) -> list[TracePair]:
    """Raises `InputError` for a pattern that matches nothing, since a typo would skip traces unseen."""
    keys, chosen = {pair.key for pair in pairs}, set()
    for pattern in patterns:
        if not (matches := {key for key in keys if key == pattern or fnmatchcase(key, pattern)}):
            raise InputError(f"--traces {pattern!r} matches no trace. One is named {pairs[0].key!r}.")
        chosen |= matches

    def may_hide_a_match(pair: TracePair) -> bool:
        files = filter(None, (pair.baseline, pair.candidate))
        keyless = pair.fault is not None and pair.fault.code == "no_key"
        return keyless or not all(is_trace_name(file.url) for file in files)

    return [pair for pair in pairs if pair.key in chosen or may_hide_a_match(pair)]


def cut(weights: Sequence[int], workers: int, most: int, joined: Container[int] = ()) -> list[int]:
    """Where each shard ends, which is at none of `joined`."""
    remaining = sum(weights)
    smallest = remaining * MIN_SHARE / workers
    ends: list[int] = []
    count = load = 0
    for end, weight in enumerate(weights, 1):
        count, load = count + 1, load + weight
        target = min(max(remaining * SHARE_OF_REMAINDER / workers, smallest), MAX_SHARD_BYTES)
        if end == len(weights) or (end not in joined and (count >= most or load + weights[end] > target)):
            ends.append(end)
            remaining, count, load = remaining - load, 0, 0
    return ends


def in_lanes(shards: list[Task], workers: int) -> list[Task]:
    """Neighbours have screens in common, which two workers would both read. So each gets its own stretch.

    The small shards at the end stay there.
    """
    stretch = max(len(shards) - workers, 0) // workers
    spread = [shards[lane * stretch + step] for step in range(stretch) for lane in range(workers)]
    return spread + shards[len(spread) :]


def _same_file(a: TraceFile, b: TraceFile) -> bool:
    """One file has one stamp, which spares nearly all of them a look at the disk."""
    if a.stamp != b.stamp or not Location(a.url).is_local:
        return a.url == b.url
    try:
        return os.path.samefile(a.url, b.url)
    except OSError:
        return False


def _screens_version(settings: ScreenSettings) -> object:
    """The image libraries and the models, whose files are stamped like traces rather than read."""
    stats = (file.stat() for file in model_files(settings.ocr_models))
    return code_version(), [(stat.st_size, stat.st_ctime_ns) for stat in stats]


@cache
def code_digest() -> str:
    """Tells apart two builds that carry one version number."""
    sources = sorted(Path(pipeline.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
