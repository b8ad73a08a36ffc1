"""Small archives, and ways to watch a real `pipeline run` from outside."""

import io
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import pyarrow.parquet as pq
from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

from pipeline import Recorder

ROW_TABLES = ("traces", "trace_tags", "pairs", "element_changes", "problems")
PATIENCE_SECONDS = 60


def screen(*lines, comment=""):
    """A small page. Two with the same lines and different comments have equal pixels and different bytes."""
    image = Image.new("RGB", (480, 300), "white")
    draw = ImageDraw.Draw(image)
    for number, line in enumerate(lines):
        draw.text((30, 24 + 44 * number), line, fill="black", font=ImageFont.load_default(20))
    info = PngImagePlugin.PngInfo()
    info.add(b"noTe", comment.encode())  # Text chunks never reach the decoder.
    data = io.BytesIO()
    image.save(data, "PNG", pnginfo=info)
    return data.getvalue()


def record(root, side, name, *screens):
    with Recorder(root / side / f"{name}.agentlog", blobs=root / "blobs", tags={"task": name}) as recorder:
        for data in screens:
            recorder.record_blob(data)


def make_archives(root, traces=6, faults=None):
    """Each pair is opened but needs no OCR. All share a baseline image, and `t0` has an extra step."""
    for number in range(traces):
        fault = (faults or {}).get(number)
        candidate = screen("Basket", comment=f"fault:{fault}" if fault else f"take {number}")
        record(root, "baseline", f"t{number}", screen("Basket"))
        record(root, "candidate", f"t{number}", candidate, *[screen("Survey")] * (number == 0))
    return root


def run_args(root, out=None):
    return [
        "run",
        "--baseline",
        root / "baseline",
        "--candidate",
        root / "candidate",
        "--out",
        out or root / "out",
    ]


def rows(folder):
    """A run's rows, straight from its files, less what differs from run to run."""
    return {name: pq.read_table(Path(folder, name)).drop_columns("run_id").to_pylist() for name in ROW_TABLES}


def run_row(folder):
    return pq.read_table(Path(folder, "runs")).to_pylist()[0]


def published(out):
    return sorted((out / "runs").glob("*"))


def start(*args):
    command = [sys.executable, "-m", "pipeline", *map(str, args)]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, start_new_session=True)


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return found


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@dataclass
class Sabotage:
    """The outside of sabotage/sitecustomize.py."""

    folder: Path

    def environment(self):
        (self.folder / "victims").mkdir(parents=True, exist_ok=True)
        (self.folder / "gate").touch()
        return {"SABOTAGE": str(self.folder), "PYTHONPATH": os.fspath(Path(__file__).with_name("sabotage"))}

    def victims(self):
        return [int(file.name) for file in (self.folder / "victims").iterdir()]

    def blocked(self, count=1):
        wait_for(lambda: len(self.victims()) >= count)
        return psutil.Process(self.victims()[0])

    def open_gate(self):
        (self.folder / "gate").unlink(missing_ok=True)
