"""Which tiles, edges and vertices touch, decided by exact position."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tilery._jit import helper, kernel
from tilery.aperiodic import CHUNK_TILES
from tilery.aperiodic.nodes import NODE, POSITION, Floats, Node, Nodes, positions, scatter
from tilery.errors import InputError, LimitError
from tilery.model.graph import Graph

if TYPE_CHECKING:
    from tilery.aperiodic.patch import Patch

Numbers = NDArray[np.int32]

#: A point on a tile, in doubled grid form, and the share of a full turn that the tile fills there.
_SPOT = np.dtype([*POSITION, ("share", np.int64)])
#: A point that tiles have yet to surround: the first spot on it, and the share that they lack.
_OPEN = np.dtype([("hash", np.uint64), ("first", np.int32), ("lacking", np.int32)])
_FULL_TURN = 60


def neighbours(patch: "Patch") -> Numbers:
    outlines = patch.world.hierarchy.outlines
    first = _coincident(patch, outlines + np.roll(outlines, -1, axis=1), _FULL_TURN // 2)
    across = np.full(first.shape, -1, np.int32)
    _pair(first.ravel(), first.shape[1], across.ravel())
    return across


def tile_graph(patch: "Patch") -> Graph:
    _check_edges(patch)
    across = patch.neighbours
    # Two tiles share one run of edges, so its first edge stands for them.
    fresh = (across != np.roll(across, 1, axis=1)) & (across >= 0)
    starts = np.zeros(len(patch) + 1, np.int32)
    np.cumsum(fresh.sum(1, dtype=np.int32), out=starts[1:])
    return _graph(patch, starts, across[fresh], patch.centres, across.min(1) < 0)


def vertex_graph(patch: "Patch", straight_vertices: bool) -> Graph:
    _check_edges(patch)
    outlines, ring = patch.world.hierarchy.outlines, patch.world.rules.ring
    angles = _interior_angles(ring.to_complex(outlines))
    first = _coincident(patch, 2 * outlines, angles)
    optional = (angles == _FULL_TURN // 2) & (not straight_vertices)
    numbers, spots = np.empty_like(first), np.empty(first.size, np.int32)
    count = _number(first, patch.poses, optional, numbers, spots)
    del first
    starts, boundary = np.zeros(count + 2, np.int32), np.zeros(count, bool)
    _connect(numbers, patch.neighbours, starts[2:], np.empty(0, np.int32), boundary)
    ends = np.empty(np.cumsum(starts, out=starts)[-1], np.int32)
    _connect(numbers, patch.neighbours, starts[1:], ends, boundary)

    at = positions(patch.nodes)
    exact, xy = np.empty((count, 4), np.int64), np.empty((count, 2))
    _gather(spots[:count], patch.poses, ring.from_grid(at - at[:1]), outlines, exact)
    patch.vertices.reshape(-1, 2).take(spots[:count], axis=0, out=xy, mode="clip")
    return _graph(patch, starts[:-1], ends, xy, boundary, exact)


def _check_edges(patch: "Patch") -> None:
    if not (float(patch.world.projection.a) and float(patch.world.projection.b)):
        raise InputError(
            "with a or b at 0, some edges have no length; make both positive for a graph"
        )


def _interior_angles(rings: NDArray[np.complex128]) -> NDArray[np.int64]:
    edges = np.roll(rings, -1, axis=1) - rings
    bends = np.angle(edges / np.roll(edges, 1, axis=1)) / (2 * np.pi)
    return np.asarray(np.rint((0.5 - bends * bends.sum(1, keepdims=True)) * _FULL_TURN), np.int64)


def _graph(
    patch: "Patch",
    starts: Numbers,
    ends: Numbers,
    xy: Floats,
    boundary: NDArray[np.bool_],
    exact: NDArray[np.int64] | None = None,
) -> Graph:
    from scipy.sparse import csr_array

    adjacency = csr_array((np.ones(len(ends)), ends, starts), shape=(len(xy), len(xy)))
    adjacency.sum_duplicates()
    sides = np.zeros(len(xy), np.uint8)
    sides[boundary] = 1 + ((np.tile(xy[boundary], 2) - patch.box) * (1, 1, -1, -1)).argmin(1)
    return Graph(adjacency, xy, sides, exact)


def _coincident(patch: "Patch", doubled_points: NDArray[np.int64], shares: Any) -> Numbers:
    """(n, k): for spot j of tile i, which is number i·k + j, the first spot at the same place."""
    if len(patch) * doubled_points.shape[1] >= 2**30:
        raise LimitError("the patch is too large for a graph; use a smaller window")
    if patch.repeats and len(np.unique(patch.nodes.view(f"V{NODE.itemsize}"))) < len(patch):
        raise InputError(
            "some tiles are in this patch twice; select one row for each address first"
        )
    spots: Nodes = np.zeros(doubled_points.shape[:-1], _SPOT)
    positions(spots)[:], spots["share"] = patch.world.rules.ring.to_grid(doubled_points), shares
    first = np.empty((len(patch), spots.shape[1]), np.int32)
    size = 1 << int(16 * spots.shape[1] * len(patch) ** 0.5 + 64).bit_length()
    table, row, held = np.zeros(size, _OPEN), 0, 0
    while row < len(patch):
        row, held = _match(patch.nodes, row, spots, table, held, first)
        if 2 * held > len(table):  # the tiles are scattered, so start again with more room
            table, row, held = np.zeros(4 * len(table), _OPEN), 0, 0
    return first


@helper
def _place(tile: Node, spot: Node) -> tuple[int, int, int, int]:
    x, y = (
        (2 * tile.xu + spot.xu, 2 * tile.xv + spot.xv),
        (2 * tile.yu + spot.yu, 2 * tile.yv + spot.yv),
    )
    return x[0], x[1], y[0], y[1]


@kernel
def _match(
    tiles: Nodes, start: int, spots: Nodes, table: NDArray[np.void], held: int, first: Numbers
) -> tuple[int, int]:
    """Fill some rows of `first`, or stop if the hash table is half full. Return the next row, and
    how many points the table then holds.

    A point leaves the table once tiles surround it. Tiles come in compact runs, so the table holds
    only the frontier, and stays in cache however large the patch.
    """
    k, wrap = np.uint32(spots.shape[1]), np.uintp(len(table) - 1)
    one, high = np.uintp(1), np.uint64(33)
    for i in range(start, len(tiles)):
        if 2 * held > len(table) or i == start + CHUNK_TILES:
            return i, held
        for j in range(k):
            spot = spots[tiles[i].state, j]
            place = _place(tiles[i], spot)
            hashed = scatter(*place)
            at = hashed >> high & wrap
            while table[at].lacking:
                if table[at].hash == hashed:
                    row, column = divmod(np.uint32(table[at].first), k)
                    if _place(tiles[row], spots[tiles[row].state, column]) == place:
                        break
                at = at + one & wrap
            entry = table[at]
            if not entry.lacking:
                entry.hash, entry.first, entry.lacking = hashed, i * k + j, _FULL_TURN
                held += 1
            first[i, j] = entry.first
            entry.lacking -= spot.share
            if entry.lacking <= 0:  # close the gap, so that later searches still find their way
                held, later = held - 1, at + one & wrap
                while table[later].lacking:
                    if later - (table[later].hash >> high) & wrap >= later - at & wrap:
                        table[at], at = table[later], later
                    later = later + one & wrap
                table[at].lacking = 0
    return len(tiles), held


@kernel
def _pair(first: Numbers, k: int, across: Numbers) -> None:
    for spot in range(len(first)):
        if first[spot] != spot:
            across[spot] = np.uint32(first[spot]) // np.uint32(k)
            across[first[spot]] = np.uint32(spot) // np.uint32(k)


@kernel
def _number(
    first: Numbers, poses: Numbers, optional: NDArray[np.bool_], numbers: Numbers, spots: Numbers
) -> int:
    """Number the vertices, note a spot on each, and count them. One that every tile marks
    `optional` is dropped, and gets −1."""
    flat, count = numbers.reshape(-1), 0
    for i in range(len(first)):
        for j in range(first.shape[1]):
            numbers[i, j] = -1
            if flat[first[i, j]] < 0 and not optional[poses[i], j]:
                flat[first[i, j]], spots[count] = count, first[i, j]
                count += 1
    for i in range(len(first)):
        for j in range(first.shape[1]):
            numbers[i, j] = flat[first[i, j]]
    return count


@kernel
def _connect(
    numbers: Numbers, across: Numbers, cursors: Numbers, ends: Numbers, boundary: NDArray[np.bool_]
) -> None:
    """Add each edge at the cursors of both its vertices. With no room in `ends`, only count."""
    k = numbers.shape[1]
    for i in range(len(numbers)):
        end = numbers[i, 0] if numbers[i, 0] >= 0 else numbers[i, 1]
        for j in range(k - 1, -1, -1):
            start = numbers[i, j]
            if start < 0:
                continue
            if across[i, j] < i:  # the later of its two tiles adds it
                if len(ends):
                    ends[cursors[start]], ends[cursors[end]] = end, start
                cursors[start] += 1
                cursors[end] += 1
                if across[i, j] < 0:
                    boundary[start] = boundary[end] = True
            end = start


@kernel
def _gather(
    spots: Numbers,
    poses: Numbers,
    starts: NDArray[np.int64],
    outlines: NDArray[np.int64],
    exact: NDArray[np.int64],
) -> None:
    for i in range(len(spots)):
        row, column = divmod(np.uint32(spots[i]), np.uint32(outlines.shape[1]))
        for axis in range(4):
            exact[i, axis] = starts[row, axis] + outlines[poses[row], column, axis]
