"""Turns traces into runs of screens, for live mode. A baseline that is damaged teaches nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pipeline.agentlog.files import TraceFile
from pipeline.agentlog.problems import Problem
from pipeline.agentlog.reader import Trace
from pipeline.baseline.states import Run
from pipeline.baseline.views import View
from pipeline.compare.images import Fault, Images, Step
from pipeline.screens.engine import Engine

_LEFT_OUT = (
    "This baseline run is damaged or holds no screenshot, so nothing was learned from it. Mend or drop it."
)


@dataclass(frozen=True, eq=False)
class Recording:
    """`views` has each screenshot that could be read, by its index, and `faults` the other blobs."""

    file: TraceFile
    trace: Trace
    views: dict[int, View]
    faults: dict[int, Fault]

    @cached_property
    def indexes(self) -> list[int]:
        return list(self.views)

    @cached_property
    def run(self) -> Run:
        urls = tuple(self.trace.blobs[at].url for at in self.views)
        return Run(tuple(self.views.values()), urls, self.file.era)

    @cached_property
    def others(self) -> list[int]:
        """The blobs that are no screenshots, such as a receipt."""
        return [at for at, fault in self.faults.items() if fault == "not_image"]

    def step(self, index: int) -> Step:
        return Step(self.trace, self.trace.blobs[index])


def recording(file: TraceFile, trace: Trace, images: Images, engine: Engine) -> Recording:
    found = {at: images.view(Step(trace, blob), engine) for at, blob in enumerate(trace.blobs)}
    views = {at: it for at, it in found.items() if isinstance(it, View)}
    return Recording(file, trace, views, {at: it for at, it in found.items() if not isinstance(it, View)})


def teachers(baselines: Sequence[Recording]) -> list[Recording]:
    """The runs to learn from. None, if no run of the newest era is whole: an older one shows another site."""
    whole = [
        it for it in baselines if it.views and not any(problem.incomplete for problem in it.trace.problems)
    ]
    if not any(it.file.era == baselines[-1].file.era for it in whole):
        return []
    for it in baselines:
        if it not in whole:
            it.trace.problems.append(Problem("baseline_left_out", _LEFT_OUT))
    return whole
