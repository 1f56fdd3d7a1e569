"""Nested parts, jigsaws, lattices and templates, measured from the files that are written."""

import json
import subprocess
from collections import Counter
from pathlib import Path

import ezdxf
import numpy as np
import pytest
import shapely
import trimesh
from PIL import Image

import tilery
from tilery.fabrication.nesting.packing import Packer
from tilery.formats.embedded import read_recipe
from tilery.model.curve import Curve


def lines_in(path, layers="cut.*"):
    found = []
    for line in ezdxf.readfile(path).query(f"LWPOLYLINE[layer ? '{layers}']"):
        rows = np.array(line.get_points("xyb"))
        points = Curve.through(rows[:, :2], rows[:, 2], closed=line.closed).flattened(0.002)
        found.append(shapely.LineString(np.vstack([points, points[: line.closed]])))
    return found


def parts_in(path, layers="cut"):
    return np.array([shapely.Polygon(line.coords) for line in lines_in(path, layers)])


def check_nest(parts, sheet, spacing):
    a, b = shapely.STRtree(parts).query(parts, "dwithin", spacing - 1e-3)
    assert (a == b).all() and shapely.covers(sheet.buffer(1e-3), parts).all()


@pytest.mark.parametrize(
    ("span", "width", "least", "search"),
    [
        # The twelfth takes a long try, and a count ends the search once it is in.
        (250, 600, 12, {"effort": 0.25, "count": 12}),
        (200, 1200, 38, {"effort": 0.025}),
        (120, 600, 54, {"effort": 0.005}),
    ],
)
def test_nesting_is_as_good_as_its_peers(span, width, least, search):
    sheet = tilery.cut("spectre", f"{width}x600mm", span=span, grout=3, spacing=3, **search)
    assert sheet.report()["sheets"] == 1
    sheet.save("a.dxf")
    parts = parts_in("a.dxf")
    assert len(parts) == sheet.report()["pieces"] >= least
    check_nest(parts, shapely.box(0, 0, width, 600), 3)


def turns_of(part):
    """List the turns round an outline, from the least in order: a mirror image has others."""
    ring = shapely.get_coordinates(shapely.orient_polygons(part.simplify(0.01)))[:-1] @ (1, 1j)
    turns = np.angle((np.roll(ring, -1) - ring) / (ring - np.roll(ring, 1)), deg=True).round()
    return min(tuple(np.roll(turns, by)) for by in range(len(turns)))


def test_a_count_is_cut_on_few_sheets_with_a_file_for_each(cli):
    job = "cut spectre --region 600x600mm --span 250mm --grout 3mm --spacing 3mm --margin 1cm"
    said = cli(*job.split(), "--count", 35, "--effort", 0.005, "-o", "a.dxf", "--json").stdout
    files = sorted(Path().iterdir())
    assert [path.name for path in files] == [f"a-{n}-of-4.dxf" for n in (1, 2, 3, 4)]
    sheets = list(map(parts_in, files))
    assert (json.loads(said)["sheets"], json.loads(said)["pieces"]) == (4, sum(map(len, sheets)))
    for parts in sheets:
        check_nest(parts, shapely.box(10, 10, 590, 590), 3)
    tilery.plan("spectre", "1x1m", span=250, effort=0).save("floor.dxf", shapes=True)
    (tile,), parts = parts_in("floor-spectre.dxf", "tile"), np.concatenate(sheets)
    assert len(parts) == 35 and shapely.area(parts) == pytest.approx(tile.area, rel=1e-5)
    assert set(map(turns_of, parts)) == {turns_of(tile)}

    Path("again.json").write_text(json.dumps(read_recipe(files[0]) | {"effort": 0, "seed": 9}))
    cli("run", "again.json", "-o", "b.dxf")
    assert shapely.equals(parts_in("b-2-of-4.dxf"), sheets[1]).all()
    for damage in ({"count": 36}, {"layout": "eJw"}):
        Path("again.json").write_text(json.dumps(read_recipe(files[0]) | damage))
        assert "layout is damaged" in cli("run", "again.json", status=2).stderr


