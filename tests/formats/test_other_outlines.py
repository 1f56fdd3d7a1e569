"""Outlines from DXF and GeoJSON, deep nests, and choices that a file has no use for."""

import io
import json
import math

import ezdxf
import ezdxf.disassemble
import ezdxf.xclip
import pytest
import shapely

import tilery
from tilery import InputError, LimitError
from tilery.formats.regions import Choices, RegionFile, as_region
from tilery.formats.regions.underlay import read_underlay
from tilery.model.curve import Curve
from tilery.model.region import Region


def read(document, **choices):
    document.write(text := io.StringIO())
    return as_region(RegionFile(text.getvalue().encode(), ".dxf"), Choices(**choices))


def square(side, at=0):
    return [(at, at), (at + side, at), (at + side, at + side), (at, at + side)]


@pytest.fixture
def plan():
    """A floor of 100 x 100 mm, and a block that is a hole of 10 x 10."""
    document = ezdxf.new(units=4)
    document.modelspace().add_lwpolyline(square(100), close=True, dxfattribs={"layer": "Floor"})
    document.blocks.new("hole").add_lwpolyline(
        square(10), close=True, dxfattribs={"layer": "FLOOR"}
    )
    return document


@pytest.mark.parametrize(
    ("name", "choices", "area"),
    [
        ("periodic-spline.dxf", {}, 6777.8),
        ("frozen-insert.dxf", {}, 12e6),
        ("frozen-insert.dxf", {"layer": "all"}, 12e6),
        ("layer-case.dxf", {"layer": "Floor"}, 11.5e6),
        ("hatch-hole.dxf", {"trace": "lines"}, 0.96e6),
        ("hatch-hole.dxf", {"trace": "fills"}, 0.04e6),
        ("sixteen_layers.dxf", {"layer": "l03"}, math.pi * 1600),
        ("ysuffix.csv", {"unit": "m"}, 12e6),
        ("wrong-unit.csv", {"unit": "cm"}, 12e6),
        ("blank-rings.csv", {"unit": "mm"}, 6400),
    ],
)
def test_awkward_files(shared, name, choices, area):
    region = as_region(shared / "cases/outlines" / name, Choices(**choices))
    assert region.area == pytest.approx(area, rel=5e-5)


def test_more_awkward_files(shared):
    folder = shared / "cases/outlines"
    assert as_region(folder / "poly3d-ocs.dxf").box[::2] == (0, 100)
    with pytest.raises(InputError, match="no line runs round a hatch"):
        as_region(folder / "hatch-hole.dxf")
    with pytest.raises(InputError, match=r"'L14', 'FLOOR'\)"):
        as_region(folder / "sixteen_layers.dxf")
    with pytest.raises(LimitError, match="points"):
        as_region(folder / "heavyblock.dxf")
    with pytest.raises(LimitError, match="points"):
        read_underlay((folder / "heavyblock.dxf").read_bytes(), ".dxf")


@pytest.mark.parametrize(("state", "area"), {"freeze": 10_000, "off": 9900, "on": 9900}.items())
def test_visibility_passes_down_through_blocks_as_in_autocad(plan, state, area):
    getattr(plan.layers.add("Furniture"), state)()
    plan.blocks.new("outer").add_blockref("hole", (0, 0))
    plan.modelspace().add_blockref("outer", (20, 20), {"layer": "FURNITURE"})
    plan.modelspace().add_blockref("outer", (50, 50), {"invisible": 1})
    assert read(plan).area == area
    assert read(plan, layer="floor,furniture" if state == "freeze" else "floor").area == 9900


