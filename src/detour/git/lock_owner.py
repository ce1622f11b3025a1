"""Who may own one of git's lock files.

Git writes no pid into a lock, and keeps it closed while a hook or an editor runs. So any git
process at work in the repository counts as the owner, and so does any doubt, such as a view
that leaves some of the machine's processes out.
"""

import os
import shlex
import sys
import time
from itertools import pairwise
from pathlib import Path

import psutil

from detour.core.shell import Command
from detour.git.calls import git
from detour.text import Message, say

# Editors keep these running for hours, and they take no lock.
_BYSTANDERS = frozenset({"fsmonitor--daemon", "cat-file"})
_LOOKS = 60  # a process shows nothing of itself for a moment as it starts and as it ends
_LOCATING_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
# Linux gives the machine's own namespaces these fixed numbers. From any other, processes outside
# are either not listed (pid) or closed to inspection (user).
_OUTERMOST = {"pid": 0xEFFFFFFC, "user": 0xEFFFFFFD}


def find_owner(lock: Path, cwd: Path) -> Message | None:
    """Why a lock of the repository at `cwd` may be in use; None if nothing can own it."""
    lock = Path(os.path.realpath(lock))
    try:
        user = lock.stat().st_uid
    except FileNotFoundError:
        return None
    if os.geteuid() not in (0, user):
        return say("git.owner_other_user")
    if not sees_every_process():
        return say("doctor.owner_out_of_sight")
    places = _places(cwd)
    for process in psutil.process_iter():
        try:
            if reason := _claim(process, lock, user, places):
                return reason
        except psutil.NoSuchProcess:
            continue
        except psutil.AccessDenied:
            continue  # not even its name shows, so it is not this user's
    return None


def sees_every_process() -> bool:
    """No container is exempt: from inside, nothing shows who else has the repository mounted."""
    try:
        psutil.Process(1).name()  # `hidepid` hides it, as does a sandbox that withholds the list
        return sys.platform != "linux" or all(
            os.stat(f"/proc/self/ns/{name}").st_ino == number
            for name, number in _OUTERMOST.items()
            if name in os.listdir("/proc/self/ns")  # a kernel may be built without them
        )
    except (psutil.Error, OSError):
        return False


def why_kept(lock: Path) -> Message:
    """What to do about a lock whose owner would be out of sight."""
    return say("doctor.lock_out_of_sight", lock=lock, command=shlex.join(("rm", str(lock))))


def _places(cwd: Path) -> list[Path]:
    """The git directory and every worktree: they share their refs."""
    asked = ("--path-format=absolute", "--git-common-dir", "--show-toplevel")
    own = git(cwd, "rev-parse", *asked).text.splitlines()
    listed = git(cwd, "worktree", "list", "--porcelain").text.splitlines()
    others = [line.removeprefix("worktree ") for line in listed if line.startswith("worktree ")]
    return [Path(os.path.realpath(place)) for place in (str(cwd), *own, *others)]


def _claim(process: psutil.Process, lock: Path, user: int, places: list[Path]) -> Message | None:
    name, could_own = process.name(), process.uids().effective == user
    is_git = name == "git" or name.startswith("git-")
    for _ in range(_LOOKS):
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        try:
            if is_git and _works_in(process, places):
                return say("git.owner_git", pid=process.pid)
            is_open = any(file.path == str(lock) for file in process.open_files())
            return say("git.owner_open", pid=process.pid, program=name) if is_open else None
        except psutil.AccessDenied:
            if not (is_git and could_own):
                return None
        time.sleep(0.05)
    return say("git.owner_hidden", pid=process.pid)


def _works_in(process: psutil.Process, places: list[Path]) -> bool:
    words = process.cmdline()
    if _is_bystander(words):
        return False
    cwd, env = process.cwd(), process.environ()
    if not cwd or not words:
        raise psutil.AccessDenied(process.pid)
    named = [env[name] for name in _LOCATING_VARIABLES if name in env]
    named += [word.partition("=")[2] for word in words if word.startswith("--git-dir=")]
    named += [value for option, value in pairwise(words) if option == "--git-dir"]
    paths = (Path(os.path.realpath(os.path.join(cwd, path))) for path in (".", *named))
    return any(path.is_relative_to(place) for path in paths for place in places)


def _is_bystander(words: list[str]) -> bool:
    arguments = Command(("git", *words[1:])).git_arguments
    return bool(arguments) and arguments[0] in _BYSTANDERS
