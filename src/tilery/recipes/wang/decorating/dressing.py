"""Putting the things of an example into a level, with any layers and tile sets that it lacks.

The two may number their tile sets differently. `firsts` maps the first gid of each of the example's
sets to that of the same set in the level.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from math import prod
from typing import Any, NamedTuple

import numpy as np

from tilery.errors import InputError
from tilery.formats.maps.conversion.contents import offset_of
from tilery.formats.maps.conversion.syntaxes import typed
from tilery.formats.maps.tiled import ID_MASK
from tilery.formats.maps.tiled.additions import (
    Additions,
    LayerName,
    named_layers,
    tile_layer_names,
    with_additions,
    with_room,
)
from tilery.formats.maps.tiled.layers import Gids
from tilery.formats.maps.tiled.levels import TiledLevel, has_same_pictures
from tilery.formats.maps.tiled.syntax import CELL_KEYS, Document, parse
from tilery.model.maps.atlas import Atlas, Picture
from tilery.recipes.wang.decorating.scenery import Scenery, Thing
from tilery.recipes.wang.decorating.terrains import FOREIGN_GID, Terrains
from tilery.recipes.wang.inputs.lattice import off_lattice
from tilery.wang.decorating.finished import Furnished, finished
from tilery.wang.decorating.placing import Plot, ThingCopies, place
from tilery.wang.decorating.sites import Footprint, Quarters
from tilery.wang.search.pieces import Mask
from tilery.wang.sets.terrain import abridged

#: The keys of a layer that are not settings, or that `with_additions` gives it.
_NOT_SETTINGS = ("id", "objects", "x", "y", "width", "height", *CELL_KEYS)


class Dressed(NamedTuple):
    level: TiledLevel
    #: The tile layers that got tiles.
    layers: tuple[int, ...]
    #: For the report.
    about: dict[str, object]
    notes: list[str]


def upper_layers(example: Scenery) -> list[LayerName]:
    """List the layers that hold an example's things, unless the user says otherwise."""
    ground = [example.names[n] for n in example.usual_ground()]
    return [name for name in example.layers if name not in ground]


def dressed(
    plain: Scenery,
    example: Scenery,
    upper: Collection[LayerName],
    chosen: Mask,
    density: float,
    seed: int,
) -> Dressed:
    """Put the things in the example's `upper` layers on the `chosen` cells of a level."""
    _check_same_grid(plain, example)
    things, left_out = example.things(upper)
    firsts = _shared_sets(example.level, plain.level)

    theirs = [n for n in example.showing if example.names[n] not in upper]
    terrains = Terrains(example.contents, (example.gids[n] for n in theirs))
    stood_on = terrains.quarters(_ground(example.gids, example, theirs, terrains), example.area)

    footprints = [thing.footprint for thing in things]
    quarters, taken = _ground_and_things(plain, example, upper, terrains, firsts)
    # A level is always as dense as itself, so one that is its own example can only be after more.
    is_example, done = plain.level.data == example.level.data, np.zeros_like(chosen)
    if not is_example and taken.any():
        held = example.taken([n for n, name in enumerate(example.names) if name in upper])
        done = finished(Furnished(quarters, taken), Furnished(stood_on, held), chosen, density)
    plot = Plot(quarters, taken, chosen, done, is_example)
    copies = place(footprints, stood_on, plot, density, seed)
    placed = [(thing, one) for thing, one in zip(things, copies, strict=True) if len(one.corners)]
    level, layers = _with_copies(plain, example, placed, firsts) if placed else (plain.level, ())

    about: dict[str, object] = {
        "things": len(things),
        "placed": sum(len(one.corners) for one in copies),
        "wanted": sum(one.wanted for one in copies),
        "unplaced": _unplaced(example, footprints, copies),
        "finished": int(np.count_nonzero(done)),
        "left_out": dict(left_out),
    }
    return Dressed(level, layers, about, [*_notes_on(left_out)])


def _unplaced(
    example: Scenery, things: Sequence[Footprint], copies: Sequence[ThingCopies]
) -> list[dict[str, int]]:
    """Say where the example has each thing that was due but got no copy, the largest first."""
    pairs = zip(things, copies, strict=True)
    missing = [thing for thing, one in pairs if one.wanted and not len(one.corners)]
    found = []
    for top, left, cells in sorted(missing, key=lambda thing: -thing.cells.size):
        x, y = example.cell_in_tiled(top, left)
        found.append({"x": x, "y": y, "width": cells.shape[1], "height": len(cells)})
    return found


