"""What to tell a user whose drawing gave no rooms, or a floor that may not be the one meant.

Nothing here changes what is found. Lengths are in millimetres.
"""

import numpy as np
import shapely
from numpy.typing import NDArray

from tilery.formats.regions.guesses import Guesses
from tilery.model.lengths import MILLIMETRES, show_length
from tilery.model.region import Geometry

#: The least and the greatest span of a house.
_HOUSE = 3e3, 1e5
#: A door's leaf is thinner than the first of these, as no wall is, and longer than the second.
_LEAF_THICKNESS, _LEAF_LENGTH = 60.0, 150.0


def on_size(span: float | None) -> str:
    """Say which units would make a house of a drawing with this `span`, in its own numbers."""
    advice = "give the drawing's true size with `unit` or `width`"
    spans = {unit: (span or 0) * MILLIMETRES[unit] for unit in ("mm", "cm", "in", "ft", "m")}
    likely = [
        f'{show_length(round(across, -2))} with `unit="{unit}"`'
        for unit, across in spans.items()
        if _HOUSE[0] <= across <= _HOUSE[1]
    ]
    return f"{advice}. It would span {', or '.join(likely)}" if likely else advice


def on_doorways(are_rooms: NDArray[np.bool_], are_picked: NDArray[np.bool_]) -> list[str]:
    """Count the doorways. Each has a row in the two masks, with a column for each side."""
    if not (found := are_rooms.any(axis=1).sum()):
        return []
    picked_sides = are_picked.sum(axis=1)
    through, closed = (picked_sides == 2).sum(), (picked_sides == 1).sum()
    return [f"Doorways found: {found}. The floor runs through {through}, and stops at {closed}."]


def on_parts(parts: int) -> str:
    return (
        f"No doorways join all these rooms, so the floor is in {parts} parts. If a line is drawn "
        "across a doorway, leave it out of `layer`."
    )


def doubt_thin_walls(floor: Geometry, guesses: Guesses) -> None:
    """Mark each long, thin notch in a floor's edge. Growing and shrinking the floor fills those."""
    # Holes have a doubt of their own.
    parts = shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(floor)))
    grown = shapely.buffer(parts, _LEAF_THICKNESS / 2, join_style="mitre")
    # The extra millimetre leaves no hairlines along the walls.
    filled = shapely.buffer(grown, -_LEAF_THICKNESS / 2 - 1, join_style="mitre")
    notches = shapely.get_parts(shapely.difference(filled, parts))
    lengths = shapely.length(notches) / 2
    # A wall that is drawn as one line takes next to no floor.
    has_body = shapely.area(notches) > 5 * lengths
    guesses.doubt(
        np.asarray(notches[has_body & (lengths > _LEAF_LENGTH)]),
        "something as thin as a door is taken for a wall, and cut out",
        "If it is a sliding door, leave it out of `layer`, or trace the room in `tilery explore`",
    )
