"""A coloured picture of a tile, reduced to what can be engraved or sunk: one of two tones."""

from collections.abc import Sequence
from itertools import combinations

import shapely

from tilery.errors import InputError
from tilery.fabrication.geometry import mapped, offset, polygons_of
from tilery.model.colour import lightness
from tilery.model.region import Geometry, rings_of
from tilery.model.scene import Scene, Shape, alpha
from tilery.model.segments import as_points


def traced(scenes: Sequence[Scene]) -> list[Shape]:
    """Trace the dark areas of each scene or, if those are most of the set, the light ones.

    Each scene shows one tile of a set. A *paint* is one filled area of it, with its lightness.
    """
    painted = list(map(_paints, scenes))
    tones = [tone for paints in painted for _, tone in paints]
    threshold = (min(tones) + max(tones)) / 2
    # Detail that is finer than this is noise: 0.1 mm on a tile of 50 mm.
    hairline = scenes[0].box.width / 500
    darks = [_showing(paints, threshold, hairline, dark=True) for paints in painted]
    lights = [_showing(paints, threshold, hairline, dark=False) for paints in painted]
    # The dark is what is engraved, unless there is clearly more of it. One choice serves the set.
    mostly_dark = sum(area.area for area in darks) > 1.5 * sum(area.area for area in lights)
    arts = lights if mostly_dark else darks
    _check_distinct(arts, least_difference=scenes[0].box.width * hairline)
    return list(map(rings_of, arts))


def _showing(
    paints: Sequence[tuple[Geometry, float]], threshold: float, hairline: float, *, dark: bool
) -> Geometry:
    """Lay paints one on another, and return where the top one is dark, or else light."""
    shown: Geometry = shapely.Polygon()
    for area, tone in paints:
        is_dark = tone < threshold
        shown = shown | area if is_dark == dark else shown - area
    # Growing, shrinking and growing again removes hairlines between paints that only nearly meet.
    shown = offset(offset(offset(shown, hairline), -2 * hairline), hairline)
    return shown.simplify(hairline / 5)


def _check_distinct(arts: Sequence[Geometry], least_difference: float) -> None:
    for a, b in combinations(arts, 2):
        if abs(a.area - b.area) < least_difference and (a ^ b).area < least_difference:
            raise InputError(
                "in the two tones that can be engraved, some of these tiles look the same; "
                'use fewer `colours`, or up to 3 with `style="celtic"`'
            )


def _paints(scene: Scene) -> list[tuple[Geometry, float]]:
    """List a scene's filled areas from the bottom up, each with its lightness."""
    filled = [
        (layer.shapes[shape], at, lightness(fill))
        for layer in scene.layers
        for shapes, xy, fills in layer.chunks()
        for shape, at, fill in zip(shapes, as_points(xy), fills.tolist(), strict=True)
        if alpha(fill)
    ]
    areas = polygons_of([shape for shape, _, _ in filled])
    return [(mapped(area, 1, at), tone) for area, (_, at, tone) in zip(areas, filled, strict=True)]
