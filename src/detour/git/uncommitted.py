"""Change the index and the files underneath uncommitted work.

Uncommitted work is bytes: it never passes through git's filters or merge drivers. Each file that
a change touches is merged aside and then swapped in, so no conflict marker is ever written and no
save is overwritten. No other file is so much as opened.
"""

import contextlib
import os
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import DetourError
from detour.git.calls import git, git_text
from detour.git.index import Entry, Index, index_copy
from detour.host.saved_files import MAX_FILE_BYTES, SavedFiles
from detour.host.swapping import OTHER, FileState, look, same_content
from detour.merge.form import decode, merge_forms
from detour.text import say

MAX_NAMED = 10
_SUBMODULE, _REGULAR = "160000", "100"
_TRIES = 5  # at a file that is saved again each time that Detour has merged it


class Trees(NamedTuple):
    """The state of a worktree: what is staged, and what is in the files."""

    staged: str
    working: str

    @classmethod
    def of(cls, root: Path, commit: str | None) -> "Trees":
        """A clean checkout of a commit, or of nothing."""
        args = ("rev-parse", f"{commit}^{{tree}}") if commit else ("mktree",)
        tree = git_text(root, *args)
        return cls(tree, tree)


class Change(NamedTuple):
    """By name, the version that a file or an index entry starts from and the one it ends at."""

    files: Mapping[str, Sequence[FileState]] = {}
    entries: Mapping[str, Sequence[Entry]] = {}

    @classmethod
    def stored(cls, data: Mapping[str, Any]) -> "Change":
        return cls(data.get("files", {}), data.get("entries", {}))

    def backwards(self) -> "Change":
        files = {name: pair[::-1] for name, pair in self.files.items()}
        return Change(files, {name: pair[::-1] for name, pair in self.entries.items()})

    def overlaid(self, other: "Change") -> "Change":
        return Change({**self.files, **other.files}, {**self.entries, **other.entries})


class WorkInTheWayError(DetourError):
    error_type = "UNCOMMITTED_WORK"

    def __init__(self, names: list[str]) -> None:
        super().__init__(say("git.work_in_the_way", files=names[:MAX_NAMED]))
        self.names = names


class _ClashError(Exception):
    """Both sides changed the same thing."""


def differences(root: Path, start: str, end: str) -> dict[str, tuple[Entry, Entry]]:
    """The files in which two trees differ, as index entries."""
    options = ("-r", "-z", "--no-renames", "--ignore-submodules=none")
    fields = git_text(root, "diff-tree", *options, start, end).split("\0")[:-1]
    found = {}
    for row, name in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old, new, _ = row[1:].split()
        found[name] = (_entry(old_mode, old), _entry(new_mode, new))
    return found


def _entry(mode: str, blob: str) -> Entry:
    return f"{mode} {blob} 0" if int(mode) else None


def is_sparse(root: Path) -> bool:
    return git(root, "config", "--type=bool", "core.sparseCheckout").text == "true"


def in_the_way(root: Path, start: Trees, end: Trees) -> list[str]:
    """The files whose uncommitted work keeps a change from being made."""
    try:
        with index_copy(root) as index:
            mover = Mover(index, SavedFiles(index.scratch))
            mover.plan(mover.between(start, end))
    except WorkInTheWayError as error:
        return error.names
    return []


