"""Cutting a scene to its clip polygon, for every writer and for fabrication.

Only the placements *near* the polygon's boundary are looked at closely, and only those that cross
it become new shapes. The rest are kept or dropped by testing one point, as they stream past.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry as Geometry

from tilery.errors import InputError
from tilery.model.curve import Curve, Floats
from tilery.model.scene import Layer, Placements, Scene, Shape

Geometries = NDArray[Any]
#: For the two ends of a chord: the curve and the segment that it came from, and its angle.
Arcs = dict[tuple[complex, complex], tuple[int, int, float]]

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
    if scene.clip is None:
        return scene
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
    flats = [_Flat(shape, _TOLERANCE * min(layer.grain, region.length)) for shape in layer.shapes]
    centres = np.array([flat.centre for flat in flats])
    reach = max(*(flat.radius for flat in flats), 1e-6 * region.length)
    # The margin pays for the simplifying, and for the buffer's own corners.
    band = region.boundary.simplify(reach / 8).buffer(1.3 * reach, quad_segs=4)
    shapely.prepare(band)

    def middles(chunk: Placements) -> Floats:
        return chunk.xy + centres.take(chunk.shapes, axis=0)

    found = [chunk.where(_holds(band, middles(chunk))) for chunk in layer.chunks()]
    near = Placements(*map(np.concatenate, zip(Placements.of([]), *found, strict=True)))
    shapes, fates = list(layer.shapes), near.shapes.copy()
    cells = middles(near) // (2 * _PIECE * reach)
    for rows in _groups(cells):
        x0, y0 = (cells[rows[0]] * 2 * _PIECE - 2) * reach
        side = (2 * _PIECE + 4) * reach
        piece = _areas(shapely.intersection(region, shapely.box(x0, y0, x0 + side, y0 + side)))
        shapely.prepare(piece)
        for row in rows.tolist():
            whole = layer.shapes[fates[row]]
            shape = flats[fates[row]].cut(near.xy[row], piece)
            if shape is not whole:
                fates[row] = len(shapes) if shape else _DROPPED
                shapes += [shape] if shape else []

    def placements() -> Iterator[Placements]:
        done = 0
        for chunk in layer.chunks():
            xy = middles(chunk)
            indices = np.where(_holds(region, xy), chunk.shapes, _DROPPED)
            rows = np.flatnonzero(_holds(band, xy))
            indices[rows] = fates[done : done + len(rows)]
            done += len(rows)
            yield chunk._replace(shapes=indices).where(indices != _DROPPED)

    return replace(layer, shapes=shapes, placements=placements, labels=labels)


def _holds(area: Geometry, points: Floats) -> NDArray[np.bool_]:
    return np.asarray(shapely.intersects_xy(area, points[:, 0], points[:, 1]))


def _groups(keys: Floats) -> list[NDArray[np.intp]]:
    """Gather the rows that have equal keys."""
    order = np.lexsort(keys.T)
    starts = np.flatnonzero(np.diff(keys[order], axis=0).any(axis=1)) + 1
    return np.split(order, starts) if len(order) else []


def _parts(geometry: Geometry, dimensions: int) -> Geometries:
    parts = shapely.get_parts(shapely.get_parts(geometry))
    kept: Geometries = parts[
        (shapely.get_dimensions(parts) == dimensions) & ~shapely.is_empty(parts)
    ]
    return kept


def _areas(geometry: Geometry) -> Geometry:
    """Drop the points and lines that an overlay leaves where outlines only touch."""
    return shapely.MultiPolygon(list(_parts(geometry, 2)))


class _Flat:
    """A shape with chords for its arcs."""

    def __init__(self, shape: Shape, tolerance: float) -> None:
        self.shape = shape
        self.chords = [curve.chords(tolerance) for curve in shape]
        points = np.concatenate([points for points, _, _ in self.chords] or [np.zeros((1, 2))])
        self.centre = (points.min(axis=0) + points.max(axis=0)) / 2
        self.radius = float(np.hypot(*(points - self.centre).T).max())

    def cut(self, xy: Floats, region: Geometry) -> Shape:
        """Return what lies in `region` of the shape slid by `xy`: the shape itself, if all does."""
        rings, lines = list[Any](), list[Any]()
        for curve, (points, _, _) in zip(self.shape, self.chords, strict=True):
            if curve.closed and len(points) > 2:
                rings.append(shapely.polygons(points + xy))
            elif not curve.closed and len(points) > 1:
                lines.append(shapely.linestrings(points + xy))
        if not shapely.intersects(region, rings + lines).any():
            return []
        if shapely.covers(region, rings + lines).all():
            return self.shape
        arcs, curves = self._arcs(xy), []
        if rings:
            valid = shapely.make_valid(rings, method="structure", keep_collapsed=False)
            area = reduce(shapely.symmetric_difference, valid)
            parts = _parts(shapely.intersection(area, region), 2)
            # Rounding leaves slivers where a shape only abuts the region.
            parts = parts[shapely.area(parts) > 1e-9 * self.radius * shapely.length(parts)]
            curves += [_curve(ring, xy, arcs, closed=True) for ring in shapely.get_rings(parts)]
        for line in lines:
            kept = shapely.MultiLineString(list(_parts(shapely.intersection(line, region), 1)))
            merged = _parts(shapely.line_merge(kept, directed=True), 1)
            curves += [_curve(part, xy, arcs, closed=False) for part in merged]
        return curves

    def _arcs(self, xy: Floats) -> Arcs:
        arcs: Arcs = {}
        for number, (points, segments, angles) in enumerate(self.chords):
            if angles.any():
                z = (points + xy).view(np.complex128).ravel().tolist()
                for a, b, segment, angle in zip(
                    z, z[1:] + z[:1], segments.tolist(), angles.tolist(), strict=True
                ):
                    if angle:
                        arcs[a, b], arcs[b, a] = (number, segment, angle), (number, segment, -angle)
        return arcs


def _curve(line: Geometry, xy: Floats, arcs: Arcs, *, closed: bool) -> Curve:
    """Slide a line back by `xy`, and join each run of chords from one arc into an arc again."""
    points = shapely.get_coordinates(line)
    if not arcs:
        return Curve.through(points[: len(points) - closed] - xy, closed=closed)
    z = points.view(np.complex128).ravel().tolist()
    origins = [arcs.get(ends) for ends in pairwise(z)]
    starts = [
        i for i, arc in enumerate(origins) if not arc or arc != origins[i - 1] or not (i or closed)
    ]
    stops = [*starts[1:], len(origins) + starts[0]]
    bulges = [
        math.tan(arc[2] * (stop - start) / 4) if (arc := origins[start]) else 0.0
        for start, stop in zip(starts, stops, strict=True)
    ]
    if not closed:
        starts, bulges = [*starts, len(origins)], [*bulges, 0.0]
    return Curve.through(points[starts] - xy, bulges, closed=closed)
