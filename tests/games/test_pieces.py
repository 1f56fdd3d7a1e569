"""The pieces of a shape, and bridges between them."""

import numpy as np
import pytest
from scipy.sparse import coo_array, csgraph

from tilery.wang.landscapes.surveying import piece_sizes
from tilery.wang.search import pieces


@pytest.mark.parametrize("wraps", [(False, False), (False, True), (True, False), (True, True)])
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2), (23, 31)])
def test_pieces_and_their_sizes_are_as_scipy_finds_them(wraps, shape):
    cells = np.arange(np.prod(shape)).reshape(shape)
    links = [
        np.stack([cells, np.roll(cells, -1, axis)]).take(range(side - (not wraps[axis])), axis + 1)
        for axis, side in enumerate(shape)
    ]
    links = np.hstack([one.reshape(2, -1) for one in links])
    for seed in range(10):
        mask = np.random.default_rng(seed).random(shape) < 0.6
        within = links[:, mask.ravel()[links].all(axis=0)]
        graph = coo_array((np.ones(within.shape[1]), within), shape=(cells.size, cells.size))
        labels = csgraph.connected_components(graph, directed=False)[1].reshape(shape)
        _, firsts, sizes = np.unique(labels, return_index=True, return_counts=True)
        assert np.array_equal(pieces.pieces(mask, wraps), np.where(mask, firsts[labels], -1))
        assert np.array_equal(piece_sizes(mask, wraps), np.where(mask, sizes[labels], 0))


@pytest.mark.parametrize("wraps", [(False, False), (True, True)])
@pytest.mark.parametrize("gap", [1, 5, 11, 14, 40])
def test_short_floods_give_the_bridges_of_a_whole_one(monkeypatch, wraps, gap):
    for seed in range(10):
        generator = np.random.default_rng(seed)
        mask = np.ones((151, 167), bool)
        for y, x in generator.integers(0, 150, (3, 2)):  # islets, each in a lake
            mask = np.roll(mask, (y, x), (0, 1))
            mask[: 2 * gap + 1, : 2 * gap + 1] = False
            mask[gap, gap] = True
        passable = mask | (generator.random(mask.shape) > 0.1)
        numbered = pieces.pieces(mask, wraps)
        found = pieces.bridges(numbered, passable, wraps, seed)
        with monkeypatch.context() as patched:
            patched.setattr(pieces, "_SHORT_FLOODS", ())
            assert np.array_equal(found, pieces.bridges(numbered, passable, wraps, seed))
        assert found.any()
