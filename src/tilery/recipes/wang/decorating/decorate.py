"""The job that decorates a level."""

from collections.abc import Iterator

import numpy as np

from tilery._runtime.values import brief
from tilery.errors import InputError, LimitError, blaming
from tilery.formats.maps.tiled.additions import LayerName
from tilery.formats.maps.tiled.editing import LevelEdit
from tilery.model.page import PixelSize
from tilery.recipes.base import Recipe, Report, Result
from tilery.recipes.options import PAINTED, REQUIRED, changed, group, option, seed_option
from tilery.recipes.options.types import FILE, TEXT, InputFile
from tilery.recipes.wang.decorating.dressing import (
    Dressed,
    describe_things,
    dressed,
    upper_layers,
)
from tilery.recipes.wang.decorating.scenery import MAX_CELLS, Scenery
from tilery.recipes.wang.inputs.lattice import on_lattice
from tilery.recipes.wang.inputs.numbers import level_in
from tilery.recipes.wang.options import MaskOptions, density_option
from tilery.recipes.wang.pictures.levels import LevelPicture, files_in
from tilery.recipes.wang.pictures.look import Backdrop


class Decorate(Recipe):
    """Put the trees, houses and other things of an example on a Tiled level."""

    kind = "wang decorate"
    example = "tilery wang decorate bare.tmx --like example.tmx -o dressed.tmx"
    heading = "Things"

    level: InputFile = option(FILE, REQUIRED, "The Tiled map to decorate.", positional=True)
    like: InputFile = option(FILE, REQUIRED, "The Tiled map whose things are copied.")
    layers: str | None = option(
        TEXT,
        None,
        "The example's layers that hold things, with commas between; by default all but ground.",
    )
    density: float = density_option()
    seed: int = seed_option()
    masking: MaskOptions = group(MaskOptions)
    mask: InputFile | None = changed(
        MaskOptions.mask, help="The cells in which things may go.", heading=heading
    )
    backdrop: Backdrop = group(Backdrop)
    pixels: PixelSize = changed(Backdrop.pixels, affects=PAINTED)

    def run(self) -> Result:
        with blaming("level"):
            plain = _scenery_in(self.level)
        with blaming("like"):
            example = _scenery_in(self.like)
        chosen = plain.area
        if (mask := self.masking.cells()) is not None:
            chosen = chosen & on_lattice(plain.level, plain.level.fitted(mask), False)
        made = dressed(plain, example, self._upper(example), chosen, self.density, self.seed)
        if not made.about["things"]:
            raise InputError(_no_things(example, made), "like")

        notes = made.notes
        if not made.about["placed"]:
            notes = [f"Nothing changed: {self._why_unchanged(made)}.", *notes]
        about = {"seed": self.seed, **made.about, "notes": notes}
        edit = LevelEdit(made.level, made.layers)
        picture = LevelPicture(edit, np.empty((0, 0), np.int32), about, self.backdrop, 0)
        return Result(
            self,
            {"level": picture.level, "bitmap": picture.bitmap},
            picture.summary,
            _describe,
            files_in(example.level) + files_in(plain.level),
            losses=picture.losses,
        )

    def _upper(self, example: Scenery) -> list[LayerName]:
        if self.layers is None:
            return upper_layers(example)
        known = [layer.name for layer in example.layers]
        # A layer's own name may have a comma in it.
        names = [self.layers] if self.layers in known else self.layers.split(",")
        wanted = [name.strip().casefold() for name in names]
        for name in names:
            if name.strip().casefold() not in [one.strip().casefold() for one in known]:
                raise InputError(
                    f"the example has no layer {brief(name)}; choose `layers` from "
                    + ", ".join(map(brief, known))
                )
        return [layer for layer in example.layers if layer.name.strip().casefold() in wanted]

    def _why_unchanged(self, made: Dressed) -> str:
        if not self.density:
            return "the `density` is 0"
        if made.about["wanted"]:
            return "no thing has room on the ground that it needs"
        if made.about["finished"]:
            return "the level has its share of things already; raise the `density` for more"
        where = "the `mask` covers" if self.masking.mask else "the level has"
        return f"{where} too little of the ground on which the example's things stand"


def _scenery_in(file: InputFile) -> Scenery:
    if not (level := level_in(file)):
        raise InputError(f"{file.file.name} is not a Tiled map; give a .tmx or .tmj file")
    if level.box.area > MAX_CELLS:
        raise LimitError(
            f"{file.file.name} spans {level.box.columns:,}x{level.box.rows:,} cells, and at most "
            f"{MAX_CELLS:,} can be decorated; divide it"
        )
    return Scenery(level)


def _no_things(example: Scenery, made: Dressed) -> str:
    refusal = (
        f"{example.level.path.name} has no things to copy; paint some on a layer above its ground, "
        "or name their `layers`"
    )
    return ". ".join([refusal, *made.notes])


def _describe(report: Report) -> Iterator[str]:
    yield f"{report['width']}x{report['height']} level, seed {report['seed']}"
    yield from describe_things(report)
    yield from report["notes"]
