"""Finds the OCR model files, without loading them."""

import hashlib
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from pipeline.errors import PipelineError

# The one recogniser that has been measured in 8 bits. Any other, a later RapidOCR's too, runs as it is.
MEASURED = "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884"


class Models(NamedTuple):
    detector: Path
    recogniser: Path
    file_digests: bytes
    eight_bits: bool

    def digest(self) -> str:
        return hashlib.sha256(self.file_digests + bytes([self.eight_bits])).hexdigest()


def find_models(folder: str | None) -> Models:
    files = model_files(folder)
    detector, recogniser = map(_digest, files)
    return Models(*files, detector + recogniser, eight_bits=recogniser.hex() == MEASURED)


def model_files(folder: str | None) -> tuple[Path, Path]:
    """The detector and the recogniser in a folder, or those that came with RapidOCR. Neither is read."""
    if folder is None:
        package = find_spec("rapidocr")
        if package is None or package.origin is None:
            raise PipelineError("RapidOCR is not installed. Install `pipeline` again, with its dependencies.")
        folder = str(Path(package.origin).with_name("models"))
    return _only(Path(folder), "*det*.onnx"), _only(Path(folder), "*rec*.onnx")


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
