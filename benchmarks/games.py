"""Game maps: fill, autotile, endless chunks, lint, and the Tiled and Godot files.

Tiled 1.12's terrain fill and DeBroglie on Mono were timed apart, on the same kind of core.
"""

import base64
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, product
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from harness import Row, best, duration, faster, in_process, show, threads
from PIL import Image
from pysat.solvers import Glucose4

from tilery import TileryError, games, wang
from tilery.formats.maps.tiled.levels import TiledLevel
from tilery.model.maps.bitmaps import bitmap
from tilery.recipes.wang.inputs.learning import built_in
from tilery.wang.search.variety import variety
from tilery.wang.sets.examples import EXAMPLES

SHARED = Path(__file__).resolve().parents[2] / "shared/wang"
DESERT = SHARED / "tilesets/desert/desert.tsx"
SHEET = SHARED / "tilesets/wangblob/wangblob.png"
#: For each set: the peer, its seconds for 512², and how many times faster we must be.
PEERS = {
    "desert40": ("Tiled", 0.18, 2),
    "domino4": ("Tiled", 0.13, 2),
    "loose20": ("Tiled", 0.17, 2),
    "tight18": ("DeBroglie", 23, 25),
}


def bench_set(name: str) -> wang.TileSet:
    return wang.TileSet.from_edges(json.loads((SHARED / "bench.json").read_text())["fill"][name])


def random_set(seed: int, count: int, colours: int) -> wang.TileSet:
    every = np.array(list(product(range(colours), repeat=4)))
    return wang.TileSet.from_edges(np.random.default_rng(seed).permutation(every)[:count])


def checked(tileset: wang.TileSet, cells: np.ndarray) -> np.ndarray:
    north, east, south, west = np.moveaxis(tileset.edges[cells], -1, 0)
    assert cells.min() >= 0 and (north[1:] == south[:-1]).all()
    assert (west[:, 1:] == east[:, :-1]).all()
    return cells


def frequencies(tileset: wang.TileSet, cells: np.ndarray) -> str:
    shares = np.bincount(checked(tileset, cells).ravel()) / cells.size
    common = shares[shares >= 0.001]
    return (
        f"{np.count_nonzero(shares)} of {len(tileset)} tiles, {len(common)} of them at "
        f"{common.min():.1%} to {common.max():.1%}; {variety(cells):.0%} of 5x5 patches differ"
    )


def beside(job: str, seconds: float, peer: str, theirs: float, times: float, note: str = "") -> Row:
    measured = f"{duration(seconds)}, {theirs / seconds:.0f}x{note and '; '}{note}"
    return Row(job, measured, f"{peer} {duration(theirs)}", f"{times}x", theirs / seconds >= times)


def timed(job: str, work, repeats: int = 3, floor: tuple[str, Callable] | None = None) -> Row:
    seconds = best(work, repeats)
    ratio = f"{seconds / best(floor[1], repeats):.2g}x the time of {floor[0]}" if floor else ""
    return Row(job, duration(seconds), ratio, "", None)


def plain_sat(edges: np.ndarray, side: int) -> float:
    """Time Glucose4 with one tile to a cell, and for each tile, those that may lie beside it."""
    began, count = time.perf_counter(), len(edges)
    tile = np.arange(side * side * count).reshape(side, side, count) + 1
    clauses = [tile, *(-tile[..., pair] for pair in combinations(range(count), 2))]
    for first, second, facing in ((tile[:, :-1], tile[:, 1:], 1), (tile[:-1], tile[1:], 2)):
        for n, (own, other, way) in product(
            range(count), ((first, second, facing), (second, first, facing ^ 2))
        ):
            clauses.append(
                np.dstack([-own[..., n], other[..., edges[:, way ^ 2] == edges[n, way]]])
            )
    with Glucose4() as solver:
        for block in clauses:
            solver.append_formula(block.reshape(-1, block.shape[-1]).tolist())
        assert solver.solve()
    return time.perf_counter() - began


def headlines() -> Iterator[Row]:
    biome = games.read_tileset(SHARED / "tilesets/grass_biome/grass_biome.tsx")
    desert, shares = bench_set("desert40"), {"Water": 30, "Forest": 70}
    with threads(1):
        seconds = best(lambda: wang.fill(desert, (512, 512)))
        yield faster("Fill 512² with 40 desert tiles", seconds, "Tiled*", PEERS["desert40"][1])
        seconds = best(lambda: wang.landscape(biome, (1024, 1024), shares=shares))
        yield faster("A landscape, 1024²", seconds, "Tiled's autotiling*", 0.72)


