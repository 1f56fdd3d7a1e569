"""The cuts of a floor: how to mark each on a tile, and whose offcut it comes from.

A tile's corners are lettered anticlockwise. A *mark* is where the saw meets an edge of the tile,
and is measured along that edge from a corner, if possible one that is kept:

    d +-----x . . . . + c
      |keep  \\        .          "ab 150 to dc 120"
    a +-------x . . . + b

A line that bends between its marks is placed by the lengths of its *legs*, and an arc by its
radius. Points are complex numbers, on the unturned tile.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
import shapely

from tilery.fabrication.floor.booklet.rectangles import Rectangle
from tilery.fabrication.floor.floor import Floor
from tilery.fabrication.geometry import boundaries, mapped, offset
from tilery.fabrication.kit import TileType
from tilery.fabrication.sizes import Corners
from tilery.model.region import Geometry
from tilery.model.scene import Box
from tilery.model.segments import Points, as_points, as_xy

#: In millimetres: what no pencil could tell apart.
_PENCIL = 0.3
#: A mark that is this near a corner is at it.
_AT_THE_CORNER = 0.8
#: A line with more legs than this is traced from its template.
_MOST_LEGS = 3


class SawMark(NamedTuple):
    """A distance from one lettered corner, along the edge towards another."""

    corner: str
    towards: str
    distance: float


class SawLine(NamedTuple):
    """One run of the saw. A round hole has no legs, and its marks are those of its centre."""

    marks: tuple[SawMark, SawMark]
    #: For a line that bends: the length of each straight part, from the first mark on.
    legs: Sequence[float] = ()
    radius: float | None = None
    #: If so, each of its `marks` is a straight distance from a corner to its centre.
    is_hole: bool = False

    def in_words(self, figure: Callable[[float], str]) -> str:
        if self.is_hole and self.radius:
            centre = " and ".join(f"{figure(one.distance)} from {one.corner}" for one in self.marks)
            return f"Hole Ø{figure(2 * self.radius)}, centre {centre}"
        words = " to ".join(
            f"{corner}{towards}\xa0{figure(distance)}" if distance > _AT_THE_CORNER else corner
            for corner, towards, distance in self.marks
        )
        if self.radius:
            return f"{words}, radius {figure(self.radius)}"
        return f"{words}, legs {', '.join(map(figure, self.legs))}" if self.legs else words


class CutKind(NamedTuple):
    """All the tiles that are cut in one way."""

    number: int
    shape: int
    rows: list[int]
    #: What to keep.
    pieces: Geometry
    #: The length and the width of that.
    size: tuple[float, float]
    #: Whether it is a rectangle off a rectangular tile, and so needs only its `size`.
    is_plain: bool
    #: Whether it loses too little to mark.
    is_nearly_whole: bool
    #: None if it can only be traced.
    lines: list[SawLine] | None
    #: How many tiles of each other number come from its offcuts, and from whose offcuts its own do.
    gives: Counter[int]
    comes_from: Counter[int]

    def measurements(self, figure: Callable[[float], str]) -> list[str]:
        """Say how to mark it out, with a `figure` for each length."""
        if self.is_nearly_whole:
            return ["Whole; rub it down if it is tight"]
        size = " × ".join(map(figure, self.size))
        if self.is_plain:
            return [size]
        if self.lines is None:
            return [f"Trace it: {size}"]
        return [line.in_words(figure) for line in self.lines]


def lettered_corners(shape: TileType, face: Geometry) -> dict[str, complex]:
    """Letter a tile's corners from its bottom left. One with too many, or too few, has none."""
    points = Corners.of(shape, face).points
    if not 3 <= len(points) <= len(ascii_lowercase):
        return {}
    levelled = points * level_turn(face)
    first = (levelled.real + levelled.imag).round(3).argmin()
    return dict(zip(ascii_lowercase, np.roll(points, -first).tolist(), strict=False))


def level_turn(face: Geometry) -> complex:
    """Return the turn that the table of cuts draws a tile at: a rectangle lies on its long side."""
    rectangle = Rectangle.of(face)
    return rectangle.turn if rectangle else 1


