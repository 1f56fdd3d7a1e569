"""Users' images: decoding them, and keeping a copy beside an output that needs one."""

import hashlib
import io
import os
import re
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tilery.errors import InputError, LimitError
from tilery.formats.files import Target, read_bytes, replacing, spare_name
from tilery.model.maps.atlas import Picture, Pixels

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 2**27

IMAGES = {".png": "PNG", ".gif": "GIF", ".bmp": "BMP", ".jpg": "JPEG", ".jpeg": "JPEG"}
IMAGES |= {".webp": "WEBP", ".tif": "TIFF", ".tiff": "TIFF", ".tga": "TGA", ".pbm": "PPM"}


def decode_image(data: bytes, name: object, *, to_srgb: bool = False) -> Pixels:
    """Decode an image to RGBA. `name` stands for it in a refusal.

    `to_srgb` applies its colour profile. Tile art is read without, as map editors read it.
    """
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"):  # our own limit on size applies
            image: Image.Image = Image.open(io.BytesIO(data), formats=sorted(set(IMAGES.values())))
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            ImageOps.exif_transpose(image, in_place=True)
            profile = image.info.get("icc_profile") if to_srgb else None
            if image.mode.startswith("I;16"):  # Pillow would clip these to white
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            return np.asarray(_in_srgb(image, profile) if profile else image.convert("RGBA"))
    except Image.DecompressionBombError:
        raise LimitError(
            f"{name} is over the limit of {MAX_PIXELS:,} pixels; use a smaller image"
        ) from None
    except Exception:  # Pillow's decoders raise many kinds
        raise InputError(f"{name} is damaged or is not an image; save it again as PNG") from None


def _in_srgb(image: "Image", profile: bytes) -> "Image":
    """Convert an `image` to RGBA by its ICC `profile`."""
    from PIL import ImageCms

    source, plain = ImageCms.ImageCmsProfile(io.BytesIO(profile)), image.convert("RGBA")
    space = source.profile.xcolor_space.strip()
    # Give the image the mode that its profile describes. One in CMYK has that already.
    if space == "RGB":
        image = plain.convert("RGB")
    elif space == "GRAY" and image.mode in ("1", "L", "LA"):
        image = image.convert("L")
    elif space != image.mode:
        return plain  # the profile is left over from before some conversion, and describes nothing
    shown = ImageCms.profileToProfile(
        image, source, ImageCms.createProfile("sRGB"), outputMode="RGB"
    )
    assert shown
    shown.putalpha(plain.getchannel("A"))
    return shown


def read_image(path: Path) -> Pixels:
    """Read a picture, the right way up, as an (h, w, 4) array of RGBA."""
    return decode_image(read_bytes(path), path)


def read_photo(path: Path, *, to_srgb: bool = True) -> Pixels:
    return decode_photo(read_bytes(path), path, to_srgb=to_srgb)


def decode_photo(data: bytes, name: object, *, to_srgb: bool = True) -> Pixels:
    """Decode an image, laid on white, to (height, width, 3) pixels."""
    from PIL import Image

    return np.asarray(on_white(Image.fromarray(decode_image(data, name, to_srgb=to_srgb))))


def on_white(picture: "Image") -> "Image":
    """Lay an RGBA picture on white paper."""
    from PIL import Image

    page = Image.new("RGB", picture.size, "white")
    page.paste(picture, mask=picture)
    return page


def folder_of(target: Target) -> Path:
    if target.path is None:
        raise InputError("this format refers to image files, so it must be saved in a folder")
    return target.path.absolute().parent


def reference(path: Path, target: Target) -> str:
    """Name a file so that it is found from the target's folder."""
    return reference_from(folder_of(target), path)


def reference_from(folder: Path, path: Path) -> str:
    real = os.path.realpath(path)
    for spelling in (path, real):
        try:
            relative = os.path.relpath(spelling, folder)
        except ValueError:  # another drive
            break
        # Through a link, ".." means one thing to the system and another to Tiled and Godot.
        meanings = (folder / relative, os.path.normpath(folder / relative))
        if all(os.path.realpath(meaning) == real for meaning in meanings):
            # Tiled would take a first part with a colon for a URL's scheme.
            prefix = "./" if ":" in relative else ""
            return prefix + Path(relative).as_posix()
    return Path(real).as_posix()


def copy_beside(picture: Picture, name: str, target: Target, within: Path | None = None) -> str:
    """Save a picture beside the target, and return the name by which that finds it.

    A PNG of the same pixels that the user is saving serves instead, if it is `within` a folder.

    The name ends in a hash of the pixels, so it cannot replace art that another map depends on.
    An earlier copy that has been painted on is kept too.
    """
    from PIL import Image

    pixels = np.ascontiguousarray(picture.pixels())
    for saved, bitmap in target.bitmaps.items():
        is_in_reach = within is None or saved.resolve().is_relative_to(within)
        if is_in_reach and np.array_equal(np.asarray(bitmap()), pixels):
            return reference(saved, target)
    digest = hashlib.sha256(f"{pixels.shape}".encode() + pixels.tobytes()).hexdigest()[:8]
    stem = re.sub(r"\W+", "-", name).strip("-")[:40] or "tiles"

    def is_a_copy(file: Path) -> bool:
        try:
            return np.array_equal(read_image(file), pixels)
        except InputError:
            return False

    path = spare_name(folder_of(target) / f"{stem}-{digest}.png", is_a_copy)
    if not path.exists():
        with replacing(path, target.inputs) as stream:
            Image.fromarray(pixels).save(stream, "PNG")
    return path.name
