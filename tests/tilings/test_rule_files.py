"""Rules from files: what is derived from them, what is refused, and where they can go."""

import copy
import json
import math
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image

import tilery
from tests.tilings import rule_book as book
from tests.tilings.overlay import areas_within, merged
from tilery.tilings import RULE_FILES
from tilery.tilings.substitution.families.data import load
from tilery.tilings.world import source_of

PHI, ROOT_2 = (1 + 5**0.5) / 2, 2**0.5
RULES = {
    "table": book.TABLE,
    "half-hex": book.HALF_HEX,
    "fold": book.PAPER_FOLD,
    "pentomino": book.PENTOMINO,
    "rhombs": book.rhombs(),
    "rank 8": book.fibonacci_squares(),
    "64 children, 32 edges": book.squares(4, 8, side=8),
    "32 prototiles": book.squares(32, 2),
    "lopsided": book.lopsided(),
    "not edge to edge": book.fibonacci_rectangles(),
    "symmetric halves": book.symmetric_halves(),
}


def written(rule, name="rule.json"):
    Path(name).write_text(json.dumps(rule))
    return Path(name)


def changed(rule, *path, to):
    """Return a copy of `rule` with one value replaced."""
    inner = rule = copy.deepcopy(rule)
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = to
    return rule


def covered_patch(world, across, **where):
    """Return a patch about so many tiles across, having checked that it has no gap or overlap."""
    side = across * source_of(world).shapes.mean_area ** 0.5
    window = shapely.box(0.1, 0.2, side, side)
    patch = world.patch(window.bounds, **where)
    assert merged(patch.polygons).covers(window)
    assert areas_within(patch.polygons, window).sum() == pytest.approx(window.area)
    return patch


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_a_users_rule_tiles_far_away_by_every_route_and_steps(rule):
    world, origin = tilery.tiling(rule, 3), (10**30, -(10**29))
    patch = covered_patch(world, 9, origin=origin)
    for method in ("flood", "raster"):
        walked = covered_patch(world, 9, origin=origin, method=method)
        assert sorted(walked.addresses) == sorted(patch.addresses)
    for row in range(0, len(patch), 9):
        tile = world.tile(patch.addresses[row], origin=origin)
        assert np.array_equal(tile.vertices, patch.vertices[row])
        for edge, across in enumerate(patch.neighbours[row, : len(tile.pose.marks)]):
            other, back = tile.neighbour(edge)
            assert other.neighbour(back) == (tile, edge)
            assert across < 0 or other.address == patch.addresses[across]
            assert other.colour != tile.colour or not source_of(world).proper


@pytest.mark.parametrize(
    ("family", "factor", "frequencies"),
    [
        ("ammann-beenker", 1 + ROOT_2, [2 - ROOT_2, ROOT_2 - 1]),
        ("tuebingen", PHI, [1 / PHI, 1 / PHI**2]),
        ("danzer", 2.246980, [0.182018, 0.327985, 0.226973, 0.182018, 0.081006]),
        ("dodecagonal", 2 + 3**0.5, [0.723665, 0.239313, 0.037022]),
        ("sphinx", 2, [1]),
        ("binary", (2 + PHI) ** 0.5, [1 / PHI, 1 / PHI**2]),
        ("socolar", 2 + 3**0.5, [(12**0.5 - 1) / 11, *[(6 - 3**0.5) / 11] * 2]),
        ("p3", PHI, [1 / PHI / 2, 1 / PHI / 2, 1 / PHI**2 / 2, 1 / PHI**2 / 2]),
    ],
)
def test_the_diagram_reports_the_factor_and_frequencies(cli, family, factor, frequencies):
    report = json.loads(cli("diagram", family, "--json", "-o", "a.svg").stdout)
    assert report["factor"] == pytest.approx(factor)
    assert sorted(report["frequencies"]) == pytest.approx(sorted(frequencies), abs=1e-6)
    grown = np.array(report["matrix"]) @ report["frequencies"]
    assert grown == pytest.approx(factor**2 * np.array(report["frequencies"]), rel=1e-6)


def degree_shares(family, side):
    graph = tilery.tiling(family, 1).patch((0, 0, side, side)).vertex_graph()
    degrees = graph.adjacency.sum(1)[~graph.boundary].astype(int)
    return np.bincount(degrees)[3:] / len(degrees)


def test_halves_fuse_into_the_published_tilings():
    patch = tilery.tiling("ammann-beenker").patch((0, 0, 30, 30))
    assert np.unique(shapely.area(patch.polygons).round(9)) == pytest.approx([ROOT_2 / 2, 1])
    s = ROOT_2 - 1  # the shares of vertices of degree 3 to 8 are areas in the octagonal window
    expected = [s, 2 * s**2, 2 * s**3, 2 * s**4, s**5, s**4]
    assert degree_shares("ammann-beenker", 200) == pytest.approx(expected, abs=0.002)
    assert degree_shares(book.rhombs(), 150) == pytest.approx(degree_shares("p3", 150), abs=0.003)


