"""The opening of a floor's plan: a picture of the finished floor, and the index of its sections.

The index is the grid of numbered sections. It is drawn over the picture, unless the user has chosen
how the floor looks; then the picture is left clear, and the index has the next page. Walls stand in
a long line, which is broken into *rows* to fill the page.

`page.py` defines a `blank` and a `View`. Sizes are millimetres on the paper, unless they are
divided by `view.scale` to give a length of floor.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from tilery.fabrication.floor.booklet import scales
from tilery.fabrication.floor.booklet.guide import Brief, tile_size
from tilery.fabrication.floor.booklet.labels import Labeller, around
from tilery.fabrication.floor.booklet.page import (
    ACCENT,
    BLUE,
    BOLD,
    FAINT,
    Page,
    View,
    middle,
    shortened,
    trimmed,
)
from tilery.fabrication.floor.booklet.sections import Sections
from tilery.fabrication.floor.floor import Floor
from tilery.fabrication.floor.folding import Role
from tilery.fabrication.floor.picture import BEGUN
from tilery.fabrication.geometry import span, without_holes
from tilery.model.colour import INK, NONE, WHITE
from tilery.model.curve import Curve
from tilery.model.region import Geometry, rings_of
from tilery.model.scene import Box, Layer, Stroke

#: The room round the picture and between its rows, for names; and above it, for words.
_BORDER, _BETWEEN_ROWS, _WORDS = 4.0, 10.0, 20.0


class _Row(NamedTuple):
    """Surfaces that are drawn side by side."""

    surfaces: list[int]
    box: Box


class _Layout(NamedTuple):
    #: The paper, whichever way up it is.
    blank: Page
    scale: float
    rows: list[_Row]

    @property
    def height(self) -> float:
        drawn = self.scale * sum(row.box.height for row in self.rows)
        return drawn + _BETWEEN_ROWS * (len(self.rows) - 1)

    def views(self) -> list[View]:
        """Give each surface its view, with the rows one under another in the middle of the page."""
        frame, views = _frame(self.blank), list[View]()
        top = middle(frame).imag + self.height / 2
        for row in self.rows:
            bottom = top - self.scale * row.box.height
            view = View.fitting(row.box, frame._replace(y0=bottom, y1=top), self.scale)
            views += [view] * len(row.surfaces)
            top = bottom - _BETWEEN_ROWS
        return views


def pages(blank: Page, sections: Sections, brief: Brief, chapters: Mapping[str, int]) -> list[Page]:
    """Show the whole floor. `chapters` gives the number of pages in each part that follows."""
    floor = sections.floor
    # Turn the paper on its side, if the picture can then have a finer scale.
    ways_up = (_laid_out(paper, floor) for paper in (blank, blank.turned()))
    layout = max(ways_up, key=lambda one: one.scale)
    views = layout.views()
    is_clear = floor.finish.is_chosen
    # A surface that is one section is found by its name.
    has_index_page = is_clear and len(sections.atlas.sections) > len(floor.surfaces)
    if has_index_page:
        chapters = {"Index of sections": 1, **chapters}

    picture = layout.blank.headed(brief.title, _subtitle(floor, brief))
    first_pages = zip(chapters, accumulate(chapters.values(), initial=2), strict=False)
    contents = " ".join(f"{name}: page {first}." for name, first in first_pages)
    words = [_totals(floor), contents if is_clear else f"{contents} S is the start tile."]
    top = picture.paragraphs(words, picture.body.y1)
    _draw_finished(picture, layout, sections)
    _label(Labeller(picture, picture.body._replace(y1=top)), views, sections, not is_clear)
    if not has_index_page:
        return [picture]

    index = layout.blank.headed("Index of sections", "S is the start tile.")
    index.layers.append(_tiles(sections, views, NONE, Stroke(FAINT, 0.1)))
    _draw_walls(index, views, floor)
    _label(Labeller(index, index.body), views, sections, has_index=True)
    return [picture, index]


def _frame(blank: Page) -> Box:
    return blank.body._replace(y1=blank.body.y1 - _WORDS).grown(-_BORDER)


def _laid_out(blank: Page, floor: Floor) -> _Layout:
    """Find the finest scale at which the rows fit the page."""
    frame, units = _frame(blank), blank.units
    groups = _groups(floor)
    finest = min(scales.to_fit(group.box, frame, units) for group in groups)
    layouts = (
        _Layout(blank, scale, _rows(groups, frame.width / scale))
        for scale in scales.ruled(units)
        if scale <= finest
    )
    return next(one for one in layouts if len(one.rows) == 1 or one.height <= frame.height)


def _groups(floor: Floor) -> list[_Row]:
    """List what no row may part: the floors, each wall, and the faces of the openings."""
    groups: list[_Row] = []
    for number, surface in enumerate(floor.surfaces):
        alone = _Row([number], surface.region.box)
        is_after_a_wall = floor.surfaces[number - 1].role is Role.WALL
        if not groups or surface.role is Role.WALL or is_after_a_wall:
            groups.append(alone)
        else:
            groups[-1] = _joined(groups[-1], alone)
    return groups


def _rows(groups: Sequence[_Row], width: float) -> list[_Row]:
    rows = [groups[0]]
    for group in groups[1:]:
        longer = _joined(rows[-1], group)
        if longer.box.width <= width:
            rows[-1] = longer
        else:
            rows.append(group)
    return rows


def _joined(one: _Row, other: _Row) -> _Row:
    bounds = shapely.total_bounds([shapely.box(*one.box), shapely.box(*other.box)])
    return _Row(one.surfaces + other.surfaces, Box(*bounds.tolist()))


def _subtitle(floor: Floor, brief: Brief) -> str:
    units, box, count = brief.units, floor.region.box, len(floor.surfaces)
    size = f"{units.length(box.width)} × {units.length(box.height)}"
    if count > 1:
        size = f"{count} surfaces"
    return (
        f"{size}, {units.area(floor.region.area)}; "
        f"tiles {tile_size(max(floor.faces, key=span), units)}; "
        f"grout {units.joint(brief.grout)}; {units.joint(brief.gap)} clear of the walls."
    )


def _totals(floor: Floor) -> str:
    done = f", of which {floor.done.sum():,} are laid, inside the purple line"
    necks = f"Extra joints, where a piece would be narrow enough to snap: {floor.necks:,}. "
    return (
        f"Whole tiles: {floor.laid.whole.sum():,}{done if len(floor.begun) else ''}. "
        f"Cut pieces: {len(floor.pieces):,}. "
        f"Slivers among them: {len(floor.slivers):,}. Tiles that need a grinder: "
        f"{len(floor.ground):,}. {necks if floor.necks else ''}"
        f"Tiles to order: {sum(entry.total for entry in floor.order):,}."
    )


def _tiles(sections: Sections, views: Sequence[View], fills: ArrayLike, stroke: Stroke) -> Layer:
    """Draw every tile in its surface's view. They are one layer, so that a photo is laid once."""
    homes, origins = sections.floor.homes, np.array([view.plus for view in views])
    scaled, rows = View(views[0].scale, 0j), np.arange(len(homes))
    return sections.layer(scaled, rows, fills, stroke, shifts=origins[homes])


