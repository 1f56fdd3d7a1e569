"""A floor's PDF as it is used on site: its length, its labels, its chalk lines and its cuts."""

import json
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import shapely
from reportlab.pdfbase.pdfmetrics import stringWidth

import tilery
from tilery.fabrication.floor.booklet.page import wrapped
from tilery.recipes.fabrication import Plan

#: 11.25 m²: a floor, and the three walls of a shower, with a niche.
BATHROOM = {
    "region": "2.4x1.8m",
    "wall": ["0.9x2.1m", "1.5x2.1m niche 600x300x90mm at 0.45,1.1m", "0.9x2.1m"],
}
L_SHAPE = {"region": "2.8x2.2m less 1x0.9m at 1.8,1.3m less disc 180mm at 0.45,1.9m"}
PRODUCT = "Carrara matt porcelain, rectified, batch 2291 from the depot"
PLANS = {
    "brick": ("brick", "600x300mm", {**BATHROOM, "box": 8, "price": 1234, "product": PRODUCT}),
    "herringbone": ("herringbone", "300x75mm", {**BATHROOM, "angle": 45}),
    "hexagon": ("hexagon", None, {**BATHROOM, "span": 100}),
    "spectre": ("spectre", None, {**BATHROOM, "span": 150}),
    "four walls": (
        "spectre",
        None,
        {"region": "1.8x1.5m", "wall": ["1.8x1.3m", "1.5x1.3m"] * 2, "span": 150},
    ),
    "mosaic": ("hexagon", None, {**BATHROOM, "span": 30}),
    "octagon": ("octagon", None, {**L_SHAPE, "span": 200}),
    "round": ("p3", None, {"region": "disc 1.5m", "edge": 120}),
    "strip": ("hat", None, {"region": "2.4x0.15m", "span": 280}),
    "feet": ("herringbone", "12x3in", {"region": "9x7ft less 3x2ft at 0,0ft", "paper": "letter"}),
}
BATHROOMS = [name for name, (*_, options) in PLANS.items() if "wall" in options]


def plan(family, tile=None, **options):
    return tilery.plan(tilery.tiling(family, tile=tile), **{"effort": 0, **options})


@cache
def pages(name):
    family, tile, options = PLANS[name]
    return plan(family, tile, **options)._pages()


def labels(page):
    return [label for layer in page.layers[::-1] for label in layer.labels]


def words(page):
    return " ".join(label.text for label in labels(page))


def headed(heading, some_pages):
    return [page for page in some_pages if words(page).startswith(heading)]


def written(made):
    made.save("plan.json")
    return json.loads(Path("plan.json").read_text())


def as_complex(xy):
    return np.array(xy) @ (1, 1j)


@pytest.mark.parametrize("name", BATHROOMS)
def test_a_bathroom_takes_at_most_twenty_pages(name):
    assert len(pages(name)) <= 20
    assert all(headed(part, pages(name)) for part in ("What to", "Setting out", "Section", "Cuts"))


@pytest.mark.parametrize("name", PLANS)
def test_no_label_hides_another_or_leaves_the_page(name):
    for page in pages(name):
        boxes = []
        for text, x, y, size, _, anchor in labels(page):
            width = stringWidth(text, "Helvetica", size)
            left = x - width * {"start": 0, "middle": 0.5, "end": 1}[anchor]
            boxes.append(shapely.box(left, y - 0.45 * size, left + width, y + 0.4 * size))
        assert shapely.covers(shapely.box(*page.box.grown(-8)), boxes).all()
        tree = shapely.STRtree(boxes)
        hidden = [(a, b) for a, b in tree.query(boxes, "intersects").T if a < b]
        assert not [(labels(page)[a], labels(page)[b]) for a, b in hidden], words(page)[:30]
        # The patch or disc under one label is over no other.
        (patches,) = (layer.shapes for layer in page.layers if layer.name == "patches")
        outlines = [shapely.Polygon(patch.flattened(0.01)) for (patch,) in patches]
        touched = tree.query(np.array(outlines, object), "intersects")[0]
        assert len(touched) == len(outlines), words(page)[:30]


@pytest.mark.parametrize("name", [*BATHROOMS, "octagon", "feet"])
def test_sections_fill_their_pages(name):
    shares = []
    for page in headed("Section", pages(name)):
        drawn = 0
        for layer in page.layers:
            if layer.name == "walls":
                points = [
                    curve.points + xy
                    for chunk in layer.chunks()
                    for shape, xy in zip(chunk.shapes, chunk.xy, strict=True)
                    for curve in layer.shapes[shape]
                ]
                drawn += np.ptp(np.vstack(points), axis=0).prod() if points else 0
        shares.append(drawn / (page.box.width * page.box.height))
    assert np.mean(shares) > 0.3


