"""Finish a `git stash pop` that conflicted, by dropping the entry that git kept."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import FileChangedError
from detour.core.model import Argv
from detour.git.calls import git_text, resolve
from detour.store.checkpoint import Checkpoint
from detour.text import say


class DropStash(NamedTuple):
    entry: str  # "stash@{0}"
    commit: str

    @property
    def commands(self) -> tuple[Argv, ...]:
        return (("git", "stash", "drop", self.entry),)

    def apply(self, checkpoint: Checkpoint) -> None:
        root = checkpoint.root
        if resolve(root, self.entry) != self.commit:
            raise FileChangedError(say("merge.moved_on"))
        checkpoint.record("stash_drop", {"root": str(root), "commit": self.commit})
        drop(root, self.entry, self.commit)


def drop(root: Path, entry: str, commit: str) -> None:
    """Git drops by position, which a stash in any worktree moves. So see which one went."""
    dropped = git_text(root, "stash", "drop", entry).rpartition("(")[2].rstrip(")")
    if dropped != commit:
        _store(root, dropped)
        raise FileChangedError(say("merge.moved_on"))


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    root = Path(data["root"])
    if data["commit"] not in git_text(root, "stash", "list", "--format=%H"):
        _store(root, data["commit"])


def _store(root: Path, commit: str) -> None:
    title = git_text(root, "log", "-1", "--no-show-signature", "--format=%s", commit, "--")
    git_text(root, "stash", "store", f"--message={title}", commit)
