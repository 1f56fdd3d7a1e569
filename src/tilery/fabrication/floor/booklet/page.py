"""A sheet of paper to draw on, in millimetres from its bottom left corner.

A `Page` collects drawings and text, and becomes a `Scene` at the end. A *blank* is an empty page
that only carries the paper's size and the units, for `headed` to start others from. A `View` scales
the floor on to a page, and a `Flow` runs text and tables over as many pages as they need. Points
are complex numbers.
"""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Literal, NamedTuple, Self, TypeVar

import shapely

from tilery.errors import LimitError
from tilery.fabrication.floor.booklet import scales
from tilery.fabrication.geometry import moved
from tilery.model.colour import INK, NONE, WHITE, Colour
from tilery.model.curve import Curve
from tilery.model.lengths import Units
from tilery.model.page import PAPERS as ALL_PAPERS
from tilery.model.page import unclipped
from tilery.model.scene import Box, Label, Layer, Scene, Shape, Stroke
from tilery.model.segments import Points

Z = TypeVar("Z", complex, Points)

PAPERS = {name: ALL_PAPERS[name] for name in ("a4", "letter")}
MAX_PAGES = 2000

GREY, FAINT, ACCENT, BLUE = 0x667085FF, 0xB8BEC9FF, 0xC2330FFF, 0x1F5FA8FF
CHALK, KEPT = 0x00695CFF, 0xE4E8EEFF
THIN, BOLD = Stroke(INK, 0.2), Stroke(INK, 0.6)
_MARGIN, TEXT = 12.0, 3.3
#: The widths of Helvetica's characters in ems, rounded up. Any other is taken to be an em wide.
_WIDTHS = {
    **dict.fromkeys("ABCDEFGHKNOPQRSTUVXYZØw&", 0.75),
    **dict.fromkeys("0123456789abdeghnopquL×+=#$?_", 0.57),
    **dict.fromkeys("cksvxyzJ", 0.5),
    **dict.fromkeys('r-()"“”*°²', 0.38),
    **dict.fromkeys(" \xa0fijltI.,:;'/!", 0.28),
}
#: A space after feet, before a fraction of an inch, or before or within a unit.
_WITHIN_A_MEASURE = re.compile(
    r"""(?<=\d') (?=\d)|(?<=\d) (?=\d+/\d+"|(?:mm?²?|sq)\b)|(?<=\d sq) """
)


def check_length(pages: int) -> None:
    if pages > MAX_PAGES:
        raise LimitError(
            f"the plan needs over {MAX_PAGES:,} pages; save it as .svg, .dxf or .csv instead, "
            "or plan one part of the floor at a time"
        )


class View(NamedTuple):
    """Maps a point z of the floor to `scale`·z + `plus` on the paper."""

    scale: float
    plus: complex

    @classmethod
    def fitting(cls, shown: Box, frame: Box, scale: float | None = None) -> Self:
        """Centre `shown` in `frame`, by default as large as fits."""
        scale = scale or min(frame.width / shown.width, frame.height / shown.height)
        return cls(scale, middle(frame) - scale * middle(shown))

    def point(self, z: Z) -> Z:
        return self.scale * z + self.plus

    def shape(self, shape: Shape) -> Shape:
        return moved(shape, self.scale, self.plus)

    def layer(self, layer: Layer) -> Layer:
        shapes = [moved(shape, self.scale) for shape in layer.shapes]
        corner = self.plus.real, self.plus.imag
        chunks = [chunk._replace(xy=chunk.xy * self.scale + corner) for chunk in layer.chunks()]
        stroke = layer.stroke and layer.stroke._replace(width=layer.stroke.width * self.scale)
        return Layer(layer.name, shapes, chunks.copy, stroke, seams=layer.seams)


def middle(box: Box) -> complex:
    return complex(box.x0 + box.x1, box.y0 + box.y1) / 2


def line(*points: complex) -> Curve:
    return Curve.through([complex(point) for point in points], closed=False)


@lru_cache(4096)
def half_size(text: str, size: float) -> complex:
    """Return about half the width and the height of a line of text, with a little room round it."""
    ems = sum(_WIDTHS.get(character, 1.0) for character in text)
    return complex(ems / 2 + 0.1, 0.5) * size


