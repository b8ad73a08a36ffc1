"""Whether a change without words is variation too: a picture that rotates, the rules of a longer table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from pipeline.baseline.evidence import Evidence
from pipeline.baseline.places import places
from pipeline.baseline.template import Variation
from pipeline.baseline.views import View
from pipeline.media import Shot
from pipeline.screens.model import Box
from pipeline.screens.pixels.decode import decode
from pipeline.screens.pixels.frames import apart
from pipeline.screens.pixels.geometry import Offset, common, grown, shifted
from pipeline.screens.pixels.screen import Pixels, Screen, kernel, median_colour, strongest

# A pixel differs beyond this or, where the change itself is faint, beyond this many times less than it.
VISIBLE, FAINTER = 12, 3
# What varies reaches this far beyond the pixels that happened to differ.
REACH = 9
# A change is variation if this share of it lies where the baselines differ.
WITHIN = 0.6
# Two crops are the same if under this share of the change is left between them.
SAME = 0.1
# A picture has less than the first share of one colour. With more than the second, its place is empty.
FILLED, EMPTY = 0.5, 0.85
# So many of each run's screens are searched for the same look.
NEAREST = 3
# An underline or an outline lies this close to what it belongs to.
RIM = 3
# One dot of a password has more pixels than this.
SPECK = 6


@dataclass(frozen=True)
class Looks:
    evidence: Evidence
    later: Sequence[View]
    shot: Callable[[View], Shot]

    def variation(self, box: Box) -> Variation | None:
        """For a box of the candidate's screen."""
        evidence = self.evidence
        box = common(box, Box(0, 0, *evidence.view.size))
        if not box.area:
            return None
        own = Screen(decode(self.shot(evidence.view))).crop(box)
        usual = self._crop(evidence.partner, box, own)
        step = VISIBLE if usual is None else min(VISIBLE, cv2.norm(own, usual, cv2.NORM_INF) / FAINTER)
        changed: Pixels = np.ones(own.shape[:2], np.uint8) if usual is None else _differing(own, usual, step)
        enough = SAME * np.count_nonzero(changed)
        if self._crept(box, own, enough):
            return None
        varying: Pixels = np.zeros_like(changed)
        for (era, a), (other_era, b) in pairwise(self._witnessed(box, own)):
            if era == other_era and not (_plainness(own) > EMPTY and max(map(_plainness, (a, b))) < FILLED):
                varying = cv2.max(varying, cv2.dilate(_differing(a, b, step), kernel(REACH, REACH)))
                if np.count_nonzero(changed & varying) > WITHIN * np.count_nonzero(changed):
                    return "look"
        for stay, views in evidence.screens.items():
            for view in views[:NEAREST] if stay.era == evidence.era else ():
                crop = None if view is evidence.partner else self._crop(view, box, own)
                if crop is not None and np.count_nonzero(_differing(own, crop, step) & changed) < enough:
                    return "look" if evidence.final else "passing"
        for view in self.later[-1:]:
            crop = self._crop(view, box, own)
            if crop is not None and np.count_nonzero(_differing(own, crop, step) & changed) >= SPECK:
                return "passing"
        return None

    def only_moved(self, box: Box) -> bool:
        """Whether the partner has the very same drawing where the lines around it say that it went."""
        box = grown(box, RIM)
        own = Screen(decode(self.shot(self.evidence.view))).crop(box)
        drawn = np.ptp(own, axis=(0, 1)).max() > VISIBLE
        usual = self._crop(self.evidence.partner, box, own) if drawn else None
        return usual is not None and np.array_equal(own, usual)

    def _crept(self, box: Box, own: Pixels, enough: float) -> bool:
        """Whether each run is further from the oldest than the one before, by a step too faint to see."""
        crops = [crop for era, crop in self._witnessed(box, own) if era == self.evidence.era]
        if len(crops) < 2:
            return False
        oldest, *later = *reversed(crops), own
        away = [cv2.norm(oldest, crop, cv2.NORM_L1) for crop in later]
        faint = all(np.count_nonzero(_differing(a, b)) < enough for a, b in pairwise(later))
        return faint and away == sorted(away) and away[-1] > away[0]

    def _witnessed(self, box: Box, own: Pixels) -> Iterator[tuple[int, Pixels]]:
        for stay, nearest in reversed(self.evidence.screens.items()):
            crops = (self._crop(view, box, own) for view in (*nearest[:NEAREST], *stay.views[::-1][:NEAREST]))
            if (crop := next((it for it in crops if it is not None), None)) is not None:
                yield stay.era, crop

    def _crop(self, view: View, box: Box, own: Pixels) -> Pixels | None:
        """The same place on another screen: of those where it may be, the one most like the candidate's."""
        offsets = places(self.evidence.view, view).offsets(box)
        targets = {shifted(box, it) for by in offsets for it in (by, Offset(0, by.dy))}
        shown = [it for it in sorted(targets) if common(it, Box(0, 0, *view.size)) == it]
        crops = [Screen(decode(self.shot(view))).crop(it) for it in shown]
        return min(crops, key=lambda crop: np.count_nonzero(_differing(own, crop)), default=None)


def _differing(a: Pixels, b: Pixels, step: float = VISIBLE) -> Pixels:
    differing: Pixels = (strongest(cv2.absdiff(a, b)) > step).view(np.uint8)
    return differing


def _plainness(crop: Pixels) -> float:
    colours = crop[::2, ::2]
    return float((apart(colours, median_colour(colours)) <= VISIBLE / 2).mean())
