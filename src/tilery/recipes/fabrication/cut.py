"""`tilery cut` and `tilery.cut`.

Tiles are cut in one of three ways, and `CutSheet` has a method for each:

- *Together*, as they lie in the tiling, on one sheet. One cut serves two neighbours, so the *kerf*,
  the width that it removes, is left between them as *play*. A lattice is cut in this way too.
- *Loose*: each has its own cut, outside its outline, and they are nested on one or more sheets.
- As the *order* of a saved floor plan, which is loose too, with separate sheets for each colour.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tilery.errors import InputError, blaming
from tilery.fabrication.cutting import photo
from tilery.fabrication.cutting.knobs import with_unique_knobs
from tilery.fabrication.cutting.parts import Part, floor_parts, parts_sheets
from tilery.fabrication.cutting.sheet import Cutting, lattice_sheet, shared_sheet
from tilery.fabrication.engraving import with_motif
from tilery.fabrication.kit import Kit, NoRoomError
from tilery.fabrication.nesting.packing import in_turn
from tilery.fabrication.sizes import physical
from tilery.formats import check_extension
from tilery.formats.embedded import read_recipe
from tilery.model.colour import colour_name
from tilery.model.lengths import counted
from tilery.model.region import Region, rings_of
from tilery.model.segments import Rows
from tilery.recipes.base import Recipe, Result
from tilery.recipes.fabrication.made import Made
from tilery.recipes.fabrication.plan import FloorPlan, Plan
from tilery.recipes.fabrication.region import region_report
from tilery.recipes.fabrication.sheets.options import SheetOptions, SheetPicture
from tilery.recipes.fabrication.sheets.pictures import SheetViews, endings_of
from tilery.recipes.fabrication.sheets.report import ENDINGS, describe_sheet
from tilery.recipes.fabrication.sheets.sizing import Sized, Sizer
from tilery.recipes.fabrication.tiles import (
    ANY_TILES,
    OF_A_WORLD,
    AnyTiles,
    NestOptions,
    SizeOptions,
    family_of,
)
from tilery.recipes.options import Unused, all_of, changed, group, option, takes
from tilery.recipes.options.lengths import ReportOptions
from tilery.recipes.options.motif import MotifOptions
from tilery.recipes.options.region import OutlineOptions, RegionOptions, in_mm, with_region
from tilery.recipes.options.tiling import TilingOptions
from tilery.recipes.options.types import Type
from tilery.recipes.stored import from_json
from tilery.tilings.world import World


@dataclass(frozen=True)
class StoredPlan:
    """A plan, which a recipe holds by value, and the file that it came from."""

    recipe: Plan
    path: Path | None = field(default=None, compare=False)

    @classmethod
    def read(cls, value: Any, name: str) -> "StoredPlan":
        if isinstance(value, StoredPlan):
            return value
        path = value if isinstance(value, Path) else None
        value = read_recipe(path) if path else value
        if isinstance(value, Mapping) and value.get("kind", "plan") == "plan":
            value = from_json(value) if "kind" in value else Plan.restored(value)
        if not isinstance(value, Plan):
            raise InputError(f"{name} must be a file that a plan was saved as, such as its PDF")
        return cls(value, path)

    @property
    def paths(self) -> tuple[Path, ...]:
        return (self.path,) if self.path else tuple(self.recipe.inputs)

    def to_json(self) -> object:
        return self.recipe.to_json()


class Cut(Recipe):
    """Make a sheet for a laser or CNC cutter, as SVG, DXF or PDF in true millimetres.

    Each shared edge is cut once. Black is engraved, red is cut, and blue is cut last.
    """

    kind = "cut"
    example = "tilery cut spectre --region 600x400mm --edge 12mm -o sheet.svg"

    tiles: AnyTiles = group(AnyTiles)
    family: Any = changed(AnyTiles.family, default=None)
    outline: OutlineOptions = group(OutlineOptions)
    sheet: SheetOptions = group(SheetOptions)
    nesting: NestOptions = group(NestOptions)
    plan: StoredPlan | None = option(
        Type("FILE", StoredPlan.read, accepts_file=True),
        None,
        "Cut the whole order of this saved plan, in place of a family.",
        heading=NestOptions.heading,
    )
    picture: SheetPicture = group(SheetPicture)
    reporting: ReportOptions = group(ReportOptions)

    def check(self) -> None:
        if self.family is None and not self.plan:
            raise InputError("name a `family`, such as spectre, or give a `plan`")
        parting = ["plan"] if self.plan else self.sheet.parting()
        joining = self.sheet.joining()
        if self.sheet.image and not self.plan:  # a plan's `image` is what it was coloured from
            joining.append("image")
        if parting and joining:
            raise InputError(
                f"`{parting[0]}` packs loose tiles, and `{joining[0]}` is for tiles that lie "
                f"together; cut those as a sheet of their own, without `{parting[0]}`"
            )
        if self.sheet.pieces and self.tiles.size.given_size:
            raise InputError("`pieces` chooses the tile's size; give that or a size, not both")
        if self.sheet.unique and self.tiles.size.profile != "jigsaw":
            raise InputError('`unique` varies the knobs of a jigsaw; add `profile="jigsaw"`')

    def check_output(self, suffix: str) -> None:
        check_extension(["scene"], suffix)

    def unused(self) -> Unused:
        if self.plan:
            decided = [*all_of(AnyTiles), SheetOptions.grout, SheetOptions.count]
            if self.plan.recipe.floor.inks.image is None:
                decided.append(SheetOptions.image)
            for one in decided:
                yield one, "on the tiles of a `plan`"
        elif not self.is_loose:
            yield SheetOptions.spacing, "without `separate`"
            yield SheetOptions.grain, "without `separate`"
            yield NestOptions.effort, "without `separate`"
            # Nesting and varied knobs have uses of their own for a seed.
            if (reason := self.tiles.tiling.unseeded()) and not self.sheet.unique:
                yield TilingOptions.seed, reason
        if self.plan or self.tiles.size.profile != "jigsaw":
            yield SheetOptions.neck, 'without `profile="jigsaw"`'
        if self.sheet.pieces:
            yield SizeOptions.measure, "with `pieces`"
        if self.sheet.struts:
            yield MotifOptions.motif, "with `struts`"
            yield AnyTiles.style, "with `struts`"
            yield AnyTiles.colours, "with `struts`"

    @property
    def is_loose(self) -> bool:
        """Whether the tiles are cut apart."""
        return bool(self.plan or self.sheet.parting())

    def run(self) -> Result:
        floor = self._floor(self.plan.recipe) if self.plan else None
        return CutSheet(self, floor)._as_made()

    def _floor(self, plan: Plan) -> FloorPlan:
        """Remake a stored plan. It holds only the hash of its picture, so that is given again."""
        if image := plan.floor.inks.image:
            if self.sheet.image != image:
                raise InputError("that plan was coloured from a picture; give it again as `image`")
            plan = plan.replace(image=self.sheet.image)
        if plan.floor.material.texture:
            # A cutter needs no photo of the material, but only to know that it is all one colour.
            is_tinted = plan.floor.inks.tints or plan.floor.mix
            plan = plan.replace(
                texture=None, palette=plan.floor.inks.palette if is_tinted else "grey"
            )
        return FloorPlan(plan)


@takes(AnyTiles, SheetOptions, NestOptions, RegionOptions, ReportOptions, without=OF_A_WORLD)
def cut(world: World | str | FloorPlan, region: object, **options: Any) -> "CutSheet":
    """Return a sheet of the tiles of `world`, filling `region`, for a laser or CNC cutter.

    `world` may be the name of a family, "palago" or "wang", and `region` anything that
    `tilery.region` reads. Give the tile's size once. A length is text with its unit, or a number of
    millimetres. If `world` is a plan, its whole order is cut, from sheets the size of `region`.

    >>> import tilery
    >>> sheet = cut(tilery.tiling("spectre"), "200x150mm", edge="12mm")
    >>> sheet.save("sheet.dxf")
    >>> sheet.report()["whole_tiles"]
    13
    """
    keywords = with_region(region, options)
    if not isinstance(world, FloorPlan):
        keywords["family"] = family_of(world, ANY_TILES)
        return CutSheet(Cut.from_keywords(keywords, "cut"))
    keywords = {"image": world._options.inks.image, **keywords, "plan": world._recipe}
    return CutSheet(Cut.from_keywords(keywords, "cut"), world)


class CutSheet(Made[Cut]):
    """What to engrave and cut, as SVG, DXF or PDF in true millimetres. Make one with `cut`.

    If it is several sheets, `save` writes a file for each, whose name ends like -2-of-9.
    """

    _page = SheetPicture

    def __init__(self, recipe: Cut, plan: FloorPlan | None = None) -> None:
        self._region = in_mm(recipe.outline.region)
        self._options = options = recipe.sheet
        self._units = recipe.reporting.units_for(self._region, recipe.tiles.size.given_size)
        self._recipe = recipe.replace(units=str(self._units))
        self._photo: np.ndarray | None = None
        #: The last tiles that were cut in full to be counted, often those chosen, and their sheet.
        self._counted: tuple[Kit, Cutting] | None = None
        # Loose parts and a lattice's openings are offset for the kerf, so they have no play.
        play = 0.0 if recipe.is_loose or options.struts else options.kerf
        if plan:
            family, size = plan._family, plan._size
            self._sheets = self._of_an_order(plan)
        else:
            # The joint is whatever parts two tiles. At most one of these three is not zero.
            family, joint = str(recipe.family), options.grout or options.struts or play
            kit, size = self._sized(joint)
            kit = with_motif(kit, recipe.tiles.art.decoration(), lines=True)
            self._sheets = self._loose(kit) if recipe.is_loose else [self._together(kit)]
        self._facts: dict[str, Any] = {
            "family": family,
            "size": size,
            "kerf_mm": options.kerf,
            "play_mm": play,
        }

    def _sized(self, joint: float) -> Sized:
        options = self._options
        sizer = Sizer(self._recipe.tiles, options, joint, self._count_pieces, self._units)
        if not options.pieces:
            return sizer.as_given()
        edge, (kit, size) = sizer.for_pieces(options.pieces, self._region.polygon.area)
        # Store the size that was found, so that remaking needs no search.
        self._recipe = self._recipe.replace(pieces=None, edge=edge)
        return kit, {**size, "for_pieces": options.pieces}

    def _count_pieces(self, kit: Kit) -> int:
        try:
            sheet = self._cut_together(kit, unique=False)
        except NoRoomError:
            return 0
        if self._options.unique:
            # Sliding the knobs is slow, and seldom changes the count, so it only confirms a hit.
            if sheet.pieces != self._options.pieces:
                return sheet.pieces
            sheet = self._cut_together(kit, unique=True)
        self._counted = kit, sheet
        return sheet.pieces

    def _of_an_order(self, plan: FloorPlan) -> list[Cutting]:
        assert self._recipe.plan
        # Store the plan as it was settled, with its placement, so that remaking needs no search.
        self._recipe = self._recipe.replace(plan=replace(self._recipe.plan, recipe=plan._recipe))
        parts, lots = floor_parts(plan._floor, plan._cut_numbers(), self._recipe.nesting.counts())
        return self._nested(plan._floor.surfaces[0].kit, parts, lots)

    def _loose(self, kit: Kit) -> list[Cutting]:
        grout, count = self._options.grout, self._options.count
        parts = [Part(shape, physical(shape, grout, "grout")) for shape in kit.shapes]
        return self._nested(kit, parts, [in_turn(kit.shares(), count)] if count else None)

    def _nested(self, kit: Kit, parts: list[Part], lots: Sequence[Rows] | None) -> list[Cutting]:
        options = self._options
        paths = [part.path(options.seam, options.kerf) for part in parts]
        sheet = kit.field(self._region, options.margin, "margin")
        spacing = options.spacing + options.kerf
        nests, layout = self._recipe.nesting.nests(
            kit, paths, sheet, spacing, lots, grain=options.grain
        )
        self._recipe = self._recipe.replace(layout=layout)
        return parts_sheets(kit, self._region, parts, paths, nests, stitched=bool(options.seam))

    def _together(self, kit: Kit) -> Cutting:
        from tilery.formats.pictures.images import read_photo

        options = self._options
        with blaming("image"):
            self._photo = read_photo(options.image.file) if options.image else None
        if self._counted and self._counted[0] is kit:
            return self._counted[1]
        return self._cut_together(kit, unique=options.unique)

    def _cut_together(self, kit: Kit, *, unique: bool) -> Cutting:
        options, used = self._options, self._region
        if options.margin:
            used = Region.enclosed(rings_of(kit.field(used, options.margin, "margin")))
        # The tiling starts at the frame's inside corner, so that a first row is whole.
        kit = kit.moved(plus=complex(used.box.x0 + options.frame, used.box.y0 + options.frame))
        common: dict[str, Any] = {
            "fill": options.clip,
            "frame": options.frame,
            "kerf": options.kerf,
        }
        if options.struts:
            return replace(lattice_sheet(kit, used, options.struts, **common), region=self._region)
        for shape in kit.shapes:
            physical(shape, options.kerf, "kerf")  # only to refuse a kerf that is too wide
        if unique:
            neck = options.neck + options.kerf
            common["vary"] = partial(with_unique_knobs, neck=neck, kerf=options.kerf)
        sheet = shared_sheet(kit, used, smallest=options.smallest / 100, **common)
        return replace(sheet, region=self._region)

    def __repr__(self) -> str:
        pieces, sheets = sum(sheet.pieces for sheet in self._sheets), len(self._sheets)
        return (
            f"<CutSheet of {pieces:,} {self._facts['family']} pieces on {counted(sheets, 'sheet')}>"
        )

    def _shown_by(self, recipe: Cut) -> Result:
        shown = SheetViews(
            self._sheets, self._options, self._recipe.is_loose, self._photo, self._region.box
        )
        views, preview = shown.views(recipe.picture), {"scene": shown.preview}
        return Result(recipe, views, self.report, describe_sheet, preview=preview, endings=ENDINGS)

    def report(self) -> dict[str, Any]:
        sheets, shapes = self._sheets, Counter(dict.fromkeys(self._facts["size"]["shapes"], 0))
        for sheet in sheets:
            shapes.update(sheet.whole_tiles())
        report = {
            **region_report(self._region, self._units),
            **self._facts,
            "whole_tiles": shapes.total(),
            "cut_tiles": sum(sheet.clipped for sheet in sheets),
            "pieces": sum(sheet.pieces for sheet in sheets),
            "sheets": len(sheets),
            "files": [
                {"ending": name, "pieces": sheet.pieces}
                | ({} if sheet.colour is None else {"colour": colour_name(sheet.colour)})
                for name, sheet in zip(endings_of(sheets), sheets, strict=True)
            ],
            "shapes": dict(shapes),
            "strokes": sum(len(sheet.cuts) + len(sheet.outline) for sheet in sheets),
            "cut_length_mm": round(sum(sheet.cut_length for sheet in sheets), 3),
            "travel_mm": round(sum(sheet.travel for sheet in sheets), 3),
        }
        if self._options.struts:
            report["openings"] = len(sheets[0].cuts)
        if self._photo is not None:
            report["print_dpi"] = round(photo.dots_an_inch(self._photo, self._region.box))
            report["print_mm"] = [round(side, 3) for side in photo.page_size(self._region.box)]
        return report
