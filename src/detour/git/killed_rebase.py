"""A rebase that was killed between two conflicts, or before any.

Git strikes a commit off its list before it has replayed it, so continuing could lose that commit.
Starting over cannot.
"""

import re
from pathlib import Path

from detour.git.calls import git, git_dir, git_text, resolve
from detour.git.index import held_index
from detour.git.rebasing import UNDO_NOTE
from detour.git.stop import resolved_by_hand, unmerged
from detour.git.trees import Trees
from detour.git.uncommitted import shift
from detour.host.files import read_if_present
from detour.host.saved_files import SavedFiles

_BY_GIT = re.compile(rf"[^:]*\((?:pick|fixup)\)|detour |{UNDO_NOTE}")


def take_back(root: Path, since: float, saved: SavedFiles) -> bool:
    """Like `git rebase --abort`, but keeping uncommitted work; only if it holds no handwork."""
    state = git_dir(root) / "rebase-merge"
    start, branch = (read_if_present(state / name) for name in ("orig-head", "head-name"))
    if not (start and branch) or (state / "autostash").exists() or not _is_untouched(root, since):
        return False
    with held_index(root) as index:
        is_picked = index.git("write-tree") == resolve(root, "AUTO_MERGE")
        here = Trees.of(root, "AUTO_MERGE" if is_picked else "HEAD")
        commit, ref = start.decode().strip(), branch.decode(errors="surrogateescape").strip()
        if ref.startswith("refs/") and resolve(root, ref) != commit:
            return False  # all but finished
        shift(index, saved, here, Trees.of(root, commit))
        git_text(root, "update-ref", "--no-deref", "-m", UNDO_NOTE, "HEAD", commit)
        if ref.startswith("refs/"):
            git_text(root, "symbolic-ref", "-m", UNDO_NOTE, "HEAD", ref)
        git_text(root, "update-ref", "-d", "CHERRY_PICK_HEAD")
        git_text(root, "rebase", "--quit")
    return True


def _is_untouched(root: Path, since: float) -> bool:
    """Whether it began after that moment, and only git has worked on it."""
    if unmerged(root) or resolved_by_hand(root):
        return False
    options = ("--no-show-signature", "--date=unix", "--format=%gd %gs")
    for row in git(root, "log", "-g", *options, "HEAD", "--").text.splitlines():
        moment, _, what = row.removeprefix("HEAD@{").partition("} ")
        if not _BY_GIT.match(what):
            return "(start)" in what.partition(":")[0] and int(moment) >= int(since)
    return False
