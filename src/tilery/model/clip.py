"""Cutting a scene to its clip polygon."""

from dataclasses import replace

import numpy as np
import shapely

from tilery.model.curve import Curve
from tilery.model.scene import Layer, Scene


def cut(scene: Scene) -> Scene:
    """Return `scene` with every shape cut to `scene.clip`."""
    return replace(scene, layers=[_cut(layer, scene) for layer in scene.layers], clip=None)


def _cut(layer: Layer, scene: Scene) -> Layer:
    shapes, fills = [], []
    for chunk in layer.chunks():
        for index, xy, fill in zip(*chunk, strict=True):
            curves = []
            for curve in layer.shapes[index]:
                points = curve.flattened(layer.grain / 1000) + xy
                whole = shapely.Polygon(points) if curve.closed else shapely.LineString(points)
                for part in shapely.get_parts(shapely.intersection(whole, scene.clip)):
                    for line in shapely.get_rings(part) if curve.closed else [part]:
                        if len(kept := shapely.get_coordinates(line)) > 1:
                            kept = kept[: len(kept) - curve.closed]
                            curves.append(Curve.through(kept, closed=curve.closed))
            shapes.append(curves)
            fills.append(fill)
    return Layer.of(layer.name, shapes, np.array(fills), layer.stroke, layer.labels)
