"""What every recipe is, and what running one gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

from tilery import formats
from tilery._values import brief
from tilery.errors import InputError
from tilery.recipes.options import REQUIRED, Option, Source

FORMAT_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Recipe(ABC):
    """A job. Subclasses declare fields with `option`; their docstring is the command's help."""

    #: The words of its command, such as "wang maze".
    kind: ClassVar[str]
    #: A command line that ends its help.
    example: ClassVar[str]

    def __post_init__(self) -> None:
        for name, (option, default) in self.options().items():
            if (value := getattr(self, name)) is not None or default is not None:
                object.__setattr__(self, name, option.type.read(value, name.replace("_", " ")))

    @abstractmethod
    def run(self) -> "Result":
        """Check the job and return its result. Heavy work that only a view needs waits for it."""

    def check_output(self, suffix: str) -> None:  # noqa: B027
        """Refuse now what a writer would refuse only after all the work."""

    def losses(self, suffix: str) -> Iterable[str]:
        """Say what an output of this format has no room for."""
        return ()

    @classmethod
    def options(cls) -> dict[str, tuple[Option, Any]]:
        """Map each field's name to its option and its default."""
        return {item.name: (item.metadata["option"], item.default) for item in fields(cls)}

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """Like the constructor, but for names that a user wrote."""
        options = cls.options()
        for name in values:
            if name not in options:
                raise InputError(
                    f"a {cls.kind} recipe has no field {brief(name)}; it has {', '.join(options)}"
                )
        for name, (_, default) in options.items():
            if default is REQUIRED and name not in values:
                raise InputError(f"a {cls.kind} recipe needs the field {name!r}; add it")
        return cls(**values)

    def to_json(self) -> dict[str, object]:
        """Return every field, so that a later change of default cannot alter a stored recipe."""
        values = {name: _plain(getattr(self, name)) for name in self.options()}
        return {"tilery": FORMAT_VERSION, "kind": self.kind, **values}

    @property
    def inputs(self) -> list[Path]:
        """The files that this recipe reads: the `path` of each field that has one."""
        paths = (getattr(getattr(self, name), "path", None) for name in self.options())
        return [path for path in paths if path]

    def with_inputs(self, paths: Iterable[Path]) -> Self:
        """Give a stored recipe its input files again, matching each by its hash."""
        recipe = self
        for path in paths:
            source = Source.read(path, "input")
            matched = {name: source for name in self.options() if getattr(self, name) == source}
            if not matched:
                raise InputError(f"{path} is not a file that this recipe was made from, as it was")
            recipe = replace(recipe, **matched)
        return recipe


def _plain(value: Any) -> object:
    if hasattr(value, "to_json"):
        return value.to_json()
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, int) and abs(value) > 2**53:
        return str(value)  # many JSON readers would round it
    return value


@dataclass(frozen=True)
class Result:
    #: The recipe that remakes this result: after a search, it holds what was found.
    recipe: Recipe
    views: formats.Views
    #: Makes the JSON object that `--json` prints.
    report: Callable[[], Mapping[str, object]]
    #: Turns that object into lines for a person.
    describe: Callable[[Mapping[str, Any]], Iterable[str]]
    #: Files that were read because an input names them, such as a tile set's images.
    inputs: tuple[Path, ...] = ()

    def save(self, path: str | PathLike[str], *inputs: Path) -> None:
        """Write the result, with its recipe, but never over a file that it was made from."""
        read = [*self.recipe.inputs, *self.inputs, *inputs]
        formats.save(self.views, path, self.recipe.to_json(), read)
