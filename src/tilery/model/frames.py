"""An animation."""

from collections.abc import Sequence
from dataclasses import dataclass

from tilery.model.scene import Scene


@dataclass(frozen=True)
class Frames:
    """Scenes of one size in pixels, shown in a loop."""

    scenes: Sequence[Scene]
    #: How long each is shown.
    seconds: float = 0.04