def fill_rows() -> Iterator[Row]:
    for name, peer in PEERS.items():
        tiles = bench_set(name)
        seconds = best(lambda tiles=tiles: wang.fill(tiles, (512, 512)))
        note = frequencies(tiles, wang.fill(tiles, (512, 512)))
        yield beside(f"Fill 512², {name}", seconds, *peer, note)
    tight = bench_set("tight18")
    slowest = max(
        best(lambda s=s: checked(tight, wang.fill(tight, (512, 512), seed=s)), 1) for s in range(50)
    )
    yield beside("Fill and check 512², tight18, slowest of 50 seeds", slowest, *PEERS["tight18"])
    small, large = (best(lambda n=n: wang.fill(tight, (n, n))) for n in (512, 2048))
    measured = f"{duration(large)}, {large / small:.1f}x its own 512²"
    yield Row("Fill 2048², tight18", measured, "", "at most 20x", large <= 20 * small)

    aperiodic = wang.classic("jeandel-rao")
    times = [best(lambda s=s: wang.fill(aperiodic, (100, 100), seed=s), 1) for s in range(5)]
    theirs = plain_sat(aperiodic.edges, 100)
    note = frequencies(aperiodic, wang.fill(aperiodic, (100, 100)))
    yield beside("Jeandel-Rao 100², slowest of 5 seeds", max(times), "Glucose4", theirs, 2, note)
    for name in ("kari", "culik", "ammann"):
        yield timed(f"Fill 100², {name}", lambda n=name: wang.fill(wang.classic(n), (100, 100)))
    dominoes = bench_set("domino4")
    yield timed("Fill 256², domino4, wrapping", lambda: wang.fill(dominoes, (256, 256), wrap=True))
    squares = wang.classic("macmahon")
    yield timed("MacMahon's squares", lambda: wang.fill(squares, (4, 6), border=0, once=True))


def untuned_rows() -> Iterator[Row]:
    for count, colours in ((18, 3), (40, 4), (300, 8)):
        times, scores, refusals = [], [], []
        for seed in range(1000, 1012):
            tiles = random_set(seed, count, colours)
            wang.fill(tiles, (1, 1), pins={(0, 0): 0})  # loads the kernels
            began = time.perf_counter()
            try:
                cells = wang.fill(tiles, (512, 512), time_limit=3)
            except TileryError as error:
                refusals.append(type(error).__name__)
                continue
            times.append(time.perf_counter() - began)
            scores.append(variety(checked(tiles, cells)))
        measured = (
            f"median {duration(np.median(times))}, slowest {duration(max(times))}; "
            f"{sum(score >= 0.5 for score in scores)} of {len(scores)} varied; "
            f"{refusals.count('ImpossibleError')} impossible, "
            f"{refusals.count('GaveUpError')} gave up"
        )
        job = f"Fill 512², 12 random sets of {count} tiles in {colours} colours"
        yield Row(job, measured, "", "", None)
    for file in ("grass_biome/grass_biome.tsx", "aaaaxy/tiles.tsx", "wangblob/wangblob.tsx"):
        tiles = games.read_tileset(SHARED / "tilesets" / file)
        seconds = best(lambda tiles=tiles: wang.fill(tiles, (512, 512)))
        measured = f"{duration(seconds)}; {frequencies(tiles, wang.fill(tiles, (512, 512)))}"
        yield Row(f"Fill 512², {file}", measured, "", "", None)


def desert_rows() -> Iterator[Row]:
    desert, rng = games.read_tileset(DESERT), np.random.default_rng(1)
    corners = rng.integers(1, 3, (1025, 1025))
    seconds = best(lambda: wang.autotile(desert, corners, nearest=True))
    yield beside("Autotile 1024², Desert and Brick", seconds, "Tiled", 0.72, 30)
    blobs, terrain = games.read_tileset(SHARED / "tilesets/aaaaxy/tiles.tsx"), corners[1:, 1:]
    seconds = best(lambda: wang.autotile(blobs, terrain))
    yield beside("Autotile 1024², a blob set with variants", seconds, "Tiled", 0.72, 30)
    disc = np.hypot(*np.ogrid[-256:256, -256:256]) < 250
    pins = {(256, x): 9 for x in range(50, 450, 20)}
    yield timed("Fill 512², desert, wrapping", lambda: wang.fill(desert, (512, 512), wrap=True))
    yield timed(
        "Fill 512², desert, with mask, border and pins",
        lambda: wang.fill(desert, (512, 512), mask=disc, border="Desert", pins=pins),
    )
    yield timed("Fill 16², desert", lambda: wang.fill(desert, (16, 16)))
    yield timed("Autotile 16², desert", lambda: wang.autotile(desert, np.ones((17, 17), int)))
    yield timed("Reweigh desert", lambda: wang.reweighted(desert, {"Dirt": 2}).tiles)
    yield timed("Start an endless map, desert", lambda: wang.Endless(desert))
    world = wang.Endless(desert)
    yield timed("Endless chunk 32², desert", lambda: world.chunk((32, 32), (10**9, 0)))
    measured = f"{duration(best(lambda: world.chunk((512, 512)), 2))}; "
    yield Row(
        "Endless chunk 512², desert",
        measured + frequencies(desert, world.chunk((512, 512))),
        "each cell is solved three times, with propagation",
        "",
        None,
    )
    yield timed(
        "Plane verdict, Ammann to 12²", lambda: wang.plane_verdict(wang.classic("ammann")), 1
    )
    yield timed("Lint desert", lambda: wang.lint(desert))
    yield timed("Lint Jeandel-Rao to 12²", lambda: wang.lint(wang.classic("jeandel-rao")), 1)
    yield timed("Periodic block, tight18", lambda: wang.periodic_block(bench_set("tight18")))
    template = rng.integers(256, size=(144, 96, 4), dtype=np.uint8)
    yield timed("Expand a 48-pixel autotile", lambda: wang.expand(template))


