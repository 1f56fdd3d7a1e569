"""SVG that every importer reads: a plain path for each shape, and a group for each layer.

One user unit is one unit of the scene, measured from the page's top left corner. A path is one
absolute move followed by relative steps, so the text of a shape is made once and then copied.
`vector.py` defines *coats*, *steps*, *stamps*, *seams* and `places`, which PDF shares.
"""

import json
import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from html import escape
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np

from tilery.formats.embedded import SVG_NAMESPACE
from tilery.formats.files import Target
from tilery.formats.pictures.backdrop import as_jpeg, split_off_backdrop
from tilery.formats.pictures.vector import (
    ARC,
    MOVE,
    SEAM_PIXELS,
    Coat,
    arc_choice,
    coats,
    decimals,
    number,
    seam_width,
    stamps,
    steps,
)
from tilery.formats.tables.rows import Choice, Part, Texts, format_rows, row_texts
from tilery.model.colour import Colour
from tilery.model.motif import MotifPath
from tilery.model.motif.template import GUIDES, Template
from tilery.model.page import unclipped
from tilery.model.scene import Label, Layer, Scene, Shape, alpha, printable

if TYPE_CHECKING:
    from PIL.Image import Image

#: Browsers can keep the strokes that close seams thin at every zoom. Other programs skip this rule.
_SEAM_STYLE = (
    "<style>@supports (vector-effect:non-scaling-stroke){"
    f".seamless>path{{vector-effect:non-scaling-stroke;stroke-width:{SEAM_PIXELS}px}}}}</style>\n"
)
_INKSCAPE = "http://www.inkscape.org/namespaces/inkscape"
_INHERITED = 'fill-rule="evenodd" stroke-linejoin="round" stroke-linecap="round"'
_INKSCAPE_NAMES = (
    f'xmlns:inkscape="{_INKSCAPE}" '
    'xmlns:sodipodi="http://sodipodi.sourceforge.net/DTD/sodipodi-0.dtd"'
)
#: In radians. Near a semicircle, an arc's centre moves far with any rounding of its radius.
_LONGEST_ARC = 2.1
#: For `MOVE`, `LINE` and `ARC`, and then for a step of the same kind as the last.
_COMMANDS = Texts.of([b"m", b"l", b"a", b" "])
#: For each value of `PenSteps.finishes`.
_FINISHES = Texts.of([b"", b"z", b'"/>\n', b'z"/>\n'])
_SHORTHAND = {b" -": b"-", b"-0.": b"-.", b" 0.": b" ."}


def write_scene(scene: Scene, target: Target) -> None:
    """Write a picture.

    >>> from io import BytesIO
    >>> from tilery.model.curve import Curve
    >>> from tilery.model.scene import Box
    >>> layer = Layer.of("tiles", [[Curve.rectangle(1, 1, 3, 2)]], 0x2F6690FF)
    >>> write_scene(Scene(Box(0, 0, 4, 4), [layer], in_mm=True), Target(stream := BytesIO()))
    >>> print(stream.getvalue().decode().splitlines()[-3])
    <path fill="#2f6690" d="M1 3l2 0 0-1-2 0z"/>
    """
    backdrop, scene = split_off_backdrop(unclipped(scene))
    write = target.stream.write
    write(_head(scene, target).encode())
    if backdrop:
        write(_image(scene, backdrop).encode())
    _write_layers(scene, target)
    write(b"</svg>\n")


def _write_layers(scene: Scene, target: Target) -> None:
    names: set[str] = set()
    for layer in scene.layers:
        name = _unique_id(layer.name, names)
        names.add(name)
        for text in _group(scene, layer, name):
            target.stream.write(text.encode() if isinstance(text, str) else text)


def _unique_id(name: str, taken: set[str]) -> str:
    """Make a layer's name an XML id, which has no spaces and starts with a letter or `_`."""
    stem = re.sub(r"^(?![^\W\d])|[^\w.-]", "_", name)
    if stem not in taken:
        return stem
    unique = f"{stem}-{len(taken)}"
    while unique in taken:
        unique += "_"
    return unique


def _text(text: str) -> str:
    return escape(printable(text), quote=False)


