"""Asks the pixels whether a difference is real. OCR reads two renderings of one line differently."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from rapidfuzz.distance import Levenshtein

from pipeline.screens.detect.spots import MAX_NOISE, REDRAWN, Findings
from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import JITTER, STILL, Offset, covered, grown, shifted, union
from pipeline.screens.pixels.misfit import FILL_CHANGE, IN_PLACE, INK_CHANGE, changed_part, difference
from pipeline.screens.pixels.screen import cut
from pipeline.screens.read.reader import Reader
from pipeline.screens.read.source import Text
from pipeline.screens.register.correspondence import Match
from pipeline.screens.register.twins import STRETCH

# What OCR confuses from one rendering to the next.
LOOKALIKES = str.maketrans("lI|!iOo", "1111100")
# Among noise, a doubtful difference in letters counts only if both readings are this confident.
SURE = 0.9
# The size of a small icon. One stroke of it is judged along with the rest.
ICON = 16
# Smoothing touches every stroke of a piece. A difference within this share of it is an edit.
LOCAL = 0.5


def plain(words: str) -> str:
    """The words without spaces, punctuation, case, or the difference between look-alikes."""
    letters = unicodedata.normalize("NFKC", words).replace("rn", "m").translate(LOOKALIKES)
    return re.sub(r"[\W_]", "", letters.casefold())


def _digits(words: str) -> str:
    return re.sub(r"\D", "", words)


def _unspaced(words: str) -> str:
    return words.replace(" ", "")


@dataclass(frozen=True)
class Pixelwise:
    before: Reader
    after: Reader
    found: Findings

    def reworded(self, old: Text, new: Text) -> bool:
        form: Callable[[str], str] = plain if self.found.noisy else _unspaced
        if form(old.words) == form(new.words):
            return False
        if self.after.screen.painted is not None and self._only_under_marks(old, new):
            return False
        misfit = self._misfit(Match(old.box, new.box))
        if self.found.noisy and misfit > MAX_NOISE and covered(old.box, new.box) > 0.5:
            # Noise may have given one line two different outlines, and left it as it was.
            both = union([old.box, new.box])
            if self._misfit(Match(both, both)) < IN_PLACE:
                return False
        if not self.found.tolerance < misfit <= REDRAWN:
            return misfit > REDRAWN
        if self.found.noisy:
            if (
                _digits(old.words)
                and len(_digits(old.words)) == len(_digits(new.words))
                and _digits(old.words) != _digits(new.words)
            ):
                form = _digits
            elif misfit <= MAX_NOISE or min(old.confidence, new.confidence) < SURE:
                return False
        # The pixels leave room for doubt, so no reading of one side may agree with one of the other.
        readings = {form(old.words), form(self.before.second_reading(old))}
        return readings.isdisjoint({form(new.words), form(self.after.second_reading(new))})

    def touched_up(self, match: Match) -> Box | None:
        """The one small part in which two otherwise equal pieces differ, if there is such a part."""
        # Along a row, things move by fractions of a pixel, and single letters snap to other pixels.
        if self.found.noisy or max(abs(match.here.width - match.there.width), abs(match.offset.dx)) > JITTER:
            return None
        part = changed_part(self.before.screen, grown(match.there, 1), self.after.screen, match.offset)
        if (
            part
            and part.width <= LOCAL * match.there.width
            and part.height > (1 if match.offset.still else JITTER)
            and self._misfit(match) > self.found.tolerance
        ):
            return part
        return None

    def redrawn(self, match: Match, *, reads_the_same: bool = False) -> bool:
        """Whether the shapes differ by more than rendering explains, with no wording to bear that out."""
        if reads_the_same and self.found.noisy:
            return False
        room = max(0, ICON - match.there.width) // 2, max(0, ICON - match.there.height) // 2
        misfit = self._misfit(Match(grown(match.here, *room), grown(match.there, *room)))
        if self.found.noisy:
            return misfit > REDRAWN
        if any(room) and match.offset == STILL:
            # Without noise, even a digit too small to read is a change.
            misfit = max(misfit, self._misfit(match))
        fills = self.before.screen.background(match.here) - self.after.screen.background(match.there)
        # What moved by a fraction of a pixel is drawn afresh, but on the same fill.
        return misfit > (MAX_NOISE if match.offset.still or abs(fills).max() > FILL_CHANGE else REDRAWN)

    def _only_under_marks(self, old: Text, new: Text) -> bool:
        """Whether the readings differ in a letter or two, and the pixels only under a mark."""
        if Levenshtein.distance(plain(old.words), plain(new.words)) > 2:
            return False
        before, after = self.before.screen, self.after.screen
        box, offset = new.box, Match(old.box, new.box).offset
        assert after.painted is not None
        known = cut(after.painted, box) == 0
        tries = (
            cut(before.grey, shifted(box, Offset(-dx, -dy)))
            for dx in {0, offset.dx}
            for dy in range(offset.dy - JITTER, offset.dy + JITTER + 1)
        )
        return any(
            np.count_nonzero((cv2.absdiff(it, cut(after.grey, box)) > INK_CHANGE) & known) < JITTER**2
            for it in tries
        )

    def _misfit(self, match: Match) -> float:
        old, new = match.here, match.there
        if (
            abs(old.width - new.width) > 2 * JITTER + STRETCH * old.width
            or abs(old.height - new.height) > 2 * JITTER
        ):
            return 1.0
        return difference(self.before.screen, old, self.after.screen, new)
