"""The *pieces* of a shape on a grid: its parts that hang together by the sides of cells.

These are its connected components. They are found with a union-find forest, `parents`, in which
each cell points towards the first cell of its piece.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilery._runtime.jit import helper, kernel
from tilery._runtime.random import numpy_generator
from tilery.wang.search.state import Int32s

Mask = NDArray[np.bool_]
#: Whether the last row lies beside the first, and likewise the last column.
Wraps = tuple[bool, bool]

#: The main piece is the commonest among this many random cells.
_SAMPLE = 256
#: The steps of each flood that is tried before one with no limit.
_SHORT_FLOODS = (6, 24)


class _Grid(NamedTuple):
    """A grid whose cells are numbered row by row."""

    rows: int
    columns: int
    wrap_rows: bool
    wrap_columns: bool


class _Flood(NamedTuple):
    parents: Int32s
    #: The cells that have been reached, in order.
    queue: Int32s
    #: For each cell, 1 more than the cell from which it was reached. It is 0 in the pieces.
    came_from: Int32s


def spread(mask: Mask, wraps: Wraps, steps: int = 1) -> Mask:
    """Add to a mask the cells within so many `steps` of it, diagonal ones included."""
    for _ in range(steps):
        for axis in (0, 1):
            before, mask = mask, mask.copy()
            old, new = before.swapaxes(0, axis), mask.swapaxes(0, axis)
            new[1:] |= old[:-1]
            new[:-1] |= old[1:]
            if wraps[axis]:
                new[[0, -1]] |= old[[-1, 0]]
    return mask


def distances(mask: Mask, wraps: Wraps, reach: int) -> NDArray[np.int16]:
    """Give each cell its number of steps from a mask, or -1 if that is over `reach`."""
    found = mask.astype(np.int16) - np.int16(1)
    for step in range(1, reach + 1):
        mask = spread(mask, wraps)
        np.putmask(found, mask & (found < 0), step)
    return found


def pieces(mask: Mask, wraps: Wraps) -> Int32s:
    """Number each cell of a mask by the first cell of its piece, and every other cell -1.

    >>> pieces(np.array([[1, 0, 1, 1]], bool), (False, False)).tolist()
    [[0, -1, 2, 2]]
    """
    parents = np.empty(mask.size, np.int32)
    _label(mask.ravel(), _Grid(len(mask), mask.shape[1], *wraps), parents)
    return parents.reshape(mask.shape)


def bridges(numbered: Int32s, passable: Mask, wraps: Wraps, key: int) -> Mask:
    """Mark short ways, through `passable` cells, that join as many `numbered` pieces as can be.

    Every bridge has an end on a *lesser* piece: any but the main one. So the main piece, which may
    fill the map, need flood only from where it comes near those. That gives the same bridges.
    """
    in_a_piece = numbered >= 0
    starts = np.flatnonzero(in_a_piece)
    numpy_generator(key).shuffle(starts)
    sampled, counts = np.unique(numbered.take(starts[:_SAMPLE]), return_counts=True)
    lesser = np.flatnonzero(in_a_piece & (numbered != sampled[counts.argmax()]))
    joins = int(np.count_nonzero(numbered.take(lesser) == lesser))  # each has one first cell
    shores = spread(passable & ~in_a_piece, wraps)  # a flood gets nowhere from any other cell
    for steps in _SHORT_FLOODS:
        # Floods meet within `steps` + 2 of a lesser piece, and began within `steps` + 1 of there.
        near = shores & _near(lesser, numbered.shape, wraps, 2 * steps + 3)
        marks, joined = _flood(numbered, passable, wraps, starts[near.take(starts)], steps, joins)
        if joined == joins:
            return marks
    return _flood(numbered, passable, wraps, starts, numbered.size, joins)[0]


def _near(cells: NDArray[np.intp], shape: tuple[int, ...], wraps: Wraps, reach: int) -> Mask:
    """Mark all that is within `reach` of some cells, and for speed a little more: whole blocks."""
    rows, columns = shape
    blocks = np.zeros((math.ceil(rows / reach), math.ceil(columns / reach)), np.bool_)
    blocks[cells // columns // reach, cells % columns // reach] = True
    blocks = spread(blocks, wraps, 2 if any(wraps) else 1)  # a block at the seam may be narrow
    return blocks.repeat(reach, axis=1)[:, :columns].repeat(reach, axis=0)[:rows]


def _flood(
    numbered: Int32s, passable: Mask, wraps: Wraps, starts: NDArray[np.intp], steps: int, joins: int
) -> tuple[Mask, int]:
    """Flood for so many `steps`, or until there are so many `joins`. Return those, and how many."""
    queue = np.empty(numbered.size, np.int32)
    queue[: len(starts)] = starts
    flood = _Flood(numbered.flatten(), queue, np.zeros(numbered.size, np.int32))
    grid, marks = _Grid(len(numbered), numbered.shape[1], *wraps), np.zeros(numbered.size, np.bool_)
    joined = _bridge(passable.ravel(), grid, flood, len(starts), steps, joins, marks)
    return marks.reshape(numbered.shape), joined


@helper
def _next_to(grid: _Grid, y: int, x: int, side: int) -> int:
    """Number the neighbour on one side of a cell, or return -1 if that is off the grid."""
    y, x = y + (side == 2) - (side == 0), x + (side == 1) - (side == 3)
    if not 0 <= y < grid.rows:
        return y % grid.rows * grid.columns + x if grid.wrap_rows else -1
    if not 0 <= x < grid.columns:
        return y * grid.columns + x % grid.columns if grid.wrap_columns else -1
    return y * grid.columns + x


@helper
def find_root(parents: Any, cell: int) -> int:
    """Follow parents from a cell to the root of its tree, halving the path on the way."""
    while parents[cell] != cell:
        parents[cell] = parents[parents[cell]]
        cell = parents[cell]
    return cell


@helper
def _unite(parents: Any, one: int, other: int) -> bool:
    """Join the trees of two cells under the lower root. Return whether they were apart."""
    one, other = find_root(parents, one), find_root(parents, other)
    parents[max(one, other)] = min(one, other)
    return one != other


@helper
def _unite_across_seams(mask: Mask, grid: _Grid, parents: Int32s) -> None:
    """Join the cells of a mask that lie side by side only because the grid wraps."""
    rows, columns = grid.rows, grid.columns
    if grid.wrap_rows:
        for top in range(columns):
            bottom = top + (rows - 1) * columns
            if mask[top] and mask[bottom]:
                _unite(parents, top, bottom)
    if grid.wrap_columns:
        for y in range(rows):
            left, right = y * columns, (y + 1) * columns - 1
            if mask[left] and mask[right]:
                _unite(parents, left, right)


@kernel
def _label(mask: Mask, grid: _Grid, parents: Int32s) -> None:
    """Point each cell of a mask at the first cell of its piece, and set every other to -1."""
    rows, columns = grid.rows, grid.columns
    for y in range(rows):
        has_west = has_northwest = False
        for cell in range(y * columns, (y + 1) * columns):
            has_north = y > 0 and mask[cell - columns]
            if not mask[cell]:
                parents[cell] = -1
            else:
                parents[cell] = parents[cell - 1] if has_west else cell
                # Most cells are joined to the north already, by way of the west.
                if has_north and not (has_west and has_northwest):
                    _unite(parents, cell, cell - columns)
            has_west, has_northwest = mask[cell], has_north
    _unite_across_seams(mask, grid, parents)
    for cell in range(len(mask)):
        if mask[cell]:  # its parent comes before it, and so is final
            parents[cell] = parents[parents[cell]]


@kernel
def _bridge(
    passable: Mask, grid: _Grid, flood: _Flood, waiting: int, steps: int, joins: int, marks: Mask
) -> int:
    """Let all pieces flood outwards at once, and join each two where their floods first meet.

    The flood is a breadth-first search, so the ways back from a meeting, which go in `marks`, are
    short. As in Kruskal's method, pieces that are already joined are not joined again. It starts
    from the first `waiting` cells of the queue, and stops after those `steps` away from them, or
    once it has made so many `joins`. Return how many it has made.
    """
    parents, queue, came_from = flood
    head = joined = step = 0
    end_of_step = waiting
    while head < waiting and joined < joins:
        if head == end_of_step:
            step, end_of_step = step + 1, waiting
            if step > steps:
                break
        cell = queue[head]
        head += 1
        y, x = divmod(cell, grid.columns)
        for side in range(4):
            other = _next_to(grid, y, x, side)
            if other < 0 or not passable[other]:
                continue
            if parents[other] < 0:
                parents[other], came_from[other] = parents[cell], cell + 1
                queue[waiting] = other
                waiting += 1
            elif parents[other] != parents[cell] and _unite(parents, cell, other):
                joined += 1
                for back in (np.int64(cell), np.int64(other)):
                    while came_from[back]:
                        marks[back] = True
                        back = came_from[back] - 1
    return joined
