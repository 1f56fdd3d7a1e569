"""`wang decorate`, and `wang learn` on a level that has Wang labels."""

import gzip
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from meadows import (
    CELL,
    GRASS,
    LILY,
    ROAD,
    ROCK,
    TREE,
    WATER,
    corners_of,
    ground_of,
    lakes,
    read_level,
    write_example,
    write_level,
)
from PIL import Image
from scipy import ndimage

from tilery import games
from tilery.formats.maps.tiled import ID_MASK
from tilery.wang.decorating.placing import Plot, place
from tilery.wang.decorating.sites import FOREIGN, Footprint

#: The bare level is so many times the example's area.
TIMES = 16


@pytest.fixture
def decorate(cli):
    write_example()
    write_level("bare.tmj", {"Land": ground_of(lakes(96))}, with_things=False)

    def run(*options, level="bare.tmj", output="dressed.tmj"):
        cli("wang", "decorate", level, "--like", "example.tmj", *options, "-o", output)
        return read_level(output)

    return run


def trees_in(layers):
    """List the top left cell of each tree, having checked that all are whole."""
    high, low = layers["High"], layers["Low"]
    found = np.argwhere(high == TREE[0, 0])
    for y, x in found:
        assert [high[y, x : x + 2].tolist(), low[y + 1, x : x + 2].tolist()] == TREE.tolist()
    assert np.isin(high, TREE).sum() + np.isin(low, TREE).sum() == 4 * len(found)
    return found


def cells_of(objects):
    """Count the objects in each cell."""
    counts = np.zeros((96, 96), int)
    for one in objects:
        x, y = float(one["x"]) / CELL, float(one["y"]) / CELL
        counts[int(y - 1) : int(np.ceil(y)), int(x) : int(np.ceil(x + 1))] += 1
    return counts


@pytest.mark.parametrize("labelled", [True, False])
def test_things_are_whole_on_their_own_terrain_and_as_common(decorate, labelled):
    write_example(labelled=labelled)
    layers, rocks = decorate()
    corners = corners_of(layers["Land"])
    assert np.array_equal(layers["Land"], ground_of(lakes(96)))
    assert len(trees_in(layers)) == pytest.approx(4 * TIMES, rel=0.15)
    assert (corners[np.isin(layers["Low"], TREE) | (layers["High"] > 0)] == GRASS).all()
    assert (layers["Low"] == LILY).sum() == pytest.approx(3 * TIMES, rel=0.15)
    assert (corners[layers["Low"] == LILY] == WATER).all()
    # The rocks stood by the road, and the hero is one of a kind.
    assert len(rocks) == pytest.approx(2 * TIMES, rel=0.15)
    assert {one["type"] for one in rocks} == {"rock"}
    assert len({one["id"] for one in rocks}) == len(rocks)
    near_road = ndimage.binary_dilation((corners == ROAD).any(axis=-1), iterations=2)
    assert near_road[cells_of(rocks) > 0].all()
    assert (cells_of(rocks) + (layers["Low"] > 0) + (layers["High"] > 0)).max() == 1


def test_clusters_and_rows_stay_so(decorate):
    layers, _ = decorate()
    for cells, size in ((layers["Low"] == LILY, 3), (layers["High"] > 0, 6)):
        pieces, _ = ndimage.label(cells, np.ones((3, 3)))
        sizes = np.bincount(pieces.ravel())[1:]
        assert (sizes == size).sum() >= 0.6 * TIMES


def test_a_hidden_layer_goes_with_its_things(decorate):
    layers, _ = decorate()
    assert np.array_equal(layers["Solid"] == ROCK, np.isin(layers["Low"], TREE))
    nodes = json.loads(Path("dressed.tmj").read_text())["layers"]
    assert [one["name"] for one in nodes if not one["visible"]] == ["Solid"]


def test_density_mask_and_layers(decorate):
    assert len(trees_in(decorate("--density", 2)[0])) == pytest.approx(8 * TIMES, rel=0.15)
    Path("left.csv").write_text("1,0\n1,0\n")
    layers, rocks = decorate("--mask", "left.csv")
    assert len(trees_in(layers)) == pytest.approx(2 * TIMES, rel=0.25)
    assert not (layers["Low"] + layers["High"] + cells_of(rocks))[:, 48:].any()
    layers, rocks = decorate("--layers", "objects")
    assert [*layers] == ["Land"] and rocks