def test_symmetric_halves_fuse_whichever_way_round_they_are_listed():
    mirrored = changed(book.HALF_HEX, "prototiles", "trapezium", "fuse", to=0)
    for rule in (mirrored, book.symmetric_halves()):
        patch = covered_patch(tilery.tiling(rule), 9)
        assert shapely.area(patch.polygons) == pytest.approx(1.5 * 3**0.5)
        assert len({pose.shape for pose in patch.world.poses}) == 1


def test_a_half_that_meets_no_mirror_image_is_named():
    rule = changed(book.rhombs(), "prototiles", "half-thin", "fuse", to=0)
    cause = r"cannot fuse 'half-thin': along side 0, child \d of a '.*' meets child \d of a"
    with pytest.raises(tilery.InputError, match=cause):
        tilery.tiling(rule)


@pytest.mark.parametrize("name", ["not edge to edge", "symmetric halves"])
def test_a_start_decides_a_patch_whose_kinds_are_split(name):
    for seed in range(6):
        patch = tilery.tiling(RULES[name], seed).patch((-4, -4, 5, 5))
        again = tilery.tiling(RULES[name], 99, start=patch.start).patch((-4, -4, 5, 5))
        assert np.array_equal(again.vertices, patch.vertices)
        assert np.array_equal(again.colours, patch.colours)
        assert again.addresses.tolist() == patch.addresses.tolist()


def marked_lines(world, box):
    """Return the markings of the tiles in a box, as Shapely's lines."""
    patch, markings = world.patch(box), source_of(world).markings()
    placed = zip(patch.poses, patch.vertices[:, 0], strict=True)
    lines = [line.points + xy for pose, xy in placed for line in markings[pose]]
    return shapely.set_precision([*map(shapely.LineString, lines)], 1e-6)


def test_robinsons_markings_close_into_squares_that_double():
    lines = marked_lines(tilery.tiling("robinson", 2), (0, 0, 40, 40))
    merged = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(lines)))
    loops = merged[shapely.is_closed(merged)]
    assert {1.5, 3.5, 7.5} <= set(shapely.length(loops) / 4) <= {1.5, 3.5, 7.5, 15.5, 31.5}


def test_markings_lie_on_both_halves_of_a_tile(cli):
    rule = changed(book.rhombs(), "prototiles", "half-thin", "markings", to=[[[0, 0], [0.5, 0.1]]])
    world = tilery.tiling(rule)
    patch = world.patch((0, 0, 6, 6))
    thin = patch.polygons[shapely.area(patch.polygons) < 0.7]
    lines = marked_lines(world, (0, 0, 6, 6))
    assert set(shapely.covers(shapely.buffer(thin, 1e-4)[:, None], lines).sum(1)) == {2}
    cli("patch", written(rule), "--size", "6x6", "-o", "a.svg")
    assert "markings" in Path("a.svg").read_text().partition("</metadata>")[2]


def test_a_report_says_which_danzer_it_is(cli):
    assert "danzer-7" in cli("diagram", "danzer").stdout


def test_the_split_of_kinds_is_out_of_sight(cli):
    world = tilery.tiling("danzer-7")
    assert {pose.shape for pose in world.poses} == {"a", "b", "c"}
    assert {pose.kind for pose in world.poses} == {"A", "Am", "B", "Bm", "C", "Cm"}
    cut = cli("cut", "danzer-7", "--edge", "30mm", "--region", "200x200mm", "--json")
    assert set(json.loads(cut.stdout)["size"]["shapes"]) == {"a", "b", "c"}
    matrix = np.array([[2, 2, 1], [2, 3, 1], [1, 1, 1]])
    assert len(world.supertile_patch(3, "b")) == np.linalg.matrix_power(matrix, 3)[:, 1].sum()
    # Every straight vertex is really a corner of some neighbour.
    patch = world.patch((0, 0, 20, 20))
    graph = patch.vertex_graph(straight_vertices=True)
    assert graph.adjacency.sum(1)[~graph.boundary].min() >= 3


@pytest.mark.parametrize("family", RULE_FILES)
def test_exact_vertices_are_the_float_ones(family):
    patch = tilery.tiling(family, 17).patch((500, -300, 520, -290))
    powers = np.exp(2j * np.pi * np.arange(len(patch.anchor)) / load(family)["n"])
    assert np.allclose((patch.exact + patch.anchor) @ powers, patch.vertices @ [1, 1j], atol=1e-9)