def _draw_walls(page: Page, views: Sequence[View], floor: Floor) -> None:
    pairs = zip(floor.surfaces, views, strict=True)
    page.draw([ring for surface, view in pairs for ring in view.shape(surface.region.rings)], BOLD)


def _draw_finished(page: Page, layout: _Layout, sections: Sections) -> None:
    floor, views = sections.floor, layout.views()
    fields = shapely.get_parts(floor.field)
    grout: list[Curve] = []
    motif: list[Layer] = []
    for surfaces, box in layout.rows:
        view = views[surfaces[0]]
        own = fields[shapely.intersects(fields, shapely.box(*box))]
        grout += view.shape(rings_of(shapely.MultiPolygon([*own])))
        shown = trimmed(floor.motif, box) if len(layout.rows) > 1 else floor.motif
        motif += map(view.layer, shown)
    page.draw(grout, None, floor.finish.grout)

    fills = np.array([entry.colour for entry in floor.order])[floor.lines]
    hairline = Stroke(floor.finish.grout, layout.scale * floor.kit.span / 200)
    tiles = _tiles(sections, views, fills, hairline)
    if floor.texture:  # the layer has only the shapes that are in use, in order
        texture = floor.texture.take(np.unique(floor.laid.left))
        tiles = replace(tiles, texture=texture.moved(*views[0]))
    page.layers.extend([tiles, *motif])
    _draw_walls(page, views, floor)
    if len(floor.begun):  # which is only ever on a floor alone
        page.draw(views[0].shape(floor.begun_border), Stroke(BEGUN, 1))


