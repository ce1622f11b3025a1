"""Stage files again after they were fixed."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import FileChangedError
from detour.core.model import Argv
from detour.system.actions.preview import as_typed
from detour.system.checkpoint import Checkpoint
from detour.system.git import git, git_text, resolve
from detour.system.uncommitted import MAX_NAMED, entries_if_staged, staged_entries
from detour.text import say


class StageFiles(NamedTuple):
    root: Path
    names: tuple[str, ...]

    @property
    def commands(self) -> tuple[Argv, ...]:
        return (("git", "add", "--", *self.names),)

    def preview(self, root: Path) -> str:
        return as_typed(self.commands)

    def apply(self, checkpoint: Checkpoint) -> None:
        before = staged_entries(self.root, self.names)
        after = entries_if_staged(self.root, self.names)
        place = {"root": str(self.root), "head": resolve(self.root, "HEAD")}
        checkpoint.record("staging", {**place, "before": before, "after": after})
        _set_entries(self.root, after, before)


def reverse(data: Mapping[str, Any]) -> None:
    root, before, after = Path(data["root"]), data["before"], data["after"]
    if resolve(root, "HEAD") != data["head"]:
        return  # committed: the old entries would now stage the fix's removal
    names = sorted({*before, *after})
    now = staged_entries(root, names)
    if moved := [
        name for name in names if now.get(name) not in (before.get(name), after.get(name))
    ]:
        raise FileChangedError(say("git.staged_since", files=moved[:MAX_NAMED]))
    _set_entries(root, before, now)


def _set_entries(root: Path, wanted: Mapping[str, str], present: Mapping[str, str]) -> None:
    # Mode 0 removes an entry.
    removals = {name: "0 " + entry.partition(" ")[2] for name, entry in present.items()}
    entries = {**removals, **wanted}
    listing = "".join(f"{entry}\t{name}\0" for name, entry in entries.items())
    git_text(root, "update-index", "-z", "--index-info", stdin=os.fsencode(listing))
    git(root, "update-index", "-q", "--refresh")
