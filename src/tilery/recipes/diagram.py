"""`tilery diagram`: pictures about a substitution, rather than of one window of it.

A substitution replaces each *prototile*, or kind of tile, by several children: its *expansion*. A
*plate* is the picture of one expansion.
"""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tilery.errors import UnsupportedError
from tilery.model.scene import Scene
from tilery.recipes.base import Recipe, Result, constant
from tilery.recipes.options import REQUIRED, Unused, group, option, seed_option
from tilery.recipes.options.picture import PageOptions
from tilery.recipes.options.tiling import family_type
from tilery.tilings.definition import Definition
from tilery.tilings.names import SUBSTITUTION_GROUPS

if TYPE_CHECKING:
    from tilery.tilings.drawing.edges import CrossedTileError
    from tilery.tilings.substitution.rulefiles.reading import RuleError

#: The pictures that explain the Spectre tiling.
DIAGRAMS = ("tile", "hexes", "hex-expansions", "spectre-expansions", "supertiles", "periodic")
#: What a rule file says of itself, and a report repeats.
_REMARKS = ("description", "credit")
#: By whether the factor is a Pisot number, and whether its square is.
_PISOT = {
    (True, True): "a Pisot number",
    (False, True): "not a Pisot number, though its square is",
    (False, False): "not a Pisot number",
}


class DiagramRecipe(Recipe):
    """Draw a substitution's expansions, and report its matrix, eigenvalues and frequencies.

    A JSON output is the rule itself, in exact numbers. Or draw one of the pictures that explain the
    Spectre tiling.
    """

    kind = "diagram"
    example = "tilery diagram ammann-beenker -o expansions.svg"

    name: str | Definition = option(
        family_type({**SUBSTITUTION_GROUPS, "About the Spectre": DIAGRAMS}),
        REQUIRED,
        "A substitution, a rule in a JSON file, or a picture about the Spectre.",
        positional=True,
    )
    seed: int = seed_option()
    page: PageOptions = group(PageOptions)

    def unused(self) -> Unused:
        if self.name not in ("hexes", "supertiles"):  # the two that show a seeded window
            yield DiagramRecipe.seed, "on this diagram"

    def run(self) -> Result:
        views: dict[str, Any] = {}
        if isinstance(self.name, str) and self.name in DIAGRAMS:
            scene, facts = _spectre_diagram(self.name, self.seed), dict[str, Any]()
        else:
            scene, facts = _expansions(self.name)
            if rule := _rule_file(self.name):
                views["document"] = constant(rule)
                facts |= {name: rule[name] for name in _REMARKS if isinstance(rule.get(name), str)}
        report = {"diagram": str(self.name), "title": scene.title, **facts}
        views["scene"] = constant(self.page.holding(scene))
        return Result(self, views, constant(report), _describe)


def _spectre_diagram(name: str, seed: int) -> Scene:
    from tilery.tilings.substitution.diagrams import hexes, supertiles, tiles

    drawings = {
        "tile": tiles.the_tile,
        "hexes": hexes.metatiling,
        "hex-expansions": hexes.hex_expansions,
        "spectre-expansions": tiles.spectre_expansions,
        "supertiles": supertiles.nested,
        "periodic": tiles.periodic,
    }
    return drawings[name](seed)


def _rule_file(family: str | Definition) -> dict[str, Any]:
    """Return a rule as a file of exact numbers, or nothing if it is written as code."""
    from tilery.formats.tables.json import Editable
    from tilery.tilings.substitution.families import definition_of, substitution_of

    definition = definition_of(substitution_of(family).substitution)
    if definition is None:
        return {}
    rule = definition.to_json()
    rule.pop("recipe", None)  # which was that of the file that it was read from
    return Editable(rule)


def _expansions(family: str | Definition) -> tuple[Scene, dict[str, Any]]:
    """Draw what each prototile of a substitution expands to, and report on the substitution."""
    from tilery.tilings.catalogue import open_source
    from tilery.tilings.census import frequencies
    from tilery.tilings.substitution.diagrams import expansions as drawing
    from tilery.tilings.substitution.engine import Engine
    from tilery.tilings.substitution.families import definition_of, substitution_of
    from tilery.tilings.substitution.rulefiles.reading import read

    source = open_source(family, 0)
    if not isinstance(source, Engine):
        raise UnsupportedError(f"the {family} tiling is not made by substitution; use tilery patch")
    # A family that comes from a rule file is drawn as that file has it. The rest are in code.
    if definition := definition_of(substitution_of(family).substitution):
        plates = drawing.plates_of_file(read(definition))
    else:
        plates = drawing.plates_of_cells(source.shapes)
    # The matrix has, in row i and column j, how many of prototile i the expansion of j holds.
    if (matrix := source.rules.matrix) is None:
        kinds = ([kind for _, kind in plate.children] for plate in plates)
        matrix = np.array([np.bincount(column, minlength=len(plates)) for column in kinds]).T
    rules = source.rules
    report = {
        "prototiles": [plate.name for plate in plates],
        **_about_matrix(matrix),
        "tile_frequencies": {
            shape: round(share, 12) for shape, share in frequencies.by_shape(source).items()
        },
        "congruent_tiles": [
            {"shapes": shapes, "frequency": round(share, 12)}
            for shapes, share in frequencies.by_outline(source)
        ],
        "kinds": dict(zip(rules.kinds, rules.cell_names or rules.kinds, strict=True)),
        "shapes": {
            shape: min(len(pose.outline) for pose in source.poses if pose.shape == shape)
            for shape in dict.fromkeys(pose.shape for pose in source.poses)
        },
        "proper_colours": source.colour_count if source.proper else None,
    }
    if isinstance(family, Definition):
        report["overhangs"] = rules.overhang is not None
    return drawing.scene(plates, f"The {family} substitution"), report


