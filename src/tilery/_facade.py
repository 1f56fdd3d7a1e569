"""What `import tilery` offers for aperiodic tilings: the mathematics, plus saving and display."""

import io
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tilery import formats
from tilery._values import DEFAULT_SEED
from tilery.aperiodic import patch
from tilery.aperiodic.world import World
from tilery.errors import InputError, LimitError
from tilery.formats.files import Target

if TYPE_CHECKING:
    from tilery.recipes.patch import PatchRecipe

#: A notebook shows a patch of up to this many tiles as SVG, and a larger one as a bitmap.
_MAX_SVG_TILES = 5000


class Patch(patch.Patch):
    __doc__ = patch.Patch.__doc__

    def save(self, path: str | PathLike[str], *, clip: bool = False, **options: Any) -> None:
        """Write a picture or data, by the extension: svg png pdf dxf json jsonl csv geojson npz.

        `clip` cuts the tiles to the window. `options` are those of `tilery patch` that choose the
        look: `palette`, `colouring`, `profile`, `outline`, `pixels`, `image` and more.

        >>> tiling("spectre").patch((0, 0, 30, 20)).save("a.png", palette="garden", pixels=600)
        """
        recipe, remakes = self._recipe(clip, options)
        formats.save(recipe.views(self), path, recipe.to_json() if remakes else None, recipe.inputs)

    def _recipe(self, clip: bool, options: dict[str, Any]) -> tuple["PatchRecipe", bool]:
        """Make a recipe with this look, and say whether it would also make these very tiles."""
        from tilery.recipes.look import WithLook
        from tilery.recipes.patch import PatchRecipe

        known = [*WithLook.options(), "edge"]
        if unknown := options.keys() - known:
            raise InputError(
                f"save has no option {min(unknown)!r}; it has clip, {', '.join(known)}"
            )
        if clip and not self.window:
            raise InputError("this patch has no window to clip to; save one from world.patch")
        values = {**options, "image": Path(options["image"]) if options.get("image") else None}
        values |= {} if self.board else self.world.arguments
        look = values | {"family": self.world.family} | ({"keep": "clip"} if clip else {})
        if self.arguments:
            with suppress(LimitError):  # a polygon can be too intricate to store
                stored = _stored(self.arguments)
                inside = stored.get("keep") == "inside"
                return PatchRecipe.from_values(stored | (values if inside else look)), True
        return PatchRecipe.from_values(look), False

    def _picture(self, suffix: str) -> bytes:
        stream = io.BytesIO()
        recipe, _ = self._recipe(
            False, {"pixels": (720, 480)} if self._is_tall else {"pixels": 720}
        )
        formats.writer(recipe.views(self), suffix)(Target(stream))
        return stream.getvalue()

    @property
    def _is_tall(self) -> bool:
        return self.box.height > 4 * self.box.width

    def _repr_svg_(self) -> str | None:
        return self._picture(".svg").decode() if len(self) <= _MAX_SVG_TILES else None

    def _repr_png_(self) -> bytes | None:
        return self._picture(".png") if len(self) > _MAX_SVG_TILES else None


def _stored(arguments: dict[str, Any]) -> dict[str, Any]:
    """Turn the arguments that made a patch into the fields of its recipe."""
    fields = dict(arguments)
    if polygon := fields.pop("polygon", None):
        from tilery.model.region import rings_of

        fields["region"] = {"unit": None, "rings": [r.points.tolist() for r in rings_of(polygon)]}
    return fields


def tiling(
    family: str,
    seed: int = DEFAULT_SEED,
    *,
    start: str | None = None,
    a: float | None = None,
    b: float | None = None,
    colours: int = 4,
) -> World[Patch]:
    """Return one infinite tiling of a family: "spectre", "hat", "turtle", "p2" or "p3".

    A seed always means the same tiling. `start` fixes the address of the tile at (0, 0), and leaves
    the seed only the ancestors beyond it. `a` and `b` make Spectres and hats into Tile(a, b), and
    Penrose tiles can have 3 `colours`.

    >>> patch = tiling("spectre", seed=1).patch((0, 0, 60, 40))
    >>> len(patch), patch.vertices.shape, int(patch.colours.max())
    (339, (339, 14, 2), 3)
    """
    return World(Patch, family, seed, start, a, b, colours)


def from_loopy(game_id: str, *, trim: bool = False) -> Patch:
    """Return the board of a game of Loopy (Simon Tatham's Portable Puzzle Collection).

    Vertices are in Loopy's frame, where y points down; pictures are flipped to look as in the game.
    `trim` drops the stray tiles that Loopy drops.

    >>> len(from_loopy("7x7t17:804473F"))
    24
    """
    from tilery.aperiodic import loopy

    return loopy.from_loopy(Patch, game_id, trim)
