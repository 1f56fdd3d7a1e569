import base64
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tilery import InputError, games, recipes


def grid(path):
    return np.loadtxt(path, np.int64, delimiter=",", ndmin=2)


@pytest.fixture
def desert(tilesets):
    shutil.copytree(tilesets / "desert", "art", copy_function=shutil.copyfile)
    Path("art").chmod(0o755)
    return "art/desert.tsx"


def test_a_terrain_map_may_be_text_csv_an_image_or_an_array(cli, desert):
    brick = np.pad(np.ones((2, 3), int), 1)
    Path("a.txt").write_text(".....\n.###.\n.###.\n.....\n")
    np.savetxt("a.csv", np.where(brick, "brick", "Desert"), "%s", ";")
    Image.fromarray(brick == 0).save("a.png")
    np.save("a.npy", brick + 1)
    legend = ".=Desert,#=Brick;white=Desert, black=Brick"
    for terrain in ("a.txt", "a.csv", "a.png", "a.npy", "11111/12221/12221/11111"):
        cli("wang", "autotile", desert, terrain, "--legend", legend, "-o", "out.csv")
        assert grid("out.csv").tolist() == [[0, 1, 1, 2], [8, 9, 9, 10], [16, 17, 17, 18]]


def test_a_partly_painted_map_is_completed(cli, turning):
    Path("mask.txt").write_text("###.....\n" * 6)
    cli("wang", "fill", turning, "--mask", "mask.txt", "-opart.tmx", "-opart.tmj", "-opart.csv")
    assert grid("part.csv").max() > 2**29
    for pins in ("part.tmx", "part.tmj", "part.csv"):
        cli("wang", "fill", turning, "--pins", pins, "--seed", 9, "-o", "whole.csv")
        assert np.array_equal(grid("whole.csv")[:, :3], grid("part.csv")[:, :3])
        assert grid("whole.csv").min() >= 0


def test_options_of_fill(cli, desert):
    options = "--size 9x7 --pins 4,3=9;0,0=45 --weights dirt=0,Brick=0,5 --tile-weights 29=3"
    options += " --border Desert,*,*,Desert"
    report = json.loads(cli("wang", "fill", desert, *options.split(), "--json", "-oa.csv").stdout)
    assert (report["width"], report["height"], sum(report["counts"].values())) == (9, 7, 63)
    assert (grid("a.csv")[3, 4], grid("a.csv")[0, 0]) == (9, 45) and "5" not in report["counts"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("fill art/desert.tsx --pins 0,0=9;1,0=14", 3, "impossible"),
        ("fill jeandel-rao --size 90x90 --time-limit 0", 4, "gave up"),
        ("periodic ammann --limit 3", 4, "3 x 3"),
        ("endless ammann", 2, "repeats by itself"),
        ("fill art/desert.tsx --pins 0,0=99", 2, "no tile 99"),
        ("fill art/desert-2017.tsx --set Sea", 2, "'Desert' (2)"),
        ("fill nothing.tsx", 2, "cannot read"),
        ("fill art/desert.tsx --size 32769x1 -o a.tscn", 2, "32767"),
        ("endless art/desert.tsx --origin 0,-32769 -o a.tscn", 2, "32767"),
        ("fill art/desert.tsx --size 1000x1000 -o a.png", 2, "pixels"),
        ("fill art/desert.tsx -o art/tmw_desert_spacing.png", 2, "is an input"),
        ("fill art/desert.tmx -o art/desert.tsx", 2, "is an input"),
        ("autotile art/desert.tsx 12/21", 2, "--nearest"),
        ("autotile art/desert.tsx 12/2", 2, "equal rows"),
    ],
)
def test_refusals(cli, desert, arguments, status, message):
    before = set(Path().rglob("*"))
    refusal = cli("wang", *arguments.split(), status=status).stderr.splitlines()[-1]
    assert refusal.startswith("Error") and message in refusal
    assert set(Path().rglob("*")) == before


