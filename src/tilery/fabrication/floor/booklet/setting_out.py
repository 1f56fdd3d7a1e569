"""The pages that say how to mark out a floor with a tape measure, before any tile is laid.

Each surface gets a map of its numbered walls, its chalk lines and its start tile, and then their
measurements. Two corners of the start tile, P and Q, are measured from the walls. `floor/marks/`
decides where all these are; this module only draws them and puts them into words.

In the page's functions, sizes are millimetres of paper; `view` maps a point of the floor to there.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import shapely

from tilery.fabrication.floor.booklet import scales
from tilery.fabrication.floor.booklet.labels import Labeller
from tilery.fabrication.floor.booklet.page import ACCENT, BOLD, FAINT, GREY, Flow, Page, View, line
from tilery.fabrication.floor.booklet.sections import Sections, direction, draw_chalk
from tilery.fabrication.floor.folding import Role
from tilery.fabrication.floor.marks import SettingOut
from tilery.fabrication.floor.marks.chalk import SPINE, ChalkLine
from tilery.fabrication.floor.marks.start import Wall
from tilery.fabrication.floor.walls import NOISE, Stretch
from tilery.fabrication.geometry import boundaries, lines, mapped, without_holes
from tilery.model.colour import NONE
from tilery.model.curve import Curve
from tilery.model.lengths import Units
from tilery.model.region import Geometry
from tilery.model.scene import Box, Stroke
from tilery.model.segments import Points, as_points, as_xy

#: The least height of a map, and the room round it for labels.
_LEAST_MAP, _BORDER = 105.0, 7.0
#: Tiles that would span less than this are left off the map.
_LEAST_TILE = 3.0
#: The radius of the badge that has a wall's number.
_BADGE = 2.4
#: A map is crowded if more of its walls than this are shorter than a badge is wide.
_MOST_SHORT = 3
#: Steps from a wall that runs to the right, to where its badge may stand. The floor is above it.
_IN_FRONT = np.outer([4.5, 6.5, 9, 12, 16], np.exp(1j * np.radians([90, 60, 120, 35, 145])))
_TO_BADGE = np.append(-_IN_FRONT, _IN_FRONT)


class _Words(NamedTuple):
    """What a surface's page says, in the order that it says it."""

    note: str
    #: The table of the walls' lengths. An upright wall has none.
    walls: Sequence[Sequence[str]]
    instructions: Iterable[str]
    #: The table of the chalk lines, and where its columns stand.
    lines: Sequence[Sequence[str]]
    columns: Sequence[float]
    #: Says how far a point is from the surface's edges.
    locate: Callable[[complex], str]


def pages(blank: Page, sections: Sections, marks: SettingOut) -> list[Page]:
    if not marks.is_needed:
        return []
    surface, units = sections.floor.surfaces[marks.surface], blank.units
    region = surface.region
    heading = ": ".join(filter(None, ["Setting out", sections.surface_name(marks.surface)]))
    doorways = [
        doorway
        for doorway in sections.floor.region.doorways
        if region.polygon.dwithin(shapely.Point(doorway.points[0]), 1)
    ]
    diagonal: list[complex] = []
    if surface.role is Role.WALL:  # a level keeps its lines square
        words, check = _of_a_wall(sections, marks), ""
    else:
        check, diagonal = _squareness(marks, region.polygon, units)
        words = _of_a_floor(sections, marks, has_doorways=bool(doorways))
    note, instructions = words.note, " ".join(words.instructions)
    start = " ".join(_start_measures(sections, marks, words.locate))

    def set_the_words(flow: Flow) -> None:
        xs = [flow.page.body.width * column / 4 + x for column in range(4) for x in (0, 14)]
        flow.table(xs, words.walls, 4.8)
        flow.paragraphs([instructions])
        flow.need(min(4.8 * len(words.lines), _LEAST_MAP))  # so that a short table is not split
        flow.table(words.columns, words.lines, 4.8)
        flow.paragraphs(filter(None, [check, start]))

    # A trial tells how much of the page the words leave for the map.
    trial, body = Flow(blank, heading, note), blank.body
    set_the_words(trial)
    spare = trial.y - body.y0 if len(trial.pages) == 1 else 0
    room = body._replace(y0=body.y1 - max(spare, _LEAST_MAP))

    def scale_in(box: Box) -> float:
        return scales.to_fit(region.box, box.grown(-_BORDER), units)

    short = [wall for wall in marks.walls if scale_in(room) * wall.line.length < 2 * _BADGE]
    if surface.role is Role.FLOOR and len(short) > _MOST_SHORT:
        # The map may then fill a page, even one on its side, and the words run on to the next.
        blank = max(blank, blank.turned(), key=lambda paper: scale_in(paper.body))
        room = blank.body
    flow, scale = Flow(blank, heading, note), scale_in(room)
    frame = room._replace(y0=room.y1 - scale * region.box.height - 2 * _BORDER)
    view = View.fitting(region.box, frame, scale)
    _draw_map(Labeller(flow.page, frame), view, sections, marks, diagonal)
    flow.page.draw(view.shape(doorways), Stroke(ACCENT, 1.0))
    flow.page.scale_bar(scale)
    flow.y = frame.y0 - 2
    set_the_words(flow)
    return flow.pages


