"""Finding the recipe in a file."""

import json
from pathlib import Path

from tilery.errors import InputError
from tilery.formats.files import read_bytes


def read_recipe(path: Path) -> object:
    """Return the recipe that `path` is, or that it carries."""
    try:
        return json.loads(read_bytes(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} holds no recipe: {error}") from None
