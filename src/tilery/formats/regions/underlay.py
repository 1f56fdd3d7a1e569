"""An *underlay*: a client's drawing as a picture, over which the user clicks a room's corners.

Nothing is guessed from it. It has its lines as well, if it has any, only so that clicks can snap
to them. A place on it is in pixels from the lower left.
"""

import ctypes
import io
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from tilery.errors import InputError, LimitError
from tilery.formats.pictures.images import IMAGES, decode_image, on_white
from tilery.formats.regions.drawing import MAX_PIECES, Choices
from tilery.model.curve import Curve, Floats
from tilery.model.segments import Segments, as_xy

#: The pixels along a drawing's longer side. Small figures on an A1 sheet can still be read.
SIDE = 4000
#: In pixels: a stroke that is wider than this is no pen's. It is 1.2 mm on A4.
_BROAD = 16
_POINT = 25.4 / 72


class Underlay(NamedTuple):
    picture: Image.Image
    #: (n, 2, 2): the two ends of each straight line, or of each arc's chord.
    lines: Floats = np.empty((0, 2, 2))
    #: The millimetres that a pixel stands for, on paper or if `is_full_size` on the floor.
    pixel: float | None = None
    is_full_size: bool = False
    pages: int = 1


def read_underlay(data: bytes, suffix: str, page: int = 1) -> Underlay:
    """Read a PDF's `page`, which counts from 1, or an SVG, a DXF or a picture."""
    suffix = suffix.lower()
    if suffix in IMAGES:
        return Underlay(_as_page(Image.fromarray(decode_image(data, "it", to_srgb=True))))
    try:
        if suffix == ".pdf":
            return _of_pdf(data, page)
        if suffix == ".svg":
            return _of_svg(data)
        if suffix == ".dxf":
            return _of_dxf(data)
    except InputError:
        raise
    except Exception as error:  # each library raises many kinds
        raise InputError(
            f"it cannot be shown ({error}); save it again, or take a picture of it"
        ) from None
    raise InputError("it is no drawing; drop a PDF, a picture, an SVG or a DXF")


def _as_page(picture: Image.Image) -> Image.Image:
    """Shrink a picture to at most `SIDE`, and lay it on white."""
    picture = picture.convert("RGBA")
    picture.thumbnail((SIDE, SIDE))
    return on_white(picture)


def _lines_of(curves: Sequence[Curve], pens: Sequence[float]) -> Floats:
    """List the lines of some curves, each of which is drawn with one of the `pens`.

    A very broad stroke is a wall, and a floor ends at its side. So it gives its two sides.
    """
    starts, ends, _, owners = Segments.of(curves)
    widths = np.array(pens, float)[owners]
    lines, is_broad = np.column_stack([starts, ends]), widths > _BROAD
    aside = (0.5j * widths * np.sign(ends - starts))[is_broad, None]
    sides = lines[is_broad] + aside, lines[is_broad] - aside
    return as_xy(np.concatenate([lines[~is_broad], *sides]))


def _of_svg(data: bytes) -> Underlay:
    from tilery.formats.regions import svg

    picture, drawn = svg.as_shown(data, SIDE)
    return Underlay(_as_page(picture), _lines_of(drawn.curves, drawn.pens), drawn.scale)


