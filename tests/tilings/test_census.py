"""The figures that papers quote: frequencies, eigenvalues, stars and internal space."""

import json

import networkx
import numpy as np
import pytest
import shapely

import tilery
from tilery.tilings import FAMILIES
from tilery.tilings.census import frequencies
from tilery.tilings.census.eigenvalues import eigenvalues, is_pisot
from tilery.tilings.world import source_of

PHI, ROOT_2 = (1 + 5**0.5) / 2, 2**0.5


def diagram(cli, family):
    return json.loads(cli("diagram", family, "--json").stdout)


@pytest.mark.parametrize(
    ("family", "expected"),
    [
        ("ammann-beenker", {"square": ROOT_2 - 1, "rhomb": 2 - ROOT_2}),
        ("p2", {"kite": 1 / PHI, "dart": 1 / PHI**2}),
        ("hat", {"hat": PHI**4 / (1 + PHI**4), "mirrored hat": 1 / (1 + PHI**4)}),
    ],
)
def test_the_diagram_gives_the_frequencies_of_whole_tiles(cli, family, expected):
    assert diagram(cli, family)["tile_frequencies"] == pytest.approx(expected)


@pytest.mark.parametrize("family", FAMILIES)
def test_frequencies_are_those_of_a_large_patch(family):
    world = tilery.tiling(family)
    source = source_of(world)
    side = 300 * source.shapes.mean_area**0.5
    patch = world.patch((0, 0, side, side))
    shapes = np.array([pose.shape for pose in world.poses])
    by_pose = np.bincount(patch.poses, minlength=len(shapes)) / len(patch)
    for alike in frequencies.by_outline(source):
        own = np.isin(shapes, alike.shapes)
        assert by_pose[own].sum() == pytest.approx(alike.frequency, abs=0.01)
        areas = [shapely.Polygon(world.poses[pose].outline).area for pose in np.flatnonzero(own)]
        assert np.ptp(areas) < 1e-9


def test_mirror_images_are_congruent(cli):
    together = [alike["frequency"] for alike in diagram(cli, "tuebingen")["congruent_tiles"]]
    assert sorted(together) == pytest.approx([1 / PHI**2, 1 / PHI])


def test_differently_marked_tiles_are_congruent(cli):
    squares, _ = diagram(cli, "square-triangle")["congruent_tiles"]
    assert squares["shapes"] == ["square-a", "square-b"]
    assert squares["frequency"] == pytest.approx((4 * 3**0.5 - 3) / 13)


@pytest.mark.parametrize(
    ("family", "values", "pisot", "words"),
    [
        ("ammann-beenker", [3 + 2 * ROOT_2, 3 - 2 * ROOT_2], True, "is a Pisot number"),
        ("hat", [PHI**4, 1, -1, PHI**-4], True, "is a Pisot number"),
        ("chair", [4], True, "is a Pisot number"),
        ("shield", [2 + 3**0.5, -2, 1, 2 - 3**0.5], False, "though its square is"),
        ("spectre", [4 + 15**0.5, 1, -1, 4 - 15**0.5, *[0] * 5], False, "though its square is"),
    ],
)
def test_the_diagram_gives_eigenvalues_and_says_what_is_pisot(cli, family, values, pisot, words):
    report = diagram(cli, family)
    assert np.array(report["eigenvalues"]) @ [1, 1j] == pytest.approx(values, abs=1e-11)
    assert (report["pisot"], report["square_is_pisot"]) == (pisot, True)
    assert words in cli("diagram", family).stdout


def test_the_binary_tiling_is_not_pisot_and_has_no_internal_space(cli):
    assert "factor is not a Pisot number.\n" in cli("diagram", "binary").stdout
    with pytest.raises(tilery.UnsupportedError, match="no internal space"):
        _ = tilery.tiling("binary").patch((0, 0, 5, 5)).internal


def test_a_repeated_eigenvalue_is_exact():
    mixing = np.triu(np.ones((8, 8), int)) @ np.tril(np.ones((8, 8), int))
    jordan_block = np.eye(8, dtype=int) + np.eye(8, k=1, dtype=int)
    matrix = mixing @ jordan_block @ np.linalg.inv(mixing).round().astype(int)
    assert abs(np.linalg.eigvals(matrix) - 1).max() > 1e-4
    assert eigenvalues(matrix) == [1] * 8


@pytest.mark.parametrize(
    ("polynomial", "expected"),
    [([1, -2, -1, 1], True), ([1, -4, 3, 1], False), ([1, -1, -3], False), ([1, -5, 5], False)],
)
def test_a_pisot_number_has_only_small_conjugates(polynomial, expected):
    *others, largest = np.sort(np.roots(polynomial))
    assert is_pisot(largest, [*others, 0.5, 0]) == expected


