"""The way in: one attempt at a task, against its good runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from pipeline.agentlog.files import printable
from pipeline.agentlog.pairing import TracePair
from pipeline.agentlog.reader import Trace
from pipeline.align.steps import same_bytes
from pipeline.compare.images import Images
from pipeline.compare.judged import Judged, LiveVerdict, Place
from pipeline.compare.live.check import Checked, check
from pipeline.compare.live.decided import edited
from pipeline.compare.live.findings import Found, findings_of
from pipeline.compare.live.other_blobs import other_blobs
from pipeline.compare.live.outcome import RunFinding
from pipeline.compare.live.recognise import Shown, recognise
from pipeline.compare.live.recordings import (
    Recording,
    expectations_of,
    recordings,
    usable_baselines,
    without_secrets,
)
from pipeline.compare.live.rows import judged
from pipeline.decisions import references
from pipeline.decisions.model import ABOUT_THE_ROUTE, Decisions
from pipeline.expectations.model import Expectations, Sample
from pipeline.findings import Example, HeldTo
from pipeline.media import ImageError, Shot
from pipeline.pages.model import Page
from pipeline.pages.read import known_page, read_page
from pipeline.screens.engine import Engine
from pipeline.screens.model import Box, ScreenDiff, Stance
from pipeline.screens.noise.ignore import Rules
from pipeline.screens.pixels.geometry import touches
from pipeline.settings import Settings


def judge_live(
    pair: TracePair,
    traces: Sequence[Trace],
    after: Trace,
    images: Images,
    engine: Engine,
    settings: Settings,
    decisions: Decisions,
) -> Judged | None:
    """`traces` are the pair's baselines. Returns None if either side has no screen with words to go by."""
    if after.blobs and not decisions.edits and all(_is_same_run(trace, after) for trace in traces):
        return _identical(after, len(traces))
    *files, own = (file for file in (*pair.earlier, pair.baseline, pair.candidate) if file)
    secrets = after.secrets
    for trace in traces:
        secrets |= trace.secrets
    (candidate,) = recordings([(own, after)], images, engine, secrets)
    # A run that recorded a failure teaches nothing.
    succeeded = [
        (file, trace) for file, trace in zip(files, traces, strict=True) if trace.success is not False
    ]
    good = usable_baselines(recordings(succeeded, images, engine, secrets))
    if not candidate.pages or (succeeded and not good):
        return None
    expected = expectations_of([one.run for one in good], engine.cache)
    if good and not expected.screens:
        return None
    checked, found = _Attempt(pair.key, candidate, good, images, engine, settings, decisions).decided(
        expected
    )
    newest = [one for one in good if one.file.era == good[-1].file.era]
    return judged(checked, found, candidate, good, other_blobs(newest, candidate, images, engine))


