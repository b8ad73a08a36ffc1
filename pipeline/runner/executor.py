"""What a run asks of the place where its tasks are done."""

from collections.abc import Callable
from typing import Protocol, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

# A task calls this now and then. A worker that stays silent for `stall_seconds` is ended.
Beat = Callable[[], None]
# The wait for a task's first beat. Imports from a cold network disk can take this long.
START_SECONDS = 120

WORKER_ENVIRONMENT = {
    # Cores are shared out by process. Threads on top of that would only contend.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "POLARS_MAX_THREADS": "1",
    # glibc would hand each freed screenshot back to the system, and fault in every page of the next one.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
    "ORT_DISABLE_TELEMETRY": "1",
}


class WorkerLost(Exception):
    """A worker died or hung before it finished its task."""


class Executor(Protocol):
    workers: int

    def call(self, function: Callable[[Task, Beat], Result], task: Task) -> Result:
        """Has a worker do one task. Called from up to `workers` threads at once."""

    def stop(self) -> None:
        """Ends the workers. Calls in progress and later calls raise `CancelledError`."""
