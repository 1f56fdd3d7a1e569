"""The one kind of outline: straight segments and circular arcs, which every format keeps true.

A segment's *bulge* is the tangent of a quarter of its arc's angle, as in DXF: 0 is straight, 1 is a
semicircle, and a positive arc runs anticlockwise, so it swells to the right of its chord.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Curve:
    """`points` (n, 2), and the bulge of the segment that leaves each. A closed curve has n
    segments and does not repeat its first point; an open one ignores its last bulge."""

    points: Floats
    bulges: Floats
    closed: bool

    @classmethod
    def through(cls, points: ArrayLike, bulges: ArrayLike = 0.0, *, closed: bool = True) -> Self:
        """Make a curve from (x, y) pairs or complex numbers."""
        xy = np.asarray(points)
        if np.iscomplexobj(xy):
            xy = np.stack([xy.real, xy.imag], axis=-1)
        return cls(xy.astype(np.float64), np.zeros(len(xy)) + np.asarray(bulges), closed)

    @classmethod
    def circle(cls, x: float, y: float, radius: float) -> Self:
        return cls.through([(x + radius, y), (x - radius, y)], 1.0)

    @classmethod
    def rectangle(cls, x0: float, y0: float, x1: float, y1: float) -> Self:
        return cls.through([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])

    def moved(self, times: complex = 1, plus: complex = 0, *, mirrored: bool = False) -> Self:
        """Map each point z to `times`·z + `plus`, first conjugating z if `mirrored`."""
        side = -1 if mirrored else 1
        z = self.points @ np.array([1, side * 1j])
        return self.through(times * z + plus, side * self.bulges, closed=self.closed)

    def flattened(self, tolerance: float) -> Floats:
        """Return points on the curve whose chords stray from it by at most `tolerance`.

        >>> len(Curve.circle(0, 0, 1).flattened(0.01))
        24
        """
        if not self.bulges.any():
            return self.points
        start = self.points @ np.array([1, 1j])
        chord = np.roll(start, -1) - start
        angle = 4 * np.arctan(self.bulges)
        if not self.closed:
            angle[-1] = 0
        # An arc cut into n chords strays by radius · angle² / 8n², at most.
        length = abs(chord) / np.sinc(angle / (2 * np.pi))
        steps = np.ceil(np.sqrt(length * abs(angle) / (8 * tolerance))).clip(1).astype(np.intp)
        segment = np.repeat(np.arange(len(steps)), steps)
        t = (np.arange(len(segment)) - (steps.cumsum() - steps)[segment]) / steps[segment]
        half = angle[segment] / 2
        along = t * np.sinc(t * half / np.pi) / np.sinc(half / np.pi) * np.exp(1j * (t - 1) * half)
        z = start[segment] + chord[segment] * along
        return np.stack([z.real, z.imag], axis=-1)
