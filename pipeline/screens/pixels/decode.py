"""Bytes to pixels, as a person would see them."""

from typing import TYPE_CHECKING

from pipeline.media import Shot, opened

# Imported where they are used: a run on a warm cache decodes nothing.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from PIL import Image

# Holds both sides of a 20-step trace at 1280x720, so that comparing reuses what aligning decoded.
REMEMBERED_BYTES = 112 * 2**20

_decoded: "dict[str, NDArray[np.uint8]]" = {}


def decode(shot: Shot) -> "NDArray[np.uint8]":
    """Upright, opaque, 8-bit RGB, as height x width x 3, read-only. Raises `ImageError`."""
    import numpy as np

    pixels = _decoded.pop(shot.digest, None)
    if pixels is None:
        with opened(shot) as image:
            pixels = np.asarray(_as_displayed(image))
    _decoded[shot.digest] = pixels
    while sum(kept.nbytes for kept in _decoded.values()) > REMEMBERED_BYTES:
        del _decoded[next(iter(_decoded))]
    return pixels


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
