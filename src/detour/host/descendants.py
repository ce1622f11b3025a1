"""Find and end the processes that a step started. They are found by ancestry, never by name."""

import contextlib
import os
import signal
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import psutil

from detour.host import marks

GRACE = 2.0
_ROUNDS = 5
_MOST_LISTED = 5
_SAME_MOMENT = 3.0  # seconds


def family(pid: int | None = None, mark: str = "") -> list[psutil.Process]:
    """Live processes that carry a unit's mark, are `pid` or in its session, or descend from one.

    macOS hides the environment of its own programs, `sh` and `sleep` among them. So a session
    counts too, where its leader does: all its members descend from that one.
    """
    found: dict[int, psutil.Process] = {}
    children: dict[int, list[psutil.Process]] = {}
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            session = os.getsid(process.pid)
            for ancestor in {process.ppid(), session} - {process.pid}:
                children.setdefault(ancestor, []).append(process)
            if pid in (process.pid, session) or _carries(process, mark):
                found[process.pid] = process
    waiting = list(found)
    while waiting:
        fresh = [child for child in children.pop(waiting.pop(), []) if child.pid not in found]
        found.update((child.pid, child) for child in fresh)
        waiting += (child.pid for child in fresh)
    found.pop(os.getpid(), None)
    return list(filter(is_alive, found.values()))


def _carries(process: psutil.Process, mark: str) -> bool:
    return bool(mark) and mark in process.environ().get(marks.VARIABLE, "").split()


def is_same_session(session: int, mark: str, began: float) -> bool:
    """Whether this is still the session of a step that began then, and hides a member's mark.

    Its number may have been given out again since, but not while one of its members lived.
    """
    members = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if os.getsid(process.pid) == session:
                is_early = abs(process.create_time() - began) < _SAME_MOMENT
                members.append((is_early or _carries(process, mark), not process.environ()))
    return any(is_ours for is_ours, _ in members) and any(hides for _, hides in members)


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def end(find: Callable[[], list[psutil.Process]]) -> None:
    """TERM, then KILL; and look again, for a process may start another as it goes."""
    for round_number in range(_ROUNDS):
        if not (processes := find()):
            return
        for number in (signal.SIGTERM, signal.SIGKILL)[round_number > 0 :]:
            _send(processes, number)
            deadline = time.monotonic() + GRACE
            while any(map(is_alive, processes)) and time.monotonic() < deadline:
                time.sleep(0.005)


def _send(processes: Iterable[psutil.Process], number: int) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.send_signal(number)


def command_of(process: psutil.Process) -> str:
    try:
        return " ".join(process.cmdline())[:120] or process.name()
    except psutil.Error:
        return "?"


def listed(processes: list[psutil.Process]) -> list[str]:
    """The first few, each as `command (PID n)`."""
    return [f"{command_of(each)} (PID {each.pid})" for each in processes[:_MOST_LISTED]]


def port_holder(port: int) -> str | None:
    """The process that listens on a port, as `command (pid)`, if the system will tell."""
    with contextlib.suppress(psutil.Error):
        for pid, local, remote in _connections():
            if pid and local and local.port == port and not remote:
                return listed([psutil.Process(pid)])[0]
    return None


def _connections() -> Iterator[tuple[int | None, Any, Any]]:
    try:
        yield from ((each.pid, each.laddr, each.raddr) for each in psutil.net_connections("inet"))
    except psutil.AccessDenied:  # macOS lists them all for root alone, but one's own for anyone
        for process in psutil.process_iter():
            own = []
            with contextlib.suppress(psutil.Error, OSError):
                own = process.net_connections("inet")
            yield from ((process.pid, each.laddr, each.raddr) for each in own)
