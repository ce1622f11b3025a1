"""Git's index, changed only under git's own lock, so that no other git comes in between."""

import contextlib
import os
import shutil
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from detour.core.errors import FileChangedError
from detour.git.calls import GitError, git, git_dir, git_text
from detour.host.file_locks import try_lock
from detour.host.swapping import FileState, look, rename_if_free, same_content
from detour.text import say

PATIENCE = 5.0  # seconds to wait for another git
_OURS = b"Detour holds this lock.\n"
_SCRATCH = "detour-"
_ABANDONED = 24 * 3600  # seconds after which a scratch folder was left by a kill
_FLAGS = {"s": "--skip-worktree", "h": "--assume-unchanged"}

Entry = str | None  # "MODE BLOB STAGE", or None for a file that the index lacks


def staged_now(root: Path, env: Mapping[str, str] | None = None) -> dict[str, str]:
    """The entries by name. An unmerged file has its highest stage."""
    rows = git_text(root, "ls-files", "-z", "--stage", env=env).split("\0")[:-1]
    return {name: entry for entry, _, name in (row.partition("\t") for row in rows)}


class IndexLockedError(GitError):
    pass


class Index:
    """A private copy of the index, in a scratch folder."""

    def __init__(self, root: Path, scratch: Path) -> None:
        self.root, self.scratch = root, scratch
        self._real, self._copy = scratch.with_name("index"), scratch / "index"
        self.env = {"GIT_INDEX_FILE": str(self._copy)}
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(self._real, self._copy)  # git compares the files' times with the index's

    def git(self, *args: str, names: Collection[str] = ()) -> str:
        listing = os.fsencode("".join(f"{name}\0" for name in names))
        return git_text(self.root, *args, stdin=listing, env=self.env)

    def entries(self) -> dict[str, str]:
        return staged_now(self.root, self.env)

    def flagged(self, flag: str) -> set[str]:
        """The files that git does not look at ("s"), or assumes to be unchanged ("h")."""
        rows = self.git("ls-files", "-z", "-v").split("\0")[:-1]
        return {row[2:] for row in rows if (row[0] in "sS" if flag == "s" else row[0].islower())}

    def set_flag(self, flag: str, names: Collection[str], *, on: bool = True) -> None:
        if names:
            option = _FLAGS[flag] if on else _FLAGS[flag].replace("--", "--no-")
            self.git("update-index", option, "-z", "--stdin", names=names)

    def set(self, wanted: Mapping[str, Entry]) -> None:
        """A file keeps its flags."""
        if not wanted:
            return
        present = self.entries()
        flags = {flag: self.flagged(flag) for flag in _FLAGS}
        # Mode 0 removes an entry, in all its stages.
        rows = [f"0 {present[name].split()[1]} 0\t{name}" for name in wanted if name in present]
        rows += [f"{entry}\t{name}" for name, entry in wanted.items() if entry]
        self.git("update-index", "-z", "--index-info", names=rows)
        for flag, names in flags.items():
            self.set_flag(flag, [name for name in names if wanted.get(name)])

    def add(self, files: Mapping[str, FileState]) -> None:
        """Stage files, provided that they are as the caller saw them."""
        self.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", names=files)
        for name, state in files.items():
            if not same_content(look(self.root / name), state):
                raise FileChangedError(say("system.changed_meanwhile", path=name))

    def load(self, content: bytes | None) -> None:
        """Become an index that was saved earlier."""
        if content is None:
            self.git("read-tree", "--empty")
        else:
            self._copy.write_bytes(content)
            os.utime(self._copy, (1, 1))  # so that git distrusts its cached file times

    def publish(self) -> None:
        """Make it the real index. Only for the one that `held_index` gives."""
        git(self.root, "update-index", "-q", "--unmerged", "--refresh", env=self.env)
        if self._copy.exists():
            os.replace(shutil.copy2(self._copy, self.scratch / "next"), self._real)


@contextlib.contextmanager
def scratch_folder(root: Path) -> Iterator[Path]:
    """In the git directory: on the index's file system, and out of sight of `git status`."""
    parent = git_dir(root)
    for left in parent.glob(f"{_SCRATCH}*"):
        with contextlib.suppress(OSError):
            if time.time() - left.stat().st_mtime > _ABANDONED:
                shutil.rmtree(left)
    with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=parent) as name:
        yield Path(name)


@contextlib.contextmanager
def index_copy(root: Path) -> Iterator[Index]:
    """To look at, or to try something on."""
    with scratch_folder(root) as scratch:
        yield Index(root, scratch)


@contextlib.contextmanager
def held_index(root: Path) -> Iterator[Index]:
    """While it is held, no git can stage, commit, stash or check out in this worktree."""
    with scratch_folder(root) as scratch, open(scratch / "lock", "xb", buffering=0) as own:
        lock, deadline = scratch.with_name("index.lock"), time.monotonic() + PATIENCE
        own.write(_OURS)
        try_lock(own.fileno())  # the kernel lets go at our death, which shows the lock to be stale
        try:
            while not rename_if_free(scratch / "lock", lock):
                if time.monotonic() > deadline:
                    raise IndexLockedError(say("git.locked", lock=lock))
                free_abandoned_lock(lock.parent)
                time.sleep(0.02)
            yield Index(root, scratch)
        finally:
            _remove_if_same(lock, own.fileno())


def free_abandoned_lock(git_folder: Path) -> None:
    """Remove the index's lock if a Detour that has died was holding it."""
    lock = git_folder / "index.lock"
    with contextlib.suppress(OSError), open(lock, "rb") as file:
        if file.read(len(_OURS) + 1) == _OURS and try_lock(file.fileno()):
            _remove_if_same(lock, file.fileno())


def _remove_if_same(lock: Path, descriptor: int) -> None:
    with contextlib.suppress(FileNotFoundError):
        if os.path.samestat(lock.lstat(), os.fstat(descriptor)):
            lock.unlink()
