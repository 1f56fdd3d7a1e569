"""DXF, as a polyline for each curve. ezdxf keeps the document; entities are stamped into it.

A cutter would follow a hatch, so a fill only colours its outline. Coordinates are the scene's own.

DXF is pairs of lines: a *group code*, and its value. The codes used here are 0 the entity's type,
1 text, 5 its handle, 8 layer, 10 and 20 x and y, 11 and 21 a text's anchor, 40 height, 42 bulge,
70 closed, 72 and 73 alignment, 90 the count of vertices, 100 subclass, 330 owner, 420 colour and
999 a comment.
"""

import io
import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from ezdxf import colors
from ezdxf.document import Drawing
from ezdxf.enums import InsertUnits
from ezdxf.filemanagement import new

from tilery.formats.embedded import recipe_tag
from tilery.formats.files import Target
from tilery.formats.pictures.backdrop import note_lost_texture
from tilery.formats.pictures.vector import decimals, number
from tilery.formats.tables.rows import Choice, Part, Texts, format_rows
from tilery.model.colour import INK, Colour
from tilery.model.curve import Floats, chords_of
from tilery.model.page import unclipped
from tilery.model.scene import Label, Layer, Scene, printable
from tilery.model.segments import Rows, as_points, runs

#: Some importers, OpenSCAD among them, ignore bulges. So arcs go in pieces, each still a true arc,
#: whose chords stray by at most this many millimetres.
_STRAY = 0.05
#: An entity's handle is its number from here, in decimal digits, which are hexadecimal too.
_FIRST_HANDLE = 10**7
_ALIGNMENTS = {"start": 0, "middle": 1, "end": 2}
#: What comes before each value of the header that differs from run to run, and what stands for it.
_UNSTEADY = {
    r"\$TDU?(?:CREATE|UPDATE)\n 40": "2451545.0",  # the Julian date of 1 January 2000
    r"\$(?:VERSION|FINGERPRINT)GUID\n  2": "{00000000-0000-0000-0000-000000000000}",
}


def write_scene(scene: Scene, target: Target) -> None:
    """Write a drawing, in millimetres if the scene is."""
    note_lost_texture(scene, target)
    scene = unclipped(scene)
    # A name has at most 255 characters, and "0" is the layer that every drawing has.
    names = [re.sub(r"[^\w .-]", "_", layer.name).strip()[:255] or "0" for layer in scene.layers]
    document = _document(scene, names)
    owner = document.modelspace().layout_key
    before, section, after = _text(document).partition("  2\nENTITIES\n")
    tag = recipe_tag(target)
    # The recipe goes in comments, in pieces that keep within the 255 characters of a line.
    comments = "".join(f"999\n{tag[i : i + 250]}\n" for i in range(0, len(tag), 250))
    target.stream.write(f"{comments}{before}{section}".encode())
    handles = iter(range(_FIRST_HANDLE, 10**12))
    for layer, name in zip(scene.layers, names, strict=True):
        # What every entity of the layer has after its handle.
        common = f"330\n{owner}\n100\nAcDbEntity\n  8\n{name}\n".encode()
        if any(layer.shapes):
            target.stream.writelines(_polylines(scene, layer, common, handles))
        target.stream.writelines(_label(label, common, next(handles)) for label in layer.labels)
    target.stream.write(after.encode())


