"""The names of a cut sheet's files, and its report in words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from tilery.model.lengths import Units, counted
from tilery.recipes.base import Report
from tilery.recipes.fabrication.made import describe_shapes, describe_size
from tilery.recipes.fabrication.region import describe_region

#: The formats that a cutter reads. Each has a file for every sheet, and any print beside them.
TO_CUT = (".svg", ".dxf", ".pdf")
PRINT_ENDING = "-print.pdf"
#: For each of those formats, a pattern for what follows the stem in the name of any file of a job.
ENDINGS = {
    suffix: rf"(-\d+-of-\d+(-\w+)?)?{re.escape(suffix)}|{re.escape(PRINT_ENDING)}"
    for suffix in TO_CUT
}
#: Below this many dots an inch, a print looks blurred.
_SHARP = 150


def describe_sheet(report: Report) -> Iterator[str]:
    saved = [path for path in report.get("saved", ()) if path.suffix.lower() in TO_CUT]
    yield from describe_region(report)
    yield from describe_size(report)
    yield from _pieces(report)
    yield from _files(report, saved)
    yield from _print(report, saved)
    yield from _cuts(report)


def _pieces(report: Report) -> Iterator[str]:
    if "openings" in report:
        yield f"Lattice: {counted(report['openings'], 'opening')}"
        return
    clipped = f" and {report['cut_tiles']:,} cut" if report["cut_tiles"] else ""
    yield f"Tiles: {report['whole_tiles']:,} whole{describe_shapes(report['shapes'])}{clipped}"
    tiles = report["whole_tiles"] + report["cut_tiles"]
    is_joined = report["cut_tiles"] and report["pieces"] < tiles
    joined = ", once scraps are joined to their neighbours" if is_joined else ""
    yield f"Pieces: {report['pieces']:,}, from {counted(report['sheets'], 'sheet')}{joined}"
    if (asked := report["size"].get("for_pieces")) and asked != report["pieces"]:
        yield f"That is not the {asked:,} that you asked for: it is the nearest that was found."


def _files(report: Report, saved: Sequence[Path]) -> Iterator[str]:
    if report["sheets"] > 1:
        first, *_, last = (file["ending"] for file in report["files"])
        runs = [
            f"{path.with_stem(path.stem + first)} to {path.with_stem(path.stem + last)}"
            for path in saved
        ]
        names = " and ".join(runs) or f"with names that end from {first} to {last}"
        yield f"Files: one for each sheet, {names}"
    if colours := Counter(file["colour"] for file in report["files"] if "colour" in file):
        yield f"Sheets: {', '.join(f'{count:,} of {name}' for name, count in colours.items())}"


def _print(report: Report, saved: Sequence[Path]) -> Iterator[str]:
    if not (dpi := report.get("print_dpi")):
        return
    prints = dict.fromkeys(str(path.with_name(path.stem + PRINT_ENDING)) for path in saved)
    name = " and ".join(prints) or f"NAME{PRINT_ENDING}, beside an SVG, DXF or PDF"
    blurred = ", so it will look blurred" if dpi < _SHARP else ""
    yield f"Print: {name}, at {dpi} dots an inch{blurred}"
    size = report["print_mm"]
    sides = map(Units(report["units"]).length, size)
    yield f"Page: {' x '.join(sides)}, which {_on_paper(size)}"


def _cuts(report: Report) -> Iterator[str]:
    length = Units(report["units"]).length
    cut, travel = length(report["cut_length_mm"]), length(report["travel_mm"])
    strokes = counted(report["strokes"], "stroke")
    yield f"Cut: {cut} in {strokes}, with {travel} of travel between them"
    if report["play_mm"]:
        yield f"Play: {length(report['play_mm'])} between neighbours; `separate` removes it"
    elif report["kerf_mm"] and "openings" not in report:
        yield f"Play: none; each path is {length(report['kerf_mm'] / 2)} outside its tile"


def _on_paper(size: Sequence[float]) -> str:
    """Say which of a home printer's papers hold a page, either way round."""
    from tilery.fabrication.floor.booklet.page import PAPERS

    fits = [name.capitalize() for name, paper in PAPERS.items() if (np.sort(size) <= paper).all()]
    return f"fits {' and '.join(fits)}" if fits else "is too large for A4 or Letter"
