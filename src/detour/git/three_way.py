"""Merge two changes of one file as plain bytes, past all of a repository's filters and drivers."""

from pathlib import Path

from detour.git.calls import git
from detour.merge.form import decode, merge_forms


def merged_bytes(scratch: Path, base: bytes, ours: bytes, theirs: bytes, *how: str) -> bytes | None:
    """None if they conflict. `how` are options of `git merge-file`, such as `--union`."""
    old, mine, other = map(decode, (base, ours, theirs))
    if not (old and mine and other):
        return None
    for name, document in (("base", old), ("ours", mine), ("theirs", other)):
        (scratch / name).write_bytes(document.text.encode(errors="surrogateescape"))
    if not git(scratch, "merge-file", *how, "ours", "base", "theirs").ok:
        return None
    text = (scratch / "ours").read_bytes().decode(errors="surrogateescape")
    return merge_forms(old.form, mine.form, other.form).encode(text)


def merged_mode(base: int | None, ours: int | None, theirs: int | None) -> int | None:
    """Each permission as the side that changed it has it. Only who may read may execute."""
    if base is None or ours is None or theirs is None or ours == base:
        return ours if theirs is None or (base is None and ours is not None) else theirs
    if base == theirs:
        return ours
    mode = ours ^ ((base ^ theirs) & ~(base ^ ours))
    return mode & ~(~mode >> 2 & 0o111)
