"""What papers compute on: supertiles as patches, named starts, and internal space."""

import json
from pathlib import Path

import numpy as np
import pytest
import shapely

import tilery
from tests.tilings.overlay import areas_within

STARTS = [
    *((family, start, 5) for family in ("p2", "p3") for start in ("sun", "star")),
    ("p2", "cartwheel", 1),
    ("p3", "cartwheel", 1),
    ("ammann-beenker", "star", 8),
]


@pytest.mark.parametrize(
    ("family", "kind", "counts"),
    [
        ("hat", "H", [4, 25, 169, 1156]),
        ("spectre", "D", [1, 9, 71, 559]),
        ("spectre", "G", [2, 8, 62, 488]),
        ("sphinx", "mirrored sphinx", [1, 4, 16, 64]),
    ],
)
def test_a_supertile_is_one_piece_of_its_tiling(family, kind, counts):
    world = tilery.tiling(family, 4)
    for level, count in enumerate(counts):
        patch = world.supertile_patch(level, kind)
        assert len(patch) == count
        assert len({tile.supertile(level) for tile in patch}) == 1
        assert patch.colours.tolist() == [world.tile(one).colour for one in patch.addresses]
    assert shapely.union_all(patch.polygons).geom_type == "Polygon"


def test_the_command_makes_a_supertile_and_so_does_its_recipe(cli):
    report = cli("patch", "hat", "--supertile-patch", "2,H", "--json", "-o", "a.csv").stdout
    assert json.loads(report)["tiles"] == 169
    tilery.tiling("hat").supertile_patch(2, "H").save("b.svg")
    cli("run", "b.svg", "-o", "b.csv")
    assert Path("b.csv").read_bytes() == Path("a.csv").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("hat --level 3", "--supertile-patch"),
        ("hat --supertile-patch 2,Z", "kind of --supertile-patch"),
        ("hat --supertile-patch 20", "over the limit"),
        ("hat --supertile-patch 2 --size 9x9", "both set the window"),
        ("brick --supertile-patch 2", "no supertiles"),
        ("p2 --start moon", "sun, star, cartwheel"),
    ],
)
def test_refusals(cli, arguments, cause):
    assert cause in cli("patch", *arguments.split(), "-o", "a.svg", status=2).stderr


def test_a_saved_selection_says_that_it_has_no_recipe(cli):
    tilery.tiling("hat").patch((0, 0, 20, 20))[:5].save("five.svg")
    assert "saved selection" in cli("run", "five.svg", "-o", "a.png", status=2).stderr


@pytest.mark.parametrize(("family", "start", "fold"), STARTS)
def test_a_named_start_is_symmetric_about_the_origin(family, start, fold):
    world, box = tilery.tiling(family, start=start), (-20, -20, 20, 20)
    patch = world.patch(box)
    assert areas_within(patch.polygons, shapely.box(*box)).sum() == pytest.approx(1600)
    z = patch.centres @ [1, 1j]
    near = z[abs(z) < 19]
    images = [near * np.exp(2j * np.pi / fold)] if fold > 1 else [near.conj(), -near.conj()]
    assert min(abs(image[:, None] - z).min(1).max() for image in images) < 1e-9
    for method in ("flood", "raster"):
        assert sorted(world.patch(box, method=method).addresses) == sorted(patch.addresses)
    for row in np.flatnonzero(abs(z) < 3):
        tile = world.tile(patch.addresses[row])
        assert np.array_equal(tile.vertices, patch.vertices[row])
        others = [tile.neighbour(edge)[0] for edge in range(4)]
        assert [one.address for one in others] == patch.addresses[patch.neighbours[row]].tolist()
        assert tile.colour not in [one.colour for one in others]


@pytest.mark.parametrize(("start", "shape"), [("sun", "kite"), ("star", "dart")])
def test_five_kites_make_the_sun_and_five_darts_the_star(start, shape):
    middle = tilery.tiling("p2", start=start).patch((-0.1, -0.1, 0.1, 0.1))
    assert [tile.pose.shape for tile in middle] == [shape] * 5


@pytest.mark.parametrize("family", ["spectre", "hat", "p3", "ammann-beenker", "danzer", "shield"])
def test_internal_space_is_bounded(family):
    world = tilery.tiling(family, 1)
    home, far = (world.patch((0, 0, 150, 150), origin=(x, 0)) for x in (0, 10**30))
    for extreme in (np.min, np.max):
        assert extreme(far.internal, (0, 1)) == pytest.approx(extreme(home.internal, (0, 1)), abs=1)
    graph = far.vertex_graph()
    assert np.allclose(graph.internal[graph.faces], far.internal)


def test_a_rule_with_no_internal_space_says_so():
    with pytest.raises(tilery.UnsupportedError, match="no internal space"):
        _ = tilery.tiling("chair").patch((0, 0, 5, 5)).internal
