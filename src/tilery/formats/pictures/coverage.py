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

from tilery._runtime.jit import helper, kernel
from tilery.model.curve import Floats
from tilery.model.scene import Placements

#: (rows, width + 2, 4): premultiplied red, green and blue up to 255, then alpha up to 1. The two
#: spare columns take the changes that fall at the page's right edge, or just past it.
Changes = NDArray[np.float32]
#: (rows, width): how much of each pixel the pen covers, up to 255.
Ink = NDArray[np.uint8]

#: In single precision, since a plain number would make the sums that it joins double.
_ZERO, _HALF, _ONE, _FULL, _SHARE = np.array([0, 0.5, 1, 255, 1 / 255], np.float32)
#: Less cover than this changes no pixel. Rounding leaves a little after a fill has ended.
_UNSEEN = np.float32(1e-3)


class Outlines(NamedTuple):
    """Shapes as straight edges."""

    #: Rows of x0, y0, x1, y1, with y0 ≤ y1, and a side: +1 if the shape is to the right of the
    #: edge, −1 if it is to the left, and 0 in an open curve.
    edges: Floats
    #: Shape s has the edges from `starts[s]` up to `starts[s + 1]`.
    starts: NDArray[np.int64]
    #: Each shape's least x, least y, greatest x and greatest y.
    bounds: Floats


class _Line(NamedTuple):
    """One edge on the page, from its upper end (x0, y0) to its lower end (x1, y1)."""

    x0: float
    y0: float
    x1: float
    y1: float


class _Premultiplied(NamedTuple):
    """A fill: `alpha` is up to 1, and the others are up to 255 times `alpha`."""

    red: float
    green: float
    blue: float
    alpha: float


@helper
def _lesser(a: float, b: float) -> float:
    """Do as `min` does, with no care over NaN."""
    return a if a < b else b


@helper
def _greater(a: float, b: float) -> float:
    """Return the greater of `a` and `b`."""
    return a if a > b else b


@helper
def _within(value: float, low: float, high: float) -> float:
    """Return the number from `low` to `high` that is nearest to `value`."""
    return _lesser(_greater(value, low), high)


@helper
def _add(changes: Changes, row: int, column: int, area: float, paint: _Premultiplied) -> None:
    """Note in `changes` that `area` more of each pixel has `paint`, from `column` of `row` on."""
    y, x = np.uintp(row), np.uintp(column)  # unsigned, to spare the test for a negative index
    changes[y, x, 0] += np.float32(area * paint.red)
    changes[y, x, 1] += np.float32(area * paint.green)
    changes[y, x, 2] += np.float32(area * paint.blue)
    changes[y, x, 3] += np.float32(area * paint.alpha)


@helper
def _fill_edge(changes: Changes, top: int, line: _Line, side: float, paint: _Premultiplied) -> None:
    """Add `paint` to all that lies right of `line`, or take it away if `side` is −1.

    Over a closed ring this cancels everywhere but inside. `changes` is the band that starts at row
    `top`, and the line is not level.
    """
    x0, y0, x1, y1 = line
    bottom, width = float(top + changes.shape[0]), float(changes.shape[1] - 2)
    slope = (x1 - x0) / (y1 - y0)
    above, end = _greater(y0, float(top)), _lesser(y1, bottom)
    while above < end:
        # The piece of the line within one row runs from `above` to `below`, and `left` to `right`.
        row = int(above)
        below = _lesser(row + 1.0, end)
        enters, leaves = x0 + (above - y0) * slope, x0 + (below - y0) * slope
        left, right = _lesser(enters, leaves), _greater(enters, leaves)
        height, above = side * (below - above), below
        column = int(_within(left, 0.0, width))
        # Pixels past the piece gain its whole height. One that it crosses gains the trapezium to
        # its right, and the rest of the height is `carried` to the next pixel.
        if right <= column + 1 and left >= 0:  # within one pixel, as most pieces are
            carried = height * ((left + right) / 2 - column)
            _add(changes, row - top, column, height - carried, paint)
            _add(changes, row - top, column + 1, carried, paint)
        elif right <= 0:  # left of the page, so the whole row is past it
            _add(changes, row - top, 0, height, paint)
        elif left < width:  # across several pixels, which share its height by its run in each
            rise = height / (right - left)
            carried = rise * _greater(-left, 0.0)  # the share that is left of the page
            left, right = _greater(left, 0.0), _lesser(right, width)
            while left < right:
                reach = _lesser(column + 1.0, right)
                part = rise * (reach - left)
                beyond = part * ((left + reach) / 2 - column)
                _add(changes, row - top, column, carried + part - beyond, paint)
                carried, left, column = beyond, reach, column + 1
            _add(changes, row - top, column, carried, paint)


