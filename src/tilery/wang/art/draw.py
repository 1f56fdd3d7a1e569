"""Pictures of maps in the built-in styles.

A *drawing* is what one cell shows: its tile, and its *mark*, which is any part of a route on it.

`paths` has the bits of a mark. A *coat* is all the paint at one depth, and is one layer of the
scene. An *ink* is a colour on the page, as opposed to a Wang colour, which is a number.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tilery._runtime.values import as_choice
from tilery.errors import InputError, LimitError
from tilery.model.colour import INK, NONE, WHITE, Colour, as_palette, repeated
from tilery.model.curve import Curve, Floats
from tilery.model.scene import Box, Label, Layer, Placements, Scene, Stroke
from tilery.wang.art import STYLES, paths
from tilery.wang.art.paint import Area, Inks, Paint, block, grown, line, outline
from tilery.wang.art.swatches import look_alike
from tilery.wang.scheme import EMPTY, STEPS, Indices, Ints, Scheme
from tilery.wang.sets.layouts import CLASS_ROWS

MAX_DRAWINGS = 4096
_BAND_CELLS = 2**20
#: A mark has a bit for each side, and one for each end of a route.
_MARK_BITS = 6
#: How far, out of 255, a thin line must differ from what is behind it to be seen.
_VISIBLE = 40
#: A dark line on a light one shows against any ink.
_TILE_FRAME = Stroke(WHITE, 0.06), Stroke(INK, 0.025)
_CLASS_FRAME = Stroke(WHITE, 0.2), Stroke(INK, 0.05)
#: The ink of the route through the second maze of a twin.
_NAVY = 0x1B3A8CFF

Marks = NDArray[np.uint8]


class MarkedTile(NamedTuple):
    tile: int
    mark: int = 0


def marks_of(routes: Iterable[Ints], shape: tuple[int, ...], *, ends_only: bool = False) -> Marks:
    """Mark the start and goal of each route, and the sides by which it leaves each of its cells."""
    marks = np.zeros(shape, np.uint8)
    for route in routes:
        marks[*route[0]] |= paths.START
        marks[*route[-1]] |= paths.GOAL
        for side, step in enumerate(() if ends_only else STEPS):
            (moves,) = np.nonzero((np.diff(route, axis=0) == step).all(axis=1))
            marks[*route[moves].T] |= 1 << side
            marks[*route[moves + 1].T] |= 1 << (side ^ 2)
    return marks


def drawings_of(tiles: Indices, marks: Marks | None = None) -> tuple[list[MarkedTile], Indices]:
    """List the different drawings of a map, and give each cell's place in that list, or `EMPTY`."""
    # A drawing's key is its tile and its mark in one int32. Tiles too large for that are numbered
    # first.
    if marks is not None and tiles.max() >= 2 ** (31 - _MARK_BITS):
        plain, numbers = drawings_of(tiles)
        marked, cells = drawings_of(numbers, marks)
        return [MarkedTile(plain[number].tile, mark) for number, mark in marked], cells
    keys = tiles if marks is None else tiles.astype(np.int32) << _MARK_BITS | marks
    cells = np.empty(keys.shape, np.int16)
    # In bands, so that too many are refused at once, and a large map needs no wide copy.
    bands = [np.s_[start : start + _BAND_CELLS] for start in range(0, keys.size, _BAND_CELLS)]
    keys, distinct = keys.ravel(), np.empty(0, keys.dtype)
    for band in bands:
        distinct = np.union1d(distinct, keys[band][keys[band] >= 0])
        if len(distinct) > MAX_DRAWINGS:
            raise LimitError(
                f"the picture has over {MAX_DRAWINGS:,} different tiles, which is the limit; "
                "use fewer colours, or save the indices as .csv or .npy",
                "colours",
            )
    for band in bands:
        cells.ravel()[band] = np.searchsorted(distinct, keys[band], "right") - 1
    if marks is None:
        return [MarkedTile(tile) for tile in distinct.tolist()], cells
    return [MarkedTile(*divmod(key, 2**_MARK_BITS)) for key in distinct.tolist()], cells


