"""`tilery region` and `tilery.region`: measuring an outline, and drawing it.

A *guess* is what the finder of rooms took something for (see `formats/regions/guesses.py`). Sizes
in the picture are in *ems*: the height of its caption, which is 1/45 of the drawing's longer side.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import shapely

from tilery.formats.regions.guesses import Guess, Taken
from tilery.formats.regions.interior import Interior
from tilery.model.colour import INK, WHITE
from tilery.model.curve import Curve
from tilery.model.lengths import Units, counted
from tilery.model.page import PixelSize
from tilery.model.region import Region
from tilery.model.scene import Box, Label, Layer, Scene, Stroke
from tilery.recipes.base import Recipe, Result
from tilery.recipes.options import REQUIRED, Options, group, option, takes
from tilery.recipes.options.lengths import ReportOptions
from tilery.recipes.options.picture import PageOptions, pixels_unless
from tilery.recipes.options.region import (
    REGION,
    REGION_HELP,
    PreviewedOutline,
    RegionOptions,
    in_mm,
)

#: The longest outline, in millimetres, that a viewer can show usefully at true size.
_TRUE_SIZE = 1000
_FLOOR, _OTHER_ROOM, _DOORWAY = 0x8FBFC4FF, 0xF4EAD5FF, 0xC2330FFF
_SOLID = 0x9AA0ABFF
#: In ems: the room for each word of the key.
_KEY_STEP = 6
#: In ems: the radius of the ring round a doubt, and the least size of an area that can be read.
_RING, _LEGIBLE = 0.6, 0.45
#: The areas of small rooms are listed under the picture, so many to a row.
_AREAS_IN_A_ROW = 5
_INKS = {
    Taken.DOORWAY: _DOORWAY,
    Taken.SWING: 0x2E8B3DFF,
    Taken.DASHED: 0x3D7BE0FF,
    Taken.SOLID: _SOLID,
    Taken.DOUBT: 0xD11FC4FF,
}


class PreviewOptions(Options):
    """How to draw a region."""

    page: PageOptions = group(PageOptions)
    reporting: ReportOptions = group(ReportOptions)


class Measure(Recipe):
    """Measure an outline, and draw it to check that it was read as you meant."""

    kind = "region"
    example = "tilery region room.dxf --layer floor -o preview.png"

    outline: PreviewedOutline = group(PreviewedOutline)
    region: Region = option(REGION, REQUIRED, REGION_HELP, positional=True)
    look: PreviewOptions = group(PreviewOptions)
    pixels: PixelSize = pixels_unless(lambda job: _is_small(_box_round(job.region)))

    def run(self) -> Result:
        region = in_mm(self.region)
        units = self.look.reporting.units_for(region)
        views = {"scene": partial(_preview, region, units, self.look.page)}
        report = partial(region_report, region, units)
        return Result(self.replace(units=str(units)), views, report, describe_region)


@takes(RegionOptions)
def region(outline: object, **options: Any) -> Region:
    """Read an `outline` to tile, and return it as a region in millimetres.

    It is text such as "600x400mm" or "disc 300mm", the path of an SVG, DXF, GeoJSON or CSV file, or
    a Shapely polygon or list of corners, which is in millimetres unless `unit` says otherwise.
    A list of outlines gives one region, in which they stand side by side. With `rooms`, the
    region's own `rooms` lists a region for each. Its report has `width_mm`, `height_mm`,
    `area_mm2` (net of holes), `parts`, `holes` and `notes`.

    >>> region("3.2x2.4m less 1x1m at 0,0").area
    6680000.0
    """
    return RegionOptions.from_keywords(options, "region").given(outline)


def of_region(region: Region, **options: Any) -> Result:
    look = PreviewOptions.from_keywords(options, "save")
    return Measure(region=region, **look.values()).run()


def region_report(region: Region, units: Units) -> dict[str, object]:
    def rounded(size: float) -> float:
        """Keep three decimals, or four figures of a size in micrometres or nanometres."""
        return round(size, 3) if size >= 1 else float(f"{size:.4g}")

    def measures(one: Region) -> dict[str, object]:
        return {
            "width_mm": rounded(one.box.width),
            "height_mm": rounded(one.box.height),
            "area_mm2": rounded(one.area),
            "parts": one.parts,
            "holes": one.holes,
        }

    rooms = [{"room": n, **measures(one)} for n, one in enumerate(region.rooms, 1)]
    listing: dict[str, object] = {"rooms": rooms} if rooms else {}
    if guesses := _guesses_of(region):
        listing["guesses"] = [
            {"taken_for": str(one.taken_for), "x_mm": one.at.real, "y_mm": one.at.imag}
            for one in guesses
        ]
    notes = [units.note(note) for note in region.notes]
    return {**measures(region), **listing, "units": str(units), "notes": notes}


def describe_region(report: Mapping[str, Any]) -> Iterator[str]:
    units = Units(report["units"])

    def size(one: Mapping[str, Any]) -> str:
        sides = (units.length(one[side]) for side in ("width_mm", "height_mm"))
        return f"{' x '.join(sides)}, {units.area(one['area_mm2'])}"

    parts, holes = counted(report["parts"], "part"), counted(report["holes"], "hole")
    yield f"Region: {size(report)}, {parts}, {holes}"
    yield from report["notes"]
    yield from (f"Room {room['room']}: {size(room)}" for room in report.get("rooms", ()))


def _preview(region: Region, units: Units, page: PageOptions) -> Scene:
    """Draw a region above its measurements, among the walls and rooms that it was found with."""
    walls = region.walls
    box = _box_round(region)
    em = max(box.width, box.height) / 45
    caption = next(describe_region(region_report(region, units))).removeprefix("Region: ")
    label = Label(caption, (box.x0 + box.x1) / 2, box.y0 - 1.6 * em, em)
    shown = box.grown(em)._replace(y0=box.y0 - 3 * em)
    guesses = _guesses_of(region)
    # A letter is about 0.6 em wide. The key has a word for each kind of guess, and "wall".
    text_width = em * max(0.6 * len(caption), _KEY_STEP * len(_kinds(guesses)) + _KEY_STEP)
    spare = max(0, text_width - shown.width) / 2
    line, rooms = Stroke(INK, em / 12), region.rooms
    solids = [guess.lines for guess in guesses if guess.taken_for is Taken.SOLID]
    doorways = [[doorway] for doorway in region.doorways]
    numbers, left_out = _room_numbers(rooms, guesses, em, units)
    layers = [
        Layer.of("rooms", [room.rings for room in rooms], _OTHER_ROOM),
        Layer.of("region", [region.rings], _FLOOR, line, [label]),
        Layer.of("solid", [[Curve.through(one.points) for one in rims] for rims in solids], _SOLID),
        # The walls hide all of each room's edge but its doorways.
        Layer.of("edges", [room.rings for room in rooms], stroke=Stroke(_DOORWAY, em / 16)),
        Layer.of("walls", [[wall] for wall in walls], stroke=line),
        Layer.of("doorways", doorways, stroke=Stroke(_DOORWAY, em / 5)),
        *_marks(guesses, em),
        numbers,
    ]
    if guesses:
        layers.append(_key(guesses, (box.x0 + box.x1) / 2, box.y0 - 3.2 * em, em))
        shown = shown._replace(y0=shown.y0 - 1.2 * em)
    for first in range(0, len(left_out), _AREAS_IN_A_ROW):
        row = ";  ".join(left_out[first : first + _AREAS_IN_A_ROW])
        size = min(0.7 * em, shown.width / (0.6 * len(row)))
        layers.append(Layer("areas", labels=[Label(row, label.x, shown.y0 - 0.3 * em, size)]))
        shown = shown._replace(y0=shown.y0 - 1.1 * em)
    layers = [layer for layer in layers if layer.shapes or layer.labels]
    shown = shown._replace(x0=shown.x0 - spare, x1=shown.x1 + spare)
    return page.holding(Scene(shown, layers, in_mm=_is_small(box)))


def _guesses_of(region: Region) -> Sequence[Guess]:
    return region.guesses if isinstance(region, Interior) else ()


def _kinds(guesses: Sequence[Guess]) -> list[Taken]:
    return [kind for kind in Taken if any(guess.taken_for is kind for guess in guesses)]


def _marks(guesses: Sequence[Guess], em: float) -> Iterator[Layer]:
    """Outline each guess in the ink of its kind, and put a ring round each doubt."""
    for kind in _kinds(guesses):
        own = [guess for guess in guesses if guess.taken_for is kind]
        if kind is Taken.DOUBT:
            rings = [[Curve.circle(one.at.real, one.at.imag, _RING * em)] for one in own]
            yield Layer.of("doubts", rings, stroke=Stroke(_INKS[kind], em / 7))
        elif kind is not Taken.SOLID:  # which is filled, under the walls
            yield Layer.of(
                str(kind), [one.lines for one in own], stroke=Stroke(_INKS[kind], em / 10)
            )


def _key(guesses: Sequence[Guess], x: float, y: float, em: float) -> Layer:
    """Name each kind of mark in its own ink, in a row that is centred on (x, y)."""
    inks = {"wall": INK} | {str(kind): _INKS[kind] for kind in _kinds(guesses)}
    offsets = (np.arange(len(inks)) - (len(inks) - 1) / 2) * _KEY_STEP * em
    labels = [
        Label(word, x + offset, y, 0.9 * em, ink)
        for (word, ink), offset in zip(inks.items(), offsets.tolist(), strict=True)
    ]
    return Layer.of("key", [], labels=labels)


def _box_round(region: Region) -> Box:
    """Find the box that holds a region, and the walls that it was found among."""
    corners = np.reshape(region.box, (2, 2))
    marks = [line for guess in _guesses_of(region) for line in guess.lines]
    points = np.concatenate([corners, *(line.points for line in [*region.walls, *marks])])
    return Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())


def _is_small(box: Box) -> bool:
    return max(box.width, box.height) <= _TRUE_SIZE


def _room_numbers(
    rooms: Sequence[Region], guesses: Sequence[Guess], em: float, units: Units
) -> tuple[Layer, list[str]]:
    """Put each room's number and area clear of the rings. Also list the areas that do not fit."""
    doubts = [(one.at.real, one.at.imag) for one in guesses if one.taken_for is Taken.DOUBT]
    rings = shapely.MultiPoint(doubts).buffer(1.2 * _RING * em)
    discs, labels, left_out = [], [], []
    for count, room in enumerate(rooms, 1):
        clear = room.polygon - rings
        space = clear if clear.area > room.area / 4 else room.polygon
        (radius,) = shapely.maximum_inscribed_circle([space], em / 10)
        (x, y), size = radius.coords[0], min(em, radius.length / 2.2)
        if 0.75 * size >= _LEGIBLE * em:
            labels.append(Label(units.area(room.area), x, y - 1.2 * size, 0.75 * size))
            y += 0.4 * size
        else:
            left_out.append(f"Room {count}: {units.area(room.area)}")
            size = min(0.6 * em, max(0.9 * radius.length, 0.4 * em))
        discs.append([Curve.circle(x, y, size)])
        labels.append(Label(str(count), x, y, 1.2 * size, WHITE))
    return Layer.of("numbers", discs, INK, labels=labels), left_out
