"""Sorts the lines in which a screen differs from its partner into variation and suspects."""

from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from pipeline.baseline import lists
from pipeline.baseline.evidence import HALF_READ, Evidence, whole_line
from pipeline.baseline.phrases import shape, spelling
from pipeline.baseline.places import places
from pipeline.baseline.template import Value, Variation, fit
from pipeline.baseline.views import View


@dataclass(frozen=True)
class Side:
    """One screen's lines that the other lacks, by their indexes."""

    view: View
    varied: dict[int, Variation]
    suspects: frozenset[int]


@dataclass(frozen=True)
class Survey:
    before: Side
    after: Side


def survey(evidence: Evidence, later: Sequence[View], new_errors: set[int]) -> Survey:
    """`later` are the screens that follow on the same visit. What is right again by then was passing."""
    after, before = evidence.view, evidence.partner
    come, gone = _differing(after, before), _differing(before, after)
    fresh = {at: kind for at in come if (kind := _expected(evidence, at))}
    listed_after = lists.entries(evidence, after, come)
    listed_before = lists.entries(evidence, before, gone)
    boxes_before = [before.lines[at].box for at in listed_before]
    boxes_after = [after.lines[at].box for at in listed_after]

    lost: dict[int, Variation] = {}
    for at in gone:
        instead = places(before, after).instead(at) or []
        varying = [fresh[it] for it in instead if fresh.get(it, "passing") != "passing"]
        if at in listed_before and (
            listed_after or _optional(evidence, at) or _has_siblings(before, at, after)
        ):
            lost[at] = varying[0] if varying else "list"
        elif varying and _unsteady(evidence, at, varying[0]):
            lost[at] = varying[0]
        elif _optional(evidence, at):
            lost[at] = "text" if evidence.final else "passing"
        elif _shown_again(evidence, at, later) or _fleeting(evidence, at):
            lost[at] = "passing"
        elif lists.pushed_out(before, at, after, boxes_before, boxes_after):
            lost[at] = "list"
    for at in come:
        if at in fresh:
            continue
        if at in listed_after or lists.pushed_out(after, at, before, boxes_after, boxes_before):
            fresh[at] = "list"
        elif _goes(after, at, later):
            fresh[at] = "passing"

    # What stands in the place of a steady line is a change, whatever it resembles, and so is a new error.
    missing = set(gone) - set(lost)
    suspects = set(come) - set(fresh) | (new_errors & set(come))
    replaced = {it for at in suspects - new_errors for it in places(after, before).instead(at) or ()}
    suspects |= {it for at in missing for it in places(before, after).instead(at) or ()}
    missing |= {at for at in replaced if lost.get(at) != "passing"}
    return Survey(
        Side(before, {at: kind for at, kind in lost.items() if at not in missing}, frozenset(missing)),
        Side(after, {at: kind for at, kind in fresh.items() if at not in suspects}, frozenset(suspects)),
    )


def _differing(view: View, other: View) -> list[int]:
    same = places(view, other).same
    return [
        at
        for at in view.texts
        if at not in same or spelling(view.lines[at].words) != spelling(other.lines[same[at]].words)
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
    if line.hidden and len({spelling(value.words) for value in values}) > 1:
        likeness = (Indel.normalized_similarity(shape(value.words), shape(line.words)) for value in values)
        return next(
            (fit(values, value.words) for value, it in zip(values, likeness, strict=True) if it > HALF_READ),
            None,
        )
    return None


def _unsteady(evidence: Evidence, at: int, kind: Variation) -> bool:
    """Whether the partner's line is one that may give way to variation of some kind."""
    values = evidence.values(evidence.partner, at)
    return kind != "text" or _differ(values)


def _optional(evidence: Evidence, at: int) -> bool:
    """Whether a run has nothing in the place of the partner's line, and another of its era has."""
    values = evidence.values(evidence.partner, at)
    return any(a.era == b.era and a.words and not b.words for a in values for b in values)


def _differ(values: Sequence[Value]) -> bool:
    return len({(value.era, spelling(value.words)) for value in values}) > len(
        {value.era for value in values}
    )


def _has_siblings(view: View, at: int, other: View) -> bool:
    """Whether the other screen still has an entry of a line's kind. A list that was never empty must."""
    return view.shapes[at] in other.shapes


def _shown_again(evidence: Evidence, at: int, later: Sequence[View]) -> bool:
    partner = evidence.partner
    for view in later:
        if found := places(partner, view).instead(at):
            words = " ".join(view.lines[it].words for it in found)
            if spelling(words) == spelling(partner.lines[at].words) or fit(
                evidence.values(partner, at), words
            ):
                return True
    return False


def _fleeting(evidence: Evidence, at: int) -> bool:
    """Whether the partner's line goes in its own run, and is not known to show in every run."""
    stay, partner = evidence.partner_stay, evidence.partner
    values = [value for value in evidence.values(partner, at) if value.era == evidence.era]
    everywhere = len(values) > 1 and len({shape(value.words) for value in values}) == 1
    came = (
        places(partner, stay.views[0]).instead(at) is not None
        and at not in places(partner, stay.views[0]).same
    )
    return (
        (came or len(values) > 1)
        and not everywhere
        and _goes(partner, at, stay.views[stay.views.index(partner) + 1 :])
    )


def _goes(view: View, at: int, later: Sequence[View]) -> bool:
    """Whether the last later screen that shows a line's place has something else there."""
    for other in reversed(later):
        if places(view, other).instead(at) is not None:
            return at not in places(view, other).same
    return False