@dataclass(frozen=True)
class Art:
    """A style, applied to one set in one palette."""

    style: str
    scheme: Scheme
    inks: Inks

    @classmethod
    def of(cls, style: str, scheme: Scheme, palette: object = None, padded: bool = False) -> Self:
        """A `palette` that is too short repeats.

        If it is `padded`, as the default one is, the style's own inks follow it, and then shades.
        """
        style = as_choice(style, "`style`", STYLES)
        if scheme.kind not in STYLES[style].kinds:
            suited = ", ".join(name for name, other in STYLES.items() if scheme.kind in other.kinds)
            raise InputError(
                f"the {style} style cannot draw {scheme} tiles; choose from {suited}", "style"
            )
        if style == "celtic" and scheme.colours > 3:
            raise InputError(
                "a knot has three kinds of edge; use 2 or 3 `colours`, or another `style`"
            )
        given = () if palette is None else as_palette(palette)
        own = as_palette(STYLES[style].palette)
        if padded or not given:
            given += own[len(given) :]
            return cls(style, scheme, Inks(given, given[3], shaded=True))
        # A route has the fourth ink, unless it would be lost among those of the tiles.
        # Flow tiles have three colours, but both of their directions are water of the one ink.
        under = given[: 2 if scheme.kind == "flow" else scheme.colours]
        offered = (repeated(given, 4)[3], own[3], INK, WHITE)
        route = _first_visible(offered, (*under, NONE), otherwise=own[3])
        art = cls(style, scheme, Inks(given, route, shaded=False))
        if art._is_blank():
            raise InputError(
                f"`palette` would leave the {style} style blank; give two colours that differ"
            )
        return art

    def _is_blank(self) -> bool:
        """Whether the inks are all alike, and the style has no outlines to tell tiles apart by."""
        used = self.inks.palette[: self.scheme.colours]
        if self.scheme.colours == 1 or not all(look_alike(ink, self.ground) for ink in used):
            return False
        # Tile 1 differs from tile 0 in one place. That must show as a new area, in a visible ink.
        bare, other = (list(self._paints(MarkedTile(tile), ground=False)) for tile in (0, 1))
        same_areas = [paint.area for paint in bare] == [paint.area for paint in other]
        return same_areas or all(look_alike(p.colour, self.ground, _VISIBLE) for p in other)

    @property
    def ground(self) -> Colour:
        return self.inks.of(0)

    def scene(
        self,
        drawings: Sequence[MarkedTile],
        cells: Indices,
        *,
        background: Colour = NONE,
        margin: float = 0,
        spacing: float = 0,
        bleed: float = 0,
        labels: bool = False,
        classes: bool = False,
    ) -> Scene:
        """Draw the map that `drawings_of` described. The unit is the side of a tile.

        Each tile runs `bleed` into its neighbours, which look the same there, to hide the seam that
        SVG and PDF viewers leave. With `labels`, each tile shows its index and its border. With
        `classes`, the map is in that layout, and each class is framed.

        >>> Art.of("celtic", Scheme.of()).scene(*drawings_of(np.array([[2, 8]]))).box.width
        2.0
        """
        rows, columns = np.nonzero(cells != EMPTY)
        which, xy = cells[rows, columns], np.stack([columns, -rows], axis=1).astype(np.float64)
        xy *= 1 + spacing
        coats: dict[int, list[tuple[int, Paint]]] = defaultdict(list)
        for number, drawing in enumerate(drawings):
            for paint in self._paints(drawing, ground=background != self.ground):
                coats[paint.depth].append((number, paint))
        layers = [
            _layer(f"coat-{n}", coats[depth], len(drawings), which, xy, bleed)
            for n, depth in enumerate(sorted(coats))
        ]
        if (labels or classes) and not spacing:
            layers += _frames("tiles", xy, np.ones(len(xy), np.int64), spacing, _TILE_FRAME)
        if classes:
            heads = rows % CLASS_ROWS == 0
            sizes = np.add.reduceat(cells != EMPTY, range(0, len(cells), CLASS_ROWS), dtype=int)
            strokes = _CLASS_FRAME[-1:] if spacing else _CLASS_FRAME
            layers += _frames("classes", xy[heads], sizes[sizes > 0], spacing, strokes)
        if labels:
            layers.append(self._labels([str(drawings[n].tile) for n in which], xy))
        height, width = ((count - 1) * (1 + spacing) + 0.5 for count in cells.shape)
        return Scene(Box(-0.5, -height, width, 0.5).grown(margin), layers, background)

    def _paints(self, drawing: MarkedTile, ground: bool) -> Iterator[Paint]:
        if ground:
            yield Paint(0, block(0, 1), self.ground)
        yield from STYLES[self.style].paint(self.scheme, drawing.tile, self.inks)
        if drawing.mark:
            yield from paths.route(self.scheme, *drawing, self._route_inks, self.style)

    @property
    def _route_inks(self) -> tuple[Colour, Colour]:
        """The ink of routes, and that of those on paths of colour 2, as in a twin maze."""
        taken = self.inks.route, self.inks.of(2)
        return self.inks.route, _first_visible((_NAVY, INK, WHITE), taken, otherwise=_NAVY)

    def _labels(self, texts: list[str], xy: Floats) -> Layer:
        """Write each text on a white tag, where it hides the least of its tile."""
        at, digits = complex(STYLES[self.style].label_at), max(map(len, texts), default=1)
        size = min(0.19, 0.6 / digits)
        reach = 0.28 * size * digits - 0.055
        tag = outline(grown(line([at - max(reach, 0.01), at + max(reach, 0.01)]), 0.11))
        chunk = Placements.of(np.zeros(len(xy)), xy, WHITE)
        places = (xy + np.array([at.real, at.imag])).tolist()
        labels = [Label(text, x, y, size, INK) for text, (x, y) in zip(texts, places, strict=True)]
        return Layer("indices", [tag], lambda: [chunk], labels=labels, seams=False)


