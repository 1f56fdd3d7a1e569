"""From loose straight segments to a pen's paths: each line once, in few paths, with little travel.

`cutting/strokes.py` does the joining, as it does for a laser. A drawing asks for more than a cut
sheet does: its lines may overlap in part, or miss each other by a little.

Path i has the *ends* 2i and 2i + 1. A *tour* lists the ends in the order that the pen visits them,
so it draws from each even place in the tour, and travels from each odd one.
"""

import math
from collections.abc import Sequence
from typing import cast

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree

from tilery._runtime.jit import helper, kernel
from tilery.fabrication.cutting.strokes import WELD, chain, weld
from tilery.model.curve import Curve
from tilery.model.region import Geometry
from tilery.model.segments import Points, Rows, Segments, as_points, as_xy

#: How many of the nearest ends are tried as each end's next.
_NEIGHBOURS = 16
#: Turning round more of a tour than this many ends would cost more time than it saves.
_LONGEST_TURN = 50_000


def as_lines(paths: Sequence[Curve]) -> Geometry:
    if not paths:
        return shapely.MultiLineString()
    points = [path.opened().points for path in paths]
    owners = np.repeat(np.arange(len(points)), [*map(len, points)])
    lines = np.asarray(shapely.linestrings(np.concatenate(points), indices=owners))
    return cast(Geometry, shapely.multilinestrings(lines))


def segments_of(lines: Geometry) -> Segments:
    """Take lines apart. An overlay may have left single points among them, which give nothing."""
    xy, owners = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
    points = as_points(xy)
    steps = Segments(points[:-1], points[1:], np.zeros(len(owners[1:])), owners[1:])
    return steps.take(owners[:-1] == owners[1:])


def each_once(segments: Segments) -> Segments:
    """Drop whatever an earlier segment draws too."""
    segments = distinct(segments)
    return distinct(_split_at_ends(segments)) if len(segments.starts) else segments


def distinct(segments: Segments) -> Segments:
    """Drop each segment that has the same two ends as an earlier one."""
    segments = segments.take(segments.lengths > 2 * WELD)
    ends, _ = weld(np.column_stack([segments.starts, segments.ends]).ravel())
    lower, higher = np.sort(ends.reshape(-1, 2)).T
    _, first = np.unique(lower * len(ends) + higher, return_index=True)
    return segments.take(np.sort(first))


def _split_at_ends(segments: Segments) -> Segments:
    """Split segments where others end on them, so that any two that overlap then coincide."""
    starts, ends = segments.starts, segments.ends
    tips = np.append(starts, ends)
    tips = tips[weld(tips)[1]]
    # The search goes by bounds, and a diagonal is far quicker to make than its box.
    first, last = as_xy(starts), as_xy(ends)
    corners = np.stack([np.minimum(first, last) - WELD, np.maximum(first, last) + WELD], axis=1)
    tree = shapely.STRtree(np.asarray(shapely.points(as_xy(tips))))
    rows, near = tree.query(shapely.linestrings(corners))
    # Each tip is measured along its segment and across it.
    lengths = segments.lengths[rows]
    local = (tips[near] - starts[rows]) / (ends - starts)[rows] * lengths
    is_on = (abs(local.imag) < WELD) & (local.real > 2 * WELD) & (local.real < lengths - 2 * WELD)

    # A piece starts at each segment's start, and at each tip on it.
    rows = np.append(np.arange(len(starts)), rows[is_on])
    order = np.lexsort((np.append(np.zeros(len(starts)), local.real[is_on]), rows))
    rows, firsts = rows[order], np.append(starts, tips[near[is_on]])[order]
    is_last = np.diff(rows, append=-1) != 0
    lasts = np.where(is_last, ends[rows], np.roll(firsts, -1))
    return segments.take(rows)._replace(starts=firsts, ends=lasts)


def joined(segments: Segments, pen_width: float) -> list[Curve]:
    """Join segments into the fewest paths. A gap that the pen's own width hides is closed."""
    tips = np.column_stack([segments.starts, segments.ends]).ravel()
    _close_gaps(tips, pen_width / 2)
    _attach_to_corners(tips, pen_width / 4)
    snapped = segments._replace(starts=tips[::2], ends=tips[1::2])
    return chain(snapped.take(snapped.lengths > 0))


def _are_loose(tips: Points) -> NDArray[np.bool_]:
    """Mark the tips of segments that meet no other. Tips 2i and 2i + 1 are those of segment i."""
    nodes, _ = weld(tips)
    return np.asarray(np.bincount(nodes)[nodes] == 1)


def _close_gaps(tips: Points, reach: float) -> None:
    """Of two loose tips that are each other's nearest, move the later onto the earlier."""
    loose = np.flatnonzero(_are_loose(tips))
    if len(loose) > 1:
        xy, rows = as_xy(tips[loose]), np.arange(len(loose))
        gaps, nearest = (np.asarray(found)[:, 1] for found in KDTree(xy).query(xy, 2))
        moves = (nearest[nearest] == rows) & (nearest < rows) & (gaps < reach)
        tips[loose[moves]] = tips[loose[nearest[moves]]]