@pytest.mark.parametrize("scales", [(1, 1), (-2, 2), (2, 1)])
@pytest.mark.parametrize("extrusion", [1, -1])
def test_blocks_go_where_ezdxf_puts_them(scales, extrusion):
    document = ezdxf.new(units=4)
    corners = [(0, 0, 0.4), (4, 0, 0), (4, 2, 0)]
    document.blocks.new("a", (1, 1)).add_lwpolyline(corners, "xyb", close=True)
    document.blocks.new("b").add_blockref("a", (3, 0), {"rotation": 180})
    how = {"xscale": scales[0], "yscale": scales[1], "rotation": 30, "extrusion": (0, 0, extrusion)}
    document.modelspace().add_blockref("b", (7, 9), how).grid((2, 3), (20, 20))
    placed = read(document)
    exploded = ezdxf.new(units=4)
    for entity in ezdxf.disassemble.recursive_decompose(document.modelspace()):
        points = ezdxf.path.make_path(entity).flattening(1e-4)
        exploded.modelspace().add_lwpolyline([point.xyz[:2] for point in points])
    assert placed.parts == 6
    assert placed.polygon.symmetric_difference(read(exploded).polygon).area < 1e-3 * placed.area


def test_a_heavy_block_on_another_layer_is_no_matter(plan):
    plan.blocks.new("dot").add_circle((0, 0), 1)
    plan.modelspace().add_blockref("dot", (0, 0), {"layer": "dots"}).grid((9000, 9000), (3, 3))
    assert read(plan, layer="floor").area == 10_000
    with pytest.raises(LimitError):
        read(plan, layer="dots")


def test_whatever_may_enclose_an_area_is_read_or_named(plan):
    space, floor = plan.modelspace(), {"layer": "Floor"}
    space.add_hatch(dxfattribs=floor).paths.add_polyline_path(square(100))
    space.add_text("Hall")
    assert read(plan).notes == ()
    space.add_solid([(10, 10), (20, 10), (10, 20), (20, 20)], dxfattribs=floor)
    with pytest.raises(InputError, match=r"at \(10, 10\), no line runs round"):
        read(plan)
    assert read(plan, trace="lines").area == 9900
    space.add_polyface(dxfattribs=floor).append_face([(0, 0, 0), (1, 0, 0), (0, 1, 0)])
    with pytest.raises(InputError, match=r"MESH \(1\), which cannot be read"):
        read(plan, trace="lines")
    region = read(plan, skip_open=True)
    notes = " ".join(region.notes)
    assert region.area == 10_000 and "MESH (1)" in notes and "left out: 1." in notes


@pytest.mark.parametrize(
    ("name", "area"),
    {
        "hatch_on_hatch": 10_000,
        "hatch_fills_hole": 10_000,
        "hatch_ignore": 10_000,
        "hatch_textbox": 10_000,
        "zero_arc": 10_000,
        # Each side of the square swells by a cubic: 100² (1 + 4 × 21/160).
        "closed_fit_spline": 15_250,
        "survey_inch": (100 * 100_000 / 3937) ** 2,
    }.items(),
)
def test_each_entity_is_read_as_cad_programs_draw_it(shared, name, area):
    assert as_region(shared / f"faults/dxf/{name}.dxf").area == pytest.approx(area, rel=1e-4)


@pytest.mark.parametrize("kind", ["arc", "ellipse", "arc edge", "ellipse edge"])
@pytest.mark.parametrize(
    "angles", [(360, 720), (90, 450), (0, 720), (-180, 180), (0, 360.0001), (630, 810), (270, 450)]
)
def test_angles_may_go_past_a_whole_turn(kind, angles):
    space = (document := ezdxf.new(units=4)).modelspace()
    is_half = angles[1] - angles[0] == 180
    if kind == "arc":
        space.add_arc((0, 0), 10, *angles)
    elif kind == "ellipse":
        space.add_ellipse((0, 0), (10, 0), 1, *map(math.radians, angles))
    elif kind == "arc edge":
        space.add_hatch().paths.add_edge_path().add_arc((0, 0), 10, *angles)
    else:
        space.add_hatch().paths.add_edge_path().add_ellipse((0, 0), (10, 0), 1, *angles)
    if is_half and "edge" not in kind:
        space.add_line((0, -10), (0, 10))
    assert read(document).area == pytest.approx((50 if is_half else 100) * math.pi, rel=1e-3)


