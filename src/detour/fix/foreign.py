"""Run someone else's program as a fix, and find out afterwards which files it changed.

With declared patterns, the files that match are saved. Without, so are HEAD, the index and every
file that git could not bring back; clean files come back from the saved index. A scan of file
times before and after shows what changed.
"""

import glob
import json
import os
import stat
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detour.core.errors import DetourError
from detour.core.model import Argv, command_line
from detour.fix.files import run_or_refuse
from detour.fix.git import head_and_index
from detour.git.calls import git, git_paths
from detour.git.worktree import Worktree
from detour.store.checkpoint import MOST_NAMED, Checkpoint, FileChange
from detour.text import Message, say

MAX_SAVED_BYTES, MAX_SAVED_FILES = 256 * 2**20, 10_000
TIMEOUT = 3600.0
Stamps = dict[str, list[int]]


class RunForeign(NamedTuple):
    argv: Argv
    cwd: Path
    changes: tuple[str, ...] | None  # glob patterns below `cwd`
    env: Mapping[str, str]
    stdin: bytes = b""
    # Returns remarks on the changes, or raises `DetourError` to have them rolled back.
    review: Callable[[list[FileChange]], list[Message]] | None = None

    @property
    def commands(self) -> tuple[Argv, ...]:
        return (self.argv,)

    def preview(self, root: Path) -> str:
        return f"$ {command_line(self.argv)}\n"

    def apply(self, checkpoint: Checkpoint) -> None:
        root = checkpoint.root
        stamps, ignored = _stamps(root), _ignored(root)
        repository = head_and_index.capture(root, checkpoint) if self.changes is None else None
        if self.changes is not None:
            saved = _matching(root, self.cwd, self.changes)
        else:
            saved = _not_in_git(root) if repository else set(stamps)
        _require_small(root, saved)
        # Ignored files are not saved, but one that changes can be named.
        stamps |= {name: stamp for name in ignored if (stamp := _stamp(root / name))}
        before = {"stamps": stamps, "saved": sorted(saved), "ignored": ignored}
        checkpoint.may_hold_others_work = self.changes is None
        data = {"before": checkpoint.files.keep(json.dumps(before).encode(), None)}
        where = {"cwd": str(self.cwd), "changes": self.changes, "repository": repository}
        checkpoint.record("foreign", data | where)
        try:
            with checkpoint.guard(root / name for name in sorted(saved)):
                run_or_refuse(self.argv, self.cwd, self.env, self.stdin, TIMEOUT)
        finally:
            checkpoint.seal()
        if self.review:
            checkpoint.remarks += self.review(checkpoint.changed_files())


