"""Records the sample archives: a scripted agent shops in shop.html, and Shadow's SDK writes the traces.

Run `python sample_data/record.py` with the development dependencies, and Chromium on PATH.
"""

import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright
from shadow import _core
from shadow.sdk import Session
from shadow.v02_records import BlobStore, record_blob_ref

HERE = Path(__file__).resolve().parent
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
RECEIPT = b"item,price\nPour-over kettle,42.00\nDelivery,4.50\n"

# What differs from the baseline each night. The shop and the agent each act on the flags they know.
NIGHTS = {
    "baseline": "",
    "earlier/night-1": "",
    "earlier/night-2": "no_tracking no_email",
    "earlier/night-3": "relabel no_returns no_email crash",
    "earlier/night-4": "relabel no_returns no_email discount",
    "candidate": "relabel no_returns no_tracking price declined code long_scroll lost",
}

Action = tuple[str, dict[str, str | int]]


def visit(page: str) -> Action:
    return "goto", {"page": page}


def click(text: str) -> Action:
    return "click", {"text": text}


def fill(label: str, text: str) -> Action:
    return "type", {"label": label, "text": text}


def tasks(flags: list[str]) -> dict[str, list[Action]]:
    add: Action = ("click", {"selector": "#add"})
    code = [click("Verify")] if "code" in flags else []
    scroll: Action = ("scroll", {"pixels": 300 if "long_scroll" in flags else 180})
    all_tasks = {
        "account/newsletter": [visit("account"), click("Just the newsletter")],
        "account/sign_in": [visit("account"), fill("User name", "robin"), click("Continue"), *code],
        "browse/front_page": [visit("home"), click("Search"), click("Orders")],
        "browse/our_story": [visit("home"), click("Our story"), scroll],
        "catalog/grinder_price": [visit("home"), click("Hand grinder")],
        "catalog/search": [visit("search"), fill("What are you looking for?", "kettle"), click("Find")],
        "checkout/add_kettle": [visit("home"), click("Pour-over kettle"), add],
        "checkout/pay_by_card": [
            visit("beans"),
            add,
            click("Check out"),
            fill("Name on card", "Robin Example"),
            click("Pay now"),
        ],
        "orders/receipt": [visit("orders"), click("Receipt"), ("download", {"file": "receipt-0987.csv"})],
        "orders/track_parcel": [visit("orders"), click("Track parcel")],
    }
    if "lost" in flags:
        del all_tasks["account/newsletter"]
    return all_tasks


def perform(page: Page, url: str, action: Action) -> tuple[bytes, str]:
    """Does one action, and returns what the agent then sees with its media type."""
    match action:
        case "goto", {"page": name}:
            page.goto(f"{url}#{name}")
        case "click", {"text": text}:
            page.get_by_text(text, exact=True).click()
        case "click", {"selector": selector}:
            page.click(selector)
        case "type", {"label": label, "text": text}:
            page.get_by_label(label).fill(text)
        case "scroll", {"pixels": pixels}:
            page.evaluate("pixels => scrollBy(0, pixels)", pixels)
        case "download", _:
            return RECEIPT, "text/csv"
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.screenshot(), "image/png"


def embed(session: Session, screenshot: bytes) -> None:
    """Gives the last record a thumbnail as its embedding. Shadow has no public call for that."""
    thumbnail = Image.open(io.BytesIO(screenshot)).convert("L").resize((8, 4))
    vector = [round(value / 255 - 0.5, 3) for value in thumbnail.tobytes()]
    record = session._records[-1]
    record["payload"]["embedding"] = {"model": "thumbnail-8x4", "dim": len(vector), "vec": vector}
    record["id"] = _core.content_id(record["payload"])


def record(page: Page, url: str, task: str, actions: list[Action], archive: Path) -> None:
    store = BlobStore.at(HERE / "blobs")
    tags = {"suite": task.split("/")[0]}
    with Session(archive / f"{task}.agentlog", tags, session_tag=task, auto_instrument=False) as session:
        for step, (tool, arguments) in enumerate(actions):
            call = {"type": "tool_use", "id": f"call_{step}", "name": tool, "input": arguments}
            session.record_chat(
                {"model": "scripted", "messages": [{"role": "user", "content": f"{task}: step {step}"}]},
                {"model": "scripted", "content": [call], "stop_reason": "tool_use"},
            )
            session.record_tool_call(tool, call["id"], arguments)
            blob, mime = perform(page, url, (tool, arguments))
            session.record_tool_result(call["id"], "ok")
            record_blob_ref(session, blob=blob, mime=mime, store=store)
            if task == "catalog/search":
                embed(session, blob)


def crash(archive: Path) -> None:
    """Leaves what a full disk would: one trace cut short in its last line, and one empty."""
    cut = archive / "browse/our_story.agentlog"
    cut.write_bytes(cut.read_bytes()[:-200])
    (archive / "catalog/search.agentlog").write_bytes(b"")


def main() -> None:
    for folder in ("baseline", "candidate", "earlier", "blobs"):
        shutil.rmtree(HERE / folder, ignore_errors=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for number, (night, words) in enumerate(NIGHTS.items()):
            flags = words.split()
            url = f"{(HERE / 'shop.html').as_uri()}?clock=02:1{number}:{17 + 7 * number}&{'&'.join(flags)}"
            for task, actions in tasks(flags).items():
                with browser.new_page(viewport={"width": 1024, "height": 640}) as page:
                    record(page, url, task, actions, HERE / night)
            if "crash" in flags:
                crash(HERE / night)


if __name__ == "__main__":
    main()
