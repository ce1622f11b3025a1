"""The place at which a merge, rebase, cherry-pick, revert or stash is waiting."""

import re
from pathlib import Path
from typing import NamedTuple

from detour.git.calls import git, git_dir, git_paths, git_text, operation_in_progress, resolve
from detour.host.files import read_if_present
from detour.text import Message, say

_INCOMING = {
    "merge": "MERGE_HEAD",
    "rebase": "REBASE_HEAD",
    "am": "REBASE_HEAD",
    "cherry-pick": "CHERRY_PICK_HEAD",
    "revert": "REVERT_HEAD",
}
_MAX_NAMED = 5
_MAX_SUBJECT = 60


class Stage(NamedTuple):
    mode: str
    blob: str


# A path's index entries: 0 if it is merged, else 1 for the base, 2 for ours and 3 for theirs.
Stages = dict[int, Stage]


class Stop(NamedTuple):
    """With no operation, it is a stash or a squash that conflicted, or nothing is waiting."""

    head: str | None
    operation: str | None
    incoming: str | None  # the commit that is being merged, replayed or reverted

    @classmethod
    def of(cls, root: Path) -> "Stop":
        operation = operation_in_progress(root)
        if operation not in _INCOMING:
            return cls(resolve(root, "HEAD"), None, None)
        return cls(resolve(root, "HEAD"), operation, resolve(root, _INCOMING[operation]))


def index_entries(root: Path, *options: str) -> dict[str, Stages]:
    entries: dict[str, Stages] = {}
    for row in git_text(root, "--literal-pathspecs", "ls-files", "-z", *options).split("\0")[:-1]:
        details, _, name = row.partition("\t")
        mode, blob, number = details.split()
        entries.setdefault(name, {})[int(number)] = Stage(mode, blob)
    return entries


def unmerged(root: Path) -> dict[str, Stages]:
    return index_entries(root, "--unmerged")


def resolved_by_hand(root: Path) -> set[str]:
    """Conflicted files that have been staged or removed since git stopped."""
    return set(index_entries(root, "--resolve-undo"))


def staged_besides(root: Path, stop: Stop) -> list[str]:
    """Staged files that are no part of the operation, and would be committed with it."""
    # AUTO_MERGE is the tree that git left. Older strategies write none.
    expected = resolve(root, "AUTO_MERGE") or stop.incoming or "HEAD"
    listing = ("diff-index", "--cached", "--name-only")
    ours = resolved_by_hand(root) | unmerged(root).keys()
    differing = set(git_paths(root, *listing, expected, "--")) - ours
    return [name for name in git_paths(root, *listing, "HEAD", "--") if name in differing]


def reason_to_wait(root: Path, stop: Stop, *, take_staged: bool) -> Message | None:
    """Why a person should be the one to continue, once the conflicts are resolved."""
    if not take_staged and (names := staged_besides(root, stop)):
        return say("merge.staged_besides", files=names[:_MAX_NAMED], operation=stop.operation)
    if _needs_editor(root, stop):
        return say("merge.needs_editor", operation=stop.operation)
    return None


def _needs_editor(root: Path, stop: Stop) -> bool:
    folder = git_dir(root) / "rebase-merge"
    done, todo = (
        (read_if_present(folder / name) or b"").splitlines() for name in ("done", "git-rebase-todo")
    )
    edits = (b"reword ", b"r ", b"squash ", b"s ", b"fixup -c ", b"merge -c ")
    if any(line.startswith(edits) for line in (*done[-1:], *todo)):
        return True
    # Continuing takes a line such as "#12 Fix the parser" for a comment, and drops it.
    if stop.operation not in ("rebase", "cherry-pick") or not stop.incoming:
        prepared = read_if_present(folder.with_name("MERGE_MSG")) or b""
        return re.search(rb"(?m)^#\S", prepared) is not None
    message = git_text(root, "cat-file", "commit", stop.incoming).partition("\n\n")[2]
    return "\n#" in f"\n{message}"


def commit_title(root: Path, commit: str) -> str:
    done = git(root, "log", "-1", "--no-show-signature", "--format=%h %s", commit, "--")
    return "".join(filter(str.isprintable, done.output.strip()[:_MAX_SUBJECT]))
