"""Opening a stored recipe, of this release's format or an earlier one.

Format 1 grew as it went. A recipe that lacks one of its later fields is older than that field, and
must keep the behaviour that the field replaced. In format 2, a field that is left out simply has
its default, so a new option needs nothing here as long as its default changes no result.

The names in this module's tables are those of format 1, which will never change.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from tilery._runtime.values import as_choice, as_int
from tilery.errors import InputError
from tilery.recipes.base import FORMAT_VERSION, Recipe, recipe_class
from tilery.recipes.jobs import JOBS

_OF_TILINGS = {"blend": True, "to_srgb": False}
_IN_METRIC: dict[str, object] = {"grout": 3, "gap": 5, "blade": 3, "paper": "a4"}
_OF_TILE_SETS = {"padded": True, "one_packing": True, "as_spelt": True, "unstagger": True}
_OF_LEVELS = {"sky": False, "first_set": True}
_OF_AUTOTILE = {"mend": False, "origin": (0, 0), "keep_rim": False, "first_set": True}
#: For each kind, what a recipe of format 1 means by lacking a field. Each field is an option of
#: that job, whose help says what it does; only `one_packing` is not, and `_upgraded` removes it.
_IF_ABSENT: dict[str, Mapping[str, object]] = {
    "patch": _OF_TILINGS,
    "morph": _OF_TILINGS,
    "graph": {"straight_vertices": True},
    "plan": _IN_METRIC
    | {
        "to_srgb": False,
        "neck": 0,
        "continuous": True,
        "mix_by_floor": True,
        "number_by_cells": True,
    },
    "cut": {"rows": True, "smallest": 0, "line": 0.1, "neck": 0, "stock": False},
    "solid": {"rows": True, "cap_relief": True},
    "wang maze": {"padded": True},
    "wang random": {"padded": True},
    "wang tile": {"padded": True},
    "wang sheet": {"padded": True, "one_packing": True},
    "wang autotile": _OF_TILE_SETS | _OF_AUTOTILE,
    "wang landscape": _OF_TILE_SETS | {"coast_first": False},
    "wang fill": _OF_TILE_SETS | {"sweep": True, "numbers": "ids", "as_level": False},
    "wang endless": _OF_TILE_SETS,
    "wang periodic": _OF_TILE_SETS,
    "wang learn": {"padded": True, "sweep": True, "whole_chunks": True, "terrains": False},
    "wang check": _OF_TILE_SETS | {"as_level": False},
    "wang info": _OF_TILE_SETS,
    "wang lint": _OF_TILE_SETS,
    "palago trend": {"rounded": False},
    "palago zoo": {"hand": "sum"},
}

_THE_SET = "tileset set layout colours weights tile_weights"
#: The fields, in order, whose hash format 1 kept beside the map that a search found.
_HASHED = {
    "wang random": "set size seed wrap border",
    "wang autotile": (
        f"{_THE_SET} terrain legend mend nearest border wrap origin seed pins layer mask invert"
    ),
    "wang landscape": f"{_THE_SET} size shares scale island wrap seed road via avoid",
    "wang fill": f"{_THE_SET} size seed mask pins border wrap wrap_only once invert",
    "wang endless": f"{_THE_SET} size seed origin",
    "wang periodic": f"{_THE_SET} limit",
    "wang learn": (
        "sample window symmetry wrap_example ground layer all_layers weights size seed mask invert "
        "pins border wrap wrap_only connected counts once sweep"
    ),
}
#: The fields that `wang fill` gained later. Each was hashed only if it was not as if absent.
_HASHED_IF_SET = ("connected", "counts", "layer", "as_level", "sweep")


def from_json(stored: Any) -> Recipe:
    """Rebuild a recipe from the object that `Recipe.to_json` made, in this release or another."""
    recipe = recipe_class(_kind_of(stored)).restored(fields_of(stored))
    if _version_of(stored) == 1:
        recipe = _with_new_cache_key(recipe, swept=stored.get("sweep", True))
    return recipe


def fields_of(stored: Any) -> dict[str, Any]:
    """Return the fields of a stored recipe, as this release's format would have them."""
    kind = _kind_of(stored)
    fields = {name: value for name, value in stored.items() if name not in ("tilery", "kind")}
    return _upgraded(kind, fields) if _version_of(stored) == 1 else fields


def _kind_of(stored: object) -> str:
    if not isinstance(stored, Mapping) or not {"tilery", "kind"} <= stored.keys():
        start = f'{{"tilery": {FORMAT_VERSION}, "kind": "patch", ...'
        raise InputError(f"this is not a recipe; one starts like {start}")
    _version_of(stored)  # a later format may have kinds that we lack, so refuse it for that first
    return as_choice(stored["kind"], "a recipe's kind", JOBS)


def _version_of(stored: Mapping[str, Any]) -> int:
    version = as_int(stored["tilery"], "a recipe's format", 1)
    if version > FORMAT_VERSION:
        raise InputError(f"the recipe has format {version}, not {FORMAT_VERSION}; upgrade Tilery")
    return version


def _upgraded(kind: str, stored: Mapping[str, Any]) -> dict[str, Any]:
    """Turn the fields of format 1 into those of format 2."""
    fields = {**_IF_ABSENT.get(kind, {}), **stored}
    if fields.get("as_level", False) is not False:  # None too, since the job then decides
        fields = _OF_LEVELS | fields
    # The first release had one packing, under two names.
    if fields.pop("one_packing", False) and str(fields.get("layout")).lower() == "recursive":
        fields["layout"] = "symmetrical"
    # The two are refused together; where a recipe had both, `sweep` did nothing.
    if fields.get("once") is True:
        fields["sweep"] = False
    if kind == "morph":  # these were stored, but never offered
        for name in ("kites", "arcs"):
            fields.pop(name, None)
    return fields


def _with_new_cache_key(recipe: Recipe, swept: object) -> Recipe:
    """Keep the map that a search found, unless the recipe has been edited since.

    The map is stored beside its `question`, a hash of the options that led to it. If format 1's
    hash still matches, it is replaced by this format's. If not, the search must run again.
    """
    if recipe.kind not in _HASHED or not (found := recipe.values()["found"]):
        return recipe
    from tilery.recipes.wang.found import cache_key

    fields = recipe.to_json()
    if fields.get("once"):
        fields["sweep"] = swept  # as it was when it was hashed
    if found.question != _cache_key_in_format_1(fields):
        return recipe.replace(found=None)
    return recipe.replace(found=found.answering(cache_key(recipe)))


def _cache_key_in_format_1(fields: Mapping[str, Any]) -> str:
    kind = fields["kind"]
    hashed = [fields[name] for name in _HASHED[kind].split()]
    if kind == "wang fill":
        if fields["numbers"] not in (None, "ids"):
            hashed.append(fields["numbers"])
        for name in _HASHED_IF_SET:
            if (fields[name] or None) != (_IF_ABSENT[kind].get(name) or None):
                hashed.append([name, fields[name]])
    return hashlib.sha256(json.dumps(hashed).encode()).hexdigest()[:16]
