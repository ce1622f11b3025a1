"""A git clone as a data store: reads that never hang, and writes that are never lost."""

import os
import random
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from detour.core.errors import DetourError, UsageError
from detour.core.redaction import redact
from detour.engine.sync.recorded_moves import RecordedMoves
from detour.fix.git.rebase import MoveBranch
from detour.git import rebasing, remote
from detour.git.calls import git, resolve
from detour.git.committer import commit_files
from detour.git.unpushed_write import UnpushedWrite
from detour.host.file_locks import locked
from detour.store.state import find_root, state_folder
from detour.text import Message, render, say

BACKOFF = 60.0  # seconds after a failed fetch in which reads do not fetch
PATIENCE = 600.0  # seconds to wait for the clone's other users
MAX_PUSHES = 20

SyncStatus = Literal["SYNCED", "LOCAL", "FAILED"]
_writers: dict[Path, int] = {}  # the thread that is inside a write, by clone


@dataclass
class SyncResult:
    """How a sync went. That of a write is final only when its block has ended."""

    status: SyncStatus
    note: Message
    error: DetourError | None = None  # why the status is not SYNCED, if it was found out just now

    @property
    def message(self) -> str:
        return render(self.note)

    def __repr__(self) -> str:
        return f"SyncResult(status={self.status!r}, message={self.message!r})"

    def as_json(self) -> dict[str, object]:
        cause = {"error_type": self.error.error_type} if self.error else {}
        return {"status": self.status, "message": self.message, **cause}


