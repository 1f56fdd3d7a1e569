"""Things on the ground that `learn` makes. The `chosen` cells are those that it makes."""

from dataclasses import replace

import numpy as np

from tilery.formats.maps.tiled.additions import settled, tile_layer_names
from tilery.formats.maps.tiled.editing import LevelEdit
from tilery.formats.maps.tiled.levels import TiledLevel
from tilery.recipes.wang.decorating.dressing import dressed, upper_layers
from tilery.recipes.wang.decorating.scenery import Scenery
from tilery.wang.search.pieces import Mask


def round_things(level: TiledLevel, ground: tuple[int, ...], chosen: Mask) -> tuple[Mask, Mask]:
    """Leave the ground that things stand on out of the `chosen` cells, since the things stay.

    Also mark the cells to decorate: where there are things already, only the blank ones.
    """
    if level.packing:
        return chosen, chosen
    scenery = Scenery(level)
    painted = np.any([scenery.gids[n] for n in ground], axis=0)
    held = chosen & painted & scenery.taken([n for n in scenery.showing if n not in ground])
    if not held.any():
        return chosen, chosen
    return chosen & ~held, chosen & ~painted


def decorated(
    edit: LevelEdit, example: Scenery, chosen: Mask, density: float, seed: int
) -> tuple[LevelEdit, dict[str, object], list[str]]:
    """Add the example's things to an edit, whose own layers stay first. Also report on them."""
    if example.level.packing or edit.level.packing:
        return edit, {}, ["No things were placed, since the chunks lie too far apart."]
    level = settled(edit)
    plain = Scenery(level if edit.anew else replace(level, box=edit.level.box))
    made = dressed(plain, example, upper_layers(example), chosen, density, seed)
    learned = plain.names if edit.anew else [plain.names[n] for n in edit.layers]
    ground = map(tile_layer_names(made.level).index, learned)
    return LevelEdit(made.level, (*ground, *made.layers)), made.about, made.notes
