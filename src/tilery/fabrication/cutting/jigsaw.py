"""The pieces that a sheet falls into when its tiles are cut by its edge.

A *cut tile* is one that the edge passes through. It leaves one or more *parts*, and the *pieces*
are those and the whole tiles. The *kerf* is the width that the beam burns away.

A *scrap* is a piece too small to keep. It joins the neighbour with which it shares most edge, and
the cuts between the two are left out.

Where a cut passes close to the *rim*, the edge of the puzzle, it leaves a neck that would snap. A
short cut, a *nick*, parts the piece there, and whichever side is then a scrap joins a neighbour.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
import shapely

from tilery.fabrication.cutting.strokes import WELD
from tilery.fabrication.geometry import boundaries, each_mapped, lines, mapped, polygons_of
from tilery.fabrication.kit import Clipped, Kit
from tilery.fabrication.necks import cores, necked
from tilery.model.curve import Floats
from tilery.model.region import Geometries, Geometry
from tilery.model.segments import Points, Rows, Segments, as_points, as_xy

#: The least width of a neck at the rim, in millimetres, unless the tiles are small.
_NECK = 2.0


class Puzzle(NamedTuple):
    #: The edges that are still to cut, and the count of the pieces between them.
    edges: Segments
    pieces: int
    #: For each piece that holds no whole tile: its largest part, and the row of that one's tile.
    rim_parts: Geometries
    rim_rows: Rows


def without_scraps(
    kit: Kit, cut: Clipped, edges: Segments, share: float, kerf: float, rim: Geometry
) -> Puzzle:
    """Join each piece that is under a `share` of a tile to a neighbour.

    Necks at the `rim` are nicked first. A piece that the `kerf` would still cut through at a
    neck joins a neighbour too.

    `cut` is the tiles with what the rim leaves of each, and `edges` are the cuts between them.
    """
    cut_rows = np.flatnonzero(~cut.whole)
    whole_count = int(cut.whole.sum())
    parts, owners = _parts_of(cut, cut_rows)
    if not (share and len(parts)):  # no scrap is to be joined, or no tile is cut
        return Puzzle(edges, whole_count + len(parts), parts, cut_rows[owners])

    parts, sources, nicks = _nicked(parts, rim, min(_NECK, kit.span / 15) + kerf)
    edges = _with_nicks(edges, nicks)
    rows = cut_rows[owners[sources]]
    shapes = kit.shapes_of(cut.tiles)[rows]

    # Only the whole tiles and the edges near the cut tiles can be affected.
    neighbours, near_edges = _near_cut_tiles(kit, cut, edges)
    pieces = np.append(parts, neighbours)
    # The pieces' arcs are flattened, so a true edge's middle may be a little way off them.
    borders, sides = _borders(pieces, edges, near_edges, 3e-4 * kit.span)

    groups = _Groups(pieces, sides, edges.lengths[borders])
    groups.join_scraps(_least_areas(kit, share)[shapes])
    if kerf:
        groups.join_across_necks(parts, kerf)

    still_cut = np.ones(len(edges.starts), bool)
    still_cut[borders] = groups.labels[sides[:, 0]] != groups.labels[sides[:, 1]]
    joins = len(pieces) - len(np.unique(groups.labels))
    alone = groups.without_a_whole_tile(len(parts))
    count = whole_count + len(parts) - joins
    return Puzzle(edges.take(still_cut), count, parts[alone], rows[alone])


def _parts_of(cut: Clipped, rows: Rows) -> tuple[Geometries, Rows]:
    """Return the separate polygons that are left of some tiles, and each one's index in `rows`."""
    left = polygons_of([cut.shapes[number] for number in cut.left[rows]])
    placed = each_mapped(left, 1, cut.tiles.at[rows])
    polygons, owners = shapely.get_parts(placed, return_index=True)
    # Where a corner lies on the rim, rounding can leave its two sides joined by a hair.
    pinched = necked(polygons, 2 * WELD)
    thinned = shapely.buffer(polygons[pinched], -WELD, join_style="mitre", mitre_limit=100)
    polygons[pinched] = thinned
    parts, sources = shapely.get_parts(polygons, return_index=True)
    restored = pinched[sources]
    parts[restored] = shapely.buffer(parts[restored], WELD, join_style="mitre", mitre_limit=100)
    return parts, owners[sources]


def _least_areas(kit: Kit, share: float) -> Floats:
    """Return, for each shape, the area below which a part of it is a scrap.

    The `share` is of the largest tile, but a small shape that is mostly there is no scrap.
    """
    areas = np.array([shape.polygon.area for shape in kit.shapes])
    return np.asarray(share * np.minimum(areas.max(), 2 * areas))


