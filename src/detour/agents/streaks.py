"""What keeps failing in one agent's session: a small file for each command or edited file."""

import contextlib
import json
import os
import time

from detour.store.state import names_in, short_hash, state_folder, state_folders

KEPT_SECONDS = 7 * 24 * 3600
# In place of a session: the commands that have a notice. Asking `notices` takes a slow import.
NOTICED = "noticed"
STOP = "stop"  # in place of a command: why the turn must end, kept for an event that can end it
_FOLDER, _FIRED = "streaks", "hooks"


class Streak:
    def __init__(self, fingerprint: str = "", began: str = "") -> None:
        self.fingerprint, self.began = fingerprint, began
        self.length = 1
        self.listing = ""  # of the worktree at the last failure
        self.written_ns = 0  # by the file system's clock, which is behind the process's


class Streaks:
    def __init__(self, root: str, session: str) -> None:
        self._root, self._prefix = root, short_hash(session)

    def read(self, *subject: str) -> Streak | None:
        for path in self._paths(subject):
            with contextlib.suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
                fingerprint, began, length, listing = map(str, json.load(file))
                streak = Streak(fingerprint, began)
                streak.length, streak.listing = int(length), listing
                streak.written_ns = os.fstat(file.fileno()).st_mtime_ns
                return streak
        return None

    def write(self, streak: Streak, *subject: str) -> None:
        """A torn file only reads as no streak, so this needs no lock."""
        folder = state_folder(self._root, _FOLDER)
        with open(os.path.join(folder, self._name(subject)), "w") as file:
            json.dump([streak.fingerprint, streak.began, streak.length, streak.listing], file)

    def end(self, *subject: str) -> bool:
        """Whether there was a streak."""
        paths = list(filter(os.path.exists, self._paths(subject)))
        for path in paths:
            _remove(path)
        return bool(paths)

    def end_all(self) -> None:
        for state in state_folders(self._root):
            for name in names_in(os.path.join(state, _FOLDER)):
                if name.startswith(self._prefix):
                    _remove(os.path.join(state, _FOLDER, name))

    def _name(self, subject: tuple[str, ...]) -> str:
        return self._prefix + short_hash("\0".join(subject))

    def _paths(self, subject: tuple[str, ...]) -> list[str]:
        name = self._name(subject)
        return [os.path.join(state, _FOLDER, name) for state in state_folders(self._root)]


def note_fired(root: str, agent: str) -> None:
    """The first failure of each day also clears old streaks away."""
    if time.gmtime(last_fired(root, agent))[:3] != time.gmtime()[:3]:
        _prune(state_folder(root, _FOLDER))
    with open(os.path.join(state_folder(root, _FIRED), agent), "w"):
        pass


def last_fired(root: str, agent: str) -> float:
    """When this agent's hook last saw a failure in the worktree; 0 if it never has."""
    marks = (os.path.join(state, _FIRED, agent) for state in state_folders(root))
    return max((os.path.getmtime(mark) for mark in marks if os.path.exists(mark)), default=0)


def _prune(folder: str) -> None:
    oldest = time.time() - KEPT_SECONDS
    for name in names_in(folder):
        with contextlib.suppress(OSError):
            if os.path.getmtime(path := os.path.join(folder, name)) < oldest:
                os.unlink(path)


def _remove(path: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(path)
