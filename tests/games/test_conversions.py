"""A level that is converted or drawn is all there, or what is not is named."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tilery import games, wang

SQUARE = 'orientation="orthogonal"'
TREES = 'name="trees"'
#: Changes to the village that alter its picture.
LOOKS = {
    "plain": [],
    "left-up": [("right-down", "left-up")],
    "isometric": [(SQUARE, 'orientation="isometric"')],
    "staggered": [(SQUARE, 'orientation="staggered" staggeraxis="x" staggerindex="even"')],
    "oblique": [(SQUARE, 'orientation="oblique" skewx="-6" skewy="2"')],
    "fitted": [
        ('tilewidth="16" tileheight="8"', 'tilewidth="48" tileheight="60"'),
        (TREES, f'{TREES} tilerendersize="grid" fillmode="preserve-aspect-fit"'),
    ],
    "centred": [(TREES, f'{TREES} objectalignment="center"')],
}
OLD = {
    "version": 1,
    "orientation": "orthogonal",
    "width": 1,
    "height": 1,
    "tilewidth": 16,
    "tileheight": 8,
    "properties": {"sky": "#ff0000ff"},
    "propertytypes": {"sky": "color"},
    "tilesets": [
        {
            "firstgid": 1,
            "name": "old",
            "tilewidth": 16,
            "tileheight": 8,
            "image": "ground.png",
            "imagewidth": 96,
            "imageheight": 8,
            "terrains": [{"name": "Sand", "tile": 0}],
            "tiles": {"0": {"terrain": [0, 0, 0, 0]}, "1": {"terrain": [0, -1, -1, 0]}},
            "tileproperties": {"2": {"cost": 3}},
            "tilepropertytypes": {"2": {"cost": "float"}},
        }
    ],
    "layers": [
        {"type": "tilelayer", "name": "G", "width": 1, "height": 1, "data": [1]}
        | {"opacity": 1, "visible": True}
    ],
}


@pytest.fixture
def tiled(clients, monkeypatch):
    """Work in a folder that a current Tiled can see, and return what runs one of its programs."""
    if not clients.is_dir():
        pytest.skip("set TILERY_GODOT to a folder that has Tiled too")
    with tempfile.TemporaryDirectory(dir=clients / "tmp") as folder, monkeypatch.context() as patch:
        patch.chdir(folder)
        inside = Path("/", Path(folder).relative_to(clients))

        def run(program, *options, files):
            command = ["chroot", clients, f"/usr/bin/{program}", *options]
            offscreen = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
            paths = [inside / file for file in files]
            subprocess.run([*command, *paths], env=offscreen, check=True, capture_output=True)

        yield run


def as_tiled_reads(tiled, name):
    tiled("tiled", "--export-map", "json", files=[name, "its.json"])
    found = json.loads(Path("its.json").read_text())
    found["properties"] = [one for one in found["properties"] if one["name"] != "tilery"]
    for tile in (tile for tileset in found["tilesets"] for tile in tileset.get("tiles", ())):
        tile.get("objectgroup", {}).pop("id", None)  # which Tiled reads only from XML
    return found


@pytest.mark.parametrize("source", ["village.tmx", "infinite/village.tmx", "old.json"])
def test_tiled_reads_the_same_level_in_the_other_syntax_and_back(cli, tiled, village, source):
    village(".")
    chunked = [
        ('infinite="0"', 'infinite="1"'),
        ('csv">', 'csv"><chunk x="-16" y="32" width="4" height="3">'),
        ('zlib">', 'zlib"><chunk x="0" y="0" width="4" height="3">'),
        ("</data>", "</chunk></data>"),
    ]
    village("infinite", *chunked)
    Path("old.json").write_text(json.dumps(OLD))
    there, back = ("a.tmj", "b.tmx") if source.endswith("x") else ("a.tmx", "b.tmj")
    expected = as_tiled_reads(tiled, source)
    for before, after in ((source, there), (there, back)):
        assert not cli("wang", "check", before, "--anyway", "-o", after).stderr
        assert as_tiled_reads(tiled, after) == expected


@pytest.mark.parametrize("look", LOOKS)
def test_a_picture_is_as_tiled_draws_it(cli, tiled, village, look):
    cli("wang", "check", village(".", *LOOKS[look]), "-o", "ours.png")
    tiled("tmxrasterizer", "--no-smoothing", files=["village.tmx", "its.png"])
    ours, its = (np.asarray(Image.open(name), int) for name in ("ours.png", "its.png"))
    assert ours.shape == its.shape
    assert np.abs(ours - its).max() <= 4  # Tiled rounds at each step of tinting and blending


@pytest.mark.parametrize(
    ("change", "output", "named"),
    [
        (("<group", "<future/><group"), "a.tmj", "'<future>' of the map"),
        (("<group", "<!-- hills --><group"), "a.tmj", "the file's comments"),
        (('class="Floor"', 'novel="1"'), "a.tscn", "'novel' of 1 layer ('Ground')"),
        (('class="Floor"', 'mode="screen"'), "a.tscn", "'mode' of 1 layer ('Ground')"),
        (("5,5,0,5", "5,5,99,5"), "a.tscn", "1 of 18 cells ('Ground')"),
        (("chest.tx", "lost.tx"), "a.tscn", "'template' of 1 object ('Things')"),
        (('bold="1"', 'underline="1"'), "a.tscn", "'text.underline' of 1 object ('Marks')"),
        (
            ('"float" value="2.5"', '"color" value="#ff000000"'),
            "a.tmj",
            "'type' of 1 property",
        ),
    ],
)
def test_whatever_is_left_out_is_named(cli, village, change, output, named):
    said = cli("wang", "check", village(".", change), "-o", output).stderr
    assert f"The {Path(output).suffix[1:].upper()} file leaves out {named}." in " ".join(
        said.split()
    )


def test_a_picture_names_what_it_does_not_draw(cli, village):
    said = " ".join(cli("wang", "check", village("."), "-o", "a.png").stderr.split())
    for loss in ("2 of 7 layers ('Secret', 'Marks')", "1 of 17 cells", "7 of 10 objects"):
        assert loss in said
    assert "properties" in said and "7 collision shapes" in said


def test_a_drawing_of_labels_names_the_cells_that_have_none(cli, shared):
    crates = shared / "faults/levels/crates.tmx"
    said = cli("wang", "check", crates, "--anyway", "-o", "a.svg").stderr
    assert "3 of 15 cells ('Level')" in " ".join(said.split())


@pytest.mark.parametrize(
    ("change", "output", "message"),
    [
        (("right-down", "right-up"), "a.tscn", "Tile Render Order"),
        ((SQUARE, 'orientation="oblique" skewx="4"'), "a.tscn", "no such grid"),
        (('class="Floor"', 'mode="screen"'), "a.png", "blend mode"),
        (('rotation="90"', 'rotation="much"'), "a.tscn", "cannot read village.tmx"),
    ],
)
def test_what_would_look_wrong_is_refused(cli, village, change, output, message):
    said = cli("wang", "check", village(".", change), "-o", output, status=2).stderr
    assert message in " ".join(said.split()) and not Path(output).exists()


def test_tall_tiles_stand_on_the_levels_own_grid(cli, shared):
    level = shared / "faults/tiled/godot-tall-tiles/level.tmx"
    cli("wang", "check", level, "-o", "a.tscn", "-o", "a.tres")
    for text in map(Path.read_text, (Path("a.tscn"), Path("a.tres"))):
        assert "tile_size = Vector2i(16, 16)" in text and "texture_origin = Vector2i(0, 8)" in text


def test_an_isometric_sets_shapes_are_on_its_diamond(cli, shared):
    cli("wang", "info", shared / "faults/tiled/iso.tsx", "-o", "a.tsj")
    cli("wang", "info", "a.tsj", "-o", "a.tres")
    assert "PackedVector2Array(0, -16, 32, 0, 0, 16, -32, 0)" in Path("a.tres").read_text()


def test_a_tile_set_uses_the_sheet_that_is_saved_with_it(cli, shared):
    five = shared / "faults/levels/five.png"
    cli("wang", "expand", five, "-o", "a.tsx", "-o", "a.png", "-o", "a.tres")
    assert [path.name for path in Path().glob("*.png")] == ["a.png"]
    assert '"a.png"' in Path("a.tsx").read_text() and '"a.png"' in Path("a.tres").read_text()


def test_godots_template_is_a_layout(shared):
    sheet = wang.layout("12x4", kind="blob")
    assert sorted(sheet[sheet >= 0].tolist()) == wang.complete_set(kind="blob").tolist()
    tileset = games.read_tileset(shared / "faults/levels/blob12x4.png", layout="12x4")
    assert tileset.atlas.tile_size == (32, 32) and 22 not in tileset.ids
    assert tileset.patterns[tileset.ids == 33].all()
