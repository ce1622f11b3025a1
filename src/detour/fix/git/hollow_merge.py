"""An operation that a lock stopped: git has noted it as under way, but has applied nothing.

Committing such a merge would mark the other branch as merged, and so throw its changes away for
good. Continuing such a range of picks or reverts would skip the commit that it was at.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import FileChangedError
from detour.core.model import Argv
from detour.git.calls import git, git_dir, operation_in_progress, resolve
from detour.git.index import staged_now
from detour.git.stop import Stages, index_entries, unmerged
from detour.git.trees import differences
from detour.host.files import read_if_present
from detour.store.checkpoint import Checkpoint
from detour.text import say

_OF_A_RANGE = ("sequencer/head", "sequencer/todo", "sequencer/opts", "sequencer/abort-safety")
_NOTES = ("MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", *_OF_A_RANGE)


class Hollow(NamedTuple):
    operation: str
    commit: str  # that was not applied
    is_at_start: bool = True  # so to call it off loses nothing


def hollow_operation(root: Path) -> Hollow | None:
    if commit := hollow_merge(root):
        return Hollow("merge", commit)
    todo, began_at, stopped_at = (
        (read_if_present(git_dir(root) / "sequencer" / name) or b"")
        .decode(errors="replace")
        .split()
        for name in ("todo", "head", "abort-safety")
    )
    # A pick that conflicted shows as an operation, and once it is committed HEAD has moved on.
    if len(todo) < 2 or operation_in_progress(root) or stopped_at != [resolve(root, "HEAD")]:
        return None
    if unmerged(root) or not git(root, "diff-index", "--cached", "--quiet", "HEAD", "--").ok:
        return None  # it is a `--no-commit`
    return Hollow(
        "revert" if todo[0] == "revert" else "cherry-pick", todo[1], began_at == stopped_at
    )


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


class CallOff(NamedTuple):
    root: Path
    hollow: Hollow

    @property
    def commands(self) -> tuple[Argv, ...]:
        return (("git", self.hollow.operation, "--quit"),)

    def apply(self, checkpoint: Checkpoint) -> None:
        if hollow_operation(self.root) != self.hollow:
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
