"""The comparison of two screens. Pixels say where something changed, and OCR says what."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import cv2
import numpy as np

from pipeline.levels import Level
from pipeline.screens.detect.spots import settle
from pipeline.screens.detect.visual import visual_changes
from pipeline.screens.explain.navigation import MIN_PIECES, navigation, titles
from pipeline.screens.explain.scroll import movement_of
from pipeline.screens.explain.text_changes import read_spots
from pipeline.screens.model import Box, Change, ScreenDiff, Stance, fingerprint
from pipeline.screens.noise.caret import without_caret
from pipeline.screens.noise.marks import without_marks
from pipeline.screens.pixels.geometry import common, grown
from pipeline.screens.pixels.misfit import SAME_PIXEL
from pipeline.screens.pixels.pieces import layout_of
from pipeline.screens.pixels.screen import Pixels, Screen, at_one_scale
from pipeline.screens.read.ocr import Ocr
from pipeline.screens.read.reader import Reader
from pipeline.screens.register.correspondence import Motion
from pipeline.screens.register.follow import track
from pipeline.screens.register.viewport import SCROLLBAR, SIZE_SLACK
from pipeline.screens.verdict.changes import Rows
from pipeline.screens.verdict.ignore import Rules
from pipeline.settings import IgnoreRule

# Rows this far around a change hold the rest of its line, its frame and its label.
CONTEXT = 64
# A screen whose greys span less than this shows nothing.
BLANK = 16
# Screens that share less of their area than this cannot be called the same.
MIN_OVERLAP = 0.25


@dataclass
class Comparison:
    """One pair of screens. After `run`, `notes` holds the scores, offsets and timings behind the result."""

    before: Screen
    after: Screen
    ocr: Ocr
    rules: Rules
    sizes: tuple[tuple[int, int], tuple[int, int]]
    stance: Stance
    notes: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls, before: Pixels, after: Pixels, ocr: Ocr, rules: Sequence[IgnoreRule], marks: bool, stance: Stance
    ) -> "Comparison":
        screens = at_one_scale(before, after)
        old, new = without_marks(*screens) if marks else screens
        old, new = _masked(old, stance.masks_before), _masked(new, stance.masks_after)
        sizes = (before.shape[1], before.shape[0]), (after.shape[1], after.shape[0])
        return cls(old, new, ocr, Rules(rules, new.scale), sizes, stance)

    def run(self) -> ScreenDiff:
        started = perf_counter()
        area = self._changed_area()
        if area is None:
            same = self.sizes[0] == self.sizes[1] and np.array_equal(self.before.rgb, self.after.rgb)
            if same:
                return self._diff("none", "equal pixels", pixels_changed=False, context_similarity=1.0)
            return self._verdict([], 0, moved=False)
        if _is_blank(self.after) and not _is_blank(self.before):
            reader = Reader(layout_of(self.before), self.ocr)
            name = fingerprint("blank", *titles(reader, reader.layout.pieces, self.rules))
            return self._diff(
                "severe",
                "the screen went blank",
                context_similarity=0.0,
                fingerprint=name,
                finding_kind="blank",
            )

        self.before, self.after = without_caret(self.before, self.after, area)
        motion, whole = self._track(area)
        rows = Rows(Reader(motion.here, self.ocr), Reader(motion.there, self.ocr), self.rules)
        self.notes |= {
            "changed_area": area,
            "pieces": (len(motion.here.pieces), len(motion.there.pieces)),
            "matched_pieces": len(motion.matches),
            "offsets": {f"{offset.dx},{offset.dy}": count for offset, count in motion.offsets()},
        }
        if (
            whole
            and not self.stance.same_page
            and (moved_on := navigation(motion, rows.before, rows.after, self.rules))
        ):
            cause = "another page" + "".join(f': "{title}"' for title in moved_on.titles_after[:1])
            name = fingerprint("navigation", *moved_on.titles_before, None, *moved_on.titles_after)
            similarity = round(moved_on.similarity, 3)
            return self._diff(
                "severe",
                cause,
                context_similarity=similarity,
                context_changed=True,
                fingerprint=name,
                finding_kind="navigation",
            )

        found = settle(motion)
        settled = perf_counter()
        edits = read_spots(motion, found, rows.before, rows.after)
        changes = [rows.of_edit(edit) for edit in edits]
        ignored = [edit for edit, change in zip(edits, changes, strict=True) if change.ignored_by]
        for box in visual_changes(motion, found, edits, area, ignored):
            changes.append(rows.of_region(box, -motion.back.likely_offsets(box)[0]))
        movement = movement_of(found, changes, ignored, rows)
        self.notes |= {
            "tolerance": round(found.tolerance, 3),
            "spots_read": len(found.spots),
            "pixels_ms": round(1000 * (settled - started)),
            "reading_ms": round(1000 * (perf_counter() - settled)),
        }
        return self._verdict(changes + movement.changes, movement.scroll, moved=movement.moved)

    def _changed_area(self) -> Box | None:
        if self.before.box != self.after.box:
            return common(self.before.box, self.after.box)
        delta = cv2.absdiff(self.before.rgb, self.after.rgb).reshape(self.after.box.height, -1)
        x, y, width, height = cv2.boundingRect(cv2.threshold(delta, SAME_PIXEL, 1, cv2.THRESH_BINARY)[1])
        return Box(x // 3, y, (x + width + 2) // 3, y + height) if width else None

    def _track(self, area: Box) -> tuple[Motion, bool]:
        """Follows the pieces near the change, and those of the whole screen if much of it differs."""
        band = grown(area, CONTEXT)
        if self.before.box == self.after.box and band.height < self.after.box.height:
            top, bottom = max(band.y0, 0), band.y1
            motion = track(layout_of(self.before, top, bottom), layout_of(self.after, top, bottom))
            if max(len(motion.unmatched()), len(motion.back.unmatched())) < MIN_PIECES and not motion.moving:
                return motion, False
        return track(layout_of(self.before), layout_of(self.after)), True

    def _verdict(self, changes: list[Change], scroll: int, *, moved: bool) -> ScreenDiff:
        changes.sort(key=lambda change: (change.drift == "minor", change.box.y0, change.box.x0))
        level: Level = "minor"
        if scroll:
            cause = f"scrolled {'up' if scroll > 0 else 'down'} by {abs(round(scroll * self.after.scale))} px"
        elif moved:
            cause = "content moved"
        elif self.before.scale != self.after.scale:
            cause = "rescaled"
        elif max(abs(old - new) for old, new in zip(*self.sizes, strict=True)) > SIZE_SLACK:
            cause = "another size"
            seen, larger = (
                common(self.before.box, self.after.box),
                max(self.before.box.area, self.after.box.area),
            )
            level = "minor" if seen.area >= MIN_OVERLAP * larger else "moderate"
        else:
            level, cause = "none", "rendering noise"
        return self._diff(level, cause, changes=tuple(changes), scroll_dy=round(scroll * self.after.scale))

    def _diff(self, level: Level, cause: str, **rest: Any) -> ScreenDiff:
        return ScreenDiff(
            before_size=self.sizes[0], after_size=self.sizes[1], level=level, cause=cause, **rest
        )


def _masked(screen: Screen, masks: Sequence[Box]) -> Screen:
    if not masks:
        return screen
    rgb = screen.rgb.copy()
    for mask in masks:
        box = common(Box(*(round(edge / screen.scale) for edge in mask)), screen.box)
        if box.area:
            rgb[box.y0 : box.y1, box.x0 : box.x1] = screen.background(box)
    return Screen(rgb, screen.scale, screen.painted)


def _is_blank(screen: Screen) -> bool:
    low, high, _, _ = cv2.minMaxLoc(screen.grey[:, : max(1, screen.box.width - SCROLLBAR)])
    return high - low < BLANK
