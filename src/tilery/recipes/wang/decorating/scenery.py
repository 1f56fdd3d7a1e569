"""A level as ground and things.

A layer is *ground* if it is the lowest that shows, or covers most of the level, or mostly has Wang
labels. The others are *upper* layers. A tile with Wang labels is ground in any layer. A layer that
is hidden or translucent has no things of its own, but its tiles go with the thing in whose cells
they lie, as collisions and shadows do.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from tilery.formats.maps.conversion.contents import Contents, ShownTile, offset_of
from tilery.formats.maps.conversion.geometry import fit_in_cell, fit_of_object, turn_of
from tilery.formats.maps.conversion.syntaxes import typed
from tilery.formats.maps.tiled.additions import LayerName, named_layers
from tilery.formats.maps.tiled.editing import LevelEdit
from tilery.formats.maps.tiled.layers import CellBox
from tilery.formats.maps.tiled.levels import TiledLevel
from tilery.formats.maps.tiled.syntax import Document
from tilery.model.maps.tileset import FLIP_H, FLIP_V, TRANSPOSE, flipped
from tilery.recipes.wang.decorating.terrains import are_labelled
from tilery.recipes.wang.inputs.lattice import on_lattice
from tilery.wang.decorating.grouping import LaidTile, Silhouette, groups_of
from tilery.wang.decorating.sites import MAX_SPAN, Footprint
from tilery.wang.scheme import STEPS
from tilery.wang.search.pieces import Mask

MAX_CELLS = 2**24
#: Art may reach this share of a cell into the next without taking it.
_SLACK = 0.01
_CUT_OFF = "things that its rim cuts off"


class TileObject(NamedTuple):
    layer: LayerName
    #: As the file has it, and so without what its template gives it.
    node: Document
    #: Its position, from the corner of the first cell of its footprint.
    offset: complex


class Thing(NamedTuple):
    """Some tiles, or else one tile object."""

    footprint: Footprint
    tiles: Sequence[LaidTile] = ()
    object: TileObject | None = None


class Scenery:
    def __init__(self, level: TiledLevel) -> None:
        #: If it is packed, only its ground can be read: its objects are not where its cells are.
        self.level = level.packed() if level.box.area > MAX_CELLS else level.unpacked()
        self.contents = Contents(LevelEdit(self.level, ()))
        self.layers = named_layers(self.contents.document)
        #: The name and the gids of each tile layer.
        self.names = [name for name in self.layers if name.holds_tiles]
        self.gids = [on_lattice(self.level, self.level.gids(n), 0) for n in range(len(self.names))]
        self.showing = [n for n, layer in enumerate(level.file.layers) if layer.opacity]

    @cached_property
    def area(self) -> Mask:
        """The cells that are part of the level."""
        having = [n for n, layer in enumerate(self.level.file.layers) if layer.chunks]
        stored = np.any([self.level.stored(n) for n in having or [0]], axis=0)
        return on_lattice(self.level, stored, False)

    @cached_property
    def has_labelled_ground(self) -> bool:
        return any(self._is_mostly_labelled(layer) for layer in self.usual_ground())

    def _is_mostly_labelled(self, layer: int) -> bool:
        gids = self.gids[layer]
        return bool(are_labelled(self.level, gids[gids > 0]).mean() > 0.5)

    def usual_ground(self) -> list[int]:
        """List the layers that are ground, unless the user says otherwise."""
        painted = [n for n in self.showing if self.gids[n].any()]
        cells = np.count_nonzero(self.area)
        ground = painted[:1]
        for layer in painted[1:]:
            if 2 * np.count_nonzero(self.gids[layer]) > cells or self._is_mostly_labelled(layer):
                ground.append(layer)
        return ground

    # Tiled's positions are in a plane in which cells are all the same two steps apart.

    @cached_property
    def _cell_steps(self) -> tuple[complex, complex]:
        """The steps to the next column of the lattice, and to its next row."""
        grid = self.contents.grid
        if self.level.staggered:
            return complex(grid.width, grid.height) / 2, complex(-grid.width, grid.height) / 2
        return grid.height if grid.has_diamonds else grid.width, 1j * grid.height

    @cached_property
    def _origin(self) -> complex:
        (across, down), box, grid = self._cell_steps, self.level.box, self.contents.grid
        if self.level.lattice is None:
            return box.left * across + box.top * down
        lower_left = complex(grid.corners(np.array(box.left), np.array(box.top)))
        row, column = (int(part[0, 0]) for part in self.level.lattice)
        return lower_left + complex(grid.width / 2, -grid.height) - column * across - row * down

    def corner_of(self, row: int, column: int) -> complex:
        across, down = self._cell_steps
        return self._origin + column * across + row * down

    def cell_in_tiled(self, row: int, column: int) -> tuple[int, int]:
        """Give the X and Y that Tiled shows for a cell."""
        if self.level.lattice is not None:
            rows, columns = self.level.lattice
            row, column = np.argwhere((rows == row) & (columns == column))[0]
        return int(self.level.box.left + column), int(self.level.box.top + row)

    def _cells_under(self, points: Sequence[complex]) -> CellBox:
        """Return the least box of cells that holds some points."""
        across, down = self._cell_steps
        area = (across.conjugate() * down).imag
        steps = [point - self._origin for point in points]
        columns = [(step.conjugate() * down).imag / area for step in steps]
        rows = [(across.conjugate() * step).imag / area for step in steps]
        top, left = floor(min(rows) + _SLACK), floor(min(columns) + _SLACK)
        bottom, right = ceil(max(rows) - _SLACK), ceil(max(columns) - _SLACK)
        return CellBox(top, left, max(1, bottom - top), max(1, right - left))

    def _tile_box(self, laid: LaidTile) -> CellBox:
        """The cells that a tile hides. Among diamonds, a tile stands up, and has just its own."""
        tile, grid = self.contents.tile(laid.gid), self.contents.grid
        own = CellBox(laid.row, laid.column, 1, 1)
        if tile is None or grid.has_diamonds or tile.size == grid.cell:
            return own
        fit = fit_in_cell(tile.atlas, tile.size, tile.flips, grid.cell)
        middle = self.corner_of(laid.row + 1, laid.column) + fit.centre
        half = complex(*fit.drawn_size(tile.size, tile.flips)) / 2
        return CellBox.enclosing([own, self._cells_under([middle - half, middle + half])])

    def _object_box(self, node: Document, shift: complex) -> CellBox:
        position, grid = complex(node.get("x", 0), node.get("y", 0)), self.contents.grid
        tile = self.contents.tile(node.get("gid", 0))
        if tile is None:
            return self._cells_under([position + shift])
        fit = fit_of_object(tile.atlas, tile.size, node, grid)
        if self.level.staggered:
            return self._cells_under([position + fit.centre.real - 0.5j * grid.height])
        if grid.has_diamonds:  # it stands on the lowest corner of its cell
            return self._cells_under([position - sum(self._cell_steps) / 2])
        half = complex(*fit.drawn_size(tile.size, 0)) / 2
        corners = (half, -half, half.conjugate(), -half.conjugate())
        return self._cells_under(
            [position + shift + (fit.centre + c) * turn_of(node) for c in corners]
        )

    def _objects(self) -> Iterator[tuple[LayerName, int, Document, CellBox]]:
        """Yield the tile objects and points on the map, each with its place in its layer."""
        for name, lineage in self.layers.items():
            is_far = any(one.get(f"parallax{axis}", 1) != 1 for one in lineage for axis in "xy")
            if is_far:
                continue
            for index, node in enumerate(lineage[-1].get("objects", ())):
                if node.get("gid") or node.get("point"):
                    yield name, index, node, self._object_box(node, offset_of(*lineage))

    def _laid(self, layers: Collection[int]) -> list[LaidTile]:
        return [
            LaidTile(layer, row, column, int(self.gids[layer][row, column]))
            for layer in layers
            for row, column in np.argwhere(self.gids[layer]).tolist()
        ]

    def taken(self, upper: Collection[int]) -> Mask:
        """Mark the cells that hold a point or a tile object, or a tile of an `upper` layer."""
        whole, taken = CellBox(0, 0, *self.area.shape), np.zeros_like(self.area)
        boxes = [box for *_, box in self._objects()]
        for layer in upper:
            taken |= self.gids[layer] > 0
        if any(atlas.tile_size != self.level.cell for atlas in self.contents.atlases):
            boxes += map(self._tile_box, self._laid(upper))
        for box in boxes:
            taken[box.within(whole)] = True
        return taken

    def things(self, layers: Collection[LayerName]) -> tuple[list[Thing], Counter[str]]:
        """List the things in some layers. Also count those that are left out, by the reason."""
        things, left_out = [], Counter[str]()
        for found in (*self._groups(layers), *self._tile_objects(layers)):
            if isinstance(found, str):
                left_out[found] += 1
            elif max(found.footprint.cells.shape) > MAX_SPAN:
                left_out[f"things over {MAX_SPAN} cells across"] += 1
            elif not self._holds(found.footprint):
                left_out[_CUT_OFF] += 1
            else:
                things.append(found)
        objects = (one for name in layers for one in self.layers[name][-1].get("objects", ()))
        if shapes := sum(not one.get("gid") for one in objects):
            left_out["objects that are not tiles"] = shapes
        return things, left_out

    def _holds(self, footprint: Footprint) -> bool:
        box = CellBox(footprint.top, footprint.left, *footprint.cells.shape)
        return bool(self.area[box.within(CellBox(0, 0, *self.area.shape))].sum() == box.area)

    def _groups(self, layers: Collection[LayerName]) -> Iterator[Thing | str]:
        upper = [n for n, name in enumerate(self.names) if name in layers]
        solid = [n for n in upper if self.level.file.layers[n].opacity >= 1]
        laid = self._laid(solid)
        silhouettes = self._silhouettes(laid)
        hidden = defaultdict(list)
        for one in self._laid([n for n in upper if n not in solid]):
            hidden[one.row, one.column].append(one)

        parts = [one for one in laid if one.gid in silhouettes]
        for group in groups_of(parts, silhouettes, self.area):
            footprint = self._footprint_of(group.tiles)
            covered = (np.argwhere(footprint.cells) + footprint[:2]).tolist()
            tiles = group.tiles + [one for y, x in covered for one in hidden[y, x]]
            yield Thing(footprint, tiles) if group.is_whole else _CUT_OFF

    def _footprint_of(self, tiles: Sequence[LaidTile]) -> Footprint:
        boxes = [*map(self._tile_box, tiles)]
        whole = CellBox.enclosing(boxes)
        cells = np.zeros(whole.shape, np.bool_)
        for box in boxes:
            cells[box.within(whole)] = True
        return Footprint(whole.top, whole.left, cells)

    def _silhouettes(self, laid: Sequence[LaidTile]) -> dict[int, Silhouette]:
        """Find the silhouette of each gid that may be part of a thing: one that is no terrain."""
        gids = np.unique(np.array([one.gid for one in laid], np.uint32))
        unlabelled = gids[~are_labelled(self.level, gids)]
        shown = {gid: self.contents.tile(gid) for gid in unlabelled.tolist()}
        return {gid: self._silhouette(gid, tile) for gid, tile in shown.items() if tile}

    def _silhouette(self, gid: int, tile: ShownTile) -> Silhouette:
        width, height = self.level.cell
        art = flipped(tile.atlas.cutout(tile.id).pixels(), tile.flips)
        if self.contents.grid.has_diamonds or art.shape[:2] != (height, width):
            return Silhouette(np.zeros((height, width), np.bool_), (0, 0, 0, 0))
        return Silhouette(art[..., 3] > 0, tuple(_on_sheet(gid, tile, *step) for step in STEPS))

    def _tile_objects(self, layers: Collection[LayerName]) -> Iterator[Thing | str]:
        as_written = named_layers(typed(self.level.file.about, str))
        objects = [found for found in self._objects() if found[2].get("gid")]
        names = Counter(node.get("name") for _, _, node, _ in objects)
        for layer, index, node, box in objects:
            if layer not in layers or not all(n.get("visible", 1) for n in self.layers[layer]):
                continue
            is_linked = any(one["type"] == "object" for one in node.get("properties", ()))
            if is_linked or (node.get("name") and names[node["name"]] == 1):
                yield "objects with a unique name or a link to another"
                continue
            written = as_written[layer][-1]["objects"][index]
            offset = complex(node.get("x", 0), node.get("y", 0)) - self.corner_of(*box[:2])
            cells = np.broadcast_to(True, box.shape)
            yield Thing(Footprint(*box[:2], cells), object=TileObject(layer, written, offset))


def _on_sheet(gid: int, tile: ShownTile, down: int, across: int) -> int:
    """Give the gid that continues a tile's sheet one step away, as the tile is flipped; or 0."""
    if tile.flips & FLIP_H:
        across = -across
    if tile.flips & FLIP_V:
        down = -down
    if tile.flips & TRANSPOSE:
        down, across = across, down
    columns, rows = tile.atlas.grid
    if not columns:  # a collection has no sheet
        return 0
    row, column = divmod(tile.id, columns)
    is_on_it = 0 <= row + down < rows and 0 <= column + across < columns
    return gid + down * columns + across if is_on_it else 0
