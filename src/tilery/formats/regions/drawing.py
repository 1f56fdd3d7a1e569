"""What every reader of outline files shares: the user's choices, and picking layers.

A reader turns a file into *linework*: curves, open or closed, in the file's own units. `joining`
then chains those into closed rings, or `rooms` finds the floor between them.
"""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import shapely

from tilery._runtime.values import as_choice, as_float, brief
from tilery.errors import InputError, LimitError
from tilery.model.curve import Curve
from tilery.model.lengths import as_unit
from tilery.model.region import Geometry

MAX_PIECES = 100_000
#: Ends this close, as a share of the drawing's size, were meant to meet.
TOUCHING = 2e-5
_MAX_LISTED = 200


@dataclass(frozen=True)
class Choices:
    """The user's answers to what a file may leave open. Lengths are in millimetres."""

    layer: str | None = None
    unit: str | None = None
    dpi: float | None = None
    #: The true width of the drawing, to which it is scaled.
    width: float | None = None
    #: The widest gap between two loose ends to close with a straight line.
    join: float | None = None
    #: Whether to leave out the lines that are part of no closed ring.
    skip_open: bool = False
    #: "fills" or "lines", for a drawing whose paint and lines could be read in two ways.
    trace: str | None = None
    #: Whether the numbers are longitude and latitude, where the file leaves that in doubt.
    degrees: bool = False
    #: Whether to list the rooms, and the numbers of those to take. Gaps in the walls up to
    #: `doorway` wide are closed.
    rooms: bool = False
    room: Sequence[int] | None = None
    doorway: float | None = None
    #: Whether an open path stays open, even if it shows only by its fill.
    keep_open: bool = False

    def checked(self) -> Self:
        """Return the choices in their standard spelling, refusing any that cannot be read."""
        return replace(
            self,
            unit=as_unit(self.unit, "`unit`") if self.unit else None,
            trace=as_choice(self.trace, "`trace`", ("fills", "lines")) if self.trace else None,
            dpi=as_float(self.dpi, "`dpi`", 0) if self.dpi else None,
            width=as_float(self.width, "`width`", 0) if self.width else None,
            join=as_float(self.join, "`join`", 0) if self.join else None,
        )

    @property
    def walls(self) -> bool:
        """Whether the file is a plan of walls, with rooms to be found between them.

        A reader then gives the outline of everything that shows, as it is drawn, with its pen. It
        merges no paint, and never refuses because fills and lines disagree.
        """
        return self.rooms or bool(self.room)


class FilledArea(NamedTuple):
    """A filled shape or a hatch."""

    area: Geometry
    #: Equal for two fills that look alike.
    paint: Hashable


class Linework(NamedTuple):
    """The curves that a file draws, before they are joined into a region."""

    curves: Sequence[Curve]
    #: Millimetres in one unit of the curves, if the file says.
    scale: float | None
    notes: Sequence[str] = ()
    #: Whether the shapes are painted, so that two which overlap plainly make one.
    filled: bool = False
    #: For `Choices.walls`: the width of each curve's stroke, in its units. Empty if none has one.
    pens: Sequence[float] = ()
    #: For `Choices.walls`: whether each curve shows only as a dashed line. Empty if none does.
    dashed: Sequence[bool] = ()
    #: For `Choices.walls`: what is filled, back to front. Their rims are among the curves.
    fills: Sequence[FilledArea] = ()
    #: Where lines are traced: those of the `notes` which say that the `scale` is only assumed.
    scale_notes: Sequence[str] = ()


def check_count(pieces: int) -> None:
    if pieces > MAX_PIECES:
        raise LimitError(f"it draws over {MAX_PIECES:,} things; save the outline on its own")


def line_of(curve: Curve, tolerance: float = 1) -> shapely.LineString:
    """Make a curve into a line for Shapely, which strays from any arcs by at most `tolerance`."""
    points = curve.flattened(tolerance)
    if curve.closed:
        points = np.vstack([points, points[:1]])
    return shapely.LineString(points)


class LayerError(InputError):
    """No layer was chosen of several, or one was that is not among a file's `layers`."""

    layers: Sequence[str] = ()


def chosen_layers(
    layers: Iterable[str], wanted: str | None, others: Collection[str] = ()
) -> set[str]:
    """Resolve the user's `layer` option: one name, several with commas between, or "all".

    `layers` are those that the file draws on. The user may also name `others`, such as groups and
    hidden layers. With no choice, a file that draws on several layers is refused.
    """
    layers = list(dict.fromkeys(layers))
    every = list(dict.fromkeys([*layers, *others]))
    short = short_names(every)
    if wanted is None:
        if len(layers) > 1:
            listing = _listing([short[name] for name in layers], _MAX_LISTED)
            raise LayerError(
                f"it draws on {len(layers)} layers ({listing}); "
                'choose with `layer="NAME"`, `layer="NAME,NAME"` or `layer="all"`'
            )
        return set(layers)

    spellings = {short[name].casefold(): name for name in every}
    spellings |= {name.casefold(): name for name in reversed(every)}
    # A layer's own name may hold a comma, or be "all", so that reading is tried first.
    is_one_name = wanted.casefold() in spellings
    names = [wanted] if is_one_name else [name.strip() for name in wanted.split(",")]
    unknown = [name for name in names if name.casefold() not in spellings]
    if not unknown:
        return {name if name in every else spellings[name.casefold()] for name in names}
    if wanted.strip().casefold() == "all":
        return set(layers)
    # `layers` come first, and are all shown. `others` may be thousands of ids, so they only fill
    # the list up to a dozen.
    listing = _listing([*short.values()], max(12, min(len(layers), _MAX_LISTED)))
    error = LayerError(f"nothing is drawn on layer {brief(unknown[0])}; `layer` may be {listing}")
    error.layers = every
    raise error


def short_names(names: Collection[str]) -> dict[str, str]:
    """Map each layer's name to the shortest that will do for it.

    CAD programs put the name of a referenced drawing before its layers, as in house$0$WALLS. The
    last part alone will do, if no other layer ends in it.
    """
    last = {name: re.split(r"\$\d+\$|\|", name)[-1] for name in names}
    uses = Counter(part.casefold() for part in last.values())
    return {
        name: part if part and uses[part.casefold()] == 1 else name for name, part in last.items()
    }


def _listing(names: Sequence[str], most: int) -> str:
    listing = ", ".join(map(brief, names[:most])) or "none"
    if len(names) > most:
        listing += f" and {len(names) - most:,} more"
    return listing