def cuts_of(floor: Floor, numbers: Mapping[int, int]) -> list[CutKind]:
    """List the cuts in order. `numbers` has that of each cut tile's row: see `numbering.py`."""
    alike: dict[int, list[int]] = defaultdict(list)
    for row, number in numbers.items():
        alike[number].append(row)
    gives: dict[int, Counter[int]] = defaultdict(Counter)
    comes_from: dict[int, Counter[int]] = defaultdict(Counter)
    for first, *others in (blank for entry in floor.order for blank in entry.blanks):
        for other in others:
            gives[numbers[first]][numbers[other]] += 1
            comes_from[numbers[other]][numbers[first]] += 1

    tiles = [_Tile(*pair) for pair in zip(floor.kit.shapes, floor.faces, strict=True)]
    cuts = []
    for number, rows in alike.items():
        shape, pieces = int(floor.shapes[rows[0]]), floor.on_blank(rows[0])
        size, is_plain = tiles[shape].size_of(pieces)
        # A nick for a grinder may be too small to show in the area, but it must be marked.
        is_plain = is_plain and rows[0] not in floor.ground
        lines = tiles[shape].saw_lines(pieces)
        offcuts = gives[number], comes_from[number]
        is_nearly_whole = pieces.covers(tiles[shape].core)
        cuts.append(
            CutKind(number, shape, rows, pieces, size, is_plain, is_nearly_whole, lines, *offcuts)
        )
    return cuts


class _Tile:
    """Measures cuts on one shape of tile."""

    def __init__(self, shape: TileType, face: Geometry) -> None:
        self._rectangle = Rectangle.of(face)
        level = Box(*mapped(face, level_turn(face)).bounds)
        self._size = level.width, level.height
        lettered = lettered_corners(shape, face)
        self._letters, self._corners = list(lettered), np.array(list(lettered.values()), complex)
        #: All but a rim that is too narrow to mark.
        self.core = offset(face, -_AT_THE_CORNER)
        self._inside = offset(face, -1e-3)
        shapely.prepare(self._inside)
        self._rim = boundaries(shapely.orient_polygons(face))[0]
        self._corners_along = self._along_the_rim(self._corners)

    def _along_the_rim(self, points: Points) -> np.ndarray:
        at = shapely.points(as_xy(points))
        return np.asarray(shapely.line_locate_point(self._rim, at, normalized=True))

    def size_of(self, pieces: Geometry) -> tuple[tuple[float, float], bool]:
        """Return the length and width of what is kept, and whether those say all."""
        if not self._rectangle:
            ring = as_points(shapely.get_coordinates(shapely.oriented_envelope(pieces)))
            width, length = sorted(abs(np.diff(ring[:3])).tolist())
            return (length, width), False
        x0, y0, x1, y1 = mapped(pieces, self._rectangle.turn).bounds
        length, width = x1 - x0, y1 - y0
        is_rectangle = length * width - pieces.area < 0.05 * min(length, width)
        # A tile that loses only the tip of a corner keeps its size, which then shows no cut.
        is_smaller = max(self._size - np.array([length, width])) > _AT_THE_CORNER
        return (length, width), bool(is_rectangle and is_smaller)

    def saw_lines(self, pieces: Geometry) -> list[SawLine] | None:
        """Measure each run of the saw, or return None if any defies a ruler."""
        if not self._letters:
            return None
        paths = [path for ring in boundaries(pieces) for path in self._sawn(ring)]
        kept = np.asarray(shapely.dwithin(pieces, shapely.points(as_xy(self._corners)), 0.01))
        lines = []
        for path in _joined_if_in_line(paths):
            if not (line := self._measured(path, kept)):
                return None
            lines.append(line)
        return lines or None

    def _sawn(self, ring: Geometry) -> Iterator[Points]:
        """Yield each stretch of a piece's outline that is no part of the tile's."""
        points = as_points(shapely.get_coordinates(shapely.simplify(ring, 1e-4)))
        is_sawn = shapely.contains_xy(self._inside, as_xy((points[:-1] + points[1:]) / 2))
        on_the_rim = ~shapely.contains_xy(self._inside, as_xy(points[:-1]))
        if not on_the_rim.any():
            yield points
            return
        starts = np.flatnonzero(on_the_rim).tolist()
        twice = np.append(points[:-1], points)
        for start, end in zip(starts, [*starts[1:], starts[0] + len(is_sawn)], strict=True):
            if is_sawn[start]:
                yield twice[start : end + 1]

    def _measured(self, path: Points, kept: np.ndarray) -> SawLine | None:
        legs = abs(np.diff(path)).tolist()
        circle = _circle_through(path) if len(legs) > _MOST_LEGS else None
        if path[0] == path[-1]:
            return self._hole(*circle) if circle else None
        marks = self._mark(path[0], kept), self._mark(path[-1], kept)
        if len(legs) > _MOST_LEGS:
            return SawLine(marks, radius=circle[1]) if circle else None
        if marks[0] > marks[1]:  # so that they read in the order of their letters
            marks, legs = marks[::-1], legs[::-1]
        return SawLine(marks, legs if len(legs) > 1 else ())

    def _mark(self, point: complex, kept: np.ndarray) -> SawMark:
        """Measure a point of the rim from an end of its edge: one that is kept, or the nearer."""
        distances = abs(self._corners - point)
        before = int(((self._along_the_rim(np.array([point])) - self._corners_along) % 1).argmin())
        ends = before, (before + 1) % len(self._corners)
        corner, towards = sorted(
            ends, key=lambda end: (distances[end] > _AT_THE_CORNER, not kept[end], distances[end])
        )
        return SawMark(self._letters[corner], self._letters[towards], float(distances[corner]))

    def _hole(self, centre: complex, radius: float) -> SawLine:
        """Place a hole's centre by the nearest corner and the next."""
        distances = abs(self._corners - centre)
        nearest = int(distances.argmin())
        corners = nearest, (nearest + 1) % len(distances)
        one, other = (SawMark(self._letters[n], "", float(distances[n])) for n in corners)
        return SawLine((one, other), radius=radius, is_hole=True)


