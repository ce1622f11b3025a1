"""Detour's own runs that ended since the hook last looked: those of the shell functions, mostly.

A run that simply passed is no news, and finding that out imports nothing.
"""

import contextlib
import os
import time

from detour.agents.events import Event, Ran, ends_of_file
from detour.agents.streaks import Streak, Streaks
from detour.store.state import find_root, names_in, state_folders

_NEWEST = 32  # runs that are looked at in one worktree
_FIRST_LOOK_NS = 600 * 10**9  # how far back a session looks in a worktree that is new to it
_READ = 2**20


def start_afresh(event: Event, root: str) -> None:
    if state_folders(root):
        _last_look(event, root).write(Streak())


def eventful_runs(event: Ran, root: str) -> list[tuple[str, str]]:
    """The worktree and the folder of each run that met a failure. Each is given once."""
    return [(each, run) for each in _worktrees(event, root) for run in _runs_in(event, each)]


def _runs_in(event: Ran, root: str) -> list[str]:
    runs = (f"{s}/runs/{name}" for s in state_folders(root) for name in names_in(f"{s}/runs"))
    if not (newest := sorted(runs, key=os.path.basename)[-_NEWEST:]):
        return []
    looks, found = _last_look(event, root), []
    since = last.written_ns if (last := looks.read()) else time.time_ns() - _FIRST_LOOK_NS
    for run in newest:
        with contextlib.suppress(OSError):
            if os.stat(f"{run}/journal.jsonl").st_mtime_ns > since:
                journal = ends_of_file(f"{run}/journal.jsonl", _READ)
                has = [f'"event":"{name}"' in journal for name in ("failure", "run-end", "undo")]
                if has == [True, True, False]:
                    found.append(run)
    if found:
        with contextlib.suppress(OSError):
            looks.write(Streak())
    return found


def _last_look(event: Event, root: str) -> Streaks:
    return Streaks(root, f"looked {event.session}")


def _worktrees(event: Ran, root: str) -> list[str]:
    """The agent's, and any that the command may have moved to."""
    words = event.command.translate(str.maketrans(";&|(", "    ")).split()
    named = [words[at + 1] for at, word in enumerate(words[:-1]) if word in ("cd", "pushd", "-C")]
    if any(mark in name for name in named for mark in "'\"\\"):
        from detour.core.shell import directory_of

        named = [directory_of(event.command)]
    folders = (os.path.join(event.directory, os.path.expanduser(name)) for name in ["", *named])
    return list(dict.fromkeys([root, *map(find_root, filter(os.path.isdir, folders))]))
