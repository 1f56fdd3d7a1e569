"""Colouring a floor's tiles: from a picture, or as a *mix* in given proportions.

A mix that is drawn at random looks clumpy, so `scattered` spreads each colour evenly while keeping
the exact counts. Stored plans are coloured again when they are opened, so the results of both ways
must never change.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilery._runtime import random
from tilery._runtime.jit import helper, kernel
from tilery.fabrication.cutting.strokes import weld
from tilery.fabrication.geometry import pairs_within
from tilery.fabrication.kit import Kit
from tilery.model.colour import Colour
from tilery.model.curve import Floats
from tilery.model.scene import Box
from tilery.model.segments import Points, Rows, as_points, as_xy
from tilery.tilings.selection import Selection
from tilery.tilings.source import Tiles

#: How many of a picture's colours to order, unless the user gives a palette.
_MAIN_COLOURS = 8
#: Tiles push their own colour away as far as this many times the side of a square of their area.
_REACH = 1.93
_SWEEPS = 12
#: The side of a mix's blocks, in tiles; and how far into one the origin is, which is an odd share
#: so that no tile of a regular grid has its centre on a border.
_BLOCK, _BLOCK_SHIFT = 48, 0.4871931


def main_colours(picture: NDArray[np.uint8]) -> list[Colour]:
    """Find the few colours that stand best for a picture, lightest first."""
    from PIL import Image

    small = Image.fromarray(picture).resize((128, 128), Image.Resampling.NEAREST)
    few = small.quantize(_MAIN_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=20).convert("RGB")
    colours = np.unique(np.asarray(few).reshape(-1, 3), axis=0).tolist()
    return [int.from_bytes(bytes([*rgb, 255])) for rgb in sorted(colours, key=sum, reverse=True)]


def shared_out(shares: Sequence[float], count: int) -> Rows:
    """Divide a `count` in proportion. The largest remainders get what is left over.

    >>> shared_out([70, 20, 10], 264).tolist()
    [185, 53, 26]
    """
    exact = (np.array(shares) * count / sum(shares)).round(9)
    counts: Rows = exact.astype(np.intp)
    counts[np.argsort(counts - exact, kind="stable")[: count - counts.sum()]] += 1
    return counts


class Mix:
    """Gives each tile of a kit's tiling a colour that is its own, wherever the floor is put.

    The plane is divided into square *blocks*, and each is `scattered` by itself. Surfaces in
    another `run` get another scatter, or two floors in one repeat would look alike.
    """

    def __init__(self, kit: Kit, shares: Sequence[float], run: int) -> None:
        self._source, self._shares = kit.source, shares
        self._shapes = np.array([pose.shape for pose in kit.poses])[kit.rows]
        self._spacing = kit.source.shapes.mean_area**0.5
        self._key = random.key(kit.source.arguments["seed"], f"mix {run}")
        #: The blocks that have been dealt. Walls that meet share some.
        self._known: dict[complex, tuple[Floats, Rows]] = {}

    def __call__(self, tiles: Tiles) -> Rows:
        colours = np.empty(len(tiles), np.intp)
        blocks, homes = np.unique(self._blocks_of(tiles), return_inverse=True)
        for number, block in enumerate(blocks.tolist()):
            if block not in self._known:
                self._known[block] = self._dealt(block)
            centres, dealt = self._known[block]
            rows = homes == number
            # A tile is told by its centre, which rounding may have moved a little.
            numbers, _ = weld(as_points(np.vstack([centres, tiles.centres[rows]])) / self._spacing)
            by_number = np.zeros(len(numbers), np.intp)
            by_number[numbers[: len(centres)]] = dealt
            colours[rows] = by_number[numbers[len(centres) :]]
        return colours

    def _blocks_of(self, tiles: Tiles) -> Points:
        """Give the column, plus i times the row, of the block that holds each tile's centre."""
        return as_points(np.floor(tiles.centres / (_BLOCK * self._spacing) + _BLOCK_SHIFT))

    def _dealt(self, block: complex) -> tuple[Floats, Rows]:
        """Return the centres and the colours of all the tiles in a block."""
        side = _BLOCK * self._spacing
        x, y = (block.real - _BLOCK_SHIFT) * side, (block.imag - _BLOCK_SHIFT) * side
        # The margin takes in any tile whose centre lies outside its own outline.
        box = Box(x, y, x + side, y + side).grown(self._spacing)
        tiles = Selection.of(self._source, box).gathered().tiles
        tiles = tiles.take(np.flatnonzero(self._blocks_of(tiles) == block))
        key = random.draw(random.draw(self._key, int(block.imag)), int(block.real))
        centres, shapes = as_points(tiles.centres), self._shapes[tiles.poses]
        return tiles.centres, scattered(centres, shapes, self._spacing, self._shares, key)


