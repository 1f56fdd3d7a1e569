"""Rooms between the walls of a drawing."""

import io
import json
import re
from pathlib import Path

import ezdxf
import pytest
import shapely

import tilery
from tilery.formats.regions import Choices, RegionFile, as_region, dxf, svg


def drawn(draw, units=4):
    document = ezdxf.new(units=units)
    draw(document.modelspace())
    document.write(text := io.StringIO())
    return text.getvalue().encode()


def page(body):
    size = 'width="9000mm" height="9000mm" viewBox="0 0 9000 9000"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{body}</svg>'.encode()


def test_readers_give_the_width_of_each_wall():
    walls = Choices(rooms=True)
    body = '<path d="M0 0h900" stroke="black" stroke-width="50" transform="scale(2)"/>'
    found = svg.read(page(f'{body}<rect y="500" width="900" height="100"/>'), walls)
    assert [pen * found.scale for pen in found.pens] == pytest.approx([100, 0])
    data = drawn(lambda m: m.add_lwpolyline([(0, 0), (900, 0)], dxfattribs={"const_width": 100}))
    assert list(dxf.read(data, walls).pens) == [100]


# Two rooms, 4 x 3 m and 2 x 3 m, in walls 200 thick. A door joins them, and another leads out.
ROOMS = [shapely.box(1000, 1000, 5000, 4000), shapely.box(5200, 1000, 7200, 4000)]
DOORS = [shapely.box(5000, 2000, 5200, 2800), shapely.box(2000, 800, 2900, 1000)]
WALLS = shapely.box(800, 800, 7400, 4200) - shapely.union_all(ROOMS + DOORS)
MIDDLES = ["2900,900 7300,900 7300,4100 900,4100 900,900 2000,900", "5100,900 5100,2000"]
MIDDLES += ["5100,2800 5100,4100"]


def loose_lines(space, walls=WALLS, caps=True):
    for ring in shapely.get_rings(shapely.get_parts(walls)):
        for a, b in zip(ring.coords, ring.coords[1:], strict=False):
            if caps or shapely.LineString([a, b]).length > 201:
                space.add_line(a, b)


def with_a_door(space):
    loose_lines(space)
    space.add_arc((5000, 2000), 800, 90, 180)
    space.add_line((5000, 2000), (4200, 2000))


def wide_polylines(space):
    for line in MIDDLES:
        points = [tuple(map(float, point.split(","))) for point in line.split()]
        space.add_lwpolyline(points, dxfattribs={"const_width": 200})


SECTOR = '<path d="M5000 2000v800A800 800 0 0 1 4200 2000z" fill="#ccc"/>'
STROKE = '<polyline points="{}" fill="none" stroke="black" stroke-width="200"/>'
PLANS = {
    "double lines": (drawn(loose_lines), ".dxf"),
    "open ends": (drawn(lambda space: loose_lines(space, caps=False)), ".dxf"),
    "a door's swing": (drawn(with_a_door), ".dxf"),
    "askew": (drawn(lambda m: loose_lines(m, shapely.affinity.rotate(WALLS, 33))), ".dxf"),
    "wide polylines": (drawn(wide_polylines), ".dxf"),
    "filled": (page(WALLS.svg(0).replace('opacity="0.6"', "") + SECTOR), ".svg"),
    "thick strokes": (page("".join(map(STROKE.format, MIDDLES))), ".svg"),
}


@pytest.mark.parametrize("walls", PLANS)
def test_rooms_are_exact_however_the_walls_are_drawn(walls):
    def read(**choices):
        return as_region(RegionFile(*PLANS[walls]), Choices(**choices))

    assert [room.area for room in read(rooms=True).rooms] == pytest.approx([12e6, 6e6], rel=1e-5)
    one, both = read(room=[2]), read(room=[1, 2])
    assert (one.area, len(one.doorways)) == (pytest.approx(6e6, rel=1e-5), 1)
    assert (both.area, both.parts) == (pytest.approx(18e6 + 200 * 800, rel=1e-5), 1)
    # The front door is now too wide to close, so the larger room is out of doors.
    assert [room.area for room in read(rooms=True, doorway=850).rooms] == pytest.approx([6e6])


def test_a_column_a_niche_and_a_narrow_corridor_stay_in_their_room():
    floor = shapely.union_all(
        [shapely.box(0, 0, 4000, 3000), shapely.box(1000, 3000, 1600, 3300)]
    ) - shapely.box(600, 600, 900, 900)
    corridor = shapely.box(0, -1100, 4000, -200)
    doors = [shapely.box(2000, -200, 2800, 0), shapely.box(2000, -1300, 2800, -1100)]
    walls = shapely.box(-200, -1300, 4200, 3500) - shapely.union_all([floor, corridor, *doors])
    found = as_region(
        RegionFile(drawn(lambda m: loose_lines(m, walls)), ".dxf"), Choices(rooms=True)
    )
    assert [(room.area, room.holes) for room in found.rooms] == [(floor.area, 1), (3.6e6, 0)]


def test_a_room_does_not_run_into_a_hollow_wall():
    floor = shapely.box(0, 0, 4000, 3000)
    lines = floor | shapely.box(4000, 1000, 9000, 1250)
    found = as_region(RegionFile(drawn(lambda m: loose_lines(m, lines)), ".dxf"), Choices(room=[1]))
    assert found.area == pytest.approx(floor.area, rel=1e-3) and "dead ends" in found.notes[-1]


