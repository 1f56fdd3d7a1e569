"""Reading and writing files so that nothing is lost, whatever goes wrong."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from tilery.errors import InputError, LimitError, TileryError, WriteError

MAX_INPUT_BYTES = 256 * 2**20
#: The name of a file while it is being written.
TEMPORARY = ".tilery-{}.part"


@dataclass(frozen=True)
class Target:
    """Where a writer puts its bytes."""

    stream: BinaryIO
    #: The JSON object that remakes this output, to embed wherever the format has room.
    recipe: Mapping[str, object] | None = None
    #: The name that the stream will get, for formats that refer to other files. None in memory.
    path: Path | None = None
    #: The files that were read, which a writer of further files must leave alone.
    inputs: tuple[Path, ...] = ()


@contextmanager
def replacing(path: Path, inputs: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    """Open a temporary file that becomes `path` only if the block finishes."""
    try:
        real = Path(os.path.realpath(path))
        if real.exists():
            if any(source.exists() and real.samefile(source) for source in inputs):
                raise InputError(f"{path} is an input, and would be lost; choose another output")
            if not real.is_file():
                raise WriteError(f"cannot write {path}: it is not a file; choose another name")
            if not os.access(real, os.W_OK):
                raise WriteError(f"cannot write {path}: it is read-only; choose another name")
        temporary = real.with_name(TEMPORARY.format(secrets.token_hex(6)))
        try:
            with temporary.open("xb") as stream:
                yield stream
            with suppress(FileNotFoundError):
                shutil.copymode(real, temporary)
            temporary.replace(real)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        if isinstance(error, TileryError):
            raise
        raise WriteError(
            f"cannot write {path}: {error.strerror or error}; "
            "choose a folder that exists, is writable and has room"
        ) from error


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    """Open a user's file."""
    try:
        with path.open("rb") as stream:
            yield stream
    except OSError as error:
        if isinstance(error, TileryError):
            raise
        raise InputError(f"cannot read {path}: {error.strerror or error}; check the path") from None


def read_bytes(path: Path, limit: int = MAX_INPUT_BYTES) -> bytes:
    """Read the whole of a user's file, unless it is longer than `limit`."""
    with reading(path) as stream:
        if path.stat().st_size <= limit and len(data := stream.read(limit + 1)) <= limit:
            return data
    raise LimitError(f"{path} is over the limit of {limit // 2**20} MB; use a smaller file")
