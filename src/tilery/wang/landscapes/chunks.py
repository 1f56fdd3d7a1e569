"""Any chunk of one endless landscape.

Chunks agree because a point's terrain depends only on the world near it:

- Its noise is a function of the position, and not of the map's size.
- A terrain takes the points above a fixed *level* of its field, and not so many of the highest. The
  levels are those that give a *sample* of the world its shares.
- The chunk is surveyed with a *margin*, as wide as anything can reach.
- Each cluster of cells that lack a tile is mended on its own.

`surveying` defines points, fields, the band and the tree of terrains.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from tilery._runtime.jit import kernel
from tilery._runtime.random import draw, uniform
from tilery.errors import GaveUpError, InputError
from tilery.model.maps.tilemap import Cells
from tilery.model.maps.tileset import Labels, TileSet
from tilery.wang.landscapes.surveying import Field, Survey, having, piece_sizes, top
from tilery.wang.maps.autotiling import fitted_in, realise
from tilery.wang.maps.pins import ANY
from tilery.wang.maps.wishes import wish_for
from tilery.wang.search.pieces import Mask, spread

#: The side of the sample, and the largest scale at which it is drawn.
_SAMPLE_SIDE, _SAMPLE_SCALE = 640, 12
#: No piece of this many points is left out for being small.
_LARGE = 32
#: The cells round a chunk in which a cluster to mend must end. The second is tried if one does not.
_MENDING_MARGINS = (24, 96)
#: How much of its strength each octave of noise hands on to the next, which is twice as fine.
_PERSISTENCE = 0.5
#: The least spacing of an octave, in cells. A finer one would make specks.
_FINEST = 2.5


@dataclass(kw_only=True)
class EndlessSurvey(Survey):
    #: The row and column of its first point, in the world.
    origin: tuple[int, int]
    #: The level of each terrain. One that is missing is found from this survey, as a sample.
    levels: dict[int, float] = field(default_factory=dict)

    def chunk(
        self, tileset: TileSet, shares: dict[int, float], cells: tuple[int, int], seed: int
    ) -> Cells:
        """Return the tiles of so many `cells`, from its origin on."""
        side, scale = _SAMPLE_SIDE, min(self.scale, _SAMPLE_SCALE)
        # The copies of a survey share its levels.
        replace(self, shape=(side, side), scale=scale, origin=(0, 0)).terrain(shares)
        for margin in _MENDING_MARGINS:
            labels = self._terrain_with(margin, shares)
            origin = self.origin[0] - margin, self.origin[1] - margin
            inner = slice(margin, margin + cells[0]), slice(margin, margin + cells[1])
            if (tiles := _tiled(tileset, labels, inner, seed, origin, 3 * self.band)) is not None:
                return tiles
        raise InputError(
            "the set lacks too many tiles for chunks at this `scale` to agree; use a larger one, "
            "or leave out `origin`",
            "origin",
        )

    def _terrain_with(self, margin: int, shares: dict[int, float]) -> Labels:
        """Label its points and a margin. Each terrain spoils a little more of a survey's rim."""
        reach = _LARGE + self.band * len(self.parents)
        spoilt = reach * (len(self.parents) - 1)
        wide = margin + spoilt
        rows, columns = (side + 2 * wide for side in self.shape)
        origin = self.origin[0] - wide, self.origin[1] - wide
        labels = replace(self, shape=(rows, columns), origin=origin).terrain(shares)
        return labels[spoilt : rows - spoilt, spoilt : columns - spoilt]

    def _take(self, label: int, labels: Labels, shares: dict[int, float], free: Mask) -> Mask:
        heights = self._field(label)
        joined = having(labels, [label, *self._descendants(label)])
        if label not in self.levels:
            wanted = self._wanted(label, labels, shares)
            self.levels[label] = _level(heights, free, wanted)
            # Aim higher by as many as are in small pieces.
            lost = wanted - np.count_nonzero(self._above(label, heights, free, joined))
            self.levels[label] = _level(heights, free, wanted + int(lost) if wanted > 0 else 0)
        return self._above(label, heights, free, joined)

    def _above(self, label: int, heights: Field, free: Mask, joined: Mask) -> Mask:
        taken = free & (heights >= self.levels[label])
        least = min(self.scale**2 / 8, _LARGE)
        return np.asarray(taken & (piece_sizes(taken | joined, self.wraps) >= least))

    def noise(self, key: int, scale: float) -> Field:
        """Add up octaves of smooth noise, to a deviation of about 1."""
        heights = np.zeros(self.shape, np.float32)
        spacing, strengths = max(0.9 * scale, _FINEST), list[float]()
        while spacing >= _FINEST:
            strengths.append(_PERSISTENCE ** len(strengths))
            octave = _octave(draw(key, len(strengths)), round(spacing), self.origin, self.shape)
            heights += np.float32(strengths[-1]) * octave
            spacing /= 2
        return heights / np.float32(np.linalg.norm(strengths))


