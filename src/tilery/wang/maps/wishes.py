"""The *wish*: the pattern that each cell should have, given a map of terrains.

In a corner set, the map gives the terrain at each corner. In the others it gives that of each cell,
and a side or corner shows the lowest of the terrains that touch it (see `TileSet.stacking`).
`autotiling` defines the other words, and finds tiles for a wish.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilery.errors import InputError
from tilery.model.maps.tileset import USED, Labels, TileSet
from tilery.wang.maps.mending import Wish
from tilery.wang.search.pieces import Mask

#: Patterns are numbered through a table if there can be at most this many, else by sorting.
_MAX_TABLE = 2**22


def wish_for(tileset: TileSet, labels: Labels, border: int | None, wrap: bool) -> Wish:
    """Work out the pattern of each cell from a map of `labels`."""
    codes, wanted = _patterns(tileset, labels, border, wrap)
    holes = np.zeros(codes.shape, np.bool_)
    if 0 not in tileset.stacking and not labels.all():  # no tile shows where terrain ends
        holes = ~wanted.any(axis=1).take(codes) if tileset.kind == "corner" else labels == 0
    return Wish(wanted, codes, holes, (bool(wrap), bool(wrap)))


def places_within(tileset: TileSet, points: Mask, wrap: bool) -> Mask:
    """Mark the places of each cell that depend only on these points of a terrain map."""
    marks = points.view(np.uint8)  # as numbers, the lowest of some marks is 1 only if all are
    if tileset.kind == "corner":
        places = _corners(_closed(marks, wrap))
    else:
        places = _lowest(np.pad(marks, 1, "wrap" if wrap else "edge"), tileset.kind == "mixed")
    within = np.zeros((*places[0].shape, 8), np.bool_)
    for number, place in zip(USED[tileset.kind], places, strict=True):
        within[..., number] = place
    return within


def _patterns(
    tileset: TileSet, labels: Labels, border: int | None, wrap: bool
) -> tuple[NDArray[np.intp], Labels]:
    """Return the number of each cell's pattern, and the pattern for each number."""
    if border is not None and (wrap or tileset.kind == "corner"):
        cause = "a map that wraps" if wrap else "a map of corners holds its own rim, and"
        raise InputError(f"{cause} has no border; leave out `border`")
    heights = tileset.heights
    if tileset.kind == "corner":
        points = _closed(labels, wrap)
        if min(points.shape) < 2:
            raise InputError(
                "a map of corners needs 2 x 2 values for one tile; make it larger", "terrain"
            )
        codes, digits = _numbered(_corners(points), len(heights))
    else:
        if border is None:
            around = np.pad(heights.take(labels), 1, "wrap" if wrap else "edge")
        else:
            around = np.pad(heights.take(labels), 1, constant_values=heights[border])
        codes, digits = _numbered(_lowest(around, tileset.kind == "mixed"), len(tileset.labels))
        digits = np.array(tileset.labels, np.uint8)[digits]
    patterns = np.zeros((len(digits), 8), np.uint8)
    patterns[:, USED[tileset.kind]] = digits
    return codes, patterns


def _closed(points: Labels, wrap: bool) -> Labels:
    """In a map of corners that wraps, the first row and column are also the last."""
    return np.pad(points, (0, 1), "wrap") if wrap else points


def _corners(points: Labels) -> list[Labels]:
    """Return the NE, SE, SW and NW corner of every cell, from a grid of corners."""
    return [points[:-1, 1:], points[1:, 1:], points[1:, :-1], points[:-1, :-1]]


def _lowest(around: Labels, with_corners: bool) -> list[Labels]:
    """For each place of each cell, clockwise from north, find the lowest terrain that touches it.

    `around` has the height of each cell's terrain, with a ring of neighbours round the map.
    """
    horizontal = np.minimum(around[:-1], around[1:])  # the sides between rows
    vertical = np.minimum(around[:, :-1], around[:, 1:])
    n, s = horizontal[:-1, 1:-1], horizontal[1:, 1:-1]
    w, e = vertical[1:-1, :-1], vertical[1:-1, 1:]
    if not with_corners:
        return [n, e, s, w]
    ne, se, sw, nw = _corners(np.minimum(horizontal[:, :-1], horizontal[:, 1:]))
    return [n, ne, e, se, s, sw, w, nw]


def _numbered(places: list[Labels], base: int) -> tuple[NDArray[Any], Labels]:
    """Number the patterns that occur. Return each cell's number, and each number's digits.

    A cell's places are first read as the digits of one number in this `base`.
    """
    possible = base ** len(places)
    codes = np.zeros(places[0].shape, np.min_scalar_type(possible))
    for place in places:
        codes *= base
        codes += place
    if possible <= _MAX_TABLE:
        indices = codes.astype(np.intp)
        present = np.zeros(possible, np.bool_)
        present[indices] = True
        found, numbers = np.flatnonzero(present), (present.cumsum() - 1).take(indices)
    else:
        found, numbers = np.unique(codes, return_inverse=True)
    powers = np.array([base**n for n in reversed(range(len(places)))], np.uint64)
    digits = found.astype(np.uint64)[:, None] // powers % base
    return numbers.reshape(codes.shape), digits.astype(np.uint8)
