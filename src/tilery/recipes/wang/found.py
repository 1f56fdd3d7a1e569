"""What a search found, kept in its recipe, since a later release may search differently."""

import base64
import hashlib
import json
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, ClassVar

import numpy as np

from tilery.errors import InputError
from tilery.model.tilemap import EMPTY, Cells
from tilery.recipes.base import Result
from tilery.recipes.options import Type, option
from tilery.recipes.wang.game import WithTileSet
from tilery.wang.filling import checked_shape


@dataclass(frozen=True)
class Found:
    #: A hash of the question, so that an edited recipe is searched again.
    question: str
    shape: tuple[int, int]
    #: Makes the cells as little-endian int32, compressed, in base 64. Only saving needs that.
    packed: Callable[[], str]

    @classmethod
    def read(cls, value: Any, name: str) -> "Found":
        if isinstance(value, Found):
            return value
        if not isinstance(value, Mapping) or value.keys() != {"question", "shape", "cells"}:
            raise _damaged()
        return cls(str(value["question"]), checked_shape(value["shape"]), lambda: value["cells"])

    def to_json(self) -> object:
        return {"question": self.question, "shape": list(self.shape), "cells": self.packed()}

    def cells(self, tiles: int) -> Cells:
        try:
            packed = base64.b64decode(self.packed())
            data = zlib.decompressobj().decompress(packed, 4 * self.shape[0] * self.shape[1] + 1)
            cells = np.frombuffer(data, "<i4").reshape(self.shape)
        except (ValueError, TypeError, zlib.error):
            raise _damaged() from None
        if cells.min() < EMPTY or cells.max() >= tiles:
            raise _damaged()
        return cells


def _damaged() -> InputError:
    return InputError("the map in the recipe is damaged; remove its field 'found' to search again")


@dataclass(frozen=True, kw_only=True)
class Searching(WithTileSet):
    """A job whose map comes from a search."""

    #: The fields that the answer depends on. Stored recipes rely on this order.
    asks: ClassVar[str]

    found: Found | None = option(Type("", Found.read), None, "The map.", hidden=True)

    def searched(
        self,
        search: Callable[[], Cells],
        about: Mapping[str, object],
        origin: tuple[int, int] = (0, 0),
    ) -> Result:
        stored = replace(self, found=None).to_json()
        names = f"tileset set layout colours weights tile_weights {self.asks}".split()
        question = hashlib.sha256(json.dumps([stored[n] for n in names]).encode()).hexdigest()[:16]
        if self.found and self.found.question == question:
            return self.map_result(self.found.cells(len(self.tiles)), about, origin)
        cells = search()
        packed = cache(
            lambda: base64.b64encode(zlib.compress(cells.astype("<i4").data, 1)).decode()
        )
        recipe = replace(self, found=Found(question, (len(cells), len(cells[0])), packed))
        return replace(self.map_result(cells, about, origin), recipe=recipe)
