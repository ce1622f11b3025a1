"""Remove a lock file that a crashed git left behind."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import DetourError
from detour.git.lock_owner import find_owner
from detour.host.files import read_if_present, write_atomically
from detour.store.checkpoint import Checkpoint
from detour.text import say


def identity(lock: Path) -> tuple[int, int] | None:
    """What tells a lock from a later one of the same name."""
    try:
        status = lock.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_ino, status.st_ctime_ns


class RemoveLock(NamedTuple):
    lock: Path
    seen_as: tuple[int, int]
    cwd: Path

    def preview(self, root: Path) -> str:
        return f"$ rm {shlex.quote(os.path.relpath(self.lock, root))}\n"

    def apply(self, checkpoint: Checkpoint) -> None:
        # Consent can take minutes, and git may have been started meanwhile.
        if owner := find_owner(self.lock, self.cwd):
            raise DetourError(say("git.lock_live", lock=self.lock.name, owner=owner), "LOCK_LIVE")
        content = read_if_present(self.lock)
        if content is None:
            return
        if identity(self.lock) != self.seen_as:
            raise DetourError(say("git.lock_replaced", lock=self.lock.name), "LOCK_LIVE")
        # An index lock can hold the only copy of what was being staged, so it is saved.
        saved = checkpoint.folder / f"lock-{len(checkpoint.entries)}"
        write_atomically(saved, content, 0o600, durable=True)
        checkpoint.record("lock", {"lock": str(self.lock), "saved": str(saved)})
        try:
            self.lock.unlink(missing_ok=True)
        except OSError as error:
            message = say("git.lock_stuck", lock=self.lock, error=error.strerror)
            raise DetourError(message) from error


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    lock, content = Path(data["lock"]), Path(data["saved"]).read_bytes()
    try:
        with lock.open("xb") as file:
            file.write(content)
    except FileExistsError:
        if read_if_present(lock) != content:
            raise DetourError(say("git.lock_replaced", lock=lock.name)) from None
