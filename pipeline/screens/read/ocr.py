"""RapidOCR's PP-OCR models, run on small crops and never twice on the same one.

RapidOCR's own wrapper pads every line to 320 pixels and scales every image up to 736, which on small
crops costs several times the reading itself. So its models run directly on onnxruntime.
"""

import hashlib
import re
from functools import cached_property

import cv2
import msgspec
import numpy as np

from pipeline.errors import PipelineError
from pipeline.screens.model import Box, Cache
from pipeline.screens.pixels.geometry import common, grown
from pipeline.screens.pixels.screen import Pixels, boxes_of
from pipeline.screens.read.ocr_models import Models
from pipeline.screens.read.ocr_network import Network, loaded
from pipeline.screens.read.source import Reading

# The recogniser's input height, and the detector's stride.
LINE_HEIGHT, STRIDE = 48, 32
# The detector marks the core of a line. These are PP-OCR's bounds for it, and how far a line extends it.
CORE, CONFIDENT_CORE, UNCLIP = 0.3, 0.5, 1.4
# Large areas are detected in tiles, at full sharpness. They overlap by more than a line is tall.
TILE, TILE_OVERLAP = 1024, 128
# The recogniser moves along a line in steps. The widest letter reaches this many from where it is given.
LETTER_REACH = 2
# The model has these letters of Vietnamese and Greek, and drops the accented ones around them.
HALF_KNOWN = re.compile(r"[ơưƠƯ]|đ[aeiouãâêô]|[α-ω]{3}")  # noqa: RUF001

_decode_reading = msgspec.json.Decoder(Reading).decode


class Ocr:
    def __init__(self, models: Models, cache: Cache, version: str) -> None:
        self.models, self.cache, self.version = models, cache, version

    def read(self, line: Pixels) -> Reading:
        """Lines share no call: the model scales a call's numbers together, so company would alter them."""
        key = self._key("line", line)
        if known := self.cache.get(key):
            return _decode_reading(known)
        width = max(LINE_HEIGHT // 2, round(line.shape[1] * LINE_HEIGHT / line.shape[0]))
        scaled = cv2.resize(line, (width, LINE_HEIGHT), interpolation=cv2.INTER_CUBIC)
        reading = self._spelled(scaled, self._recogniser(scaled)[0][0])
        self.cache.put(key, msgspec.json.encode(reading))
        return reading

    def _spelled(self, scaled: Pixels, chances: Pixels) -> Reading:
        best = chances.argmax(axis=1)
        kept = np.flatnonzero((best != 0) & (best != np.r_[0, best[:-1]]))
        text = " ".join("".join(self._alphabet[index] for index in best[kept]).split())
        confidence = round(float(chances[kept, best[kept]].mean()), 3) if text else 0.0
        letters = kept[best[kept] != len(self._alphabet) - 1]
        unread = 1.0 if HALF_KNOWN.search(text) else _unread(scaled, letters, len(best))
        return Reading(text, confidence, unread)

    def find_lines(self, area: Pixels) -> list[Box]:
        """The lines of text in an image that may hold anything."""
        key = self._key("area", area)
        if known := self.cache.get(key):
            return msgspec.json.decode(known, type=list[Box])
        height, width = area.shape[:2]
        chances = np.zeros((height, width), np.float32)
        for y in range(0, max(1, height - TILE_OVERLAP), TILE - TILE_OVERLAP):
            for x in range(0, max(1, width - TILE_OVERLAP), TILE - TILE_OVERLAP):
                tile, known_part = area[y : y + TILE, x : x + TILE], chances[y : y + TILE, x : x + TILE]
                rows, columns = tile.shape[:2]
                padded = np.pad(tile, ((0, -rows % STRIDE), (0, -columns % STRIDE), (0, 0)), mode="edge")
                np.maximum(known_part, self._detector(padded)[0][0, 0, :rows, :columns], out=known_part)
        lines = [
            common(grown(core, round(UNCLIP * core.area / (2 * (core.width + core.height)))), whole)
            for whole in [Box(0, 0, width, height)]
            for core in boxes_of((chances > CORE).view(np.uint8))
            if core.height > 2 and chances[core.y0 : core.y1, core.x0 : core.x1].mean() > CONFIDENT_CORE
        ]
        self.cache.put(key, msgspec.json.encode(lines))
        return lines

    def _key(self, kind: str, pixels: Pixels) -> str:
        return f"{kind}:{self.version}:{pixels.shape[1]}:{hashlib.sha256(pixels.tobytes()).hexdigest()}"

    @cached_property
    def _recogniser(self) -> Network:
        return loaded(self.models.recogniser, self.version, eight_bits=self.models.eight_bits)

    @cached_property
    def _detector(self) -> Network:
        return loaded(self.models.detector, self.version)

    @cached_property
    def _alphabet(self) -> list[str]:
        listed = self._recogniser.metadata.get("character")
        if not listed:
            raise PipelineError(
                f"The OCR model {self.models.recogniser} lists no characters. Use one of RapidOCR's."
            )
        return ["", *listed.removesuffix("\n").split("\n"), " "]


def _unread(line: Pixels, letters: Pixels, steps: int) -> float:
    """The model passes over the letters of a script that it lacks, as if nothing were there."""
    grey = cv2.cvtColor(line, cv2.COLOR_RGB2GRAY)
    spread = np.ptp(grey, axis=0).astype(np.float32)
    inked = cv2.resize(spread[None], (steps, 1), interpolation=cv2.INTER_AREA)[0] > 0.3 * spread.max()
    near = (np.abs(np.arange(steps)[:, None] - letters) <= LETTER_REACH).any(axis=1)
    return round(float((inked & ~near).sum() / max(inked.sum(), 1)), 2)
