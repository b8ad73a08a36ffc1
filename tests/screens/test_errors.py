"""An error is told by its words and its look together, and nothing that was accepted hides a new one."""

import pytest
from PIL import ImageDraw, ImageFont

from pipeline.media import Shot
from pipeline.screens.model import fingerprint
from tests.screens.scenes import drawn, png

PAGE = (20, 14, "Your order"), (20, 200, "Help and contact")
PINK, RED, AMBER, SLATE, MINT = "#fde8e8", "#c62828", "#fff3cd", "#424a57", "#d1e7dd"


def message(words, ink="black", fill=None, *, centred=False, lines=PAGE):
    image = drawn(*lines, size=(640, 240))
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(17)
    if fill:
        pen.rectangle((0 if centred else 12, 90, 640 if centred else 620, 134), fill)
    pen.text((320 if centred else 28, 112), words, ink, font, anchor="mm" if centred else "lm")
    return image


@pytest.mark.parametrize(
    ("words", "ink", "fill", "kind"),
    [
        ("The port is closed", "#9b1c1c", PINK, "error"),
        ("The port is closed", "white", RED, "error"),
        ("We could not book it", "#664d03", AMBER, "error"),
        ("The upload has failed again", "white", SLATE, "error"),
        ("This field is required", RED, None, "error"),
        ("Le paiement est impossible", RED, None, "error"),
        ("The port is closed", "#664d03", AMBER, "label"),
        ("Printer jams on floor 2", RED, None, "label"),
        ("Was $49.00", RED, None, "label"),
        ("Winter sale starts on Monday", "white", RED, "label"),
        ("Finished with no errors at all", "#664d03", AMBER, "label"),
        ("The failed jobs were run again", "#0f5132", MINT, "label"),
    ],
)
def test_words_and_look_decide_together(compare, words, ink, fill, kind):
    (change,) = compare(drawn(*PAGE, size=(640, 240)), message(words, ink, fill)).changes

    assert (change.after_text, change.element_type) == (words, kind)


def test_a_red_headline_across_the_page_needs_the_words(compare):
    def drift(words):
        return compare(drawn(*PAGE, size=(640, 240)), message(words, "white", RED, centred=True)).drift

    assert (drift("Our guide to desk booking"), drift("Your booking was declined")) == ("moderate", "severe")


def test_accepting_a_label_does_not_hide_the_same_words_as_an_error(compare):
    before = drawn(*PAGE, size=(640, 240))
    label, error = (compare(before, message("Card declined", ink)) for ink in ("black", RED))
    accepted = {label.changes[0].fingerprint}

    assert label.accepting(accepted).drift == "none"
    assert error.changes[0].fingerprint not in accepted
    assert error.accepting(accepted).drift == "severe"
    assert error.accepting((), errors={error.changes[0].fingerprint}).drift == "none"


def test_an_error_that_the_first_release_accepted_stays_accepted(compare):
    released = fingerprint("appeared", "", "", "Carddeclined")

    diff = compare(drawn(*PAGE, size=(640, 240)), message("Card declined", RED)).accepting((), {released})

    assert (diff.drift, diff.changes[0].fingerprint) == ("none", released)


def test_an_accepted_page_does_not_hide_an_error_on_it(compare):
    words = "Antwerp harbour", "Bergen fish market", "Cadiz old town", "Dover cliffs walk", "Faro"
    before = drawn(*((300, 20 + 40 * n, word) for n, word in enumerate(words)), size=(640, 240))
    lines = (20, 4, "Payment by card"), (20, 28, "Enter your details"), (20, 52, "Billing address"), *PAGE[1:]
    plain, failing = (compare(before, message(*it, lines=lines)) for it in ([""], ["Card declined", RED]))

    assert plain.accepting({plain.fingerprint}).drift == "none"
    still = failing.accepting({plain.fingerprint, failing.fingerprint})
    assert (still.drift, still.reason) == ("severe", "an error appeared")
    assert [change.after_text for change in still.changes] == ["Card declined"]


@pytest.mark.parametrize(("size", "at"), [((480, 270), (20, 246)), ((640, 240), (500, 100))])
def test_an_error_in_the_extra_pixels_of_a_larger_screenshot_counts(compare, size, at):
    larger = drawn(*PAGE, size=size)
    ImageDraw.Draw(larger).text(at, "Card declined", RED, ImageFont.load_default(17))

    assert compare(drawn(*PAGE), larger).drift == "severe"
    assert compare(drawn(*PAGE), drawn(*PAGE, size=size)).drift in ("none", "minor")


def test_a_page_gives_its_errors(engine):
    page = engine.page(Shot.of(png(message("Card declined", RED))))

    assert [text.words for text in page.errors()] == ["Card declined"]
