"""Grids that users bring: an image, a spreadsheet's CSV, a map typed as text, or a NumPy array.

A cell's *label* is what the file says there: a colour such as `#2f6690`, a word, a character or a
number. A blank cell, or a clear pixel, has the label "".
"""

import csv
import io
import math
import re
import warnings
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilery._values import brief
from tilery.errors import InputError, LimitError
from tilery.formats.files import read_bytes
from tilery.model.colour import hex_colour

MAX_CELLS = 2**27
MAX_LABELS = 2**16

_IMAGES = {".png": "PNG", ".gif": "GIF", ".bmp": "BMP", ".jpg": "JPEG", ".jpeg": "JPEG"}
_IMAGES |= {".webp": "WEBP", ".tif": "TIFF", ".tiff": "TIFF", ".tga": "TGA", ".pbm": "PPM"}
_NUMBER = re.compile(r"[-+]?\d{1,19}([.,]\d*)?([eE][-+]?\d{1,2})?", re.ASCII)
#: Labels that leave a cell out of a mask.
_OUTSIDE = {"", "0", "-1", ".", "-", "_", "·", "false", "no"}


class Grid(NamedTuple):
    """Cell (row, column) has the label `labels[codes[row, column]]`. Row 0 is the top."""

    codes: NDArray[np.int32]
    labels: tuple[str, ...]


def read_grid(path: Path) -> Grid:
    """Read a grid. Whole numbers are labelled plainly, so `1`, `01` and `1.0` are one label."""
    if path.suffix.lower() in _IMAGES:
        rgba = _read_image(path).view(">u4")[..., 0].astype(np.uint32)
        colours, codes = _distinct(np.where(rgba & 0xFF, rgba, 0), path)
        return Grid(codes, tuple(hex_colour(colour) if colour else "" for colour in colours))
    if path.suffix.lower() == ".npy":
        values, codes = _distinct(_read_array(path), path)
        return _merged(codes, (str(int(v) if isinstance(v, bool) else v) for v in values))
    return _read_text(path)


def read_integers(path: Path, blank: int) -> NDArray[np.int64]:
    """Read a grid of whole numbers, with `blank` for each blank cell."""
    codes, labels = read_grid(path)
    for code, label in enumerate(labels):
        if not re.fullmatch(r"(-?[0-9]{1,18})?", label):
            row, column = np.argwhere(codes == code)[0]
            raise InputError(
                f"{path} has {brief(label)} at row {row}, column {column}; use whole numbers"
            )
    return np.array([int(label or blank) for label in labels])[codes]


def read_mask(path: Path) -> NDArray[np.bool_]:
    """Read a shape: the opaque part of an image that has clear parts, the dark part of any other
    image, or else each cell that is not blank, 0, a dot, a dash, "false" or "no"."""
    if path.suffix.lower() not in _IMAGES:
        codes, labels = read_grid(path)
        return np.array([label.casefold() not in _OUTSIDE for label in labels])[codes]
    rgba = _read_image(path)
    if not (opaque := rgba[..., 3] >= 128).all():
        return opaque
    grey = sum(rgba[..., i] * np.uint16(share) for i, share in enumerate((77, 150, 29)))
    darkest, lightest = int(np.min(grey)), int(np.max(grey))
    return np.asarray(grey < ((darkest + lightest) / 2 if darkest < lightest else 2**15))


def _check_size(cells: int, path: Path) -> None:
    if not cells:
        raise InputError(f"{path} is empty; it needs at least one cell")
    if cells > MAX_CELLS:
        raise LimitError(f"{path} is over the limit of {MAX_CELLS:,} cells; use a smaller grid")


def _check_labels(count: int, path: Path) -> None:
    if count > MAX_LABELS:
        raise LimitError(f"{path} has over {MAX_LABELS:,} different values; use fewer")


def _distinct(cells: NDArray[Any], path: Path) -> tuple[list[Any], NDArray[np.int32]]:
    values = np.unique(cells)
    _check_labels(len(values), path)
    return values.tolist(), np.searchsorted(values, cells).astype(np.int32)


def _merged(codes: NDArray[np.int32], spellings: Iterable[str]) -> Grid:
    """Give one code to all the spellings of each label."""
    labels: dict[str, int] = {}
    merged = [labels.setdefault(_label(text), len(labels)) for text in spellings]
    return Grid(np.array(merged, np.int32)[codes], tuple(labels))


def _label(text: str) -> str:
    text = text.strip()
    if _NUMBER.fullmatch(number := text.replace("−", "-")):
        if number.lstrip("+-").isdigit():
            return str(int(number))
        if (value := float(number.replace(",", "."))).is_integer():
            return str(int(value))
    return "" if text == "nan" else text


