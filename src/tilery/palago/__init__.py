"""Palago creatures: the closed shapes that the tiles of Cameron Browne's game can make.

>>> Creature.from_sum("4b+5c").contour
'rrr'
"""

from tilery.palago import draw
from tilery.palago.board import Board, Sighting
from tilery.palago.browne import grow
from tilery.palago.counting import census, count, count_contours
from tilery.palago.creature import Creature
from tilery.palago.listing import list_contours, list_creatures, zoo
from tilery.palago.trend import fit

__all__ = [
    "Board",
    "Creature",
    "Sighting",
    "census",
    "count",
    "count_contours",
    "draw",
    "fit",
    "grow",
    "list_contours",
    "list_creatures",
    "zoo",
]
