"""What a run did as a whole: the milestones it missed, what it typed and answered, and who is the cause."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from msgspec.structs import replace

from pipeline.baseline import deeds
from pipeline.baseline.entered import by_the_agent
from pipeline.baseline.evidence import Stay
from pipeline.baseline.normal import Course, Normal
from pipeline.baseline.phrases import shape, timeless, within
from pipeline.compare.findings import Finding
from pipeline.compare.judged import Cause, Place
from pipeline.compare.live_steps import Entry
from pipeline.compare.recordings import Recording
from pipeline.levels import Level, worst
from pipeline.screens.model import fingerprint

# As much of a value or an answer as fits in a sentence.
MAX_QUOTED = 80


@dataclass(frozen=True)
class Conduct:
    key: str
    baselines: Sequence[Recording]
    candidate: Recording
    normal: Normal
    course: Course

    def judged(self, screens: Sequence[Entry]) -> list[Entry]:
        """Adds to the entries of the candidate's screens, and puts those of missed milestones among them."""
        self._values(screens)
        missed = self._missed(screens)
        if loop := self.normal.loop(self.course):
            reason = f"went round in circles at {_quoted(self._title(loop.visit.steps[0]))}"
            if self.course.ended_as_usual:
                self._add(screens[loop.visit.steps[0]], "loop", "moderate", reason)
        newest, trace = [self.baselines[at].trace for at in self.normal.newest], self.candidate.trace
        if self.course.ended_as_usual and deeds.other_answer(newest, trace):
            answer = f"answered {_quoted(trace.answer)}" if trace.answer else "gave no answer"
            reason = f"{answer}, not {_quoted(newest[-1].answer)}"
            self._add(screens[-1], "other_answer", "moderate", reason, timeless(trace.answer or ""))
        if trace.success is False and {it.success for it in newest} - {None} == {True}:
            self._add(screens[-1], "failed", "severe", "recorded a failure")
        entries = [
            it
            for step in range(len(screens) + 1)
            for it in (*missed.get(step, ()), *screens[step : step + 1])
        ]

        self._put_first(entries)
        return entries

    def _put_first(self, entries: Sequence[Entry]) -> None:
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

    def _values(self, screens: Sequence[Entry]) -> None:
        """A value that shows is named from the screen, and any other from the action."""
        newest = [self.baselines[at].trace for at in self.normal.newest]
        texts = [it.text for trace in (*newest, self.candidate.trace) for it in deeds.typed(trace)]
        shown = False
        for leg in self.course.legs:
            views = [self.candidate.run.views[step] for step in leg.visit.steps]
            for entry in (screens[step] for step in leg.visit.steps):
                if (
                    entry.tolerance
                    and entry.finding.level == "moderate"
                    and by_the_agent(entry.tolerance, entry.finding.changes, views, texts)
                ):
                    entry.place, shown = (
                        replace(entry.place, blame="agent", lead="the agent typed another value"),
                        True,
                    )
        if not shown and (other := deeds.other_value(newest, self.candidate.trace)):
            usual, typed = other
            step = min(sum(index < typed.step for index in self.candidate.indexes), len(screens) - 1)
            if any(
                within(typed.text, it.after_text or "")
                for entry in screens[:step]
                for it in entry.finding.changes
                if it.drift != "none"
            ):
                return  # It copied what the site showed, as with a code to confirm. That change is the finding.
            reason = f"typed {_quoted(typed.text)}, not {_quoted(usual)}"
            self._add(screens[step], "other_value", "moderate", reason, timeless(typed.text))
            screens[step].place = replace(screens[step].place, blame="agent", lead=f"the agent {reason}")

    def _missed(self, screens: Sequence[Entry]) -> dict[int, list[Entry]]:
        """By the step that they come before. Milestones missed in a row are one finding."""
        legs, rows = self.course.legs, {}
        for _, group in groupby(enumerate(self.course.missed), lambda it: it[1] - it[0]):
            gap = [milestone for _, milestone in group]
            stays = [self.normal.stays[milestone][-1] for milestone in gap]
            start = max(
                (leg.visit.steps[-1] + 1 for leg in legs if -1 < _or(leg.milestone, -1) < gap[0]), default=0
            )
            stop = min(
                (leg.visit.steps[0] for leg in legs if _or(leg.milestone, -1) > gap[-1]), default=len(screens)
            )
            at_the_end = stop == len(screens) and not self.course.ended_as_usual
            blame = self._blame(gap[0], start, stop)
            title = _quoted(self.normal.title(stays[0]))
            reason = f"never reached {title}"
            lead = (
                f"the same action led elsewhere than {title}"
                if blame == "site"
                else f"the agent went round in circles before {title}"
                if at_the_end and self.normal.loop(self.course)
                else f"the agent {'stopped before' if at_the_end else 'skipped'} {title}"
            )
            kind = "ended_elsewhere" if at_the_end else "missed_milestone"
            name = fingerprint(
                kind, self.key, shape(self.normal.title(stays[0])), shape(self._title(-1)) * at_the_end
            )
            finding = Finding("unmatched", "severe", reason, False, fingerprint=name, finding_kind=kind)
            rows[stop] = [self._absent(stay, -1, finding, blame, lead) for stay in stays]
            if at_the_end:
                self._mark(screens[-1], finding, blame, lead)
        if not self.course.ended_as_usual and len(screens) not in rows:
            rows[len(screens)] = [self._went_on(screens[-1])]
        for milestone in {leg.milestone for leg in legs if leg.final and leg.milestone is not None}:
            steps = [step for leg in legs if leg.milestone == milestone for step in leg.visit.steps]
            partners = [it.evidence.partner for step in steps if (it := screens[step].tolerance)]
            if skipped := self.normal.skipped(
                milestone, [self.candidate.run.views[it] for it in steps], partners
            ):
                stay, at, words = skipped
                name = fingerprint("missed_milestone", self.key, shape(words))
                finding = Finding(
                    "unmatched",
                    "severe",
                    f"never saw {_quoted(words)}",
                    False,
                    fingerprint=name,
                    finding_kind="missed_milestone",
                )
                entry = self._absent(stay, at, finding, "agent", f"the agent skipped {_quoted(words)}")
                rows.setdefault(steps[-1], []).append(entry)
        return rows

    def _went_on(self, last: Entry) -> Entry:
        """It passed every milestone, and ended where no baseline does. Returns the row of their ending."""
        ending, title = self.normal.endings[-1], self._title(-1)
        reason = f"ended on {_quoted(title)}, not on {_quoted(self.normal.title(ending))}"
        name = fingerprint("ended_elsewhere", self.key, shape(self.normal.title(ending)), shape(title))
        finding = Finding(
            "unmatched", "severe", reason, False, fingerprint=name, finding_kind="ended_elsewhere"
        )
        self._mark(last, finding, "agent", f"the agent {reason}")
        return self._absent(ending, -1, finding, "agent", f"the agent {reason}")

    def _blame(self, milestone: int, start: int, stop: int) -> Cause:
        """For a milestone that was due between two steps."""
        stays = [stay for stay in self.normal.stays[milestone] if stay.run in self.normal.newest]
        ((usual, runs),) = Counter(map(self._action_to, stays)).most_common(1)
        if usual and 2 * runs > len(stays) and self.candidate.trace.actions:
            indexes = [*self.candidate.indexes, len(self.candidate.trace.blobs)]
            first = max(
                (it.visit.steps[0] for it in self.course.legs if it.visit.steps[0] < start), default=0
            )
            done = {
                it.words
                for step, it in self.candidate.trace.actions
                if indexes[first] < step + (not start) <= indexes[stop]
            }
            return "site" if usual in done else "agent"
        between = [leg for leg in self.course.legs if start <= leg.visit.steps[0] < stop]
        # With screens alone, one strange page in its place is the site's doing, and wandering the agent's.
        return "site" if len(between) == 1 and between[0].visit.page < 0 else "agent"

    def _action_to(self, stay: Stay) -> str | None:
        """The action with which a baseline left the page before, for a loading screen or for this one."""
        baseline, pages = self.baselines[stay.run], self.normal.states.of_runs[stay.run]
        step = stay.steps[0]
        while step and pages[step - 1] is None:
            step -= 1
        action = baseline.trace.blobs[baseline.indexes[step]].action
        return action.words if action else None

    def _absent(self, stay: Stay, at: int, finding: Finding, blame: Cause, lead: str) -> Entry:
        baseline = self.baselines[stay.run]
        place = Place(milestone=True, page=self.normal.title(stay), blame=blame, lead=lead)
        return Entry(None, (baseline, baseline.indexes[stay.steps[at]]), finding, place)

    def _add(self, entry: Entry, kind: str, level: Level, reason: str, *words: str) -> None:
        name = fingerprint(kind, self.key, *words)
        self._mark(
            entry,
            Finding("", level, reason, fingerprint=name, finding_kind=kind),
            "agent",
            f"the agent {reason}",
        )

    def _mark(self, entry: Entry, whole: Finding, blame: Cause, lead: str) -> None:
        """Gives a step a finding about the run. A second joins the first, so none is accepted unseen."""
        own = entry.finding
        level, reason, name, kind = whole.level, whole.reason or "", whole.fingerprint, whole.finding_kind
        own_level = own.diff.level if own.diff else own.level
        if own_level in ("moderate", "severe"):
            level, kind = worst([level, own_level]), own.finding_kind or kind
            reason, name = (
                f"{own.diff.cause if own.diff else own.reason}; {reason}",
                fingerprint(own.fingerprint, name),
            )
        if own.level not in ("moderate", "severe"):
            entry.place = replace(entry.place, blame=blame, lead=lead)
        named = {"fingerprint": name, "finding_kind": kind}
        diff = own.diff and replace(own.diff, level=level, cause=reason, former=(), **named)
        entry.finding = replace(own, level=worst([level, own.level]), reason=reason, diff=diff, **named)

    def _title(self, step: int) -> str:
        return self.normal.states.title(self.candidate.run.views[step])


def _or(number: int | None, default: int) -> int:
    return default if number is None else number


def _quoted(text: str | None) -> str:
    words = " ".join((text or "").split())
    return (
        f'"{words if len(words) <= MAX_QUOTED else words[: MAX_QUOTED - 1] + "…"}"'
        if words
        else "a page without words"
    )
