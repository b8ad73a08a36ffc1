"""Sorts the lines in which a screen differs from its partner into variation and suspects."""

from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from pipeline.baseline import lists
from pipeline.baseline.evidence import HALF_READ, Evidence, whole_line
from pipeline.baseline.passage import Passage
from pipeline.baseline.phrases import placeholders, shape, spelling
from pipeline.baseline.places import places
from pipeline.baseline.template import OPEN_ENDED, Value, Variation, differ, fit
from pipeline.baseline.views import View, one_column
from pipeline.screens.pixels.geometry import JITTER, Offset, shifted


@dataclass(frozen=True)
class Side:
    """One screen's lines that the other lacks, by their indexes."""

    view: View
    varied: dict[int, Variation]
    suspects: frozenset[int]
    out_of_view: frozenset[int]
    """The suspects that a scroll accounts for. They are left unmasked, to show how far it went."""


@dataclass(frozen=True)
class Survey:
    before: Side
    after: Side


def survey(visit: Passage, new_errors: set[int]) -> Survey:
    evidence = visit.evidence
    after, before = evidence.view, evidence.partner
    come, gone = _differing(after, before), _differing(before, after)
    fresh = {at: kind for at in come if (kind := _expected(evidence, at))}
    listed_after = lists.entries(evidence, after, before, come)
    listed_before = lists.entries(evidence, before, after, gone)
    boxes_before = [before.lines[at].box for at in listed_before]
    boxes_after = [after.lines[at].box for at in listed_after]

    lost: dict[int, Variation] = {}
    for at in gone:
        instead = places(before, after).instead(at) or []
        varying = [fresh[it] for it in instead if fresh.get(it, "passing") != "passing"]
        explained = bool(instead) and set(instead) <= {*fresh, *listed_after}
        if lists.is_hole(before, at, after) and not differ(evidence.values(before, at)):
            continue
        # A list that was never empty must still have an entry.
        if at in listed_before and (
            listed_after or _optional(evidence, at) or before.shapes[at] in after.shapes
        ):
            lost[at] = varying[0] if varying else "list"
        elif varying and (_unsteady(evidence, at, instead) or places(before, after).holds(at)):
            lost[at] = varying[0]
        elif not instead and _took_turns(evidence, at):
            lost[at] = "text"
        elif _optional(evidence, at) or (explained and _reworded(evidence, at)):
            lost[at] = "text" if evidence.final else "passing"
        elif visit.excuses_missing(at):
            lost[at] = "passing"
        elif lists.pushed_out(before, at, after, boxes_before, boxes_after):
            lost[at] = "list"
    for at in come:
        if at in fresh:
            continue
        listed = at in listed_after or lists.pushed_out(after, at, before, boxes_after, boxes_before)
        if listed and placeholders(after.lines[at].words) <= evidence.placeholders:
            fresh[at] = "list"
        elif visit.excuses_new(at):
            fresh[at] = "passing"

    # What stands in the place of a steady line is a change, whatever it resembles, and so is a new error.
    missing = set(gone) - set(lost)
    suspects = set(come) - set(fresh) | (new_errors & set(come))
    replaced = {it for at in suspects - new_errors for it in places(after, before).instead(at) or ()}
    out_of_view = _out_of_view(before, missing, after, visit.earlier)
    recurring = {shape(line.words) for _, line in evidence.comers}
    for at in missing - out_of_view:
        # A line that belongs to another of the partner's, as on a fixed bar, only happens to be there.
        there = [it for it in places(before, after).instead(at) or () if after.shapes[it] not in recurring]
        suspects |= {
            it for it in there if fresh.get(it) == "list" or at in (places(after, before).instead(it) or [at])
        }
    # A mask on either screen would hide the suspect.
    missing |= replaced
    varied_before = {at: kind for at, kind in lost.items() if at not in missing}
    varied_after = {at: kind for at, kind in fresh.items() if at not in suspects}
    return Survey(
        Side(before, varied_before, frozenset(missing), out_of_view),
        Side(
            after, varied_after, frozenset(suspects), _out_of_view(after, suspects - new_errors, before, ())
        ),
    )


