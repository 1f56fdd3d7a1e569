"""Choosing where the copies of each thing go. `sites` defines boxes, habitats and positions.

A thing gets one copy for each time that its habitat in the example would fit into that in the
level. The largest are placed first. One that stood near a larger or an earlier thing, its *leader*,
goes as near to the copies of that; the others keep their distance. So clusters, rows and lone trees
all come out as they went in.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilery._runtime.random import key, uniforms
from tilery.wang.decorating.sites import (
    NEAR,
    OUTSIDE,
    Footprint,
    Ground,
    Habitat,
    Quarters,
    Site,
    cuts,
    frame,
)
from tilery.wang.scheme import Ints
from tilery.wang.search.pieces import Mask

#: The cells of a habitat that are tried for each copy: at a time, and at most.
_BATCH, _MOST_TRIES = 8, 256
#: How far back along its leaders a thing looks for room.
_MOST_LEADERS = 4
#: The most quarters of ground that are compared at once.
_MOST_COMPARED = 2**22


class Plot(NamedTuple):
    """The level to decorate."""

    quarters: Quarters
    #: The cells that hold something already, and those in which things may go.
    taken: Mask
    chosen: Mask
    #: The cells on which no more things need stand.
    finished: Mask
    #: Whether it is the example itself.
    is_example: bool


class ThingCopies(NamedTuple):
    #: The top row and left column of each copy of a thing.
    corners: Ints
    #: How many were due.
    wanted: int


class _Leader(NamedTuple):
    thing: int
    #: The number of cells between the two boxes.
    gap: int


def place(
    things: Sequence[Footprint], example: Quarters, plot: Plot, density: float, seed: int
) -> list[ThingCopies]:
    """Say where each of the things that stand on the `example` goes."""
    known = np.unique(example).astype(np.int64)
    placer = _Placer(Ground(example, known), Ground(plot.quarters, known), plot, seed)
    order = sorted(range(len(things)), key=lambda n: (-things[n].cells.size, *things[n][:2]))
    leaders = _leaders(things, order, example.shape[:2])

    positions: dict[int, list[int]] = {}
    wanted = {}
    for number, chance in zip(order, uniforms(key(seed, "wang things"), len(order)), strict=True):
        thing = things[number]
        site = Site(thing, placer.example, placer.level)
        wanted[number] = int(density * placer.times_larger(site.habitat) + chance)
        found: list[int] = []
        # If there is no room beside its leader, it joins the same cluster further back.
        leader = first = leaders.get(number)
        for _ in range(_MOST_LEADERS):
            if not (leader and first) or len(found) == wanted[number]:
                break
            steps = _steps_from(things[leader.thing], thing, first.gap, leader is first)
            found += placer.beside(
                positions[leader.thing], steps, site, wanted[number] - len(found)
            )
            leader = leaders.get(leader.thing)
        positions[number] = found + placer.apart(site, thing, wanted[number] - len(found))
    return [
        ThingCopies(placer.level.rows_and_columns(np.array(positions[n], np.int64)), wanted[n])
        for n in range(len(things))
    ]


def _leaders(
    things: Sequence[Footprint], order: Sequence[int], shape: tuple[int, ...]
) -> dict[int, _Leader]:
    """Give each thing the nearest of those before it in `order`, if any is near."""
    owners = np.full(shape, -1, np.int32)
    leaders = {}
    for number in order:
        top, left, cells = things[number]
        bottom, right = top + len(cells), left + cells.shape[1]
        for gap in range(NEAR + 1):
            reach = gap + 1
            around = owners[
                max(0, top - reach) : bottom + reach, max(0, left - reach) : right + reach
            ]
            if near := np.unique(around[around >= 0]).tolist():
                in_line = [n for n in near if _are_in_line(things[n], things[number])]
                leaders[number] = _Leader((in_line or near)[-1], gap)
                break
        owners[top:bottom, left:right] = number
    return leaders


def _are_in_line(one: Footprint, other: Footprint) -> bool:
    """Whether two things are of one size, and in the same row or column."""
    return one.cells.shape == other.cells.shape and (one.top == other.top or one.left == other.left)


class _Steps(NamedTuple):
    """The rows and columns from a leader's position to those which a thing may take beside it."""

    around: Ints
    #: The one that it had, if the two were in a row.
    in_line: Ints


def _steps_from(leader: Footprint, thing: Footprint, gap: int, is_own: bool) -> _Steps:
    (height, width), (rows, columns) = thing.cells.shape, leader.cells.shape
    around = frame(-height - gap, -width - gap, rows + gap, columns + gap)
    had = np.array([[thing.top - leader.top, thing.left - leader.left]])
    is_in_line = is_own and _are_in_line(leader, thing)
    return _Steps(around, had if is_in_line else had[:0])


