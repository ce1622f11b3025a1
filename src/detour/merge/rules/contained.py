"""One side made every change that the other made, and more."""

from detour.merge.edits import MAX_WORDS, distance, edits, words
from detour.merge.hunks import Hunk, Lines, written


def settle(hunk: Hunk, path: str) -> Lines | None:
    sides = sorted((hunk.theirs, hunk.ours), key=lambda side: distance(hunk.base, side))
    for less, more in (sides, sides[::-1]):
        base, part, whole = written(hunk.base), written(less), written(more)
        if part not in (base, whole) and _squeezed(part) == _squeezed(whole):
            return None  # one change, laid out in two ways
        if _contains(base, part, whole) or _contains_in_each_line(base, part, whole):
            return _with_line_ends_of(less, hunk.base, more)
    return None


def _squeezed(lines: Lines) -> str:
    return "".join("".join(lines).split())


def _contains(base: Lines, less: Lines, more: Lines) -> bool:
    """Whether a shortest way from the base to `more` leads through `less`."""
    on_the_way = distance(base, less) + distance(less, more) == distance(base, more)
    return on_the_way and not _keeps_what_was_removed(base, less, more)


def _contains_in_each_line(base: Lines, less: Lines, more: Lines) -> bool:
    if not len(base) == len(less) == len(more):
        return False
    rows = (row for row in zip(base, less, more, strict=True) if row[1] not in (row[0], row[2]))
    for row in rows:
        old, part, whole = (words([line]) for line in row)
        if max(map(len, (old, part, whole))) > MAX_WORDS:
            return False
        if not set(edits(old, part)) <= set(edits(old, whole)):
            return False
    return True


def _keeps_what_was_removed(base: Lines, less: Lines, more: Lines) -> bool:
    """To move or rewrite a line also removes it, but is the opposite of wanting it gone."""
    if (set(base) - set(less)) & set(more):
        return True
    rewrites = [edit for edit in edits(base, more) if edit.new]
    removals = [edit for edit in edits(base, less) if not edit.new]
    return any(removal.touches(rewrite) for removal in removals for rewrite in rewrites)


def _with_line_ends_of(less: Lines, base: Lines, more: Lines) -> Lines | None:
    """Lines are compared without trailing space, so carry over what `less` did to that."""
    retouched = {line.rstrip(): line for line in less if line not in base and line.strip()}
    pairs = ((line, retouched.get(line.rstrip(), line)) for line in more)
    merged = tuple(other if line in base else min(line, other, key=len) for line, other in pairs)
    tidied = _has_trailing_space(base) and not _has_trailing_space(less)
    return None if tidied and _has_trailing_space(merged) else merged


def _has_trailing_space(lines: Lines) -> bool:
    return any(line.endswith((" \n", "\t\n")) for line in lines if line.strip())