def test_what_is_there_stays_and_is_not_covered(decorate):
    before, old_rocks = decorate(output="once.tmj")
    after, rocks = decorate("--density", 5, "--seed", 2, level="once.tmj")
    assert [*after] == [*before] and rocks[: len(old_rocks)] == old_rocks
    assert all((after[name] == before[name])[before[name] > 0].all() for name in before)
    assert len(trees_in(after)) > 3 * len(trees_in(before))
    assert (cells_of(rocks) + (after["Low"] > 0) + (after["High"] > 0)).max() == 1


def test_only_the_new_part_of_a_larger_level_is_decorated(cli, decorate):
    own, own_rocks = read_level("example.tmj")
    cli("wang", "landscape", "example.tmj", "--pins", "example.tmj", "--size=96x96", "-o", "a.tmj")
    layers, rocks = decorate(level="a.tmj")
    old = np.s_[:22, :22]  # a new tree may overhang the old rim
    assert np.array_equal(layers["Low"][old], own["Low"][old])
    assert not cells_of(rocks[len(own_rocks) :])[old].any()
    assert len(trees_in(layers)) > 2 * TIMES


def test_a_larger_level_mixes_its_variants_as_the_old_part_does(cli):
    write_example()
    ground = (ground_of(lakes(24)) - 1) % 81 + 1  # the set has each tile's other variant as often
    ground[::4, ::2] += 81
    write_level("a.tmj", {"Ground": ground})

    def share_of_the_other(*options):
        cli("wang", "landscape", "a.tmj", "--pins", "a.tmj", "--size=96x96", *options, "-ob.tmj")
        new = read_level("b.tmj")[0]["Ground"][24:]
        is_grass = (corners_of(new) == GRASS).all(axis=-1)
        return (new[is_grass] > 81).mean()

    assert share_of_the_other() == pytest.approx(1 / 8, abs=0.04)
    assert share_of_the_other("--weights", "Grass=1") == pytest.approx(1 / 2, abs=0.05)


def test_things_that_are_there_count_towards_the_density(decorate):
    Path("left.csv").write_text("1,0\n1,0\n")
    half = trees_in(decorate("--mask", "left.csv", output="half.tmj")[0])
    whole = trees_in(decorate("--seed", 2, level="half.tmj")[0])
    assert len(whole) == pytest.approx(4 * TIMES, rel=0.15)
    assert (whole[:, 1] < 48).sum() < 1.4 * len(half)


def test_a_bare_part_of_a_level_becomes_like_the_rest(decorate):
    before, _ = decorate()
    for name in ("Low", "High", "Solid"):
        before[name][:, 24:] = 0
    before["High"][:, 23] = before["Low"][:, 23] = before["High"][:, 22] = before["Low"][:, 22] = 0
    write_level("example.tmj", before)
    Path("right.csv").write_text("0,1,1,1\n" * 4)
    after, _ = decorate("--mask", "right.csv", level="example.tmj")
    own, new = np.count_nonzero(before["High"]), np.count_nonzero(after["High"][:, 24:])
    assert new == pytest.approx(3 * own, rel=0.25)


def test_no_way_is_blocked_however_dense(decorate):
    corners = lakes(96)
    corners[30:60] = WATER
    corners[30:60, 40:44] = GRASS  # a causeway that two things could close between them
    write_level("bare.tmj", {"Land": ground_of(corners)})
    layers, rocks = decorate("--density", 100)
    is_free = (layers["Low"] + layers["High"] + cells_of(rocks)) == 0
    assert is_free.mean() < 0.8
    for terrain in (GRASS, ROAD):
        having = (corners_of(layers["Land"]) == terrain).any(axis=-1)
        assert ndimage.label(having & is_free)[1] <= ndimage.label(having)[1]


def test_a_thing_needs_no_pebble_or_corner_that_it_touched_by_chance():
    sand, stone = FOREIGN + 1, FOREIGN + 2
    beach = np.full((12, 24, 4), sand, np.int16)
    example = beach.copy()
    example[2, 3] = example[7, 3] = stone  # pebbles: one over a shell, and one near another
    example[1:3, 12:14] = stone  # a rock, which one corner of a palm touches
    shell, palm = np.ones((1, 1), bool), np.ones((4, 3), bool)
    things = [Footprint(3, 3, shell), Footprint(8, 4, shell), Footprint(3, 10, palm)]
    nowhere = np.zeros((12, 24), bool)
    plot = Plot(beach, nowhere, ~nowhere, nowhere, is_example=False)
    assert all(len(one.corners) for one in place(things, example, plot, 1, 1))


