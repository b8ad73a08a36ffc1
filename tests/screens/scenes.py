"""Small aids for drawing screens and for stating what a diff should say."""

import io
import json

from PIL import Image, ImageDraw, ImageFont


def said(diff):
    """The changes that count, as (change, before, after). A field gives its values, and a look nothing."""
    return [
        ("visual", None, None)
        if c.change == "visual"
        else (c.change, c.before_text, c.after_text)
        if c.before_value is None and c.after_value is None
        else (c.change, c.before_value, c.after_value)
        for c in diff.changes
        if c.drift in ("moderate", "severe")
    ]


def retext(old, new):
    """A script that replaces some of a page's markup."""
    return f"$('body').innerHTML = $('body').innerHTML.replace({json.dumps(old)}, () => {json.dumps(new)});"


def insert(where, selector, html):
    return f"$({json.dumps(selector)}).insertAdjacentHTML('{where}', {json.dumps(html)});"


def opened(data):
    return Image.open(io.BytesIO(data)).convert("RGB")


def jpeg(data, quality=70):
    opened(data).save(packed := io.BytesIO(), "JPEG", quality=quality)
    return packed.getvalue()


def drawn(*lines, size=(480, 240), fill="white"):
    """A plain screen. A line is (x, y, text)."""
    image = Image.new("RGB", size, fill)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(17)
    for x, y, text in lines:
        pen.text((x, y), text, fill="black", font=font)
    return image


def png(image, **options):
    image.save(packed := io.BytesIO(), "PNG", compress_level=1, **options)
    return packed.getvalue()
