"""The routes.

GET  /{name}              a file of the page
GET  /api/status          whether kernels are compiling
GET  /api/fields/{kind}   what to build a recipe's controls from
POST /api/upload          a file's bytes, for which it returns the hash
POST /api/{action}        {"recipe": ..., "arguments": ..., "files": {name: hash}}
"""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import anyio
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from tilery._runtime.values import as_choice, brief
from tilery.errors import InputError, LimitError
from tilery.explorer import fields, page, uploads
from tilery.explorer.guard import guarded
from tilery.explorer.jobs import ACTIONS, Job, Reply
from tilery.explorer.wire import pack
from tilery.explorer.workers import Workers

MAX_REQUEST_BYTES = 2**20


def make_app(*, warm_up: bool = False) -> ASGIApp:
    routes = [
        _route("GET", "/api/status", _status),
        _route("GET", "/api/fields/{kind}", _fields),
        _route("POST", "/api/upload", _upload),
        _route("POST", "/api/{action}", _act),
        Route("/{name:path}", page.serve_file),
    ]
    return guarded(Starlette(routes=routes, lifespan=partial(_lifespan, warm_up=warm_up)))


@asynccontextmanager
async def _lifespan(app: Starlette, *, warm_up: bool) -> AsyncIterator[dict[str, object]]:
    workers = Workers()
    async with anyio.create_task_group() as group:
        group.start_soon(workers.warm_up)
        if warm_up:
            group.start_soon(workers.compile_when_idle)
        yield {"workers": workers, "uploads": uploads.Uploads()}
        group.cancel_scope.cancel()


def _route(method: str, path: str, answer: Callable[[Request], Awaitable[Reply]]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            reply = await answer(request)
        except (InputError, ClientDisconnect) as error:
            reply = Reply.refusing(413 if isinstance(error, LimitError) else 400, error)
        except anyio.get_cancelled_exc_class():
            reply = Reply.refusing(503, "Tilery was stopped; start it again with: tilery explore")
        return Response(reply.packet, reply.status, media_type="application/octet-stream")

    return Route(path, endpoint, methods=[method])


async def _status(request: Request) -> Reply:
    workers: Workers = request.state.workers
    return Reply(200, pack({"compiling": workers.compiling, "warm": workers.warm}))


async def _fields(request: Request) -> Reply:
    await request.state.workers.ready.wait()
    described = await anyio.to_thread.run_sync(fields.describe, request.path_params["kind"])
    return Reply(200, pack(described))


async def _upload(request: Request) -> Reply:
    digest = request.state.uploads.add(await _body(request, uploads.MAX_BYTES, "a file"))
    return Reply(200, pack({"sha256": digest}))


async def _act(request: Request) -> Reply:
    action = as_choice(request.path_params["action"], "the action", ACTIONS)
    recipe, arguments, hashes = _parts(await _body(request, MAX_REQUEST_BYTES, "a request"))
    files = {name: request.state.uploads.get(str(digest)) for name, digest in hashes.items()}
    if missing := [name for name, data in files.items() if data is None]:
        message = f"{brief(missing[0])} is not here; drop it on the page again"
        return Reply.refusing(409, message, missing=missing)
    workers: Workers = request.state.workers
    # Once the body is read, the only message left to receive is that the client has gone.
    return await workers.run(Job(action, recipe, arguments, files), request.receive)


async def _body(request: Request, limit: int, what: str) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise LimitError(
                f"the explorer takes {what} of up to {limit // 2**20} MB; "
                "use a smaller one, or the command line"
            )
    return bytes(body)


def _parts(body: bytes) -> list[dict[str, Any]]:
    try:
        asked = json.loads(body)
        return [{**asked.get(part, {})} for part in ("recipe", "arguments", "files")]
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise InputError('a request is JSON like {"recipe": {"tilery": 1, "kind": ...}}') from None
