"""The options that several Wang commands have, so that each means the same in all."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilery._runtime.values import brief
from tilery.errors import InputError, LimitError, blaming
from tilery.formats.maps.grids import read_mask
from tilery.formats.maps.text_grids import characters
from tilery.recipes.options import Options, option
from tilery.recipes.options.types import (
    FILE,
    FLAG,
    TEXT,
    InputFile,
    Type,
    choice,
    integer,
    number,
    pair,
)
from tilery.recipes.wang.inputs.numbers import NUMBERS
from tilery.wang.art import STYLES
from tilery.wang.scheme import PLACES, Scheme
from tilery.wang.search.state import DEFAULT_TIME_LIMIT
from tilery.wang.sets.linting import DEFAULT_LIMIT, MAX_LIMIT
from tilery.wang.sets.named import PARTS

#: The most cells of a grid that is typed, and so is stored in the recipe.
MAX_TYPED = 2**18

#: A terrain, by any name that `label_of` knows.
TERRAIN = Type(
    "TERRAIN", lambda value, name: TEXT.read(str(value) if isinstance(value, int) else value, name)
)


def _read_rows(value: object, name: str) -> object:
    """Take a file, or rows. A row is a list of values, or text with a character for each."""
    rows = re.split(r"\s*[/\n]\s*", value.strip()) if isinstance(value, str) else value
    if not isinstance(rows, list | tuple):
        return InputFile.read(value, name)
    rows = [_cells_of(row) for row in rows]
    # No rows at all fail as one empty row does.
    if not all(
        isinstance(row, str | list | tuple) and 0 < len(row) == len(rows[0]) for row in rows or [""]
    ):
        raise InputError(f"{name} is a file, or equal rows like 010/111, not {brief(value)}")
    if len(rows) * len(rows[0]) > MAX_TYPED:
        raise LimitError(f"a recipe holds at most {MAX_TYPED:,} typed cells; use a file")
    return tuple(row if isinstance(row, str) else tuple(map(str, row)) for row in rows)


def _cells_of(row: object) -> Any:
    """Cut a row of text into cells, if some character of it is more than one code point."""
    if isinstance(row, str) and len(cells := characters(row)) < len(row):
        return cells
    return row


Rows = tuple[str | tuple[str, ...], ...]
ROWS = Type("FILE|ROWS", _read_rows, accepts_file=True)


def size_option(default: str | None, help: str) -> Any:
    return option(pair(integer(1), "WxH", "40x30"), default, help, keyword="shape")


def numbers_option(what: str, *others: str, **traits: Any) -> Any:
    help = f"Whether {what} holds the tile set's ids or Wang indices; by default, whichever match."
    return option(choice([*NUMBERS, *others]), None, help, **traits)


def set_option(names: Iterable[str] = PLACES) -> Any:
    return option(
        choice(names),
        None,
        "The tile set; by default edge, or what the style draws.",
        keyword="kind",
    )


def colours_option() -> Any:
    return option(integer(1), None, "The number of colours; by default 2, or 3 for flow tiles.")


def origin_option() -> Any:
    cell = pair(integer(), "X,Y", "100,-40")
    return option(cell, "0,0", "The first column and row, in a larger world.")


def wrap_option() -> Any:
    return option(FLAG, False, "Opposite sides match.")


def limit_option() -> Any:
    return option(
        integer(1, MAX_LIMIT), DEFAULT_LIMIT, "The longest side to search.", heading="Search"
    )


def time_limit_option() -> Any:
    return option(
        number(0),
        DEFAULT_TIME_LIMIT,
        "Seconds of searching before giving up.",
        heading="Search",
        limits_work=True,
    )


def layer_option(
    help: str = "The layer of a Tiled map to change; by default the first that has the set.",
) -> Any:
    return option(TEXT, None, help)


def sky_option() -> Any:
    help = "In a Tiled map, blank cells are empty space if the set has borders against nothing."
    return option(FLAG, True, help)


def density_option() -> Any:
    return option(number(0, 100), 1.0, "How many things there are, as a multiple of the example's.")


def as_level_option() -> Any:
    help = "Whether a Tiled map is a level, and not just the tiles of one layer."
    return option(FLAG, None, help, hidden=True)


class MaskOptions(Options):
    mask: InputFile | None = option(
        FILE, None, "A shape to fill: an image's dark or opaque part, or a grid file."
    )
    invert: bool = option(FLAG, False, "Fill what the mask leaves out.")

    def check(self) -> None:
        if self.invert and not self.mask:
            raise InputError("there is no mask to invert; give one with `mask`")

    def cells(self) -> NDArray[np.bool_] | None:
        with blaming("mask"):
            return read_mask(self.mask.file) ^ self.invert if self.mask else None


def set_in_art(name: str | None, colours: int | None, style: str | None) -> tuple[str, Scheme]:
    """Settle which set a job draws in the built-in art, which may be one of `PARTS`."""
    name = name or STYLES[style or "edge"].kinds[0]  # what the style usually draws
    scheme = PARTS[name][0] if name in PARTS else Scheme.of(name, colours)
    if colours not in (None, scheme.colours):
        raise InputError(f"the {name} set has {scheme.colours} colours; leave out `colours`")
    return name, scheme


def style_for(name: str) -> str | None:
    """Name the style that suits a set, if that is not the usual one for its scheme."""
    return "path" if name in ("paths", "twin") else None