def _first_visible(inks: Iterable[Colour], beside: Sequence[Colour], otherwise: Colour) -> Colour:
    """Pick the first ink that stands out from all those that it will be seen beside."""
    for ink in inks:
        if not any(look_alike(ink, other, _VISIBLE) for other in beside):
            return ink
    return otherwise


def _frames(
    name: str, xy: Floats, heights: Ints, spacing: float, strokes: Sequence[Stroke]
) -> list[Layer]:
    """Frame columns of tiles, given the middle of each top tile and how many it heads."""
    step = 1 + spacing
    top_left = step * (-0.5 + 0.5j)
    shapes = [
        [Curve.through(top_left + step * np.array([0, 1, 1 - 1j * tall, -1j * tall]))]
        for tall in range(1, CLASS_ROWS + 1)
    ]
    chunk = Placements.of(heights - 1, xy)
    return [Layer(f"{name}-{n}", shapes, [chunk].copy, one) for n, one in enumerate(strokes)]


def _layer(
    name: str, paints: list[tuple[int, Paint]], count: int, which: Indices, xy: Floats, bleed: float
) -> Layer:
    """Place each (drawing's number, paint) on the cells that show that drawing."""
    # Hashing an area is slow, and most paints share theirs, so each object is hashed only once.
    objects = {id(paint.area): paint.area for _, paint in paints}
    areas: dict[Area, int] = {}
    shape_numbers = {key: areas.setdefault(area, len(areas)) for key, area in objects.items()}
    shapes = [outline(area, bleed) for area in areas]
    # A table has a shape and a colour for each drawing, whose nth paint goes in the nth table.
    tables: dict[int, Ints] = defaultdict(partial(np.full, (2, count), EMPTY))
    used = [0] * count
    for number, paint in paints:
        if shapes[shape := shape_numbers[id(paint.area)]]:
            tables[used[number]][:, number] = shape, paint.colour
            used[number] += 1

    def placements() -> Iterator[Placements]:
        for shape_of, colour_of in tables.values():
            (cells,) = np.nonzero(shape_of[which] != EMPTY)
            yield Placements.of(shape_of[which[cells]], xy[cells], colour_of[which[cells]])

    return Layer(name, shapes, placements, seams=False)
