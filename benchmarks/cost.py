"""What a whole process costs, with its workers."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

PIPELINE = str(Path(sys.executable).with_name("pipeline"))
SIDES = ("baseline", "candidate")


class Cost(NamedTuple):
    wall: float
    cpu: float
    # The peak of the largest one process. It is never below what this process held when it started the child.
    megabytes: float


def growth(small: Cost, large: Cost) -> str:
    return (
        f"{large.wall:.1f} s against {small.wall:.1f} s, {large.wall / small.wall:.2f}x the time. "
        f"{large.megabytes:.0f} MB in one process, {large.megabytes / small.megabytes:.2f}x the memory"
    )


def cost_of(command: list[str], folder: Path | str) -> Cost:
    with TemporaryFile("w+") as log:
        start = time.perf_counter()
        # An installed package is compiled once, and not by each process that imports it.
        quiet = os.environ | {"ORT_DISABLE_TELEMETRY": "1", "PYTHONDONTWRITEBYTECODE": ""}
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, env=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            raise RuntimeError(f"{command[0]} exited with {process.returncode}:\n{log.read()}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(wall, usage.ru_utime + usage.ru_stime, megabytes)
