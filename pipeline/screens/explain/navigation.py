"""Judges whether the later screen is another page altogether."""

from dataclasses import dataclass, replace
from itertools import islice

import cv2
import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.noise.ignore import Rules
from pipeline.screens.page import Page
from pipeline.screens.pixels.geometry import JITTER, covered, grown, shifted, touches
from pipeline.screens.pixels.screen import cut
from pipeline.screens.read.reader import ONE_LINE
from pipeline.screens.read.source import Text
from pipeline.screens.register.correspondence import Correspondence

# Below this share of elements in common, two screens are different pages.
MIN_SIMILARITY = 0.20
# Where this share of a screen stayed, and so many lines of its content too, a list has other items.
MOSTLY, ANCHORS = 0.45, 3
# A ratio of fewer pieces proves nothing: two texts that both changed are two changes.
MIN_PIECES = 4
# Headers, footers and sidebars take up to this share of the screen, and at least half of each stays put.
BAR_SHARE, SIDEBAR_SHARE, STAYS = 0.2, 0.3, 0.5
# A piece that correlates this well with the same place is still there. Another line of text reaches 0.5.
STAYED = 0.6
# So many of a page's most prominent lines name it.
TITLES = 3


@dataclass(frozen=True)
class Navigation:
    similarity: float
    titles_before: list[Text]
    titles_after: list[Text]
    gone: list[Box]
    come: list[Box]
    """The lines of each page's content that the other lacks."""


def navigation(pairing: Correspondence, before: Page, after: Page, rules: Rules) -> Navigation | None:
    old, new = _pieces(pairing, rules), _pieces(pairing.back, rules)
    overall = _similarity(old, new)
    if overall >= MIN_SIMILARITY:
        moved = {box for match in pairing.moving for box in (match.here, match.there)}
        content = _content(old | new, moved, before.screen.box)
        old, new = _in_both_views(old, content, pairing), _in_both_views(new, content, pairing.back)
    similarity = _similarity(old, new)
    if similarity >= MIN_SIMILARITY or max(len(old), len(new)) < MIN_PIECES:
        return None
    if overall >= MOSTLY and min(sum(old.values()), sum(new.values())) >= ANCHORS:
        return None
    # A dialog or a list that opened has only added to the page.
    if len(old) >= MIN_PIECES / 2 and sum(old.values()) >= 0.8 * len(old):
        return None
    gone, come = ([piece for piece, kept in side.items() if not kept] for side in (old, new))
    was, now = titles(before, gone, rules), titles(after, come, rules)
    # Another font or zoom leaves no piece alike, yet the page says the same.
    if sum(any(title.words == other.words for other in now) for title in was) * 2 > TITLES:
        return None
    return Navigation(similarity, was, now, gone, come)


def titles(page: Page, pieces: list[Box], rules: Rules, count: int = TITLES) -> list[Text]:
    """The most prominent lines: the tallest, from the top down. What a rule ignores is hidden in them."""
    lines = [p for p in pieces if p.height <= 2 * ONE_LINE and 1.5 * p.height < p.width < 20 * p.height]
    lines.sort(key=lambda piece: (-(min(piece.height, ONE_LINE) // 6), piece.y0, piece.x0))
    read = (text for piece in lines[: 2 * count] for text in page.source.texts([piece])[:1] if text.words)
    chosen = sorted(islice(read, count), key=lambda text: (text.box.y0 // ONE_LINE, text.box.x0))
    return [replace(text, words=rules.masked(text.words, text.box)[0]) for text in chosen]


def _pieces(pairing: Correspondence, rules: Rules) -> dict[Box, bool]:
    """Each piece that could be text, and whether the other screen has it or a new value in its place."""
    matched = {match.here for match in pairing.matches}
    others = np.array(pairing.back.unmatched()).reshape(-1, 4)

    def stayed(piece: Box) -> bool:
        """Heavy compression or an agent's marks cut a line up differently, and leave it where it was."""
        ours, theirs = (
            cut(pairing.here.screen.grey, piece),
            cut(pairing.there.screen.grey, grown(piece, JITTER)),
        )
        return bool(cv2.matchTemplate(theirs, ours, cv2.TM_CCOEFF_NORMED).max() > STAYED)

    def replaced(piece: Box) -> bool:
        x0, y0, x1, y1 = np.abs(others - piece).T
        level = (y0 <= 1) & (y1 <= 2 * JITTER)
        return bool((level & (np.minimum(x0, x1) <= 1) & (x0 + x1 <= piece.width / 3)).any())

    return {
        piece: piece in matched or replaced(piece) or stayed(piece)
        for piece in pairing.here.pieces
        if piece.width > 1.5 * piece.height and piece.height > 7 and not rules.covering(piece)
    }


def _in_both_views(pieces: dict[Box, bool], content: Box, pairing: Correspondence) -> dict[Box, bool]:
    """The pieces of the content, less those that a scroll of up to half a screen carried out of view."""
    view = pairing.there.screen.box
    scrolls = [
        by for by, count in pairing.offsets()[:1] if count >= MIN_PIECES and 2 * abs(by.dy) <= view.height
    ]
    return {
        piece: kept
        for piece, kept in pieces.items()
        if covered(piece, content) > 0.5
        and (kept or all(touches(shifted(piece, by), view) for by in scrolls))
    }


def _similarity(old: dict[Box, bool], new: dict[Box, bool]) -> float:
    return min(sum(old.values()), sum(new.values())) / max(len(old), len(new), 1)


def _content(pieces: dict[Box, bool], moved: set[Box], screen: Box) -> Box:
    """The screen without the bars along its edges that stayed. A sidebar may slide, as a menu in it opens."""
    boxes, kept = np.array([*pieces], int).reshape(-1, 4), np.array([*pieces.values()], bool)
    still = kept & np.array([piece not in moved for piece in pieces], bool)
    depths = []
    outside = np.zeros(len(kept), bool)
    for depth, limit, stayed in (
        (boxes[:, 2], SIDEBAR_SHARE * screen.width, kept),
        (boxes[:, 3], BAR_SHARE * screen.height, still),
        (screen.x1 - boxes[:, 0], SIDEBAR_SHARE * screen.width, kept),
        (screen.y1 - boxes[:, 1], BAR_SHARE * screen.height, still),
    ):
        order = [
            index
            for index in np.argsort(depth, kind="stable")
            if depth[index] <= limit and not outside[index]
        ]
        gain = np.cumsum(stayed[order] - STAYS / 2)
        depths.append(int(depth[order[gain.argmax()]]) if len(order) and gain.max() > 0 else 0)
        outside |= depth <= depths[-1]
    return Box(depths[0], depths[1], screen.x1 - depths[2], screen.y1 - depths[3])
