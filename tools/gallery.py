"""Draw the pictures of the README and the pages on tilings, with the commands that users have."""

import contextlib
import gzip
import json
import math
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from follow import follow
from PIL import Image, ImageDraw, ImageOps

import tilery
from tilery.cli import main
from tilery.recipes.fabrication.tiles import ANY_TILES
from tilery.tilings import ARCHIMEDEAN, RULE_FILES
from tilery.tilings.drawing.afar import width_of
from tilery.tilings.world import source_of

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
TILED_EXAMPLES = Path("/usr/share/doc/tiled/examples")
GUIDES = IMAGES.parent / "guides"
THUMBNAILS = IMAGES.parents[1] / "src/tilery/explorer/static/tilings"

FISH = (
    "patch spectre --profile {drawings}/edge.svg --motif {drawings}/fish.svg --size 17x17 "
    "--palette '#fdf0d0,#f08a24,#24689e,#8fd3d8' --outline-width 0.075"
)
GALLERY = [
    "patch multigrid --fold 5 --shifts 0.2 --box -3,-3,3,3 --motif ribbons --palette terracotta",
    "patch truncated-trihexagonal --size 13x13 --motif stars --palette '#e8913a,#f4ead5,#5a9aa8'",
    "plan spectre --region 1x1m --span 280mm --grout 5mm --gap 0 --effort 0 --grout-colour "
    "'#3a3632' --texture {folder}/marble.png --palette '#eee8dc,#c9b79c,#7f948c,#b4623c'",
    "patch p3 --size 7x7 --motif bars",
    "maze hat --region 'disc 56' --entrance top --goal centre --solve",
    "wang random --style celtic --weights 1,5,1 --border 0 --size 7x7",
    "wang landscape corner --colours 3 --shares 0=45,1=25,2=30 --island 0 --scale 8 --size 28x28",
    "palago random 48 --seed 7",
]
CUT_SHEETS = [
    "cut spectre --region 200x200mm --edge 9mm --engrave numbers --pixels 500",
    "cut spectre --region 'disc 200mm' --pieces 24 --profile jigsaw "
    "--clip --frame 10mm --pixels 500",
    "cut hat --region 200x200mm --edge 13mm --separate --kerf 0.15mm --effort 0.1 --pixels 500",
    "cut spectre --region 200x200mm --edge 11mm --struts 3mm --frame 8mm --clip --pixels 500",
]
FAMILIES = [
    "patch spectre --size 24x24",
    "patch hat --size 30x30",
    "patch turtle --size 34x34",
    "patch p2 --size 7x7",
    "patch p3 --size 8x8",
]
PINWHEEL = {"steps": [[2, 1], [-1, 2]], "tiles": [{"box": [0, 0, 2, 2]}, {"box": [2, 0, 3, 1]}]}
PERIODIC = [
    "patch brick --offset 1/3 --size 10x10",
    "patch herringbone --tile 400x100mm --size 1500x1500",
    *(f"patch {family} --size 11x11" for family in ("hexagon", "octagon", "cairo")),
    "patch {folder}/pinwheel.json --size 11x11",
]
MULTIGRIDS = [
    f"patch multigrid --fold {fold} --shifts {shift} --box -8,-8,8,8"
    for fold, shift in [(5, 0.2), (7, 0.5), (8, 0.5), (12, 0.5), (17, 0.5)]
]
OUTSIDE = "orthogonal-outside.tmx"
LEARNED = "--size 54x31 --seed 3"
ISLAND = "--size 64x40 --shares Water=40,Grass=60 --island Water --road Dirt --seed 3"
CONVERTED = "wang landscape corner --colours 3 --size 48x20 --scale 8 --tile-size 12"
MOTIFS = [
    "patch p3 --size 9x9 --motif ribbons",
    "patch ammann-beenker --size 9x9 --motif stars",
    "patch truncated-hexagonal --size 13x13 --motif stars",
    "patch p2 --size 7x7 --motif bars",
]
MAZES = [
    "maze spectre --size 34x34 --profile curved --solve",
    "maze hat --region 'disc 66' --entrance top --goal centre --solve",
    "maze multigrid --size 13x13 --solve",
    "maze herringbone --size 20x20 --keep inside --braid 0.3 --solve",
]
PLOTS = [
    "patch hat --motif ribbons --plotter --paper 90x90mm --margin 3mm --edge 5mm",
    "patch cairo --motif stars --plotter --paper 90x90mm --margin 3mm --edge 12mm --hatch 0",
    "patch cairo --seamless",
]
WANG_STYLES = [
    "wang random --colours 3 --size 6x6",
    "wang random --set corner --colours 3 --size 6x6",
    "wang random --set blob --size 6x6 --seed 4",
    "wang maze --type twin --size 6x6 --solve",
    "wang maze --style walls --size 6x6 --weave 0.5 --solve",
    "wang maze --type flow --size 6x6",
    "wang random --style truchet --colours 3 --size 6x6",
    "wang random --style celtic --weights 1,5,1 --border 0 --size 6x6",
]
APERIODIC_IDEA = [
    "patch brick --size 9x9 --palette '#8fbcc4'",
    "patch spectre --size 26x26",
    "patch spectre --size 26x26 --profile curved",
]
PENROSE_IDEA = ["patch p2 --size 7x7", "patch p3 --size 8x8", "patch hat --size 30x30"]
SUPERTILE_IDEA = [
    "patch spectre --supertile-patch 1,D --labels --palette '#cfe5dc,#fbf3df' --colouring shape",
    "patch spectre --supertile-patch 2,D --colouring supertile --level 1 --supertiles 1",
    "patch spectre --supertile-patch 3,D --colouring supertile --level 2 --supertiles 2",
]
WANG_IDEA = [
    "wang sheet --labels --spacing 8",
    "wang random --size 6x6",
    "wang random --size 6x6 --style path",
]
CREATURE_IDEA = ["palago board 0,0,a", "palago show Eye", "palago show Memidis"]
GRAPHS = [
    "graph hat --size 24x24",
    "graph hat --size 24x24 --nodes tiles",
    "graph kagome --size 11x11",
]
LAND = "wang landscape corner --colours 4 --tile-size 5"
REGION = "region '3.2x2.4m less 1.2x1m at 2,1.4m less disc 300mm at 1,1m' --pixels 480"
FLOOR = (
    "plan spectre --region '2.8x2.2m less 1x0.9m at 1.8,1.3m less disc 180mm at 0.45,1.9m' "
    "--span 200mm --grout 3mm --mix '#f4e9d4=60,#2f6690=25,#8fbcc4=15'"
)
WALLS = (
    "plan brick --tile 300x150mm --wall 0.9x2.1m --wall '1.8x2.1m niche 600x300x90mm at 0.6,1.2m' "
    "--wall '0.9x2.1m window 500x600mm at 0.2,1.2m' --names Left,Back,Right --mix ivory=3,teal=1 "
    "--pixels 1000"
)
GAME = "0,0,a 0,1,a 2,-1,c 1,-1,c 1,1,a 1,0,b 2,1,b 2,0,b 2,2,a 1,2,c 3,0,b 3,-1,c"


