"""One suite of laws, over every family."""

import math
import pickle
import random

import numpy as np
import pytest
import shapely

import tilery
from tests.tilings.overlay import merged, overlapping_and_inside
from tilery.tilings import APERIODIC, RULE_FILES
from tilery.tilings.world import source_of

#: The other rule files take the same paths through the engine as these, and `test_sources` has all.
RULES = [*RULE_FILES[:6], "socolar", "binary", "danzer-7"]
FAMILIES = [*APERIODIC, *RULES]
every_family = pytest.mark.parametrize("family", FAMILIES)


def tiles(*patches):
    """Everything about some patches' tiles, in a form that ignores their order."""
    return sorted(
        row
        for patch in patches
        for row in zip(
            patch.addresses.tolist(),
            patch.colours.tolist(),
            map(np.ndarray.tobytes, patch.vertices),
            strict=True,
        )
    )


def assert_tiles_exactly(patch, window):
    """No gap, no overlap, and no tile that the window does not need."""
    polygons = shapely.polygons(patch.vertices)
    uncovered = window - merged(polygons)
    assert uncovered.area < 1e-12  # an edge may lie along its side, and round inward
    assert shapely.intersects(polygons, window).all()


def tries(family, most):
    """Rule files all take one path through the engine, so they share out the tries."""
    return most // len(RULES) if family in RULE_FILES else most


def random_box(rng, world, longest=12):
    size = source_of(world).shapes.mean_area ** 0.5
    x, y = (rng.uniform(-1, 1) * 10 ** rng.randint(0, 5) for _ in "xy")
    return x, y, *(start + size * longest ** rng.uniform(-1, 1) for start in (x, y))


@every_family
def test_any_window_is_tiled_exactly_by_every_method(family):
    rng = random.Random(family)
    for seed in range(tries(family, 25)):
        world = tilery.tiling(family, seed)
        box = random_box(rng, world)
        patch = world.patch(box)
        assert_tiles_exactly(patch, shapely.box(*box))
        assert tiles(*world.flood(box, size=7)) == tiles(*world.raster(box, size=7)) == tiles(patch)


