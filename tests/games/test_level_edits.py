"""Edits and checks of a level say what they did, and do nothing else."""

import json
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from tilery import InputError, games, wang
from tilery.formats.maps.tiled.levels import TiledLevel

#: In `ground.tsx`, a gid is its corners that have earth: NW 1, SW 2, SE 4 and NE 8.
TOP, SOLID, CRATE = 6, 15, 16
SIDE = np.array([0, 0, 0, TOP, SOLID, SOLID])[:, None].repeat(16, axis=1)
BLOCK = np.pad(np.full((1, 4), SOLID), 2)


@pytest.fixture(scope="module")
def shore(tmp_path_factory):
    """A folder with `shore.tsx` and its image."""
    folder = tmp_path_factory.mktemp("shore")
    games.read_tileset("corner").save(folder / "shore.tsx", tile_size=8)
    return folder


@pytest.fixture(autouse=True)
def _sets(noise, shore):
    def wangset(name, labelled):
        tiles = "".join(
            f'<wangtile tileid="{tile}" wangid="0,{",0,".join(f"{n:04b}")}"/>'
            for tile, n in labelled.items()
        )
        return f'<wangset name="{name}" type="corner"><wangcolor name="Earth"/>{tiles}</wangset>'

    noise("ground.png", 17 * 8, 8)
    head = '<tileset name="ground" tilewidth="8" tileheight="8"><image source="ground.png"/>'
    ground = wangset("ground", {n - 1: n for n in range(1, 16)})
    for name, sets in {"ground": ground, "two": wangset("pipes", {16: 15}) + ground}.items():
        Path(f"{name}.tsx").write_text(f"{head}<wangsets>{sets}</wangsets></tileset>")
    shutil.copytree(shore, ".", dirs_exist_ok=True)


def level(name, *layers, sets=("ground.tsx",), firsts=(1, 100), about='orientation="orthogonal"'):
    """Write a map. A layer is an array, or in an infinite map, arrays by their X and Y."""

    def holder(tag, cells, more):
        size = f'width="{cells.shape[1]}" height="{len(cells)}"'
        return f"<{tag} {more} {size}>{','.join(map(str, cells.flat))}</{tag}>"

    infinite = isinstance(layers[0], dict)
    rows, columns = (16, 16) if infinite else layers[0].shape
    size = f'width="{columns}" height="{rows}"'
    text = f'<map {about} {size} tilewidth="8" tileheight="8" infinite="{infinite:d}">'
    for first, source in zip(firsts, sets, strict=False):
        text += f'<tileset firstgid="{first}" source="{source}"/>'
    for number, cells in enumerate(layers):
        if infinite:
            chunks = (holder("chunk", one, f'x="{x}" y="{y}"') for (x, y), one in cells.items())
            data = f'<data encoding="csv">{"".join(chunks)}</data>'
        else:
            data = holder("data", cells, 'encoding="csv"')
        text += f'<layer name="L{number}" {size}>{data}</layer>'
    Path(name).write_text(f"{text}</map>")
    return name


def gids(path, layer=0):
    return TiledLevel.read(Path(path)).gids(layer)


def chunks(path, layer=0):
    found = TiledLevel.read(Path(path)).file.layers[layer].chunks
    return {(box.left, box.top): cells for box, cells in found}


def report(cli, *arguments):
    return json.loads(cli("wang", *arguments, "--json").stdout)


@pytest.mark.parametrize(
    "job", ["fill shore.tsx --pins", "autotile shore.tsx", "learn --symmetry 8"]
)
def test_a_set_that_has_outgrown_its_gids_is_refused(cli, job):
    level("a.tmx", np.array([[1, 2], [3, 0]]), sets=("shore.tsx", "ground.tsx"), firsts=(1, 9))
    assert "room for 8 of its tiles" in cli("wang", *job.split(), "a.tmx", status=2).stderr


