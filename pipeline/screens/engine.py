"""The way in: compares two encoded screenshots, through a cache.

A result that the cache holds costs no decoding, and loads neither OpenCV nor a model.
"""

import hashlib
from collections.abc import Sequence
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from pipeline.media import Shot
from pipeline.screens.model import Cache, Inspection, ScreenDiff
from pipeline.screens.read.ocr_models import Models, find_models
from pipeline.settings import IgnoreRule, ScreenSettings

if TYPE_CHECKING:
    from pipeline.screens.read.ocr import Ocr
    from pipeline.screens.stages import Comparison

__all__ = ["Cache", "Engine", "code_version"]

# The libraries whose upgrade can move a pixel or a letter.
LIBRARIES = ("onnxruntime", "opencv-python-headless", "pillow")


@cache
def code_version() -> str:
    """Changes with any edit to this package, so that nothing stale is ever read from a cache."""
    digest = hashlib.sha256(" ".join(version(name) for name in LIBRARIES).encode())
    package = Path(__file__).parent
    for source in (*sorted(package.rglob("*.py")), package.with_name("media.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


class _Memory(dict[str, bytes]):
    """Stands in where no cache is given, so that one comparison still reads no crop twice."""

    put = dict.__setitem__


class Engine:
    """Keep one for the life of a process: it holds the OCR models, which load on first use."""

    def __init__(self, settings: ScreenSettings, cache: Cache | None = None) -> None:
        self.settings = settings
        self.cache: Cache = _Memory() if cache is None else cache

    def compare(self, before: Shot, after: Shot, rules: Sequence[IgnoreRule]) -> ScreenDiff:
        """Raises `ImageError` for a bad image, and `PipelineError` if the OCR models cannot be used."""
        given = msgspec.json.encode([self.settings.agent_marks, [(r.name, r.text, r.rect) for r in rules]])
        key = f"pair:{self.version}:{before.digest}:{after.digest}:{hashlib.sha256(given).hexdigest()[:16]}"
        if known := self.cache.get(key):
            return msgspec.json.decode(known, type=ScreenDiff)
        diff = self._comparison(before, after, rules).run()
        self.cache.put(key, msgspec.json.encode(diff))
        return diff

    def inspect(self, before: Shot, after: Shot, rules: Sequence[IgnoreRule]) -> Inspection:
        """The same changes and verdict as `compare`, with every element of the later screen read too."""
        from pipeline.screens.inspection import inspect

        return inspect(self._comparison(before, after, rules))

    @cached_property
    def version(self) -> str:
        """Names the code and the models together."""
        return f"{code_version()}-{self._models.digest()[:16]}"

    @cached_property
    def _models(self) -> Models:
        return find_models(self.settings.ocr_models)

    @cached_property
    def _ocr(self) -> "Ocr":
        import cv2

        from pipeline.screens.read.ocr import Ocr

        cv2.setNumThreads(1)
        return Ocr(self._models, self.cache, self.version)

    def _comparison(self, before: Shot, after: Shot, rules: Sequence[IgnoreRule]) -> "Comparison":
        from pipeline.screens.pixels.decode import decode
        from pipeline.screens.stages import Comparison

        return Comparison.of(decode(before), decode(after), self._ocr, rules, self.settings.agent_marks)
