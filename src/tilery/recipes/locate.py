"""`tilery locate` and `tilery.locate`: from bare tiles to the tiling that holds them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any

from tilery._runtime.lazy import lazy
from tilery._runtime.values import DEFAULT_SEED
from tilery.errors import InputError, blaming
from tilery.formats.files import as_path
from tilery.model.lengths import counted
from tilery.model.page import PixelSize
from tilery.model.scene import Scene
from tilery.model.table import Table
from tilery.recipes.base import Recipe, Report, Result, constant
from tilery.recipes.options import REQUIRED, Field, Options, changed, group, option
from tilery.recipes.options.look import LookOptions
from tilery.recipes.options.motif import MotifOptions
from tilery.recipes.options.picture import PageOptions, pixels_unless
from tilery.recipes.options.region import REGION_HELP, RegionOptions
from tilery.recipes.options.tiling import FAMILY, Family, TilingOptions, tiling
from tilery.recipes.options.types import TEXT, Type, integer
from tilery.recipes.options.window import WindowOptions
from tilery.tilings import APERIODIC, RULE_FILES
from tilery.tilings.definition import Definition
from tilery.tilings.locating import USUAL_FORCED

if TYPE_CHECKING:
    from tilery.model.region import Region
    from tilery.tilings.locating.located import DeadEndError, Located
    from tilery.tilings.locating.pictures import Continuation
    from tilery.tilings.locating.polygons import NoPatchError, Polygons
    from tilery.tilings.patch import Patch

_FAMILIES = *APERIODIC, *RULE_FILES
#: It is left as it was given, since reading it may take a layer too.
LAID = Type("FILE", lambda value, name: value, accepts_file=True)
LAID_HELP = "The tiles, as polygons in an SVG, DXF, JSON, GeoJSON or CSV file, or as x,y x,y; ..."


def as_polygons(value: object, layer: str | None = None) -> "Polygons":
    """Read a `Path`, an upload, or anything that `Polygons.of` takes. Text never names a file."""
    from tilery.formats.regions import RegionFile
    from tilery.formats.tile_polygons import read_polygons
    from tilery.tilings.locating.polygons import Polygons

    with blaming("laid"):
        if isinstance(value, PathLike | RegionFile):
            return read_polygons(value if isinstance(value, RegionFile) else as_path(value), layer)
        if layer is not None:
            raise InputError("only a file has layers; leave out `layer`")
        return value if isinstance(value, Polygons) else Polygons.of(value)


def _read_region(value: object, name: str) -> "Region":
    return RegionOptions().read(value)


class ContinuationOptions(Options):
    """How much to show of the tiling that holds some tiles, and how."""

    heading = "Continuation"

    box: tuple[float, ...] | None = changed(
        WindowOptions.box,
        help="Continue over this box, in the tiles' coordinates.  [default: round the forced ones]",
        heading=heading,
    )
    region: "Region | None" = option(
        Type("SHAPE|FILE", _read_region, accepts_file=True), None, f"Or over this. {REGION_HELP}"
    )
    max_forced: int = option(integer(0), USUAL_FORCED, "The most forced tiles to find.")
    supertiles: tuple[int, ...] | None = changed(LookOptions.supertiles)
    arcs: bool = changed(LookOptions.arcs)
    art: MotifOptions = group(MotifOptions)
    labels: bool = changed(LookOptions.labels)
    page: PageOptions = group(PageOptions)

    def check(self) -> None:
        if self.box and self.region:
            raise InputError("`box` and `region` both say where to continue; leave one out")


class LocateRecipe(Recipe):
    """Find laid tiles in a tiling, and say what can come next.

    Pictures and rows have the laid tiles, those that are forced, and one way to go on. If no tiling
    holds them, the status is 3, and the picture shows why and what to lift.
    """

    kind = "locate"
    example = "tilery locate spectre laid.svg -o next.svg"
    heading = "Laid tiles"

    tiling: TilingOptions = group(
        TilingOptions,
        without=[
            TilingOptions.start,
            TilingOptions.colours,
            TilingOptions.fold,
            TilingOptions.shifts,
            TilingOptions.approximant,
            TilingOptions.tile,
            TilingOptions.offset,
        ],
    )
    family: str | Definition = changed(
        TilingOptions.family,
        type=replace(FAMILY, choices=_FAMILIES),
        help=f"{', '.join(_FAMILIES)}, or a rule in a JSON file.",
    )
    seed: int = changed(
        TilingOptions.seed, help="Chooses the largest supertiles, and so the far tiles."
    )
    laid: "Polygons" = option(LAID, REQUIRED, LAID_HELP, positional=True)
    layer: str | None = option(TEXT, None, "The layers of that file that hold tiles: a,b or all.")
    shown: ContinuationOptions = group(ContinuationOptions)
    pixels: PixelSize = pixels_unless(lambda job: job.laid.in_mm)

    def resolved(self) -> Mapping[Field, object]:
        return {LocateRecipe.laid: as_polygons(self.laid, self.layer), LocateRecipe.layer: None}

    def located(self) -> "Located":
        from tilery.tilings.locating import located
        from tilery.tilings.world import source_of

        return located.locate(source_of(self.tiling.world()), self.laid)

    def run(self) -> Result:
        return _Outlook(self.located(), self.shown).result(self)


class _Outlook:
    """What lies round a located patch, worked out once for all the outputs."""

    def __init__(self, located: "Located", shown: ContinuationOptions) -> None:
        from tilery.tilings.locating.located import inputs_of

        self.located, self.shown = located, shown
        self.source, self.polygons = inputs_of(located)

    def result(self, recipe: Recipe | None, chosen: Options | None = None) -> Result:
        views = {"scene": self.scene, "table": self.table}
        inputs = *self.source.inputs, *self.polygons.paths
        return Result(recipe, views, self.report, _describe, inputs, chosen=chosen)

    @lazy
    def forced(self) -> tuple["Patch", bool]:
        """The forced tiles, and whether they are all."""
        from tilery.tilings.locating.located import forced_by

        return forced_by(self.located, self.shown.max_forced)

    @lazy
    def tiles(self) -> "Continuation":
        from tilery.tilings.locating.pictures import Continuation

        region = self.shown.region.polygon if self.shown.region else self.shown.box
        forced, _ = self.forced
        return Continuation.of(self.located, forced, region)

    def scene(self) -> Scene:
        from tilery.tilings.drawing.draw import Look
        from tilery.tilings.locating.pictures import scene

        shown = self.shown
        overlays = Look(supertiles=shown.supertiles or (), arcs=shown.arcs, labels=shown.labels)
        overlays = replace(overlays, decoration=shown.art.decoration())
        return shown.page.holding(scene(self.tiles, overlays, self.polygons.in_mm))

    def table(self) -> Table:
        from tilery.tilings.locating.pictures import table

        return table(self.tiles)

    def report(self) -> Report:
        from tilery.tilings.world import source_of

        located, (forced, is_all) = self.located, self.forced
        arguments = source_of(located.world).arguments
        return {
            "occurs": True,
            "family": located.world.family,
            "seed": arguments["seed"],
            "start": arguments["start"],
            "matrix": located.matrix.tolist(),
            "laid": len(located.patch),
            "addresses": located.patch.addresses.tolist(),
            "forced": len(forced),
            "all_forced": is_all,
            "choices": [
                {
                    "polygon": edge.polygon,
                    "ends": edge.ends.tolist(),
                    "tiles": [{"shape": shape, "corners": xy.tolist()} for shape, xy in edge.tiles],
                }
                for edge in located.choices()
            ],
            "notes": [*self.polygons.notes, *self._notes_on_missing()],
        }

    def _notes_on_missing(self) -> list[str]:
        """Say where the laid tiles are, if the continuation is wanted somewhere else."""
        import shapely

        shown, laid = self.shown, self.polygons.box
        if shown.region:
            name, wanted = "region", shown.region.polygon
        elif shown.box:
            x0, y0, x1, y1 = shown.box
            name, wanted = "box", shapely.box(x0, y0, x1, y1)
        else:
            return []
        if any(wanted.intersects(shapely.Polygon(ring)) for ring in self.polygons.rings):
            return []
        corners = ",".join(f"{number:.6g}" for number in laid)
        return [f"`{name}` misses the laid tiles, which lie within {corners} as they were read."]


def _describe(report: Report) -> Iterator[str]:
    yield from report["notes"]
    laid = counted(report["laid"], f"{report['family']} tile")
    yield f"{laid} can go on for ever; for one way, give tilery patch the start {report['start']}"
    single = sum(len(edge["tiles"]) == 1 for edge in report["choices"])
    yield f"{counted(len(report['choices']), 'free edge')}, of which {single:,} take only one tile"
    forced = counted(report["forced"], "forced tile")
    yield forced if report["all_forced"] else f"At least {forced}; for more, raise `max_forced`"


def locate(
    family: Family,
    polygons: Any,
    *,
    seed: int = DEFAULT_SEED,
    a: float | None = None,
    b: float | None = None,
    layer: str | None = None,
) -> "Located":
    """Find some `polygons` in a tiling of a `family`, and return where they are and what follows.

    They are arrays of corners, Shapely polygons, or the path of a file, of which `layer` may pick
    a part. They may have any order, scale, turn and hand, some noise, and grout between them. The
    `seed` chooses the largest supertiles, and `a` and `b` are as for `tiling`.

    If no tiling holds them, it raises an `ImpossibleError`. That has `tiles`, the rows of a cluster
    that cannot go on, and `lift`, the rows to take up.

    >>> import tilery
    >>> laid = tilery.tiling("spectre", seed=5).patch((0, 0, 12, 9)).vertices
    >>> found = locate("spectre", 25 * laid)
    >>> bool(abs(found.patch.vertices - 25 * laid).max() < 1e-6), len(found.forced()) > 0
    (True, True)
    """
    from tilery.tilings.locating import located
    from tilery.tilings.world import source_of

    names_a_file = isinstance(polygons, str) and as_path(polygons).suffix[1:].isalpha()
    given = as_path(polygons) if names_a_file else polygons
    return located.locate(source_of(tiling(family, seed, a=a, b=b)), as_polygons(given, layer))


def of_located(located: "Located", **options: Any) -> Result:
    shown = ContinuationOptions.from_keywords(options, "save")
    outlook = _Outlook(located, shown)
    arguments = outlook.source.arguments
    chosen = {name: arguments[name] for name in arguments if name in LocateRecipe.options()}
    recipe = LocateRecipe.if_storable(chosen, shown.values(), {"laid": outlook.polygons})
    return outlook.result(recipe, shown)


def of_refused(error: "DeadEndError | NoPatchError", **options: Any) -> Result:
    from tilery.tilings.locating.pictures import refusal_scene

    page = PageOptions.from_keywords(options, "save")
    scene = page.holding(refusal_scene(error))
    return Result(None, {"scene": constant(scene)}, inputs=error.polygons.paths, chosen=page)
