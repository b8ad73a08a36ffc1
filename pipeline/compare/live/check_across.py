"""Checks that need no expectation of one screen: errors anywhere, and places that must agree."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pipeline.compare.live.check_lists import rows_of
from pipeline.compare.live.differences import Difference
from pipeline.compare.live.recognise import Known, Shown
from pipeline.expectations.describe import good_runs
from pipeline.expectations.errors import is_new_error
from pipeline.expectations.model import Expectations
from pipeline.pages.looks import SAME_GROUND, same_look, same_width
from pipeline.pages.match import Match, misread
from pipeline.pages.model import Line, apart
from pipeline.pages.values import Value
from pipeline.screens.pixels.geometry import union

# A message wraps over at most this many lines. More are prose.
WRAPPED = 3


class _Reading(NamedTuple):
    shown: Shown
    known: Known
    usual: int
    line: Line
    value: Value


def check_errors(shown: Shown, expected: Expectations) -> Iterator[Difference]:
    """On a page that no good run shows, plain words may be its subject, so an error must look like one."""
    known = shown.known is not None
    new = [line for line in shown.page.lines if line.template not in expected.weights]
    told: list[Line] = []
    for index, line in enumerate(shown.page.lines):
        whole = _wrapped(line, new)
        new_look = shown.known is not None and not _looks_as_usual(index, shown.known.laid)
        if line in told or not any(
            is_new_error(one, shown.page, expected.errors, known=known, new_look=new_look)
            for one in {line, _joined(whole)}
        ):
            continue
        told += whole
        message = _joined(whole)
        yield Difference(
            step=shown.step,
            kind="error",
            change="appeared",
            box=message.box,
            after=message.text,
            expected="no error",
            message=f'the error "{message.text}" appeared',
            evidence=f"it is in none of {good_runs(expected.runs)}",
            runs=expected.runs,
            plain=True,
        )


def _looks_as_usual(index: int, laid: Match) -> bool:
    """Then only its words can make it an error. A logo on a red bar is taken for one now and then."""
    if index not in laid.taken:
        return False
    usual, line = laid.source.lines[laid.taken[index]], laid.target.lines[index]
    alike = usual.template == line.template if line.legible else misread(usual.spelling, line.spelling)
    return alike and same_width(usual, line, laid.scale) and same_look(usual, line, laid.scale)


def _wrapped(line: Line, new: Sequence[Line]) -> list[Line]:
    """Returns a new line with the one or two that go on from it in mid-sentence."""
    lines = [line]
    for other in new if line in new else ():
        last = lines[-1]
        follows = (
            0 <= other.box.y0 - last.box.y1 < last.box.height
            and abs(other.box.x0 - last.box.x0) < last.box.height
        )
        if (
            follows
            and other.text[:1].islower()
            and apart(other.ground, last.ground) <= SAME_GROUND
            and len(lines) < WRAPPED
        ):
            lines.append(other)
    return lines


def _joined(lines: Sequence[Line]) -> Line:
    return replace(
        lines[0], text=" ".join(line.text for line in lines), box=union(line.box for line in lines)
    )


def check_agreements(screens: Sequence[Shown], expected: Expectations) -> Iterator[Difference]:
    for agreement in expected.agreements:
        readings = [
            reading
            for shown in screens
            for number, index, place in agreement.places
            if shown.known and shown.known.number == number
            if (reading := _read(shown, shown.known, index, place))
        ]
        # What a place shows last is what stands, as after a second look or a correction.
        last = list({(one.shown.group, one.line.template): one for one in readings}.values())
        counts = Counter(one.value.canonical for one in last)
        if len(counts) < 2:
            continue
        usual = max(last, key=lambda one: counts[one.value.canonical])
        odd = next(one for one in last if one.value.canonical != usual.value.canonical)
        yield Difference(
            step=odd.shown.step,
            kind="agreement",
            change="changed",
            box=odd.line.box,
            before=usual.line.text,
            after=odd.line.text,
            before_box=odd.known.screen.page.lines[odd.usual].box,
            expected=usual.value.text,
            message=f'"{odd.line.text}" is at odds with "{usual.line.text}" at step {usual.shown.step + 1}',
            evidence=f"the two agreed in {good_runs(agreement.runs)}",
            samples=odd.known.screen.lines[odd.usual].samples,
            runs=agreement.runs,
            plain=True,
        )


def _read(shown: Shown, known: Known, index: int, place: int) -> _Reading | None:
    found = known.laid.same.get(index)
    for usual in known.screen.lists:
        if known.screen.lines[index].kind == "entry" and index in (
            tops := [cells[0] for cells in usual.table.columns]
        ):
            rows, _ = rows_of(usual, known)
            found = rows[0][tops.index(index)] if rows and abs(known.laid.scroll) < usual.table.step else None
    line = None if found is None else shown.page.lines[found]
    if (
        not line
        or line.doubtful
        or line.template != known.screen.page.templates[index]
        or place >= len(line.values)
    ):
        return None
    return _Reading(shown, known, index, line, line.values[place])