def wrapped(text: str, width: float, size: float = TEXT) -> list[str]:
    """Break text at its spaces into lines of at most a `width`. A longer word is shortened.

    A measurement stays on one line, since half of one could be taken for the whole.
    """
    lines: list[str] = []
    for word in filter(None, _WITHIN_A_MEASURE.sub("\xa0", text).split(" ")):
        if lines and 2 * half_size(longer := f"{lines[-1]} {word}", size).real <= width:
            lines[-1] = longer
        else:
            lines.append(shortened(word, width, size))
    return [line.replace("\xa0", " ") for line in lines]


def shortened(text: str, width: float, size: float = TEXT) -> str:
    """Cut a line short, if it is over a `width`."""
    while len(text) > 2 and 2 * half_size(text, size).real > width:
        text = text[:-2] + "…"
    return text


def trimmed(layers: Sequence[Layer], frame: Box) -> Sequence[Layer]:
    """Cut layers to a frame."""
    return unclipped(Scene(frame, layers, clip=shapely.box(*frame))).layers


@dataclass(frozen=True)
class Page:
    size: tuple[float, float]
    units: Units
    layers: list[Layer] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    #: Small drawings with their fills, by their strokes. A layer for each would be slow to write.
    _marks: dict[Stroke | None, list[tuple[Shape, Colour]]] = field(default_factory=dict)
    #: The patches and discs that labels stand on, with their fills.
    _patches: list[tuple[Shape, Colour]] = field(default_factory=list)

    @property
    def body(self) -> Box:
        """What is left between the heading and the foot."""
        return Box(_MARGIN, _MARGIN + 15, self.size[0] - _MARGIN, self.size[1] - _MARGIN - 15)

    def turned(self) -> "Page":
        """Return a blank of the same paper, on its side."""
        return Page(self.size[::-1], self.units)

    def headed(self, heading: str, note: str) -> "Page":
        """Start a new page on the same paper."""
        page, top = Page(self.size, self.units), self.size[1] - _MARGIN
        page.text(shortened(heading, self.body.width, 6), complex(_MARGIN, top - 3), 6)
        size = min(TEXT, self.body.width / (2 * half_size(note, 1).real))
        page.text(note, complex(_MARGIN, top - 10), size, GREY)
        return page

    def draw(self, shape: Shape, stroke: Stroke | None = THIN, fill: Colour = NONE) -> None:
        self.layers.append(Layer.of("drawing", [shape], fill, stroke))

    def mark(self, shape: Shape, stroke: Stroke | None = THIN, fill: Colour = NONE) -> None:
        """Draw something small, over all the `layers`."""
        self._marks.setdefault(stroke, []).append((shape, fill))

    def text(
        self,
        text: str,
        at: complex,
        size: float = TEXT,
        colour: Colour = INK,
        anchor: Literal["start", "middle", "end"] = "start",
    ) -> None:
        self.labels.append(Label(text, at.real, at.imag, size, colour, anchor))

    def badge(self, text: str, at: complex, radius: float, colour: Colour = INK) -> None:
        """Write a few characters in white on a disc."""
        self._patches.append(([Curve.circle(at.real, at.imag, radius)], colour))
        self.text(text, at, radius * min(1.3, 2.8 / len(text)), WHITE, "middle")

    def tag(self, text: str, at: complex, colour: Colour = ACCENT, size: float = TEXT) -> None:
        """Write on a white patch."""
        low, high = at - half_size(text, size), at + half_size(text, size)
        self._patches.append(([Curve.rectangle(low.real, low.imag, high.real, high.imag)], WHITE))
        self.text(text, at, size, colour, "middle")

    def paragraphs(self, texts: Iterable[str], top: float) -> float:
        """Set paragraphs across the body from `top` down, and return where they end."""
        for text in texts:
            for words in wrapped(text, self.body.width):
                self.text(words, complex(_MARGIN, top - TEXT / 2))
                top -= 1.4 * TEXT
            top -= 0.6 * TEXT
        return top

    def scale_bar(self, scale: float) -> None:
        """Draw a round length of floor at the foot of the page."""
        unit, steps = 1.0, {1: 5, 2: 4, 5: 5}  # the leading digits, and the blocks in each bar
        if self.units is Units.IMPERIAL:
            unit = 304.8 if scale < 1 / 3 else 25.4  # a foot or an inch
            steps = {1: 4, 2: 4, 4: 4}
        # The bar is the longest round length that takes at most 102 mm of paper.
        power = unit * 10 ** math.floor(math.log10(102 / scale / unit))
        step = max(step for step in steps if step * power * scale <= 102)
        length, count = step * power, steps[step]
        x, y, block = _MARGIN, _MARGIN + 6, length * scale / count
        blocks = [
            [Curve.rectangle(x + i * block, y, x + (i + 1) * block, y + 1.6)] for i in range(count)
        ]
        self.layers.append(Layer.of("scale", blocks, [INK, NONE, INK, NONE, INK][:count], THIN))
        said = f"at {scales.in_words(scale)}"
        if scale == 1:
            said += "; check this bar with a ruler"
        self.text(f"{self.units.length(length)} {said}", complex(x + count * block + 3, y + 0.8), 3)

    def scene(self, title: str, number: int, count: int) -> Scene:
        """Finish the page, with the plan's title and the page's number at its foot."""
        foot = Label(
            shortened(title, self.body.width - 30, 2.6), _MARGIN, _MARGIN, 2.6, GREY, "start"
        )
        folio = foot._replace(text=f"Page {number} of {count}", x=self.body.x1, anchor="end")
        words = Layer("text", labels=[*self.labels, foot, folio])
        marks = [_layer("marks", drawn, stroke) for stroke, drawn in self._marks.items()]
        patches = _layer("patches", self._patches, Stroke(WHITE, 0.2))
        layers = [*self.layers, *marks, patches, words]
        return Scene(Box(0, 0, *self.size), layers, in_mm=True, title=title)


