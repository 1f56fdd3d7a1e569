"""What SVG and PDF share: how finely to write a scene, and the order in which to paint a layer."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tilery.formats.rows import MAX_DECIMALS, Choice, Texts, format_rows
from tilery.model.colour import Colour
from tilery.model.curve import Floats
from tilery.model.scene import Layer, Placements, Scene, Shape, alpha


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


def stamps(
    layer: Layer,
    coat: Coat,
    head: Callable[[Colour], str],
    position: Callable[[Placements], Floats],
    tail: Callable[[Shape], str],
    places: int,
) -> Iterator[memoryview]:
    """Yield text for each placement that shows: its fill's head, x and y, and its shape's tail."""
    tails = Texts.of([tail(shape).encode() if shape else b"" for shape in coat.shapes])
    drawn = np.array([bool(shape) for shape in coat.shapes])
    cached_head = lru_cache(4096)(lambda colour: head(colour).encode())
    for chunk in layer.chunks():
        shows = drawn[chunk.shapes]
        chunk = chunk.where(shows if coat.stroked else shows & (chunk.fills & 0xFF > 0))
        fills = chunk.fills if coat.filled else np.zeros_like(chunk.fills)
        colours = np.unique(fills)
        heads = Choice(Texts.of([*map(cached_head, colours.tolist())]), colours.searchsorted(fills))
        x, y = position(chunk).T
        yield from format_rows([heads, x, b" ", y, Choice(tails, chunk.shapes)], places)
