"""Wrote `stored/`, with commit 4c4fb1f on PYTHONPATH and /srv/pipeline as the working folder.

Never run it with a later version: what it wrote stands for what users have on their disks.
"""

import io
import json
import shutil
from pathlib import Path

from PIL import Image, ImageDraw

import pipeline
from pipeline.tables import TABLES
from pipeline.warehouse.definitions import VIEWS

SETTINGS = """\
fail_on = "moderate"
workers = 1

[[ignore]]
name = "visitors"
text = '\\d+ visitors'
"""
ACCEPTED = ("text", "visual", "navigation", "extra_step", "lost_step", "lost_trace")


def page(title, *lines, button="#1a56db", error=None, ground="white", left=30):
    image = Image.new("RGB", (560, 400), ground)
    draw = ImageDraw.Draw(image)
    draw.text((left, 20), title, "black", font_size=30)
    for number, line in enumerate(lines):
        draw.text((left, 84 + 40 * number), line, "#222222", font_size=20)
    if button:
        draw.rounded_rectangle((30, 270, 190, 314), 6, button)
        draw.text((110, 292), "Continue", "white", font_size=20, anchor="mm")
    if error:
        draw.text((30, 340), error, "#c81e1e", font_size=20)
    data = io.BytesIO()
    image.save(data, "PNG", optimize=True)
    return data.getvalue()


def basket(total="64.00", visitors=12, **look):
    return page(
        "Your basket", "Two teapots", "Free delivery", f"Total ${total}", f"{visitors} visitors", **look
    )


def payment(**look):
    return page("Payment", "Card ending in 4242", "Billing address on file", "Receipt by email", **look)


HOME = page("Welcome", "Fresh tea every week", "Browse the shelves", button=None)
HELP = page(
    "Help centre",
    "Returns and refunds",
    "Opening hours",
    "Write to us",
    button=None,
    ground="#fdf6e3",
    left=330,
)
SURVEY = page("One question", "How did you hear of us?", "From a friend", button=None, ground="#e8f5e9")
TRACES = {
    "clean": ([HOME, basket()], [HOME, basket()]),
    "ignored": ([HOME, basket()], [HOME, basket(visitors=57)]),
    "text": ([HOME, basket()], [HOME, basket("74.00")]),
    "visual": ([HOME, payment()], [HOME, payment(button="#0b7a3b")]),
    "navigation": ([HOME, payment()], [HOME, HELP]),
    "extra_step": ([HOME, basket()], [HOME, SURVEY, basket()]),
    "lost_step": ([HOME, HELP, basket()], [HOME, basket()]),
    "lost_trace": ([HOME], None),
    "declined": ([basket(), payment()], [basket(), payment(error="Error: your card was declined")]),
    "unreadable": ([HOME], [HOME]),
}

for name, sides in TRACES.items():
    for side, screens in zip(("baseline", "candidate"), sides, strict=True):
        if screens:
            with pipeline.Recorder(f"{side}/{name}.agentlog", blobs="blobs", tags={"suite": "shop"}) as trace:
                for number, screen in enumerate(screens):
                    if number:
                        trace.record_action("click", {"target": "Continue"})
                    trace.record_blob(screen)
Path("candidate/unreadable.agentlog").write_bytes(b"")
Path("settings.toml").write_text(SETTINGS)

night = {"baseline": "baseline", "candidate": "candidate", "config": "settings.toml"}
pipeline.run(**night, run_id="night-1", elements=False)
pipeline.run(**night, run_id="night-2")
seen = pipeline.query(f"select fingerprint from sightings where run_id = 'night-2' and trace in {ACCEPTED}")
pipeline.accept(*sorted(set(seen["fingerprint"].to_pylist())), config="settings.toml", note="As designed")
pipeline.run(**night, run_id="night-3")

answers = {
    view: pipeline.query(f"select columns(*)::varchar from {view} order by all").to_pylist()
    for view in (*(table.name for table in TABLES), *VIEWS)
}
Path("views.json").write_text(json.dumps(answers, ensure_ascii=False, separators=(",", ":")) + "\n")
shutil.copy("drift/dashboard/summary.json", "summary.json")
for folder in ("dashboard", "cache", ".work"):
    shutil.rmtree(f"drift/{folder}")
