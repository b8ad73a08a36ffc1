"""Holds the lines of one screen against what the good runs had in their places."""

import re
from collections.abc import Iterator

from msgspec.structs import replace
from rapidfuzz import fuzz

from pipeline.compare.live.differences import Difference
from pipeline.compare.live.growth import check_new_lines, is_pushed_away
from pipeline.compare.live.misreads import (
    is_cut_otherwise,
    is_filled_label,
    is_fragment,
    is_in_a_longer_line,
    is_recounted,
)
from pipeline.compare.live.recognise import Known, Shown
from pipeline.expectations.describe import good_runs, line_evidence, range_in_words
from pipeline.expectations.model import Expectations, ExpectedLine
from pipeline.expectations.ranges import fit
from pipeline.pages.match import ALIKE, has_words, misread
from pipeline.pages.model import Line
from pipeline.pages.values import placeholders, spelling, template, words_of


def check_lines(shown: Shown, known: Known, expected: Expectations, day: int | None) -> Iterator[Difference]:
    """Yields what differs, also where it passes."""
    laid = known.laid
    for index, rule in enumerate(known.screen.lines):
        usual, other = laid.source.lines[index], laid.partner(index)
        line = None if other is None else shown.page.lines[other]
        if not laid.in_view[index] or (line and line.text == usual.text):
            continue
        found = Difference(
            step=shown.step,
            kind="text",
            change="changed" if line else "removed",
            box=line.box if line else laid.follow(usual.box),
            before=usual.text,
            after=line.text if line else None,
            before_box=usual.box,
            evidence=line_evidence(rule),
            samples=rule.samples,
            runs=len(rule.samples),
            decided=rule.decided,
            filled_in=any(step < known.screen.step for step in rule.lacking),
            held_exactly=rule.kind == "steady" and all(value.fixed for value in rule.values),
            doubtful=usual.doubtful or bool(line and line.doubtful),
        )
        if index not in laid.same and rule.kind == "steady" and is_pushed_away(index, known):
            yield replace(found, variation="list")
        elif line is None:
            yield from _missing(found, index, known, expected)
        elif placeholders(line.text) - {word for one in rule.samples for word in placeholders(one.text)}:
            yield replace(found, plain=True)
        elif line.template.startswith(usual.template) and is_filled_label(line, usual, known, expected):
            yield replace(found, variation="passing")
        elif rule.kind == "steady":
            yield from _steady(found, rule, usual, line, known, day)
        else:
            yield from _varying(found, rule, usual, line)
    yield from check_new_lines(shown, known, expected)


def _steady(
    found: Difference, rule: ExpectedLine, usual: Line, line: Line, known: Known, day: int | None
) -> Iterator[Difference]:
    """Yields nothing where the line is only read otherwise."""
    if not (known.laid.target.shows(line.box) and known.laid.source.shows(usual.box)):
        return
    same_words = usual.template == line.template
    if (same_words or is_recounted(usual, line)) and len(line.values) == len(rule.values):
        yield from _values(found, rule, line, day, known.laid.target.marked)
    elif same_words:
        yield replace(found, variation="time")
    elif is_cut_otherwise(usual, line.box, known):
        return
    elif _has_lost_its_value(usual, line):
        kind = rule.values[0].kind.replace("time", "date")
        yield replace(found, kind=kind, message=f'"{line.text}" has lost its value')
    elif _has_broken_date(usual, line):
        yield replace(found, kind="date", plain=True, message=f'"{line.text}" is no date that fits there')
    elif is_fragment(line, usual):
        return
    elif not rule.required or (not rule.decided and line.text in [one.text for one in rule.samples]):
        yield replace(found, variation="text")
    elif _has_other_words(found, usual, line):
        yield replace(
            found,
            slight=not found.doubtful and has_words(line.template) and misread(usual.template, line.template),
        )


def _has_lost_its_value(usual: Line, line: Line) -> bool:
    """Whether the label is left, with at most a currency's sign, a dash or the letters that begin an id."""
    if not usual.values or line.doubtful:
        return False
    prefix = re.match(r"[A-Za-z]+[-_/]", usual.values[-1].text)
    text = line.text.removesuffix(prefix[0]) if prefix else line.text
    return template(text) == _without_values(usual)


