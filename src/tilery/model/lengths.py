"""Lengths and areas as people type them. Inside Tilery, every physical length is in millimetres."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from enum import StrEnum
from fractions import Fraction
from functools import lru_cache

from tilery._runtime.values import as_float, brief
from tilery.errors import InputError

MILLIMETRES = {"mm": 1.0, "cm": 10.0, "m": 1e3, "km": 1e6, "in": 25.4, "ft": 304.8, "yd": 914.4}
MILLIMETRES |= {"um": 1e-3, "nm": 1e-6}
IMPERIAL = ("in", "ft", "yd")
MAX_LENGTH = 1e11

_SPELLINGS = {
    "mm": "millimet(?:re|er)s?",
    "cm": "centimet(?:re|er)s?",
    "m": "met(?:re|er)s?",
    "km": "kilomet(?:re|er)s?",
    "in": "inch(?:es)?|''|\"",
    "ft": "feet|foot|'",
    "yd": "yards?",
    "um": "micromet(?:re|er)s?|microns?|μm",  # `tidy` turns the micro sign into this Greek mu
    "nm": "nanomet(?:re|er)s?",
}
_UNIT = "|".join([*_SPELLINGS.values(), *sorted(MILLIMETRES, key=len, reverse=True)])
#: Thousands are set apart by spaces, or by whichever mark is not then used for decimals.
_GROUPED = r"\d{1,3}(?:(?: \d{3})+(?:[.,]\d+)?|(?:,\d{3})+\.\d+|(?:\.\d{3})+,\d+)"
_PLAIN = re.compile(r"-?[0-9]{1,9}(?:\.[0-9]*)?")
#: A fraction or a decimal, then any unit, then what sets it apart from a further term.
_TERM = re.compile(
    r"(?:(?:(?P<whole>\d+)[ -])?(?P<over>\d+)/(?P<under>0*[1-9]\d*)"
    rf"|(?P<number>(?:{_GROUPED}|\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?))"
    rf" ?(?:(?P<unit>{_UNIT})\.?)?(?:[ -]+(?=[\d.,]))?"
)


class Imperial(float):
    """A length or an area that was typed in inches, feet or yards. It is still in millimetres."""


def tidy(text: str) -> str:
    """Spell typographic quotes, fractions, signs and spaces as a keyboard does, in lower case."""
    spaced = re.sub("([¼-¾⅐-⅞])", r" \1", text)
    plain = unicodedata.normalize("NFKC", spaced).translate(str.maketrans("’‘′”“⁄−", "'''\"\"/-"))
    return " ".join(plain.lower().split())


@lru_cache(64)
def unit_in(text: str) -> str | None:
    """Return the unit that ends `text`, if one does.

    >>> unit_in("400 Millimetres"), unit_in('6"'), unit_in("400")
    ('mm', 'in', None)
    """
    found = re.search(rf"(?<![a-z])({_UNIT})\.?$", tidy(text))
    if not found:
        return None
    return next(
        unit for unit, words in _SPELLINGS.items() if re.fullmatch(f"{unit}|{words}", found[1])
    )


def as_unit(value: object, what: str) -> str:
    """Read the name of a unit, and return its key in `MILLIMETRES`."""
    if re.fullmatch(_UNIT, tidy(str(value))) and (unit := unit_in(str(value))):
        return unit
    raise InputError(f"{what} cannot be {brief(value)}; choose from {', '.join(MILLIMETRES)}")


def as_length(value: object, what: str, unit: str | None = None) -> float:
    """Read a length, in millimetres. Text needs a unit unless `unit` is given; a number is in mm.

    >>> [as_length(text, "x") for text in ("15 cm", "3,2m", "6in", "5'6\\"", '1/8"', 12)]
    [150.0, 3200.0, 152.4, 1676.4, 3.175, 12.0]
    """
    if not isinstance(value, str):
        return value if type(value) is Imperial else as_float(value, what, -MAX_LENGTH, MAX_LENGTH)
    if unit and _PLAIN.fullmatch(value):  # as nearly every cell of a long table is
        return float(f"{float(value) * MILLIMETRES[unit]:.14g}")
    return _parse_length(value, what, unit)


def as_sides(value: object, what: str) -> tuple[float, float]:
    """Read a rectangle's two sides, in millimetres. One length is a square."""
    if isinstance(value, str):
        sides: list[object] = [*re.split(r"[x×*]| by ", tidy(value))]
    else:
        sides = list(value) if isinstance(value, Iterable) else [value]
    if len(sides) not in (1, 2):
        raise InputError(f"{what} must be a size such as 600x300mm, not {brief(value)}")
    last = as_length(sides[-1], what)
    return as_length(sides[0], what, unit_in(str(sides[-1]))), last  # one unit may serve for both


def _parse_length(value: str, what: str, unit: str | None) -> float:
    """Add up the terms of a length, such as the 5' and the 6" of 5'6"."""
    sign, text = re.findall(r"([-+]?) ?(.*)", tidy(value))[0]
    if not (terms := _terms(text)):
        raise InputError(
            f"{what} must be a length such as 150mm, 3.2m, 6in or 5'6\", not {brief(value)}"
        )
    total = 0.0
    for term, own_unit in terms:
        number = _number_in(term, what)
        if number and not (own_unit or unit):  # 0 is the same in any unit
            metric, imperial = f"{text}mm, {text}cm, {text}m", f"{text}in or {text}ft"
            raise InputError(f"{what} {text} has no unit; write {metric}, {imperial}")
        total += number * MILLIMETRES[own_unit or unit or "mm"]
    # Fourteen digits drop the noise of converting, so that 6in is exactly 152.4.
    length = as_length(float(f"{sign}{total:.14g}"), what)
    first_unit = terms[0][1] or unit
    return Imperial(length) if first_unit in IMPERIAL else length


def _number_in(term: re.Match[str], what: str) -> float:
    """Read a term's number: a decimal, or a fraction such as 1 1/2."""
    if not term["number"]:
        return int(term["whole"] or 0) + int(term["over"]) / int(term["under"])
    # Spaces, and every point or comma but the last, only set thousands apart.
    return as_float(re.sub(r" |[.,](?=.*[.,])", "", term["number"]), what)


def units_in(text: str) -> list[str | None]:
    """List the unit of each term of a length, if it has one. The list is empty for other text.

    >>> units_in("1m 20cm"), units_in("5'6"), units_in("-3"), units_in("3 4")
    (['m', 'cm'], ['ft', 'in'], [None], [])
    """
    return [unit for _, unit in _terms(tidy(text).lstrip("+- "))]


def _terms(text: str) -> list[tuple[re.Match[str], str | None]]:
    """Split a tidy length that has no sign into terms, whose units must get smaller."""
    terms = list(_TERM.finditer(text[:100]))  # any longer text is no length, and fails `all_read`
    units = [unit_in(term["unit"] or "") for term in terms]
    if units == ["ft", None]:  # 5'6
        units[1] = "in"
    sizes = [MILLIMETRES.get(name or "", 0) for name in units]
    falling = len(terms) == 1 or (all(sizes) and sizes == sorted(set(sizes), reverse=True))
    all_read = "".join(term[0] for term in terms) == text
    return list(zip(terms, units, strict=True)) if falling and all_read else []


def as_area(value: object, what: str) -> float:
    """Read an area, in square millimetres.

    >>> [as_area(text, "x") for text in ("100 cm2", "0,01m²", "1 sq in")]
    [10000.0, 10000.0, 645.16]
    """
    if type(value) is Imperial:
        return value
    if not isinstance(value, str):
        return as_float(value, what, -(MAX_LENGTH**2), MAX_LENGTH**2)
    length, marks = re.subn(r"(?<=[a-z])\^?2$|sq(?:uare|\.)? ?", "", tidy(value))
    if marks != 1 or not (unit := unit_in(length)):
        raise InputError(f"{what} must be an area such as 100cm2 or 16in2, not {brief(value)}")
    area = round(as_length(length, what) * MILLIMETRES[unit], 9)
    return Imperial(area) if unit in IMPERIAL else area


def _figure(number: float, decimals: int) -> str:
    return f"{number:,.{decimals}f}".rstrip("0").rstrip(".")


def show_length(length: float) -> str:
    """Write millimetres for a person.

    >>> show_length(12.3456), show_length(3200), show_length(15240)
    ('12.35 mm', '3.2 m', '15.24 m')
    >>> show_length(0.0025), show_length(3e-5), show_length(1e-13)
    ('2.5 µm', '30 nm', '0 mm')
    """
    if 1e-6 <= length < 1e-3:
        return f"{_figure(length * 1e6, 2)} nm"
    if 1e-3 <= length < 0.01:
        return f"{_figure(length * 1e3, 2)} µm"
    if length >= 1e6:
        return f"{_figure(length / 1e6, 3)} km"
    return f"{_figure(length, 2)} mm" if abs(length) < 1e3 else f"{_figure(length / 1e3, 3)} m"


def show_area(area: float, whole: float = 0) -> str:
    """Write square millimetres for a person, in the same unit as the `whole` they are part of.

    >>> show_area(6e-4), show_area(6e-10), show_area(6e-4, whole=50)
    ('600 µm²', '600 nm²', '0 mm²')
    """
    if 1e-12 <= max(area, whole) < 1e-6:
        return f"{_figure(area * 1e12, 2)} nm²"
    if 1e-6 <= max(area, whole) < 0.01:
        return f"{_figure(area * 1e6, 2)} µm²"
    if max(area, whole) >= 1e12:
        return f"{_figure(area / 1e12, 3)} km²"
    return f"{_figure(area, 2)} mm²" if max(area, whole) < 1e5 else f"{_figure(area / 1e6, 3)} m²"


class Units(StrEnum):
    """The system of units that a job is reported in.

    >>> [Units.IMPERIAL.length(mm) for mm in (2590.8, 250, 3.175, 0.15)]
    ['8\\' 6"', '9 13/16"', '1/8"', '0.006"']
    >>> Units.METRIC.tape(1234.56), Units.IMPERIAL.area(1e6)
    ('1,235 mm', '10.76 sq ft')
    """

    METRIC = "metric"
    IMPERIAL = "imperial"

    def length(self, length: float, per_inch: int = 16) -> str:
        """Write a size. One that no fraction of an inch comes near is written in decimals."""
        if self is Units.METRIC:
            return show_length(length)
        inches = length / MILLIMETRES["in"]
        # A small size that is exactly some 64ths keeps them. Any other is rounded to the usual
        # fraction, unless that would be over 2% out.
        if abs(inches * 64 - round(inches * 64)) < 1e-6 and inches < 1:
            return self.tape(length, 64)
        if abs(round(inches * per_inch) / per_inch - inches) > 0.02 * inches:
            return f'{_figure(inches, 3)}"'
        return self.tape(length, per_inch)

    def joint(self, width: float) -> str:
        """Write the width of a joint as its spacers are sold: 3 mm ones are also sold as 1/8".

        >>> [Units.IMPERIAL.joint(mm) for mm in (3.175, 3, 5, 2)]
        ['1/8"', 'about 1/8"', 'about 3/16"', '0.079"']
        """
        exact = self.length(width)
        in_decimal_inches = exact.endswith('"') and "." in exact
        sixteenths = 16 * width / MILLIMETRES["in"]
        # Within 6%, since 3 mm is 5.8% from 1/8".
        near_a_sixteenth = abs(round(sixteenths) - sixteenths) < 0.06 * sixteenths
        return f"about {self.tape(width)}" if in_decimal_inches and near_a_sixteenth else exact

    def tape(self, length: float, per_inch: int = 16) -> str:
        """Write a distance as a tape measure reads: to a millimetre, or a fraction of an inch."""
        if self is Units.METRIC:
            # Float noise must not send one half a millimetre up in one place and down in another.
            return f"{round(length, 6):z,.0f} mm"
        steps = round(abs(length) / MILLIMETRES["in"] * per_inch)
        feet = 0
        if steps > 36 * per_inch:  # up to a yard is read in inches alone
            feet, steps = divmod(steps, 12 * per_inch)
        inches, part = divmod(steps, per_inch)
        words = []
        if feet:
            words.append(f"{feet:,}'")
        if inches or feet or not part:
            words.append(str(inches))
        if part:
            words.append(str(Fraction(part, per_inch)))
        text = " ".join(words)
        sign = "-" if length < 0 and text != "0" else ""
        return f'{sign}{text}"'

    def area(self, area: float, whole: float = 0) -> str:
        """Write an area, in the same unit as the `whole` that it is part of."""
        if self is Units.METRIC:
            return show_area(area, whole)
        unit = "ft" if max(area, whole) > 4 * MILLIMETRES["ft"] ** 2 else "in"
        return f"{_figure(area / MILLIMETRES[unit] ** 2, 2)} sq {unit}"

    def note(self, note: str) -> str:
        """Give a note with any measurement of its own in these units."""
        return note.wordings[self] if isinstance(note, MeasuredNote) else note


class MeasuredNote(str):
    """A note with a measurement, which is written before the units of the report are known."""

    wordings: Mapping[Units, str]

    @classmethod
    def of(cls, wordings: Mapping[Units, str], usual: Units) -> "MeasuredNote":
        note = cls(wordings[usual])
        note.wordings = wordings
        return note


def counted(count: int, noun: str) -> str:
    """Write a number of things for a person."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
