"""Which tiles a window holds: those whose interior meets its own, or only those wholly inside.

Every route through the tiling finds candidates, and the window has the last word on them.
Most are settled by a *sieve*, which compares only bounding boxes. A box window settles the rest in
floats, and where rounding could change the answer, in fixed point.

A *node* is a placed tile or group of tiles (see `nodes`), and its *share* is how much of it the
window holds. A *ring* is a tile's outline. `numbers` defines fixed point, and its `TIE`.
"""

import math
from abc import ABC, abstractmethod
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilery._runtime.jit import formula, helper, kernel
from tilery._runtime.values import as_float, as_parts, brief
from tilery.errors import InputError, LimitError
from tilery.model.curve import Floats
from tilery.model.scene import Box
from tilery.tilings.geometry.nodes import (
    Anchor,
    Node,
    Nodes,
    Plane,
    encloses,
    estimate,
    trace,
)
from tilery.tilings.geometry.numbers import TIE, Fixed, Integers, fixed
from tilery.tilings.geometry.shapes import OUTWARD, Shapes, memoised

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

Mask = NDArray[np.bool_]

#: How much of a node a window holds.
NONE, PART, WHOLE = 0, 1, 2


class Sieve(NamedTuple):
    """A quick test of nodes against a window, by their bounding boxes."""

    #: (states, 4): the box round each state of node, from where it stands.
    bounds: Floats
    plane: Plane
    #: (2, 4): a box that the window covers, and a box that covers the window.
    boxes: Floats


class Window(ABC):
    """A region, measured from the origin of `anchor`. `box` bounds it."""

    #: Its outline, unless that is `box`.
    polygon: "BaseGeometry | None" = None

    def __init__(self, box: Box, inside: bool, shapes: Shapes, anchor: Anchor) -> None:
        self.box, self.inside, self.shapes, self.anchor = box, inside, shapes, anchor
        #: The most by which rounding can move a vertex in or near it.
        self.slack = (max(map(abs, box)) + 4 * shapes.diameter) * shapes.rounding
        if min(box.width, box.height) <= 4 * self.slack:
            raise InputError(
                "the window is too thin for floats to tell its sides apart; widen it, or move the "
                "origin nearer"
            )

    @property
    @abstractmethod
    def core(self) -> Box:
        """A box, perhaps empty, that the window is known to cover."""

    def estimate(self) -> int:
        """Guess how many tiles overlap the window."""
        return self._count(self.box.width * self.box.height, 2 * (self.box.width + self.box.height))

    def refine(self, nodes: Nodes, bounds: Floats) -> Nodes:
        """Improve on the marks that `box` and `core` gave nodes with these `bounds`.

        Drop those that miss the window.
        """
        return nodes

    @abstractmethod
    def holds(self, tiles: Nodes) -> Mask:
        """Say which of `tiles` belong to the window."""

    def check_size(self, limit: int, method: str, advice: str) -> None:
        """Refuse a window that is too much work. A walk visits the whole of its box."""
        subject, estimate = "window", self.estimate()
        if method != "bulk" and self.polygon is not None:
            subject, estimate = "box round the window", Window.estimate(self)
        if estimate > limit:
            raise LimitError(
                f"the {subject} holds about {estimate:.3g} tiles, "
                f"over the limit of {limit:,}; {advice}"
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.polygon or self.box, self.inside, self.shapes, self.anchor)

    def _count(self, area: float, perimeter: float) -> int:
        """Guess how many tiles overlap a region: they also cover a border half a tile wide."""
        border = perimeter / 2 * math.sqrt(self.shapes.mean_area)
        return math.ceil((area + border) / self.shapes.mean_area)


def as_box(value: object) -> Box:
    """Read (x0, y0, x1, y1), which must enclose some area."""
    parts = as_parts(value, "a window", 4, "(0, 0, 60, 40) for x0, y0, x1, y1")
    box = Box(*(as_float(part, "a window's side") for part in parts))
    if box.width <= 0 or box.height <= 0:
        fault = "reversed" if min(box.width, box.height) < 0 else "empty"
        raise InputError(f"the window {brief(tuple(box))} is {fault}; it needs x0 < x1 and y0 < y1")
    return box


