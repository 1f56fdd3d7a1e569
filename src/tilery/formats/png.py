"""PNG, still or animated."""

import json

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from tilery.formats.files import Target
from tilery.formats.raster import Pixels, render
from tilery.model.scene import Scene, alpha


def write_scene(scene: Scene, target: Target) -> None:
    image = Image.fromarray(render(scene))
    write_bitmap(image.convert("RGB") if alpha(scene.background) == 1 else image, target)


def write_bitmap(bitmap: Pixels | Image.Image, target: Target) -> None:
    image = bitmap if isinstance(bitmap, Image.Image) else Image.fromarray(bitmap)
    info = PngInfo()
    if target.recipe is not None:
        info.add_text("tilery", json.dumps(target.recipe))
    image.save(target.stream, "PNG", pnginfo=info)
