"""Ways in which OCR reads one line as another, with nothing changed on the page."""

from rapidfuzz import fuzz

from pipeline.compare.live.recognise import Known
from pipeline.expectations.model import Expectations
from pipeline.pages.match import has_words, misread
from pipeline.pages.model import Line
from pipeline.pages.values import spelling, template
from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import grown, touches

# A line with less than this share of its height has its foot or its head under a bar. What is left of it
# still reads this much like the whole, of 100.
CUT_OFF, HALF_READ = 0.8, 60


def is_cut_otherwise(usual: Line, box: Box, known: Known) -> bool:
    """Whether the same words are there, read as more lines or fewer."""
    place = known.laid.follow(usual.box)
    row = box._replace(x0=min(box.x0, place.x0), x1=max(box.x1, place.x1))
    now = "".join(map(spelling, known.laid.texts_at(row)))
    before = sorted(known.laid.source.lines, key=lambda line: line.box.x0)
    back = known.laid.follow_back(row)
    was = [line.spelling for line in before if touches(grown(line.box, 0, -line.box.height // 3), back)]
    return (len(was) > 1 or len(known.laid.texts_at(row)) > 1) and misread("".join(was), now)


def is_in_a_longer_line(usual: Line, box: Box, known: Known, expected: Expectations) -> bool:
    """Whether it is part of a line in its place, as only other good runs read that on this page."""
    of_others = expected.groups[known.screen.group].templates.difference(known.laid.source.templates)
    return has_words(usual.template) and any(
        usual.spelling in spelling(text) and template(text) in of_others for text in known.laid.texts_at(box)
    )


def is_filled_label(line: Line, label: Line, known: Known, expected: Expectations) -> bool:
    """Whether a label is read as one with the value beside it, which the good runs show on this page too."""
    value = line.template.removeprefix(label.template)
    return has_words(value) and any(
        misread(value, text) or misread(line.template, text)
        for text in expected.groups[known.screen.group].templates - {label.template}
    )


def is_recounted(usual: Line, line: Line) -> bool:
    """Whether the words differ no more than a plural does, beside a number that differs."""
    before, after = ([value.amount for value in one.values] for one in (usual, line))
    return (
        before != after
        and None not in (*before, *after)
        and has_words(usual.template)
        and misread(usual.template, line.template)
    )


def is_fragment(line: Line, usual: Line) -> bool:
    """Whether a line is the usual one cut short, as when it is covered or still being drawn."""
    cut_off = line.box.height * usual.box.width < CUT_OFF * usual.box.height * line.box.width
    if (
        cut_off
        and fuzz.ratio(usual.spelling, line.spelling) >= HALF_READ
        and len(usual.spelling) == len(line.spelling)
    ):
        return True
    whole_words = set(map(spelling, line.text.split())) <= set(map(spelling, usual.text.split()))
    return (
        line.spelling in usual.spelling and len(line.spelling) < len(usual.spelling) - 1 and not whole_words
    )