class Mover:
    """Makes changes in a worktree, keeping whatever differs from their start today."""

    def __init__(self, index: Index, saved: SavedFiles) -> None:
        self.index, self.root, self.saved = index, index.root, saved
        self._contents: dict[str, Path] = {}  # by hash: what needs no saving, since git has it
        self._submodules: dict[str, bool] = {}  # whether each one that changes is there afterwards
        self._absent: set[str] = set()  # left out of a sparse checkout

    def between(self, start: Trees, end: Trees) -> Change:
        touched = differences(self.root, start.working, end.working)
        skipped, sparse = self.index.flagged("s"), is_sparse(self.root)
        self._absent = {
            name
            for name, (old, _) in touched.items()
            if (name in skipped or (sparse and old is None))
            and not os.path.lexists(self.root / name)
        }
        names = [name for name in touched if name not in self._absent]
        for name in names:
            if any(map(_is_submodule, touched[name])):
                self._submodules[name] = _is_submodule(touched[name][1])
        old, new = (
            self.checked_out(tree, [name for name in names if _is_file(touched[name][side])])
            for side, tree in enumerate((start.working, end.working))
        )
        files = {
            name: (old.get(name), new.get(name)) for name in names if name in old or name in new
        }
        return Change(files, differences(self.root, start.staged, end.staged))

    def checked_out(self, tree: str, names: Collection[str]) -> dict[str, FileState]:
        """Files of a tree as git would write them: with filters, line ends and the umask."""
        if not names:
            return {}
        folder = Path(tempfile.mkdtemp(dir=self.index.scratch))
        env, listing = {"GIT_INDEX_FILE": f"{folder}.index"}, "".join(f"{n}\0" for n in names)
        # Git reads attributes from the files if it can, and runs filters among them.
        if any(name.rpartition("/")[2] == ".gitattributes" for name in names):
            env["GIT_WORK_TREE"] = str(folder)
        whole = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false")
        git_text(self.root, *whole, "read-tree", "--no-recurse-submodules", tree, env=env)
        command = ("checkout-index", f"--prefix={folder}/", "-z", "--stdin")
        git_text(self.root, *whole, *command, stdin=os.fsencode(listing), env=env)
        return {name: self._remember(folder / name) for name in names}

    def plan(self, change: Change) -> Change:
        """What becomes of the uncommitted work that a change meets. Its versions are saved.

        Laid over the change, that reverses it exactly, however far it got.
        """
        entries, clashes = self.merged_entries(change)
        files = {}
        for name, (base, target) in change.files.items():
            try:
                self._require_room(name, change)
                if (now := self.look(name, unless=base)) != base:
                    merged = self._merged_file(base, now, target)
                    files[name] = (self.save(now), self.save(merged))
            except _ClashError:
                clashes.append(name)
        if clashes:
            raise WorkInTheWayError(sorted({self._blocker(name) or name for name in clashes}))
        unusual = {n: pair for n, pair in entries.items() if pair != tuple(change.entries[n])}
        return Change(files, unusual)

    def make(self, change: Change) -> list[str]:
        """Make a change that has been planned. Returns the files that a save kept it from."""
        stuck = self.move_files(change)
        self.move_entries(change)
        return stuck

    def move_entries(self, change: Change) -> list[str]:
        """Publishes the index. Returns the entries that clash, which stay as they are."""
        entries, clashes = self.merged_entries(change)
        self.index.set({name: new for name, (_, new) in entries.items()})
        self.index.set_flag(
            "s", [n for n, (_, new) in entries.items() if new and n in self._absent]
        )
        if self._absent and is_sparse(self.root):
            git(self.root, "sparse-checkout", "reapply", env=self.index.env)
        self.index.publish()
        return clashes

    def move_files(self, change: Change) -> list[str]:
        """Returns the files that clash, which stay as they are."""
        # Removals come first: they make room for a folder in place of a file, and the reverse.
        names = sorted(change.files, key=lambda name: change.files[name][1] is not None)
        for name in (name for name, stays in self._submodules.items() if not stays):
            self._prune(self.root / name)
        stuck = [name for name in names if not self._move(name, *change.files[name])]
        for name in (name for name, stays in self._submodules.items() if stays):
            with contextlib.suppress(OSError):
                (self.root / name).mkdir(parents=True)
        return sorted(stuck)

    def _move(self, name: str, base: FileState, target: FileState) -> bool:
        path = self.root / name
        if self._blocker(name):
            return target is None
        self.saved.recover(path, (base, target))
        for _ in range(_TRIES):
            if target and path.is_dir() and not path.is_symlink():
                self._prune_below(path)
            if (now := self._remember(path, copy=True, unless=base)) is OTHER:
                return target is None
            try:
                merged = self._merged_file(base, now, target)
            except _ClashError:
                return False
            if merged == now or self.saved.put(path, now, merged, self._content(merged)):
                if merged is None and now is not None:
                    self._prune(path.parent)
                return True
        return False

    def merged_entries(self, change: Change) -> tuple[dict[str, tuple[Entry, Entry]], list[str]]:
        present, merged, clashes = self.index.entries(), {}, []
        for name, (base, target) in change.entries.items():
            try:
                now = present.get(name)
                merged[name] = (now, self._merged_entry(base, now, target))
            except _ClashError:
                clashes.append(name)
        after = {*present, *merged} - {name for name, (_, new) in merged.items() if not new}
        folders = {folder for name in after for folder in _folders(name)}
        added = (name for name in merged if name in after)
        clashes += [n for n in added if n in folders or not after.isdisjoint(_folders(n))]
        return {name: pair for name, pair in merged.items() if name not in clashes}, clashes

    def _merged_entry(self, base: Entry, ours: Entry, theirs: Entry) -> Entry:
        if ours in (base, theirs) or base == theirs:
            return theirs if ours == base else ours
        sides = [entry.split() for entry in (base, ours, theirs) if entry]
        if len(sides) < 3 or not all(m.startswith(_REGULAR) and n == "0" for m, _, n in sides):
            raise _ClashError
        modes = [mode for mode, _, _ in sides]
        data = self._merged_bytes(*(self._blob(blob) for _, blob, _ in sides))
        blob = git_text(self.root, "hash-object", "-w", "--no-filters", "--stdin", stdin=data)
        return _entry(modes[2] if modes[0] == modes[1] else modes[1], blob)

    def _blob(self, name: str) -> bytes:
        data = git(self.root, "cat-file", "blob", name).stdout
        if len(data) != int(git_text(self.root, "cat-file", "-s", name)):
            raise _ClashError  # too large to be read whole
        return data

    def _merged_file(self, base: FileState, ours: FileState, theirs: FileState) -> FileState:
        if same_content(ours, base):
            content = theirs
        elif same_content(ours, theirs) or same_content(base, theirs):
            content = ours
        elif theirs is None and self._differs_only_in_form(base, ours):
            return None
        else:
            data = self._merged_bytes(*map(self._bytes, (base, ours, theirs)))
            descriptor, path = tempfile.mkstemp(dir=self.index.scratch)
            with open(descriptor, "wb") as file:
                file.write(data)
            content = self._remember(Path(path))
        if content is None or "link" in content:
            return content
        return content | {
            "mode": merged_mode(*((s or {}).get("mode") for s in (base, ours, theirs)))
        }

    def _differs_only_in_form(self, base: FileState, ours: FileState) -> bool:
        one, other = (decode(self._bytes(state)) for state in (base, ours))
        return bool(one and other and one.text == other.text)

    def _merged_bytes(self, *versions: bytes) -> bytes:
        base, ours, theirs = documents = [decode(data) for data in versions]
        if not (base and ours and theirs):
            raise _ClashError
        for name, document in zip(("base", "ours", "theirs"), filter(None, documents), strict=True):
            (self.index.scratch / name).write_bytes(document.text.encode(errors="surrogateescape"))
        if not git(self.index.scratch, "merge-file", "ours", "base", "theirs").ok:
            raise _ClashError
        text = (self.index.scratch / "ours").read_bytes().decode(errors="surrogateescape")
        return merge_forms(base.form, ours.form, theirs.form).encode(text)

    def look(self, name: str, unless: FileState = None) -> FileState:
        """A folder, or a place below a file, holds no file."""
        if self._blocker(name):
            return None
        state = self._remember(self.root / name, copy=True, unless=unless)
        return None if state is OTHER else state

    def _require_room(self, name: str, change: Change) -> None:
        """Whatever lies where a file is to be must be leaving, even if git ignores it."""
        if change.files[name][1] is None:
            return
        for other in self.occupants(name):
            if change.files.get(other, (None, OTHER))[1] is not None:
                raise _ClashError

    def occupants(self, name: str) -> Iterator[str]:
        """The files that lie in place of one of a file's folders, or in a folder in its place."""
        path = self.root / name
        if blocker := self._blocker(name):
            yield blocker
        elif path.is_dir() and not path.is_symlink():
            inside = (each for each in path.rglob("*") if each.is_symlink() or not each.is_dir())
            yield from (each.relative_to(self.root).as_posix() for each in inside)

    def _blocker(self, name: str) -> str | None:
        """A file or a link in place of one of the folders on the way."""
        for folder in _folders(name):
            path = self.root / folder
            if path.is_symlink() or not path.is_dir():
                return folder if os.path.lexists(path) else None
        return None

    def _prune(self, folder: Path) -> None:
        """Remove folders that have become empty, but never the one that the user is in."""
        with contextlib.suppress(OSError):
            while folder != self.root and not folder.samefile("."):
                folder.rmdir()
                folder = folder.parent

    def _prune_below(self, folder: Path) -> None:
        for each, _, _ in os.walk(folder, topdown=False):
            with contextlib.suppress(OSError):
                os.rmdir(each)

    def _remember(self, path: Path, *, copy: bool = False, unless: FileState = None) -> FileState:
        """A file's state, whose content can then be asked for. Someone's own file is copied."""
        state = look(path)
        if not state or "sha256" not in state or same_content(state, unless):
            return state
        if copy:
            copies = SavedFiles(self.index.scratch)
            state = copies.save(path)
            path = copies.copy_of(state)
        if state and "sha256" in state:
            self._contents[state["sha256"]] = path
        return state

    def _content(self, state: FileState) -> Path:
        return self._contents.get((state or {}).get("sha256", "")) or self.saved.copy_of(state)

    def _bytes(self, state: FileState) -> bytes:
        if not state or "sha256" not in state:
            raise _ClashError
        if (path := self._content(state)).stat().st_size > MAX_FILE_BYTES:
            raise _ClashError
        return path.read_bytes()

    def save(self, state: FileState) -> FileState:
        """Have a version outlast this mover."""
        if state and "sha256" in state:
            self.saved.save(self._content(state))
        return state


