"""What people wait for: the compiler on a first run, and the slowest whole commands."""

import shlex
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

import numpy as np
from harness import Row, cpu_seconds, duration, environment, in_process, show, threads
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
#: Follows the fixed steps of a newcomer, in a new folder.
FOLLOW = f"""
import contextlib, pathlib, sys, tempfile
sys.path.insert(0, {str(ROOT / "tools")!r})
from follow import follow
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    follow(pathlib.Path({str(ROOT / "benchmarks" / "newcomer.md")!r}))
"""
#: Each command, and the seconds that it may take.
COMMANDS = {
    "wang learn dungeon --size 512x512 --connected '#ecdcb9' -o a.csv": 5.4,
    "palago list 20 --names -o a.txt": 2.2,
    "cut spectre --region 700x500mm --edge 10mm --clip --image photo.jpg -o a.svg": 3.7,
    "patch spectre --size 200x120 --labels --pixels 7680 -o a.png": 1.4,
}


def rows() -> Iterator[Row]:
    with threads(1), tempfile.TemporaryDirectory() as folder, chdir(folder):
        first_picture = "patch spectre --size 60x40 -o a.svg"
        yield _compiling("the first picture", 1.5, "-m", "tilery", *first_picture.split())
        yield _compiling("a newcomer's first steps", 12, "-c", FOLLOW)
        yield _compiling("`tilery warm-up`", 40, "-m", "tilery", "warm-up")
        noise = np.random.default_rng(1).integers(0, 256, (60, 80, 3), np.uint8)
        Image.fromarray(noise).resize((4000, 3000)).save("photo.jpg")
        for line, most in COMMANDS.items():
            seconds = min(in_process("-m", "tilery", *shlex.split(line))[0] for _ in range(2))
            yield Row(f"`tilery {line}`", duration(seconds), "", duration(most), seconds <= most)


def _compiling(what: str, most: float, *arguments: str) -> Row:
    """Find the CPU time that Python's `arguments` take with an empty cache, beyond a warm run's."""
    with tempfile.TemporaryDirectory() as cache, environment(NUMBA_CACHE_DIR=cache):
        cold, warm = (cpu_seconds(*arguments) for _ in range(2))
    beside, waited = f"{duration(warm)} once compiled", cold - warm
    return Row(f"Compiling for {what}", duration(waited), beside, duration(most), waited <= most)


if __name__ == "__main__":
    show(rows())
