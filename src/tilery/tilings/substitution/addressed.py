"""Single tiles and supertiles, each known by its address alone.

Each holds a *path* (see `hierarchy`): which child it is of its parent, which child that is of its
own, and so on. Going up, down or across to a neighbour only rewrites the path. A tile's position is
added up from its path when it is first needed, in exact integers, so it may be any way off.

`rules` says what a cell is: a *hex* for Spectres, a *metatile* for hats, a *half* for Penrose
tiles. The *starting tile* is that of `ancestry`.
"""

from typing import Self

import numpy as np

from tilery._runtime.values import as_int
from tilery.errors import InputError, LimitError, UnsupportedError
from tilery.model.curve import Floats
from tilery.tilings.geometry.nodes import Origin, Position, vertices
from tilery.tilings.geometry.numbers import Integers, whole
from tilery.tilings.geometry.shapes import Pose
from tilery.tilings.geometry.similarity import Similarity
from tilery.tilings.substitution.colouring import COMPOSE
from tilery.tilings.substitution.engine import Engine
from tilery.tilings.substitution.hierarchy import Slots
from tilery.tilings.substitution.routes.stepping import step
from tilery.tilings.tile import Tile


class _Addressed:
    """A tile or a supertile, as a path that is long enough to have joined the starting tile's.

    Its own slot is `_path[_base]`: 0 for a tile, and one above its level for a supertile. Any slots
    before that only hold the places.
    """

    __slots__ = ("_base", "_engine", "_path")

    def __init__(self, engine: Engine, path: Slots, base: int) -> None:
        self._engine, self._path, self._base = engine, path, base

    @property
    def address(self) -> str:
        """Where it is in the hierarchy, up to its lowest ancestor that holds the starting tile."""
        return self._engine.ancestry.address(self._path, self._base)

    @property
    def number(self) -> int:
        """Which child of its parent it is, counting from 0."""
        return self._engine.hierarchy.slots[self._path[self._base]].number

    def supertile(self, level: int = 0) -> "Supertile":
        """Return the supertile of `level` that holds it. Level 0 is the hex, metatile or half."""
        level = as_int(level, "`level`", self._base, self._engine.rules.max_levels)
        path = self._engine.ancestry.extended(self._path, level + 2)  # as far as its own slot
        return Supertile(self._engine, path, level)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Addressed) and (
            (self.address, self._engine) == (other.address, other._engine)
        )

    def __hash__(self) -> int:
        return hash(self.address)

    def __repr__(self) -> str:
        return f"<{'Supertile' if self._base else 'Tile'} {self.address}>"


class Supertile(_Addressed):
    """A cell (level 0) or a larger supertile. Its address has a `*` for each level that it spans.

    >>> import tilery
    >>> hex = tilery.tiling("spectre", start="021P").tile("021P").supertile()
    >>> other, side = hex.neighbour(3)
    >>> hex.kind, other.kind, other.address, side
    ('G', 'D', '*5Y', 1)
    """

    __slots__ = ()

    def __init__(self, engine: Engine, path: Slots, level: int) -> None:
        super().__init__(engine, path, level + 1)

    @property
    def level(self) -> int:
        """How many times it is expanded."""
        return self._base - 1

    @property
    def kind(self) -> str:
        """Its letters."""
        return self._engine.rules.kinds[self._kind]

    @property
    def sides(self) -> int:
        """How many sides it has."""
        return len(self._engine.rules.to_cells[self._kind].boundary)

    @property
    def _kind(self) -> int:
        return self._engine.hierarchy.slots[self._path[self._base]].child.kind

    def neighbour(self, side: int) -> tuple[Self, int]:
        """Return the supertile of the same level across `side`, and its side that leads back."""
        engine, side = self._engine, as_int(side, "`side`", 0, self.sides - 1)
        path, back = step(engine.ancestry, engine.stepping, self._path, self._base, side)
        return type(self)(self._engine, path, self.level), back

    def child(self, number: int) -> "Supertile":
        """Return the supertile with this `number` among those that it expands to."""
        if not self.level:
            raise InputError("a cell expands to tiles, not supertiles; use its `tile()`")
        return Supertile(self._engine, self._into(number), self.level - 1)

    def tile(self, number: int = 0) -> "AddressedTile":
        """Return the tile with this `number` among those that a cell expands to."""
        if self.level:
            raise InputError("only a cell expands to tiles; go down to one with `child()` first")
        return AddressedTile(self._engine, self._into(number))

    def _into(self, number: int) -> Slots:
        """Return the path of the child with this `number`."""
        level, hierarchy = self.level, self._engine.hierarchy
        count = len(hierarchy.rules.expansions(level)[self._kind].children)
        if not count:
            raise InputError(
                f"a half {self.kind} has no tile of its own; its partner names the tile"
            )
        slot = hierarchy.slot(level, self._kind, as_int(number, "`number`", 0, count - 1))
        return (*self._path[:level], slot, *self._path[level + 1 :])


