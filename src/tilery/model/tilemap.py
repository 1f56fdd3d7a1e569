"""A map of tiles, and its bitmap. Row 0 is north."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilery.errors import InputError, LimitError
from tilery.model.atlas import Atlas, Picture, Pixels
from tilery.model.colour import NONE, Colour
from tilery.model.tileset import TileSet, flipped

#: The cell that holds no tile.
EMPTY = -1
MAX_PIXELS = 2**28

Cells = NDArray[np.integer[Any]]


def assemble(bitmaps: NDArray[np.uint8], cells: Cells) -> NDArray[np.uint8]:
    """Lay `bitmaps` (n, height, width, ...) out as `cells` says. `EMPTY` cells get the last one.

    >>> assemble(np.uint8([[[1, 2]], [[3, 4]]]), np.array([[0, 1], [1, 1]])).tolist()
    [[1, 2, 3, 4], [3, 4, 3, 4]]
    """
    (count, height, width, *channels), (rows, columns) = bitmaps.shape, cells.shape
    _check_size(columns * width, rows * height)
    # In this order, the lines of tiles are the picture, so each is a single copy.
    lines = np.ascontiguousarray(bitmaps).reshape(count * height, -1)
    picture = np.empty((rows, height, columns, lines.shape[1]), np.uint8)
    step = 1 + 2**16 // (height * columns + 1)
    for row in range(0, rows, step):
        which = cells[row : row + step, None].astype(np.intp) * height + np.arange(height)[:, None]
        lines.take(which, axis=0, out=picture[row : row + step], mode="wrap")
    return picture.reshape(rows * height, columns * width, *channels)


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise LimitError(
            f"the picture would be {width:,} x {height:,}, over the limit of {MAX_PIXELS:,} pixels;"
            " use a smaller map or smaller tiles, or save it as .tmx or .csv"
        )


@dataclass(frozen=True, eq=False)
class TileMap:
    tileset: TileSet
    #: For each cell, a row of `tileset.tiles`, or `EMPTY`.
    cells: Cells
    #: The (row, column) of the first cell, in a map that is a chunk of a larger world.
    origin: tuple[int, int] = (0, 0)

    @property
    def atlas(self) -> Atlas:
        return art_of(self.tileset)

    def bitmap(self, background: Colour = NONE) -> Pixels:
        """Draw the map with its own art, as Tiled does."""
        from PIL import Image

        tiles, (width, height) = self.tileset.tiles, cell_size(self.tileset)
        art = [
            flipped(self.atlas.cutout(tile).pixels(), flips)
            for tile, flips in zip(tiles.ids.tolist(), tiles.flips.tolist(), strict=True)
        ]
        shape = (height, width, 4)
        if self.atlas.isometric or any(self.atlas.offset) or any(a.shape != shape for a in art):
            return self._overlaid(art, background)
        _check_size(width, height * len(art))
        strip = np.vstack([*art, np.zeros(shape, np.uint8)])
        if background != NONE:
            page = Image.new("RGBA", strip.shape[1::-1], tuple(background.to_bytes(4)))
            strip = np.asarray(Image.alpha_composite(page, Image.fromarray(strip)))
        return assemble(strip.reshape(-1, *shape), self.cells)

    def _overlaid(self, art: list[Pixels], background: Colour) -> Pixels:
        """Paint tiles that overlap, back to front, each standing on its cell's lower left."""
        from PIL import Image

        (rows, columns), (width, height) = self.cells.shape, cell_size(self.tileset)
        size = (columns * width, rows * height)
        if self.atlas.isometric:
            size = ((rows + columns) * width // 2, (rows + columns) * height // 2)
        _check_size(*size)
        y, x = np.nonzero(self.cells != EMPTY)
        left, bottom = x * width, (y + 1) * height
        if self.atlas.isometric:
            left, bottom = (x - y + rows - 1) * width // 2, (x + y + 2) * height // 2
        order = np.lexsort((left, bottom))
        places = np.stack([left, bottom], axis=1)[order] + self.atlas.offset
        page = Image.new("RGBA", size, tuple(background.to_bytes(4)))
        images = [Image.fromarray(pixels) for pixels in art]
        for tile, (u, v) in zip(self.cells[y, x][order].tolist(), places.tolist(), strict=True):
            page.alpha_composite(images[tile], (u, v - images[tile].height))
        return np.asarray(page)


def art_of(tileset: TileSet) -> Atlas:
    """Return the atlas of a set, for an output that cannot do without one."""
    if tileset.atlas is None:
        raise InputError("this tile set has no art; give it an atlas, or save its indices instead")
    return tileset.atlas


def cell_size(tileset: TileSet) -> tuple[int, int]:
    """The width and height of a cell. In a collection, that of the commonest labelled tile."""
    atlas = art_of(tileset)
    if atlas.isometric or isinstance(atlas.art, Picture):
        return atlas.isometric or atlas.tile_size
    sizes = Counter(atlas.cutout(tile)[3:] for tile in tileset.ids.tolist())
    return max(sizes, key=sizes.__getitem__, default=atlas.tile_size)