@every_family
def test_a_long_strip_is_covered_to_its_corners(family):
    shapely.prepare(strip := shapely.box(0, 0, 2000, 10).buffer(-1e-9))
    for seed in range(tries(family, 100) // 2):
        patch = tilery.tiling(family, seed).patch((0, 0, 2000, 10))
        # Without a gap, every edge that has no neighbour lies outside the strip.
        rows, edges = np.nonzero(patch.neighbours < 0)
        ends = patch.vertices[rows[:, None], (edges[:, None] + [0, 1]) % patch.vertices.shape[1]]
        assert len(rows)
        assert not shapely.intersects(strip, shapely.linestrings(ends)).any()


@every_family
@pytest.mark.parametrize(
    "box", [(0, 0, 400, 1e-6), (0, 0, 1e-6, 400), (0, 0, 1e-9, 1e-9), (-90, -90, 90, 90)]
)
def test_methods_agree_in_thin_windows_and_on_the_axes(family, box):
    world = tilery.tiling(family, 5)
    expected = tiles(world.patch(box))
    assert expected
    assert tiles(world.patch(box, method="flood")) == expected
    assert tiles(world.patch(box, method="raster")) == expected


@every_family
@pytest.mark.parametrize("origin", [(10**12, 0), (10**30, 0), (-(10**100), 10**99), (0.5, "-1/3")])
def test_far_windows_are_tiled_exactly(family, origin):
    world, box = tilery.tiling(family, 2), (0, 0, 20, 20)
    patch = world.patch(box, origin=origin)
    assert_tiles_exactly(patch, shapely.box(*box))
    assert tiles(*world.flood(box, origin=origin)) == tiles(patch)
    assert tiles(*world.raster(box, origin=origin)) == tiles(patch)
    tile = world.tile(patch.addresses[0], origin=origin)
    assert (tile.vertices == patch.vertices[0]).all()
    assert (tile.colour, tuple(tile.exact[0])) == (patch.colours[0], patch.anchor)


@every_family
def test_an_origin_only_moves_the_view(family):
    world, far = tilery.tiling(family, 3), 10**12
    direct = world.patch((far, 0, far + 20, 20))
    moved = world.patch((0, 0, 20, 20), origin=(far, 0))
    assert direct.addresses.tolist() == moved.addresses.tolist()
    assert (direct.colours == moved.colours).all()
    assert abs(direct.vertices - [far, 0] - moved.vertices).max() < 0.01
    assert shapely.union_all(shapely.polygons(direct.vertices)).covers(
        shapely.box(far + 0.01, 0.01, far + 19.99, 19.99)
    )
    with pytest.raises(tilery.LimitError, match="origin"):
        world.patch((1e30, 0, 1e30 + 1e15, 20))


@every_family
def test_overlapping_windows_and_chunks_agree(family):
    first, second = (tilery.tiling(family, 4) for _ in range(2))
    second.patch((1e9, 0, 1e9 + 1, 1))  # what was asked before must not matter
    small, large = first.patch((10, 10, 50, 40)), second.patch((-60, -60, 70, 70))
    assert set(tiles(small)) < set(tiles(large))
    for size in (1, 300, 10**6):
        chunks = list(first.chunks((-60, -60, 70, 70), size=size))
        assert all(map(len, chunks))
        assert np.array_equal(np.concatenate([chunk.vertices for chunk in chunks]), large.vertices)


@every_family
def test_polygon_windows_hold_what_shapely_says(family):
    world = tilery.tiling(family, 6)
    ring = shapely.Point(0, 0).buffer(45).difference(shapely.Point(5, 0).buffer(25))
    window = ring.union(shapely.LineString([(50, -50), (70, 50)]).buffer(0.05))
    everything = world.patch(window.bounds)
    polygons = shapely.polygons(everything.vertices)
    overlapping, inside = overlapping_and_inside(polygons, window)
    expected = tiles(everything.select(overlapping))
    for method in ("bulk", "flood", "raster"):
        assert tiles(world.patch(window, method=method)) == expected
    assert tiles(world.patch(window, keep="inside")) == tiles(everything.select(inside))


@every_family
def test_inside_keeps_only_whole_tiles(family):
    world, box = tilery.tiling(family, 7), (0.1, 0.2, 40.3, 30.4)
    patch = world.patch(box)
    whole = ((patch.vertices >= box[:2]) & (patch.vertices <= box[2:])).all((1, 2))
    assert tiles(world.patch(box, keep="inside")) == tiles(patch.select(whole))
    assert len(world.patch((0, 0, 0.1, 0.1), keep="inside")) == 0


@every_family
def test_stepping_agrees_with_the_patch_and_returns(family):
    world = tilery.tiling(family, 8)
    patch = world.patch((-20, -20, 20, 20) if family in APERIODIC[:3] else (-5, -5, 5, 5))
    for row, tile in enumerate(patch):
        assert tile.colour == patch.colours[row]
        for edge, across in enumerate(patch.neighbours[row, : len(tile.pose.marks)]):
            other, back = tile.neighbour(edge)
            assert other.neighbour(back) == (tile, edge)
            assert tile.pose.marks[edge] == -other.pose.marks[back]
            if across >= 0:
                assert (other.address, other.colour) == (
                    patch.addresses[across],
                    patch.colours[across],
                )
                assert other.pose is world.poses[patch.poses[across]]
                assert patch.neighbours[across, back] == row
            else:
                assert other.address not in patch.addresses


@every_family
def test_a_long_walk_keeps_its_colour_and_its_place(family):
    world, rng = tilery.tiling(family, 9), random.Random(1)
    tile = world.tile_at(0, 0, origin=(10**30, 0))
    for _ in range(tries(family, 3000)):
        tile, _ = tile.neighbour(rng.randrange(len(tile.pose.marks)))
    afresh = world.tile(tile.address, origin=(10**30, 0))
    assert (tile.colour, tile._carried_tint) == (afresh.colour, afresh._carried_tint)
    assert tile.pose is afresh.pose
    x, y = shapely.Polygon(tile.vertices).representative_point().coords[0]
    assert world.tile_at(x, y, origin=(10**30, 0)) == tile


@every_family
def test_supertiles_step_and_return_at_every_level(family):
    tile = tilery.tiling(family, 10).tile_at(123, 456)
    for level in range(8):
        supertile = tile.supertile(level)
        for side in range(supertile.sides):
            other, back = supertile.neighbour(side)
            assert other != supertile
            assert other.neighbour(back) == (supertile, side)
        assert tile.supertile(level + 1).child(supertile.number) == supertile
    assert tile.supertile().tile(tile.number) == tile


@every_family
def test_tile_at_finds_the_tile_under_each_point(family):
    world = tilery.tiling(family, 11)
    points = np.random.default_rng(1).uniform(-1, 1, (3000, 2)) * np.logspace(0, 6, 3000)[:, None]
    found = world.tile_at(points)
    assert shapely.intersects_xy(shapely.polygons(found.vertices), points).all()
    assert np.array_equal(world.tile_at(points[:, 0], points[:, 1]).vertices, found.vertices)
    for row in range(0, 3000, 300):
        tile = world.tile_at(*points[row])
        assert (tile.address, tile.colour) == (found.addresses[row], found.colours[row])
    start = world.tile(world.patch((0, 0, 9, 9)).start)
    if family in RULE_FILES:
        assert start.vertices[0] == pytest.approx([0, 0])
    else:
        assert world.tile_at(0, 0) == start


@every_family
def test_a_point_on_an_edge_has_one_tile_whatever_the_order(family):
    world = tilery.tiling(family, 12)
    vertices = world.patch((0, 0, 15, 15)).vertices
    points = np.concatenate([vertices, (vertices + np.roll(vertices, 1, axis=1)) / 2]).reshape(
        -1, 2
    )
    found = world.tile_at(points)
    assert (shapely.distance(shapely.polygons(found.vertices), shapely.points(points)) < 1e-9).all()
    assert (world.tile_at(points[::-1]).addresses == found.addresses[::-1]).all()


@pytest.mark.parametrize(("family", "colours"), [*((f, 4) for f in FAMILIES), ("p2", 3), ("p3", 3)])
def test_the_colouring_is_proper(family, colours):
    for origin in [(0, 0), (10**20, -(10**19))]:
        side = 100 if family in RULE_FILES else 300
        patch = tilery.tiling(family, 13, colours=colours).patch((0, 0, side, side), origin=origin)
        rows, edges = np.nonzero(patch.neighbours >= 0)
        assert (patch.colours[rows] != patch.colours[patch.neighbours[rows, edges]]).all()
        assert set(patch.colours) == set(range(colours))


@pytest.mark.parametrize("family", [*APERIODIC, "ammann-beenker", "tuebingen"])
def test_frequencies_converge_in_one_tiling_and_over_starts(family):
    world = tilery.tiling(family, 14)
    shares = {}
    for leaf in source_of(world).hierarchy.leaves:
        kind = source_of(world).rules.kinds[leaf.parent]
        shares[kind] = shares.get(kind, 0) + float(source_of(world).rules.frequencies[leaf.parent])
    side = 600 * source_of(world).shapes.mean_area ** 0.5
    kinds = world.patch((0, 0, side, side)).kinds
    starts = np.array(
        [source_of(tilery.tiling(family, seed)).ancestry.path(1)[0] for seed in range(4000)]
    )
    start_kinds = np.array(list(source_of(world).rules.kinds))[
        source_of(world).hierarchy.parents[starts]
    ]
    for kind, share in shares.items():
        assert np.mean(kinds == kind) == pytest.approx(share / sum(shares.values()), abs=0.002)
        assert np.mean(start_kinds == kind) == pytest.approx(
            share / sum(shares.values()), abs=0.025
        )


@pytest.mark.parametrize(
    ("family", "share"),
    [("spectre", (5 - 15**0.5) / 10), ("hat", 1 / (1 + ((1 + 5**0.5) / 2) ** 4))],
)
def test_the_special_tiles_take_the_fourth_colour(family, share):
    patch = tilery.tiling(family, 15).patch((0, 0, 1500, 1500))
    special = patch.mirrored if family == "hat" else patch.angles % 60 == 30
    assert np.array_equal(patch.colours == 3, special)
    assert special.mean() == pytest.approx(share, abs=0.001)
    clockwise = ~shapely.is_ccw(shapely.linearrings(patch.vertices[:2000]))
    assert clockwise.all() if family == "spectre" else np.array_equal(clockwise, special[:2000])


def test_spectres_have_one_handedness_and_odd_edges_meet_even_ones():
    patch = tilery.tiling("spectre", 16).patch((0, 0, 200, 200), origin=(10**30, 0))
    z = patch.vertices @ [1, 1j]
    unturned = (z - z[:, :1]) * np.exp(-1j * np.radians(patch.angles))[:, None]
    assert np.allclose(unturned, unturned[0])
    for tile in patch.select(slice(50)):
        assert all((edge + tile.neighbour(edge)[1]) % 2 for edge in range(14))


@pytest.mark.parametrize("family", ["spectre", "p2", "p3"])
def test_exact_vertices_are_the_float_ones(family):
    patch = tilery.tiling(family, 17).patch((500, -300, 560, -260))
    powers = np.exp(2j * np.pi * np.arange(4) / (12 if family == "spectre" else 10))
    assert np.allclose(
        (patch.exact + patch.anchor) @ powers, patch.vertices @ [1, 1j], rtol=0, atol=1e-10
    )
    distinct = len(np.unique(patch.exact.reshape(-1, 4), axis=0))
    assert len(np.unique(patch.vertices.reshape(-1, 2), axis=0)) == distinct


@pytest.mark.parametrize(
    ("family", "lengths"),
    [
        ("spectre", [1]),
        ("hat", [1, 3**0.5]),
        ("turtle", [1, 3**0.5]),
        ("p2", [0.618034, 1]),
        ("p3", [1]),
    ],
)
def test_the_unit_is_the_tiles_edge(family, lengths):
    vertices = tilery.tiling(family).patch((0, 0, 20, 20)).vertices
    edges = np.linalg.norm(vertices - np.roll(vertices, 1, axis=1), axis=2)
    assert np.unique(edges.round(6)) == pytest.approx(lengths)


@pytest.mark.parametrize("family", ["spectre", "hat"])
@pytest.mark.parametrize(
    ("a", "b"), [(0, 1), (1, math.sqrt(3)), (1, 1), (2.5, 1), (1, 0), (300, 0.1)]
)
def test_tile_a_b_keeps_addresses_and_colours_and_leaves_no_gap(family, a, b):
    world, usual = tilery.tiling(family, 18, a=a, b=b), tilery.tiling(family, 18)
    box = 0.3, 0.4, 25.1 * max(a, b), 20.1 * max(a, b)
    patch = world.patch(box)
    assert_tiles_exactly(patch, shapely.box(*box))
    assert tiles(*world.flood(box)) == tiles(*world.raster(box)) == tiles(patch)
    assert [usual.tile(address).colour for address in patch.addresses] == patch.colours.tolist()
    shapes = len(np.unique(shapely.area(shapely.polygons(patch.vertices)).round(4)))
    assert shapes == (2 if family == "spectre" and a != b else 1)


@every_family
def test_a_starting_address_gives_the_same_patch_with_any_seed(family):
    patch = tilery.tiling(family, 19).patch((-30, -20, 60, 40))
    assert tiles(tilery.tiling(family, 999, start=patch.start).patch((-30, -20, 60, 40))) == tiles(
        patch
    )


@pytest.mark.parametrize("family", [*APERIODIC, "danzer"])
def test_one_thread_and_two_give_the_same_bytes(family, monkeypatch, tmp_path, cli):
    side = round(280 * source_of(tilery.tiling(family)).shapes.mean_area ** 0.5)
    written = []
    for threads in "12":
        monkeypatch.setenv("TILERY_THREADS", threads)
        cli("patch", family, "--size", f"{side}x{side}", "-o", "a.svg", "-o", "a.npz")
        written.append([(tmp_path / name).read_bytes() for name in ("a.svg", "a.npz")])
    assert written[0] == written[1]


def test_worlds_can_be_sent_to_other_processes():
    world = tilery.tiling("hat", 20, a=2, start="1H")
    copy = pickle.loads(pickle.dumps(world))
    assert copy == world
    assert tiles(copy.patch((0, 0, 30, 30))) == tiles(world.patch((0, 0, 30, 30)))
