"""A floor under docs/accuracy.md: every kind of edit and of noise, on the project's own pages."""

from collections import defaultdict

import msgspec

from benchmarks.accuracy import marks_of
from benchmarks.corpus import KINDS, OWN_VIEWS, render


def test_no_change_is_missed_and_no_noise_is_flagged(chromium, compare):
    marks = defaultdict(dict)
    # The views take turns, which meets each font, theme and width for a fraction of the rendering.
    for number, kind in enumerate(KINDS):
        view = OWN_VIEWS[3 * number % len(OWN_VIEWS)]
        if not (pair := render(chromium, view, kind, seed=2 * number + 1)):
            continue
        diff = compare(*pair[:2])
        case = {"kind": kind, "drift": bool(pair[2]), "expect": pair[2]}
        rows = [
            msgspec.structs.asdict(change) | change.box._asdict()
            for change in diff.changes
            if change.drift in ("moderate", "severe")
        ]
        for name, mark in marks_of(case, diff.drift, rows).items():
            marks[name][number, kind] = mark

    wrong = {
        name: [key for key, mark in found.items() if mark == (name == "false alarm")]
        for name, found in marks.items()
    }
    assert len(marks["caught"]) >= 17
    assert len(marks["false alarm"]) >= 4
    assert wrong["caught"] == wrong["false alarm"] == wrong["clean"] == wrong["typed"] == []
    # Fonts differ between systems, and OCR may misread one accented capital.
    assert len(wrong["named"]) <= 1
