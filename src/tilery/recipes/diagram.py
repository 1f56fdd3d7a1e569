"""`tilery diagram`."""

from dataclasses import dataclass, replace
from importlib import import_module

from tilery.aperiodic.diagrams import DIAGRAMS
from tilery.model.colour import as_colour
from tilery.model.page import Pixels, fitted
from tilery.recipes.base import Recipe, Result
from tilery.recipes.options import COLOUR, PIXELS, REQUIRED, choice, option, seed_option


@dataclass(frozen=True, kw_only=True)
class DiagramRecipe(Recipe):
    """Draw a picture that explains the Spectre tiling."""

    kind = "diagram"
    example = "tilery diagram spectre-expansions -o expansions.svg"

    name: str = option(choice(DIAGRAMS), REQUIRED, f"{', '.join(DIAGRAMS)}.", positional=True)
    seed: int = seed_option()
    background: str = option(COLOUR, "white", "The colour of the page, or none.")
    pixels: Pixels = option(PIXELS, None, "The size of a bitmap.  [default: 1600 at its longest]")

    def run(self) -> Result:
        module, function = DIAGRAMS[self.name]
        drawn = getattr(import_module(f"tilery.aperiodic.diagrams.{module}"), function)(self.seed)
        scene = fitted(replace(drawn, background=as_colour(self.background)), self.pixels)
        report = {"diagram": self.name, "title": scene.title}
        return Result(self, {"scene": lambda: scene}, lambda: report, lambda _: [scene.title])


RECIPES = [DiagramRecipe]