def _draw_map(
    labeller: Labeller,
    view: View,
    sections: Sections,
    marks: SettingOut,
    diagonal: Sequence[complex],
) -> None:
    page, floor = labeller.page, sections.floor
    region = floor.surfaces[marks.surface].region
    if view.scale * floor.kit.span > _LEAST_TILE:
        rows = np.flatnonzero(floor.homes == marks.surface)
        page.layers.append(sections.layer(view, rows, NONE, Stroke(FAINT, 0.1)))
    page.draw(view.shape(region.rings), BOLD)
    outline = mapped(region.polygon.boundary, view.scale, view.plus).segmentize(1.5)
    for point in as_points(shapely.get_coordinates(outline)).tolist():  # so that no label hides it
        labeller.take(point, 0.2 + 0.2j)
    if diagonal:
        tips = [view.point(tip) for tip in diagonal]
        page.draw([line(*tips)], Stroke(GREY, 0.25))
        page.draw([Curve.circle(tip.real, tip.imag, 0.7) for tip in tips], None, GREY)
        for tip in tips:
            labeller.take(tip, 1 + 1j)
    sections.draw_start(labeller, view, marks)
    draw_chalk(labeller, view, marks, region.box.grown(1))
    if floor.surfaces[marks.surface].role is Role.FLOOR:
        _number_walls(labeller, view, marks.walls, region.polygon)


def _number_walls(
    labeller: Labeller, view: View, walls: Sequence[Stretch], polygon: Geometry
) -> None:
    """Give each wall a badge, on a leader. Short walls go first, since they have least choice."""
    drawn = mapped(polygon, view.scale, view.plus)
    for wall in sorted(walls, key=lambda wall: wall.line.length):
        feet, places = _places_for_number(wall, drawn, view)
        badge = labeller.badge(str(wall.number), places, _BADGE)
        foot = complex(feet[abs(places - badge).argmin()])
        labeller.leader(foot, badge)
        for point in np.linspace(foot, badge, 12).tolist():  # so that no later badge hides it
            labeller.take(point, 0.3 + 0.3j)


def _places_for_number(wall: Stretch, drawn: Geometry, view: View) -> tuple[Points, Points]:
    """List places on the paper for a wall's badge, best first, after the foot of each one's leader.

    `drawn` is the floor on the paper.
    """
    # A pair of close points, at its middle and at its quarters, gives the wall's direction there.
    shares = np.add.outer([0.5, 0.25, 0.75], [-0.001, 0.001]).ravel()
    along = shapely.line_interpolate_point(wall.line, shares, normalized=True)
    a, b = as_points(shapely.get_coordinates(along)).reshape(-1, 2).T
    feet = np.repeat(view.point((a + b) / 2), len(_TO_BADGE))
    steps = np.outer(np.sign(b - a), _TO_BADGE).ravel()
    places = feet + steps

    outline = drawn.boundary
    shapely.prepare(outline)
    hides_a_wall = shapely.dwithin(outline, shapely.points(as_xy(places)), _BADGE + 0.4)
    crosses_a_wall = shapely.intersects(outline, lines(feet + 0.1 * steps, places))
    # On the floor a badge hides chalk lines, so one that is off it may be 5 mm further away.
    remoteness = abs(steps) + np.where(shapely.contains_xy(drawn, as_xy(places)), 5, 0)
    best_first = np.lexsort([remoteness.round(3), crosses_a_wall, hides_a_wall])
    return feet[best_first], places[best_first]


def _of_a_floor(sections: Sections, marks: SettingOut, *, has_doorways: bool) -> _Words:
    units = sections.units
    # A tape may end on a wall, despite noise in the drawing.
    room = sections.floor.surfaces[marks.surface].region.polygon.buffer(NOISE)
    shapely.prepare(room)
    headings = ["Line", "Place", "One end", "The other end", "Length"]
    return _Words(
        "Measure the walls first. If they differ from these by more than the gap, plan again.",
        _wall_lengths(marks, units),
        _instructions(sections, marks, has_doorways),
        [headings, *(_chalk_row(chalk, marks, room, units) for chalk in marks.chalk.lines)],
        [0, 11, 58, 113, -0.1],
        partial(_from_the_walls, marks, units),
    )