def geography_rows() -> Iterator[Row]:
    biome = games.read_tileset(SHARED / "tilesets/grass_biome/grass_biome.tsx")
    road = {"road": "Forest", "via": [(9, 9), (500, 500)], "avoid": ["Water"]}
    shares = {"Water": 30, "Grass": 70}
    seconds = best(lambda: wang.landscape(biome, (512, 512), shares=shares, **road))
    yield faster("Landscape 512², with a road", seconds, "release 0.2.0*", 0.15, 3)
    far = road | {"via": [(9, 9), (2036, 2036)]}
    seconds = best(lambda: wang.landscape(biome, (2048, 2048), shares=shares, **far))
    yield faster("Landscape 2048², with a road across it", seconds, "release 0.2.0*", 4.6, 3)
    yield timed(
        "Landscape 512², with ten rivers and a road with chosen stops",
        lambda: wang.landscape(
            biome, (512, 512), shares=shares, river="Water", rivers=10, road="Forest"
        ),
    )
    level = wang.landscape(biome, (256, 256), shares=shares)
    yield timed(
        "Landscape 256², continued to 512²", lambda: wang.landscape(biome, (512, 512), pins=level)
    )
    yield timed(
        "A chunk of a landscape, 64²", lambda: wang.landscape(biome, (64, 64), origin=(64, 0))
    )
    for name, tiles, terrain in (("path", games.read_tileset("path"), 1), ("Water", biome, 2)):
        seconds = best(partial(wang.fill, tiles, (256, 256), connected=terrain))
        yield Row(f"Connected fill 256², {name}", duration(seconds), "", "under 1 s", seconds < 1)
    yield timed("Fill 256² with counts", lambda: wang.fill(biome, (256, 256), counts={0: 100}))
    desert, noise = games.read_tileset(DESERT), np.random.default_rng(1).integers(1, 3, (257, 257))
    yield timed("Autotile and mend 256² of noise", lambda: wang.autotile(desert, noise))
    for name in EXAMPLES:
        example = built_in(name).codes

        def more(side: int, example: np.ndarray = example) -> np.ndarray:
            return wang.fill(wang.learn(example), (side, side))

        small, large = (best(partial(more, side)) for side in (128, 512))
        measured = f"{duration(small)}; 512² takes {large / small:.0f}x that"
        yield Row(f"Learn {name} and fill 128²", measured, "", "at most 20x", large <= 20 * small)


