"""`tilery wang learn`: more of an example, by wave function collapse.

`model.maps.learned` defines windows, and `inputs.learning` values. The example is a grid, or a
*level*, a Tiled map. A result's recipe also holds the map that was found; `chosen=self` keeps the
options as the user gave them, for notes on what a format cannot show.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilery._runtime.values import as_choice, brief
from tilery.errors import InputError, blaming
from tilery.formats.maps.grids import with_colours_merged
from tilery.formats.maps.tiled.editing import LevelEdit
from tilery.formats.maps.tiled.levels import TiledLevel
from tilery.formats.pictures.images import IMAGES
from tilery.model.maps.learned import LearnedSet
from tilery.model.maps.tilemap import TileMap, row_counts, tileset_of
from tilery.model.maps.tileset import TileSet
from tilery.recipes.base import Result
from tilery.recipes.options import PAINTED, REQUIRED, Unused, changed, group, option
from tilery.recipes.options.types import FLAG, InputFile, Type, choice, integer
from tilery.recipes.wang.decorating.dressing import describe_things
from tilery.recipes.wang.decorating.new_ground import decorated, round_things
from tilery.recipes.wang.decorating.scenery import Scenery
from tilery.recipes.wang.fill import USUAL_SHAPE, Constraints
from tilery.recipes.wang.found import CachedSearch
from tilery.recipes.wang.inputs.lattice import check_fits, listed_cells
from tilery.recipes.wang.inputs.learning import (
    Lesson,
    ValueLook,
    ValuePicture,
    example_grid,
    learn_grid,
)
from tilery.recipes.wang.inputs.level_learning import LevelLesson
from tilery.recipes.wang.inputs.numbers import level_in
from tilery.recipes.wang.inputs.set_files import Upload
from tilery.recipes.wang.inputs.sources import WEIGHTS
from tilery.recipes.wang.options import ROWS, Rows, density_option
from tilery.recipes.wang.pictures.levels import LevelPicture, files_in
from tilery.recipes.wang.pictures.look import FOR_GAMES
from tilery.recipes.wang.pictures.results import changes_in
from tilery.wang.maps.balancing import balanced
from tilery.wang.maps.checker import first_mismatch
from tilery.wang.maps.filling import checked_shape
from tilery.wang.search.pieces import Mask
from tilery.wang.sets.examples import EXAMPLES
from tilery.wang.sets.learning import DEFAULT_WINDOW, MAX_WINDOW, SYMMETRIES
from tilery.wang.sets.terrain import abridged, reweighted

#: A map that uses less than this share of the windows that it could is called plain.
_PLAIN = 0.1
#: If more than this share of the windows occur just once, hardly any combine anew.
_UNIQUE = 0.8
#: An image with more colours may owe them to noise.
_FEW_COLOURS = 16


def _read_sample(value: object, name: str) -> object:
    if isinstance(value, str) and "/" not in value:
        return as_choice(value, "an example that is not a file or rows", EXAMPLES)
    return ROWS.read(value, name)


class Learn(CachedSearch):
    """Make more of an example: a map in which every small window is one of the example's."""

    kind = "wang learn"
    example = "tilery wang learn sample.png --size 96x64 -o more.png"
    heading = "Example"

    sample: InputFile | str | Rows = option(
        Type("FILE|NAME|ROWS", _read_sample, tuple(EXAMPLES), accepts_file=True),
        REQUIRED,
        "An image, a Tiled map, a CSV, text or NPY grid, rows like 000/010/000, or one of: "
        f"{', '.join(EXAMPLES)}.",
        positional=True,
        keyword="example",
    )
    window: int | None = option(
        integer(2, MAX_WINDOW),
        None,
        "The side of a window; a larger one copies more. By default 3, or 2 for a Tiled map.",
    )
    symmetry: str | None = option(
        choice(map(str, SYMMETRIES)),
        None,
        "1 as drawn, 2 mirrored too, 4 mirrored both ways, 8 also turned. By default 8; but 2 with "
        "ground, and for a Tiled map as much as its labels allow.",
    )
    wrap_example: str | None = option(
        choice(("yes", "no")),
        None,
        "Whether the example repeats; by default, unless it is a Tiled map.",
    )
    ground: int | None = option(integer(0), None, "Rows at its bottom that stay at the bottom.")
    layer: str | None = changed(
        Constraints.layer,
        help="The layer of a Tiled map to learn; by default its labelled ground, or the first.",
        heading=heading,
    )
    all_layers: bool = option(FLAG, False, "Learn all the tile layers of each cell together.")
    terrains: bool = option(
        FLAG, True, "If a Tiled map has Wang labels, learn its terrains, and then decorate them."
    )
    density: float = changed(density_option(), affects=PAINTED | FOR_GAMES)
    erase: bool = option(FLAG, False, "Let painted cells in the mask of a level become blank.")
    weights: tuple[tuple[str, float], ...] | None = option(
        WEIGHTS, None, "Make values more likely, or less, by these factors."
    )
    tolerance: int = option(
        integer(0, 255), 0, "In an image, colours that differ by no more than this are one."
    )
    whole_chunks: bool = option(FLAG, False, "Whether chunks' padding is learned.", hidden=True)
    wanted: Constraints = group(Constraints)
    look: ValueLook = group(ValueLook)

    @cached_property
    def level(self) -> TiledLevel | None:
        return None if isinstance(self.sample, Upload) else level_in(self.sample)

    @property
    def usual_ground(self) -> int:
        return EXAMPLES[self.sample].ground if isinstance(self.sample, str) else 0

    @property
    def _is_image(self) -> bool:
        if isinstance(self.sample, Upload):
            return True
        return isinstance(self.sample, InputFile) and self.sample.file.suffix.lower() in IMAGES

    @property
    def _decorates(self) -> bool:
        """Whether the example's layers of ground are learned, and its things placed on those."""
        if not self.level or not self.terrains or self.all_layers or self.layer is not None:
            return False
        return bool(self.level.file.sets) and self._scenery.has_labelled_ground

    @cached_property
    def _scenery(self) -> Scenery:
        assert self.level
        return Scenery(self.level)

    def unused(self) -> Unused:
        if not self._is_image:
            yield Learn.tolerance, "unless the example is an image"
        if not (self.level and self.wanted.masking.mask and level_in(self.wanted.pins)):
            yield Learn.erase, "without a `mask` on a Tiled map in `pins`"
        if not self._decorates:
            yield Learn.density, "unless the terrains of a whole Tiled map are learned"
        if not self.level:
            yield Learn.terrains, "without a Tiled map"
            yield Learn.layer, "without a Tiled map"
            yield Learn.all_layers, "without a Tiled map"
            return
        yield ValueLook.palette, "on a Tiled map, which has its own art"
        yield ValueLook.tile_size, "on a Tiled map, which has its own art"
        if self.all_layers:
            yield Learn.layer, "with `all_layers`"

    def run(self) -> Result:
        lesson = Lesson(
            self.window or (2 if self.level else DEFAULT_WINDOW),
            int(self.symmetry) if self.symmetry else None,
            self.wrap_example == "yes" if self.wrap_example else not self.level,
            self.usual_ground if self.ground is None else self.ground,
            self.whole_chunks,
            self.terrains,
            self._decorates,
        )
        return self._of_level(self.level, lesson) if self.level else self._of_grid(lesson)

    def _about(self, made: TileMap, shape: tuple[int, ...], notes: list[str]) -> dict[str, Any]:
        """Report on a map, and on how its example, of this `shape`, was read."""
        learned, counts = tileset_of(made), row_counts(made)
        names = [terrain.name for terrain in learned.terrains]
        about: dict[str, Any] = {
            "seed": self.wanted.seed,
            "example": {"width": shape[1], "height": shape[0], "values": names},
            "windows": len(counts),
            "windows_used": int(np.count_nonzero(counts)),
            "filled": int(counts.sum()),
        }
        return {**about, "notes": [*notes, *self._sameness(learned, about)]}

    def _sameness(self, learned: TileSet, about: Mapping[str, Any]) -> list[str]:
        """Say why a map has little variety, if it has."""
        advice = "Use an example that repeats each feature."
        if self._is_image and len(learned.terrains) > _FEW_COLOURS:
            advice = "If its colours are noisy, merge them with `tolerance=8` or more."
        if about["windows_used"] < _PLAIN * min(about["windows"], about["filled"]):
            if self._decorates:
                advice += " For features that are many cells wide, use the command wang landscape."
            return [
                f"The map is plain: it uses {about['windows_used']:,} of the windows, since few "
                f"fit together in new ways. {advice}"
            ]
        # A window's probability is how often it occurs in the example.
        if about["filled"] and np.mean(learned.probabilities == 1) > _UNIQUE:
            return [
                "Nearly every window occurs just once in the example, so the map can do little "
                f"but copy it. {advice}"
            ]
        return []

    def _cached(self, learned: LearnedSet) -> TileMap | None:
        """Return the map that the recipe holds, unless the example was then read in another way."""
        made = self.cached_map(learned)
        return None if made is None or first_mismatch(made) else made

    def _weighed(self, learned: LearnedSet) -> Any:
        with blaming("weights"):
            return reweighted(learned, dict(self.weights)) if self.weights else learned

    def _of_grid(self, lesson: Lesson) -> Result:
        with blaming("sample"):
            grid, notes = example_grid(self.sample)
        if self.tolerance and self._is_image:
            grid = with_colours_merged(grid, self.tolerance)
        learned = self._weighed(learn_grid(grid, lesson))
        if (made := self._cached(learned)) is None:
            made = self.wanted.filled(learned, "terrains")[0]
        about = self._about(made, grid.codes.shape, notes)
        # More of an image has a pixel to a cell, as its example has.
        picture = ValuePicture(made, self.look, about, 1 if self._is_image else None)
        return Result(
            self.with_result(made), picture.views(), picture.summary, _describe, chosen=self
        )

    def _layers_of(self, example: TiledLevel) -> tuple[int, ...]:
        """Choose the layers to learn: the ground, all, one by name, or the first with a tile."""
        if self._decorates:
            return tuple(self._scenery.usual_ground())
        every = range(len(example.file.layers))
        if self.all_layers:
            return tuple(every)
        if self.layer is not None:
            return (example.layer_named(self.layer),)
        packed = example.packed()
        return (next((n for n in every if packed.gids(n).any()), 0),)

    def _taught(
        self, example: TiledLevel, layers: tuple[int, ...], lesson: Lesson
    ) -> tuple[LevelLesson, TileMap | None]:
        """Learn from some layers, and weigh the windows. Return also any map that is stored."""
        taught = LevelLesson.of(example, layers, lesson)
        made = self._cached(taught.learned)
        if made is None and taught.variants and not lesson.ground:
            evened = balanced(taught.learned, taught.shape, self.wanted.time_limit)
            taught = replace(taught, learned=evened)
        return replace(taught, learned=self._weighed(taught.learned)), made

    def _of_level(self, example: TiledLevel, lesson: Lesson) -> Result:
        """Learn from a level, and fill in the one in `pins`, or else make one `anew`.

        A new level is an emptied copy of the example. A staggered one is made first and then filled
        in, since its cells are not plain rows and columns.
        """
        layers = self._layers_of(example)
        taught, made = self._taught(example, layers, lesson)
        wanted = self.wanted
        level = level_in(wanted.pins)
        anew = level is None
        if level:
            level, layers = level.packed(), taught.layers_in(level)
        elif example.staggered:
            level = self._new_staggered(example)
        if level:
            check_fits(level, wanted.shape, wanted.wraps)
            chosen = taught.chosen(level, layers, wanted.masking.cells())
            bare = chosen
            if self._decorates and wanted.masking.mask:
                chosen, bare = round_things(level, layers, chosen)
            if made is None or made.shape != chosen.shape:
                made = taught.filled(level, layers, chosen, self.erase, **wanted.keywords())
        else:
            if made is None:
                made, _ = wanted.filled(taught.learned, "terrains")
            level, chosen = example.emptied((len(made), made.shape[1])), np.asarray(made) >= 0
            bare = chosen
        edit = LevelEdit(taught.painted(level, layers, made, chosen, wanted.seed), layers, anew)
        if anew:
            about = self._about(made, taught.shape, [])
        else:
            about = self._about_edit(taught, level, edit, made, chosen)
        if self._decorates and self.density:
            edit, of_things, notes = decorated(edit, self._scenery, bare, self.density, wanted.seed)
            about |= {**of_things, "notes": [*about["notes"], *notes]}
        if anew:
            about["notes"] = [*_left_out(example, edit, self._decorates), *about["notes"]]
        inputs = files_in(example) + files_in(level)
        return self._level_result(edit, len(layers), made, about, inputs)

    def _new_staggered(self, example: TiledLevel) -> TiledLevel:
        if self.wanted.pins is not None:
            raise InputError("the `pins` of a staggered map must be a Tiled map; give one")
        return example.emptied(checked_shape(self.wanted.shape or USUAL_SHAPE))

    def _about_edit(
        self, taught: LevelLesson, before: TiledLevel, edit: LevelEdit, made: TileMap, chosen: Mask
    ) -> dict[str, Any]:
        changes = edit.level.count_changes(before, edit.layers)
        notes = []
        if not changes.changed:
            notes.append(f"Nothing changed: {self._why_unchanged(chosen, edit.layers)}.")
        notes += _seam_notes(taught.seams(before, edit.layers, made, chosen, self.wanted.wraps))
        return {**self._about(made, taught.shape, notes), **changes._asdict()}

    def _level_result(
        self,
        edit: LevelEdit,
        learned_layers: int,
        made: TileMap,
        about: Mapping[str, object],
        inputs: tuple[Path, ...],
    ) -> Result:
        ids = edit.level.gids(edit.layers[0]).astype(np.int64) - 1
        whole = edit._replace(level=edit.level.unpacked())
        picture = LevelPicture(whole, ids, about, self.look.backdrop, edit.layers[0])
        views = picture.views()
        # A grid has room for one layer, with no voids.
        if learned_layers > 1 or edit.level.packing:
            del views["grid"], views["document"]
        return Result(
            self.with_result(made),
            views,
            picture.summary,
            _describe,
            inputs,
            losses=picture.losses,
            chosen=self,
        )

    def _why_unchanged(self, chosen: Mask, layers: tuple[int, ...]) -> str:
        if chosen.any():
            return "the cells came out as they were; try another `seed`, or a larger `mask`"
        if self.wanted.masking.mask:
            return "the `mask` covers no cell of the level"
        if len(layers) > 1:
            return (
                "no cell is blank in every layer; learn one `layer` at a time, or choose cells to "
                "make again with `mask`"
            )
        return "the layer has no blank cell; choose cells to make again with `mask`"


