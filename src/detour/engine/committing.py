"""Fixes under `git commit`: a hook may check the files, but git commits the index."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from detour.catalog.git.restage import stage_again
from detour.core.model import Step
from detour.core.repeating import is_repeatable
from detour.core.shell import Command, commands
from detour.fix.action import Action
from detour.fix.git.failed_git import failed_git, new_commit, place_of, worktree_root
from detour.fix.proposal import Decline, Situation
from detour.git.commit_command import CommitCommand, read_commit, split_arguments
from detour.host.swapping import FileState

_LEAVE_FILES = frozenset({"cd", "export", "set", "true"})
_GIT_LEAVES_FILES = frozenset({"status", "diff", "log", "show", "fetch", "branch", "config"})
_ADDS_IN_PART = frozenset({"p", "i", "e", "N", "n", "--patch", "--interactive", "--edit"}) | {
    "--intent-to-add",
    "--dry-run",
}


def unstaged_files(step: Step, cwd: Path) -> frozenset[Path] | None:
    """The files that will not be wholly staged when the step commits; None if it does not."""
    every = commands(step.command)
    at = _first_commit(every)
    if at is None or (root := worktree_root(place_of(step.command, at, cwd))) is None:
        return None
    commit = CommitCommand(root, root)
    unstaged = commit.unstaged()
    for earlier, command in enumerate(every[:at]):
        if command.git_verb == "add":
            unstaged -= _added(commit._replace(cwd=place_of(step.command, earlier, cwd)), command)
        elif not _leaves_files(command):
            unstaged |= commit.staged()  # it may edit any of them
    return frozenset(unstaged)


def _first_commit(every: Sequence[Command]) -> int | None:
    return next((n for n, each in enumerate(every) if each.git_verb == "commit"), None)


def _added(place: CommitCommand, add: Command) -> set[Path]:
    flags, paths = split_arguments(add.git_arguments)
    if not flags.isdisjoint(_ADDS_IN_PART):
        return set()
    everything = not paths and not flags.isdisjoint({"A", "u", "--all", "--update"})
    return place._replace(everything=everything, paths=paths).taken_from_files()


def _leaves_files(command: Command) -> bool:
    arguments = command.git_arguments
    return arguments[0] in _GIT_LEAVES_FILES if arguments else command.program in _LEAVE_FILES


def stopped_before_committing(situation: Situation, retry: Step) -> bool:
    """Whether all that ran of `retry` may run again, since its commit was never made.

    In `pytest && git commit && git push` either of the first two may have failed, so neither
    can be skipped. What follows the commit has not run, whatever it is.
    """
    every = commands(retry.command)
    at = _first_commit(every)
    if at is None or any(each.then not in ("&&", "|", "") for each in every[at:]):
        return False
    if ">>" in retry.command or new_commit(situation, failed_git(situation, "commit")) != "":
        return False
    ran = " && ".join(shlex.join(each.words) for each in every[: at + 1])
    return is_repeatable(ran, situation.findings)


def restage(
    situation: Situation, changed: Mapping[Path, FileState]
) -> tuple[Action, ...] | Decline:
    """The actions that get a fix's changes into the commit that is about to be repeated."""
    failed = failed_git(situation, "commit")
    if failed.root is None or situation.unstaged_before is None:
        return ()
    commit = read_commit(failed.cwd, failed.root, failed.arguments)
    return stage_again(commit, changed, situation.unstaged_before)
