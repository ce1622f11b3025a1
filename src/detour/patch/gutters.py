"""Line numbers that were pasted in with the code, from `cat -n`, `grep -n` or a file viewer."""

import re
from collections.abc import Iterator

from detour.patch.blocks import compare
from detour.patch.model import ADD, KEEP, REMOVE, Hunk, solid

_NUMBERED = re.compile(r" {0,8}L?(\d{1,7})( ?[|│]|[\t:→]|$)")


def line_number(text: str) -> int | None:
    found = _NUMBERED.match(text)
    return int(found[1]) if found and found[2] else None


def without_gutter(hunk: Hunk) -> Iterator[Hunk]:
    """The hunk's readings without the numbers, if every old line has one and they count up."""
    found = [_NUMBERED.match(row.text) for row in solid(hunk.rows, KEEP + REMOVE)]
    numbers = [int(each[1]) for each in found if each]
    separators = {each[2] for each in found if each} - {""}
    if len(numbers) != len(found) or len(separators) != 1 or numbers != sorted(set(numbers)):
        return
    added = [row.text for row in solid(hunk.rows, ADD)]
    if any(text.strip().isdigit() for text in added) and not all(map(_NUMBERED.match, added)):
        return  # a numbered empty line cannot be told from an unnumbered number
    separator = re.escape(separators.pop())
    blanks_above = next(at for at, text in enumerate(hunk.old) if text.strip())
    line = max(numbers[0] - 1 - blanks_above, 0)
    for padding in ("", " ?"):
        gutter = re.compile(rf"^ {{0,8}}L?\d{{1,7}}(?:{separator}{padding}|$)")
        rows = tuple(row._replace(text=gutter.sub("", row.text)) for row in hunk.rows)
        plain = hunk._replace(rows=rows, unprefixed=(), line=line, new_line=line)
        yield plain._replace(rows=compare(plain.old, plain.new)) if hunk.inferred else plain