def file_rows(folder: Path) -> Iterator[Row]:
    desert = games.read_tileset(DESERT)
    cells = wang.fill(desert, (1024, 1024))
    collection = SHARED / "tilesets/aaaaxy/tiles.tsx"
    parsing = "parsing its XML, which checks no value", partial(ElementTree.parse, collection)
    yield timed("Read aaaaxy/tiles.tsx", partial(games.read_tileset, collection), 3, parsing)
    edges = np.random.default_rng(1).integers(30, size=(10_000, 4))
    np.savetxt(folder / "edges.csv", edges, "%d", ",")
    (folder / "edges.json").write_text(json.dumps(edges.tolist()))
    for name in ("edges.csv", "edges.json"):
        yield timed(f"Read 10,000 tiles from {name}", partial(games.read_tileset, folder / name))
    yield timed("Read a sheet image", partial(games.read_tileset, SHEET, layout="7x7"))
    for suffix in ("tsx", "tsj", "tres"):
        yield timed(f"Write .{suffix}", partial(games.save, desert, cells, folder / f"a.{suffix}"))
    text = "json.dumps", lambda: json.dumps(cells.tolist())
    packed = (
        "base 64 alone, without building the records",
        partial(base64.b64encode, bytes(12 * cells.size)),
    )
    array = (
        "numpy.save, without looking up ids",
        partial(np.save, folder / "floor.npy", cells.astype(np.int64)),
    )
    floors = {"tmx": text, "tmj": text, "csv": text, "json": text, "tscn": packed, "npy": array}
    for suffix, floor in floors.items():
        save = partial(games.save, desert, path=folder / f"map.{suffix}")
        yield timed(f"Write .{suffix}, 16²", partial(save, cells[:16, :16]))
        yield timed(f"Write .{suffix}, 1024²", partial(save, cells), 3, floor)
    parsing = "json.loads", partial(json.loads, (folder / "map.tmj").read_text())
    for suffix in ("tmx", "tmj"):
        job = partial(TiledLevel.read, folder / f"map.{suffix}")
        yield timed(f"Read .{suffix}, 1024²", job, 3, parsing)
    roads, maze = games.read_tileset("path"), wang.maze((1024, 1024))
    yield timed("Convert a 1024² maze to a tile set", partial(wang.as_map, maze, tileset=roads))
    diamonds = games.read_tileset(next(SHARED.glob("tilesets/staggered/*.tmx")))
    draw = partial(bitmap, wang.fill(diamonds, (64, 64)))
    yield timed("Draw 64² overlapping diamonds, one at a time", draw)
    part = cells[:128, :128]
    ours = best(lambda: games.save(desert, part, folder / "map.png"), 1)
    image = Image.fromarray(bitmap(part))
    theirs = best(lambda: image.save(folder / "pillow.png"), 1)
    yield Row(
        "128² map to a 4096² PNG", duration(ours), f"Pillow's encoding {duration(theirs)}", "", None
    )

    Image.fromarray(cells % 2 > 0).save(folder / "terrain.png")
    Image.new("RGB", (96, 144)).save(folder / "template.png")
    terrain = [folder / "terrain.png", "--legend", "black=Desert,white=Brick", "--nearest"]
    large = [DESERT, "--size", "1024x1024"]
    for name, arguments in {
        "info": [DESERT, "-o", folder / "a.tres"],
        "lint": [DESERT, "-o", folder / "a.svg"],
        "expand": [folder / "template.png", "-o", folder / "a.tsx"],
        "periodic": [DESERT],
        "landscape, 1024²": [*large, "-o", folder / "a.tmx"],
        "learn, 128²": ["islands", "--size", "128x128", "-o", folder / "a.png"],
        "check, a 1024² level": [folder / "map.tmx"],
        "fill, a 1024² level": [DESERT, "--pins", folder / "map.tmx", "-o", folder / "a.tmx"],
        "endless, 32²": [DESERT, "-o", folder / "a.tmx"],
        "autotile, 1024²": [DESERT, *terrain, "-o", folder / "a.tmx"],
        "fill, 64²": [DESERT, "--size", "64x64", "-o", folder / "a.tmx"],
        "fill, 64² to SVG": [DESERT, "--size", "64x64", "-o", folder / "a.svg"],
        "fill, 64² to PDF": [DESERT, "--size", "64x64", "-o", folder / "a.pdf"],
        "fill, 1024² to --pixels 2048": [*large, "--pixels", 2048, "-o", folder / "a.png"],
        "endless, 1024²": [*large, "-o", folder / "a.tmx"],
        "fill, 4096²": [DESERT, "--size", "4096x4096", "-o", folder / "a.tmx"],
    }.items():
        command = ["-m", "tilery", "wang", name.partition(",")[0], *map(str, arguments)]
        seconds, peak = min(in_process(*command) for _ in range(2))
        yield Row(f"`tilery wang` {name}", f"{duration(seconds)}, {peak:.0f} MB", "", "", None)


def decorating_rows(folder: Path) -> Iterator[Row]:
    sys.path.append(str(Path(__file__).resolve().parents[1] / "tools"))
    import meadows

    meadows.write_example(folder)
    example, bare = folder / "example.tmj", folder / "bare.tmj"
    meadows.write_level(bare, {"Ground": meadows.ground_of(meadows.lakes(256))})
    command = ["wang", "decorate", bare, "--like", example, "-o", folder / "a.tmj"]
    seconds, _ = min(in_process("-m", "tilery", *map(str, command)) for _ in range(2))
    yield Row("`tilery wang` decorate, 256²", duration(seconds), "", "at most 1 s", seconds <= 1)


def rows() -> Iterator[Row]:
    with threads(1), tempfile.TemporaryDirectory() as folder:
        yield from fill_rows()
        yield from untuned_rows()
        yield from desert_rows()
        yield from geography_rows()
        yield from file_rows(Path(folder))
        yield from decorating_rows(Path(folder))


if __name__ == "__main__":
    show(rows())
