"""Shapely's judgement of many tiles at once, by its quick routes."""

import copy

import pytest
import shapely


def merged(polygons):
    """Join tiles along their shared edges, and check that none overlap or meet in any other way."""
    union = shapely.coverage_union_all(polygons)
    assert union.is_valid, shapely.is_valid_reason(union)
    assert union.area == pytest.approx(shapely.area(polygons).sum(), rel=1e-9)
    return union


def areas_within(polygons, box):
    return shapely.area(shapely.clip_by_rect(polygons, *box.bounds))


def overlapping_and_inside(polygons, window):
    """Say which polygons share some area with a window, and which lie wholly in it."""
    shapely.prepare(window := copy.copy(window))
    overlapping = shapely.intersects(window, polygons) & ~shapely.touches(window, polygons)
    return overlapping, shapely.covers(window, polygons)
