"""Packings, random maps, blob masks and the checker."""

import hashlib
import json

import numpy as np
import pytest

from tilery import InputError, LimitError, wang

SETS = [("edge", 1), ("edge", 2), ("edge", 5), ("edge", 300), ("corner", 2), ("corner", 3)]
SETS += [("mixed", 2), ("mixed", 3), ("blob", 2), ("flow", 3)]


@pytest.mark.parametrize("kind", ["edge", "corner"])
@pytest.mark.parametrize("colours", range(1, 8))
def test_packings_hold_each_tile_once_and_match(kind, colours):
    sheet = wang.layout(kind=kind, colours=colours)
    wrap = kind == "edge" or colours == 2 or colours % 2 == 1
    assert sorted(sheet.ravel()) == list(range(colours**4))
    assert wang.first_mismatch(sheet, kind=kind, colours=colours, wrap=wrap) is None


@pytest.mark.parametrize("order", range(1, 7))
def test_edge_packings_nest_and_are_symmetrical(order):
    inner, outer = (wang.to_colours(wang.layout(colours=k), colours=k) for k in (order, order + 1))
    assert (outer[-(order**2) :, : order**2] == inner).all()
    assert (outer[::-1, ::-1].swapaxes(0, 1)[..., [1, 0, 3, 2]] == outer).all()


def test_reference_grids_match(shared):
    vectors = json.loads((shared / "wang/vectors.json").read_text())
    for name in ("layout_blob_7x7", "layout_blob_6x8"):
        assert wang.first_mismatch(vectors[name]["grid"], kind="blob", border=0) is None
    for grid in vectors["layout_edge3_symmetrical"]["grids"]:
        assert wang.first_mismatch(grid, colours=3, wrap=True) is None
    squares = np.array(vectors["macmahon_6x4"]["grid"])
    assert wang.first_mismatch(squares, colours=3, border=0) is None
    assert all(np.isin(squares, turns).sum() == 1 for turns in wang.rotation_classes(colours=3))
    for name in ("jeandel_rao_11", "kari_14", "culik_13", "ammann_16"):
        patch, tiles = np.array(vectors[name]["patch_20x20"]), vectors[name]["tiles"]
        assert wang.first_mismatch(patch, table=tiles) is None
        assert wang.first_mismatch(patch, table=tiles, wrap=True)


def test_the_wrapping_corner_layouts_are_shifts_of_ours_and_its_mirror(shared):
    vectors = json.loads((shared / "wang/vectors.json").read_text())
    nw = (np.arange(2**16)[:, None] >> np.arange(16) & 1).reshape(-1, 4, 4)
    places = [np.roll(nw, shift, (1, 2)) for shift in ((0, -1), (-1, -1), (-1, 0), (0, 0))]
    sheets = wang.from_colours(np.stack(places, axis=-1), kind="corner").reshape(-1, 16)
    found = {tuple(sheet) for sheet in sheets[(np.sort(sheets) == np.arange(16)).all(axis=1)]}
    ours = wang.layout(kind="corner")
    both = ours, wang.flip(ours, kind="corner")[:, ::-1]
    shifts = {tuple(np.roll(s, by, (0, 1)).ravel()) for s in both for by in np.ndindex(4, 4)}
    assert found == shifts
    assert len(found) == vectors["layout_corner2"]["wrapping_layouts"]


@pytest.mark.parametrize(("kind", "colours"), SETS)
@pytest.mark.parametrize("shape", [(1, 1), (1, 6), (13, 9)])
def test_random_maps_match(kind, colours, shape):
    scheme = {"kind": kind, "colours": colours}
    for rules in ({}, {"wrap": True}, {"border": 0}, {"border": colours - 1, "wrap": True}):
        tiles = wang.random_map(shape, seed=3, **scheme, **rules)
        assert tiles.shape == shape
        assert wang.first_mismatch(tiles, **scheme, **rules) is None


