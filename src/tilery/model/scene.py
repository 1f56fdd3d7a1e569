"""A picture: a few shapes and a stream of placements. y points up.

Shapes are already turned, so a placement only slides one. That is what lets a writer prepare each
shape once and then copy it at memory speed.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilery.errors import InputError
from tilery.model.colour import INK, NONE, WHITE, Colour, mean_colour
from tilery.model.curve import Curve, Floats

if TYPE_CHECKING:
    from shapely import Geometry

#: Closed curves are filled together by the even-odd rule, and must not cross. All are stroked.
Shape = Sequence[Curve]

#: The longer side of a bitmap whose size was left open.
DEFAULT_PIXELS = 1600
_CHUNK_ROWS = 2**14
#: The most shapes that are measured to find a layer's grain.
_GRAIN_SAMPLE = 1000
#: A texture's usual period, in tiles, and the steps along each side that tell places in it apart.
_TEXTURE_PERIOD, _TEXTURE_STEPS = 10_007, 2**24
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def alpha(colour: Colour) -> float:
    """Return a colour's opacity, from 0 to 1."""
    return (colour & 0xFF) / 255


def printable(text: str) -> str:
    """Put a space for each character that has no place in a line of text, or in XML."""
    return _UNPRINTABLE.sub(" ", text)


def first_points(shapes: Sequence[Shape]) -> Floats:
    """Return the point that writers measure each shape from, so that its numbers stay small."""
    return np.reshape([shape[0].points[0] if shape else (0.0, 0.0) for shape in shapes], (-1, 2))


class Box(NamedTuple):
    """An upright rectangle, from its least x and y to its greatest."""

    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    def grown(self, margin: float) -> "Box":
        return Box(self.x0 - margin, self.y0 - margin, self.x1 + margin, self.y1 + margin)


class Placements(NamedTuple):
    """One chunk of a layer. Row i slides shape `shapes[i]` by `xy[i]` and fills it."""

    shapes: NDArray[np.int32]
    xy: Floats
    fills: NDArray[np.uint32]

    @classmethod
    def of(cls, shapes: ArrayLike, xy: ArrayLike = 0.0, fills: ArrayLike = NONE) -> Self:
        """Make a chunk from anything that broadcasts to one row for each of `shapes`."""
        indices = np.ascontiguousarray(shapes, np.int32).ravel()
        places, colours = np.empty((len(indices), 2)), np.empty(len(indices), np.uint32)
        places[:], colours[:] = xy, fills
        return cls(indices, places, colours)

    @classmethod
    def joined(cls, chunks: Iterable["Placements"]) -> Self:
        """Put any number of chunks end to end."""
        return cls(*map(np.concatenate, zip(cls.of([]), *chunks, strict=True)))

    def where(self, kept: NDArray[np.bool_]) -> "Placements":
        """Return the rows that `kept` marks."""
        return self if kept.all() else Placements(*(part.compress(kept, axis=0) for part in self))


class Stroke(NamedTuple):
    """A line with round joins and caps; its width is in the scene's units."""

    colour: Colour
    width: float

    @property
    def visible(self) -> bool:
        return self.width > 0 and alpha(self.colour) > 0


class Label(NamedTuple):
    """One line of text, centred vertically on (x, y). `size` is its em in the scene's units."""

    text: str
    x: float
    y: float
    size: float
    colour: Colour = INK
    anchor: Literal["start", "middle", "end"] = "middle"

    @property
    def baseline(self) -> float:
        """The y that centres capitals and digits."""
        return self.y - 0.35 * self.size


@dataclass(frozen=True, eq=False)
class Texture:
    """A photo of which each placement of a layer shows its own part, tinted by its fill."""

    #: (height, width, 3).
    photo: NDArray[np.uint8]
    #: Its mean colour. A fill of this leaves it as it is, and any other becomes its mean.
    neutral: Colour
    #: For each shape: the complex number that turned it from upright, and its box when upright.
    turns: NDArray[np.complex128]
    boxes: Floats
    #: A placement's part depends on where it is in this box. Outside it, the parts repeat.
    period: Box

    @classmethod
    def of(cls, photo: NDArray[np.uint8], shapes: Sequence[Shape], angles: ArrayLike) -> Self:
        """Lay a photo on whole tiles, which have been turned by `angles`, in degrees."""
        turns, boxes = np.exp(1j * np.radians(angles)), []
        for shape, turn in zip(shapes, turns, strict=True):
            size = np.ptp(shape[0].points, axis=0).max()
            points = np.concatenate([one.moved(1 / turn).flattened(size / 1e3) for one in shape])
            boxes.append([*points.min(axis=0), *points.max(axis=0)])
        side = _TEXTURE_PERIOD * float(np.ptp(boxes))
        return cls(photo, mean_colour(photo), turns, np.array(boxes), Box(0, 0, side, side))

    def take(self, rows: NDArray[np.integer]) -> Self:
        """Serve other shapes, each of which is all or part of the shape in its one of `rows`."""
        return replace(self, turns=self.turns[rows], boxes=self.boxes[rows])

    def moved(self, scale: float, plus: complex) -> Self:
        """Keep each tile's part, for a layer that is scaled and then slid."""
        corners = np.reshape(self.period, (2, 2)) * scale + (plus.real, plus.imag)
        return replace(self, boxes=self.boxes * scale, period=Box(*corners.ravel()))

    def keys(self, xy: Floats) -> NDArray[np.int64]:
        """Give placements the numbers that pick their parts."""
        shares = (xy - self.period[:2]) / (self.period.width, self.period.height)
        # The odd shift keeps the tiles of a regular grid off the boundaries between steps.
        x, y = (np.floor(shares * _TEXTURE_STEPS + 0.3183).astype(np.int64) % _TEXTURE_STEPS).T
        return np.asarray(x * _TEXTURE_STEPS + y)