@helper
def add_coverage(
    changes: Changes, top: int, outlines: Outlines, shape: int, x: float, y: float
) -> None:
    """Fill one shape at (x, y) in opaque black, which changes only the alpha of `changes`."""
    edges, black = outlines.edges, _Premultiplied(0.0, 0.0, 0.0, 1.0)
    for e in range(outlines.starts[shape], outlines.starts[shape + 1]):
        line = _Line(x + edges[e, 0], y + edges[e, 1], x + edges[e, 2], y + edges[e, 3])
        if edges[e, 4] != 0 and line.y0 < line.y1:
            _fill_edge(changes, top, line, edges[e, 4], black)


@helper
def _stroke_edge(ink: Ink, top: int, line: _Line, half_width: float) -> None:
    """Ink the pixels near `line`, by their centres' distance from it, which rounds its ends.

    `ink` is the band that starts at row `top`, and the pen reaches `half_width` to either side.
    """
    x0, y0, x1, y1 = line
    bottom, width = float(top + ink.shape[0]), float(ink.shape[1])
    # Ink fades over one pixel, to nothing at `reach`. A pen thinner than a pixel is never `full`.
    reach, full = half_width + 0.5, _lesser(2 * half_width, 1.0)
    dx, dy = x1 - x0, _greater(y1 - y0, 1e-9)  # a level line is tilted, to give it a slope
    slope, inverse = dx / dy, 1 / (dx * dx + dy * dy)
    # In a row, only pixels within `spread` of the line, and from `least` to `most`, are in reach.
    spread = reach * math.sqrt(1 + slope * slope)
    least, most = _lesser(x0, x1) - reach, _greater(x0, x1) + reach
    row = int(_within(y0 - reach + 0.5, float(top), bottom))
    while row + 0.5 < _lesser(y1 + reach, bottom):
        y = row + 0.5 - y0  # (x, y) is the pixel's centre, measured from the upper end
        column = int(_within(_greater(x0 + y * slope - spread, least) + 0.5, 0.0, width))
        end = int(_within(_lesser(x0 + y * slope + spread, most) + 0.5, 0.0, width))
        while column < end:
            x = column + 0.5 - x0
            # The nearest point is this share of the way along the line, and (u, v) from the centre.
            along = _within((x * dx + y * dy) * inverse, 0.0, 1.0)
            u, v = x - along * dx, y - along * dy
            cover = int(255 * _lesser(reach - math.sqrt(u * u + v * v), full) + 0.5)
            at = np.uintp(row - top), np.uintp(column)
            ink[at] = cover if cover > ink[at] else ink[at]
            column += 1
        row += 1


@kernel
def cover(
    changes: Changes, ink: Ink, top: int, outlines: Outlines, placed: Placements, half_width: float
) -> bool:
    """Draw shapes on the band that starts at row `top`: fills in `changes`, and strokes in `ink`.

    `placed` says which of `outlines` goes where, in pixels, and with what fill. `half_width` is
    half the width of the pen, or 0 for no stroke. Say whether any shape reaches the band.
    """
    (edges, starts, bounds), (shapes, xy, fills) = outlines, placed
    reach, bottom, width = half_width + 1, top + ink.shape[0], ink.shape[1]
    is_reached = False
    for i in range(len(shapes)):
        shape, x, y, fill = shapes[i], xy[i, 0], xy[i, 1], fills[i]
        # Most shapes are above or below the band, and some are beside the page.
        if y + bounds[shape, 3] < top - reach or y + bounds[shape, 1] > bottom + reach:
            continue
        if x + bounds[shape, 2] < -reach or x + bounds[shape, 0] > width + reach:
            continue
        is_reached = True
        alpha = (fill & 255) / 255  # a colour is 0xRRGGBBAA
        red, green, blue = fill >> 24, fill >> 16 & 255, fill >> 8 & 255
        paint = _Premultiplied(alpha * red, alpha * green, alpha * blue, alpha)
        for e in range(starts[shape], starts[shape + 1]):
            line = _Line(x + edges[e, 0], y + edges[e, 1], x + edges[e, 2], y + edges[e, 3])
            if line.y1 < top - reach or line.y0 > bottom + reach:
                continue
            side = edges[e, 4]
            if alpha * side != 0 and line.y0 < line.y1:  # a level edge has nothing to its right
                _fill_edge(changes, top, line, side, paint)
            if half_width > 0:
                _stroke_edge(ink, top, line, half_width)
    return is_reached


@helper
def _byte(value: float) -> np.int32:
    """Round `value` to a whole number from 0 to 255."""
    return np.int32(_within(value + _HALF, _ZERO, _FULL))


@helper
def _channel(word: int, shift: int) -> np.float32:
    """Return the byte of `word` that starts `shift` bits up."""
    return np.float32(np.int32(word >> shift & 255))


