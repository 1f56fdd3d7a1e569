"""Finding room on a page for labels, so that none hides another.

The page is a grid of small squares, each free or taken. A label takes an upright box, which is
given by its centre and its `half`: half of its width, plus i times half of its height.
"""

import numpy as np

from tilery.fabrication.floor.booklet.page import ACCENT, TEXT, Page, half_size, line
from tilery.model.colour import INK, Colour
from tilery.model.curve import Curve
from tilery.model.scene import Box, Stroke
from tilery.model.segments import Points

#: The squares in a millimetre.
_GRAIN = 4
#: Steps from where a label is wanted to where else it may stand: up to 30 mm, in 16 directions.
_STEPS = np.outer(np.arange(1, 31), np.exp(2j * np.pi * np.arange(16) / 16)).ravel()
#: Nearest first, but a step to the right counts for less than one to the left.
_STEPS = np.append(0, _STEPS[np.argsort(abs(_STEPS) - 0.5 * _STEPS.real, kind="stable")])


class Labeller:
    """Writes within a `frame` of a page, clear of all that it has written there."""

    def __init__(self, page: Page, frame: Box) -> None:
        self.page, self._frame = page, frame
        shape = int(frame.width * _GRAIN) + 1, int(frame.height * _GRAIN) + 1
        self._taken = np.zeros(shape, bool)

    def _squares(self, at: complex, half: complex) -> tuple[slice, slice]:
        centre = at - complex(self._frame.x0, self._frame.y0)
        low, high = (centre - half) * _GRAIN, (centre + half) * _GRAIN
        columns = slice(max(int(low.real), 0), max(int(high.real) + 1, 0))
        return columns, slice(max(int(low.imag), 0), max(int(high.imag) + 1, 0))

    def take(self, at: complex, half: complex) -> None:
        self._taken[self._squares(at, half)] = True

    def is_free(self, at: complex, half: complex) -> bool:
        x0, y0, x1, y1 = self._frame
        if not x0 + half.real <= at.real <= x1 - half.real:
            return False
        if not y0 + half.imag <= at.imag <= y1 - half.imag:
            return False
        return not self._taken[self._squares(at, half)].any()

    def claim(self, places: Points, half: complex) -> complex:
        """Take the first of some places that is free."""
        free = (at for at in places.tolist() if self.is_free(at, half))
        self.take(at := next(free, complex(places[0])), half)
        return at

    def badge(self, text: str, places: Points, radius: float, colour: Colour = INK) -> complex:
        at = self.claim(places, complex(radius, radius))
        self.page.badge(text, at, radius, colour)
        return at

    def tag(self, text: str, places: Points, colour: Colour, size: float = TEXT) -> complex:
        at = self.claim(places, half_size(text, size))
        self.page.tag(text, at, colour, size)
        return at

    def point(self, text: str, at: complex, towards: complex, colour: Colour = ACCENT) -> None:
        """Dot a point, and name it by a badge on a short line, if possible in some direction."""
        self.take(at, 0.7 + 0.7j)
        badge = self.badge(text, around(at + 3.6 * towards, towards), 1.9, colour)
        self.leader(at, badge, colour)

    def leader(self, at: complex, badge: complex, colour: Colour = INK) -> None:
        """Dot a point, and join it to its badge."""
        dot = Curve.circle(at.real, at.imag, 0.5)
        self.page.mark([dot], Stroke(colour, 0.35), colour)
        self.page.mark([line(at, badge)], Stroke(colour, 0.35))


def around(at: complex, towards: complex = 1) -> Points:
    """List a place and others round it, best first. Those in the direction `towards` are better."""
    return np.asarray(at + _STEPS * towards)
