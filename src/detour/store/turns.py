"""One writer at a time in a worktree."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator

from detour.core.errors import DetourError
from detour.host import marks
from detour.host.file_locks import BusyError, locked
from detour.store.state import state_folder
from detour.text import Message, say

PATIENCE = 1800.0  # the holder may be waiting for a long test suite to verify its fix
_QUIET_WAIT = 1.0


@contextlib.contextmanager
def writing(root: str, tell: Callable[[Message], None] = lambda _: None) -> Iterator[None]:
    path = os.path.join(state_folder(root), "write.lock")
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked(path, 0))
        except BusyError:
            with open(path) as file:
                holder = file.read()
            if holder in marks.inherited():  # the holder started this process, and waits for it
                yield
                return
            try:
                stack.enter_context(locked(path, _QUIET_WAIT))
            except BusyError:
                tell(say("run.waiting"))
                stack.enter_context(locked(path, PATIENCE))
        with contextlib.suppress(OSError), open(path, "w") as file:
            file.write(marks.current.get())
        yield


def note_repair(root: str, run_id: str) -> None:
    with contextlib.suppress(OSError), open(_stamp(root), "w") as file:
        file.write(f"{run_id} {time.time()}")


def repaired_by_another(root: str, run_id: str, since: float) -> bool:
    try:
        with open(_stamp(root)) as file:
            author, moment = file.read().split()
        return author != run_id and float(moment) > since
    except (OSError, ValueError, DetourError):
        return False


def _stamp(root: str) -> str:
    return os.path.join(state_folder(root), "last-repair")
