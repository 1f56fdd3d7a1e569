"""`tilery plan` and `tilery.plan`.

`layouts.py` turns the options into a `Floor`; this module reports on that, and offers its views.
`fabrication/floor/floor.py` defines the words: surface, order, face, row, piece and so on.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tilery.fabrication.floor.floor import Floor
from tilery.fabrication.floor.folding import trim_length
from tilery.fabrication.floor.marks import SettingOut, set_out
from tilery.fabrication.floor.picture import floor_scene
from tilery.formats import Views, check_extension
from tilery.model.colour import hex_colour
from tilery.model.lengths import Units, counted
from tilery.model.scene import Scene
from tilery.model.table import Table
from tilery.recipes.base import Recipe, Report, Result
from tilery.recipes.fabrication import orders
from tilery.recipes.fabrication.begun import Begun, BegunOptions, notes_on, with_laid
from tilery.recipes.fabrication.floor_options import FloorOptions, FloorPicture
from tilery.recipes.fabrication.layouts import Planner
from tilery.recipes.fabrication.made import Made, describe_size
from tilery.recipes.fabrication.region import describe_region, region_report
from tilery.recipes.fabrication.surfaces import (
    SurfaceOptions,
    describe_surfaces,
    describe_trim,
    surfaces_report,
    whole_picture,
)
from tilery.recipes.fabrication.tiles import SizeOptions, family_of
from tilery.recipes.options import Field, Unused, group, takes
from tilery.recipes.options.lengths import ReportOptions
from tilery.recipes.options.region import OutlineOptions, RegionOptions, in_mm, with_region
from tilery.recipes.options.tiling import TilingOptions
from tilery.tilings.definition import is_repeat
from tilery.tilings.world import World

if TYPE_CHECKING:
    from tilery.fabrication.floor.booklet.cuts import CutKind
    from tilery.fabrication.floor.booklet.guide import Brief

#: The options that place the tiling, which tiles that are laid have done already.
_PLACING = (
    TilingOptions.start,
    FloorOptions.put,
    FloorOptions.at,
    FloorOptions.no_slivers,
    FloorOptions.continuous,
    FloorOptions.angle,
    FloorOptions.slide,
    FloorOptions.effort,
    SurfaceOptions.wall,
)


class Plan(Recipe):
    """Plan a tiled floor or wall: place the tiling for few cuts, and list what to order.

    A .pdf is the plan to work from, a .csv is the order, and a picture is the floor at true size.
    """

    kind = "plan"
    example = "tilery plan spectre --region 3.2x2.4m --span 150mm --grout 3mm -o plan.pdf"

    tiling: TilingOptions = group(TilingOptions)
    outline: OutlineOptions = group(OutlineOptions)
    surfaces: SurfaceOptions = group(SurfaceOptions)
    size: SizeOptions = group(SizeOptions)
    floor: FloorOptions = group(FloorOptions)
    begun: BegunOptions = group(BegunOptions)
    picture: FloorPicture = group(FloorPicture)
    reporting: ReportOptions = group(ReportOptions)

    def check_output(self, suffix: str) -> None:
        check_extension(["pages", "scene", "table", "document"], suffix)

    def reported_units(self) -> Units:
        """Return the units that were chosen, or else those of the floor or the first wall."""
        outlines = [self.outline.region, *(wall.region for wall in self.surfaces.elevations)]
        return self.reporting.units_for(next(filter(None, outlines), None))

    def resolved(self) -> Mapping[Field, object]:
        return self.floor.usual_in(self.reported_units())

    def unused(self) -> Unused:
        if self.begun.laid:
            for field in _PLACING:
                yield field, "with `laid`"
        mix, inks = self.floor.mix, self.floor.inks
        if mix or inks.image or inks.colouring not in ("auto", "proper"):
            yield TilingOptions.colours, "unless the colouring is proper"
        # The seed also scatters a mix, and drives the search of any tiling that is not a repeat.
        if is_repeat(self.tiling.family) and not mix and (reason := self.tiling.unseeded()):
            yield TilingOptions.seed, reason

    def run(self) -> Result:
        return FloorPlan(self)._as_made()


@takes(SurfaceOptions, SizeOptions, FloorOptions, BegunOptions, RegionOptions, ReportOptions)
def plan(world: World | str, region: object = None, **options: Any) -> "FloorPlan":
    """Plan a floor or wall: place `world` on `region` for few cuts, and return the plan.

    `world` may be the name of a family, and `region` anything that `tilery.region` reads, such as a
    list of surfaces that share one order. `wall` is a list of walls, which need no `region`. Give
    the tile's size once. A length is text with its unit, or a number of millimetres.

    >>> import tilery
    >>> floor = plan(tilery.tiling("hexagon"), "1.2x0.9m", span="200mm", palette="white")
    >>> floor.save("floor.pdf")
    >>> len(floor.report()["order"])
    1
    """
    keywords = {**with_region(region, with_laid(options)), "family": family_of(world)}
    return FloorPlan(Plan.from_keywords(keywords, "plan"))


class FloorPlan(Made[Plan]):
    """A tiling placed on a floor, with what to order. Make one with `plan`.

    A .pdf is the plan to work from, a .csv is the order, and a picture is the floor at true size.
    With `shapes=True`, `save` puts a dimensioned drawing of each shape beside a .dxf or .svg.
    With `templates=True`, it puts a full-size template of every cut beside a .pdf.
    A shape's drawing replaces only a file that `plan` made.

    The report includes `area_mm2`, which is the sum of `tile_area_mm2`, `grout_area_mm2` and
    `gap_area_mm2`, and `size`, `whole_tiles`, `cut_tiles`, `cut_pieces`, `slivers`,
    `sliver_places`, `necks`, `grinder_cuts`, `order`, `advice`, `by_surface`, `trim_mm`, `start`,
    `walls` and `chalk_lines`. One cut tile can leave several pieces.
    """

    _page = FloorPicture

    def __init__(self, recipe: Plan) -> None:
        size, self._walls = recipe.size, recipe.surfaces.elevations
        only_walls = self._walls and recipe.outline.region is None
        region = None if only_walls else in_mm(recipe.outline.region)
        self._floor_line = region.box.y0 if region else 0.0
        self._options = recipe.floor
        self._family = str(recipe.tiling.family)
        self._units = recipe.reported_units()
        world, laid = recipe.tiling.world(), recipe.begun.laid
        begun = Begun(world, laid) if laid else None
        self._laid_notes = notes_on(laid) if laid else []
        if begun:
            kit, self._size = begun.sized(size, self._options.grout)
        else:
            kit, self._size = size.sized(size.kit_of(world), self._options.grout)
        panels = recipe.surfaces.panels(region, kit, self._options, is_begun=bool(begun))
        planner = Planner(kit, whole_picture(region, panels), panels, self._options, begun)
        self._floor, placements = planner.floor()
        self._advice = [*planner.advice(placements, self._units)]
        #: The tiling is turned by an angle, and its point (x, y) is then at the corner of the first
        #: surface.
        self.placement = placements[0]

        self._options.order.check_against(self._floor)

        palette = self._options.inks.palette
        # The inks may have been found in the picture.
        if self._options.inks.image:
            palette = tuple(map(hex_colour, planner.palette))
        # Store all that was settled, so that remaking the plan needs no search.
        self._recipe = recipe.replace(
            units=str(self._units),
            palette=palette,
            placement=tuple(number for one in placements for number in one),
        )

    def __repr__(self) -> str:
        return f"<FloorPlan of {len(self._floor.shapes):,} {self._family} tiles>"

    @cached_property
    def _marks(self) -> list[SettingOut]:
        return set_out(self._floor, self._units)

    @cached_property
    def _order(self) -> list[orders.Row]:
        return self._options.order.rows(self._floor, self._units)

    def _shown_by(self, recipe: Plan) -> Result:
        views: dict[str, Any] = {
            "pages": self._pages,
            "scene": partial(self._scene, recipe.picture),
            "table": self._table,
            "document": self._document,
        }
        if recipe.picture.shapes:
            for suffix in (".dxf", ".svg"):
                views[suffix] = partial(self._with_shapes, recipe.picture, suffix)
        if recipe.picture.templates:
            views[".pdf"] = self._with_templates
        return Result(recipe, views, self.report, _describe, losses=self._losses)

    def _losses(self, suffix: str) -> list[str]:
        if suffix != ".pdf":
            return []
        from tilery.formats.pictures.fonts import has_pdf_font

        names = [self._family, *(shape.name for shape in self._floor.kit.shapes)]
        names += [surface.name for surface in self._floor.surfaces if surface.name]
        names += [product for _, product in self._options.order.product or ()]
        return [
            f"No font here has all of {name!r}, so the PDF gives some characters by their numbers. "
            "Rename it or, for Chinese, Japanese or Korean, install WenQuanYi Micro Hei."
            for name in dict.fromkeys(names)
            if not has_pdf_font(name)
        ]

    def _scene(self, picture: FloorPicture) -> Scene:
        return picture.page.holding(floor_scene(self._floor))

    def _table(self) -> Table:
        return orders.order_table(self._order)

    def _with_shapes(self, picture: FloorPicture, suffix: str) -> dict[str, Views]:
        from tilery.fabrication.floor.booklet.dimensions import drawing

        floor = self._floor
        files: dict[str, Views] = {"": {"scene": partial(self._scene, picture)}}
        for number in sorted({line.shape for line in floor.order}):
            shape, face = floor.kit.shapes[number], floor.faces[number]
            name = re.sub(r"\W+", "-", shape.name).strip("-")[:60].casefold()
            if f"-{name}{suffix}" in files:  # two shapes' names have come to the same
                name += f"-{number + 1}"
            files[f"-{name}{suffix}"] = {"scene": partial(drawing, shape, face, self._units)}
        return files

    def _with_templates(self) -> dict[str, Views]:
        return {"": {"pages": self._pages}, "-templates.pdf": {"pages": self._templates}}

    def _pages(self) -> list[Scene]:
        from tilery.fabrication.floor.booklet import booklet

        return booklet(self._floor, self._marks, self._cuts, self._brief())

    def _templates(self) -> list[Scene]:
        from tilery.fabrication.floor.booklet import template_book

        return template_book(self._floor, self._marks, self._cuts, self._brief())

    def _brief(self) -> "Brief":
        from tilery.fabrication.floor.booklet import guide

        title, options = f"{self._family.capitalize()} tiling plan", self._options
        first, *others = self._floor.surfaces
        if first.name and not others:
            title = f"{first.name}: {title}"
        cells = orders.order_cells(self._order)
        products = [row["product"] for row in self._order]
        remarks = [*describe_trim(trim_length(self._walls), self._units), *self._advice]
        waste = orders.describe_waste(
            self._order, options.order.bought_area(self._floor), self._units
        )
        return guide.Brief(
            title,
            options.paper,
            self._units,
            options.grout,
            options.gap,
            cells,
            products,
            waste,
            remarks,
        )

    def _cut_numbers(self) -> dict[int, int]:
        """Give the number that the PDF gives each cut tile, by its row."""
        from tilery.fabrication.floor.booklet import numbering, page

        if self._options.number_by_cells:
            return numbering.by_cells(self._floor, page.PAPERS[self._options.paper])
        return numbering.along_the_walls(self._floor)

    @cached_property
    def _cuts(self) -> list["CutKind"]:
        from tilery.fabrication.floor.booklet.cuts import cuts_of

        return cuts_of(self._floor, self._cut_numbers())

    def _document(self) -> dict[str, object]:
        from tilery.fabrication.floor.booklet.cuts import cuts_as_json

        # The notes are about reading a file, which a remade plan never does.
        facts = {name: fact for name, fact in self.report().items() if name != "notes"}
        return {
            **facts,
            "cuts": cuts_as_json(self._floor, self._cuts),
            "tiles": list(_tiles(self._floor)),
        }

    def report(self) -> dict[str, Any]:
        floor, order, start = self._floor, self._order, self._marks[0].start
        (angle, x, y), first = self.placement, floor.surfaces[0].region.box
        totals = orders.totals(order)
        return {
            **region_report(floor.region, self._units),
            "notes": [*map(self._units.note, floor.region.notes), *self._laid_notes],
            "family": self._family,
            "size": self._size,
            "surfaces": len(floor.surfaces),
            "by_surface": surfaces_report(floor),
            "trim_mm": round(trim_length(self._walls), 3),
            "course_joints_mm": [round(y - self._floor_line, 2) for y in floor.course_joints],
            "angle": angle,
            "slide_mm": _xy(complex(first.x0 - x, first.y0 - y)),
            "grout_mm": self._options.grout,
            "gap_mm": self._options.gap,
            "whole_tiles": int(floor.laid.whole.sum()),
            "already_laid": int(floor.done.sum()),
            "cut_tiles": len(floor.cuts),
            "cut_pieces": len(floor.pieces),
            "slivers": len(floor.slivers),
            "sliver_places": [list(piece.point_on_surface().coords[0]) for piece in floor.slivers],
            "necks": floor.necks,
            "grinder_cuts": len(floor.ground),
            "tile_area_mm2": round(floor.tile_area, 3),
            "grout_area_mm2": round(floor.grout_area, 3),
            "gap_area_mm2": round(floor.gap_area, 3),
            "bought_area_mm2": round(self._options.order.bought_area(floor), 3),
            "order": order,
            "tiles_to_order": sum(line.total for line in floor.order),
            **{key: totals[key] for key in ("boxes", "cost", "waste_percent") if key in totals},
            "advice": self._advice,
            "start": {
                "walls": [list(map(_xy, wall)) for wall in start.walls],
                "corners_from_walls_mm": start.distances,
            },
            "walls": [
                {
                    "wall": wall.number,
                    "length_mm": round(wall.line.length, 3),
                    "ends": list(map(_xy, wall.points[[0, -1]].tolist())),
                }
                for marks in self._marks
                for wall in marks.walls
            ],
            "chalk_lines": [
                {"surface": marks.surface + 1, "name": line.name, "ends": list(map(_xy, line.run))}
                for marks in self._marks
                for line in marks.chalk.lines
            ],
        }


def _describe(report: Report) -> Iterator[str]:
    is_named = report["by_surface"][0]["name"]
    yield from describe_surfaces(report) if is_named else describe_region(report)
    yield from describe_size(report)
    yield (
        f"Laid: {counted(report['whole_tiles'], 'whole tile')} and "
        f"{counted(report['cut_pieces'], 'cut piece')}, "
        f"with {counted(report['slivers'], 'sliver')} under a tenth of a tile"
    )
    if report["cut_pieces"] > report["cut_tiles"]:
        tiles = counted(report["cut_tiles"], "cut tile")
        yield f"The pieces come from {tiles}, since a tile may be cut into several"
    if done := report["already_laid"]:
        yield f"On the floor already, and not in the order: {counted(done, 'whole tile')}"
    yield f"Hard cuts: {counted(report['grinder_cuts'], 'tile')} for a grinder"
    if necks := report["necks"]:
        yield f"Extra joints: {necks:,}, where a piece would be narrow enough to snap"
    units = Units(report["units"])
    tile, grout, gap = (
        units.area(report[f"{part}_area_mm2"], report["area_mm2"])
        for part in ("tile", "grout", "gap")
    )
    yield f"Areas: {tile} of tile, {grout} of grout, {gap} of gap at the walls"
    yield from report["advice"]
    yield ""
    yield from orders.describe_order(report["order"])
    yield orders.describe_waste(report["order"], report["bought_area_mm2"], units)
    yield orders.ABOUT_SPARES


def _xy(point: complex) -> list[float]:
    # Adding 0.0 turns −0.0 into 0.0.
    return [round(point.real, 4) + 0.0, round(point.imag, 4) + 0.0]


def _tiles(floor: Floor) -> Iterator[dict[str, object]]:
    """List each tile as it lies on the floor, with the outline of each of its pieces."""
    laid = floor.laid
    rows = zip(floor.lines, laid.tiles.poses, laid.whole.tolist(), laid.left, strict=True)
    for row, ((line, pose, whole, left), at) in enumerate(zip(rows, laid.tiles.at, strict=True)):
        yield {
            "letter": floor.order[line].letter,
            "angle": floor.kit.poses[pose].angle,
            "whole": whole,
            "already_laid": bool(floor.done[row]),
            "grinder": row in floor.ground,
            "rings": [
                (ring.points + np.array([at.real, at.imag])).round(4) for ring in laid.shapes[left]
            ],
        }