def _near_cut_tiles(kit: Kit, cut: Clipped, edges: Segments) -> tuple[Geometries, Rows]:
    """Return the whole tiles that may touch a cut tile, and the rows of the edges that may."""
    from scipy.spatial import KDTree

    hubs = as_xy(kit.hubs_of(cut.tiles))
    cut_hubs = KDTree(hubs[~cut.whole])
    # A query gives an infinite distance if nothing is within its bound.
    tile_distances = cut_hubs.query(hubs, distance_upper_bound=2 * kit.span)[0]
    edge_distances = cut_hubs.query(as_xy(edges.middles), distance_upper_bound=kit.span)[0]

    tiles = cut.tiles.take(cut.whole & np.isfinite(tile_distances))
    posed = np.array([mapped(kit.shapes[pose.shape].polygon, pose.turn) for pose in kit.poses])
    return each_mapped(posed[tiles.poses], 1, tiles.at), np.flatnonzero(np.isfinite(edge_distances))


def _borders(
    pieces: Geometries, edges: Segments, rows: Rows, tolerance: float
) -> tuple[Rows, Rows]:
    """Find which of some `rows` of edges lie between two pieces, and (n, 2) those pieces.

    They are the two nearest to the edge's middle.
    """
    middles = np.asarray(shapely.points(as_xy(edges.middles[rows])))
    # Shapely indexes the sides of what it is asked about, so the pieces ask and the points answer.
    piece, edge = shapely.STRtree(middles).query(pieces, "dwithin", tolerance)
    # Distances are slow to measure, and matter only where there are more than two to choose from.
    distances, is_crowded = np.zeros(len(edge)), np.bincount(edge)[edge] > 2
    distances[is_crowded] = shapely.distance(middles[edge[is_crowded]], pieces[piece[is_crowded]])
    nearest_first = np.lexsort([distances, edge])
    edge, piece = edge[nearest_first], piece[nearest_first]
    is_nearest = np.diff(edge, prepend=-1) > 0
    has_another = np.diff(edge, append=-1) == 0
    firsts = np.flatnonzero(is_nearest & has_another)
    return rows[edge[firsts]], np.column_stack([piece[firsts], piece[firsts + 1]])


class _Groups:
    """Which pieces stay joined. The parts of cut tiles come first, and then whole tiles."""

    def __init__(self, pieces: Geometries, sides: Rows, lengths: Floats) -> None:
        self._pieces = pieces
        #: Pieces that are joined have the same label.
        self.labels = np.arange(len(pieces))
        #: For each piece, the length of edge that it shares with each neighbour.
        self._shared: defaultdict[int, Counter[int]] = defaultdict(Counter)
        for (a, b), length in zip(sides.tolist(), lengths.tolist(), strict=True):
            self._shared[a][b] += length
            self._shared[b][a] += length

    def join_scraps(self, least_areas: Floats) -> None:
        """Grow each part that is too small, smallest first, until its group is large enough."""
        areas = shapely.area(self._pieces)
        for part in np.argsort(areas[: len(least_areas)], kind="stable").tolist():
            if areas[part] >= least_areas[part]:
                continue
            while areas[self._members(part)].sum() < least_areas[part]:
                label = self._best_neighbour(part)
                if label is None:
                    break  # the group is a whole island of the region
                self.labels[self._members(part)] = label

    def join_across_necks(self, parts: Geometries, kerf: float) -> None:
        """Where the beam would cut a part in two, join it to the neighbour by the lesser end."""
        for part in np.flatnonzero(necked(parts, kerf)).tolist():
            neighbours = list(self._shared[part])
            if not neighbours:
                continue
            lesser_ends = sorted(cores(parts[part], kerf), key=lambda core: core.area)[:-1]
            for end in lesser_ends:
                nearest = neighbours[shapely.distance(end, self._pieces[neighbours]).argmin()]
                self.labels[self._members(part)] = self.labels[nearest]

    def without_a_whole_tile(self, parts: int) -> Rows:
        """Return the largest piece of each group that is made only of the first `parts` pieces."""
        largest_first = np.argsort(-shapely.area(self._pieces[:parts]), kind="stable")
        labels, firsts = np.unique(self.labels[largest_first], return_index=True)
        return largest_first[firsts[~np.isin(labels, self.labels[parts:])]]

    def _members(self, piece: int) -> Rows:
        return np.flatnonzero(self.labels == self.labels[piece])

    def _best_neighbour(self, piece: int) -> int | None:
        """Return the label of the group that shares most edge with a piece's group, if any does."""
        lengths: Counter[int] = Counter()
        for member in self._members(piece).tolist():
            for other, length in self._shared[member].items():
                if self.labels[other] != self.labels[piece]:
                    lengths[self.labels[other]] += length
        return lengths.most_common(1)[0][0] if any(lengths.values()) else None


