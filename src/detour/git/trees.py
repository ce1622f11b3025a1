"""Git's trees and blobs: how two trees differ, and what their files are once checked out."""

import os
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from detour.git.calls import git, git_text
from detour.git.index import Entry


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


def renames(root: Path, start: str, end: str) -> dict[str, str]:
    """Each renamed file's old name, with its new one."""
    options = ("-r", "-z", "--name-status", "--find-renames", "--diff-filter=R")
    fields = git_text(root, "diff-tree", *options, start, end).split("\0")[:-1]
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def is_sparse(root: Path) -> bool:
    return git(root, "config", "--type=bool", "core.sparseCheckout").text == "true"


def read_blobs(root: Path, names: Iterable[str]) -> dict[str, bytes]:
    """One that is missing, or that lies past the limit on a program's output, is left out."""
    asked = "".join(f"{name}\n" for name in dict.fromkeys(names)).encode()
    data, at, found = git(root, "cat-file", "--batch", stdin=asked).stdout if asked else b"", 0, {}
    while (end := data.find(b"\n", at)) >= 0:
        name, *details = data[at:end].decode().split()
        at = end + 1
        if len(details) == 2 and (at := at + int(details[1]) + 1) <= len(data):
            found[name] = data[end + 1 : at - 1]
    return found


def check_out(root: Path, tree: str, names: Collection[str], scratch: Path) -> Path:
    """A folder with these files as git would write them: with filters, line ends and the umask."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    env, listing = {"GIT_INDEX_FILE": f"{folder}.index"}, "".join(f"{n}\0" for n in names)
    settings = ["core.sparseCheckout=false", "core.splitIndex=false"]
    # Git reads attributes from the files if it can, so it is shown none. Filters still need them.
    if any(name.rpartition("/")[2] == ".gitattributes" for name in names):
        env |= {"GIT_WORK_TREE": str(folder), "DETOUR_WORKTREE": str(root)}
        filters = git(root, "config", "-z", "--get-regexp", r"^filter\..*\.(smudge|process)$").text
        for key, _, program in (row.partition("\n") for row in filters.split("\0")):
            settings += [f'{key}=cd "$DETOUR_WORKTREE" && {program}'] * bool(program)
    options = [word for setting in settings for word in ("-c", setting)]
    git_text(root, *options, "read-tree", "--no-recurse-submodules", tree, env=env)
    command = ("checkout-index", f"--prefix={folder}/", "-z", "--stdin")
    git_text(root, *options, *command, stdin=os.fsencode(listing), env=env)
    return folder