@pytest.mark.parametrize("kind", ["edge", "corner", "mixed", "blob"])
def test_large_random_maps_match_and_use_every_tile(kind):
    tiles = wang.random_map((700, 600), kind=kind, border=1)
    assert wang.first_mismatch(tiles, kind=kind, border=1) is None
    assert np.array_equal(np.unique(tiles[tiles >= 0]), wang.complete_set(kind=kind))


@pytest.mark.parametrize(("kind", "colours"), SETS)
@pytest.mark.parametrize("far", [0, -5, 2**63 - 5, 10**30])
def test_windows_agree(kind, colours, far):
    whole = wang.random_map((12, 12), kind=kind, colours=colours, origin=(far, -far))
    part = wang.random_map((4, 5), kind=kind, colours=colours, origin=(far + 7, 3 - far))
    assert np.array_equal(whole[7:11, 3:8], part)


def test_weights_hold():
    tiles = wang.random_map((300, 300), colours=5, weights=[0, 1, 0, 3, 6])
    for side in "NW":
        counts = np.bincount(wang.colour_at(tiles, side, colours=5).ravel())
        assert counts / tiles.size == pytest.approx([0, 0.1, 0, 0.3, 0.6], rel=0.03)
    assert not wang.random_map((50, 50), colours=3, weights=[1, 0, 0]).any()


def test_corner_maps_convert_to_edge_maps():
    corners = wang.random_map((20, 30), kind="corner", colours=3, wrap=True)
    edges = wang.corner_to_edge(corners, colours=3)
    assert wang.first_mismatch(edges, colours=9, wrap=True) is None


def test_blob_gives_the_reference_result(shared):
    job = json.loads((shared / "wang/bench.json").read_text())["autotile"]
    mask = np.frombuffer(hashlib.shake_128(b"blob-mask").digest(2**20), np.uint8) < 154
    assert hashlib.sha256(wang.blob(mask.reshape(1024, -1))).hexdigest() == job["result_sha256"]


def test_blob_options():
    assert wang.blob([[7, 0]], empty=wang.EMPTY).tolist() == [[0, -1]]
    assert wang.blob([[1]], outside=True).tolist() == [[255]]
    assert wang.blob([[1, 0]], wrap=True).tolist() == [[17, 0]]
    mask = np.random.default_rng(1).random((9, 7)) < 0.7
    assert np.array_equal(
        wang.blob(mask.T[:, ::-1]), wang.rotate(wang.blob(mask), kind="blob").T[:, ::-1]
    )


@pytest.mark.parametrize("kind", ["edge", "corner", "mixed"])
def test_the_checker_finds_any_changed_place(kind):
    tiles = wang.random_map((4, 5), kind=kind, wrap=True)
    for row, column, place in np.ndindex(4, 5, 8 if kind == "mixed" else 4):
        broken = tiles.copy()
        broken[row, column] ^= 1 << place
        assert f"row {row}, column {column} " in str(
            wang.first_mismatch(broken, kind=kind, wrap=True)
        )


def test_the_checker_names_the_first_cell():
    tiles = np.zeros((900, 700), int)
    tiles[800, 3], tiles[374, 650] = 2, 1
    assert wang.first_mismatch(tiles)[:3] == (373, 650, "S")
    assert wang.first_mismatch([[0, 2]], border=0)[:3] == (0, 1, "E")
    assert wang.first_mismatch([[2]], kind="blob")[:3] == (0, 0, "NE")
    assert wang.first_mismatch([[2, -1, 0]]) is None
    assert wang.first_mismatch([[2, -1], [-1, 0]], kind="corner")[:3] == (0, 0, "SE")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"border": 2}, "border of colour 2"),
        ({"weights": [0, 0]}, "every weight is 0"),
        ({"weights": [1, -1]}, "at least 0"),
        ({"weights": [1, 1, 1]}, "needs 2 numbers"),
        ({"kind": "woven"}, "no random maps"),
        ({"shape": (0, 3)}, "at least 1"),
    ],
)
def test_random_maps_refuse(options, message):
    with pytest.raises(InputError, match=message):
        wang.random_map(**{"shape": (3, 3), **options})


def test_huge_maps_are_refused():
    with pytest.raises(LimitError):
        wang.random_map((10**6, 10**6))
