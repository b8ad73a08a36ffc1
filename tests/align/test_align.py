import random
from functools import cache
from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from pipeline.agentlog.blobs import Blob
from pipeline.align.chain import link
from pipeline.align.sketch import sketch, unpack
from pipeline.align.steps import by_best_match
from pipeline.media import Shot, dhash
from pipeline.runner.cache import DiskCache
from tests.compare.archive import blob_id, encode, pick, ref, screen

FIELDS = {"Name": "Mira Holt", "Town": "Oslo", "Quantity": "12", "Voucher": "X7", "Note": "ring twice"}
STEPS = range(8)


def form(step, seconds, scale=1, banner=0, caret=False):
    """Steps 0 to 5 fill in one field each. Later ones are other pages. A clock stands in the corner."""
    page = Image.new("RGB", (960 * scale, 540 * scale), "white")
    draw = ImageDraw.Draw(page)

    def box(*edges, **style):
        draw.rectangle([edge * scale for edge in edges], width=scale, **style)

    def text(x, y, words, size=14, colour="#222"):
        draw.text((x * scale, y * scale), words, colour, ImageFont.load_default(size * scale))

    if banner:
        box(160, 0, 960, banner, fill="#b50")
        text(200, 8, "The winter sale ends on Sunday", colour="white")
    box(0, 0, 160, 540, fill="#234")
    for at, item in enumerate(["Orders", "Stock", "Customers", "Returns", "Reports"]):
        text(20, 40 + 44 * at, item, colour="white")
    if step <= len(FIELDS):
        for at, (label, value) in enumerate(FIELDS.items()):
            top = banner + 30 + 76 * at
            text(200, top, label)
            box(200, top + 22, 700, top + 52, outline="#999")
            text(208, top + 29, value if at < step else "")
    else:
        rng = random.Random(step)
        for at in range(14):
            words = " ".join(rng.choices(list(FIELDS), k=rng.randint(1, 7)))
            text(rng.randrange(200, 500), banner + 20 + 32 * at, words, 20)
    if caret:
        box(320, 57, 320, 77, fill="black")
    text(860, 510, f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}", 20)
    return page


def marked(page, rng):
    """As agents number what can be clicked."""
    for at in range(6):
        colour = tuple(rng.randrange(256) for _ in range(3))
        ImageDraw.Draw(page).rectangle((12, 32 + 44 * at, 140, 62 + 44 * at), outline=colour, width=2)
    return page


CANDIDATES = {
    "plain": lambda step, now: encode(form(step, now)),
    "jpeg": lambda step, now: encode(form(step, now), "JPEG", quality=50),
    "2x": lambda step, now: encode(form(step, now, scale=2), compress_level=1),
    "a banner pushes one column down": lambda step, now: encode(form(step, now, banner=37)),
    "dark theme": lambda step, now: encode(ImageOps.invert(form(step, now))),
}


def as_step(data):
    shot = Shot.of(data)
    return Blob(1, blob_id(data), True, "image/png", None, dhash(shot)), unpack(sketch(shot))


@cache
def flow(kind, start):
    return [as_step(CANDIDATES[kind](step, start + 7 * step)) for step in STEPS]


def aligned(before, after, sketched=None):
    def sketcher(rows, cols):
        if sketched is not None:
            sketched.append((list(rows), list(cols)))
        return [before[i][1] for i in rows], [after[j][1] for j in cols]

    return by_best_match([blob for blob, _ in before], [blob for blob, _ in after], sketcher)


def truth(before, after):
    """The rows in which equal steps pair."""
    places = [{step: at for at, step in enumerate(side)} for side in (before, after)]
    return {(places[0].get(step), places[1].get(step)) for step in {*before, *after}}


def by_records(archive, before, after):
    return pick(
        archive.pair(before, after).compare(elements=False).pairs, "baseline_index", "candidate_index"
    )


@pytest.mark.parametrize("kind", CANDIDATES)
def test_steps_that_differ_by_one_typed_field_find_their_partners(kind):
    before, after = flow("plain", 7200), flow(kind, 7511)
    assert len({blob.dhash for blob, _ in before[:6]}) < 6
    for lacks in product([None, 0, 2, 5], [None, 0, 3, 5, 7]):
        if lacks != (2, 3):  # That is one screen replaced by another.
            kept = [[step for step in STEPS if step != lacking] for lacking in lacks]
            rows = aligned([before[step] for step in kept[0]], [after[step] for step in kept[1]])
            assert set(rows) == truth(*kept), lacks


@pytest.mark.parametrize("replaced", [[0], [3], [5], [2, 3], [0, 1, 2, 3, 4, 5]], ids=str)
def test_a_replaced_screen_stays_one_pair(replaced):
    after = flow("plain", 7511)[:6]
    for at in replaced:
        after[at] = as_step(encode(form(20 + at, 7511)))
    assert aligned(flow("plain", 7200)[:6], after) == [(at, at) for at in range(6)]


WAITING = {
    "clocks that agree on the seconds two steps apart": lambda side, at: form(2, 7200 + 306 * side + 3 * at),
    "a caret that blinks out of phase": lambda side, at: form(2, 7200, caret=(side + at) % 2),
    "boxes in random colours": lambda side, at: marked(form(2, 7200), random.Random(100 * side + at)),
}