def test_the_stars_of_ammann_beenker_have_the_shares_of_their_windows(cli):
    s, job = ROOT_2 - 1, ["graph", "ammann-beenker", "--size", "200x200"]
    stars = json.loads(cli(*job, "--json").stdout)["stars"]
    assert [len(star["angles"]) for star in stars] == [3, 4, 5, 6, 7, 8]
    expected = [s, 2 * s**2, 2 * s**3, 2 * s**4, s**5, s**4]
    assert [star["share"] for star in stars] == pytest.approx(expected, abs=0.002)
    assert "90 135 135 (square 0, rhomb 1, rhomb 1)" in cli(*job).stdout


@pytest.mark.parametrize(
    ("family", "count"), [("p2", 7), ("p3", 7), ("tuebingen", 9), ("cairo", 2), ("kagome", 1)]
)
def test_the_types_of_star_are_the_known_ones_in_any_patch(family, count):
    here, there = (
        tilery.tiling(family, seed).patch((0, 0, 50, 50), origin=(x, 0)).vertex_graph()
        for seed, x in [(1, 0), (2, 10**9)]
    )
    names = [star.name for star in here.star_types]
    assert len({*names}) == len(names) == count
    assert names == [star.name for star in there.star_types]
    assert np.array_equal(here.stars < 0, here.boundary)


@pytest.mark.parametrize(
    ("family", "options"),
    [("hat", {}), ("spectre", {}), ("hat", {"a": 0}), ("sphinx", {}), ("p2", {}), ("danzer", {})],
)
def test_stars_of_one_type_are_congruent_and_others_are_not(family, options):
    patch = tilery.tiling(family, **options).patch((0, 0, 24, 24))
    graph, types_of = patch.vertex_graph(), {}
    for node in np.flatnonzero(~graph.boundary):
        tiles = np.flatnonzero((graph.faces == node).any(1))
        # No turn or reflection changes the distances between the vertex and the tiles' corners.
        corners = [np.unique(ring, axis=0) for ring in patch.vertices[tiles]]
        z = np.vstack([graph.positions[node], *corners]) @ [1, 1j]
        distances = np.sort(abs(z - z[:, None]), axis=None).round(5)
        types_of.setdefault(distances.tobytes(), set()).add(graph.stars[node])
        star = graph.star_types[graph.stars[node]]
        assert (len(star.angles), sum(star.angles)) == (len(tiles), pytest.approx(360))
    assert sorted(map(tuple, types_of.values())) == [(n,) for n in range(len(graph.star_types))]


@pytest.mark.parametrize("family", ["danzer-7", "ammann-a3", "sphinx"])
def test_stars_have_names_of_their_own_though_tiles_differ_in_straight_vertices(family):
    stars = tilery.tiling(family).patch((0, 0, 60, 60)).vertex_graph().star_types
    assert len({star.name for star in stars}) == len(stars) > 20
    for star in stars:
        on_a_side = ["." in corner for corner in star.name.split(", ")]
        assert on_a_side == [angle == 180 for angle in star.angles]


def test_a_star_names_the_place_along_a_side():
    (star,) = tilery.tiling("brick").cell_patch((4, 4)).vertex_graph().star_types
    assert sorted(star.name.split(", ")) == ["brick 0", "brick 0.5", "brick 1"]


def test_a_graph_that_wraps_has_exact_shares_and_one_tile_has_no_stars():
    world = tilery.tiling("cairo")
    shares = [star.share for star in world.cell_patch((3, 3)).vertex_graph().star_types]
    assert shares == pytest.approx([2 / 3, 1 / 3])
    alone = world.tile_at([[0.1, 0.2]])
    assert (alone.vertex_graph().stars.tolist(), alone.vertex_graph().star_types) == ([-1] * 5, [])
    assert (alone.tile_graph().stars, alone.tile_graph().star_types) == (None, [])


def test_files_hold_edges_stars_and_internal_space(cli):
    graph = tilery.tiling("p3").patch((0, 0, 12, 9)).vertex_graph()
    cli("graph", "p3", "--size", "12x9", "-o", "a.npz", "-o", "a.graphml")
    with np.load("a.npz") as arrays:
        assert np.array_equal(arrays["edges"], graph.edges)
        assert np.array_equal(arrays["internal"], graph.internal)
        assert np.array_equal(arrays["stars"], graph.stars)
        assert arrays["star_names"].tolist() == [star.name for star in graph.star_types]
    for copy in (networkx.read_graphml("a.graphml"), graph.to_networkx()):
        assert [star for _, star in copy.nodes(data="star")] == graph.stars.tolist()
    cli("graph", "chair", "--size", "12x9", "-o", "b.npz")
    with np.load("b.npz") as arrays:
        assert "edges" in arrays and "internal" not in arrays


def test_a_rule_that_uses_part_of_its_ring_has_an_internal_space():
    world = tilery.tiling("ammann-a3")
    home, far = (world.patch((0, 0, 100, 100), origin=(x, 0)).vertex_graph() for x in (0, 10**30))
    assert home.internal.shape == (3155, 2)
    assert len(np.unique(far.internal.round(9), axis=0)) == len(far)
    for extreme in (np.min, np.max):
        assert extreme(far.internal, 0) == pytest.approx(extreme(home.internal, 0), abs=0.1)
