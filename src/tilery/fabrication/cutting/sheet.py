"""A sheet for a laser or a router: what to engrave, then what to cut, and the outline last.

On a *shared* sheet the tiles lie together, so one cut serves two. A *lattice* keeps a strut along
each edge, and the tiles fall out. `parts.py` makes the sheets of separate tiles. The *frame* is a
border that is left round the tiles, and the *kerf* is the width that the cutter takes away. A
tile's number and its *mark*, an arrow that shows how it is turned, go in its hub (see `kit.py`).
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from tilery.fabrication.cutting import numerals
from tilery.fabrication.cutting.jigsaw import without_scraps
from tilery.fabrication.cutting.strokes import WELD, Edges, chain, inner_first, serpentine, travel
from tilery.fabrication.geometry import moved
from tilery.fabrication.kit import Kit, Placed, TileType, arrow, clip, whole_tiles
from tilery.fabrication.lattice import openings
from tilery.model.colour import INK, NONE, Colour
from tilery.model.curve import Curve
from tilery.model.region import Geometry, Region, rings_of
from tilery.model.scene import Label, Layer, Placements, Scene, Shape, Stroke
from tilery.model.segments import Points, Rows, Segments, as_xy

#: Cutting programs make one job of each colour, and these are in all their default palettes.
ENGRAVE, CUT, OUTLINE = (Stroke(colour, 0.1) for colour in (0x000000FF, 0xFF0000FF, 0x0000FFFF))
_SHEET = Stroke(0xB8BEC9FF, 0.1)


@dataclass(frozen=True)
class Cutting:
    """All that is cut and engraved on one sheet of material, which is the `region`."""

    region: Region
    kit: Kit
    #: The tiles that can be engraved, in the order of their numbers.
    tiles: Placed
    #: The strokes, in the order of cutting.
    cuts: Sequence[Curve]
    #: How many things fall out of the sheet, besides any frame and the waste.
    pieces: int
    outline: Sequence[Curve] = ()
    #: How many tiles the region's edge cuts through, or how many of `tiles` are a floor's pieces.
    clipped: int = 0
    #: The number to engrave on each of `tiles`, if they do not count from 1. A 0 is left off.
    numbers: Rows | None = None
    stitches: Sequence[Curve] = ()
    #: For a floor: the colour of the sheet. Only the cut pieces then have numbers.
    colour: Colour | None = None
    #: For a puzzle: its pieces that hold no whole tile, each as a type that is already in place,
    #: with the turn of the tile that it was cut from.
    rim_pieces: Sequence[tuple[TileType, complex]] = ()
    #: What is left of the art of the tiles that the region's edge cuts through.
    rim_art: Sequence[Shape] = ()

    def whole_tiles(self) -> Counter[str]:
        """Count the whole tiles of each shape."""
        shapes = self.kit.shapes_of(self.tiles)
        if self.colour is not None:
            shapes = shapes[self.numbers == 0]
        return Counter(self.kit.shapes[shape].name for shape in shapes.tolist())

    @property
    def cut_length(self) -> float:
        return float(Segments.of([*self.cuts, *self.outline]).lengths.sum())

    @property
    def travel(self) -> float:
        """The length of the moves between cutting strokes."""
        return travel([*self.cuts, *self.outline])

    def scene(self, *, numbers: bool = False, mark: bool = False, stock: bool = False) -> Scene:
        """Draw the sheet at true size, perhaps with the outline of the `stock` that is cut."""
        layers = [
            Layer.of("sheet", [self.region.rings] if stock else [], stroke=_SHEET),
            self._engraving(numbers, mark),
            Layer.of("stitch", [[stroke] for stroke in self.stitches], stroke=ENGRAVE),
            Layer.of("cut", [[stroke] for stroke in self.cuts], stroke=CUT),
            Layer.of("cut-outline", [[stroke] for stroke in self.outline], stroke=OUTLINE),
        ]
        return Scene(self.region.box, [layer for layer in layers if layer.shapes], in_mm=True)

    def _engraving(self, numbers: bool, mark: bool) -> Layer:
        kit, tiles = self.kit, self.tiles
        shapes: list[Shape] = []
        chunks = []

        def add(drawings: Sequence[Shape], which: Rows, at: Points, fill: int = NONE) -> None:
            if any(drawings):
                chunks.append(Placements.of(which + len(shapes), as_xy(at), fill))
                shapes.extend(drawings)

        def add_in_place(drawings: Sequence[Shape], fill: int = NONE) -> None:
            add(drawings, np.arange(len(drawings)), np.zeros(len(drawings), complex), fill)

        art = kit.posed([shape.art for shape in kit.shapes])
        add(art, tiles.poses, tiles.at, ENGRAVE.colour)
        add_in_place(self.rim_art, ENGRAVE.colour)
        if mark:
            ends = (0.7, 0.93) if numbers else (-0.3, 0.4)  # the arrow makes way for a number
            add(kit.posed([[arrow(s, *ends)] for s in kit.shapes]), tiles.poses, tiles.at)
            add_in_place([[arrow(piece, *ends, turn)] for piece, turn in self.rim_pieces])
        if numbers:
            for digits, which, at in self._numerals():
                add(digits, which, at)
        return Layer("engrave", shapes, lambda: chunks, ENGRAVE)

    def _numerals(self) -> Iterator[tuple[list[Shape], Rows, Points]]:
        """For each size of number, yield the ten digits, which of them to engrave, and where."""
        kit, tiles = self.kit, self.tiles
        numbers = np.arange(1, len(tiles.at) + 1) if self.numbers is None else self.numbers
        hub_radii = np.array([shape.hub[1] for shape in kit.shapes])
        # Tiles have numbers of one size, but a floor's pieces may be tiny. Each of those gets what
        # fits its own hub, up to a radius of 12 mm.
        largest = hub_radii.min() if self.colour is None else 12
        hubs, radii = kit.hubs_of(tiles), hub_radii[kit.shapes_of(tiles)]
        if self.rim_pieces:  # their numbers follow those of the whole tiles
            rim_hubs, rim_radii = map(
                np.array, zip(*(one.hub for one, _ in self.rim_pieces), strict=True)
            )
            order = serpentine(rim_hubs, 0.7 * kit.span)
            hubs, radii = np.append(hubs, rim_hubs[order]), np.append(radii, rim_radii[order])
            numbers = np.arange(1, len(hubs) + 1)
        radii = radii.clip(max=largest)
        for radius in np.unique(radii[numbers > 0]).tolist():
            rows = radii == radius
            height = numerals.fitting(numbers.max(), radius)
            which, at = numerals.numbered(numbers[rows], hubs[rows], height)
            yield numerals.digits(height), which, at


def shared_sheet(
    kit: Kit,
    region: Region,
    *,
    fill: bool,
    frame: float,
    smallest: float,
    kerf: float,
    vary: Callable[[Kit, Placed, Geometry], tuple[Kit, Placed]] | None = None,
) -> Cutting:
    """Cut the tiling as it lies, each edge once: its whole tiles, or all the region if `fill`.

    A piece under the `smallest` share of a tile joins its neighbour. So does such a part of a
    piece, if it hangs on a neck at the rim. `vary` may give each tile an outline of its own.
    """
    inside = kit.field(region, frame, "frame")
    tiles = kit.lay(inside) if fill else whole_tiles(kit, inside)
    if vary:
        kit, tiles = vary(kit, clip(kit.posed(), tiles, inside).tiles if fill else tiles, inside)
    if not fill:
        edges = Edges.of(kit.posed(), tiles.poses, tiles.at)
        cuts = chain(edges.placed().take(edges.shared))
        outline = inner_first([*edges.loops(), *(region.rings if frame else [])])
        return Cutting(region, kit, _in_reading_order(kit, tiles), cuts, len(tiles.at), outline)
    cut = clip(kit.posed(), tiles, inside)
    within = _within(Edges.of(kit.posed(), cut.tiles.poses, cut.tiles.at), inside)
    puzzle = without_scraps(kit, cut, within, smallest, kerf, inside)
    outline = inner_first([*region.rings, *(rings_of(inside) if frame else [])])
    tiles = _in_reading_order(kit, cut.tiles.take(cut.whole))
    rim_pieces = [
        (TileType("piece", rings_of(part)[0]), kit.poses[pose].turn)
        for part, pose in zip(puzzle.rim_parts, cut.tiles.poses[puzzle.rim_rows], strict=True)
    ]
    return Cutting(
        region,
        kit,
        tiles,
        chain(puzzle.edges),
        puzzle.pieces,
        outline,
        clipped=int((~cut.whole).sum()),
        rim_pieces=rim_pieces,
        rim_art=_art_within(kit, cut.tiles.take(~cut.whole), inside),
    )


def _art_within(kit: Kit, tiles: Placed, polygon: Geometry) -> list[Shape]:
    """Put the art of some tiles in its place, and cut it to a polygon."""
    if not any(shape.art for shape in kit.shapes):
        return []
    cut = clip(kit.posed([shape.art for shape in kit.shapes]), tiles, polygon)
    return [moved(cut.shapes[left], 1, at) for left, at in zip(cut.left, cut.tiles.at, strict=True)]


def _within(edges: Edges, polygon: Geometry) -> Segments:
    """Cut edges to a polygon. Cut as tiles, two neighbours might split one arc differently."""
    placed = edges.placed()
    # No point of an edge is further from its middle than its length, so most need no cutting.
    deep = polygon.buffer(-placed.lengths.max(), quad_segs=4)
    is_deep = shapely.contains_xy(deep, as_xy(placed.middles))

    # Each other edge is clipped as if it were a tile, whose pose is one of the table's rows.
    rows, poses = np.unique(edges.rows[~is_deep], return_inverse=True)
    table = edges.table.take(rows)
    ends = as_xy(np.column_stack([table.starts, table.ends]))
    bulges = np.column_stack([table.bulges, np.zeros(len(rows))])
    drawn = [[Curve(*edge, closed=False)] for edge in zip(ends, bulges, strict=True)]
    cut = clip(drawn, Placed(poses, edges.at[~is_deep], poses), polygon)
    left = Edges.of(cut.shapes, cut.left, cut.tiles.at).placed()
    # What runs along the polygon's edge is cut with the outline, whose arcs are true.
    verge = polygon.boundary.buffer(10 * WELD, quad_segs=2)
    points = left.starts, left.ends, left.middles
    along = [shapely.contains_xy(verge, z.real, z.imag) for z in points]
    columns = zip(placed.take(is_deep), left.take(~np.all(along, axis=0)), strict=True)
    return Segments._make(map(np.concatenate, columns))


def lattice_sheet(
    kit: Kit, region: Region, strut: float, *, fill: bool, frame: float, kerf: float
) -> Cutting:
    """Cut an opening for each tile, half a kerf inside its edge, so struts are true to size."""
    inside = kit.field(region, max(frame, strut) + kerf, "frame" if frame else "struts")
    found = openings(kit, inside, strut + kerf, "struts", fill=fill)
    order = serpentine(np.array([complex(*ring.points.mean(axis=0)) for ring in found]))
    no_tiles = Placed(np.empty(0, np.intp), np.empty(0, complex), np.empty(0, np.intp))
    cuts = [found[row] for row in order]
    return Cutting(region, kit, no_tiles, cuts, region.parts, inner_first(region.rings))


def overview(sheets: Sequence[Scene], names: Sequence[str]) -> Scene:
    """Draw sheets of one size in a grid, each above its name."""
    box = sheets[0].box
    em = box.width / 18
    step = complex(box.width + em, -box.height - 2.5 * em)
    # The grid is about half as wide again as it is high.
    columns = min(len(sheets), math.ceil(math.sqrt(1.5 * len(sheets) * -step.imag / step.real)))
    layers: list[Layer] = []
    for number, (sheet, name) in enumerate(zip(sheets, names, strict=True)):
        dx, dy = number % columns * step.real, number // columns * step.imag
        words = name.replace("-", " ").strip()
        label = Label(words, box.x0 + dx, box.y0 + dy - em, em, INK, "start")
        for layer in (Layer.of("name", [], labels=[label]), *sheet.layers):
            chunks = [chunk._replace(xy=chunk.xy + np.array([dx, dy])) for chunk in layer.chunks()]
            layers.append(replace(layer, placements=chunks.copy))
    page = box._replace(x1=box.x1 + (columns - 1) * step.real, y0=box.y0 + dy - 1.5 * em)
    return Scene(page.grown(em / 2), layers, in_mm=True)


def _in_reading_order(kit: Kit, tiles: Placed) -> Placed:
    # A band is a little lower than a tile's span, so that it holds about one row of tiles.
    return tiles.take(serpentine(kit.hubs_of(tiles), 0.7 * kit.span))
