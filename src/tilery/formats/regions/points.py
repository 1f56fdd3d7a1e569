"""A CSV of corners: x and y on each row, in order round the outline.

A header may name the columns and their unit, as in `x (cm)`. A column named `ring`, or a return to
the first corner, starts another outline.
"""

import csv
import re
from collections.abc import Sequence

from tilery._values import brief
from tilery.errors import InputError
from tilery.formats.regions.drawing import Choices, Drawing, text_of
from tilery.formats.regions.geojson import PROJECTED, project
from tilery.model.curve import Curve
from tilery.model.lengths import MILLIMETRES, as_length, unit_in

_AXES = ("x|easting|lon|lng|long|longitude", "y|northing|lat|latitude")
_RING = "ring|part|outline|polygon|shape"
_NUMBER = re.compile(r"[-+−]?[.,]?\d")


def read(data: bytes, choices: Choices) -> Drawing:
    rows = _rows(text_of(data).read().split("\n"))
    named = (i for i, (_, row) in enumerate(rows) if None not in _columns(row, _AXES))
    if (top := next(named, None)) is not None:
        header, body = rows[top][1], rows[top + 1 :]
    else:
        top = next((i for i, (_, row) in enumerate(rows) if _is_point(row)), len(rows))
        header, body = [], rows[top:]
    x, y, ring = _columns(header, [*_AXES, _RING]) if header else (*_unnamed(body), None)
    assert x is not None and y is not None
    units = [unit_in(re.sub(r"[\W_]+", " ", header[i])) if header else None for i in (x, y)]
    stated = any(units) or any(unit_in(cell) for _, row in body for cell in row[x : x + 1])
    fallback = units[0] or units[1] or (choices.unit if stated else "mm")
    outlines: list[list[tuple[float, ...]]] = []
    closed, current = True, ""
    for line, row in body:
        if row == header:
            continue
        cells = [*row, *[""] * (max(x, y, ring or 0) + 1)]
        point = tuple(
            as_length(cells[i], f"on line {line}, {axis}", unit or fallback)
            for i, axis, unit in zip((x, y), "xy", units, strict=True)
        )
        label = current if ring is None else cells[ring] or current
        if closed or label != current:
            outlines.append([])
        closed, current = len(outlines[-1]) > 2 and point == outlines[-1][0], label
        outlines[-1].append(point)
    curves = [Curve.through(points) for points in outlines]
    if curves and header and header[x].lower().startswith("l"):
        return Drawing(project(curves), MILLIMETRES["m"], [PROJECTED])
    if stated and choices.unit:  # the numbers are already in millimetres, whatever was chosen
        curves = [curve.moved(1 / MILLIMETRES[choices.unit]) for curve in curves]
    return Drawing(curves, 1.0 if stated else None)


def _rows(lines: Sequence[str]) -> list[tuple[int, list[str]]]:
    """Split the lines that say something, and number them."""
    kept = [(n, line.strip(" ")) for n, line in enumerate(lines, 1) if line.strip()[:1] not in "#"]

    def split(delimiter: str) -> list[tuple[int, list[str]]]:
        cells = (next(csv.reader([t], delimiter=delimiter, skipinitialspace=True)) for _, t in kept)
        rows = zip(kept, ([cell.strip() for cell in row] for row in cells), strict=True)
        return [(number, row) for (number, _), row in rows if any(row)]

    # A comma or a space may be part of a number, so the other delimiters go first.
    for delimiter in "\t;|, ":
        rows = split(delimiter)
        if sum(_is_point(row) for _, row in rows) > 2:
            return rows
    raise InputError("it has fewer than three corners; write x and y on each row, such as 0,120")


def _is_point(row: Sequence[str]) -> bool:
    return sum(bool(_NUMBER.match(cell)) and not re.search(r"\d,\d+,|, ", cell) for cell in row) > 1


def _columns(header: Sequence[str], names: Sequence[str]) -> list[int | None]:
    words = [re.split(r"[\W_]+", cell.lower()) for cell in header]
    return [
        next((i for i, cell in enumerate(words) if set(cell) & set(name.split("|"))), None)
        for name in names
    ]


def _unnamed(body: Sequence[tuple[int, list[str]]]) -> tuple[int, int]:
    """Find x and y in a table that does not name them."""
    columns = {i for _, row in body for i, cell in enumerate(row) if _NUMBER.match(cell)}
    if len(columns) != 2:
        raise InputError(
            f"line {body[0][0]} is {brief(body[0][1])}, and it is unclear which columns are x and "
            "y; name them in a header"
        )
    return min(columns), max(columns)
