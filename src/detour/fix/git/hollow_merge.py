"""A merge that a lock stopped: git has noted it as under way, but has merged nothing.

Committing it would mark the other branch as merged, and so throw its changes away for good.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import FileChangedError
from detour.core.model import Argv
from detour.fix.preview import as_typed
from detour.git.calls import git, git_dir, operation_in_progress, resolve
from detour.git.index import staged_now
from detour.git.stop import Stages, index_entries, unmerged
from detour.git.uncommitted import differences
from detour.store.checkpoint import Checkpoint
from detour.text import say

_NOTES = ("MERGE_HEAD", "MERGE_MODE", "MERGE_MSG")


def hollow_merge(root: Path) -> str | None:
    """The commit being merged, if it brings changes and the index has none of them."""
    if operation_in_progress(root) != "merge" or unmerged(root):
        return None
    for name, stages in index_entries(root, "--resolve-undo").items():
        if _is_of_this_merge(root, name, stages):
            return None  # a conflict of this very merge was resolved by hand
    options = ("--write-tree", "--allow-unrelated-histories", "--no-messages")
    merged = git(root, "merge-tree", *options, "HEAD", "MERGE_HEAD").text.partition("\n")[0]
    merged = merged or "MERGE_HEAD"  # git is older than 2.38
    brought = differences(root, "HEAD", merged)
    staged = staged_now(root)
    lacks_one = any(staged.get(name) == old for name, (old, _) in brought.items())
    holds_one = any(staged.get(name) == new for name, (_, new) in brought.items())
    # A file that is neither may be an edit that `git add -A` has staged since.
    return resolve(root, "MERGE_HEAD") if lacks_one and not holds_one else None


def _is_of_this_merge(root: Path, name: str, stages: Stages) -> bool:
    """Git remembers the conflicts of earlier merges too."""
    sides = {2: resolve(root, f"HEAD:{name}"), 3: resolve(root, f"MERGE_HEAD:{name}")}
    return all((stages[n].blob if n in stages else None) == blob for n, blob in sides.items())


class ForgetMerge(NamedTuple):
    root: Path
    commit: str

    @property
    def commands(self) -> tuple[Argv, ...]:
        return (("git", "merge", "--quit"),)

    def preview(self, root: Path) -> str:
        return as_typed(self.commands)

    def apply(self, checkpoint: Checkpoint) -> None:
        if hollow_merge(self.root) != self.commit:
            raise FileChangedError(say("merge.moved_on"))
        folder = git_dir(self.root)
        notes = {name: checkpoint.files.save(folder / name) for name in _NOTES}
        data = {"root": str(self.root), "head": resolve(self.root, "HEAD"), "notes": notes}
        checkpoint.record("hollow_merge", data)
        git(self.root, *self.commands[0][1:])


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    root = Path(data["root"])
    if resolve(root, "HEAD") == data["head"] and not operation_in_progress(root):
        for name, state in data["notes"].items():
            checkpoint.files.put(git_dir(root) / name, None, state)