@pytest.mark.parametrize("suffix", [".tmx", ".tmj", ".tscn", ".png", ".json"])
def test_a_saved_map_remakes_itself_without_searching(cli, desert, monkeypatch, suffix):
    cli("wang", "fill", desert, "--size", "6x5", "-o", f"map{suffix}", "-o", "a.csv")
    monkeypatch.delattr("tilery.recipes.wang.fill.fill")
    cli("run", f"map{suffix}", "--input", desert, "-o", "b.csv")
    assert np.array_equal(grid("a.csv"), grid("b.csv"))


def test_stored_recipes():
    asked = {"tilery": 1, "kind": "wang fill", "tileset": [[0, 0, 0, 0]] * 9, "size": [4, 1]}
    stored = json.loads(json.dumps(recipes.from_json(asked).run().recipe.to_json()))
    assert stored["found"]["question"] == "4c50ab3d0b72c811"
    assert recipes.from_json(stored | {"size": [5, 1]}).run().report()["width"] == 5
    with pytest.raises(InputError, match="damaged"):
        recipes.from_json(stored | {"found": stored["found"] | {"packed": "AAAA"}}).run()
    for field in ("tileset", "pins", "mask"):
        with pytest.raises(InputError):
            recipes.from_json(asked | {field: "art/desert.tsx"})


def test_a_large_map_is_searched_again_and_checked(monkeypatch):
    monkeypatch.setattr("tilery.recipes.wang.found.MAX_KEPT", 10)
    first = recipes.from_json({"tilery": 1, "kind": "wang endless", "tileset": "corner"}).run()
    stored = first.recipe.to_json()
    assert stored["found"]["packed"] is None
    assert recipes.from_json(stored).run().report() == first.report()
    with pytest.raises(InputError, match="another map"):
        recipes.from_json(stored | {"found": stored["found"] | {"checksum": 0}}).run()


def test_references_hold_from_any_folder(cli, desert):
    Path("real/deep").mkdir(parents=True)
    Path("link").symlink_to("real/deep")
    for output in ("art/a.tmx", "real/deep/a.tmx", "real/a.tmj", "link/b.tmx", "real/a.tsx"):
        cli("wang", "fill", desert, "-o", output)
        assert games.read_tileset(output).atlas.art.path.samefile("art/tmw_desert_spacing.png")
    assert 'source="../../art/desert.tsx"' in Path("real/deep/a.tmx").read_text()
    cli("wang", "fill", desert, "--embed", "-o", "a.tmx")
    assert "<wangset " in Path("a.tmx").read_text()


def test_awkward_names_survive(cli, turning):
    original = games.read_tileset(turning)
    for name in ("a.tmx", "a.tmj", "a.tsx", "a.tsj"):
        cli("wang", "fill", turning, "--embed", "-o", name)
        again = games.read_tileset(name)
        assert (again.name, again.terrains) == (original.name, original.terrains)
    cli("wang", "info", turning, "-o", "a.tres")
    names = re.findall("/name = (.*)", Path("a.tres").read_text())
    assert list(map(json.loads, names)) == [terrain.name for terrain in original.terrains]


def test_godot_cells_and_images(cli, desert):
    Path("game").mkdir()
    cli(
        "wang", "autotile", desert, "22/22", "--origin", "-1,2", "-o", "game/a.tscn", "-o", "a.tscn"
    )
    scene = Path("game/a.tscn").read_text()
    data = base64.b64decode(re.search(r'PackedByteArray\("(.*)"\)', scene)[1])
    assert data.hex(" ", 2) == "0000 ffff 0200 0000 0100 0100 0000"
    # Godot sees only what is in its project, so an image from outside is copied in.
    assert f'path="{next(Path("game").glob("*.png")).name}"' in scene
    assert 'path="art/tmw_desert_spacing.png"' in Path("a.tscn").read_text()


def test_built_in_art_exports_a_whole_set(cli):
    cli("wang", "maze", "--size", "2x1", "--solve", "-o", "maze.tmx")
    walls = games.read_tileset("maze.tmx")
    assert len(np.unique(walls.patterns[walls.probabilities > 0], axis=0)) == 16
    assert (walls.probabilities == 0).sum() == 2
    cli("wang", "sheet", "--set", "corner", "--margin", 1, "--spacing", 2, "-o", "sheet.tsx")
    atlas = games.read_tileset("sheet.tsx").atlas
    assert (atlas.margin, atlas.spacing, atlas.grid) == (1, 2, (4, 4))