def _about_matrix(matrix: NDArray[Any]) -> dict[str, Any]:
    from tilery.tilings.census.eigenvalues import eigenvalues, is_pisot

    # The largest eigenvalue is the growth in area, and its vector is the prototiles' frequencies.
    values = eigenvalues(matrix)
    growth = values[0].real
    roughly, vectors = np.linalg.eig(matrix)
    leading = abs(vectors[:, roughly.real.argmax()])
    # The growth's conjugates are eigenvalues too, so the factor's are among their square roots.
    roots = [sign * value**0.5 for value in values for sign in (1, -1)]
    return {
        "matrix": matrix.tolist(),
        "factor": round(growth**0.5, 12),
        "frequencies": (leading / leading.sum()).round(12).tolist(),
        "eigenvalues": [[value.real, value.imag] for value in values],
        "pisot": is_pisot(growth**0.5, roots),
        "square_is_pisot": is_pisot(growth, values),
    }


def _describe(report: Mapping[str, Any]) -> Iterator[str]:
    if "matrix" not in report:
        yield report["title"]
        return
    yield f"{report['title']} enlarges lengths by a factor of {report['factor']:.9g}."
    if report.get("overhangs"):
        yield "Proved: the children overhang their parents, but leave no gap or overlap."
    elif "overhangs" in report:
        yield "Proved: the children fill their parent exactly."
    for name in _REMARKS:
        if name in report:
            yield f"{name.capitalize()}: {report[name]}"
    yield from _describe_tiles(report)
    heading = "Rule's tile"
    width = max(map(len, [heading, *report["prototiles"]]))
    yield f"{heading:{width}}  Frequency  How many in each one when it is enlarged"
    for name, share, row in zip(
        report["prototiles"], report["frequencies"], report["matrix"], strict=True
    ):
        yield f"{name:{width}}  {share:9.6f} {''.join(f'{count:4}' for count in row)}"
    if colours := report["proper_colours"]:
        yield f"It has a proper colouring, in which neighbours differ, of {colours} colours."
    else:
        yield "No proper colouring, in which neighbours differ, was found."
    yield from _describe_algebra(report)


def _describe_algebra(report: Mapping[str, Any]) -> Iterator[str]:
    values = [f"{x:.9g}{y:+.9g}i" if y else f"{x:.9g}" for x, y in report["eigenvalues"]]
    noun = "eigenvalue" if len(values) == 1 else "eigenvalues"
    pisot = _PISOT[report["pisot"], report["square_is_pisot"]]
    yield "For mathematicians:"
    yield f"  The matrix of those counts has the {noun} {', '.join(values)}."
    yield f"  The factor is {pisot}."


def _describe_tiles(report: Mapping[str, Any]) -> Iterator[str]:
    width = max(map(len, ["Whole tile", *report["shapes"]]))
    yield f"{'Whole tile':{width}}  Frequency  Edges"
    for name, edges in report["shapes"].items():
        yield f"{name:{width}}  {report['tile_frequencies'][name]:9.6f}  {edges:5}"
    for alike in report["congruent_tiles"]:
        if len(alike["shapes"]) > 1:
            yield f"Congruent, and together {alike['frequency']:.6f}: {', '.join(alike['shapes'])}."


def of_crossed_tile(error: "CrossedTileError", **options: Any) -> Result:
    page = PageOptions.from_keywords(options, "save")
    return Result(None, {"scene": constant(page.holding(error.scene()))}, chosen=page)


def of_fault(error: "RuleError", **options: Any) -> Result:
    """Draw the rule that was refused, under the reason."""
    from tilery.tilings.substitution.diagrams import expansions as drawing

    page = PageOptions.from_keywords(options, "save")
    scene = page.holding(drawing.scene(drawing.plates_of_fault(error), str(error)))
    return Result(None, {"scene": constant(scene)}, inputs=error.rule.inputs, chosen=page)
