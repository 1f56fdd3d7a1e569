"""Cutting a scene to its clip polygon, for every writer and for fabrication.

Only the placements *near* the polygon's boundary are looked at closely, and only those that cross
it become new shapes. The rest are kept or dropped by testing one point, as they stream past.

`scene.py` defines layers, shapes and placements. Shapely has no arcs, so a shape is cut as a
`_Flat`, with straight *chords* for them, and the chords that survive are joined into arcs again.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from tilery.errors import InputError
from tilery.model.curve import Chords, Curve, Floats, chords_of
from tilery.model.region import Geometries, Geometry, verge
from tilery.model.scene import Layer, Placements, Scene, Shape

_DROPPED = -1
#: Arcs are cut as chords that stray by this share of the layer's grain, and then made arcs again.
_TOLERANCE = 2e-4
#: An intersection costs as much as the polygon has corners, so shapes are cut against the piece of
#: it around them. A piece is this many shapes across.
_PIECE = 16


def cut(scene: Scene) -> Scene:
    """Return `scene` with its shapes cut to `scene.clip`, and without the labels outside that.

    Placements keep their order, and arcs stay arcs.

    >>> from tilery.model.scene import Box
    >>> layer = Layer.of("tiles", [[Curve.rectangle(0, 0, 2, 2)]])
    >>> (layer,) = cut(Scene(Box(0, 0, 2, 2), [layer], clip=shapely.box(1, 1, 3, 3))).layers
    >>> (chunk,) = layer.placements()
    >>> sorted(layer.shapes[chunk.shapes[0]][0].points.tolist())
    [[1.0, 1.0], [1.0, 2.0], [2.0, 1.0], [2.0, 2.0]]
    """
    if not shapely.is_valid(scene.clip):
        raise InputError(
            f"cannot clip to this outline ({shapely.is_valid_reason(scene.clip)}); "
            "draw it so that it does not cross itself"
        )
    # A copy, since preparing changes a geometry, and threads must not share a prepared one.
    region: Any = shapely.force_2d(scene.clip)
    shapely.prepare(region)
    return replace(scene, layers=[_cut_layer(layer, region) for layer in scene.layers], clip=None)


def _cut_layer(layer: Layer, region: Geometry) -> Layer:
    labels = [label for label in layer.labels if shapely.intersects_xy(region, label.x, label.y)]
    if not any(layer.shapes) or region.is_empty:
        return replace(layer, placements=tuple, labels=labels)
    tolerance = _TOLERANCE * min(layer.grain, region.length)
    shapes = layer.shapes
    if layer.lines:  # a cut area would be closed again, along the boundary
        shapes = [[curve.opened() for curve in shape] for shape in shapes]
    flats = _flattened(shapes, tolerance)
    centres = np.array([flat.centre for flat in flats])
    # How far any shape goes from its middle. It is never 0, since `_pieces` divides by it.
    reach = max(*(flat.radius for flat in flats), 1e-6 * region.length)
    # A shape whose middle is outside this band cannot reach the boundary.
    # The extra 0.3 pays for the `stray`, and for the chords that round the band's own corners.
    band = verge(region, 1.3 * reach, stray=reach / 8, quad_segs=4)

    def middles(chunk: Placements) -> Floats:
        return np.asarray(chunk.xy + centres.take(chunk.shapes, axis=0))

    found = [chunk.where(_holds(band, middles(chunk))) for chunk in layer.chunks()]
    near = Placements.joined(found)
    cut_shapes, near_shapes = _cut_each(flats, near, _pieces(region, middles(near), reach))

    def placements() -> Iterator[Placements]:
        done = 0
        for chunk in layer.chunks():
            # This meets the same rows of the band as `found` did, in the order of `near_shapes`.
            xy = middles(chunk)
            indices = np.where(_holds(region, xy), chunk.shapes, _DROPPED)
            rows = np.flatnonzero(_holds(band, xy))
            indices[rows] = near_shapes[done : done + len(rows)]
            done += len(rows)
            yield chunk._replace(shapes=indices).where(indices != _DROPPED)

    shapes, texture = [*layer.shapes, *cut_shapes], layer.texture
    if texture:
        wholes, is_cut = np.arange(len(shapes)), near_shapes >= len(flats)
        wholes[near_shapes[is_cut]] = near.shapes[is_cut]
        texture = texture.take(wholes)
    return replace(layer, shapes=shapes, placements=placements, labels=labels, texture=texture)


def _cut_each(
    flats: Sequence["_Flat"], near: Placements, regions: Geometries
) -> tuple[list[Shape], NDArray[np.int32]]:
    """Cut each placement to its own region. Return the new shapes, and each placement's shape.

    That is its old number if it is whole, or `_DROPPED`. New shapes are numbered after the old.
    """
    numbers = near.shapes.copy()
    remains: dict[int, list[Curve]] = {}
    # A call to Shapely costs more than cutting a small shape, so shapes of one build go together.
    builds = np.array([(len(flat.rings), len(flat.lines)) for flat in flats])
    for rows in _groups(builds[near.shapes]):
        whole, left = _cut_alike(flats, near.shapes[rows], near.xy[rows], regions[rows])
        numbers[rows[~whole]] = _DROPPED
        remains |= {int(rows[row]): shape for row, shape in left.items()}
    cut_rows = sorted(remains, key=lambda row: near.shapes[row])
    numbers[cut_rows] = len(flats) + np.arange(len(cut_rows))
    return [remains[row] for row in cut_rows], numbers


def _cut_alike(
    flats: Sequence["_Flat"], shapes: NDArray[np.int32], xy: Floats, regions: Geometries
) -> tuple[NDArray[np.bool_], dict[int, list[Curve]]]:
    """Cut `shapes` that have equal counts of rings and of lines, each slid by `xy` into its region.

    Return which rows lie wholly inside, and what is left of those that lie partly inside.
    """
    ring_count, line_count = len(flats[shapes[0]].rings), len(flats[shapes[0]].lines)
    members = np.empty((ring_count + line_count, len(xy)), object)
    for columns in _groups(shapes[:, None]):
        for member, copies in zip(
            members, flats[shapes[columns[0]]].copies(xy[columns]), strict=True
        ):
            member[columns] = copies
    whole, rows = _whole_and_crossing(members, regions)
    left: defaultdict[int, list[Curve]] = defaultdict(list)

    def keep(found: Geometries, owners: NDArray[np.intp], *, closed: bool) -> None:
        points, counts = shapely.get_coordinates(found), shapely.get_num_coordinates(found)
        limits = pairwise([0, *counts.cumsum().tolist()])
        for row, (start, stop) in zip(rows[owners].tolist(), limits, strict=True):
            left[row].append(flats[shapes[row]].curve(points[start:stop], xy[row], closed=closed))

    if ring_count:
        area = even_odd(members[:ring_count, rows])
        inside = shapely.intersection(area, regions[rows])
        # Where a shape only abuts the boundary, rounding puts a hair of it on the wrong side.
        radii = np.array([flats[shape].radius for shape in shapes[rows]])
        hair = 1e-9 * radii * shapely.length(area)
        if not line_count:  # so a shape that loses only a hair is whole; a line might still cross
            whole[rows] = shapely.area(area) - shapely.area(inside) < hair
        parts, owners = _parts(inside, 2)
        solid = (shapely.area(parts) > hair[owners]) & ~whole[rows[owners]]
        found, within = shapely.get_rings(parts[solid], return_index=True)
        keep(found, owners[solid][within], closed=True)
    for line in members[ring_count:]:
        stretches = shapely.intersection(line[rows], regions[rows])
        keep(*_parts(shapely.line_merge(stretches, directed=True), 1), closed=False)
    return whole, left


def _holds(area: Geometry, points: Floats) -> NDArray[np.bool_]:
    return np.asarray(shapely.intersects_xy(area, points[:, 0], points[:, 1]))


def _groups(keys: NDArray[Any]) -> list[NDArray[np.intp]]:
    """Gather the rows that have equal keys."""
    order = np.lexsort(keys.T)
    starts = np.flatnonzero(np.diff(keys[order], axis=0).any(axis=1)) + 1
    return np.split(order, starts) if len(order) else []


def _parts(geometries: Any, dimensions: int) -> tuple[Geometries, NDArray[np.intp]]:
    """List the areas or the lines in results of an overlay, and the index of the result of each."""
    parts, owners = shapely.get_parts(geometries, return_index=True)
    kept = (shapely.get_dimensions(parts) == dimensions) & ~shapely.is_empty(parts)
    return parts[kept], owners[kept]


def _pieces(region: Geometry, middles: Floats, reach: float) -> Geometries:
    """Give each point a piece of `region` that holds all of it within `reach`."""
    side = 2 * _PIECE * reach
    cells, pieces = middles // side, np.empty(len(middles), object)
    for rows in _groups(cells):
        x, y = cells[rows[0]] * side
        margin = 2 * reach
        square = shapely.box(x - margin, y - margin, x + side + margin, y + side + margin)
        areas, _ = _parts(shapely.intersection(region, square), 2)
        pieces[rows] = shapely.MultiPolygon(list(areas))
    shapely.prepare(pieces)
    return pieces


def _whole_and_crossing(
    members: Geometries, regions: Geometries
) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
    """Mark the placements that are wholly in their regions, and list those that are partly in.

    `members` has a row for each curve of a shape, and a column for each placement.
    """
    touching = shapely.intersects(regions, members).any(axis=0)
    whole = np.asarray(touching & shapely.contains_properly(regions, members).all(axis=0))
    unsure = np.flatnonzero(touching & ~whole)
    # One that only touches the boundary, from inside, is whole too. This test is slower.
    whole[unsure] = shapely.covers(regions[unsure], members[:, unsure]).all(axis=0)
    return whole, unsure[~whole[unsure]]


def even_odd(rings: Geometries) -> Any:
    """Fill each column of `rings` by the even-odd rule, after mending any that crosses itself."""
    crossed = ~shapely.is_valid(rings)
    rings[crossed] = shapely.make_valid(rings[crossed], method="structure", keep_collapsed=False)
    return reduce(shapely.symmetric_difference, rings)


def _flattened(shapes: Sequence[Shape], tolerance: float) -> list["_Flat"]:
    """Flatten and measure all the shapes at once, which is far quicker than one by one."""
    every = iter(chords_of([curve for shape in shapes for curve in shape], tolerance))
    chords = [[next(every) for _ in shape] for shape in shapes]
    # A shape with no curves is taken for a point at the origin.
    outlines = [np.concatenate([one.points for one in own] or [np.zeros((1, 2))]) for own in chords]
    points, sizes = np.concatenate(outlines), np.array([*map(len, outlines)])
    firsts = sizes.cumsum() - sizes
    centres = (np.minimum.reduceat(points, firsts) + np.maximum.reduceat(points, firsts)) / 2
    distances = np.hypot(*(points - centres.repeat(sizes, axis=0)).T)
    radii = np.maximum.reduceat(distances, firsts).tolist()
    return [*map(_Flat, shapes, chords, centres, radii)]


class _Flat:
    """A shape with chords for its arcs. It lies within `radius` of the `centre` of its box."""

    def __init__(
        self, shape: Shape, chords: Sequence[Chords], centre: Floats, radius: float
    ) -> None:
        self.chords, self.centre, self.radius = chords, centre, radius
        #: The points of each closed curve that has an area, and of each open one that has a length.
        self.rings, self.lines = list[Floats](), list[Floats]()
        for curve, (points, _, _) in zip(shape, self.chords, strict=True):
            if curve.closed and len(points) > 2:
                self.rings.append(points)
            elif not curve.closed and len(points) > 1:
                self.lines.append(points)

    def copies(self, xy: Floats) -> list[Any]:
        """For each ring and then each line, make an array of it slid by each `xy`."""
        rings = [shapely.polygons(points + xy[:, None]) for points in self.rings]
        lines = [shapely.linestrings(points + xy[:, None]) for points in self.lines]
        return [*rings, *lines]

    @cached_property
    def _arcs(self) -> tuple[NDArray[np.complex128], NDArray[np.intp], NDArray[np.intp], Floats]:
        """For the chords of all curves: each start, the next chord, the segment and the angle."""
        points, segments, angles = map(np.concatenate, zip(*self.chords, strict=True))
        firsts = np.cumsum([0, *(len(starts) for starts, _, _ in self.chords)])
        onward = np.arange(1, len(points) + 1)
        onward[firsts[1:] - 1] = firsts[:-1]
        # Segments are numbered afresh in each curve, so shift them apart.
        segments = segments + firsts[:-1].repeat(np.diff(firsts))
        return points.view(np.complex128).ravel(), onward, segments, angles

    def curve(self, points: Floats, xy: Floats, *, closed: bool) -> Curve:
        """Slide a cut line back by `xy`, and make each run of chords from one arc an arc again."""
        own, onward, segments, angles = self._arcs
        if not angles.any():
            corners = points[:-1] if closed else points
            return Curve(corners - xy, np.zeros(len(corners)), closed)

        # Find each point among the shape's own. An overlay returns those exactly as they went in.
        own, z = own + complex(*xy), points.view(np.complex128).ravel()
        order = own.argsort()
        index = order[own[order].searchsorted(z).clip(max=len(own) - 1)]
        known = own[index] == z

        # A step from point a to point b runs along a chord forwards (1), backwards (−1) or not (0).
        a, b = index[:-1], index[1:]
        forwards, backwards = onward[a] == b, onward[b] == a
        direction = np.where(known[:-1] & known[1:], forwards.astype(np.intp) - backwards, 0)
        chord = np.where(direction > 0, a, b)
        turns, runs = angles[chord] * direction, segments[chord]

        # Steps that turn alike along one arc become one segment.
        joined = (turns != 0) & (turns == np.roll(turns, 1)) & (runs == np.roll(runs, 1))
        joined[0] &= closed  # a ring may start in the middle of an arc
        starts = np.flatnonzero(~joined)
        step_counts = np.diff(starts, append=len(turns) + starts[0])
        bulges = np.tan(turns[starts] * step_counts / 4)
        if not closed:
            starts, bulges = np.append(starts, -1), np.append(bulges, 0)
        return Curve(points[starts] - xy, bulges, closed)
