"""Regions, floor plans, cut sheets and solids."""

import csv
import io
import json
import math
import tempfile
from functools import partial
from itertools import pairwise
from pathlib import Path

import ezdxf.recover
import numpy as np
import shapely
import svgelements
from harness import Row, best, duration, faster, in_process, show

import tilery
from tilery import formats
from tilery.fabrication.kit import clip
from tilery.formats.files import Target
from tilery.formats.regions import Choices, RegionFile, as_region
from tilery.recipes.fabrication import Cut, Plan, Solid

REFERENCE = "3.2x2.4m less 1.2x1m at 2,1.4m less disc 100mm at 1,1m"
SPECTRE_AREA = 3 + 3 * math.sqrt(3)


def write(result, suffix):
    formats.writer(result.views, suffix)(Target(io.BytesIO(), result.recipe.to_json()))


def command(*arguments, output):
    """Time the second run of a command, in seconds and megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        words = "-m", "tilery", *arguments, "-o", str(Path(folder, output))
        return min(in_process(*words) for _ in range(2))


def flower(area, points=2000):
    turn = np.linspace(0, 2 * np.pi, points, endpoint=False)
    radius = math.sqrt(area / np.pi / 1.02) * (1 + 0.2 * np.cos(7 * turn))
    return shapely.Polygon(np.column_stack([radius * np.cos(turn), radius * np.sin(turn)]))


def clipping():
    kit = Cut(family="spectre").tiles().kit
    posed, times = kit.posed(), []
    for count in (10**5, 10**6):
        outline = flower(count * SPECTRE_AREA)
        patch = tilery.tiling("spectre").patch(outline)
        tiles = kit.lay(outline)
        times.append(best(lambda: clip(posed, tiles, outline), 2))  # noqa: B023
        if count == 10**5:
            sample = shapely.polygons(patch.vertices[::20])
            peer = 20 * best(lambda: shapely.intersection(sample, outline), 1)  # noqa: B023
    beside = f"Shapely on every tile (timed on 1 in 20): {duration(peer)}, {peer / times[0]:.0f}x"
    job = "Clip 10⁵ Spectres to a curved outline"
    yield Row(job, duration(times[0]), beside, "10x", peer >= 10 * times[0])
    yield growth("Clip 10⁶", *times)


def growth(job, small, large):
    return Row(job, duration(large), f"{large / small:.1f}x the time", "linear", large < 12 * small)


def sheet(count, **given):
    side = 12 * math.sqrt(count * SPECTRE_AREA) + 35
    return {"family": "spectre", "region": f"{side:.0f}x{side:.0f}mm", "edge": 12, **given}


def cutting():
    region = sheet(10**4)["region"]
    for suffix in (".svg", ".dxf", ".pdf"):
        options = "cut", "spectre", "--region", region, "--edge", "12mm"
        seconds, peak = command(*options, output=f"sheet{suffix}")
        job = f"`tilery cut`, 10⁴ tiles, {suffix}"
        yield Row(job, f"{duration(seconds)}, {peak:.0f} MB", "", "3 s", seconds < 3)
    small, large = (
        best(lambda n=n: write(Cut(**sheet(n)).run(), ".svg"), 2) for n in (10**4, 10**5)
    )
    yield Row("Cut file in the library, 10⁴ tiles", duration(small), "", "3 s", small < 3)
    yield growth("Cut file in the library, 10⁵ tiles", small, large)
    for name, given in {
        "clipped": {"clip": True},
        "numbered and marked": {"engrave": "both"},
        "separate": {"separate": True, "kerf": 0.2},
        "jigsaw edges": {"profile": "jigsaw"},
        "Palago art": {"family": "palago", "edge": 21},
        "Wang art": {"family": "wang", "edge": 34},
    }.items():
        seconds = best(lambda given=given: write(Cut(**sheet(10**4, **given)).run(), ".svg"), 1)
        yield Row(f"Cut file, 10⁴ tiles, {name}", duration(seconds), "", "3 s", seconds < 3)
    result = Cut(**sheet(10**4)).run()
    for suffix in (".svg", ".dxf", ".pdf", ".png"):
        seconds = best(partial(write, result, suffix), 2)
        yield Row(f"Write a cut sheet of 10⁴ tiles, {suffix}", duration(seconds), "", "", None)
    report = Cut(family="spectre", region="600x400mm", edge=12).run().report()
    measured = (
        f"{report['cut_length_mm'] / 1e3:.1f} m cut, {report['travel_mm'] / 1e3:.1f} m travel"
    )
    beside = f"tile by tile: {report['whole_tiles'] * 14 * 12 / 1e3:.1f} m cut"
    yield Row("600 x 400 mm sheet, 12 mm edges", measured, beside, "", None)


def planning():
    floor = {"family": "spectre", "region": REFERENCE, "span": 150}
    random = np.random.default_rng(1).uniform(0, (360, 1e5, 1e5), (150, 3))
    usual = np.median([Plan(**floor, placement=at).run().report()["slivers"] for at in random])
    beside = f"median of 150 random placements: {usual:g}"
    for neck, job in ((0, "slivers with `--neck 0`"), (5, "slivers when avoiding necks")):
        found = [Plan(**floor, seed=n, neck=neck).run().report()["slivers"] for n in (1, 2, 3)]
        measured, met = ", ".join(map(str, found)), 2 * max(found) <= usual
        yield Row(f"Reference floor: {job}, seeds 1 to 3", measured, beside, "half", met)
    options = "plan", "spectre", "--region", REFERENCE, "--span", "150mm"
    seconds, peak = command(*options, output="plan.pdf")
    measured = f"{duration(seconds)}, {peak:.0f} MB"
    yield Row("`tilery plan`, reference floor, to PDF", measured, "", "10 s", seconds < 10)
    mosaic = "plan", "hexagon", "--region", "8x5m", "--span", "30mm"
    seconds, _ = command(*mosaic, output="plan.pdf")
    job = "`tilery plan`, 40 m² of 30 mm hexagons, to PDF"
    yield Row(job, duration(seconds), "", "4 s", seconds < 4)
    for family in ("hat", "p3"):
        seconds = best(Plan(**floor | {"family": family}).run, 1)
        yield Row(f"Search the reference floor, {family}", duration(seconds), "", "", None)
    mixed = {"span": "200mm", "mix": "white=7,navy=3", "effort": 0}
    seconds = best(lambda: tilery.plan("spectre", "10x6m", **mixed).report())
    yield faster("A mix of colours on 60 m² of Spectres", seconds, "release 0.2.0*", 0.12, 1)
    walls = [word for size in ("0.9x2.1m", "2.4x2.1m", "0.9x2.1m") for word in ("--wall", size)]
    seconds, _ = command("plan", "brick", "--tile", "600x300mm", *walls, output="shower.png")
    yield Row("`tilery plan`, a shower's walls, to PNG", duration(seconds), "", "1 s", seconds < 1)
    result = Plan(**floor, effort=0).run()
    for suffix in (".pdf", ".svg", ".dxf", ".png", ".json", ".csv"):
        seconds = best(partial(write, result, suffix), 2)
        yield Row(f"Write the reference floor, {suffix}", duration(seconds), "", "", None)


def reading(count=10**4):
    """Read each format, beside the parser that it stands on."""
    ring = shapely.get_coordinates(flower(1e6, count))
    document = ezdxf.new(units=4)
    for a, b in pairwise(ring):
        document.modelspace().add_line(a, b)
    document.write(drawing := io.StringIO())
    rows = "\n".join(f"{x:.7f},{y:.7f}" for x, y in ring)
    parsers = {
        ".svg": lambda data: svgelements.SVG.parse(io.BytesIO(data)),
        ".dxf": lambda data: ezdxf.recover.read(io.BytesIO(data)),
        ".geojson": json.loads,
        ".csv": lambda data: list(csv.reader(data.decode().splitlines())),
    }
    for suffix, text in {
        ".svg": f'<svg xmlns="http://www.w3.org/2000/svg"><path d="M{rows}z"/></svg>',
        ".dxf": drawing.getvalue(),
        ".geojson": json.dumps({"type": "Polygon", "coordinates": [ring.tolist()]}),
        ".csv": rows,
    }.items():
        file = RegionFile(text.encode(), suffix)
        seconds = best(lambda file=file: as_region(file, Choices(width=600)), 1)
        beside = f"parsing it: {duration(best(partial(parsers[suffix], file.data), 1))}"
        job = f"Read an outline of {count:,} segments, {suffix}"
        yield Row(job, duration(seconds), beside, "", None)


def measuring():
    yield Row("Read a typed region", duration(best(partial(as_region, REFERENCE))), "", "", None)
    seconds, _ = command("region", REFERENCE, output="preview.svg")
    yield Row("`tilery region`, with a preview", duration(seconds), "", "", None)


def printing():
    seconds, _ = command("solid", "spectre", "--edge", "20mm", output="tile.3mf")
    yield Row("`tilery solid`, one tile", duration(seconds), "", "", None)
    for form, suffix in (
        ("cutter", ".stl"),
        ("mould", ".stl"),
        ("plate", ".stl"),
        ("plate", ".3mf"),
        ("tray", ".3mf"),
    ):
        given = sheet(1000) if form in ("plate", "tray") else {"family": "spectre", "edge": 20}
        recipe = Solid(**given, form=form)
        seconds = best(lambda recipe=recipe, suffix=suffix: write(recipe.run(), suffix), 2)
        size = " for about 10³ tiles" if recipe.region else ""
        yield Row(f"A {form}{size}, {suffix}", duration(seconds), "", "", None)


def rows():
    for section in (clipping, cutting, planning, reading, measuring, printing):
        yield from section()


def long_rows():
    times = []
    for region in ("8x8m", "25.3x25.3m"):
        recipe = Plan(family="spectre", region=region, span=150)
        times.append(best(lambda recipe=recipe: write(recipe.run(), ".pdf"), 1))
    yield Row("Plan 8,000 tiles, to PDF", duration(times[0]), "", "", None)
    yield growth("Plan 80,000 tiles, to PDF", *times)
    yield from reading(10**5)
    for form, suffix in (("plate", ".3mf"), ("plate", ".stl"), ("tray", ".stl")):
        recipes = (Solid(**sheet(count), form=form) for count in (10**3, 10**4))
        times = [best(lambda r=r, s=suffix: write(r.run(), s), 2) for r in recipes]
        yield growth(f"A {form} for about 10⁴ tiles, {suffix}", *times)


if __name__ == "__main__":
    show(rows())
