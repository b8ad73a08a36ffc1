"""Bytes to pixels, as a person would see them."""

import hashlib
import io
from typing import TYPE_CHECKING

from pipeline.media import MAX_PIXELS, Shot, opened
from pipeline.screens.recent import Recent

# Imported where they are used: a run on a warm cache decodes nothing.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from PIL import Image

# Holds both sides of a 20-step trace at 1280x720, so that comparing reuses what aligning decoded.
REMEMBERED_BYTES = 112 * 2**20

_decoded = Recent[str, "NDArray[np.uint8]"](REMEMBERED_BYTES, lambda pixels: pixels.nbytes)


def decode(shot: Shot) -> "NDArray[np.uint8]":
    """Upright, opaque, 8-bit sRGB, as height x width x 3, read-only. Raises `ImageError`."""
    import numpy as np

    pixels = _decoded.get(shot.digest)
    if pixels is None:
        with opened(shot) as image:
            pixels = np.asarray(_as_displayed(image))
        _decoded.put(shot.digest, pixels)
    return pixels


def later_frames(shot: Shot) -> str | None:
    """A digest of an animation's frames after the first, or None for a still image."""
    from PIL import Image

    with opened(shot) as image:
        count = getattr(image, "n_frames", 1)
        if count * image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError(f"{count} frames of {image.width}x{image.height}")
        digest = hashlib.sha256()
        for index in range(1, count):
            image.seek(index)
            digest.update(_as_displayed(image.copy()).tobytes())
        return digest.hexdigest() if count > 1 else None


def _in_srgb(image: "Image.Image", profile: bytes | None) -> "Image.Image":
    """A profile that is damaged, or not one for these channels, is passed over, as a browser does."""
    from PIL import ImageCms

    if not profile:
        return image
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        return (
            ImageCms.profileToProfile(image, source, ImageCms.createProfile("sRGB"), outputMode="RGB")
            or image
        )
    except (OSError, ImageCms.PyCMSError):
        return image


def _as_displayed(image: "Image.Image") -> "Image.Image":
    import numpy as np
    from PIL import Image, ImageOps

    ImageOps.exif_transpose(image, in_place=True)
    profile = image.info.get("icc_profile")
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
        image = page
    image = _in_srgb(image.convert("RGB") if image.mode == "P" else image, profile)
    return image if image.mode == "RGB" else image.convert("RGB")
