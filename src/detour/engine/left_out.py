"""A check reads the files, but git commits the index and pushes commits.

So a repaired check could let the unfixed code through. A message from here says why git must wait.
"""

import contextlib
import os
from collections.abc import Collection, Iterable
from pathlib import Path

from detour.core.shell import Command, command_line, commands
from detour.system.git import git
from detour.system.history import StoredRun
from detour.system.uncommitted import MAX_NAMED
from detour.text import Message, say


def fixed_by(run_folder: str) -> set[str]:
    """The files that a run's fixes changed, also before a resume; a rebase's are in commits."""
    ends = StoredRun(run_folder).all("detour-end")
    kept = (end for end in ends if end.get("detour_id") != "upstream-sync")
    return {name for end in kept for name in end.get("changed", ())}


def of_push(line: str, root: Path, fixed: Collection[str]) -> Message | None:
    """For a line that pushes without committing first."""
    verbs = (_verb(each) for each in commands(line))
    first = next((verb for verb in verbs if verb in ("commit", "push")), None)
    return _uncommitted(root, fixed) if first == "push" else None


def of_calling_git(root: Path, cwd: str, fixed: Collection[str]) -> Message | None:
    """For a run that one of git's hooks started."""
    if "GIT_EXEC_PATH" not in os.environ:
        return None
    verb = ""
    for caller in _callers():
        if any("lint-staged" in word for word in caller.words[:2]):
            return None  # it stages what its tasks change, and takes that back if one fails
        if verb := _verb(caller):
            break
    if verb == "push":
        return _uncommitted(root, fixed)
    return _unstaged(root, cwd, fixed) if verb == "commit" else None


def _verb(command: Command) -> str:
    return "".join(command.git_arguments[:1])


def _callers() -> Iterable[Command]:
    import psutil

    with contextlib.suppress(psutil.Error):
        for parent in psutil.Process().parents():
            yield Command(tuple(parent.cmdline()))


def _uncommitted(root: Path, fixed: Collection[str]) -> Message | None:
    rows = git(root, "status", "-z", "--porcelain", "--no-renames", "--untracked-files=all").text
    left = sorted({row[3:] for row in rows.split("\0")}.intersection(fixed))
    return say("run.not_in_push", files=left[:MAX_NAMED]) if left else None


def _unstaged(root: Path, cwd: str, fixed: Collection[str]) -> Message | None:
    index = {"GIT_INDEX_FILE": path} if (path := os.environ.get("GIT_INDEX_FILE")) else None
    names = git(root, "diff", "--name-only", "-z", env=index).text.split("\0")
    left = [os.path.relpath(root / name, cwd) for name in sorted({*names}.intersection(fixed))]
    command = command_line(["git", "add", "--patch", "--", *left])
    return say("run.not_in_commit", command=command) if left else None
