"""Tile sets made from plain textures."""

import base64
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image, ImageFilter

from tilery import InputError, LimitError, games, wang
from tilery.model.maps.bitmaps import bitmap
from tilery.recipes.wang.textures import Blend

RED, GREEN, BLUE = (200, 0, 0, 255), (0, 200, 0, 255), (0, 0, 200, 255)


def grain(side, seed=0):
    """A smooth random texture, in which any seam would stand out."""
    noise = np.random.default_rng(seed).integers(0, 256, (side, side, 3), np.uint8)
    smooth = np.asarray(Image.fromarray(noise).filter(ImageFilter.GaussianBlur(2)), float)
    return (128 + 3 * (smooth - 128)).clip(0, 255).astype(np.uint8)


def flat(colour, side=32):
    return np.full((side, side, 4), colour, np.uint8)


def speckled(*colours, side=16):
    return np.uint8(colours)[np.random.default_rng(3).integers(0, len(colours), (side, side))]


def colours_in(pixels):
    return {*map(tuple, pixels.reshape(-1, 4).tolist())}


def steps_by_column(pixels, size):
    """The mean change of colour into each column of a tile, over a whole map."""
    steps = abs(np.diff(pixels[..., :3].astype(int), axis=1)).mean(axis=(0, 2))
    return np.array([steps[(column - 1) % size :: size].mean() for column in range(size)])


def tiles_of(tileset):
    return [tileset.atlas.cutout(tile).pixels() for tile in tileset.ids.tolist()]


@pytest.mark.parametrize("colours", [2, 3])
def test_a_map_of_a_texture_is_as_smooth_as_the_photo(colours):
    photo = grain(160)
    tiles = wang.texture(photo, tile_size=48, colours=colours)
    assert len({tile.tobytes() for tile in tiles_of(tiles)}) == colours**4
    usual = steps_by_column(photo, 1)[0]
    atlas = tiles.atlas.art.pixels()
    for picture in (bitmap(wang.fill(tiles, (8, 8))), np.tile(atlas, (2, 2, 1))):
        for turned in (picture, picture.swapaxes(0, 1)):
            # Unrelated pixels would differ some four times as much.
            assert steps_by_column(turned, 48).max() < 1.6 * usual


def test_a_regular_pattern_stays_in_step():
    y, x = np.mgrid[:100, :100]
    checks = speckled(RED, GREEN, BLUE, side=8)[y % 8, x % 8]
    drawn = bitmap(wang.fill(wang.texture(checks, tile_size=32), (4, 4)))
    assert (drawn == np.tile(drawn[:8, :8], (16, 16, 1))).all()


def test_shading_is_taken_out_unless_it_is_wanted():
    photo = (grain(200) * np.linspace(0.5, 1.2, 200)[:, None]).astype(np.uint8)
    spreads = [
        np.std([tile.mean() for tile in tiles_of(wang.texture(photo, tile_size=32, even_light=on))])
        for on in (True, False)
    ]
    assert spreads[0] < 1.5 < spreads[1]


def test_a_texture_of_pixel_art_keeps_its_colours():
    tiles = wang.texture(speckled(RED, GREEN, BLUE, side=40))
    assert colours_in(tiles.atlas.art.pixels()) == {RED, GREEN, BLUE}


