"""The whole of one difference between two screens, of which a row may show only a part."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import STILL, Offset, common, covered, grown, shifted, touches, union
from pipeline.screens.pixels.screen import Pixels, Screen, boxes_of, kernel, strongest

# The faintest tint of a row differs this much. Under JPEG, the floor rises to clear what its surroundings do.
FAINT, ABOVE_NOISE = 4, 4
# A difference is followed this far beyond what is known of it, this many times.
REACH, TIMES = 24, 3


class Place(NamedTuple):
    before: Screen
    after: Screen
    box: Box
    """Its bounds in the later screen."""
    back: Offset
    floor: float

    @property
    def earlier(self) -> Box:
        return shifted(self.box, self.back)

    def crops(self, box: Box) -> tuple[Pixels, Pixels]:
        """A box of the later screen, as each screen shows it."""
        return self.before.crop(shifted(box, self.back)), self.after.crop(box)

    def difference(self, box: Box) -> Pixels:
        return strongest(cv2.absdiff(*self.crops(box)))


def place_of(
    start: Place, row: Box, gap: tuple[int, int], parts: Callable[[Place, tuple[int, int]], list[Box]]
) -> Place | None:
    """Follows a row's difference from `surroundings`. None if nothing differs, or if it goes on and on."""
    place, screen = start, start.after.box
    for step in range(TIMES):
        if not (own := [part for part in parts(place, gap) if touches(part, row)]):
            return None
        box = union(own)
        if covered(common(grown(box, 2), screen), place.box) == 1:
            return place._replace(box=box)
        area = grown(box, REACH * 8 ** (step + 1), REACH * 4 ** (step + 1))
        place = place._replace(box=common(area, screen))
    return None


def surroundings(before: Screen, old: Box, after: Screen, new: Box) -> Place | None:
    """What lies around a row, with the two screens laid so that least differs. None if it is out of view."""
    if not common(new, after.box).area:
        return None
    area, moved = common(grown(new, REACH), after.box), Offset(old.x0 - new.x0, old.y0 - new.y0)
    tried = [Place(before, after, area, back, FAINT) for back in dict.fromkeys((moved, STILL))]
    place, near = min(
        ((it, it.difference(area)) for it in tried), key=lambda it: np.count_nonzero(it[1] > FAINT)
    )
    return place._replace(floor=max(FAINT, ABOVE_NOISE * _noise(near, new, area)))


def parts_of(place: Place, gap: tuple[int, int]) -> list[Box]:
    """What differs in a place. Pixels closer than `gap` belong together."""
    differs = (place.difference(place.box) >= place.floor).view(np.uint8)
    parts = boxes_of(cv2.morphologyEx(differs, cv2.MORPH_CLOSE, kernel(*gap)))
    return [shifted(part, Offset(place.box.x0, place.box.y0)) for part in parts]


def _noise(difference: Pixels, row: Box, area: Box) -> float:
    """How much the pixels differ where most of those around a row do, as under JPEG, and not just a few."""
    x0, y0, x1, y1 = shifted(common(row, area), Offset(-area.x0, -area.y0))
    slight = difference < 3 * FAINT
    slight[y0:y1, x0:x1] = False
    levels = cv2.calcHist([difference], [0], slight.view(np.uint8), [3 * FAINT], [0, 3 * FAINT])
    return float(np.percentile(difference[slight], 90)) if np.count_nonzero(levels) > 2 * FAINT else 0.0
