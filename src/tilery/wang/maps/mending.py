"""Changing a map's terrain a little, so that the set has a tile for every cell.

The cells that have none are *faults*. The cells round them are decided again, the furthest first,
and each keeps its pattern if it still can. So a change goes only as far as it is forced. Cells
that a user painted are decided before all others, so that it is their surroundings which change.

A cell that cannot keep its pattern takes the one that *costs* least: that with the fewest places
changed, and by the most similar terrains. The outcome depends on the order of the cells, so several
*scans* are tried, and each separate *cluster* of cells keeps the cheapest of them.

`model.maps.tileset` defines places, labels and patterns. `borders` counts the *steps* between two
terrains, and `search.growing` decides the cells.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilery._runtime.random import key
from tilery.errors import GaveUpError
from tilery.model.maps.tilemap import EMPTY
from tilery.model.maps.tileset import USED, Labels, TileSet, edge_colours, flipped
from tilery.wang.maps.borders import never_meeting, steps_between
from tilery.wang.maps.pins import ANY, agreeing
from tilery.wang.search.growing import Grower, Preferences
from tilery.wang.search.pieces import Mask, Wraps, distances, pieces
from tilery.wang.search.state import UNSET, Clock, Draft, Int32s, MatchRules, check_words

#: How far from the faults each try reaches, as a multiple of the steps between their terrains.
REACHES = (1, 3, 8)
#: The flips of reading order in which cells are decided. Each second one reverses the one before.
_SCANS = (0, 6, 3, 5, 1, 7, 2, 4)
#: How many times more it costs to change paint.
_PAINT = 16


class Wish(NamedTuple):
    """The pattern that each cell of a map should have."""

    #: The different patterns, and each cell's position among them.
    patterns: Labels
    codes: NDArray[Any]
    #: The cells that hold no tile, and ask nothing of their neighbours.
    holes: Mask
    wraps: Wraps
    #: For each cell and place, whether its label must stay.
    firm: Mask | None = None
    #: For each cell, 0; or for paint, how early it is decided.
    ranks: NDArray[np.int64] | None = None


def mend(tileset: TileSet, patterns: Labels, wish: Wish, found: Int32s, orders: int) -> Int32s:
    """Return for each cell a position in `patterns`, or `EMPTY`, such that all neighbours match.

    `found` has the position of each pattern of the `wish`, or `EMPTY` if it is a fault. Each
    cluster of faults gets the best that is found in so many `orders` of deciding its cells.
    """
    used = USED[tileset.kind]
    start = found.take(wish.codes)
    faults = (start == EMPTY) & ~wish.holes
    start[wish.holes] = EMPTY

    steps = steps_between(tileset, patterns)
    meetings = _meetings(wish.patterns[np.unique(wish.codes[faults])][:, used])
    most_steps = _most_steps(tileset, steps, meetings)
    on_the_map = np.isin(np.arange(len(steps)), wish.patterns[:, used])
    needed = _with_terrains_between(on_the_map, steps, meetings)
    # For each two labels: to change a place costs 1, and a little more the less alike they are, or
    # if the new one is not on the map.
    prices = np.where(steps > 0, 1 + 0.05 * steps.clip(max=4) + np.where(on_the_map, 0, 0.25), 0)

    # Try ever further from the faults. A `distance` of −1 marks a cell that is left alone.
    for times in REACHES:
        is_last_try = times == REACHES[-1]  # only then may any terrain at all come in
        admitted = np.ones_like(needed) if is_last_try else needed
        tiles = np.flatnonzero(admitted[patterns[:, used]].all(axis=1))
        distance = distances(faults, wish.wraps, times * (most_steps + 1))
        distance[wish.holes] = -1
        position = np.full(len(patterns) + 1, EMPTY, np.int32)  # of each pattern, among `tiles`
        position[tiles] = range(len(tiles))
        kept = position.take(start)
        cells = _cheapest(tileset, patterns[tiles], wish, kept, distance, prices, orders)
        if cells is not None:
            return np.append(tiles, EMPTY).astype(np.int32).take(cells)
    raise GaveUpError(
        "gave up: found no small change of the terrain that lets every tile match; "
        "draw the tiles that the set lacks, or use simpler terrain",
        "terrain",
    )


def _meetings(lacking: Labels) -> Labels:
    """List, as an array (n, 2), every two labels that are in the same missing pattern."""
    ones, others = np.broadcast_arrays(lacking[:, :, None], lacking[:, None])
    return np.stack([ones.ravel(), others.ravel()], axis=1)


def _most_steps(tileset: TileSet, steps: NDArray[np.float64], meetings: Labels) -> int:
    """Count the most borders needed between two terrains that meet. Refuse if none will do."""
    apart = steps[meetings[:, 0], meetings[:, 1]]
    if np.isinf(apart).any():
        one, other = meetings[np.isinf(apart).argmax()]
        raise never_meeting(tileset, steps, one, other, "terrain")
    return int(apart.max())


def _with_terrains_between(on_the_map: Mask, steps: NDArray[np.float64], meetings: Labels) -> Mask:
    """Add the terrains that lead from one to another, wherever the map's own will not do."""
    needed = on_the_map.copy()
    for one, other in np.unique(meetings, axis=0):
        on_a_way = steps[one] + steps[other] == steps[one, other]
        # A way of n steps passes n + 1 distances, and the map must have a terrain at each.
        if len(set(steps[one, on_a_way & on_the_map])) <= steps[one, other]:
            needed |= on_a_way
    return needed


