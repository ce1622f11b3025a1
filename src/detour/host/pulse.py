"""A file whose time shows until when Detour was alive, should even its watcher die."""

import contextlib
import os
import threading
from collections.abc import Iterator
from pathlib import Path

_INTERVAL, _MARGIN = 0.1, 0.5  # seconds


@contextlib.contextmanager
def beating(pulse: Path) -> Iterator[None]:
    pulse.touch()
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(_INTERVAL):
            with contextlib.suppress(OSError):
                os.utime(pulse)

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def changed_after(path: Path, pulse: Path) -> bool:
    """Whether a file was written or removed once the pulse had stopped, or it never began."""
    nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
    return not pulse.exists() or nearest.lstat().st_ctime > pulse.stat().st_mtime + _MARGIN
