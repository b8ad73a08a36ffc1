"""What a run did as a whole: what it typed and answered, whether it looped, and which fault came first."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from msgspec.structs import replace

from pipeline.agentlog.reader import Trace
from pipeline.baseline import deeds
from pipeline.baseline.entered import by_the_agent
from pipeline.baseline.normal import Course, Normal
from pipeline.baseline.phrases import within
from pipeline.compare.departures import Departures
from pipeline.compare.entries import Entry, Whole, quoted
from pipeline.compare.recordings import Recording
from pipeline.levels import Level
from pipeline.screens.model import fingerprint


@dataclass(frozen=True)
class Conduct:
    key: str
    baselines: Sequence[Recording]
    candidate: Recording
    normal: Normal
    course: Course

    def judged(self, screens: Sequence[Entry]) -> list[Entry]:
        """Adds to the entries of the candidate's screens, and puts those of missed milestones among them."""
        if not self._values_on_screens(screens):
            self._values_in_actions(screens)
        absent = Departures(self.key, self.baselines, self.candidate, self.normal, self.course).found(screens)
        ending, trace = screens[-1].finding.fingerprint, self.candidate.trace
        eras = [[it.trace for it in era] for _, era in groupby(self.baselines, lambda it: it.file.era)]
        if self.course.ended_as_usual and (loop := self.normal.loop(self.course)):
            title = self.normal.states.title(self.candidate.run.views[loop.visit.steps[0]])
            screens[loop.visit.steps[0]].mark(
                self._deed("loop", "moderate", f"went round in circles at {quoted(title)}")
            )
        if self.course.ended_as_usual and deeds.other_answer(eras, trace):
            answer = f"answered {quoted(trace.answer)}" if trace.answer else "gave no answer"
            reason = f"{answer}, not {quoted(self._newest[-1].answer)}"
            screens[-1].mark(self._deed("other_answer", "moderate", reason, trace.answer or ""))
        if self.course.ended_as_usual and (action := deeds.missing_last_action(self._newest, trace)):
            own = trace.final_action.words if trace.final_action else ""
            screens[-1].mark(self._deed("other_action", "moderate", f"did not end with {action.words}", own))
        if trace.success is False and {it.success for it in self._newest} - {None} == {True}:
            screens[-1].mark(self._deed("failed", "severe", "recorded a failure"))
        # The milestones that it never reached stay one finding with its last screen, whatever joined that.
        for _, entry in absent:
            if entry.finding.fingerprint == ending:
                last = screens[-1].finding
                entry.finding = replace(entry.finding, fingerprint=last.fingerprint, reason=last.reason)
        entries = [entry for _, entry in sorted([*absent, *enumerate(screens)], key=lambda it: it[0])]
        _set_aside(entries)
        return entries

    def _values_on_screens(self, screens: Sequence[Entry]) -> bool:
        texts = [it.text for trace in (*self._newest, self.candidate.trace) for it in deeds.typed(trace)]
        known = texts if self.candidate.trace.actions else None
        found = False
        for leg in self.course.legs:
            views = [self.candidate.run.views[step] for step in leg.visit.steps]
            for entry in (
                screens[step] for step in leg.visit.steps if screens[step].finding.level == "moderate"
            ):
                if entry.tolerance and by_the_agent(entry.tolerance, entry.finding.changes, views, known):
                    entry.place = replace(entry.place, blame="agent", lead="the agent typed another value")
                    found = True
        return found

    def _values_in_actions(self, screens: Sequence[Entry]) -> None:
        """For a value that no screen shows, such as a password."""
        if (other := deeds.other_value(self._newest, self.candidate.trace)) is None:
            return
        usual, typed = other
        step = min(sum(index < typed.step for index in self.candidate.indexes), len(screens) - 1)
        # It may have copied what the site showed, as with a code to confirm. That change is then the finding.
        shown = (
            it.after_text for entry in screens[:step] for it in entry.finding.changes if it.drift != "none"
        )
        if not any(within(typed.text, words or "") for words in shown):
            reason = f"typed {quoted(typed.text)}, not {quoted(usual)}"
            screens[step].mark(self._deed("other_value", "moderate", reason, typed.text), leads=True)

    def _deed(self, kind: str, level: Level, reason: str, words: str = "") -> Whole:
        return Whole(
            kind,
            level,
            reason,
            fingerprint(kind, self.key, deeds.as_written(words)),
            "agent",
            f"the agent {reason}",
        )

    @cached_property
    def _newest(self) -> list[Trace]:
        return [self.baselines[at].trace for at in self.normal.newest]


def _set_aside(entries: Sequence[Entry]) -> None:
    """A change that the run got past is not why it went wrong. One on its last page may be."""
    first = next((at for at, it in enumerate(entries) if it.place.lead), None)
    if first is None:
        return
    passed = [it for it in entries[: first + 1] if it.place.milestone and it.index is not None]
    typed = entries[first].finding.finding_kind in (None, "other_value")
    for entry in entries[:first]:
        last_page = not typed and entry.place.milestone and entry.place.page == passed[-1].place.page
        if entry.finding.level == "moderate" and not last_page:
            entry.place = replace(entry.place, aside=True)