@pytest.mark.parametrize("source", [":/automap-tiles.tsx", "ext:markers.tsx", "qrc:/a.tsx"])
def test_a_link_into_tiled_is_kept(cli, source):
    Path("out").mkdir()
    level("a.tmx", np.array([[100, 0]]), sets=("shore.tsx", source))
    cli("wang", "fill", "shore.tsx", "--pins", "a.tmx", "-o", "out/a.tmx")
    assert f'source="{source}"' in Path("out/a.tmx").read_text()
    assert gids("out/a.tmx")[0, 0] == 100 and gids("out/a.tmx").all()
    assert "only Tiled" in cli("wang", "check", "out/a.tmx", "-o", "a.png", status=2).stderr


def moved(cli, **more):
    layer = {"type": "tilelayer", "name": "L", "width": 1, "height": 1, "data": [0]}
    size = {"width": 1, "height": 1, "tilewidth": 8, "tileheight": 8}
    sets = [{"firstgid": 1, "source": "shore.tsx"}]
    Path("a.tmj").write_text(json.dumps({**size, "tilesets": sets, "layers": [layer], **more}))
    Path("out").mkdir()
    said = cli("wang", "fill", "shore.tsx", "--pins", "a.tmj", "-o", "out/a.tmj").stderr
    return json.loads(Path("out/a.tmj").read_text())["properties"], said


def test_an_old_property_is_a_path_by_its_type_and_not_its_name(cli):
    types = {"music": "file", "target": "string"}
    found, _ = moved(cli, properties={"music": "a.ogg", "target": "cellar"}, propertytypes=types)
    assert (found["music"], found["target"]) == ("../a.ogg", "cellar")


def test_the_members_of_a_class_that_may_be_paths_are_adjusted_or_named(cli):
    Path("song.ogg").touch()
    members = {"a": {"b": "song.ogg"}, "source": "out", "pose": "hero.idle"}
    members["list"] = [{"type": "file", "value": "c.png"}]
    found, said = moved(cli, properties=[{"name": "m", "type": "class", "value": members}])
    members |= {"a": {"b": "../song.ogg"}, "list": [{"type": "file", "value": "../c.png"}]}
    assert found[1]["value"] == members and "'song.ogg'" in said and "'hero.idle'" in said


@pytest.mark.parametrize(
    "about", ['orientation="orthogonal"', 'orientation="staggered" staggeraxis="y"']
)
def test_an_infinite_map_costs_its_chunks(cli, about):
    cells = np.full((16, 16), 13)
    cells[4:9, 4:9] = 0
    places = [(n * 8001 - 10**6, n * 7001) for n in range(40)] + [(16 - 10**6, 0)]
    level("a.tmx", dict.fromkeys(places, cells), {}, sets=["shore.tsx"], about=about)
    cli("wang", "fill", "shore.tsx", "--pins", "a.tmx", "--layer", "L1", "-o", "b.tmx")
    assert chunks("b.tmx", 1).keys() == {*places} and np.all([*chunks("b.tmx", 1).values()])
    made = report(cli, "fill", "shore.tsx", "--pins", "a.tmx", "-o", "b.tmx")
    held = TiledLevel.read(Path("a.tmx")).packed().gids(0).size
    assert made["changed"] == 25 * 41 and held < 5 * 41 * cells.size
    # Each chunk matches where it truly is, as a map too small to be packed.
    for place in places[:2]:
        cli(
            "wang",
            "check",
            level("c.tmx", {place: chunks("b.tmx")[place]}, sets=["shore.tsx"], about=about),
        )
    assert report(cli, "autotile", "shore.tsx", "b.tmx")["changed"] == 0
    assert report(cli, "learn", "b.tmx", "--pins", "a.tmx")["changed"] > 0
    assert "one grid holds" in cli("wang", "check", "b.tmx", "-o", "a.csv", status=2).stderr


def test_a_chain_of_chunks_that_cannot_be_packed_is_refused(cli):
    level("a.tmx", {(16 * n, 16 * n): np.full((1, 1), SOLID) for n in range(400)})
    assert "thin chain" in cli("wang", "autotile", "a.tmx", "a.tmx", status=2).stderr


def test_a_line_that_is_no_terrain_is_named(cli):
    Path("a.csv").write_text("A,B\n0,1\n1,1\n")
    assert "1 ('A,B')" in cli("wang", "autotile", "shore.tsx", "a.csv", "-o", "a.tmx").stderr


