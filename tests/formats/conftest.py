"""Scenes to write, and outside programs to look at them with."""

import subprocess

import numpy as np
import pytest
from PIL import Image

from tilery.formats import save
from tilery.model.curve import Curve
from tilery.model.scene import Box, Layer, Placements, Scene


@pytest.fixture
def tiling():
    """Make a scene that is full of one slanted tile, curved if it is given a bulge."""

    def make(fills=(0x000000FF,), stroke=None, bulge=0.0, origin=0.0, size=(8, 6), **page):
        across, up = 1 + 0.25j, -0.375 + 1j
        tile = Curve.through([0, across, across + up, up], [bulge, -bulge, -bulge, bulge])
        i, j = np.mgrid[-4 : 2 * max(size), -max(size) : 2 * max(size)].reshape(2, -1)
        z = i * across + j * up
        chunk = Placements.of(
            0 * i, np.c_[z.real, z.imag] + origin, np.take(fills, i + 2 * j, mode="wrap")
        )
        shown = (abs(z.real - size[0] / 2) < size[0] / 2 + 2) & (
            abs(z.imag - size[1] / 2) < size[1] / 2 + 2
        )
        layer = Layer("tiles", [[tile]], lambda: [chunk.where(shown)], stroke)
        box = Box(origin, origin, origin + size[0], origin + size[1])
        return Scene(box, [layer], **{"pixels": (320, 240), **page})

    return make


@pytest.fixture
def look(program):
    """Save a scene with an extension, and return how it looks as RGB."""

    def run(scene, suffix):
        save({"scene": lambda: scene}, f"look{suffix}")
        width, height = map(str, scene.size_in_pixels())
        if suffix == ".svg":
            command = [program("rsvg-convert"), "-w", width, "-h", height, "-o", "look.png"]
            subprocess.run([*command, "look.svg"], check=True)
        elif suffix == ".pdf":
            command = [program("pdftoppm"), "-scale-to-x", width, "-scale-to-y", height, "-png"]
            done = subprocess.run(
                [*command, "-singlefile", "look.pdf", "look"], capture_output=True
            )
            assert (done.returncode, done.stderr) == (0, b"")
        with Image.open("look.png") as image:
            return np.asarray(image.convert("RGB")).astype(int)

    return run
