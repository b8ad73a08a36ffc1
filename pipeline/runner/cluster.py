"""Does tasks on Ray: the cluster at RAY_ADDRESS, or else an instance started on this machine."""

import faulthandler
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from pipeline.errors import PipelineError
from pipeline.runner.executor import START_SECONDS, WORKER_ENVIRONMENT, Beat, Result, Task, WorkerLost
from pipeline.runner.local import usable_cores
from pipeline.runner.plan import code_digest

try:
    import ray
    from ray.exceptions import RayError, RayTaskError
except ImportError as error:
    raise PipelineError("--executor ray needs the `ray` extra: pip install '.[ray]'") from error

# How soon a waiting call notices that the run has stopped.
POLL_SECONDS = 0.2


@contextmanager
def private_instance() -> Iterator[None]:
    """A Ray instance started in here listens on loopback and asks nothing of the network.

    Ray would find its address by routing to a public DNS server. And its API server, which no option turns
    off, asks cloud metadata addresses where it is, even with the dashboard and usage statistics off.
    """
    from ray._private import node, ray_constants

    with (
        _environment(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        _overridden(ray_constants, "ENABLE_RAY_CLUSTER", False),
        _overridden(node.Node, "start_api_server", lambda *_, **__: None),
    ):
        yield


@contextmanager
def _no_upload() -> Iterator[None]:
    """Under `uv run`, Ray would upload the working folder, archives and all, to every node."""
    from ray._private import ray_constants

    with _overridden(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False):
        yield


@contextmanager
def _environment(**values: str) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)


@contextmanager
def _overridden(owner: object, name: str, value: object) -> Iterator[None]:
    """Ray reads its variables once, on import, which the caller may long since have done.

    A Ray that lacks the name is refused, since it would quietly do what this is here to stop.
    """
    if not hasattr(owner, name):
        raise PipelineError(f"Ray {ray.__version__} cannot be kept off the network. Install ray==2.61.")
    before = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)


class RayExecutor:
    def __init__(self, workers: int | None, stall_seconds: float) -> None:
        self._ours = not ray.is_initialized()
        if self._ours:
            with _no_upload():
                _connect(workers)
        self.workers = workers or max(1, int(ray.cluster_resources().get("CPU", 0)))
        self._stall_seconds = stall_seconds
        self._stopped = threading.Event()
        self._calls = threading.Semaphore(self.workers)
        # Retries are the run's own, the same for either executor: it has to see each death to find its cause.
        options = {"num_cpus": 1, "max_retries": 0, "runtime_env": {"env_vars": WORKER_ENVIRONMENT}}
        self._remote: Any = ray.remote(_watched).options(**options)

    def call(self, function: Callable[[Task, Beat], Result], task: Task) -> Result:
        with self._calls:
            if self._stopped.is_set():
                raise CancelledError
            reference = self._remote.remote(function, task, self._stall_seconds, code_digest())
            while not ray.wait([reference], timeout=POLL_SECONDS)[0]:
                if self._stopped.is_set():
                    ray.cancel(reference, force=True)
                    raise CancelledError
            try:
                result: Result = ray.get(reference)
            except RayTaskError as error:
                raise error.cause from None
            except RayError as error:
                raise WorkerLost(f"Ray lost a worker ({type(error).__name__})") from error
            return result

    def stop(self) -> None:
        self._stopped.set()
        for _ in range(self.workers):  # Waits until every call has cancelled its task.
            self._calls.acquire()
        if self._ours:
            ray.shutdown()
        self._calls.release(self.workers)


def _connect(workers: int | None) -> None:
    address = os.environ.get("RAY_ADDRESS") or "local"
    quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    on_sigterm = signal.getsignal(signal.SIGTERM)
    try:
        if address != "local":
            ray.init(address, **quiet)
            return
        with private_instance():
            # Counting accelerators can query a cloud's metadata too, and the models run on the CPU.
            cores = workers or usable_cores()
            ray.init(
                address, num_cpus=cores, num_gpus=0, resources={"TPU": 0}, include_dashboard=False, **quiet
            )
    except (OSError, RuntimeError, ValueError) as error:
        raise PipelineError(f"Cannot use Ray at {address}: {error}") from error
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_sigterm)  # Ray replaces it with its own.


def _watched(function: Callable[[Task, Beat], Result], task: Task, stall_seconds: float, code: str) -> Result:
    """Ray has no time limit on a task. This watchdog needs no GIL, and turns a hang into a death."""
    if code != code_digest():
        raise PipelineError(
            "A node has another build of `pipeline` than the driver. Install the same on each."
        )

    def beat(seconds: float = stall_seconds) -> None:
        faulthandler.dump_traceback_later(seconds, exit=True, file=sys.__stderr__ or 2)

    beat(max(stall_seconds, START_SECONDS))
    try:
        return function(task, beat)
    finally:
        faulthandler.cancel_dump_traceback_later()
