"""The trend over runs, as SVG that the page's own style sheet colours."""

import math
from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import tostring

import pygal
from markupsafe import Markup

from pipeline.dashboard.summary import DRIFTED, NOT_FULLY_CHECKED

# Clean traces are left out: on a good night they would flatten everything else.
SERIES = (*DRIFTED, *NOT_FULLY_CHECKED)
# As many labels as fit under the chart, at the length of a date.
LABELS, LABEL_LENGTH = 6, 10


def trend_chart(runs: Sequence[Mapping[str, Any]]) -> Markup:
    step = _tick(max(sum(run[verdict] for verdict in SERIES) for run in runs))
    chart = pygal.StackedBar(
        width=480,
        height=210,
        margin=8,
        show_legend=False,
        truncate_label=-1,
        y_labels=[step * tick for tick in range(5)],
        value_formatter="{:,.0f}".format,
        css=[],
        js=[],
        no_data_text="",
    )
    # A lone bar would fill the chart.
    padding = [None] * max(0, LABELS - 1 - len(runs))
    every = math.ceil(len(runs) / LABELS)
    chart.x_labels = [_label(run) if run["runs_ago"] % every == 0 else "" for run in runs] + [""] * len(
        padding
    )
    for verdict in SERIES:
        chart.add(verdict, [{"value": run[verdict]} for run in runs] + padding)
    svg = chart.render_tree()
    for parent in list(svg.iter()):
        for child in list(parent):
            if child.tag in ("defs", "title", "desc"):  # These only serve pygal's own script and styles.
                parent.remove(child)
    svg.attrib.pop("id")
    svg.set("aria-hidden", "true")
    return Markup(tostring(svg, encoding="unicode"))


def _label(run: Mapping[str, Any]) -> str:
    return str(run["run_id"] if len(run["run_id"]) <= LABEL_LENGTH else run["finished_at"][5:16])


def _tick(highest: int) -> int:
    """A round whole number, of which four reach `highest`."""
    unit = 10 ** max(0, len(str(highest // 4)) - 1)
    return int(max(1, math.ceil(highest / 4 / unit)) * unit)
