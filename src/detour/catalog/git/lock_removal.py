"""A lock file is in git's way: wait for it, and remove it only if nothing can own it."""

import os
import re
import time
from pathlib import Path

from detour.fix.git.failed_git import FailedGit, failed_git
from detour.fix.git.half_done import finishing
from detour.fix.git.hollow_merge import CallOff, hollow_operation
from detour.fix.git.stale_lock import RemoveLock, identity
from detour.fix.proposal import Decline, Ending, Fix, Proposal, Repeat, Situation
from detour.git.calls import LOCKED, git
from detour.git.index import free_abandoned_lock
from detour.git.lock_owner import find_owner, sees_every_process, why_kept
from detour.text import Message, say

PATIENCE = 2.0  # seconds; many locks belong to an editor's brief `git status`
_KINDS = ("stale-index-lock", "stale-ref-lock", "stale-config-lock")
_TAKE_LOCKS = (
    *("add", "rm", "mv", "restore", "reset", "stash", "checkout", "switch", "commit", "merge"),
    *("pull", "rebase", "cherry-pick", "revert", "am", "fetch", "branch", "tag", "update-ref"),
    *("config", "remote", "worktree"),
)


def propose(situation: Situation) -> Proposal:
    failed = failed_git(situation, *_TAKE_LOCKS)
    if isinstance(locks := _locks(situation, failed), Decline):
        return locks

    def after_waiting() -> Proposal:
        deadline = time.monotonic() + PATIENCE
        for lock in locks:
            free_abandoned_lock(lock.parent)
        while any(map(os.path.lexists, locks)) and time.monotonic() < deadline:
            time.sleep(0.05)
        return _clearing(situation, failed, locks)

    # To wait takes no consent. What a dry run shows is what would follow if nothing changed.
    outline = _clearing(situation, failed, locks)
    if isinstance(outline, Decline):
        outline = Fix(say("git.wait_for_lock", reason=outline.reason))
    return outline._replace(safety="auto", warning=None, prepare=after_waiting)


def _clearing(situation: Situation, failed: FailedGit, locks: list[Path]) -> Fix | Decline:
    fix = _unlocking(situation, failed, locks)
    if isinstance(fix, Decline) or not failed.root:
        return fix
    if not (hollow := hollow_operation(failed.root)):
        return finishing(situation, failed, locks, fix)
    values = {"operation": hollow.operation, "commit": hollow.commit[:12]}
    goes_on = not {"--continue", "--skip"}.isdisjoint(failed.arguments)
    if not hollow.is_at_start:  # even a `--continue` that fails strikes a commit off git's list
        note = say("git.picks_unsure" if goes_on else "git.pick_skipped", **values)
        return fix._replace(then=Ending.LEFT, notes=(note,))
    actions = (*fix.actions, CallOff(failed.root, hollow))
    if failed.subcommand in (hollow.operation, "pull") and not goes_on:
        return fix._replace(actions=actions)
    if not fix.actions:  # nobody is asked, and it may be a deliberate `merge -s ours`
        return Decline(say("git.hollow", **values))
    return fix._replace(actions=actions, then=Ending.LEFT, notes=(say("git.called_off", **values),))


def _unlocking(situation: Situation, failed: FailedGit, locks: list[Path]) -> Fix | Decline:
    findings = situation.of_kind(*_KINDS)
    left = {lock: seen for lock in locks if (seen := identity(lock))}
    if not left:
        summary = say("git.lock_cleared", locks=[lock.name for lock in locks])
        return Fix(summary, (), findings, safety="auto", then=Repeat(failed.retry, True))
    for lock in left:
        if not sees_every_process():
            return Decline(why_kept(lock), needs_person=True)
        if owner := find_owner(lock, failed.cwd):
            return Decline(say("git.lock_live", lock=lock.name, owner=owner))

    def check() -> Message | None:
        stayed = (lock for lock, seen in left.items() if identity(lock) == seen)
        return next((say("git.lock_stayed", lock=lock.name) for lock in stayed), None)

    names = [situation.relative(lock) for lock in left]
    return Fix(
        say("git.remove_lock", locks=names),
        tuple(RemoveLock(lock, seen, failed.cwd) for lock, seen in left.items()),
        findings,
        check,
        warning=say("git.lock_warning", locks=names),
        then=Repeat(failed.retry),
    )


def _locks(situation: Situation, failed: FailedGit) -> list[Path] | Decline:
    """The locks that git named, provided that they are this repository's."""
    asked = ("--path-format=absolute", "--git-dir", "--git-common-dir")
    found = git(failed.cwd, "rev-parse", *asked)
    if not found.ok:
        return Decline(say("git.lock_unknown"))
    own, common = (Path(os.path.realpath(line)) for line in found.text.splitlines())
    findings = situation.of_kind(*_KINDS)
    said = "\n".join((situation.failure.output, *(finding.message for finding in findings)))
    printed = {*LOCKED.findall(said), *(finding.path for finding in findings if finding.path)}
    paths = (failed.cwd / each for each in printed if each.endswith(".lock") and "\0" not in each)
    named = sorted({Path(os.path.realpath(path.parent), path.name) for path in paths})
    if not named and situation.of_kind("stale-index-lock"):
        named = [own / "index.lock"]
    for lock in named:
        if not _is_git_lock(lock, common) or lock.is_symlink() or lock.is_dir():
            return Decline(say("git.lock_elsewhere", lock=lock))
    return named or Decline(say("git.lock_unknown"))


def _is_git_lock(lock: Path, common: Path) -> bool:
    if not lock.is_relative_to(common):
        return False
    own_name = re.fullmatch(r"(?:index|packed-refs|shallow|config|[A-Z_]+)\.lock", lock.name)
    return bool(own_name) or not {"refs", "reftable"}.isdisjoint(lock.relative_to(common).parts)