def _layer(name: str, drawn: Sequence[tuple[Shape, Colour]], stroke: Stroke | None) -> Layer:
    return Layer.of(name, [shape for shape, _ in drawn], [fill for _, fill in drawn], stroke)


class Flow:
    """Text and tables, which run down a page and on to further pages with the same heading."""

    def __init__(self, blank: Page, heading: str, note: str) -> None:
        self._headed = partial(blank.headed, heading, note)
        self.pages, self.y = [self._headed()], blank.body.y1

    @property
    def page(self) -> Page:
        return self.pages[-1]

    def need(self, height: float) -> bool:
        """Turn the page unless this much is left, and say whether it was turned."""
        if full := self.y - height < self.page.body.y0 - 4:
            self.pages.append(self._headed())
            self.y = self.page.body.y1
        return full

    def paragraphs(self, texts: Iterable[str]) -> None:
        for text in texts:
            self.need(1.4 * TEXT * len(wrapped(text, self.page.body.width)))
            self.y = self.page.paragraphs([text], self.y)

    def heading(self, text: str) -> None:
        self.need(30)
        self.page.text(text, complex(_MARGIN, self.y - 6), 4.5)
        self.y -= 12

    def table(
        self, xs: Sequence[float], rows: Sequence[Sequence[str]], height: float = 5.2
    ) -> list[tuple[Page, float]]:
        """Set `rows`, of which the first heads each page. Return the page and the y of the others.

        A column starts `xs` from the left of the body or, if that is negative, ends so far from the
        right.
        """

        def row(cells: Sequence[str], colour: Colour) -> tuple[Page, float]:
            page, body, y = self.page, self.page.body, self.y - height / 2
            for x, cell in zip(xs, cells, strict=True):
                at = complex(x + (body.x1 if x < 0 else body.x0), y)
                if cell:
                    page.text(cell, at, 3.1, colour, "end" if x < 0 else "start")
            self.y -= height
            page.mark(
                [line(complex(body.x0, self.y), complex(body.x1, self.y))], Stroke(FAINT, 0.15)
            )
            return page, y

        places: list[tuple[Page, float]] = []
        for cells in rows[1:]:
            is_first = not places
            turned = self.need(2 * height if is_first else height)
            if is_first or turned:
                row(rows[0], GREY)
            places.append(row(cells, INK))
        self.y -= 3
        return places