def _read_image(path: Path) -> NDArray[np.uint8]:
    from PIL import Image, ImageOps

    stream = io.BytesIO(read_bytes(path))
    try:
        with warnings.catch_warnings(action="ignore"):  # our own limit on size applies
            image: Image.Image = Image.open(stream, formats=sorted(set(_IMAGES.values())))
            _check_size(image.width * image.height, path)
            image = ImageOps.exif_transpose(image)
            if image.mode.startswith("I;16"):  # Pillow would clip these to white
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            return np.asarray(image.convert("RGBA"))
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise LimitError(f"{path} has too many pixels; use a smaller image") from None
    except Exception:  # Pillow's decoders raise many kinds
        raise InputError(f"{path} is damaged or is not an image; save it again as PNG") from None


def _read_array(path: Path) -> NDArray[Any]:
    read_bytes(path)  # for its refusals
    try:
        # Mapped, so that a header cannot claim more memory than the file has data.
        array: NDArray[Any] = np.lib.format.open_memmap(path, "r")
    except Exception:  # the header is Python text, and parsing it raises many kinds
        raise InputError(f"{path} is not a plain NumPy array; write it with numpy.save") from None
    if array.ndim != 2 or array.dtype.kind not in "biufU":
        raise InputError(
            f"{path} holds {array.dtype} in the shape {array.shape}; "
            "save numbers or text in rows and columns"
        )
    _check_size(math.prod(array.shape), path)
    return np.array(array)


def _read_text(path: Path) -> Grid:
    try:
        lines = read_bytes(path).decode("utf-8-sig").replace("\xa0", " ").splitlines()
        if any("\0" in line for line in lines):
            raise UnicodeError
        rows, ragged = _split(lines, path.suffix.lower() in (".csv", ".tsv"))
    except (UnicodeError, csv.Error):
        raise InputError(
            f"{path} is not UTF-8 text; save it as CSV UTF-8, or give a .png or .npy file"
        ) from None
    numbered = _body(rows)
    width = max((_length(row) for _, row in numbered), default=0)
    _check_size(width * len(numbered), path)
    for line, row in numbered:
        if len(row) < width and not ragged:
            raise InputError(
                f"line {line} of {path} has {len(row)} of the {width} cells of a row; "
                "complete it or remove it"
            )
    cells = list(
        chain.from_iterable(row[:width] + [""] * (width - len(row)) for _, row in numbered)
    )
    spellings = {text: code for code, text in enumerate(sorted(set(cells)))}
    _check_labels(len(spellings), path)
    codes = np.fromiter(map(spellings.__getitem__, cells), np.int32, len(cells))
    return _merged(codes.reshape(-1, width), spellings)


def _split(lines: list[str], spreadsheet: bool) -> tuple[list[list[str]], bool]:
    """Cut lines into cells, and say whether they are a drawing, whose lines may stop short."""
    lines = [line if spreadsheet else line.rstrip() for line in lines]
    filled = [line for line in lines if line.strip()]
    for separator in "\t;,|":
        counts = [line.count(separator) for line in filled]
        # In a drawing, a comma may be a terrain; between cells, it is as frequent in every row.
        regular = len(set(counts[len(counts) // 2 : -1] or counts)) == 1
        if 2 * sum(map(bool, counts)) > len(counts) and (spreadsheet or regular):
            cut = csv.reader(lines, delimiter=separator, skipinitialspace=True)
            return [[] if row[:1] == ["sep="] else row for row in cut], False
    words = [line.split() for line in filled]
    spaced = len({len(row) for row in words}) == 1 and len(words[0]) > 1
    if spreadsheet or (spaced and len(set("".join(chain.from_iterable(words)))) > 1):
        return [line.split() if spaced else [line] for line in lines], False
    return [list(line) for line in lines], True


def _length(row: list[str]) -> int:
    return next((n for n in range(len(row), 0, -1) if row[n - 1].strip()), 0)


def _body(rows: list[list[str]]) -> list[tuple[int, list[str]]]:
    """Number the rows from 1, and drop the blank ones, titles and headers that are not cells."""
    body = [(line, row) for line, row in enumerate(rows, 1) if _length(row)]

    def is_words(row: list[str]) -> bool:
        return not any(_NUMBER.fullmatch(cell.strip()) for cell in row) and (
            max(len(cell.strip()) for cell in row) > 1 or len(set(row)) == len(row) > 2
        )

    heading = next((n for n, (_, row) in enumerate(body) if not is_words(row)), 0)
    below = {_label(cell) for cell in set(chain.from_iterable(row for _, row in body[heading:]))}
    if all(_NUMBER.fullmatch(label) for label in below - {""}):
        body = body[heading:]
    if not body:
        return []
    # A row of blanks is part of the picture only in a grid that has blank cells elsewhere.
    width = max(_length(row) for _, row in body)
    if all(len(row) >= width and all(map(str.strip, row[:width])) for _, row in body):
        return body
    first, last = body[0][0], body[-1][0]
    return [
        (line, row if _length(row) else [""] * width)
        for line, row in enumerate(rows[first - 1 : last], first)
    ]
