"""Commit files as they are, with the user's hooks, or leave the index as it was."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from detour.core.errors import DetourError
from detour.git.calls import GitError, git, git_paths, git_text
from detour.git.uncommitted import MAX_NAMED
from detour.text import say

_KNOWN = ("--cached", "--others", "--exclude-standard")


def commit_files(root: Path, message: str, names: Sequence[str]) -> None:
    """Commit these files and folders, or with none, every change. No change makes no commit."""
    pathspecs = [f":(literal){name}" for name in names] or ["."]
    for name, pathspec in zip(names, pathspecs, strict=False):
        if not git_paths(root, "ls-files", *_KNOWN, "--", pathspec) and not _in_head(root, name):
            raise DetourError(say("sync.no_such_file", path=name), "NO_SUCH_FILE")
    status = ("--porcelain", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
    rows = git_paths(root, "status", *status, "--", *pathspecs)
    if unmerged := [row[3:] for row in rows if "U" in row[:2] or row[:2] in ("AA", "DD")]:
        raise DetourError(say("git.conflict", files=unmerged[:MAX_NAMED]))
    # A sync leaves a submodule's checkout behind: committing that would undo someone's update.
    rows = [row for row in rows if not _is_unasked_submodule(root, row, names)]
    if not rows:
        return
    # `commit --only` stages by itself and rolls that back, but takes only files that git knows.
    new = [row[3:] for row in rows if row.startswith("??")]
    if new:
        _with_paths(root, new, "add", "--intent-to-add")
    changed = [row[3:] for row in rows]
    try:
        _with_paths(root, changed, "commit", "--quiet", "--only", "-m", message)
    except GitError:
        if new:
            _with_paths(root, new, "rm", "--cached", "--quiet", "--force")
        raise
    with suppress(GitError):  # `--only` leaves the index without what a hook staged
        _with_paths(root, changed, "reset", "--quiet")


def _is_unasked_submodule(root: Path, row: str, names: Sequence[str]) -> bool:
    name, is_staged = row[3:].rstrip("/"), row[1] == " "
    return not is_staged and name not in names and (root / name / ".git").exists()


def _in_head(root: Path, name: str) -> bool:
    return git(root, "cat-file", "-e", f"HEAD:{name}").ok


def _with_paths(root: Path, names: list[str], command: str, *args: str) -> None:
    listing = os.fsencode("".join(f":(literal){name}\0" for name in names))
    git_text(root, command, *args, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=listing)
