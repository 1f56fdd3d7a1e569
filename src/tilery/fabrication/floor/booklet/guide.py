"""The page of a floor's plan that says what to order, and how to lay it.

`floor.py` defines the words of the order, and `page.py` a `blank`, a `View` and a `Flow`. Sizes are
millimetres on the paper.
"""

from collections.abc import Sequence
from typing import NamedTuple

from tilery.fabrication.floor.booklet.page import (
    GREY,
    Flow,
    Page,
    View,
    shortened,
)
from tilery.fabrication.floor.booklet.rectangles import Rectangle
from tilery.fabrication.floor.floor import Floor, OrderLine
from tilery.fabrication.floor.folding import Role
from tilery.fabrication.geometry import span
from tilery.model.colour import colour_name, hex_colour
from tilery.model.lengths import Units
from tilery.model.region import Geometry, rings_of
from tilery.model.scene import Box

_HOW = (
    "Sort the tiles by letter. If the sections show arrows, mark the arrow of its template on the "
    "face of each tile, with tape or chalk. Every tile is laid face up.",
    "Check the walls and snap the chalk lines. Set out the start tile, and lay outward from it. "
    "Lay a few rows dry first. In each section, measure the green points as you reach them, and "
    "take up any drift in the next few joints.",
    "Lay the whole tiles before cutting. A red number marks a cut tile, and the table of cuts "
    "gives its measurements. Tiles with one number are cut alike. Walls are seldom true, so check "
    "each against its place first. Keep the offcuts that the table names, for later cuts.",
    "Measure each mark along the edge of the tile, join the marks, and cut on the waste side. An "
    "offcut may need a half turn first, unless the plan is for tiles that have a direction. "
    "Legs are the straight parts of a cut that turns a corner. A cut to trace needs its template, "
    "from the plan's file of templates, or one that you make on the spot.",
    "A star marks an inside corner or a curve, which needs a grinder. Drill each inside corner "
    "before you cut to it.",
    "A sliver is a piece under a tenth of a tile. One too small to cut can be filled with grout.",
)
_OF_OPENINGS = (
    "Tile the faces of a niche, a window or a door after the wall round it, and carry that wall's "
    "joints into them."
)
#: In the order, how far a tile's name is from the margin.
_NAME_INDENT = 17.0
_LITRES_A_GALLON = 3.785411784


class Brief(NamedTuple):
    """What a plan says besides its geometry."""

    title: str
    #: A name in `PAPERS`.
    paper: str
    units: Units
    grout: float
    gap: float
    #: A heading, a row for each line of the order, and the totals. Shape and colour are left out.
    order: Sequence[Sequence[str]]
    #: The user's name for the tile of each line, which may be empty.
    products: Sequence[str]
    #: What the order's figure for waste is worked out from.
    waste: str
    #: Anything else to say under the order.
    remarks: Sequence[str]


def tile_size(face: Geometry, units: Units) -> str:
    rectangle = Rectangle.of(face)
    return rectangle.size(units) if rectangle else f"{units.length(span(face))} across"


def order(blank: Page, floor: Floor, brief: Brief) -> list[Page]:
    """Set the table of tiles to buy, the amount of grout, and the steps of laying."""
    flow = Flow(blank, "What to order", "Whole + cut - from offcuts + spares = order.")
    # The letters stand at the left, and the columns of numbers against the right margin.
    widths = [3.5 + 1.6 * max(map(len, column)) for column in zip(*brief.order, strict=True)]
    xs = [0.0, *(-0.1 - sum(widths[column + 1 :]) for column in range(1, len(widths)))]
    places = flow.table(xs, brief.order, 12)
    for entry, product, (page, y) in zip(floor.order, brief.products, places, strict=False):
        _describe_tile(page, y, floor, entry, product)
    flow.paragraphs([brief.waste, _areas(floor, brief), *brief.remarks])
    flow.heading("How to lay it")
    steps = list(_HOW)
    if any(surface.role is Role.REVEAL for surface in floor.surfaces):
        steps.append(_OF_OPENINGS)
    flow.paragraphs(f"{number}. {text}" for number, text in enumerate(steps, 1))
    return flow.pages


def _describe_tile(page: Page, y: float, floor: Floor, entry: OrderLine, product: str) -> None:
    """Put a small picture of a tile, with its name, size and colour, in a row of the table."""
    left = page.body.x0
    face, name = floor.faces[entry.shape], floor.kit.shapes[entry.shape].name.capitalize()
    view = View.fitting(Box(*face.bounds), Box(left + 6, y - 3.6, left + 15, y + 3.6))
    page.draw(view.shape(rings_of(face)), fill=entry.colour)
    # The name stands above the figures, so it may be as long as the row.
    name = f"{product} ({name.lower()})" if product else name
    page.text(
        shortened(name, page.body.width - _NAME_INDENT, 3.1),
        complex(left + _NAME_INDENT, y + 3.4),
        3.1,
    )
    page.text(tile_size(face, page.units), complex(left + _NAME_INDENT, y - 0.2), 2.8)
    colour = ", ".join(dict.fromkeys([colour_name(entry.colour), hex_colour(entry.colour)]))
    page.text(colour, complex(left + _NAME_INDENT, y - 3.6), 2.8, GREY)


def _areas(floor: Floor, brief: Brief) -> str:
    units = brief.units
    parts = floor.region.area, floor.tile_area, floor.grout_area, floor.gap_area
    whole, tiles, joints, margin = (units.area(part, floor.region.area) for part in parts)
    takes = f"{floor.grout_area / 1e6:,.2f} litres of grout for each millimetre"
    if units is Units.IMPERIAL:
        gallons = floor.grout_area * 25.4 / 4 / 1e6 / _LITRES_A_GALLON
        takes = f"{gallons:,.2f} US gallons of grout for each quarter of an inch"
    return (
        f"The {whole} is {tiles} of tile, {joints} of {units.joint(brief.grout)} grout "
        f"and {margin} of {units.joint(brief.gap)} gap at the walls. The joints take {takes} of "
        "their depth."
    )
