"""The files of the page, which are in `static/`.

The first picture waits for some eighty small ones. Starlette's `StaticFiles` hands each to a thread
four times, which takes far longer than reading it.
"""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePath

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

#: The system's own table will not do: on some Windows machines it calls these plain text.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}


async def serve_file(request: Request) -> Response:
    """The name is only looked up in a list, and never joined to a path, so it cannot lead out."""
    file = _files().get(request.path_params["name"] or "index.html")
    if file is None:
        return PlainTextResponse("Not Found", 404)
    return Response(file.read_bytes(), media_type=_MEDIA_TYPES.get(PurePath(file.name).suffix))


@cache
def _files() -> dict[str, Traversable]:
    return dict(_files_within(files(__package__) / "static"))


def _files_within(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, Traversable]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _files_within(entry, f"{prefix}{entry.name}/")
        else:
            yield f"{prefix}{entry.name}", entry