def _joined_if_in_line(paths: Sequence[Points]) -> list[Points]:
    """Make one line of the straight paths where a wall leaves a tile and enters it again."""
    joined: list[Points] = []
    for path in paths:
        for index, earlier in enumerate(joined):
            if len(earlier) == len(path) == 2:
                both = np.append(earlier, path)
                on_line = (both - earlier[0]) / np.sign(earlier[1] - earlier[0])
                if abs(on_line.imag).max() < _PENCIL:
                    joined[index] = both[[on_line.real.argmin(), on_line.real.argmax()]]
                    break
        else:
            joined.append(path)
    return joined


def _circle_through(path: Points) -> tuple[complex, float] | None:
    """Return the centre and the radius of the circle that a path follows, if it follows one."""
    # On a circle about c, |z|² = 2 z·c + k, which is linear in c and k.
    terms = np.column_stack([2 * path.real, 2 * path.imag, np.ones(len(path))])
    x, y, _ = np.linalg.lstsq(terms, abs(path) ** 2, rcond=None)[0]
    # The middles of the legs tell an arc from a polygon whose corners lie on a circle.
    radii = abs(np.append(path, (path[:-1] + path[1:]) / 2) - complex(x, y))
    return (complex(x, y), float(radii.max())) if np.ptp(radii) < 2 * _PENCIL else None


def cuts_as_json(floor: Floor, cuts: Sequence[CutKind]) -> list[dict[str, object]]:
    """Give the cuts as data. Their `tiles` are positions in the plan's list of tiles."""
    corners = list(map(lettered_corners, floor.kit.shapes, floor.faces))
    return [_as_json(floor, cut, corners[cut.shape]) for cut in cuts]


def _as_json(floor: Floor, cut: CutKind, corners: dict[str, complex]) -> dict[str, object]:
    lines = [
        {
            "marks": [
                {"corner": corner, "towards": towards or None, "distance_mm": round(distance, 1)}
                for corner, towards, distance in line.marks
            ],
            "legs_mm": [round(leg, 1) for leg in line.legs],
            "radius_mm": line.radius and round(line.radius, 1),
            "hole": line.is_hole,
        }
        for line in cut.lines or ()
    ]
    return {
        "number": cut.number,
        "shape": floor.kit.shapes[cut.shape].name,
        "tiles": cut.rows,
        "size_mm": [round(side, 1) for side in cut.size],
        "lines": lines,
        "grinder": cut.rows[0] in floor.ground,
        "offcuts_give": sorted(cut.gives.elements()),
        "from_offcuts_of": sorted(cut.comes_from.elements()),
        "corners": {name: [round(z.real, 4), round(z.imag, 4)] for name, z in corners.items()},
        "rings": [shapely.get_coordinates(ring)[:-1].round(4) for ring in boundaries(cut.pieces)],
    }
