"""Finish a `git stash pop` that conflicted, by dropping the entry that git kept."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import FileChangedError
from detour.core.model import Argv
from detour.system.actions.preview import as_typed
from detour.system.checkpoint import Checkpoint
from detour.system.git import git_text, resolve
from detour.text import say


class DropStash(NamedTuple):
    entry: str  # "stash@{0}"
    commit: str

    @property
    def commands(self) -> tuple[Argv, ...]:
        return (("git", "stash", "drop", self.entry),)

    def preview(self, root: Path) -> str:
        return as_typed(self.commands)

    def apply(self, checkpoint: Checkpoint) -> None:
        root = checkpoint.root
        if resolve(root, self.entry) != self.commit:
            raise FileChangedError(say("merge.moved_on"))
        title = git_text(root, "log", "-1", "--no-show-signature", "--format=%s", self.commit, "--")
        checkpoint.record("stash_drop", {"root": str(root), "commit": self.commit, "title": title})
        git_text(root, *self.commands[0][1:])


def reverse(data: Mapping[str, Any]) -> None:
    root = Path(data["root"])
    if data["commit"] not in git_text(root, "stash", "list", "--format=%H"):
        git_text(root, "stash", "store", f"--message={data['title']}", data["commit"])