def marble(side: int = 768) -> Image.Image:
    """Make a picture of veined stone: stripes, bent by noise that has detail at every scale."""
    random = np.random.default_rng(1)
    frequencies = np.hypot(*np.meshgrid(*2 * [np.fft.fftfreq(side, 1 / side)])).clip(2)
    noise = np.fft.ifft2(np.fft.fft2(random.normal(size=(2, side, side))) / frequencies**1.8).real
    bends, clouds = noise / noise.std()
    across = np.linspace(0, 1, side)
    stripes = np.sin(14 * across + 7 * across[:, None] + 1.3 * bends)
    veins = np.exp(-6 * abs(stripes))
    grey = 225 - 75 * veins + 11 * clouds
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8)).convert("RGB")


def drawn(command: str) -> Image.Image:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "picture.png")
        Path(folder, "pinwheel.json").write_text(json.dumps(PINWHEEL))
        if "marble.png" in command:
            marble().save(Path(folder, "marble.png"))
        places = {"folder": folder, "drawings": GUIDES / "drawings"}
        words = [word.format(**places) for word in shlex.split(command)]
        main([*words, "-o", str(path)], standalone_mode=False)
        return Image.open(path).convert("RGB")


def patch_of_rule(family: str) -> str:
    side = round(14 * width_of(source_of(tilery.tiling(family))))
    return f"patch {family} --size {side}x{side}"


