import random

import pytest
from PIL import ImageDraw, ImageFont

from pipeline.screens.engine import Engine
from pipeline.settings import ScreenSettings
from tests.screens.scenes import opened, retext, said

CONTROLS = [
    (864, 214, 1238, 252),
    (864, 288, 1238, 326),
    (864, 362, 1238, 400),
    (18, 110, 90, 136),
    (18, 186, 110, 212),
]


def marked(data, seed, palette=None):
    """Outlines in random colours with see-through numbered tags, as set-of-marks agents draw them."""
    image, chance = opened(data), random.Random(seed)
    pen = ImageDraw.Draw(image, "RGBA")
    for number, box in enumerate(CONTROLS, start=seed * 7):
        colour = chance.choice(palette) if palette else tuple(chance.sample(range(10, 220, 15), 3))
        pen.rectangle(box, outline=colour, width=2)
        pen.rectangle((box[2] - 26, box[1] - 18, box[2] - 2, box[1] + 3), (*colour, 230))
        pen.text((box[2] - 22, box[1] - 15), str(number), "white", ImageFont.load_default(13))
    return image


@pytest.mark.parametrize("palette", [None, [(255, 0, 0), (0, 128, 0), (0, 0, 255)]], ids=["random", "fixed"])
def test_the_setting_takes_marks_out_of_the_diff_and_leaves_real_changes(shoot, compare, palette):
    erasing = Engine(ScreenSettings(agent_marks=True))
    before, same = marked(shoot(), 1, palette), marked(shoot(), 2, palette)
    changed = marked(
        shoot(retext("North quay", "South quay") + "$('button').style.background = '#999';"), 2, palette
    )

    assert len(said(compare(before, same))) >= 4
    assert compare(before, same, using=erasing).drift == "none"
    assert said(compare(before, changed, using=erasing)) == [
        ("changed", "North quay", "South quay"),
        ("visual", None, None),
    ]
