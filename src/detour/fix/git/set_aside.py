"""Get uncommitted changes out of a git command's way, and bring them back.

They wait in the checkpoint, since every worktree shares git's stash. Only files that the command
is about to change are moved. Where git wants no changes at all, it is told not to look at the rest.
"""

import contextlib
import os
import shlex
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import FileChangedError, StoppedShortError
from detour.git.calls import git, operation_in_progress, resolve
from detour.git.index import Index, IndexLockedError, held_index, index_copy
from detour.git.trees import differences, renames
from detour.git.uncommitted import MAX_NAMED, Change, Mover
from detour.host.saved_files import SavedFiles
from detour.store.checkpoint import Checkpoint
from detour.text import say

KIND = "set_aside"


class SetAside(NamedTuple):
    root: Path
    head: str
    moved: tuple[str, ...]  # the changed files that the command touches
    unstages_all: bool  # the command wants nothing staged
    hides_rest: bool  # and nothing changed

    def preview(self, root: Path) -> str:
        return f"{say('git.set_aside', files=self.moved)}\n" if self.moved else ""

    def apply(self, checkpoint: Checkpoint) -> None:
        with held_index(self.root) as index:
            if resolve(self.root, "HEAD") != self.head or operation_in_progress(self.root):
                raise FileChangedError(say("git.branch_moved", branch="HEAD"))
            mover, present = Mover(index, checkpoint.files), index.entries()
            staged = differences(self.root, index.git("write-tree"), self.head)
            # An entry that is written afresh forgets its file's size, by which git sees a change.
            entries = {name: (present.get(name),) * 2 for name in self.moved}
            entries |= {n: pair for n, pair in staged.items() if self.unstages_all or n in entries}
            rest = {*_edited(index), *(name for name, (_, old) in staged.items() if old)}
            added = {name for name, (_, old) in staged.items() if not old}
            hidden = rest - added - {*self.moved} - index.flagged("s") if self.hides_rest else ()
            change = Change(_versions(mover, self.head, self.moved), entries)
            mover.plan(change)
            data = {"root": str(self.root), "head": self.head, "hidden": sorted(hidden)}
            checkpoint.record(KIND, data | change._asdict())
            if stuck := mover.make(change):
                raise FileChangedError(say("system.changed_meanwhile", path=stuck[0]))
            index.set_flag("s", hidden)
            index.publish()


def _edited(index: Index) -> list[str]:
    git(index.root, "update-index", "-q", "--refresh", env=index.env)
    return index.git("diff-files", "-z", "--name-only", "--ignore-submodules").split("\0")[:-1]


def _versions(mover: Mover, head: str, names: Collection[str]) -> dict[str, Any]:
    """Of each file, the user's version and the committed one. Both are saved."""
    rows = git(mover.root, "ls-tree", "-r", "-z", head).text.split("\0")[:-1]
    committed = {row.partition("\t")[2] for row in rows if " blob " in row[:12]}
    clean = mover.checked_out(head, committed.intersection(names))
    in_their_place = (other for name in clean for other in mover.occupants(name))
    every = {*names, *(name for name in in_their_place if ".git" not in name.split("/"))}
    return {name: (mover.save(mover.look(name)), mover.save(clean.get(name))) for name in every}


class BringBack(NamedTuple):
    """The reversal of `SetAside`, as the last part of the fix."""

    def apply(self, checkpoint: Checkpoint) -> None:
        for kind, data in list(checkpoint.entries.values()):
            if kind == KIND:
                reverse(data, checkpoint)
                checkpoint.amend(data, reversed=True)


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    root, folder = Path(data["root"]), checkpoint.folder / "set-aside"
    if operation := operation_in_progress(root):
        with contextlib.suppress(IndexLockedError):
            _move_the_hidden(data, checkpoint)
        _lay_out(folder, data, checkpoint.files, [*data["files"]], [*data["entries"]])
        run = checkpoint.folder.parent.name
        raise StoppedShortError(say("git.aside_waits", folder=folder, operation=operation, run=run))
    _follow_renames(data, checkpoint)
    try:
        files, entries = _bring_back(data, checkpoint)
    except IndexLockedError:
        with index_copy(root) as index:  # the files need not wait for the lock
            _bring_files_back(index, data, checkpoint)
        try:
            files, entries = _bring_back(data, checkpoint)
        except IndexLockedError as error:
            _lay_out(folder, data, checkpoint.files, [*data["files"]], [*data["entries"]])
            message = say("git.aside_locked", folder=folder, reason=error.message)
            raise StoppedShortError(message) from None
    if files or entries:
        _lay_out(folder, data, checkpoint.files, files, entries)
        checkpoint.amend(data, reversed=True)  # from here on, they are the user's to merge
        if not files:
            message = say("git.aside_unstaged", files=entries[:MAX_NAMED], folder=folder / "staged")
            raise StoppedShortError(message)
        sides = (str(root / files[0]), f"base/{files[0]}", f"yours/{files[0]}")
        command = shlex.join(("git", "merge-file", *sides))
        where = {"files": files[:MAX_NAMED], "folder": folder, "command": command}
        raise StoppedShortError(say("git.aside_conflicts", **where))


def _follow_renames(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    """An edit belongs in its file, whatever the command has called that."""
    root = Path(data["root"])
    names = renames(root, data["head"], "HEAD") if resolve(root, "HEAD") else {}
    for part in ("files", "entries"):
        moved = {
            old: new
            for old, new in names.items()
            if old in data[part] and new not in data[part] and not os.path.lexists(root / old)
        }
        renamed = {moved.get(name, name): pair for name, pair in data[part].items()}
        checkpoint.amend(data, **{part: renamed})


def _bring_back(data: Mapping[str, Any], checkpoint: Checkpoint) -> tuple[list[str], list[str]]:
    """Returns the files and the index entries that clash with what is there now."""
    with held_index(Path(data["root"])) as index:
        files = _bring_files_back(index, data, checkpoint)
        index.set_flag("s", index.flagged("s").intersection(data["hidden"]), on=False)
        return files, Mover(index, checkpoint.files).move_entries(Change.stored(data).backwards())


def _bring_files_back(index: Index, data: Mapping[str, Any], checkpoint: Checkpoint) -> list[str]:
    stuck = Mover(index, checkpoint.files).move_files(Change.stored(data).backwards())
    checkpoint.amend(data, files={name: data["files"][name] for name in stuck})
    return stuck


def _move_the_hidden(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    """Left hidden, they would be missing from every commit unnoticed. Shown, an abort ends them."""
    if not (hidden := data["hidden"]):
        return
    with held_index(Path(data["root"])) as index:
        mover = Mover(index, checkpoint.files)
        change = Change(_versions(mover, data["head"], set(hidden) - data["files"].keys()))
        checkpoint.amend(data, files={**data["files"], **change.files})
        mover.move_files(change)
        index.set_flag("s", index.flagged("s").intersection(hidden), on=False)
        index.publish()
        checkpoint.amend(data, hidden=[])


def _lay_out(
    folder: Path, data: Mapping[str, Any], saved: SavedFiles, files: list[str], entries: list[str]
) -> None:
    for name in files:
        for side, state in zip(("yours", "base"), data["files"][name], strict=True):
            saved.lay_out(folder / side / name, saved.load(state) or b"")
    for name in entries:
        if (entry := data["entries"][name][0]) not in (None, data["entries"][name][1]):
            blob = git(Path(data["root"]), "cat-file", "blob", entry.split()[1]).stdout
            saved.lay_out(folder / "staged" / name, blob)