def test_a_thing_that_fits_nowhere_is_named(cli, decorate):
    high, low = np.zeros((2, 9, 9), int)
    high[3, 5:7], low[4, 5:7] = TREE
    ground = ground_of(np.full((10, 10), GRASS))
    write_level("example.tmj", {"Ground": ground, "Low": low, "High": high})
    write_level("strip.tmj", {"Ground": ground_of(np.full((2, 200), GRASS))})
    said = cli("wang", "decorate", "strip.tmj", "--like", "example.tmj").stdout
    assert "by size and place in the example: 2x2 at (5,3)\n" in said


def test_things_rest_on_platforms(decorate):
    ground, things = np.zeros((2, 12, 12), int)
    ground[8, 2:10], things[7, [3, 7]] = 1, ROCK
    write_level("example.tmj", {"Ground": ground, "Things": things})
    write_level("bare.tmj", {"Ground": np.tile(ground, (4, 4))})
    layers, _ = decorate()
    rocks = layers["Things"] == ROCK
    assert rocks.sum() >= 24
    assert (np.roll(layers["Ground"], -1, axis=0)[rocks] == 1).all()


@pytest.mark.parametrize("syntax", ["tmx", "tmj"])
def test_tiled_opens_a_level_that_gained_tile_sets_and_layers(
    cli, decorate, drawn_by_tiled, syntax
):
    Path("far/off").mkdir(parents=True)
    cli("wang", "landscape", "ground.tsj", "--size", "40x40", "--embed", "-o", f"far/a.{syntax}")
    output = f"far/off/b.{syntax}"
    layers, _ = decorate("-o", "b.png", "-o", "b.tscn", level=f"far/a.{syntax}", output=output)
    assert len(trees_in(layers))
    assert np.array_equal(Image.open("b.png").convert("RGBA"), drawn_by_tiled(output))


def test_an_infinite_map_gains_the_chunks_that_it_needs(decorate):
    level = json.loads(Path("bare.tmj").read_text())
    land = level["layers"][0]
    land["chunks"] = [{"x": -48, "y": -32, "width": 96, "height": 96, "data": land.pop("data")}]
    first = {"x": 0, "y": 0, "width": 16, "height": 16, "data": [0] * 256}
    level["layers"].append({"type": "tilelayer", "name": "Low", "chunks": [first]})
    Path("infinite.tmj").write_text(json.dumps(level | {"infinite": True}))
    (finite, rocks), (infinite, moved) = decorate(), decorate(level="infinite.tmj")
    assert all(np.array_equal(finite[name], infinite[name]) for name in finite)
    assert [one["x"] - 48 * CELL for one in rocks] == [one["x"] for one in moved]


@pytest.mark.parametrize("orientation", ["isometric", "staggered"])
def test_diamonds(decorate, orientation):
    settings = {"orientation": orientation, "staggeraxis": "y", "staggerindex": "odd"}
    write_example(**settings)
    if orientation == "staggered":  # whose rows are half as far apart
        Path("example.tmj").write_text(
            Path("example.tmj").read_text().replace('"y": 76', '"y": 36')
        )
    write_level("bare.tmj", {"Land": ground_of(lakes(96))}, **settings)
    layers, rocks = decorate()
    lilies = layers["Low"] == LILY
    assert rocks and lilies.any() and (corners_of(layers["Land"])[lilies] == WATER).all()


def learn(cli, *options):
    cli("wang", "learn", "example.tmj", *options, "-o", "more.tmj")
    return read_level("more.tmj")


def test_learning_gives_the_examples_terrains_variants_and_things(cli):
    write_example()
    layers, _ = learn(cli, "--size", "96x96")
    ground, own = layers["Ground"], read_level("example.tmj")[0]["Ground"]
    corners = corners_of(ground)
    assert (corners[:, :-1, :2] == corners[:, 1:, :1:-1]).all()  # east sides, and west
    for terrain in (GRASS, WATER):
        share = (corners_of(own) == terrain).mean()
        assert (corners == terrain).mean() == pytest.approx(share, abs=0.1)
    assert (ground > 81).mean() == pytest.approx((own > 81).mean(), abs=0.05)
    assert len(trees_in(layers)) > 2 * TIMES
    assert (layers["Low"] == LILY).any() and (corners[layers["Low"] == LILY] == WATER).all()

    cli("run", "more.tmj", "--input", "example.tmj", "-o", "again.tmj")
    assert Path("again.tmj").read_bytes() == Path("more.tmj").read_bytes()
    assert [*learn(cli, "--density", 0)[0]] == [*learn(cli, "--no-terrains")[0]] == ["Ground"]


