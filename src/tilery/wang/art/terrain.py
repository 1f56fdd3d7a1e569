"""Styles that fill the tile: inlaid edges, and land with a shore for corner and blob tiles."""

from collections.abc import Iterator
from functools import cache

from tilery.wang.art.paint import (
    CORNER,
    OUT,
    Area,
    Inks,
    Paint,
    block,
    contrasting,
    darker,
    disc,
    grown,
    lighter,
    mix,
    polygon,
    rounded,
    union,
)
from tilery.wang.scheme import CORNERS, SIDES, Scheme

#: Half the width of a blob's arm.
_ARM = 0.3


def edge(scheme: Scheme, tile: int, inks: Inks) -> Iterator[Paint]:
    """Each side shows half of a lozenge, and each corner of a mixed tile a quarter of a stud."""
    colours = dict(zip(scheme.places, scheme.digits(tile).tolist(), strict=True))
    grout = darker(inks.of(0), 0.55)
    yield Paint(1, block(0, 0.5), grout)
    for side, place in enumerate(SIDES):
        ink, accent = inks.of(colours[place]), inks.of(2 if colours[place] == 1 else 1)
        face, ring, star = _lozenge(side)
        yield Paint(2, face, ink)
        yield Paint(3, ring, mix(ink, accent, 0.3))
        yield Paint(3, star, mix(ink, accent, 0.85 if colours[place] else 0.3))
    for corner, place in zip(CORNER, CORNERS, strict=True):
        if place in colours:
            yield Paint(4, disc(corner, 0.23), grout)
            yield Paint(5, disc(corner, 0.195), inks.of(colours[place]))
            yield Paint(6, disc(corner, 0.06), contrasting(inks.of(colours[place]), 0.3))


@cache
def _lozenge(side: int) -> tuple[Area, Area, Area]:
    middle = OUT[side] / 2
    whole = polygon([middle + out / 2 for out in OUT])
    face = grown(grown(whole, -0.085), 0.068)
    ring = grown(grown(whole, -0.11), 0.03) - grown(grown(whole, -0.11), 0.008)
    star = block(middle, 0.17) - union(disc(middle + 0.34 * corner, 0.165) for corner in CORNER)
    return face, ring, grown(star & disc(middle, 0.16), 0.004)


def corner(scheme: Scheme, tile: int, inks: Inks) -> Iterator[Paint]:
    """Colours are heights: each is a terrace on those below it."""
    heights = scheme.digits(tile).tolist()
    for level in range(1, max(heights) + 1):
        high = tuple(height >= level for height in heights)
        inset = 0.3 * (level - 1) / (scheme.colours - 1) - 0.04 * (scheme.colours > 2)
        yield from _terrace(grown(_high_ground(high), -inset), level, inks, beach=False)


@cache
def _high_ground(high: tuple[bool, ...]) -> Area:
    """Return the land round the corners that are high, running well past the tile."""
    if sum(high) == 3:
        return block(0, 1) - disc(CORNER[high.index(False)], 0.5)
    raised = [corner for corner, is_high in zip(CORNER, high, strict=True) if is_high]
    if high in ((True, False, True, False), (False, True, False, True)) or len(raised) == 1:
        return union(disc(corner, 0.5) for corner in raised)
    return union(block(2 * corner, 1) for corner in raised)


def blob(scheme: Scheme, tile: int, inks: Inks) -> Iterator[Paint]:
    """An island, which reaches out to the sides and corners that are set."""
    heights = scheme.digits(tile).tolist()
    for level in range(1, max(*heights, 1) + 1):
        parts = [block(0, _ARM)]
        for side, out in enumerate(OUT):
            if heights[2 * side] >= level:
                parts.append(polygon([out * complex(x, y * _ARM) for x, y in _ARM_CORNERS]))
            if heights[2 * side + 1] >= level:
                parts.append(block(2 * CORNER[side], 1))
        land = rounded(union(parts), _ARM - 0.01, 0.5 - _ARM)
        yield from _terrace(grown(land, (1 - level) / 4 / scheme.colours), level, inks, beach=True)


_ARM_CORNERS = ((0, -1), (2, -1), (2, 1), (0, 1))


def _terrace(land: Area, level: int, inks: Inks, beach: bool) -> Iterator[Paint]:
    below, ink = inks.of(level - 1), inks.of(level)
    if level == 1:
        bands = [
            (0.155, lighter(below, 0.09)),
            (0.095, mix(lighter(below, 0.25), 0x7FE0D8FF, 0.22)),
            (0.04, lighter(below, 0.85)),
        ]
        if beach:
            bands += [(0.018, mix(ink, 0xFBE3B0FF, 0.9)), (-0.06, darker(ink, 0.22))]
            bands += [(-0.08, ink), (-0.17, lighter(ink, 0.14))]
        else:
            bands += [(0.015, mix(ink, 0xB07838FF, 0.3)), (-0.035, ink), (-0.2, lighter(ink, 0.3))]
    else:
        bands = [(0.03, darker(below, 0.12)), (0, darker(ink, 0.25)), (-0.022, ink)]
        bands += [(-0.14, lighter(ink, 0.12))]
    for band, (reach, colour) in enumerate(bands):
        yield Paint(8 * level + band, grown(land, reach), colour)
