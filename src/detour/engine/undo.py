"""Put back what a run changed, newest fix first, leaving alone what someone has edited since."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.store.checkpoint import Checkpoint
from detour.store.history import StoredRun, find_run, stored_runs
from detour.store.patches import whole_patch
from detour.store.state import find_root
from detour.store.turns import writing
from detour.text import Message, say


class UndoResult(NamedTuple):
    run_id: str
    undone: tuple[str, ...]  # detour ids
    restored: tuple[str, ...]  # files
    left: tuple[Message, ...]  # why anything was left as it is
    notes: tuple[Message, ...] = ()  # where replaced versions are that may hold someone's work

    @property
    def complete(self) -> bool:
        return not self.left

    def as_json(self) -> dict[str, object]:
        left = [str(message) for message in self.left]
        refusal = {"error_type": "UNDO_INCOMPLETE", "message": " ".join(left)} if left else {}
        said = {"left": left, "notes": [*map(str, self.notes)]}
        return self._asdict() | {**said, "complete": self.complete, **refusal}


def what_was_put_back(result: UndoResult, cwd: str) -> list[Message]:
    root = find_root(cwd)
    kept = [name for name in result.restored if os.path.lexists(os.path.join(root, name))]
    lists = {"undo.restored": kept, "undo.removed": [n for n in result.restored if n not in kept]}
    return [say(key, files=files) for key, files in lists.items() if files]


def undo_run(
    wanted: str | None,
    cwd: str | os.PathLike[str],
    session: str | None = None,
    tell: Callable[[Message], None] = lambda _: None,
) -> UndoResult:
    root, session = find_root(cwd), session or os.environ.get("DETOUR_SESSION")
    with writing(root, tell):
        if wanted:
            return _undo(find_run(root, wanted), root)
        refusals = []
        for run in _newest_first(root, session):
            was_refused = not run.last("undo").complete
            result = _undo(run, root)
            if not was_refused or result.undone or result.restored:
                return result
            refusals.append(result)  # the user has been told of this one, and has asked again
    if refusals:
        return refusals[0]
    message = say("undo.nothing_in_session", session=session) if session else say("undo.nothing")
    raise DetourError(message, "NOTHING_TO_UNDO")


def undoable(run: StoredRun, root: str) -> list[Checkpoint]:
    """Newest first."""
    return [c for c in reversed(Checkpoint.of_run(run.folder, Path(root))) if c.is_in_effect]


def patch_of(wanted: str | None, cwd: str) -> str:
    """What a run (by default the last) has in effect, as one exact and unredacted diff."""
    root = find_root(cwd)
    runs = [find_run(root, wanted)] if wanted else stored_runs(root)[-1:]
    return whole_patch(each for run in runs for each in reversed(undoable(run, root)))


def newest_undoable(cwd: str) -> str | None:
    return next((run.id for run in _newest_first(find_root(cwd), None)), None)


def _newest_first(root: str, session: str | None) -> Iterator[StoredRun]:
    for run in sorted(
        stored_runs(root, "fixed"), key=lambda run: (run.fixed_at, run.id), reverse=True
    ):
        if undoable(run, root) and (not session or run.last("run-start").session == session):
            yield run


def _undo(run: StoredRun, root: str) -> UndoResult:
    undone, restored, left, partly = [], [], [], []
    with run.amending():
        if not (checkpoints := undoable(run, root)):
            raise DetourError(say("undo.nothing_in_run", run=run.id), "NOTHING_TO_UNDO")
        for checkpoint in checkpoints:
            earlier, standing = checkpoint.restored_files(), checkpoint.changes_in_effect
            problems = checkpoint.reverse("undone")
            left += problems
            if 0 < checkpoint.changes_in_effect < standing:
                partly.append(checkpoint.folder.name)
            undone += [] if problems else [checkpoint.detour]
            restored += [name for name in checkpoint.restored_files() if name not in earlier]
        notes = tuple(dict.fromkeys(note for each in checkpoints for note in each.remarks))
        files = tuple(dict.fromkeys(restored))
        result = UndoResult(run.id, tuple(undone), files, tuple(left), notes)
        run.write("undo", undone=undone, restored=files, partly=partly, complete=result.complete)
    return result