def test_far_chunks_keep_their_places_in_masks_faults_and_grids(cli):
    whole = np.full((2, 2), SOLID)
    level("a.tmx", {(-900, -900): whole, (300, 300): whole * [1, 0]})
    assert report(cli, "check", "a.tmx", "--anyway")["faults"][0]["cells"] == [
        [300, 300],
        [300, 301],
    ]
    Path("mask.txt").write_text("..\n.#")
    options = ["--mask", "mask.txt", "--weights", "Earth=1e-9", "-o", "b.tmx", "-o", "b.npy"]
    cli("wang", "fill", "ground.tsx", "--pins", "a.tmx", *options)
    assert chunks("b.tmx")[-900, -900].all() and (chunks("b.tmx")[300, 300] != SOLID).all()
    assert np.array_equal(np.load("b.npy") + 1, gids("b.tmx"))


def test_check_counts_lists_and_draws_every_fault(cli):
    clash = np.zeros_like(BLOCK)
    clash[0, :2] = 2, TOP
    level("a.tmx", BLOCK, clash)
    said = cli("wang", "check", "a.tmx", status=2).stderr
    assert "6 cells are at fault" in said and "4 cells (X,Y): 2,2;3,2;4,2;5,2" in said
    found = report(cli, "check", "a.tmx", "--mark", "-o", "marked.png")
    assert [len(fault["cells"]) for fault in found["faults"]] == [4, 2, 2]
    cli("wang", "check", "a.tmx", "--anyway", "-o", "plain.png")
    assert np.array_equal(differing_cells(BLOCK.shape), (BLOCK + clash) > 0)
    assert report(cli, "check", "a.tmx", "--layer", "L0", "--no-sky")["matches"]


