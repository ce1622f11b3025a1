"""Read the runs of a worktree."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from detour.core.errors import DetourError
from detour.host.file_locks import BusyError, is_locked, locked
from detour.host.watcher import WATCH_LOCK
from detour.store import journal, jsonl
from detour.store.jsonl import Record
from detour.store.shapes import by_language, fits, os_text
from detour.store.state import names_in, state_folders
from detour.text import say

_WATCHER_PATIENCE = 15.0
_LIMITS = {"timeout": int | float | None, "idle_timeout": int | float | None, "repeat": bool | None}
_EVENT = {"event!": str, "time!": str, "run_id!": str, "unit_id": str, "unit_type": str}
_START = {
    "cwd": os_text,
    "config": os_text,
    "flow": str | None,
    "only": str | None,
    "argv": ([os_text], None),
    "plan": ([{"unit_id!": str, "unit_type!": str}], None),
    "limits": (lambda found: fits(found, _LIMITS) and found.keys() <= _LIMITS.keys(), None),
}
_TEXT = (by_language, str, None)
_FIX = {"checkpoint": (os_text, None), "summary": _TEXT, "detail": _TEXT}
# A line that does not fit is damaged, like one that is not JSON.
_FIELDS = {
    "run-start": _START,
    "run-resume": _START,
    "unit-start": {"log_at": int},
    "failure": {"cause": [str]},
    "crash-note": {"cause": _TEXT},
    "unit-end": ({"status!": str, "action!": str, "exit_code!": int}, {"action": None}),
    "detour-start": _FIX,
    "detour-end": _FIX,
    "detour-skipped": _FIX,
}


class StoredRun:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.id = os.path.basename(folder)
        self.log = os.path.join(folder, journal.LOG)

    @cached_property
    def _lines(self) -> jsonl.Lines:
        return jsonl.read(os.path.join(self.folder, journal.JOURNAL))

    @cached_property
    def _named(self) -> list[Record]:
        named = (record for record in self._lines.records if fits(record, _EVENT))
        return [record for record in named if fits(record, _FIELDS.get(record["event"], {}))]

    @property
    def is_newer(self) -> bool:
        """Whether a later Detour wrote it, in a format that this one must not guess at."""
        formats = (record.get("format") for record in self._lines.records)
        return any(isinstance(number, int) and number > journal.FORMAT for number in formats)

    @cached_property
    def events(self) -> list[Record]:
        return [] if self.is_newer else self._named

    @property
    def damaged_lines(self) -> int:
        return self._lines.damaged + len(self._lines.records) - len(self._named)

    def all(self, *names: str) -> list[Record]:
        return [event for event in self.events if event["event"] in names]

    def last(self, *names: str) -> dict[str, Any]:
        """The newest event of these names; empty if there is none."""
        return (self.all(*names) or [{}])[-1]

    @property
    def is_alive(self) -> bool:
        return is_locked(os.path.join(self.folder, journal.LOCK))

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

    def require_readable(self) -> None:
        if self.is_newer:
            raise DetourError(say("system.newer_run", run=self.id), "NEWER_FORMAT")

    @contextmanager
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


def stored_runs(root: str, index: str = "runs") -> list[StoredRun]:
    """Runs from oldest to newest: all of them, the `open` ones, or those that `fixed` something."""
    found = {
        name.removesuffix(journal.REPORTED): state
        for state in state_folders(root)
        for name in names_in(os.path.join(state, index))
    }
    return [StoredRun(os.path.join(state, "runs", name)) for name, state in sorted(found.items())]


def find_run(root: str, wanted: str) -> StoredRun:
    """The run with this id, or the only one whose id starts or ends so."""
    fits = [r for r in stored_runs(root) if r.id.startswith(wanted) or r.id.endswith(wanted)]
    if len(fits) != 1:
        key = "system.ambiguous_run" if fits else "system.no_such_run"
        raise DetourError(say(key, run=wanted), "NO_SUCH_RUN")
    return fits[0]