def _has_broken_date(usual: Line, line: Line) -> bool:
    """Whether a date became `0`, `0001-01-01` or a count of seconds. A misread date keeps its year."""
    years = [value.year for value in usual.values if value.year and str(value.year) in value.text]
    return (
        bool(years)
        and not line.doubtful
        and _without_values(usual) == _without_values(line)
        and line.template.count("#") > usual.template.count("#")
        and not any(str(years[0] + off) in line.text for off in (-1, 0, 1))
    )


def _without_values(line: Line) -> str:
    return re.sub("[#@]", "", line.template)


def _has_other_words(found: Difference, usual: Line, line: Line) -> bool:
    """Whether it is worth asking the pixels. Where a value varies they differ anyway, so OCR must be sure."""
    if line.values and not found.held_exactly and not has_words(line.template + usual.template):
        return False
    # The pointer spoils a few letters of a line, and does not double its length.
    if not line.doubtful and has_words(line.template) and 2 * len(line.template) < len(usual.template):
        return True
    if found.doubtful or (has_words(usual.template) and not has_words(line.template)):
        return fuzz.partial_ratio(usual.template, line.template) < ALIKE
    return found.held_exactly or not has_words(line.template) or not misread(usual.template, line.template)


def _values(
    found: Difference, rule: ExpectedLine, line: Line, day: int | None, marked: bool
) -> Iterator[Difference]:
    fits = [
        (fit(usual, value, day), usual, value) for usual, value in zip(rule.values, line.values, strict=True)
    ]
    for verdict, usual, value in sorted(fits, key=lambda one: one[0]):
        kind = usual.kind.replace("time", "date")
        if verdict == "absurd" and not usual.fixed:
            expected = range_in_words(usual)
            evidence = f"{good_runs(len(rule.samples))} had {expected}"
            yield replace(
                found,
                kind=kind,
                plain=not found.doubtful and (value.is_money or has_words(line.template) or not marked),
                expected=expected,
                evidence=evidence,
                message=f'"{line.text}"; {evidence}',
            )
        elif verdict != "fits":
            yield replace(
                found, kind=kind, plain=verdict == "absurd" and value.is_money and not line.doubtful
            )
        else:
            continue
        return
    if kinds := [usual.kind for usual in rule.values if not usual.fixed]:
        yield replace(found, variation=kinds[0])
    elif _signs(found.before or "") != _signs(line.text) and not line.doubtful:
        yield found


def _varying(found: Difference, rule: ExpectedLine, usual: Line, line: Line) -> Iterator[Difference]:
    label = template(rule.label)
    if label and line.template == label != usual.template:
        yield replace(found, kind="rotating", message=f'"{line.text}" has lost its value')
    elif (
        label
        and not line.doubtful
        and not all(
            fuzz.partial_ratio(spelling(word), line.spelling) > ALIKE for word in words_of(rule.label)
        )
    ):
        yield replace(found, expected=f"{rule.label} …")
    else:
        yield replace(found, variation="list" if rule.kind == "entry" else "text")


def _missing(found: Difference, index: int, known: Known, expected: Expectations) -> Iterator[Difference]:
    rule, usual = known.screen.lines[index], known.laid.source.lines[index]
    if not known.laid.source.shows(usual.box) or not (has_words(usual.template) or usual.values):
        return
    # A line that comes or goes during a visit is only missing if what it comes with is there.
    with_it = (
        other in known.laid.same
        for other, line in enumerate(known.screen.lines)
        if line.lacking == rule.lacking and line.kind == "steady"
    )
    if not rule.required or (rule.lacking and not any(with_it)):
        yield replace(found, variation="list" if rule.kind == "entry" else "passing")
    elif rule.kind == "rotating":
        if not known.laid.texts_at(found.box):
            yield replace(
                found, kind="rotating", message=f'nothing is where "{usual.text}" and the like were'
            )
    elif not (
        is_cut_otherwise(usual, found.box, known) or is_in_a_longer_line(usual, found.box, known, expected)
    ):
        # OCR often passes over a bare number.
        bare = not has_words(usual.template) and not any(value.is_money for value in usual.values)
        yield replace(found, doubtful=found.doubtful or bare)


def _signs(text: str) -> list[str]:
    return [letter for letter in text if letter in "$€£¥₹%"]
