import pytest

from tests.compare.archive import SHADOW, blob_id, claiming, compare, jsonl, metadata, pick, ref, screen

CART, DEARER = screen("Basket", "Total 42.00"), screen("Basket", "Total 47.00")
HELP = screen("Help", "Ask us", "Any day", "At any hour")


@pytest.fixture(scope="module")
def shop():
    return compare(SHADOW / "shop", [SHADOW / "blobs"])


def test_the_shops_verdicts(shop):
    assert pick(shop.traces, "trace", "drift", "first_drift_index") == [
        ("blank", "severe", 0),
        ("extra_shot", "severe", 0),
        ("no_shots", "severe", 0),
        ("payment_failed", pick(shop.pairs, "drift", trace="payment_failed")[2], 2),
        ("same", "none", None),
    ]
    assert set(pick(shop.problems, "code", "incomplete")) == {("missing_dhash", False)}
    assert pick(shop.trace_tags, "side", "key", "value", trace="same")[0] == ("baseline", "task", "buy")


def test_a_failed_payment_is_named_though_its_dhash_hardly_moved(shop):
    hamming, severity, drift = pick(shop.pairs, "hamming", "severity", "drift", trace="payment_failed")[2]
    assert (hamming, severity, drift in ("moderate", "severe")) == (1, "none", True)
    texts = str(pick(shop.element_changes, "before_text", "after_text", trace="payment_failed"))
    assert all(text in texts for text in ("$42.00", "$4200.00", "Order placed", "Payment FAILED"))


def test_an_extra_screenshot_is_one_unmatched_row(shop):
    rows = pick(shop.pairs, "baseline_index", "candidate_index", "drift", trace="extra_shot")
    assert rows == [(None, 0, "severe"), (0, 1, "none"), (1, 2, "none"), (2, 3, "none")]


def test_a_wrong_store_does_not_turn_the_night_green(tmp_path):
    result = compare(SHADOW / "shop", [tmp_path])
    assert pick(result.pairs, "element_status", "drift", trace="payment_failed")[2] == ("missing", "moderate")
    assert pick(result.problems, "code", "incomplete", trace="payment_failed") == [("blob_missing", True)] * 2
    assert pick(result.pairs, "candidate_index", trace="extra_shot", tier="unmatched") == [0]


def test_without_elements_no_image_is_opened():
    opened = []
    result = compare(SHADOW / "shop", [SHADOW / "blobs"], elements=False, may_open=opened.append)
    assert (opened, result.element_changes) == ([], [])
    assert pick(result.pairs, "drift") == pick(result.pairs, "severity")


def test_plain_blue_and_plain_white_are_different_screens(archive):
    result = archive.pair([archive.stored(screen(colour="blue"))], [archive.stored(screen())]).compare()
    assert pick(result.pairs, "hamming", "severity") == [(0, "none")]
    assert result.pairs[0]["drift"] in ("moderate", "severe")


@pytest.mark.parametrize("mime", ["image/jpeg", "application/octet-stream", "text/plain", None])
def test_an_image_is_compared_whatever_its_mime_says(archive, mime):
    result = archive.pair(
        *([archive.stored(data, hashed=False, mime=mime)] for data in (CART, DEARER))
    ).compare()
    assert pick(result.element_changes, "after_text", "drift") == [("Total 47.00", "moderate")]


def test_a_blob_that_is_no_image_keeps_its_severity(archive):
    sounds = [archive.stored(b"RIFF one", hashed=False, mime="audio/wav", vec=[1, 0])]
    lost = [ref("never stored", vec=[1, 0.7], mime="audio/wav")]
    result = archive.pair(sounds, lost).compare()
    assert (pick(result.pairs, "element_status", "drift"), result.problems) == ([("not_image", "minor")], [])


def test_an_image_replaced_by_a_document_is_drift(archive):
    document = archive.stored(b"%PDF", hashed=False, mime="application/pdf", vec=[1])
    result = archive.pair([archive.stored(CART, vec=[1])], [document]).compare()
    assert pick(result.pairs, "severity", "drift", "reason") == [
        ("none", "moderate", "only one side is an image")
    ]


