"""Put back what a run changed, newest fix first, leaving alone what someone has edited since."""

import os
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.system.checkpoint import Checkpoint
from detour.system.diffs import unified_diff
from detour.system.history import StoredRun, find_run, stored_runs
from detour.system.state import find_root
from detour.system.write_lock import writing
from detour.text import Message, say


class UndoResult(NamedTuple):
    run_id: str
    undone: tuple[str, ...]  # detour ids
    restored: tuple[str, ...]  # files
    left: tuple[Message, ...]  # why anything was left as it is

    @property
    def complete(self) -> bool:
        return not self.left

    def as_json(self) -> dict[str, object]:
        left = [str(message) for message in self.left]
        refusal = {"error_type": "UNDO_INCOMPLETE", "message": " ".join(left)} if left else {}
        return self._asdict() | {"left": left, "complete": self.complete, **refusal}


def undo_run(
    wanted: str | None, cwd: str | os.PathLike[str], session: str | None = None
) -> UndoResult:
    root = find_root(cwd)
    with writing(root):
        run = find_run(root, wanted) if wanted else _newest(root, session)
        with run.amending():
            checkpoints = undoable(run, root)
            if not checkpoints:
                raise DetourError(say("undo.nothing_in_run", run=run.id), "NOTHING_TO_UNDO")
            return _reverse(run, checkpoints)


def undoable(run: StoredRun, root: str) -> list[Checkpoint]:
    """Newest first."""
    return [c for c in reversed(Checkpoint.of_run(run.folder, Path(root))) if c.is_in_effect]


def patch_of(wanted: str | None, cwd: str) -> str:
    """What a run (by default the last) has in effect, as one exact and unredacted diff."""
    root = find_root(cwd)
    runs = [find_run(root, wanted)] if wanted else stored_runs(root)[-1:]
    first: dict[str, bytes | None] = {}
    last: dict[str, bytes | None] = {}
    for checkpoint in reversed([each for run in runs for each in undoable(run, root)]):
        for name, before, after in checkpoint.changed_files():
            first.setdefault(name, before)
            last[name] = after
    return "".join(unified_diff(name, first[name], last[name]) for name in sorted(first))


def _newest(root: str, session: str | None) -> StoredRun:
    session = session or os.environ.get("DETOUR_SESSION")
    runs = sorted(stored_runs(root, "fixed"), key=lambda run: run.fixed_at)
    for run in reversed(runs):
        if undoable(run, root) and (not session or run.last("run-start").get("session") == session):
            return run
    message = say("undo.nothing_in_session", session=session) if session else say("undo.nothing")
    raise DetourError(message, "NOTHING_TO_UNDO")


def _reverse(run: StoredRun, checkpoints: list[Checkpoint]) -> UndoResult:
    undone, restored, left = [], [], []
    for checkpoint in checkpoints:
        problems = checkpoint.reverse("undone")
        left += problems
        undone += [] if problems else [checkpoint.detour]
        restored += checkpoint.restored_files()
    result = UndoResult(run.id, tuple(undone), tuple(dict.fromkeys(restored)), tuple(left))
    run.write("undo", undone=result.undone, restored=result.restored, complete=result.complete)
    return result