def _nicked(parts: Geometries, rim: Geometry, width: float) -> tuple[Geometries, Rows, Points]:
    """Part pieces wherever they narrow to under `width` between a cut and the `rim`.

    Return the new pieces, the row in `parts` of each, and each nick's ends, with the rim's last.
    """
    from shapely.ops import split

    rings = [as_points(shapely.get_coordinates(ring)) for ring in boundaries(rim)]
    sides = shapely.STRtree(np.concatenate([lines(ring[:-1], ring[1:]) for ring in rings]))
    # This holds every point of `_narrows` that is within `width` of the rim, and its neighbours.
    verge = rim.boundary.buffer(1.5 * width)
    shapely.prepare(verge)
    found, sources, nicks = [], [], []
    for row, part in enumerate(parts):
        pieces = [part]
        for start, end in _narrows(part, sides, verge, width):
            beyond = 10 * WELD * np.sign(end - start)
            (blade,) = lines(np.array([start - beyond]), np.array([end + beyond]))
            halves = [half for piece in pieces for half in split(piece, blade).geoms]
            if len(halves) == len(pieces) + 1:  # it parts just one piece, in two
                pieces = halves
                nicks.append((start, end))
        found += pieces
        sources += [row] * len(pieces)
    return np.array(found), np.array(sources), np.array(nicks, complex).reshape(-1, 2)


def _narrows(
    part: Geometry, sides: shapely.STRtree, verge: Geometry, width: float
) -> list[tuple[complex, complex]]:
    r"""Find each place where a piece's edge dips within `width` of the rim's `sides`, and its foot.

    The *foot* is the nearest point of the rim, so a nick runs from the place to its foot:

        \     /     the piece's edge
         \   /
          \ /
           +       the place
           :       the nick
        ===+===    the rim, and the foot

    Where the edge runs level with the rim, each end from which it then draws away is such a place.
    Only points in the `verge` of the rim are measured.
    """
    found: list[tuple[complex, complex]] = []
    for ring in boundaries(part):
        xy = shapely.get_coordinates(ring.segmentize(width / 4))[:-1]
        is_near = shapely.contains_xy(verge, xy)
        points = shapely.points(xy[is_near])
        chords = shapely.shortest_line(points, sides.geometries[sides.nearest(points)])
        gaps = np.full(len(xy), 2 * width)
        gaps[is_near] = shapely.length(chords)
        # A dip is a point whose two neighbours are no nearer the rim, and one of them further.
        rises = np.array([np.roll(gaps, 1), np.roll(gaps, -1)]) - gaps
        dips = (rises.min(axis=0) > -WELD) & (rises.max(axis=0) > WELD)
        chords = chords[(dips & (gaps > WELD) & (gaps < width))[is_near]]
        chords = chords[shapely.contains(part, shapely.centroid(chords))]
        for chord in sorted(chords, key=lambda chord: chord.length):
            start, end = as_points(shapely.get_coordinates(chord)).tolist()
            if all(abs(start - other) > width / 2 for other, _ in found):
                found.append((start, end))
    return found


def _with_nicks(edges: Segments, nicks: Points) -> Segments:
    """Add `nicks` to `edges`. Each starts from a node that is exactly on the edge beside it."""
    if not len(nicks):
        return edges
    rows = list(zip(edges.starts.tolist(), edges.ends.tolist(), edges.bulges.tolist(), strict=True))
    chords = shapely.STRtree(lines(edges.starts, edges.ends))
    # No arc strays further than this from its chord.
    reach = float(abs(edges.bulges * (edges.ends - edges.starts)).max()) / 2
    # The rows of the parts that each edge has been divided into, besides its own.
    later = defaultdict[int, list[int]](list)
    for start, foot in nicks.tolist():
        point = shapely.Point(start.real, start.imag)
        near = chords.query(point, "dwithin", reach + _NECK).tolist()
        places = [
            (*_nearest(start, *rows[row]), row, edge)
            for edge in near
            for row in (edge, *later[edge])
        ]
        node, share, row, edge = min(places, key=lambda place: abs(place[0] - start))
        if 0 < share < 1:  # divide the edge at the node, and its arc in proportion
            first, end, bulge = rows[row]
            quarter = np.arctan(bulge)
            rows[row] = first, node, np.tan(share * quarter)
            later[edge].append(len(rows))
            rows.append((node, end, np.tan((1 - share) * quarter)))
        rows.append((node, foot, 0.0))
    starts, ends, bulges = map(np.array, zip(*rows, strict=True))
    return Segments(starts, ends, bulges, np.arange(len(rows)))


def _nearest(point: complex, start: complex, end: complex, bulge: float) -> tuple[complex, float]:
    """Return the place on a segment that is nearest to a `point`, and its share of the way.

    A place that is very near an end becomes that end. `model/curve.py` defines the `bulge`.
    """
    if abs(bulge) < 1e-9:
        share = ((point - start) / (end - start)).real
        place = start + share * (end - start)
    else:
        centre = (start + end) / 2 + 1j * (end - start) * (1 / bulge - bulge) / 4
        middle, angle = (start + end - 1j * bulge * (end - start)) / 2, 4 * np.arctan(bulge)
        share = 0.5 + np.angle((point - centre) / (middle - centre)) / angle
        place = centre + (start - centre) * np.exp(1j * share * angle)
    if 0 < share < 1 and min(abs(place - start), abs(place - end)) > 100 * WELD:
        return place, share
    return (start, 0) if abs(point - start) < abs(point - end) else (end, 1)
