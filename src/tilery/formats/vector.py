"""What SVG and PDF share: how finely to write a scene, and the order in which to paint a layer."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tilery.formats.rows import MAX_DECIMALS, Choice, Texts, format_rows
from tilery.model.colour import Colour
from tilery.model.scene import Layer, Scene, Shape, alpha, first_points

SEAM_PIXELS = 1.75


class Coat(NamedTuple):
    """One pass over the placements of a layer."""

    shapes: Sequence[Shape]
    filled: bool
    stroked: bool


def coats(layer: Layer) -> list[Coat]:
    """Plan a layer so that no fill hides part of a stroke.

    One coat is usually enough: whatever a fill hides of its neighbours' outlines lies within its
    own outline, which is drawn next. That fails for open curves and for translucent strokes.
    """
    closed = [[curve for curve in shape if curve.closed] for shape in layer.shapes]
    if not layer.stroke or not layer.stroke.visible:
        return [Coat(closed, filled=True, stroked=False)]
    all_closed = sum(map(len, closed)) == sum(map(len, layer.shapes))
    if all_closed and alpha(layer.stroke.colour) == 1:
        return [Coat(closed, filled=True, stroked=True)]
    return [Coat(closed, filled=True, stroked=False), Coat(layer.shapes, False, stroked=True)]


def decimals(scene: Scene, layer: Layer) -> int:
    """Count the places that keep a thousandth of the layer's detail, or a micrometre."""
    detail = min(layer.grain, max(scene.box.width, scene.box.height) / 100)
    places = round(3.25 - math.log10(detail))
    return min(max(places, 3 if scene.in_mm else 0), MAX_DECIMALS)


def number(value: float, places: int = MAX_DECIMALS) -> str:
    """Write a number without an exponent or trailing zeros."""
    return f"{value:z.{max(places, 1)}f}".rstrip("0").rstrip(".")


def seam_width(scene: Scene, coat: Coat) -> float:
    """Return the width of the stroke, in each fill's own colour, that closes a coat's seams.

    Renderers blend abutting fills one at a time, so the page shows through between them. A cutter
    would follow these strokes, so a drawing at true size gets none.
    """
    if coat.stroked or scene.in_mm or not any(coat.shapes):
        return 0.0
    drawn = [shape for shape in coat.shapes if shape][:64]
    size = max(float(np.ptp(curve.points, axis=0).max()) for shape in drawn for curve in shape)
    return min(SEAM_PIXELS * scene.box.width / scene.size_in_pixels()[0], size / 8)


def stamps(
    layer: Layer,
    coat: Coat,
    corner: tuple[float, float],
    up: int,
    places: int,
    head: Callable[[Colour], str],
    paths: Sequence[str],
    foot: Callable[[Colour], str] | None = None,
) -> Iterator[memoryview]:
    """Yield, for each placement that shows: the head for its fill, the x and y of its first point
    from `corner`, with y times `up`, its shape's path, and the foot for its fill."""
    drawn = np.array([bool(shape) for shape in coat.shapes])
    origins, texts = first_points(coat.shapes), Texts.of([path.encode() for path in paths])
    ends = lru_cache(4096)(lambda fill: (head(fill).encode(), foot(fill).encode() if foot else b""))
    for chunk in layer.chunks() if drawn.any() else ():
        shows = drawn[chunk.shapes]
        chunk = chunk.where(shows if coat.stroked else shows & (chunk.fills & 0xFF > 0))
        if not len(chunk.shapes):
            continue
        fills = chunk.fills if coat.filled else np.zeros_like(chunk.fills)
        ranked = np.sort(fills)
        colours = np.append(ranked[:-1][ranked[:-1] != ranked[1:]], ranked[-1])
        indices = colours.searchsorted(fills)
        heads, feet = map(Texts.of, zip(*map(ends, colours.tolist()), strict=True))
        x, y = (chunk.xy - corner + origins.take(chunk.shapes, axis=0)).T
        row = [Choice(heads, indices), x, b" ", y * up, Choice(texts, chunk.shapes)]
        yield from format_rows([*row, Choice(feet, indices)] if foot else row, places)
