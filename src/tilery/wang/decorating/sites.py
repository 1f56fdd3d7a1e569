"""Where a thing could stand: on ground like that on which it stood in the example.

Ground is a terrain for each quarter of each cell, numbered alike in both levels. A thing's *box* is
the rectangle round its cells, and its *foot* is its lowest row. A *habitat* is all the cells of one
terrain that are about so far from a certain other, such as grass two cells from water. A
*speck* is one odd cell in plain ground, such as a pebble that is drawn on a tile of sand. It is no
shore or wall, so a thing that stood by one needs none.

Arrays are flat, so a cell is one number and a step is a difference. They have a margin of `OUTSIDE`
that is too wide for any thing to reach across. A thing's *position* is the top left of its box.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilery.wang.scheme import STEPS, Ints
from tilery.wang.search.pieces import Mask, distances

#: The terrains of what is not part of the level, of a blank cell, and of a tile from a tile set
#: that the example lacks. The example's own come after these.
OUTSIDE, NOTHING, FOREIGN = range(3)
#: The most cells that a thing may have each way.
MAX_SPAN = 24
#: Things with no more cells than this between them are in a cluster.
NEAR = 2

_MARGIN = MAX_SPAN + NEAR + 2
#: A shore or a path that is further away has no bearing on a thing.
_REACH = 2
#: Of a thing's quarters that were on its own terrain, and those that were not, the shares that
#: must be so again. A crown may overhang water more or less, but a pier must reach it.
_LEAST_ON, _LEAST_OFF = 0.85, 0.5
#: The side of a thing on which a floor is, as an index of `STEPS`.
_BELOW = 2

Quarters = NDArray[np.int16]


class Footprint(NamedTuple):
    """Where a thing is in the example."""

    top: int
    left: int
    #: The cells of its box that it covers.
    cells: Mask


class Habitat(NamedTuple):
    terrain: int
    #: The nearest other terrain, and the steps to it. Beyond `_REACH`, that is `OUTSIDE`.
    neighbour: int
    distance: int


def main_terrains(quarters: Quarters) -> NDArray[np.int16]:
    """Give the commonest terrain of each cell's four quarters."""
    # Once they are sorted, the second is the commonest, unless only the last two are alike.
    first, second, third, fourth = np.moveaxis(np.sort(quarters), -1, 0)
    return np.asarray(np.where((third == fourth) & (first != second), third, second))


class Ground:
    """The terrains of a level. Only those that are `known` count as a cell's neighbour."""

    def __init__(self, quarters: Quarters, known: Ints) -> None:
        padded = np.pad(quarters, ((_MARGIN, _MARGIN), (_MARGIN, _MARGIN), (0, 0)))
        self.shape: tuple[int, int] = len(padded), padded.shape[1]
        self.quarters = padded.reshape(-1, 4)
        self.terrain = main_terrains(self.quarters)
        self.is_speck = self._specks()

        self._neighbour = np.full(len(self.terrain), OUTSIDE, np.int16)
        self._distance = np.full(len(self.terrain), _REACH + 1, np.int16)
        for other in known[known != OUTSIDE]:
            cells = self.having(other) & ~self.is_speck
            steps = distances(cells.reshape(self.shape), (False, False), _REACH).ravel()
            is_nearer = (steps >= 0) & (steps < self._distance) & (self.terrain != other)
            self._neighbour[is_nearer] = other
            self._distance[is_nearer] = steps[is_nearer]

    def _specks(self) -> Mask:
        first, *others = self.quarters.T
        is_plain = np.all([first == other for other in others], axis=0)
        plain = np.where(is_plain, first, OUTSIDE)
        around, *sides = (np.roll(plain, step) for step in self.steps(np.array(STEPS)))
        is_enclosed = np.all([side == around for side in sides], axis=0)
        return np.asarray(is_enclosed & (around > NOTHING) & (plain != around))

    def having(self, terrain: int) -> Mask:
        """Mark the cells that have a terrain in any quarter."""
        # Four flags of a byte each are one number, which is much quicker to test.
        return np.asarray((self.quarters == terrain).view(np.uint32).ravel() != 0)

    def flat(self, cells: Mask) -> Mask:
        return np.pad(cells, _MARGIN).ravel()

    def position(self, row: int, column: int) -> int:
        return (row + _MARGIN) * self.shape[1] + column + _MARGIN

    def rows_and_columns(self, positions: Ints) -> Ints:
        return np.asarray(np.column_stack(np.divmod(positions, self.shape[1])) - _MARGIN)

    def steps(self, offsets: Ints) -> Ints:
        """Turn pairs of rows down and columns across into steps in the flat arrays."""
        return np.asarray(offsets @ (self.shape[1], 1))

    def habitat_at(self, cell: int) -> Habitat:
        found = self.terrain[cell], self._neighbour[cell], self._distance[cell]
        return Habitat(*map(int, found))

    def cells_of(self, habitat: Habitat) -> Mask:
        cells = (self.terrain == habitat.terrain) & (abs(self._distance - habitat.distance) <= 1)
        if habitat.neighbour != OUTSIDE:
            cells &= self._neighbour == habitat.neighbour
        return np.asarray(cells)


