"""Finds the OCR model files, without loading them."""

import hashlib
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from pipeline.errors import PipelineError


class Models(NamedTuple):
    detector: Path
    recogniser: Path
    eight_bits: bool
    """Only the recogniser that comes with RapidOCR has been measured in 8 bits. Others run as they are."""

    @property
    def files(self) -> tuple[Path, Path]:
        return self.detector, self.recogniser

    def digest(self) -> str:
        return hashlib.sha256(b"".join([*map(_digest, self.files), bytes([self.eight_bits])])).hexdigest()


def find_models(folder: str | None) -> Models:
    """The models in a folder, or those that came with RapidOCR."""
    own = folder is None
    if folder is None:
        package = find_spec("rapidocr")
        if package is None or package.origin is None:
            raise PipelineError("RapidOCR is not installed. Install `pipeline` again, with its dependencies.")
        folder = str(Path(package.origin).with_name("models"))
    return Models(_only(Path(folder), "*det*.onnx"), _only(Path(folder), "*rec*.onnx"), eight_bits=own)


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
