"""Keeps the lines of a whole page in the cache."""

from dataclasses import dataclass

import msgspec
import numpy as np

from pipeline.screens.model import Cache
from pipeline.screens.read.source import Text

_ENCODER = msgspec.json.Encoder(enc_hook=np.ndarray.tolist)
_DECODER = msgspec.json.Decoder(list[Text], dec_hook=lambda _, colour: np.array(colour, np.float32))


@dataclass(frozen=True)
class Shelf:
    cache: Cache
    key: str

    def get(self) -> list[Text] | None:
        known = self.cache.get(self.key)
        return _DECODER.decode(known) if known else None

    def put(self, texts: list[Text]) -> None:
        self.cache.put(self.key, _ENCODER.encode(texts))
