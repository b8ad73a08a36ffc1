"""Learns what to expect of one screen, from what the other good runs show in each of its places."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pipeline.expectations.model import ExpectedLine, ExpectedScreen, Sample
from pipeline.expectations.ranges import Range, Sighting, learn_range, widened
from pipeline.expectations.run import Run
from pipeline.pages.looks import grow, other_pictures, same_look, steady_surfaces
from pipeline.pages.match import VEILED, Match, has_words, misread
from pipeline.pages.model import Line, Page, apart
from pipeline.pages.tables import aligned
from pipeline.pages.values import parse_values, template
from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import grown, touches, union

# This many runs must start a rotating line with the same words before those count as its label.
LABEL_RUNS = 3
# A bare number below this is a badge, a page number or a step counter more often than a fact.
BARE_NUMBER = 100
# So many prices side by side are cards.
CARDS = 3
# A chart that grows reaches this many cells beyond where the good runs differ.
GROWTH = 4


class Partner(NamedTuple):
    """A good run's screen of the same page, with the screen that is being learned as the match's source."""

    run: int
    step: int
    laid: Match
    elsewhere: frozenset[str]
    """The spellings that this run shows on any screen of the page."""


def learn_screen(
    runs: Sequence[Run], run: int, step: int, partners: Sequence[Partner], visit: Sequence[Partner]
) -> ExpectedScreen:
    """`partners` are the other runs' screens, each run's closest first. `visit` are this run's own."""
    page = runs[run].pages[step]
    closest = list({partner.run: partner for partner in reversed(partners)}.values())[::-1]
    current = [partner for partner in closest if runs[partner.run].era == runs[run].era]
    lines = [
        _line(runs, Sample(run, step, line.text, line.box), index, partners, visit)
        for index, line in enumerate(page.lines)
    ]
    changing = {
        index for partner in current for index in other_pictures(partner.laid, range(len(page.pictures)))
    }
    surfaces = np.logical_and.reduce(
        [page.cells[..., 3] > 0, *(steady_surfaces(one.laid) for one in current)]
    )
    surfaces &= ~grow((page.cells[..., 3] > 0) & ~surfaces, GROWTH)
    loose = [box for partner in current for box in _loose(partner.laid, visit)]
    return ExpectedScreen(
        page=page,
        run=run,
        step=step,
        group=0,
        runs=len(closest) + 1,
        lines=tuple(_without_records(page, _without_entries(page, _with_cards(page, lines)))),
        loose=tuple(loose),
        pictures=tuple(index for index in range(len(page.pictures)) if index not in changing),
        surfaces=surfaces.tobytes(),
    )


def ranges_of(sightings: Sequence[tuple[str, Run]], *, may_be_fixed: bool = True) -> tuple[Range, ...]:
    """Returns a range for each value of the last text, from those texts that have as many values."""
    newest = sightings[-1][0]
    own = parse_values(newest)
    alike = [(values, run) for text, run in sightings if len(values := parse_values(text)) == len(own)]
    bare = not has_words(template(newest))
    stamped = any(value.kind == "date" for value in own)
    return tuple(
        learn_range(
            [Sighting(values[place], run) for values, run in alike],
            may_be_fixed=may_be_fixed
            and not (bare and not value.unit and (value.amount or 0) < BARE_NUMBER)
            and not (stamped and value.kind == "time"),
        )
        for place, value in enumerate(own)
    )


def _line(
    runs: Sequence[Run], own: Sample, index: int, partners: Sequence[Partner], visit: Sequence[Partner]
) -> ExpectedLine:
    line = runs[own.run].pages[own.step].lines[index]
    samples, empty, looks = {own.run: own}, set(), []
    for run, step, laid, elsewhere in partners:
        if run in samples or run in empty or not laid.in_view[index]:
            continue
        other = laid.partner(index)
        shown = None if other is None else laid.target.lines[other]
        if not (shown and misread(shown.spelling, line.spelling)) and _in_another_state(
            line, laid, elsewhere
        ):
            samples[run] = Sample(run, step, line.text, laid.follow(line.box))
        elif shown is None:
            empty.add(run)
        elif laid.target.shows(shown.box) or shown.template == line.template:
            samples[run] = Sample(run, step, shown.text, shown.box)
            looks += [same_look(line, shown, laid.scale)] * (runs[run].era == runs[own.run].era)
    eras = [runs[run].era for run in sorted(samples)]
    found = [samples[run] for run in sorted(samples)]
    # What an accepted change replaced is no variation. What varied before it still varies.
    wordings = {era: _wordings([one for one in found if runs[one.run].era == era]) for era in eras}
    lacking = tuple(
        other.step for other in visit if other.laid.in_view[index] and index not in other.laid.same
    )
    expected = ExpectedLine(
        kind="steady",
        samples=tuple(found),
        required=not any(
            runs[run].era in (runs[own.run].era, *wordings) and _had_it(run, samples, runs) for run in empty
        ),
        lacking=lacking,
        odd_run=len(wordings) == 1 and _has_odd_run(found, len(empty)),
        same_look=all(looks),
    )
    if max(wordings.values()) > 1:
        return replace(expected, kind="rotating", label=_label(found), same_look=False)
    alike = [(one.text, runs[one.run]) for one in found if misread(template(one.text), line.template)]
    added = any(runs[run].era != runs[own.run].era for run in empty)
    values = ranges_of([(text, run) for text, run in alike if len(parse_values(text)) == len(line.values)])
    moved_on = any(value.fixed for value in values) and len({text for text, _ in alike}) > 1
    decided = added or (len(wordings) > 1 and (len(alike) < len(found) or moved_on))
    return replace(expected, values=values, decided=decided and expected.required)


