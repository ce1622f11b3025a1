"""Which files' last edit failed. A named session keeps this on disk, for other processes."""

import contextlib
import hashlib
import os
import threading
import time
from pathlib import Path

from detour.store.state import state_folder, state_folders

KEPT_SECONDS = 7 * 24 * 3600
_FOLDER = "failed-edits"


class FailuresInMemory:
    def __init__(self) -> None:
        self._failed: set[Path] = set()
        self._lock = threading.Lock()

    def is_second(self, path: Path) -> bool:
        """Count a failure. The second in a row starts the count again."""
        with self._lock:
            self._failed ^= {path}
            return path not in self._failed

    def reset(self, path: Path) -> None:
        with self._lock:
            self._failed.discard(path)


class FailuresOnDisk:
    """An empty file stands for one failure. Making or removing it is atomic, so needs no lock."""

    def __init__(self, root: Path, session: str) -> None:
        self._root = root
        self._session = session

    def is_second(self, path: Path) -> bool:
        folder = Path(state_folder(self._root, _FOLDER))
        _prune(folder)
        try:
            (folder / self._name(path)).touch(0o600, exist_ok=False)
        except FileExistsError:
            self.reset(path)
            return True
        return False

    def reset(self, path: Path) -> None:
        for folder in state_folders(self._root):
            with contextlib.suppress(OSError):
                Path(folder, _FOLDER, self._name(path)).unlink()

    def _name(self, path: Path) -> str:
        return hashlib.sha256(os.fsencode(f"{self._session}\0{path}")).hexdigest()


def _prune(folder: Path) -> None:
    for mark in folder.iterdir():
        with contextlib.suppress(FileNotFoundError):
            if mark.stat().st_mtime < time.time() - KEPT_SECONDS:
                mark.unlink()
