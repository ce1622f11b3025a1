"""Listen on loopback, on the port of the last start if it is free, so that open pages recover."""

import contextlib
import os
import secrets
import socket
from collections.abc import Callable, Sequence

import uvicorn

from detour.core.errors import DetourError
from detour.text import current_language, say
from detour.web.app import build
from detour.web.gate import Gate
from detour.web.pairing import Pairing, Start
from detour.web.repositories import Repositories

HOST = "127.0.0.1"


def serve(paths: Sequence[str], port: int | None, announce: Callable[[str], None]) -> None:
    """Until a signal. A fix that is under way is finished first."""
    repositories, token = Repositories(paths), secrets.token_hex(16)
    last = Start.last()
    with _listen(port, last.port) as listener:
        port = listener.getsockname()[1]
        Start(port).save()
        pairing = Pairing(port, last)
        app = build(repositories, token, pairing, current_language())
        config = uvicorn.Config(
            Gate(app, token, pairing),
            ws="none",
            lifespan="off",
            log_level="error",
            access_log=False,  # it would hold the token
            proxy_headers=False,
            server_header=False,
        )
        announce(f"http://{HOST}:{port}/{token}/")
        uvicorn.Server(config).run([listener])


def _listen(wanted: int | None, last: int) -> socket.socket:
    if wanted is None:
        with contextlib.suppress(OSError, OverflowError):
            return socket.create_server((HOST, last))
    try:
        return socket.create_server((HOST, wanted or 0))
    except OSError as error:
        message = say("page.no_port", port=wanted or 0, error=os.strerror(error.errno or 0))
        raise DetourError(message, "NO_PORT") from None
