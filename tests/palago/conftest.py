import json

import pytest

from tilery import palago


@pytest.fixture(scope="session")
def vectors(shared):
    return json.loads((shared / "palago" / "vectors.json").read_bytes())


@pytest.fixture(scope="session")
def small():
    """Every free creature of up to 13 tiles."""
    return list(palago.zoo(13).values())


@pytest.fixture(scope="session")
def large():
    return [palago.Creature.random(size, seed=size) for size in range(30, 130, 2)]