@pytest.mark.parametrize("name", PLANS)
def test_scales_are_on_a_scale_rule(name):
    ratios = {int(n) for page in pages(name) for n in re.findall(r" at 1:([\d.]+)", words(page))}
    ruled = {1, 2, 4, 8, 12, 16, 24, 48} if name == "feet" else {1, 2, 5, 10, 20, 25, 50, 100}
    assert ratios and ratios <= ruled


@pytest.mark.parametrize("name", PLANS)
def test_every_cut_is_in_the_table_and_in_a_section(name):
    def numbers(heading):
        text = " ".join(map(words, headed(heading, pages(name))))
        return {int(number) for number in re.findall(r"\b[A-Z](\d+)", text)}

    assert numbers("Cuts") == numbers("Section") == set(range(1, max(numbers("Cuts")) + 1))


@pytest.mark.parametrize("name", [*BATHROOMS, "octagon"])
def test_check_points_are_far_apart(name):
    for page in headed("Section", pages(name)):
        if not re.search("Floor|Wall|Section 1 of", words(page)):
            continue
        # Each letter is written on the drawing, and then in the list.
        letters = [label for label in labels(page) if label.text in ("a", "b")][::2]
        assert letters
        for a, b in zip(letters[::2], letters[1::2], strict=True):
            assert np.hypot(a.x - b.x, a.y - b.y) > 50


@pytest.mark.parametrize(
    ("family", "tile", "options", "share"),
    [
        ("square", "300x300mm", {}, {"x": 1, "y": 1}),
        ("square", "300x300mm", {"angle": 45}, {"x": 1, "y": 1}),
        ("brick", "200x100mm", {}, {"x": 0.4, "y": 1}),
        ("brick", "200x100mm", {"angle": 20}, {"x": 0.35, "y": 1}),
        ("herringbone", "300x75mm", {}, {"x": 0.1, "y": 0.1}),
        ("hexagon", None, {"span": 150}, {"x": 0.25, "y": 0}),
    ],
)
def test_chalk_lines_lie_on_the_joints_of_rows(family, tile, options, share):
    found = written(plan(family, tile, region="3x2.2m", **options))
    tiles = shapely.union_all([shapely.Polygon(tile["rings"][0]) for tile in found["tiles"]])
    grid = [line for line in found["chalk_lines"] if line["name"] != "spine"]
    assert {line["name"][0] for line in grid} == {"x", "y"}
    for line in grid:
        run = shapely.LineString(line["ends"])
        assert (run - tiles).length >= (share[line["name"][0]] - 1e-6) * run.length


@pytest.mark.parametrize("angle", [0, 45])
def test_herringbone_has_a_spine_through_its_points(angle):
    made = plan("herringbone", "300x75mm", region="3x2m", angle=angle, grout=0)
    found = written(made)
    (spine,) = (line["ends"] for line in found["chalk_lines"] if line["name"] == "spine")
    run, corners = shapely.LineString(spine), [xy for t in found["tiles"] for xy in t["rings"][0]]
    points = np.unique(np.round(corners, 2), axis=0)
    on_it = shapely.dwithin(shapely.points(points), run, 0.02).sum()
    assert on_it >= run.length // (75 * 2**0.5) - 1
    assert run.distance(shapely.Point(1500, 1000)) < 150
    start = made._marks[0].start.corners[0]
    assert run.distance(shapely.Point(start.real, start.imag)) < 75
    others = plan("brick", "300x75mm", region="3x2m", angle=angle).report()["chalk_lines"]
    assert "spine" not in {line["name"] for line in others}


@pytest.mark.parametrize(
    ("family", "size"), [("spectre", {"span": 150}), ("square", {"edge": 100})]
)
def test_no_chalk_line_runs_along_a_wall_or_ends_in_a_corner(family, size):
    made = plan(family, region="3x2m less 1x1m at 2,1m", angle=0, **size)
    corners = shapely.points([wall["ends"][0] for wall in made.report()["walls"]])
    for line in made.report()["chalk_lines"]:
        assert shapely.distance(corners, shapely.LineString(line["ends"])).min() >= 40
    assert not re.search(r"\b(?<!,)0 mm", " ".join(map(words, made._pages())))


@pytest.mark.parametrize(
    ("corners", "lengths"),
    [
        ("0,0 1000,0 1000,0.4 2000,0.4 2000,1500 0,1500", [2000, 1500, 2000, 1500]),
        ("0,0 1999,0 2000,1 2000,1500 0,1500", [1999, 1499, 2000, 1500]),
        ("0,0 900,0 900,1.5 950,1.5 950,0 2000,0 2000,1500 0,1500", [2000, 1500, 2000, 1500]),
        ("0,0 1000,0 1000,3 2000,3 2000,1500 0,1500", [1000, 3, 1000, 1497, 2000, 1500]),
    ],
)
def test_a_step_of_under_two_millimetres_is_no_wall(corners, lengths):
    made = plan("brick", "300x150mm", region=f"{corners} mm")
    assert [round(wall["length_mm"]) for wall in made.report()["walls"]] == lengths
    assert not re.search("short wall|slant", words(made._pages()[2]))