class Site:
    """What one thing of the example asks of the ground of a level."""

    def __init__(self, thing: Footprint, example: Ground, level: Ground) -> None:
        self._level = level
        box = np.argwhere(np.ones_like(thing.cells))
        own = thing.cells.ravel()
        in_foot = own & (box[:, 0] == len(thing.cells) - 1)
        middle = box[in_foot][in_foot.sum() // 2]
        position = example.position(thing.top, thing.left)
        stood_on = example.quarters[position + example.steps(box)]

        self.habitat = example.habitat_at(position + int(example.steps(middle)))
        #: The steps from its position to the middle of its foot, and to each cell of its box.
        self.foot = int(level.steps(middle))
        self.box = level.steps(box)
        self._terrains: list[int] = np.unique(stood_on).tolist()

        around = frame(-1, -1, *thing.cells.shape)
        closed = np.concatenate([around, around[:1]])
        #: The steps to the cells round its box, in order, and ending with the first again.
        self.ring = level.steps(closed)
        #: The terrains that it must not cut in two: all but any it spanned, as a bridge does.
        self.ways = self._terrains
        if len(self._terrains) > 1:
            was_around = example.quarters[position + example.steps(closed)]
            self.ways = [n for n in self.ways if not cuts((was_around == n).any(axis=1))]

        was_on = stood_on == self.habitat.terrain
        self._on = was_on & own[:, None]
        self._off = ~was_on & own[:, None]
        self._firm = was_on & in_foot[:, None]
        supports = _supports(box[own], position, example)
        self._supports = level.steps(supports)
        self._was_blank = example.terrain[position + example.steps(supports)] == NOTHING

    def fits(self, positions: Ints) -> Mask:
        """Mark the positions at which the ground suits it."""
        ground = self._level.quarters[positions[:, None] + self.box]
        is_on = ground == self.habitat.terrain
        fits = np.isin(ground, self._terrains, kind="sort").all(axis=(1, 2))
        fits &= is_on[:, self._firm].all(axis=1)
        fits &= is_on[:, self._on].sum(axis=1) >= _LEAST_ON * self._on.sum()
        fits &= (~is_on[:, self._off]).sum(axis=1) >= int(_LEAST_OFF * self._off.sum())

        beside = self._level.terrain[positions[:, None] + self._supports]
        holds = (beside != self.habitat.terrain) & (beside != OUTSIDE)
        holds &= (beside == NOTHING) == self._was_blank
        return np.asarray(fits & holds.all(axis=1))


@cache
def frame(top: int, left: int, bottom: int, right: int) -> Ints:
    """List the cells along the sides of a rectangle, in order round it. All four are included."""
    cells = [(top, column) for column in range(left, right)]
    cells += [(row, right) for row in range(top, bottom)]
    cells += [(bottom, column) for column in range(right, left, -1)]
    cells += [(row, left) for row in range(bottom, top, -1)]
    return np.array(cells, np.int64)


def cuts(is_open: Mask) -> bool:
    """Whether a box may block a way, given which cells of the ring round it are open.

    If they make one unbroken stretch, then any way through the box can go round it instead. So no
    road is ever cut, even by several things together.
    """
    starts_of_stretches = is_open.tobytes().count(b"\0\1")
    return starts_of_stretches > 1


def _supports(cells: Ints, position: int, example: Ground) -> Ints:
    """List the cells along the side on which a thing rests, as on a platform or against a wall.

    There the terrain changes with no border between. A floor counts first, and then a ceiling.
    A ceiling or a wall must run along half of the side, since a crown may touch anything by chance.
    """
    inside = example.quarters[position + example.steps(cells)]
    for side in (_BELOW, 0, 1, 3):
        beside = cells + STEPS[side]
        outside = example.quarters[position + example.steps(beside)]
        is_abrupt = (inside[:, :, None] != outside[:, None, :]).all(axis=(1, 2))
        is_abrupt &= (outside != OUTSIDE).all(axis=1)
        is_abrupt &= (inside == inside[-1, 0]).all(axis=1)
        least = 1.0
        if side != _BELOW:
            is_abrupt &= ~example.is_speck[position + example.steps(beside)]
            height, width = np.ptp(cells, axis=0) + 1
            least = (height if side % 2 else width) / 2
        if is_abrupt.sum() >= least:
            return np.asarray(beside[is_abrupt])
    return cells[:0]
