"""Three nights in live mode, as rows with real pictures, that hold one of everything the pages show."""

import hashlib
import io
import json

from PIL import Image, ImageDraw

import pipeline
from tests.warehouse.nights import CLEAN, UNREADABLE, change, problem, publish, trace

WIDTH, HEIGHT = 1920, 1080
PRICE = {"x0": 1500, "y0": 700, "x1": 1560, "y1": 716}
SCROLL = 200


def store(folder, data):
    digest = hashlib.sha256(data).hexdigest()
    (folder / digest[:2]).mkdir(parents=True, exist_ok=True)
    (folder / digest[:2] / digest[2:]).write_bytes(data)
    return f"sha256:{digest}"


def box(x0, y0, x1, y1, shift=0):
    """The same box on both sides, but for the baseline's being `shift` lower."""
    edges = {"x0": x0, "y0": y0, "x1": x1, "y1": y1}
    return edges | {f"before_{name}": at + shift * name.startswith("y") for name, at in edges.items()}


def three_nights(out):
    blobs = out.parent / "blobs"

    def shot(title, price="", at=0, height=HEIGHT):
        image, data = Image.new("L", (WIDTH, height), "white"), io.BytesIO()
        draw = ImageDraw.Draw(image)
        draw.text((80, 60), title, "black", font_size=90)
        draw.text((PRICE["x0"], PRICE["y0"] + at), price, "black", font_size=16)
        image.save(data, "PNG", compress_level=1)
        return store(blobs, data.getvalue())

    def step(index, before, after, **columns):
        pair = {"drift": "none", "mime": "image/png", "severity": "none", "tier": "phash", "hamming": 3}
        for side, blob in (("baseline", before), ("candidate", after)):
            pair |= {f"{side}_index": index if blob else None, f"{side}_blob_id": blob}
            pair |= {f"{side}_width": WIDTH, f"{side}_height": HEIGHT} if blob else {}
        return pair | columns

    home, offer, cart, thanks = map(shot, ("Home", "Offer", "Cart", "Thanks"))
    start = step(0, home, home, milestone=True, page="Home", varied_share=0.25)
    varied = {"ignored_by": "varies", "variation": "time", "drift": "none", "element_type": "label"}
    clock = change(
        "clock", before_text="3 days ago", after_text="4 days ago", **varied, **box(80, 300, 400, 340)
    )
    detour = [step(n, None, offer, drift="minor", detour=True) for n in (1, 2)]
    dearer = step(
        3, shot("Grinder", "$64.00", SCROLL), shot("Grinder", "$74.00"), drift="moderate", scroll_dy=-SCROLL
    )
    price = {"pair_index": 3, "before_text": "Now only $64.00", "after_text": "Now only $74.00"}

    def priced(*more):
        return trace(
            "moderate",
            pairs=[start, *detour, dearer, step(4, thanks, thanks)],
            changes=[clock, change("price", **price, **box(**PRICE, shift=SCROLL)), *more],
            cause="site",
            cause_index=3,
            first_drift_index=1,
            outcome="the site changed at step 4",
            task="Buy the hand grinder",
            baseline_answer="It costs $64.00",
            candidate_answer="It costs $74.00",
            tags=[("candidate", "suite", "catalog")],
        )

    def appeared(n, **columns):
        edges = {"x0": 100 + 200 * (n % 8), "y0": 400 + 60 * (n // 8)}
        edges |= {"x1": edges["x0"] + 150, "y1": edges["y0"] + 20}
        return change(
            f"word{n}", change="appeared", before_text=None, after_text=f"word{n}", **edges, **columns
        )

    missed = {"finding_kind": "missed_milestone", "fingerprint": "missed", "reason": "never reached Thanks"}
    gone = {"candidate_index": None, "finding_kind": "unmatched_trace"}
    error = change("error", change="appeared", element_type="error", after_text="Declined", drift="severe")
    wandered = trace(
        "minor", pairs=[start, *detour], changes=[clock], outcome="ended as usual after a detour"
    )
    tonight = {
        **{f"price/{n}": priced() for n in range(44)},
        "card": priced(*(appeared(n, pair_index=3, region="card") for n in range(3))),
        "gave_up": trace(
            "severe",
            pairs=[
                start,
                step(1, cart, cart),
                step(2, thanks, None, drift="severe", milestone=True, **missed),
            ],
            cause="agent",
            cause_index=2,
            ending="elsewhere",
            outcome="the agent stopped before Thanks",
            tags=[("candidate", "suite", "checkout")],
        ),
        "noisy": trace(
            "moderate",
            pairs=[step(0, shot("Tall", height=6000), shot("Taller", height=6000), drift="moderate")],
            changes=[
                change("look", change="visual", before_text=None, after_text=None, **box(0, 0, 50, 50)),
                *(appeared(n) for n in range(10, 90)),
            ],
        ),
        "cut": trace("severe", changes=[error], problems=[problem("cut_short")]),
        "empty": UNREADABLE,
        **{
            f"gone/{n}": trace("severe", "baseline_only", pairs=[gone | {"fingerprint": f"g{n}"}])
            for n in range(60)
        },
        **{f"fine/{n:03}": CLEAN for n in range(400)},
        "wandered": wandered,
    }
    fixed = change("fixed", before_text="Mended", after_text="since")
    run = {"mode": "live", "blob_stores": json.dumps([str(blobs)])}
    publish(out, {"fine/000": trace("moderate", changes=[fixed])}, **run)
    publish(out, {"fine/000": CLEAN, "wandered": wandered}, **run)
    publish(out, tonight, **run)
    pipeline.report(out=out)
