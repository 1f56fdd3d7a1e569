"""Jigsaws by their count, the strength and variety of knobs, and nesting along the grain."""

import re

import numpy as np
import pytest
import shapely

import tilery
from tests.fabrication.test_true_results import pieces_of
from tilery.recipes.fabrication import Cut
from tilery.recipes.stored import from_json

SHEET = {"region": "300x200mm", "profile": "jigsaw"}


def has_a_neck(piece, width):
    """Say whether any two points of an outline are nearer than `width`, across its material."""
    ring = piece.exterior
    along = np.arange(0, ring.length, 0.25)
    points = shapely.line_interpolate_point(ring, along)
    first, second = shapely.STRtree(points).query(points, "dwithin", width)
    apart = abs(along[first] - along[second])
    # Points that are near along the outline too are only on the two sides of a corner.
    across = shapely.distance(points[first], points[second])
    far = np.minimum(apart, ring.length - apart) > 2.5 * across
    chords = shapely.shortest_line(points[first[far]], points[second[far]])
    return shapely.contains(piece, shapely.centroid(chords)).any()


@pytest.mark.parametrize(
    ("family", "pieces", "clip"),
    [("spectre", 100, False), ("spectre", 50, True), ("p3", 24, True), ("hexagon", 62, True)],
)
def test_a_jigsaw_has_the_pieces_that_were_asked_for(family, pieces, clip):
    result = Cut(family=family, pieces=pieces, clip=clip, **SHEET).run()
    count = len(pieces_of(result))
    assert abs(count - pieces) <= 0.02 * pieces
    assert from_json(result.recipe.to_json()).run().report()["pieces"] == count


def test_pieces_are_counted_with_their_unique_knobs_and_a_miss_is_said():
    # At the first size that gives 48 with plain knobs, unique ones give 47.
    job = {"region": "240x170mm", "frame": "8mm", "profile": "jigsaw", "clip": True}
    result = Cut(family="spectre", pieces=48, unique=True, **job).run()
    report = result.report()
    assert report["pieces"] == 48
    assert "asked for" not in " ".join(result.lines(report))
    assert "not the 48 that you asked for" in " ".join(result.lines({**report, "pieces": 47}))


@pytest.mark.parametrize(("neck", "is_frail"), [("2mm", False), (0, True)])
@pytest.mark.parametrize("unique", [False, True])
def test_no_neck_is_under_two_millimetres_after_the_kerf(neck, is_frail, unique):
    job = {"family": "spectre", "profile": "jigsaw", "region": "100x80mm", "edge": 8.5}
    pieces = pieces_of(Cut(**job, kerf=0.15, neck=neck, unique=unique).run())
    assert {has_a_neck(piece.buffer(-0.075), 1.99) for piece in pieces} == {is_frail}


def test_too_many_pieces_are_refused_with_a_count_that_would_do():
    with pytest.raises(tilery.InputError, match="neck under 2 mm") as refusal:
        Cut(family="spectre", pieces=500, **SHEET).run()
    enough = int(re.search(r"ask for (\d+)", str(refusal.value))[1])
    assert Cut(family="spectre", pieces=enough, **SHEET).run().report()["pieces"] >= 0.98 * enough


def test_a_count_that_squares_cannot_make_is_refused_with_the_nearest():
    with pytest.raises(tilery.InputError, match="ask for 4 or 9 `pieces`"):
        Cut(family="square", pieces=7, region="90x90mm").run()


@pytest.mark.parametrize("unique", [False, True])
def test_a_unique_piece_fits_in_no_other_place(unique):
    result = Cut(family="square", edge=25, clip=True, unique=unique, **SHEET).run()
    pieces = pieces_of(result)
    assert len(pieces) == result.report()["pieces"] == 96
    pieces = [shapely.transform(one, lambda xy, one=one: xy - _cell(one)) for one in pieces]
    with_play = shapely.STRtree(shapely.buffer(pieces, 0.15))
    areas, fits = shapely.area(pieces), 0
    for turn in np.array([1, 1j, -1, -1j]):
        matrix = np.array([[turn.real, turn.imag], [-turn.imag, turn.real]])
        turned = shapely.transform(pieces, lambda xy, matrix=matrix: xy @ matrix)
        piece, place = with_play.query(turned, "within")
        fits += (abs(areas[piece] - areas[place]) < 1).sum()
    assert (fits == len(pieces)) == unique


def _cell(piece):
    """The middle of the 25 mm square that a piece comes from."""
    return np.floor(np.array(piece.centroid.coords[0]) / 25) * 25 + 12.5


@pytest.mark.parametrize("family", ["spectre", "p3", "hexagon"])
def test_parts_that_keep_to_the_grain_are_upright_or_upside_down(family):
    sheet = tilery.cut(family, "200x150mm", span=60, separate=True, grain=True, effort=0.02)
    (cutting,) = sheet._sheets
    angles = np.radians([pose.angle for pose in cutting.kit.poses])
    assert abs(np.sin(angles)).max() < 1e-8
    assert sheet.report()["pieces"] >= 6


def test_only_the_preview_of_a_nest_has_the_outline_of_the_stock():
    result = Cut(family="hat", region="disc 150mm", span=40, separate=True, effort=0).run()
    assert "sheet" in [layer.name for layer in result.views["scene"]().layers]
    (to_cut,) = result.views[".svg"]().values()
    assert [layer.name for layer in to_cut["scene"]().layers] == ["cut"]
