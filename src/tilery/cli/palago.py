"""`tilery palago`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tilery import formats
from tilery.cli.build import present, recipe_group
from tilery.formats.files import Target
from tilery.recipes.palago import RECIPES
from tilery.recipes.palago.numbers import List

command = recipe_group("palago", "Palago creatures: notations, pictures and counts.", RECIPES)


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _list(outputs: Sequence[Path], as_json: bool, **values: Any) -> None:
    """Without an output, the listing itself is the report, and it streams."""
    result = List.from_values(_given(values)).run()
    if outputs:
        present(result, outputs, as_json)
    else:
        write = formats.writer(result.views, ".json" if as_json else ".txt")
        write(Target(sys.stdout.buffer))


command.commands["list"].callback = _list
