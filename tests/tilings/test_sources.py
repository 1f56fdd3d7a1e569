"""The laws of a source of tiles, over every one; and what a source may lack."""

import csv
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import shapely

import tilery
from tests.tilings.overlay import areas_within, merged, overlapping_and_inside
from tilery.tilings import FAMILIES, PERIODIC

#: The scope runs all the tests of one family together, while its tables are still cached.
every_family = pytest.mark.parametrize("family", FAMILIES, scope="module")
periodic = pytest.mark.parametrize("family", PERIODIC)
#: Whole jobs are slow, and need not be run on every repeat.
floors = pytest.mark.parametrize(
    "family", ["hexagon", "brick", "herringbone", "square", "octagon", "cairo", "kagome"]
)
ORIGINS = [(0, 0), ("-123.456", "1/3"), (10**30, -(10**99))]
BOX = (-13, -9, 17, 11)


def rows(patch):
    return zip(map(np.ndarray.tobytes, patch.vertices), patch.colours.tolist(), strict=True)


def placed(patch):
    return sorted(rows(patch))


@every_family
@pytest.mark.parametrize("origin", ORIGINS, ids=["home", "near", "far"])
@pytest.mark.parametrize(
    "window", [shapely.box(*BOX), shapely.box(0, 0, 900, 0.5)], ids=["box", "strip"]
)
def test_a_window_is_covered_once_by_tiles_that_all_reach_into_it(family, origin, window):
    patch = tilery.tiling(family).patch(window.bounds, origin=origin)
    shares = areas_within(patch.polygons, window)
    assert shares.sum() == pytest.approx(window.area)
    assert merged(patch.polygons).covers(window)
    assert shares.min() > 0


@every_family
def test_a_polygon_holds_what_shapely_says(family):
    world = tilery.tiling(family)
    ring = shapely.Point(3.1, 4.2).buffer(40.3) - shapely.Point(3.1, 4.2).buffer(21.7)
    around = world.patch(ring.buffer(1).bounds)
    meets, inside = overlapping_and_inside(around.polygons, ring)
    assert placed(world.patch(ring)) == placed(around[meets])
    assert placed(world.patch(ring, keep="inside")) == placed(around[inside])


@every_family
@pytest.mark.parametrize("origin", ORIGINS, ids=["home", "near", "far"])
def test_windows_chunks_and_points_agree(family, origin):
    world = tilery.tiling(family)
    whole = world.patch((-70, -60, 80, 90), origin=origin)
    assert set(rows(world.patch(BOX, origin=origin))) < set(rows(whole))
    chunks = world.chunks((-70, -60, 80, 90), origin=origin, size=300)
    assert np.array_equal(np.concatenate([chunk.vertices for chunk in chunks]), whole.vertices)
    points = shapely.get_coordinates(shapely.point_on_surface(whole[::7].polygons))
    under = world.tile_at(points, origin=origin)
    assert np.array_equal(under.vertices, whole.vertices[::7])
    assert np.array_equal(under.colours, whole.colours[::7])
    tile = world.tile_at(*points[5], origin=origin)
    assert (tile, tile.colour) == (whole[35], whole.colours[35]) != (whole[36], whole.colours[35])
    assert np.array_equal(tile.vertices, whole.vertices[35])


@periodic
def test_the_origin_only_moves_the_window(family):
    world = tilery.tiling(family)
    here, there = world.patch((500, 300, 520, 310)), world.patch((0, 0, 20, 10), origin=(500, 300))
    assert {tile: tile.colour for tile in here} == {tile: tile.colour for tile in there}


@every_family
def test_neighbours_are_those_that_share_a_length_of_edge_and_differ_in_colour(family):
    patch = tilery.tiling(family).patch(BOX)
    a, b = shapely.STRtree(patch.polygons).query(patch.polygons, "intersects")
    a, b = a[a < b], b[a < b]
    touching = shapely.length(patch.polygons[a] & patch.polygons[b]) > 0
    graph = patch.tile_graph()
    assert sorted(graph.edges.tolist()) == sorted(np.column_stack([a, b])[touching].tolist())
    assert set(graph.adjacency.data) == {1}
    assert np.diff(patch.colours[graph.edges].astype(int)).all() == (family != "multigrid")
    rim = merged(patch.polygons).boundary
    assert np.array_equal(graph.boundary, shapely.length(patch.polygons & rim) > 0)


@every_family
@pytest.mark.parametrize("straight", [True, False])
def test_the_vertex_graph_obeys_euler(family, straight):
    patch = tilery.tiling(family).patch((0, 0, 90, 80))
    graph = patch.vertex_graph(straight_vertices=straight)
    holes = shapely.get_num_interior_rings(merged(patch.polygons))
    assert len(graph) - len(graph.edges) + len(patch) == 1 - holes


@pytest.mark.parametrize(
    ("family", "degrees", "corners"),
    [("hexagon", {6}, {6}), ("brick", {6}, {6}), ("square", {4}, {4}), ("octagon", {4, 8}, {4, 8})],
)
def test_periodic_tilings_are_the_usual_ones(family, degrees, corners):
    patch = tilery.tiling(family).patch(BOX)
    tiles, vertices = patch.tile_graph(), patch.vertex_graph(straight_vertices=True)
    assert set(tiles.adjacency.sum(1)[~tiles.boundary]) == degrees
    assert set(vertices.adjacency.sum(1)[~vertices.boundary]) == {4 if family == "square" else 3}
    assert set(shapely.get_num_coordinates(patch.polygons) - 1) == corners
    starts, ends = vertices.positions[vertices.edges.T]
    assert np.allclose(np.hypot(*(ends - starts).T), 1)


