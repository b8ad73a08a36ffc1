"""Tells the differences that any live screen has, with no evidence needed, from changes.

They are focus, hover, a spinner's angle, a phone's status bar, a spelling mark, selected text and a pane's
scrollbar. Each test asks that nothing else differs in that place, and in doubt a difference is a change.
"""

from collections.abc import Sequence
from functools import cache, partial

from pipeline.screens.model import Box
from pipeline.screens.noise.passing_browser import is_scrollbar, is_selection, is_spelling_mark
from pipeline.screens.noise.passing_controls import is_focus, is_hover
from pipeline.screens.noise.passing_place import Place, parts_of, place_of, surroundings
from pipeline.screens.noise.passing_widgets import is_spinner, status_bar
from pipeline.screens.pixels.geometry import covered, grown, touches
from pipeline.screens.pixels.screen import Screen

FOCUS, HOVER, SPINNER, STATUS_BAR = "focus", "hover", "spinner", "status bar"
DRAWN_BY_BROWSER = {"spelling mark": is_spelling_mark, "selection": is_selection, "scrollbar": is_scrollbar}
# Focus and hover leave one control and reach one other. More of them are a new style.
AT_ONCE = 2
# The dots of an outline are closer together than this, and so are the words of a link, or a spinner's arcs.
DOTS, WORDS = (3, 3), (15, 7)


def variations(
    before: Screen,
    after: Screen,
    rows: Sequence[tuple[Box, Box]],
    pointed: tuple[Sequence[Box], Sequence[Box]] = ((), ()),
) -> list[str | None]:
    """For each row, given by its box in either screen, its kind of variation or None.

    `pointed` is where each screen's mouse pointer is.
    """
    bar = status_bar(before, after) if rows else None
    # Many rows lead to the same large places.
    parts, drawn_by_browser = cache(parts_of), cache(_drawn_by_browser)
    is_hovered = cache(partial(_is_hovered, pointed))
    kinds: list[str | None] = []
    seen: dict[str, list[Box]] = {FOCUS: [], HOVER: []}
    for old, new in rows:
        kind, place = None, None
        if bar and covered(old, bar) > 0.9 and covered(new, bar) > 0.9:
            kind = STATUS_BAR
        elif (start := surroundings(before, old, after, new)) and (
            whole := place_of(start, new, WORDS, parts)
        ):
            ring = place_of(start, new, DOTS, parts)
            if is_spinner(whole):
                kind = SPINNER
            elif ring and (drawn := drawn_by_browser(whole, ring)):
                kind = drawn
            elif ring and is_focus(ring, new, [box for _, box in rows if box != new]):
                kind, place = FOCUS, ring
            elif is_hovered(whole):
                kind, place = HOVER, whole
        if place and kind in seen and not any(touches(place.box, other) for other in seen[kind]):
            seen[kind].append(place.box)
        kinds.append(kind)
    return [None if len(seen.get(kind or "", ())) > AT_ONCE else kind for kind in kinds]


def _drawn_by_browser(*places: Place) -> str | None:
    """A field's focus ring may lie so near that only the closer of the places leaves it out."""
    distinct = {place.box: place for place in places}.values()
    return next((kind for kind, test in DRAWN_BY_BROWSER.items() if any(map(test, distinct))), None)


def _is_hovered(pointed: tuple[Sequence[Box], Sequence[Box]], place: Place) -> bool:
    was, now = (
        any(touches(grown(box, 2), pointer) for pointer in pointers)
        for box, pointers in zip((place.earlier, place.box), pointed, strict=True)
    )
    # Where both pointers are in view and elsewhere, nothing here is under the mouse.
    return (was or now or not all(pointed)) and is_hover(place, was=was, now=now)
