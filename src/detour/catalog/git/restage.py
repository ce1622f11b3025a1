"""A commit hook rewrote files: stage them again and commit once.

A file is staged again only if it was wholly staged before, so that the commit never gains a
change that its author left out.
"""

import os
import shlex
from collections.abc import Iterable, Mapping
from itertools import takewhile
from pathlib import Path

from detour.core.model import Argv
from detour.core.repeating import is_repeatable
from detour.core.shell import commands
from detour.core.tools import tool
from detour.diagnose.status import works_with_git
from detour.fix.action import Action
from detour.fix.git.failed_git import failed_git, new_commit, repeat_by_hand, will_repeat
from detour.fix.git.staging import StageFiles
from detour.fix.proposal import Decline, Fix, Proposal, Repeat, Situation
from detour.git.commit_command import CommitCommand, read_commit
from detour.git.uncommitted import MAX_NAMED
from detour.host.swapping import FileState, look
from detour.text import say

_READS_FILES = frozenset({"-a", "--all-files", "--files"})


def propose(situation: Situation) -> Proposal:
    if not works_with_git(commands(situation.step.command)):
        return _hooks_again(situation)
    failed = failed_git(situation, "commit")
    if failed.root is None or not failed.arguments or situation.baseline is None:
        return None
    if (made := new_commit(situation, failed)) != "":
        return Decline(say("git.committed_rest_left", commit=made)) if made else None
    commit = read_commit(failed.cwd, failed.root, failed.arguments)
    edited, taken = commit.unstaged(), commit.taken_from_files()
    rewritten = edited - situation.baseline.unstaged
    # In a file that already had unstaged changes, the hook's cannot be told from the author's.
    suspects = rewritten or edited & (commit.staged() | taken)
    if not suspects:
        return None
    actions = stage_again(
        commit, {path: look(path) for path in suspects}, situation.baseline.unstaged
    )
    if isinstance(actions, Decline):
        return actions
    if failed.retry is None:
        return repeat_by_hand(failed)
    return Fix(
        say("git.restage", files=_names(commit, suspects)[:MAX_NAMED]),
        actions,
        situation.of_kind("hook-modified-files"),
        then=Repeat(None if _follows_a_check(situation) else failed.retry),
    )


def _hooks_again(situation: Situation) -> Fix | None:
    """With no commit there is nothing to stage, and hooks that read the files now pass."""
    line = commands(situation.step.command)
    managers = [each.argv for each in line if tool(each.program).role == "hooks"]
    if any(_READS_FILES.isdisjoint(argv) for argv in managers):
        return None  # it would look at what is staged again
    if not will_repeat(situation) or not is_repeatable(situation.step.command, situation.findings):
        return None
    return Fix(
        say("git.hooks_again"),
        findings=situation.of_kind("hook-modified-files"),
        then=Repeat(situation.step),
        notes=(say("git.hooks_rewrote"),),
    )


def _follows_a_check(situation: Situation) -> bool:
    """In `pre-commit run && git commit` the check may be what failed, so it must run again."""
    every = commands(situation.step.command)
    earlier = takewhile(lambda each: each.git_verb != "commit", every)
    lines = (shlex.join(each.words) for each in earlier if not each.git_arguments)
    return any(is_repeatable(line, situation.findings) for line in lines)


def stage_again(
    commit: CommitCommand, changed: Mapping[Path, FileState], unstaged_before: frozenset[Path]
) -> tuple[Action, ...] | Decline:
    """What gets changed files into the repeated commit."""
    needed = {path for path in changed if path.is_relative_to(commit.root)}
    needed -= commit.taken_from_files()
    if not commit.only_paths:
        needed -= commit.tracked(":/") - commit.unstaged()  # a fix may stage its own changes
    whole = set() if commit.only_paths else commit.staged() - unstaged_before
    if left := needed - whole:
        names = _names(commit, left)
        pick = ("--patch",) if left & unstaged_before else ()
        command = shlex.join(("git", "add", *pick, "--", *_names(commit, left, commit.cwd)))
        return Decline(say("git.not_wholly_staged", files=names[:MAX_NAMED], command=command))
    files = {os.path.relpath(path, commit.root): changed[path] for path in sorted(needed)}
    return (StageFiles(commit.root, files),) if files else ()


def _names(commit: CommitCommand, paths: Iterable[Path], start: Path | None = None) -> Argv:
    return tuple(sorted(os.path.relpath(path, start or commit.root) for path in paths))