def _paint(role: str, colour: Colour) -> str:
    if not alpha(colour):
        return f' {role}="none"'
    opacity = f' {role}-opacity="{alpha(colour):.3g}"' if alpha(colour) < 1 else ""
    return f' {role}="#{colour >> 8:06x}"{opacity}'


def _size(scene: Scene) -> str:
    if scene.in_mm:
        return f'width="{number(scene.box.width)}mm" height="{number(scene.box.height)}mm"'
    width, height = scene.size_in_pixels()
    if scene.seamless:
        return f'width="{width}" height="{height}" preserveAspectRatio="none"'
    # Whole pixels are not quite in the box's proportions. Trim the difference, if it is slight,
    # rather than leave a pale line along the edge.
    slight = abs(width * scene.box.height / (height * scene.box.width) - 1) < 0.002
    trim = ' preserveAspectRatio="xMidYMid slice"' if slight else ""
    return f'width="{width}" height="{height}"{trim}'


def _head(scene: Scene, target: Target) -> str:
    width, height = number(scene.box.width), number(scene.box.height)
    text = (
        '<?xml version="1.0" encoding="UTF-8"?>\n<svg xmlns="http://www.w3.org/2000/svg" '
        f'{_size(scene)} viewBox="0 0 {width} {height}" '
        f"{_INHERITED}>\n"
    )
    if scene.title:
        text += f"<title>{_text(scene.title)}</title>\n"
    if target.recipe is not None:
        recipe = _text(json.dumps(target.recipe))
        text += f'<metadata><recipe xmlns="{SVG_NAMESPACE}">{recipe}</recipe></metadata>\n'
    if any(seam_width(scene, layer, coat) for layer in scene.layers for coat in coats(layer)):
        text += _SEAM_STYLE
    if alpha(scene.background) and not scene.for_pens:  # a plotter would draw round it
        text += f'<rect width="{width}" height="{height}"{_paint("fill", scene.background)}/>\n'
    return text


def _image(scene: Scene, image: "Image") -> str:
    """Embed a bitmap of the whole page."""
    if image.mode == "RGB":
        kind, data = "jpeg", as_jpeg(image)
    else:
        image.save(stream := BytesIO(), "PNG", compress_level=1)
        kind, data = "png", stream.getvalue()
    return (
        f'<image width="{number(scene.box.width)}" height="{number(scene.box.height)}" '
        'preserveAspectRatio="none" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'xlink:href="data:image/{kind};base64,{b64encode(data).decode()}"/>\n'
    )


def _group(scene: Scene, layer: Layer, name: str) -> Iterator[str | memoryview]:
    """Write a layer as a group, with a group inside for each coat and the labels, if several."""
    planned = coats(layer)
    places = decimals(scene, layer)
    identity = f'id="{name}"'
    if scene.for_pens or scene.lists_layers:
        marks = f'xmlns:inkscape="{_INKSCAPE}" inkscape:groupmode="layer"'
        identity += f' {marks} inkscape:label="{escape(layer.name)}"'
    if scene.for_pens:  # its only coat is its strokes
        yield f"<g {identity}{_coat_style(scene, layer, planned[-1])}>\n"
        yield from _paths(scene, layer, planned[-1], places)
        yield "</g>\n"
        return
    nested = len(planned) + bool(layer.labels) != 1
    if nested:
        yield f"<g {identity}>\n"
    opening = "<g" if nested else f"<g {identity}"
    for coat in planned:
        yield f"{opening}{_coat_style(scene, layer, coat)}>\n"
        yield from _paths(scene, layer, coat, places)
        yield "</g>\n"
    if layer.labels:
        yield f'{opening} font-family="Helvetica, Arial, sans-serif">\n'
        yield from (_label(scene, label, places) for label in layer.labels)
        yield "</g>\n"
    if nested:
        yield "</g>\n"


def _coat_style(scene: Scene, layer: Layer, coat: Coat) -> str:
    if coat.stroked and layer.stroke:
        colour, width = layer.stroke
        # As the opacity of the group, so that an edge that two shapes share is no darker.
        opacity = f' opacity="{alpha(colour):.3g}"' if alpha(colour) < 1 else ""
        return f'{_paint("stroke", colour | 0xFF)} stroke-width="{number(width)}"{opacity}'
    if width := seam_width(scene, layer, coat):
        return f' class="seamless" stroke-width="{number(width)}"'
    # At true size no stroke may close the seams, but without antialiasing there are none.
    return ' shape-rendering="crispEdges"' if scene.in_mm and layer.seams else ""


