"""Judges a pair as a whole, and names that judgement so that it can be accepted."""

import re
from typing import NamedTuple

import cv2

from pipeline.levels import Level
from pipeline.screens.explain.moves import Moves
from pipeline.screens.explain.navigation import TITLES, Navigation, titles
from pipeline.screens.model import Box, fingerprint
from pipeline.screens.noise.ignore import Rules
from pipeline.screens.noise.model import SCROLLBAR
from pipeline.screens.page import Page
from pipeline.screens.pixels.geometry import common
from pipeline.screens.pixels.screen import Screen
from pipeline.screens.register.view import SIZE_SLACK

# A screen whose greys span less than this shows nothing.
BLANK = 16
# Pages under one header have their first few lines in common. So many tell which one went blank.
NAMING_LINES = 4 * TITLES
# Screens that share less of their area than this cannot be called the same.
MIN_OVERLAP = 0.25

Sizes = tuple[tuple[int, int], tuple[int, int]]


class Whole(NamedTuple):
    level: Level
    cause: str
    finding_kind: str | None = None
    fingerprint: str | None = None
    former: tuple[str, ...] = ()
    context_similarity: float | None = None
    context_changed: bool = False
    scroll_dy: int = 0


def is_blank(screen: Screen) -> bool:
    low, high, _, _ = cv2.minMaxLoc(screen.grey[:, : max(1, screen.box.width - SCROLLBAR)])
    return high - low < BLANK


def went_blank(before: Page, rules: Rules) -> Whole:
    former = fingerprint("blank", *(text.words for text in titles(before, before.pieces, rules)))
    return Whole(
        "severe", "the screen went blank", "blank", _name(before, before.pieces, rules), (former,), 0.0
    )


def another_page(found: Navigation, before: Page, after: Page, rules: Rules) -> Whole:
    was, now = ([text.words for text in side] for side in (found.titles_before, found.titles_after))
    name, similarity = fingerprint("navigation", *was, None, *now), round(found.similarity, 3)
    if is_blank(before.screen):
        return Whole("severe", "the baseline's screen was blank", "blank", name, (), similarity, True)
    if not found.come:
        cause = "the page went blank under its header"
        return Whole("severe", cause, "blank", _name(before, found.gone, rules), (name,), similarity, True)
    shown = [text.words for text in found.titles_after if text.legible][:1]
    cause = "another page" + "".join(f': "{title}"' for title in shown)
    return Whole("severe", cause, "navigation", name, (), similarity, True)


def same_page(moves: Moves, before: Screen, after: Screen, sizes: Sizes) -> Whole:
    if moves.scroll:
        dy = round(moves.scroll * after.scale)
        cause = f"scrolled {'up' if dy > 0 else 'down'} by {abs(dy)} px"
        return Whole("minor", cause, "moved", fingerprint("scrolled", str(dy)), scroll_dy=dy)
    resized = fingerprint("resized", str(sizes))
    other_size = max(abs(old - new) for old, new in zip(*sizes, strict=True)) > SIZE_SLACK
    if moves.matches and not (other_size and before.box.width != after.box.width):
        steps = [match.offset for match in moves.matches]
        usual = max(sorted(set(steps)), key=steps.count)
        return Whole("minor", "content moved", "moved", fingerprint("content moved", *map(str, usual)))
    if before.scale != after.scale:
        return Whole("minor", "rescaled", "resized", resized)
    if other_size:
        seen = common(before.box, after.box).area / max(before.box.area, after.box.area)
        return Whole("minor" if seen >= MIN_OVERLAP else "moderate", "another size", "resized", resized)
    return Whole("none", "rendering noise")


def _name(page: Page, pieces: list[Box], rules: Rules) -> str:
    """Names a page that went blank. Its figures are left out, since they differ from night to night."""
    lines = titles(page, pieces, rules, NAMING_LINES)
    return fingerprint("went blank", *(re.sub(r"[\d ]", "", text.words) for text in lines))
