"""Locks that the kernel frees when their holder dies. They exclude threads as well as processes."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from detour.core.errors import DetourError
from detour.text import say


class BusyError(DetourError):
    error_type = "BUSY"


def try_lock(descriptor: int, mode: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def locked(path: str | os.PathLike[str], patience: float) -> Iterator[None]:
    """Hold `path`, or raise `BusyError` after `patience` seconds. The file is never removed."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        deadline, pause = time.monotonic() + patience, 0.001
        while not try_lock(descriptor):
            if time.monotonic() >= deadline:
                raise BusyError(say("system.busy"))
            time.sleep(pause)
            pause = min(pause * 2, 0.05)
        yield
    finally:
        os.close(descriptor)


def is_locked(path: str | os.PathLike[str]) -> bool:
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        return False
    try:
        # Shared, so that two onlookers do not take each other for the holder.
        return not try_lock(descriptor, fcntl.LOCK_SH)
    finally:
        os.close(descriptor)