@pytest.mark.parametrize(("family", "share"), [("p3", 0.382), ("p2", 0.382), ("hat", 0.127)])
def test_shapes_come_in_the_tilings_proportions(family, share):
    size = {"span": 300, "effort": 0.002}
    for counts in (
        tilery.cut(family, "1200x600mm", separate=True, **size).report()["shapes"],
        tilery.cut(family, "1200x600mm", count=100, **size).report()["shapes"],
        tilery.solid(family, "1200x600mm", form="plate", **size).report()["bodies"],
    ):
        assert len(counts) == 2 and abs(min(counts.values()) - share * sum(counts.values())) < 0.7


@pytest.mark.parametrize("family", ["spectre", "p3", "hexagon"])
@pytest.mark.parametrize("edge", [4, 15])
def test_any_region_is_nested(family, edge):
    region = tilery.region("disc 400mm less disc 90mm at 150,200mm")
    tilery.cut(
        family, region, edge=edge * (1 + (family != "spectre")), separate=True, effort=0.001
    ).save("a.dxf")
    check_nest(parts := parts_in("a.dxf"), region.polygon, 1)
    assert shapely.area(parts).sum() > 0.5 * region.area


def test_a_plans_whole_order_is_cut_by_colour(cli):
    room = "900x700mm less disc 20mm at 400,300mm"
    floor = tilery.plan("hat", room, span=200, mix="white=3,navy=1", effort=0, angle=11)
    floor.save("floor.json")
    job = "--region", "600x400mm", "--spacing", "2mm", "--engrave", "numbers", "--effort", 0.002
    cli("cut", "--plan", "floor.json", *job, "-o", "a.dxf")
    report = floor.report()
    for colour, ink in {"white": "#ffffff", "navy": "#000080"}.items():
        order = {line["letter"]: line for line in report["order"] if line["colour"] == ink}
        tiles = json.loads(Path("floor.json").read_text())["tiles"]
        rings = [ring for tile in tiles if tile["letter"] in order for ring in tile["rings"]]
        wanted = [shapely.Polygon(ring).area for ring in rings]
        wanted += [report["size"]["tile"]["area_mm2"]] * sum(o["spares"] for o in order.values())
        sheets = [parts_in(path) for path in Path().glob(f"a-*-{colour}.dxf")]
        assert sorted(shapely.area(np.concatenate(sheets))) == pytest.approx(
            sorted(wanted), abs=0.05
        )
        for parts in sheets:  # but for a hole, which is inside its piece
            outer = shapely.get_parts(shapely.union_all(parts))
            assert len(parts) - len(outer) <= 1
            check_nest(outer, shapely.box(0, 0, 600, 400), 2)
    sheets = tilery.cut(floor, "600x400mm", spacing=2, engrave="numbers", effort=0.002)
    sheets.save("b.dxf")
    first = min(Path().glob("a-*"))
    cli("run", first, "-o", "c.dxf")
    assert len({path.read_bytes() for path in Path().glob(f"?{first.name[1:]}")}) == 1
    assert lines_in(max(Path().glob("a-*-white.dxf")), "engrave")
    assert "saved as" in cli("cut", "--plan", first, *job, status=2).stderr
    assert "of a --plan" in cli("cut", "--plan", "floor.json", "--grout", "1mm", status=2).stderr
    floor.save("floor.pdf")
    job = "cut", "--plan", "floor.pdf", "--region", "3x3m", "--effort", 0, "-o", "floor.pdf"
    assert "is an input" in cli(*job, status=2).stderr


@pytest.mark.parametrize(
    "given",
    [
        {"region": "disc 200mm", "frame": 10, "profile": "jigsaw"},
        {"region": "200x150mm", "profile": "curved"},
        {"region": "200x150mm", "world": "p3", "edge": 25},
        {"region": "205x150mm", "world": "octagon"},
    ],
)
def test_pieces_is_what_falls_out_and_none_is_a_scrap(given):
    for smallest in (0, 25):
        sheet = tilery.cut(
            **{"world": "spectre", "edge": 12, **given}, clip=True, smallest=smallest
        )
        sheet.save("a.dxf")
        report = sheet.report()
        layers = lines_in("a.dxf")[: -1 if "frame" in given else None]
        # A cut is a little wide, which joins lines that only meet to within rounding.
        cuts = shapely.union_all(shapely.buffer(layers, 0.005, quad_segs=1))
        areas = shapely.area(shapely.polygons(list(cuts.interiors)))
        tile = min(shape["area_mm2"] for shape in report["size"]["shapes"].values())
        assert len(areas) == report["pieces"]
        assert (areas.min() > 0.249 * tile) == bool(smallest)


