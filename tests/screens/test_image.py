import io

import imagehash
import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from pipeline import media
from pipeline.media import ImageError, Shot
from pipeline.screens.pixels import decode as image
from tests.compare.archive import claiming, encode, screen

BLUE, WHITE = [0, 0, 255], [255, 255, 255]


def decoded(picture, form="PNG", **options):
    return image.decode(Shot.of(encode(picture, form, **options)))


@pytest.mark.parametrize("form", ["PNG", "JPEG", "WEBP", "GIF"])
def test_the_format_comes_from_the_bytes(form):
    data = encode(Image.new("RGB", (30, 20), "blue"), form)
    pixels = image.decode(Shot.of(data))
    assert (media.media_type(data), pixels.shape) == (f"image/{form.lower()}", (20, 30, 3))
    assert np.allclose(pixels, BLUE, atol=4)


@pytest.mark.parametrize(
    ("mode", "form", "colour", "shown"),
    [
        ("RGBA", "PNG", (0, 0, 0, 0), WHITE),
        ("RGBA", "PNG", (0, 0, 255, 128), [127, 127, 255]),
        ("LA", "PNG", (0, 0), WHITE),
        ("L", "PNG", 90, [90] * 3),
        ("1", "PNG", 1, WHITE),
        ("I;16", "PNG", 0x8040, [128] * 3),
        ("P", "PNG", (0, 0, 255), BLUE),
        ("CMYK", "JPEG", (255, 255, 0, 0), BLUE),
    ],
)
def test_every_mode_becomes_opaque_rgb(mode, form, colour, shown):
    assert decoded(Image.new(mode, (8, 8), colour), form)[0, 0].tolist() == shown


@pytest.mark.parametrize(
    ("mode", "form", "key"), [("P", "GIF", 0), ("P", "PNG", 0), ("RGB", "PNG", (0, 0, 0)), ("I;16", "PNG", 0)]
)
def test_a_transparent_colour_is_white(mode, form, key):
    assert decoded(Image.new(mode, (8, 8)), form, transparency=key)[0, 0].tolist() == WHITE


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP"])
def test_exif_rotation_is_applied(form):
    upright = Image.new("RGB", (32, 64), "white")
    upright.paste("black", (0, 0, 32, 16))
    exif = Image.Exif()
    exif[0x0112] = 6
    pixels = decoded(upright.rotate(90, expand=True), form, exif=exif)
    assert np.abs(pixels - np.asarray(upright, int)).mean() < 3


@pytest.mark.parametrize("data", [b"", b"<svg/>", screen("Cart")[:300], screen("Cart")[:20], b"GIF89a"])
def test_damaged_bytes_raise_and_name_the_image(data):
    for read in (image.decode, media.dhash):
        with pytest.raises(ImageError) as raised:
            read(Shot.of(data))
        assert (raised.value.digest, raised.value.too_large) == (Shot.of(data).digest, False)


def test_an_image_past_the_limit_is_refused_from_its_header():
    with pytest.raises(ImageError, match=r"40 megapixels \(20000x2001\)") as raised:
        image.decode(Shot.of(claiming(20_000, 2_001)))
    assert raised.value.too_large


def test_a_full_page_screenshot_keeps_every_pixel():
    page = Image.new("L", (1280, 20_000), 255)
    page.putpixel((5, 19_990), 0)
    assert np.argwhere(decoded(page, compress_level=1)[..., 0] == 0).tolist() == [[19_990, 5]]


def test_the_dhash_is_the_one_that_shadow_records():
    data = screen("Cart", "Two lamps")
    assert f"{media.dhash(Shot.of(data)):016x}" == str(imagehash.dhash(Image.open(io.BytesIO(data))))


def test_an_image_is_decoded_once_and_cannot_be_altered():
    shot = Shot.of(screen("Cart"))
    pixels = image.decode(shot)
    assert image.decode(shot) is pixels
    assert not pixels.flags.writeable


@pytest.mark.parametrize("zipped", [False, True])
def test_a_long_text_chunk_is_no_damage(zipped):
    notes = PngImagePlugin.PngInfo()
    notes.add_text("page", "x" * 2_000_000, zip=zipped)
    assert decoded(Image.new("RGB", (8, 8), "blue"), pnginfo=notes)[0, 0].tolist() == BLUE


def test_a_damaged_colour_profile_is_passed_over():
    assert decoded(Image.new("RGB", (8, 8), "blue"), icc_profile=b"no profile")[0, 0].tolist() == BLUE