@pytest.mark.parametrize("noise", WAITING)
def test_noise_on_a_page_that_stays_opens_no_gap(noise):
    before, after = ([as_step(encode(WAITING[noise](side, at))) for at in range(8)] for side in (0, 1))
    for count in (3, 5, 8):
        assert aligned(before[:count], after[:count]) == [(at, at) for at in range(count)]


def test_only_steps_left_in_doubt_are_sketched():
    before, after, sketched = flow("plain", 7200), flow("plain", 7511), []
    aligned(before[5:], after[5:], sketched)
    aligned(before, [*before[:3], after[3], *before[4:]], sketched)
    aligned(before, before[:3] + before[4:], sketched)
    assert sketched == []
    aligned(before, after[1:], sketched)
    assert sketched == [([0, 1, 2, 3, 4, 5], [0, 1, 2, 3, 4])]


def test_a_repeated_screens_extra_visit_comes_last(archive):
    rows = by_records(archive, [ref("a", 0), ref("b", 0)], [ref("c", 0), ref("d", 0), ref("e", 0)])
    assert rows == [(0, 0), (1, 1), (None, 2)]


@pytest.mark.parametrize("signal", ["id", "dhash", "embedding"])
def test_any_one_signal_in_the_records_is_enough(archive, signal):
    def step(side, name):
        rng = random.Random(name)
        return {
            "id": ref(name),
            "dhash": ref((side, name), rng.getrandbits(64) ^ side),
            "embedding": ref((side, name), vec=[rng.gauss(0, 1) + side / 9 for _ in range(32)]),
        }[signal]

    kept = "abcdef", "xabcef"
    assert set(by_records(archive, *([step(side, name) for name in kept[side]] for side in (0, 1)))) == truth(
        *kept
    )


def test_one_screen_that_moved_does_not_unpair_the_rest(archive):
    hashes = [random.Random(step).getrandbits(64) for step in range(5)]
    before, after = ([ref((side, at), dhash) for at, dhash in enumerate(hashes)] for side in (0, 1))
    spinner = ref("spinner", 0)
    rows = by_records(archive, [spinner, *before], [*after, spinner])
    assert rows == [(0, None), *((at + 1, at) for at in range(5)), (None, 5)]


def long_edit(count):
    """A detour of 15% of the steps in the baseline, one in the candidate, and a few single losses."""
    detour = count * 15 // 100
    before = [step for step in range(count) if not count * 2 // 3 <= step < count * 2 // 3 + detour]
    after = [
        step for step in range(count) if not count // 9 <= step < count // 9 + detour and step % 211 != 5
    ]
    return before, after


def test_long_traces_align_by_their_hashes(archive):
    kept = long_edit(2400)
    sides = (
        [ref((side, step), random.Random(step).getrandbits(64) ^ side) for step in kept[side]]
        for side in (0, 1)
    )
    assert set(by_records(archive, *sides)) == truth(*kept)


def test_long_traces_with_one_dhash_align_by_their_pixels():
    @cache
    def patch(words):
        page = Image.new("RGB", (640, 32), "white")
        ImageDraw.Draw(page).text((20, 8), words, "black", font_size=14)
        return unpack(sketch(Shot.of(encode(page, compress_level=1))))

    def step(side, number):
        clock = patch(f"0{2 + side}:10:{(3 * number + 20 * side) % 60:02}")
        ink = np.vstack([patch(f"Page {number // 40} of the stock list"), patch(f"Row {number % 40}"), clock])
        return Blob(1, f"{side}:{number}", True, "image/png", None, 0), ink

    kept = long_edit(2400)
    assert set(aligned(*([step(side, number) for number in kept[side]] for side in (0, 1)))) == truth(*kept)


def test_the_pairings_scored_grow_near_linearly():
    def scored(count):
        before, after = map(np.array, long_edit(count))
        sizes = []

        def likeness(rows, cols):
            sizes.append(len(rows) * len(cols))
            return np.where(before[rows, None] == after[cols], 1.0, 0.01)

        assert len(link(range(len(before)), range(len(after)), likeness)) == len({*before} & {*after})
        return sum(sizes)

    assert scored(8000) < 16 * scored(1000)


def test_a_warm_cache_gives_the_same_rows_and_decodes_nothing_for_alignment(archive, tmp_path):
    shots = [screen("Name", "Mira"), screen("Name", "Mira", "Oslo"), screen("Name", "Mira", "Oslo", "12")]
    archive.pair(
        [archive.stored(data) for data in shots], [archive.stored(data + b"\0") for data in shots[::2]]
    )
    cache, opened = DiskCache(str(tmp_path / "cache"), 2**20), []
    cold = archive.compare(cache=cache)
    warm = archive.compare(cache=cache, may_open=lambda digests: opened.append(len(digests)) or True)
    assert pick(cold.pairs, "candidate_index", "drift") == [(0, "none"), (None, "severe"), (1, "none")]
    assert (warm, opened) == (cold, [2, 2])