def _ground_and_things(
    plain: Scenery,
    example: Scenery,
    upper: Collection[LayerName],
    terrains: Terrains,
    firsts: Mapping[int, int],
) -> tuple[Quarters, Mask]:
    """Read a level's ground as the example's terrains, and mark the cells that hold things."""
    # A layer has the part that its namesake has in the example.
    usual = plain.usual_ground()
    ours = [
        n
        for n, name in enumerate(plain.names)
        if name not in upper and (name in example.names or n in usual)
    ]
    back = {first: own for own, first in firsts.items()}
    gids = [_renumbered(layer, plain.level, back) for layer in plain.gids]
    quarters = terrains.quarters(_ground(gids, plain, ours, terrains), plain.area)
    taken = plain.taken([n for n in range(len(gids)) if n not in ours])
    return quarters, taken


def _notes_on(left_out: Counter[str]) -> Iterator[str]:
    if left_out:
        counts = "; ".join(f"{reason} ({count:,})" for reason, count in left_out.items())
        yield f"Not copied from the example: {counts}."


def _check_same_grid(plain: Scenery, example: Scenery) -> None:
    ours, theirs = (
        f"{one.contents.grid.width}x{one.contents.grid.height} "
        + ("diamonds" if one.contents.grid.has_diamonds else "rectangles")
        for one in (plain, example)
    )
    if ours != theirs:
        raise InputError(
            f"the cells of {plain.level.path.name} are {ours}, but those of "
            f"{example.level.path.name} are {theirs}; give an example with the same cells"
        )


def _ground(
    gids: Sequence[Gids], scenery: Scenery, layers: Collection[int], terrains: Terrains
) -> Iterator[Gids]:
    """Yield the ground in each layer that shows: all of some `layers`, and any labelled tile."""
    for n in scenery.showing:
        yield gids[n] if n in layers else np.where(terrains.are_labelled(gids[n]), gids[n], 0)


def _shared_sets(example: TiledLevel, level: TiledLevel) -> dict[int, int]:
    firsts: dict[int, int] = {}
    for first, theirs in example.file.atlases.items():
        same = [own for own, ours in level.file.atlases.items() if _is_same(ours, theirs)]
        # One picture may serve two sets. Then their names tell them apart, or else their order.
        same.sort(key=lambda own: level.file.atlases[own].name != theirs.name)
        if unused := [own for own in same if own not in firsts.values()]:
            firsts[first] = unused[0]
    return firsts


def _is_same(ours: Atlas, theirs: Atlas) -> bool:
    if ours.path and theirs.path and ours.path.samefile(theirs.path):
        return True
    cuts = [(one.tile_size, one.margin, one.spacing, one.grid) for one in (ours, theirs)]
    return cuts[0] == cuts[1] and has_same_pictures(ours, theirs)


def _renumbered(gids: Gids, level: TiledLevel, firsts: Mapping[int, int]) -> Gids:
    """Turn the gids of a level into another's, in which its sets start at `firsts`."""
    found = np.where(gids > 0, np.uint32(FOREIGN_GID), np.uint32(0))
    starts = np.array([0, *sorted(level.file.atlases)])
    first_of = starts[starts.searchsorted(gids & ID_MASK, "right") - 1]
    for own, other in firsts.items():
        found[first_of == own] = gids[first_of == own] - own + other
    return found


def _tile_count(atlas: Atlas) -> int:
    return prod(atlas.grid) if isinstance(atlas.art, Picture) else max(atlas.art, default=0) + 1


def _new_sets(
    level: TiledLevel, example: TiledLevel, gids: Collection[int], firsts: dict[int, int]
) -> list[Document]:
    """List the tile sets that a level must gain to show some gids, and enter them in `firsts`."""
    entries = {int(entry["firstgid"]): entry for entry in parse(example.data)["tilesets"]}
    ends = (first + max(1, _tile_count(atlas)) for first, atlas in level.file.atlases.items())
    end, added = max(ends, default=1), []
    for gid in sorted(gids):
        atlas, tile = example.tile(gid)
        first = atlas.first_gid or 1
        if first not in firsts:
            firsts[first] = end
            added.append(typed(entries[first], str) | {"firstgid": end})
            end += _tile_count(atlas)
        elif firsts[first] in level.file.atlases:
            level.check_room(firsts[first], tile)
    return added


