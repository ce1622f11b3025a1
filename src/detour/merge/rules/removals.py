"""Both sides only removed lines: a line stays if neither removed it."""

from detour.merge.edits import edits
from detour.merge.hunks import Hunk, Lines


def settle(hunk: Hunk, path: str) -> Lines | None:
    changes = edits(hunk.base, hunk.ours) + edits(hunk.base, hunk.theirs)
    if any(edit.new for edit in changes):
        return None
    gone = {at for edit in changes for at in range(edit.start, edit.end)}
    return tuple(line for at, line in enumerate(hunk.base) if at not in gone)
