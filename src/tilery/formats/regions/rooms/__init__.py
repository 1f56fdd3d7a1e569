"""Finding the rooms of a floor plan, whose walls are lines, filled shapes or thick strokes.

Everything drawn is a wall, but for doors and dashed lines. Walls are first grown by a *skin*, which
gives thin lines a body and seals cracks, and their doorways are bridged. What they then enclose are
*cells*. A cell that a person could stand in is a room; the rest are the insides of walls. Rooms get
the skin back at the end, so their sizes are exact. Lengths are in millimetres.

A *bridge* is a patch of wall that closes a gap; `doorways` draws one. It is *sure* if it has the
end of a wall at both ends, and otherwise *doubtful*. `sides` has a row for each bridge: the numbers
of the two cells that it parts. A *swing* is the arc of a door, and a *pier* is a cell that has the
size of a room but is solid.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from tilery.errors import InputError
from tilery.formats.regions.drawing import Choices, FilledArea, Linework, line_of
from tilery.formats.regions.guesses import Guesses, Taken, curves_of
from tilery.formats.regions.interior import Interior
from tilery.formats.regions.rooms import advice
from tilery.formats.regions.rooms.doorways import (
    THICKEST,
    Bridges,
    end_caps,
    from_corners,
    from_jambs,
)
from tilery.formats.regions.rooms.piers import NARROW, find_piers, widths
from tilery.formats.regions.rooms.swings import find_doors
from tilery.formats.regions.rooms.upright import turned, upright_turn
from tilery.model.lengths import Units, counted, show_area, show_length
from tilery.model.region import Geometries, Geometry, Region, check_points, rings_of
from tilery.model.segments import as_xy

#: The widest doorway, unless the user says.
DOORWAY = 1200.0
#: A plan that spans less than this is likely to have the wrong unit.
LEAST_BUILDING = 2000.0
#: The least skin. It grows on both sides of a crack, so it seals one twice as wide.
_SKIN = 10.0
#: A stroke that is thinner than this is a line, and not a wall's whole thickness.
_PEN = 40.0
#: Half a square metre.
_LEAST_ROOM = 0.5e6
#: A dead end that is narrower and longer than these is the inside of a wall.
_TAIL_WIDTH, _TAIL_LENGTH = 400.0, 2000.0
#: The wider gaps to try, for advice: windows, and then patio and garage doors.
_WIDER = (2500.0, 6000.0)


class _Rooms(NamedTuple):
    """The rooms of a plan, in the order of their numbers: largest first."""

    #: Each room's index among all the cells.
    indices: NDArray[np.intp]
    #: Each room's cell, without its dead ends, and those dead ends.
    cells: Geometries
    tails: Geometries
    #: Each room at its true size, with the skin given back.
    outlines: Geometries

    def take(self, rows: NDArray[np.intp]) -> "_Rooms":
        return _Rooms._make(column[rows] for column in self)


class _Plan(NamedTuple):
    """What a drawing shows, in millimetres."""

    #: A line for each thin stroke of a wall, and a polygon for each thick one.
    strokes: Geometries
    #: The floor that each door sweeps.
    swings: Geometries
    dashed: Geometries
    fills: list[FilledArea]


def find_rooms(drawing: Linework, scale: float | None, choices: Choices, units: Units) -> Interior:
    """Return the rooms that `choices` picks, or else all. `scale` is in millimetres a unit."""
    widest = DOORWAY if choices.doorway is None else choices.doorway
    skin = max(_SKIN, (choices.join or 0) / 2)
    guesses = Guesses()
    scale = _true_scale(drawing, scale, choices.width)
    plan = _plan(drawing, scale, widest, guesses)
    # The search is made with the plan upright, and what it finds is turned back.
    turn = upright_turn(plan.strokes)
    walls = shapely.union_all(_grown(turned(plan.strokes, turn), skin), grid_size=1e-4)
    cells, bridges, sides = _cells(walls, widest, skin)
    cells, bridges = turned(cells, 1 / turn), bridges.turned(1 / turn)

    roomy = np.append(False, _are_rooms(cells[1:]))  # cell 0 is the outside
    has_door = _have_doors(cells, sides, plan.swings)
    sure_piers, likely_piers = find_piers(cells, roomy, has_door, plan.fills)
    piers = sure_piers | likely_piers
    indices = np.flatnonzero(roomy & ~piers)
    if not len(indices):
        # Only piers are large enough for rooms, so a wider doorway must enclose more than they do.
        wider = _wider_doorway(walls, widest, skin, shapely.area(cells[piers]).sum())
        raise _no_rooms(plan, wider, None if choices.width else scale)
    rooms = _numbered(cells, indices, skin)
    picked = rooms.take(_picked(len(indices), choices.room))
    are_rooms, are_picked = np.isin(sides, indices), np.isin(sides, picked.indices)
    interior = _joined(picked.cells, are_picked, bridges, skin)

    _mark_piers(_grown(cells[piers], skin), likely_piers[piers], guesses)
    _mark_doorways(bridges, are_rooms, are_picked, guesses, by_user=bool(choices.room))
    _doubt_rooms(picked, has_door[picked.indices], guesses)
    advice.doubt_thin_walls(interior.polygon, guesses)
    notes = [*advice.on_doorways(are_rooms, are_picked), *guesses.notes(rooms.outlines, units)]
    if choices.room and len(picked.indices) > 1 and interior.parts > 1:
        notes.append(advice.on_parts(interior.parts))
    drawn_walls = curves_of(shapely.simplify(plan.strokes, 2))
    interior = replace(interior, walls=drawn_walls, guesses=tuple(guesses.marks))
    if not choices.rooms:
        return replace(interior, notes=tuple(notes))

    # The user asked for a list of the rooms.
    if wider := _wider_doorway(walls, widest, skin, shapely.area(cells[roomy]).sum()):
        notes.append(f"Wider gaps leave more rooms open; {wider} closes them.")
    return replace(
        interior,
        notes=tuple(notes),
        rooms=tuple(Region.enclosed(rings_of(outline)) for outline in rooms.outlines),
    )


def _true_scale(drawing: Linework, scale: float | None, width: float | None) -> float:
    if width:
        scale = width / np.ptp(np.concatenate([curve.points[:, 0] for curve in drawing.curves]))
    if not (scale and np.isfinite(scale)):
        raise InputError("rooms are found by size, and it states none; add `unit` or `width`")
    return scale


def _plan(drawing: Linework, scale: float, widest: float, guesses: Guesses) -> _Plan:
    """Sort a drawing's lines into walls, doors and dashed lines."""
    check_points(sum(len(curve.points) for curve in drawing.curves))
    rows = [row for row, curve in enumerate(drawing.curves) if len(curve.points) > 1]
    lines = np.array([line_of(drawing.curves[row].moved(scale), 0.2) for row in rows], object)
    pens = scale * np.array(drawing.pens or [0.0] * len(drawing.curves))[rows]
    is_dashed = np.array(drawing.dashed or [False] * len(drawing.curves))[rows]

    # A door of the usual size is still a door if the user has asked for narrower doorways.
    doors = find_doors(lines, max(widest, DOORWAY))
    swings = np.array(doors.sectors, object)
    is_door = np.isin(np.arange(len(lines)), [*doors.paths])
    dashed = lines[is_dashed & ~is_door]
    guesses.add(Taken.SWING, shapely.simplify(swings, 2), "Door swings left out")
    guesses.add(Taken.DASHED, shapely.simplify(dashed, 2), "Dashed lines left out")
    guesses.doubt(
        np.array(doors.doubtful_swings, object),
        "an arc with no door is taken for a swing",
        "If it is a wall, draw both of its faces",
    )
    guesses.doubt(
        np.array(doors.doubtful_walls, object),
        "an arc across a corner is taken for a wall",
        "If it is a swing, delete it from a copy",
    )

    thick = pens >= _PEN
    lines[thick] = shapely.buffer(
        lines[thick], pens[thick] / 2, cap_style="flat", join_style="mitre"
    )
    fills = [
        fill._replace(area=shapely.transform(fill.area, lambda xy: scale * xy))
        for fill in drawing.fills
    ]
    # A fill that lies within the swings is the paint of a door, and not of a wall or a floor.
    swept = shapely.union_all(swings).buffer(_PEN)
    shapely.prepare(swept)
    fills = [fill for fill in fills if not swept.covers(fill.area)]
    return _Plan(lines[~is_dashed & ~is_door], swings, dashed, fills)


