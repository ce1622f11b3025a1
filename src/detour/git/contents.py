"""Names for what a worktree's files hold, which stay the same when those files are committed."""

import hashlib
import os
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from detour.core.folders import CACHES
from detour.git.calls import git

MAX_CHANGED, MAX_BYTES = 2_000, 64 * 2**20  # of uncommitted files


class Contents(NamedTuple):
    files: str
    commit: str  # what `files` would be with no uncommitted change


def contents_of(root: Path) -> Contents | None:
    """Of all that git does not ignore. None outside git, past a limit, or if a submodule moved."""
    options = ("-z", "--porcelain", "--no-renames", "--untracked-files=all")
    status, listed = git(root, "status", *options), git(root, "ls-tree", "-r", "-z", "HEAD")
    if not (status.ok and listed.ok):
        return None
    rows = (row.partition("\t") for row in listed.text.split("\0")[:-1])
    committed = {name: entry for entry, _, name in rows if CACHES.isdisjoint(name.split("/"))}
    changed = {row[3:] for row in status.text.split("\0")[:-1]}
    changed = {name for name in changed if CACHES.isdisjoint(name.split("/"))}
    present = [name for name in changed if os.path.lexists(root / name)]
    if len(changed) > MAX_CHANGED or sum((root / n).lstat().st_size for n in present) > MAX_BYTES:
        return None
    files = {name: entry for name, entry in committed.items() if name not in changed}
    for name in present:
        if (entry := _entry(root / name)) is None:
            return None
        files[name] = entry
    return Contents(_digest(files), _digest(committed))


def _entry(path: Path) -> str | None:
    """As `git ls-tree` would list it once committed, but past any filter."""
    mode = path.lstat().st_mode
    if stat.S_ISLNK(mode):
        kind, data = "120000", os.fsencode(os.readlink(path))
    elif stat.S_ISREG(mode):
        kind, data = "100755" if mode & stat.S_IXUSR else "100644", path.read_bytes()
    else:
        return None
    blob = hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False)
    return f"{kind} blob {blob.hexdigest()}"


def _digest(files: Mapping[str, str]) -> str:
    listing = "".join(f"{entry}\t{name}\0" for name, entry in sorted(files.items()))
    return hashlib.sha256(os.fsencode(listing)).hexdigest()[:20]