def _had_it(run: int, samples: dict[int, Sample], runs: Sequence[Run]) -> bool:
    """Whether a run of the same era showed something there."""
    return any(runs[other].era == runs[run].era for other in samples)


def _in_another_state(line: Line, laid: Match, elsewhere: frozenset[str]) -> bool:
    """Whether the run shows the line on another screen of the page, or joined to its neighbour."""
    if not has_words(line.template):
        return False
    return (line.spelling in elsewhere and line.spelling not in laid.target.spellings) or (
        line.template in "".join(map(template, laid.texts_at(laid.follow(line.box)))) != line.template
    )


def _wordings(samples: Sequence[Sample]) -> int:
    distinct: list[str] = []
    for sample in samples:
        if not any(misread(template(sample.text), known) for known in distinct):
            distinct.append(template(sample.text))
    return len(distinct)


def _has_odd_run(samples: Sequence[Sample], empty: int) -> bool:
    texts = [template(sample.text) for sample in samples] + [""] * empty
    agreeing = max(sum(misread(text, other) for other in texts) for text in set(texts))
    return agreeing == len(texts) - 1 and any(map(has_words, texts))


def _label(samples: Sequence[Sample]) -> str:
    columns = zip(*(sample.text.split() for sample in samples), strict=False)
    label = " ".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, columns))
    return label if len(samples) >= LABEL_RUNS and has_words(template(label)) else ""


def _loose(laid: Match, visit: Sequence[Partner]) -> list[Box]:
    own = {text for page in (laid.source, *(one.laid.target for one in visit)) for text in page.templates}
    return [
        laid.follow_back(line.box)
        for index, line in enumerate(laid.target.lines)
        if index not in laid.taken and laid.was_in_view[index]
        if line.template not in own or line.template in laid.source.templates
    ]


def _with_cards(page: Page, lines: list[ExpectedLine]) -> list[ExpectedLine]:
    """A bare value beside a name that rotates, or in a row of prices, is another thing's each time."""
    names = [line.box for line, rule in zip(page.lines, lines, strict=True) if rule.kind == "rotating"]
    prices = [line.box for line in page.lines if line.template == "#" and line.values[0].is_money]

    def on_a_card(line: Line) -> bool:
        in_a_row = sum(abs(box.y0 - line.box.y0) < line.box.height for box in prices) >= CARDS
        return in_a_row or any(touches(grown(line.box, 0, line.box.height), name) for name in names)

    return [
        replace(rule, values=tuple(map(widened, rule.values)))
        if not has_words(line.template) and on_a_card(line)
        else rule
        for line, rule in zip(page.lines, lines, strict=True)
    ]


def behind_dialog(screen: ExpectedScreen, contrast: float) -> ExpectedScreen:
    """Returns the screen without expectations of what is dimmed. `contrast` is its page's in the clear."""
    dimmed = [apart(line.ink, line.ground) < VEILED * contrast for line in screen.page.lines]
    lines = (
        replace(rule, kind="entry", required=False, label="", values=(), odd_run=False, same_look=False)
        if dim
        else rule
        for rule, dim in zip(screen.lines, dimmed, strict=True)
    )
    return replace(screen, lines=tuple(lines), lists=(), pictures=(), surfaces=bytes(len(screen.surfaces)))


def _without_entries(page: Page, lines: list[ExpectedLine]) -> list[ExpectedLine]:
    """A line that repeats down a column is an entry of a feed, unless every repeat of it is always there."""
    repeated = {text for text, count in Counter(page.templates).items() if count > 1 and has_words(text)}
    for text in repeated:
        members = [index for index, own in enumerate(page.templates) if own == text]
        for index in members:
            column = [other for other in members if aligned(page.lines[index].box, page.lines[other].box)]
            if len(column) > 1 and not all(
                lines[one].required and lines[one].kind == "steady" for one in column
            ):
                lines[index] = replace(lines[index], kind="entry", required=False)
    return lines


def _without_records(page: Page, lines: list[ExpectedLine]) -> list[ExpectedLine]:
    """Where several labels repeat at one step, as in a phone's list, the lines among them are entries.

    Enough good runs show which of those vary. This is for lines that too few have shown.
    """
    steps: dict[int, list[Box]] = defaultdict(list)
    for text in (text for text, count in Counter(page.templates).items() if count > 1 and has_words(text)):
        boxes = [line.box for line in page.lines if line.template == text]
        if aligned(boxes[0], boxes[1]) and boxes[1].y0 - boxes[0].y0 > 3 * boxes[0].height:
            steps[round((boxes[1].y0 - boxes[0].y0) / page.line_height)].append(union(boxes))
    zones = [
        grown(union(labels), page.size[0] // 4, round(step * page.line_height / 2))
        for step, labels in steps.items()
        if len(labels) > 1
    ]
    return [
        replace(rule, kind="entry", required=False)
        if len(rule.samples) < LABEL_RUNS and any(touches(line.box, zone) for zone in zones)
        else rule
        for line, rule in zip(page.lines, lines, strict=True)
    ]
