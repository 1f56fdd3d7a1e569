"""Rules for the whole source, and for every public name."""

import ast
import graphlib
import inspect
import re
from collections import Counter, defaultdict
from importlib import import_module
from pathlib import Path

import grimp
import pytest
import reference

import tilery
from tilery.recipes import base
from tilery.recipes.base import recipe_class
from tilery.recipes.jobs import JOBS

SOURCE = Path(tilery.__file__).parent
FILES = [path.relative_to(SOURCE) for path in sorted(SOURCE.rglob("*.py"))]


@pytest.fixture(scope="module")
def trees():
    return {path: ast.parse((SOURCE / path).read_text(encoding="utf-8")) for path in FILES}


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("tilery", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len([*graphlib.TopologicalSorter(imports).static_order()]) == len(FILES)


def test_a_folder_holds_about_a_dozen_modules():
    counts = Counter(path.parent for path in FILES if path.stem != "__init__")
    assert {folder: count for folder, count in counts.items() if count > 14} == {}


def test_no_public_class_shares_its_name(trees):
    homes = defaultdict(list)
    for path, tree in trees.items():
        for node in tree.body:
            if isinstance(node, ast.ClassDef) and node.name[0] != "_":
                homes[node.name].append(str(path))
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


@pytest.mark.parametrize("kind", JOBS)
def test_a_job_holds_its_options_and_inherits_little(kind):
    ours = [one for one in recipe_class(kind).__mro__ if one.__module__.startswith("tilery")]
    assert len(ours) <= 4


def test_every_recipe_is_in_the_list_of_jobs():
    for path in FILES:
        if path.parts[0] == "recipes" and path.stem != "__init__":
            import_module(".".join(["tilery", *path.with_suffix("").parts]))
    assert base._RECIPES.keys() == JOBS.keys()


def test_nothing_frozen_is_changed():
    found = [path for path in FILES if b"object.__setattr__" in (SOURCE / path).read_bytes()]
    assert found == []


def test_only_the_command_names_flags(trees):
    found = [
        f"{path}:{node.lineno}"
        for path, tree in trees.items()
        if path.parts[0] != "cli" and path.name not in ("remake.py", "server.py")
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        if re.search(r"(?<![\w-])--[a-z]", node.value) and not node.value.startswith("tilery ")
    ]
    assert found == []


def test_every_kernel_has_a_docstring_and_few_arguments(trees):
    faults = []
    for path, tree in trees.items():
        for node in ast.walk(tree):
            if "kernel" in map(ast.unparse, getattr(node, "decorator_list", ())):
                if not ast.get_docstring(node):
                    faults.append(f"{path} {node.name}: no docstring")
                if len(node.args.args) > 8:
                    faults.append(f"{path} {node.name}: {len(node.args.args)} arguments")
    assert faults == []


def public_functions():
    for module in (tilery, tilery.wang, tilery.games, tilery.palago):
        for thing in (getattr(module, name) for name in module.__all__):
            members = inspect.getmembers(thing) if isinstance(thing, type) else [("", thing)]
            for name, member in members:
                function = inspect.isfunction(member) or inspect.ismethod(member)
                ours = function and member.__module__.startswith("tilery")
                public = not name.startswith("_") and name not in reference.INTERNAL
                if ours and public and inspect.getdoc(member):
                    yield member


@pytest.mark.parametrize("function", [*public_functions()], ids=lambda one: one.__qualname__)
def test_a_public_function_explains_each_parameter_and_what_it_returns(function):
    text, signature = inspect.getdoc(function).partition(">>>")[0], inspect.signature(function)
    names = [one for one in signature.parameters if one not in ("self", "cls")]
    assert [one for one in names if not re.search(rf"`\W*{one}\b", text)] == []
    assert signature.return_annotation is None or re.search(r"(?i)\b(return|yield)", text)