def _have_doors(cells: Geometries, sides: np.ndarray, swings: Geometries) -> NDArray[np.bool_]:
    """Say which cells have a doorway, or a door that swings within a thin wall's thickness."""
    by_a_swing = shapely.STRtree(cells).query(swings, "dwithin", THICKEST / 2)[1]
    return np.isin(np.arange(len(cells)), np.append(sides, by_a_swing))


def _mark_piers(piers: Geometries, doubtful: NDArray[np.bool_], guesses: Guesses) -> None:
    guesses.add(Taken.SOLID, piers, "Filled shapes taken for walls")
    guesses.doubt(
        piers[doubtful],
        "a narrow filled shape with no door is taken for a wall",
        "If it is a floor, take away its fill in a copy",
    )


def _mark_doorways(
    bridges: Bridges,
    are_rooms: NDArray[np.bool_],
    are_picked: NDArray[np.bool_],
    guesses: Guesses,
    *,
    by_user: bool,
) -> None:
    """Mark the bridges that have a room beside them. The two masks have a column for each side."""
    guesses.add(Taken.DOORWAY, bridges.take(are_rooms[:, 0] | are_rooms[:, 1]).polygons())
    parts_rooms = are_rooms.all(axis=1) & are_picked.any(axis=1)
    if by_user:  # who has then said that the two rooms are one floor
        parts_rooms &= ~are_picked.all(axis=1)
    guesses.doubt(
        shapely.centroid(bridges.take(parts_rooms & ~bridges.sure).polygons()),
        "an opening that may not be a doorway is taken to part two rooms",
        "If they are one, pick both",
    )


