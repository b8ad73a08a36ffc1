"""What the explaining stages say of a pair."""

from dataclasses import dataclass

from pipeline.screens.model import Aspect, Box
from pipeline.screens.pixels.geometry import STILL, Offset, shifted
from pipeline.screens.read.source import Text
from pipeline.screens.register.correspondence import Match


@dataclass(frozen=True)
class Edit:
    """A text that appeared, went, changed or moved. `offset` is how its surroundings moved."""

    before: Text | None
    after: Text | None
    offset: Offset = STILL

    @property
    def place(self) -> Box:
        """Where it is, or would be, in the later screen."""
        if self.after:
            return self.after.box
        assert self.before
        return shifted(self.before.box, self.offset)

    @property
    def places(self) -> Match:
        return Match(self.before.box if self.before else shifted(self.place, -self.offset), self.place)


@dataclass(frozen=True)
class Look:
    """A change of look. `box` is in the later screen."""

    box: Box
    offset: Offset
    aspect: Aspect
    signature: tuple[str, ...]
    """What changed, in terms that survive JPEG and a shift of a few pixels."""
    text: Text | None = None
    """The element that it belongs to."""
