"""Reads the spots that differ, and works out which texts appeared, changed or went."""

from dataclasses import dataclass, replace

from pipeline.screens.detect.lines import Spot
from pipeline.screens.explain.confirm import Pixelwise
from pipeline.screens.explain.edits import Edit
from pipeline.screens.explain.matcher import match
from pipeline.screens.model import Box
from pipeline.screens.page import Page
from pipeline.screens.pixels.frames import frame_around
from pipeline.screens.pixels.geometry import JITTER, Offset, covered, grown, shifted, touches, union
from pipeline.screens.pixels.misfit import FILL_CHANGE, ink_total, other_hue
from pipeline.screens.read.source import FIELDS, Text
from pipeline.screens.register.correspondence import Match
from pipeline.screens.register.view import View

# What parts the links of a footer or a breadcrumb.
SEPARATORS = "|·•»\u203a"
# Reading stops after so many spots, about ten screens of text. The rest are reported by their look.
MAX_SPOTS = 600


@dataclass(frozen=True)
class Wording:
    edits: list[Edit]
    alike: list[Match]
    """Places that read the same, or hold no text, and have one shape."""
    redrawn: list[Match]
    """Places that look different and read the same, or hold no text."""


def wording(spots: list[Spot], view: View, pixels: Pixelwise) -> Wording:
    before, after, pairing = pixels.before, pixels.after, view.pairing
    read, beyond = spots[:MAX_SPOTS], spots[MAX_SPOTS:]
    earlier = [before.source.texts(spot.before) for spot in read]
    later = [after.source.texts(spot.after) for spot in read]
    pairs, gone, come = match(
        [(text, spot.offset) for spot, texts in zip(read, earlier, strict=True) for text in texts],
        [text for texts in later for text in texts],
        [pane.dy for pane in view.panes],
    )
    edits, redrawn = [], []
    alike: list[Match] = []
    # Where no change of wording was found, and whether a text was read there.
    others: list[tuple[Match, bool]] = []
    for (old, offset), new in pairs:
        if _laid_over(old, offset, new, before, after):
            gone.append((old, offset))
            come.append(new)
        elif pixels.reworded(old, new):
            edits.append(_narrowed(Edit(old, new, offset), old, new, pixels))
        else:
            others.append((Match(old.box, new.box), True))
    # OCR may read on one side what it misses on the other. Equal pixels are never a change.
    for old, offset in gone:
        if pairing.spoken_for(old.box, offset) or pixels.redrawn(Match(old.box, shifted(old.box, offset))):
            edits.append(Edit(old, _emptied(old, offset, after), offset))
    offsets = {text: spot.offset for spot, texts in zip(read, later, strict=True) for text in texts}
    for new in come:
        offset = offsets[new]
        if pairing.back.spoken_for(new.box, -offset) or pixels.redrawn(
            Match(shifted(new.box, -offset), new.box)
        ):
            edits.append(Edit(_emptied(new, -offset, before), new, offset))
    for spot, old_texts, new_texts in zip(read, earlier, later, strict=True):
        told = [text.box for text in new_texts] + [shifted(text.box, spot.offset) for text in old_texts]
        unread = [it for it in spot.places if sum(covered(it, grown(box, 4)) for box in told) < 0.4]
        others += [(Match(shifted(place, -spot.offset), place), False) for place in unread]

    for place, reads_the_same in others:
        if part := pixels.touched_up(place):
            if edit := _small_print(part, place.offset, before, after):
                edits.append(edit)
            else:
                redrawn.append(Match(shifted(part, -place.offset), part))
        else:
            (redrawn if pixels.redrawn(place, reads_the_same=reads_the_same) else alike).append(place)
    if beyond:
        rest = union(place for spot in beyond for place in spot.places)
        redrawn.append(Match(rest, rest))
    return Wording(edits, alike, redrawn)


def _small_print(part: Box, offset: Offset, before: Page, after: Page) -> Edit | None:
    """A count on a badge on an icon is lost in the piece as a whole."""
    near = grown(part, part.height + JITTER, JITTER + 2)
    old, new = (
        page.source.texts([union(shapes)]) if (shapes := page.layout.shapes_within(box)) else []
        for page, box in ((before, shifted(near, -offset)), (after, near))
    )
    return (
        Edit(old[0], new[0], offset) if len(old) == len(new) == 1 and old[0].words != new[0].words else None
    )


def _laid_over(old: Text, offset: Offset, new: Text, before: Page, after: Page) -> bool:
    """Whether one text is on a surface of its own, such as a toast, that only happens to cover the other."""
    if abs(before.screen.background(old.box) - after.screen.background(new.box)).max() <= FILL_CHANGE:
        return False
    if old.words == new.words or not (old.frame or new.frame):
        return False
    a, b = shifted(old.extent, offset), new.extent
    in_place = abs(a.y0 - b.y0) <= 2 * JITTER and abs(a.y1 - b.y1) <= 2 * JITTER
    on_one_line = (
        abs(old.box.y0 + offset.dy - new.box.y0) <= JITTER and abs(old.box.x0 - new.box.x0) <= JITTER
    )
    return not (in_place or on_one_line)


def _narrowed(whole: Edit, old: Text, new: Text, pixels: Pixelwise) -> Edit:
    """Where a line lost or gained an end that is an element of its own, such as a link, names only that."""
    lost = old.box.width > new.box.width
    long, short, page = (old, new, pixels.before) if lost else (new, old, pixels.after)
    kept = shifted(short.box, -whole.offset if lost else whole.offset)
    if not (short.words and short.legible and long.legible):
        return whole
    if long.words.endswith(short.words) and abs(long.box.x1 - kept.x1) <= 1:
        words, box = long.words.removesuffix(short.words), long.box._replace(x1=kept.x0)
        seam = words.rstrip()[-1:] + short.words[0]
    elif long.words.startswith(short.words) and abs(long.box.x0 - kept.x0) <= 1:
        words, box = long.words.removeprefix(short.words), long.box._replace(x0=kept.x1)
        seam = short.words[-1] + words.lstrip()[:1]
    else:
        return whole
    words = words.strip(SEPARATORS + " ")
    if long.type in FIELDS or box.width < box.height or len(words) < 2:
        return whole
    inner = page.screen.tight(box)
    apart = max(inner.x0 - kept.x1, kept.x0 - inner.x1) > 0.6 * box.height
    if not (
        apart
        or set(seam) & set(SEPARATORS)
        or other_hue(*(ink_total(page.screen, it) for it in (inner, kept)))
    ):
        return whole
    # A red end is lost in the colour of its line, so it is typed on its own.
    alarming = page.errors([inner])
    part = replace(long, words=words, box=box, frame=None, type="error" if alarming else long.type)
    return Edit(part, None, whole.offset) if lost else Edit(None, part, whole.offset)


def _emptied(text: Text, offset: Offset, other: Page) -> Text | None:
    """The same field with nothing in it, if the other screen has that field."""
    if text.type not in FIELDS or text.frame is None:
        return None
    box = shifted(text.box, offset)
    frame = frame_around(other.screen, box) if covered(box, other.screen.box) == 1 else None
    if frame is None or covered(grown(frame.box, JITTER), shifted(text.frame.box, offset)) < 0.7:
        return None
    if any(piece.wordlike and touches(piece, grown(frame.box, -JITTER)) for piece in other.pieces):
        return None
    return Text("", box, text.type, frame, 1.0)
