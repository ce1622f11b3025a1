"""Change the index and the files underneath uncommitted work, wholly or not at all.

Every merge happens among git's objects, so a conflict is known before any file is touched and
no conflict marker is ever written.
"""

import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from detour.core.errors import DetourError
from detour.system.git import GitError, git, git_dir, git_paths, git_text
from detour.text import say

MAX_NAMED = 10
# For commits that only exist to be merged, and that no ref ever holds.
_NOBODY = {
    f"GIT_{role}_{part}": "detour" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")
}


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


class WorkInTheWayError(DetourError):
    error_type = "UNCOMMITTED_WORK"

    def __init__(self, names: list[str]) -> None:
        super().__init__(say("git.work_in_the_way", files=names[:MAX_NAMED]))
        self.names = names


def shift(
    root: Path, start: Trees, end: Trees, announce: Callable[[Trees, Trees], None] | None = None
) -> None:
    """Make the change from `start` to `end`, keeping whatever differs from `start` today.

    `announce` hears the exact states before and after, before anything is written. Shifting from
    the second to the first reverses this call, however far it got.
    """
    with _index_copy(root) as copy:
        before, after = _plan(root, copy, start, end)
        _check_out(root, copy, "--dry-run", before.working, after.working)
        if announce:
            announce(before, after)
        if before.staged != after.staged:  # a rollback of nothing must not need the index's lock
            git_text(root, "read-tree", "-m", "-i", before.staged, after.staged)
        _check_out(root, copy, before.working, after.working)
    if git(root, "config", "--type=bool", "core.sparseCheckout").text == "true":
        git(root, "sparse-checkout", "reapply")
    git(root, "update-index", "-q", "--refresh")


def _check_out(root: Path, index: dict[str, str], *args: str) -> None:
    """Git never removes the folder that it runs in, so let that be the user's."""
    here = root
    with suppress(OSError):
        here = Path.cwd() if Path.cwd().is_relative_to(root) else root
    # That folder may be a submodule's.
    env = {**index, "GIT_DIR": str(git_dir(root)), "GIT_WORK_TREE": str(root)}
    git_text(here, "read-tree", "-m", "-u", "--no-recurse-submodules", *args, env=env)


def in_the_way(root: Path, start: Trees, end: Trees) -> list[str]:
    """The files for which `shift` would refuse."""
    try:
        with _index_copy(root) as copy:
            _plan(root, copy, start, end)
    except WorkInTheWayError as error:
        return error.names
    return []


def staged_entries(
    root: Path, names: Collection[str], index: dict[str, str] | None = None
) -> dict[str, str]:
    """The mode, blob and stage of each of these files that the index holds."""
    listing = git_text(root, "ls-files", "-z", "--stage", env=index).split("\0")[:-1]
    wanted, rows = set(names), (row.partition("\t") for row in listing)
    return {name: entry for entry, _, name in rows if name in wanted}


def entries_if_staged(root: Path, names: Collection[str]) -> dict[str, str]:
    with _index_copy(root) as copy:
        _stage(root, copy, names)
        return staged_entries(root, names, copy)


def _stage(root: Path, index: dict[str, str], names: Iterable[str]) -> None:
    listing = os.fsencode("".join(f"{name}\0" for name in sorted(names)))
    options = ("--add", "--remove", "--replace", "-z", "--stdin")
    git_text(root, "update-index", *options, stdin=listing, env=index)


def _plan(root: Path, copy: dict[str, str], start: Trees, end: Trees) -> tuple[Trees, Trees]:
    staged = git_text(root, "write-tree", env=copy)
    edited = git_paths(root, "diff-files", "--name-only", "--ignore-submodules")
    touched = git_paths(root, "diff-tree", "-r", "--name-only", start.working, end.working)
    # Untracked files take part where the change would land on them: git overwrites ignored ones.
    _stage(root, copy, {*edited, *files_at(root, touched)})
    before = Trees(staged, git_text(root, "write-tree", env=copy))
    return before, Trees(*(_merge(root, *sides) for sides in zip(start, before, end, strict=True)))


def files_at(root: Path, names: Iterable[str]) -> Iterator[str]:
    """The files that lie at these paths, in place of one of their folders, or below them."""
    for name in names:
        places = [*map(str, reversed(PurePosixPath(name).parents[:-1])), name]
        blocker = next((place for place in places if not _is_folder(root / place)), None)
        if blocker is None and not (root / name / ".git").exists():
            yield from git_paths(root, "ls-files", "--others", "--", f":(literal){name}")
        elif blocker and os.path.lexists(root / blocker):
            yield blocker


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _merge(root: Path, base: str, ours: str, theirs: str) -> str:
    if ours in (base, theirs) or base == theirs:
        return theirs if ours == base else ours
    commit = partial(git_text, root, "commit-tree", "-m", "detour", env=_NOBODY)
    parent = commit(base)
    sides = [commit("-p", parent, tree) for tree in (ours, theirs)]
    done = git(root, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", *sides)
    tree, *conflicts = done.text.rstrip("\0").split("\0")
    if done.code == 1 and tree:
        # A file that clashes with a folder is listed as NAME~SIDE.
        names = (n.removesuffix(f"~{sides[0]}").removesuffix(f"~{sides[1]}") for n in conflicts)
        raise WorkInTheWayError(sorted(set(names)))
    if not done.ok:
        raise GitError(say("git.merge_tree_failed", output=done.output.strip()[:200]))
    return tree


@contextmanager
def _index_copy(root: Path) -> Iterator[dict[str, str]]:
    index = git_dir(root) / "index"
    with tempfile.TemporaryDirectory(prefix="detour-", dir=index.parent) as folder:
        if index.exists():
            shutil.copy2(index, folder)  # git compares the files' times with the index's own
        yield {"GIT_INDEX_FILE": f"{folder}/index"}
