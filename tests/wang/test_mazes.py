"""Mazes are judged as graphs by NetworkX, from the meaning of each index alone."""

from itertools import islice, pairwise

import networkx as nx
import numpy as np
import pytest
from scipy import ndimage

from tilery import ImpossibleError, InputError, wang

JOINED = {31: ("NS", "EW"), 47: ("NS", "EW"), 63: ("NE", "SW"), 79: ("NW", "SE")}


def graph(tiles):
    """A node for each strand of each tile that is not blank, and an edge for each passage."""

    def node(row, column, side):
        strands = JOINED.get(tiles[row, column], ("NESW",))
        return row, column, next(n for n, sides in enumerate(strands) if side in sides)

    assert wang.first_mismatch(tiles, kind="woven", border=0) is None
    passages = nx.Graph()
    passages.add_edges_from(
        (node(y, x, "E"), node(y, x + 1, "W")) for y, x in np.argwhere(tiles & 2).tolist()
    )
    passages.add_edges_from(
        (node(y, x, "S"), node(y + 1, x, "N")) for y, x in np.argwhere(tiles & 4).tolist()
    )
    return passages


def dead_ends(tiles):
    return np.isin(tiles, (1, 2, 4, 8)).sum()


@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (2, 2), (200, 200)])
def test_a_hundred_seeds_are_connected_with_no_loop(shape):
    for seed in range(100):
        tiles = wang.maze(shape, seed=seed, newest=seed % 3 / 2)
        picture = np.zeros((2 * shape[0], 2 * shape[1]), bool)
        picture[::2, ::2], picture[::2, 1::2], picture[1::2, ::2] = True, tiles & 2, tiles & 4
        assert wang.first_mismatch(tiles, border=0) is None
        assert picture.sum() == 2 * tiles.size - 1
        assert ndimage.label(picture)[1] == 1


def test_a_maze_that_takes_several_batches_is_whole():
    tiles = wang.maze((1500, 1500), weave=0.2)
    assert np.bitwise_count(tiles & 6).sum() == tiles.size + (tiles > 15).sum() - 1
    assert len(list(wang.solve_pieces(tiles))) == 1


def test_picking_at_random_gives_more_dead_ends():
    counts = [dead_ends(wang.maze((60, 60), newest=newest)) for newest in (1, 0.9, 0)]
    assert counts[0] * 1.5 < counts[1] < counts[2]


def test_braiding_opens_dead_ends_and_closes_nothing():
    perfect, half, whole = (wang.maze((40, 40), braid=braid, weave=0.2) for braid in (0, 0.5, 1))
    assert dead_ends(whole) == 0
    assert 0.35 < dead_ends(half) / dead_ends(perfect) < 0.6
    assert (half & perfect == perfect).all()
    assert nx.is_connected(graph(whole))


@pytest.mark.parametrize("weave", [0.1, 0.6, 1])
def test_woven_mazes_stay_perfect(weave):
    seen = set()
    for seed in range(15):
        tiles = wang.maze((17, 22), seed=seed, weave=weave)
        seen |= set(tiles.ravel().tolist())
        assert tiles.all()
        assert nx.is_tree(graph(tiles))
    assert seen >= set(wang.Variant)


@pytest.mark.parametrize("weave", [0, 1])
@pytest.mark.parametrize("seed", range(10))
def test_each_piece_of_a_mask_gets_one_maze(seed, weave):
    mask = np.random.default_rng(seed).random((25, 30)) < 0.5 + seed / 21
    tiles = wang.maze(mask=mask, seed=seed, weave=weave)
    pieces = ndimage.label(mask)[0]
    sizes = np.bincount(pieces.ravel())
    assert np.array_equal(tiles > 0, mask & (sizes[pieces] > 1))
    assert nx.is_forest(passages := graph(tiles))
    assert nx.number_connected_components(passages) == (sizes[1:] > 1).sum()
    assert len(list(wang.solve_pieces(tiles))) == (sizes[1:] > 1).sum()


