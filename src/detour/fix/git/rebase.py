"""Fetch a remote branch and rebase the current branch onto it."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Argv
from detour.fix.git.conflicts import resolve_stop
from detour.fix.git.resolution import run_check
from detour.git import rebasing
from detour.git.calls import git, git_text, is_pushed, resolve
from detour.git.index import held_index
from detour.git.lockfile_tools import LockTools
from detour.git.remote import RemoteBranch, fetch
from detour.git.trees import Trees
from detour.git.uncommitted import MAX_NAMED, Change, Mover, WorkInTheWayError, shift
from detour.store.checkpoint import Checkpoint
from detour.text import Message, say


class PullRebase(NamedTuple):
    root: Path
    branch: str
    head: str
    source: RemoteBranch
    publishing: bool  # a push is what failed
    locks: LockTools
    merge_check: Argv = ()

    @property
    def commands(self) -> tuple[Argv, ...]:
        return (("git", "pull", "--rebase", *self.source),)

    def obstacle(self) -> Message | None:
        """As far as the last fetch shows."""
        onto = self.source.tracking_ref
        reason = rebasing.obstacle(self.root, self.branch, onto, publishing=self.publishing)
        if reason or git(self.root, "merge-base", self.head, onto).ok:
            return reason
        return say("git.unrelated", branch=self.branch, source=str(self.source))

    def apply(self, checkpoint: Checkpoint) -> None:
        onto = fetch(self.root, self.source)
        if onto is None:
            raise DetourError(say("sync.branch_gone", source=str(self.source)))
        if reason := self.obstacle():
            raise rebasing.RebaseError(reason)
        if not rebasing.count_commits(self.root, f"{self.head}..{onto}"):
            return
        # A scratch checkout has no environment for the check, so that runs once, on the result.
        resolver = partial(resolve_stop, locks=self.locks, bold=bool(self.merge_check))
        result = rebasing.rebased(self.root, self.head, onto, resolver)
        MoveBranch(self.root, self.branch, self.head, result.commit, onto).apply(checkpoint)
        if result.resolved:
            self._check(result.resolved[:MAX_NAMED])
            checkpoint.remarks.append(say("git.resolved", files=result.resolved[:MAX_NAMED]))

    def _check(self, files: tuple[str, ...]) -> None:
        try:
            if self.merge_check:
                run_check(self.root, self.merge_check)
        except DetourError as error:
            message = say("git.unresolved", files=files, reason=error.message)
            raise rebasing.RebaseError(message) from error


class MoveBranch(NamedTuple):
    """Move the checked-out branch and its files, underneath any uncommitted work."""

    root: Path
    branch: str
    old: str | None
    new: str
    onto: str  # what `new` was rebased onto

    def apply(self, checkpoint: Checkpoint) -> None:
        root, trees = self.root, [Trees.of(self.root, each) for each in (self.old, self.new)]
        with held_index(root) as index:
            rebasing.require_checked_out(root, self.branch, self.old)
            mover = Mover(index, checkpoint.files)
            change = mover.between(*trees)
            work = mover.plan(change)
            change = change.overlaid(work)
            data = {**self._asdict(), "root": str(root), "before": trees[0], "after": trees[1]}
            entry = checkpoint.record("rebase", data | work._asdict())
            if stuck := mover.move_files(change):
                untouched = dict.fromkeys(stuck, (None, None))
                checkpoint.update(entry, {"files": {**work.files, **untouched}})
                raise WorkInTheWayError(stuck)
            mover.move_entries(change)
            ref = f"refs/heads/{self.branch}"
            git_text(root, "update-ref", "-m", "detour: rebase", ref, self.new, self.old or "")


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    root, branch, old, new = Path(data["root"]), data["branch"], data["old"], data["new"]
    ref = f"refs/heads/{branch}"
    with held_index(root) as index:
        moved = resolve(root, ref) != old
        rebasing.require_checked_out(root, branch, new if moved else old)
        replayed = git_text(root, "rev-list", "--reverse", f"{data['onto']}..{new}", "--").split()
        if moved and replayed and is_pushed(root, replayed[0]):
            raise DetourError(say("git.already_pushed", branch=branch, commit=old[:12]))
        trees = Trees(*data["after"]), Trees(*data["before"])
        shift(index, checkpoint.files, *trees, Change.stored(data).backwards())
        if moved:
            target = (ref, old) if old else ("-d", ref)
            git_text(root, "update-ref", "-m", rebasing.UNDO_NOTE, *target, new)