@pytest.mark.parametrize(
    ("named", "stored", "status", "code"),
    [
        (DEARER, CART, "corrupt", "blob_corrupt"),
        (DEARER, b"", "corrupt", "blob_corrupt"),
        (DEARER[:300], DEARER[:300], "corrupt", "blob_corrupt"),
        (b"<html>403</html>", b"<html>403</html>", "corrupt", "blob_corrupt"),
        (claiming(99_999, 99_999), claiming(99_999, 99_999), "too_large", "image_too_large"),
    ],
    ids=["other bytes", "emptied", "cut before storing", "an error page", "too large"],
)
def test_a_bad_image_is_reported_and_removes_no_elements(archive, named, stored, status, code):
    good = archive.stored(CART)
    bad = archive.stored(named, hashed=False, phash=good["payload"]["phash"])
    archive.place(named).write_bytes(stored)
    result = archive.pair([good], [bad]).compare()
    assert pick(result.pairs, "severity", "element_status", "drift") == [("none", status, "moderate")]
    assert pick(result.problems, "side", "line", "code", "incomplete") == [("candidate", 2, code, True)]
    assert result.element_changes == []


def test_a_sound_copy_in_a_later_store_is_used(archive):
    archive.pair([archive.stored(CART)], [archive.stored(DEARER)])
    archive.write("stale" / archive.place(CART).relative_to(archive.store), b"rot")
    result = compare(archive.root, [archive.root / "stale", archive.store])
    assert (pick(result.pairs, "element_status"), result.problems) == (["compared"], [])


def test_no_id_or_uri_reaches_outside_the_store(archive):
    outside = archive.write("outside.png", DEARER)
    archive.write("o/utside.png", DEARER)
    names = ["sha256:../outside.png", f"sha256:..{outside}", "sha256:..[REDACTED:x]png", blob_id(DEARER)]
    after = [ref("", 0, blob_id=name, uri=str(outside)) for name in names]
    result = archive.pair([archive.stored(CART)] * 4, after).compare()
    assert pick(result.pairs, "element_status", "drift") == [("missing", "moderate")] * 4


def test_redacted_values_are_recovered_from_the_store(archive):
    content = (SHADOW / "odd/redacted_blob_id.agentlog").read_bytes()
    result = compare(archive.pair(content, content).root, [SHADOW / "blobs"])
    assert pick(result.pairs, "tier", "hamming", "drift") == [("identical", 0, "none")] * 2
    assert result.pairs[0]["baseline_blob_id"].endswith("e9cf4160927386381c8d4dbd86f322697")
    repairs = [(2, "redacted_blob_id", False), (3, "missing_dhash", False)]
    assert pick(result.problems, "line", "code", "incomplete") == repairs * 2


@pytest.mark.parametrize("hidden", [slice(7, 23), slice(8, 24), slice(30, 46), slice(55, 71)])
def test_a_redaction_may_fall_anywhere_in_an_id(archive, hidden):
    whole = blob_id(CART)
    redacted = whole[: hidden.start] + "[REDACTED:credit_card]" + whole[hidden.stop :]
    result = archive.pair([archive.stored(CART)], [archive.stored(CART, blob_id=redacted)]).compare()
    assert pick(result.pairs, "tier", "candidate_blob_id") == [("identical", whole)]


def test_two_equal_redacted_values_prove_nothing(archive):
    hit = {
        "blob_id": blob_id(CART)[:-9] + "[REDACTED:phone]",
        "phash": {"algo": "dhash64", "hex": "[REDACTED]"},
    }
    step = archive.stored(CART, **hit)
    archive.place(CART).with_name(archive.place(CART).name[:-9] + "0" * 9).write_bytes(b"a second fit")
    result = archive.pair([step], [step]).compare()
    assert pick(result.pairs, "tier", "drift") == [("no_signal", "moderate")]
    assert "2 stored files" in pick(result.problems, "message", code="redacted_blob_id", incomplete=True)[0]


