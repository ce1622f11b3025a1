"""What one side did to the base, in lines or in words."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from detour.merge.hunks import Hunk, Lines

MAX_WORDS = 600  # comparing takes quadratic time, so longer hunks are compared only by line
_WORD = re.compile(r"\d+(?:\.\w+)+|\w+|[ \t]+|[-+*/<>=!&|]+|.", re.DOTALL)
_NAME = re.compile(r"[^\W\d]\w*|[\"']")


class Edit(NamedTuple):
    """`base[start:end]` became `new`."""

    start: int
    end: int
    new: Lines

    @property
    def inserts(self) -> bool:
        return self.start == self.end

    @property
    def keeps_shape(self) -> bool:
        return len(self.new) == self.end - self.start

    def overlaps(self, other: "Edit") -> bool:
        """Whether they compete for the same text, or insert at the same place."""
        if self.inserts and other.inserts:
            return self.start == other.start
        return self.start < other.end and other.start < self.end

    def covers(self, other: "Edit") -> bool:
        """Whether it is the same edit, or both only remove and this one removes all of that."""
        if self.new or other.new:
            return self == other
        return self.start <= other.start and other.end <= self.end

    def touches(self, other: "Edit") -> bool:
        return self.start <= other.end and other.start <= self.end


def words(lines: Iterable[str]) -> Lines:
    """Names, numbers, operators and spaces, which join up to the same text."""
    return tuple(_WORD.findall("".join(lines)))


def edits(base: Lines, side: Lines) -> list[Edit]:
    steps = SequenceMatcher(None, base, side, autojunk=False).get_opcodes()
    return [Edit(start, end, side[a:b]) for tag, start, end, a, b in steps if tag != "equal"]


def apply(base: Lines, changes: Iterable[Edit]) -> Lines:
    """Make edits that do not overlap."""
    result: list[str] = []
    at = 0
    for edit in sorted(changes):
        result += base[at : edit.start] + edit.new
        at = edit.end
    return (*result, *base[at:])


def distance(first: Sequence[str], second: Sequence[str]) -> int:
    """The fewest insertions and deletions between them (Hyyrö's bit-parallel method)."""
    places: dict[str, int] = {}
    for at, item in enumerate(first):
        places[item] = places.get(item, 0) | 1 << at
    row = everything = (1 << len(first)) - 1
    for item in second:
        matched = row & places.get(item, 0)
        row = ((row + matched) | (row - matched)) & everything
    return len(second) - len(first) + 2 * row.bit_count()


def outdates(hunk: Hunk) -> bool:
    """Whether one side adds a name or a kind of quote that the other side got rid of.

    That is a rename or a restyling, which the new text would have to follow.
    """
    base, ours, theirs = (Counter(_NAME.findall("".join(side))) for side in hunk)
    return any(
        name not in one and other[name] > count
        for one, other in ((ours, theirs), (theirs, ours))
        for name, count in base.items()
    )
