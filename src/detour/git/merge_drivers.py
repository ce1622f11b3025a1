"""A merge driver may call anything a success. One that keeps "mine" keeps theirs in a rebase."""

import re
import tempfile
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from detour.git.calls import git, git_text
from detour.git.index import index_copy
from detour.git.three_way import merged_bytes
from detour.git.trees import differences, renames

_WORD = re.compile(rb"\w+|[^\s\w,]")  # a driver may lay the text out anew, and add commas


def dropped_by_a_driver(
    root: Path, ours: str, theirs: str, merged: str, resolved: Collection[str]
) -> list[str]:
    """The files in which a driver left out a change of either commit. It gave up on `resolved`."""
    if not git(root, "config", "--get-regexp", r"^merge\..+\.driver$").ok:
        return []
    base = git(root, "merge-base", ours, theirs).text or git_text(root, "mktree")
    mine, other = (_changed(root, base, side) for side in (ours, theirs))
    # By old name, what the merge calls each file that both sides changed.
    both = {old: other[old] if mine[old] == old else mine[old] for old in mine.keys() & other}
    driven = {name for commit in (ours, theirs) for name in _driven(root, commit, both.values())}
    dropped = []
    for old, name in both.items():
        places = ((base, old), (ours, mine[old]), (theirs, other[old]), (merged, name))
        versions = (git(root, "cat-file", "blob", f"{c}:{n}").stdout for c, n in places)
        if name in driven and name not in resolved and not holds_both(*versions):
            dropped.append(name)
    return sorted(dropped)


def holds_both(base: bytes, ours: bytes, theirs: bytes, merged: bytes) -> bool:
    """Whether each side's additions are there, and its removals gone."""
    old, mine, other, found = (
        Counter(_WORD.findall(text)) for text in (base, ours, theirs, merged)
    )
    for text, side, rival_text, rival in ((ours, mine, theirs, other), (theirs, other, ours, mine)):
        if side == old and text not in (base, rival_text) and merged == rival_text:
            return False  # it changed only order or spacing
        taken, given = old - rival, rival - old
        if any(found[word] < side[word] - taken[word] for word in side - old):
            return False
        if any(found[word] > side[word] + given[word] for word in old - side):
            return False
        if not _holds_in_place(base, text, merged, is_verbatim=merged == rival_text):
            return False
    return True


def _holds_in_place(base: bytes, side: bytes, merged: bytes, *, is_verbatim: bool) -> bool:
    """Counts can cancel out. But merging a side's words in once more must change nothing.

    Where that conflicts, the driver has blended the two, unless it took the other side verbatim.
    """
    old, own, found = (b"".join(w + b"\n" for w in _WORD.findall(t)) for t in (base, side, merged))
    with tempfile.TemporaryDirectory(prefix="detour-") as scratch:
        return (
            merged_bytes(Path(scratch), old, found, own, *["--ours"] * (not is_verbatim)) == found
        )


def _changed(root: Path, base: str, commit: str) -> dict[str, str]:
    """Each changed file's old name, with its new one."""
    kept = {name: name for name, (_, new) in differences(root, base, commit).items() if new}
    return kept | renames(root, base, commit)


def _driven(root: Path, commit: str, names: Collection[str]) -> set[str]:
    """The files that a commit's attributes give to a driver of the user's own."""
    with index_copy(root) as index:
        index.git("read-tree", commit)
        fields = index.git("check-attr", "--cached", "-z", "--stdin", "merge", names=names)
    rows, usual = fields.split("\0"), git(root, "config", "merge.default").text
    drivers = {
        name: usual if d == "unspecified" else d
        for name, d in zip(rows[::3], rows[2::3], strict=False)
    }
    own = {each for each in {*drivers.values()} if git(root, "config", f"merge.{each}.driver").ok}
    return {name for name, driver in drivers.items() if driver in own}