def test_an_embedding_raises_drift_only_where_the_pixels_changed(archive):
    before = [archive.stored(CART, vec=[1, 0])] * 2
    after = [archive.stored(data, vec=[0, 1]) for data in (DEARER, CART + b"a trailing comment")]
    result = archive.pair(before, after).compare(align="positional")
    assert pick(result.pairs, "severity", "drift") == [("severe", "severe"), ("severe", "none")]
    assert result.pairs[0]["reason"] == "embedding cosine 0.0"


def test_a_dhash_does_not_overrule_the_pixels(archive):
    same_pixels = archive.stored(CART + b"\0", hashed=False, phash={"algo": "dhash64", "hex": "f" * 16})
    result = archive.pair([archive.stored(CART)], [same_pixels]).compare()
    assert pick(result.pairs, "severity", "drift") == [("moderate", "none")]


@pytest.mark.parametrize("damage", [b'{"version":"0.1","kind":"blo', b"oops\n"])
def test_a_partly_read_trace_is_never_clean(archive, damage):
    steps = jsonl([metadata(), ref("a", 0)])
    archive.pair(steps, steps + damage, "equal so far").pair([ref("b", 2**40 - 1)], steps + damage, "drifted")
    result = archive.compare(elements=False)
    assert pick(result.traces, "status", "drift") == [("compared", "moderate"), ("compared", None)]
    assert pick(result.pairs, "drift") == ["moderate", "none"]


def test_a_trace_without_blobs_or_with_an_unreadable_side_has_no_verdict(archive):
    result = archive.pair([], [], "bare").pair([ref("a")], b"", "empty").compare()
    assert pick(result.traces, "status", "baseline_blobs", "candidate_blobs", "severity", "drift") == [
        ("compared", 0, 0, None, None),
        ("unreadable", 1, None, None, None),
    ]
    assert (pick(result.problems, "code"), result.pairs) == (["no_blobs", "empty_file"], [])


def test_an_image_that_kills_workers_is_left_out(archive):
    archive.pair([archive.stored(CART)], [archive.stored(HELP)], "fatal")
    archive.pair([archive.stored(CART)], [archive.stored(CART + b"\0")], "innocent")
    result = archive.compare(may_open=lambda digests: blob_id(HELP)[7:] not in digests)
    assert pick(result.pairs, "element_status", "drift") == [("crashed", "moderate"), ("compared", "none")]
    assert pick(result.problems, "trace", "code", "incomplete") == [("fatal", "image_crashed", True)]


def test_an_unmatched_step_is_one_finding_in_any_trace_and_can_be_accepted(archive):
    cart, dearer, help_page = (archive.stored(data) for data in (CART, DEARER, HELP))
    archive.pair([help_page], [help_page, cart], "a").pair([help_page], [cart, help_page], "b")
    archive.pair([help_page], [help_page, dearer], "c").pair([help_page, cart], [help_page], "d")
    a, b, c, d = pick(archive.compare().pairs, "fingerprint", tier="unmatched")
    assert (a, len({a, c, d})) == (b, 3)
    result = archive.compare(accepted=[a])
    assert pick(result.traces, "drift") == ["none", "none", "severe", "severe"]
    assert pick(result.pairs, "severity", "ignored_by", fingerprint=a) == [("severe", "accepted")] * 2


def test_a_lost_trace_is_one_finding(archive):
    archive.pair([], [], "kept").write("baseline/lost.agentlog", [ref("a", 0), ref("b", 0)])
    rows = pick(archive.compare(elements=False).pairs, "fingerprint", "drift", "reason")
    assert rows == [(rows[0][0], "severe", "trace only in the baseline")] * 2


def test_an_accepted_change_keeps_its_row_and_stops_counting(archive):
    archive.pair([archive.stored(CART, vec=[1, 0])], [archive.stored(DEARER, vec=[1, 1])])
    result = archive.compare(accepted=pick(archive.compare().element_changes, "fingerprint"))
    assert pick(result.element_changes, "ignored_by", "drift") == [("accepted", "none")]
    assert pick(result.traces, "drift", "first_drift_index") == [("none", None)]