def test_a_block_is_cut_by_its_clip(plan):
    reference = plan.modelspace().add_blockref("hole", (20, 20), {"xscale": 2, "rotation": 30})
    ezdxf.xclip.XClip(reference).set_block_clipping_path([(-1, -1), (4, 5)])
    assert read(plan).area == pytest.approx(10_000 - 2 * 4 * 5)
    ezdxf.xclip.XClip(reference).disable_clipping()
    assert read(plan).area == pytest.approx(10_000 - 2 * 10 * 10)


def test_what_the_repair_of_a_file_deletes_is_named(plan):
    plan.modelspace().add_blockref("absent", (9, 9), {"layer": "Other"})
    assert read(plan, layer="floor").area == 10_000
    spline = plan.modelspace().add_spline(dxfattribs={"layer": "Floor"})
    spline.control_points, spline.knots = square(10, 20), [0, 1, 2]
    with pytest.raises(InputError, match=r"missing blocks \(1\), damaged entities \(1\)"):
        read(plan, layer="all")


def test_a_multiline_is_its_lines():
    document = ezdxf.new(units=4)
    document.modelspace().add_mline(square(100), close=True, dxfattribs={"scale_factor": 10})
    region = read(document)
    assert (region.area, region.holes) == (pytest.approx(120**2 - 100**2), 1)


def geojson(corners, **choices):
    text = json.dumps({"type": "Polygon", "coordinates": [corners]})
    return as_region(RegionFile(text.encode(), ".geojson"), Choices(**choices))


@pytest.mark.parametrize("corners", [square(4), square(0.6123, -0.2), square(3.5, 20)])
def test_geojson_that_may_be_flat_is_refused(corners):
    with pytest.raises(InputError, match=r'`unit="m"`.*`degrees`'):
        geojson(corners)
    side = corners[1][0] - corners[0][0]
    assert geojson(corners, unit="m").box.width == pytest.approx(1e3 * side)
    assert geojson(corners, degrees=True).box.height == pytest.approx(111e6 * side, rel=0.01)


def test_our_own_geojson_is_flat(cli):
    cli("patch", "hat", "--box", "40,40,50,50", "-o", "a.geojson")
    assert "states no unit" in cli("region", "a.geojson", status=2).stderr


@pytest.mark.parametrize(
    ("outline", "options"),
    [
        ("a.csv", {"layer": "floor"}),
        ("a.csv", {"dpi": 90}),
        ("a.csv", {"join": "1mm"}),
        ("a.csv", {"degrees": True}),
        ("a.svg", {"dpi": 90}),
        ("a.svg", {"trace": "lines", "rooms": True}),
        ("3x2m", {"skip_open": True}),
        ("3x2m", {"layer": "floor"}),
        ("3x2m", {"unit": "cm"}),
        (shapely.box(0, 0, 1, 1), {"dpi": 90}),
    ],
)
def test_a_choice_that_has_no_effect_is_refused(tmp_path, outline, options):
    (tmp_path / "a.csv").write_text("x mm,y mm\n0,0\n4,0\n0,3")
    tilery.region("9x9mm").save("a.svg")
    with pytest.raises(InputError) as refusal:
        tilery.region(outline, **options)
    assert refusal.value.field == next(iter(options))


@pytest.mark.parametrize("copies", [1, 2])
def test_outlines_nest_to_any_depth(copies):
    rings = [Curve.rectangle(-n, -n, n, n) for n in range(1, 601)]
    region = Region.enclosed(rings * copies)
    assert (region.parts, region.holes, region.polygon.is_valid) == (300, 300, True)
    assert region.area == region.polygon.area == 4 * sum(range(601))


def test_a_hole_where_two_merged_outlines_overlap():
    boxes = [(0, 0, 60, 100), (40, 0, 100, 90), (45, 40, 55, 50)]
    region = Region.enclosed([Curve.rectangle(*box) for box in boxes], merge=True)
    assert (region.area, region.holes) == (9500, 1)