def test_a_coast_that_runs_only_one_way_does_not_give_bands(cli):
    write_example()
    down, across = np.indices((25, 25))
    corners = np.where((down + across) // 6 % 2, WATER, GRASS)
    write_level("example.tmj", {"Ground": ground_of(corners)})
    slopes = set()
    for seed in range(4):
        ground = learn(cli, "--size", "48x48", "--seed", seed)[0]["Ground"]
        assert (ground <= ID_MASK).all()  # no art is flipped
        tiles = corners_of(ground)
        slopes |= {n for n in (0, 1) if (tiles[..., n] != tiles[..., n + 2]).mean() > 0.05}
    assert slopes == {0, 1}


def test_learning_goes_on_from_any_variant_and_decorates_only_the_new_cells(cli):
    write_example()
    half = np.pad(ground_of(lakes(24)), ((0, 0), (0, 72)))
    half[half > 0] = (half[half > 0] + 80) % 162 + 1  # the other variant of each
    write_level("half.tmj", {"Ground": half})
    layers, _ = learn(cli, "--pins", "half.tmj", "--weights", "Water=0.5")
    corners = corners_of(layers["Ground"])
    assert np.array_equal(layers["Ground"][:, :24], half[:, :24]) and layers["Ground"].all()
    assert (corners[:, :-1, :2] == corners[:, 1:, :1:-1]).all()
    assert len(trees_in(layers)) and not layers["Low"][:, :24].any()


def test_things_keep_their_ground_when_it_is_made_again(cli):
    write_example()
    Path("all.csv").write_text("1,1\n1,1\n")
    before, old_rocks = read_level("example.tmj")
    after, rocks = learn(cli, "--pins", "example.tmj", "--mask", "all.csv")
    changed = after["Ground"] != before["Ground"]
    assert changed.sum() > 100 and not changed[before["Low"] > 0].any()
    assert np.array_equal(after["Low"], before["Low"]) and rocks == old_rocks


def test_tileds_own_example_gives_lakes_and_woods(cli, clients):
    if not clients.is_dir():
        pytest.skip("set TILERY_GODOT to a folder that has Tiled too")
    examples, example = clients / "usr/share/doc/tiled/examples", Path("orthogonal-outside.tmx")
    example.write_bytes(gzip.decompress((examples / f"{example}.gz").read_bytes()))
    shutil.copy(examples / "buch-outdoor.png", ".")
    cli("wang", "learn", example, "--size", "128x128", "-o", "a.tmx")
    layers, _ = read_level("a.tmx")
    tiles = games.read_tileset(example)
    corners = tiles.patterns[tiles.ids.searchsorted((layers["Ground"] & ID_MASK) - 1)][..., 1::2]
    grass, dirt, water = (corners == label for label in (1, 2, 4))
    assert [grass.mean(), dirt.mean(), water.mean()] == pytest.approx([0.48, 0.15, 0.29], abs=0.1)
    roots, lilies = layers["Fringe"] == 234, np.isin(layers["Fringe"], (240, 264, 288))
    assert roots.sum() > 10 and grass[roots].mean() > 0.9
    assert lilies.sum() > 30 and water[lilies].all()


def test_ground_that_is_left_blank_under_things_is_not_learned(cli):
    write_example()
    layers, _ = read_level("example.tmj")
    layers["Ground"][layers["High"] > 0] = 0
    write_level("example.tmj", layers)
    assert learn(cli, "--size", "64x64")[0]["Ground"].all()


def test_what_cannot_be_done_is_said(cli, decorate):
    def said(*arguments, status=2):
        return cli("wang", "decorate", *arguments, "-o", "a.tmj", status=status).output

    assert "no things to copy" in said("bare.tmj", "--like", "bare.tmj")
    assert "not a Tiled map" in said("ground.png", "--like", "example.tmj")
    unknown = said("bare.tmj", "--like", "example.tmj", "--layers", "Trees")
    assert "no layer 'Trees'" in unknown and "'Low', 'High'" in unknown
    write_level("blank.tmj", {"Land": np.zeros((4, 4), int)})
    assert "no things to copy" in said("bare.tmj", "--like", "blank.tmj")
    write_level("wide.tmj", {"Land": ground_of(lakes(8))}, tilewidth=8)
    assert "the same cells" in said("wide.tmj", "--like", "example.tmj")
    write_level("road.tmj", {"Land": ground_of(np.full((9, 9), ROAD))})
    assert "too little of the ground" in said("road.tmj", "--like", "example.tmj", status=0)