def differing_cells(shape):
    marked, plain = (
        np.asarray(Image.open(f"{n}.png").convert("RGBA")) for n in ("marked", "plain")
    )
    return (
        (marked != plain).reshape(shape[0], len(plain) // shape[0], shape[1], -1).any(axis=(1, 3))
    )


@pytest.mark.parametrize("options", [[], ["--tileset", "shore.tsx"]])
def test_check_counts_lists_and_draws_the_faults_of_a_file_of_numbers(cli, options):
    cells = np.zeros((4, 5), int)
    cells[0, 0] = cells[3, 4] = 15
    np.savetxt("a.csv", cells, "%d", ",")
    options = ["check", "a.csv", "--numbers", "indices", *(options or ["--set", "corner"])]
    (fault,) = report(cli, *options, "--mark", "-o", "marked.png")["faults"]
    assert fault["cells"] == [[0, 0], [1, 0], [0, 1], [4, 2], [3, 3], [4, 3]]
    cli("wang", *options, "--anyway", "-o", "plain.png")
    assert np.argwhere(differing_cells(cells.shape))[:, ::-1].tolist() == fault["cells"]


def test_blank_cells_are_no_fault_in_a_set_without_borders_against_them(cli):
    cli("wang", "check", level("a.tmx", BLOCK // SOLID * 13, sets=["shore.tsx"]))


@pytest.mark.parametrize("turns", range(4))
def test_a_fill_leaves_the_old_sky_and_may_make_more(cli, turns):
    rows = np.pad(SIDE, ((3, 0), (0, 8)))
    rows[1:3, 3:6] = [[4, TOP, 2], [8, 9, 1]]  # a floating platform
    rows[6:, 8:11] = 0  # and a gap in the ground
    for _ in range(turns):  # each corner goes to the next anticlockwise
        rows = np.rot90((rows << 1 | rows >> 3) & 15)
    level("a.tmx", rows)
    made = report(cli, "fill", "ground.tsx", "--pins", "a.tmx", "-o", "b.tmx")
    before, after = (np.rot90(cells, -turns) for cells in (rows, gids("b.tmx")))
    assert np.array_equal(after[:6, :16], before[:6, :16]) and after[6:, [8, 10, 16]].all()
    assert 0 < np.count_nonzero(after[:, 17:]) < 9 * 7
    assert made["changed"] == np.count_nonzero(before != after)
    cli("wang", "check", "b.tmx")
    cli("wang", "fill", "ground.tsx", "--pins", "a.tmx", "--no-sky", "-o", "c.tmx")
    assert gids("c.tmx").all()


def test_a_terrain_whose_solid_tile_is_clear_is_the_sky(cli, noise):
    art = np.dstack([noise("ground.png", 17 * 8, 8), np.full((8, 17 * 8), 255, np.uint8)])
    art[:, -8:] = 0
    Image.fromarray(art).save("ground.png")
    text = Path("ground.tsx").read_text()
    for n in range(1, 16):
        bits = f"{n:04b}"
        text = text.replace(f'"0,{",0,".join(bits)}"', f'"0,{",0,".join(bits.replace("0", "2"))}"')
    air = '<wangcolor name="Air"/><wangtile tileid="16" wangid="0,2,0,2,0,2,0,2"/></wangset>'
    Path("ground.tsx").write_text(text.replace("</wangset>", air))
    assert "4 cells" in cli("wang", "check", level("a.tmx", BLOCK), status=2).stderr
    assert report(cli, "autotile", "ground.tsx", "a.tmx", "-o", "b.tmx")["changed"] == 14
    cli("wang", "check", "b.tmx", "--border", "Air")
    assert report(cli, "autotile", "ground.tsx", "a.tmx", "--inside")["changed"] == 0
    level("a.tmx", np.pad(SIDE, ((0, 0), (0, 12))))
    cli("wang", "fill", "ground.tsx", "--pins", "a.tmx", "--connected", "Air", "-o", "b.tmx")
    assert np.array_equal(gids("b.tmx")[:, :16], SIDE) and gids("b.tmx").max() == SOLID
    cli("wang", "check", "b.tmx")


def test_a_recipe_of_format_1_still_fills_the_sky(cli):
    cli("wang", "fill", "ground.tsx", "--pins", level("a.tmx", SIDE), "-o", "a.json")
    recipe = json.loads(Path("a.json").read_text())["recipe"]
    old = {name: recipe[name] for name in ("kind", "tileset", "pins", "as_level")}
    Path("old.json").write_text(json.dumps({"tilery": 1, **old}))
    cli("run", "old.json", "--input", "ground.tsx", "--input", "a.tmx", "-o", "b.tmx")
    assert gids("b.tmx").all()


def test_borders_go_inside_the_paint_if_asked(cli):
    rows = np.pad(BLOCK, ((0, 5), (0, 0)))
    rows[5:8, 2:6] = SOLID
    level("a.tmx", rows)
    said = cli("wang", "autotile", "ground.tsx", "a.tmx", "--inside", "-o", "b.tmx").stdout
    assert np.array_equal(gids("b.tmx") > 0, rows > 0) and "2,2;3,2;4,2;5,2" in said
    assert gids("b.tmx")[5:8, 2:6].tolist() == [[4, 6, 6, 2], [12, 15, 15, 3], [8, 9, 9, 1]]
    assert "--inside" in cli("wang", "autotile", "ground.tsx", "a.tmx").stdout


@pytest.mark.parametrize("job", ["autotile a.tmx a.tmx", "fill two.tsx --pins a.tmx"])
def test_the_set_is_the_one_that_the_level_uses(cli, job):
    level("a.tmx", BLOCK, sets=["two.tsx"])
    made = report(cli, *job.split(), "-o", "b.tmx")
    assert made["set"] == "ground" and made["changed"] >= 14
    assert report(cli, "check", "b.tmx", "--tileset", "two.tsx")["set"] == "ground"


@pytest.mark.parametrize(
    ("job", "why"),
    [
        ("fill ground.tsx --pins full.tmx", "has no blank cell"),
        ("fill ground.tsx --pins side.tmx", "is empty space"),
        ("fill ground.tsx --pins side.tmx --mask none.txt", "covers no cell"),
        ("autotile ground.tsx side.tmx", "already has the right tile"),
        ("autotile ground.tsx full.tmx --layer L1", "no tile of this set"),
        ("learn full.tmx --all-layers --pins full.tmx", "blank in every layer"),
        ("learn side.tmx --ground 3 --pins side.tmx", "came out as they were"),
    ],
)
def test_an_edit_that_changes_nothing_says_why(cli, job, why):
    level("side.tmx", SIDE)
    level("full.tmx", np.full_like(BLOCK, SOLID), BLOCK // SOLID * CRATE)
    Path("none.txt").write_text("..\n..")
    made = report(cli, *job.split())
    assert made["changed"] == 0 and any(why in note for note in made["notes"])


def test_a_level_goes_on_past_a_tile_that_the_example_has_only_at_its_rim(cli):
    rows = SIDE[:5].copy()
    rows[-1, -1] = CRATE
    wide = level("b.tmx", np.pad(rows, ((0, 0), (0, 4))))
    said = cli("wang", "learn", level("a.tmx", rows), "--pins", wide, "-o", "c.tmx").stdout
    assert np.array_equal(gids("c.tmx")[:, :-1], np.hstack([rows, SIDE[:5, :3]])) and "16,4" in said


def test_a_join_that_leads_only_to_the_examples_rim_gets_advice_that_works(cli):
    rows = np.full((6, 8), SOLID)
    rows[2, 4:] = 1, 2, 3, 4
    level("b.tmx", np.pad(rows[:, :6], ((0, 0), (0, 9))))
    as_drawn = [level("a.tmx", rows), "--symmetry", 1]
    said = cli("wang", "learn", *as_drawn, "--pins", "b.tmx", status=3).stderr
    assert "plain ground along the join" in said and "--window" not in said
    plain = np.pad(rows[:, :6], ((0, 0), (0, 2)), constant_values=SOLID)
    level("b.tmx", np.pad(plain, ((0, 0), (0, 9))))
    assert report(cli, "learn", "a.tmx", "--pins", "b.tmx")["changed"] == 54


def test_the_padding_of_a_chunk_is_not_ground(cli):
    level("a.tmx", {(0, 0): np.pad(SIDE[:, :10], ((0, 10), (0, 6)))})
    made = report(cli, "learn", "a.tmx", "--ground", 1, "--size", "9x9", "-o", "b.tmx")
    assert (gids("b.tmx")[-1] == SOLID).all() and not gids("b.tmx")[0].any()
    assert made["example"] == {
        "width": 10,
        "height": 6,
        "values": ["-1", "none/Earth/Earth/none", "Earth"],
    }
    # The blanks above a border are sky even without ground, and those below raw earth are not.
    assert report(cli, "learn", "a.tmx", "--size", "4x4")["example"] == made["example"]
    cli("wang", "learn", "a.tmx", "--ground", 1, "--pins", "a.tmx", "-o", "c.tmx")
    assert np.array_equal(gids("c.tmx"), np.pad(SIDE, ((0, 10), (0, 0))))


def test_several_values_are_connected_together(cli):
    rooms = "/".join(
        [
            "##############",
            "#....####...##",
            "#....,..,...##",
            "#....####...##",
            "##,#######,###",
            "##.#######.###",
            "##.#######.###",
            "##,#######,###",
            "#...####....##",
            "#...####....##",
            "#...####....##",
            "##############",
        ]
    )
    cli("wang", "learn", rooms, "--border", "#", "--connected", ".,,", "-o", "a.txt")
    made = np.array([*map(list, Path("a.txt").read_text().splitlines())])
    assert ndimage.label(made != "#")[1] == 1 < ndimage.label(made == ".")[1]
    tiles = games.read_tileset("corner", colours=3)
    cells = wang.fill(tiles, (20, 20), connected=["1", "2"])
    corners = tiles.tiles.patterns[np.asarray(cells)]
    points = np.pad(corners[..., 7], (0, 1))
    points[1:, 1:], points[0, -1], points[-1, 0] = (
        corners[..., 3],
        corners[0, -1, 1],
        corners[-1, 0, 5],
    )
    assert ndimage.label(points > 1)[1] == 1 < ndimage.label(points == 2)[1]


def test_typed_emoji_are_learned_and_written_as_typed(cli):
    made = report(cli, "learn", "🌲⛰️/🌲🌲", "--window", 2, "--size", "5x4", "-o", "a.txt")
    assert made["example"] == {"width": 2, "height": 2, "values": ["⛰️", "🌲"]}
    assert {*map(len, Path("a.txt").read_text("utf-8").replace("\ufe0f", "").split())} == {5}


def test_noisy_colours_are_named_and_can_be_merged(cli):
    generator = np.random.default_rng(1)
    clean = np.uint8([[9, 9, 200], [9, 120, 9], [240, 240, 240]])[
        generator.integers(0, 3, (10, 10))
    ]
    Image.fromarray(clean + generator.integers(0, 7, clean.shape, np.uint8)).save("a.png")
    assert "--tolerance 8" in cli("wang", "learn", "a.png", "--window", 2).stdout
    made = report(cli, "learn", "a.png", "--window", 2, "--tolerance", 8)
    assert len(made["example"]["values"]) == 3 and not made["notes"]


def test_too_many_windows_are_refused_before_most_are_cut_out():
    noise = np.random.default_rng(1).integers(0, 4, (1024, 1024), np.uint8)
    tracemalloc.start()
    with pytest.raises(InputError, match="over the limit of 30,000"):
        wang.learn(noise, window=8)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2**27  # all the windows take four times that


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("given", ["a.tmx", "a.tmj"])
@pytest.mark.parametrize("saved", ["b.tmx", "b.tmj"])
def test_a_level_keeps_its_line_ends(cli, end, given, saved):
    cli("wang", "check", level("rough.tmx", SIDE), "-o", given)
    Path(given).write_bytes(Path(given).read_bytes().strip().replace(b"\n", end) + end)
    cli("wang", "autotile", "ground.tsx", given, "-o", saved)
    text = Path(saved).read_bytes()
    assert text.endswith(end) and not {*b"\r\n"} & {*text.replace(end, b"")}
    assert np.array_equal(gids(saved), SIDE)


def test_inside_is_suggested_only_where_it_would_work(cli):
    said = cli("wang", "autotile", "ground.tsx", level("a.tmx", BLOCK)).stdout
    assert "--inside" not in said and "two cells each way" in said
    level("a.tmx", np.pad(np.full((2, 4), SOLID), 2))
    assert (
        "--inside, the paint keeps its size."
        in cli("wang", "autotile", "ground.tsx", "a.tmx").stdout
    )
    assert report(cli, "autotile", "ground.tsx", "a.tmx", "--inside")["changed"] == 8


def test_learning_erases_painted_cells_only_if_asked(cli):
    rows = np.random.default_rng(1).choice([0, SOLID, CRATE], (24, 24))
    Image.new("L", (24, 24), 0).save("mask.png")
    job = ["learn", level("a.tmx", rows), "--pins", "a.tmx", "--mask", "mask.png", "-o", "b.tmx"]
    made = report(cli, *job)
    assert made["changed"] > 100 and made["erased"] == 0 and gids("b.tmx")[rows > 0].all()
    said = cli("wang", *job, "--erase").stdout
    erased = np.count_nonzero(gids("b.tmx")[rows > 0] == 0)
    assert erased > 50 and f"of which erased: {erased}" in said


def test_learning_refuses_if_it_must_erase(cli):
    Image.new("L", (16, 6), 0).save("mask.png")
    job = ["learn", level("a.tmx", BLOCK), "--pins", level("b.tmx", SIDE), "--mask", "mask.png"]
    assert "--erase" in cli("wang", *job, status=3).stderr
    assert report(cli, *job, "--erase")["erased"] > 0


def test_a_fill_counts_the_cells_that_it_erases(cli):
    Image.new("L", (16, 6), 0).save("mask.png")
    job = ["fill", "ground.tsx", "--pins", level("a.tmx", SIDE), "--mask", "mask.png"]
    made = report(cli, *job, "--border", "none", "-o", "b.tmx")
    assert made["erased"] == np.count_nonzero(gids("b.tmx")[SIDE > 0] == 0) > 0
