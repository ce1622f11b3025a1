"""Bring back changes that format 1 set aside on git's stash. Nothing writes this kind any more."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from detour.core.errors import DetourError
from detour.fix.git.stash_drop import drop
from detour.git.calls import git, git_text, operation_in_progress
from detour.git.index import held_index
from detour.git.trees import Trees
from detour.git.uncommitted import MAX_NAMED, Change, Mover, WorkInTheWayError
from detour.store.checkpoint import Checkpoint
from detour.text import say


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    root = Path(data["root"])
    if (found := _find(root, data["label"])) is None:
        return
    entry, commit = found
    if operation := operation_in_progress(root):
        raise DetourError(say("git.stash_waits", operation=operation, entry=entry), "STASH_KEPT")
    stashed = Trees(Trees.of(root, f"{commit}^2").staged, Trees.of(root, commit).working)
    with held_index(root) as index:
        mover = Mover(index, checkpoint.files)
        change = mover.between(Trees.of(root, f"{commit}^"), stashed)
        exact = {}  # a stash holds only what filters leave, so the bytes were stored beside it
        for name, (blob, mode) in data["originals"].items():
            content = git(root, "cat-file", "blob", blob).stdout
            size = git(root, "cat-file", "-s", blob).text
            if name in change.files and str(len(content)) == size:
                exact[name] = (change.files[name][0], checkpoint.files.keep(content, mode))
        change = change.overlaid(Change(exact))
        try:
            if stuck := mover.make(change.overlaid(mover.plan(change))):
                raise WorkInTheWayError(stuck)
        except WorkInTheWayError as error:
            message = say("git.stash_conflicts", files=error.names[:MAX_NAMED], entry=entry)
            raise DetourError(message, "STASH_KEPT") from error
    if found := _find(root, data["label"]):
        drop(root, *found)


def _find(root: Path, label: str) -> tuple[str, str] | None:
    rows = git_text(root, "stash", "list", "--no-show-signature", "--format=%H %gs").splitlines()
    found = ((f"stash@{{{at}}}", row.split()[0]) for at, row in enumerate(rows) if label in row)
    return next(found, None)
