"""Photographs to colour tiles by."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def read_photo(path: Path) -> NDArray[np.uint8]:
    """Read an image, upright and laid on white, as (height, width, 3) pixels."""
    from PIL import Image

    from tilery.formats.grids import read_image

    picture = Image.fromarray(read_image(path))
    page = Image.new("RGB", picture.size, "white")
    page.paste(picture, mask=picture)
    return np.asarray(page)
