"""Copies of files, kept under the hashes of their content, and put back exactly."""

import contextlib
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from detour.core.errors import DetourError
from detour.host import swapping
from detour.host.files import staging_path, write_atomically
from detour.host.swapping import OTHER, FileState, look, same_content
from detour.text import Message, say

MAX_FILE_BYTES = 256 * 2**20


class SavedFiles:
    def __init__(self, folder: Path, *, durable: bool = True) -> None:
        self.folder, self.durable = folder, durable
        self.remarks: list[Message] = []  # where someone's save had to be put
        # Fixed, so that a staging file left by a kill can be found again.
        self._token = hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]

    def save(self, path: Path) -> FileState:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            if path.lstat().st_size > MAX_FILE_BYTES or (state := look(path)) is OTHER:
                message = say("system.cannot_save", path=path, limit=MAX_FILE_BYTES // 2**20)
                raise DetourError(message, "CANNOT_CHECKPOINT")
            is_file = state is not None and "sha256" in state
            return self.keep(path.read_bytes(), state["mode"]) if state and is_file else state
        return None

    def keep(self, data: bytes | None, mode: int | None) -> FileState:
        if data is None:
            return None
        digest = hashlib.sha256(data).hexdigest()
        if not (self.folder / digest).exists():
            write_atomically(self.folder / digest, data, 0o600, durable=self.durable)
        return {"sha256": digest, "mode": mode}

    def load(self, state: FileState) -> bytes | None:
        if state is None or "link" in state:
            return os.fsencode(state["link"]) if state else None
        return self.copy_of(state).read_bytes()

    def copy_of(self, state: FileState) -> Path:
        path = self.folder / Path((state or {}).get("sha256", "")).name
        if state and "sha256" in state and not same_content(look(path), state):
            raise DetourError(say("system.damaged_copy", path=path), "DAMAGED_CHECKPOINT")
        return path

    def put(
        self, path: Path, expected: FileState, new: FileState, content: Path | None = None
    ) -> bool:
        """False if the file is not as expected, and so was left. `content` stands for a copy."""
        self.recover(path, (expected, new))
        staging = staging_path(path, self._token)
        done, kept = swapping.swap(path, expected, new, content or self.copy_of(new), staging)
        self._mention(path, kept)
        return done

    def recover(self, path: Path, known: Iterable[FileState]) -> None:
        """Clear up after a `put` that was cut short."""
        with contextlib.suppress(OSError):
            staging_path(path, self._token).unlink()
        kept = swapping.recover(path, lambda found: any(same_content(found, k) for k in known))
        self._mention(path, kept)

    def _mention(self, path: Path, kept: Path | None) -> None:
        if kept:
            self.remarks.append(say("system.saved_twice", file=path.name, path=kept))

    def lay_out(self, path: Path, data: bytes | None) -> None:
        """A copy under a name that a person can be given."""
        if data is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, data, 0o600, durable=True)
