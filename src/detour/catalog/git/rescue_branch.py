"""A git command failed on a detached HEAD: give the commits a branch, and publish nothing."""

import time
from pathlib import Path

from detour.fix.git.failed_git import failed_git
from detour.fix.git.rescue import PREFIX, CreateRescueBranch
from detour.fix.proposal import Decline, Ending, Fix, Proposal, Repeat, Situation
from detour.git.calls import current_branch, git, operation_in_progress, resolve
from detour.text import Message, say

# Only these are repeated. A push, an alias or a script might publish the new branch.
_LOCAL = ("commit", "branch", "symbolic-ref", "rev-parse")


def propose(situation: Situation) -> Proposal:
    failed = failed_git(situation)
    if (root := failed.root) is None:
        return None
    at_risk = situation.noticed_at
    if at_risk and (current_branch(root) or not _holds(root, at_risk)):
        return _left_behind(situation, root, at_risk)
    if (operation := operation_in_progress(root)) in ("rebase", "bisect"):
        finish = "git bisect reset" if operation == "bisect" else "git rebase --continue"
        return Decline(say("git.no_rescue", operation=operation, command=finish))
    if (commit := resolve(root, "HEAD")) is None or current_branch(root):
        return Decline(say("git.not_detached"))
    branch = _new_name(root, commit)

    def check() -> Message | None:
        return None if current_branch(root) == branch else say("git.branch_moved", branch="HEAD")

    harmless = bool(failed.retry) and failed.last and failed.subcommand in _LOCAL
    return Fix(
        say("git.rescue", branch=branch, commit=commit[:12]),
        (CreateRescueBranch(root, branch, commit),),
        situation.of_kind("detached-head-rescue-branch"),
        check,
        then=Repeat(failed.retry) if harmless else Ending.LEFT,
        notes=(say("git.rescue_is_local", branch=branch),),
    )


def _holds(root: Path, commit: str) -> bool:
    return git(root, "merge-base", "--is-ancestor", "--end-of-options", commit, "HEAD").ok


def _left_behind(situation: Situation, root: Path, commit: str) -> Proposal:
    """HEAD has gone elsewhere since the notice: its commit gets the branch, and HEAD stays."""
    if resolve(root, f"{commit}^{{commit}}") != commit:
        return Decline(say("fix.commit_gone", commit=commit[:12]))
    asked = ("--count=1", "--format=%(refname:short)", "--contains", commit, "refs/heads")
    if holder := git(root, "for-each-ref", *asked).text:
        return Decline(say("fix.commit_is_safe", commit=commit[:12], branch=holder))
    branch = _new_name(root, commit)

    def check() -> Message | None:
        is_made = resolve(root, f"refs/heads/{branch}") == commit
        return None if is_made else say("git.branch_moved", branch=branch)

    return Fix(
        say("fix.rescue_left_behind", branch=branch, commit=commit[:12]),
        (CreateRescueBranch(root, branch, commit, switches=False),),
        situation.of_kind("detached-head-rescue-branch"),
        check,
        then=Ending.LEFT,
        notes=(say("fix.rescued_aside", branch=branch),),
    )


def _new_name(root: Path, commit: str) -> str:
    """By the commit's time and not the clock's, so that the name shown is the one that is made."""
    made = git(root, "rev-list", "--no-walk", "--timestamp", commit, "--").text.partition(" ")[0]
    branch = stem = PREFIX + time.strftime("%Y%m%d-%H%M%S", time.gmtime(int(made or 0)))
    number = 1
    while resolve(root, f"refs/heads/{branch}"):
        number += 1
        branch = f"{stem}-{number}"
    return branch
