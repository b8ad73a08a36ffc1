"""Bytes to pixels. The format comes from the bytes, never from a name or a `mime`."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pipeline.screens.model import ImageError, Shot

# Imported where they are used: a run on a warm cache only ever asks for `media_type`.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from PIL import Image

# Eight times a full-page screenshot of 1280x20000.
MAX_PIXELS = 200_000_000
# Holds both sides of a 20-step trace at 1280x720, so that comparing reuses what aligning decoded.
REMEMBERED_BYTES = 112 * 2**20

_SIGNATURE = re.compile(
    rb"(?P<png>\x89PNG\r\n\x1a\n)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF.{4}WEBP)", re.DOTALL
)
_decoded: "dict[str, NDArray[np.uint8]]" = {}


def media_type(data: bytes) -> str | None:
    """The type of a PNG, JPEG, WebP or GIF, from its first 12 bytes. None for anything else."""
    match = _SIGNATURE.match(data)
    return f"image/{match.lastgroup}" if match else None


def decode(shot: Shot) -> "NDArray[np.uint8]":
    """Upright, opaque, 8-bit RGB, as height x width x 3, read-only. Raises `ImageError`."""
    import numpy as np

    pixels = _decoded.pop(shot.digest, None)
    if pixels is None:
        with _opened(shot) as image:
            pixels = np.asarray(_as_displayed(image))
    _decoded[shot.digest] = pixels
    while sum(kept.nbytes for kept in _decoded.values()) > REMEMBERED_BYTES:
        del _decoded[next(iter(_decoded))]
    return pixels


def dhash(shot: Shot) -> int:
    """The hash that Shadow would have recorded: of the image as stored, neither turned nor composited."""
    import imagehash

    with _opened(shot) as image:
        image.info.pop("transparency", None)
        return int(str(imagehash.dhash(image, hash_size=8)), 16)


@contextmanager
def _opened(shot: Shot) -> "Iterator[Image.Image]":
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
        image = readers[kind](io.BytesIO(shot.data))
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


def _as_displayed(image: "Image.Image") -> "Image.Image":
    import numpy as np
    from PIL import Image, ImageOps

    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I"):
        # Pillow scales 16-bit colour, but clips 16-bit grey.
        deep = np.asarray(image)
        grey = (deep >> 8).astype(np.uint8)
        if "transparency" in image.info:
            grey[deep == image.info["transparency"]] = 255
        image = Image.fromarray(grey)
    if image.has_transparency_data:
        image = image if image.mode == "RGBA" else image.convert("RGBA")
        page = Image.new("RGB", image.size, "white")
        page.paste(image, mask=image)
        return page
    return image if image.mode == "RGB" else image.convert("RGB")