def grid(commands: list[str], columns: int, side: int, gap: int = 12) -> Image.Image:
    rows, step = math.ceil(len(commands) / columns), side + gap
    sheet = Image.new("RGB", (columns * step - gap, rows * step - gap), "white")
    for i, command in enumerate(commands):
        picture = ImageOps.pad(drawn(command), (side, side), color="white")
        sheet.paste(picture, (i % columns * step, i // columns * step))
    return sheet


def gallery(side: int = 280, gap: int = 10) -> Image.Image:
    """Draw the fish large, with two rows of smaller pictures beside them."""
    others = grid(GALLERY, 4, side, gap)
    fish = drawn(FISH).resize((others.height, others.height), Image.Resampling.LANCZOS)
    sheet = Image.new("RGB", (fish.width + gap + others.width, others.height), "white")
    sheet.paste(fish)
    sheet.paste(others, (fish.width + gap, 0))
    return sheet


@contextlib.contextmanager
def beside_tileds_example() -> Iterator[None]:
    """Work in a new folder that has a copy of Tiled's example level. It needs Debian's Tiled."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path(OUTSIDE).write_bytes(gzip.decompress((TILED_EXAMPLES / f"{OUTSIDE}.gz").read_bytes()))
        shutil.copy(TILED_EXAMPLES / "buch-outdoor.png", ".")
        yield


def decorated(landscape: str, density: float) -> Image.Image:
    """Make a landscape with these options from Tiled's example, and decorate it like that."""
    with beside_tileds_example():
        drawn(f"wang landscape {OUTSIDE} {landscape} -o bare.tmx")
        return drawn(f"wang decorate bare.tmx --like {OUTSIDE} --density {density}")


def extended_level() -> Image.Image:
    """Draw Tiled's example as it is extended, with a line round its own 45x31 cells."""
    picture = decorated(f"--pins {OUTSIDE} --size 90x48", density=1)
    ImageDraw.Draw(picture).rectangle((-2, -2, 45 * 16, 31 * 16), outline="white", width=2)
    return picture


def example_and_learned() -> Image.Image:
    """Put Tiled's example level beside one that is learned from it."""
    with beside_tileds_example():
        left = drawn(f"wang check {OUTSIDE} --anyway")
        right = drawn(f"wang learn {OUTSIDE} {LEARNED}")
    sheet = Image.new("RGB", (left.width + 12 + right.width, left.height), "white")
    sheet.paste(left)
    sheet.paste(right, (left.width + 12, 0))
    return sheet


def landscapes(gap: int = 12) -> Image.Image:
    """Draw an island and a chunk, and below them a level, before and after it is continued."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shares = "--shares 0=40,1=45,2=15"
        commands = [
            f"{LAND} {shares} --island 0 --river 0 --rivers 4 --road 3 --bridge 3 --seed 2",
            f"{LAND} {shares} --origin 960,-640 --scale 10",
            f"{LAND} {shares} --size 48x32 --scale 9 --seed 3 -o level.tmx",
            "wang landscape level.tmx --pins level.tmx --size 96x64",
        ]
        pictures = [*map(drawn, commands)]
    across, down = (side + gap for side in pictures[0].size)
    sheet = Image.new("RGB", (2 * across - gap, 2 * down - gap), "white")
    for i, picture in enumerate(pictures):
        sheet.paste(picture, (i % 2 * across, i // 2 * down))
    return sheet


def booklet(*pages: int) -> Image.Image:
    """Lay some pages of a floor plan side by side. It needs Poppler's pdftoppm."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main([*shlex.split(FLOOR), "-o", "plan.pdf"], standalone_mode=False)
        sheet = Image.new("RGB", (460 * len(pages) + 4, 654), "white")
        for i, page in enumerate(pages):
            command = f"pdftoppm -png -singlefile -scale-to 1890 -f {page} plan.pdf page"
            subprocess.run(command.split(), check=True)
            framed = ImageOps.expand(Image.open("page.png").reduce(3), 1, "darkgrey")
            sheet.paste(framed, (8 + 460 * i, 11))
        return sheet


def thumbnail(family: str) -> Image.Image:
    """Draw a few tiles of a family, for the explorer to choose it by."""
    commands = {"palago": "palago show Denis", "wang": "wang random --size 3x3 --style truchet"}
    if family not in commands:
        tiles_across = 4 if family in ARCHIMEDEAN else 2.4  # they differ only in their pattern
        side = tiles_across * width_of(source_of(tilery.tiling(family)))
        commands[family] = f"patch {family} --size {side}x{side} --outline-width {side / 50}"
    picture = ImageOps.fit(drawn(commands[family]), (112, 112), Image.Resampling.LANCZOS)
    return picture.quantize(32)


def save(picture: Image.Image, path: Path) -> None:
    small = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE)
    small.save(path, optimize=True)


def illustrate(guide: Path) -> None:
    """Follow a guide, and keep the pictures that it shows."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        follow(guide)
        for name in re.findall(r"\(images/(.+?)\)", guide.read_text(encoding="utf-8")):
            picture = Image.open(name).convert("RGB")
            picture.thumbnail((1024, 640), Image.Resampling.LANCZOS)
            save(picture, GUIDES / "images" / name)


if __name__ == "__main__":
    for family in ANY_TILES.choices:
        thumbnail(family).save(THUMBNAILS / f"{family}.png", optimize=True)
    pictures = {
        "gallery": gallery(),
        "cut-sheets": grid(CUT_SHEETS, 4, 380, gap=24),
        "families": grid(FAMILIES, 5, 310),
        "rules": grid([*map(patch_of_rule, RULE_FILES)], 7, 218),
        "periodic": grid(PERIODIC, 6, 256),
        "multigrids": grid(MULTIGRIDS, 5, 310),
        "motifs": grid(MOTIFS, 4, 391),
        "mazes": grid(MAZES, 4, 391),
        "plots": grid(PLOTS, 3, 380),
        "wang-styles": grid(WANG_STYLES, 4, 310),
        "idea-aperiodic": grid(APERIODIC_IDEA, 3, 280),
        "idea-penrose": grid(PENROSE_IDEA, 3, 280),
        "idea-supertiles": grid(SUPERTILE_IDEA, 3, 340),
        "idea-wang": grid(WANG_IDEA, 3, 280, gap=32),
        "idea-creatures": grid(CREATURE_IDEA, 3, 240, gap=32),
        "graphs": grid(GRAPHS, 3, 300),
        "learned-level": example_and_learned(),
        "extended-level": extended_level(),
        "decorated-level": decorated(ISLAND, density=1.5),
        "converted-level": drawn(CONVERTED),
        "landscapes": landscapes(),
        "region": drawn(REGION),
        "floor-plan": booklet(1, 3, 4, 6),
        "walls": drawn(WALLS),
        "palago-game": drawn(f"palago play '{GAME}' --pixels 360"),
        "palago-zoo": drawn("palago zoo --pixels 1400"),
        "spectre-expansions": drawn("diagram spectre-expansions"),
    }
    for name, picture in pictures.items():
        save(picture, IMAGES / f"{name}.png")
    for page in GUIDES.glob("*.md"):
        illustrate(page)
