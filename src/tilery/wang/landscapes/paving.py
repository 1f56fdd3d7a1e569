"""Running rivers and roads across a survey.

The terrain is laid out once, to find their ways. They are then *given* to the survey, which lays it
out again round them. A *stream* is the part of a river that is on land. Where a road crosses one,
the stream makes way for a *ford*, or else the road becomes a bridge.

`surveying` defines points, the *root*, the *band* and the draws of a survey's key.
"""

import numpy as np
from numpy.typing import NDArray

from tilery._runtime.random import draw, numpy_generator
from tilery.errors import InputError
from tilery.model.maps.tileset import Labels
from tilery.wang.landscapes.roads import Rivers, Road
from tilery.wang.landscapes.routing import Costs, RowColumn, route, route_to_any
from tilery.wang.landscapes.surveying import FREE, Survey, having
from tilery.wang.search.pieces import Mask, pieces, spread

#: What it costs a road to come near an earlier one of another terrain. Open ground costs about 1.
_CROSSING = 2
#: What it costs a road with chosen stops to follow one of its own terrain, and not run beside it.
_ON_A_ROAD = 0.2
#: What it costs to cross a point that is to be kept off.
_SHUNNED = 1e5
#: The most of their terrain's share that rivers may take from the lakes.
_DRAINED = 0.5
#: Springs and stops are picked from so many random cells.
_CANDIDATES = 2048
#: Stops keep away from other terrains only while that leaves so many cells for each.
_SITES_PER_STOP = 100

Positions = NDArray[np.intp]


