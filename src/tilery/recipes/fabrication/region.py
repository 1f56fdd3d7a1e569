"""`tilery region`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from tilery.model.colour import INK
from tilery.model.lengths import show_area, show_length
from tilery.model.region import Region
from tilery.model.scene import Label, Layer, Scene, Stroke
from tilery.recipes.base import Result
from tilery.recipes.options import REQUIRED, option
from tilery.recipes.regions import REGION, REGION_HELP, WithRegion


@dataclass(frozen=True, kw_only=True)
class Measure(WithRegion):
    """Measure an outline, and draw it to check that it was read as you meant."""

    kind = "region"
    example = "tilery region room.dxf --layer floor -o preview.png"

    region: Region = option(REGION, REQUIRED, REGION_HELP, positional=True)

    def run(self) -> Result:
        region = self.region_in_mm()
        views = {"scene": partial(_preview, region)}
        return Result(self, views, partial(region_report, region), describe_region)


def region_report(region: Region) -> dict[str, object]:
    return {
        "width_mm": round(region.box.width, 3),
        "height_mm": round(region.box.height, 3),
        "area_mm2": round(region.area, 3),
        "parts": region.parts,
        "holes": region.holes,
        "notes": list(region.notes),
    }


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def describe_region(report: Mapping[str, Any]) -> Iterator[str]:
    yield (
        f"Region: {show_length(report['width_mm'])} x {show_length(report['height_mm'])}, "
        f"{show_area(report['area_mm2'])}, {counted(report['parts'], 'part')}, "
        f"{counted(report['holes'], 'hole')}"
    )
    yield from report["notes"]


def _preview(region: Region) -> Scene:
    box = region.box
    em = max(box.width, box.height) / 45
    caption = next(describe_region(region_report(region))).removeprefix("Region: ")
    label = Label(caption, (box.x0 + box.x1) / 2, box.y0 - 1.6 * em, em)
    page = box.grown(em)._replace(y0=box.y0 - 3 * em)
    spare = max(0, 0.3 * em * len(caption) - page.width / 2)
    layer = Layer.of("region", [region.rings], 0x8FBFC4FF, Stroke(INK, em / 12), [label])
    return Scene(page._replace(x0=page.x0 - spare, x1=page.x1 + spare), [layer], in_mm=True)
