"""Listing a DXF's entities, choosing them by layer, and putting their copies in place.

A *block* is a group of entities that an INSERT, or *reference*, places any number of times. Each
entity is listed once for each chain of references that leads to it. Copies are made only of those
on the chosen layers, so that a drawing that is too large is refused before it fills the memory.
"""

import math
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from ezdxf.xclip import XClip

from tilery._runtime.values import brief
from tilery.errors import InputError
from tilery.formats.regions.areas import clipped, filled, within
from tilery.formats.regions.drawing import check_count, chosen_layers, short_names
from tilery.formats.regions.dxf.entities import FILLS, LINES, curves_of, has_no_sweep, pen_of
from tilery.model.curve import Curve, Floats
from tilery.model.region import FLATNESS, Geometry, check_points, extent

#: What never bounds a floor. Anything else that is not read is named in a note.
_NOTATION = {"TEXT", "MTEXT", "ATTDEF", "ATTRIB", "DIMENSION", "ARC_DIMENSION", "TOLERANCE"}
_NOTATION |= {"LARGE_RADIAL_DIMENSION", "ACAD_TABLE", "IMAGE"}
_NOTATION |= {"LEADER", "MLEADER", "MULTILEADER", "POINT", "RAY", "XLINE", "VIEWPORT"}
#: What may bound a floor, and cannot be read.
_UNREADABLE = {"REGION", "3DSOLID", "BODY", "MESH", "ACAD_PROXY_ENTITY", "HELIX", "SURFACE"}
_UNREADABLE |= {f"{kind}SURFACE" for kind in ("PLANE", "EXTRUDED", "LOFTED", "REVOLVED", "SWEPT")}
_MISSING_BLOCK = "references to missing blocks"
DAMAGED = "damaged entities"
_UNMOVED = np.eye(4)[None]


class Item(NamedTuple):
    """An entity, as one chain of block references places it."""

    entity: Any
    kind: str
    layer: str
    #: The references, outermost first. Each may stand for a grid of copies.
    inserts: tuple[Any, ...]
    #: The layers that are off or frozen, and so hide it.
    hidden_by: frozenset[str]

    @property
    def is_outline(self) -> bool:
        """Whether it is of a kind that can bound a region."""
        return self.kind in LINES or self.kind in FILLS or self.is_unreadable

    @property
    def is_unreadable(self) -> bool:
        return self.kind in _UNREADABLE or self.kind in (_MISSING_BLOCK, DAMAGED)


#: A curve in its place in the drawing, and the width of its stroke.
Stroke = tuple[Curve, float]


def items_of(document: Any) -> list[Item]:
    """List what the drawing holds, with the contents of blocks but without their copies."""
    spellings = {layer.dxf.name.casefold(): layer.dxf.name for layer in document.layers}
    frozen = {layer.dxf.name for layer in document.layers if layer.is_frozen()}
    hidden = frozen | {layer.dxf.name for layer in document.layers if layer.is_off()}
    items: list[Item] = []
    seen = 0

    # `parent` is the layer of the innermost reference, or "0" outside any block.
    def add(
        entities: Iterable[Any], parent: str, inserts: tuple[Any, ...], hidden_by: set[str]
    ) -> None:
        nonlocal seen
        for entity in entities:
            seen += 1
            check_count(seen)
            kind, layer = entity.dxftype(), parent
            if entity.dxf.is_supported("layer"):
                if entity.dxf.invisible or kind in _NOTATION:
                    continue
                if (name := entity.dxf.layer) != "0":  # what is on 0 takes its reference's layer
                    layer = spellings.setdefault(name.casefold(), name)
            if kind == "POLYLINE" and not (entity.is_2d_polyline or entity.is_3d_polyline):
                kind = "MESH"
            elif kind == "INSERT":
                if (block := entity.block()) is None or block.block.is_xref:
                    kind = _MISSING_BLOCK
                else:  # as in AutoCAD, freezing hides all of a block, and turning off does not
                    hiders = hidden_by | {layer} if layer in frozen else hidden_by
                    add(block, layer, (*inserts, entity), hiders)
                    continue
            elif has_no_sweep(entity):
                kind = "arcs of no length"
            hiders = hidden_by | {layer} if layer in hidden else hidden_by
            items.append(Item(entity, kind, layer, inserts, frozenset(hiders)))

    add(document.modelspace(), "0", (), set())
    return items


def chosen(items: Sequence[Item], wanted: str | None) -> tuple[list[Item], list[str]]:
    """Take the outlines on the `wanted` layers, and note what else is there.

    Naming a hidden layer shows it, so an item is taken if every layer that hides it is chosen too.
    """
    outlines = _outlines(items)
    known = dict.fromkeys(
        name for item in outlines for name in (item.layer, *sorted(item.hidden_by))
    )
    visible = (item.layer for item in outlines if not item.hidden_by)
    layers = chosen_layers(visible, wanted, known)
    on_layers = [item for item in outlines if item.layer in layers]
    short = short_names(known)
    notes = (
        [f"Read layer {', '.join(sorted(short[name] for name in layers))}."]
        if len(known) > 1
        else []
    )
    notes += _notes_on_frozen(on_layers, layers)
    notes += _notes_on_unread(items, layers, known)
    return [item for item in on_layers if item.hidden_by <= layers], notes


