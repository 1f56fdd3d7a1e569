"""Write docs/api.md from the signatures and docstrings of the public names."""

import inspect
from collections.abc import Iterator
from functools import cached_property

import tilery
from tilery.model.graph import Graph

HEAD = """\
# API reference

Every public name, with the start of its docstring; `help()` gives the rest, with an example. For
the commands, see `tilery --help`. A refusal raises a `TileryError`, and ends a command with status
2; an `ImpossibleError` gives 3 and a `GaveUpError` 4.
"""


def row(name: str, thing: object, method: bool = False) -> str:
    if inspect.isroutine(thing) and not isinstance(thing, cached_property):
        parameters = [*inspect.signature(thing).parameters.values()][method:]
        bare = [parameter.replace(annotation=parameter.empty) for parameter in parameters]
        name += str(inspect.Signature(bare))
    summary = (inspect.getdoc(thing) or "").partition("\n\n")[0].replace("\n", " ")
    return f"| `{name}` | {summary} |".replace(" |  |", " | |")


def section(title: str, rows: list[str]) -> Iterator[str]:
    yield from [f"## {title}", "", "| Name | |", "| --- | --- |", *rows, ""]


def members(kind: type) -> list[str]:
    found = {name: inspect.getattr_static(kind, name) for name in dir(kind) if name[0] != "_"}
    return [
        row(name, getattr(kind, name), inspect.isfunction(member))
        for name, member in found.items()
        if isinstance(member, property | cached_property | classmethod)
        or inspect.isfunction(member)
        if inspect.getdoc(getattr(kind, name)) and name not in INTERNAL.get(kind, ())
    ]


#: What other layers call, but users need not.
INTERNAL = {
    tilery.World: ("frame", "gather", "no_tiles", "stream", "view"),
    tilery.Patch: ("paths", "slots", "unplaced"),
    tilery.Tile: ("tint",),
}


def lines() -> Iterator[str]:
    yield HEAD
    for module in (tilery, tilery.wang, tilery.games, tilery.palago):
        things = {name: getattr(module, name) for name in module.__all__}
        rows = [row(name, thing) for name, thing in things.items() if callable(thing)]
        yield from section(module.__name__, rows)
        for name, kind in (things | ({"Graph": Graph} if module is tilery else {})).items():
            if isinstance(kind, type) and (rows := members(kind)):
                yield from section(name, rows)


if __name__ == "__main__":
    print("\n".join(lines()), end="")
