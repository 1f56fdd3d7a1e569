"""A picture: a few shapes and a stream of placements. y points up.

Shapes are already turned, so a placement only slides one. That is what lets a writer prepare each
shape once and then copy it at memory speed.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilery.model.colour import INK, NONE, WHITE, Colour
from tilery.model.curve import Curve, Floats

if TYPE_CHECKING:
    from shapely import Geometry

#: Closed curves are filled together by the even-odd rule, and must not cross. All are stroked.
Shape = Sequence[Curve]


class Box(NamedTuple):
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


class Stroke(NamedTuple):
    """A line with round joins and caps; its width is in the scene's units."""

    colour: Colour
    width: float


class Label(NamedTuple):
    """One line of text, centred vertically on (x, y). `size` is its em in the scene's units."""

    text: str
    x: float
    y: float
    size: float
    colour: Colour = INK
    anchor: Literal["start", "middle", "end"] = "middle"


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
        return cls(name, shapes, lambda: [chunk], stroke, labels)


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
