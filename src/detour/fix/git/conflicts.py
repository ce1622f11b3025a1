"""Resolve the stop that git is waiting at, and see the operation through."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError, StoppedShortError
from detour.core.model import Argv, Failure
from detour.core.tools import tool
from detour.diagnose import diagnose
from detour.fix.action import as_typed
from detour.fix.git.continuation import Continuation
from detour.fix.git.resolution import apply_resolutions
from detour.git.conflicted_files import Resolution, plan_stop
from detour.git.index import staged_now
from detour.git.lockfile_tools import LockTools
from detour.git.stop import Stop, reason_to_wait, unmerged
from detour.git.uncommitted import MAX_NAMED
from detour.host.diffs import unified_diff
from detour.host.programs import Completed
from detour.merge.summary import stacked
from detour.store.checkpoint import Checkpoint
from detour.text import Message, say

MAX_STOPS = 500


def resolve_stop(root: Path, *, locks: LockTools, bold: bool) -> Message | None:
    """Resolve and stage the current stop of a rebase that Detour began, or say what remains."""
    with tempfile.TemporaryDirectory(prefix="detour-stop-") as scratch:
        checkpoint = Checkpoint(Path(scratch), root.resolve())
        outcome = _resolve(checkpoint, Stop.of(root), locks, (), bold=bold)
    return outcome if isinstance(outcome, Message) else None


class _Resolved(NamedTuple):
    plan: tuple[Resolution, ...]
    staged: Mapping[str, str]


def _resolve(
    checkpoint: Checkpoint, stop: Stop, locks: LockTools, check: Argv, *, bold: bool
) -> _Resolved | Message:
    staged, plan = staged_now(checkpoint.root), plan_stop(checkpoint.root, stop, locks, bold=bold)
    if isinstance(plan, Message):
        return plan
    try:
        return _Resolved(plan, apply_resolutions(checkpoint, stop, plan, check, staged))
    except StoppedShortError:
        raise
    except DetourError as error:
        return error.message


def next_step(stop: Stop) -> Message:
    if stop.operation:
        return say("merge.next", operation=stop.operation)
    return say("merge.next_add")


class ResolveConflicts(NamedTuple):
    stop: Stop
    resolutions: tuple[Resolution, ...]
    staged: Mapping[str, str]  # the index as it was when they were planned
    locks: LockTools
    check: Argv = ()
    continues: bool = False  # through every later stop
    reproducible: bool = False  # git alone brought the operation here, so undo may go to its start
    env: Mapping[str, str] = {}  # for the commits: who makes them, and whether they are signed

    @property
    def commands(self) -> tuple[Argv, ...]:
        tools = (each.tool.argv for each in self.resolutions if each.tool)
        add = ("git", "add", "--", *(each.name for each in self.resolutions))
        go_on = ("git", str(self.stop.operation), "--continue") if self.continues else ()
        return tuple(filter(None, (*tools, add, self.check, go_on)))

    def preview(self, root: Path) -> str:
        written = (each for each in self.resolutions if not each.tool)
        diffs = (unified_diff(each.name, each.before, each.after) for each in written)
        return "".join(diffs) + as_typed(self.commands)

    def apply(self, checkpoint: Checkpoint) -> None:
        staged = apply_resolutions(checkpoint, self.stop, self.resolutions, self.check, self.staged)
        if self.continues:
            self._see_through(checkpoint, staged)

    def _see_through(self, checkpoint: Checkpoint, staged: Mapping[str, str]) -> None:
        root, stop, plan = checkpoint.root, self.stop, self.resolutions
        continuation, resolved = Continuation(checkpoint, stop), set[str]()
        for _ in range(MAX_STOPS):
            resolved.update(each.name for each in plan)
            by_rule = (each.name for each in plan if each.rules != ("rerere",))
            done = continuation.proceed(stop, staged, by_rule, self.env)
            stop, conflicted = Stop.of(root), unmerged(root)
            if stop == self.stop:
                raise _not_committed(stop, done)
            if not conflicted:
                break
            outcome = _resolve(checkpoint, stop, self.locks, self.check, bold=bool(self.check))
            if isinstance(outcome, Message):
                raise StoppedShortError(stacked([say("merge.got_on"), outcome, next_step(stop)]))
            if not stop.operation:  # the conflict was the autostash's, after the operation ended
                return
            if reason := reason_to_wait(root, stop, take_staged=True):
                raise StoppedShortError(reason)
            plan, staged = outcome
        else:
            raise StoppedShortError(
                say("merge.many_stops", limit=MAX_STOPS, operation=stop.operation)
            )
        if not done.ok:
            raise StoppedShortError(stacked([say("merge.got_on"), _refusal(self.stop, done)]))
        if not stop.operation and (files := continuation.dropped_by_a_driver(resolved)):
            raise DetourError(say("merge.driver_drops", files=files[:MAX_NAMED]), "FIX_FAILED")
        if self.reproducible and not stop.operation:
            continuation.undo_to_the_start()


def _not_committed(stop: Stop, done: Completed) -> DetourError:
    """A hook may be refusing the resolution itself, which is then taken back.

    One that only lacks a package is not, and a manifest with its markers back installs nothing.
    """
    found = diagnose(Failure(done.output, "git commit", done.code)).findings
    kinds = {each.kind for each in found if not tool(each.tool).is_vague}
    if kinds and kinds <= {"missing-dependency", "command-not-found"}:
        kept = say("merge.install_first", operation=stop.operation)
        return StoppedShortError(stacked([kept, _refusal(stop, done)]))
    return DetourError(stacked([_refusal(stop, done), say("merge.try_again")]), "FIX_FAILED")


def _refusal(stop: Stop, done: Completed) -> Message:
    return say("merge.continue_failed", operation=stop.operation, output=done.output.strip()[-600:])


class HandOver(NamedTuple):
    """Keep what the actions before it did, and leave the rest to the user."""

    reason: Message

    def apply(self, checkpoint: Checkpoint) -> None:
        raise StoppedShortError(self.reason)