@kernel
def blend(pixels: NDArray[np.uint32], changes: NDArray[np.float32], ink: Ink, stroke: int) -> None:
    """Lay a band's fills and then its strokes over `pixels`, and empty it for the next layer.

    A pixel is one word with red in its lowest byte, and its alpha is not premultiplied. `changes`
    and `ink` are as `cover` left them, but each row of `changes` comes flat, four numbers to a
    pixel. `stroke` is the colour of the ink, as 0xRRGGBBAA.
    """
    ink_r, ink_g, ink_b = _channel(stroke, 24), _channel(stroke, 16), _channel(stroke, 8)
    ink_alpha = _channel(stroke, 0) * _SHARE * _SHARE  # both it and the ink are out of 255
    for y in range(pixels.shape[0]):
        row, sums, inks = pixels[y], changes[y], ink[y]
        # A running sum turns the changes into the fill of each pixel.
        r = g = b = a = _ZERO
        for x in range(len(row)):
            at = 4 * x
            r, g, b, a = r + sums[at], g + sums[at + 1], b + sums[at + 2], a + sums[at + 3]
            sums[at], sums[at + 1], sums[at + 2], sums[at + 3] = r, g, b, a
        # Free of branches and in single precision, so that it takes several pixels at a time.
        # Each of three coats has a weight: `inked`, `filled`, and what still `shows` from under.
        for x in range(len(row)):
            at, under, inked = 4 * x, row[x], np.float32(inks[x]) * ink_alpha
            filled = (_ONE - inked) / _greater(sums[at + 3], _ONE)  # overlapping fills are averaged
            a = inked + filled * sums[at + 3]
            shows = (_ONE - a) * _channel(under, 24) * _SHARE
            # Dividing by the new alpha undoes the premultiplying.
            straight, opacity = _ONE / (a + shows), _byte((a + shows) * _FULL)
            r = straight * (inked * ink_r + filled * sums[at] + shows * _channel(under, 0))
            g = straight * (inked * ink_g + filled * sums[at + 1] + shows * _channel(under, 8))
            b = straight * (inked * ink_b + filled * sums[at + 2] + shows * _channel(under, 16))
            word = _byte(r) | _byte(g) << 8 | _byte(b) << 16 | opacity << 24
            row[x] = word if opacity else under  # a clear pixel has just divided by zero
        for x in range(len(sums)):
            sums[x] = 0
        for x in range(len(inks)):
            inks[x] = 0


@helper
def _over(under: int, red: float, green: float, blue: float, alpha: float) -> int:
    """Lay a premultiplied colour, which is not clear, over one pixel."""
    shows = (_ONE - alpha) * _channel(under, 24) * _SHARE
    straight = _ONE / (alpha + shows)
    r = _byte(straight * (red + shows * _channel(under, 0)))
    g = _byte(straight * (green + shows * _channel(under, 8)))
    b = _byte(straight * (blue + shows * _channel(under, 16)))
    return int(r | g << 8 | b << 16 | _byte((alpha + shows) * _FULL) << 24)


@kernel
def blend_ink(pixels: NDArray[np.uint32], ink: NDArray[np.int64], stroke: int) -> None:
    """Do as `blend` does for a layer with no fills, at a cost that follows what the pen touched.

    Both arrays are flat. Each word of `ink` holds eight pixels, so bare ones are soon passed over.
    """
    ink_r, ink_g, ink_b = _channel(stroke, 24), _channel(stroke, 16), _channel(stroke, 8)
    ink_alpha = _channel(stroke, 0) * _SHARE * _SHARE
    for word in range(len(ink)):
        eight = ink[word]
        if eight == 0:
            continue
        for byte in range(8):
            inked = _channel(eight, 8 * byte) * ink_alpha
            if inked > 0:
                at = 8 * word + byte
                pixels[at] = _over(pixels[at], inked * ink_r, inked * ink_g, inked * ink_b, inked)
        ink[word] = 0


@kernel
def blend_fills(pixels: NDArray[np.uint32], changes: Changes) -> None:
    """Do as `blend` does for a layer with no stroke, but pass quickly over what is bare."""
    for y in range(pixels.shape[0]):
        row, steps = pixels[y], changes[y]
        r = g = b = a = _ZERO
        for x in range(len(steps)):
            if steps[x, 3] == 0 and a < _UNSEEN:
                continue
            r, g, b, a = r + steps[x, 0], g + steps[x, 1], b + steps[x, 2], a + steps[x, 3]
            steps[x, 0] = steps[x, 1] = steps[x, 2] = steps[x, 3] = 0
            if a >= _UNSEEN and x < len(row):
                share = _ONE / _greater(a, _ONE)  # overlapping fills are averaged
                row[x] = _over(row[x], share * r, share * g, share * b, share * a)
