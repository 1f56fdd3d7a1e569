"""The way that a road takes across a map: the cheapest, by Dijkstra's algorithm.

A *front* spreads from each end until they meet, so a search costs what lies between its ends, and
not the whole map. That holds even if one end is deep in costly ground.

The search may step diagonally, since otherwise all staircases between two cells would be equally
short, and a road would turn only once. Each diagonal step is then drawn as two straight ones.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tilery._runtime.jit import helper, kernel
from tilery.wang.search.pieces import Mask

Costs = NDArray[np.float64]
RowColumn = tuple[int, int]

#: The (down, across) of each step. The four straight ones come first.
_STEPS = np.array([(-1, 0), (0, 1), (1, 0), (0, -1), (-1, 1), (1, 1), (1, -1), (-1, -1)])
#: What a front notes at its own end, in place of 1 + the step by which it came.
_END = len(_STEPS) + 1
#: How many cells one front settles before the other has its turn.
_TURN = 2048
#: The most entries that a turn can add to a queue.
_ROOM = len(_STEPS) * _TURN
#: Places in a queue are unsigned, which spares the test for a negative index. A plain 1 is signed.
_ONE = np.uintp(1)


class _Queue(NamedTuple):
    """A binary heap of cells, the nearest first. A cell is added again if it proves nearer."""

    distances: Costs
    cells: NDArray[np.int64]
    #: Its one element is the number of entries.
    length: NDArray[np.int64]


class _Front(NamedTuple):
    """The cells that have been reached from one end, numbered row by row."""

    #: For each cell: 0 until it is reached, then `_END`, or 1 + the step by which it was.
    came_by: NDArray[np.uint8]
    #: For each cell that is reached, the least cost of getting there that is known.
    distances: Costs
    queue: _Queue

    @classmethod
    def at(cls, cell: int, cells: int) -> Self:
        # Memory that is never touched costs nothing, so these are not filled.
        came_by, distances = np.zeros(cells, np.uint8), np.empty(cells)
        came_by[cell], distances[cell] = _END, 0
        queue = _Queue(np.zeros(1), np.array([cell], np.int64), np.ones(1, np.int64))
        return cls(came_by, distances, queue)

    @property
    def radius(self) -> float:
        """Every cell that is nearer than this is settled."""
        return float(self.queue.distances[0]) if self.queue.length[0] else math.inf

    def with_room(self) -> Self:
        """Make sure that its queue can hold what one turn adds."""
        distances, cells, length = self.queue
        if length[0] + _ROOM <= len(cells):
            return self
        size = 2 * (len(cells) + _ROOM)
        queue = _Queue(np.empty(size), np.empty(size, np.int64), length)
        queue.distances[: len(cells)], queue.cells[: len(cells)] = distances, cells
        return self._replace(queue=queue)

    def back_from(self, cell: int, columns: int) -> Iterator[RowColumn]:
        """Yield the cells from one that was reached to the front's own end."""
        y, x = divmod(cell, columns)
        steps = _STEPS.tolist()
        yield y, x
        while (step := self.came_by.item(y * columns + x)) != _END:
            down, across = steps[step - 1]
            y, x = y - down, x - across
            yield y, x


def route(costs: Costs, stops: Sequence[RowColumn]) -> Mask:
    """Mark the cheapest way through `stops` in turn, given the cost of crossing each cell.

    Its cells are joined by their sides.

    >>> route(np.array([[1.0, 9, 1], [1, 1, 1]]), [(0, 0), (0, 2)]).astype(int).tolist()
    [[1, 0, 1], [1, 1, 1]]
    """
    costs, road = np.ascontiguousarray(costs), np.zeros(costs.shape, np.bool_)
    for start, goal in pairwise(stops):
        _mark(_cheapest_way(costs, goal, start), costs, road)
    return road


def route_to_any(costs: Costs, start: RowColumn, goals: Mask) -> Mask:
    """Mark the cheapest way from `start` to any of the `goals`, of which there must be one.

    >>> goals = np.array([[True, False, False, False, True]])
    >>> route_to_any(np.array([[1.0, 9, 1, 1, 1]]), (0, 2), goals).astype(int).tolist()
    [[0, 0, 1, 1, 1]]
    """
    costs, road = np.ascontiguousarray(costs), np.zeros(costs.shape, np.bool_)
    first = start[0] * costs.shape[1] + start[1]
    front = _Front.at(first, costs.size)
    # The other front has reached every goal at no cost, and never moves.
    ends = front._replace(came_by=goals.ravel().astype(np.uint8), distances=np.zeros(costs.size))
    least, meeting = (0.0 if goals[start] else math.inf), first
    while front.radius < least:
        front = front.with_room()
        least, meeting = _advance(costs, front, ends, least, meeting)
    _mark([*front.back_from(meeting, costs.shape[1])], costs, road)
    return road


