"""Tells a banner or a first line that pushed the page along from a scroll by as many pixels."""

import numpy as np

from pipeline.screens.model import Box
from pipeline.screens.pixels.frames import BORDER, FRAME_EDGE, Frame, frame_around
from pipeline.screens.pixels.geometry import JITTER, covered, grown, touches
from pipeline.screens.register.correspondence import Correspondence, Match
from pipeline.screens.register.panes import Pane

# A banner holds little: an icon, a line or two, a close button. A navigation bar holds more.
BANNER_PIECES = 4
# Its colour is its own: less than this share of the other screen has it. A strip of bare page fails that.
OWN_COLOUR = 0.02


def pushers(pairing: Correspondence, risen: list[Pane]) -> list[Box]:
    """The lines and bars of this screen that are about as tall as the rise of the pane beneath them."""
    pieces, found = pairing.unmatched(), []
    for pane in risen:
        own = [match for match in pairing.moving if abs(match.offset.dy - pane.dy) <= JITTER]
        first = min(own, key=lambda match: match.here.y0)
        above = [piece for piece in pieces if piece.y1 <= first.here.y0 + JITTER]
        for piece in above:
            below = pairing.neighbours(piece)[1]
            if below not in own or below is None:
                continue
            if len(above) <= 2 and not pane.cut and _took_its_place(piece, below):
                found.append(piece)
            frame = frame_around(pairing.here.screen, piece)
            if frame and _is_banner(frame, pane, pairing, pieces):
                found.append(frame.box)
    return found


def _took_its_place(piece: Box, below: Match) -> bool:
    """Whether a line starts where the page starts without it. A scroll stops there only by chance."""
    first = below.there
    # A paragraph or a heading brings a margin of its own, about as tall as its letters.
    margin = piece.y0 - first.y0
    same_start = abs(piece.x0 - first.x0) <= 2 * JITTER and -first.height / 2 <= margin <= 1.5 * piece.height
    room = 4 * piece.height + 2 * max(margin, 0)
    return same_start and piece.width > 3 * piece.height and -below.offset.dy <= room


def _is_banner(frame: Frame, pane: Pane, pairing: Correspondence, pieces: list[Box]) -> bool:
    bar, rise = frame.box, -pane.dy
    if not (0.55 * rise <= bar.height <= rise + JITTER and bar.width > 5 * bar.height):
        return False
    # Everything that the rise hides must be in the bar.
    band = Box(min(bar.x0, pane.span[0]), bar.y0 + 1, max(bar.x1, pane.span[1]), bar.y0 + rise)
    inside = [piece for piece in pieces if touches(piece, band)]
    beneath = pairing.here.screen.crop(bar._replace(y0=bar.y1 + BORDER, y1=bar.y1 + BORDER + 1))
    return (
        len(inside) <= BANNER_PIECES
        and all(covered(piece, grown(bar, JITTER)) == 1 for piece in inside)
        and not any(covered(match.here, bar) == 1 for match in pairing.moving)
        and all(
            (np.abs(sample - frame.fill).max(axis=2) < FRAME_EDGE).mean() < OWN_COLOUR
            for sample in (beneath, pairing.there.screen.rgb[::8, ::8])
        )
    )
