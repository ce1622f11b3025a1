"""Change the index and the files underneath uncommitted work.

Uncommitted work is bytes: it never passes through git's filters or merge drivers. Each file that
a change touches is merged aside and then swapped in, so no conflict marker is ever written and no
save is overwritten. No other file is so much as opened.
"""

import contextlib
import os
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import DetourError
from detour.git.calls import git, git_text
from detour.git.index import Entry, Index, index_copy
from detour.git.three_way import merged_bytes, merged_mode
from detour.git.trees import Trees, check_out, differences, is_sparse, read_blobs, renames
from detour.host.saved_files import MAX_FILE_BYTES, SavedFiles
from detour.host.swapping import OTHER, FileState, look, same_content
from detour.text import say

MAX_NAMED = 10
_SUBMODULE, _REGULAR = "160000", "100"
_SMALL = 2**15  # bytes of a file whose merge is worth keeping in memory
_TRIES = 5  # at a file that is saved again each time that Detour has merged it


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


def in_the_way(root: Path, start: Trees, end: Trees) -> list[str]:
    """The files whose uncommitted work keeps a change from being made."""
    try:
        with index_copy(root) as index:
            mover = Mover(index, SavedFiles(index.scratch, durable=False))
            mover.plan(mover.between(start, end))
    except WorkInTheWayError as error:
        return error.names
    return []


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
    change = change.overlaid(mover.plan(change))
    begin()
    if stuck := mover.make(change):
        saved.remarks.append(say("git.saved_meanwhile", files=stuck[:MAX_NAMED]))