def test_a_stored_plan_may_name_a_wall_that_was_noise():
    stored = Plan(family="hat", region="1x1m", span=200, placement=(0, 0, 0), no_slivers=[6])
    assert stored.run().report()["whole_tiles"] > 0


@pytest.mark.parametrize(
    ("family", "tile", "options"),
    [("spectre", None, {"span": 200}), ("herringbone", "300x75mm", {"angle": 45})],
)
def test_the_measurements_of_a_cut_give_its_piece(family, tile, options):
    found = written(plan(family, tile, **L_SHAPE, **options))
    rows = sorted(row for cut in found["cuts"] for row in cut["tiles"])
    assert rows == [row for row, tile in enumerate(found["tiles"]) if not tile["whole"]]
    reused = sum(line["from_offcuts"] for line in found["order"])
    assert sum(len(cut["from_offcuts_of"]) for cut in found["cuts"]) == reused > 0
    assert sum(bool(cut["lines"]) for cut in found["cuts"]) > 0.9 * len(found["cuts"])
    for cut in found["cuts"]:
        pieces = shapely.union_all([*map(shapely.Polygon, cut["rings"])])
        for row in cut["tiles"]:
            laid = shapely.union_all([*map(shapely.Polygon, found["tiles"][row]["rings"])])
            assert laid.area == pytest.approx(pieces.area, abs=25)
        corners = {name: as_complex(xy) for name, xy in cut["corners"].items()}
        vertices = as_complex(shapely.get_coordinates(pieces))
        for mark in (mark for line in cut["lines"] if not line["hole"] for mark in line["marks"]):
            start = corners[mark["corner"]]
            point = start + mark["distance_mm"] * np.sign(corners[mark["towards"]] - start)
            assert abs(vertices - point).min() < 0.1


def test_plain_cuts_give_their_size_and_a_hole_its_centre():
    world = tilery.tiling("brick", tile="600x300mm", offset=0)
    room = "2x1m less disc 40mm at 1.1,0.45m"
    made = tilery.plan(world, room, grout=0, gap=0, palette="white")
    # Centred, it has 400 mm left at each end and 200 mm at each side.
    (table,) = map(words, headed("Cuts", made._pages()))
    assert all(size in table for size in ("400 × 200", "600 × 200", "400 × 300"))
    assert "Hole Ø40, centre 112 from d and 269 from a" in table


def test_templates_of_the_cuts_are_a_file_of_their_own(cli):
    job = "plan", "hat", "--region", "1x0.6m", "--span", "150mm", "--effort", 0, "-o", "a.pdf"
    cli(*job)
    assert [path.name for path in Path().iterdir()] == ["a.pdf"]
    cli("run", "a.pdf", "-o", "b.pdf")
    cli(*job, "--templates")
    assert {path.name for path in Path().iterdir()} == {"a.pdf", "a-templates.pdf", "b.pdf"}


def test_walls_have_level_lines_at_the_same_heights_and_a_plumb_line():
    walls = [words(page) for page in headed("Setting out: Wall", pages("brick"))]
    heights = [re.findall(r"Level ([\d,]+) mm up", wall) for wall in walls]
    assert len(walls) == 3 and heights[0] == heights[1] == heights[2]
    # The lowest is on the first joint, for a batten.
    assert int(heights[0][0]) <= 5 + 303
    assert all("Plumb" in wall and "from wall" not in wall for wall in walls)
    assert not headed("Setting out: Niche", pages("brick"))
    sections = " ".join(map(words, headed("Section", pages("brick"))))
    for name in ("Floor", "Wall B", "Niche sill"):
        assert name in words(pages("brick")[0]) and name in sections


@pytest.mark.parametrize(
    ("family", "tile", "size"), [("brick", "600x300mm", {}), ("spectre", None, {"span": 300})]
)
def test_a_wall_is_started_from_its_foot(family, tile, size):
    walls = ["3.2x2.4m door 800x2050mm at 0.3,0m", "3.8x2.4m less 1.7x0.55m at 2.1,0m"]
    for marks in plan(family, tile, wall=walls, **size)._marks:
        assert marks.start.corners.imag.min() < 400


