"""How a page that stayed open follows a restart, although the restart revokes its token.

The first browser to open the page hands in a key of its own, which no address ever shows. The next
start on the same port gives its address to the holder of that key, and to nobody else.
"""

import contextlib
import hashlib
import os
import secrets
import threading
from pathlib import Path
from typing import NamedTuple

from detour.host.files import write_atomically
from detour.store.state import user_folder


class Start(NamedTuple):
    """What one start of the server leaves for the next."""

    port: int = 0
    browser: str = ""  # the digest of its key

    @classmethod
    def last(cls) -> "Start":
        try:
            port, _, browser = _file().read_text("ascii").partition(" ")
            return cls(int(port), browser)
        except (OSError, ValueError):
            return cls()

    def save(self) -> None:
        with contextlib.suppress(OSError):  # then the next start only has another port
            os.makedirs(user_folder(), 0o700, exist_ok=True)
            write_atomically(_file(), f"{self.port} {self.browser}".encode(), 0o600)


class Pairing:
    def __init__(self, port: int, last: Start) -> None:
        self._port = port
        self._former_browser = last.browser if last.port == port else ""
        self._browser = ""
        self._taken = threading.Lock()  # never released

    def pair(self, key: str) -> None:
        """Only the first key counts: whoever learns the token later gains nothing that lasts."""
        if self._taken.acquire(blocking=False):
            self._browser = _digest(key)
            Start(self._port, self._browser).save()

    def may_follow(self, key: str) -> bool:
        known = (self._former_browser, self._browser)
        return any(secrets.compare_digest(_digest(key), each) for each in known)


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def _file() -> Path:
    return Path(user_folder(), "page-address")
