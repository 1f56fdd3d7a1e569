"""What `plan`, `cut` and `solid` return, and the lines of their reports that they share."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any, ClassVar, Generic, TypeVar

from tilery.model.lengths import Units
from tilery.model.savable import Savable
from tilery.recipes.base import Recipe, Report, Result
from tilery.recipes.options import Options

R = TypeVar("R", bound=Recipe)
#: A tile with more lengths of edge than this has none of them listed.
_MAX_EDGES_LISTED = 6


class Made(Savable, ABC, Generic[R]):
    """The work of a physical job, which can be saved again and again without being redone."""

    #: The options that its `save` takes.
    _page: ClassVar[type[Options]]
    #: The recipe that made it, with all that the job settled or found.
    _recipe: R

    @abstractmethod
    def report(self) -> dict[str, Any]:
        """Return its facts and figures: what the command prints as JSON."""

    @abstractmethod
    def _shown_by(self, recipe: R) -> Result:
        """Make its result. The `recipe` is its own, but for the options of `_page`."""

    def _as_made(self) -> Result:
        return self._shown_by(self._recipe)

    def save(self, path: str | PathLike[str], **page: Any) -> None:
        """Write `path`, in the format that its extension names, with the recipe that remakes it.

        `page` is the `background` and `pixels` of a picture.
        """
        super().save(path, **page)

    def _result(self, **page: Any) -> Result:
        chosen = self._page.from_keywords(page, "save")
        return replace(self._shown_by(self._recipe.replace(**chosen.set_values())), chosen=chosen)

    def __str__(self) -> str:
        return "\n".join(self._as_made().lines(self.report()))


def describe_size(report: Report) -> Iterator[str]:
    """Word the size of the pitch and of each physical tile, and say which figure was given.

    The *pitch* is a tile with half of the joint all round it. `SizeOptions.sized`, in `tiles.py`,
    makes the report's "size" and lists its members.
    """
    size, units = report["size"], Units(report["units"])
    # Mirror images have the same figures, and so do tiles that differ only in their art.
    alike = defaultdict(list)
    for name, figures in size["shapes"].items():
        alike[_measurements(figures, units)].append(name)
    several = len(alike) > 1

    whose = f"{size['measured']}'s " if several else ""
    given = f" (the {whose}{size['by']} was given)"
    if "for_pieces" in size:
        given = f" (chosen for {size['for_pieces']:,} pieces)"
    pitch_given, tile_given = (given, "") if size["of"] == "pitch" else ("", given)
    pitch = _given_pitch(size, units) if several else _measurements(size["pitch"], units)

    if size["pitch"] == size["tile"]:
        yield f"Tile size: {pitch}{given}"
    else:
        yield f"Tile with its share of the joints: {pitch}{pitch_given}"
        if not several:
            yield f"Physical tile: {next(iter(alike))}{tile_given}"
    if several:
        for figures, names in alike.items():
            mark = tile_given if size["measured"] in names else ""
            yield f"Physical {' and '.join(names)}: {figures}{mark}"


def _measurements(figures: Mapping[str, Any], units: Units) -> str:
    lengths = sorted(figures["edges_mm"]) if "edges_mm" in figures else [figures["edge_mm"]]
    edges = [*dict.fromkeys(map(units.length, lengths))]
    words = [
        f"span {units.length(figures['span_mm'])}",
        f"narrowest {units.length(figures['narrowest_mm'])}",
        f"area {units.area(figures['area_mm2'])}",
    ]
    if 0 < len(edges) <= _MAX_EDGES_LISTED:
        words.insert(0, f"{'edges' if len(edges) > 1 else 'edge'} {', '.join(edges)}")
    return ("; " if len(edges) > 1 else ", ").join(words)


def _given_pitch(size: Mapping[str, Any], units: Units) -> str:
    """Word one figure alone, since among several shapes the others may each be of another shape."""
    by = "edge" if size["by"] == "size" else size["by"]
    if by == "area":
        return f"area {units.area(size['pitch']['area_mm2'])}"
    return f"{by} {units.length(size['pitch'][f'{by}_mm'])}"


def describe_shapes(counts: Mapping[str, int]) -> str:
    """Say how many there are of each shape, if that is short and tells more than the total."""
    if len(counts) < 2:
        return ""
    if len(counts) > 4:
        return f" ({sum(map(bool, counts.values()))} of {len(counts)} kinds)"
    listed = ", ".join(f"{name} {count:,}" for name, count in counts.items())
    return f" ({listed})"
