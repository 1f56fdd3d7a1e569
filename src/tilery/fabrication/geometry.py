"""Moving, filling, offsetting and measuring outlines. Points are complex numbers."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import shapely

from tilery.model.curve import Curve, Floats, chords_of
from tilery.model.region import Geometries, Geometry
from tilery.model.scene import Shape
from tilery.model.segments import Points, Rows, as_points, as_xy


def moved(shape: Shape, times: complex = 1, plus: complex = 0) -> Shape:
    """Map each point z of a shape's curves to `times`·z + `plus`."""
    return [curve.moved(times, plus) for curve in shape]


def mapped(geometry: Geometry, times: complex = 1, plus: complex = 0) -> Geometry:
    """Map each point z of a geometry to `times`·z + `plus`."""
    return shapely.transform(geometry, lambda xy: as_xy(as_points(xy) * times + plus))


def each_mapped(
    geometries: Geometries, times: Points | complex, plus: Points | complex
) -> Geometries:
    """Map each geometry as `mapped` does, by its own `times` and `plus`, or by one for all."""
    sizes = shapely.get_num_coordinates(geometries)
    factors, slides = (np.broadcast_to(one, sizes.shape).repeat(sizes) for one in (times, plus))
    return shapely.transform(geometries, lambda xy: as_xy(as_points(xy) * factors + slides))


def polygon_of(shape: Shape) -> Geometry:
    """Fill closed curves by the even-odd rule."""
    polygon: Geometry = polygons_of([shape])[0]
    return polygon


def polygons_of(shapes: Sequence[Shape]) -> Geometries:
    """Return the `polygon_of` each shape. Many together take far less time than one by one."""
    rings = iter(_filled([curve for shape in shapes for curve in shape]))
    polygons = np.full(len(shapes), shapely.Polygon(), object)
    for row, shape in enumerate(shapes):
        for number, ring in enumerate(islice(rings, len(shape))):
            is_blank = number == 0 or polygons[row].is_empty
            polygons[row] = ring if is_blank else polygons[row].symmetric_difference(ring)
    return polygons


def _filled(curves: Sequence[Curve]) -> Geometries:
    """Make a valid area of each closed curve."""
    if not curves:
        return np.empty(0, object)
    corners = np.concatenate([curve.points for curve in curves])
    firsts = np.cumsum([0, *(len(curve.points) for curve in curves[:-1])])
    extents = np.maximum.reduceat(corners, firsts) - np.minimum.reduceat(corners, firsts)
    # Arcs become chords that stray by at most this share of the curve's size.
    rings = [chords.points for chords in chords_of(curves, 5e-5 * extents.max(axis=1))]
    owners = np.repeat(np.arange(len(rings)), [*map(len, rings)])
    areas = np.asarray(shapely.polygons(shapely.linearrings(np.concatenate(rings), indices=owners)))
    for row in np.flatnonzero(~shapely.is_valid(areas)):  # it touches itself
        # The buffer drops what has no area.
        areas[row] = shapely.make_valid(areas[row], method="linework").buffer(0)
    return areas


def lines(starts: Points, ends: Points) -> Geometries:
    """Make a straight Shapely line from each start to its end."""
    return np.asarray(shapely.linestrings(as_xy(np.column_stack([starts, ends]))))


def pairs_within(xy: Floats, reach: float) -> Rows:
    """List each pair of points within `reach` once. SciPy takes longer to load than to do this.

    Points are put in bands as high as the reach, and the bands are laid end to end on one line. A
    point's partners are then in two stretches of that line: just after it, and one band further on.

    >>> pairs_within(np.array([[0.0, 0], [5, 0], [1, 1]]), 2).tolist()
    [[0, 2]]
    """
    x, y = (xy - xy.min(axis=0)).T
    band_length = x.max() + 3 * reach
    places = y // reach * band_length + x
    order = places.argsort()
    places, points = places[order], as_points(xy)[order]
    after_itself = np.arange(1, len(xy) + 1), places.searchsorted(places + reach)
    above = (places.searchsorted(places + band_length + end) for end in (-reach, reach))
    pairs = []
    for starts, stops in (after_itself, above):
        counts = stops - starts
        firsts = np.repeat(np.arange(len(xy)), counts)
        seconds = np.arange(len(firsts)) + np.repeat(stops - counts.cumsum(), counts)
        in_reach = abs(points[firsts] - points[seconds]) <= reach
        pairs.append(np.column_stack([firsts[in_reach], seconds[in_reach]]))
    return np.asarray(order[np.vstack(pairs)])


def offset(polygon: Geometry, distance: float) -> Geometry:
    """Move every edge outward by `distance`, keeping corners sharp."""
    return polygon.buffer(distance, join_style="mitre") if distance else polygon


def boundaries(polygon: Geometry) -> Geometries:
    """Return the rings of every part of a polygon, and of its holes."""
    return np.asarray(shapely.get_rings(shapely.get_parts(polygon)))


def without_holes(polygon: Geometry) -> Geometry:
    return shapely.union_all(shapely.polygons(boundaries(polygon)))


def turning(ring: Points) -> Floats:
    """Return the degrees by which a closed ring turns left at each of its points."""
    return np.angle((np.roll(ring, -1) - ring) / (ring - np.roll(ring, 1)), deg=True)


def span(polygon: Geometry) -> float:
    """Return the longest distance between two points of a polygon."""
    corners = as_points(shapely.get_coordinates(polygon.convex_hull))
    return float(abs(corners - corners[:, None]).max())
