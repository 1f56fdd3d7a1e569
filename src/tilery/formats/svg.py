"""SVG that every importer reads: a plain path for each shape, and a group for each layer.

One user unit is one unit of the scene, measured from the page's top left corner. A path is one
absolute move followed by relative steps, so the text of a shape is made once and then copied.
"""

import json
import re
from collections.abc import Iterator
from html import escape

import numpy as np

from tilery.formats.embedded import SVG_NAMESPACE
from tilery.formats.files import Target
from tilery.formats.vector import SEAM_PIXELS, Coat, coats, decimals, number, seam_width, stamps
from tilery.model.colour import Colour
from tilery.model.curve import arc_points
from tilery.model.scene import Label, Layer, Scene, Shape, alpha, printable

#: Browsers can keep the strokes that close seams thin at every zoom. Other programs skip this rule.
_SEAM_STYLE = (
    "<style>@supports (vector-effect:non-scaling-stroke){"
    f".seamless>path{{vector-effect:non-scaling-stroke;stroke-width:{SEAM_PIXELS}px}}}}</style>\n"
)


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
    scene = scene.unclipped()
    write = target.stream.write
    write(_head(scene, target).encode())
    names: set[str] = set()
    for layer in scene.layers:
        name = stem = re.sub(r"^(?![^\W\d])|[^\w.-]", "_", layer.name)
        while name in names:
            name = f"{stem}-{len(names)}" if name == stem else f"{name}_"
        names.add(name)
        for text in _group(scene, layer, name):
            write(text.encode() if isinstance(text, str) else text)
    write(b"</svg>\n")


def _text(text: str) -> str:
    return escape(printable(text), quote=False)


def _paint(role: str, colour: Colour) -> str:
    if not alpha(colour):
        return f' {role}="none"'
    opacity = f' {role}-opacity="{alpha(colour):.3g}"' if alpha(colour) < 1 else ""
    return f' {role}="#{colour >> 8:06x}"{opacity}'


def _head(scene: Scene, target: Target) -> str:
    width, height = number(scene.box.width), number(scene.box.height)
    shown = (f"{width}mm", f"{height}mm") if scene.in_mm else scene.size_in_pixels()
    text = (
        '<?xml version="1.0" encoding="UTF-8"?>\n<svg xmlns="http://www.w3.org/2000/svg" '
        f'width="{shown[0]}" height="{shown[1]}" viewBox="0 0 {width} {height}"'
        # Whole pixels are not quite in the box's proportions, and the page must be full.
        + ("" if scene.in_mm else ' preserveAspectRatio="xMidYMid slice"')
        + ' fill-rule="evenodd" stroke-linejoin="round" stroke-linecap="round">\n'
    )
    if scene.title:
        text += f"<title>{_text(scene.title)}</title>\n"
    if target.recipe is not None:
        recipe = _text(json.dumps(target.recipe))
        text += f'<metadata><recipe xmlns="{SVG_NAMESPACE}">{recipe}</recipe></metadata>\n'
    if any(seam_width(scene, coat) for layer in scene.layers for coat in coats(layer)):
        text += _SEAM_STYLE
    if alpha(scene.background):
        text += f'<rect width="{width}" height="{height}"{_paint("fill", scene.background)}/>\n'
    return text


def _group(scene: Scene, layer: Layer, name: str) -> Iterator[str | memoryview]:
    planned = [coat for coat in coats(layer) if any(coat.shapes)]
    places = decimals(scene, layer)
    nested = len(planned) + bool(layer.labels) != 1
    if nested:
        yield f'<g id="{name}">\n'
    opening = "<g" if nested else f'<g id="{name}"'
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
    if width := seam_width(scene, coat):
        return f' class="seamless" stroke-width="{number(width)}"'
    return ' shape-rendering="crispEdges"'


def _paths(scene: Scene, layer: Layer, coat: Coat, places: int) -> Iterator[memoryview]:
    seams = seam_width(scene, coat)

    def head(fill: Colour) -> str:
        seam = _paint("stroke", fill) if seams and alpha(fill) == 1 else ""
        return f'<path{_paint("fill", fill)}{seam} d="M'

    paths = [f'{_steps(shape, places)}"/>\n' for shape in coat.shapes]
    return stamps(layer, coat, (scene.box.x0, scene.box.y1), -1, places, head, paths)


def _steps(shape: Shape, places: int) -> str:
    """Write a shape from its first point on. Points are rounded, not steps, so nothing drifts."""
    words, command, pen = [], "", 0j

    def step(letter: str, to: complex, *arc: float) -> None:
        nonlocal command, pen
        to = complex(round(to.real, places), round(to.imag, places))
        if to != pen or letter == "m":
            numbers = (*arc, (to - pen).real, (to - pen).imag)
            words.append(letter if letter != command or letter == "m" else " ")
            words.append(" ".join(number(value, places) for value in numbers))
            command, pen = letter, to

    for index, curve in enumerate(shape):
        points = ((curve.points - shape[0].points[0]) @ np.array([1, -1j])).tolist()
        if index:
            step("m", points[0])
        first, bulges = pen, curve.bulges.tolist()
        ends = points[1:] + points[: bool(curve.closed and bulges[-1])]
        for start, end, bulge in zip(points, ends, bulges, strict=False):
            if abs(bulge * (end - start)) < 10**-places:
                step("l", end)
                continue
            # Near a semicircle, the centre moves far with any rounding of the radius. So an arc
            # goes in pieces of at most a third of a turn.
            centre, stops, _ = arc_points(start, end, -bulge, 2.1)
            for stop in stops:
                step("a", stop, abs(start - centre), abs(start - centre), 0, 0, bulge < 0)
        if curve.closed:
            words.append("z")
            pen = first
    return re.sub(r"(?<!\d)0(?=\.)| (?=-)", "", "".join(words))


def _label(scene: Scene, label: Label, places: int) -> str:
    # Text is set large and scaled down, since renderers mangle or enlarge small font sizes.
    x, y = number(label.x - scene.box.x0, places), number(scene.box.y1 - label.baseline, places)
    return (
        f'<text transform="translate({x} {y})scale({number(label.size / 100)})" font-size="100" '
        f'text-anchor="{label.anchor}"{_paint("fill", label.colour)}>{_text(label.text)}</text>\n'
    )
