"""Counting what goes into a conversion and what comes out, to name the difference.

A document is divided into *parts*: layers, objects, properties and so on. A part has *settings*,
which are its other keys, where their values are not the default. A tile layer also has cells.

Everything starts as left out, and a converter marks what it writes as kept. So whatever it has
never heard of is named to the user, just as what it cannot hold is.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tilery._runtime.values import brief
from tilery.formats.files import Target
from tilery.formats.maps.tiled.layers import TileLayer, has_tiles, walk
from tilery.formats.maps.tiled.syntax import CELL_KEYS, Document

#: The lists whose items are parts, and what one is called. A class's "value" lists its members.
_PARTS = {
    "layers": "layer",
    "objects": "object",
    "properties": "property",
    "value": "property",
    "tilesets": "tile set",
    "tiles": "tile",
    "animation": "animation frame",
    "wangsets": "Wang set",
    "wangtiles": "labelled tile",
    **dict.fromkeys(("terrains", "colors", "edgecolors", "cornercolors"), "terrain"),
}
#: The lists that a copy may put in another order, and the key that tells their items apart.
_NAMED_BY = {"tiles": "id", "wangtiles": "tileid", "wangsets": "name"}
#: What the objects of a tile are called.
_SHAPE = "collision shape"
#: The defaults that are not zero or empty.
_DEFAULTS = {
    **dict.fromkeys(("opacity", "visible", "parallaxx", "parallaxy", "kerning"), 1),
    "mode": "normal",
}
#: How many layers or tile sets to name as the places of one loss.
_NAMED = 4

#: The keys and positions that lead to a part from the top of its document.
_Address = tuple[object, ...]


@dataclass
class _Part:
    kind: str
    #: The name of the layer or the tile set that it is in, or is.
    place: str
    settings: Document = field(default_factory=dict)
    cells: int = 0
    kept: bool = False
    kept_settings: set[str] = field(default_factory=set)
    kept_cells: int = 0


class Tally:
    """The parts of a map's document, and which of them have come out so far.

    `layers` are the document's tile layers, decoded, in the order of `walk`. A part is known by the
    `id` of its node, so a converter must pass the document's own nodes, and not copies.

    >>> ground = {"name": "Ground", "opacity": 0.5, "novel": "yes"}
    >>> tally = Tally({"layers": [ground, {"name": "Spawns", "objects": [{}, {}]}]})
    >>> tally.keep(ground, "name", "opacity")
    >>> tally.left_out()
    ["1 of 2 layers ('Spawns')", "2 objects ('Spawns')", "'novel' of 1 layer ('Ground')"]
    """

    def __init__(self, document: Document, layers: Sequence[TileLayer] = ()) -> None:
        self._document = document  # held, so that no other node can get the id of one of its own
        self._parts: dict[_Address, _Part] = {}
        self._by_id: dict[int, _Part] = {}
        self._other_losses: list[str] = []
        self._add(document, (), "map", "")
        self.keep(document)
        nodes = (node for *_, node in walk(document) if has_tiles(node))
        for node, layer in zip(nodes, layers, strict=True):
            painted = (np.count_nonzero(gids) for _, gids in layer.chunks if gids is not None)
            self._by_id[id(node)].cells = int(sum(painted))

    def _add(self, node: Document, address: _Address, kind: str, place: str) -> None:
        if kind in ("layer", "tile set"):
            place = str(node.get("name", place))
        part = self._parts[address] = self._by_id[id(node)] = _Part(kind, place)
        self._add_keys(part, node, address, "")

    def _add_keys(self, part: _Part, node: Document, address: _Address, prefix: str) -> None:
        """Sort keys into parts and settings. Those of an inner node are named as "text.bold"."""
        for key, value in node.items():
            if key in _PARTS and isinstance(value, list):
                kind = _SHAPE if key == "objects" and part.kind == "tile" else _PARTS[key]
                seen: Counter[str] = Counter()
                for child in value:
                    name = str(child.get(_NAMED_BY[key])) if key in _NAMED_BY else ""
                    seen[name] += 1
                    self._add(child, (*address, prefix + key, name, seen[name]), kind, part.place)
            elif isinstance(value, dict):
                self._add_keys(part, value, address, f"{prefix}{key}.")
            elif _is_setting(node, key):
                part.settings[prefix + key] = value

    def keep(self, node: Document, *settings: str) -> None:
        """Mark a part as written, with these of its settings."""
        if part := self._by_id.get(id(node)):  # a converter may make nodes of its own
            part.kept = True
            part.kept_settings.update(settings)

    def lose(self, node: Document, setting: str) -> None:
        """Take back one setting of a part that was kept."""
        if part := self._by_id.get(id(node)):
            part.kept_settings.discard(setting)

    def leave_out(self, what: str) -> None:
        """Name a loss of something that is no part of the document."""
        self._other_losses.append(what)

    def keep_cells(self, layer: Document, count: int) -> None:
        self._by_id[id(layer)].kept_cells += count

    def keep_those_in(self, copy: "Tally") -> None:
        """Mark what is in the same place, with the same value, in the output as it reads back."""
        for address, part in self._parts.items():
            if twin := copy._parts.get(address):
                part.kept, part.kept_cells = True, twin.cells
                same = (key for key, own in part.settings.items() if twin.settings.get(key) == own)
                part.kept_settings.update(same)

    def left_out(self) -> list[str]:
        """Name each kind of part, and each setting of a kept part, that did not all come out."""
        totals: Counter[str] = Counter()
        # For each loss, how many there are in each place.
        parts: dict[str, Counter[str]] = defaultdict(Counter)
        settings: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for part in self._parts.values():
            totals.update({part.kind: 1, "cell": part.cells})
            if part.kept:
                for key in sorted(part.settings.keys() - part.kept_settings):
                    settings[key, part.kind][part.place] += 1
            else:
                parts[part.kind][part.place] += 1
            if part.kept_cells < part.cells:
                parts["cell"][part.place] += part.cells - part.kept_cells
        return [
            *(_lost_parts(kind, places, totals[kind]) for kind, places in parts.items()),
            *(_lost_setting(key, kind, places) for (key, kind), places in settings.items()),
            *self._other_losses,
        ]

    def notes(self, suffix: str) -> Iterator[str]:
        """Tell the user of the difference, if there is one, in an output with this extension."""
        if losses := self.left_out():
            output = f"The {suffix[1:].upper()} file" if suffix else "The output"
            yield f"{output} leaves out {'; '.join(losses)}."

    def tell(self, target: Target) -> None:
        """Give the notes to whoever is saving a file."""
        for note in self.notes(target.path.suffix if target.path else ""):
            if target.note:
                target.note(note)


def _is_setting(node: Document, key: str) -> bool:
    if has_tiles(node) and key in (*CELL_KEYS, "width", "height"):
        return False  # its cells are counted instead
    value: Any = node[key]
    return bool(value != _DEFAULTS[key] if key in _DEFAULTS else value)


def _lost_parts(kind: str, places: Counter[str], total: int) -> str:
    share = f"{places.total():,} of " if places.total() < total else ""
    return f"{share}{_counted(total, kind)}{_listed(places)}"


def _lost_setting(key: str, kind: str, places: Counter[str]) -> str:
    owners = "the map" if kind == "map" else _counted(places.total(), kind)
    return f"{brief(key)} of {owners}{_listed(places)}"


def _counted(count: int, kind: str) -> str:
    plural = "properties" if kind == "property" else f"{kind}s"
    return f"{count:,} {kind if count == 1 else plural}"


def _listed(places: Iterable[str]) -> str:
    names = [brief(place) for place in places if place]
    if len(names) > _NAMED:
        names[_NAMED:] = [f"and {len(names) - _NAMED:,} more"]
    return f" ({', '.join(names)})" if names else ""
