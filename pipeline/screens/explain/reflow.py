"""The same words set another way: in other fonts, without a stylesheet, or wrapped to another width."""

import re
from collections import Counter
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from pipeline.screens.explain.confirm import figures, plain
from pipeline.screens.explain.edits import Edit
from pipeline.screens.explain.navigation import BAR_SHARE
from pipeline.screens.model import Box
from pipeline.screens.noise.model import MAX_NOISE
from pipeline.screens.page import Page
from pipeline.screens.pixels.geometry import JITTER, touches
from pipeline.screens.pixels.misfit import difference
from pipeline.screens.read.reader import ONE_LINE
from pipeline.screens.read.source import Text
from pipeline.screens.register.correspondence import Correspondence, Match

# Where this share of the lines look as they did, or a header or sidebar does, the style is the same.
KEPT = 0.35
# So many short lines of each screen are read to find out, if the first few have any word in common.
SAMPLE, GLANCE = 24, 5
# It takes so many lines of so many letters, and this share of the fewer, found again in another size.
MIN_LINES, MIN_LETTERS, RESET = 4, 4, 0.25
# Lines this alike are one line, whose figures may have changed.
SAME_LINE = 0.7


@dataclass(frozen=True)
class Restyle:
    edits: list[Edit]
    """The lines whose figures changed along with the style."""
    words: list[str]
    """What only one of the screens says, less its figures. Accepting the style must not hide another text."""


def restyle(pairing: Correspondence, before: Page, after: Page, *, same_page: bool) -> Restyle | None:
    kept = sum(match.here.wordlike for match in pairing.matches)
    gone, come = ([it for it in side.unmatched() if it.wordlike] for side in (pairing, pairing.back))
    if min(len(gone), len(come)) < MIN_LINES or kept > KEPT * (kept + min(len(gone), len(come))):
        return None
    screen = after.screen.box
    stayed = [match.there for match in pairing.matches if match.here.wordlike]
    if (
        sum(it.y1 < BAR_SHARE * screen.height or it.x1 < BAR_SHARE * screen.width for it in stayed)
        >= MIN_LINES
    ):
        return None
    first, second = (
        {word for text in _sample(page, pieces, GLANCE) for word in _words(text) if len(word) >= MIN_LETTERS}
        for page, pieces in ((before, gone), (after, come))
    )
    if not same_page and first.isdisjoint(second):
        return None
    old, new = _sample(before, gone, SAMPLE), _sample(after, come, SAMPLE)
    fewer, more = sorted((old, new), key=len)
    lines = {plain(text.words): text for text in more}
    reset = sum(
        any(_resized(text.box, lines[line].box) if line == words else words in line for line in lines)
        for words, text in {plain(text.words): text for text in fewer}.items()
    )
    if reset < max(MIN_LINES, RESET * len(fewer), kept / 2):
        return None
    return _restyled(before.source.texts(gone), after.source.texts(come))


def _sample(page: Page, pieces: list[Box], count: int) -> list[Text]:
    short = sorted((it for it in pieces if it.height <= ONE_LINE), key=lambda it: it.width > 15 * it.height)
    return [text for text in page.source.texts(short[:count]) if len(plain(text.words)) >= MIN_LETTERS]


def _resized(a: Box, b: Box) -> bool:
    return abs(a.width - b.width) > JITTER or abs(a.height - b.height) > 1


def _restyled(old: list[Text], new: list[Text]) -> Restyle:
    gone, come = _only(old, new), _only(new, old)
    edits = []
    for text in come:
        found = process.extractOne(
            text.words,
            [it.words for it in gone],
            scorer=Levenshtein.normalized_similarity,
            score_cutoff=SAME_LINE,
        )
        if found and figures(text.words) != figures(found[0]) and figures(text.words) and figures(found[0]):
            edits.append(Edit(gone.pop(found[2]), text))
    rest = gone + [text for text in come if not any(text is edit.after for edit in edits)]
    return Restyle(edits, sorted(plain(re.sub(r"\d", "", text.words)) for text in rest))


def _only(ours: list[Text], theirs: list[Text]) -> list[Text]:
    said = "".join(plain(text.words) for text in theirs)
    return [text for text in ours if plain(text.words) not in said]


def rewrapped(edits: list[Edit], out_of_view: tuple[list[Text], list[Text]]) -> list[Edit]:
    """The edits, less those whose words only went from one line to another in a window of another width."""
    old, new = (
        Counter(word for text in texts if text for word in _words(text))
        for texts in (
            [*(edit.before for edit in edits), *out_of_view[0]],
            [*(edit.after for edit in edits), *out_of_view[1]],
        )
    )
    lost, gained = old - new, new - old
    return [
        edit
        for edit in edits
        if (edit.before and any(word in lost for word in _words(edit.before)))
        or (edit.after and any(word in gained for word in _words(edit.after)))
        # Values that traded places are all still there, and have changed.
        or (edit.before and edit.after and max(len(_words(edit.before)), len(_words(edit.after))) < MIN_LINES)
    ]


def _words(text: Text) -> list[str]:
    return [it for word in text.words.split() if (it := figures(word) + plain(word))]


def slid_along(place: Match, pairing: Correspondence) -> bool:
    """Whether an icon that one screen lacks in a place is further along its row."""
    return any(
        abs(other.y0 - target.y0) <= JITTER
        and not touches(other, target)
        and not _resized(other, own)
        and difference(side.here.screen, own, side.there.screen, other) <= MAX_NOISE
        for side, own, target in ((pairing, place.here, place.there), (pairing.back, place.there, place.here))
        if own in side.here.pieces
        for other in side.back.unmatched()
    )