def _doubt_rooms(rooms: _Rooms, has_door: NDArray[np.bool_], guesses: Guesses) -> None:
    """Say what may be wrongly in some rooms, or wrongly out of them."""
    doorless = rooms.outlines[~has_door]
    guesses.doubt(
        doorless[widths(doorless) < NARROW],
        "a narrow space with no door is taken for a room",
        "If it is a wall or a shaft, pick the others with `room`",
    )
    tails = shapely.get_parts(rooms.tails)
    guesses.doubt(
        tails[~shapely.is_empty(tails)],
        "long, narrow dead ends are taken for the insides of walls, and left out",
        "If they are floor, draw the room's outline by itself",
    )
    holes = [ring for room in shapely.get_parts(rooms.outlines) for ring in room.interiors]
    guesses.doubt(
        np.array([*map(shapely.Polygon, holes)], object),
        "what stands free in a room is taken for a column, and cut out",
        "If it is furniture or lettering, leave it out of `layer`, or delete it from a copy",
    )


def _numbered(cells: Geometries, indices: NDArray[np.intp], skin: float) -> _Rooms:
    """Trim the cells that are rooms, and order them: by size, then top down, then from the left."""
    trimmed = np.array([_without_tails(cell) for cell in cells[indices]], object)
    # A millimetre's margin keeps hairlines along the walls from passing for tails.
    tails = shapely.difference(cells[indices], _grown(trimmed, 1))
    outlines = _grown(trimmed, skin)
    x, y = shapely.bounds(outlines).round().T[:2]
    # The last key leads. Areas are rounded to 1 cm², so that rooms of one size go by place.
    order = np.lexsort([x, -y, -shapely.area(outlines).round(-2)])
    return _Rooms(indices, trimmed, tails, outlines).take(order)


def _picked(count: int, numbers: Sequence[int] | None) -> NDArray[np.intp]:
    """Turn the user's room numbers, which start at 1, into rows of `_Rooms`."""
    if not numbers:
        return np.arange(count)
    if (highest := max(numbers)) > count:
        raise InputError(
            f"it has {counted(count, 'room')}, so `room` cannot be {highest}; `rooms` lists them"
        )
    return np.array([number - 1 for number in numbers])