def _of_a_wall(sections: Sections, marks: SettingOut) -> _Words:
    """Measure everything on an upright wall from the floor and from its left end."""
    surface, tape = sections.floor.surfaces[marks.surface], sections.units.tape
    box, floor_line = surface.region.box, marks.chalk.axis.start.imag

    def along(x: float) -> str:
        return f"{tape(x - box.x0)} from the left end" if x - box.x0 >= 1 else "at the left end"

    def up(y: float) -> str:
        return f"{tape(y - floor_line)} up" if y - floor_line >= 1 else "at the bottom"

    def locate(point: complex) -> str:
        return f"{along(point.real)} and {up(point.imag)}"

    # A door or a window breaks a line into runs, which a level joins up.
    rows: dict[tuple[str, str, str], None] = {}
    for name, _, (start, end) in marks.chalk.lines:
        if abs((end - start).imag) < 0.5:
            rows[name, "Level", up(start.imag)] = None
        elif abs((end - start).real) < 0.5:
            rows[name, "Plumb", along(start.real)] = None
        else:
            rows[name, "Slant", f"One end {locate(start)}"] = None
            rows[name, "", f"The other {locate(end)}"] = None

    instructions = [
        f"The wall is {tape(box.width)} long and {tape(box.height)} high. Measure up from the "
        "bottom of the lowest wall, and draw each line with a level, not from the "
        "corners. Fix a batten under the first whole tiles, and cut the bottom row last.",
        *_on_the_joints(marks),
    ]
    for ring in boundaries(surface.region.polygon)[1:] if surface.region.parts == 1 else ():
        hole = Box(*ring.bounds)
        instructions.append(
            f"An opening of {tape(hole.width)} by {tape(hole.height)} begins "
            f"{locate(complex(hole.x0, hole.y0))}."
        )
    note = "Measure the wall first. If it differs from this by more than the gap, plan again."
    return _Words(
        note, [], instructions, [["Line", "Draw it", "Place"], *rows], [0, 14, 32], locate
    )


def _wall_lengths(marks: SettingOut, units: Units) -> list[list[str]]:
    """Make a table of the walls' lengths, four to a row."""
    tape = units.tape
    cells = []
    for wall in marks.walls:
        length = tape(wall.line.length)
        cells += [f"Wall {wall.number}", length if wall.straight else f"{length} round"]
    cells += [""] * (-len(cells) % 8)  # to fill the last row
    return [["Walls, from corner to corner", *[""] * 7], *np.reshape(cells, (-1, 8)).tolist()]


def _instructions(sections: Sections, marks: SettingOut, has_doorways: bool) -> Iterator[str]:
    if marks.start.real_walls:
        yield "Mark both ends of each line on the walls, and snap it."
    else:
        yield (
            "This outline has no two straight walls to measure from. Snap two lines at right "
            "angles through the middle of its width and its height, and measure the others from "
            "those."
        )
    yield from _on_the_joints(marks)
    if has_doorways:
        yield "Doorways are red; the floor stops at the near face of their wall."
    for wall in marks.walls:
        is_round_hole = wall.points[0] == wall.points[-1] and not shapely.is_ccw(wall.line)
        if is_round_hole:
            centre = complex(*wall.line.centroid.coords[0])
            if where := sections.whereabouts(centre, marks):
                yield f"The middle of hole {wall.number} is {where}."


def _on_the_joints(marks: SettingOut) -> Iterator[str]:
    """Say how the lines lie among tiles in rows."""
    on_joints = marks.chalk.on_joints
    if on_joints is None:
        return
    if len(on_joints) == 2:
        yield "Each x and y line is on the middle of a joint, and may cross tiles beyond it."
    elif on_joints:
        across = "y" if on_joints[0] == "x" else "x"
        yield (
            f"Each {on_joints[0]} line runs down the middle of joints, and each {across} line "
            "through points where joints meet."
        )
    else:
        yield "Each line runs through points where joints meet."
    if any(chalk.name == SPINE for chalk in marks.chalk.lines):
        yield "The points of the herringbone lie on the spine; lay outward from it."


def _chalk_row(chalk: ChalkLine, marks: SettingOut, room: Geometry, units: Units) -> list[str]:
    """Give a chalk line's name, its place, where each end meets a wall, and its length."""
    ends = [_on_a_wall(end, chalk, marks, units) for end in chalk.run]
    length = units.tape(abs(chalk.run.end - chalk.run.start))
    return [chalk.name, _place(chalk, marks, room, units), *ends, length]


