"""Turns traces into runs of pages, and the good ones into expectations."""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

import pipeline
from pipeline.agentlog.files import TraceFile
from pipeline.agentlog.problems import Problem
from pipeline.agentlog.reader import Trace
from pipeline.agentlog.secrets import Secrets
from pipeline.compare.images import Fault, Images, Step
from pipeline.expectations.learn import learn
from pipeline.expectations.model import Expectations
from pipeline.expectations.run import Run, acts_of, as_one_recording
from pipeline.pages.model import Page
from pipeline.screens.engine import Engine
from pipeline.screens.model import Cache
from pipeline.screens.recent import in_any_order

_LEFT_OUT = (
    "This baseline run is damaged or holds no screenshot, so nothing was learned from it. Mend or drop it."
)


@dataclass(frozen=True, eq=False)
class Recording:
    """`pages` has each screenshot that could be read, by its index, and `faults` the other blobs."""

    file: TraceFile
    trace: Trace
    pages: dict[int, Page]
    faults: dict[int, Fault]

    @cached_property
    def indexes(self) -> list[int]:
        return list(self.pages)

    @cached_property
    def run(self) -> Run:
        trace, pages = self.trace, as_one_recording(list(self.pages.values()))
        actions = [(sum(index < blob for index in self.pages), action) for blob, action in trace.actions]
        return Run(
            pages=pages,
            acts=acts_of(actions, pages),
            task=trace.task,
            answer=trace.answer,
            success=trace.success,
            day=trace.started.toordinal() if trace.started else None,
            era=self.file.era,
            approved=self.file.approved,
        )

    @cached_property
    def others(self) -> list[int]:
        """The blobs that are no screenshots, such as a receipt."""
        return [index for index, fault in self.faults.items() if fault == "not_image"]

    def step(self, index: int) -> Step:
        return Step(self.trace, self.trace.blobs[index])

    def screenshot(self, step: int) -> Step:
        """Returns the blob of one of the run's pages."""
        return self.step(self.indexes[step])


def recordings(
    runs: Sequence[tuple[TraceFile, Trace]], images: Images, engine: Engine, secrets: Secrets
) -> list[Recording]:
    """Another worker may have other attempts at this task, and so the same baselines to read."""
    found = [Recording(file, trace, {}, {}) for file, trace in runs]
    steps = [(one, index) for one in found for index in range(len(one.trace.blobs))]
    read = {(one, index): images.page(one.step(index), engine) for one, index in in_any_order(steps)}
    for one, index in steps:
        if isinstance(page := read[one, index], Page):
            one.pages[index] = without_secrets(page, secrets)
        else:
            one.faults[index] = page
    return found


def without_secrets(page: Page, secrets: Secrets) -> Page:
    if secrets.hide(page.text) == page.text:
        return page
    return replace(page, lines=tuple(replace(line, text=secrets.hide(line.text)) for line in page.lines))


def usable_baselines(baselines: Sequence[Recording]) -> list[Recording]:
    """Returns the runs to learn from. Without one of the newest era, older ones show another site."""
    whole = [
        one
        for one in baselines
        if one.pages and not any(problem.incomplete for problem in one.trace.problems)
    ]
    if whole and not any(one.file.era == baselines[-1].file.era for one in whole):
        return []
    for one in baselines:
        if whole and one not in whole:
            one.trace.problems.append(Problem("baseline_left_out", _LEFT_OUT))
    return whole


def expectations_of(runs: Sequence[Run], store: Cache) -> Expectations:
    """Returns what was learned from these very runs before, on any worker or night, or learns it now."""
    key = f"expectations:{_code()}:{hashlib.sha256(msgspec.msgpack.encode(runs)).hexdigest()}"
    if (stored := store.get(key)) is None:
        store.put(key, stored := zlib.compress(msgspec.msgpack.encode(learn(runs)), 1))
    return _unpacked(stored)


@lru_cache(maxsize=2)
def _unpacked(stored: bytes) -> Expectations:
    """The attempts at one task follow each other."""
    return msgspec.msgpack.decode(zlib.decompress(stored), type=Expectations)


@cache
def _code() -> str:
    root = Path(pipeline.__file__).parent
    sources = sorted(
        [*root.glob("expectations/*.py"), *root.glob("pages/*.py"), root / "screens/read/trouble.py"]
    )
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:16]
