"""Reads the spots that differ, and works out which texts appeared, changed or went."""

from dataclasses import dataclass, replace

from pipeline.screens.detect.spots import Findings, Spot
from pipeline.screens.explain.confirm import Pixelwise, plain
from pipeline.screens.explain.matcher import match
from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import JITTER, STILL, Offset, covered, grown, shifted, touches, union
from pipeline.screens.pixels.misfit import FILL_CHANGE
from pipeline.screens.read.frames import frame_around
from pipeline.screens.read.reader import Reader
from pipeline.screens.read.source import FIELDS, Text
from pipeline.screens.register.correspondence import Match, Motion
from pipeline.screens.register.viewport import pushed_out

# What parts the links of a footer or a breadcrumb.
SEPARATORS = "|·•»\u203a"


@dataclass(frozen=True)
class Edit:
    """A text that appeared, went, changed or moved. `offset` is how its surroundings moved."""

    before: Text | None
    after: Text | None
    offset: Offset = STILL


def read_spots(motion: Motion, found: Findings, before: Reader, after: Reader) -> list[Edit]:
    """The edits. What reads the same, or holds no text, is filed in `found` by how it looks."""
    pixels = Pixelwise(before, after, found)
    earlier = [before.texts(spot.before) for spot in found.spots]
    later = [after.texts(spot.after) for spot in found.spots]
    pairs, gone, come = match(
        [(text, spot.offset) for spot, texts in zip(found.spots, earlier, strict=True) for text in texts],
        [text for texts in later for text in texts],
    )
    edits = []
    for (old, offset), new in pairs:
        if _laid_over(old, offset, new, before, after):
            gone.append((old, offset))
            come.append(new)
        elif pixels.reworded(old, new):
            edits.append(_narrowed(old, new, offset, before, after))
        elif offset.dy and old.box.height != new.box.height and old.box.width == new.box.width:
            # It moved to where an edge cuts off a row or two.
            found.unchanged.append(Match(old.box, new.box))
        else:
            edits += _filed(_side_by_side(old.box, offset, new.box), pixels, reads_the_same=True)
    # OCR may read on one side what it misses on the other. Equal pixels are never a change.
    for old, offset in gone:
        if motion.spoken_for(old.box, offset) or pixels.redrawn(Match(old.box, shifted(old.box, offset))):
            edits.append(Edit(old, _emptied(old, offset, after), offset))
    offsets = {text: spot.offset for spot, texts in zip(found.spots, later, strict=True) for text in texts}
    for new in come:
        offset = offsets[new]
        if motion.back.spoken_for(new.box, -offset) or pixels.redrawn(
            Match(shifted(new.box, -offset), new.box)
        ):
            edits.append(Edit(_emptied(new, -offset, before), new, offset))
    for spot, old_texts, new_texts in zip(found.spots, earlier, later, strict=True):
        told = [text.box for text in new_texts] + [shifted(text.box, spot.offset) for text in old_texts]
        for place in _unread(spot, told):
            edits += _filed(Match(shifted(place, -spot.offset), place), pixels, reads_the_same=False)
    edits = [edit for edit in edits if not _half_hidden(edit, edits)]
    bars = [edit.after.extent for edit in edits if edit.after and edit.after.frame and not edit.before]
    return [
        edit
        for edit in edits
        if edit.after or not (edit.before and any(pushed_out(edit.before.box, bar, motion) for bar in bars))
    ]


def _filed(match: Match, pixels: Pixelwise, *, reads_the_same: bool) -> list[Edit]:
    """Files a place where no change of wording was found, unless a closer look finds one."""
    before, after, found = pixels.before, pixels.after, pixels.found
    part = pixels.touched_up(match)
    if part:
        # A count on a badge on an icon is lost in the piece as a whole.
        near = grown(part, part.height + JITTER, JITTER + 2)
        old = before.texts(_around(before.layout.shapes_within(shifted(near, -match.offset))))
        new = after.texts(_around(after.layout.shapes_within(near)))
        if len(old) == len(new) == 1 and old[0].words != new[0].words:
            return [Edit(old[0], new[0], match.offset)]
        found.redrawn.append(part)
    elif pixels.redrawn(match, reads_the_same=reads_the_same):
        found.redrawn.append(match.there)
    else:
        found.add_alike(match, before.screen, after.screen)
    return []


def _side_by_side(old: Box, offset: Offset, new: Box) -> Match:
    """The same stretch of both screens, where an icon was taken for part of the line in only one."""
    there = shifted(old, offset)
    if (
        abs(old.width - new.width) < new.height / 2
        or abs(there.x1 - new.x1) > JITTER
        or not touches(there, new)
    ):
        return Match(old, new)
    whole = union([there, new])
    return Match(shifted(whole, -offset), whole)


def _around(shapes: list[Box]) -> list[Box]:
    return [union(shapes)] if shapes else []


def _unread(spot: Spot, told: list[Box]) -> list[Box]:
    """The places of a spot, in the later screen, that no text accounts for."""
    places = dict.fromkeys(spot.after + [shifted(piece, spot.offset) for piece in spot.before])
    return [place for place in places if sum(covered(place, grown(box, 4)) for box in told) < 0.4]


def _laid_over(old: Text, offset: Offset, new: Text, before: Reader, after: Reader) -> bool:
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


def _narrowed(old: Text, new: Text, offset: Offset, before: Reader, after: Reader) -> Edit:
    """Where a line lost or gained an end that is an element of its own, such as a link, names only that."""
    whole, lost = Edit(old, new, offset), old.box.width > new.box.width
    long, short = (old, new) if lost else (new, old)
    kept = shifted(short.box, -offset if lost else offset)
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
    if not (set(seam) & set(SEPARATORS) or (before if lost else after).stands_apart(box, kept)):
        return whole
    part = replace(long, words=words, box=box, frame=None)
    return Edit(part, None, offset) if lost else Edit(None, part, offset)


def _emptied(text: Text, offset: Offset, other: Reader) -> Text | None:
    """The same field with nothing in it, if the other screen has that field."""
    if text.type not in FIELDS or text.frame is None:
        return None
    box = shifted(text.box, offset)
    frame = frame_around(other.screen, box) if covered(box, other.screen.box) == 1 else None
    if frame is None or covered(grown(frame.box, JITTER), shifted(text.frame.box, offset)) < 0.7:
        return None
    if any(
        touches(piece, grown(frame.box, -JITTER)) and piece.width > 2 * piece.height
        for piece in other.layout.pieces
    ):
        return None
    return Text("", box, text.type, frame, 1.0)


def _half_hidden(edit: Edit, edits: list[Edit]) -> bool:
    """Whether a line only reads differently because a toast or a menu hides a part of it."""
    if not (edit.before and edit.after):
        return False
    short, long = sorted((edit.before, edit.after), key=lambda text: text.box.width)
    if plain(short.words)[1:-1] not in plain(long.words):
        return False
    lone = [
        other.after if short is edit.after else other.before
        for other in edits
        if not (other.before and other.after)
    ]
    return any(text and text.frame and touches(text.frame.box, long.box) for text in lone)
