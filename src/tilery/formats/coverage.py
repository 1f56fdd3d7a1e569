"""Kernels that find how much of each pixel a layer covers.

Fills are never blended one by one, which would leave seams. Each edge adds, to the pixels that it
crosses, the *change* that it makes to the covered area going rightward, times its shape's colour. A
running sum along a row then gives every pixel the exact mix of the fills within it. Strokes keep
their greatest coverage in `ink`, so an edge that two shapes share is drawn once.

Coordinates are in pixels, with y down. A *band* is the run of rows from `top` on.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilery._jit import helper, kernel
from tilery.model.curve import Floats

#: (rows, width + 2, 4): premultiplied red, green and blue up to 255, then alpha up to 1.
Changes = NDArray[np.float32]
#: (rows, width).
Ink = NDArray[np.uint8]


class Outlines(NamedTuple):
    """Shapes as straight edges."""

    #: Rows of x0, y0, x1, y1 and a side: +1 or −1 for the way its ring winds, 0 in an open curve.
    edges: Floats
    #: Shape s has the edges from `starts[s]` up to `starts[s + 1]`.
    starts: NDArray[np.int64]
    #: Each shape's least x, least y, greatest x and greatest y.
    bounds: Floats


@helper
def _lesser(a: float, b: float) -> float:
    return a if a < b else b


@helper
def _greater(a: float, b: float) -> float:
    return a if a > b else b


@helper
def _within(value: float, low: float, high: float) -> float:
    return _lesser(_greater(value, low), high)


@helper
def _add(
    changes: Changes, row: int, column: int, area: float, paint: tuple[float, float, float, float]
) -> None:
    y, x = np.uintp(row), np.uintp(column)  # unsigned, to spare the test for a negative index
    changes[y, x, 0] += np.float32(area * paint[0])
    changes[y, x, 1] += np.float32(area * paint[1])
    changes[y, x, 2] += np.float32(area * paint[2])
    changes[y, x, 3] += np.float32(area * paint[3])


@helper
def _fill_edge(
    changes: Changes,
    top: int,
    x0: float,
    y0: float,
    x1: float,
    y1: float,
    side: float,
    paint: tuple[float, float, float, float],
) -> None:
    """Add an edge for which y0 < y1."""
    bottom, width = float(top + changes.shape[0]), float(changes.shape[1] - 2)
    slope = (x1 - x0) / (y1 - y0)
    above, end = _greater(y0, float(top)), _lesser(y1, bottom)
    while above < end:
        row = int(above)
        below = _lesser(row + 1.0, end)
        enters, leaves = x0 + (above - y0) * slope, x0 + (below - y0) * slope
        left, right = _lesser(enters, leaves), _greater(enters, leaves)
        height, above = side * (below - above), below
        column = int(_within(left, 0.0, width))
        if right <= column + 1 and left >= 0:
            carried = height * ((left + right) / 2 - column)
            _add(changes, row - top, column, height - carried, paint)
            _add(changes, row - top, column + 1, carried, paint)
        elif right <= 0:
            _add(changes, row - top, 0, height, paint)
        elif left < width:
            rise = height / (right - left)
            carried = rise * _greater(-left, 0.0)
            left, right = _greater(left, 0.0), _lesser(right, width)
            while left < right:
                reach = _lesser(column + 1.0, right)
                part = rise * (reach - left)
                beyond = part * ((left + reach) / 2 - column)
                _add(changes, row - top, column, carried + part - beyond, paint)
                carried, left, column = beyond, reach, column + 1
            _add(changes, row - top, column, carried, paint)


@helper
def _stroke_edge(
    ink: Ink, top: int, x0: float, y0: float, x1: float, y1: float, half_width: float
) -> None:
    """Ink the pixels near an edge for which y0 ≤ y1, by their centres' distance from it."""
    bottom, width = float(top + ink.shape[0]), float(ink.shape[1])
    reach, full = half_width + 0.5, _lesser(2 * half_width, 1.0)
    dx, dy = x1 - x0, _greater(y1 - y0, 1e-9)
    slope, inverse = dx / dy, 1 / (dx * dx + dy * dy)
    spread = reach * math.sqrt(1 + slope * slope)
    least, most = _lesser(x0, x1) - reach, _greater(x0, x1) + reach
    row = int(_within(y0 - reach + 0.5, float(top), bottom))
    while row + 0.5 < _lesser(y1 + reach, bottom):
        y = row + 0.5 - y0
        column = int(_within(_greater(x0 + y * slope - spread, least) + 0.5, 0.0, width))
        end = int(_within(_lesser(x0 + y * slope + spread, most) + 0.5, 0.0, width))
        while column < end:
            x = column + 0.5 - x0
            along = _within((x * dx + y * dy) * inverse, 0.0, 1.0)
            u, v = x - along * dx, y - along * dy
            cover = int(255 * _lesser(reach - math.sqrt(u * u + v * v), full) + 0.5)
            at = np.uintp(row - top), np.uintp(column)
            ink[at] = cover if cover > ink[at] else ink[at]
            column += 1
        row += 1