@dataclass(frozen=True)
class Layer:
    """Fills that do not overlap one another, then their strokes, then labels.

    Fills in one layer add up by coverage, so shapes that abut leave no seam. Whatever must lie on
    top of something else goes in a later layer. `placements` may be called more than once.
    """

    name: str
    shapes: Sequence[Shape] = ()
    placements: Callable[[], Iterable[Placements]] = tuple
    stroke: Stroke | None = None
    labels: Sequence[Label] = ()
    #: Whether SVG and PDF should fatten unstroked fills by about a pixel, to close the seams that
    #: other renderers leave between them. Art with thin gaps is better without.
    seams: bool = True
    texture: Texture | None = None
    #: Whether it is likely to leave most of the page bare. Only the speed depends on this.
    sparse: bool = False
    #: Whether its closed curves are loops of line, which a clip opens, and not borders of areas.
    lines: bool = False

    @classmethod
    def of(
        cls,
        name: str,
        shapes: Sequence[Shape],
        fills: ArrayLike = NONE,
        stroke: Stroke | None = None,
        labels: Sequence[Label] = (),
    ) -> Self:
        """Make a layer that draws each shape once, where it stands."""
        chunk = Placements.of(np.arange(len(shapes)), fills=fills)
        placements = [chunk].copy  # a function that lists it; unlike a lambda, it pickles
        return cls(name, shapes, placements, stroke, labels)

    def chunks(self) -> Iterator[Placements]:
        """Yield the placements as kernels need them: checked, packed and in short runs."""
        for shapes, xy, fills in self.placements():
            if len(xy) != len(shapes) or len(fills) != len(shapes):
                raise InputError(f"layer {self.name!r} needs a place and a fill for each shape")
            for start in range(0, len(shapes), _CHUNK_ROWS):
                rows = slice(start, start + _CHUNK_ROWS)
                chunk = Placements(
                    np.require(shapes[rows], np.int32, ["C", "W"]),
                    np.require(xy[rows], np.float64, ["C", "W"]),
                    np.require(fills[rows], np.uint32, ["C", "W"]),
                )
                if chunk.shapes.min() < 0 or chunk.shapes.max() >= len(self.shapes):
                    raise InputError(f"layer {self.name!r} places a shape that it does not have")
                if not np.isfinite(chunk.xy).all():
                    raise InputError(f"layer {self.name!r} has a place that is not finite")
                yield chunk

    @cached_property
    def grain(self) -> float:
        """The median length of the shapes' segments: the scale of the layer's detail."""
        drawn = [shape for shape in self.shapes if shape]
        sample = drawn[:: len(drawn) // _GRAIN_SAMPLE + 1]
        steps = [curve.points[1:] - curve.points[:-1] for shape in sample for curve in shape]
        lengths = np.hypot(*np.concatenate([np.empty((0, 2)), *steps]).T)
        lengths = np.sort(lengths[lengths > 1e-9 * lengths.max(initial=0)])
        return float(lengths[len(lengths) // 2]) if len(lengths) else math.inf


@dataclass(frozen=True)
class Scene:
    """Layers, bottom first, on a page that shows exactly `box`."""

    box: Box
    layers: Sequence[Layer]
    background: Colour = WHITE
    #: The size of a bitmap of the page, in the proportions of `box`. None leaves it to the writer.
    pixels: tuple[int, int] | None = None
    #: Whether the unit is the millimetre, so that the page has a true size.
    in_mm: bool = False
    #: A polygon to cut every shape to. The cut is made in the geometry, never by a clip path.
    clip: "Geometry | None" = None
    title: str = ""
    #: How much of the page, all round, a printer is to trim off.
    bleed: float = 0
    #: Whether copies of the page are to meet with no seam, so that none of it may be cropped.
    seamless: bool = False
    #: Whether each layer is the strokes of one pen, and the background only the paper's colour.
    for_pens: bool = False
    #: Whether its layers mean different things, so that whoever opens it must tell them apart.
    lists_layers: bool = False

    def __post_init__(self) -> None:
        if not (0 < self.box.width < math.inf and 0 < self.box.height < math.inf):
            raise InputError(
                f"a page cannot be {self.box.width:g} x {self.box.height:g}; "
                "give it a width and a height above zero"
            )

    def size_in_pixels(self) -> tuple[int, int]:
        """Return the width and height of a bitmap of the page."""
        scale = DEFAULT_PIXELS / max(self.box.width, self.box.height)
        width, height = self.pixels or (self.box.width * scale, self.box.height * scale)
        return max(1, round(width)), max(1, round(height))
