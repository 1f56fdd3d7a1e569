"""`tilery patch`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tilery._progress import progress
from tilery.aperiodic import CHUNK_TILES
from tilery.aperiodic.edges import Edges
from tilery.formats import Views
from tilery.model.page import fitted
from tilery.recipes.base import Result
from tilery.recipes.look import WithLook
from tilery.recipes.options import choice, option
from tilery.recipes.tiling import WithWindow

if TYPE_CHECKING:
    from tilery.aperiodic.patch import Patch

#: Yields a window's tiles in chunks, at least one, each with the named attribute computed.
Chunks = Callable[[str], Iterator["Patch"]]


@dataclass(frozen=True, kw_only=True)
class PatchRecipe(WithLook, WithWindow):
    """Draw or export a window of an aperiodic tiling.

    Pictures: SVG, PNG, PDF, DXF. Data: JSON, JSON Lines, CSV, GeoJSON, NPZ.
    """

    kind = "patch"
    example = "tilery patch spectre --size 60x40 --seed 1 -o spectre.svg"

    keep: str = option(
        choice(("overlap", "inside", "clip")),
        "overlap",
        "Every tile that overlaps the window, only whole ones, or all, cut to fit.",
    )

    def run(self) -> Result:
        from tilery.aperiodic.ancestry import write

        if self.loopy:
            board = self.board()
            return self._result(board, partial(_slices, board), {"loopy": self.loopy})
        world = self.world()
        window, frame = self.view(world)
        about = {
            "seed": self.seed,
            "start": write(world.hierarchy, world.ancestry.path(frame.depth)),
        }
        layout = world.no_tiles(frame, window)
        return self._result(layout, partial(_stream, layout, self.method), about)

    def _result(self, layout: "Patch", chunks: Chunks, about: Mapping[str, object]) -> Result:
        tallies: list[Any] = []

        def tallied(ready: str) -> Iterator["Patch"]:
            tally = np.zeros(4, np.int64)
            for chunk in chunks(ready):
                tally += np.bincount(chunk.colours, minlength=4)
                yield chunk
            tallies.append(tally)

        def report() -> Mapping[str, object]:
            if not tallies:  # nothing was written, so the tiles are still to be counted
                sum(1 for _ in tallied("colours"))
            counts = {"tiles": int(tallies[0].sum()), "by_colour": tallies[0].tolist()}
            notes = list(self.region.notes) if self.region else []
            return {"family": layout.world.family, **about, **counts, "notes": notes}

        return Result(self, self.views(layout, tallied), report, _describe)

    def views(self, layout: "Patch", chunks: Chunks | None = None) -> Views:
        """Offer a patch to the writers. Given `chunks`, those are the tiles of its window."""
        from tilery.aperiodic import draw, tabulate
        from tilery.aperiodic.fills import Classes
        from tilery.aperiodic.sheet import lay_out

        tiles = chunks or partial(_slices, layout)
        sheet = partial(lay_out, layout, millimetres=self.edge, clip=self.keep == "clip")

        def scene() -> object:
            page = sheet(partial(self._reaching_in(layout) or tiles, "xy"), picture=True)
            return fitted(draw.scene(page, self.style()), self.pixels, crop=page.bleeds)

        def table() -> object:
            classes = Classes(layout.world, self.colouring, self.level)
            return tabulate.table(sheet(partial(tiles, "paths"), picture=False), classes)

        return {"scene": scene, "table": table}

    def _reaching_in(self, layout: "Patch") -> Chunks | None:
        """Widen a window that must be covered, for shaped edges that swell in from outside it."""
        world, window = layout.world, layout.window
        if self.profile == "straight" or window is None or window.inside:
            return None
        swell = 1.01 * Edges(world, self.profile).swell
        region = window.polygon.buffer(swell) if window.polygon else window.box.grown(swell)
        wider, frame = world.view(region, layout.frame.origin, "overlap")
        return partial(_stream, world.no_tiles(frame, wider), self.method)


def _stream(layout: "Patch", method: str, ready: str) -> Iterator["Patch"]:
    """Yield the tiles of an empty patch's window; or, if there are none, that patch."""
    assert layout.window
    chunk = layout
    with progress(layout.window.estimate(), "tiles") as advance:
        for chunk in layout.world.stream(layout.window, layout.frame, method, ready=ready):
            yield chunk
            advance(len(chunk))
    if chunk is layout:
        yield layout


def _slices(patch: "Patch", ready: str) -> Iterator["Patch"]:
    for start in range(0, max(len(patch), 1), CHUNK_TILES):
        yield patch.unplaced(slice(start, start + CHUNK_TILES))


def _describe(report: Mapping[str, Any]) -> Iterator[str]:
    yield from report["notes"]
    yield f"{report['tiles']:,} {report['family']} tile{'s' * (report['tiles'] != 1)}"


RECIPES = [PatchRecipe]
