"""A check reads the files, but git commits the index and pushes commits.

So a repaired check could let the unfixed code through. A message from here says why git must wait.
"""

import contextlib
import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from detour.core.repeating import is_git_only
from detour.core.shell import Command, command_line, commands
from detour.fix.git.failed_git import place_of, worktree_root
from detour.fix.git.hollow_merge import hollow_merge
from detour.git.calls import git
from detour.git.index import staged_now
from detour.git.uncommitted import MAX_NAMED
from detour.store.checkpoint import Checkpoint
from detour.store.history import StoredRun
from detour.text import Message, say


def fixed_by(run_folder: str, root: str) -> set[Path]:
    """The files that a run's fixes changed, also before a resume; a rebase's are in commits."""
    ends = StoredRun(run_folder).all("detour-end")
    kept = (end for end in ends if end.get("detour_id") != "upstream-sync")
    return {Path(root, name) for end in kept for name in end.get("changed", ())}


def of_push(line: str, cwd: Path, fixed: Collection[Path]) -> Message | None:
    """For a line that pushes without committing first."""
    for at, command in enumerate(commands(line)):
        if command.git_verb == "commit":
            break
        if command.git_verb == "push":
            return _uncommitted(place_of(line, at, cwd), fixed)
    return None


def of_merge(line: str, cwd: Path) -> Message | None:
    """For a line that would commit a merge in which nothing was merged."""
    for at, command in enumerate(commands(line)):
        if command.git_verb == "commit" or command.git_arguments[:2] == ("merge", "--continue"):
            root = worktree_root(place_of(line, at, cwd))
            commit = root and hollow_merge(root)
            return say("git.hollow_merge", commit=commit[:12]) if commit else None
    return None


def staged_since(before: Mapping[str, str], checkpoint: Checkpoint) -> Message | None:
    """For a commit that is about to be repeated: it must gain the fix, and nothing else."""
    own = (data["after"] for kind, data in checkpoint.entries.values() if kind == "staging")
    changed = {name for name, _ in staged_now(checkpoint.root).items() ^ before.items()}
    others = sorted(changed.difference(*own, (each.name for each in checkpoint.changed_files())))
    return say("git.staged_meanwhile", files=others[:MAX_NAMED]) if others else None


def of_hooked_git(line: str, cwd: Path, fixed: Collection[Path]) -> Message | None:
    """For a line of git alone that failed a check, as `git merge --continue` or an alias may."""
    every = commands(line)
    if not every or not is_git_only(line):
        return None
    return _unstaged(place_of(line, len(every) - 1, cwd), fixed)


def of_calling_git(cwd: Path, fixed: Collection[Path]) -> Message | None:
    """For a run that one of git's hooks started."""
    verb = ""
    for caller in _callers():
        if any("lint-staged" in word for word in caller.words[:2]):
            return None  # it stages what its tasks change, and takes that back if one fails
        if verb := caller.git_verb:
            break
    if verb == "push":
        return _uncommitted(cwd, fixed)
    return _unstaged(cwd, fixed) if verb in ("commit", "merge") else None


def _callers() -> Iterable[Command]:
    import psutil

    with contextlib.suppress(psutil.Error):
        for parent in psutil.Process().parents():
            yield Command(tuple(parent.cmdline()))


def _uncommitted(cwd: Path, fixed: Collection[Path]) -> Message | None:
    left = [name for _, name in _status(cwd, fixed)]
    return say("run.not_in_push", files=left[:MAX_NAMED]) if left else None


def _unstaged(cwd: Path, fixed: Collection[Path]) -> Message | None:
    left = [name for state, name in _status(cwd, fixed) if state[1] != " "]
    if not left:
        return None
    return say("run.not_in_commit", command=command_line(["git", "add", "--", *left]))


def _status(cwd: Path, fixed: Collection[Path]) -> list[tuple[str, str]]:
    """Git's two letters for each fixed file that has any, and its path from `cwd`."""
    if (root := worktree_root(cwd)) is None:
        return []
    # Under `git commit -a`, a hook is given the index that will be committed.
    index = {"GIT_INDEX_FILE": path} if (path := os.environ.get("GIT_INDEX_FILE")) else None
    options = ("-z", "--porcelain", "--no-renames", "--untracked-files=all")
    rows = git(root, "status", *options, env=index).text.split("\0")[:-1]
    states = ((row[:2], root / row[3:]) for row in rows)
    return [(state, os.path.relpath(file, cwd)) for state, file in states if file in fixed]
