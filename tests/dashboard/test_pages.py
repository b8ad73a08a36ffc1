"""The pages, opened from disk in Chromium."""

import base64
import io
import json
import re
import shutil

import pytest
from PIL import Image

import pipeline
from pipeline.dashboard.build import build
from pipeline.dashboard.pictures import MAX_PICTURES
from pipeline.storage import Location
from tests.warehouse.nights import CLEAN, ask, change, problem, publish, trace

expect = pytest.importorskip("playwright.sync_api", reason="needs the `dev` extra").expect

HOSTILE = "</script><img src=x onerror=alert(1)> \"'&amp; {{7*7}} #?=%41+ é"


def visit(page, out, *links):
    page.goto((out / "dashboard/index.html").as_uri())
    for name in links:
        page.get_by_role("link", name=name, exact=True).first.click()


def loaded(images):
    return images.evaluate_all(
        "all => Promise.all(all.map(image => image.decode().then(() => image.naturalWidth)))"
    )


def test_the_first_screen_tells_the_night(page, demo):
    visit(page, demo)
    expect(page.locator("h1")).to_have_text("6 of 10 traces drifted, and 1 more could not be fully checked.")
    expect(page.locator(".tile.severe")).to_have_text(re.compile(r"Severe\s+3\s+↑ from 0"))
    expect(page.locator("#gaps")).to_contain_text("account/newsletter")
    price = page.locator(".example", has_text='"$64.00" → "$74.00"')
    expect(price.locator("svg.crop .box")).to_have_count(2)
    for part in (page.locator("#trend svg").first, page.locator("#gaps li"), price):
        expect(part).to_be_in_viewport(ratio=1)
    states = page.locator("#findings .state").all_inner_texts()
    assert list(dict.fromkeys(states)) == ["new", "recurring", "flaky", "unchecked", "resolved", "accepted"]
    assert sorted(states) == [state for (state,) in ask(demo, "select state from findings order by 1")]


def test_the_bars_of_the_trend_are_as_tall_as_the_view_says(page, demo):
    visit(page, demo)
    heights = page.locator("#trend .serie-1 rect").evaluate_all(
        "bars => bars.map(bar => bar.getBBox().height)"
    )
    counts = [count for (count,) in ask(demo, "select moderate from drift_trend order by finished_at")]
    assert [height / max(heights) for height in heights] == pytest.approx(
        [n / max(counts) for n in counts], abs=0.01
    )


def test_the_list_is_searched_and_filtered_and_keeps_that_in_its_address(page, demo):
    visit(page, demo, "Traces")
    names = page.locator("#rows td:nth-child(2) > a")
    expect(names).to_have_text(
        [
            name
            for (name,) in ask(demo, "select trace from trace_drift where run_id = 'night-5' order by rank")
        ]
    )
    page.get_by_label("Search").fill("DECLINED card")
    expect(names).to_have_text(["checkout/pay_by_card"])
    page.get_by_label("Search").fill("")
    page.get_by_label("Tag").fill("suite=account")
    expect(names).to_have_text(["account/sign_in", "account/newsletter"])
    page.get_by_label("missing").check()
    page.reload()
    expect(names).to_have_text(["account/newsletter"])


def test_a_finding_leads_to_all_its_traces(page, demo):
    visit(page, demo)
    page.locator("#findings tr", has_text="Free returns").get_by_role("link", name="2", exact=True).click()
    expect(page.locator("#rows td:nth-child(2) > a")).to_have_text(
        ["checkout/pay_by_card", "checkout/add_kettle"]
    )


def test_a_trace_opens_at_its_first_drift_with_a_gap_and_the_action(page, demo):
    visit(page, demo, "account/sign_in")
    current = page.locator(".frame[aria-current]")
    expect(page.locator("#pair-title")).to_contain_text("Step 3 of 4")
    expect(current.locator("figure")).to_have_text(["Not in the baseline", 'click(text="Continue")'])
    assert loaded(page.locator(".frame img")) == [1024] * 7


def test_a_pair_has_boxes_scores_keys_a_slider_and_a_link(page, demo):
    visit(page, demo, "checkout/pay_by_card")
    title = page.locator("#pair-title")
    for key, step in (("", 2), ("ArrowLeft", 1), ("n", 2), ("ArrowRight", 3), ("n", 5)):
        if key:
            page.keyboard.press(key)
        expect(title).to_contain_text(f"Step {step} of 5")
    page.reload()
    expect(page.locator("#changes li").first).to_contain_text("Your card was declined")
    where = "where run_id = 'night-5' and trace = 'checkout/pay_by_card' and pair_index = 4"
    [(hamming, *box)] = ask(
        demo,
        f"select hamming, x0, y0, x1, y1 from pairs join changes using (run_id, trace, pair_index) "
        f"{where} and element_type = 'error'",
    )
    expect(page.locator("#facts dd").first).to_have_text(str(hamming))
    mark = page.locator(".candidate [data-change='0']").bounding_box()
    image = page.locator(".candidate img").bounding_box()
    drawn = (mark["x"] - image["x"], mark["y"] - image["y"], mark["width"], mark["height"])
    assert [length * 1024 / image["width"] for length in drawn] == pytest.approx(
        [box[0], box[1], box[2] - box[0], box[3] - box[1]], abs=1
    )

    page.keyboard.press("s")
    page.get_by_role("slider").fill("20")
    expect(page.locator(".stack .candidate")).to_have_css("clip-path", "inset(0px 0px 0px 20%)")
    page.keyboard.press("j")
    expect(page.locator("h1")).to_have_text("account/sign_in")


