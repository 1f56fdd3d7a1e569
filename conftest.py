"""Fixtures for every test, and for the examples in docstrings and docs."""

import gc
import json
import os
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import settings
from PIL import Image
from signatures import second_signatures

from tilery import games
from tilery.cli import main

SHARED = Path(__file__).resolve().parents[1] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    # Workers, and the processes that tests start, inherit this. Each has a core at most, so more
    # threads for linear algebra would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and caches make millions of objects that last, and searching them for garbage is slow.
    gc.set_threshold(100_000)


def pytest_collection_finish():
    gc.freeze()


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True, scope="module")
def _one_signature_for_each_kernel():
    """Each further one is a wait for the compiler, which `tilery warm-up` would not prevent."""
    before = second_signatures()
    yield
    new = {name: types for name, types in second_signatures().items() if name not in before}
    assert new == {}, "give these kernels the same types from every caller"


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data and other people's files, beside the checkout."""
    return SHARED if SHARED.is_dir() else missing("the folder ../shared")


@pytest.fixture(scope="session")
def program():
    """Find an outside program by name."""
    return lambda name: shutil.which(name) or missing(f"the program {name}")


@pytest.fixture
def cli():
    """Run the command in this process, check its exit status, and return click's result."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def overlays():
    """Terrains that each fade into nothing. A tile has a pixel for each corner."""
    inks = {"Grass": (0, 200, 0, 255), "Water": (0, 0, 200, 255), "Sand": (200, 200, 0, 255)}
    corners = [(n, c) for n in (1, 2, 3) for c in product((0, n), repeat=4) if any(c)]
    table = np.uint8([(0, 0, 0, 0), *inks.values()])
    art = np.hstack([table[[[nw, ne], [sw, se]]] for _, (ne, se, sw, nw) in corners])
    Image.fromarray(art).save("overlays.png")
    tiles = [
        {"tileid": tile, "wangid": [label for corner in own for label in (0, corner)]}
        for tile, (_, own) in enumerate(corners)
    ]
    colours = [{"name": name, "color": "#102030"} for name in inks]
    image = {"image": "overlays.png", "imagewidth": art.shape[1], "imageheight": 2}
    sets = [{"name": "Land", "type": "corner", "colors": colours, "wangtiles": tiles}]
    tileset = {"type": "tileset", "name": "o", "tilewidth": 2, "tileheight": 2, "wangsets": sets}
    Path("overlays.tsj").write_text(json.dumps(tileset | image))
    return games.read_tileset("overlays.tsj")
