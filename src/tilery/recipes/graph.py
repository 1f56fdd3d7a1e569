"""`tilery graph`, and a graph as arrays, a list of edges and a picture."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tilery.errors import UnsupportedError
from tilery.formats import Views
from tilery.model.curve import Curve
from tilery.model.graph import SIDES, Graph, provenance_of
from tilery.model.lengths import MILLIMETRES, counted
from tilery.model.scene import Box, Layer, Placements, Scene, Stroke
from tilery.model.table import Table
from tilery.recipes.base import NO_WINDOW, Recipe, Result, constant
from tilery.recipes.options import Unused, changed, group, option
from tilery.recipes.options.picture import PageOptions
from tilery.recipes.options.tiling import TilingOptions
from tilery.recipes.options.types import FLAG, choice
from tilery.recipes.options.window import WindowOptions

_EDGE, _NODE, _BOUNDARY_NODE = 0x5A9AA8FF, 0x1B3550FF, 0xE8913AFF
#: By the report's "straight_vertices". One of those is a vertex at which a tile's side runs on.
_STRAIGHT = {
    True: "Straight vertices are nodes; `straight_vertices=False` keeps only corners.",
    False: "Straight vertices are not nodes, unless another tile has a corner there.",
    None: "No node is a straight vertex.",
}
#: The most types of star that are listed for a person.
_MOST_STARS = 12


class GraphRecipe(Recipe):
    """Export the vertex graph or the tile graph of a window.

    NPZ holds the adjacency matrix, which scipy.sparse.load_npz opens, beside `positions`,
    `edges`, `boundary`, `faces`, `stars` and `internal`. CSV is an edge list. GraphML has the
    nodes' attributes too. XYZ has the nodes as atoms. SVG, PNG, PDF, TikZ and DXF draw it.
    """

    kind = "graph"
    example = "tilery graph hat --size 1000x1000 -o graph.npz"
    heading = "Graph"

    window: WindowOptions = group(WindowOptions)
    colours: int = changed(TilingOptions.colours, affects=())
    nodes: str = option(choice(("vertices", "tiles")), "vertices", "What the nodes are.")
    straight_vertices: bool | None = option(
        FLAG, None, "Keep vertices that are a corner of no tile.  [default: for hats and Spectres]"
    )
    page: PageOptions = group(PageOptions)

    def unused(self) -> Unused:
        if reason := self.window.tiling.unseeded():
            yield TilingOptions.seed, reason
        if self.nodes == "tiles":
            yield GraphRecipe.straight_vertices, 'with `nodes="tiles"`'

    def run(self) -> Result:
        from tilery.tilings import graphs
        from tilery.tilings.census.corners import has_straight_vertices

        selection = self.window.selection().gathered()
        if self.nodes == "tiles":
            graph = graphs.tile_graph(selection, graphs.neighbours(selection))
        else:
            graph = graphs.vertex_graph(selection, self.straight_vertices)
        recipe = self.replace(**provenance_of(graph).options)  # which states what the source chose
        if (unit := selection.source.true_unit(self.window.edge)) and self.window.edge:
            graph = replace(_scaled(graph, unit), in_mm=True)
        has_straight = self.nodes == "vertices" and has_straight_vertices(selection.source.shapes)
        report = {
            "family": selection.source.family,
            "tiles": len(selection.tiles),
            "nodes": len(graph),
            "edges": graph.adjacency.nnz // 2,
            "boundary_nodes": int(graph.boundary.sum()),
            "notes": self.window.notes(selection.source),
            "wraps": graph.period is not None,
            # None if the question does not arise.
            "straight_vertices": recipe.straight_vertices if has_straight else None,
            "stars": [star._asdict() | {"angles": [*star.angles]} for star in graph.star_types],
        }
        return Result(recipe, _views(graph, self.page), constant(report), _describe)


def _describe(report: Mapping[str, Any]) -> Iterator[str]:
    yield from report["notes"]
    nodes, edges = counted(report["nodes"], "node"), counted(report["edges"], "edge")
    yield f"{nodes} and {edges}, from {counted(report['tiles'], report['family'] + ' tile')}"
    yield _STRAIGHT[report["straight_vertices"]]
    if report["wraps"]:
        yield "It wraps round both ways, so it has no boundary."
    if report["stars"]:
        yield from _describe_stars(report["stars"])


def _describe_stars(stars: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    commonest = sorted(range(len(stars)), key=lambda number: -stars[number]["share"])
    yield f"Tiles meet at the inner vertices in {counted(len(stars), 'way')}, called stars:"
    yield "Star     Share  Angles (each tile, and its vertex)"
    for number in sorted(commonest[:_MOST_STARS]):
        star = stars[number]
        angles = " ".join(f"{angle:g}" for angle in star["angles"])
        yield f"{number:4}  {star['share']:8.6f}  {angles} ({star['name']})"
    if rest := commonest[_MOST_STARS:]:
        yield f"The report's JSON has the other {len(rest)}, which are rarer."


def of_graph(graph: Graph, **options: Any) -> Result:
    page, made = PageOptions.from_keywords(options, "save"), provenance_of(graph)
    # A graph that knows no window cannot be remade, and None makes `if_storable` give no recipe.
    recipe = GraphRecipe.if_storable(made.window or None, made.options, page.values())
    return Result(recipe, _views(graph, page), why_no_recipe=NO_WINDOW, chosen=page)


def _views(graph: Graph, page: PageOptions) -> Views:
    return {
        "graph": constant(graph),
        "arrays": partial(_arrays, graph),
        "table": partial(_edge_list, graph),
        "scene": partial(_figure, graph, page),
        "cutting": partial(_at_true_size, graph, page),
    }


def _arrays(graph: Graph) -> dict[str, Any]:
    """Name the matrix's arrays as `scipy.sparse.load_npz` expects them."""
    matrix = graph.adjacency
    arrays: dict[str, Any] = {
        "format": np.array(b"csr"),
        "_is_array": np.array(True),
        "shape": np.array(matrix.shape),
        "data": matrix.data,
        "indices": matrix.indices,
        "indptr": matrix.indptr,
        "positions": graph.positions,
        "edges": graph.edges,
        "boundary": graph.boundary,
        "sides": graph.sides,
        "side_names": np.array(SIDES),
    }
    if graph.faces is not None:
        names = np.array([star.name for star in graph.star_types], str)
        arrays |= {"faces": graph.faces, "stars": graph.stars, "star_names": names}
    if graph.period is not None:
        arrays |= {"period": graph.period, "windings": graph.windings}
    with suppress(UnsupportedError):  # not every tiling has exact coordinates
        if graph.exact is not None:
            anchor = np.array([*map(str, provenance_of(graph).anchor())])
            arrays |= {"exact": graph.exact, "anchor": anchor}
    with suppress(UnsupportedError):  # nor an internal space
        if graph.internal is not None:
            arrays["internal"] = graph.internal
    return arrays