def test_embeddings_and_blobs_that_are_no_images_are_shown(page, demo):
    visit(page, demo, "Traces", "orders/receipt")
    expect(page.locator(".frame .gap")).to_have_text(["text/csv"] * 2)
    visit(page, demo, "Traces", "catalog/search")
    page.locator(".frame").last.click()
    expect(page.locator("#facts")).to_contain_text(re.compile(r"Cosine(1|0\.99\d*)Severitynone \(semantic\)"))
    expect(page.locator("#changes")).to_contain_text("ignored: clock")


def test_an_unreadable_trace_says_why(page, demo):
    page.goto((demo / "dashboard/runs/night-3/index.html").as_uri())
    expect(page.locator("#gaps .badge")).to_have_text(["incomplete", "severe", "unchecked"])
    page.locator("#gaps").get_by_text("catalog/search", exact=True).click()
    expect(page.locator("#notices")).to_contain_text("empty_file")


@pytest.mark.parametrize("name", ["index.html", "traces.html", "trace.html"])
def test_a_copied_run_folder_works_narrow_and_dark(page, demo, tmp_path, name):
    shutil.copytree(demo / "dashboard/runs/night-5", tmp_path / "artifact")
    page.set_viewport_size({"width": 375, "height": 800})
    page.emulate_media(color_scheme="dark")
    page.goto((tmp_path / "artifact" / name).as_uri())
    expect(page.locator("main")).to_contain_text("Your card was declined")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 64


def test_text_from_traces_stays_text(page, tmp_path):
    rows = trace(
        "moderate",
        pairs=[{"baseline_action": HOSTILE, "reason": HOSTILE}],
        changes=[change(after_text=HOSTILE)],
        problems=[problem(HOSTILE, incomplete=False, path=HOSTILE)],
        tags=[("baseline", HOSTILE, HOSTILE)],
    )
    publish(tmp_path, {HOSTILE: rows, "__proto__": CLEAN})
    build(Location.of(tmp_path))
    visit(page, tmp_path)
    expect(page.locator("#new h3")).to_contain_text(HOSTILE)
    page.locator("#tags a").click()
    expect(page.locator("#rows td:nth-child(2) > a")).to_have_text([HOSTILE])
    page.locator("#rows td:nth-child(2) > a").click()
    for part in ("h1", "#notices", "#strip", "#changes"):
        expect(page.locator(part)).to_contain_text(HOSTILE)
    expect(page.locator("img")).to_have_count(0)


def test_10_000_traces_stay_small_and_every_cap_is_stated(page, tmp_path):
    def drifted(number):
        pairs = [{"candidate_blob_id": f"sha256:{number * 3 + step:064x}"} for step in range(3)]
        return trace(
            "moderate", pairs=pairs, changes=[change(str(number))], tags=[("baseline", "n", str(number))]
        )

    publish(tmp_path, {f"t{number:04}": drifted(number) for number in range(10_000)})
    build(Location.of(tmp_path))
    assert (tmp_path / "dashboard/index.html").stat().st_size < 200_000
    visit(page, tmp_path)
    expect(page.locator("#findings")).to_contain_text("9,950 more are left out")
    expect(page.locator("#tags")).to_contain_text("20 of 10,000")
    expect(page.locator("#picture-cap")).to_contain_text(f"leaves out {20_001 - MAX_PICTURES:,}")
    visit(page, tmp_path, "Traces")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("#rows tr")).to_have_count(400)
    for name, text in (("t6000", "Step 1 of 3"), ("t9999", "Its steps are left out")):
        page.get_by_label("Search").fill(name)
        page.get_by_role("link", name=name).click()
        expect(page.locator("main")).to_contain_text(text)
        page.go_back()


def test_inline_screenshots_get_pictures(page, tmp_path):
    for side, colour in (("baseline", "blue"), ("candidate", "white")):
        data = io.BytesIO()
        Image.new("RGB", (320, 200), colour).save(data, "WEBP")
        url = "data:image/png;base64," + base64.b64encode(data.getvalue()).decode()
        message = {"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}
        records = [("metadata", {}), ("chat_request", {"messages": [message]})]
        (tmp_path / side).mkdir()
        (tmp_path / side / "t.agentlog").write_text(
            "".join(
                json.dumps({"version": "0.1", "kind": kind, "payload": body}) + "\n" for kind, body in records
            )
        )
    pipeline.run(tmp_path / "baseline", tmp_path / "candidate", out=tmp_path / "out", workers=1)
    for side in ("baseline", "candidate"):
        shutil.rmtree(tmp_path / side)
    pipeline.report(out=tmp_path / "out")  # The pictures outlive their archives.

    visit(page, tmp_path / "out", "t")
    expect(page.locator("#viewer img")).to_have_count(2)
    assert loaded(page.locator("#viewer img")) == [320, 320]