def _out_of_view(view: View, lines: set[int], other: View, earlier: Sequence[View]) -> frozenset[int]:
    """Below the foot, or above the top and seen earlier: a line added at the top looks like a scroll too."""
    where = places(view, other)
    unseen = [at for at in lines if where.instead(at) is None]
    below = [at for at in unseen if where.offsets(view.lines[at].box)[0].dy > 0]
    above = [at for at in lines if any(_scrolled_away(view, at, it, other, at in unseen) for it in earlier)]
    return frozenset([*below, *above, *(at for at in lines if where.cut(view.lines[at].box))])


def _scrolled_away(view: View, at: int, earlier: View, now: View, unseen: bool) -> bool:
    """The run's own screens tell how far it scrolled better than another night's, whose lists have moved."""
    if not places(view, earlier).holds(at):
        return False
    own, scroll = places(view, earlier).instead(at) or (), places(earlier, now)
    return unseen or any(scroll.scroll and scroll.instead(it) is None for it in own)


def _differing(view: View, other: View) -> list[int]:
    """Lines that are only cut up otherwise do not."""
    where, back = places(view, other), places(other, view)
    return [
        at for at in view.texts if not (where.holds(at) and all(map(back.holds, where.instead(at) or ())))
    ]


def _expected(evidence: Evidence, at: int) -> Variation | None:
    """How a line of the candidate is normal in its place, if it is."""
    view = evidence.view
    line, values = view.lines[at], evidence.values(view, at)
    readings = dict.fromkeys((line.words, *(whole_line(view, at, it) for _, it in evidence.witnesses)))
    for words in readings:
        if kind := fit(values, words):
            return kind
    if any(value.era == evidence.era and spelling(value.words) == spelling(line.words) for value in values):
        return "text" if evidence.final else "passing"
    if kind := _as_on_other_pages(values, evidence.elsewhere(view, at), line.words):
        return kind
    if kind := fit(evidence.alongside(view, at, values), line.words):
        return kind
    if line.hidden and len({spelling(value.words) for value in values}) > 1:
        likeness = (Indel.normalized_similarity(shape(value.words), shape(line.words)) for value in values)
        return next(
            (fit(values, value.words) for value, it in zip(values, likeness, strict=True) if it > HALF_READ),
            None,
        )
    return None


def _as_on_other_pages(own: Sequence[Value], others: Sequence[Value], words: str) -> Variation | None:
    """Runs may agree on a banner by chance, or be too few to tell. Steady words by a number are no chance."""
    by_chance = not differ(own) and {it.words for it in own} <= {it.words for it in others}
    return fit(others, words) if by_chance or len(own) < OPEN_ENDED or _other_words(own) else None


def _took_turns(evidence: Evidence, at: int) -> bool:
    """Whether a place that varies now holds what the partner has beside it, as cards do."""
    partner, view = evidence.partner, evidence.view
    box, values = partner.lines[at].box, evidence.values(partner, at)
    spots = (shifted(box, Offset(0, by.dy)) for by in places(partner, view).offsets(box))
    there = (view.lines[it] for spot in spots for it in view.lines_at(spot))
    values = evidence.alongside(partner, at, values) or values
    return differ(values) and any(one_column(it.box, box, JITTER) and fit(values, it.words) for it in there)


def _unsteady(evidence: Evidence, at: int, instead: Sequence[int]) -> bool:
    """Whether the partner's line may give way to the lines that vary in its place."""
    partner, words = evidence.partner, " ".join(evidence.view.lines[it].words for it in instead)
    values = evidence.values(partner, at)
    if differ(values) or differ(evidence.elsewhere(partner, at)) or evidence.alongside(partner, at, values):
        return True
    return bool(fit(values, words) or fit([Value(0, whole_line(partner, at, evidence.view))], words))


def _optional(evidence: Evidence, at: int) -> bool:
    """Whether a run has nothing in the place of the partner's line, and another of its era has."""
    values = evidence.values(evidence.partner, at)
    return any(a.era == b.era and a.words and not b.words for a in values for b in values)


def _reworded(evidence: Evidence, at: int) -> bool:
    """Whether some run has other words in the place of the partner's line, and not just other numbers."""
    return _other_words(evidence.values(evidence.partner, at))


def _other_words(values: Sequence[Value]) -> bool:
    return differ([Value(era, shape(words)) for era, words in values])