def _document(scene: Scene, names: list[str]) -> Drawing:
    document = new("R2010", units=InsertUnits.Millimeters if scene.in_mm else InsertUnits.Unitless)
    box, space = scene.box, document.modelspace()
    # ezdxf copies these to the header, but not a corner at the origin.
    space.dxf.extmin = document.header["$EXTMIN"] = box.x0, box.y0, 0
    space.dxf.extmax = document.header["$EXTMAX"] = box.x1, box.y1, 0
    middle = (box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2
    document.set_modelspace_vport(1.1 * max(box.width, box.height), middle)
    for layer, name in zip(scene.layers, names, strict=True):
        if name not in document.layers:
            document.layers.add(name, color=_indexed(layer.stroke.colour if layer.stroke else INK))
    # ezdxf would add these in the order of a set, which differs from run to run.
    for name in sorted(document.entitydb.dxf_types_in_use()):
        document.classes.add_class(name)
    # The header states the next free handle, which must be above all that we stamp in.
    document.entitydb.handles.reset(str(10**12))
    return document


def _label(label: Label, common: bytes, handle: int) -> bytes:
    """Write a TEXT entity. Its height is that of capitals, which is about 0.7 of an em."""
    # In DXF text, ^ and %% start control codes.
    text = printable(label.text).replace("^", "^ ").replace("%%", "%%%%%%")
    x, y = number(label.x), number(label.y)
    body = (
        f"420\n{label.colour >> 8}\n100\nAcDbText\n 10\n{x}\n 20\n{y}\n"
        f" 40\n{number(0.7 * label.size)}\n  1\n{text}\n 72\n{_ALIGNMENTS[label.anchor]}\n"
        f" 11\n{x}\n 21\n{y}\n100\nAcDbText\n 73\n2\n"
    )
    return b"  0\nTEXT\n  5\n%d\n%b%b" % (handle, common, body.encode())


def _text(document: Drawing) -> str:
    """Write the document without the time and the random ids that would make every copy differ."""
    document.ezdxf_metadata()["CREATED_BY_EZDXF"] = "Tilery"
    document.write(stream := io.StringIO())
    text = stream.getvalue()
    for pattern, fixed in _UNSTEADY.items():
        text = re.sub(f"(?m)^({pattern}\n).*", rf"\g<1>{fixed}", text)
    return text.replace(document.ezdxf_metadata()["WRITTEN_BY_EZDXF"], "Tilery")


@lru_cache(256)
def _indexed(colour: Colour) -> int:
    """Return the nearest numbered colour, by which cutters tell jobs apart. 7 is also black."""
    table = np.array([(0, 0, 0) if i == 7 else colors.aci2rgb(i) for i in range(1, 256)])
    rgb = list(int(colour).to_bytes(4)[:3])
    distances = ((table - rgb) ** 2).sum(axis=1)
    return 1 + int(distances.argmin())


def _polylines(
    scene: Scene, layer: Layer, common: bytes, handles: Iterator[int]
) -> Iterator[memoryview]:
    """Yield a row for each vertex. The first of a polyline also carries that polyline's head."""
    stray = _STRAY if scene.in_mm else layer.grain / 100
    curves = [curve for shape in layer.shapes for curve in shape]
    pieces = chords_of(curves, stray)
    points = as_points(np.concatenate([points for points, _, _ in pieces]))
    bulges = np.tan(np.concatenate([angles for _, _, angles in pieces]) / 4)
    sizes = np.array([len(angles) for _, _, angles in pieces])
    tails = [
        b"100\nAcDbPolyline\n 90\n%d\n 70\n%d\n" % (size, curve.closed)
        for size, curve in zip(sizes.tolist(), curves, strict=True)
    ]
    bulge_texts, bulge_numbers = _bulge_texts(bulges)
    per_shape = np.array([len(shape) for shape in layer.shapes])
    for chunk in layer.chunks():
        # A polyline for each curve of each placement, and then a row for each vertex of those.
        drawn, placement_of = runs(per_shape, chunk.shapes)
        vertices, polyline_of = runs(sizes, drawn)
        fills = chunk.fills[placement_of].tolist()
        heads = [
            b"  0\nLWPOLYLINE\n  5\n%d\n%b%b%b"
            % (handle, common, b"420\n%d\n" % (fill >> 8) if fill & 0xFF else b"", tails[curve])
            # `handles` comes last, so that none is used up when the others end.
            for curve, fill, handle in zip(drawn.tolist(), fills, handles, strict=False)
        ]
        is_first = np.diff(polyline_of, prepend=-1) != 0
        head = Choice(Texts.of([*heads, b""]), np.where(is_first, polyline_of, len(heads)))
        at = points[vertices] + as_points(chunk.xy)[placement_of[polyline_of]]
        bulge = Choice(bulge_texts, bulge_numbers[vertices])
        row: list[Part] = [head, b" 10\n", at.real, b"\n 20\n", at.imag, bulge]
        yield from format_rows(row, min(decimals(scene, layer) + 2, 9))


def _bulge_texts(bulges: Floats) -> tuple[Texts, Rows]:
    """Write what ends a vertex's row for each distinct bulge, and say which each vertex has."""
    values, numbers = np.unique(bulges.round(10), return_inverse=True)
    texts = [b"\n 42\n%.10f\n" % value if value else b"\n" for value in values.tolist()]
    return Texts.of(texts), numbers


WRITERS = {"cutting": write_scene, "scene": write_scene}
