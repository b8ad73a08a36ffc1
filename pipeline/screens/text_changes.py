"""Reads the spots that differ, and keeps the differences in wording that the pixels confirm."""

import re
import unicodedata
from dataclasses import dataclass, field

from pipeline.screens.frames import frame_around
from pipeline.screens.geometry import JITTER, STILL, Offset, covered, grown, shifted, touches
from pipeline.screens.likeness import FILL_CHANGE, difference, recoloured
from pipeline.screens.matcher import match
from pipeline.screens.model import Box
from pipeline.screens.motion import STRETCH, Match
from pipeline.screens.reading import FIELDS, Reader, Text
from pipeline.screens.spots import MAX_NOISE, Findings, Spot

# No renderer leaves a misfit this large: something else is drawn there, whatever OCR makes of it.
REDRAWN = 0.55
# What OCR confuses from one rendering to the next.
LOOKALIKES = str.maketrans("lI|!iOo", "1111100")


@dataclass(frozen=True)
class Edit:
    """A text that appeared, went, changed or moved. `offset` is how its surroundings moved."""

    before: Text | None
    after: Text | None
    offset: Offset = STILL

    @property
    def moved(self) -> bool:
        return bool(self.before and self.after and self.before.words == self.after.words)


@dataclass
class Edits:
    edits: list[Edit] = field(default_factory=list)
    redrawn: list[Spot] = field(default_factory=list)
    """Spots that look different and read the same, or hold no text."""
    unchanged: list[Match] = field(default_factory=list)


def read_spots(found: Findings, before: Reader, after: Reader) -> Edits:
    result = Edits()
    earlier = [(spot, before.texts(spot.before)) for spot in found.spots]
    later = [(spot, after.texts(spot.after)) for spot in found.spots]
    pairs, gone, come = match(
        [(text, spot.offset) for spot, texts in earlier for text in texts],
        [text for _, texts in later for text in texts],
    )
    for (old, offset), new in pairs:
        if _laid_over(old, offset, new, before, after):
            gone.append((old, offset))
            come.append(new)
        elif _reworded(old, new, before, after, found):
            result.edits.append(Edit(old, new, offset))
        elif _redrawn(old.box, new.box, before, after, found):
            result.redrawn.append(Spot([old.box], [new.box], offset))
        else:
            result.unchanged.append(Match(old.box, new.box))
    offset_of = {text: spot.offset for spot, texts in later for text in texts}
    # OCR may read on one side what it misses on the other. Equal pixels are never a change.
    for old, offset in gone:
        if difference(before.screen, old.box, after.screen, shifted(old.box, offset)) > _bar(found):
            result.edits.append(Edit(old, _emptied(old, offset, after), offset))
    for new in come:
        offset = offset_of[new]
        if difference(after.screen, new.box, before.screen, shifted(new.box, -offset)) > _bar(found):
            result.edits.append(Edit(_emptied(new, -offset, before), new, offset))
    result.edits = [edit for edit in result.edits if not _half_hidden(edit, result.edits)]
    for (spot, old_texts), (_, new_texts) in zip(earlier, later, strict=True):
        rest = Spot(_unread(spot.before, old_texts), _unread(spot.after, new_texts), spot.offset)
        if _differs(rest, before, after, found):
            result.redrawn.append(rest)
        else:
            result.unchanged += [Match(shifted(piece, -spot.offset), piece) for piece in rest.after]
    return result


def _bar(found: Findings) -> float:
    """The misfit that counts by itself, with no change of wording to bear it out."""
    return REDRAWN if found.noisy else MAX_NOISE


def _misfit(old: Box, new: Box, before: Reader, after: Reader) -> float:
    if abs(old.width - new.width) > 2 * JITTER + STRETCH * old.width or abs(old.height - new.height) > 4:
        return 1.0
    return difference(before.screen, old, after.screen, new)


def _plain(words: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", words).translate(LOOKALIKES).casefold())


def _reworded(old: Text, new: Text, before: Reader, after: Reader, found: Findings) -> bool:
    if old.words.replace(" ", "") == new.words.replace(" ", ""):
        return False
    misfit = _misfit(old.box, new.box, before, after)
    if misfit <= found.tolerance:
        return False
    if misfit > REDRAWN and not (found.noisy and _plain(old.words) == _plain(new.words)):
        return True
    # The pixels leave room for doubt, so every reading of one side must differ from every one of the other.
    form = _plain if found.noisy else lambda words: words.replace(" ", "")
    readings_before = {form(old.words), form(before.second_reading(old))}
    return readings_before.isdisjoint({form(new.words), form(after.second_reading(new))})


def _redrawn(old: Box, new: Box, before: Reader, after: Reader, found: Findings) -> bool:
    if recoloured(before.screen, old, after.screen, new):
        return True
    # Among noise, a line that reads the same is the same.
    return not found.noisy and _misfit(old, new, before, after) > _bar(found)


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


def _emptied(text: Text, offset: Offset, other: Reader) -> Text | None:
    """The same field with nothing in it, if the other screen has that field."""
    if text.type not in FIELDS or text.frame is None:
        return None
    box = shifted(text.box, offset)
    frame = frame_around(other.screen, box) if covered(box, other.screen.box) == 1 else None
    if frame is None or covered(grown(frame.box, JITTER), shifted(text.frame.box, offset)) < 0.7:
        return None
    return Text("", box, text.type, frame)


def _half_hidden(edit: Edit, edits: list[Edit]) -> bool:
    """Whether a line only reads differently because a toast or a menu hides a part of it."""
    if not (edit.before and edit.after):
        return False
    short, long = sorted((edit.before, edit.after), key=lambda text: text.box.width)
    if _plain(short.words)[1:-1] not in _plain(long.words):
        return False
    lone = [
        other.after if short is edit.after else other.before
        for other in edits
        if not (other.before and other.after)
    ]
    return any(text and text.frame and touches(text.frame.box, long.box) for text in lone)


def _unread(pieces: list[Box], texts: list[Text]) -> list[Box]:
    return [piece for piece in pieces if sum(covered(piece, grown(text.box, 4)) for text in texts) < 0.4]


def _differs(spot: Spot, before: Reader, after: Reader, found: Findings) -> bool:
    pairs = [(piece, shifted(piece, spot.offset)) for piece in spot.before]
    pairs += [(shifted(piece, -spot.offset), piece) for piece in spot.after]
    return any(
        difference(before.screen, old, after.screen, new) > _bar(found)
        or recoloured(before.screen, old, after.screen, new)
        for old, new in pairs
    )