def _level(heights: Field, free: Mask, count: int) -> float:
    """Return the height above which so many of the `free` points lie."""
    return float(heights[top(heights, free, max(count, 0))].min(initial=np.inf))


def _octave(key: int, spacing: int, origin: tuple[int, int], shape: tuple[int, int]) -> Field:
    """Pass a cubic B-spline over random values that lie `spacing` apart, all over the world.

    Every point is worked out by the same few operations wherever the window is, so to the last bit.
    """
    # Each octave's knots are shifted, so that those of all do not line up.
    starts = [
        divmod(start + draw(key, axis) % spacing, spacing) for axis, start in enumerate(origin)
    ]
    knots = [(rest + side) // spacing + 4 for (_, rest), side in zip(starts, shape, strict=True)]
    values = np.empty(knots, np.float32)
    _scatter(draw(key, 2), starts[0][0], starts[1][0], values)
    for (_, rest), side in zip(starts, shape, strict=True):
        knot, past = np.divmod(rest + np.arange(side), spacing)
        t = (past / spacing).astype(np.float32)[:, None]
        u = 1 - t
        weights = u * u * u, 4 + t * t * (3 * t - 6), 4 + u * u * (3 * u - 6), t * t * t
        smoothed = np.zeros((side, values.shape[1]), np.float32)
        for n, weight in enumerate(weights):
            smoothed += weight * values[knot + n]
        values = np.ascontiguousarray(smoothed.T)  # so that the other axis is next
    return values / np.float32(5)  # which is about its deviation


@kernel
def _scatter(key: int, top: int, left: int, values: NDArray[np.float32]) -> None:
    """Give each knot of a window a value between −1/2 and 1/2, by its place in the world."""
    for y in range(values.shape[0]):
        row_key = draw(key, top + y)
        for x in range(values.shape[1]):
            values[y, x] = uniform(row_key, left + x) - 0.5


def _tiled(
    tileset: TileSet,
    labels: Labels,
    inner: tuple[slice, slice],
    seed: int,
    origin: tuple[int, int],
    reach: int,
) -> Cells | None:
    """Tile the `inner` cells, unless a cluster that touches them runs out of the `labels`.

    A cluster is the cells within `reach` of some that lack a tile.
    """
    from scipy import ndimage

    wish = wish_for(tileset, labels, None, False)
    made = realise(tileset, wish, seed, origin, "nearest", labels > 0)
    cells = np.asarray(made.tilemap)
    clusters, _ = ndimage.label(spread(made.changed, (False, False), reach))
    boxes = ndimage.find_objects(clusters)
    for number in np.setdiff1d(clusters[inner], [0]).tolist():
        rows, columns = (slice(part.start - 1, part.stop + 1) for part in boxes[number - 1])
        room = rows.start, columns.start, len(cells) - rows.stop, cells.shape[1] - columns.stop
        if min(room) <= reach:  # a fault beyond the labels might be part of it
            return None
        chosen = clusters[rows, columns] == number
        wished = wish.patterns[wish.codes[rows, columns]].astype(np.int16)
        kept = np.where(chosen[..., None], np.int16(ANY), wished)
        corner = origin[0] + rows.start, origin[1] + columns.start
        try:
            mended = fitted_in(
                tileset, wished, kept, chosen, labels[rows, columns] > 0, seed, corner
            )
        except GaveUpError:
            return None
        np.copyto(cells[rows, columns], mended.tilemap, where=chosen)
    return cells[inner].copy()
