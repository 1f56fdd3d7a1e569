"""The picture of a finished floor."""

import numpy as np
import shapely

from tilery.fabrication.floor.floor import Floor, Surface
from tilery.model.colour import WHITE
from tilery.model.curve import Curve
from tilery.model.region import rings_of
from tilery.model.scene import Box, Label, Layer, Placements, Scene, Stroke
from tilery.model.segments import as_xy

WALL, BEGUN = 0x1C2433FF, 0x8E1B8EFF
#: About how wide a letter is, in ems.
_LETTER_WIDTH = 0.6


def floor_scene(floor: Floor) -> Scene:
    """Draw the finished floor at true size."""
    fills = np.array([line.colour for line in floor.order])[floor.lines]
    tiles = Placements.of(floor.laid.left, as_xy(floor.laid.tiles.at), fills)
    hairline = Stroke(floor.finish.grout, floor.kit.span / 400)
    layers = [
        Layer.of("grout", [rings_of(floor.field)], floor.finish.grout),
        Layer("tiles", floor.laid.shapes, lambda: [tiles], hairline, texture=floor.texture),
        *floor.motif,
        Layer.of("walls", [floor.region.rings], stroke=Stroke(WALL, floor.kit.span / 50)),
    ]
    if len(floor.begun):
        border = Stroke(BEGUN, floor.kit.span / 25)
        layers.append(Layer.of("already laid", [floor.begun_border], stroke=border))
    if not any(surface.name for surface in floor.surfaces):
        return Scene(floor.region.box, layers, in_mm=True)
    em = max(surface.region.box.height for surface in floor.surfaces) / 18
    layers.append(_names(floor, em))
    return Scene(floor.region.box.grown(2 * em), layers, in_mm=True)


def _names(floor: Floor, em: float) -> Layer:
    """Name each surface from below or, if a name would then lie on another, on a patch within."""
    named = [surface for surface in floor.surfaces if surface.name]
    labels = [_label(surface, em) for surface in named]
    if not any(floor.region.polygon.intersects(shapely.box(*_box_of(one))) for one in labels):
        return Layer.of("names", [], labels=labels)
    middles = [surface.region.polygon.point_on_surface() for surface in named]
    labels = [one._replace(x=at.x, y=at.y) for one, at in zip(labels, middles, strict=True)]
    patches = [[Curve.rectangle(*_box_of(label).grown(label.size / 5))] for label in labels]
    return Layer.of("names", patches, WHITE, labels=labels)


def _box_of(label: Label) -> Box:
    across, up = _LETTER_WIDTH * label.size * len(label.text) / 2, label.size / 2
    return Box(label.x - across, label.y - up, label.x + across, label.y + up)


def _label(surface: Surface, em: float) -> Label:
    """Write a surface's name under it, small enough to keep clear of those beside it."""
    box = surface.region.box
    size = min(em, (box.width + 2.5 * em) / (_LETTER_WIDTH * len(surface.name)))
    return Label(surface.name, (box.x0 + box.x1) / 2, box.y0 - em, size)
