"""Which form each of a user's polygons is, and how it lies. `forms` defines forms.

A polygon is cut down, flattest vertex first, until it has as many as a form has corners. That
drops straight and repeated vertices with no need of an angle to tell them by. It is then fitted to
the form by least squares, from each first corner.

Lengths "in sides" are in `forms.side`, the mean length from corner to corner; but noise is measured
in `forms.long_side`, the median.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tilery.model.curve import Floats
from tilery.model.segments import Points
from tilery.tilings.locating.forms import Form, Forms, is_clockwise
from tilery.tilings.locating.laid import BareTiles
from tilery.tilings.locating.polygons import no_patch

#: The most that a polygon's corners may stray, as a root mean square and in sides. It is twice what
#: noise of 2% gives, and half of what would let a square pass for a thick rhomb.
_MOST_NOISE = 0.06
#: The most that any one vertex may.
_MOST_STRAY = 0.2
#: The most that grout may take off each side of a tile, in sides.
_MOST_INSET = 0.15
#: The most by which a polygon may be larger or smaller than the others, as a ratio. Grout shrinks a
#: thin tile more than a thick one.
_MOST_MISSIZED = 1.18
_MOST_VERTICES = 500
_MOST_NAMED = 12


class _Fits(NamedTuple):
    """By polygon and form: the `turns` (with scale) and `centres` that fit best, and how badly."""

    turns: Points
    centres: Points
    #: As a share of what is allowed.
    errors: Floats


def named(rows: ArrayLike) -> str:
    """Name some polygons by their rows.

    >>> named([4]), named([4, 0, 9])
    ('polygon 4', 'polygons 0, 4 and 9')
    """
    numbers = [str(row) for row in np.unique(rows)]
    if len(numbers) == 1:
        return f"polygon {numbers[0]}"
    if len(numbers) > _MOST_NAMED:
        numbers[_MOST_NAMED - 1 :] = [f"{len(numbers) - _MOST_NAMED + 1:,} more"]
    return f"polygons {', '.join(numbers[:-1])} and {numbers[-1]}"


def readings(
    forms: Forms, polygons: Sequence[Points], family: str, has_a_and_b: bool
) -> Iterator[BareTiles]:
    """Yield each way to take the polygons for tiles of one scale, which their `turns` include.

    There are several only if the polygons have a shape that the tiling has in several sizes.
    """
    fits = _fit_all(forms, polygons)
    is_near = fits.errors < 1
    if (strays := np.flatnonzero(~is_near.any(1))).size:
        lengths = " and its edge lengths (`a` and `b`)" if has_a_and_b else ""
        raise no_patch(
            strays,
            f"no {family} tile has the shape of {named(strays)}, within {_MOST_NOISE:.0%} of an "
            f"edge; check the family{lengths}, and leave out or redraw what is not a whole tile",
        )
    sizes = abs(fits.turns)
    scales = [np.median(sizes[rows, form]) for form, rows in enumerate(is_near.T) if rows.any()]
    missized = []
    seen = set()
    for scale in scales:
        is_sized = (sizes < scale * _MOST_MISSIZED) & (sizes > scale / _MOST_MISSIZED)
        errors = np.where(is_near & is_sized, fits.errors, np.inf)
        missized.append(np.flatnonzero(np.isinf(errors.min(1))))
        chosen = errors.argmin(1)
        if not len(missized[-1]) and chosen.tobytes() not in seen:
            seen.add(chosen.tobytes())
            rows = np.arange(len(polygons))
            yield BareTiles(chosen, fits.turns[rows, chosen], fits.centres[rows, chosen])
    if not seen:
        fewest = min(missized, key=len)
        raise no_patch(
            fewest,
            f"the size of {named(fewest)} does not match that of the other tiles; "
            "draw them all at one scale",
        )


def _fit_all(forms: Forms, polygons: Sequence[Points]) -> _Fits:
    shape = len(polygons), len(forms.forms)
    fits = _Fits(np.zeros(shape, complex), np.zeros(shape, complex), np.full(shape, np.inf))
    counts = np.array([*map(len, polygons)])
    fewest = min(len(form.corners) for form in forms.forms)
    for count in np.unique(counts[(counts >= fewest) & (counts <= _MOST_VERTICES)]):
        rows = np.flatnonzero(counts == count)
        rings = np.array([polygons[row] for row in rows.tolist()])
        rings = np.where(is_clockwise(rings)[:, None], rings[:, ::-1], rings)
        dropped = np.zeros(len(rows))  # the furthest that a dropped vertex was from the outline
        while rings.shape[1] >= fewest:
            for number, form in enumerate(forms.forms):
                if len(form.corners) == rings.shape[1]:
                    found = _fit(forms, form, rings, dropped)
                    for column, values in zip(fits, found, strict=True):
                        column[rows, number] = values
            rings, distances = _without_flattest(rings)
            dropped = np.maximum(dropped, distances)
    return fits


def _without_flattest(rings: Points) -> tuple[Points, Floats]:
    """Drop the vertex of each ring that is nearest to its neighbours' chord, and say how near."""
    before = np.roll(rings, 1, axis=1)
    chords, offsets = np.roll(rings, -1, axis=1) - before, rings - before
    along = np.divide(offsets, chords, out=np.zeros_like(rings), where=chords != 0).real
    distances = abs(offsets - along.clip(0, 1) * chords)
    is_kept = np.arange(rings.shape[1]) != distances.argmin(1)[:, None]
    return rings[is_kept].reshape(len(rings), -1), distances.min(1)


def _fit(forms: Forms, form: Form, rings: Points, dropped: Floats) -> _Fits:
    """Fit anticlockwise rings to one form that has as many corners."""
    middle, count = form.corners.mean(), len(form.corners)
    model, means = form.corners - middle, rings.mean(1)
    rings = rings - means[:, None]
    # Row k of `orders` starts from vertex k. The start that fits best needs the largest scale.
    orders = np.add.outer(range(count), range(count)) % count
    turns_by_start = rings[:, orders] @ model.conj() / np.vdot(model, model).real
    starts, rows = abs(turns_by_start).argmax(1), np.arange(len(rings))
    turns = turns_by_start[rows, starts]
    with np.errstate(all="ignore"):  # a polygon of no size gets an error of NaN, and so no form
        strays = rings[rows[:, None], orders[starts]] / turns[:, None] - model
        strays = abs(_without_inset(strays, model, form.mitres, forms.side))
        noise = np.sqrt((strays**2).mean(1)) / (_MOST_NOISE * forms.long_side)
        furthest = np.maximum(strays.max(1), dropped / abs(turns)) / (_MOST_STRAY * forms.side)
    return _Fits(turns, means - turns * middle, np.maximum(noise, furthest))


def _without_inset(strays: Points, model: Points, mitres: Points, side: float) -> Points:
    """Take from the strays of some corners as much as grout along every side would explain."""
    # Only the part of an inset that is no slide, turn or change of scale is left to explain.
    change = mitres.mean() - mitres
    change -= model * np.vdot(model, change) / np.vdot(model, model)
    if (weight := np.vdot(change, change).real) < 1e-9:  # as for a rhomb, which only shrinks
        return strays
    insets = ((strays @ change.conj()).real / weight).clip(0, _MOST_INSET * side)
    return np.asarray(strays - insets[:, None] * change)
