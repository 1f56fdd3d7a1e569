"""Why a rule whose children overhang was not proved, in words and as something to draw.

It is *faulty* only if tiles are seen to overlap, or to leave a gap. Otherwise it may well be right,
and is *unsupported*. All of this is in floats, since it proves nothing.

`meetings` defines kinds of cell. A parent is *inflated* when it is enlarged by the rule's
inflation, to the size at which its children are laid on it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from tilery.errors import InputError
from tilery.tilings.geometry.numbers import Integers
from tilery.tilings.substitution.rulefiles.meetings import Cell
from tilery.tilings.substitution.rulefiles.pairs import Overlap
from tilery.tilings.substitution.rulefiles.proof import first_overhang, is_meant_to_overhang
from tilery.tilings.substitution.rulefiles.reading import Evidence, RuleFile

#: A gap is looked for in supertiles of up to so many cells.
_MOST_CELLS = 300
#: Overlays are rounded to this, so that sides which differ only by rounding leave no sliver.
_GRID = 1e-6
_FIX = 'check "inflation", and the turn, mirror and shift of each child'


class _Placed(NamedTuple):
    """A cell somewhere, and its number in the file's list of its parent's children."""

    kind: int
    turn: int
    shift: tuple[int, ...]
    number: int = 0


class _Drawer:
    def __init__(self, rule: RuleFile, cells: Sequence[Cell]) -> None:
        self._rule, self._cells = rule, cells

    def name(self, cell: _Placed) -> str:
        return self._rule.prototiles[self._cells[cell.kind].prototile].name

    def children(self, parent: _Placed) -> list[_Placed]:
        ring, cell = self._rule.ring, self._cells[parent.kind]
        shifts = ring.turn(cell.shifts, parent.turn) + ring.times(
            parent.shift, self._rule.inflation
        )
        # A child's symbol, by which addresses name it, is its number in the file as text.
        return [
            _Placed(
                child.kind, (parent.turn + child.turn) % ring.turns, (*shift,), int(child.symbol)
            )
            for child, shift in zip(cell.children, shifts.tolist(), strict=True)
        ]

    def _corners(self, cell: _Placed) -> Integers:
        turned = self._rule.ring.turn(self._cells[cell.kind].corners, cell.turn)
        return np.asarray(turned + cell.shift)

    def polygon(self, cell: _Placed) -> shapely.Polygon:
        """Return a cell's outline, with its vertices in the order of its prototile's."""
        polygon = self._rule.polygon(self._corners(cell))
        return shapely.reverse(polygon) if self._cells[cell.kind].mirrored else polygon

    def inflated(self, cell: _Placed) -> shapely.Polygon:
        return self._rule.polygon(self._rule.ring.times(self._corners(cell), self._rule.inflation))

    def evidence(self, level: int, parents: Sequence[_Placed], **flaw: BaseGeometry) -> Evidence:
        """Show some parents, inflated, with their children and the `flaw` among them."""
        children = [child for parent in parents for child in self.children(parent)]
        return Evidence(
            caption=f"level {level}: {' and '.join(dict.fromkeys(map(self.name, parents)))}",
            prototile=self._cells[parents[0].kind].prototile,
            parents=[*map(self.inflated, parents)],
            children=[(self.polygon(child), child.number) for child in children],
            **flaw,
        )


def overlap(rule: RuleFile, cells: Sequence[Cell], found: Overlap) -> InputError:
    """Describe two children that overlap. `found.parents` is a pair, as `pairs` defines it."""
    drawer, (kind, other_kind, turn, *shift) = _Drawer(rule, cells), found.parents.tolist()
    parents = _Placed(kind, 0, (0,) * rule.ring.rank), _Placed(other_kind, turn, (*shift,))
    one = drawer.children(parents[0])[found.child]
    other = drawer.children(parents[1])[found.other_child]
    cause = (
        f"at level {found.level}, child {one.number} ({drawer.name(one)}) of a "
        f"{drawer.name(parents[0])!r} overlaps child {other.number} ({drawer.name(other)}) of a "
        f"nearby {drawer.name(parents[1])!r}"
    )
    excess = shapely.intersection(drawer.polygon(one), drawer.polygon(other), grid_size=_GRID)
    return _fault(rule, cause, _FIX, drawer.evidence(found.level, parents, excess=excess))


def _fault(rule: RuleFile, cause: str, fix: str, evidence: Evidence) -> InputError:
    if not is_meant_to_overhang(rule):
        return rule.fault(f"is faulty: {cause}, since {first_overhang(rule)}")
    return rule.fault(f"is faulty: {cause}; {fix}", evidence)


def gap_or_unsupported(rule: RuleFile, cells: Sequence[Cell]) -> InputError:
    """Look for a gap too deep in a supertile for its neighbours' children to fill."""
    drawer, zero = _Drawer(rule, cells), (0,) * rule.ring.rank
    supertiles = [[_Placed(kind, 0, zero)] for kind in range(len(cells))]
    overhang = max(_overhang(drawer, cell) for (cell,) in supertiles)
    for level in range(1, 30):
        for kind, parents in enumerate(supertiles):
            # A child that two parents list is kept once.
            children = {child[:3]: child for parent in parents for child in drawer.children(parent)}
            supertiles[kind] = list(children.values())
            inflated = shapely.union_all([*map(drawer.inflated, parents)], grid_size=_GRID)
            core = inflated.buffer(100 * _GRID).buffer(-overhang - 200 * _GRID)
            if core.is_empty:
                continue
            covered = shapely.union_all([*map(drawer.polygon, supertiles[kind])], grid_size=_GRID)
            if covered.covers(core):  # which is much quicker to tell than where it does not
                continue
            gaps = core - covered.buffer(100 * _GRID)
            if not gaps.is_empty:
                spot = gaps.representative_point()
                near = [one for one in parents if drawer.inflated(one).dwithin(spot, overhang)]
                around = shapely.union_all([*map(drawer.inflated, near)], grid_size=_GRID)
                evidence = drawer.evidence(level, near, gap=gaps & around)
                cause = f"at level {level}, there is a gap in a {drawer.name(near[0])!r}"
                return _fault(rule, cause, "add the child that fills it", evidence)
        if max(map(len, supertiles)) > _MOST_CELLS:
            break
    return unsupported(
        rule,
        "no way to give each tile one parent, and each side one path of whole edges; that needs "
        "tiles that meet edge to edge, and no shared child whose two parents are alike",
    )


def unsupported(rule: RuleFile, lack: str) -> InputError:
    return rule.unsupported(
        f"has children that overhang, and {lack}. If none should overhang: {first_overhang(rule)}"
    )


def _overhang(drawer: _Drawer, parent: _Placed) -> float:
    """Return a bound on how far a cell's children reach outside it."""
    outline = drawer.inflated(parent)
    spacing = outline.length / 400
    children = shapely.segmentize([*map(drawer.polygon, drawer.children(parent))], spacing)
    points = shapely.points(shapely.get_coordinates(children))
    return float(shapely.distance(points, outline).max() + spacing)