@pytest.mark.parametrize("shape", [(3, 3), (3, 8), (4, 4), (21, 30)])
@pytest.mark.parametrize("newest", [0, 1])
def test_flow_mazes(shape, newest):
    for seed in range(10):
        tiles = wang.flow_maze(shape, seed=seed, newest=newest)
        assert np.argwhere(tiles == 44).tolist() == [[shape[0] // 2, shape[1] // 2]]
        assert np.isin(tiles, wang.reduced_flow_set()[1:]).all()
        assert wang.first_mismatch(tiles, kind="flow", border=0) is None
        assert nx.is_tree(graph(wang.from_colours(wang.to_colours(tiles, kind="flow") > 0)))
        assert wang.solve(tiles, goal=(0, 0), kind="flow")[0].tolist() == [n // 2 for n in shape]


@pytest.mark.parametrize("shape", [(2, 2), (2, 9), (3, 3), (7, 4), (11, 11), (30, 30)])
def test_twin_mazes(shape):
    for seed in range(30):
        tiles = wang.twin_maze(shape, seed=seed, newest=seed % 2)
        assert np.isin(tiles, wang.twin_set()[1:]).all()
        trees = [graph(wang.from_colours(wang.to_colours(tiles, colours=3) == c)) for c in (1, 2)]
        assert all(map(nx.is_tree, trees))
        if min(shape) > 10:
            assert len(trees[0]) == pytest.approx(len(trees[1]), rel=3 / min(shape))
            assert np.isin(tiles, (50, 70)).mean() >= 0.05


@pytest.mark.parametrize("seed", range(10))
def test_routes_are_shortest(seed):
    tiles = wang.maze((15, 20), seed=seed, braid=seed % 2, weave=0.7)
    route, passages = wang.solve(tiles).tolist(), graph(tiles)
    assert (route[0], route[-1]) == ([0, 0], [14, 19])
    assert len(route) == nx.shortest_path_length(passages, (0, 0, 0), (14, 19, 0)) + 1
    steps = {frozenset((a[:2], b[:2])) for a, b in passages.edges}
    assert all(frozenset(map(tuple, step)) in steps for step in pairwise(route))


def test_routes_in_separate_mazes():
    tiles = [[2, 8, -1, 2, 8]]
    assert wang.solve(tiles, goal=(0, 4)).tolist() == [[0, 3], [0, 4]]
    assert wang.solve(tiles, (0, 1), (0, 1)).tolist() == [[0, 1]]
    with pytest.raises(ImpossibleError, match="no route"):
        wang.solve(tiles, (0, 0), (0, 4))
    with pytest.raises(InputError, match="has no tile"):
        wang.solve(tiles, (0, 2))


def test_nothing_leaves_a_map_with_open_borders():
    tiles = np.full((3, 3), 31)
    assert wang.solve(tiles).tolist() == [[0, 0], [1, 0], [2, 0]]
    assert set(islice(wang.walk(tiles, rule="random"), 50)) == {(0, 0), (0, 1), (0, 2)}


@pytest.mark.parametrize("rule", ["left", "right"])
def test_a_hand_on_the_wall_takes_each_passage_twice(rule):
    tiles = wang.maze((9, 9), weave=0.8)
    passages = graph(tiles).number_of_edges()
    cells = list(islice(wang.walk(tiles, rule=rule), 2 * passages + 1))
    assert len(set(pairwise(cells))) == 2 * passages


def test_walkers_turn_by_their_rule():
    for rule, cell in {"left": (0, 1), "ahead": (1, 2), "right": (2, 1)}.items():
        assert list(islice(wang.walk(np.full((3, 3), 15), (1, 1), "east", rule=rule), 2))[1] == cell


def test_a_walker_follows_a_flow_to_its_end():
    tiles = wang.flow_maze((9, 9))
    ends = {
        list(wang.walk(tiles, (4, 4), rule="random", seed=s, kind="flow"))[-1] for s in range(20)
    }
    assert len(ends) > 1
    assert all(tiles[end] in (1, 3, 18, 54) for end in ends)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: wang.maze((0, 5)), "at least 1"),
        (lambda: wang.maze(), "needs 2 numbers"),
        (lambda: wang.maze(mask=[[0, 0]]), "mask is empty"),
        (lambda: wang.maze((2, 2), mask=[[1, 1]]), "give only the mask"),
        (lambda: wang.maze((3, 3), weave=2), "at most 1"),
        (lambda: wang.flow_maze((2, 9)), "at least 3x3"),
        (lambda: wang.twin_maze((1, 9)), "at least 2x2"),
        (lambda: wang.solve([[2, 8]], (0, 2)), "at most 1"),
        (lambda: wang.walk([[99]]), "tile 99"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()
