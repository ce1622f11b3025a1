"""A git command that had done part of its work when it met a lock, and so cannot be repeated."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from detour.core.model import Argv
from detour.core.shell import commands, shell_line
from detour.fix.git.failed_git import FailedGit, failed_git, will_repeat
from detour.fix.proposal import Ending, Fix, Repeat, Situation
from detour.git.calls import current_branch, git, git_dir, operation_in_progress, resolve
from detour.git.stop import unmerged
from detour.host.files import read_if_present
from detour.text import say

_CREATES = {"switch": "-c", "checkout": "-b"}
_STEERS = frozenset({"--continue", "--abort", "--quit", "--skip", "--edit-todo"})
_SIGNS = r"(?:-[ensvqx]*S|--gpg-sign=?)(.*)"
_COMMENT_MARKS = "#%@;:!^"
_RENAMED = r"Branch: renamed refs/heads/(\S+) to refs/heads/(\S+)"


def finishing(situation: Situation, failed: FailedGit, locks: Sequence[Path], fix: Fix) -> Fix:
    """`fix`, followed by what is left of the command in place of the whole."""
    if failed.arguments[:2] == ("stash", "pop") and locks[0].name == "stash.lock":
        # The list is every worktree's, so by now its first entry may be another.
        return _left(fix, ("stash", "drop", *failed.operands[1:]))
    failed = failed if failed.arguments else _opening_switch(situation)
    rest = _new_branch(failed) or _renamed(failed, locks) or _uncommitted(failed, locks)
    if not rest:
        return fix
    first = commands(failed.retry.command)[0] if failed.retry else None
    if not (will_repeat(situation) and first and first.git_arguments == failed.arguments):
        return _left(fix, rest)
    own, step = first.words[: -len(failed.arguments)], situation.step
    argv = (*own, *rest)
    if line := shell_line(step.argv):
        if re.search(r"[$`~]|^\w+=", " ".join(own)) or not (failed.last or failed.rest):
            return _left(fix, rest)
        later = failed.rest and shell_line(failed.rest.argv)
        new = shlex.join(argv) + (f" && {later}" if later else "")
        argv = tuple(new if word == line else word for word in step.argv)
    # Whatever message the commit was to have, git has kept.
    env = {**step.env, "GIT_EDITOR": "true"} if "--continue" in rest else step.env
    return fix._replace(then=Repeat(step._replace(argv=argv, env=env)))


def _opening_switch(situation: Situation) -> FailedGit:
    """Of several git commands, only the first is sure to have been reached."""
    switch = failed_git(situation, *_CREATES)
    verbs = (each.git_arguments for each in commands(situation.step.command) if each.git_arguments)
    return switch if next(verbs, ()) == switch.arguments else FailedGit(switch.cwd, switch.root)


def _left(fix: Fix, rest: Argv) -> Fix:
    note = say("git.half_done", command=shlex.join(("git", *rest)))
    return fix._replace(then=Ending.LEFT, notes=(note,))


def _new_branch(failed: FailedGit) -> Argv:
    """The branch was made. To make it again loses nothing while it stands at its start."""
    option, operands = _CREATES.get(failed.subcommand), failed.operands
    options = {word for word in failed.arguments if word.startswith("-")}
    is_plain = failed.subcommand == "branch" and options <= {"-t", "--track", "-q"}
    if not (option in options or is_plain) or len(operands) not in (1, 2):
        return ()
    name = failed.arguments[failed.arguments.index(option) + 1] if option else operands[0]
    start = next((word for word in operands if word != name), "HEAD")
    tip = resolve(failed.cwd, f"refs/heads/{name}")
    is_at_start = tip and tip == resolve(failed.cwd, f"{start}^{{commit}}")
    if not is_at_start or current_branch(failed.cwd) == name:
        return ()
    if is_plain:
        return ("branch", "--force", *failed.arguments[1:])
    return tuple(word.upper() if word == option else word for word in failed.arguments)


def _renamed(failed: FailedGit, locks: Sequence[Path]) -> Argv:
    """The branch has its new name, and its settings still have the old one."""
    moves = failed.subcommand == "branch" and {"-m", "-M", "--move"} & {*failed.arguments}
    if not moves or not failed.operands or locks[0].name != "config.lock":
        return ()
    log = git(failed.cwd, "log", "-g", "-1", "--format=%gs", f"refs/heads/{failed.operands[-1]}")
    if not (names := re.fullmatch(_RENAMED, log.text)):
        return ()
    settings = git(failed.cwd, "config", "--local", "--name-only", "--list").text.splitlines()
    if not any(key.rpartition(".")[0] == f"branch.{names[1]}" for key in settings):
        return ("branch", "--list", names[2])
    return ("config", "--rename-section", f"branch.{names[1]}", f"branch.{names[2]}")


def _uncommitted(failed: FailedGit, locks: Sequence[Path]) -> Argv:
    """A merge, a pick or a rebase is done but for moving the branch."""
    if not any("/refs/heads/" in str(lock) for lock in locks) or _STEERS & {*failed.arguments}:
        return ()
    operation = operation_in_progress(failed.cwd)
    began_it = failed.subcommand == operation or (
        failed.subcommand == "pull" and operation in ("merge", "rebase")
    )
    if not operation or not began_it or unmerged(failed.cwd):
        return ()
    settings = [] if operation == "rebase" else [*_signing(failed), *_keeping_message(failed.cwd)]
    return (*(word for each in settings for word in ("-c", each)), operation, "--continue")


def _signing(failed: FailedGit) -> list[str]:
    """`--continue` forgets whether the commit was to be signed."""
    for word in reversed(failed.arguments):
        if word == "--no-gpg-sign":
            return ["commit.gpgSign=false"]
        if asked := re.fullmatch(_SIGNS, word):
            return ["commit.gpgSign=true", *([f"user.signingKey={asked[1]}"] if asked[1] else [])]
    return []


def _keeping_message(cwd: Path) -> list[str]:
    """It also drops a line such as `#12 is why`. Only an editor's template has a bare `#`."""
    lines = (read_if_present(git_dir(cwd) / "MERGE_MSG") or b"").splitlines()
    starts = {chr(line[0]) for line in lines if line}
    unused = [mark for mark in _COMMENT_MARKS if mark not in starts]
    is_template = any(mark.encode() in lines for mark in _COMMENT_MARKS)
    return [f"core.commentChar={unused[0]}"] if "#" in starts and unused and not is_template else []
