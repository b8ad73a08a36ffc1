"""Words what was found as `Change` rows, in the files' own pixels, with ignore rules and fingerprints."""

from dataclasses import dataclass

import cv2
import numpy as np

from pipeline.screens.geometry import Offset, shifted, union
from pipeline.screens.ignore import HIDDEN, Rules
from pipeline.screens.model import Box, Change, ChangeKind, fingerprint
from pipeline.screens.reading import FIELDS, Reader, Text
from pipeline.screens.screen import Screen, strongest
from pipeline.screens.text_changes import Edit

# A visual change is named by its crops at this size and colour step: blind to noise, not to another icon.
PRINT_SIZE, PRINT_STEP = (16, 16), 32
# A pixel that differs by this much is ink that came or went, and no ringing beside it.
INK_CHANGE = 48


@dataclass(frozen=True)
class Rows:
    before: Reader
    after: Reader
    rules: Rules

    def of_edit(self, edit: Edit, kind: ChangeKind | None = None) -> Change:
        old, new = edit.before, edit.after
        shown = new or old
        assert shown is not None
        kind = kind or ("changed" if old and new else "appeared" if new else "removed")
        place = new.box if new else shifted(shown.box, edit.offset)
        (was, rule_before), (now, rule_after) = (
            self.rules.masked(t.words if t else "", place) for t in (old, new)
        )
        if old and new and old.words and new.words:
            only_hidden = was.replace(" ", "") == now.replace(" ", "")
        else:
            only_hidden = not any(letter.isalnum() for letter in was + now) and HIDDEN in was + now
        ignored_by = (rule_after or rule_before) if only_hidden else None
        if self.rules.areas():
            ignored_by = ignored_by or self.rules.covering(self._differing(edit, place))

        # A long value fills its field, which then looks like a button. The other side tells.
        field = next((text for text in (new, old) if text and text.type in FIELDS), None)
        if field is None or shown.type == "error":
            element_type, label = shown.type, None
            texts, values = (old and old.words, new and new.words), (None, None)
        else:
            element_type, label = field.type, (self.after if field is new else self.before).label(field)
            texts, values = (old and label, new and label), (old and old.words, new and new.words)
        before_box = old and self.before.screen.in_file(old.extent if label is not None else old.box)
        after_box = new and self.after.screen.in_file(new.extent if label is not None else new.box)
        box = after_box or before_box
        assert box is not None
        # Spaces and the type are left out: they are what two renderings of one change disagree on.
        said = (self.rules.masked(label or "", place)[0], was, now)
        return Change(
            change=kind,
            box=box,
            before_box=before_box,
            element_type=element_type,
            before_text=texts[0],
            after_text=texts[1],
            before_value=values[0],
            after_value=values[1],
            ignored_by=ignored_by,
            fingerprint=fingerprint(kind, *(words.replace(" ", "") for words in said)),
        )

    def of_crossing(self, text: Text, *, entered: bool) -> Change:
        return self.of_edit(
            *((Edit(None, text), "scrolled_in") if entered else (Edit(text, None), "scrolled_out"))
        )

    def of_region(self, box: Box, offset: Offset) -> Change:
        earlier = shifted(box, -offset)
        return Change(
            change="visual",
            box=self.after.screen.in_file(box),
            before_box=self.before.screen.in_file(earlier),
            ignored_by=self.rules.covering(box),
            fingerprint=fingerprint(
                "visual", _print(self.before.screen, earlier), _print(self.after.screen, box)
            ),
        )

    def _differing(self, edit: Edit, place: Box) -> Box:
        """The part of a line whose pixels changed, so that a rectangle can hide just that part."""
        if not (edit.before and edit.after):
            return place
        whole = union([place, shifted(edit.before.box, edit.offset)])
        delta = cv2.absdiff(
            self.before.screen.crop(shifted(whole, -edit.offset)), self.after.screen.crop(whole)
        )
        x, y, width, height = cv2.boundingRect((strongest(delta) > INK_CHANGE).view(np.uint8))
        return shifted(Box(x, y, x + width, y + height), Offset(whole.x0, whole.y0)) if width else whole


def _print(screen: Screen, box: Box) -> bytes:
    small = cv2.resize(screen.crop(box), PRINT_SIZE, interpolation=cv2.INTER_AREA)
    return bytes((small // PRINT_STEP).tobytes())
