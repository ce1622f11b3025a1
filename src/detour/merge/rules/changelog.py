"""Both sides added entries at the same place of a changelog: both stay, whole."""

import re

from packaging.version import InvalidVersion, Version

from detour.merge.edits import Edit, apply, edits
from detour.merge.hunks import Hunk, Lines, written

MAX_LINES = 50
MAX_ENTRY_LINES = 12  # unless they are whole releases
_FILE = re.compile(r"(?i)(?:change(?:s|log)|history|news|release[-_]?notes)(?:\.(?:md|rst|txt))?")
_RELEASE = re.compile(r"(?i)[#\[ ]*(?:version |release |v)?(\d+(?:\.\d+)+)")
_HEADING = re.compile(r"#{1,6} |([-=~^+*])\1\1+\s*$")


def settle(hunk: Hunk, path: str) -> Lines | None:
    if not _FILE.fullmatch(path.rpartition("/")[2]):
        return None
    if max(map(len, hunk)) > MAX_LINES:
        return None
    ours, theirs = (_addition(hunk.base, side) for side in (hunk.ours, hunk.theirs))
    if not ours or not theirs or (ours.start, ours.end) != (theirs.start, theirs.end):
        return None
    both = _join_releases(ours.new, theirs.new) or _join_entries(ours.new, theirs.new)
    return apply(hunk.base, [ours._replace(new=both)]) if both else None


def _addition(base: Lines, side: Lines) -> Edit | None:
    """The side's only edit, if it takes away no more than blank lines or an empty bullet."""
    found = edits(base, side)
    if len(found) != 1 or any(map(str.isalnum, "".join(base[found[0].start : found[0].end]))):
        return None
    return found[0] if written(found[0].new) else None


def _join_releases(ours: Lines, theirs: Lines) -> Lines | None:
    """Whole sections go newest first."""
    mine, other = _releases(ours), _releases(theirs)
    if not mine or not other:
        return None
    if min(mine) > max(other):
        return ours + theirs
    return theirs + ours if min(other) > max(mine) else None


def _releases(lines: Lines) -> list[Version]:
    """The releases that these lines describe, if they begin with one."""
    titles = [_RELEASE.match(line[:100]) for line in written(lines)]
    try:
        return [Version(title[1]) for title in titles if title] if titles[0] else []
    except InvalidVersion:
        return []


def _join_entries(ours: Lines, theirs: Lines) -> Lines | None:
    """An entry must not land under the other side's heading, nor be there twice."""
    if max(len(ours), len(theirs)) > MAX_ENTRY_LINES:
        return None
    if any(_HEADING.match(line) for line in ours + theirs):
        return None
    if set(written(ours)) & set(written(theirs)):
        return None
    return ours + theirs