class Clone:
    """Keeps the checked-out branch level with its upstream. Threads and processes may share it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.root = Path(find_root(path))
        if not git(self.root, "rev-parse", "--show-toplevel").ok:
            raise DetourError(say("sync.no_repository", path=os.fspath(path)), "NOT_A_REPOSITORY")
        folder = Path(state_folder(self.root, "sync"))
        self._lock = folder / "lock"
        self._failed_fetch = folder / "failed-fetch"  # its time is the failure's
        self._unpushed = UnpushedWrite(self.root, folder / "unpushed")
        self._moves = RecordedMoves(self.root, folder / "moving")

    def sync(self) -> SyncResult:
        """Fetch, integrate, and push the writes that were left local."""
        with self._exclusive():
            return self._sync("FAILED")

    @contextmanager
    def read(self) -> Iterator[SyncResult]:
        """Sync, or else serve the clone as it is. The block holds no lock."""
        yield self._sync_for_reading()

    @contextmanager
    def write(
        self, message: str, paths: Sequence[str | os.PathLike[str]] = ()
    ) -> Iterator[SyncResult]:
        """Sync, run the block alone, then commit `paths` (by default, every change) and push.

        If the block raises, nothing is committed and its edits stay.
        """
        if not message.strip():
            raise UsageError(say("sync.no_message"))
        names = [self._name(path) for path in paths]
        with self._exclusive():
            result = self._prepare_write()
            head = resolve(self.root, "HEAD")  # the block may commit by itself
            try:
                yield result
            except BaseException:
                result.status, result.note = "FAILED", say("sync.block_raised")
                raise
            if result.status != "FAILED":
                final = self._finish_write(result, head, message, names)
                result.status, result.note, result.error = final.status, final.note, final.error

    def _name(self, path: str | os.PathLike[str]) -> str:
        whole = Path(os.path.abspath(self.root / path))
        real = Path(os.path.realpath(whole.parent), whole.name)
        if not real.is_relative_to(self.root):
            raise UsageError(say("sync.outside", path=os.fspath(path)))
        return str(real.relative_to(self.root))

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        if self._inside_write:
            raise UsageError(say("sync.nested"))
        with locked(self._lock, PATIENCE):
            _writers[self.root], self._moves.remarks = threading.get_ident(), []
            try:
                yield
            finally:
                del _writers[self.root]

    @property
    def _inside_write(self) -> bool:
        return _writers.get(self.root) == threading.get_ident()

    @property
    def _backing_off(self) -> bool:
        try:
            return abs(time.time() - self._failed_fetch.stat().st_mtime) < BACKOFF
        except FileNotFoundError:
            return False

    def _sync_for_reading(self) -> SyncResult:
        if self._inside_write:
            return SyncResult("LOCAL", say("sync.inside_write"))
        if not self._backing_off:
            with self._exclusive():
                if not self._backing_off:  # the reader ahead in the queue may just have failed
                    return self._sync("LOCAL")
        return SyncResult("LOCAL", say("sync.backing_off", seconds=f"{BACKOFF:g}"))

    def _sync(self, otherwise: SyncStatus) -> SyncResult:
        try:
            branch, upstream = remote.tracked_branch(self.root)
            self._integrate(branch, upstream)
            if self._unpushed.waits_on(branch, upstream.tracking_ref):
                self._push(branch, upstream)
        except DetourError as error:
            stale = say("sync.serving_local", reason=error.message)
            return SyncResult(otherwise, stale if otherwise == "LOCAL" else error.message, error)
        return self._synced(upstream)

    def _synced(self, upstream: remote.RemoteBranch) -> SyncResult:
        note = say("sync.synced", source=str(upstream))
        if ahead := self._ahead(upstream):
            note = say("sync.synced_ahead", source=str(upstream), count=ahead)
        return SyncResult("SYNCED", self._moves.with_remarks(note))

    def _prepare_write(self) -> SyncResult:
        try:
            branch, upstream = remote.tracked_branch(self.root)
            if (target := remote.push_remote(self.root)) != upstream.remote:
                reason = say(
                    "sync.pushes_elsewhere", source=str(upstream), remote=redact(target or "")
                )
                raise DetourError(reason, "NO_UPSTREAM")
            self._integrate(branch, upstream)
        except remote.RemoteError as error:
            # One local write is easy to integrate later. A pile of them on a stale base is not.
            if self._ahead(upstream):
                return SyncResult("FAILED", say("sync.already_ahead", reason=error.message), error)
            return SyncResult("LOCAL", say("sync.serving_local", reason=error.message), error)
        except DetourError as error:
            return SyncResult("FAILED", say("sync.not_committed", reason=error.message), error)
        return self._synced(upstream)

    def _finish_write(
        self, start: SyncResult, head: str | None, message: str, names: list[str]
    ) -> SyncResult:
        try:
            branch, upstream = remote.tracked_branch(self.root)
            with self._unpushed.committing(branch, head):
                commit_files(self.root, message, names)
        except DetourError as error:
            return SyncResult("FAILED", say("sync.not_committed", reason=error.message), error)
        if not self._unpushed.waits_on(branch, upstream.tracking_ref):
            start.note = say("sync.unchanged", reason=start.note)
            return start
        if start.error:
            note = say("sync.committed_locally", reason=start.error.message)
            return SyncResult("LOCAL", note, start.error)
        try:
            self._push(branch, upstream)
        except (remote.RemoteTimeoutError, remote.RemoteUnreachableError) as error:
            return SyncResult("LOCAL", say("sync.committed_locally", reason=error.message), error)
        except DetourError as error:
            return SyncResult("FAILED", say("sync.not_pushed", reason=error.message), error)
        return SyncResult(
            "SYNCED", self._moves.with_remarks(say("sync.pushed", source=str(upstream)))
        )

    def _ahead(self, upstream: remote.RemoteBranch) -> int:
        """On a new remote, or in a new clone, one of the two does not exist yet."""
        lacking = ("--ignore-missing", "HEAD", f"^{upstream.tracking_ref}")
        return rebasing.count_commits(self.root, *lacking)

    def _integrate(self, branch: str, upstream: remote.RemoteBranch) -> None:
        self._moves.take_back_unfinished()
        known = resolve(self.root, upstream.tracking_ref)
        try:
            tip = remote.fetch(self.root, upstream)
        except remote.RemoteError:
            self._failed_fetch.touch()
            raise
        self._failed_fetch.unlink(missing_ok=True)
        head = resolve(self.root, "HEAD")
        rebasing.require_checked_out(self.root, branch, head)
        if tip is None:
            if known:  # otherwise the remote is new, and the first write makes the branch
                raise DetourError(say("sync.branch_gone", source=str(upstream)), "NO_UPSTREAM")
            return
        if head and (tip == head or not rebasing.count_commits(self.root, f"{head}..{tip}")):
            return
        onto = upstream.tracking_ref
        if head and (reason := rebasing.obstacle(self.root, branch, onto, publishing=False)):
            raise rebasing.RebaseError(reason)
        new = rebasing.rebased(self.root, head, tip).commit
        self._moves.make(MoveBranch(self.root, branch, head, new, tip))

    def _push(self, branch: str, upstream: remote.RemoteBranch) -> None:
        for attempt in range(MAX_PUSHES):
            if not self._ahead(upstream) or remote.push(self.root, "HEAD", upstream):
                self._unpushed.forget()
                return
            time.sleep(random.uniform(0, 0.05 * attempt))  # so that rivals fall out of step
            self._integrate(branch, upstream)
        raise DetourError(say("sync.overtaken", count=MAX_PUSHES), "OVERTAKEN")