@dataclass(frozen=True)
class _Attempt:
    key: str
    candidate: Recording
    good: Sequence[Recording]
    images: Images
    engine: Engine
    settings: Settings
    decisions: Decisions

    def decided(self, expected: Expectations) -> tuple[Checked, list[Found]]:
        """What passes only thanks to a decision stays a finding, under that decision's fingerprint.

        So revoking the decision reopens it, and `promote` knows what the run relied on.
        """
        checked, found = self._checked(expected)
        relied_on: list[Found] = []
        for edit, after in edited(expected, self.decisions, self.key, self._page):
            before, (checked, found) = found, self._checked(after)
            for gone, changes in (one for one in before if not any(_is_same(one, other) for other in found)):
                renamed = tuple(replace(change, region=edit.fingerprint) for change in changes)
                finding = replace(gone, fingerprint=edit.fingerprint, decision=edit.decision)
                relied_on.append(Found(finding, renamed))
        return checked, [*found, *relied_on]

    def _checked(self, expected: Expectations) -> tuple[Checked, list[Found]]:
        screens = recognise(self.candidate.run, expected)
        checked = check(
            self.candidate.run, screens, expected, lambda step: self._pixels(screens[step]), self._rules
        )
        checked.run_findings.extend(self._other_secret())
        return checked, findings_of(checked, self.key, self._example)

    def _other_secret(self) -> list[RunFinding]:
        """Secrets are never stored, so they are no part of the expectations."""
        *usual, own = (
            {action.secret for _, action in one.trace.actions} - {None}
            for one in (*self.good, self.candidate)
        )
        if not (
            usual and own and all(secrets == usual[0] and secrets and not secrets <= own for secrets in usual)
        ):
            return []
        blob = next(blob for blob, action in reversed(self.candidate.trace.actions) if action.secret)
        step = min(sum(index < blob for index in self.candidate.indexes), len(self.candidate.indexes) - 1)
        message = "the agent typed another password or secret than the good runs"
        return [RunFinding(kind="other_value", level="moderate", message=message, step=step, name="secret")]

    def _pixels(self, shown: Shown) -> ScreenDiff | None:
        assert shown.known
        usual, own = shown.known.screen, self.candidate.screenshot(shown.step)
        steps = [own] if usual.run < 0 else [own, self.good[usual.run].screenshot(usual.step)]
        after, before = [*map(self.images.load, steps), self._shot(usual.page.digest)][:2]
        if not (
            isinstance(before, Shot) and isinstance(after, Shot) and self.images.may_open(*reversed(steps))
        ):
            return None
        diff = self.engine.compare(
            before, after, self._rules(shown.step).rules, Stance(live=True, same_page=True)
        )
        secrets = self.candidate.trace.secrets | steps[-1].trace.secrets
        return replace(diff, changes=tuple(change.hiding(secrets.hide) for change in diff.changes))

    def _rules(self, step: int) -> Rules:
        return Rules(self.settings.rules_for(self.key, self.candidate.screenshot(step).blob.url), 1)

    def _example(self, sample: Sample) -> Example:
        trace, blob = self.good[sample.run].screenshot(sample.step)
        return Example(path=printable(trace.url), value=sample.text, blob_id=blob.blob_id, box=sample.box)

    def _shot(self, digest: str) -> Shot | None:
        return references.load(digest, self.decisions.images.get(digest))

    def _page(self, digest: str) -> Page | None:
        try:
            page = (shot := self._shot(digest)) and (
                known_page(shot, self.engine) or read_page(shot, self.engine)
            )
        except ImageError:
            return None
        return without_secrets(page, self.candidate.trace.secrets) if page else None


def _is_same(first: Found, second: Found) -> bool:
    """Whether two findings are about one thing, which an edit may have worded otherwise."""
    one, other = first.finding, second.finding
    if one.box and other.box:
        return one.pair_index == other.pair_index and touches(Box(*one.box), Box(*other.box))
    return one.kind == other.kind or (one.kind in ABOUT_THE_ROUTE and other.kind in ABOUT_THE_ROUTE)


def _is_same_run(usual: Trace, own: Trace) -> bool:
    """A site that holds still needs no learning."""
    same = len(usual.blobs) == len(own.blobs) and all(map(same_bytes, usual.blobs, own.blobs))
    told = (usual.actions, usual.answer, usual.success) == (own.actions, own.answer, own.success)
    return same and told and not any(problem.incomplete for problem in usual.problems)


def _identical(trace: Trace, runs: int) -> Judged:
    rows = range(len(trace.blobs))
    held = HeldTo(
        kind="ending",
        expected="the very same screenshots, actions and answer",
        evidence="every good run has them",
    )
    verdict = LiveVerdict(
        [], [held], "right", "ended as usual", "same", "same", [trace.answer] if trace.answer else []
    )
    places = dict.fromkeys(rows, Place(milestone=True, varied_share=0.0))
    return Judged([(row, row) for row in rows], {}, places, baseline_runs=runs, live=verdict)
