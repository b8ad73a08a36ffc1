import random

import numpy as np
import pytest
from PIL import ImageDraw, ImageFont

from pipeline.screens.engine import Engine
from pipeline.screens.noise.overlays import bare, mended
from pipeline.screens.pixels.screen import Screen
from pipeline.settings import ScreenSettings
from tests.screens.marking import marking
from tests.screens.scenes import insert, jpeg, opened, retext, said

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


def screen(data):
    return Screen(np.asarray(opened(data)))


@pytest.mark.parametrize(
    ("style", "colours", "lossy"),
    [
        ("dashed", "random", False),
        ("dashed", "black", False),
        ("washed", "palette", False),
        ("solid", "palette", False),
        ("solid", "palette", True),
    ],
)
def test_marks_of_each_style_are_noticed_unasked_and_nothing_else_is_erased(shoot, style, colours, lossy):
    data = shoot(marking(style, colours, 1))
    plain, shown = screen(shoot()), screen(jpeg(data, 85) if lossy else data)
    found = bare(shown, live=True, marks=False).screen

    def wrong(it):
        return np.abs(it.rgb.astype(int) - plain.rgb).max(axis=2) > (60 if lossy else 12)

    assert np.count_nonzero(wrong(found) & (found.painted == 0)) < 0.06 * np.count_nonzero(wrong(shown))
    table = np.s_[230:440, 230:810]
    assert not found.painted[table].any()
    assert np.array_equal(found.rgb[table], shown.rgb[table])
    assert bare(shown, live=False, marks=False).screen is shown


def test_marks_are_noticed_on_a_dense_display(shoot):
    assert len(bare(screen(shoot(marking("solid", "random", 1), scale=2)), live=True, marks=False).tags) > 10


def test_a_page_keeps_its_own_outlines_and_counts(shoot):
    cards = "".join(
        f"""<p style="position: relative; border: 2px solid {colour}; border-radius: {radius}px">
        <b style="position: absolute; left: -2px; top: -12px; background: {colour}; color: white;
           font-size: 12px; padding: 0 6px; border-radius: {radius}px">{count}</b>Berth</p>"""
        for colour, radius, count in [
            ("red", 9, 1),
            ("teal", 9, 2),
            ("blue", 9, 3),
            ("purple", 0, "Kept"),
        ]
    )
    shown = screen(shoot(insert("afterend", "h1", cards)))

    assert bare(shown, live=True, marks=False).screen is shown


def test_a_tag_that_another_mark_crosses_is_no_change_though_a_ticked_box_is(shoot):
    def crossed(colour, ticked):
        image = opened(shoot(marking("solid", "palette", 1)))
        pen = ImageDraw.Draw(image)
        pen.rectangle((1000, 235, 1023, 258), colour)
        pen.text((1004, 238), "21", "white", ImageFont.load_default(13))
        pen.rectangle((1100, 235, 1115, 250), "blue" if ticked else "white", "grey")
        pen.text((1104, 236), "x", "white", ImageFont.load_default(13))
        pen.rectangle((990, 251, 1030, 252), "#eee")
        return bare(Screen(np.asarray(image)), live=True, marks=False)

    old, new = mended(crossed("#b33", False), crossed("#39c", True))

    assert np.array_equal(old.rgb[235:259, 1000:1024], new.rgb[235:259, 1000:1024])
    assert not np.array_equal(old.rgb[235:251, 1100:1116], new.rgb[235:251, 1100:1116])