def _mark(way: list[RowColumn], costs: Costs, road: Mask) -> None:
    road[way[0]] = True
    for (y, x), (next_y, next_x) in pairwise(way):
        # A diagonal step goes round its cheaper corner. For a straight one, both are its ends.
        corner = (next_y, x) if costs[next_y, x] <= costs[y, next_x] else (y, next_x)
        road[corner] = road[next_y, next_x] = True


def _cheapest_way(costs: Costs, start: RowColumn, goal: RowColumn) -> list[RowColumn]:
    """List the cells from `start` to `goal`, each of which is a step from the last."""
    columns = costs.shape[1]
    first, last = (y * columns + x for y, x in (start, goal))
    fronts = [_Front.at(first, costs.size), _Front.at(last, costs.size)]
    least, meeting = (0.0 if start == goal else math.inf), first
    turn = 0
    # A cheaper way would have a cell that both fronts have reached.
    while fronts[0].radius + fronts[1].radius < least:
        fronts[turn] = fronts[turn].with_room()
        least, meeting = _advance(costs, fronts[turn], fronts[1 - turn], least, meeting)
        turn = 1 - turn
    to_start, to_goal = ([*front.back_from(meeting, columns)] for front in fronts)
    return to_start[::-1] + to_goal[1:]


@kernel
def _advance(
    costs: Costs, front: _Front, other: _Front, least: float, meeting: int
) -> tuple[float, int]:
    """Settle up to `_TURN` cells of a front, the nearest first, and reach their neighbours.

    A step costs its length times the sum of its two cells' costs. The cheapest way that is known
    from end to end costs `least`, and the fronts join at its cell `meeting`. Return both, updated.
    """
    rows, columns = costs.shape
    for _ in range(_TURN):
        if not front.queue.length[0]:
            break
        so_far, cell = _pop(front.queue)
        if so_far > front.distances[cell]:  # it was queued again, and is settled already
            continue
        y, x = divmod(cell, columns)
        own_cost = costs[y, x]
        for step in range(len(_STEPS)):
            near_y, near_x = y + _STEPS[step, 0], x + _STEPS[step, 1]
            if not (0 <= near_y < rows and 0 <= near_x < columns):
                continue
            near = near_y * columns + near_x
            length = 1.0 if step < 4 else math.sqrt(2.0)
            distance = so_far + length * (own_cost + costs[near_y, near_x])
            if front.came_by[near] and front.distances[near] <= distance:
                continue
            front.came_by[near], front.distances[near] = 1 + step, distance
            _push(front.queue, distance, near)
            if other.came_by[near] and distance + other.distances[near] < least:
                least, meeting = distance + other.distances[near], near
    return least, meeting


@helper
def _push(queue: _Queue, distance: float, cell: int) -> None:
    """Add an entry, moving down each of its ancestors that is further."""
    distances, cells, length = queue
    at = np.uintp(length[0])
    length[0] += 1
    while at > 0:
        parent = (at - _ONE) >> _ONE
        if distances[parent] <= distance:
            break
        distances[at], cells[at] = distances[parent], cells[parent]
        at = parent
    distances[at], cells[at] = distance, cell


@helper
def _pop(queue: _Queue) -> tuple[float, int]:
    """Take the nearest entry. Nearer children move up, until the last entry fits in the gap."""
    distances, cells, length = queue
    nearest = distances[0], cells[0]
    length[0] -= 1
    last, at = np.uintp(length[0]), np.uintp(0)
    while at + at + _ONE < last:
        child = at + at + _ONE
        if child + _ONE < last and distances[child + _ONE] < distances[child]:
            child += _ONE
        if distances[last] <= distances[child]:
            break
        distances[at], cells[at] = distances[child], cells[child]
        at = child
    distances[at], cells[at] = distances[last], cells[last]
    return nearest