class Mover:
    """Makes changes in a worktree, keeping whatever differs from their start today."""

    def __init__(self, index: Index, saved: SavedFiles) -> None:
        self.index, self.root, self.saved = index, index.root, saved
        self._contents: dict[str, Path] = {}  # by hash, the versions that are not saved
        self._merges: dict[tuple[bytes, ...], bytes | None] = {}  # staged and saved are often one
        self._trees: tuple[str, str] | None = None  # what the change lies between, if it is git's
        self._touched: Mapping[str, tuple[Entry, Entry]] = {}
        self._absent: set[str] = set()  # left out of a sparse checkout

    def between(self, start: Trees, end: Trees) -> Change:
        self._trees = start.working, end.working
        self._touched = touched = differences(self.root, *self._trees)
        skipped, sparse = self.index.flagged("s"), is_sparse(self.root)
        self._absent = {
            name
            for name, (old, _) in touched.items()
            if (name in skipped or (sparse and not old)) and not os.path.lexists(self.root / name)
        }
        names = [name for name in touched if name not in self._absent]
        old, new = (
            self.checked_out(tree, [name for name in names if _is_file(touched[name][side])])
            for side, tree in enumerate(self._trees)
        )
        files = {name: (old.get(name), new.get(name)) for name in {**old, **new}}
        return Change(files, differences(self.root, start.staged, end.staged))

    def checked_out(self, tree: str, names: Collection[str]) -> dict[str, FileState]:
        folder = check_out(self.root, tree, names, self.index.scratch) if names else self.root
        return {name: self._remember(folder / name) for name in names}

    def plan(self, change: Change) -> Change:
        """What becomes of the uncommitted work that a change meets. Its versions are saved.

        Laid over the change, that is what to make, and backwards it reverses that exactly.
        """
        entries, clashes = self._merged_entries(change)
        files: dict[str, Sequence[FileState]] = {}
        overruled: dict[str, FileState] = {}
        for name, (base, target) in change.files.items():
            try:
                self._require_room(name, change)
                if (now := self.look(name, unless=base)) != base:
                    files |= self._carried(name, now, change)
            except _ClashError:
                if name in self._touched and self._is_clean_to_git(name):
                    overruled[name] = self.look(name)
                    files[name] = (overruled[name], target)
                else:
                    clashes.append(name)
        if clashes:
            raise WorkInTheWayError(sorted({self._blocker(name) or name for name in clashes}))
        files = {name: [*map(self.save, pair)] for name, pair in files.items()}
        self._keep(overruled)
        return Change(files, {n: p for n, p in entries.items() if p != tuple(change.entries[n])})

    def _carried(self, name: str, now: FileState, change: Change) -> dict[str, Sequence[FileState]]:
        base, target = change.files[name]
        if now and base and not target and not same_content(now, base):
            new = self._renamed.get(name, "")
            if new in change.files and self.look(new) is None:
                merged = self._merged_file(new, base, now, change.files[new][1])
                return {name: (now, None), new: (None, merged)}
        return {name: (now, self._merged_file(name, base, now, target))}

    @cached_property
    def _renamed(self) -> Mapping[str, str]:
        return renames(self.root, *self._trees) if self._trees else {}

    def _is_clean_to_git(self, name: str) -> bool:
        """It differs only in what a filter or a line-end setting hides, so git would replace it."""
        old, path = self._touched[name][0], self.root / name
        is_file = old and path.is_file() and not path.is_symlink()
        return bool(is_file) and git(self.root, "hash-object", "--", name).text in str(old).split()

    def _keep(self, overruled: Mapping[str, FileState]) -> None:
        """Such as a notebook's output, which git would drop without a word."""
        blobs = {name: str(self._touched[name][0]).split()[1] for name in overruled}
        committed, folder, kept = read_blobs(self.root, blobs.values()), "replaced", []
        for name, state in overruled.items():
            data = self._bytes(state)
            if committed.get(blobs[name]) not in (data, data.replace(b"\r\n", b"\n")):
                self.saved.lay_out(self.saved.folder / folder / name, data)
                kept.append(name)
        if kept:
            where = {"files": kept[:MAX_NAMED], "folder": self.saved.folder / folder}
            self.saved.remarks.append(say("git.filtered_kept", **where))

    def make(self, change: Change) -> list[str]:
        """Make a change that has been planned. Returns the files that a save kept it from."""
        stuck = self.move_files(change)
        self.move_entries(change)
        return stuck

    def move_entries(self, change: Change) -> list[str]:
        """Publishes the index. Returns the entries that clash, which stay as they are."""
        entries, clashes = self._merged_entries(change)
        wanted = {name: new for name, (_, new) in entries.items()}
        self.index.set(wanted)
        self.index.set_flag("s", [name for name in self._absent if wanted.get(name)])
        if self._absent and is_sparse(self.root):
            git(self.root, "sparse-checkout", "reapply", env=self.index.env)
        self.index.publish()
        return clashes

    def move_files(self, change: Change) -> list[str]:
        """Returns the files that clash, which stay as they are."""
        present = {n: pair for n, pair in self._touched.items() if n not in self._absent}
        for name, (old, new) in present.items():
            if _is_submodule(old) and not _is_submodule(new):
                self._prune(self.root / name)
        # Removals come first: they make room for a folder in place of a file, and the reverse.
        names = sorted(change.files, key=lambda name: change.files[name][1] is not None)
        stuck = [name for name in names if not self._move(name, *change.files[name])]
        for name in (name for name, (_, new) in present.items() if _is_submodule(new)):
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
                for folder, _, _ in os.walk(path, topdown=False):
                    with contextlib.suppress(OSError):
                        os.rmdir(folder)
            if (now := self._remember(path, copy=True, unless=base)) is OTHER:
                return target is None
            try:
                merged = self._merged_file(name, base, now, target)
            except _ClashError:
                return False
            if merged == now or self.saved.put(path, now, merged, self._content(merged)):
                if merged is None and now is not None:
                    self._prune(path.parent)
                return True
        return False

    def _merged_entries(self, change: Change) -> tuple[dict[str, tuple[Entry, Entry]], list[str]]:
        present, merged, clashes = self.index.entries(), {}, []
        sides = {name: (old, present.get(name), new) for name, (old, new) in change.entries.items()}
        for name, (old, now, new) in list(sides.items()):
            is_edited_and_gone = old and now and now != old and not new
            other = self._renamed.get(name, "") if is_edited_and_gone else ""
            if other in sides and other not in present:
                sides[name], sides[other] = (now, now, None), (old, now, sides[other][2])
        disputed = (three for three in sides.values() if len({*three}) == 3)
        blobs = read_blobs(self.root, (e.split()[1] for three in disputed for e in three if e))
        for name, three in sides.items():
            try:
                merged[name] = (present.get(name), self._merged_entry(name, three, blobs))
            except _ClashError:
                clashes.append(name)
        after = {*present, *merged} - {name for name, (_, new) in merged.items() if not new}
        folders = {folder for name in after for folder in _folders(name)}
        added = (name for name in merged if name in after)
        clashes += [n for n in added if n in folders or not after.isdisjoint(_folders(n))]
        return {name: pair for name, pair in merged.items() if name not in clashes}, clashes

    def _merged_entry(self, name: str, three: Sequence[Entry], blobs: Mapping[str, bytes]) -> Entry:
        base, ours, theirs = three
        if ours in (base, theirs) or base == theirs:
            return theirs if ours == base else ours
        sides = [entry.split() for entry in three if entry]
        if sum(m.startswith(_REGULAR) and b in blobs and n == "0" for m, b, n in sides) < 3:
            raise _ClashError
        modes = [mode for mode, _, _ in sides]
        data = self._merged_bytes(name, (blobs[blob] for _, blob, _ in sides))
        blob = git_text(self.root, "hash-object", "-w", "--no-filters", "--stdin", stdin=data)
        return f"{modes[2] if modes[0] == modes[1] else modes[1]} {blob} 0"

    def _merged_file(
        self, name: str, base: FileState, ours: FileState, theirs: FileState
    ) -> FileState:
        if same_content(ours, base):
            content = theirs
        elif same_content(ours, theirs) or same_content(base, theirs):
            content = ours
        else:
            data = self._merged_bytes(name, map(self._bytes, (base, ours, theirs)))
            descriptor, path = tempfile.mkstemp(dir=self.index.scratch)
            with open(descriptor, "wb") as file:
                file.write(data)
            content = self._remember(Path(path))
        if content is None or "link" in content:
            return content
        modes = ((state or {}).get("mode") for state in (base, ours, theirs))
        return content | {"mode": merged_mode(*modes)}

    def _merged_bytes(self, name: str, versions: Iterable[bytes]) -> bytes:
        base, ours, theirs = key = tuple(versions)
        if (merged := self._merges.get(key)) is None:
            merged = merged_bytes(self.index.scratch, base, ours, theirs)
            if len(base) < _SMALL:
                self._merges[key] = merged
        # Of all merge attributes, this one alone is sure to drop nothing.
        if merged is None and self.index.git("check-attr", "merge", "--", name).endswith(": union"):
            merged = merged_bytes(self.index.scratch, base, theirs, ours, "--union")
        if merged is None:
            raise _ClashError
        return merged

    def look(self, name: str, unless: FileState = None) -> FileState:
        """A folder, or a place below a file, holds no file."""
        if self._blocker(name):
            return None
        state = self._remember(self.root / name, copy=True, unless=unless)
        return None if state is OTHER else state

    def _require_room(self, name: str, change: Change) -> None:
        """Whatever lies where a file is to be must be leaving, even if git ignores it."""
        for other in self.occupants(name) if change.files[name][1] else ():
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

    def _remember(self, path: Path, *, copy: bool = False, unless: FileState = None) -> FileState:
        """A file's state, whose content can then be asked for. Someone's own file is copied."""
        state = look(path)
        if not state or "sha256" not in state or same_content(state, unless):
            return state
        if copy:
            copies = SavedFiles(self.index.scratch, durable=False)
            state = copies.save(path)
            path = copies.copy_of(state)
        if state and "sha256" in state:
            self._contents[state["sha256"]] = path
        return state

    def _content(self, state: FileState) -> Path:
        return self._contents.get((state or {}).get("sha256", "")) or self.saved.copy_of(state)

    def _bytes(self, state: FileState) -> bytes:
        is_file = state is not None and "sha256" in state
        if not is_file or (path := self._content(state)).stat().st_size > MAX_FILE_BYTES:
            raise _ClashError
        return path.read_bytes()

    def save(self, state: FileState) -> FileState:
        """Have a version outlast this mover."""
        if state and "sha256" in state:
            self.saved.save(self._content(state))
        return state


def _folders(name: str) -> list[str]:
    """Outermost first."""
    return list(accumulate(name.split("/")[:-1], "{}/{}".format))


def _is_submodule(entry: Entry) -> bool:
    return entry is not None and entry.startswith(_SUBMODULE)


def _is_file(entry: Entry) -> bool:
    return entry is not None and not _is_submodule(entry)
