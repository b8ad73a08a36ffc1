"""Asks the pixels whether a difference is real. OCR reads two renderings of one line differently."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from pipeline.screens.model import Box
from pipeline.screens.noise.model import MAX_NOISE, REDRAWN, NoiseModel
from pipeline.screens.page import Page
from pipeline.screens.pixels.geometry import JITTER, STILL, covered, grown, union
from pipeline.screens.pixels.misfit import FILL_CHANGE, IN_PLACE, changed_part, difference
from pipeline.screens.read.source import Text
from pipeline.screens.register.correspondence import Match
from pipeline.screens.register.twins import STRETCH

# What OCR confuses from one rendering to the next.
LOOKALIKES = str.maketrans("lI|!iOo\u2212\u2013", "1111100--")
# A number, with all that gives it its meaning: sign, currency, separators and per cent.
FIGURE = re.compile(r"(?:(?<![^\s(:$-¥₠-₿])[-+\u2212\u2013] ?)?[$¢-¥₠-₿]?-?\d(?:[.,]?\d)*(?: ?[%$¢-¥₠-₿])?")
# What a radio button or a check box before a label is read as.
CONTROL = re.compile(r"(?<!\S)[Oo○●◉◎□■☐☑口回](?= \w\w)")
# Among noise, a doubtful difference in letters counts only if both readings are this confident.
SURE = 0.9
# The size of a small icon. One stroke of it is judged along with the rest.
ICON = 16
# Smoothing touches every stroke of a piece. A difference within this share of it is an edit.
LOCAL = 0.5


def plain(words: str) -> str:
    """The letters with their marks, and the symbols: no spaces, punctuation, case or look-alikes."""
    letters = (
        unicodedata.normalize("NFKC", _unspaced(words)).replace("rn", "m").translate(LOOKALIKES).casefold()
    )
    return "".join(it for it in letters if (kind := unicodedata.category(it))[0] in "LMN" or kind == "Sc")


def figures(words: str) -> str:
    return "".join(FIGURE.findall(words)).translate(LOOKALIKES).replace(" ", "")


def _unspaced(words: str) -> str:
    return CONTROL.sub("", words).replace(" ", "") or words


@dataclass(frozen=True)
class Pixelwise:
    before: Page
    after: Page
    noise: NoiseModel

    def reworded(self, old: Text, new: Text) -> bool:
        match = Match(old.box, new.box)
        if old.exact and new.exact:
            return old.words != new.words
        tolerance, noisy, misfit = self.noise.tolerance(match), self.noise.noisy(match), self._misfit(match)
        if not (old.legible and new.legible):
            return misfit > (REDRAWN if noisy else MAX_NOISE) and not self._same_in_place(match)
        form: Callable[[str], str] = plain if noisy else _unspaced
        recounted = self._recounted(old, new)
        if form(old.words) == form(new.words):
            if not recounted:
                return False
            form = figures
        if noisy and misfit > MAX_NOISE and self._same_in_place(match):
            return False
        if form is not figures and (noisy or misfit <= REDRAWN) and self._no_room(old, new, form):
            return False
        if misfit <= tolerance or (misfit > REDRAWN and form is not figures):
            return misfit > tolerance
        if noisy and recounted:
            form = figures
        elif noisy and (misfit <= MAX_NOISE or min(old.confidence, new.confidence) < SURE):
            return False
        # The pixels leave room for doubt, so no reading of one side may agree with one of the other.
        readings = {form(old.words), form(self.before.source.second_reading(old))}
        return readings.isdisjoint({form(new.words), form(self.after.source.second_reading(new))})

    def touched_up(self, match: Match) -> Box | None:
        """The one small part in which two otherwise equal pieces differ, if there is such a part."""
        # Along a row, things move by fractions of a pixel, and single letters snap to other pixels.
        if (
            self.noise.noisy(match)
            or max(abs(match.here.width - match.there.width), abs(match.offset.dx)) > JITTER
        ):
            return None
        part = changed_part(self.before.screen, grown(match.there, 1), self.after.screen, match.offset)
        if (
            part
            and part.width <= LOCAL * match.there.width
            and part.height > (1 if match.offset.still else JITTER)
            and self._misfit(match) > self.noise.tolerance(match)
        ):
            return part
        return None

    def redrawn(self, match: Match, *, reads_the_same: bool = False) -> bool:
        """Whether the shapes differ by more than rendering explains, with no wording to bear that out."""
        noisy = self.noise.noisy(match)
        if reads_the_same and noisy:
            return False
        room = max(0, ICON - match.there.width) // 2, max(0, ICON - match.there.height) // 2
        misfit = self._misfit(Match(grown(match.here, *room), grown(match.there, *room)))
        if noisy:
            return misfit > REDRAWN
        if any(room) and match.offset == STILL:
            # Without noise, even a digit too small to read is a change.
            misfit = max(misfit, self._misfit(match))
        fills = self.before.screen.background(match.here) - self.after.screen.background(match.there)
        # What moved by a fraction of a pixel is drawn afresh, but on the same fill.
        return misfit > (MAX_NOISE if match.offset.still or abs(fills).max() > FILL_CHANGE else REDRAWN)

    @staticmethod
    def _recounted(old: Text, new: Text) -> bool:
        """Whether a number differs, in a way that is not a digit mistaken for a letter."""
        was, now = figures(old.words), figures(new.words)
        same_digits = sum(map(str.isdigit, was)) == sum(map(str.isdigit, now))
        return bool(was and was != now and same_digits)

    @staticmethod
    def _no_room(old: Text, new: Text, form: Callable[[str], str]) -> bool:
        """Whether one reading only lacks a letter of the other, in a line of the very same length."""
        one_letter = Indel.distance(form(old.words), form(new.words)) == 1
        return (
            one_letter
            and abs(old.box.width - new.box.width) <= 1
            and figures(old.words) == figures(new.words)
        )

    def _same_in_place(self, match: Match) -> bool:
        """Noise may have given one line two different outlines, and left it as it was."""
        both = union([match.here, match.there])
        return covered(match.here, match.there) > 0.5 and self._misfit(Match(both, both)) < IN_PLACE

    def _misfit(self, match: Match) -> float:
        old, new = match.here, match.there
        if (
            abs(old.width - new.width) > 2 * JITTER + STRETCH * old.width
            or abs(old.height - new.height) > 2 * JITTER
        ):
            return 1.0
        return difference(self.before.screen, old, self.after.screen, new)