def scattered(
    centres: Points, shapes: Rows, spacing: float, shares: Sequence[float], key: int
) -> Rows:
    """Give tiles that are about `spacing` apart colours in exactly these shares, well scattered.

    Each colour is dealt evenly along a path that visits one neighbourhood after another, so no part
    of the floor gets too much. Neighbours then swap colours wherever that breaks up a clump; but
    only those of one of the `shapes`, or the rare colours would gather on the smallest.
    """
    counts = shared_out(shares, len(centres))
    xy = as_xy(centres) / spacing
    path = _morton_order(xy)
    times = np.empty(len(path))
    _stagger(counts, key, times)
    colours = np.repeat(np.arange(len(counts)), counts)[np.argsort(times, kind="stable")]

    near, shapes = _neighbours(xy[path]), shapes[path]
    # A clump of a rare colour shows far more than one of a common colour.
    penalties = 100 * len(xy) // np.maximum(counts, 1)
    for sweep in range(_SWEEPS):
        # Negative draws make the sweeps' keys, since `_stagger` has used those from 0 up.
        _swap_colours(near, shapes, penalties, random.draw(key, -1 - sweep), colours)
    return colours[np.argsort(path)]


def _morton_order(xy: Floats) -> Rows:
    """Sort points along the Z-order curve: by a code that takes the bits of x and y in turn."""
    # The odd shift keeps the points of a regular grid off the boundaries between codes.
    x, y = ((xy - xy.min(axis=0)) * 16 + 0.3183).astype(np.int64).T
    codes = np.zeros(len(xy), np.int64)
    for bit in range(min(31, int(max(x.max(), y.max())).bit_length() + 1)):
        codes |= (x >> bit & 1) << 2 * bit
        codes |= (y >> bit & 1) << 2 * bit + 1
    return np.argsort(codes, kind="stable")


@kernel
def _stagger(counts: Rows, key: int, times: Floats) -> None:
    """Write when each tile of each colour is to be dealt, as a time from 0 to 1.

    A colour with n tiles gets one random time in each nth of the range. Sorting all the times then
    interleaves the colours evenly, but with no visible pattern.
    """
    row = 0
    for count in counts:
        for part in range(count):
            times[row] = (part + random.uniform(key, row)) / count
            row += 1


class _Neighbours(NamedTuple):
    """Tile i is near `others[bounds[i] : bounds[i + 1]]`, and the nearer has more `weights`."""

    bounds: Rows
    others: Rows
    weights: Rows


def _neighbours(xy: Floats) -> _Neighbours:
    firsts, seconds = pairs_within(xy, _REACH).T
    # Each pair, both ways round, is made one number, since those sort faster than rows. The fewer
    # its bytes, the faster.
    bits = len(xy).bit_length()
    keys = np.append(firsts << bits | seconds, seconds << bits | firsts)
    keys = np.sort(keys.astype(np.min_scalar_type(4**bits - 1))).astype(np.intp)
    a, b = keys >> bits, keys & (2**bits - 1)
    x, y = xy.T
    squared_distances = (x[a] - x[b]) ** 2 + (y[a] - y[b]) ** 2
    # Weights and penalties are whole numbers, in hundredths, so that ties are exact.
    weights = np.rint(100 * np.exp(-squared_distances)).astype(np.intp)
    return _Neighbours(a.searchsorted(np.arange(len(xy) + 1)), b, weights)


@helper
def _weight_of(near: _Neighbours, colours: Rows, tile: int, colour: int, other: int) -> int:
    """Add up the weights of a tile's neighbours that have a `colour`, but for one `other`."""
    total = 0
    # Unsigned, to spare the test for a negative index.
    for entry in range(np.uintp(near.bounds[tile]), np.uintp(near.bounds[tile + 1])):
        neighbour, weight = near.others[entry], near.weights[entry]
        counts = (colours[np.uintp(neighbour)] == colour) & (neighbour != other)
        total += weight if counts else 0
    return total


@kernel
def _swap_colours(
    near: _Neighbours, shapes: Rows, penalties: Rows, key: int, colours: Rows
) -> None:
    """Break up clumps: offer each tile a swap of colours with one random neighbour of its shape.

    Two neighbours of one colour cost their weight times that colour's penalty. A swap is made
    unless it raises the total cost. Swaps leave the count of each colour as it was.
    """
    for i in range(len(colours)):
        count = near.bounds[i + 1] - near.bounds[i]
        if count:
            j = near.others[near.bounds[i] + random.below(key, i, count)]
            if colours[i] == colours[j] or shapes[i] != shapes[j]:
                continue
            rise = 0
            for tile, other in ((i, j), (j, i)):
                old, new = colours[tile], colours[other]
                rise += penalties[new] * _weight_of(near, colours, tile, new, other)
                rise -= penalties[old] * _weight_of(near, colours, tile, old, other)
            if rise <= 0:
                colours[i], colours[j] = colours[j], colours[i]
