"""Finds the OCR model files, without loading them."""

import hashlib
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from pipeline.errors import PipelineError


class Models(NamedTuple):
    detector: Path
    recogniser: Path

    def digest(self) -> str:
        return hashlib.sha256(b"".join(_digest(path) for path in self)).hexdigest()


def find_models(folder: str | None) -> Models:
    """The models in a folder, or those that came with RapidOCR."""
    if folder is None:
        package = find_spec("rapidocr")
        if package is None or package.origin is None:
            raise PipelineError("RapidOCR is not installed. Install `pipeline` again, with its dependencies.")
        folder = str(Path(package.origin).with_name("models"))
    return Models(*(_only(Path(folder), pattern) for pattern in ("*det*.onnx", "*rec*.onnx")))


def _only(folder: Path, pattern: str) -> Path:
    found = list(folder.glob(pattern))
    if len(found) != 1:
        raise PipelineError(
            f"The OCR model folder {folder} must hold one file named {pattern}, and holds {len(found)}. "
            "Check the setting screens.ocr_models."
        )
    return found[0]


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
