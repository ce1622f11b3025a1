"""Whole-file reads and writes that a kill cannot tear."""

import contextlib
import os
from pathlib import Path


def read_if_present(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def staging_path(path: Path, token: str) -> Path:
    return path.with_name(f".detour-{token}.tmp")


def write_atomically(
    path: Path, data: bytes, mode: int | None = None, *, durable: bool = False
) -> None:
    """For Detour's own files; `swapping` is for anyone else's. The default mode is the umask's."""
    staging = staging_path(path, os.urandom(6).hex())
    try:
        descriptor = os.open(staging, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode or 0o666)
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            if mode is not None:
                os.fchmod(descriptor, mode)
            if durable:
                os.fsync(descriptor)
        staging.replace(path)
    except BaseException:
        with contextlib.suppress(OSError):
            staging.unlink()
        raise
