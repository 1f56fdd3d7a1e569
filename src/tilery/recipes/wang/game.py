"""What the jobs that take a user's tile set share: their options, and the views of a map."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tilery._values import as_float, brief
from tilery.errors import InputError, LimitError
from tilery.formats.edge_lists import edges_from_json
from tilery.model.colour import (
    DEFAULT_PALETTE,
    NONE,
    WHITE,
    Colour,
    as_colour,
    as_palette,
    hex_colour,
)
from tilery.model.scene import Scene
from tilery.model.tilemap import EMPTY, Cells, TileMap, art_of
from tilery.model.tileset import TileSet
from tilery.recipes.base import Recipe, Result
from tilery.recipes.options import (
    COLOUR,
    FLAG,
    PALETTE,
    REQUIRED,
    TEXT,
    Source,
    Type,
    choice,
    integer,
    number,
    option,
)
from tilery.recipes.wang.builtin import art_set, with_swatches
from tilery.recipes.wang.picture import MAX_SCENE_CELLS
from tilery.recipes.wang.sources import BUILT_IN, SHEET_LAYOUTS, TILESET, chosen, open_sets
from tilery.wang.art import STYLES
from tilery.wang.classics import CLASSICS, classic
from tilery.wang.draw import Art, Drawing, drawings_of
from tilery.wang.layouts import layout, layout_names
from tilery.wang.scheme import PLACES, Scheme
from tilery.wang.search.board import DEFAULT_TIME_LIMIT
from tilery.wang.swatches import inks, swatch_map
from tilery.wang.terrain import reweighted


def pairs(metavar: str, example: str, read: Callable[[Any, str], object]) -> Type:
    """An option that lists KEY=VALUE, with commas or semicolons between."""

    def read_pairs(value: object, name: str) -> object:
        if isinstance(value, str):  # a comma may also be a key, or mark decimals
            items = re.split(r"[;,]\s*(?=[^;,=]+=|.=)", value.strip().rstrip(";"))
            value = [item.rsplit("=", 1) for item in items]
        listed: Any = list(value.items()) if isinstance(value, Mapping) else value
        if not isinstance(listed, list | tuple) or not all(
            isinstance(item, list | tuple) and len(item) == 2 for item in listed
        ):
            raise InputError(f"{name} must be written like '{example}'")
        return tuple((str(key).strip(), read(item, name)) for key, item in listed)

    return Type(metavar, read_pairs)


def time_limit_option() -> Any:
    return option(number(0), DEFAULT_TIME_LIMIT, "Seconds of searching before giving up.")


def _weight(value: object, name: str) -> float:
    return as_float(value, "a weight", 0)


@dataclass(frozen=True, kw_only=True)
class WithTileSet(Recipe):
    """A job that starts from a tile set."""

    tileset: Source | str | tuple[tuple[object, ...], ...] = option(
        TILESET,
        REQUIRED,
        "A Tiled tile set or map, a sheet image, a list of edge colours in JSON or CSV, or one of: "
        f"{', '.join(BUILT_IN)}.",
        positional=True,
    )
    set: str | None = option(
        TEXT, None, "Which of the file's Wang sets, by name or number; for an image, its kind."
    )
    layout: str | None = option(choice(SHEET_LAYOUTS), None, "How a sheet image is arranged.")
    colours: int | None = option(integer(1, 6), None, "The colours of an image or of built-in art.")
    margin: int = option(integer(0, 4096), 0, "Pixels round a sheet image.")
    spacing: int = option(integer(0, 4096), 0, "Pixels between the tiles of a sheet image.")
    weights: tuple[tuple[str, float], ...] | None = option(
        pairs("TERRAIN=X,...", "Grass=2,Water=0.5", _weight),
        None,
        "Multiply a tile's weight by X for each place that has the terrain.",
    )
    tile_weights: tuple[tuple[Any, float], ...] | None = option(
        pairs("ID=X,...", "29=10,45=0", _weight), None, "Replace the probabilities of tiles."
    )
    palette: tuple[str, ...] | None = option(PALETTE, None, "Inks for built-in art and swatches.")
    background: str | None = option(COLOUR, None, "The colour behind a picture, or none.")
    tile_size: int = option(integer(1, 1024), 32, "Pixels a side, for built-in art and swatches.")
    embed: bool = option(
        FLAG, False, "Copy the tile set into a Tiled map instead of linking to it."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        # Stated by value, so that a stored recipe keeps its colours if the defaults are retuned.
        used = self.art.inks.palette if self.art else as_palette(self.palette or DEFAULT_PALETTE)
        object.__setattr__(self, "palette", tuple(map(hex_colour, used)))

    @cached_property
    def art(self) -> Art | None:
        """The built-in art, if the tile set is that."""
        if not isinstance(self.tileset, str) or self.tileset in CLASSICS:
            return None
        scheme = Scheme.of(self.set or STYLES[self.tileset].kinds[0], self.colours)
        return Art.of(self.tileset, scheme, self.palette)

    @cached_property
    def drawings(self) -> tuple[list[Drawing], Cells]:
        """The tiles of the built-in art, and their sheet."""
        assert self.art
        kind, colours = scheme = self.art.scheme
        return drawings_of(
            layout(self.layout or layout_names(scheme)[0], kind=kind, colours=colours)
        )

    @cached_property
    def sets(self) -> list[TileSet]:
        """Every Wang set that the source has."""
        if self.art:
            drawings, sheet = self.drawings
            return [art_set(self.art, [drawings], sheet, self.tile_size, self.margin, self.spacing)]
        if isinstance(self.tileset, Source):
            about = (self.set, self.layout, self.colours, self.margin, self.spacing)
            sets = open_sets(self.tileset, *about)
        elif isinstance(self.tileset, str):
            sets = [classic(self.tileset)]
        else:
            sets = [edges_from_json(self.tileset, "the tile set")]
        return [s if s.atlas else with_swatches(s, self.inks(s), self.tile_size) for s in sets]

    @cached_property
    def tiles(self) -> TileSet:
        """The one set that the job uses."""
        names_a_kind = len(self.sets) == 1 and str(self.set).strip().lower() in PLACES
        tileset = chosen(self.sets, None if names_a_kind else self.set)
        if self.embed:
            tileset = replace(tileset, atlas=replace(art_of(tileset), path=None))
        return reweighted(tileset, dict(self.weights or ()), dict(self.tile_weights or ()))

    @property
    def referenced(self) -> tuple[Path, ...]:
        return files_of(self.sets)

    def inks(self, tileset: TileSet) -> list[Colour]:
        return inks(tileset, as_palette(self.palette))

    def map_result(
        self, cells: Cells, about: Mapping[str, object], origin: tuple[int, int] = (0, 0)
    ) -> Result:
        """Present a map. `about` goes in its report."""
        tileset, (rows, columns) = self.tiles, cells.shape
        tilemap = TileMap(tileset, cells, origin)
        summary = {"set": tileset.name, "width": columns, "height": rows, **about}
        if len(self.sets) > 1 and self.set is None:
            summary["other_sets"] = [one.name for one in self.sets if one.ids is not tileset.ids]

        def report() -> dict[str, object]:
            counts = np.bincount(cells.ravel() + 1, minlength=len(tileset) + 1)
            ids, tile = np.unique(tileset.tiles.ids, return_inverse=True)
            totals = zip(ids.tolist(), np.bincount(tile, counts[1:]).tolist(), strict=True)
            used = {str(tile): int(total) for tile, total in totals if total}
            return {**summary, "empty": int(counts[0]), "counts": used}

        views = {
            **map_views(tilemap, summary),
            "bitmap": lambda: tilemap.bitmap(self._background(NONE)),
            "scene": lambda: self._scene(cells),
        }
        return Result(self, views, report, _describe, self.referenced)

    def _background(self, usual: Colour) -> Colour:
        if self.background:
            return as_colour(self.background)
        return self.art.ground if self.art else usual

    def _scene(self, cells: Cells) -> Scene:
        if cells.size > MAX_SCENE_CELLS:
            raise LimitError(
                f"a drawing of {cells.size:,} cells is over the limit of {MAX_SCENE_CELLS:,}; "
                "save it as .png, .tmx or .csv"
            )
        tileset, background = self.tiles, self._background(WHITE)
        if self.art:
            drawings, sheet = self.drawings
            shown = np.append(sheet.ravel()[tileset.tiles.ids], EMPTY)[cells]
            return self.art.scene(drawings, shown, background=background)
        scene = swatch_map(tileset, tileset.tiles.patterns, cells, self.inks(tileset))
        return replace(scene, background=background)


def files_of(sets: list[TileSet]) -> tuple[Path, ...]:
    """List the files that sets were read from or refer to, which no output may replace."""
    atlases = {one.atlas for one in sets if one.atlas}
    images = (picture.path for atlas in atlases for picture in atlas.pictures)
    return tuple(filter(None, [*(atlas.path for atlas in atlases), *images]))


def map_views(tilemap: TileMap, summary: Mapping[str, object]) -> dict[str, Callable[[], object]]:
    def grid() -> Cells:
        return np.append(tilemap.tileset.tiles.numbers, EMPTY).take(tilemap.cells)

    return {
        "tilemap": lambda: tilemap,
        "tileset": lambda: tilemap.tileset,
        "bitmap": tilemap.bitmap,
        "grid": grid,
        "document": lambda: {**summary, "tiles": grid()},
    }


def _describe(report: Mapping[str, Any]) -> Iterator[str]:
    seed = f", seed {report['seed']}" if "seed" in report else ""
    yield (
        f"{report['width']}x{report['height']} map of {brief(report['set'])}{seed}: "
        f"{len(report['counts'])} different tiles"
        + (f", {report['empty']:,} empty cells" if report["empty"] else "")
    )
    if report.get("substituted"):
        yield f"{report['substituted']:,} cells lack a tile of their own, and have the nearest."
    if others := report.get("other_sets"):
        yield f"The file also has {', '.join(map(brief, others[:12]))}; choose with --set."
