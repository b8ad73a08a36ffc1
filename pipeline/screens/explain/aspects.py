"""Says which element a change of look belongs to, and in what respect it changed."""

import colorsys

import cv2
import numpy as np

from pipeline.screens.detect.regions import NEW_FILL
from pipeline.screens.explain.edits import Look
from pipeline.screens.model import Box
from pipeline.screens.noise.model import NoiseModel
from pipeline.screens.page import Page
from pipeline.screens.pixels.geometry import JITTER, Offset, common, covered, grown, shifted, touches, union
from pipeline.screens.pixels.misfit import FILL_CHANGE, IN_PLACE, INK_CHANGE, difference, ink_total
from pipeline.screens.pixels.screen import LUMA, Pixels, Screen, cut, kernel, outlines_of, strongest
from pipeline.screens.pixels.style import restyled
from pipeline.screens.read.reader import ONE_LINE
from pipeline.screens.read.source import Text
from pipeline.screens.register.correspondence import Match

# A check box, a radio button or a switch is at most this large, and its label at most this far away.
CONTROL, LABEL_GAP = (64, 32), 40
# Its outline is plain: a square, a circle or a pill fills this share of its bounds.
PLAIN_OUTLINE = 0.72
# Edges that correlate this well are one drawing in two colours.
SAME_DRAWING = 0.75
# A line thinner than this is a rule or a border.
RULE = 6
# Shades are named in steps of two hexadecimal digits, which end half-way between the greys that people use.
SHADE, HUES, GREY = 34, 12, 32
# A picture is named by so many patches a side.
PATCHES = 3


