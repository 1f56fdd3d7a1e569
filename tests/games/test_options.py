"""An option of a look either changes an output, or gets a note for it."""

from pathlib import Path

import pytest

from tilery import InputError, TileryWarning, formats, games, wang
from tilery.recipes.base import recipe_class

LOOKS = {
    "palette": "red blue green black",
    "tile_size": 10,
    "background": "pink",
    "pixels": "90x50",
    "style": "truchet",
    "labels": True,
    "margin": 3,
    "spacing": 2,
    "embed": True,
    "ends": True,
}
JOBS = {
    "maze": {"size": "3x2", "style": "path"},
    "random": {"size": "3x2"},
    "sheet": {},
    "tile": {"index": 5},
    "check": {"map": Path("map.csv")},
    "check of a set": {"map": Path("map.csv"), "tileset": "edge", "numbers": "indices"},
    "check of a level": {"map": Path("layers.tmx")},
    "fill": {"tileset": "path", "size": "3x2"},
    "fill of swatches": {"tileset": "kari", "size": "3x2"},
    "fill of art": {"tileset": Path("shore.tsx"), "size": "3x2"},
    "fill of a level": {"tileset": Path("shore.tsx"), "pins": Path("layers.tmx")},
    "info": {"tileset": "path"},
    "info of art": {"tileset": Path("shore.tsx")},
    "lint": {"tileset": "kari", "limit": 1},
    "learn": {"sample": "dungeon", "size": "9x8"},
    "learn of a level": {"sample": Path("layers.tmx"), "size": "2x2"},
}
SUFFIXES = (".png", ".svg", ".dxf", ".csv", ".tmx", ".tsx", ".tres")


def written(result, suffix):
    formats.save(result.views, f"out{suffix}")  # with no recipe, which would always differ
    text = Path(f"out{suffix}").read_bytes()
    return text.partition(b"ENTITIES")[2].partition(b"OBJECTS")[0] if suffix == ".dxf" else text


@pytest.mark.parametrize("job", JOBS)
def test_an_option_that_is_accepted_changes_the_file(levels, job):
    for name in ("shore.tsx", "shore.png", "layers.tmx"):
        Path(name).write_bytes((levels / name).read_bytes())
    Path("map.csv").write_text("2,8\n")
    kind = recipe_class(f"wang {job.split()[0]}")
    plain = kind(**JOBS[job]).run()
    usual = {s: written(plain, s) for s in SUFFIXES if s in formats.extensions(plain.views)}
    ignored = []
    for name in LOOKS.keys() & kind.options():
        try:
            result = kind(**JOBS[job] | {name: LOOKS[name]}).run()
        except InputError:
            continue
        for suffix, before in usual.items():
            try:
                same = written(result, suffix) == before
            except InputError:
                continue
            # Tiles may cover all the background, and a set with no file is embedded anyway.
            covered = (name, suffix) == ("background", ".png")
            noted = any(f"`{name}`" in note for note in result.recipe.notes_for(suffix))
            if (
                same
                and not noted
                and not covered
                and not (name == "embed" and b"<wangset" in before)
            ):
                ignored.append(name + suffix)
    assert ignored == []


def test_the_library_gives_its_notes_as_warnings():
    cells = wang.fill(games.read_tileset("path"), (2, 2))
    for save in (wang.maze((2, 2)).save, cells.save, cells.tileset.save):
        with pytest.warns(TileryWarning, match="`background` has no effect on"):
            save("a.tres", background="red")
    with pytest.warns(TileryWarning, match="`palette` has no effect on"):
        games.save(cells.tileset, cells, "a.csv", palette="red blue")


def test_a_kind_that_the_set_is_not_is_refused(levels):
    with pytest.raises(InputError, match="`set` has no effect"):
        recipe_class("wang fill")(tileset=levels / "shore.tsx", set="blob")


@pytest.mark.parametrize("kind", ["edge", "corner", "mixed", "blob"])
def test_a_sheet_is_read_back_as_the_kind_that_it_is(cli, kind):
    which = "--set", kind, "--layout", "index"
    cli("wang", "sheet", *which, "--tile-size", 8, "-o", "a.png")
    assert not cli("wang", "info", "a.png", *which).stderr


@pytest.mark.parametrize("job", ["landscape", "periodic"])
def test_weights_that_change_nothing_get_a_note(levels, job):
    recipe = recipe_class(f"wang {job}")(tileset=levels / "shore.tsx", weights="Water=9")
    with pytest.warns(TileryWarning, match="`weights` bar no tile"):
        recipe.run().save("a.tmx")


def test_weights_that_bar_tiles_or_are_written_are_accepted(levels):
    periodic = recipe_class("wang periodic")
    periodic(tileset=levels / "shore.tsx", weights="Grass=0").run().save("a.csv")
    assert Path("a.csv").read_text().strip() == "15"
    periodic(tileset=levels / "shore.tsx", weights="Water=9").run().save("a.tres", note=print)
    assert "probability = 6561.0" in Path("a.tres").read_text()