@pytest.mark.parametrize(
    ("family", "seed", "region", "given"),
    [
        ("spectre", 1, "disc 280mm", {"frame": 10, "profile": "jigsaw"}),
        ("spectre", 2, "disc 280mm", {"frame": 10, "profile": "jigsaw"}),
        ("spectre", 2, "disc 280mm", {"frame": 10, "profile": "jigsaw", "kerf": 0.15}),
        ("hat", 2, "200x150mm less disc 50mm at 90,70mm", {}),
    ],
)
def test_nothing_hangs_on_a_neck_at_the_rim(family, seed, region, given):
    sheet = tilery.cut(tilery.tiling(family, seed=seed), region, edge=11, clip=True, **given)
    sheet.save("a.dxf")
    lines = lines_in("a.dxf")
    for width in (0.02, 0.15, 0.5, 1):
        cuts = shapely.union_all(shapely.buffer(lines, width / 2, quad_segs=2))
        holes = [ring for part in shapely.get_parts(cuts) for ring in part.interiors]
        areas = shapely.area(shapely.polygons(holes))
        # One more is the frame, or the hole.
        assert len(areas) == sheet.report()["pieces"] + 1 and areas.min() > 100


def test_the_report_names_the_files_and_the_prints_paper(cli):
    Image.new("RGB", (40, 40), "red").save("red.png")
    job = "cut", "spectre", "--edge", "20mm", "--clip", "--image", "red.png", "--region"
    said = cli(*job, "disc 170mm", "-o", "a.svg", "-o", "b.png").stdout
    assert "Print: a-print.pdf, at" in said and "198 mm x 198 mm, which fits A4 and Letter" in said
    assert "too large for A4" in cli(*job, "disc 280mm").stdout
    # Red cuts show even on a red picture.
    middle = np.asarray(Image.open("b.png").convert("RGB").resize((900, 900)))[300:600, 300:600]
    assert (middle[..., 1] > 128).mean() > 0.005
    job = "cut square --region 50x50mm --edge 40mm --count 2 --effort 0 -o c.dxf"
    assert "c-1-of-2.dxf to c-2-of-2.dxf" in cli(*job.split()).stdout


def test_a_large_sheet_shows_in_a_png():
    tilery.cut("spectre", "1200x600mm", edge=30).save("a.png")
    pixels = np.asarray(Image.open("a.png").convert("RGBA"))
    assert pixels[..., 3].min() == 255 and (pixels[..., 1] < 100).mean() > 0.02


def test_a_photo_jigsaw_has_a_print_whose_marks_match(cli, program):
    Image.fromarray(np.uint8([[(250, 0, 0)] * 53 + [(0, 0, 250)] * 53] * 86)).save("flag.png")
    job = "cut spectre --region 100x80mm --edge 8mm --clip --image flag.png -o a.dxf -o a.pdf"
    assert "blurred" in cli(*job.split()).stdout
    for name in ("a", "a-print"):
        command = program("pdftoppm"), "-r", "254", "-png", "-singlefile", f"{name}.pdf", name
        subprocess.run(command, check=True)
    cut, printed = (np.asarray(Image.open(f"{name}.png"), int) for name in ("a", "a-print"))
    assert cut.shape == printed.shape
    marks = shapely.get_coordinates(shapely.centroid(lines_in("a.dxf", "marks")))
    assert len(marks) == 6
    for x, y in (10 * (marks + 14)).round().astype(int):
        for page in (cut, printed):
            assert page[-y - 1 : -y + 1, x - 1 : x + 1, 0].min() < 200
    # The colours meet in the puzzle's middle, and run on past its edge.
    assert printed[540, [120, 625, 655, 1160]].argmax(axis=1).tolist() == [0, 0, 2, 2]


