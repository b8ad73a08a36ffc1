"""Applies ignore rules. A rule hides its own part of a line, and no more."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.screens.model import Box
from pipeline.screens.pixels.geometry import JITTER, covered, grown, touches
from pipeline.settings import IgnoreRule

# Stands for ignored text, in comparisons and in fingerprints.
HIDDEN = "\ufffc"


@dataclass(frozen=True)
class Rules:
    """The rules of one pair. Their rectangles are in the candidate file's pixels."""

    rules: Sequence[IgnoreRule]
    scale: float

    def covering(self, box: Box) -> str | None:
        """The rule whose rectangle hides everything in a box."""
        for rule in self.rules:
            if rule.rect and rule.text is None and covered(box, grown(self._rect(rule.rect), JITTER)) == 1:
                return rule.name
        return None

    def areas(self) -> list[Box]:
        return [self._rect(rule.rect) for rule in self.rules if rule.rect and rule.text is None]

    def masked(self, words: str, box: Box) -> tuple[str, str | None]:
        """The words with their ignored parts hidden, and the first rule that hid any."""
        first = None
        for rule in self.rules:
            if rule.text is not None and (rule.rect is None or touches(box, self._rect(rule.rect))):
                hidden = re.sub(rule.text, lambda found: HIDDEN if found[0] else "", words)
                first, words = first or (rule.name if hidden != words else None), hidden
        return words, first

    def _rect(self, rect: tuple[int, int, int, int]) -> Box:
        return Box(*(round(edge / self.scale) for edge in rect))
