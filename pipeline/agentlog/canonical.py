"""A record's id, as Shadow computes it."""

import hashlib
import math
import unicodedata
from decimal import Decimal

import msgspec

from pipeline.agentlog.blobs import ID_PREFIX


def content_id(payload: object) -> str:
    """The digest of canonical JSON: sorted keys, NFC strings, no spaces, numbers in their plainest form."""
    text = msgspec.json.encode(_canonical(payload), order="sorted")
    return ID_PREFIX + hashlib.sha256(text).hexdigest()


def _canonical(value: object) -> object:
    match value:
        case str():
            return unicodedata.normalize("NFC", value)
        case float() if math.isfinite(value):
            # The shortest digits that give the number back, never with an exponent, a `.0` or a `-0`.
            return msgspec.Raw(format(Decimal(repr(value + 0.0)), "f").removesuffix(".0"))
        case dict():
            return {_canonical(str(key)): _canonical(item) for key, item in value.items()}
        case list() | tuple():
            return [_canonical(item) for item in value]
    return value