class _Placer:
    """Holds the level while it fills up."""

    def __init__(self, example: Ground, level: Ground, plot: Plot, seed: int) -> None:
        self.example, self.level = example, level
        self._free = ~level.flat(plot.taken)
        self._chosen = level.flat(plot.chosen)
        # A bare part of the example that is to be like the rest says nothing of how dense that is.
        self._counted = np.ones(len(example.terrain), np.bool_)
        if plot.is_example and 2 * (plot.taken & plot.chosen).sum() < plot.taken.sum():
            self._counted = ~(self._chosen & self._free)
        self._seed, self._draws = seed, 0
        self._having = cache(level.having)
        self._unfinished = ~level.flat(plot.finished)
        self._habitat = cache(self._unfinished_cells)
        self._shuffled = cache(self._shuffled_cells)
        self.times_larger = cache(self._times_larger)

    def _chances(self, count: int) -> NDArray[np.float64]:
        self._draws += 1
        return uniforms(key(self._seed, f"wang decorate {self._draws}"), count)

    def _unfinished_cells(self, habitat: Habitat) -> Mask:
        return self.level.cells_of(habitat) & self._unfinished

    def _shuffled_cells(self, habitat: Habitat) -> Ints:
        cells = np.flatnonzero(self._habitat(habitat) & self._chosen)
        return cells[self._chances(len(cells)).argsort()]

    def _times_larger(self, habitat: Habitat) -> float:
        if habitat.terrain == OUTSIDE:
            return 0
        in_example = np.count_nonzero(self.example.cells_of(habitat) & self._counted)
        return len(self._shuffled(habitat)) / max(1, int(in_example))

    def _suits(self, site: Site, positions: Ints) -> Mask:
        """Mark the positions that have the right ground, and are free so far."""
        suits = self._habitat(site.habitat)[positions + site.foot]
        likely = np.flatnonzero(suits)
        at_once = 1 + _MOST_COMPARED // (4 * len(site.box))
        for start in range(0, len(likely), at_once):
            some = likely[start : start + at_once]
            cells = positions[some, None] + site.box
            has_room = (self._free[cells] & self._chosen[cells]).all(axis=1)
            suits[some] = has_room & site.fits(positions[some])
        return np.asarray(suits)

    def beside(self, leaders: list[int], steps: _Steps, site: Site, count: int) -> list[int]:
        """Put one copy beside each of some `leaders`, up to a `count`."""
        offsets = self.level.steps(np.concatenate([steps.in_line, steps.around]))
        choices = np.array(leaders, np.int64)[:, None] + offsets
        ranks = self._chances(choices.size).reshape(choices.shape)
        ranks[:, : len(steps.in_line)] = -1
        choices = np.take_along_axis(choices, ranks.argsort(axis=1), axis=1)
        suits = self._suits(site, choices.ravel()).reshape(choices.shape)

        found = []
        for row, suited in zip(choices, suits, strict=True):
            for position in row[suited].tolist():
                if self._put(position, site):
                    found.append(position)
                    break
            if len(found) == count:
                break
        return found

    def apart(self, site: Site, thing: Footprint, count: int) -> list[int]:
        """Put some copies anywhere in their habitat: clear of other things, if there is room."""
        height, width = thing.cells.shape
        clearing = self.level.steps(
            np.argwhere(np.ones((height + 2 * NEAR, width + 2 * NEAR))) - NEAR
        )
        found: list[int] = []
        crowded = []
        for position in self._candidates(site, count):
            if not self._free[position + clearing].all():
                crowded.append(position)
            elif self._put(position, site):
                found.append(position)
            if len(found) == count or len(crowded) > _BATCH * count:
                break
        for position in crowded:
            if len(found) < count and self._put(position, site):
                found.append(position)
        return found

    def _candidates(self, site: Site, count: int) -> Iterator[int]:
        """Yield positions that suit a thing, at random."""
        if not count:
            return
        cells = self._shuffled(site.habitat)
        first = int(self._chances(1)[0] * len(cells))
        tries, batch = min(len(cells), _MOST_TRIES * count), _BATCH * count
        for start in range(0, tries, batch):
            turns = first + np.arange(start, min(start + batch, tries))
            positions = cells.take(turns, mode="wrap") - site.foot
            yield from positions[self._suits(site, positions)].tolist()

    def _put(self, position: int, site: Site) -> bool:
        """Put a copy down, unless it would overlap another or block a way."""
        box, ring = position + site.box, position + site.ring
        if not self._free[box].all():
            return False
        if any(cuts(self._free[ring] & self._having(terrain)[ring]) for terrain in site.ways):
            return False
        self._free[box] = False
        return True