@pytest.mark.parametrize("size", [8, 9, 13, 32])
def test_any_tile_size_that_leaves_a_choice_will_do(size):
    photo = grain(size * 5 // 4 + 1)
    assert wang.texture(photo, tile_size=size).atlas.tile_size == (size, size)
    with pytest.raises(InputError, match="too small"):
        wang.texture(photo[:size], tile_size=size)


DRAW_IN_WEBGL = """async ([source, images, side]) => {
  const canvas = Object.assign(document.createElement("canvas"), {width: side, height: side});
  const gl = canvas.getContext("webgl2"), program = gl.createProgram();
  for (const [kind, text] of [
    [gl.VERTEX_SHADER, `void main() {
      gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }`],
    [gl.FRAGMENT_SHADER, `precision highp float; out vec4 colour;\\n${source}
      void main() { colour = wang_texture(gl_FragCoord.xy / 16.0 - 5.0); }`],
  ]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, "#version 300 es\\n" + text);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw gl.getShaderInfoLog(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  for (const [unit, name] of ["atlas", "index_map"].entries()) {
    const image = Object.assign(new Image(), {src: "data:image/png;base64," + images[unit]});
    await image.decode();
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
    gl.generateMipmap(gl.TEXTURE_2D);
    gl.uniform1i(gl.getUniformLocation(program, name), unit);
  }
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  const pixels = new Uint8Array(side * side * 4);
  gl.readPixels(0, 0, side, side, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return [...pixels];
}"""


def test_the_shader_draws_a_map_that_matches_and_wraps(cli, program):
    from playwright.sync_api import sync_playwright

    Image.fromarray(grain(40)).save("photo.png")
    for _ in range(2):  # the second run replaces the side files of the first
        cli("wang", "texture", "photo.png", "--colours", 3, "--index-size", 5, "-o", "a.glsl")
    files = [Path("a-atlas.png"), Path("a-index.png")]
    images = [base64.b64encode(file.read_bytes()).decode() for file in files]

    def draw():
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=program("chromium-headless-shell"))
            source = Path("a.glsl").read_text()
            return browser.new_page().evaluate(DRAW_IN_WEBGL, [source, images, 160])

    # The explorer's tests may have left Playwright running on this thread.
    with ThreadPoolExecutor(1) as pool:
        drawn = np.reshape(pool.submit(draw).result(), (160, 160, 4))
    tiles = games.read_tileset("a-atlas.png")
    columns, rows, _ = np.asarray(Image.open(files[1]), int).transpose(2, 0, 1) * 9 // 255
    cells = wang.as_map(np.tile(rows * 9 + columns, (2, 2)), tileset=tiles)
    assert wang.first_mismatch(cells) is None
    assert abs(drawn - bitmap(cells)).max() <= 2


@pytest.mark.parametrize(
    ("kind", "border", "count"), [*product(["corner", "blob"], ["hard", "soft", "ragged"], [2, 3])]
)
def test_borders_run_on_from_tile_to_tile(kind, border, count):
    textures = dict(zip("abc", map(flat, (RED, GREEN, BLUE)[:count]), strict=False))
    tiles = wang.blend(textures, kind, border=border, variants=2, pixel_art=False)
    art = np.array(tiles_of(tiles), int)
    north, east, south, west = tiles.edges.T
    for near, far, near_edges, far_edges in [
        (east, west, art[:, :, -1], art[:, :, 0]),
        (south, north, art[:, -1], art[:, 0]),
    ]:
        for colour in np.unique(near):
            meeting = np.concatenate([near_edges[near == colour], far_edges[far == colour]])
            # The two sides are a pixel apart, and a ragged border may move by that much.
            assert (np.ptp(meeting, axis=0).max(axis=1) > 40).sum() <= 6
            assert np.ptp(near_edges[near == colour], axis=0).max() <= 24


@pytest.mark.parametrize("kind", ["corner", "blob"])
def test_each_place_shows_its_terrain_and_none_shows_between_two_others(kind):
    inks = RED, GREEN, BLUE
    tiles = wang.blend(dict(zip("abc", map(flat, inks), strict=True)), kind)
    spots = [(0, 16), (0, -1), (16, -1), (-1, -1), (-1, 16), (-1, 0), (16, 0), (0, 0)]
    for tile, pattern in zip(tiles_of(tiles), tiles.patterns.tolist(), strict=True):
        for spot, label in zip(spots, pattern, strict=True):
            assert not label or tuple(tile[spot]) == inks[label - 1]
        assert colours_in(tile) == {inks[label - 1] for label in pattern if label}


@pytest.mark.parametrize(
    ("border", "outline"), [("hard", "darkest"), ("ragged", "darkest"), ("soft", None)]
)
def test_pixel_art_stays_in_its_own_colours(border, outline):
    own = {RED, (250, 90, 90, 255), GREEN, (0, 90, 0, 255)}
    textures = {"a": speckled(RED, (250, 90, 90, 255)), "b": speckled(GREEN, (0, 90, 0, 255))}
    tiles = wang.blend(textures, border=border, outline=outline, variants=3)
    assert colours_in(np.array(tiles_of(tiles))) == own
    (plain,) = np.flatnonzero((tiles.patterns[:, 1::2] == 2).all(axis=1))
    assert (tiles_of(tiles)[plain] == textures["b"]).all()
    assert tiles.probabilities.sum() == pytest.approx(16)


@pytest.mark.parametrize("kind", ["corner", "blob"])
def test_an_outline_parts_two_terrains_everywhere_and_is_nowhere_else(kind):
    tiles = wang.blend({"a": flat(RED), "b": flat(GREEN)}, kind, outline="#0000c8", variants=2)
    terrain = np.random.default_rng(1).integers(1, 3, (9, 9))
    shown = bitmap(wang.autotile(tiles, terrain))[..., :3].argmax(axis=2)
    for turned in (shown, shown.T):
        assert not (turned[1:] + turned[:-1] == 1).any()
    full = bitmap(wang.autotile(tiles, np.full((3, 3), 2)))
    assert (shown == 2).any() and colours_in(full) == {GREEN}