@pytest.mark.parametrize("family", RULE_FILES)
def test_a_built_in_rule_is_a_file_like_any_other(shared, family):
    name = {"danzer": "nischke-danzer-7", "danzer-7": "danzer7"}.get(family, family)
    (path,) = (shared / "rules").rglob(f"{name}.json")
    ours, theirs = (tilery.tiling(one, 5).patch((0, 0, 9, 9)) for one in (family, path))
    assert np.array_equal(ours.vertices, theirs.vertices)
    assert ours.addresses.tolist() == theirs.addresses.tolist()


@pytest.mark.parametrize("stored", ["a.svg", "a.png", "a.pdf", "a.json", "a.npz", "a.dxf"])
def test_a_recipe_holds_its_rule_with_its_prototiles_in_order(cli, stored):
    cli("patch", written(RULES["rhombs"]), "--size", "9x9", "-o", stored, "-o", "a.csv")
    Path("rule.json").unlink()
    cli("run", stored, "-o", "b.csv")
    assert Path("b.csv").read_bytes() == Path("a.csv").read_bytes()


@pytest.mark.parametrize(
    "rule", [book.PENTOMINO, load("danzer"), book.lopsided()], ids=["mirrors", "7", "improper"]
)
def test_every_command_takes_a_rule(cli, rule):
    path, window = written(rule), ["--size", "20x12"]
    suffixes = "svg", "png", "pdf", "dxf", "csv", "json", "geojson", "npz"
    cli("patch", path, *window, *(f"-oa.{suffix}" for suffix in suffixes))
    features = json.loads(Path("a.geojson").read_text())["features"]
    assert len(features) == len(tilery.tiling(path).patch((0, 0, 20, 12)))
    cli("patch", path, *window, "--supertiles", "0,1", "--labels", "-o", "b.svg")
    cli("graph", path, *window, "-o", "g.graphml")
    cli("maze", path, *window, "--solve", "-o", "m.svg")
    cli("diagram", path, "-o", "d.pdf")
    room = ["--region", "500x400mm", "--span", "200mm"]
    cli("plan", path, *room, "--effort", "0", "-o", "plan.pdf")
    cli("cut", path, *room, "-o", "cut.dxf")
    cli("solid", path, "--edge", "20mm", "-o", "tiles.3mf")


def test_an_edge_is_a_real_side_whatever_the_rules_unit(cli):
    sized = ["dodecagonal", "--edge", "30mm", "--region", "200x200mm"]
    shapes = json.loads(cli("cut", *sized, "--json").stdout)["size"]["shapes"]
    assert shapes["square"]["edges_mm"] == [30] * 4
    cli("patch", *sized, "-o", "a.npz")
    cli("graph", *sized, "-o", "g.npz")
    vertices = np.load("a.npz")["vertices"]
    assert np.hypot(*(vertices[:, 1] - vertices[:, 0]).T) == pytest.approx(30)
    assert np.load("g.npz")["positions"].max(0) == pytest.approx(vertices.max((0, 1)))


def test_a_proper_colouring_is_offered_only_where_one_is_found(cli):
    path = written(book.lopsided())
    assert "No proper colouring" in cli("patch", path, "--size", "30x30", "-o", "a.svg").output
    refusal = cli("patch", path, "--size", "9x9", "--colouring", "proper", "-o", "a.svg", status=2)
    assert "no proper colouring" in refusal.stderr
    patch = tilery.tiling("ammann-beenker").patch((0, 0, 9, 9))
    for colouring, count in [("auto", 2), ("proper", 4)]:
        patch.save("a.csv", colouring=colouring)
        column = np.genfromtxt("a.csv", delimiter=",", names=True, usecols="colour")
        assert len(Counter(column["colour"])) == count


DOMINO = "prototiles", "domino"
DOMINOES = book.TABLE["prototiles"]["domino"]
SQUARE = [[0, 0], [1, 0], [1, 1], [0, 1]]


def quartered(name):
    return book.tile(SQUARE, *(book.child(name, corner) for corner in SQUARE))


