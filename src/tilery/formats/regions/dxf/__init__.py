"""Outlines from DXF. Arcs stay arcs; text, dimensions and whatever is hidden are left out.

A DXF holds *entities*, such as lines and hatches, each on a layer. `entities` reads one of them,
`items` lists and places them, and this module decides which of them bound the region.
"""

import io
import logging
import re
from collections.abc import Hashable, Sequence
from functools import lru_cache

import numpy as np
import shapely
from ezdxf import recover
from ezdxf.document import Drawing as Document
from ezdxf.lldxf.tagger import binary_tags_loader

from tilery.errors import InputError
from tilery.formats.regions.areas import outlines, overlaid, without_cracks
from tilery.formats.regions.drawing import Choices, FilledArea, Linework, line_of
from tilery.formats.regions.dxf.entities import FILLS, LINES
from tilery.formats.regions.dxf.items import (
    DAMAGED,
    Item,
    areas_of,
    chosen,
    expanded,
    items_of,
    listing,
)
from tilery.model.curve import Curve
from tilery.model.region import extent, place

#: Millimetres for each code of $INSUNITS. ezdxf cannot convert mils (9) or US survey units (21 on).
_METRIC = {
    4: 1.0,
    5: 10.0,
    6: 1e3,
    7: 1e6,
    11: 1e-7,
    12: 1e-6,
    13: 1e-3,
    14: 100.0,
    15: 1e4,
    16: 1e5,
}
_IMPERIAL = {1: 25.4, 2: 304.8, 3: 1_609_344.0, 8: 25.4e-6, 9: 0.0254, 10: 914.4}
_SURVEY_FOOT = 1.2e6 / 3937
_SURVEY = {21: _SURVEY_FOOT, 22: _SURVEY_FOOT / 12, 23: _SURVEY_FOOT * 3, 24: _SURVEY_FOOT * 5280}
_UNITS = _METRIC | _IMPERIAL | _SURVEY
#: How ezdxf reports that it has deleted an outline or a reference, with that entity's handle.
_DELETION = re.compile(
    rf"(?:Deleted entity|Removed) (?:INSERT|{'|'.join(sorted(LINES | FILLS))})\(#(\w+)\)"
    "(?! without any points)"
)
#: In bytes. A larger file would hold too much memory after it has been read.
_LARGEST_KEPT = 8 * 2**20

# ezdxf logs each thing that it repairs, which would otherwise reach the terminal.
logging.getLogger("ezdxf").addHandler(logging.NullHandler())


def read(data: bytes, choices: Choices) -> Linework:
    document, damaged = loaded(data)
    return lines_in(document, damaged, scale_of(data, document), choices)


def lines_in(
    document: Document, damaged: list[Item], scale: float | None, choices: Choices
) -> Linework:
    """Read a file that has been `loaded` already."""
    items, notes = chosen(items_of(document) + damaged, choices.layer)
    items = _readable(items, choices, notes)
    if choices.walls:
        return _plan(items, scale, notes)
    return _traced(items, choices, scale, notes)


def scale_of(data: bytes, document: Document) -> float | None:
    """Return the millimetres in one unit, if the file says."""
    # ezdxf supplies a default header, in metres, for a file that has none.
    return _UNITS.get(document.units) if b"$INSUNITS" in data else None


def _readable(items: Sequence[Item], choices: Choices, notes: list[str]) -> list[Item]:
    """Refuse what may bound the region and cannot be read, unless it may be left out."""
    if unreadable := listing(item.kind for item in items if item.is_unreadable):
        if not (choices.skip_open or choices.walls):
            raise InputError(
                f"it has {unreadable}, which cannot be read and may be part of the outline; "
                "explode those into lines, or leave them out with `skip_open` or `layer`"
            )
        notes.append(f"Left out: {unreadable}. To use them, explode them into lines.")
    return [item for item in items if not item.is_unreadable]


def _plan(items: Sequence[Item], scale: float | None, notes: list[str]) -> Linework:
    """List each line as it is drawn, with its look, for finding the rooms between them."""
    is_dashed = [_is_dashed(item) for item in items]
    solid = expanded(
        [item for item, gaps in zip(items, is_dashed, strict=True) if not gaps], as_drawn=True
    )
    dashed = expanded(
        [item for item, gaps in zip(items, is_dashed, strict=True) if gaps], as_drawn=True
    )
    fills = [item for item in items if item.kind in FILLS]
    return Linework(
        [curve for curve, _ in solid + dashed],
        scale,
        notes,
        pens=[pen for _, pen in solid + dashed],
        dashed=[False] * len(solid) + [True] * len(dashed),
        fills=[FilledArea(area, _look(item)) for item, area in areas_of(fills)],
    )


