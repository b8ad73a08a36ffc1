"""What the caller knows of a pair changes how it is compared, and is part of the cache's key."""

from PIL import ImageDraw

from pipeline.media import Shot
from pipeline.screens.engine import Engine
from pipeline.screens.model import Box, Stance
from pipeline.screens.recent import Recent
from pipeline.settings import ScreenSettings
from tests.screens.scenes import drawn, png, said


def test_nothing_in_a_mask_is_reported_and_the_rest_of_its_line_is(engine):
    def page(count, state, colour):
        image = drawn((40, 40, f"{count} parcels are {state}"))
        ImageDraw.Draw(image).rectangle((300, 120, 440, 200), colour)
        return Shot.of(png(image))

    masks = (Box(36, 36, 72, 64), Box(300, 120, 441, 201))
    stance, before = Stance(masks_before=masks, masks_after=masks), page(120, "held", "teal")

    assert len(said(engine.compare(before, page(485, "held", "gold"), ()))) == 2
    assert engine.compare(before, page(485, "held", "gold"), (), stance).drift == "none"
    assert said(engine.compare(before, page(485, "lost", "gold"), (), stance)) == [
        ("changed", "parcels are held", "parcels are lost")
    ]


def test_the_same_page_is_never_another(engine):
    before, after = (
        Shot.of(png(drawn(*((x, 20 + 40 * n, word) for n, word in enumerate(words.split())))))
        for x, words in ((20, "Antwerp Bergen Esbjerg Hamburg"), (260, "Lemons Quinces Walnuts Apricots"))
    )

    assert engine.compare(before, after, ()).finding_kind == "navigation"
    assert len(said(engine.compare(before, after, (), Stance(same_page=True)))) == 8


def test_a_page_is_read_once_for_all_runs(engine):
    shot = Shot.of(png(drawn((40, 40, "Kept on the shelf"))))
    assert [text.words for text in engine.page(shot).texts] == ["Kept on the shelf"]
    assert engine.page(shot) is engine.page(shot)

    later = Engine(ScreenSettings(), engine.cache).page(shot)

    assert [text.words for text in later.texts] == ["Kept on the shelf"]
    assert "layout" not in vars(later)


def test_memory_forgets_what_was_used_longest_ago():
    memory = Recent(6, len)
    for key in "abc":
        memory.put(key, b"12")
    memory.get("a")
    memory.put("d", b"12")

    assert [key for key in "abcd" if memory.get(key)] == ["a", "c", "d"]
