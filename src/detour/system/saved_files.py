"""Copies of files, kept under the hashes of their content, and put back exactly."""

import contextlib
import hashlib
import os
import stat
from pathlib import Path
from typing import Any

from detour.core.errors import DetourError
from detour.system.files import staging_path, write_atomically
from detour.text import say

# {"sha256": ..., "mode": ...} for a file, {"link": ...} for a symbolic link, None for nothing.
FileState = dict[str, Any] | None
MAX_FILE_BYTES = 256 * 2**20


def same_content(one: FileState, other: FileState) -> bool:
    return all((one or {}).get(key) == (other or {}).get(key) for key in ("sha256", "link"))


class SavedFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Fixed, so that a staging file left by a kill can be found again.
        self._token = hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]

    def look(self, path: Path) -> FileState:
        return _read(path)[0]

    def save(self, path: Path) -> FileState:
        state, data = _read(path)
        return self.keep(data, state["mode"]) if state and data is not None else state

    def keep(self, data: bytes | None, mode: int | None) -> FileState:
        if data is None:
            return None
        digest = hashlib.sha256(data).hexdigest()
        if not (self.folder / digest).exists():
            write_atomically(self.folder / digest, data, 0o600, durable=True)
        return {"sha256": digest, "mode": mode}

    def load(self, state: FileState) -> bytes | None:
        if state is None or "link" in state:
            return os.fsencode(state["link"]) if state else None
        path = self.folder / Path(state["sha256"]).name
        data = path.read_bytes()
        if hashlib.sha256(data).hexdigest() != state["sha256"]:
            raise DetourError(say("system.damaged_copy", path=path), "DAMAGED_CHECKPOINT")
        return data

    def put(self, path: Path, state: FileState) -> None:
        if state is None:
            path.unlink(missing_ok=True)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        if "link" in state:
            self.discard_staging(path)
            staging_path(path, self._token).symlink_to(state["link"])
            staging_path(path, self._token).replace(path)
            return
        old = path.stat() if path.exists() else None
        write_atomically(path, self.load(state) or b"", state["mode"], token=self._token)
        new = path.stat()
        # Python, pytest and mypy trust their caches while the size and whole seconds are equal.
        if old and old.st_size == new.st_size and int(new.st_mtime) <= int(old.st_mtime):
            os.utime(path, (new.st_atime, int(old.st_mtime) + 1))

    def discard_staging(self, path: Path) -> None:
        with contextlib.suppress(OSError):
            staging_path(path, self._token).unlink()


def _read(path: Path) -> tuple[FileState, bytes | None]:
    try:
        found = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None, None
    if stat.S_ISLNK(found.st_mode):
        return {"link": os.readlink(path)}, None
    if not stat.S_ISREG(found.st_mode) or found.st_size > MAX_FILE_BYTES:
        limit = MAX_FILE_BYTES // 2**20
        raise DetourError(say("system.cannot_save", path=path, limit=limit), "CANNOT_CHECKPOINT")
    data = path.read_bytes()
    return {"sha256": hashlib.sha256(data).hexdigest(), "mode": stat.S_IMODE(found.st_mode)}, data