def test_the_picture_of_a_bathroom_is_in_rows_and_is_clear_if_its_finish_was_chosen():
    walls = ["3.8x2.4m", "3.2x2.4m"] * 2
    room = {"region": "3.8x3.2m", "wall": walls, "span": 300}
    indexed, order, *_ = plan("hexagon", **room)._pages()
    assert "at 1:50" in words(indexed) and words(order).startswith("What to order")
    picture, index, *_ = plan("hexagon", grout_colour="white", **room)._pages()

    def badges(page):
        return [label.text for label in labels(page) if re.fullmatch(r"S|\d+", label.text)]

    assert not badges(picture) and "The order: page 3." in words(picture)
    assert badges(index) == badges(indexed)


def test_a_nick_in_the_corner_of_a_tile_is_measured():
    room = "1.2x0.6m less 3x3mm at 0,0"
    world = tilery.tiling("square", tile="300x300mm")
    made = tilery.plan(world, room, grout=0, gap=0, slide="0,0mm")
    (table,) = map(words, headed("Cuts", made._pages()))
    assert "legs 3, 3" in table


@pytest.mark.parametrize("measure", ["5' 4 1/8\"", '4 1/8"', "1,200 mm", "12.5 sq ft", "3 m²"])
def test_no_measurement_breaks_across_lines(measure):
    for width in range(20, 60):
        assert any(measure in line for line in wrapped(f"Corner Q is {measure} below y7.", width))


@cache
def hall():
    """Two rooms with a dog-leg passage between them, and two piers."""
    boxes = [(0, 0, 1500, 3000), (1000, 3000, 1500, 4000), (1000, 4000, 3500, 7000)]
    piers = shapely.box(0, 1000, 100, 1100) | shapely.box(3400, 5000, 3500, 5100)
    floor = shapely.union_all([shapely.box(*box) for box in boxes]) - piers
    made = plan("square", region=floor, edge=400, palette="white")
    return floor, made.report(), headed("Setting out", made._pages())


def test_a_tape_can_reach_each_line_from_the_wall_that_places_it():
    floor, report, setting_out = hall()
    places = re.findall(r"[xy]\d+ ([\d,]+) mm from wall (\d+)", " ".join(map(words, setting_out)))
    for chalk, (distance, number) in zip(report["chalk_lines"], places, strict=True):
        wall = shapely.LineString(report["walls"][int(number) - 1]["ends"])
        distance = int(distance.replace(",", ""))
        feet = shapely.points(wall.segmentize(50).coords)
        tapes = shapely.shortest_line(feet, shapely.LineString(chalk["ends"]))
        assert shapely.covers(floor, tapes[abs(shapely.length(tapes) - distance) < 0.6]).any()


def test_a_crowded_map_is_large_and_each_number_has_a_leader_to_its_wall():
    _, report, (page, *_) = hall()
    assert "at 1:50" in words(page)
    badges = {(one.x, one.y): int(one.text) for one in labels(page) if one.text.isdigit()}
    marks = [mark.points for one in page.layers if one.name == "marks" for (mark,) in one.shapes]
    leaders = {badges[tuple(ends[-1])]: ends for ends in marks if tuple(ends[-1]) in badges}
    origin = np.min([foot for foot, _ in leaders.values()], axis=0)
    for wall in report["walls"]:
        foot, badge = leaders[wall["wall"]]
        assert shapely.LineString(wall["ends"]).distance(shapely.Point(50 * (foot - origin))) < 1
        assert np.hypot(*(badge - foot)) < 10


@pytest.mark.parametrize(("nip", "said"), [(2.5, r"[a-d]{2} \d+ to"), (1, "rub it down")])
def test_a_tile_that_loses_only_a_corners_tip_shows_its_cut(nip, said):
    room = [(0, 0), (600, 0), (600, 300 - nip), (600 - nip, 300), (0, 300)]
    made = tilery.plan("square", room, edge=300, grout=0, gap=0, angle=0, slide="0,0")
    (cuts,) = headed("Cuts", made._pages())
    assert re.search(said, words(cuts).split("in section")[1]) and "300 × 300" not in words(cuts)


def test_the_waste_says_what_it_compares():
    made = plan("square", region="1x1m", edge=500, grout=0, gap=0, box=6, palette="white")
    assert made.report()["waste_percent"] == 50
    said = "the 1.5 m² in full boxes is over the 1 m² to lay"
    assert said in str(made) and said in words(headed("What to", made._pages())[0])


def test_no_surfaces_name_lies_on_another():
    rooms = shapely.box(0, 0, 2000, 2000) | shapely.box(0, 2100, 2000, 4000)
    made = plan("square", region=rooms, edge=500)
    names = labels(made._scene(made._recipe.picture))
    assert len(names) == 2
    assert all(rooms.boundary.distance(shapely.Point(one.x, one.y)) > one.size for one in names)


def test_the_order_has_the_users_own_name_the_waste_and_the_trim():
    (order,) = map(words, headed("What to order", pages("brick")))
    assert all(part in order for part in (PRODUCT, "600 mm × 300 mm", "Waste %", "openings: 1.8 m"))
