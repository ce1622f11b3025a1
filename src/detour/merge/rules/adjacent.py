"""The sides changed neighbouring lines, but never the same one."""

from collections.abc import Iterator

from detour.merge.edits import Edit, apply, edits, outdates
from detour.merge.hunks import Hunk, Lines, written

MAX_LINES = 3  # longer edits are more often parts of one design than independent


def settle(hunk: Hunk, path: str) -> Lines | None:
    if max(map(len, hunk)) > MAX_LINES:
        return None
    mine, other = (set(_line_edits(hunk.base, side)) for side in (hunk.ours, hunk.theirs))
    ours, theirs = mine - other, other - mine
    if outdates(hunk) or _added(ours) & _added(theirs):
        return None
    neighbours = (sorted((a, b)) for a in ours for b in theirs if a.touches(b))
    if not all(_independent(hunk.base, *pair) for pair in neighbours):
        return None
    if any(not a.new or a.overlaps(b) for a in mine & other for b in ours | theirs):
        return None
    return apply(hunk.base, mine | other)


def _line_edits(base: Lines, side: Lines) -> Iterator[Edit]:
    """A block replaced line for line counts as that many edits, so that shared ones match."""
    for edit in edits(base, side):
        if edit.keeps_shape:
            for at, line in enumerate(edit.new, edit.start):
                yield Edit(at, at + 1, (line,))
        else:
            yield edit


def _added(changes: set[Edit]) -> set[str]:
    return {line for edit in changes for line in written(edit.new) if any(map(str.isalnum, line))}


def _independent(base: Lines, upper: Edit, lower: Edit) -> bool:
    """New lines may rely on a neighbour that was removed or reshaped."""
    if upper.overlaps(lower):
        return False
    if upper.inserts:
        return bool(lower.new)
    if lower.inserts:
        return upper.keeps_shape and _ending(upper.new[-1]) == _ending(base[upper.end - 1])
    return upper.keeps_shape or lower.keeps_shape


def _ending(line: str) -> str:
    """The sign, if any, by which a line leads on to the next."""
    last = line.rstrip()[-1:]
    return last if last in ",:\\([{" else ""
