"""Detour's own calls to git: in English, never prompting, and taking no optional lock."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from detour.core.errors import DetourError
from detour.core.shell import Command
from detour.host.programs import Completed, run_tool
from detour.text import say

if TYPE_CHECKING:  # an agent's hook imports this module, and has a time budget
    from pathlib import Path

_QUIET = {
    "LANGUAGE": "en",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GIT_EDITOR": "true",
    "GIT_OPTIONAL_LOCKS": "0",
}
# A hook exports these for its own repository; here `cwd` alone says which one is meant.
LOCATORS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
# For a patch of just the changed lines, whatever the user's settings for diffs.
CHANGED_LINES = (
    "-U0",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--no-prefix",
    "--no-relative",
)
LOCKED = re.compile(r"Unable to create '([^\n]{1,4096}?\.lock)': File exists")


class GitError(DetourError):
    error_type = "GIT_FAILED"


def git(
    cwd: str | Path,
    *args: str | Path,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> Completed:
    """Run git, with `env` laid over Detour's environment."""
    inherited = {name: value for name, value in os.environ.items() if name not in LOCATORS}
    whole = {**inherited, **_QUIET, **(env or {})}
    return run_tool(["git", *args], cwd, env=whole, stdin=stdin, timeout=timeout)


def git_text(
    cwd: Path, *args: str | Path, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> str:
    """The output of a git command that has to work."""
    done = git(cwd, *args, stdin=stdin, env=env)
    if not done.ok:
        raise failure(Command(("git", *map(str, args))).git_verb, done)
    return done.text


def failure(subcommand: str, done: Completed) -> GitError:
    if lock := LOCKED.search(done.output):
        return GitError(say("git.locked", lock=lock[1]))
    return GitError(say("system.git_failed", command=subcommand, output=done.output.strip()[-600:]))


def git_paths(cwd: Path, command: str, *args: str | Path) -> list[str]:
    """The paths that a listing command prints, whatever characters they hold."""
    return git_text(cwd, command, "-z", *args).split("\0")[:-1]


def resolve(cwd: str | Path, revision: str) -> str | None:
    """The object that a revision names, if it names one."""
    done = git(cwd, "rev-parse", "--verify", "--quiet", "--end-of-options", revision)
    return done.text if done.ok else None


def current_branch(cwd: str | Path) -> str | None:
    done = git(cwd, "symbolic-ref", "--quiet", "HEAD")
    return done.text.removeprefix("refs/heads/") if done.ok else None


def git_dir(cwd: Path) -> Path:
    """This worktree's own git directory."""
    from pathlib import Path

    return Path(git_text(cwd, "rev-parse", "--absolute-git-dir"))


def operation_in_progress(cwd: Path) -> str | None:
    """The git command that is waiting to be continued or aborted."""
    folder = git_dir(cwd)
    markers = {
        "rebase-apply/applying": "am",
        "rebase-apply": "rebase",
        "rebase-merge": "rebase",
        "MERGE_HEAD": "merge",
        "CHERRY_PICK_HEAD": "cherry-pick",
        "REVERT_HEAD": "revert",
        "BISECT_LOG": "bisect",
    }
    return next((name for marker, name in markers.items() if (folder / marker).exists()), None)


def is_pushed(cwd: Path, commit: str) -> bool:
    """Whether any remote-tracking branch holds the commit."""
    return bool(git_text(cwd, "for-each-ref", "--count=1", "--contains", commit, "refs/remotes"))