def _attach_to_corners(tips: Points, reach: float) -> None:
    """Move loose tips onto the corners beside them, so that the pen can go on round a loop."""
    is_loose = _are_loose(tips)
    loose, corners = np.flatnonzero(is_loose), tips[~is_loose]
    if len(loose) and len(corners):
        gaps, nearest = map(np.asarray, KDTree(as_xy(corners)).query(as_xy(tips[loose])))
        # The other tip of its own segment will not do.
        moves = (gaps < reach) & (abs(corners[nearest] - tips[loose ^ 1]) > WELD)
        tips[loose[moves]] = corners[nearest[moves]]


def ordered(paths: Sequence[Curve]) -> list[Curve]:
    """Reorder and reverse paths, to shorten the travel between them."""
    sizes = np.array([len(path.points) for path in paths])
    firsts = sizes.cumsum() - sizes
    lasts = np.where([path.closed for path in paths], firsts, firsts + sizes - 1)
    xy = np.concatenate([path.points for path in paths])[np.column_stack([firsts, lasts]).ravel()]
    _, near = KDTree(xy).query(xy, min(_NEIGHBOURS, len(xy)))
    ends, near = as_points(xy), np.ascontiguousarray(near, np.intp)
    tour, places = np.arange(len(xy)), np.arange(len(xy))
    _go_to_nearest(ends, near, tour, places, complex(ends.real.min(), ends.imag.max()))
    while _untangle(ends, near, tour, places):
        pass
    return [_from_end(paths[end // 2], end % 2) for end in tour[::2].tolist()]


def _from_end(path: Curve, end: int) -> Curve:
    # Its bulges are all zero, so they need no reversing.
    return Curve(path.points[::-1], path.bulges, False) if end and not path.closed else path


@helper
def _swap(tour: Rows, places: Rows, here: int, there: int) -> None:
    tour[here], tour[there] = tour[there], tour[here]
    places[tour[here]], places[tour[there]] = here, there


@helper
def _squared(step: complex) -> float:
    return step.real * step.real + step.imag * step.imag


@helper
def _nearest(ends: Points, among: Rows, point: complex) -> int:
    best, least = 0, math.inf
    for end in among:
        squared = _squared(ends[end] - point)
        if squared < least:
            best, least = end, squared
    return best


@kernel
def _go_to_nearest(ends: Points, near: Rows, tour: Rows, places: Rows, home: complex) -> None:
    """Make a first tour from `home`, by always drawing next from the nearest end that is left.

    `places` says where each end is in the tour, and `near` lists those nearest to it, in order.
    """
    best = _nearest(ends, tour, home)
    for place in range(0, len(tour), 2):
        if best < 0:  # all that are near are drawn, so look at every one that is not
            best = _nearest(ends, tour[place:], ends[tour[place - 1]])
        _swap(tour, places, place, places[best])
        _swap(tour, places, place + 1, places[best ^ 1])
        best = -1
        for other in near[tour[place + 1]]:
            if places[other] > place + 1:
                best = other
                break


@helper
def _saving(ends: Points, tour: Rows, first: int, last: int) -> float:
    """Measure the travel that is saved by reversing a tour from one place to another."""
    saved, head, tail = 0.0, ends[tour[first]], ends[tour[last]]
    if first > 0:
        before = ends[tour[first - 1]]
        saved += abs(before - head) - abs(before - tail)
    if last + 1 < len(tour):
        after = ends[tour[last + 1]]
        saved += abs(after - tail) - abs(after - head)
    return saved


@kernel
def _untangle(ends: Points, near: Rows, tour: Rows, places: Rows) -> int:
    """Shorten a tour by 2-opt, and count the changes.

    If the pen leaves from two ends, or arrives at both, reversing all between makes it travel from
    one to the other. That is tried for each end and those that are `near` it.
    """
    changes = 0
    for end in range(len(ends)):
        for k in range(near.shape[1]):
            here, there = places[end], places[near[end, k]]
            # Any saving makes the travel from one of its four ends shorter, and is found from that.
            beside = here + 1 if here % 2 else here - 1
            if 0 <= beside < len(tour):
                offered, now = ends[tour[there]] - ends[end], ends[tour[beside]] - ends[end]
                if _squared(offered) >= _squared(now):
                    break
            if (here - there) % 2 or abs(here - there) > _LONGEST_TURN or here == there:
                continue
            first, last = min(here, there), max(here, there) - 1
            if here % 2:
                first, last = first + 1, last + 1
            if _saving(ends, tour, first, last) > WELD:
                changes += 1
                while first < last:
                    _swap(tour, places, first, last)
                    first, last = first + 1, last - 1
    return changes
