"""Uncommitted changes block a command: set them aside, run it, and bring them back."""

import re
from pathlib import Path

from detour.fix.git.failed_git import FailedGit, failed_git, pulled_from, will_repeat
from detour.fix.git.set_aside import BringBack, SetAside
from detour.fix.proposal import Decline, Fix, Proposal, Repeat, Situation
from detour.git.calls import current_branch, git, git_paths, operation_in_progress, resolve
from detour.git.remote import RemoteBranch, fetch
from detour.git.trees import Trees, differences, is_sparse, renames
from detour.git.uncommitted import MAX_NAMED, in_the_way
from detour.text import say

_SWITCHES = ("checkout", "switch")
_MERGES = ("pull", "merge", "rebase")
_PICKS = ("cherry-pick", "revert")


def propose(situation: Situation) -> Proposal:
    failed = failed_git(situation, *_SWITCHES, *_MERGES, *_PICKS)
    if not failed.arguments and failed_git(situation, "stash pop", "stash apply").arguments:
        return Decline(say("git.pop_blocked"))
    fix = _as_of_last_fetch(situation, failed)
    if not isinstance(fix, Fix) or failed.subcommand != "pull" or not _rebases(situation, failed):
        return fix

    def after_fetching() -> Proposal:  # with --rebase, git gave up before it fetched
        if source := _source(failed):
            fetch(failed.cwd, source)
        return _as_of_last_fetch(situation, failed)

    return fix._replace(prepare=after_fetching)


def _source(failed: FailedGit) -> RemoteBranch | None:
    return pulled_from(failed.cwd, current_branch(failed.cwd) or "", failed)


def _as_of_last_fetch(situation: Situation, failed: FailedGit) -> Proposal:
    if (root := failed.root) is None or (head := resolve(root, "HEAD")) is None:
        return None
    if operation := operation_in_progress(root):
        return Decline(say("git.in_progress", operation=operation))
    # Later commands of a line would run without the changes, and might commit or test that.
    if not will_repeat(situation) or failed.retry is None or not failed.last:
        return Decline(say("git.stash_by_hand"))
    status = git_paths(root, "status", "--porcelain", "--no-renames", "--ignore-submodules")
    if not (dirty := {row[3:] for row in status if not row.startswith("??")}):
        return None
    is_switch, rebases = failed.subcommand in _SWITCHES, _rebases(situation, failed)
    change = _expected_change(root, head, failed)
    touched = _touched(root, head, *change, rebases=rebases) if change else dirty
    announced = [row[3:] for row in status if row.startswith(" A")]  # by `git add -N`
    if announced and not (is_switch and touched.isdisjoint(announced)):
        return Decline(say("git.cannot_stash", files=announced[:MAX_NAMED]))
    if change and (files := in_the_way(root, *(Trees.of(root, commit) for commit in change))):
        committed = {*git_paths(root, "ls-tree", "--name-only", head, "--", *files)} - dirty
        if work := [name for name in files if name not in committed]:
            return Decline(say("git.work_in_the_way", files=work[:MAX_NAMED]))
        return Decline(say("git.would_stop", files=files[:MAX_NAMED]))
    # In a sparse checkout, git looks at every file that is there, whatever it is told.
    hides = rebases and not is_sparse(root)
    moved = dirty if rebases and not hides else dirty & touched
    return Fix(
        say("git.stash", command=failed.subcommand),
        (SetAside(root, head, tuple(sorted(moved)), not is_switch, hides),),
        situation.of_kind("local-changes-overwritten"),
        then=Repeat(failed.retry, afterwards=(BringBack(),)),
    )


def _rebases(situation: Situation, failed: FailedGit) -> bool:
    if failed.subcommand != "pull":
        return failed.subcommand == "rebase"
    # A merge lists the files in its way, indented. A rebase wants no changes at all.
    return not re.search(r":\r?\n(?:\t|  )\S", situation.failure.output)


def _touched(root: Path, head: str, start: str, end: str, *, rebases: bool) -> set[str]:
    """The files that the command may write: for a rebase, also those of the replayed commits."""
    names = set(differences(root, start, end))
    if start != head:  # the change follows a file that this branch has renamed
        names.update(renames(root, start, head).values())
    if rebases:
        replayed = ("--format=", "--name-only", "--no-renames", "--no-show-signature")
        names.update(git_paths(root, "log", *replayed, f"{start}..{head}", "--"))
    return names


def _expected_change(root: Path, head: str, failed: FailedGit) -> tuple[str, str] | None:
    """Two commits that differ as the files are about to change, where that can be told."""
    target = _target(root, failed)
    if target is None:
        return None
    if failed.subcommand in _SWITCHES:
        return head, target
    if failed.subcommand in _MERGES:
        base = git(root, "merge-base", head, target)
        return (base.text, target) if base.ok else None
    if (parent := resolve(root, f"{target}^")) is None:
        return None
    return (target, parent) if failed.subcommand == "revert" else (parent, target)


def _target(root: Path, failed: FailedGit) -> str | None:
    if failed.subcommand == "pull":
        return resolve(root, source.tracking_ref) if (source := _source(failed)) else None
    named = failed.operands[-1] if failed.operands else "@{upstream}"
    if failed.arguments[-1] == "-":
        named = "@{-1}"
    return resolve(root, f"{named}^{{commit}}") or resolve(root, f"refs/remotes/origin/{named}")
