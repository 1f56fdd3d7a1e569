"""Styles that join the sides of a tile through its middle, and the route that is drawn on them.

`sides` is a set of sides as four bits. A *strand* is the sides that one path joins.

A *woven* tile has two strands that cross or pass without meeting. Its number is 15, for its four
open sides, plus 16 times its row of `STRANDS`. The members of `Variant` are those whole numbers, in
order: the two crossings, and then the two pairs of bends. Any other tile is below 16.

`paint` gives the coordinates, and `scheme` the numbering of sides. Lengths are in tiles.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

from tilery.model.colour import Colour, mix
from tilery.wang.art.paint import (
    CORNER,
    OUT,
    Area,
    Inks,
    Paint,
    arc,
    darker,
    disc,
    grown,
    lighter,
    line,
    polygon,
    rounded,
    union,
)
from tilery.wang.scheme import OUTFLOW, STRANDS, Scheme, Variant

#: Bits that a cell's *mark* may have, besides the sides by which a route leaves it.
START, GOAL = 16, 32

_VERTICAL, _HORIZONTAL = 0b0101, 0b1010
_ROAD, _CORRIDOR = 0.19, 0.35  # half the width of each, with its outline
#: Above all the paint of any style, but for the arrows of a flow.
_ROUTE_DEPTH = 10**6

#: An arrow's position, heading and Wang colour.
_Arrow = tuple[complex, complex, int]
#: The sides of each strand of a tile. There are few, however many colours, so areas are kept.
_Layout = tuple[int, ...]


class Strand(NamedTuple):
    sides: int
    colour: int


class _Paving(NamedTuple):
    whole: Area
    inner: Area
    shadow: "Area | None"


def _strands(scheme: Scheme, tile: int) -> list[Strand]:
    """List the paths of a tile from the top down. Where two cross, the vertical one is on top."""
    if scheme.kind == "woven":
        return [Strand(tile & sides, 1) for sides in STRANDS[tile >> 4].tolist() if tile & sides]
    colours = [min(c, 1) if scheme.kind == "flow" else c for c in scheme.digits(tile).tolist()]
    strands = [
        Strand(sum(1 << side for side in range(4) if colours[side] == colour), colour)
        for colour in dict.fromkeys(colours)
        if colour
    ]
    # The strand with most sides is on top. Ties keep their order, in which the north comes first.
    return sorted(strands, key=lambda strand: -strand.sides.bit_count())


def _layout(strands: list[Strand]) -> _Layout:
    return tuple(strand.sides for strand in strands)


def _listed(sides: int) -> list[int]:
    return [side for side in range(4) if sides >> side & 1]


def _bend(sides: int) -> int | None:
    """Return the corner that these sides turn round, if they are two that meet."""
    for side in range(4):
        if sides == (1 << side) | (1 << ((side + 1) % 4)):
            return side
    return None


@cache
def _centre_line(sides: int, radius: float = 0.5, short: float = 0) -> Area:
    """Join sides through the centre, or by an arc of `radius`. A dead end may stop `short`."""
    if (side := _bend(sides)) is None:
        return union(line([OUT[side] * short, OUT[side]]) for side in _listed(sides))
    turn = arc(2 * radius * CORNER[side], radius * OUT[side], 1)
    return line([OUT[side], *turn, OUT[(side + 1) % 4]])


@cache
def _road(sides: int, alone: bool = True) -> Area:
    """Outline a road. A dead end is a round place if it is `alone` on its tile, or stops short."""
    dead_end = sides.bit_count() == 1
    short = 0.28 if dead_end and not alone else 0.0
    road = grown(_centre_line(sides, short=short), _ROAD)
    if dead_end and alone:
        return rounded(road | disc(0, 0.27), 0, 0.2)
    return rounded(road, 0, 0.5 - _ROAD) if sides.bit_count() > 2 else road


@cache
def _corridor(sides: int, alone: bool = True) -> Area:
    """Stand in for `_road`. A corridor has one shape, whether or not it is `alone` on its tile."""
    corridor = _centre_line(sides, radius=0.001).buffer(
        _CORRIDOR, cap_style="square", join_style="mitre"
    )
    return rounded(corridor, 0.2, 0.03)


@cache
def _paving(layout: _Layout, shape: Callable[[int, bool], Area], rim: float) -> list[_Paving]:
    """Pave each strand, leaving out what lies under an earlier one."""
    areas, above = [], polygon([])
    for sides in layout:
        whole = shape(sides, len(layout) == 1)
        inner = grown(whole, -rim) - above
        # Only a straight strand can pass under another, which casts a shadow on it.
        shadow = inner & grown(above, 0.075) if sides in (_VERTICAL, _HORIZONTAL) else None
        areas.append(_Paving(whole - above, inner, shadow))
        above |= whole
    return areas


def _paved(
    strands: list[Strand],
    shape: Callable[[int, bool], Area],
    rim: float,
    inks: Callable[[int], tuple[Colour, Colour]],
) -> Iterator[Paint]:
    paving = _paving(_layout(strands), shape, rim)
    for strand, (whole, inner, shadow) in zip(strands, paving, strict=True):
        edging, surface = inks(strand.colour)
        yield Paint(2, whole, edging)
        yield Paint(3, inner, surface)
        if shadow is not None:
            yield Paint(4, shadow, mix(surface, edging, 0.4))


@cache
def _verge(layout: _Layout) -> Area:
    return grown(union(_road(sides, len(layout) == 1) for sides in layout), 0.06)


@cache
def _rails(layout: _Layout) -> list[Area]:
    """Give the lines along the middle of each road, less what lies under an earlier one."""
    areas, above = [], polygon([])
    for sides in layout:
        road = _road(sides, len(layout) == 1)
        pairs = [1 << a | 1 << b for a, b in combinations(_listed(sides), 2)]
        rails = union(map(_centre_line, pairs or [sides])) & grown(road, -0.15)
        areas.append(grown(rails, 0.022) - grown(above, 0.075))
        above |= road
    return areas


def path(scheme: Scheme, tile: int, inks: Inks) -> Iterator[Paint]:
    """Roads: sides of one colour join, and colour 0 has none."""
    strands = _strands(scheme, tile)
    layout = _layout(strands)
    yield Paint(1, _verge(layout), mix(inks.of(0), darker(inks.of(2), 0.4), 0.14))
    yield from _paved(strands, _road, 0.04, lambda c: (darker(inks.of(c), 0.68), inks.of(c)))
    for strand, rails in zip(strands, _rails(layout), strict=True):
        yield Paint(5, rails, lighter(inks.of(strand.colour), 0.7))


def walls(scheme: Scheme, tile: int, inks: Inks) -> Iterator[Paint]:
    """Wide corridors between walls, with room for a pencil."""
    wall, strands = darker(inks.of(0), 0.85), _strands(scheme, tile)
    bends = scheme.kind == "woven" and tile >= Variant.BENDS_NE_SW
    yield from _paved(
        [Strand(15, 1)] if bends else strands, _corridor, 0.07, lambda c: (wall, inks.of(c))
    )
    if bends:  # corridors are too wide to pass each other, so a wall parts a junction
        end = 0.62 * CORNER[1 if tile == Variant.BENDS_NE_SW else 0]  # south-east, or north-east
        yield Paint(5, grown(line([end, -end]), 0.035), wall)


def flow(scheme: Scheme, tile: int, inks: Inks) -> Iterator[Paint]:
    """Streams, with an arrow for each way in or out: dark for colour 1, and light for colour 2."""
    colours, water = scheme.digits(tile).tolist(), inks.of(1)
    outward = {side: colours[side] == OUTFLOW[side] for side in range(4) if colours[side]}
    if not outward:
        return
    sides = sum(1 << side for side in outward)
    still = len(set(outward.values())) == 1  # a spring, or a pool
    stream = _road(sides)
    if still and _bend(sides) is not None:
        stream = rounded(union(_road(1 << side) for side in outward), 0, 0.1)
    yield Paint(1, grown(stream, 0.07), mix(inks.of(0), water, 0.14))
    yield Paint(2, stream, mix(inks.of(0), water, 0.55))
    yield Paint(3, grown(stream, -0.03), water)
    if still:
        yield Paint(4, disc(0, 0.13), inks.route if any(outward.values()) else inks.of(2))
    for at, heading, colour in _arrows(outward, colours, _bend(sides)):
        dart = polygon([at + heading * z for z in (0.1, -0.07 + 0.085j, -0.035, -0.07 - 0.085j)])
        yield Paint(_ROUTE_DEPTH + 1, grown(dart, 0.012 * colour), inks.of(0))
        if colour == 2:
            yield Paint(_ROUTE_DEPTH + 2, grown(dart, 0.004), inks.of(2))


def _arrows(outward: dict[int, bool], colours: list[int], bend: int | None) -> list[_Arrow]:
    """Place an arrow near each side that flows, unless the stream only passes through."""
    ways = {side: OUT[side] * (1 if out else -1) for side, out in outward.items()}
    if sorted(outward.values()) == [False, True]:
        return _through(ways, colours, bend)
    return [(0.33 * OUT[side], heading, colours[side]) for side, heading in ways.items()]


def _through(ways: dict[int, complex], colours: list[int], bend: int | None) -> list[_Arrow]:
    """Place the arrows of a stream with one way in and one out: one for each colour that it has."""
    if bend is None or len({colours[side] for side in ways}) == 1:
        middle, heading = 0 if bend is None else _midway(bend), sum(ways.values())
        return [(middle, heading / abs(heading), max(colours))]
    # Each arrow is swung from its side, a quarter of the way round the bend.
    hub, swings = CORNER[bend], {side: 1j ** (0.25 if side == bend else -0.25) for side in ways}
    return [
        (hub + (OUT[side] / 2 - hub) * swing, ways[side] * swing, colours[side])
        for side, swing in swings.items()
    ]


def route(
    scheme: Scheme, tile: int, mark: int, inks: tuple[Colour, Colour], style: str
) -> Iterator[Paint]:
    """Draw a cell's part of a route, which dips out of sight under a bridge.

    It has the first of `inks`, or the second on a path of colour 2.
    """
    strands, walled = _strands(scheme, tile), style == "walls"
    alone = len(strands) == 1
    radius = 0.3 if walled and alone else 0.5
    above = polygon([])
    stop, size = 0j, 1.0
    if not alone and (side := _bend(strands[0].sides)) is not None:
        stop, size = _midway(side), 0.7  # the centre lies between two bends, so it is in neither
    for sides, colour in strands:
        ink = inks[1] if colour == 2 else inks[0]
        taken = sides & mark
        track = _centre_line(taken, radius)
        is_curved = not (walled and alone)
        if _ends_on(taken, alone) and is_curved and (side := _bend(sides)) is not None:
            # Such a bend misses the centre, so the route follows it to its middle.
            stop = _midway(side)
            track = _centre_line(sides) & union(map(_wedge, _listed(taken)))
        yield from _track(track, above, ink, edged=not walled)
        if sides in (_VERTICAL, _HORIZONTAL):
            above = _corridor(sides) if walled else _road(sides)
    is_second = bool(strands) and strands[0].colour == 2  # a route ends on the upper strand
    yield from _marker(mark, stop, size, inks[1] if is_second else inks[0])


def _ends_on(taken: int, alone: bool) -> bool:
    """Whether a route that takes these sides of a strand starts or stops on it."""
    return taken.bit_count() == 1 or (alone and not taken)


def _track(track: Area, above: Area, ink: Colour, edged: bool) -> Iterator[Paint]:
    """Draw a route's line, perhaps with a light edge, but not under a bridge that is `above`."""
    if edged:
        yield Paint(_ROUTE_DEPTH - 1, grown(track, 0.105) - above, lighter(ink, 1))
    yield Paint(_ROUTE_DEPTH, grown(track, 0.075) - above, ink)


def _marker(mark: int, at: complex, size: float, ink: Colour) -> Iterator[Paint]:
    """Draw a disc at an end of a route, with a dot for its start and a ring for its goal."""
    if mark & (START | GOAL):
        yield Paint(_ROUTE_DEPTH + 3, disc(at, 0.23 * size), ink)
        dot = disc(at, 0.085 * size)
        centre = disc(at, 0.16 * size) - dot if mark & GOAL else dot
        yield Paint(_ROUTE_DEPTH + 4, centre, lighter(ink, 1))


def _midway(side: int) -> complex:
    """Return the middle of the bend from `side` to the next."""
    return CORNER[side] * (1 - math.sqrt(0.5))


def _wedge(side: int) -> Area:
    """Return the triangle between the centre and one side, running well past the tile."""
    return polygon([0, 3 * CORNER[side], 3 * CORNER[side - 1]])