class AddressedTile(_Addressed, Tile):
    """A tile of a substitution tiling, which knows its ancestors and can step to its neighbours.

    `placed` is its position and pose, and `tint` is as in `colouring`. They are given if they are
    known, and otherwise found when asked for.
    """

    __slots__ = ("_placed", "_pose", "_tint", "_view", "origin")

    def __init__(
        self,
        engine: Engine,
        path: Slots,
        origin: Origin = (0, 0),
        placed: tuple[Position, int] | None = None,
        tint: int | None = None,
        view: Similarity = Similarity(),
    ) -> None:
        super().__init__(engine, path, 0)
        self.origin, self._placed, self._tint, self._view = origin, placed, tint, view
        self._pose: int | None = None

    def neighbour(self, edge: int) -> tuple["AddressedTile", int]:
        tables = self._engine.stepping
        edge = as_int(edge, "`edge`", 0, tables.crossings.shape[1] - 1)
        path, back = step(self._engine.ancestry, tables, self._path, 0, edge)
        turn, change, _ = tables.crossings.item(self._path[0], edge, path[0], back)  # a `CROSSING`
        tint = COMPOSE.item(self._carried_tint, change)
        other = AddressedTile(self._engine, path, self.origin, None, tint, self._view)
        turns = self._engine.hierarchy.turns
        other._pose = path[0] * turns + (self._carried_pose + turn) % turns
        return other, back

    @property
    def pose(self) -> Pose:
        return self._engine.poses[self._carried_pose]

    @property
    def _carried_pose(self) -> int:
        """The number of its pose. A neighbour gets its own from this, as placing one is slow."""
        return self._place()[1] if self._pose is None else self._pose

    @property
    def _carried_tint(self) -> int:
        """The permutation of colours here. A neighbour gets its own from this one."""
        if self._tint is None:
            self._tint = self._engine.colouring.tint(*self._place())
        return self._tint

    @property
    def colour(self) -> int:
        """Its colour in the proper colouring, carried from the tile that it was reached from."""
        colouring = self._engine.colouring
        path = np.array(self._engine.ancestry.extended(self._path, colouring.depth))
        pose = self._carried_pose
        return int(colouring.colours(np.array(self._carried_tint), np.array(pose), path))

    @property
    def exact(self) -> Integers:
        at, pose = self._place()
        hierarchy = self._engine.hierarchy
        return np.asarray(hierarchy.ring.from_grid(np.array(at, object)) + hierarchy.outlines[pose])

    @property
    def vertices(self) -> Floats:
        (at, pose), projection = self._place(), self._engine.shapes
        anchor = self._engine.anchor(self.origin, 0)
        offset = [p - q for p, q in zip(at, anchor.at, strict=True)]
        if abs(projection.to_floats(np.array(offset))).max() > 2 * projection.reach:
            raise LimitError(
                "floats cannot draw a tile so far from the origin; use tile.exact, or pass "
                "tile.nearby as `origin`"
            )
        node = np.array([(offset, pose, 0)], projection.node)
        return self._view(vertices(node, projection.outlines, anchor.plane)[0])

    @property
    def nearby(self) -> tuple[int, int]:
        x, y = self._engine.shapes.fixed(self._place()[0])
        return whole(x), whole(y)

    def _lacks(self, capability: str) -> UnsupportedError:
        return self._engine.lacks(capability)

    def _place(self) -> tuple[Position, int]:
        """Return its exact position and its pose."""
        if self._placed is None:
            self._placed = self._engine.ancestry.place(self._path)
        return self._placed
