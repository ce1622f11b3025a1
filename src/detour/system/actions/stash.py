"""Set uncommitted changes aside in a stash entry, and bring them back."""

import os
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import DetourError, FileChangedError
from detour.core.model import Argv
from detour.system.actions.preview import as_typed
from detour.system.actions.resolution import retire
from detour.system.checkpoint import Checkpoint
from detour.system.files import write_atomically
from detour.system.git import git, git_paths, git_text, operation_in_progress, resolve
from detour.system.uncommitted import MAX_NAMED, Trees, WorkInTheWayError, shift
from detour.text import say

# A file's name, with the blob of its exact bytes and its mode. A stash keeps neither: it holds
# what line-end conversion and filters leave, which can be less than the user saved.
Originals = Mapping[str, tuple[str, int]]


def read_originals(root: Path, *, store: bool = False) -> Originals:
    names = git_paths(root, "diff", "--name-only", "--no-renames", "HEAD", "--")
    files = [name for name in names if (root / name).is_file() and not (root / name).is_symlink()]
    listing = b"".join(_quoted(name) + b"\n" for name in files)
    options = ("--no-filters", "--stdin-paths", *(["-w"] if store else []))
    blobs = git_text(root, "hash-object", *options, stdin=listing).split()
    modes = (stat.S_IMODE((root / name).stat().st_mode) for name in files)
    return dict(zip(files, zip(blobs, modes, strict=True), strict=True))


def _quoted(name: str) -> bytes:
    """`--stdin-paths` has no -z, but reads C quoting."""
    return b'"' + b"".join(b"\\%03o" % byte for byte in os.fsencode(name)) + b'"'


class Stash(NamedTuple):
    root: Path
    label: str  # finds the entry again, wherever it then is in the list
    originals: Originals

    @property
    def commands(self) -> tuple[Argv, ...]:
        return (("git", "stash", "push", "--message", self.label),)

    def preview(self, root: Path) -> str:
        return as_typed(self.commands)

    def apply(self, checkpoint: Checkpoint) -> None:
        if read_originals(self.root, store=True) != self.originals:
            raise FileChangedError(say("git.changes_moved"))
        checkpoint.record("stash", {**self._asdict(), "root": str(self.root)})
        # `git stash push` would remove the user's current folder, if all of it is new.
        git(self.root, "update-index", "-q", "--refresh")
        if commit := git_text(self.root, "stash", "create", self.label):
            git_text(self.root, "stash", "store", "--message", self.label, commit)
            shift(self.root, _stashed(self.root, commit), Trees.of(self.root, "HEAD"))


class Unstash(NamedTuple):
    stash: Stash

    @property
    def commands(self) -> tuple[Argv, ...]:
        return (("git", "stash", "pop", "--index"),)

    def preview(self, root: Path) -> str:
        return as_typed(self.commands)

    def apply(self, checkpoint: Checkpoint) -> None:
        _restore(*self.stash)
        retire(checkpoint, (n for n, entry in checkpoint.entries.items() if entry.kind == "stash"))


def reverse(data: Mapping[str, Any]) -> None:
    _restore(Path(data["root"]), data["label"], data["originals"])


def _restore(root: Path, label: str, originals: Originals) -> None:
    if (found := _find(root, label)) is None:
        return
    entry, commit = found
    if operation := operation_in_progress(root):
        raise DetourError(say("git.stash_waits", operation=operation, entry=entry), "STASH_KEPT")
    merged: list[str] = []

    def note_merged(_before: Trees, after: Trees) -> None:
        merged.extend(git_paths(root, "diff-tree", "-r", "--name-only", commit, after.working))

    try:
        shift(root, Trees.of(root, f"{commit}^"), _stashed(root, commit), note_merged)
    except WorkInTheWayError as error:
        message = say("git.stash_conflicts", files=error.names[:MAX_NAMED], entry=entry)
        raise DetourError(message, "STASH_KEPT") from error
    for name in originals.keys() - merged:
        blob, mode = originals[name]
        _write_original(root, name, blob, mode)
    if resolve(root, entry) == commit:
        git_text(root, "stash", "drop", "--quiet", entry)


def _stashed(root: Path, commit: str) -> Trees:
    return Trees(Trees.of(root, f"{commit}^2").staged, Trees.of(root, commit).working)


def _write_original(root: Path, name: str, blob: str, mode: int) -> None:
    path = root / name
    if git_text(root, "hash-object", "--no-filters", "--", name) == blob:
        path.chmod(mode)
    elif len(data := git(root, "cat-file", "blob", blob).stdout) == _size(root, blob):
        write_atomically(path, data, mode)  # a blob past the output limit comes back cut


def _size(root: Path, blob: str) -> int:
    return int(git_text(root, "cat-file", "-s", blob))


def _find(root: Path, label: str) -> tuple[str, str] | None:
    rows = git_text(root, "stash", "list", "--no-show-signature", "--format=%H %gs").splitlines()
    found = ((f"stash@{{{at}}}", row.split()[0]) for at, row in enumerate(rows) if label in row)
    return next(found, None)