def _edge_list(graph: Graph) -> Table:
    columns: dict[str, Any] = dict(zip(("source", "target"), graph.edges.T, strict=True))
    if graph.period is not None:
        columns["winding_1"], columns["winding_2"] = graph.windings.T
    return Table("edges", lambda: [columns])


def _figure(graph: Graph, page: PageOptions) -> Scene:
    """Draw it to be looked at. Viewers lose very small numbers, so those are put in nanometres."""
    if graph.in_mm and abs(graph.positions).max(initial=0) < 1:
        graph = _scaled(graph, 1 / MILLIMETRES["nm"])
    return _scene(graph, page)


def _scaled(graph: Graph, scale: float) -> Graph:
    period = None if graph.period is None else graph.period * scale
    return replace(graph, positions=graph.positions * scale, period=period)


def _at_true_size(graph: Graph, page: PageOptions) -> Scene:
    return replace(_scene(graph, page), in_mm=graph.in_mm)


def _scene(graph: Graph, page: PageOptions) -> Scene:
    first, second = graph.positions[graph.edges.T]
    if graph.period is not None:  # an edge that wraps is drawn from both its ends
        slides = graph.windings @ graph.period
        wraps = slides.any(1)
        first, second = (
            np.concatenate([first, second[wraps]]),
            np.concatenate([second + slides, (first - slides)[wraps]]),
        )
    starts, ends = first @ np.array([1, 1j]), second @ np.array([1, 1j])
    length = float(np.median(abs(ends - starts))) if len(starts) else 1.0
    # A tiling's edges have few directions and lengths, so each is one shape.
    runs, shapes = np.unique(((ends - starts) / length).round(3), return_inverse=True)
    lines = [[Curve.through([0j, run * length], closed=False)] for run in runs]
    edges = Placements.of(shapes, first)
    inks = np.where(graph.boundary, _BOUNDARY_NODE, _NODE)
    nodes = Placements.of(np.zeros(len(graph)), graph.positions, inks)
    layers = [
        Layer("edges", lines, lambda: [edges], Stroke(_EDGE, length / 12)),
        Layer("nodes", [[Curve.circle(0, 0, length / 7)]], lambda: [nodes], seams=False),
    ]
    places = np.concatenate([graph.positions, second]) if len(graph) else np.zeros((1, 2))
    return page.holding(Scene(Box(*places.min(0), *places.max(0)).grown(length / 2), layers))