def _is_dashed(item: Item) -> bool:
    """Look up a line's linetype, which it may take from its layer or from its block's reference."""
    if item.kind in FILLS:
        return False
    document = item.entity.doc
    names = (entity.dxf.linetype for entity in (item.entity, *reversed(item.inserts)))
    name = next((name for name in names if name.upper() != "BYBLOCK"), "Continuous")
    if name.upper() == "BYLAYER" and item.layer in document.layers:
        name = document.layers.get(item.layer).dxf.linetype
    if name not in document.linetypes:
        return False
    pattern = document.linetypes.get(name).pattern_tags.tags
    return any(tag.code == 49 and tag.value < 0 for tag in pattern)  # a gap has a negative length


def _look(item: Item) -> Hashable:
    """Return what two fills have in common if they look alike."""
    dxf = item.entity.dxf
    pattern = dxf.pattern_name if dxf.is_supported("pattern_name") else "SOLID"
    return item.layer, pattern, dxf.color, dxf.get("true_color")


def loaded(data: bytes) -> tuple[Document, list[Item]]:
    """Load a file, and list the entities that ezdxf could repair only by deleting them.

    The last file is kept, since it is read again for each choice of layers. Change neither result.
    """
    return _kept(data) if len(data) <= _LARGEST_KEPT else _parsed(data)


@lru_cache(1)
def _kept(data: bytes) -> tuple[Document, list[Item]]:
    return _parsed(data)


def _parsed(data: bytes) -> tuple[Document, list[Item]]:
    if data.startswith(b"AutoCAD Binary DXF"):
        return Document.load(binary_tags_loader(data)), []
    tidied = b"\n".join(map(bytes.rstrip, data.splitlines()))
    document, audit = recover.read(io.BytesIO(tidied))
    deleted = {found[1] for fix in audit.fixes if (found := _DELETION.match(fix.message))}
    if not deleted:
        return document, []
    # Only the file as it was can say whether they showed, and on what layers.
    unrepaired = Document.from_tags(recover.safe_tag_loader(io.BytesIO(tidied)))
    lost = [item for item in items_of(unrepaired) if item.entity.dxf.handle in deleted]
    return document, [item if item.is_unreadable else item._replace(kind=DAMAGED) for item in lost]


def _traced(
    items: Sequence[Item], choices: Choices, scale: float | None, notes: list[str]
) -> Linework:
    """Trace the lines, or what the fills paint, or the rims of both.

    Unless `trace` says, a drawing with no lines is its fills, and one whose fills are all outlined
    is its lines. A fill with no line round it could be meant or not, so it is refused, or with
    `skip_open` left out.
    """
    fills = [item for item in items if item.kind in FILLS]
    if choices.trace == "fills":
        if not fills:
            raise InputError("it has no hatch or other fill; leave out `trace`")
        return Linework(_painted(fills), scale, notes)
    lines = [curve for curve, _ in expanded([item for item in items if item.kind in LINES])]
    if not (lines or choices.trace):
        return Linework(_painted(fills), scale, notes)
    rims = _without_repeats([curve for curve, _ in expanded(fills)], lines)
    if choices.trace or not rims:
        return Linework(lines + rims, scale, notes, filled=not lines)
    if not choices.skip_open:
        raise InputError(
            f"at {place(rims[0].points[0])}, no line runs round a hatch or a solid, and either may "
            'be meant; choose `trace="lines"` to count its rim as an outline, `trace="fills"` for '
            "the fills alone, or `skip_open` for the lines alone"
        )
    notes.append(f"Hatches and solids that no line runs round are left out: {len(rims)}.")
    return Linework(lines, scale, notes)


def _painted(fills: Sequence[Item]) -> list[Curve]:
    """Trace the union of the fills. One that lies on another is no hole in it."""
    areas = [area for _, area in areas_of(fills) if not area.is_empty]
    if not areas:
        return []
    return outlines(without_cracks(overlaid(areas, [True] * len(areas)), areas))


def _without_repeats(rims: list[Curve], lines: Sequence[Curve]) -> list[Curve]:
    """Drop the rims of fills that only repeat `lines`, as those of most hatches do."""
    if not (rims and lines):
        return rims
    # A rim repeats the lines if 32 points round it are all within a thousandth of the drawing's
    # size of one. The two are flattened separately, so they do not match exactly.
    near = 1e-3 * extent(lines)
    drawn = shapely.STRtree([line_of(curve, near / 4) for curve in lines if len(curve.points) > 1])

    def repeats(ring: Curve) -> bool:
        probes = shapely.line_interpolate_point(
            line_of(ring, near), np.arange(32) / 32, normalized=True
        )
        return len(set(drawn.query(probes, "dwithin", near)[0].tolist())) == len(probes)

    return [ring for ring in rims if not repeats(ring)]