def _joined(
    cells: Geometries, sides_picked: NDArray[np.bool_], bridges: Bridges, skin: float
) -> Interior:
    """Make one floor of the picked rooms' cells.

    A doorway with a picked room on both sides is floor. One with a picked room on one side stays
    closed, and is recorded as a stretch of the floor's edge.
    """
    rooms_beside = sides_picked.sum(axis=1)
    spans = bridges.polygons()
    between, closed = spans[rooms_beside == 2], spans[rooms_beside == 1]
    (floor,) = _grown(np.array([shapely.union_all([*cells, *between])]), skin)
    # Of these, scraps of a few skins are too short for doorways, and are dropped below.
    thresholds = shapely.get_parts(shapely.intersection(floor.boundary, closed))
    return replace(
        Interior.enclosed(rings_of(floor)),
        doorways=curves_of(thresholds[shapely.length(thresholds) > 4 * skin]),
    )


def offer(region: Region) -> list[str]:
    """Suggest `room`, in a note, if a region looks like the walls round some rooms."""
    if not region.in_mm or not region.holes:
        return []
    if region.polygon.length * THICKEST < 2 * region.area:  # on average, thicker than any wall
        return []
    holes = [ring for part in shapely.get_parts(region.polygon) for ring in part.interiors]
    hollows = np.asarray(shapely.polygons(holes))
    if (area := shapely.area(hollows[_are_rooms(hollows)]).sum()) < region.area:
        return []  # walls cover less than the rooms that they enclose
    return [
        f"This outline looks like walls round {show_area(area)} of floor. To tile that instead, "
        "add `room=1`; `rooms` lists the rooms."
    ]


def _wider_doorway(walls: Geometry, widest: float, skin: float, area: float) -> str | None:
    """Name a wider doorway that encloses a tenth more than this `area` of rooms, if any does."""
    for width in (width for width in _WIDER if width > widest):
        cells = _cells(walls, width, skin)[0][1:]
        if shapely.area(cells[_are_rooms(cells)]).sum() > 1.1 * area:
            return f'`doorway="{width / 1000:g}m"`'
    return None


def _no_rooms(plan: _Plan, wider: str | None, scale: float | None) -> InputError:
    """`scale` is the millimetres in a unit of the drawing, unless the user gave its width."""
    lines = np.append(plan.strokes, plan.dashed)
    x0, y0, x1, y1 = shapely.total_bounds(lines) if len(lines) else np.zeros(4)
    fix = f"close wider gaps with {wider}" if wider else "add the windows to `layer`"
    if len(plan.dashed):
        fix += ", or make solid any dashed lines that are walls"
    if (span := max(x1 - x0, y1 - y0)) < LEAST_BUILDING:
        fix = advice.on_size(span / scale if scale else None)
    size = f"{show_length(x1 - x0)} x {show_length(y1 - y0)}"
    return InputError(f"its walls span {size} and enclose no room; {fix}", "room")


def _without_tails(cell: Geometry) -> Geometry:
    """Cut off the hollow walls that a room runs into where their ends are not drawn.

    Shrinking a cell and growing it again loses its narrow parts. A long one is a *tail*, and is cut
    off unless that would split the room, as it would for a passage.
    """
    # The extra micrometres below keep rounding from leaving hairlines between the parts.
    core = cell.buffer(-_TAIL_WIDTH / 2, join_style="mitre")
    body = core.buffer(_TAIL_WIDTH / 2 + 1e-3, join_style="mitre")
    for tail in shapely.get_parts(cell.difference(body)):
        if tail.length > 2 * _TAIL_LENGTH:  # its perimeter runs out and back
            left = cell.difference(tail.buffer(2e-3, join_style="mitre"))
            cell = left if left.geom_type == "Polygon" else cell
    return cell


