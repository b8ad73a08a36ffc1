"""Encoded images. The format comes from the bytes, never from a name or a `mime`."""

import hashlib
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

# Imported where it is used: a run on a warm cache only ever asks for `media_type`.
if TYPE_CHECKING:
    from PIL import Image

# A full page of 1280x31000 or 2560x15000. A larger pair would not be compared within a worker's gigabyte.
MAX_PIXELS = 40_000_000

_SIGNATURE = re.compile(
    rb"(?P<png>\x89PNG\r\n\x1a\n)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF.{4}WEBP)", re.DOTALL
)


class ImageError(Exception):
    """The bytes are no usable image. `digest` says which of a pair's two it was."""

    def __init__(self, message: str, digest: str = "", *, too_large: bool = False) -> None:
        super().__init__(message)
        self.digest = digest
        self.too_large = too_large


class Shot(NamedTuple):
    """An encoded image and the SHA-256 of its bytes, in hex."""

    digest: str
    data: bytes
    elements: bytes | None = None
    """What the page said of itself, if recorded: a JSON list of role, text, value, box and state."""

    @classmethod
    def of(cls, data: bytes) -> "Shot":
        return cls(hashlib.sha256(data).hexdigest(), data)


def media_type(data: bytes) -> str | None:
    """The type of a PNG, JPEG, WebP or GIF, from its first 12 bytes. None for anything else."""
    match = _SIGNATURE.match(data)
    return f"image/{match.lastgroup}" if match else None


def dhash(shot: Shot) -> int:
    """The hash that Shadow would have recorded: of the image as stored, neither turned nor composited."""
    import imagehash

    with opened(shot) as image:
        image.info.pop("transparency", None)
        return int(str(imagehash.dhash(image, hash_size=8)), 16)


@contextmanager
def opened(shot: Shot) -> "Iterator[Image.Image]":
    from PIL import GifImagePlugin, Image, JpegImagePlugin, PngImagePlugin, WebPImagePlugin

    # `Image.open` would apply Pillow's own, lower pixel limit, which is set for the whole process.
    readers: dict[str, Callable[[io.BytesIO], Image.Image]] = {
        "image/png": PngImagePlugin.PngImageFile,
        "image/jpeg": JpegImagePlugin.JpegImageFile,
        "image/gif": GifImagePlugin.GifImageFile,
        "image/webp": WebPImagePlugin.WebPImageFile,
    }
    kind = media_type(shot.data)
    if kind is None:
        raise ImageError("not a PNG, JPEG, WebP or GIF image", shot.digest)
    try:
        image = readers[kind](io.BytesIO(_without_text(shot.data) if kind == "image/png" else shot.data))
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError(f"{image.width}x{image.height}")
        yield image
    except Image.DecompressionBombError as error:
        message = f"the image is past the limit of {MAX_PIXELS // 10**6} megapixels ({error})"
        raise ImageError(message, shot.digest, too_large=True) from error
    except MemoryError:
        raise
    except Exception as error:  # Pillow's parsers raise a dozen unrelated types on damaged bytes.
        raise ImageError(f"damaged {kind}: {error}", shot.digest) from error


def _without_text(png: bytes) -> bytes:
    """Tools keep whole documents in a PNG's text chunks, and Pillow refuses those past a megabyte."""
    view, kept, start, at = memoryview(png), [], 0, 8
    while at + 8 <= len(png):
        end = at + 12 + int.from_bytes(view[at : at + 4], "big")
        if png[at + 4 : at + 8] in (b"tEXt", b"zTXt", b"iTXt") and end <= len(png):
            kept.append(view[start:at])
            start = end
        at = end
    return b"".join([*kept, view[start:]]) if kept else png
