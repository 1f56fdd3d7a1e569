from dataclasses import replace

import numpy as np
import pytest
import shapely

from tilery import InputError
from tilery.formats.raster import render
from tilery.model.curve import Curve, chords_of, ring_sides, signed_area
from tilery.model.page import unclipped
from tilery.model.scene import Box, Label, Layer, Placements, Scene

REGIONS = {
    "disc": shapely.Point(20, 20).buffer(17.3, quad_segs=64),
    "holes": shapely.box(2, 2, 38, 38) - shapely.MultiPoint([(9.3, 9.3), (30, 20)]).buffer(0.05),
    "parts": shapely.MultiPoint([(5, 5), (30, 30), (30, 8)]).buffer(4)
    | shapely.box(9, 30, 9.01, 39),
    "speck": shapely.box(10.3, 10.3, 10.31, 10.31),
    "along edges": shapely.Polygon([(0, 0), (20, 5), (17, 13), (5, 10)]),
    "empty": shapely.Polygon(),
}


def placed(scene):
    (layer,) = unclipped(scene).layers
    for chunk in layer.placements():
        for index, xy, fill in zip(*chunk, strict=True):
            yield [curve.moved(plus=complex(*xy)) for curve in layer.shapes[index]], fill


def area(shape):
    rings = [curve.flattened(1e-5) for curve in shape]
    return sum(
        side * signed_area(ring) for side, ring in zip(ring_sides(rings), rings, strict=True)
    )


def clipped(shape, region):
    scene = Scene(Box(0, 0, 9, 9), [Layer.of("a", [shape])], clip=region)
    ((curves, _),) = placed(scene)
    return curves


@pytest.mark.parametrize("name", REGIONS)
def test_pieces_are_those_of_intersecting_every_tile_in_order(tiling, name):
    scene = tiling(np.arange(1, 998), size=(40, 40))
    tiles, fills = zip(*placed(scene), strict=True)
    polygons = shapely.polygons([curve.points for (curve,) in tiles])
    areas = shapely.area(shapely.intersection(polygons, REGIONS[name]))
    pieces = list(placed(replace(scene, clip=REGIONS[name])))
    assert [fill for _, fill in pieces] == np.compress(areas > 1e-9, fills).tolist()
    assert [area(shape) for shape, _ in pieces] == pytest.approx(areas[areas > 1e-9])


def test_only_shapes_that_cross_the_boundary_are_new(tiling):
    scene = tiling(size=(40, 40), clip=REGIONS["disc"])
    crossing = [
        shapely.Polygon(curve.points).crosses(scene.clip.boundary)
        for (curve,), _ in placed(replace(scene, clip=None))
    ]
    assert len(unclipped(scene).layers[0].shapes) == 1 + sum(crossing)


def test_curved_pieces_fill_the_region_without_seams(tiling):
    region = shapely.Point(4, 3).buffer(2.7) - shapely.box(3, 2, 4, 3)
    scene = tiling(bulge=0.25, clip=region, pixels=(1200, 900))
    assert sum(area(shape) for shape, _ in placed(scene)) == pytest.approx(region.area, rel=1e-4)
    whole = Layer.of("a", [[Curve.rectangle(0, 0, 8, 6)]], 0xFF)
    expected = render(replace(scene, layers=[whole]))
    assert render(scene)[expected[..., 0] == 0][:, 0].max() <= 1


def test_curves_that_are_flattened_together_are_as_each_alone():
    arc = Curve.through([(0, 0), (3, 1), (4, 4)], [0.5, 0, -1], closed=False)
    curves = [Curve.circle(0, 0, 1), Curve.rectangle(0, 0, 1, 1), arc, Curve.circle(5, 5, 3)]
    tolerances = np.array([0.1, 0.1, 0.01, 0.001])
    together = chords_of(curves, tolerances)
    for curve, tolerance, chords in zip(curves, tolerances, together, strict=True):
        (alone,) = chords_of([curve], tolerance)
        assert all(map(np.array_equal, chords, alone))
    assert together[2].points[-1].tolist() == [4, 4]  # an open curve's last bulge is ignored


def test_arcs_stay_arcs():
    (half,) = clipped([Curve.circle(0, 0, 2)], shapely.box(0.5, -9, 9, 9))
    assert len(half.points) <= 5
    assert abs(4 * np.arctan(half.bulges).sum()) == pytest.approx(2 * np.arccos(0.25), rel=0.04)


def test_holes_in_shapes_survive():
    shape = [Curve.rectangle(0, 0, 6, 6), Curve.rectangle(1, 1, 2, 2), Curve.rectangle(3, 3, 5, 5)]
    assert area(clipped(shape, shapely.box(-1, -1, 4, 9))) == pytest.approx(24 - 1 - 2)


def test_an_open_curve_keeps_its_direction_and_stays_open():
    line = Curve.through([(9, 1), (0, 1)], closed=False)
    pieces = clipped([line], shapely.box(1, 0, 8, 2) - shapely.box(3, 0.5, 4, 1.5))
    assert sorted(piece.points[:, 0].tolist() for piece in pieces) == [[3, 1], [8, 4]]
    assert not any(piece.closed for piece in pieces)


def test_chunks_make_no_difference(tiling):
    scene = tiling((0xFF, 0xFF0000FF, 0xFF00FF), clip=shapely.Point(4, 3).buffer(2.7))
    (chunk,) = scene.layers[0].placements()
    rows = [Placements.of(*row) for row in zip(*chunk, strict=True)]
    split = replace(scene, layers=[replace(scene.layers[0], placements=lambda: rows)])
    assert np.array_equal(render(split), render(scene))


def test_labels_outside_are_dropped():
    layer = Layer("a", labels=[Label("in", 1, 1, 1), Label("out", 5, 5, 1)])
    (kept,) = unclipped(Scene(Box(0, 0, 9, 9), [layer], clip=shapely.box(0, 0, 2, 2))).layers
    assert [label.text for label in kept.labels] == ["in"]


def test_a_crossed_outline_is_refused(tiling):
    with pytest.raises(InputError, match="cross itself"):
        unclipped(tiling(clip=shapely.Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])))