def _of_dxf(data: bytes) -> Underlay:
    """Have ezdxf draw it as an SVG, with its text and dimensions, at a known place and scale."""
    from ezdxf.addons.drawing import config, layout
    from ezdxf.addons.drawing.frontend import Frontend
    from ezdxf.addons.drawing.properties import RenderContext
    from ezdxf.addons.drawing.svg import SVGBackend
    from ezdxf.math import BoundingBox2d

    from tilery.formats.regions import dxf
    from tilery.formats.regions.svg.renderer import rendered

    document, damaged = dxf.loaded(data)
    scale = dxf.scale_of(data, document)
    # This comes first since it counts what blocks hold, where ezdxf would draw any number.
    try:
        read = dxf.lines_in(document, damaged, scale, Choices(layer="all", rooms=True))
    except LimitError:
        raise
    except InputError:  # there is then nothing to snap to
        read = None

    backend = SVGBackend()
    look = config.Configuration(
        background_policy=config.BackgroundPolicy.WHITE,
        color_policy=config.ColorPolicy.BLACK,
        min_lineweight=4,  # in 300ths of an inch, so that every line has a pixel or two
        image_policy=config.ImagePolicy.RECT,  # so that no other file is opened
    )
    Frontend(RenderContext(document), backend, look).draw_layout(document.modelspace())
    drawn = backend.player().bbox()
    if not drawn.has_data or not max(drawn.size):
        raise InputError("it draws nothing; save the plan from its model space")

    margin = max(drawn.size) / 40
    corner, size = np.array(drawn.extmin) - margin, np.array(drawn.size) + 2 * margin
    unit = size.max() / SIDE  # of a pixel, in the drawing's own
    pixels = np.ceil(size / unit - 1e-6)
    # Lines have their weights on paper, so the page is about as large as A1.
    paper = layout.Page(*(pixels / 5))
    box = BoundingBox2d([corner, corner + pixels * unit])
    picture = rendered(backend.get_string(paper, render_box=box), width=int(pixels[0]))

    lines = np.empty((0, 2, 2))
    if read:
        curves = [curve.moved(1 / unit, -complex(*corner) / unit) for curve in read.curves]
        lines = _lines_of(curves, [pen / unit for pen in read.pens])
    return Underlay(_as_page(picture), lines, scale and scale * unit, is_full_size=bool(scale))


def _of_pdf(data: bytes, number: int) -> Underlay:
    import pypdfium2

    with pypdfium2.PdfDocument(io.BytesIO(data)) as document:
        if not 1 <= number <= len(document):
            raise InputError(f"it has no page {number}; its last is {len(document)}", "page")
        page = document[number - 1]
        width, height = page.get_size()
        zoom = SIDE / max(width, height)
        picture = page.render(scale=zoom).to_pil().convert("RGB")

        # A page may be cropped, and then shown turned clockwise.
        left, bottom, right, top = page.get_bbox()
        middle = complex(left + right, bottom + top) / 2
        turn = (-1j) ** (page.get_rotation() // 90)
        times = zoom * turn
        plus = zoom * complex(width, height) / 2 - times * middle
        curves, pens = [], []
        for start, end, pen in _lines_on(page):
            curves.append(Curve.through([times * start + plus, times * end + plus], closed=False))
            pens.append(zoom * pen)
        return Underlay(picture, _lines_of(curves, pens), _POINT / zoom, pages=len(document))


def _lines_on(page: Any) -> Iterator[tuple[complex, complex, float]]:
    """Yield the ends of each straight line of a PDF's page, and the width of its stroke."""
    from pypdfium2 import raw

    x, y, width = ctypes.c_float(), ctypes.c_float(), ctypes.c_float()
    fill_rule, is_stroked = ctypes.c_int(), ctypes.c_int()
    for count, path in enumerate(page.get_objects([raw.FPDF_PAGEOBJ_PATH])):
        if count == MAX_PIECES:
            return
        matrix, holder = path.get_matrix(), path.container
        while holder:  # a path may be in a form, which is placed in turn
            matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
        raw.FPDFPath_GetDrawMode(path, fill_rule, is_stroked)
        raw.FPDFPageObj_GetStrokeWidth(path, width)
        pen = width.value * abs(complex(matrix.a, matrix.b)) if is_stroked.value else 0
        last = 0j
        for index in range(raw.FPDFPath_CountSegments(path)):
            segment = raw.FPDFPath_GetPathSegment(path, index)
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            point = complex(*matrix.on_point(x.value, y.value))
            if raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO:
                yield last, point, pen
            last = point
