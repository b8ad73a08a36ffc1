"""What is laid over a page hides a part of it, and has not removed that part."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from pipeline.screens.explain.confirm import plain
from pipeline.screens.explain.edits import Edit
from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import covered, shifted, touches, union
from pipeline.screens.pixels.screen import boxes_of, kernel
from pipeline.screens.read.trouble import FAILURE
from pipeline.screens.register.correspondence import Correspondence
from pipeline.screens.register.panes import BAR_PADDING

# A veil takes the page's greys down to at most this share. It covers at least this share of the screen.
DIMMED, VEILED = 0.9, 0.4
# Greys within this much of the veil's are under it. Screens are sampled at every so many pixels.
ON_THE_CURVE, STEP = 6, 4
# A dialog is at least this many samples on a side.
DIALOG = 9


@dataclass(frozen=True)
class Dialog:
    box: Box
    opened: bool
    """Whether it is in the later screen."""


def dialog_of(pairing: Correspondence) -> Dialog | None:
    """A surface over a page that has been dimmed all round it."""
    before, after = pairing.here.screen, pairing.there.screen
    if before.box != after.box or 2 * len(pairing.moving) >= len(pairing.matches):
        return None
    old, new = (screen.grey[::STEP, ::STEP].astype(np.float32) for screen in (before, after))
    for clear, veiled, opened in ((old, new, True), (new, old, False)):
        lit = clear > 4 * ON_THE_CURVE
        gain = float(np.median(veiled[lit] / clear[lit])) if lit.any() else 1.0
        under = np.abs(veiled - gain * clear) <= ON_THE_CURVE
        # Another theme makes dark letters light. A veil leaves them the darkest thing there is.
        ink = clear < 0.5 * np.median(clear)
        if (
            gain > DIMMED
            or under.mean() < VEILED
            or (ink.any() and np.median(veiled[ink]) >= np.median(veiled))
        ):
            continue
        over = (veiled - gain * clear > 4 * ON_THE_CURVE).view(np.uint8)
        solid = cv2.morphologyEx(
            cv2.morphologyEx(over, cv2.MORPH_CLOSE, kernel(5, 5)), cv2.MORPH_OPEN, kernel(DIALOG, DIALOG)
        )
        box = Box(
            *(STEP * edge for edge in max(boxes_of(solid), key=lambda it: it.area, default=Box(0, 0, 0, 0)))
        )
        # A card that kept its lines on a page that turned darker was there all along.
        if box.area and not any(
            it.here.wordlike and covered(it.here, box) == 1 and it.offset.still for it in pairing.matches
        ):
            return Dialog(box, opened)
    return None


def uncovered(edits: list[Edit], pairing: Correspondence, dialog: Dialog | None) -> list[Edit]:
    """The edits, less the texts that a dialog, a toast or a bar only hides."""
    if dialog:
        edits = [kept for edit in edits if (kept := _beside(edit, dialog))]
    come = [edit.after.extent for edit in edits if edit.after and edit.after.frame and not edit.before]
    gone = [edit.before.extent for edit in edits if edit.before and edit.before.frame and not edit.after]
    return [
        edit
        for edit in edits
        if not _half_hidden(edit, come, gone)
        and (edit.after or not any(pushed_out(edit.place, bar, pairing) for bar in come))
    ]


def _beside(edit: Edit, dialog: Dialog) -> Edit | None:
    own, beneath = (edit.after, edit.before) if dialog.opened else (edit.before, edit.after)
    if own and covered(own.box, dialog.box) > 0.9:
        if own.frame and own.frame.box.area > dialog.box.area / 2:
            own = replace(own, type="error" if own.type == "error" else "label", frame=None)
        if own.legible and own.type in ("label", "heading") and FAILURE.search(own.words):
            # Stopping the whole page is as alarming a look as any colour.
            own = replace(own, type="error")
        return Edit(None, own) if dialog.opened else Edit(own, None)
    margin = Box(
        dialog.box.x0 - BAR_PADDING // 2, dialog.box.y0, dialog.box.x1 + BAR_PADDING // 2, dialog.box.y1
    )
    return None if any(text and touches(text.box, margin) for text in (own, beneath)) else edit


def _half_hidden(edit: Edit, come: list[Box], gone: list[Box]) -> bool:
    """Whether a line only reads differently because a toast or a menu hides a part of it."""
    if not (edit.before and edit.after):
        return False
    short, long = sorted((edit.before, edit.after), key=lambda text: text.box.width)
    surfaces = come if short is edit.after else gone
    whole = union([long.box, shifted(long.box, edit.offset)])
    return plain(short.words)[1:-1] in plain(long.words) and any(touches(it, whole) for it in surfaces)


def pushed_out(box: Box, bar: Box, pairing: Correspondence) -> bool:
    """Whether a new bar near the foot pushed a box out, leaving nothing in view to show the shift."""
    beneath = Box(bar.x0, bar.y0, bar.x1, pairing.there.screen.box.y1)
    return (
        bar.width > 5 * bar.height
        and covered(box, beneath) > 0.5
        and box.y1 + bar.height + BAR_PADDING / 2 >= beneath.y1
        and not any(match.offset.still and covered(match.there, beneath) == 1 for match in pairing.matches)
    )