def _cheapest(
    tileset: TileSet,
    patterns: Labels,
    wish: Wish,
    cells: Int32s,
    distance: NDArray[np.int16],
    prices: NDArray[np.float64],
    orders: int,
) -> Int32s | None:
    """Decide again, in place, the `cells` that have a `distance` from a fault. None is failure.

    `cells` holds positions in `patterns`, or `EMPTY` where there is no pattern to keep.
    `prices[a, b]` is the cost of changing one place from label a to label b.
    """
    if not len(patterns):
        return None
    nearby = np.flatnonzero(distance >= 0)
    # Nearby cell i costs `costs[rows[i], p]` if it has pattern p.
    wished, rows = np.unique(wish.codes.take(nearby), return_inverse=True)
    # Up to about four arrays of this size are alive at once, as `weights` is made.
    check_words(4 * len(wished) * len(patterns))
    costs = np.zeros((len(wished), len(patterns)))
    for place in USED[tileset.kind]:
        costs += prices[wish.patterns[wished, place, None], patterns[:, place]]
    weights = np.exp(-50.0 * costs)  # so steep that the cheapest all but always wins

    grower = _grower(patterns, wish, cells, nearby)
    best = cells.take(nearby)
    to_keep = np.where(best == EMPTY, UNSET, best)
    ranks = np.zeros(len(nearby), np.int64) if wish.ranks is None else wish.ranks.take(nearby)
    stakes = np.where(ranks > 0, _PAINT, 1)
    _, clusters = np.unique(pieces(distance >= 0, wish.wraps).take(nearby), return_inverse=True)
    least = np.full(clusters.max() + 1, np.inf)
    for order in _orders(nearby, distance, ranks, orders):
        if grower.revise(Preferences(nearby[order], to_keep[order], rows[order], weights)):
            made = cells.take(nearby)
            totals = np.bincount(clusters, stakes * costs[rows, made])
            improved = totals < least - 1e-6
            best = np.where(improved[clusters], made, best)
            least = np.minimum(least, totals)
    cells.put(nearby, best)
    return cells if np.isfinite(least).all() else None


def _grower(patterns: Labels, wish: Wish, cells: Int32s, nearby: NDArray[np.intp]) -> Grower:
    """Set up a search that writes into `cells`, and that keeps the labels which are firm."""
    rules = MatchRules.of(edge_colours(patterns), np.ones(len(patterns)))
    draft = Draft.free(rules, (len(cells), cells.shape[1]), wish.wraps)._replace(cells=cells)
    if wish.firm is not None:
        check_words(cells.size * draft.allowed.size)
        draft = draft._replace(allowed=draft.allowed.repeat(cells.size, axis=0))
        firm = wish.firm.reshape(-1, 8)[nearby]
        labels = wish.patterns[wish.codes.take(nearby)].astype(np.int16)
        draft.allowed[nearby] &= agreeing(patterns, np.where(firm, labels, ANY))
    # The search has no clock, and a key of its own, so that the seed changes only variants.
    return Grower(rules, draft, key(0, "wang mending"), Clock(None))


def _orders(
    nearby: NDArray[np.intp], distance: NDArray[np.int16], ranks: NDArray[np.int64], count: int
) -> Iterator[Int32s]:
    """Yield orders of the `nearby` cells: by rank, then from far to near, and then by a scan."""
    numbers = np.full(distance.shape, -1, np.int32)
    numbers.put(nearby, np.arange(len(nearby)))
    for flips in _SCANS[:count]:
        grid = flipped(numbers, flips)
        scan = grid[grid >= 0]
        yield scan[np.lexsort((-distance.take(nearby[scan]), -ranks[scan]))]
