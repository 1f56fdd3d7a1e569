"""The one kind of outline: straight segments and circular arcs, which every format keeps true.

A segment's *bulge* is the tangent of a quarter of its arc's angle, as in DXF: 0 is straight, 1 is a
semicircle, and a positive arc runs anticlockwise, so it swells to the right of its chord.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import NamedTuple, Self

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
        points = (times * z + plus).view(np.float64).reshape(-1, 2)
        return type(self)(points, side * self.bulges + 0.0, self.closed)

    def opened(self) -> Self:
        """Make a ring into a line that ends where it starts, so that nothing fills it."""
        if not self.closed:
            return self
        return type(self)(
            np.vstack([self.points, self.points[:1]]), np.append(self.bulges, 0), False
        )

    def flattened(self, tolerance: float) -> Floats:
        """Return points on the curve whose chords stray from it by at most `tolerance`.

        >>> len(Curve.circle(0, 0, 1).flattened(0.01))
        24
        """
        return chords_of([self], tolerance)[0].points if self.bulges.any() else self.points


class Chords(NamedTuple):
    """A curve as straight lines. Chord i leaves `points[i]`."""

    points: Floats
    #: The segment that each comes from, and the angle of arc that it stands for.
    segments: NDArray[np.intp]
    angles: Floats


def chords_of(curves: Sequence[Curve], tolerance: float | Floats) -> list[Chords]:
    """Flatten curves, to one `tolerance` or each to its own. Many take little longer than one.

    >>> [len(one.points) for one in chords_of([Curve.circle(0, 0, r) for r in (1, 4)], 0.01)]
    [24, 46]
    """
    has_arcs = np.array([curve.bulges.any() for curve in curves], bool)
    tolerances = np.full(len(curves), tolerance)[has_arcs]
    divided = _divided([*compress(curves, has_arcs)], tolerances)
    return [
        next(divided) if is_bent else _undivided(curve)
        for curve, is_bent in zip(curves, has_arcs, strict=True)
    ]


def _undivided(curve: Curve) -> Chords:
    return Chords(np.ascontiguousarray(curve.points), np.arange(len(curve.points)), curve.bulges)


def _divided(curves: Sequence[Curve], tolerances: Floats) -> Iterator[Chords]:
    """Divide the arcs of all the curves at once, and yield each curve's share of the chords."""
    sizes = np.array([len(curve.points) for curve in curves])
    lasts = sizes.cumsum() - 1
    firsts = lasts + 1 - sizes
    start = np.concatenate([curve.points for curve in curves]) @ np.array([1, 1j])
    onward = np.arange(1, len(start) + 1)
    onward[lasts] = firsts
    chord = start[onward] - start
    angle = 4 * np.arctan(np.concatenate([curve.bulges for curve in curves]))
    angle[lasts[[not curve.closed for curve in curves]]] = 0

    # An arc cut into n chords strays by radius · angle² / 8n², at most.
    length, tolerance = abs(chord) / np.sinc(angle / (2 * np.pi)), tolerances.repeat(sizes)
    steps = np.ceil(np.sqrt(length * abs(angle) / (8 * tolerance))).clip(1).astype(np.intp)
    segment = np.repeat(np.arange(len(steps)), steps)
    first_chord = steps.cumsum() - steps
    share = (np.arange(len(segment)) - first_chord[segment]) / steps[segment]
    z = start[segment] + chord[segment] * along_arc(angle[segment], share)
    points, angles = z.view(np.float64).reshape(-1, 2), (angle / steps)[segment]

    limits = [*first_chord[firsts].tolist(), len(segment)]
    for first, (begin, end) in zip(firsts.tolist(), pairwise(limits), strict=True):
        yield Chords(points[begin:end], segment[begin:end] - first, angles[begin:end])


def along_arc(angle: Floats, share: Floats) -> NDArray[np.complex128]:
    """Find the point a `share` of the way along an arc from 0 to 1 that turns through `angle`."""
    # The ratio of the two chords, by `sinc` so that it holds for a straight line too.
    ratio = share * np.sinc(share * angle / (2 * np.pi)) / np.sinc(angle / (2 * np.pi))
    return np.asarray(ratio * np.exp(0.5j * (share - 1) * angle), np.complex128)


def signed_area(rings: Floats) -> Floats:
    """Measure rings, shaped (..., k, 2). The area is positive if a ring runs anticlockwise."""
    z = np.ascontiguousarray(rings, np.float64).view(np.complex128)[..., 0]
    z = z - z[..., :1]
    # The shoelace formula. The two sides that meet at the first point, now 0, add nothing.
    area: Floats = np.vecdot(z[..., :-1], z[..., 1:]).imag / 2
    return area


def ring_sides(rings: Sequence[Floats]) -> list[int]:
    """For rings that do not cross: +1 where the even-odd fill is to a ring's left, else −1.

    >>> outer, hole = Curve.rectangle(0, 0, 3, 3), Curve.rectangle(1, 1, 2, 2)
    >>> ring_sides([outer.points, hole.points])
    [1, -1]
    """
    areas = [float(signed_area(ring)) for ring in rings]
    sides = [1 if area >= 0 else -1 for area in areas]
    if len(rings) < 2:
        return sides
    order = np.argsort(np.abs(areas), kind="stable")
    sizes = np.abs(areas)[order]
    low = np.array([ring.min(axis=0) for ring in rings])[order]
    high = np.array([ring.max(axis=0) for ring in rings])[order]
    # A ring is a hole if the smallest ring round it is not, so the largest are decided first.
    is_hole = np.zeros(len(rings), bool)
    for rank in reversed(range(len(rings))):
        index = order[rank]
        # A ring can only lie in a larger one whose box reaches its own, and most lie in none.
        reaches = (low <= high[rank]).all(axis=1) & (high >= low[rank]).all(axis=1)
        if not reaches[rank + 1 :].any():
            continue
        probes = _just_inside(rings[index], sides[index])
        x, y = probes[0]
        around = (low[:, 0] <= x) & (low[:, 1] <= y) & (high[:, 0] >= x) & (high[:, 1] >= y)
        for other in order[around & (sizes > sizes[rank])]:
            if _inside(probes, rings[other]).mean() > 0.5:  # rings may touch, so the probes vote
                is_hole[index] = not is_hole[other]
                break
    return [-side if hole else side for side, hole in zip(sides, is_hole, strict=True)]


def _just_inside(ring: Floats, side: int) -> Floats:
    """Return points beside the middles of a few edges: to their left, or right if `side` is −1."""
    # An odd number of them, so that their vote is never tied.
    picked = np.linspace(0, len(ring), 7, endpoint=False).astype(np.intp)
    edges = ring[picked] - ring[picked - 1]
    leftward = edges[:, ::-1] * (-1e-6, 1e-6)
    return np.asarray(ring[picked] - edges / 2 + leftward * side)


def _inside(points: Floats, ring: Floats) -> NDArray[np.bool_]:
    """Say which points are in a ring: those whose ray along x crosses an odd number of edges."""
    a = ring - points[:, None]
    b = np.roll(a, 1, axis=1)
    spans = (a[..., 1] > 0) != (b[..., 1] > 0)
    rightward = (a[..., 0] * b[..., 1] > a[..., 1] * b[..., 0]) == (b[..., 1] > 0)
    odd: NDArray[np.bool_] = (spans & rightward).sum(axis=1) % 2 == 1
    return odd
