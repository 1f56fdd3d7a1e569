"""`tilery wang`."""

from collections.abc import Sequence
from pathlib import Path

import click

from tilery.cli import COMMANDS
from tilery.cli.build import example, present, recipe_command
from tilery.recipes.base import Recipe
from tilery.recipes.wang import RECIPES
from tilery.recipes.wang.outputs import Pictured


def _run(recipe: Recipe, outputs: Sequence[Path], as_json: bool) -> None:
    notes: dict[str, None] = {}
    if isinstance(recipe, Pictured):
        for suffix in (path.suffix.lower() for path in outputs):
            recipe.check_output(suffix)
            notes |= dict.fromkeys(recipe.losses(suffix))
    present(recipe.run(), outputs, as_json)
    for note in notes:
        click.echo(note, err=True)


command = click.Group(
    "wang",
    [recipe_command(recipe, _run) for recipe in RECIPES],
    help=COMMANDS["wang"],
    epilog=example(RECIPES[0].example),
)