def _outlines(items: Sequence[Item]) -> list[Item]:
    """List the items that can bound a region. If every one is hidden, all are shown."""
    outlines = [item for item in items if item.is_outline]
    if all(item.hidden_by for item in outlines):
        return [item._replace(hidden_by=frozenset()) for item in outlines]
    return outlines


def _notes_on_frozen(items: Sequence[Item], layers: set[str]) -> list[str]:
    frozen = {name for item in items for name in item.hidden_by} - layers
    if not frozen:
        return []
    return [f"Blocks on frozen layers are left out: {', '.join(sorted(frozen))}."]


def _notes_on_unread(items: Sequence[Item], layers: set[str], known: Container[str]) -> list[str]:
    """Name what shows but cannot be read, on a chosen layer or on one that has no outlines."""
    unread = [
        item.kind
        for item in items
        if not item.is_outline and item.hidden_by <= layers
        if item.layer in layers or item.layer not in known
    ]
    return [f"Left out: {listing(unread)}."] if unread else []


def listing(kinds: Iterable[str]) -> str:
    return ", ".join(f"{kind} ({count:,})" for kind, count in Counter(kinds).items())


def expanded(items: Sequence[Item], as_drawn: bool = False) -> list[Stroke]:
    """Put each item's curves in place, with its pen. See `clipped` for `as_drawn`."""
    strokes = []
    for item, curves, matrix, window in _copies(items):
        pen = pen_of(item.entity)
        scaled_pen = pen * abs(np.linalg.det(matrix[:2, :2])) ** 0.5 if pen else 0.0
        if window is not None:
            lines = (_in_straight_steps(curve, window) for curve in curves if len(curve.points) > 1)
            curves = [part for line in lines for part in clipped(line, window, as_drawn)]
        strokes += [(curve, scaled_pen) for curve in curves]
    return strokes


def areas_of(fills: Sequence[Item]) -> Iterator[tuple[Item, Geometry]]:
    """Yield what each copy of each fill paints by itself."""
    for item, curves, _, window in _copies(fills):
        yield item, within(filled(curves, "evenodd"), window)


def _copies(items: Sequence[Item]) -> Iterator[tuple[Item, list[Curve], Floats, Geometry | None]]:
    """Yield each copy's item, curves, matrix and clip, unless the copies would be too many."""
    own_curves, grid_of, clip_of = cache(curves_of), cache(_grid), cache(_clip)
    things = points = 0
    for item in items:
        copies = math.prod(insert.mcount for insert in item.inserts)
        things += copies
        check_count(things)
        points += copies * sum(len(curve.points) for curve in own_curves(item.entity))
        check_points(points)

    for item in items:
        clips = [
            (clip, _matrices(item.inserts[: depth + 1], grid_of))
            for depth, insert in enumerate(item.inserts)
            if (clip := clip_of(insert))
        ]
        for copy, matrix in enumerate(_matrices(item.inserts, grid_of)):
            window = None
            for clip, matrices in clips:  # the outer references' copies vary fastest
                frame = _placed(clip, matrices[copy % len(matrices)])
                window = within(filled([frame], "evenodd"), window)
            curves = [_placed(curve, matrix) for curve in own_curves(item.entity)]
            yield item, curves, matrix, window


def _clip(insert: Any) -> Curve | None:
    """Return the boundary to which a reference is clipped, in its block's coordinates."""
    clip = XClip(insert)
    if not (clip.has_clipping_path and clip.is_clipping_enabled):
        return None
    if clip.is_inverted_clip:
        raise InputError(f"the block {brief(insert.dxf.name)} has an inverted clip; explode it")
    return Curve.through(
        [(corner.x, corner.y) for corner in clip.get_block_clipping_path().vertices]
    )


def _in_straight_steps(curve: Curve, window: Geometry) -> Curve:
    return Curve.through(curve.flattened(FLATNESS * (window.length or 1)), closed=curve.closed)


def _grid(insert: Any) -> Floats:
    """Return a matrix for each copy that a reference makes. It acts on rows (x, y, z, 1)."""
    copies = insert.multi_insert() if insert.mcount > 1 else [insert]
    return np.array([[*copy.matrix44().rows()] for copy in copies])


def _matrices(inserts: Sequence[Any], grid_of: Callable[[Any], Floats]) -> Floats:
    """Compose a chain of references: one matrix for each way to pick a copy from each of them."""
    matrices = _UNMOVED
    for insert in inserts:
        matrices = (grid_of(insert)[:, None] @ matrices).reshape(-1, 4, 4)
    return matrices


def _placed(curve: Curve, matrix: Floats) -> Curve:
    (a, b), (c, d) = matrix[:2, :2].tolist()
    side = -1 if a * d < b * c else 1  # a mirror bends each arc the other way
    # The matrix only turns, scales and mirrors if (c, d) is (a, b) turned a quarter.
    if curve.bulges.any() and math.hypot(a - side * d, b + side * c) > 1e-9 * math.hypot(a, b):
        # It is stretched, so that its arcs are arcs no longer.
        curve = Curve.through(curve.flattened(5 * FLATNESS * extent([curve])), closed=curve.closed)
    return Curve(curve.points @ matrix[:2, :2] + matrix[3, :2], side * curve.bulges, curve.closed)
