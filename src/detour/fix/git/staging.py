"""Stage files again after they were fixed."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import FileChangedError
from detour.core.model import Argv
from detour.git.calls import resolve
from detour.git.index import held_index
from detour.git.uncommitted import MAX_NAMED
from detour.host.swapping import FileState
from detour.store.checkpoint import Checkpoint
from detour.text import say


class StageFiles(NamedTuple):
    root: Path
    files: Mapping[str, FileState]  # as they must still be: a later save is not staged

    @property
    def commands(self) -> tuple[Argv, ...]:
        return (("git", "add", "--", *self.files),)

    def apply(self, checkpoint: Checkpoint) -> None:
        with held_index(self.root) as index:
            before = _only(index.entries(), self.files)
            index.add(self.files)
            place = {"root": str(self.root), "head": resolve(self.root, "HEAD")}
            after = _only(index.entries(), self.files)
            checkpoint.record("staging", {**place, "before": before, "after": after})
            index.publish()


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    root, before, after = Path(data["root"]), data["before"], data["after"]
    if resolve(root, "HEAD") != data["head"]:
        return  # committed: the old entries would now stage the fix's removal
    with held_index(root) as index:
        names, now = sorted({*before, *after}), index.entries()
        if moved := [n for n in names if now.get(n) not in (before.get(n), after.get(n))]:
            raise FileChangedError(say("git.staged_since", files=moved[:MAX_NAMED]))
        index.set({name: before.get(name) for name in names})
        index.publish()


def _only(entries: Mapping[str, str], names: Mapping[str, object]) -> dict[str, str]:
    return {name: entries[name] for name in names if name in entries}
