"""What every request passes first: the Host, the Origin, the token and the size.

The token is the first part of the path, so the page needs no cookie, which a browser would also
send to every other port of this machine.
"""

import html
import json
import re
import secrets
from pathlib import Path

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import FileResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from detour.core.errors import DetourError
from detour.text import say
from detour.web.pairing import Pairing
from detour.web.wording import translated

MAX_BODY = 64 * 1024
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost)(?::\d{1,5})?")  # a tunnel may change the port
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
# All that is served without the token. An address in the browser's history outlives a restart.
_FOR_OLD_ADDRESSES = ("/follow.js", "/base.css", "/frame.css")
_OLD_ADDRESS = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Detour</title><link rel="stylesheet" href="/base.css">
<link rel="stylesheet" href="/frame.css"><script type="module" src="/follow.js"></script>
<main class="welcome"><h1>Detour</h1>{}</main></html>"""
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def as_json(data: object, status: int = 200) -> Response:
    """In ASCII, since a file name that is not UTF-8 could not be encoded otherwise."""
    return Response(json.dumps(data, separators=(",", ":")), status, media_type="application/json")


def refusal(error: DetourError, status: int, **more: object) -> Response:
    answer = {"error_type": error.error_type, "message": translated(error.message)}
    return as_json(answer | more, status)


class Gate:
    def __init__(self, app: ASGIApp, token: str, pairing: Pairing) -> None:
        self.app, self.token, self.pairing = app, token, pairing

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(event: Event) -> None:
            if event["type"] == "http.response.start":
                MutableHeaders(scope=event).update(_HEADERS)
            await send(event)

        await (self._refusal(scope) or self.app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> Response | None:
        headers, is_read = Headers(scope=scope), scope["method"] in ("GET", "HEAD")
        host, length = headers.get("host", ""), headers.get("content-length", "")
        if not _LOOPBACK.fullmatch(host):
            return refusal(DetourError(say("page.wrong_host"), "WRONG_HOST"), 403)
        # A browser leaves Origin out only when a page reads from its own server.
        if headers.get("origin") not in (f"http://{host}", *([None] if is_read else [])):
            return refusal(DetourError(say("page.wrong_origin"), "WRONG_ORIGIN"), 403)
        if is_read and scope["path"] in _FOR_OLD_ADDRESSES:
            return FileResponse(Path(__file__).with_name("static") / scope["path"][1:])
        if not _starts_with(scope, self.token):
            return self._without_token(headers)
        if not is_read and not (length.isdecimal() and int(length) <= MAX_BODY):
            return refusal(DetourError(say("page.bad_request"), "TOO_LARGE"), 413)
        return None

    def _without_token(self, headers: Headers) -> Response:
        error = DetourError(say("page.wrong_token"), "WRONG_TOKEN")
        if "text/html" in headers.get("accept", ""):  # a person, at an old or shortened address
            said = translated(error.message).items()
            lines = "".join(f'<p lang="{lang}">{html.escape(text)}</p>' for lang, text in said)
            return Response(_OLD_ADDRESS.format(lines), 403, media_type="text/html")
        if self.pairing.may_follow(headers.get("detour-key", "")):
            return refusal(error, 403, moved_to=f"/{self.token}/")
        return refusal(error, 403)


def _starts_with(scope: Scope, token: str) -> bool:
    given = scope["path"].removeprefix("/").partition("/")[0].encode(errors="replace")
    return secrets.compare_digest(given, token.encode())
