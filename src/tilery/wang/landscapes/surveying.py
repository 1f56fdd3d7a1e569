"""Where each terrain of a landscape lies.

The terrains form a tree in which each borders its *parent*, and the largest is the root. Each takes
the highest points of a smooth random *field*, those furthest from the root first, and keeps far
enough from the others to leave room for what lies between. A parent rings its children, and shares
the field of the first, so a beach follows its sea. The root has what is left.

Terrains are labels, as in `TileSet`. Roads, and the rim of an island, are *given* before the rest
are laid, which then fit round them.

Each noise has a draw of the survey's key to itself: a terrain's field has that of its label, roads
have −1 and −4, an island's coast −2 and −3, and rivers −5.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tilery._runtime.random import draw, numpy_generator
from tilery.model.maps.tileset import Labels
from tilery.wang.landscapes.roads import Road
from tilery.wang.landscapes.routing import Costs
from tilery.wang.search.pieces import Mask, Wraps, pieces, spread

Field = NDArray[np.float32]

#: A point that no terrain has taken.
FREE = 255

#: A piece of this many points is kept at any scale.
_LARGE = 1024
#: The most rings by which pieces grow, to make up for those that are left out.
_RINGS = 48


@dataclass
class Survey:
    """Lays terrains out on a grid of points: corners, or in other sets, cells."""

    #: Each terrain's parent. The root is first and is its own, and children follow their parents.
    parents: dict[int, int]
    shape: tuple[int, int]
    wraps: Wraps
    #: The size of features, in cells.
    scale: float
    key: int
    #: The least width of a terrain that lies between two others.
    band: int
    by_corners: bool
    #: The terrain that gives up whatever the others need beyond their shares. See `islands`.
    slack: int
    #: The terrain that lies all round an island. See `islands`.
    sea: int | None

    def __post_init__(self) -> None:
        self.root = next(iter(self.parents))
        #: The points that are settled beforehand, and those that rivers and roads may take.
        self.given = np.full(self.shape, FREE, np.uint8)
        self.open = np.ones(self.shape, np.bool_)
        #: The terrain that has been given rivers.
        self.watered: int | None = None
        self._fields: dict[int, Field] = {}

    def barred(self, labels: Labels, road: Road) -> Mask:
        """Mark what a road keeps off without being told, such as an island's sea."""
        return np.zeros(self.shape, np.bool_)

    @cached_property
    def roughness(self) -> Costs:
        """What it costs a road to cross each point of open ground."""
        bumps = self.noise(draw(self.key, -1), self.scale / 3)
        return np.asarray(np.exp(0.7 * bumps, dtype=np.float64))

    def whole_cells(self) -> Mask:
        """Mark the points that are the first of a cell to be made, where a road may stop."""
        points = np.ones(self.shape, np.bool_)
        if self.by_corners and not self.wraps[0]:
            points[-1] = points[:, -1] = False
        return points

    def points_of(self, cells: Mask) -> Mask:
        """Mark some cells, or in a corner set, their corners."""
        points = np.zeros(self.shape, np.bool_)
        points[: len(cells), : cells.shape[1]] = cells
        if self.by_corners:  # only on a map that wraps does anything roll round to the far side
            points |= np.roll(points, 1, axis=0)
            points |= np.roll(points, 1, axis=1)
        return points

    def terrain(self, shares: dict[int, float]) -> Labels:
        """Return the label of each point."""
        labels = self.given.copy()
        _, *others = self.parents
        for label in reversed(others):  # so that children come before their parents
            self._lay(labels, label, shares)
        labels[labels == FREE] = self.root
        return labels

    def _lay(
        self, labels: Labels, label: int, shares: dict[int, float], within: Mask | None = None
    ) -> None:
        """Give a terrain a ring round its descendants, and then more, to make up its share."""
        descendants = self._descendants(label)
        if descendants:
            ring = spread(having(labels, descendants), self.wraps, self.band)
            labels[ring & (labels == FREE)] = label
        if shares.get(label, 0) > 0:
            free = self._room_for(label, labels)
            if within is not None:
                free &= within
            labels[self._take(label, labels, shares, free)] = label

    def _take(self, label: int, labels: Labels, shares: dict[int, float], free: Mask) -> Mask:
        """Pick the `free` points that make up a terrain's share."""
        if (wanted := self._wanted(label, labels, shares)) <= 0:
            return np.zeros_like(free)
        heights = self._field(label)
        joined = having(labels, [label, *self._descendants(label)])
        taken = top(heights, free, wanted)
        # Small pieces are left out, and the others grow. A piece includes what is `joined` to it.
        taken &= self._large_pieces(taken | joined)
        return self._grown(taken, heights, free, wanted, joined)

    def _wanted(self, label: int, labels: Labels, shares: dict[int, float]) -> int:
        """Count the points that a terrain still lacks."""
        return round(shares[label] * labels.size) - int(np.count_nonzero(labels == label))

    def _room_for(self, label: int, labels: Labels) -> Mask:
        """Mark the free points that are far enough from all terrains but its descendants."""
        free: Mask = labels == FREE
        for other in self.parents.keys() - {label, *self._descendants(label)}:
            if (gap := self.gap(label, other)) and (there := labels == other).any():
                free &= ~spread(there, self.wraps, gap)
        return free

    def _descendants(self, label: int) -> list[int]:
        return [one for one in self.parents if label in self._lineage(one)[1:]]

    def _lineage(self, label: int) -> list[int]:
        """List a label and its ancestors."""
        return [label] if label == self.root else [label, *self._lineage(self.parents[label])]

    def gap(self, one: int, other: int) -> int:
        """Count the points that must lie between two terrains."""
        # The ancestors that they do not share are as many as the steps of the path between them.
        steps = len(set(self._lineage(one)) ^ set(self._lineage(other)))
        return self.band * max(0, steps - 1)

    def _large_pieces(self, points: Mask) -> Mask:
        """Keep the pieces of at least 40% of a square of the scale. The largest always stays."""
        sizes = piece_sizes(points, self.wraps)
        return np.asarray(sizes >= min(self.scale**2 / 2.5, _LARGE, sizes.max()))

    def _grown(
        self, taken: Mask, heights: Field, free: Mask, count: int, joined: Mask | None = None
    ) -> Mask:
        """Add `free` points round those that are `taken` or `joined`, until `count` are taken."""
        for _ in range(_RINGS):
            if (left := count - int(np.count_nonzero(taken))) <= 0:
                return taken
            rim = spread(taken if joined is None else taken | joined, self.wraps) & free & ~taken
            # Taking only part of the rim at a time makes it follow the field.
            taken |= top(heights, rim, min(left, 1 + int(np.count_nonzero(rim)) // 3))
        return taken | top(heights, free & ~taken, count - int(np.count_nonzero(taken)))

    def _field(self, label: int) -> Field:
        """Return the heights by which a terrain picks its points."""
        return self._own_field(self._leader(label))

    def _leader(self, label: int) -> int:
        """Return the terrain whose field this one shares: a descendant, or else itself."""
        children = [one for one, parent in self.parents.items() if parent == label and one != label]
        return self._leader(children[0]) if children and not self._is_paved(children[0]) else label

    def _is_paved(self, label: int) -> bool:
        """Whether a terrain was given, as a road is, and so does not lie where its field peaks."""
        return label != self.watered and bool((self.given == label).any())

    def _own_field(self, label: int) -> Field:
        if label not in self._fields:
            heights = self.noise(draw(self.key, label), self.scale)
            for other in self._fields.values():  # it tends to lie away from those already laid
                heights -= 0.4 * other
            self._fields[label] = heights
        return self._fields[label]

    def noise(self, key: int, scale: float) -> Field:
        return noise(key, scale, self.shape, self.wraps)


def noise(key: int, scale: float, shape: tuple[int, int], wraps: Wraps) -> Field:
    """Make smooth noise, of mean 0 and deviation 1, whose features are about `scale` across.

    It is a sum of waves of random phase, the longer the stronger. Such a sum repeats, so a map
    that must not is cut from a larger one.
    """
    from scipy import fft

    rows, columns = (
        side if repeats else fft.next_fast_len(side + min(side, round(2 * scale)), True)
        for side, repeats in zip(shape, wraps, strict=True)
    )
    down, across = fft.fftfreq(rows).astype("f4"), fft.rfftfreq(columns).astype("f4")
    pairs = numpy_generator(key).random((rows, len(across), 2), np.float32)
    # Waves of under four cells would make specks. The transform takes missing columns for zeros.
    across = across[across < 1 / 4]
    frequency_squared = down[:, None] ** 2 + across**2
    is_long = frequency_squared < 1 / 16
    amplitudes = np.zeros_like(frequency_squared)
    # The spectrum is flat for waves much longer than `scale`, and falls off for shorter.
    amplitudes[is_long] = (1 + frequency_squared[is_long] * (2.8 * scale) ** 2) ** -1.15
    waves = (pairs[:, : len(across)] - 0.5).view(np.complex64)[..., 0]
    heights = fft.irfft2(waves * amplitudes, (rows, columns))
    heights = heights[: shape[0], : shape[1]]
    return np.asarray((heights - heights.mean()) / (heights.std() or 1), np.float32)


def having(labels: Labels, wanted: Iterable[int]) -> Mask:
    """Mark the points that have any `wanted` label. For so few, this is quicker than `np.isin`."""
    found = np.zeros(labels.shape, np.bool_)
    for label in wanted:
        found |= labels == label
    return found


def piece_sizes(points: Mask, wraps: Wraps) -> NDArray[np.int32]:
    """Give each of some points the size of its piece, and every other 0."""
    numbered = pieces(points, wraps).ravel()
    # Pieces are broad, so there are far fewer runs of one number to add up than there are points.
    starts = np.append(0, np.flatnonzero(numbered[1:] != numbered[:-1]) + 1)
    lengths = np.diff(starts, append=len(numbered))
    numbers = numbered[starts] + 1  # so that 0 is no piece
    sizes = np.bincount(numbers, lengths)
    sizes[0] = 0
    return np.asarray(sizes[numbers], np.int32).repeat(lengths).reshape(points.shape)


def top(heights: Field, among: Mask, count: int) -> Mask:
    """Mark the `count` highest points `among` some, or all of those if they are fewer."""
    candidates, highest = heights[among], among.copy()
    if count < len(candidates):
        is_chosen = np.zeros(len(candidates), np.bool_)
        is_chosen[candidates.argpartition(-count)[len(candidates) - count :]] = True
        highest[among] = is_chosen
    return highest
