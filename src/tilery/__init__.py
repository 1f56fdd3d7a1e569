"""Aperiodic tilings, Wang tiles and Palago creatures."""

from tilery.errors import GaveUpError, ImpossibleError, InputError, LimitError, TileryError

__all__ = ["GaveUpError", "ImpossibleError", "InputError", "LimitError", "TileryError"]
__version__ = "0.1.0"
