"""What the baselines are taken to show, on screens given as their lines, so that each misreading is exact."""

import zlib

import pytest

from pipeline.baseline.evidence import Evidence, Stay
from pipeline.baseline.looks import Looks
from pipeline.baseline.normal import Normal
from pipeline.baseline.passage import Passage
from pipeline.baseline.phrases import placeholders
from pipeline.baseline.states import Run
from pipeline.baseline.survey import survey
from pipeline.baseline.views import Line, View
from pipeline.media import Shot
from pipeline.screens.model import Box
from tests.screens.scenes import drawn, png

HEADER = ((20, 10, "Corner Coffee"), (300, 10, "Our story"), (520, 10, "Sign out"))


def view(*lines, hidden=()):
    """A line is (x, y, words). The pointer is on those in `hidden`."""

    def line(x, y, words):
        box, look = Box(x, y, x + 7 * len(words), y + 14), zlib.crc32(words.encode())
        return Line(words, box, "label", look, 255, (200, 200, 200), True, words in hidden)

    return View(str(lines), (640, 400), tuple(line(*it) for it in (*HEADER, *lines)))


def stays(views):
    return [Stay(run, 0, [0], [it]) for run, it in enumerate(views)]


def suspects(candidate, baselines, *other_pages):
    evidence = Evidence(candidate, stays(baselines), True, [stays(it) for it in (baselines, *other_pages)])
    found = survey(Passage(evidence, (), ()), set())
    return {side.view.lines[at].words for side in (found.before, found.after) for at in side.suspects}


def rotating(*words):
    return [view((20, 110, it)) for it in words]


def test_another_pages_rotating_text_does_not_excuse_a_steady_word_beside_a_number():
    receipts = rotating(*(f"Receipt {number} sent" for number in (5, 7, 9, 11)))
    offers = rotating("Half price teapots", "Free gift wrap", "Win a grinder", "Try our cocoa")

    assert suspects(view((20, 110, "Receipt 31 sent")), receipts, offers) == set()
    assert "Refund 31 sent" in suspects(view((20, 110, "Refund 31 sent")), receipts, offers)


@pytest.mark.parametrize(("steady", "flagged"), [("Teapot", False), ("Basket", True)])
def test_runs_that_agree_on_a_card_of_the_rotation_agree_by_chance(steady, flagged):
    cards = rotating("Teapot", "Grinder", "Scales"), rotating("Filters", "Teapot", "Kettle")

    assert bool(suspects(view((20, 110, "Grinder")), rotating(*[steady] * 3), *cards)) == flagged


def shelf(*names):
    cards = [(20 + 150 * at, 110, name) for at, name in enumerate(names)]
    return view(*cards, *((x, 130, f"${sum(name.encode()) % 97}.50") for x, _, name in cards))


@pytest.mark.parametrize(("first", "flagged"), [("Tray", False), ("Basket", True)])
def test_a_card_rotates_with_its_row_if_its_words_turn_up_there(first, flagged):
    others = ("Spoon", "Tray", "Mat"), ("Tin", "Lid", "Bag"), ("Cup", "Mat", "Jug"), ("Jug", "Kettle", "Tin")

    found = suspects(shelf("Grinder", "Scales", "Cup", "Lid"), [shelf(first, *it) for it in others])

    assert ("Grinder" in found) == flagged


def test_a_card_may_take_the_place_of_its_neighbour():
    baselines = [
        shelf("Filters", "Spoon", "Tray", "Mat"),
        shelf("Jug", "Tin", "Lid", "Bag"),
        shelf("Cup", "Tray", "Mat", "Spoon"),
        shelf("Teapot", "Grinder", "Scales", "Kettle"),
    ]

    assert suspects(shelf("Grinder", "Scales", "Cup", "Jug"), baselines) == set()


def test_letters_lost_under_the_pointer_do_not_make_a_line_unsteady():
    whole, covered, cut = "Read the handbook first.", "Read the ndbook first.", "Read the ndbook"
    baselines = [view((20, 110, it), hidden=[covered]) for it in (covered, whole, whole, covered)]

    assert covered in suspects(view((20, 110, cut), hidden=[cut]), baselines)


@pytest.mark.parametrize(("cell", "flagged"), [("2026-05-19", False), ("NaN", True)])
def test_a_placeholder_is_no_entry_of_a_list(cell, flagged):
    def journal(cells):
        return view(*((20, 90 + 26 * at, it) for at, it in enumerate(cells)))

    baselines = [journal(f"2026-05-{day:02}" for day in range(last, 0, -1)) for last in (9, 10, 11, 12)]
    candidate = journal(cell if day == 19 else f"2026-05-{day}" for day in range(24, 12, -1))

    assert (cell in suspects(candidate, baselines)) == flagged


def test_a_placeholder_is_known_where_the_space_before_it_was_not_read():
    assert placeholders("adminundefined B, totalNaN, valuenull") == {"undefined", "nan", "null"}
    assert not placeholders("Nullable manila banana, annulled")


def test_a_detour_to_a_page_much_like_a_milestone_does_not_take_its_place():
    def page(*words):
        return view(*((20, 100 + 30 * at, it) for at, it in enumerate(words)))

    menu = ("Front page", "Handbook", "All notices", "Old versions")
    start, editor, saved = (page(*(f"{name} {it}" for it in "abcdef")) for name in ("Start", "Edit", "Done"))
    notices, media = (
        page(*menu, "There are no notices", "Last edited", "Print"),
        page(*menu, "Nothing was found", "Upload"),
    )
    usual, wandering = [start, notices, editor, saved], [start, notices, editor, media, editor, saved]
    runs = [Run(views, [None] * len(views)) for views in (usual, wandering, usual, usual)]
    normal = Normal(runs)
    assert normal.states.of_runs[1][1] == normal.states.of_runs[1][3]

    assert [stay.views for stay in normal.stays[1]] == [[notices]] * 4
    assert [leg.visit.steps for leg in normal.follow(runs[1]).legs if leg.milestone == 1] == [(1,)]


@pytest.mark.parametrize(("fill", "moved"), [("white", True), ("#ffe0e0", False)])
def test_a_line_that_only_moved_has_not_changed_its_look(fill, moved):
    before, after = view((20, 110, "Continue")), view((20, 150, "Continue"))
    shots = {
        before: Shot.of(png(drawn((20, 106, "Continue"), size=before.size))),
        after: Shot.of(png(drawn((20, 146, "Continue"), size=after.size, fill=fill))),
    }
    looks = Looks(Evidence(after, stays([before]), True), (), shots.get)

    assert looks.only_moved(after.lines[-1].box) == moved
