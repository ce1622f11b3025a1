"""Both sides added people to AUTHORS or a file like it: everyone stays."""

import re

from detour.merge.entries import merge_entries, unique
from detour.merge.hunks import Hunk, Lines

_FILE = re.compile(r"(?i)(?:authors|contributors|thanks|credits)(?:\.(?:md|rst|txt))?|\.mailmap")


def settle(hunk: Hunk, path: str) -> Lines | None:
    if not _FILE.fullmatch(path.rpartition("/")[2]):
        return None
    base, ours, theirs = (
        unique((line.strip(), line) for line in side if line.strip()) for side in hunk
    )
    if base is None or ours is None or theirs is None:
        return None
    if base.keys() - ours.keys() - theirs.keys():  # perhaps one name, corrected in two ways
        return None
    if any(map(_has_structure, (hunk.ours, hunk.theirs))):
        return None
    merged = merge_entries(base, ours, theirs)
    gap = ("\n",) if hunk.ours[-1:] == hunk.theirs[-1:] == ("\n",) else ()
    return None if merged is None else (*merged.values(), *gap)


def _has_structure(lines: Lines) -> bool:
    """Paragraphs, headings or entries of several lines, which sorting would tear apart."""
    indents = {len(line) - len(line.lstrip()) for line in lines if line.strip()}
    return len(indents) > 1 or any(line[0] in "#=\n" or "---" in line for line in lines[:-1])
