"""Listen on loopback, on the port of the last start if it is free, so that open pages recover."""

import contextlib
import os
import secrets
import socket
from collections.abc import Callable, Sequence
from pathlib import Path

import uvicorn

from detour.core.errors import DetourError
from detour.system.files import write_atomically
from detour.system.state import user_folder
from detour.text import current_language, say
from detour.web.app import build
from detour.web.gate import Gate
from detour.web.repositories import Repositories

HOST = "127.0.0.1"


def serve(paths: Sequence[str], port: int | None, announce: Callable[[str], None]) -> None:
    """Until a signal. A fix that is under way is finished first."""
    repositories, token = Repositories(paths), secrets.token_hex(16)
    last_port, last_token = _last_address()
    with _listen(port, last_port) as listener:
        port = listener.getsockname()[1]
        _remember(f"{port} {token}")
        app = build(repositories, token, current_language())
        gate = Gate(app, token, last_token if port == last_port else None)
        config = uvicorn.Config(
            gate,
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


def _address_file() -> Path:
    return Path(user_folder(), "page-address")


def _last_address() -> tuple[int, str | None]:
    try:
        port, token = _address_file().read_text("ascii").split()
        return int(port), token
    except (OSError, ValueError):
        return 0, None


def _remember(address: str) -> None:
    with contextlib.suppress(OSError):  # then the next start only has another port
        os.makedirs(user_folder(), 0o700, exist_ok=True)
        write_atomically(_address_file(), address.encode(), 0o600)
