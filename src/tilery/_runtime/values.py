"""Numbers and words as people type or pass them. Each reader also accepts its own result.

`what` names the value in a refusal.
"""

import math
import numbers
import re
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from fractions import Fraction

from tilery.errors import InputError

DEFAULT_SEED = 1
#: Before the point. It lets an origin be 10¹⁰⁰.
MAX_DIGITS = 101
_RATIO = re.compile(r"[-+]?\d{1,999}/[1-9]\d{0,999}")


def brief(value: object) -> str:
    """Quote a user's value for a message, on one short line."""
    if isinstance(value, int) and abs(value) >= 10**24:
        return f"{Decimal(value):.3e}"
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def as_decimal(value: object, what: str) -> Decimal:
    """Read a finite number without rounding it.

    >>> [str(as_decimal(text, "x")) for text in ("2,5", " −3 ", "10^30", "1_000")]
    ['2.5', '-3', '1E+30', '1000']
    """
    number = Decimal("NaN")
    if isinstance(value, str):
        number = _typed_decimal(value, what)
    elif isinstance(value, numbers.Integral):
        number = Decimal(int(value))
    elif isinstance(value, Decimal):
        number = value
    elif isinstance(value, numbers.Real):
        number = Decimal(repr(float(value)))  # as it was typed, so that 1e30 is 10**30
    if isinstance(value, bool) or not number.is_finite():
        raise InputError(f"{what} must be a finite number, not {brief(value)}")
    # `adjusted` is its power of ten. No float is as small as 1e-400, so the lower bound only stops
    # an exponent that would make an exact fraction enormous.
    if number and not -400 < number.adjusted() < MAX_DIGITS:
        raise InputError(f"{what} is {number:.3g}; use a number of at most {MAX_DIGITS} digits")
    return number


def _typed_decimal(typed: str, what: str) -> Decimal:
    """Read text, which may have a decimal comma, a true minus sign, or a power of ten."""
    text = typed.strip().replace("−", "-")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise InputError(
            f"the comma in {what} {text} could mark decimals or thousands; "
            f"write {text.replace(',', '.')} or {text.replace(',', '')}"
        )
    text = re.sub(r"^([-+]?)10(?:\^|\*\*)", r"\g<1>1e", text)  # 10^30 and 10**30 are 1e30
    try:
        return Decimal(text.replace(",", "."))
    except InvalidOperation:
        raise InputError(f"{what} must be a number, not {brief(typed)}") from None


def as_fraction(value: object, what: str) -> Fraction:
    """Read a number exactly, as a decimal or as a ratio such as 1/3."""
    if isinstance(value, str) and _RATIO.fullmatch(value.strip()):
        value = Fraction(value)
    if isinstance(value, Fraction):
        as_decimal(round(value), what)  # which refuses one that is too large
        return value
    return Fraction(as_decimal(value, what))


def _in_range(number: float, what: str, low: float, high: float) -> None:
    if number < low:
        raise InputError(f"{what} must be at least {low:,}, not {brief(number)}")
    if number > high:
        raise InputError(f"{what} must be at most {high:,}, not {brief(number)}")


def as_float(value: object, what: str, low: float = -math.inf, high: float = math.inf) -> float:
    """Read a finite number from `low` to `high`."""
    if (type(value) is float or type(value) is int) and abs(value) < 1e99:  # within `MAX_DIGITS`
        number = float(value)
    else:
        number = float(as_decimal(value, what))
    _in_range(number, what, low, high)
    return number


def as_int(value: object, what: str, low: float = -math.inf, high: float = math.inf) -> int:
    """Read a whole number from `low` to `high`."""
    if type(value) is str and value.isascii() and value.isdigit() and len(value) < MAX_DIGITS:
        value = int(value)  # as files hold it, quickly
    if type(value) is not int:
        number = as_decimal(value, what)
        if number != int(number):
            raise InputError(f"{what} must be a whole number, not {brief(value)}")
        value = int(number)
    _in_range(value, what, low, high)
    return value


def as_seed(value: object) -> int:
    """Read a seed: a whole number below 2⁶⁴."""
    return as_int(value, "`seed`", 0, 2**64 - 1)


def as_choice(value: object, what: str, choices: Iterable[str]) -> str:
    """Read one of `choices`, in any letter case and with any separator between its words."""
    if type(value) is str and value in (choices := [*choices]):  # as programs pass it, quickly
        return value
    names = {re.sub(r"[\s_-]", "", name).casefold(): name for name in choices}
    if choice := names.get(re.sub(r"[\s_-]", "", str(value)).casefold()):
        return choice
    raise InputError(f"{what} cannot be {brief(value)}; choose from {', '.join(names.values())}")


def as_parts(value: object, what: str, count: int, example: str) -> list[object]:
    """Split a sequence, or text such as `60x40`, `3, 4` or `(2,5; 4)`, into `count` parts."""
    parts: list[object] = []
    if isinstance(value, str):
        text = value.strip().strip("()[]").strip()
        # The first that splits it wins. A bare comma is last, since it may be a decimal comma.
        for separator in (r"[xX×;]|(?<!\*)\*(?!\*)", r",\s+", r"\s+", ","):
            if len(parts := list(re.split(separator, text))) > 1:
                break
    elif isinstance(value, Iterable):
        parts = list(value)
    if len(parts) != count:
        raise InputError(f"{what} needs {count} numbers, such as {example}, not {brief(value)}")
    return parts
