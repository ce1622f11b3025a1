"""Hunks are settled one by one, so the whole is checked for what none of them can see."""

from collections import Counter

_TELLING_LINE = 20  # characters; shorter lines recur by chance


def keeps_lines(merged: str, base: str, ours: str, theirs: str) -> bool:
    """Whether no line was lost or doubled, as happens to a block that one side moved."""
    found, old, mine, other = map(_telling_lines, (merged, base, ours, theirs))
    for line, count in old.items():
        changes = (mine[line] - count, other[line] - count)
        shared = max(changes, key=abs) if changes[0] * changes[1] > 0 else sum(changes)
        if not min(shared, sum(changes)) <= found[line] - count <= max(shared, sum(changes)):
            return False
    added_by_both = (mine & other).keys() - old.keys()
    return all(0 < found[line] <= max(mine[line], other[line]) for line in added_by_both)


def _telling_lines(text: str) -> Counter[str]:
    return Counter(line for line in map(str.strip, text.split("\n")) if len(line) >= _TELLING_LINE)
