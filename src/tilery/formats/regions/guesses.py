"""What the finder of rooms took each thing for, as marks to draw and as notes."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
import shapely

from tilery.model.curve import Curve
from tilery.model.lengths import MeasuredNote, Units
from tilery.model.region import Geometries, Geometry

#: In millimetres: rooms whose distances from a doubt differ by less than this are both beside it.
_AS_NEAR = 10.0


class Taken(StrEnum):
    """What something was taken for, if not a plain wall."""

    DOORWAY = "doorway"
    SWING = "swing"
    DASHED = "dashed line"
    SOLID = "solid wall"
    #: No thing, but the place of a guess that could be wrong and would then change an area.
    DOUBT = "doubt"


class Guess(NamedTuple):
    taken_for: Taken
    #: A point on it.
    at: complex
    #: Its outlines, as open curves. A doubt has none.
    lines: tuple[Curve, ...]

    @classmethod
    def of(cls, taken_for: Taken, shape: Geometry) -> "Guess":
        at = complex(*shapely.get_coordinates(shape.point_on_surface())[0].round(1))
        return cls(taken_for, at, () if taken_for is Taken.DOUBT else curves_of(np.array([shape])))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Guess":
        return cls(Taken(stored["taken_for"]), complex(*stored["at"]), read_lines(stored["lines"]))

    def to_json(self) -> dict[str, object]:
        at, lines = [self.at.real, self.at.imag], [line.points.tolist() for line in self.lines]
        return {"taken_for": str(self.taken_for), "at": at, "lines": lines}

    def moved(self, times: float, plus: complex) -> "Guess":
        lines = tuple(line.moved(times, plus) for line in self.lines)
        return self._replace(at=times * self.at + plus, lines=lines)


def read_lines(stored: Iterable[Any]) -> tuple[Curve, ...]:
    rows = (np.array(line, float).reshape(len(line), 2) for line in stored)
    return tuple(Curve.through(row, closed=False) for row in rows if len(row) > 1)


def curves_of(shapes: Geometries) -> tuple[Curve, ...]:
    """Outline lines and polygons with open curves, to a tenth of a millimetre."""
    parts = shapely.get_parts(shapes)
    is_area = shapely.get_dimensions(parts) == 2
    lines = np.append(parts[~is_area], shapely.get_rings(parts[is_area]))
    points = (shapely.get_coordinates(line).round(1) for line in lines)
    return tuple(Curve.through(xy, closed=False) for xy in points)


class _Doubt(NamedTuple):
    """Some places at which one kind of guess was made, and the floor that hangs on it."""

    points: Geometries
    area: float
    guess: str
    advice: str

    def note(self, rooms: Geometries, units: Units) -> str:
        """Word it, and place it by the numbers of the nearest `rooms`, as pictures show them."""
        distances = shapely.distance(self.points[:, None], rooms)
        is_beside = distances <= distances.min(axis=1, keepdims=True) + _AS_NEAR
        *others, last = (str(row + 1) for row in np.flatnonzero(is_beside.any(axis=0)))
        where = f"rooms {', '.join(others)} and {last}" if others else f"room {last}"
        marks = "the mark" if len(self.points) == 1 else f"{len(self.points):,} marks"

        def worded(units: Units) -> str:
            at_stake = f" ({units.area(self.area)})" if self.area else ""
            return f"Check {marks} at {where}: {self.guess}{at_stake}. {self.advice}."

        return MeasuredNote.of({one: worded(one) for one in Units}, units)


class Guesses:
    """Gathers the guesses about one plan, and words their notes."""

    def __init__(self) -> None:
        self.marks: list[Guess] = []
        self._counts: list[str] = []
        self._doubts: list[_Doubt] = []

    def add(self, taken_for: Taken, shapes: Iterable[Geometry], heading: str = "") -> None:
        """Mark some shapes, and count them in a note if there is a `heading` for it."""
        marks = [Guess.of(taken_for, shape) for shape in shapes]
        self.marks += marks
        if marks and heading:
            self._counts.append(f"{heading}: {len(marks)}.")

    def doubt(self, shapes: Geometries, guess: str, advice: str) -> None:
        """Mark where a `guess` was made that could be wrong."""
        if not len(shapes):
            return
        points = shapely.point_on_surface(shapes)
        self.add(Taken.DOUBT, points)
        self._doubts.append(_Doubt(points, shapely.area(shapes).sum(), guess, advice))

    def notes(self, rooms: Geometries, units: Units) -> list[str]:
        """`rooms` are the outlines of all the plan's rooms, in the order of their numbers."""
        return [*self._counts, *(doubt.note(rooms, units) for doubt in self._doubts)]
