"""Write a run's folder. docs/reference/state.md gives the layout and the events.

A run is alive while it holds its `lock`, and unfinished while it has a marker in `open/`.
Recording never raises: a full disk must not change what the user's command does.
"""

import contextlib
import fcntl
import os
import time

from detour.core.errors import DetourError
from detour.core.redaction import redact_json
from detour.host import forks
from detour.store import jsonl
from detour.store.state import names_in, state_folder
from detour.text import say

FORMAT = 1
JOURNAL, LOG, LOCK = "journal.jsonl", "output.log", "lock"
REPORTED = ".reported"
KEPT_RUNS, KEPT_FIXED_RUNS = 200, 500
_PRUNE_BATCH = 32
PRUNED = "pruned"  # a folder with a file for each day: what the week's counts need of its runs
_PRUNED_DAYS = 8
_COUNTED_EVENTS = (
    *("unit-start", "unit-end", "detour-start", "detour-end", "detour-skipped", "hand-off"),
    "undo",
)
_COUNTED_FIELDS = (
    *("event", "time", "run_id", "command", "status", "detour_id", "outcome", "flaky"),
    "undone",
)


def now() -> str:
    moment = time.time()
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment)) + f".{int(moment % 1 * 1e3):03}Z"


def _new_id() -> str:
    """Ids sort by the time of their start."""
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime(seconds))
    return f"{stamp}-{nanoseconds // 1000:05x}{os.urandom(2).hex()[:3]}"


def marker(folder: str, index: str) -> str:
    """A run's entry in the index `open` or `fixed`."""
    runs, run_id = os.path.split(folder)
    return os.path.join(os.path.dirname(runs), index, run_id)


def set_marker(folder: str, index: str) -> None:
    path = marker(folder, index)
    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    with open(path, "w"):
        pass


def clear_open_marker(folder: str) -> None:
    for suffix in ("", REPORTED):
        with contextlib.suppress(OSError):
            os.unlink(marker(folder, "open") + suffix)


def clear_fixed_marker(folder: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(marker(folder, "fixed"))


def record(folder: str, event: str, **fields: object) -> None:
    head = {"event": event, "time": now(), "run_id": os.path.basename(folder)}
    with contextlib.suppress(OSError):
        jsonl.append(os.path.join(folder, JOURNAL), head | redact_json(fields))


class Journal:
    """The writing side of one run. Without a folder it keeps nothing, and `problem` says why."""

    def __init__(self, folder: str | None, problem: DetourError | None = None) -> None:
        self.folder, self.problem = folder, problem
        self.id = os.path.basename(folder) if folder else _new_id()
        self.log = os.path.join(folder, LOG) if folder else None
        self._lock: int | None = None

    @classmethod
    def create(cls, root: str) -> "Journal":
        try:
            runs = state_folder(root, "runs")
            journal = cls(os.path.join(runs, _new_id()))
            os.mkdir(os.path.join(runs, journal.id), 0o700)
            journal.hold()
        except DetourError as error:
            return cls(None, error)
        except OSError as error:
            message = say("system.no_state", path=error.filename, error=error.strerror)
            return cls(None, DetourError(message, "NO_STATE"))
        _prune(runs)
        return journal

    def hold(self) -> None:
        if self.folder:
            self._lock = os.open(os.path.join(self.folder, LOCK), os.O_RDWR | os.O_CREAT, 0o600)
            fcntl.flock(self._lock, fcntl.LOCK_EX)
            forks.private.add(self._lock)

    def begin(self, event: str, **fields: object) -> None:
        self.write(event, format=FORMAT, pid=os.getpid(), **fields)
        if self.folder:
            clear_open_marker(self.folder)
            with contextlib.suppress(OSError):
                set_marker(self.folder, "open")

    def write(self, event: str, **fields: object) -> None:
        if self.folder:
            record(self.folder, event, **fields)

    def close(self, *, interrupted: bool = False) -> None:
        """An interrupted run stays in `detour status` until it is resumed or dismissed."""
        if self.folder and not interrupted:
            clear_open_marker(self.folder)
        if self._lock is not None:
            forks.private.discard(self._lock)
            os.close(self._lock)
            self._lock = None


def _prune(runs: str) -> None:
    """Remove old runs, a batch at a time so that most starts remove nothing."""
    names = names_in(runs)
    if len(names) <= KEPT_RUNS + _PRUNE_BATCH:
        return
    state = os.path.dirname(runs)
    kept = set(sorted(names_in(f"{state}/fixed"))[-KEPT_FIXED_RUNS:])
    kept.update(name.removesuffix(REPORTED) for name in names_in(f"{state}/open"))
    old = sorted(set(names) - kept)[:-KEPT_RUNS]
    if len(old) > _PRUNE_BATCH:
        import shutil

        with contextlib.suppress(OSError):
            _keep_counts(state, old)
        for name in old:
            shutil.rmtree(f"{runs}/{name}", ignore_errors=True)
            with contextlib.suppress(OSError):
                os.unlink(f"{state}/fixed/{name}")


def _keep_counts(state: str, names: list[str]) -> None:
    """A busy worktree prunes this morning's runs, which still belong to the week."""
    folder = f"{state}/{PRUNED}"
    oldest = time.strftime("%Y%m%d", time.gmtime(time.time() - _PRUNED_DAYS * 86400))
    os.makedirs(folder, 0o700, exist_ok=True)
    for name in (name for name in names if name >= oldest):
        records = jsonl.read(f"{state}/runs/{name}/{JOURNAL}").records
        counted = (each for each in records if each.get("event") in _COUNTED_EVENTS)
        brief = [{key: each[key] for key in _COUNTED_FIELDS if key in each} for each in counted]
        jsonl.append(f"{folder}/{name[:8]}.jsonl", {"event": "pruned", "run_id": name}, *brief)
    for name in names_in(folder):
        if name < oldest:
            os.unlink(f"{folder}/{name}")
