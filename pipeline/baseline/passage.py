"""What is wrong on one screen and right on another of the same visit: a typo, a dialog, an empty field."""

from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from pipeline.baseline.evidence import HALF_READ, Evidence
from pipeline.baseline.phrases import shape
from pipeline.baseline.places import places
from pipeline.baseline.template import fit
from pipeline.baseline.views import View
from pipeline.screens.pixels.geometry import shifted


@dataclass(frozen=True, eq=False)
class Passage:
    """One screen of the candidate, between the others of its visit."""

    evidence: Evidence
    earlier: Sequence[View]
    later: Sequence[View]

    def excuses_missing(self, at: int) -> bool:
        """For a line of the partner."""
        view, partner = self.evidence.view, self.evidence.partner
        if places(partner, view).holds(at) or self._shown(partner, at, self.later):
            return True
        return self._under_the_pointer(at, places(partner, view).instead(at) or ()) or self._fleeting(at)

    def excuses_new(self, at: int) -> bool:
        """For a line of the candidate."""
        view = self.evidence.view
        if _goes(view, at, self.later) and not self._displaces(at):
            return True
        return any(
            self._under_the_pointer(it, [at]) for it in places(view, self.evidence.partner).instead(at) or ()
        )

    def _displaces(self, at: int) -> bool:
        """Whether a line stands where every run shows another at some time, and this visit never does."""
        evidence, found = self.evidence, False
        view = evidence.view
        for screen in (it for it in evidence.partner_stay.views if not places(view, it).veiled):
            for line in screen.lines_at(
                shifted(view.lines[at].box, places(view, screen).offsets(view.lines[at].box)[0])
            ):
                words = screen.lines[line].words
                values = [value.words for value in evidence.values(screen, line) if value.era == evidence.era]
                if not words or len(values) < 2 or set(values) != {words}:
                    continue
                if not self._shown(screen, line, [*self.earlier, view, *self.later]):
                    found = True
                elif Indel.normalized_similarity(words, view.lines[at].words) > HALF_READ:
                    return False  # A typo of a line that did come.
        return found

    def _shown(self, screen: View, at: int, views: Sequence[View]) -> bool:
        """Whether any of the candidate's screens has a baseline's line, or its variation."""
        line = screen.lines[at]
        for view in views:
            if places(screen, view).holds(at):
                return True
            if found := [view.lines[it] for it in places(screen, view).instead(at) or ()]:
                words, hidden = " ".join(it.words for it in found), any(it.hidden for it in (line, *found))
                near = hidden and Indel.normalized_similarity(words, line.words) > HALF_READ
                if near or fit(self.evidence.values(screen, at), words):
                    return True
        return False

    def _under_the_pointer(self, at: int, instead: Sequence[int]) -> bool:
        """Whether a line just shown whole is now partly hidden, and reads nearly the same."""
        partner, lines = self.evidence.partner, [self.evidence.view.lines[it] for it in instead]
        near = (
            Indel.normalized_similarity(" ".join(it.words for it in lines), partner.lines[at].words)
            > HALF_READ
        )
        seen = any(places(partner, view).holds(at) for view in self.earlier[-1:])
        return near and seen and any(line.hidden for line in lines)

    def _fleeting(self, at: int) -> bool:
        """Whether the partner's line goes in its own run, and has been seen or is not in every run."""
        evidence = self.evidence
        views, partner = evidence.partner_stay.views, evidence.partner
        shapes = [shape(value.words) for value in evidence.values(partner, at) if value.era == evidence.era]
        at_first = places(partner, views[0])
        # With one run to go by, only what came during the visit can have been its typo or its dialog.
        rare = (
            len(set(shapes)) > 1
            if len(shapes) > 1
            else at not in at_first.same and at_first.instead(at) is not None
        )
        seen = any(places(partner, view).holds(at) for view in self.earlier)
        return (seen or rare) and _goes(partner, at, views[views.index(partner) + 1 :])


def _goes(view: View, at: int, later: Sequence[View]) -> bool:
    """Whether the last later screen that shows a line's place, undimmed, has something else there."""
    for where in (places(view, other) for other in reversed(later)):
        if where.instead(at) is not None and not where.veiled:
            return not where.holds(at)
    return False
