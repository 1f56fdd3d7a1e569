"""Scenes as pixels: anti-aliased, and without seams between shapes that abut.

The page is drawn in *bands* of rows, so memory follows neither its height nor its number of shapes.
The kernels are in `pictures/coverage.py`, which defines `changes`, `ink` and the columns of edges.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

from tilery._runtime.parallel import run_shards
from tilery.errors import InputError, LimitError, blaming
from tilery.formats.pictures.coverage import Outlines, blend, blend_fills, blend_ink, cover
from tilery.formats.pictures.texture import cover_with_photo, swatches_of
from tilery.model.animation import Animation
from tilery.model.curve import chords_of, ring_sides
from tilery.model.page import unclipped
from tilery.model.scene import Layer, Placements, Scene, Shape, first_points

if TYPE_CHECKING:
    from tilery.formats.pictures.lettering import Lettering

Bitmap = NDArray[np.uint8]
Finished = TypeVar("Finished")

MAX_PIXELS = 2**28
MAX_SIDE = 2**16

#: Up to this many placements are kept, and drawn in bands that fit the processor's cache.
_HELD_PLACEMENTS, _BAND_PIXELS = 2**20, 2**18
#: More are streamed again for each run of this many bands.
_BANDS_AT_ONCE = 32
#: How far, in pixels, the chords of an arc may stray from it.
_TOLERANCE = 0.02
#: With more layers, it is worth compiling quicker ways to lay those that are mostly bare.
_FEW_LAYERS = 8


def render(scene: Scene) -> Bitmap:
    """Draw a scene as an (h, w, 4) array of RGBA, with straight alpha and the top row first.

    >>> from tilery.model.curve import Curve
    >>> from tilery.model.scene import Box
    >>> layer = Layer.of("tiles", [[Curve.rectangle(0, 0, 1.5, 1)]], 0xFF0000FF)
    >>> render(Scene(Box(0, 0, 3, 1), [layer], background=0, pixels=(3, 1))).tolist()
    [[[255, 0, 0, 255], [255, 0, 0, 128], [0, 0, 0, 0]]]
    """
    width, height = scene_size(scene)
    image, top = np.empty((height, width, 4), np.uint8), 0
    for band in bands(scene, lambda band: band):
        image[top : top + len(band)] = band
        top += len(band)
    return image


def checked_size(width: int, height: int) -> tuple[int, int]:
    """Refuse a bitmap that is too large."""
    if min(width, height) < 1:
        raise InputError(f"a picture of {width} x {height} pixels is empty; make it larger")
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise LimitError(
            f"a picture of {width:,} x {height:,} pixels is over the limit of {MAX_PIXELS:,} in "
            f"all and {MAX_SIDE:,} a side; ask for fewer pixels, or write SVG or PDF"
        )
    return width, height


def scene_size(scene: Scene) -> tuple[int, int]:
    """Return the size of a scene in pixels, unless it is too large."""
    with blaming("pixels"):
        return checked_size(*scene.size_in_pixels())


def frame_size(frames: Animation) -> tuple[int, int]:
    """Return the size in pixels that the frames of an animation share."""
    if len(sizes := {scene_size(scene) for scene in frames.scenes}) != 1:
        raise InputError("an animation needs one or more frames, all of one size")
    return sizes.pop()


def band_rows(width: int) -> int:
    """Count the rows in a band."""
    return max(1, _BAND_PIXELS // width)


def bands(scene: Scene, finish: Callable[[Bitmap], Finished]) -> Iterator[Finished]:
    """Yield `finish(band)` for each band of the array that `render` returns, top first."""
    width, height = scene_size(scene)
    scene = unclipped(scene)
    box = scene.box
    corner, scale = np.array([box.x0, box.y1]), np.array([width / box.width, -height / box.height])
    zoom = float(np.sqrt(-scale.prod()))  # pixels in a unit, for the widths of strokes
    held = _held(scene.layers)
    rows = band_rows(width)
    # A colour's red is highest, but a pixel's comes first.
    background = np.uint32(scene.background).byteswap()
    layers = [(layer, *_outlines(layer.shapes, scale)) for layer in held or scene.layers]

    def in_pixels(layer: Layer, origins: NDArray[np.float64]) -> Iterator[Placements]:
        for chunk in layer.chunks():
            xy = (chunk.xy - corner + origins.take(chunk.shapes, axis=0)) * scale
            yield chunk._replace(xy=xy)

    swatches = [
        swatches_of(layer.texture, origins, zoom) if layer.texture else None
        for layer, _, origins in layers
    ]
    placed = [list(in_pixels(layer, origins)) if held else None for layer, _, origins in layers]
    letterings = [_lettering(layer, scale) for layer, _, _ in layers]

    def draw(top: int, count: int) -> Bitmap:
        count = min(count, height - top)
        # `words` and `pixels` are one memory.
        words = np.full((count, width), background, np.uint32)
        pixels = words.view(np.uint8).reshape(count, width, 4)
        changes = np.zeros((count, width + 2, 4), np.float32)
        # So are `ink` and `ink_words`, which is rounded up to a whole word.
        ink_words = np.zeros(words.size // 8 + 1, np.int64)
        ink = ink_words.view(np.uint8)[: words.size].reshape(count, width)
        contents = zip(layers, placed, swatches, letterings, strict=True)
        for (layer, outlines, origins), chunks, photo, lettering in contents:
            colour, thickness = layer.stroke or (0, 0.0)
            is_sparse = len(layers) > _FEW_LAYERS and layer.sparse
            has_fills = is_reached = False
            for chunk in chunks or in_pixels(layer, origins):
                has_fills = has_fills or (is_sparse and bool(chunk.fills.any()))
                if layer.texture and photo:
                    keys = layer.texture.keys(chunk.xy / scale + corner - origins[chunk.shapes])
                    spare = np.zeros_like(changes)
                    cover_with_photo(changes, spare, top, outlines, chunk, keys, photo)
                    chunk = chunk._replace(fills=np.zeros_like(chunk.fills))
                is_reached |= cover(changes, ink, top, outlines, chunk, thickness * zoom / 2)
            if is_reached:  # most bands of a print have none of its few marks
                if is_sparse and not has_fills:
                    blend_ink(words.ravel(), ink_words, int(colour))
                elif is_sparse and not layer.stroke:
                    blend_fills(words, changes)
                else:
                    blend(words, changes.reshape(count, -1), ink, int(colour))
            if lettering:
                lettering.write(pixels, corner + np.array([0, top]) / scale)
        return pixels

    # Placements in memory let each band be drawn by itself, in parallel. A stream has to be made
    # again for every drawing, so it draws many bands at once.
    if held:
        yield from run_shards(lambda top: finish(draw(top, rows)), range(0, height, rows))
        return
    for top in range(0, height, rows * _BANDS_AT_ONCE):
        pixels = draw(top, rows * _BANDS_AT_ONCE)
        yield from run_shards(finish, np.split(pixels, range(rows, len(pixels), rows)))


def _held(layers: Sequence[Layer]) -> list[Layer] | None:
    """Return the layers with their placements in memory, unless there are too many."""
    held, count = [], 0
    for layer in layers:
        chunks = []
        for chunk in layer.chunks():
            if (count := count + len(chunk.shapes)) > _HELD_PLACEMENTS:
                return None
            chunks.append(Placements.of(chunk.shapes.copy(), chunk.xy, chunk.fills))
        held.append(replace(layer, placements=chunks.copy))
    return held


def _outlines(
    shapes: Sequence[Shape], scale: NDArray[np.float64]
) -> tuple[Outlines, NDArray[np.float64]]:
    """Flatten shapes into pixels, each measured from its first point, and return those points."""
    origins = first_points(shapes)
    tolerance = _TOLERANCE / abs(scale).max()
    pieces, counts = [np.empty((0, 5))], np.zeros(len(shapes) + 1, np.int64)
    bounds = np.zeros((len(shapes), 4))
    chords = iter(chords_of([curve for shape in shapes for curve in shape], tolerance))
    for index, shape in enumerate(shapes):
        lines = [(next(chords).points - origins[index]) * scale for _ in shape]
        rings = [line for line, curve in zip(lines, shape, strict=True) if curve.closed]
        sides = iter(ring_sides(rings))
        for line, curve in zip(lines, shape, strict=True):
            edges = np.empty((len(line), 5))
            edges[:, :2], edges[:-1, 2:4], edges[-1, 2:4] = line, line[1:], line[0]
            # `ring_sides` gives +1 if the fill is at lesser x than an edge that runs to greater y.
            # That is left on the page, which the kernels call −1.
            edges[:, 4] = -next(sides) if curve.closed else 0
            pieces.append(edges if curve.closed else edges[:-1])
            counts[index + 1] += len(pieces[-1])
        if lines:
            points = np.concatenate(lines)
            bounds[index] = *points.min(axis=0), *points.max(axis=0)
    edges = np.concatenate(pieces)
    # The kernels want every edge to run down the page. Reversing one swaps its sides.
    rising = edges[:, 1] > edges[:, 3]
    edges[rising] = edges[rising][:, [2, 3, 0, 1, 4]] * (1, 1, 1, 1, -1)
    return Outlines(edges, counts.cumsum(), bounds), origins


def _lettering(layer: Layer, scale: NDArray[np.float64]) -> "Lettering | None":
    """Make ready to draw a layer's labels. A picture that has none does without Pillow."""
    if not layer.labels:
        return None
    from tilery.formats.pictures.lettering import Lettering

    return Lettering(layer.labels, scale)
