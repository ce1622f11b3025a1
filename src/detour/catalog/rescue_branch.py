"""A git command failed on a detached HEAD: give the commits a branch, and publish nothing."""

import time

from detour.catalog.failed_git import failed_git
from detour.catalog.proposal import Decline, Fix, Proposal, Situation
from detour.system.actions.rescue import PREFIX, CreateRescueBranch
from detour.system.git import current_branch, operation_in_progress, resolve
from detour.text import Message, say

# Only these are repeated. A push, an alias or a script might publish the new branch.
_LOCAL = ("commit", "branch", "symbolic-ref", "rev-parse")


def propose(situation: Situation) -> Proposal:
    failed = failed_git(situation)
    if (root := failed.root) is None:
        return None
    if (operation := operation_in_progress(root)) in ("rebase", "bisect"):
        finish = "git bisect reset" if operation == "bisect" else "git rebase --continue"
        return Decline(say("git.no_rescue", operation=operation, command=finish))
    if (commit := resolve(root, "HEAD")) is None or current_branch(root):
        return Decline(say("git.not_detached"))
    branch = stem = PREFIX + time.strftime("%Y%m%d-%H%M%S", time.gmtime())
    number = 1
    while resolve(root, f"refs/heads/{branch}"):
        number += 1
        branch = f"{stem}-{number}"

    def check() -> Message | None:
        return None if current_branch(root) == branch else say("git.branch_moved", branch="HEAD")

    harmless = bool(failed.retry) and failed.last and failed.subcommand in _LOCAL
    return Fix(
        say("git.rescue", branch=branch, commit=commit[:12]),
        (CreateRescueBranch(root, branch, commit),),
        situation.of_kind("detached-head-rescue-branch"),
        check,
        retry=failed.retry if harmless else None,
        repeats=harmless,
        notes=(say("git.rescue_is_local", branch=branch),),
    )