def test_open_rooms_and_a_wrong_unit_get_advice(cli):
    walls = WALLS - shapely.box(1500, 4000, 3500, 4200)  # a window that is not drawn
    Path("house.dxf").write_bytes(drawn(lambda space: loose_lines(space, walls)))
    assert "--doorway 2.5m closes" in cli("region", "house.dxf", "--rooms").stdout
    said = cli("region", "house.dxf", "--rooms", "--doorway", "2.5m").stdout
    assert "Room 2" in said and "closes" not in said
    assert "true size" in cli("region", "house.dxf", "--rooms", "--width", "1m", status=2).stderr


def test_a_referenced_drawings_layer_is_found_by_its_own_name():
    def draw(space):
        for size, layer in enumerate(["house$0$WALL", "house$0$DOOR", "shed$0$DOOR"], 1):
            space.add_circle((0, 0), size, dxfattribs={"layer": layer})

    assert as_region(RegionFile(drawn(draw), ".dxf"), Choices(layer="wall")).box.width == 2
    with pytest.raises(tilery.InputError, match=r"may be 'WALL', 'house\$0\$DOOR', 'shed"):
        as_region(RegionFile(drawn(draw), ".dxf"), Choices(layer="door"))


def test_a_drawing_too_small_for_rooms_is_told_the_units_of_a_house():
    in_inches = shapely.affinity.scale(WALLS, 1 / 25.4, 1 / 25.4)
    with pytest.raises(tilery.InputError, match=r'span 6\.6 m with `unit="in"`, or 79'):
        as_region(RegionFile(drawn(lambda m: loose_lines(m, in_inches)), ".dxf"), Choices(room=[1]))


def notes_on(walls, **choices):
    file = RegionFile(page(walls.svg(0).replace('opacity="0.6"', "")), ".svg")
    return " ".join(as_region(file, Choices(**choices)).notes)


def test_notes_say_how_the_picked_rooms_are_joined():
    open_plan = WALLS - shapely.box(5000, 1000, 5200, 2000) | shapely.box(5000, 1900, 5200, 2800)
    assert "pick both" in notes_on(open_plan, room=[1])
    assert "pick both" in notes_on(open_plan, rooms=True)
    both = notes_on(open_plan, room=[1, 2])
    assert both == "Doorways found: 2. The floor runs through 1, and stops at 1."
    assert "the floor is in 2 parts" in notes_on(WALLS | DOORS[0], room=[1, 2])


def test_a_half_open_pocket_door_is_doubted_in_the_units_of_the_report(cli):
    leaf = shapely.box(5080, 2000, 5120, 2400)
    Path("house.dxf").write_bytes(drawn(lambda space: loose_lines(space, WALLS | leaf)))
    said = cli("region", "house.dxf", "--room", "1,2", "--units", "imperial").stdout
    assert re.search(r"at rooms 1 and 2: something as thin as a door .*\(24\.\d+ sq in\)", said)


def test_a_small_rooms_area_is_listed_under_the_preview():
    rooms = shapely.box(0, 0, 20000, 9000) | shapely.box(20200, 0, 21200, 1000)
    Path("house.dxf").write_bytes(drawn(lambda space: loose_lines(space, rooms)))
    tilery.region("house.dxf", rooms=True).save("a.svg")
    assert all(f">{text}<" in Path("a.svg").read_text() for text in ("180 m²", "Room 2: 1 m²"))


def test_a_room_keeps_its_doorways_beside_another_surface():
    Path("house.dxf").write_bytes(PLANS["double lines"][0])
    both = tilery.region(["1x1m", "house.dxf"], room=2)
    (doorway,) = both.doorways
    assert shapely.dwithin(both.polygon.boundary, shapely.points(doorway.points), 0.1).all()


def test_the_preview_numbers_the_rooms_and_is_remade_without_the_file(cli):
    Path("house.dxf").write_bytes(PLANS["double lines"][0])
    report = json.loads(cli("region", "house.dxf", "--rooms", "--json", "-o", "a.svg").stdout)
    assert [room["area_mm2"] for room in report["rooms"]] == [12e6, 6e6]
    assert tilery.region("house.dxf", room=2).polygon.equals(ROOMS[1])
    assert "has 2 rooms" in cli("region", "house.dxf", "--room", 3, status=2).stderr
    assert "--doorway" in cli("region", "house.dxf", "--rooms", "--doorway", 0, status=2).stderr
    assert "--rooms" in cli("region", "house.dxf", "--doorway", "1m", status=2).stderr
    assert "its file" in cli("region", "3x2m", "--rooms", status=2).stderr
    Path("house.dxf").unlink()
    cli("run", "a.svg", "-o", "b.svg")
    assert Path("a.svg").read_text() == Path("b.svg").read_text()
    assert ">2</text>" in Path("a.svg").read_text()


def test_only_a_small_preview_is_at_true_size(cli):
    job = "--pixels", 200, "-o", "a.svg"
    assert "no effect on .svg" in cli("region", "90x70mm", *job).stderr
    assert re.search(r'width="[\d.]+mm"', Path("a.svg").read_text())
    cli("region", "9x7m", *job)
    assert 'width="200"' in Path("a.svg").read_text()


def test_a_double_outline_offers_its_room(cli, shared):
    file = shared / "cases/outlines/walls_double.dxf"
    assert "6 m² of floor. To tile that instead, add --room 1" in cli("region", file).stdout
    assert tilery.region(file, room=1).area == 6e6