def _paths(scene: Scene, layer: Layer, coat: Coat, places: int) -> Iterator[memoryview]:
    seams = seam_width(scene, layer, coat)

    def head(fill: Colour) -> str:
        seam = _paint("stroke", fill) if seams and alpha(fill) == 1 else ""
        return f'<path{_paint("fill", fill)}{seam} d="M'

    paths = _relative_paths(coat.shapes, places)
    top_left = scene.box.x0, scene.box.y1
    return stamps(layer, coat, top_left, up=-1, places=places, head=head, paths=paths)


def _relative_paths(shapes: Sequence[Shape], places: int) -> list[bytes]:
    """Write shapes from their first points on. Points are rounded, not steps, so nothing drifts."""
    pen = steps(shapes, places, _LONGEST_ARC)
    arcs, move = pen.kinds == ARC, pen.ends - pen.starts
    radii = abs(pen.chords[arcs] / (2 * np.sin(pen.angles[arcs] / 2)))
    # SVG's flag is 1 for an arc that runs clockwise on the page.
    sweeps = (pen.angles[arcs] < 0).astype(int)
    sizes = row_texts([radii, b" ", radii, b" 0 0 ", sweeps, b" \n"], places)
    # A command that repeats needs no letter, so it gets the last of `_COMMANDS`, a space.
    repeats = (pen.kinds == np.roll(pen.kinds, 1)) & (pen.kinds != MOVE)
    command = Choice(_COMMANDS, np.where(repeats, -1, pen.kinds))
    size = arc_choice(sizes, arcs)
    row: list[Part] = [command, size, move.real, b" ", -move.imag, Choice(_FINISHES, pen.finishes)]
    text = b"".join(format_rows(row, places))
    for full, short in _SHORTHAND.items():
        text = text.replace(full, short)
    return [path.removeprefix(b"m0 0") for path in text.splitlines(keepends=True)]


def _label(scene: Scene, label: Label, places: int) -> str:
    # Text is set large and scaled down, since renderers mangle or enlarge small font sizes.
    x, y = number(label.x - scene.box.x0, places), number(scene.box.y1 - label.baseline, places)
    return (
        f'<text transform="translate({x} {y})scale({number(label.size / 100)})" font-size="100" '
        f'text-anchor="{label.anchor}"{_paint("fill", label.colour)}>{_text(label.text)}</text>\n'
    )


def write_template(template: Template, target: Target) -> None:
    """Write a locked layer of guides, and over it a layer to draw on, as Inkscape has them."""
    scene, write = template.guides, target.stream.write
    # What is drawn must inherit nothing, so that it looks as the drawing program's settings say.
    head = _head(scene, target).replace(_INHERITED, _INKSCAPE_NAMES, 1)
    write(f'{head}<sodipodi:namedview inkscape:current-layer="motif"/>\n'.encode())
    locked = 'inkscape:label="Guides" sodipodi:insensitive="true"'
    write(f'<g id="{GUIDES}" inkscape:groupmode="layer" {locked} {_INHERITED}>\n'.encode())
    _write_layers(scene, target)
    write(b'</g>\n<g id="motif" inkscape:groupmode="layer" inkscape:label="Motif">\n')
    for path in template.drawing:
        write(_motif_path(scene, path))
    write(b"</g>\n</svg>\n")


def _motif_path(scene: Scene, path: MotifPath) -> bytes:
    style = f'{_paint("fill", path.fill)} fill-rule="evenodd"'
    if path.stroke.visible:
        style += f'{_paint("stroke", path.stroke.colour)} stroke-width="{path.stroke.width:.6g}"'
        style += f' stroke-linecap="{path.cap}" stroke-linejoin="{path.join}"'
    x, y = path.curves[0].points[0]
    start = f"{number(x - scene.box.x0, 4)} {number(scene.box.y1 - y, 4)}"
    return f'<path{style} d="M{start}'.encode() + _relative_paths([path.curves], 4)[0]


WRITERS = {"scene": write_scene, "template": write_template}
