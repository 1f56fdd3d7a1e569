"""The table of cuts: a small picture of each, with its measurements and its offcut.

Entries run down four columns. Each page opens with a *key*, which letters the corners of the tile.
`cuts.py` explains the measurements. Sizes are millimetres of paper.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from tilery.fabrication.floor.booklet.cuts import CutKind, lettered_corners, level_turn
from tilery.fabrication.floor.booklet.labels import Labeller, around
from tilery.fabrication.floor.booklet.page import (
    ACCENT,
    BLUE,
    FAINT,
    GREY,
    THIN,
    Page,
    View,
    check_length,
    line,
    wrapped,
)
from tilery.fabrication.floor.booklet.sections import Sections
from tilery.fabrication.geometry import mapped, moved
from tilery.fabrication.kit import arrow
from tilery.model.colour import INK, Colour
from tilery.model.lengths import Units
from tilery.model.region import rings_of
from tilery.model.scene import Box, Stroke

_COLUMNS = 4
#: The size of the text, the height of a line of it, and the width and height of a picture.
_TEXT, _LINE, _PICTURE = 2.7, 3.3, 13 + 10.5j
#: The greatest height of a key's drawing. With more shapes than this, only one page has keys.
_KEY, _MOST_REPEATED = 30.0, 3
_KEPT = 0x98A2B3FF


def caption(sections: Sections, cut: CutKind) -> str:
    """Say which tiles are cut so, and where they go."""
    names = Counter(map(sections.name_of, cut.rows))
    tally = ", ".join(_times(name, count) for name, count in sorted(names.items()))
    homes = sorted({sections.holding(row) for row in cut.rows})
    if len(homes) > 3:
        return f"{tally} in {len(homes)} sections"
    return f"{tally} in section{'s' if len(homes) > 1 else ''}\xa0{', '.join(map(str, homes))}"


def offcuts(cut: CutKind) -> Iterator[str]:
    """Say which numbers come from a cut's offcuts, and from whose it comes."""
    for words, numbers in (("Offcut gives", cut.gives), ("From offcut of", cut.comes_from)):
        if numbers:
            tally = (_times(str(number), count) for number, count in sorted(numbers.items()))
            yield f"{words} {', '.join(tally)}"


def _times(name: str, count: int) -> str:
    return f"{name}\xa0×{count:,}" if count > 1 else name


def pages(blank: Page, sections: Sections, cuts: Sequence[CutKind]) -> list[Page]:
    table = _Table(blank, sections, sorted({cut.shape for cut in cuts if not cut.is_plain}))
    for cut in cuts:
        table.add(cut)
    return table.pages


class _Table:
    def __init__(self, blank: Page, sections: Sections, keyed: Sequence[int]) -> None:
        """Start a table, with keys for some shapes."""
        self._blank, self._sections, self._keyed = blank, sections, keyed
        self._faces = sections.floor.faces
        self._turns = [level_turn(face) for face in self._faces]
        self._width = blank.body.width / _COLUMNS
        self.pages: list[Page] = []
        # The next entry has its top in this column at this y. The first starts a page.
        self._column, self._y = _COLUMNS - 1, 0.0

    def _figure(self, length: float) -> str:
        return self._blank.units.tape(length).removesuffix(" mm")

    def _room(self, height: float) -> Box:
        """Move down by an entry of some height, and return its box."""
        body = self._blank.body
        while self._y - height < body.y0 - 10 and self._y < body.y1:
            self._column, self._y = (self._column + 1) % _COLUMNS, body.y1
            if self._column == 0:
                self._turn_the_page()
        x, top = body.x0 + self._column * self._width, self._y
        self._y -= height
        right = x + self._width - 2
        self.pages[-1].mark(
            [line(complex(x, self._y), complex(right, self._y))], Stroke(FAINT, 0.1)
        )
        return Box(x, self._y, right, top)

    def _turn_the_page(self) -> None:
        is_metric = self._blank.units is Units.METRIC
        note = "Face up, keep the grey. " + ("Lengths are in millimetres. " if is_metric else "")
        if self._keyed:
            example = self._figure(50 if is_metric else 50.8)
            note += f"“ab {example}” is a mark {example} from corner a, towards b."
        self.pages.append(self._blank.headed("Cuts", note))
        check_length(len(self.pages))
        if len(self.pages) == 1 or len(self._keyed) <= _MOST_REPEATED:
            for shape in self._keyed:
                self._key(shape)

    def _key(self, number: int) -> None:
        shape, face = self._sections.floor.kit.shapes[number], self._faces[number]
        turn = self._turns[number]
        outline = Box(*mapped(face, turn).bounds)
        scale = min((self._width - 12) / outline.width, _KEY / outline.height)
        names = wrapped(shape.name.capitalize(), self._width - 2, _TEXT)
        box = self._room(scale * outline.height + 10 + _LINE * len(names))
        page = self.pages[-1]
        for index, words in enumerate(names):
            page.text(words, complex(box.x0, box.y1 - 2.2 - _LINE * index), _TEXT, GREY)
        box = box._replace(y1=box.y1 - _LINE * len(names))
        view = View.fitting(outline, box, scale)
        page.mark(rings_of(mapped(face, scale * turn, view.plus)), THIN)
        page.mark(moved([arrow(shape, -0.2, 0.3)], scale * turn, view.plus), None, FAINT)
        labeller, corners = Labeller(page, box), lettered_corners(shape, face)
        ring = view.point(np.array(list(corners.values()), complex) * turn)
        # Square to the line between its neighbours is outward of a corner, even of an inside one.
        outward = -1j * np.sign(
            np.sign(np.roll(ring, -1) - ring) + np.sign(ring - np.roll(ring, 1))
        )
        for letter, at, way in zip(corners, ring.tolist(), outward.tolist(), strict=True):
            page.text(
                letter, labeller.claim(around(at + 2.2 * way, way), 1 + 1.4j), 3, BLUE, "middle"
            )

    def add(self, cut: CutKind) -> None:
        texts: list[tuple[str, Colour]] = [(caption(self._sections, cut), ACCENT)]
        texts += [(words, INK) for words in cut.measurements(self._figure)]
        texts += [(words, GREY) for words in offcuts(cut)]
        width = self._width - _PICTURE.real - 3.5
        lines = [(part, ink) for words, ink in texts for part in wrapped(words, width, _TEXT)]
        box = self._room(max(_LINE * len(lines), _PICTURE.imag) + 1.6)
        page, left, top = self.pages[-1], box.x0 + _PICTURE.real, box.y1 - 0.8
        for index, (words, ink) in enumerate(lines):
            page.text(words, complex(left + 1.5, top - _LINE * (index + 0.5)), _TEXT, ink)
        face = mapped(self._faces[cut.shape], self._turns[cut.shape])
        view = View.fitting(Box(*face.bounds), Box(box.x0, top - _PICTURE.imag, left, top))
        kept = mapped(cut.pieces, view.scale * self._turns[cut.shape], view.plus)
        page.mark(rings_of(kept), Stroke(_KEPT, 0.1), _KEPT)
        page.mark(view.shape(rings_of(face)), Stroke(INK, 0.15))