def _grown(shapes: Geometries, by: float) -> Geometries:
    """Widen shapes all round, keeping their corners sharp."""
    grown = shapely.buffer(shapes, by, join_style="mitre", cap_style="square")
    return np.asarray(shapely.simplify(shapely.set_precision(grown, 1e-4), 0.05))


def _cells(walls: Geometry, widest: float, skin: float) -> tuple[Geometries, Bridges, np.ndarray]:
    """Bridge the doorways, and find the cells that walls and bridges enclose.

    Return the cells, of which the first is the outside; the bridges; and for each bridge, the
    cells on its two sides.
    """
    if walls.is_empty:
        return np.array([walls]), Bridges(*np.empty((4, 0), complex)), np.empty((0, 2))
    walls = shapely.union_all([walls, *end_caps(walls, 2 * skin)])
    # The skin narrows a gap from both sides. The search for the far wall starts 1 mm late and stops
    # 1 mm short, so it needs 2 mm more, and 3 mm in all to have any length.
    reach = max(widest - 2 * skin + 2, 3)
    # Jambs are better evidence than corners. They go first, and then count as walls.
    first = from_jambs(walls, reach)
    second = from_corners(shapely.union_all([walls, *first.polygons()]), reach, 2 * skin)
    bridges = Bridges._make(map(np.concatenate, zip(first, second, strict=True)))
    bridges = _real_doorways(bridges, *_cells_between(walls, bridges))
    cells, sides = _cells_between(walls, bridges)
    return cells, bridges, sides


def _real_doorways(bridges: Bridges, cells: Geometries, sides: np.ndarray) -> Bridges:
    """Take away each doubtful bridge that cuts off less than a room, the least likely first.

    The cells on its two sides then count as one group. A bridge within a group parts nothing.

    The bridges come likeliest first: those from jambs and then those from corners, each in the
    order of `doorways._without_overlaps`. So of two that shut in a scrap of floor, the likelier one
    stays.
    """
    groups, is_room = np.arange(len(cells)), _are_rooms(cells)
    kept = np.ones(len(sides), bool)
    doubtful = np.flatnonzero(~bridges.sure & (sides >= 0).all(axis=1))
    for row in reversed(doubtful.tolist()):
        a, b = groups[sides[row]]
        if not (is_room[a] and is_room[b]):
            kept[row] = False
            groups[groups == b] = a
            is_room[a] = is_room[a] or is_room[b]
    return bridges.take(kept & (groups[sides[:, 0]] != groups[sides[:, 1]]))


def _cells_between(walls: Geometry, bridges: Bridges) -> tuple[Geometries, np.ndarray]:
    """Return the cells, and the one on each side of each bridge, or −1 if it is against a wall."""
    # The margin makes the outside one cell. It reaches furthest left, and so is sorted first.
    world = walls.envelope.buffer(4 * THICKEST, join_style="mitre")
    cells = shapely.get_parts(world.difference(shapely.union_all([walls, *bridges.polygons()])))
    cells = cells[np.argsort(shapely.bounds(cells)[:, 0], kind="stable")]
    # Look a millimetre to each side of each bridge, half way across its doorway.
    step = np.sign(bridges.ends - bridges.starts)
    beside = (
        np.column_stack([bridges.starts - step, bridges.ends + step]) + bridges.sweeps[:, None] / 2
    )
    sides = np.full(beside.size, -1)
    rows, found = shapely.STRtree(cells).query(shapely.points(as_xy(beside.ravel())), "within")
    sides[rows] = found
    return cells, sides.reshape(-1, 2)


def _are_rooms(cells: Geometries) -> np.ndarray:
    """Say which cells are large enough for a room, and mostly wider than any wall.

    Shrinking and growing again leaves the wide part, which must be over 60% of the cell. That rules
    out the hollow of a long wall, which may have the area of a room.
    """
    roomy = np.asarray(shapely.area(cells) >= _LEAST_ROOM)
    cores = shapely.buffer(cells[roomy], -THICKEST / 2, join_style="mitre")
    wide = shapely.buffer(cores, THICKEST / 2, join_style="mitre")
    roomy[roomy] = shapely.area(wide) > 0.6 * shapely.area(cells[roomy])
    return roomy