def merged_mode(base: int | None, ours: int | None, theirs: int | None) -> int | None:
    """Each permission as the side that changed it has it. Only who may read may execute."""
    if base is None or ours is None or theirs is None or ours == base:
        return ours if theirs is None or (base is None and ours is not None) else theirs
    if base == theirs:
        return ours
    mode = ours ^ ((base ^ theirs) & ~(base ^ ours))
    return mode & ~(~mode >> 2 & 0o111)


def _folders(name: str) -> list[str]:
    """Outermost first."""
    return list(accumulate(name.split("/")[:-1], "{}/{}".format))


def _is_submodule(entry: Entry) -> bool:
    return entry is not None and entry.startswith(_SUBMODULE)


def _is_file(entry: Entry) -> bool:
    return entry is not None and not _is_submodule(entry)


def shift(
    index: Index,
    saved: SavedFiles,
    start: Trees,
    end: Trees,
    known: Change | None = None,
    begin: Callable[[], None] = lambda: None,
) -> None:
    """Go from `start` to `end`, or refuse whole. For a reversal, which may be made twice."""
    mover = Mover(index, saved)
    change = mover.between(start, end).overlaid(known or Change())
    mover.plan(change)
    begin()
    if stuck := mover.make(change):
        saved.remarks.append(say("git.saved_meanwhile", files=stuck[:MAX_NAMED]))
