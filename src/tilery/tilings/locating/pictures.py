"""Pictures and rows of a located patch, and the picture of tiles that are refused."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from tilery.model.colour import INK, WHITE, Colour
from tilery.model.curve import Curve
from tilery.model.scene import Box, Label, Layer, Scene, Stroke
from tilery.model.table import Columns, Table
from tilery.tilings.drawing import draw, tabulate
from tilery.tilings.drawing.colours import Classes
from tilery.tilings.drawing.figure import Figure
from tilery.tilings.locating.located import DeadEndError, Located
from tilery.tilings.locating.polygons import NoPatchError
from tilery.tilings.patch import Patch, selection_of
from tilery.tilings.selection import Extent

#: They differ in lightness too, so that they can be told apart in grey.
LAID, FORCED, FREE = 0x2F6690FF, 0xF2B35CFF, 0xF7F3EAFF
CLUSTER, LIFT = 0xF2B35CFF, 0xB8321AFF
_FAINT = 0xA9A59BFF


class Continuation(NamedTuple):
    """The tiles of one tiling, by what is known of them."""

    laid: Patch
    forced: Patch
    #: Those that are neither laid nor known to be forced. They are one way to go on.
    free: Patch

    @classmethod
    def of(cls, located: Located, forced: Patch, region: "Extent | None") -> "Continuation":
        """Take the laid tiles and those in a `region`: by default, a little beyond the `forced`."""
        laid = located.patch
        if region is None:
            region = _bounds([laid, forced]).grown(_tile_size(laid))
        around = located.continued(region)
        is_known = np.isin(around.addresses, np.r_[laid.addresses, forced.addresses])
        return cls(laid, forced[np.isin(forced.addresses, around.addresses)], around[~is_known])

    def by_name(self) -> dict[str, Patch]:
        return {"laid": self.laid, "forced": self.forced, "free": self.free}


def _tile_size(patch: Patch) -> float:
    selection = selection_of(patch)
    return float(selection.source.shapes.mean_area**0.5 * abs(selection.view.times))


def _bounds(patches: Iterable[Patch]) -> Box:
    points = np.concatenate([patch.vertices.reshape(-1, 2) for patch in patches if len(patch)])
    return Box(*points.min(0).tolist(), *points.max(0).tolist())


def _figure(patch: Patch, page: Box) -> Figure:
    selection = selection_of(patch)
    return Figure(selection.source, selection.chunks, page, view=selection.view)


def table(tiles: Continuation) -> Table:
    """Give the rows of a patch, laid ones first, with the `state` of each."""
    classes = Classes(selection_of(tiles.laid).source, "auto", 1)
    tables = {
        state: tabulate.table(_figure(patch, patch.box), classes)
        for state, patch in tiles.by_name().items()
        if len(patch)
    }

    def chunks() -> Iterator[Columns]:
        for state, rows in tables.items():
            for columns in rows.chunks():
                yield {"state": np.full(len(columns["x"]), state, "S6"), **columns}

    return replace(tables["laid"], chunks=chunks)


def scene(tiles: Continuation, overlays: draw.Look, in_mm: bool) -> Scene:
    """Draw laid, forced and free tiles in a layer each, under any `overlays`."""
    page = _bounds(tiles).grown(_tile_size(tiles.laid) / 4)
    inks = {"free": (FREE, _FAINT), "forced": (FORCED, INK), "laid": (LAID, INK)}
    layers, above = [], []
    for state, (fill, outline) in inks.items():
        if len(patch := tiles.by_name()[state]):
            look = replace(overlays, palette=[fill], outline=outline)
            own, *its_overlays = draw.scene(_figure(patch, page), look).layers
            layers.append(replace(own, name=state))
            above += [replace(one, name=f"{state} {one.name}") for one in its_overlays]
    key = {"laid": LAID, "forced": FORCED, "free": FREE}
    picture = Scene(page, layers + above, in_mm=in_mm, title="Located tiles", lists_layers=True)
    return _with_key(picture, key)


def refusal_scene(error: DeadEndError | NoPatchError) -> Scene:
    """Draw the polygons as they were given, and number those that the error names."""
    if isinstance(error, DeadEndError):
        title, marks = "A dead end", {"cluster": (CLUSTER, error.tiles), "lift": (LIFT, error.lift)}
    else:
        title, marks = "Not a patch", {"refused": (LIFT, error.tiles)}
    polygons = error.polygons
    areas = [shapely.Polygon(ring).area for ring in polygons.rings]
    size = float(np.median(areas)) ** 0.5 or 1.0
    fills = np.full(len(polygons), LAID, np.uint32)
    for fill, rows in marks.values():
        fills[rows] = fill
    numbers = [
        Label(str(row), *polygons.point_in(row), size / 4, WHITE if fills[row] == LIFT else INK)
        for row in np.flatnonzero(fills != LAID).tolist()
    ]
    shapes = [[Curve.through(ring)] for ring in polygons.rings]
    layer = Layer.of("laid", shapes, fills, Stroke(INK, size / 44), numbers)
    picture = Scene(polygons.box.grown(size / 4), [layer], in_mm=polygons.in_mm, title=title)
    return _with_key(picture, {"laid": LAID} | {word: fill for word, (fill, _) in marks.items()})


def _with_key(picture: Scene, key: dict[str, Colour]) -> Scene:
    """Say under a picture what its colours mean."""
    box = picture.box
    em = min(box.width / 18, max(box.width, box.height) / 36)
    y, starts = box.y0 - em, [box.x0 + em * (1 + 5.5 * i) for i in range(len(key))]
    swatches = [[Curve.rectangle(x, y - em / 2, x + em, y + em / 2)] for x in starts]
    labels = [
        Label(word, x + 1.4 * em, y, em, anchor="start")
        for word, x in zip(key, starts, strict=True)
    ]
    layer = Layer.of("key", swatches, [*key.values()], Stroke(INK, em / 20), labels)
    return replace(picture, box=box._replace(y0=y - 1.2 * em), layers=[*picture.layers, layer])