def look_of(box: Box, offset: Offset, before: Page, after: Page, noise: NoiseModel) -> Look:
    old, new = before.screen, after.screen
    place = Match(shifted(box, -offset), box)
    lines = [
        it for it in after.pieces if it.height <= 2 * ONE_LINE and touches(it, grown(box, 0, JITTER + 1))
    ]
    inside = [it for it in lines if it.width > it.height and covered(it, grown(box, JITTER + 1)) > 0.5]
    if not inside and (control := _control(place, old, new)):
        filled = np.abs(ink_total(new, control.there)).sum() > np.abs(ink_total(old, control.here)).sum()
        return Look(box, offset, "state", ("on" if filled else "off",), _label(control.there, after))
    # A card has many lines, and is none of them.
    texts = after.source.texts(sorted(inside or lines, key=lambda it: (it.y0, it.x0))[:2])
    text = texts[0] if texts and (len(inside) <= 2 or len(texts) == 1) else None
    if text and covered(box, grown(text.box, text.box.height // 2)) > 0.8:
        twin = _twin(text.box, offset, before)
        style = restyled(old, twin, new, text.box, noisy=noise.noisy(place))
        # Paler ink weighs less too, and keeps its shape.
        if style and not (
            style in ("bolder", "lighter") and difference(old, twin, new, text.box) < 2 * IN_PLACE
        ):
            return Look(box, offset, "style", (style,), text)
        if _same_drawing(Match(twin, text.box), old, new):
            return Look(box, offset, "colour", _colours(Match(twin, text.box), old, new, text=True), text)
        if inside:
            return Look(box, offset, "style", patches(Match(twin, text.box), old, new), text)
    if _same_drawing(place, old, new) and min(box.width, box.height) >= RULE:
        anchor = [it.words for it in texts[:1] if not text] or [str(round(np.log2(box.area) / 2))] * (
            not text
        )
        return Look(box, offset, "colour", (*_colours(place, old, new), *anchor), text)
    laid_out = min(box.width, box.height) < RULE or len(inside) > 2
    return Look(box, offset, "layout" if laid_out else "picture", patches(place, old, new), text)


def _twin(box: Box, offset: Offset, before: Page) -> Box:
    """The line that was where one is now."""
    place = shifted(box, -offset)
    own = [
        it for it in before.pieces if covered(it, grown(place, box.height // 2)) > 0.7 and touches(it, place)
    ]
    return union(own) if own else place


def _control(place: Match, old: Screen, new: Screen) -> Match | None:
    """The small, plain shape that both screens have around a change."""
    if place.there.width > CONTROL[0] or place.there.height > CONTROL[1]:
        return None
    found = []
    for screen, box in ((old, place.here), (new, place.there)):
        area = common(grown(box, CONTROL[1] // 2), screen.box)
        if not area.area:
            return None
        drawn = strongest(
            cv2.absdiff(screen.crop(area), np.full_like(screen.crop(area), screen.background(area)))
        )
        shapes = [
            (
                Box(area.x0 + x, area.y0 + y, area.x0 + x + w, area.y0 + y + h),
                cv2.contourArea(it) / max((w - 1) * (h - 1), 1),
            )
            for it in outlines_of((drawn > FILL_CHANGE).view(np.uint8))
            for x, y, w, h in [cv2.boundingRect(it)]
        ]
        around = [
            it for it, share in shapes if share > PLAIN_OUTLINE and covered(box, grown(it, JITTER + 1)) > 0.7
        ]
        if not around:
            return None
        found.append(max(around, key=lambda it: it.area))
    same = max(abs(found[0].width - found[1].width), abs(found[0].height - found[1].height)) <= JITTER + 1
    return Match(*found) if same and found[1].height <= CONTROL[1] else None


def _label(control: Box, page: Page) -> Text | None:
    """The words that follow a control, or else those before it."""
    middle = (control.y0 + control.y1) // 2
    row = [it for it in page.pieces if it.y0 - JITTER <= middle <= it.y1 + JITTER and it.height <= ONE_LINE]
    start = control.x1 + JITTER
    parts = [
        part
        for it in row
        if it.x1 > start + it.height and it.x0 - start < LABEL_GAP
        for part in [it._replace(x0=max(it.x0, start))]
    ]
    earlier = sorted((it for it in row if it.x1 <= control.x0 and it.wordlike), key=lambda it: -it.x1)
    for piece in [*(_up_to_next(it, control, page) for it in sorted(parts)[:1]), *earlier[:1]]:
        if texts := page.source.texts([piece]):
            return texts[0]
    return None


def _up_to_next(line: Box, control: Box, page: Page) -> Box:
    """A row of options is cut as one line. This ends it before the next control."""
    others = [
        it.x0
        for it in page.layout.shapes_within(grown(line, 0, JITTER))
        if abs(it.width - control.width) <= JITTER
        and abs(it.y0 - control.y0) + abs(it.y1 - control.y1) <= JITTER
        and it.x0 > line.x0 + line.height
    ]
    return page.screen.tight(line._replace(x1=min(others, default=line.x1 + 1) - 1))


def _same_drawing(place: Match, old: Screen, new: Screen) -> bool:
    """Whether the edges lie where they did, or there are none."""
    here = place.here._replace(x1=place.here.x0 + place.there.width, y1=place.here.y0 + place.there.height)
    edges = [
        cv2.blur(cv2.morphologyEx(cut(screen.grey, box), cv2.MORPH_GRADIENT, kernel(2, 2)), (2, 2))
        for screen, box in ((old, grown(here, 1)), (new, place.there))
    ]
    if max(edge[2:-2, 2:-2].max(initial=0) for edge in edges) < FILL_CHANGE:
        return True
    return bool(cv2.matchTemplate(edges[0], edges[1], cv2.TM_CCOEFF_NORMED).max() > SAME_DRAWING)


def _colours(place: Match, old: Screen, new: Screen, *, text: bool = False) -> tuple[str, ...]:
    """The colour that a place had and has. JPEG keeps only the hue of thin strokes."""
    fills = old.background(place.here), new.background(place.there)
    if text and np.abs(fills[0] - fills[1]).max() <= FILL_CHANGE:
        inks = ink_total(old, place.here), ink_total(new, place.there)
        hues = [_hue(ink / max(np.abs(ink).max(), 1) * 2 * INK_CHANGE) for ink in inks]
        return (*hues, str(np.linalg.norm(inks[1]) > np.linalg.norm(inks[0])) * (hues[0] == hues[1]))
    if text:
        return _name(fills[0]), _name(fills[1])
    was, now = old.crop(place.here), new.crop(place.there)
    step = strongest(cv2.absdiff(was, now))
    changed = step >= max(NEW_FILL, np.percentile(step, 90) / 2) if step.max() >= NEW_FILL else step >= 0
    return _name(np.median(was[changed], axis=0)), _name(np.median(now[changed], axis=0))


def patches(place: Match, old: Screen, new: Screen) -> tuple[str, ...]:
    small = [
        cv2.resize(screen.crop(box), (PATCHES, PATCHES), interpolation=cv2.INTER_AREA)
        for screen, box in ((old, place.here), (new, place.there))
    ]
    return tuple(_name(colour) for image in small for colour in image.reshape(-1, 3))


def _name(colour: Pixels) -> str:
    return f"{_hue(colour)}:{int((colour @ LUMA + SHADE * 0.75) // SHADE)}"


def _hue(colour: Pixels) -> str:
    channels = (colour - colour.min()).tolist()
    return "grey" if max(channels) < GREY else str(round(colorsys.rgb_to_hsv(*channels)[0] * HUES) % HUES)
