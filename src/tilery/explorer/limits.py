"""How much work one request may ask for. The command line goes much further."""

import math
from collections.abc import Iterator
from typing import Any

from tilery.errors import LimitError

MAX_TILES = 500_000
MAX_CELLS = 256 * 256
MAX_BOARD_TILES = 1000
MAX_SIDE_PIXELS = 8192
MAX_TILE_PIXELS = 128
MAX_WANG_COLOURS = 4
#: For what cannot be sized in advance, such as a search.
MAX_SECONDS = 120


class TooLargeError(LimitError):
    def __init__(self, field: str, amount: float, unit: str, limit: int) -> None:
        super().__init__(
            f"that is {amount:,.0f} {unit}, and the explorer stops at {limit:,}; "
            "ask for less, or use the command line"
        )
        self.field = field


def refuse_over(field: str, amount: float, unit: str, limit: int) -> None:
    if amount > limit:
        raise TooLargeError(field, amount, unit, limit)


def check(recipe: Any) -> None:
    """Refuse a recipe whose fields alone show it to be too large."""
    for measure in _measures(recipe):
        refuse_over(*measure)


def _measures(recipe: Any) -> Iterator[tuple[str, float, str, int]]:
    if pixels := getattr(recipe, "pixels", None):
        side = pixels if isinstance(pixels, int) else max(pixels)
        yield "pixels", side, "pixels a side", MAX_SIDE_PIXELS
    if recipe.kind in ("wang maze", "wang autotile"):
        yield "tile_size", recipe.tile_size or 0, "pixels a tile", MAX_TILE_PIXELS
    if recipe.kind == "wang maze":
        yield "size", math.prod(recipe.size or ()), "cells", MAX_CELLS
    if recipe.kind == "wang autotile":
        yield "colours", recipe.colours or 0, "colours", MAX_WANG_COLOURS
        if isinstance(recipe.terrain, tuple):
            yield "terrain", sum(map(len, recipe.terrain)), "cells", MAX_CELLS
    if recipe.kind == "palago board":
        yield "tiles", len(recipe.tiles.tiles), "tiles", MAX_BOARD_TILES