def test_a_tile_that_only_touches_a_box_is_left_out():
    bricks = tilery.tiling("brick")
    assert len(bricks.patch((0, 0, 6, 2))) == 7
    assert len(bricks.patch((0, 0, 6, 2), keep="inside")) == 5
    assert bricks.tile_at(2, 0).vertices[0].tolist() == [2, 0]


@pytest.mark.parametrize(
    ("ask", "cause", "field"),
    [
        (lambda world: world.patch(BOX).addresses, "addresses", None),
        (lambda world: world.patch(BOX).start, "addresses", None),
        (lambda world: world.patch(BOX).exact, "exact coordinates", None),
        (lambda world: world.patch(BOX).vertex_graph().exact, "exact coordinates", None),
        (lambda world: world.tile("0F"), "addresses", None),
        (lambda world: world.tile_at(0, 0).neighbour(0), "stepping", None),
        (lambda world: world.tile_at(0, 0).supertile(), "supertiles", None),
        (lambda world: world.flood(BOX), "stepping", "method"),
        (lambda world: world.save(BOX, "a.svg", labels=True), "addresses", "labels"),
        (lambda world: world.save(BOX, "a.svg", supertiles=1), "supertiles", "supertiles"),
        (lambda world: world.save(BOX, "a.csv", colouring="supertile"), "supertiles", "colouring"),
        (lambda world: world.save(BOX, "a.svg", kites=True), "kite grid", "kites"),
        (lambda world: world.save(BOX, "a.svg", arcs=True), "matching arcs", "arcs"),
        (lambda world: tilery.tiling("brick", start="0F"), "addresses", "start"),
        (lambda world: tilery.tiling("brick", b=2), r"Tile\(a, b\)", "b"),
    ],
)
def test_what_a_source_lacks_is_refused_by_name(ask, cause, field):
    with pytest.raises(tilery.UnsupportedError, match=f"the brick tiling has no {cause}") as caught:
        ask(tilery.tiling("brick"))
    assert caught.value.field == field
    assert not [*Path().iterdir()]


@floors
def test_every_command_takes_it(cli, family):
    tiles = len(tilery.tiling(family).patch((0, 0, 9, 7)))
    outputs = [f"-oa.{suffix}" for suffix in ("svg", "png", "pdf", "dxf", "csv", "geojson", "npz")]
    assert f"{tiles} {family} tiles" in cli("patch", family, "--size", "9x7", *outputs).stdout
    assert len([*csv.DictReader(Path("a.csv").read_text().splitlines())]) == tiles
    assert f"{tiles} " in cli("patch", family, "--size", "9x7", "-o", "a.parquet").stdout
    assert f"from {tiles} " in cli("graph", family, "--size", "9x7", "-o", "g.npz").stdout
    job = [family, "--region", "900x700mm", "--edge", "60mm", "--json"]
    plan = json.loads(cli("plan", *job, "--effort", 0.1, "-o", "plan.pdf").stdout)
    parts = plan["tile_area_mm2"] + plan["grout_area_mm2"] + plan["gap_area_mm2"]
    assert parts == pytest.approx(630000)
    whole = tilery.tiling(family).patch((0, 0, 900 / 60, 700 / 60), keep="inside")
    cut = json.loads(cli("cut", *job, "-o", "cut.svg").stdout)
    assert cut["whole_tiles"] == len(whole)
    lines = shapely.union_all(shapely.boundary(whole.polygons))
    assert cut["cut_length_mm"] == pytest.approx(60 * lines.length)
    solid = tilery.solid(family, edge=20, clearance=0, mark=False).report()
    assert solid["volume_mm3"] == pytest.approx(
        4 * 400 * sum({*shapely.area(whole.polygons).round(6)})
    )


@floors
def test_a_floor_keeps_its_rows_square_to_the_longest_wall(family):
    room = shapely.affinity.rotate(shapely.box(0, 0, 1500, 900), 20)
    assert tilery.plan(family, room, edge=70, effort=0.1).placement.angle == pytest.approx(20)


@pytest.mark.parametrize("family", ["hexagon", "brick", "square"])
def test_shaped_edges_still_fit(family):
    tilery.tiling(family).save((0, 0, 9, 7), "a.png", profile="jigsaw", palette="black", pixels=300)
    from PIL import Image

    assert np.asarray(Image.open("a.png")).max() < 60


@every_family
def test_worlds_patches_and_tiles_pickle(family):
    patch = tilery.tiling(family, seed=5).patch(BOX, origin=(10**30, 0))
    world, twin, tile = pickle.loads(pickle.dumps((patch.world, patch, patch[3])))
    assert (world, placed(twin), tile) == (patch.world, placed(patch), patch[3])


def test_worlds_and_patches_show_only_what_is_documented():
    world = tilery.tiling("hat")
    assert {name for name in vars(world) if name[0] != "_"} == {"family", "seed"}
    assert {name for name in vars(world.patch(BOX)) if name[0] != "_"} == {"world"}