class BoxWindow(Window):
    """Floats decide each tile unless rounding could matter, and then fixed point does."""

    @property
    def core(self) -> Box:
        return self.box

    def holds(self, tiles: Nodes) -> Mask:
        outlines, verdicts = self.shapes.outlines, np.empty(len(tiles), np.uint8)
        boxes = np.array([self.box.grown(-self.slack), self.box.grown(self.slack)])
        sieve = Sieve(self.shapes.tile_bounds, self.anchor.plane, boxes)
        ring = np.empty((1, *outlines.shape[1:]))
        _judge(tiles, outlines, sieve, self.inside, ring, verdicts)
        held = verdicts == WHOLE
        if len(doubtful := np.flatnonzero(verdicts == PART)):
            held[doubtful] = self._holds_exactly(tiles[doubtful])
        return np.asarray(held)

    def _holds_exactly(self, tiles: Nodes) -> Mask:
        """Decide in fixed point, with everything measured from the anchor."""
        shapes, box = self.shapes, self._box_from_anchor()
        xy = np.stack(shapes.fixed(tiles["at"].T.astype(object)), axis=-1)
        poses, which = np.unique(tiles["state"], return_inverse=True)
        outlines, extremes = zip(*(_in_fixed_point(shapes, p) for p in poses.tolist()), strict=True)
        bounds = np.tile(xy, 2) + np.array(extremes)[which]
        # By tile and side of the box: whether the tile reaches out past that side.
        overhangs = (bounds - box) * OUTWARD > TIE
        if self.inside:
            return np.asarray(~overhangs.any(1))
        # Two boxes overlap if each side of one is beyond the opposite side of the other.
        opposite_sides = np.roll(box, 2)
        held: Mask = ((bounds - opposite_sides) * OUTWARD > TIE).all(1)
        # That settles it, except for a tile that overhangs both ways, and may curl round a corner.
        # The even sides of a box are its left and right, and the odd ones its bottom and top.
        at_a_corner = overhangs[:, ::2].any(1) & overhangs[:, 1::2].any(1)
        as_fixed: Any = np.frompyfunc(Fixed, 1, 1)
        centre = (box[:2] + box[2:]) // 2
        for i in np.flatnonzero(held & at_a_corner):
            ring = as_fixed(xy[i] + outlines[which[i]])[None]
            held[i] = _enters(ring, *as_fixed(box)) or encloses(ring, *as_fixed(centre))
        return held

    def _box_from_anchor(self) -> Integers:
        """Return x0, y0, x1 and y1 in fixed point, measured from the anchor, not the origin."""
        anchor_x, anchor_y = self.shapes.fixed(self.anchor.at)
        origin_x, origin_y = map(fixed, self.anchor.origin)
        x, y = origin_x - anchor_x, origin_y - anchor_y
        x0, y0, x1, y1 = (fixed(Fraction(side)) for side in self.box)
        return np.array([x0 + x, y0 + y, x1 + x, y1 + y], object)


@memoised
def _in_fixed_point(shapes: Shapes, pose: int) -> tuple[Integers, Integers]:
    """Return a pose's vertices, and its bounding box."""
    ring = np.stack(shapes.fixed(shapes.grid[pose].T.astype(object)), axis=-1)
    return ring, np.hstack([ring.min(0), ring.max(0)])


@formula
def _enters(rings: NDArray[Any], x0: Any, y0: Any, x1: Any, y1: Any) -> bool:
    """Say whether an edge of the polygon `rings[0]` enters the open box, in floats or `Fixed`."""
    last = rings.shape[1] - 1
    for k in range(rings.shape[1]):
        ax, ay, bx, by = rings[0, last, 0], rings[0, last, 1], rings[0, k, 0], rings[0, k, 1]
        last = k
        if bx < ax:
            ax, ay, bx, by = bx, by, ax, ay
        low, high = (ay, by) if ay < by else (by, ay)
        if ax < x1 and x0 < bx and low < y1 and y0 < high:
            # Its line must also pass between the two corners that lie furthest to each side.
            # For a rising edge those are top left and bottom right, and for a falling one top right
            # and bottom left. `upper` is the x of the top one, and `lower` that of the bottom one.
            upper, lower = (x0, x1) if ay < by else (x1, x0)
            run, rise = bx - ax, by - ay
            if (upper - ax) * rise < (y1 - ay) * run and (y0 - ay) * run < (lower - ax) * rise:
                return True
    return False


@helper
def share(node: Node, sieve: Sieve) -> int:
    """Say whether a node's bounds miss the outer box (NONE), or lie in the inner one (WHOLE)."""
    bounds, plane, boxes = sieve
    x, y = estimate(plane, node)
    state = np.uintp(node.state)
    x0, y0 = x + bounds[state, 0], y + bounds[state, 1]
    x1, y1 = x + bounds[state, 2], y + bounds[state, 3]
    inner, outer = 0, 1  # the rows of `boxes`
    meets = (x0 < boxes[outer, 2]) & (boxes[outer, 0] < x1)
    meets &= (y0 < boxes[outer, 3]) & (boxes[outer, 1] < y1)
    within = (boxes[inner, 0] < x0) & (x1 < boxes[inner, 2])
    within &= (boxes[inner, 1] < y0) & (y1 < boxes[inner, 3])
    return int(meets) + int(within)  # which is NONE, PART or WHOLE, without a branch


@helper
def _count_holding(boxes: Floats, ring: Floats, inside: bool) -> int:
    """Count those of two `boxes` that reach into a tile's `ring`, or with `inside`, contain it."""
    holding = 0
    for j in range(2):
        x0, y0, x1, y1 = boxes[j]
        within = 0
        for k in range(ring.shape[1]):
            x, y = ring[0, k, 0], ring[0, k, 1]
            within += (x0 < x) & (x < x1) & (y0 < y) & (y < y1)
        if inside:
            holding += within == ring.shape[1]
        elif within or _enters(ring, x0, y0, x1, y1):
            holding += 1
        else:  # the box is either outside the tile, or wholly within it
            holding += encloses(ring, (x0 + x1) / 2, (y0 + y1) / 2)
    return holding


@kernel
def _judge(
    tiles: Nodes,
    outlines: Floats,
    sieve: Sieve,
    inside: bool,
    ring: Floats,
    verdicts: NDArray[np.uint8],
) -> None:
    """Decide in floats which tiles a box holds, and mark as PART those that are in doubt.

    Of the sieve's two boxes, one is a shade too small and the other a shade too large. A verdict
    counts those that hold the tile, so it is NONE or WHOLE if they agree. With `inside`, a box must
    hold the whole tile. `ring` is room for one tile's vertices.
    """
    for i in range(len(tiles)):
        tile = tiles[i]
        verdict = share(tile, sieve)
        if verdict == PART:  # its bounds straddle a side, so look at its vertices
            trace(tile, outlines, sieve.plane, ring, 0)
            verdict = _count_holding(sieve.boxes, ring, inside)
        verdicts[i] = verdict