FAULTS = {
    "child 2 .domino. overlaps child 1": (*DOMINO, "children", 2, "shift", [1, 0]),
    "child 3 .domino. reaches outside": (*DOMINO, "children", 3, "turn", 0),
    "'domino', there is a gap": (*DOMINO, "children", DOMINOES["children"][:3]),
    'check "children" and "inflation"': ("inflation", [3]),
    "must enlarge": ("inflation", [0, 1]),
    "go clockwise": (*DOMINO, "vertices", DOMINOES["vertices"][::-1]),
    "cross or touch": (*DOMINO, "vertices", 2, [2, -1]),
    "child 0 of prototile 'domino' is a 'brick'": (*DOMINO, "children", 0, "tile", "brick"),
    "cannot have 'rotate'": (*DOMINO, "children", 0, "rotate", 1),
    "whole number": (*DOMINO, "children", 0, "shift", [0.5, 0]),
    "cannot fuse 'domino'": (*DOMINO, "fuse", 0),
    "'a' is expanded, it has no 'b'": ("prototiles", {"a": quartered("a"), "b": quartered("a")}),
    "take turns": ("prototiles", {"a": quartered("b"), "b": quartered("a")}),
    "rank from 2 to 8": ("n", 11),
    "33 prototiles, and the limit is 32": ("prototiles", dict.fromkeys(map(str, range(33)), 0)),
    "256 children, and the limit is 255": (*DOMINO, "children", [0] * 256),
    "65 vertices, and the limit is 64": (*DOMINO, "vertices", [0] * 65),
    "the limit is 10,000": (*DOMINO, "vertices", 1, [10**30]),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_is_named(cause):
    *path, value = FAULTS[cause]
    with pytest.raises(tilery.TileryError, match=cause):
        tilery.tiling(changed(book.TABLE, *path, to=value))


@pytest.mark.parametrize("name", ["Opus\xa0II", "کاشی\u200cکاری"])
def test_a_prototile_may_have_any_name_that_a_tiling_may(name):
    world = tilery.tiling({**book.TABLE, "prototiles": {name: quartered(name)}})
    assert world.poses[0].shape == name


def test_endless_orientations_are_refused(shared):
    with pytest.raises(tilery.InputError, match="orientations that never end"):
        tilery.tiling(shared / "rules" / "pinwheel.json")


def test_edges_that_never_line_up_are_refused():
    with pytest.raises(tilery.UnsupportedError, match="edges that never line up"):
        tilery.tiling(book.slipping())


def test_a_faulty_rule_is_drawn_with_its_gap_and_its_overlap(cli):
    path = written(changed(book.TABLE, *DOMINO, "children", 2, "shift", to=[0, 1]))
    assert "add -o fault.png" in cli("diagram", path, status=2).stderr
    assert "fault.png shows" in cli("diagram", path, "-o", "fault.png", status=2).stderr
    with Image.open("fault.png") as image:
        counts = {ink: n for n, ink in image.convert("RGB").getcolors(1 << 24)}
    assert math.isclose(counts[0x00, 0x72, 0xB2], counts[0xD5, 0x5E, 0x00], rel_tol=0.2)


def test_a_faulty_rule_replaces_no_earlier_picture(cli):
    cli("patch", written(book.TABLE), "-o", "floor.svg")
    before = Path("floor.svg").read_bytes()
    path = written(changed(book.TABLE, "inflation", to=[3]))
    assert "floor-fault.svg shows" in cli("patch", path, "-o", "floor.svg", status=2).stderr
    assert Path("floor.svg").read_bytes() == before
    Path("floor-fault.svg").write_text("mine")
    assert "floor-fault (2).svg shows" in cli("patch", path, "-o", "floor.svg", status=2).stderr
    assert Path("floor-fault.svg").read_text() == "mine"


def places(value, path=()):
    """Yield the path to everything inside some JSON."""
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, key), inner
            yield from places(inner, (*path, key))


def mutated(rule, rng):
    path, old = rng.choice([*places(rule)])
    values = [None, "", "x", [], {}, 0.5, -1, 10**30, [[0]], rng.choice([*places(rule)])[1]]
    if rng.random() < 0.75:  # most slips keep the form
        match old:
            case bool():
                values = [not old]
            case int():
                values = [old + 1, old - 1, -old, 2 * old]
            case list():
                values = [old[1:], old + old[:1], old[1:] + old[:1], rng.sample(old, len(old))]
            case dict():
                values = [old | {"fuse": rng.randrange(4)}, dict([*old.items()][1:])]
    return changed(rule, *path, to=rng.choice(values))


def test_a_mutated_rule_is_refused_or_tiles_the_plane():
    rng, outcomes = random.Random(1), Counter()
    good = [*map(load, RULE_FILES[:4]), *[*RULES.values()][:5], book.squares(2, 2)]
    for _ in range(400):
        rule = mutated(rng.choice(good), rng)
        try:
            world = tilery.tiling(rule, rng.randrange(100))
        except tilery.TileryError as error:
            outcomes[type(error).__name__] += 1
        else:
            covered_patch(world, 4, method=rng.choice(["bulk", "flood", "raster"]))
            outcomes["tiled"] += 1
    assert min(outcomes[name] for name in ("InputError", "RuleError", "tiled")) > 20
