"""Palago creatures: the closed shapes that the tiles of Cameron Browne's game can make.

>>> Creature.from_sum("4b+5c").contour
'rrr'
"""

from tilery.palago import draw
from tilery.palago.board import Board, Sighting
from tilery.palago.creature import Creature
from tilery.palago.listing import count_contours, list_contours, list_creatures, zoo

__all__ = [
    "Board",
    "Creature",
    "Sighting",
    "count_contours",
    "draw",
    "list_contours",
    "list_creatures",
    "zoo",
]
