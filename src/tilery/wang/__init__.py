"""Wang tiles: squares whose coloured edges or corners must match their neighbours'.

`tilery.wang.scheme` explains indices, kinds and maps.
"""

from tilery.wang.indices import (
    colour_at,
    complement,
    corner_to_edge,
    cycle_colours,
    exits,
    flip,
    from_colours,
    highest_index,
    reduce_blob,
    rotate,
    rotate_eighths,
    to_colours,
)
from tilery.wang.layouts import arrange, layout
from tilery.wang.scheme import EMPTY, Variant
from tilery.wang.sets import (
    complete_set,
    path_set,
    reduced_flow_set,
    renumber,
    rotation_classes,
    subset,
    three_colour_set,
    twin_set,
)

__all__ = [
    "EMPTY",
    "Variant",
    "arrange",
    "colour_at",
    "complement",
    "complete_set",
    "corner_to_edge",
    "cycle_colours",
    "exits",
    "flip",
    "from_colours",
    "highest_index",
    "layout",
    "path_set",
    "reduce_blob",
    "reduced_flow_set",
    "renumber",
    "rotate",
    "rotate_eighths",
    "rotation_classes",
    "subset",
    "three_colour_set",
    "to_colours",
    "twin_set",
]
