"""A map of tiles: an array that knows its set. Row 0 is north.

A map's cells are either Wang *indices* of a scheme, or *rows* of a tile set's `tiles`.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilery.errors import InputError
from tilery.model.maps.tileset import TileSet
from tilery.model.savable import Savable, Subject

#: The cell that holds no tile.
EMPTY = -1

Cells = NDArray[np.integer[Any]]


class Call(NamedTuple):
    """The quick call that made a map of indices, and that would make it again."""

    function: Callable[..., Any]
    #: Checked values, which nothing else can change.
    arguments: Mapping[str, Any]


def _plainly(method: Callable[..., Any]) -> Callable[..., Any]:
    """Make a method whose result is not tiles, though NumPy would give it the map's type."""
    return lambda self, *given, **named: method(np.asarray(self), *given, **named)


class TileMap(np.ndarray[Any, np.dtype[np.integer[Any]]], Savable):
    """A map of Wang tiles: a NumPy array that also knows its set. `as_map` makes one of any array.

    Its cells are indices of its `scheme`, or else rows of `tileset.tiles`. Slices and copies keep
    the set. Arithmetic, comparisons and reductions give plain arrays and numbers.

    >>> from tilery import wang
    >>> tiles = wang.random_map((20, 30), kind="corner", colours=3)
    >>> tiles[5:, 8:].scheme, tiles[5:, 8:].origin, type(tiles + 1)
    (Scheme(kind='corner', colours=3), (5, 8), <class 'numpy.ndarray'>)
    """

    _subject = Subject.MAP

    #: The kind of tile and the number of colours, if the cells are indices.
    scheme: tuple[str, int] | None = None
    #: The set whose rows the cells are, if they are not indices.
    tileset: TileSet | None = None
    #: The style of built-in art that suits it, if that is not the usual one for its scheme.
    style: str | None = None
    #: The value that it has in place of `EMPTY`.
    blank: int = EMPTY

    #: How many values of its terrain map were changed so that every edge matches.
    mended: int = 0
    #: A block of rows of its set that repeats beneath it, if its own tiles let that show through.
    ground: Cells | None = None

    _origin: tuple[int, int] = (0, 0)
    #: The call that made this map or the one that it comes from, and the shape that it made.
    _made: tuple[Call, tuple[int, ...]] | None = None
    #: The map that this is a view of.
    _whole: "TileMap | None" = None

    def __array_finalize__(self, source: object) -> None:
        """NumPy calls this on each slice or copy of `source`. Booleans are no longer tiles."""
        if isinstance(source, TileMap) and self.dtype.kind != "b":
            vars(self).update(vars(source))
            if not isinstance(self.base, TileMap):  # it has cells of its own
                self._whole = None
                self._origin = source.origin if self.shape == source.shape else (0, 0)
            elif self._whole is None:  # a view of a view keeps the first whole, and its `_origin`
                self._whole = source

    def __array_wrap__(
        self, array: Any, context: object = None, return_scalar: bool = False
    ) -> Any:
        if array is self:  # changed in place
            return self
        return array[()] if return_scalar else np.asarray(array)

    argmax = _plainly(np.ndarray.argmax)
    argmin = _plainly(np.ndarray.argmin)
    argpartition = _plainly(np.ndarray.argpartition)
    argsort = _plainly(np.ndarray.argsort)
    dot = _plainly(np.ndarray.dot)

    def __reduce__(self) -> tuple[Any, ...]:
        known = {**vars(self), "_origin": self.origin, "_whole": None}
        return _unpickled, (np.asarray(self), known)

    @property
    def origin(self) -> tuple[int, int]:
        """The (row, column) of the first cell in a larger world. A plain slice has its own."""
        whole, (top, left) = self._whole, self._origin
        if whole is None or self.ndim != 2 or self.strides != whole.strides:
            return top, left
        # A slice is placed by its address, so that indexing needs no method of ours to slow it.
        offset = self.ctypes.data - whole.ctypes.data
        if whole.flags.c_contiguous:
            down, across = divmod(offset // self.itemsize, whole.shape[1])
            return top + down, left + across
        return top, left

    @property
    def values(self) -> NDArray[np.int64]:
        """For a map of a set from `learn`, its cells in the example's own numbers; -1 is empty."""
        values = None if self.tileset is None else self.tileset.values_at(np.asarray(self))
        if values is None:
            # Not a refusal: other libraries ask any array whether it has `values`.
            raise AttributeError("only a map of a set from `learn` has values")
        return values

    def save(self, path: str | PathLike[str], **options: Any) -> None:
        """Write the map to `path`, in the format that its extension names. Returns nothing.

        The `options` are the commands': `style`, `palette`, `background`, `tile_size`, `pixels`,
        `labels`, `margin`, `spacing` and `embed`, and for a route, `solve`, `ends`, `start` and
        `goal`. The file carries a recipe that remakes it.

        >>> from tilery import wang
        >>> wang.maze((20, 30)).save("maze.png", solve=True, tile_size=16)
        """
        super().save(path, **options)

    def _repr_svg_(self) -> None:
        """A map is always shown as a bitmap."""

    def _repr_png_(self) -> bytes | None:
        if self.ndim == 2:  # any other part of a map, or one that is no longer valid, is just text
            with suppress(InputError):
                return super()._repr_png_()
        return None


def map_of(
    cells: Cells, origin: tuple[int, int] = (0, 0), call: Call | None = None, **known: Any
) -> TileMap:
    """Make a map that shares `cells`, which must be valid. `known` are its attributes."""
    tilemap = np.asarray(cells).view(TileMap)
    vars(tilemap).update(known, _origin=origin, _made=call and (call, tilemap.shape))
    return tilemap


def call_of(tilemap: TileMap) -> Call | None:
    """Return the call that made a map, unless this is only a part of it, or has been edited."""
    if tilemap._made is None or tilemap._made[1] != tilemap.shape or tilemap.dtype.kind not in "iu":
        return None
    call = tilemap._made[0]
    return call if np.array_equal(tilemap, call.function(**call.arguments)) else None


def first_call_of(tilemap: TileMap) -> Call | None:
    """Return the call that made a map, or the one that it was cut or changed from."""
    return tilemap._made[0] if tilemap._made else None


def _unpickled(cells: Cells, known: dict[str, Any]) -> TileMap:
    tilemap = cells.view(TileMap)
    vars(tilemap).update(known)
    return tilemap


def tileset_of(tilemap: TileMap) -> TileSet:
    """Return the set of a map that is known to hold rows."""
    assert tilemap.tileset is not None
    return tilemap.tileset


def layers_of(tilemap: TileMap) -> list[TileMap]:
    """List what to draw, from the bottom: a map's ground, if it has one, and then the map."""
    if (ground := tilemap.ground) is None:
        return [tilemap]
    for axis, (start, length) in enumerate(zip(tilemap.origin, tilemap.shape, strict=True)):
        ground = ground.take((start % ground.shape[axis] + np.arange(length)), axis, mode="wrap")
    return [map_of(ground, tilemap.origin, tileset=tilemap.tileset), tilemap]


def row_counts(tilemap: TileMap) -> NDArray[np.int64]:
    """Count the cells that hold each row of a map's tile set."""
    rows, cells = len(tileset_of(tilemap)), np.asarray(tilemap).ravel()
    # In bands, to spare a wide copy. The 1 puts `EMPTY` in the first bin, which is then dropped.
    bands = np.array_split(cells, 1 + cells.size // 2**20)
    bins = (np.add(band, 1, dtype=np.intp) for band in bands)
    counts = (np.bincount(band, minlength=rows + 1)[1:] for band in bins)
    return sum(counts, np.zeros(rows, np.int64))