@kernel
def cover(
    changes: Changes,
    ink: Ink,
    top: int,
    outlines: Outlines,
    shapes: NDArray[np.int32],
    xy: Floats,
    fills: NDArray[np.uint32],
    half_width: float,
) -> None:
    """Add placements to a band."""
    edges, starts, bounds = outlines
    reach, bottom, width = half_width + 1, top + ink.shape[0], ink.shape[1]
    for i in range(len(shapes)):
        shape, x, y, fill = shapes[i], xy[i, 0], xy[i, 1], fills[i]
        if y + bounds[shape, 3] < top - reach or y + bounds[shape, 1] > bottom + reach:
            continue
        if x + bounds[shape, 2] < -reach or x + bounds[shape, 0] > width + reach:
            continue
        alpha = (fill & 255) / 255
        paint = (alpha * (fill >> 24), alpha * (fill >> 16 & 255), alpha * (fill >> 8 & 255), alpha)
        for e in range(starts[shape], starts[shape + 1]):
            x0, y0, x1, y1 = x + edges[e, 0], y + edges[e, 1], x + edges[e, 2], y + edges[e, 3]
            if alpha * edges[e, 4] != 0 and y0 < y1:
                _fill_edge(changes, top, x0, y0, x1, y1, edges[e, 4], paint)
            if half_width > 0:
                _stroke_edge(ink, top, x0, y0, x1, y1, half_width)


@kernel
def blend(pixels: NDArray[np.uint32], changes: Changes, ink: Ink, stroke: int) -> None:
    """Lay a band's fills and then its ink over `pixels`, which are RGBA in memory with straight
    alpha, and leave the band empty."""
    ink_r, ink_g, ink_b = float(stroke >> 24), float(stroke >> 16 & 255), float(stroke >> 8 & 255)
    ink_alpha = (stroke & 255) / 255**2
    for y in range(pixels.shape[0]):
        sum_r = sum_g = sum_b = sum_a = 0.0
        for x in range(pixels.shape[1]):
            sum_r += changes[y, x, 0]
            sum_g += changes[y, x, 1]
            sum_b += changes[y, x, 2]
            sum_a += changes[y, x, 3]
            changes[y, x, 0] = changes[y, x, 1] = changes[y, x, 2] = changes[y, x, 3] = 0
            if sum_a < 1e-3 and ink[y, x] == 0:
                continue
            under, inked = pixels[y, x], ink[y, x] * ink_alpha
            ink[y, x] = 0
            # Fills that overlap after all are averaged.
            filled = (1 - inked) / _greater(sum_a, 1.0)
            shows = (1 - inked - filled * sum_a) * (under >> 24) * (1 / 255)
            a = inked + filled * sum_a + shows
            straight = 1 / _greater(a, 1e-9)
            r = straight * (inked * ink_r + filled * sum_r + shows * (under & 255))
            g = straight * (inked * ink_g + filled * sum_g + shows * (under >> 8 & 255))
            b = straight * (inked * ink_b + filled * sum_b + shows * (under >> 16 & 255))
            pixels[y, x] = (
                int(_within(r + 0.5, 0.0, 255.0))
                | int(_within(g + 0.5, 0.0, 255.0)) << 8
                | int(_within(b + 0.5, 0.0, 255.0)) << 16
                | int(a * 255 + 0.5) << 24
            )
