"""Every refusal. A message is a line or two that names the cause and then the fix."""

from collections.abc import Iterator
from contextlib import contextmanager


class TileryError(Exception):
    """Tilery would not, or could not, do what was asked."""

    exit_status = 2


class InputError(TileryError, ValueError):
    """A value or a file is not valid."""


class LimitError(InputError):
    """The job is past a documented limit."""


class WriteError(TileryError, OSError):
    """An output could not be written. Whatever was at its path is unchanged."""


class MissingExtraError(TileryError, ImportError):
    """The job needs an optional dependency."""


class ImpossibleError(TileryError):
    """A search proved that there is no answer."""

    exit_status = 3


class GaveUpError(TileryError):
    """A search reached its limit; an answer may still exist."""

    exit_status = 4


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import inside the block into a hint to install `extra`."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs {error.name}; in Tilery's folder, run: pip install '.[{extra}]'"
        ) from None
