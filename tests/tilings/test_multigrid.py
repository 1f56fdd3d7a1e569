import json
from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
import shapely

import tilery
from tests.tilings.overlay import areas_within
from tilery.tilings.multigrid import crossings


def multigrid(seed=1, **options):
    return tilery.tiling("multigrid", seed, **options)


def places(points):
    return {*((np.asarray(points).round(6) + 0).ravel().tolist())}


def degrees(world, side=400):
    """Return the share of the vertices that have each number of edges."""
    graph = world.patch((0, 0, side, side)).vertex_graph()
    inner = np.diff(graph.adjacency.indptr)[~graph.boundary]
    return np.bincount(inner, minlength=11) / len(inner)


# These folds share the kernels of ranks 4 and 6, but for one large one.
@pytest.mark.parametrize("fold", [5, 7, 8, 9, 10, 12, 14, 18, 32])
@pytest.mark.parametrize("options", [{}, {"shifts": 0}, {"approximant": 2, "shifts": 0.5}], ids=str)
def test_every_fold_tiles_the_plane_edge_to_edge(fold, options):
    box = shapely.box(0, 0, 30, 20)
    for origin in [(-15, -10), (10**30, "-1e99")]:
        patch = multigrid(fold=fold, **options).patch(box.bounds, origin=origin)
        assert areas_within(patch.polygons, box).sum() == pytest.approx(box.area)
        assert (patch.neighbours[shapely.contains_properly(box, patch.polygons)] >= 0).all()
        assert np.hypot(*np.diff(patch.vertices, axis=1).T) == pytest.approx(1)


@pytest.mark.parametrize("fold", [7, 8])
def test_it_is_the_dual_of_its_lines(fold):
    count = fold if fold % 2 else fold // 2
    shifts, edges = np.arange(1, count + 1) ** 2 / 53, np.exp(2j * np.pi * np.arange(count) / fold)
    normals, centres = edges.view(float).reshape(-1, 2), []
    for pair, lines in product(combinations(range(count), 2), product(range(-8, 9), repeat=2)):
        point = np.linalg.solve(normals[[*pair]], lines - shifts[[*pair]])
        mesh = np.floor(normals @ point + shifts)
        mesh[[*pair]] = np.array(lines) - 0.5
        centres.append(mesh @ edges)
    ours = multigrid(fold=fold, shifts=shifts).patch((-7, -7, 7, 7)).centres @ [1, 1j]
    assert places(ours) <= places(centres)


def test_five_folds_have_the_statistics_of_penrose_rhombs():
    world = multigrid(3, fold=5)
    thin, thick = np.unique(world.patch((0, 0, 400, 400)).kinds, return_counts=True)[1]
    assert thick / thin == pytest.approx((1 + 5**0.5) / 2, abs=0.003)
    assert degrees(world) == pytest.approx(degrees(tilery.tiling("p3")), abs=0.002)
    assert degrees(multigrid(fold=5, shifts=0.1))[10] > 0  # a sum of a half is not Penrose's


def test_eight_folds_have_the_statistics_of_ammann_beenker():
    world = multigrid(3, fold=8)
    rhombs, squares = np.unique(world.patch((0, 0, 400, 400)).kinds, return_counts=True)[1]
    assert rhombs / squares == pytest.approx(2**0.5, abs=0.003)
    assert degrees(world) == pytest.approx(degrees(tilery.tiling("ammann-beenker")), abs=0.002)
    # The shares of degrees 3 to 8 are known in closed form.
    silver = 2**0.5 - 1
    shares = [silver, 2 * silver**2, 2 * silver**3, 2 * silver**4, silver**5, silver**4]
    assert degrees(world)[3:9] == pytest.approx(shares, abs=0.002)


@pytest.mark.parametrize(("fold", "shift"), [(5, 0.2), (7, "1/2"), (8, 0.5)])
def test_equal_shifts_are_symmetric_about_the_origin(fold, shift):
    centres = multigrid(fold=fold, shifts=shift).patch((-20, -20, 20, 20)).centres @ [1, 1j]
    near = centres[abs(centres) < 18]
    assert places(near * np.exp(2j * np.pi / fold)) == places(near)


def test_seeds_differ_and_the_reported_shifts_give_the_same_tiling(cli):
    shifts = json.loads(cli("patch", "multigrid", "--seed", 4, "-o", "a.csv", "--json").stdout)
    cli("patch", "multigrid", "--shifts", ",".join(map(str, shifts["shifts"])), "-o", "b.csv")
    cli("patch", "multigrid", "--seed", 5, "-o", "c.csv")
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes() != Path("c.csv").read_bytes()


