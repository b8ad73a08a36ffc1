"""Words what was found as `Change` rows, in the files' own pixels, with ignore rules and fingerprints."""

from dataclasses import dataclass

import cv2

from pipeline.screens.explain.text_changes import Edit
from pipeline.screens.model import Box, Change, ChangeKind, fingerprint
from pipeline.screens.pixels.geometry import Offset, shifted, union
from pipeline.screens.pixels.misfit import changed_part
from pipeline.screens.pixels.screen import Screen
from pipeline.screens.read.reader import Reader
from pipeline.screens.read.source import FIELDS, Text
from pipeline.screens.verdict.ignore import Rules

# A visual change is named by its crops at this size and colour step: blind to noise, not to another icon.
PRINT_SIZE, PRINT_STEP = (16, 16), 32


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
        # A long value fills its field, which then looks like a button. The other side tells.
        fields = [text for text in (new, old) if text and text.type in FIELDS and shown.type != "error"]
        label = (self.after if fields[0] is new else self.before).label(fields[0]) if fields else None
        before_text, before_value, before_box = _side(old, label, self.before.screen)
        after_text, after_value, after_box = _side(new, label, self.after.screen)
        box = after_box or before_box
        assert box is not None
        # Spaces and the type are left out: they are what two renderings of one change disagree on.
        said = (label or "", old.words if old else "", new.words if new else "")
        return Change(
            change=kind,
            box=box,
            before_box=before_box,
            element_type=(fields[0] if fields else shown).type,
            before_text=before_text,
            after_text=after_text,
            before_value=before_value,
            after_value=after_value,
            ignored_by=self._hidden_by(edit, place),
            fingerprint=fingerprint(
                kind, *(self.rules.masked(words, place)[0].replace(" ", "") for words in said)
            ),
        )

    def _hidden_by(self, edit: Edit, place: Box) -> str | None:
        (was, rule_before), (now, rule_after) = (
            self.rules.masked(text.words if text else "", place) for text in (edit.before, edit.after)
        )
        if was and now:
            only_hidden = was.replace(" ", "") == now.replace(" ", "")
        else:
            only_hidden = not any(letter.isalnum() for letter in was + now)
        if only_hidden and (rule_after or rule_before):
            return rule_after or rule_before
        return self.rules.covering(self._differing(edit, place)) if self.rules.areas() else None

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
        return changed_part(self.before.screen, whole, self.after.screen, edit.offset) or whole


def _side(text: Text | None, label: str | None, screen: Screen) -> tuple[str | None, str | None, Box | None]:
    """One screen's text, value and box. `label` is given for a field."""
    if text is None:
        return None, None, None
    if label is None:
        return text.words, None, screen.in_file(text.box)
    return label, text.words, screen.in_file(text.extent)


def _print(screen: Screen, box: Box) -> bytes:
    small = cv2.resize(screen.crop(box), PRINT_SIZE, interpolation=cv2.INTER_AREA)
    return bytes((small // PRINT_STEP).tobytes())
