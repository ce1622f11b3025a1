"""What each side wants at a conflict, short enough for a hand-off."""

from collections.abc import Sequence

from detour.merge.hunks import Hunk, Lines, marker_lines, parse, written
from detour.text import Message, say

_MAX_EXCERPT = 90


def describe(path: str, hunk: Hunk, marked: str, marker_size: int) -> Message:
    """`marked` is the file as git left it, in which the reader will look for the hunk."""
    return say(
        "merge.hunk",
        path=path,
        line=_line_of(hunk, marked, marker_size),
        ours=_change(hunk.base, hunk.ours, hunk.theirs),
        theirs=_change(hunk.base, hunk.theirs, hunk.ours),
    )


def stacked(messages: Sequence[Message]) -> Message:
    first, *rest = messages
    return say("merge.stacked", first=first, rest=stacked(rest)) if rest else first


def _line_of(hunk: Hunk, marked: str, size: int) -> int:
    """Git may have drawn the hunk's borders elsewhere, so take the one that shares most lines."""
    shown = (part for part in parse(marked, size) if isinstance(part, Hunk))
    ours, theirs = set(hunk.ours), set(hunk.theirs)
    shared = {
        line: len(ours.intersection(each.ours)) + len(theirs.intersection(each.theirs))
        for line, each in zip(marker_lines(marked, size), shown, strict=False)
    }
    return max(shared, key=shared.__getitem__, default=1)


def _change(base: Lines, side: Lines, other: Lines) -> Message:
    old, now, others = (written(lines) for lines in (base, side, other))
    if new := _without(now, old):
        return _quote(_without(new, others) or new)
    if removed := _without(old, now):
        return say("merge.removes", lines=_quote(removed))
    return say("merge.rearranges")


def _without(lines: Lines, unwanted: Lines) -> Lines:
    known = set(unwanted)
    return tuple(line for line in lines if line not in known)


def _quote(lines: Lines) -> Message:
    first = lines[0].strip()
    text = "".join(c if c.isprintable() else "?" for c in first[:_MAX_EXCERPT].expandtabs(1))
    text += "..." if len(first) > _MAX_EXCERPT else ""
    if len(lines) == 1:
        return say("merge.line", text=text)
    return say("merge.lines", text=text, count=len(lines) - 1)