def _label(labeller: Labeller, views: Sequence[View], sections: Sections, has_index: bool) -> None:
    """Name the surfaces. An index also has their start tiles and their sections."""
    for marks, view in zip(sections.marks, views, strict=True):
        if has_index and marks.is_needed:
            labeller.badge("S", around(view.point(sections.hubs[marks.start.row])), 2.4, ACCENT)
    for number, (surface, view) in enumerate(zip(sections.floor.surfaces, views, strict=True)):
        if name := sections.surface_name(number):
            foot = complex(middle(surface.region.box).real, surface.region.box.y0)
            labeller.tag(shortened(name, 50, 2.8), around(view.point(foot) - 2.5j, -1j), INK, 2.8)
    if has_index:
        _draw_sections(labeller, views, sections)
    labeller.page.scale_bar(views[0].scale)


def _draw_sections(labeller: Labeller, views: Sequence[View], sections: Sections) -> None:
    """Draw the borders of the sections, and number each where that hides nothing important."""
    surfaces, scale = sections.floor.surfaces, views[0].scale
    cells = [
        (home, Box(*(shapely.box(*cell) & surfaces[home].region.polygon.envelope).bounds))
        for home, cell, _ in sections.atlas.sections
    ]
    radius = min(3.0, scale * max(min(cell.width, cell.height) for _, cell in cells) / 3)
    for number, (surface, view) in enumerate(zip(surfaces, views, strict=True)):
        borders = [shapely.box(*cell).boundary for home, cell in cells if home == number]
        if len(borders) < 2:
            continue
        off_the_walls = shapely.union_all(borders) & surface.region.polygon.buffer(-0.5 / scale)
        paths = map(shapely.get_coordinates, shapely.get_parts(off_the_walls))
        grid = view.shape([Curve.through(path, closed=False) for path in paths if len(path) > 1])
        labeller.page.draw(grid, Stroke(WHITE, radius / 4))
        labeller.page.draw(grid, Stroke(BLUE, radius / 12))
    free = sections.floor.region.polygon
    filled = without_holes(free)
    for number, (home, cell) in enumerate(cells, 1):
        at = _clear_spot(free, filled, cell, 1.3 * radius / scale)
        labeller.badge(str(number), around(views[home].point(at)), radius, BLUE)


def _clear_spot(free: Geometry, filled: Geometry, cell: Box, radius: float) -> complex:
    """Find a place near the middle of a `cell` for a disc that hides no wall or hole.

    It may stand on what is `free`, or outside the same with its holes `filled`.
    """
    box, near = shapely.box(*cell), shapely.box(*cell.grown(2 * radius))
    # On a floor that is too narrow for the disc, it stands beside the floor.
    for ground in (near & free, near - filled):
        if not (room := ground.buffer(-radius) & box.buffer(-radius / 2)).is_empty:
            return complex(*shapely.shortest_line(room, box.centroid).coords[0])
    return middle(cell)
