"""Whole-file reads and writes that a kill cannot tear."""

from __future__ import annotations

import contextlib
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # an agent's hook imports this module, and has a time budget
    from pathlib import Path

_STAGING = ".detour-{}.tmp"


def read_if_present(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def staging_path(path: Path, token: str) -> Path:
    return path.with_name(_STAGING.format(token))


def write_atomically(
    path: str | Path, data: bytes, mode: int | None = None, *, durable: bool = False
) -> None:
    """For Detour's own files; `swapping` is for anyone else's. The default mode is the umask's."""
    staging = os.path.join(os.path.dirname(path), _STAGING.format(os.urandom(6).hex()))
    try:
        descriptor = os.open(staging, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode or 0o666)
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            if mode is not None:
                os.fchmod(descriptor, mode)
            if durable:
                os.fsync(descriptor)
        os.replace(staging, path)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(staging)
        raise
