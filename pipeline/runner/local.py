"""Does tasks in worker processes on this machine.

`multiprocessing` would import the caller's script again, and its pools can neither say which task a dead
worker held nor end one that hangs.
"""

import math
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from multiprocessing.connection import Pipe
from pathlib import Path

from pipeline.runner.executor import START_SECONDS, WORKER_ENVIRONMENT, Beat, Result, Task, WorkerLost

# These start while the run is planned. The rest wait until there is work for them.
EARLY_WORKERS = 2

# Ctrl-C reaches the whole process group. Only the driver acts on it.
# Imports make no garbage, and looking for some takes a third of their time. `serve` turns that on again.
_BOOT = (
    "import gc, signal; gc.disable(); signal.signal(signal.SIGINT, signal.SIG_IGN);"
    "from pipeline.runner.worker import serve; serve()"
)


def usable_cores() -> int:
    """The cores that this process may use, which in a container can be far fewer than the machine has."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # No such file, or a quota of "max".
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


class _Worker:
    def __init__(self) -> None:
        self.pipe, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=2,  # Standard output is for results.
                pass_fds=[theirs.fileno()],
                env=os.environ | WORKER_ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )

    def ask(self, request: object, stall_seconds: float) -> tuple[object, Exception | None]:
        patience = max(stall_seconds, START_SECONDS)
        try:
            self.pipe.send(request)
            while self.pipe.poll(patience):
                reply: tuple[object, Exception | None] | None = self.pipe.recv()
                if reply is not None:
                    return reply
                patience = stall_seconds
        except (EOFError, OSError):
            code = self.end()
            cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
            raise WorkerLost(f"a worker died ({cause})") from None
        self.end()
        raise WorkerLost(f"a worker hung for {patience:g} s")

    def end(self) -> int:
        self.process.kill()
        self.pipe.close()
        with self.process:
            return self.process.wait()


class LocalExecutor:
    def __init__(self, workers: int | None, stall_seconds: float) -> None:
        self.workers = workers or usable_cores()
        self._stall_seconds = stall_seconds
        self._guard = threading.Lock()
        self._stopped = False
        self._busy: set[_Worker] = set()
        self._idle = [_Worker() for _ in range(min(self.workers, EARLY_WORKERS))]

    def call(self, function: Callable[[Task, Beat], Result], task: Task) -> Result:
        with self._guard:
            if self._stopped:
                raise CancelledError
            while self._idle and self._idle[-1].process.poll() is not None:
                self._idle.pop().end()  # Dying while idle is no task's failure.
            worker = self._idle.pop() if self._idle else _Worker()
            self._busy.add(worker)
        try:
            result, error = worker.ask((function, task), self._stall_seconds)
        finally:
            with self._guard:
                self._busy.remove(worker)
                if self._stopped:
                    worker.end()
                    raise CancelledError
                if worker.process.returncode is None:
                    self._idle.append(worker)
        if error:
            raise error
        return result  # type: ignore[return-value]

    def stop(self) -> None:
        with self._guard:
            self._stopped = True
            for worker in (*self._busy, *self._idle):
                worker.process.kill()
            while self._idle:
                self._idle.pop().end()