class Paver:
    """Gives a survey its rivers, and then each road in turn, on a map of so many `cells`."""

    def __init__(self, survey: Survey, shares: dict[int, float], cells: tuple[int, int]) -> None:
        self.survey, self.shares = survey, shares
        self.labels = survey.terrain(shares)
        self.on_map = slice(cells[0]), slice(cells[1])
        self.paved = np.zeros(survey.shape, np.bool_)
        self.streams, self.lakes = self.paved.copy(), self.paved.copy()
        self.rivers: Rivers | None = None
        #: The stops of each road so far.
        self.stops: list[list[RowColumn]] = []
        self.chance = numpy_generator(draw(survey.key, -4))

    def run_rivers(self, rivers: Rivers) -> None:
        """Run each river from the point furthest inland down to a lake, or to an earlier river."""
        from scipy.ndimage import distance_transform_edt

        survey, self.rivers = self.survey, rivers
        land = self._land(self.labels, rivers.water)
        self.lakes = ~land
        if not self.lakes[self.on_map].any() or not (land & survey.whole_cells()).any():
            raise InputError(
                "a `river` needs both land and water to run to; change `shares`, or use a "
                "larger `shape`"
            )
        costs = self._costs_downhill(land, rivers.water)
        mouths = self._deep_water(rivers.water)[self.on_map]
        springs = self._candidates(_interior(land & survey.whole_cells(), survey, 2))
        # The rim counts too, or most springs would be in the corners.
        from_rim = np.minimum(springs, np.subtract(costs.shape, 1) - springs).min(axis=1)
        inland = np.minimum(distance_transform_edt(land)[*springs.T], 3 * from_rim)
        for _ in range(rivers.number):
            y, x = springs[inland.argmax()].tolist()
            course = route_to_any(costs, (y, x), mouths)
            mouths |= course
            inland = np.minimum(inland, _distances(springs, np.argwhere(course)))
            points = self._points_of(course)
            self._pave(rivers.water, points)
            self.streams |= points & land
        if self.streams.sum() > _DRAINED * self.lakes.sum():
            raise InputError(
                "the rivers would take most of the water; give it more of `shares`, or ask for "
                "fewer `rivers`"
            )
        self.paved = self.streams.copy()
        survey.watered = rivers.water

    def _deep_water(self, water: int) -> Mask:
        """Mark where lakes are sure to be, once they have shrunk by what the rivers take."""
        wet = self.shares[water]
        growth = 1 + _DRAINED * wet / (1 - wet)
        drier = {label: share * growth for label, share in self.shares.items()}
        drier[water] = (1 - _DRAINED) * wet
        deep = self.lakes & ~self._land(self.survey.terrain(drier), water)
        return _interior(deep if deep[self.on_map].any() else self.lakes, self.survey, 1)

    def _costs_downhill(self, land: Mask, water: int) -> Costs:
        """Price each cell, so that a river winds along valleys and goes round higher terrains.

        The cost of reaching water is then the land's height. It has no pits, and every step of
        the cheapest way is down.
        """
        survey = self.survey
        bumps = survey.noise(draw(survey.key, -5), survey.scale / 6)
        costs: Costs = np.exp(1.5 * bumps, dtype=np.float64)
        for label in survey.parents:
            costs[self.labels == label] *= 1 + survey.gap(label, water)
        costs[~land] /= 4
        costs[~_off_the_rim(survey.shape, 3)] *= 10  # or it would often run along that
        costs[land & ~survey.open] = _SHUNNED
        return costs[self.on_map]

    def lay_road(self, road: Road) -> None:
        labels = self.labels
        others = self.paved & (labels != road.paving)
        shunned = having(labels, road.shunned) | (self.survey.barred(labels, road) & ~self.paved)
        if self.rivers and road.paving != self.rivers.water:
            shunned = (shunned & ~self.streams) | self.lakes
        if isinstance(road.stops, int):
            if not shunned.any():  # nothing says which terrain is water, so keep to the main one
                shunned = (labels != self._home(~shunned)) & ~self.paved
            network = self.paved & ~others
            stops = self._chosen_stops(road.stops, ~shunned, network)
            costs = self._costs(shunned, others)
            costs[network] = _ON_A_ROAD
        else:
            stops, costs = road.stops, self._costs(shunned, others)
        self.stops.append(stops)
        points = self._points_of(route(costs[self.on_map], stops))
        if self.rivers and self.rivers.bridge is not None and road.paving != self.rivers.water:
            reach = self.survey.gap(road.paving, self.rivers.water) + 1
            span = points & spread(self.streams, self.survey.wraps, reach)
            self.survey.given[span] = self.rivers.bridge
            points &= ~span
        self._pave(road.paving, points)

    def _chosen_stops(self, count: int, land: Mask, network: Mask) -> list[RowColumn]:
        """Spread stops over the largest piece of `land`. One is a stop of the `network` so far."""
        if not (land := land & self.survey.whole_cells()).any():
            raise InputError("there is no land for a `road`; change `shares` or `avoid`")
        numbered = pieces(land, self.survey.wraps)
        land = numbered == np.bincount(numbered[land]).argmax()
        sites = land & (self.labels == self._home(land)) & _off_the_rim(land.shape, 1)
        room, depth = _SITES_PER_STOP * count, 2 * self.survey.band + 1
        sites = _interior(sites if sites.sum() >= room else land, self.survey, depth, room)
        candidates = self._candidates(sites)
        earlier = [stop for stops in self.stops for stop in stops]
        junctions = [stop for stop in earlier if land[stop] and network[stop]]
        junctions = junctions or [_cell(candidates[0])]
        stops = [junctions[self.chance.integers(len(junctions))]]
        while len(stops) < count:
            clearance = _distances(candidates, np.array([*earlier, *stops]))
            if not clearance.any():
                raise InputError("there is too little land for so many `stops`; ask for fewer")
            # The furthest would always be in a corner, so take the first that is nearly so.
            stops.append(_cell(candidates[(clearance >= 0.7 * clearance.max()).argmax()]))
        return _in_a_line(stops)

    def _home(self, among: Mask) -> int:
        """Return the commonest terrain of some points."""
        return int(np.bincount(self.labels[among], minlength=1).argmax())

    def _land(self, labels: Labels, water: int) -> Mask:
        """Mark the dry pieces that have the main terrain, and so not the deeps within a sea."""
        dry = labels != water
        numbered = pieces(dry, self.survey.wraps)
        home = self._home(self.labels != water)
        return np.isin(numbered, np.unique(numbered[dry & (labels == home)]))

    def _candidates(self, points: Mask) -> Positions:
        """List some of the cells at these points, in a random order."""
        cells = points[self.on_map]
        places = np.flatnonzero(cells) if cells.any() else np.arange(cells.size)
        picked = self.chance.choice(places, min(_CANDIDATES, len(places)), replace=False)
        return np.column_stack(np.divmod(picked, cells.shape[1]))

    def _costs(self, shunned: Mask, other_roads: Mask) -> Costs:
        """Price each point, so that a road winds a little, and likes the root and open ground."""
        survey, band = self.survey, self.survey.band
        costs = survey.roughness.copy()

        def charge(cost: float, near: Mask, room: int) -> None:
            if near.any():
                np.add(costs, cost, out=costs, where=spread(near, survey.wraps, room))

        charge(2, self.labels != survey.root, 2)
        # What is shunned may be crossed at a great cost. To pass near it costs less and less.
        for room, cost in ((0, _SHUNNED), (1, 1e4), (2 * band, 1e3), (2 * band + 1, 5)):
            charge(cost, shunned, room)
        charge(_CROSSING, other_roads, 3 * band)  # so it crosses squarely, or keeps away
        return costs

    def _points_of(self, cells: Mask) -> Mask:
        """Mark the open points of some cells."""
        return self.survey.points_of(cells) & self.survey.open

    def _pave(self, paving: int, points: Mask) -> None:
        """Give points to a road. What was given before makes room for it, as a river for a ford."""
        survey = self.survey
        for label in survey.parents:
            if (gap := survey.gap(paving, label)) and (there := survey.given == label).any():
                survey.given[there & survey.open & spread(points, survey.wraps, gap)] = FREE
        survey.given[points] = self.labels[points] = paving
        self.paved |= points


def _off_the_rim(shape: tuple[int, ...], width: int) -> Mask:
    inner = np.zeros(shape, np.bool_)
    inner[width:-width, width:-width] = True
    return inner


def _interior(points: Mask, survey: Survey, depth: int, least: int = 1) -> Mask:
    """Peel up to `depth` rings off some points, but leave at `least` so many."""
    for _ in range(depth):
        inner = ~spread(~points, survey.wraps)
        if np.count_nonzero(inner[:-1, :-1]) < least:
            break
        points = inner
    return points.copy()


def _distances(cells: Positions, others: Positions) -> NDArray[np.float64]:
    """Give each of `cells` its distance from the nearest of the `others`."""
    nearest = np.full(len(cells), np.inf)
    for other in others:
        np.minimum(nearest, np.hypot(*(cells - other).T), out=nearest)
    return nearest


def _cell(position: Positions) -> RowColumn:
    return int(position[0]), int(position[1])


def _in_a_line(stops: list[RowColumn]) -> list[RowColumn]:
    """Order stops so that a road does not double back, putting each where it adds least."""
    line = stops[:1]
    for stop in stops[1:]:
        trials = ([*line[:at], stop, *line[at:]] for at in range(len(line) + 1))
        line = min(trials, key=lambda way: float(np.hypot(*np.diff(way, axis=0).T).sum()))
    return line