def _place(chalk: ChalkLine, marks: SettingOut, room: Geometry, units: Units) -> str:
    """Say how far a line is from a wall that it runs beside, or else from the floor's middle."""
    foot = chalk.run.feet(np.array([marks.chalk.axis.start]))[0]
    step = complex(foot - marks.chalk.axis.start)
    if not marks.start.real_walls:
        if abs(step) < 1:
            return "through the middle"
        return f"{units.tape(abs(step))} {direction(step)} the middle"
    straight = {Wall(*wall.points.tolist()): wall.number for wall in marks.walls if wall.straight}
    gaps = {wall: wall.frame(np.array(chalk.run)).imag for wall in straight}
    parallel = [wall for wall in straight if np.ptp(gaps[wall]) < NOISE]
    # Errors add up least if all lines are measured from the start tile's walls, or from long ones.
    parallel.sort(key=lambda wall: (wall not in marks.start.walls, -abs(wall.end - wall.start)))
    for wall in parallel:
        if _tape_reaches(wall, chalk.run, room):
            return f"{units.tape(gaps[wall].mean())} from wall {straight[wall]}"
    return "see its ends" if parallel else "at a slant"


def _tape_reaches(wall: Wall, run: Wall, room: Geometry) -> bool:
    """Say whether a tape can run square from a wall to a line beside it, within a `room`."""
    ends = wall.frame(np.array(run))
    low, high = max(ends.real.min(), 0), min(ends.real.max(), abs(wall.end - wall.start))
    if high - low < NOISE or ends.imag.min() < 0:
        return False
    feet = wall.start + np.linspace(low, high, 7)[1:-1] * np.sign(wall.end - wall.start)
    return bool(shapely.covers(room, lines(feet, run.feet(feet))).any())


def _squareness(marks: SettingOut, polygon: Geometry, units: Units) -> tuple[str, list[complex]]:
    """Say how to check that the grid is square, if two lines cross, and give the tape's ends."""
    # A tape passes over a drain, but not through a wall.
    floor = without_holes(polygon)
    shapely.prepare(floor)
    if diagonal := marks.chalk.diagonal(floor):
        (*first, a), (*second, b) = diagonal
        return (
            f"The grid is square if, from where {' crosses '.join(first)} to where "
            f"{' crosses '.join(second)}, it is {units.tape(abs(a - b))}."
        ), [a, b]
    if triangle := marks.chalk.triangle(floor, units):
        (x, corner, a), (y, _, b) = triangle
        leg = units.tape(abs(a - corner))
        return (
            f"Mark {x} at {leg} {direction(a - corner)} {y}, and {y} at {leg} "
            f"{direction(b - corner)} {x}. The grid is square if, from mark to mark, it is "
            f"{units.tape(abs(a - b))}."
        ), [a, b]
    return "", []


def _on_a_wall(point: complex, chalk: ChalkLine, marks: SettingOut, units: Units) -> str:
    """Say how far along its wall the end of a line is."""
    if (wall := marks.wall_at(point)) is None:
        return "on a short wall"
    if not wall.straight:
        return f"wall {wall.number}"
    # Both ends are measured from one side, so the line is true even if the far wall is not.
    ends = wall.points[[0, -1]]
    origin = marks.chalk.axis.start
    across = ((ends - origin) / (chalk.run.end - chalk.run.start)).imag
    corner = ends[abs(across).argmin()]
    others = (one for one in marks.walls if one is not wall)
    adjoining = (one for one in others if abs(one.points[[0, -1]] - corner).min() < NOISE)
    other = next(adjoining, None)
    whence = f"from wall {other.number}" if other else f"{direction(point - corner)} its end"
    return f"wall {wall.number}, {units.tape(abs(point - corner))} {whence}"


def _from_the_walls(marks: SettingOut, units: Units, point: complex) -> str:
    """Say how far a point is from the start tile's two walls, if the floor has any."""
    gaps = []
    for wall in marks.start.walls if marks.start.real_walls else ():
        if numbered := marks.wall_at((wall.start + wall.end) / 2):
            gap = wall.frame(np.array([point]))[0].imag
            gaps.append(f"{units.tape(gap)} from wall {numbered.number}")
    return " and ".join(gaps)


def _start_measures(
    sections: Sections, marks: SettingOut, locate: Callable[[complex], str]
) -> Iterator[str]:
    """Say where P and Q are: from the surface's edges, and from the chalk lines."""
    start = marks.start
    yield f"Start with the tile that is outlined in red, in section {sections.holding(start.row)}."
    for name, corner in zip("PQ", start.corners.tolist(), strict=True):
        if ways := list(filter(None, [locate(corner), sections.whereabouts(corner, marks)])):
            yield f"Corner {name} is {', or '.join(ways)}."