@pytest.mark.parametrize("family", ["hat", "p3"])
def test_a_lattice_is_one_piece_with_struts_as_wide_as_asked(family):
    region = tilery.region("300x200mm less disc 30mm at 100,100mm")
    sheet = tilery.cut(family, region, span=60, struts=3, kerf=0.2, clip=True)
    sheet.save("a.dxf")
    holes = shapely.buffer(parts_in("a.dxf"), 0.1, join_style="mitre")
    a, b = shapely.STRtree(holes).query(holes, "dwithin", 3.5)
    gaps = shapely.distance(holes[a[a < b]], holes[b[a < b]])
    assert gaps.min() == pytest.approx(3, abs=0.03) == np.median(gaps)
    assert len(holes) == sheet.report()["openings"]
    assert (region.polygon - shapely.union_all(holes)).geom_type == "Polygon"
    tilery.solid(family, region, span=60, form="lattice", wall=3).save("a.stl")
    mesh = trimesh.load_mesh("a.stl")
    assert mesh.is_watertight and mesh.body_count == 1
    assert mesh.volume / 3 == pytest.approx(region.area - shapely.area(holes).sum(), rel=0.02)


def test_a_template_has_a_seam_allowance_round_its_stitch_line():
    tilery.cut("p3", "11x8.5in", edge="2in", seam="1/4in", count=2).save("a.dxf")
    parts, stitched = parts_in("a.dxf"), parts_in("a.dxf", "stitch")
    assert shapely.length(stitched) == pytest.approx([8 * 25.4] * 2)
    assert len(Counter(shapely.area(stitched).round())) == 2
    gaps = shapely.distance(shapely.boundary(parts), shapely.boundary(stitched))
    assert gaps == pytest.approx([6.35] * 2, abs=1e-3)


def test_a_part_that_does_not_fit_is_measured_with_its_seam():
    with pytest.raises(tilery.InputError, match=r"no whole tile, 19\d\.?\d* mm across"):
        tilery.cut("square", "100x100mm", edge=20, seam=60, effort=0)


@pytest.mark.parametrize(
    "job",
    ["plan --mix white=1,navy=1", "cut --separate --effort 0", "solid --form plate --effort 0"],
)
def test_a_periodic_pattern_takes_a_seed_for_a_mix_or_a_nest(cli, job):
    cli(*job.split(), "hexagon", "--region", "20x20cm", "--edge", "2cm", "--seed", 3)


def test_a_long_thin_region_is_cut():
    assert tilery.cut("hat", "0,0 9,9 9,9.02 m", edge=1).report()["whole_tiles"] > 1000


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("cut hat --spacing 2mm", "--spacing has no effect without --separate"),
        ("cut hat --smallest 10", "without --clip"),
        ("cut hat --struts 2mm --engrave mark", "with --struts"),
        ("cut hat --grout 2mm --clip", "without --grout"),
        ("cut hat --struts 3cm", "too wide"),
        ("cut hat --count 900000", "2,000 sheets"),
        ("cut p3 --colours 3", "but on Wang tiles"),
        ("cut hat --separate -o a.stl", "cannot be saved as .stl"),
        ("solid hat --form plate -o a.svg", "cannot be saved as .svg"),
        ("cut hat --margin 20cm", "use less --margin"),
        ("cut", "name a FAMILY"),
        ("cut --plan nothing", "a plan was saved as"),
        ("solid hat --form plate --wall 5mm", "--wall has no effect on a plate"),
        ("solid hat --form tray --relief 1mm", "on a tray"),
        ("solid wang --form tray --colours 3", "--colours has no effect on a tray"),
        ("cut wang --struts 2mm --colours 3", "--colours has no effect with --struts"),
        ("solid hat --form tray --effort 1", "on a tray"),
        ("solid palago --form plate --no-mark", "have art"),
    ],
)
def test_refusals_come_before_any_nesting(cli, monkeypatch, command, cause):
    monkeypatch.delattr(Packer, "_start")
    assert cause in cli(*command.split(), "--region", "20x20cm", "--edge", "1cm", status=2).stderr


@pytest.mark.parametrize(
    "command",
    [
        "cut palago",
        "cut hexagon",
        "cut hexagon --struts 2mm",
        "plan hexagon --effort 0",
        "solid hexagon --form tray",
        "solid hexagon --form lattice",
    ],
)
def test_an_idle_seed_gets_a_note(cli, command):
    said = cli(*command.split(), "--region", "9x9cm", "--edge", "1cm", "--seed", 3).stderr
    assert f"--seed has no effect on {command.split()[1]}" in said
