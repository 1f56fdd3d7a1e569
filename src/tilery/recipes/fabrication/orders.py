"""A floor's order: its options, its rows of data, and a table of those for a person.

A price or a product may be for one *key*: a colour, or the letter of a line of the order. One with
no key is for all the other lines.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from tilery._runtime.values import as_float, brief
from tilery.errors import InputError
from tilery.fabrication.floor.floor import Floor, OrderLine
from tilery.fabrication.geometry import span
from tilery.fabrication.sizes import MEASURES
from tilery.model.colour import as_colour, colour_name, hex_colour
from tilery.model.lengths import MILLIMETRES, Units, tidy
from tilery.model.region import Geometry
from tilery.model.table import Table
from tilery.recipes.options import Options, option
from tilery.recipes.options.lengths import GAP
from tilery.recipes.options.types import FLAG, TEXT, Type, integer, number

Row = Mapping[str, Any]
#: Pairs of a key, which is "" for none, and its value.
Keyed = tuple[tuple[str, str], ...]

#: The figures of the table, with their headings and formats.
_COLUMNS = {
    "whole": ("Whole", ",d"),
    "cut": ("Cut", ",d"),
    "from_offcuts": ("From offcuts", ",d"),
    "spares": ("Spares", ",d"),
    "order": ("Order", ",d"),
    "area_m2": ("m²", ",.2f"),
    "area_sq_ft": ("sq ft", ",.2f"),
    "boxes": ("Boxes", ",d"),
    "waste_percent": ("Waste %", "z,.0f"),
    "cost": ("Cost", ",.2f"),
}
#: In square millimetres: the areas that a price may be for.
_AREAS = {"m2": 1e6, "sqft": MILLIMETRES["ft"] ** 2, "sqyd": MILLIMETRES["yd"] ** 2}
#: How shops write what a price is for, once it is tidied and has no spaces or full stops.
_SPELLINGS = {
    "tile": "each|ea|piece|pc",
    "box": "pack|case|carton",
    "m2": "sq(uare)?m(etre|eter)?",
    "sqft": "sf|ft2|sq(uare)?(ft|foot|feet)",
    "sqyd": "yd2|sq(uare)?(yd|yard)",
}
_LONGEST_PRODUCT = 60
ABOUT_SPARES = "Cutting waste counts towards the percentage of spares; raise it to keep more."


def _read_keyed(read: Callable[[object, str], str], value: Any, name: str) -> Keyed:
    """Read a value, text such as "white=3, B=4", a list of either, or a mapping."""
    if isinstance(value, Mapping):
        value = [*value.items()]
    pairs: list[Sequence[Any]] = []
    for item in value if isinstance(value, list | tuple) else [value]:
        if isinstance(item, str):
            # A comma parts two items only before a key, since it may also be in a number or a name.
            typed = (one.partition("=") for one in re.split(r"[,;]\s*(?=#?\w+\s*=)", item))
            pairs += [(key, rest) if has_key else ("", key) for key, has_key, rest in typed]
        else:
            is_pair = isinstance(item, list | tuple) and len(item) == 2
            pairs.append(item if is_pair else ("", item))
    found = {_read_key(key): read(one, name) for key, one in pairs}
    if not found or len(found) < len(pairs):
        raise InputError(f"{name} cannot be {brief(value)}; give it once, or once for each colour")
    return tuple(found.items())


def _read_key(key: object) -> str:
    if isinstance(key, str) and re.fullmatch("[A-Z]{0,2}", key.strip()):
        return key.strip()
    return hex_colour(as_colour(key))


def _read_price(value: object, name: str) -> str:
    """Write a price in one way.

    >>> _read_price("£32.50 per sq ft", "`price`"), _read_price(4, "`price`")
    ('32.5/sqft', '4.0')
    """
    if not isinstance(value, str):
        return str(as_float(value, name, 0, 1e12))
    amount, _, per = re.sub(" per | (?=each$)", "/", tidy(value)).partition("/")
    per = re.sub(r"[ .^]", "", per)
    per = next((unit for unit, words in _SPELLINGS.items() if re.fullmatch(words, per)), per)
    if per not in ("", "tile", "box", *_AREAS):
        raise InputError(f"{name} cannot be {brief(value)}; write 3/tile, 45/box, 32/m2 or 4/sqft")
    currency_signs = "".join(sign for sign in amount if unicodedata.category(sign) == "Sc")
    price = as_float(amount.strip(" " + currency_signs), name, 0, 1e12)
    return f"{price}/{per}" if per else str(price)


def _read_product(value: object, name: str) -> str:
    product = " ".join(str(TEXT.read(value, name)).split())
    if not (0 < len(product) <= _LONGEST_PRODUCT and product.isprintable()):
        raise InputError(f"{name} cannot be {brief(value)}; use 1 to {_LONGEST_PRODUCT} characters")
    return product


class OrderOptions(Options):
    heading = "Order"

    spares: float = option(
        number(0, 100, "%"),
        10,
        "Order at least this much over the area laid, in percent. Cutting waste counts towards it.",
    )
    blade: float = option(
        GAP, None, "What a saw takes between two pieces of one tile.  [default: 3mm or 1/8in]"
    )
    directional: bool = option(FLAG, False, "The tile has a direction, so turn no offcut.")
    box: int | None = option(integer(1, 10**6), None, "The tiles in a box.")
    price: Keyed | None = option(
        Type("[COLOUR=]PRICE", partial(_read_keyed, _read_price), repeats=True),
        None,
        "Such as 3/tile, 45/box, 32/m2 or navy=4/sqft. A plain number is for a box or, without "
        "`box`, for a tile.",
    )
    product: Keyed | None = option(
        Type("[COLOUR=]NAME", partial(_read_keyed, _read_product), repeats=True),
        None,
        "Your own name for the tile, or for that of one colour.",
    )

    def check(self) -> None:
        if not self.box and any(price.endswith("/box") for _, price in self.price or ()):
            raise InputError("`price` is for a box; say how many tiles that holds, with `box=12`")

    def check_against(self, floor: Floor) -> None:
        """Refuse a key that is not in a floor's order, and a line that is left with no price."""
        if self.product:
            _check_keys(self.product, floor, "`product`")
        if self.price:
            _check_keys(self.price, floor, "`price`")
            for line in floor.order:
                if _for_line(self.price, line) is None:
                    raise InputError(
                        f"`price` has none for {colour_name(line.colour)}, on line {line.letter}; "
                        "add that, or a price with no colour for all the rest"
                    )

    def rows(self, floor: Floor, units: Units) -> list[Row]:
        """Make a row for each shape in each colour."""
        return [self._row(line, floor, units) for line in floor.order]

    def bought_area(self, floor: Floor) -> float:
        return float(sum(self._bought(line) * floor.faces[line.shape].area for line in floor.order))

    def _bought(self, line: OrderLine) -> int:
        """Round a line's tiles up to full boxes."""
        box = self.box or 1
        return box * math.ceil(line.total / box)

    def _row(self, line: OrderLine, floor: Floor, units: Units) -> Row:
        face = floor.faces[line.shape]
        area, unit = ("area_m2", "m2") if units is Units.METRIC else ("area_sq_ft", "sqft")
        bought = self._bought(line)
        row: dict[str, object] = {
            "letter": line.letter,
            "shape": floor.kit.shapes[line.shape].name,
            "colour": hex_colour(line.colour),
            "whole": line.whole,
            "cut": line.cut,
            "from_offcuts": line.from_offcuts,
            "spares": line.spares,
            "order": line.total,
            "colour_name": colour_name(line.colour),
            "span": units.length(span(face)),
            area: round(line.total * face.area / _AREAS[unit], 3),
        }
        if self.box:
            row["boxes"] = bought // self.box
        if price := _for_line(self.price, line):
            row["cost"] = round(self._cost(price, bought, face.area), 2)
        # A line may cover nothing, if all its tiles are on the floor already.
        waste = bought / line.covered - 1 if line.covered else 0
        return row | {
            "size": _size(face, units),
            "product": _for_line(self.product, line) or "",
            "laid_area_mm2": round(line.covered * face.area),
            "waste_percent": round(100 * waste, 2) + 0.0,
        }

    def _cost(self, price: str, tiles: int, tile_area: float) -> float:
        amount, _, per = price.partition("/")
        if per in _AREAS:
            return float(amount) * tiles * tile_area / _AREAS[per]
        return float(amount) * (tiles if per == "tile" else tiles // (self.box or 1))


def _for_line(keyed: Keyed | None, line: OrderLine) -> str | None:
    values = dict(keyed or ())
    return values.get(line.letter) or values.get(hex_colour(line.colour)) or values.get("")


def _check_keys(keyed: Keyed, floor: Floor, name: str) -> None:
    known = {"", *map(hex_colour, floor.palette), *(line.letter for line in floor.order)}
    for key, _ in keyed:
        if key not in known:
            stray = colour_name(as_colour(key)) if key.startswith("#") else f"line {key}"
            colours = ", ".join(dict.fromkeys(colour_name(line.colour) for line in floor.order))
            raise InputError(
                f"{name} names {stray}, which is not in the order; name one of {colours}, "
                "or a line by its letter"
            )


def _size(face: Geometry, units: Units) -> str:
    """Word a tile's size as it is sold: a rectangle's sides, or its span by its narrowest."""
    narrowest = MEASURES["narrowest"]([face])
    is_rectangle = face.area > (1 - 1e-6) * face.minimum_rotated_rectangle.area
    longest = face.area / narrowest if is_rectangle else span(face)
    if units is Units.IMPERIAL:
        return f"{units.length(longest)} x {units.length(narrowest)}"
    return f"{round(longest, 1):g} x {round(narrowest, 1):g} mm"


def totals(rows: Sequence[Row]) -> dict[str, float]:
    """Add up each figure of the rows. The waste of each counts by the area that it lays."""
    sums = {key: round(sum(row[key] for row in rows), 3) for key in _COLUMNS if key in rows[0]}
    laid = sum(row["laid_area_mm2"] for row in rows)
    wasted = sum(row["laid_area_mm2"] * row["waste_percent"] for row in rows)
    return sums | {"waste_percent": round(wasted / laid, 2) if laid else 0.0}


def describe_waste(rows: Sequence[Row], bought_area: float, units: Units) -> str:
    """Give the two areas that the waste compares, since full boxes hold more than the order."""
    laid = units.area(sum(row["laid_area_mm2"] for row in rows), bought_area)
    bought = "in full boxes" if "boxes" in rows[0] else "ordered"
    return f"Waste is how far the {units.area(bought_area)} {bought} is over the {laid} to lay."


def order_table(rows: Sequence[Row]) -> Table:
    return Table("order", lambda: [{key: np.array([row[key] for row in rows]) for key in rows[0]}])


def order_cells(rows: Sequence[Row]) -> list[list[str]]:
    """Write the headings, each row's letter and figures, and the totals."""
    columns = {key: column for key, column in _COLUMNS.items() if key in rows[0]}
    table = [["", *(heading for heading, _ in columns.values())]]
    total: Row = {"letter": "Total", **totals(rows)}
    for row in [*rows, total]:
        figures = (format(row[key], style) for key, (_, style) in columns.items())
        table.append([row["letter"], *figures])
    return table


def describe_order(rows: Sequence[Row]) -> list[str]:
    words = [
        ("", "Tile", "Size", "Colour"),
        *(
            (row["letter"], row["product"] or row["shape"], row["size"], row["colour_name"])
            for row in rows
        ),
        ("", "Total", "", ""),
    ]
    table = [[*own, *cells[1:]] for own, cells in zip(words, order_cells(rows), strict=True)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    # Words are set to the left, and figures to the right.
    sides = ["<" if column < len(words[0]) else ">" for column in range(len(widths))]
    return [
        "  ".join(f"{cell:{sides[i]}{widths[i]}}" for i, cell in enumerate(row)) for row in table
    ]