@pytest.mark.parametrize("kind", ["corner", "blob"])
def test_one_texture_is_an_overlay(kind):
    tiles = wang.blend({"moss": flat(GREEN)}, kind, border="soft", pixel_art=False)
    assert len(tiles) == {"corner": 15, "blob": 47}[kind]
    drawn = bitmap(wang.autotile(tiles, np.pad([["moss"]], 2, constant_values="none")))
    middle = len(drawn) // 2
    assert tuple(drawn[middle, middle]) == GREEN and drawn[0, 0, 3] == 0
    assert {colour[:3] for colour in colours_in(drawn) if colour[3]} == {GREEN[:3]}  # no dark rim


def test_photos_are_cut_or_mended_so_that_they_repeat():
    for photo, size in [(grain(100), 32), (grain(100)[:48, :48], None)]:
        tiles = wang.blend({"a": photo}, tile_size=size, variants=2)
        drawn = bitmap(wang.autotile(tiles, np.ones((7, 7), int)))
        for turned in (drawn, drawn.swapaxes(0, 1)):
            assert steps_by_column(turned, size or 48)[0] < 1.5 * steps_by_column(photo, 1)[0]


@pytest.mark.parametrize(("kind", "solid"), [*product(["corner", "blob"], "abc")])
def test_collision_shapes_cover_the_solid_terrain(kind, solid):
    textures = dict(zip("abc", map(flat, (RED, GREEN, BLUE)), strict=True))
    tiles = wang.blend(textures, kind, border="hard", solid=[solid])
    y, x = np.mgrid[:32, :32] + 0.5
    for number, tile in zip(tiles.ids.tolist(), tiles_of(tiles), strict=True):
        objects = tiles.atlas.extras.get(number, {}).get("objectgroup", {}).get("objects", [])
        shapes = [shapely.Polygon([(p["x"], p["y"]) for p in one["polygon"]]) for one in objects]
        assert all(shape.is_valid for shape in shapes)
        area = shapely.union_all([shapely.Polygon(), *shapes])
        shows = tile[..., :3].argmax(axis=2) == "abc".index(solid)
        wrong = shapely.contains_xy(area, x, y) != shows
        assert (shapely.distance(area.boundary, shapely.points(x[wrong], y[wrong])) < 0.6).all()


def test_the_command_makes_a_set_that_tiled_draws_and_that_can_be_made_again(cli, drawn_by_tiled):
    Image.fromarray(speckled(RED, BLUE)).save("sand.png")
    Image.fromarray(speckled(GREEN, BLUE)).save("grass.png")
    blend = "wang", "blend", "sand.png", "grass.png", "--solid", "grass"
    report = json.loads(cli(*blend, "-o", "shore.tsx", "-o", "shore.png", "--json").stdout)
    assert report["terrains"] == ["sand", "grass"]
    cli("wang", "landscape", "shore.tsx", "--size", "9x7", "-o", "map.tmx", "-o", "map.png")
    assert (drawn_by_tiled("map.tmx") == np.asarray(Image.open("map.png").convert("RGBA"))).all()
    assert not cli(*blend, "--variants", 2, "-o", "shore.tres").stderr  # nothing is left out
    assert "is an input" in cli(*blend, "-o", "grass.png", status=2).stderr

    Path("grass.png").rename("renamed.png")
    cli("run", "shore.tsx", "--input", "renamed.png", "--input", "sand.png", "-o", "again.png")
    assert Path("again.png").read_bytes() == Path("shore.png").read_bytes()
    result = Blend(textures=[Path("sand.png")]).run()
    pickle.loads(pickle.dumps(result)).save("overlay.tres")


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"solid": ["lava"]}, InputError, "`solid`"),
        ({"border": "soft", "outline": "red"}, InputError, "soft border"),
        ({"outline": "red", "outline_width": 5}, InputError, "at most 4"),
        ({"tile_size": 30}, InputError, "at most 25"),
        ({"textures": dict.fromkeys("abcd", flat(RED)), "kind": "blob"}, LimitError, "overlay"),
        ({"textures": {"a": np.zeros((9, 9))}}, InputError, "uint8"),
    ],
)
def test_a_blend_that_cannot_be_made_is_refused(options, error, words):
    with pytest.raises(error, match=words):
        wang.blend(**{"textures": {"a": flat(RED), "b": flat(GREEN)}} | options)