def _settings(example: TiledLevel, names: Collection[LayerName]) -> dict[LayerName, Document]:
    """Describe some layers as they would be with nothing in them, and outside any group."""
    settings = {}
    for name, lineage in named_layers(typed(example.file.about, str)).items():
        if name in names:
            own = {key: value for key, value in lineage[-1].items() if key not in _NOT_SETTINGS}
            if offset := offset_of(*lineage):
                own |= {"offsetx": offset.real, "offsety": offset.imag}
            if not all(one.get("visible", True) for one in lineage):
                own["visible"] = False
            settings[name] = own
    return settings


def _with_copies(
    plain: Scenery,
    example: Scenery,
    placed: list[tuple[Thing, ThingCopies]],
    firsts: dict[int, int],
) -> tuple[TiledLevel, tuple[int, ...]]:
    """Write the copies into the level. Also list the tile layers that they are in."""
    used = {tile.gid for thing, _ in placed for tile in thing.tiles}
    used |= {thing.object.node.get("gid", 0) for thing, _ in placed if thing.object}
    gids = sorted(used - {0})
    tilesets = _new_sets(plain.level, example.level, gids, firsts)
    renumbered = _renumbered(np.array(gids, np.uint32), example.level, firsts)
    new_gids = dict(zip(gids, renumbered.tolist(), strict=True))

    cells, objects = _laid_out(plain, example, placed, new_gids)
    settings = _settings(example.level, [*cells, *objects])
    level = plain.level
    if tilesets or objects or any(name not in plain.layers for name in cells):
        level = with_additions(level, Additions(example.level, tilesets, settings, objects))
    names = tile_layer_names(level)
    tiles = {names.index(name): off_lattice(level, new) for name, new in cells.items()}
    if level.infinite:
        level = with_room(level, {layer: new > 0 for layer, new in tiles.items()})
        level = replace(level, box=plain.level.box)
    changes = {n: np.where(new > 0, new, level.gids(n)) for n, new in tiles.items()}
    return level.with_gids(changes), tuple(sorted(changes))


def _laid_out(
    plain: Scenery,
    example: Scenery,
    placed: list[tuple[Thing, ThingCopies]],
    new_gids: Mapping[int, int],
) -> tuple[dict[LayerName, Gids], dict[LayerName, list[Document]]]:
    """Give the new cells of each tile layer, and the new objects of each layer of objects."""
    cells: dict[LayerName, Gids] = defaultdict(lambda: np.zeros(plain.area.shape, np.uint32))
    objects = defaultdict(list)
    for thing, copies in placed:
        rows, columns = (copies.corners - thing.footprint[:2]).T
        for tile in thing.tiles:
            layer = cells[example.names[tile.layer]]
            layer[rows + tile.row, columns + tile.column] = new_gids[tile.gid]
        if one := thing.object:
            node = {key: value for key, value in one.node.items() if key != "id"}
            if "gid" in node:
                node["gid"] = new_gids[node["gid"]]
            for row, column in copies.corners.tolist():
                at = plain.corner_of(row, column) + one.offset
                objects[one.layer].append(node | {"x": _short(at.real), "y": _short(at.imag)})
    return cells, objects


def _short(pixels: float) -> float:
    """Spell a position as Tiled would."""
    rounded = round(pixels, 3)
    return int(rounded) if rounded.is_integer() else rounded


def describe_things(report: Mapping[str, Any]) -> Iterator[str]:
    placed, wanted = report["placed"], report["wanted"]
    short = (
        f"; {wanted - placed:,} more found no room on the right ground" if placed < wanted else ""
    )
    yield f"Things placed: {placed:,}, from the example's {report['things']:,}{short}"
    if unplaced := report["unplaced"]:
        things = [f"{one['width']}x{one['height']} at ({one['x']},{one['y']})" for one in unplaced]
        yield f"Not placed at all, by size and place in the example: {abridged(things)}"
        yield "Each needs free ground like that round it there; paint some, or use a larger level."