@pytest.mark.parametrize("options", [{"fold": 7}, {"fold": 12, "shifts": 0}], ids=str)
def test_a_far_box_is_the_window_at_that_origin(options):
    world, far = multigrid(**options), 10**12
    by_box = world.patch((far, 0, far + 30, 30))
    assert {*by_box} == {*world.patch((0, 0, 30, 30), origin=(far, 0))}


def test_fixed_point_agrees_with_floats(monkeypatch):
    quick, place = multigrid(fold=9).patch((0, 0, 12, 12)), crossings._place

    def doubting(found, meshes, tiles):
        return place(found, meshes._replace(rounding=1.0), tiles)

    monkeypatch.setattr(crossings, "_place", doubting)
    slow = multigrid(fold=9).patch((0, 0, 12, 12))
    assert np.array_equal(slow.vertices, quick.vertices)
    assert np.array_equal(slow.colours, quick.colours)


@pytest.mark.parametrize(
    ("job", "singular"),
    [
        ("--fold 5 --shifts 0", True),
        ("--fold 5 --shifts 0,0.3,0.41,0.59,0.13", True),
        ("--fold 5 --shifts 0.2", False),
        ("--fold 9 --shifts 1/3", True),
        ("--fold 8 --shifts 0.5", False),
        ("--fold 8 --shifts 0 --approximant 3", True),
        ("--fold 8 --shifts 0.1,0.23,0.37,0.411 --approximant 3", False),
        ("--fold 7", False),
    ],
)
def test_singular_shifts_are_reported(cli, job, singular):
    job = ["patch", "multigrid", "--size", "5x5", *job.split()]
    assert json.loads(cli(*job, "--json").stdout)["singular"] is singular
    assert ("three lines meet" in cli(*job).stdout) is singular


@pytest.mark.parametrize(
    ("fold", "sizes"), [(5, [29, 76, 199, 521, 1364]), (8, [7, 41, 239, 1393]), (12, [52, 388])]
)
def test_approximants_have_the_known_cells(fold, sizes):
    worlds = [multigrid(fold=fold, approximant=order + 1) for order in range(len(sizes))]
    assert [len(world.cell_patch()) for world in worlds] == sizes


@pytest.mark.parametrize(("fold", "cells"), [(5, (1, 1)), (7, (2, 1)), (8, (1, 3))])
def test_an_approximant_repeats_and_its_graphs_wrap(fold, cells):
    world = multigrid(fold=fold, approximant=3)
    patch = world.cell_patch(cells)
    slid = world.tile_at(patch.centres + [1000, -7] @ world.period)
    assert slid.vertices - [1000, -7] @ world.period == pytest.approx(patch.vertices, abs=1e-9)
    vertices, tiles = patch.vertex_graph(), patch.tile_graph()
    assert (len(vertices), len(vertices.edges)) == (len(patch), 2 * len(patch))
    assert Counter(tiles.adjacency.sum(1)) == {4: len(patch)}
    first, second = vertices.positions[vertices.edges.T]
    assert np.hypot(*(second + vertices.windings @ vertices.period - first).T) == pytest.approx(1)


def test_exact_points_are_the_vertices():
    patch = multigrid().patch((0, 0, 9, 9))
    powers = np.exp(2j * np.pi * np.arange(6) / 14)
    assert (patch.exact + patch.anchor) @ powers == pytest.approx(patch.vertices @ [1, 1j])
    assert np.array_equal(patch[3].exact, patch.exact[3] + patch.anchor)


def test_internal_space_is_bounded_however_far_out():
    near, far = (multigrid().patch((0, 0, 60, 60), origin=(x, 0)).internal for x in (0, 10**30))
    assert near.shape[1:] == (4, 4)
    assert far.mean((0, 1)) == pytest.approx(near.mean((0, 1)), abs=0.1)
    assert np.ptp(far, axis=(0, 1)).max() < 4.5
    with pytest.raises(tilery.InputError, match="repeats"):
        _ = multigrid(approximant=1).cell_patch().internal


@pytest.mark.parametrize(
    ("options", "field", "words"),
    [
        ({"fold": 3}, "fold", "at least 4"),
        ({"fold": 33}, "fold", "at most 32"),
        ({"fold": 8, "shifts": [Fraction(1, 3)] * 8}, "shifts", "has 4 grids"),
        ({"shifts": "a,b"}, "shifts", "must be a number"),
        ({"fold": 8, "approximant": 99}, "approximant", "at most 12"),
        ({"start": "0F"}, "start", "no addresses"),
        ({"colours": 3}, "colours", "no proper colouring"),
    ],
)
def test_refusals(options, field, words):
    with pytest.raises(tilery.InputError, match=words) as caught:
        multigrid(**options)
    assert caught.value.field == field


def test_other_families_refuse_its_options(cli):
    assert "leave out --fold" in cli("patch", "p3", "--fold", 5, status=2).stderr
