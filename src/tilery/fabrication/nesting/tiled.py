"""Nesting tiles as their tiling does, which wastes nothing but along the sheet's edges.

The tiling is first *spread*: the tiles' centres move apart, or together, until neighbours are just
the spacing apart. It is then turned and slid, to the place where the sheet holds the most.
"""

import numpy as np
import shapely

from tilery._runtime import random
from tilery.fabrication.geometry import mapped, offset, pairs_within
from tilery.fabrication.kit import Kit, Placed, clip
from tilery.fabrication.nesting.nest import Nesting, as_nest, too_close
from tilery.model.curve import Floats
from tilery.model.region import Geometries, Geometry, rings_of
from tilery.model.scene import Box
from tilery.model.segments import Points, as_points, as_xy

#: This many tiles show all the ways that two can meet.
_SAMPLE = 2000
#: The tiles to try at each angle, over all its slides, and how far it slides in spans of a tile.
_WORK, _SLIDE = 100_000, 4
#: In degrees: up to a fifth of a turn, after which five- and sixfold tilings look alike again.
_ANGLES = range(0, 72, 3)


def tiled(kit: Kit, parts: Geometries, sheet: Geometry, spacing: float, key: int) -> Nesting:
    """Fill a sheet with `parts`, which are what to cut for each of the kit's shapes."""
    centres = as_points(shapely.get_coordinates(shapely.centroid(parts)))
    if not (spread := _spread(kit, parts, centres, spacing)):
        return Nesting()
    corner, size = complex(*sheet.bounds[:2]), kit.span
    own = mapped(sheet, 1, -corner)

    def laid(angle: float, polygon: Geometry) -> tuple[Kit, Placed]:
        """Lay the spread tiling over a polygon. Each tile's centre moves, but its size stays."""
        turned = kit.moved(1, angle)
        tiles = turned.lay(mapped(polygon, 1 / spread))
        middles = np.array([centres[pose.shape] * pose.turn for pose in turned.poses])
        at = spread * tiles.at + (spread - 1) * middles[tiles.poses]
        return turned, tiles._replace(at=at)

    box = Box(*own.bounds)
    reach = shapely.box(*box._replace(x1=box.x1 + _SLIDE * size, y1=box.y1 + _SLIDE * size))
    slides = int(_WORK * shapely.area(parts).mean() / reach.area)
    most, angle, slide = 0, 0, 0j
    if slides > 150:  # on a larger sheet, no place is much better than another
        for trial in _ANGLES:
            bounds = _bounds(parts, *laid(trial, reach))
            count, place = _best_slide(bounds, box, _SLIDE * size, int(slides**0.5), key)
            if count > most:
                most, angle, slide = count, trial, place

    there = mapped(own, 1, slide)
    turned, tiles = laid(angle, there)
    left = clip(turned.posed(list(map(rings_of, parts))), tiles, offset(there, 1e-6))
    tiles = left.tiles.take(left.whole)
    return as_nest(turned, tiles._replace(at=tiles.at + corner - slide))


def _bounds(parts: Geometries, kit: Kit, tiles: Placed) -> Floats:
    """(n, 4): the box round each tile's part."""
    of_poses = shapely.bounds([mapped(parts[pose.shape], pose.turn) for pose in kit.poses])
    return np.asarray(of_poses[tiles.poses] + np.tile(as_xy(tiles.at), 2))


def _best_slide(
    bounds: Floats, sheet: Box, farthest: float, tries: int, key: int
) -> tuple[int, complex]:
    """Slide the sheet's box to `tries` × `tries` places, to hold the most of the tiles' `bounds`.

    Return how many it holds, and the slide.
    """

    def candidates(lows: Floats) -> Floats:
        # Nothing is gained by leaving a strip at the left or the bottom, so each touches a tile.
        near = lows[(lows >= 0) & (lows < farthest)]
        return near[[random.below(key, i, len(near)) for i in range(tries)]]

    x0, y0, x1, y1 = bounds.T
    x, y = candidates(x0)[:, None], candidates(y0)[:, None]
    fits_across = (x0 >= x) & (x1 <= x + sheet.width)
    fits_up = (y0 >= y) & (y1 <= y + sheet.height)
    counts = fits_across.astype(np.float32) @ fits_up.T  # for each x and y, the tiles that fit both
    i, j = np.unravel_index(counts.argmax(), counts.shape)
    return int(counts[i, j]), complex(x[i, 0], y[j, 0])


def _spread(kit: Kit, parts: Geometries, centres: Points, spacing: float) -> float | None:
    """Find the least factor by which to spread the tiling, if any keeps its tiles apart."""
    nest = as_nest(kit, kit.sample(_SAMPLE))
    middles = nest.at + centres[nest.parts] * nest.turns
    a, b = np.sort(pairs_within(as_xy(middles), 1.1 * kit.span)).T
    # Each pair is seen from its first tile, and those that then look alike are tested once.
    apart, turn = (middles[b] - middles[a]) / nest.turns[a], (nest.angles[b] - nest.angles[a]) % 360
    looks = np.column_stack([nest.parts[a], nest.parts[b], turn, as_xy(apart / kit.span)])
    # Irrational weights make each row one number, which sorts far faster than rows do.
    _, rows = np.unique(looks.round(4) @ np.sqrt([2, 3, 5, 7, 11]), return_index=True)
    firsts = parts[nest.parts[a[rows]]]
    seconds = Nesting(nest.parts[b[rows]], turn[rows], apart[rows])
    # These slides would put each second tile's centre on its first's, as a factor of 0 does.
    together = centres[nest.parts[a[rows]]] - centres[seconds.parts] * seconds.turns

    def clear(factor: float) -> bool:
        placed = seconds._replace(at=together + factor * seconds.at).polygons(parts)
        return not too_close(firsts, placed, spacing).any()

    # Step up to a factor that clears, and then bisect. Past 1.5, over half the sheet is waste.
    low, high = 0.5, 1.0
    while not clear(high):
        if (high := high + 0.05) > 1.5:
            return None
    for _ in range(12):
        middle = (low + high) / 2
        low, high = (low, middle) if clear(middle) else (middle, high)
    return high
