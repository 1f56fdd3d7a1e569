"""`tilery wang`."""

from tilery.cli import COMMANDS
from tilery.cli.build import recipe_group
from tilery.recipes.wang import RECIPES

command = recipe_group("wang", COMMANDS["wang"], RECIPES)
