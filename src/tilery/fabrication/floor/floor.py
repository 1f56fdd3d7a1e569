"""A floor or wall with its tiles in place.

The *field* is the region less the gap at its walls. A *cut tile* is one that the field's edge
passes through, and it leaves one or more *pieces*. A *blank* is a new tile to be cut, and may serve
several cut tiles: see `offcuts.py`. A floor may be several *surfaces*, such as walls, each with the
tiling in a place of its own, which share one *order*: the list of tiles to buy.

A tile's *face* is the physical tile, smaller than its outline in the kit by half a joint all round.
`slivers.py` defines a *sliver* and a *neck*, and `kit.py` a tile's *type* and *pose*.

Each laid tile is one *row* of the arrays here. `Floor` works everything out on demand: it lays the
tiles, cuts them to the field, and from that finds the slivers, the areas and the order.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from tilery._runtime import random
from tilery.fabrication.engraving import with_motif
from tilery.fabrication.floor.colours import scattered
from tilery.fabrication.floor.finish import PLAIN, Finish
from tilery.fabrication.floor.folding import Role, letters
from tilery.fabrication.floor.motif import Grouting, engraved_types, motif_on
from tilery.fabrication.floor.offcuts import can_turn, half_turned, shared_blanks
from tilery.fabrication.floor.slivers import SLIVER
from tilery.fabrication.geometry import each_mapped, offset, polygons_of, turning
from tilery.fabrication.kit import Clipped, Kit, Placed, clip
from tilery.fabrication.necks import necked, parted
from tilery.model.colour import Colour
from tilery.model.region import Geometries, Geometry, Region, rings_of
from tilery.model.scene import Layer, Shape, Texture
from tilery.model.segments import Points, Rows, as_points, as_xy


class OrderLine(NamedTuple):
    """What to buy of one shape in one colour."""

    letter: str
    shape: int
    colour: Colour
    whole: int
    cut: int
    #: For each tile that is bought to be cut, the rows of the cut tiles that it serves.
    blanks: list[tuple[int, ...]]
    spares: int
    #: The rows that are cut from their blanks half turned.
    turned: set[int]
    #: The area that its tiles cover, in whole tiles.
    covered: float

    @property
    def from_offcuts(self) -> int:
        return self.cut - len(self.blanks)

    @property
    def total(self) -> int:
        return self.whole + len(self.blanks) + self.spares


class Surface(NamedTuple):
    """One floor or wall, with its own placement of the tiling."""

    region: Region
    field: Geometry
    #: Already in its placement.
    kit: Kit
    #: These are as in its panel: see `folding.py`.
    name: str = ""
    role: Role = Role.FLOOR
    shift: complex = 0j
    run: int = 0


class _Pieces(NamedTuple):
    """The tiles once they are cut to the field, and their necks are parted."""

    laid: Clipped
    #: The rows of the cut tiles, and what is left of each, turned as it lies but not yet slid.
    rows: Rows
    kept: Geometries
    #: How many joints were cut across necks, and the area that they gave to the grout.
    necks: int
    lost: float


@dataclass(frozen=True)
class Floor:
    """The tiles on one or more surfaces, and what to order for them. `region` spans all."""

    region: Region
    surfaces: Sequence[Surface]
    #: The physical tile of each type.
    faces: Sequence[Geometry]
    #: An ink for each colour of the kit's tiles, or for each of `shares`.
    palette: Sequence[Colour]
    #: If given, the inks are scattered over the floor in these proportions, as in format 1.
    shares: Sequence[float] = ()
    #: The least share to order beyond the area that is laid. Waste from cuts counts towards it.
    spare: float = 0.1
    #: The width that a saw takes between two pieces of one blank.
    blade: float = 3.0
    #: A piece is parted where it is narrower than `neck`, by a joint this wide.
    neck: float = 0.0
    joint: float = 3.0
    #: The outline of each tile that is on the floor already, if it has been begun.
    begun: Sequence[Geometry] = ()
    finish: Finish = PLAIN
    #: Whether the tiles have a direction, so that no offcut may be turned.
    directional: bool = False

    @cached_property
    def kit(self) -> Kit:
        """The types, with the poses of each surface in turn. It cannot lay tiles."""
        poses = [pose for surface in self.surfaces for pose in surface.kit.poses]
        return replace(self.surfaces[0].kit, poses=poses)

    @cached_property
    def field(self) -> Geometry:
        return shapely.union_all([surface.field for surface in self.surfaces])

    @cached_property
    def _uncut(self) -> list[Placed]:
        """The tiles that overlap each surface, with their poses numbered as in `kit`."""
        laid = (surface.kit.lay(surface.field) for surface in self.surfaces)
        count = len(self.surfaces[0].kit.poses)
        return [tiles._replace(poses=tiles.poses + n * count) for n, tiles in enumerate(laid)]

    def _clipped(self, drawings: Sequence[Shape]) -> Clipped:
        """Put a drawing of each type on every tile, and cut it to its surface."""
        posed, found = self.kit.posed(drawings), []
        shapes = list(posed)
        for surface, cover in zip(self.surfaces, self._uncut, strict=True):
            one = clip(posed, cover, surface.field)
            # Its cut shapes are numbered after those of the surfaces before it.
            left = np.where(one.whole, one.left, one.left + len(shapes) - len(posed))
            found.append((*one.tiles, left))
            shapes += one.shapes[len(posed) :]
        *tiles, left = map(np.concatenate, zip(*found, strict=True))
        return Clipped(Placed(*tiles), shapes, left)

    @cached_property
    def _pieces(self) -> _Pieces:
        laid = self._clipped(list(map(rings_of, self.faces)))
        shapes, rows = list(laid.shapes), np.flatnonzero(~laid.whole)
        kept = polygons_of([shapes[left] for left in laid.left[rows]])
        area_before, necks = shapely.area(kept).sum(), 0
        pieces, owners = shapely.get_parts(kept, return_index=True)
        with_necks = np.unique(owners[necked(pieces, self.neck)]) if self.neck else ()
        for owner in with_necks:
            before = pieces[owners == owner]
            after = [part for one in before for part in parted(one, self.neck, self.joint) or [one]]
            necks += len(after) - len(before)
            kept[owner] = shapely.multipolygons(np.array(after))
            shapes[laid.left[rows[owner]]] = rings_of(kept[owner])
        lost = float(area_before - shapely.area(kept).sum())
        return _Pieces(laid._replace(shapes=shapes), rows, kept, necks, lost)

    @property
    def laid(self) -> Clipped:
        """Every tile that shows, with what is left of it."""
        return self._pieces.laid

    @cached_property
    def done(self) -> NDArray[np.bool_]:
        """Which rows are whole tiles that are on the floor already, and so are not ordered."""
        is_done = np.zeros(len(self.shapes), bool)
        if len(self.begun):
            hubs = shapely.points(as_xy(self.kit.hubs_of(self.laid.tiles)))
            is_done[shapely.STRtree(self.begun).query(hubs, "within")[0]] = True
        return is_done & self.laid.whole

    @property
    def necks(self) -> int:
        """How many necks were parted."""
        return self._pieces.necks

    @cached_property
    def cuts(self) -> dict[int, Geometry]:
        """For the row of each cut tile, its pieces, where they lie on the unturned tile."""
        rows, kept = self._pieces.rows, self._pieces.kept
        turns_back = np.array([1 / pose.turn for pose in self.kit.poses])
        unturned = each_mapped(kept, turns_back[self.laid.tiles.poses[rows]], 0)
        return dict(zip(rows.tolist(), unturned, strict=True))

    @cached_property
    def shapes(self) -> Rows:
        """The type of each row."""
        return self.kit.shapes_of(self.laid.tiles)

    @cached_property
    def homes(self) -> Rows:
        """The surface of each row."""
        return self.laid.tiles.poses // len(self.surfaces[0].kit.poses)

    @cached_property
    def pieces(self) -> Geometries:
        """Every piece, where it lies on the floor."""
        rows, kept = self._pieces.rows, self._pieces.kept
        return shapely.get_parts(each_mapped(kept, 1, self.laid.tiles.at[rows]))

    @cached_property
    def slivers(self) -> Geometries:
        """The pieces that have less than a tenth of their tile's area."""
        parts = shapely.get_num_geometries(np.array(list(self.cuts.values()), object))
        areas = shapely.area(np.array(self.faces))[self.shapes[list(self.cuts)]]
        return self.pieces[shapely.area(self.pieces) < SLIVER * areas.repeat(parts)]

    @cached_property
    def ground(self) -> dict[int, Points]:
        """The cut tiles that must be *ground*, since a saw cannot cut them, by their rows.

        Each has its inside corners, on the unturned tile. One with none has a curve.
        """
        # A point that is over a micrometre inside its tile is a corner of a cut, not of the tile.
        insides, found = np.array([offset(face, -1e-3) for face in self.faces]), {}
        shapely.prepare(insides)
        corners, owners = shapely.get_coordinates([*self.cuts.values()], return_index=True)
        rows = self._pieces.rows[owners]
        is_inside = shapely.contains_xy(insides[self.shapes[rows]], corners)
        for row in np.unique(rows[is_inside]).tolist():  # in the rest, cuts run straight across
            inside, pieces = insides[self.shapes[row]], self.cuts[row]
            rings = [as_points(ring.points) for ring in rings_of(pieces)]
            points = np.concatenate(rings)
            turns = np.concatenate([turning(ring) for ring in rings])
            on_a_cut = shapely.contains_xy(inside, as_xy(points))
            points, turns = points[on_a_cut], turns[on_a_cut]
            # Turns are in degrees to the left, where the piece is, so an inside corner is negative.
            # A saw can make neither a right turn nor the many slight left ones of a curve.
            if (turns < -0.05).any() or ((turns > 0.05) & (turns < 20)).sum() > 2:
                found[row] = points[turns < -20]
        return found

    @property
    def tile_area(self) -> float:
        whole = shapely.area(np.array(self.faces))[self.shapes[self.laid.whole]].sum()
        return float(whole + sum(pieces.area for pieces in self.cuts.values()))

    @cached_property
    def grout_area(self) -> float:
        """Measure the half of a joint that lies round each tile, and the joints across necks."""
        pairs = zip(self.kit.shapes, self.faces, strict=True)
        joints = [rings_of(shape.polygon.difference(face)) for shape, face in pairs]
        if not any(joints):
            return self._pieces.lost
        clipped = self._clipped(joints)
        areas = shapely.area(polygons_of(clipped.shapes))
        return float(areas[clipped.left].sum()) + self._pieces.lost

    @property
    def gap_area(self) -> float:
        return self.region.polygon.difference(self.field).area

    @cached_property
    def _colours(self) -> Rows:
        """The place in the palette of each row."""
        if not self.shares:
            return self.laid.tiles.colours
        source = self.kit.source
        spacing = abs(self.kit.view.times) * source.shapes.mean_area**0.5
        middles = [complex(*shape.polygon.centroid.coords[0]) for shape in self.kit.shapes]
        turned = np.array([middles[pose.shape] * pose.turn for pose in self.kit.poses])
        centres = self.laid.tiles.at + turned[self.laid.tiles.poses]
        key = random.key(source.arguments["seed"], "floor mix")
        return scattered(centres, self.shapes, spacing, self.shares, key)

    @cached_property
    def lines(self) -> Rows:
        """The line of the order that each row is on."""
        colours = list(dict.fromkeys(self.palette))
        ranks = np.array([colours.index(colour) for colour in self.palette])
        # There is a line for each shape and colour that is in use, by shape and then by colour.
        keys = self.shapes * len(colours) + ranks[self._colours]
        lines: Rows = np.cumsum(np.bincount(keys) > 0)[keys] - 1
        return lines

    @cached_property
    def order(self) -> list[OrderLine]:
        """What to buy: a line for each shape in each colour."""
        return [self._order_line(line) for line in range(self.lines.max() + 1)]

    def _order_line(self, line: int) -> OrderLine:
        rows = np.flatnonzero(self.lines == line)
        cut = rows[~self.laid.whole[rows]].tolist()
        whole = len(rows) - len(cut) - int(self.done[rows].sum())
        shape, colour = int(self.shapes[rows[0]]), self.palette[self._colours[rows[0]]]
        face = self.faces[shape]
        may_turn = not self.directional and can_turn(face)
        blanks, turned = shared_blanks(
            self.cuts, self._by_tile(cut), face, self.blade, may_turn=may_turn
        )
        covered = whole + sum(self.cuts[row].area for row in cut) / face.area
        allowed = math.ceil(round((1 + self.spare) * covered, 6))
        spares = max(allowed - whole - len(blanks), 0)
        return OrderLine(
            letters(line), shape, colour, whole, len(cut), blanks, spares, turned, covered
        )

    def _by_tile(self, rows: list[int]) -> list[list[int]]:
        """Group the rows that are one tile of the pattern, on either side of a corner."""
        tiles, poses = self.laid.tiles, len(self.surfaces[0].kit.poses)
        groups = defaultdict(list)
        shifts = np.array([surface.shift for surface in self.surfaces])[self.homes[rows]]
        # The odd shift keeps tiles at round places off the boundaries of rounding.
        places = np.round(tiles.at[rows] - shifts + (0.00318 + 0.00318j), 1)
        for row, at in zip(rows, places.tolist(), strict=True):
            groups[self.surfaces[self.homes[row]].run, tiles.poses[row] % poses, at].append(row)
        return [*groups.values()]

    def on_blank(self, row: int, part: Geometry | None = None) -> Geometry:
        """Return a cut tile's pieces, or any other `part` of it, as they lie on its blank."""
        part = self.cuts[row] if part is None else part
        is_turned = row in self.order[self.lines[row]].turned
        return half_turned(part, self.faces[self.shapes[row]]) if is_turned else part

    @cached_property
    def course_joints(self) -> list[float]:
        """The y of each level joint that runs through all the walls, if they are in courses."""
        walls = [n for n, surface in enumerate(self.surfaces) if surface.role is Role.WALL]
        tiles = self.laid.tiles.take(np.isin(self.homes, walls))
        bounds = shapely.bounds(polygons_of(self.kit.posed()))[tiles.poses]
        bottoms, tops = (np.unique((tiles.at.imag + bounds[:, y]).round(2)) for y in (1, 3))
        in_courses = len(bottoms) == len(tops) and np.allclose(bottoms[1:], tops[:-1], 0, 0.02)
        return bottoms[1:].tolist() if in_courses else []

    @cached_property
    def begun_border(self) -> Shape:
        """The outline of the tiles that are on the floor already."""
        # Growing them by a hair closes the cracks that rounding leaves between them.
        grown = [offset(tile, self.kit.span / 1e4) for tile in self.begun]
        return rings_of(shapely.union_all(grown))

    @cached_property
    def texture(self) -> Texture | None:
        """The material on the shapes of `laid`, if there is a photo of it."""
        return self.finish.texture(self.kit, self.laid)

    @cached_property
    def motif(self) -> list[Layer]:
        """The layers of the tiles' motif, if they have one."""
        decoration, layers = self.finish.decoration, list[Layer]()
        if not decoration.shows_on(self.kit.source):
            return layers
        fills = np.array([line.colour for line in self.order])[self.lines]
        grouting = Grouting(self.faces, self.finish.grout)
        for number, surface in enumerate(self.surfaces):
            colours = {key: int(fills[row]) for key, row in self._rows_on(number).items()}
            layers += motif_on(surface.kit, surface.field, decoration, colours, grouting)
        return layers

    @cached_property
    def arts(self) -> tuple[Rows, list[Shape]]:
        """The number of each row's engraving, and those, as they lie on the unturned tiles."""
        decoration, numbers = self.finish.decoration, np.zeros(len(self.shapes), np.intp)
        if not decoration.shows_on(self.kit.source):
            return numbers, [()]
        engraved = with_motif(self.surfaces[0].kit, decoration, lines=True)
        for number, surface in enumerate(self.surfaces):
            types = engraved_types(surface.kit, surface.field, engraved)
            for key, row in self._rows_on(number).items():
                numbers[row] = types[key]
        return numbers, [shape.art for shape in engraved.shapes]

    def _rows_on(self, surface: int) -> dict[tuple[int, complex], int]:
        """Find the rows of one surface, by their poses in its own kit and their places."""
        rows = np.flatnonzero(self.homes == surface)
        tiles = self.laid.tiles.take(rows)
        poses = tiles.poses % len(self.surfaces[surface].kit.poses)
        keys = zip(poses.tolist(), tiles.at.tolist(), strict=True)
        return dict(zip(keys, rows.tolist(), strict=True))