def _seam_notes(seams: NDArray[np.int64]) -> list[str]:
    if not len(seams):
        return []
    return [f"New cells meet the old in a way that the example lacks at {listed_cells(seams)}."]


def _left_out(example: TiledLevel, edit: LevelEdit, is_decorated: bool) -> list[str]:
    """Tell the user of the example's layers that a new map lacks."""
    kept = [edit.level.file.layers[n].path[-1] for n in edit.layers]
    unlearned = Counter(one.path[-1] for one in example.file.layers) - Counter(kept)
    others = Counter(example.others) - Counter([] if edit.anew else edit.level.others)
    names = ", ".join(map(brief, [*unlearned.elements(), *others.elements()]))
    hint = ""
    if unlearned and not is_decorated:
        hint = (
            "; add scenery like the example's afterwards with tilery wang decorate, "
            "or learn every tile layer with `all_layers`"
        )
    return [f"The new map leaves out {names}{hint}."] if names else []


def _describe(report: Mapping[str, Any]) -> Iterator[str]:
    yield (
        f"{report['width']}x{report['height']} map from the example's {report['windows']:,} "
        f"windows, seed {report['seed']}"
    )
    example = report["example"]
    # Whole terrains come before borders. `abridged` shows 12, and a 13th tells it of more.
    names = sorted(example["values"], key=lambda name: "/" in name.strip("/"))
    yield (
        f"The example is {example['width']}x{example['height']}, with {len(names):,} "
        f"{'value' if len(names) == 1 else 'values'}: {abridged([*map(brief, names[:13])])}"
    )
    if "changed" in report:
        layers = ", ".join(map(brief, report["layer"]))
        yield f"Cells changed in {layers}: {changes_in(report)}"
    if report.get("things"):
        yield from describe_things(report)
    yield from report["notes"]