def settle(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    """Add to the checkpoint whatever the program turned out to change."""
    root = checkpoint.root
    before = json.loads(checkpoint.files.load(data["before"]) or b"{}")
    old, new, saved = before["stamps"], _stamps(root), set(before["saved"])
    # A file that only stopped being ignored, or only began to be, was not made or deleted.
    new |= {name: stamp for name in old.keys() - new.keys() if (stamp := _stamp(root / name))}
    ignored = set(before["ignored"])
    changed = {
        name
        for name in (old.keys() | new.keys()) - saved
        if old.get(name) != new.get(name) and (name in old or not _is_below(name, ignored))
    }
    changed = {name for name in sorted(changed) if checkpoint.may_claim(root / name)}
    if data["changes"] is not None:
        made = _matching(root, Path(data["cwd"]), data["changes"]) - saved
        lost = changed - made
        for name in sorted(made):
            if name in changed or (name not in new and checkpoint.may_claim(root / name)):
                checkpoint.adopt(root / name, None, known=old)
    else:
        lost = _adopt_from_git(checkpoint, data["repository"], changed, old)
        if data["repository"]:
            head_and_index.record_change(checkpoint, data["repository"])
    if lost:
        checkpoint.remarks.append(say("custom.not_undoable", files=sorted(lost)[:MOST_NAMED]))


def reverse(data: Mapping[str, Any], checkpoint: Checkpoint) -> None:
    """`settle` has turned each change into an entry of its own."""


def _adopt_from_git(
    checkpoint: Checkpoint, repository: Mapping[str, Any] | None, changed: set[str], old: Stamps
) -> set[str]:
    """Returns the files whose earlier content cannot be had."""
    root, lost = checkpoint.root, set()
    with tempfile.TemporaryDirectory(dir=checkpoint.folder) as scratch:
        if repository and (tracked := changed & old.keys()):
            index = Path(scratch, "index")
            index.write_bytes(checkpoint.files.load(repository["index"]) or b"")
            names = b"".join(os.fsencode(name) + b"\0" for name in tracked)
            arguments = ("checkout-index", f"--prefix={scratch}/tree/", "-z", "--stdin")
            git(root, *arguments, stdin=names, env={"GIT_INDEX_FILE": str(index)})
        for name in sorted(changed):
            copy = Path(scratch, "tree", name)
            state = checkpoint.files.save(copy) if name in old else None
            if name in old and (state is None or copy.lstat().st_size != old[name][0]):
                lost.add(name)
                continue
            if state and "mode" in state:
                state["mode"] = stat.S_IMODE(old[name][1])
            checkpoint.adopt(root / name, state, known=old)
    return lost


def _stamp(path: Path) -> list[int] | None:
    try:
        found = path.lstat()
    except OSError:
        return None
    is_folder = stat.S_ISDIR(found.st_mode)  # a submodule or a nested repository
    return None if is_folder else [found.st_size, found.st_mode, found.st_ctime_ns, found.st_ino]


def _stamps(root: Path) -> Stamps:
    stamps = {}
    for name in Worktree(root).names:
        if stamp := _stamp(root / name):
            stamps[name] = stamp
        elif (root / name / ".git").exists():
            stamps |= {os.path.join(name, inner): s for inner, s in _stamps(root / name).items()}
    return stamps


def _matching(root: Path, cwd: Path, patterns: Iterable[str]) -> set[str]:
    found = set()
    for pattern in patterns:
        whole = f"{pattern.rstrip('/')}/**" if (cwd / pattern).is_dir() else pattern
        found.update(glob.glob(whole, root_dir=cwd, recursive=True, include_hidden=True))
    names = (os.path.relpath(cwd / name, root) for name in found if _stamp(cwd / name))
    return {name for name in names if {".git", ".detour"}.isdisjoint(name.split("/"))}


def _not_in_git(root: Path) -> set[str]:
    """Dirty and untracked files, and those that a checkout would not reproduce byte for byte."""
    names = set(git_paths(root, "ls-files", "--modified", "--others", "--exclude-standard"))
    autocrlf = git(root, "config", "core.autocrlf").text.lower()
    for row in git_paths(root, "ls-files", "--eol", "-v"):
        facts, _, name = row.partition("\t")
        is_watched = facts[0] == "H"  # not assumed unchanged, skipped or unmerged
        wants_crlf = "eol=crlf" in facts or (autocrlf == "true" and "eol=lf" not in facts)
        is_odd = "w/lf" in facts if wants_crlf else "i/lf" in facts and "w/lf" not in facts
        if not is_watched or is_odd or "w/mixed" in facts:
            names.add(name)
    names.update(
        git_paths(root, "ls-files", "--", ":(exclude,attr:!filter)", ":(exclude,attr:filter=lfs)")
    )
    own = Worktree(root).names
    nested = (name for name in own if not _stamp(root / name) and (root / name / ".git").exists())
    inside = {os.path.join(name, inner) for name in nested for inner in _not_in_git(root / name)}
    return inside | {name for name in names.intersection(own) if _stamp(root / name)}


def _ignored(root: Path) -> list[str]:
    listed = git(
        root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )
    return listed.text.split("\0")[:-1]


def _is_below(name: str, places: set[str]) -> bool:
    return name in places or any(f"{folder}/" in places for folder in Path(name).parents)


def _require_small(root: Path, names: set[str]) -> None:
    size = sum((root / name).lstat().st_size for name in names)
    if size > MAX_SAVED_BYTES or len(names) > MAX_SAVED_FILES:
        message = say("custom.too_much", limit=MAX_SAVED_BYTES // 2**20, files=MAX_SAVED_FILES)
        raise DetourError(message, "CANNOT_CHECKPOINT")
