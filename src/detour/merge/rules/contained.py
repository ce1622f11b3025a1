"""One side made every change that the other made, and more."""

from detour.merge.edits import MAX_WORDS, distance, edits, words
from detour.merge.hunks import Hunk, Lines, written
from detour.merge.syntax import is_prose


def settle(hunk: Hunk, path: str) -> Lines | None:
    sides = sorted((hunk.theirs, hunk.ours), key=lambda side: distance(hunk.base, side))
    for less, more in (sides, sides[::-1]):
        base, part, whole = written(hunk.base), written(less), written(more)
        if part not in (base, whole) and _squeezed(part) == _squeezed(whole):
            return None  # one change, laid out in two ways
        if (set(base) - set(part)) & set(whole):
            continue  # what `less` removed is still there, if only in another place
        if _contains_lines(base, part, whole) or (
            not is_prose(path) and _contains_words(base, part, whole)
        ):
            return _with_line_ends_of(less, hunk.base, more)
    return None


def _squeezed(lines: Lines) -> str:
    return "".join("".join(lines).split())


def _contains_lines(base: Lines, less: Lines, more: Lines) -> bool:
    """Whether a shortest way from the base to `more` leads through `less`."""
    if distance(base, less) + distance(less, more) != distance(base, more):
        return False
    # To rewrite a line also removes it, but is the opposite of wanting it gone.
    rewrites = [edit for edit in edits(base, more) if edit.new]
    removals = [edit for edit in edits(base, less) if not edit.new]
    return not any(removal.touches(rewrite) for removal in removals for rewrite in rewrites)


def _contains_words(base: Lines, less: Lines, more: Lines) -> bool:
    """Whether `more` makes each edit of `less` word for word, or removes more at that place."""
    old, part, whole = (words(f"{line}\n" for line in side) for side in (base, less, more))
    if max(map(len, (old, part, whole))) > MAX_WORDS:
        return False
    made = edits(old, whole)
    return all(any(other.covers(edit) for other in made) for edit in edits(old, part))


def _with_line_ends_of(less: Lines, base: Lines, more: Lines) -> Lines | None:
    """Lines are compared without trailing space, so carry over what `less` did to that."""
    retouched = {line.rstrip(): line for line in less if line not in base and line.strip()}
    pairs = ((line, retouched.get(line.rstrip(), line)) for line in more)
    merged = tuple(other if line in base else min(line, other, key=len) for line, other in pairs)
    tidied = _has_trailing_space(base) and not _has_trailing_space(less)
    return None if tidied and _has_trailing_space(merged) else merged


def _has_trailing_space(lines: Lines) -> bool:
    return any(line.endswith((" \n", "\t\n")) for line in lines if line.strip())
