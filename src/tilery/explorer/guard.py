"""Who may talk to the server: its own page, and programs on this machine.

Listening on loopback is not enough, since any site can make a browser send requests there. The
Origin header gives away such a site, and the Host header one that has pointed its name at us.
"""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

#: With any port, since an SSH tunnel may use another.
_LOCAL = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


def guarded(app: ASGIApp) -> ASGIApp:
    """Refuse strangers, and forbid the page to load anything from elsewhere."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        welcome = scope["type"] == "lifespan" or _is_local(Headers(scope=scope))
        refusal = PlainTextResponse("The explorer answers only its own page, on localhost.", 403)
        await (app if welcome else refusal)(scope, receive, stamped)

    return guard


def _is_local(headers: Headers) -> bool:
    host = headers.get("host", "")
    return bool(_LOCAL.fullmatch(host)) and headers.get("origin") in (None, f"http://{host}")
