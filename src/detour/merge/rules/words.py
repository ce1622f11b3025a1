"""The sides changed different words of the same few lines."""

from detour.merge.edits import MAX_WORDS, apply, edits, outdates, words
from detour.merge.hunks import Hunk, Lines

MAX_LINES = 3


def settle(hunk: Hunk, path: str) -> Lines | None:
    if outdates(hunk):
        return None
    if not len(hunk.base) == len(hunk.ours) == len(hunk.theirs) <= MAX_LINES:
        return None
    merged = [_merge_line(*row) for row in zip(*hunk, strict=True)]
    lines = tuple(filter(None, merged))
    doubled = len(set(lines)) < min(len(set(hunk.ours)), len(set(hunk.theirs)))
    return None if None in merged or doubled else lines


def _merge_line(*lines: str) -> str | None:
    base, ours, theirs = (words([line]) for line in lines)
    if max(map(len, (base, ours, theirs))) > MAX_WORDS:
        return None
    mine, other = set(edits(base, ours)), set(edits(base, theirs))
    for a in mine - other:
        if any(a.touches(b) or {*a.new} & {*b.new} - {" ", ","} for b in other - mine):
            return None
    return "".join(apply(base, mine | other))
