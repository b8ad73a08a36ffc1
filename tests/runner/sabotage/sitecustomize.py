"""On PYTHONPATH, this gives Pillow the faults of a native decoder, for images that ask for them.

An image asks in a private chunk: `fault:crash` is a real segmentation fault, and `fault:block` blocks for as
long as the file $SABOTAGE/gate exists. Each time, the process leaves its id in $SABOTAGE/victims.
"""

import ctypes
import os
import resource
import time
from pathlib import Path

from PIL.PngImagePlugin import PngImageFile

_open = PngImageFile._open
_folder = Path(os.environ["SABOTAGE"])


def _faulty_open(image):
    _open(image)
    fault = b"".join(chunk[1] for chunk in image.private_chunks).decode(errors="replace")
    if fault.startswith("fault:"):
        (_folder / "victims" / str(os.getpid())).touch()
    if fault == "fault:crash":
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        ctypes.string_at(0)
    while fault == "fault:block" and (_folder / "gate").exists():
        time.sleep(0.02)


PngImageFile._open = _faulty_open
