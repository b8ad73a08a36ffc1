import cv2
import numpy as np
import pytest

from pipeline.media import Shot
from pipeline.screens.model import Box, Stance
from pipeline.screens.noise.passing import variations
from pipeline.screens.pixels.screen import Screen, boxes_of, kernel, strongest
from tests.screens.scenes import jpeg, opened, retext, said

PAGE = """<style>
body { font: 15px/1.5 "DejaVu Sans"; color: #20262e; margin: 0; padding: 60px 20px } p { margin: 14px 0 }
a { color: #1a62c5; text-decoration: none } input, textarea { border: 1px solid #bbb; padding: 6px }
button { background: #2b7a4b; color: white; border: 0; border-radius: 5px; padding: 9px 18px; font: inherit }
i { display: inline-block; width: 18px; height: 18px; border: 3px solid #ddd; border-radius: 50%;
    border-top-color: #333; margin-left: 8px; vertical-align: middle }
input { margin-right: 20px; width: 90px }
#date { border-radius: 30px } #row { padding: 6px } #card { border: 1px solid #ccc; padding: 40px 10px }
#bar { position: fixed; inset: 0 0 auto; padding: 8px 16px; font-size: 13px; display: flex; gap: 6px }
#cell { width: 22px; height: 10px; border: 1px solid; margin-top: 4px } #clock { flex: 1 }
</style><div id=bar><span id=clock>9:41</span><span id=left>80%</span><div id=cell></div></div>
<p><a href=# id=link>Shipping papers</a> cost <span id=price>$12.50</span><i></i></p>
<p><input id=name> <input id=town value=Leith></p><p><input id=date> <input type=radio id=dot></p>
<textarea></textarea><p><button>Send papers</button></p>
<div id=row>Berth 4 is free <b id=step style="font-size: 26px; margin-left: 30px">6</b></div>
<div id=card>Tides</div>"""


def css(selector, style):
    return f"document.querySelectorAll('{selector}').forEach(it => it.style.cssText += '{style}');"


def text(selector, words):
    return f"document.querySelector('{selector}').textContent = '{words}';"


@pytest.fixture(scope="module")
def kinds(chromium):
    """The kinds of the differences that two scripts make to the page."""
    tab = chromium[0].new_page(viewport={"width": 420, "height": 800})

    def shown(script):
        tab.set_content(PAGE)
        tab.evaluate(f"() => {{ {script} }}")
        return Screen(np.asarray(opened(tab.screenshot())))

    plain = shown("")

    def judged(script, earlier="", pointed=(False, False)):
        before, after = shown(earlier) if earlier else plain, shown(script)
        differs = (strongest(cv2.absdiff(before.rgb, after.rgb)) > 3).view(np.uint8)
        boxes = boxes_of(cv2.morphologyEx(differs, cv2.MORPH_CLOSE, kernel(9, 5)))
        boxes = [box for box in boxes if box.area > 4]
        pointers = [{True: boxes[:1], False: [], "away": [Box(400, 780, 415, 800)]}[it] for it in pointed]
        return set(variations(before, after, [(box, box) for box in boxes], pointers))

    yield judged
    tab.close()


@pytest.mark.parametrize(
    ("script", "kind"),
    [
        ("document.querySelector('#name').focus()", "focus"),
        ("document.querySelector('textarea').focus()", "focus"),
        (css("#town", "border-color: #86b7fe; box-shadow: 0 0 0 4px #0d6efd40"), "focus"),
        (css("button", "outline: 1px dotted black; outline-offset: 2px"), "focus"),
        (css("#date", "border-color: #222; box-shadow: 0 0 0 2px #222"), "focus"),
        (css("#link", "text-decoration: underline"), "hover"),
        (css("#link", "color: #0b3a7d"), "hover"),
        (css("#link", "color: #555; background: #eee"), "hover"),
        (css("button", "background: #22633c"), "hover"),
        (css("#row", "background: #f2f2f2"), "hover"),
        (css("i", "rotate: 130deg"), "spinner"),
        (css("i", "rotate: 25deg"), "spinner"),
        (text("#clock", "10:07") + text("#left", "9%"), "status bar"),
    ],
)
def test_what_varies_on_any_live_screen_is_named_in_both_directions(kinds, script, kind):
    assert kinds(script) == kinds(";", earlier=script) == {kind}


@pytest.mark.parametrize(
    "script",
    [
        css("#name", "border-color: #dc3545; box-shadow: 0 0 0 3px #dc354540"),
        css("#name", "visibility: hidden"),
        css("input:not(#dot)", "border-color: #222"),
        css("#card", "border-color: black"),
        "document.querySelector('#dot').checked = true",
        css("#price", "text-decoration: underline"),
        css("#price", "color: #1a62c5"),
        css("#link", "text-decoration: line-through"),
        css("#link", "color: #c00"),
        css("#link", "color: #aaa"),
        css("button", "opacity: 0.65"),
        css("button", "background: #888"),
        css("button", "background: #b33"),
        css("#row", "background: #fdecec"),
        css("#row", "background: #f2f2f2") + text("#step", "8"),
        css("#card", "background: #f2f2f2"),
        css("i", "visibility: hidden"),
        css("i", "border-color: #333"),
        css("i", "border-top-color: red; rotate: 90deg"),
        text("#step", "9"),
    ],
)
def test_a_change_that_looks_like_one_of_them_stays_a_change(kinds, script):
    assert kinds(script) == {None}


def test_a_header_with_no_battery_is_no_status_bar(kinds):
    header = css("#cell", "visibility: hidden")

    assert kinds(header + text("#left", "3"), earlier=header) == {None}


def test_the_pointer_is_evidence_for_hover_and_against_it(kinds):
    underline, tint = css("#price", "text-decoration: underline"), css("button", "background: #22633c")

    assert kinds(underline, pointed=("away", True)) == {"hover"}
    assert kinds(tint, pointed=("away", "away")) == {None}
    assert kinds(css("button", "opacity: 0.5"), pointed=("away", True)) == {None}
    assert kinds(css("#link", "color: #c00"), pointed=("away", True)) == {None}


@pytest.mark.parametrize("price", ["$418.75", "€41875"])
def test_the_fringe_that_jpeg_gives_a_changed_price_is_no_focus_ring(shoot, engine, price):
    before, after = Shot.of(shoot()), Shot.of(jpeg(shoot(retext("€418.75", price))))

    assert said(engine.compare(before, after, (), Stance(live=True))) == [("changed", "€418.75", price)]
