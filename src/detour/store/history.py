"""Read the runs of a worktree."""

import contextlib
import os
import time
from collections.abc import Iterator
from functools import cached_property, lru_cache

from detour.core.errors import DetourError
from detour.host.file_locks import BusyError, is_locked, locked
from detour.host.output import GAP, size_of
from detour.host.watcher import WATCH_LOCK
from detour.store import journal, jsonl
from detour.store.events import Event, parse
from detour.store.state import names_in, short_hash, state_folders
from detour.text import say

_WATCHER_PATIENCE = 15.0
_COARSEST_CLOCK = 2.0  # seconds within which a file system may give two changes one time


class StoredRun:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.id = os.path.basename(folder)
        self.log = os.path.join(folder, journal.LOG)

    @cached_property
    def _lines(self) -> jsonl.Lines:
        return jsonl.read(os.path.join(self.folder, journal.JOURNAL))

    @cached_property
    def _named(self) -> list[Event]:
        return [event for event in map(parse, self._lines.records) if event]

    @property
    def is_newer(self) -> bool:
        """Whether a later Detour wrote it, in a format that this one must not guess at."""
        formats = (record.get("format") for record in self._lines.records)
        return any(isinstance(number, int) and number > journal.FORMAT for number in formats)

    @cached_property
    def events(self) -> list[Event]:
        return [] if self.is_newer else self._named

    @property
    def damaged_lines(self) -> int:
        return self._lines.damaged + len(self._lines.records) - len(self._named)

    def all(self, *names: str) -> list[Event]:
        return [event for event in self.events if event.event in names]

    def last(self, *names: str) -> Event:
        """The newest event of these names; empty if there is none."""
        return (self.all(*names) or [Event()])[-1]

    @property
    def is_alive(self) -> bool:
        return is_locked(os.path.join(self.folder, journal.LOCK))

    @property
    def size(self) -> int:
        """A journal only grows, so one that has the same size need not be read again."""
        return size_of(f"{self.folder}/{journal.JOURNAL}")

    @property
    def revision(self) -> str:
        return f"{self.size}-{self.is_alive:d}"

    @property
    def is_interrupted(self) -> bool:
        # In this order: a run that ends well clears its marker before it lets go of its lock.
        marker = journal.marker(self.folder, "open")
        return not self.is_alive and any(os.path.exists(marker + s) for s in ("", journal.REPORTED))

    @property
    def fixed_at(self) -> int:
        """When it last began a fix, which for a long run may be well after a later run's."""
        try:
            return os.stat(journal.marker(self.folder, "fixed")).st_mtime_ns
        except OSError:
            return 0

    def last_output(self, size: int = 4096, since: int = 0) -> str:
        """The end of the log, from no earlier than the offset `since`."""
        try:
            with open(self.log, "rb") as file:
                end = file.seek(0, os.SEEK_END)
                file.seek(max(0, end - size, since if since <= end else 0))  # a capped log shrinks
                return file.read().decode(errors="replace")
        except OSError:
            return ""

    @property
    def log_has_gap(self) -> bool:
        """Whether the output was too long for even the log to keep whole."""
        try:
            with open(self.log, "rb") as file:
                return GAP in file.read()
        except OSError:
            return False

    def require_readable(self) -> None:
        if self.is_newer:
            raise DetourError(say("system.newer_run", run=self.id), "NEWER_FORMAT")

    @contextlib.contextmanager
    def amending(self) -> Iterator[None]:
        """Take a finished or dead run in hand, once its watcher is done with it."""
        self.require_readable()
        self._require_ended()
        with locked(os.path.join(self.folder, WATCH_LOCK), _WATCHER_PATIENCE):
            self._require_ended()
            for stale in ("_lines", "_named", "events"):
                vars(self).pop(stale, None)
            yield

    def _require_ended(self) -> None:
        if self.is_alive:
            raise BusyError(say("system.run_alive", run=self.id))

    def write(self, event: str, **fields: object) -> None:
        journal.record(self.folder, event, **fields)
        with contextlib.suppress(OSError):
            os.utime(os.path.dirname(self.folder))  # for `revision_of`


@lru_cache(maxsize=1024)  # more than a worktree keeps
def shared_run(folder: str, _size: int) -> StoredRun:
    """For readers that go through the same runs one after the other."""
    return StoredRun(folder)


def stored_runs(root: str, index: str = "runs") -> list[StoredRun]:
    """Runs from oldest to newest: all of them, the `open` ones, or those that `fixed` something."""
    found = {
        name.removesuffix(journal.REPORTED): state
        for state in state_folders(root)
        for name in names_in(os.path.join(state, index))
    }
    return [StoredRun(os.path.join(state, "runs", name)) for name, state in sorted(found.items())]


def revision_of(root: str) -> str:
    """It changes with any run or notice of a worktree, and costs the same for any number."""
    signs: list[object] = []
    for state in state_folders(root):
        for name in ("runs", "open", "notices"):
            with contextlib.suppress(OSError):
                changed = os.stat(f"{state}/{name}").st_mtime
                signs += [changed, abs(time.time() - changed) < _COARSEST_CLOCK]
        unfinished = sorted(n.removesuffix(journal.REPORTED) for n in names_in(f"{state}/open"))
        signs += [StoredRun(f"{state}/runs/{name}").revision for name in unfinished]
    return short_hash(repr(signs))


def pruned_days(root: str) -> list[str]:
    """The files for `pruned_runs`."""
    folders = (os.path.join(state, journal.PRUNED) for state in state_folders(root))
    return [os.path.join(folder, name) for folder in folders for name in names_in(folder)]


def pruned_runs(path: str) -> dict[str, list[Event]]:
    """By id, the little that is left of one day's runs."""
    runs: dict[str, list[Event]] = {}
    events: list[Event] = []
    for record in jsonl.read(path).records:
        if record.get("event") == "pruned":  # two starts may prune one run, and the first saw most
            events = []
            runs.setdefault(str(record.get("run_id")), events)
        elif event := parse(record):
            events.append(event)
    return runs


def find_run(root: str, wanted: str) -> StoredRun:
    """The run with this id, or the only one whose id starts or ends so."""
    fits = [r for r in stored_runs(root) if r.id.startswith(wanted) or r.id.endswith(wanted)]
    if len(fits) != 1:
        key = "system.ambiguous_run" if fits else "system.no_such_run"
        raise DetourError(say(key, run=wanted), "NO_SUCH_RUN")
    return fits[0]
