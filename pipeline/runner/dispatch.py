"""Keeps the workers fed, tries again after a failure, and finds the images that cause one."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from dataclasses import replace
from typing import NoReturn

from pipeline.errors import PipelineError
from pipeline.runner.executor import Beat, Executor, Result, Task, WorkerLost
from pipeline.runner.shard import Digests, Finished, Shard, run_shard

log = logging.getLogger(__name__)

# Enough to outlast an unlucky worker and then a lost node.
ATTEMPTS = 4
# Once can be chance, such as the OOM killer. Twice on the same images is not.
FAILURES_TO_BLAME = 2
# When more comparisons than this fail, and more than one trace in a hundred, the fault is the machine's.
FATAL_ALLOWANCE = 5


def for_each(
    executor: Executor,
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    on_done: Callable[[Task], None] = lambda _: None,
    meanwhile: Callable[[], None] = lambda: None,
) -> list[Result]:
    """The results in the order of the tasks. The first failure, or an interrupt, stops the workers."""
    with ThreadPoolExecutor(executor.workers) as threads:
        try:
            futures = {threads.submit(function, task): task for task in tasks}
            meanwhile()
            for future in as_completed(futures):
                future.result()
                on_done(futures[future])
        except BaseException:
            threads.shutdown(wait=False, cancel_futures=True)
            executor.stop()
            raise
    return [future.result() for future in futures]


def with_retries(executor: Executor, function: Callable[[Task, Beat], Result], task: Task) -> Result:
    for _ in range(ATTEMPTS - 1):
        try:
            return executor.call(function, task)
        except WorkerLost as error:
            log.warning("While writing the tables, %s. Trying again.", error)
    try:
        return executor.call(function, task)
    except WorkerLost as error:
        _give_up("Writing the tables", error)


class ShardRunner:
    """Sees shards through. What one shard learns of fatal images, later attempts of the others use."""

    def __init__(self, executor: Executor, traces: int) -> None:
        self._executor = executor
        self._fatal: set[Digests] = set()
        self._allowance = max(FATAL_ALLOWANCE, traces // 100)

    def finish(self, shard: Shard) -> Finished:
        name = f"Shard {shard.number} ({shard.pairs[0].key} to {shard.pairs[-1].key})"
        failures: Counter[Digests] = Counter()
        while True:
            attempt = replace(shard, fatal=frozenset(self._fatal.copy()))
            try:
                return self._executor.call(run_shard, attempt)
            except (PipelineError, CancelledError):
                raise
            except Exception as error:
                failure = error
            # A missing library or a failing disk is no image's fault.
            suspect = () if isinstance(failure, ImportError | OSError) else shard.last_opened()
            failures[suspect] += 1
            if suspect and failures[suspect] == FAILURES_TO_BLAME:
                self._fatal.add(suspect)
                failures = Counter({(): failures[()]})
            if failures.total() >= ATTEMPTS or len(self._fatal) > self._allowance:
                _give_up(name, failure)
            log.warning("%s: %s. Trying again.", name, _described(failure))
            shard = replace(shard, take_notes=True)


def _give_up(stage: str, error: Exception) -> NoReturn:
    if isinstance(error, OSError):
        raise error
    raise PipelineError(
        f"{stage} failed on every attempt, for a cause that no one input explains: {_described(error)}. "
        "Nothing was published. The same command resumes from the finished shards."
    ) from error


def _described(error: Exception) -> str:
    return str(error) if isinstance(error, WorkerLost) else f"{type(error).__name__}: {error}"
